//! The hashes of the texts that patterns have hidden.

use super::{Store, Transaction};
use crate::Result;
use crate::model::{HidingPattern, TenantKey, TextHash};

impl Store {
    pub fn patterns_that_hid(&self, hash: &TextHash) -> Result<Vec<HidingPattern>> {
        self.with(|connection| {
            let sql = "SELECT tenant, pattern, is_exclusion FROM hidden_texts WHERE hash = ?";
            let mut select = connection.prepare_cached(sql)?;
            let rows = select.query_map([hash.0], |row| {
                let (tenant, pattern, is_exclusion) = row.try_into()?;
                Ok(HidingPattern { tenant: TenantKey(tenant), pattern, is_exclusion })
            })?;
            rows.collect()
        })
    }

    /// Whether the text of the excluded file with this stamp is among them.
    pub fn knows_excluded_file(&self, stamp: u64) -> Result<bool> {
        self.with(|connection| {
            let sql = "SELECT 1 FROM excluded_files WHERE stamp = ?";
            connection.prepare_cached(sql)?.exists([stamp as i64])
        })
    }
}

impl Transaction<'_> {
    pub fn put_hidden_text(&self, hash: &TextHash, patterns: &[HidingPattern]) -> Result<()> {
        patterns.iter().try_for_each(|by| {
            let values = (hash.0, by.tenant.0, &by.pattern, by.is_exclusion);
            self.execute("INSERT OR IGNORE INTO hidden_texts VALUES (?, ?, ?, ?)", values).map(drop)
        })
    }

    pub fn put_excluded_file(&self, stamp: u64) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO excluded_files VALUES (?)", [stamp as i64]).map(drop)
    }

    /// Under new rules, other patterns may name them.
    pub fn clear_excluded_files(&self) -> Result<()> {
        self.execute("DELETE FROM excluded_files", []).map(drop)
    }
}
