//! The hashes of the texts that patterns have hidden, and the files that `exclude` names.

use jiff::Timestamp;
use rusqlite::Row;

use super::{Store, Transaction};
use crate::Result;
use crate::model::{HidingPattern, TenantKey, TextHash, path};

/// All that is kept of an excluded file.
pub struct ExcludedFile {
    pub path: String,
    /// The digest of its stamp. `None` if it must be read again.
    pub digest: Option<u64>,
    pub file_id: Option<u64>,
    /// `None` if it cannot be read.
    pub hash: Option<TextHash>,
}

impl Store {
    pub fn patterns_that_hid(&self, hash: &TextHash) -> Result<Vec<HidingPattern>> {
        self.with(|connection| {
            let sql = "SELECT tenant, pattern, is_exclusion FROM hidden_texts WHERE hash = ?";
            let mut select = connection.prepare_cached(sql)?;
            select.query_map([hash.0], pattern)?.collect()
        })
    }

    pub fn hidden_texts(&self) -> Result<Vec<(TextHash, HidingPattern)>> {
        self.with(|connection| {
            let sql = "SELECT tenant, pattern, is_exclusion, hash FROM hidden_texts";
            let read = |row: &Row| Ok((TextHash(row.get(3)?), pattern(row)?));
            connection.prepare(sql)?.query_map([], read)?.collect()
        })
    }

    /// Those at or below a path.
    pub fn excluded_files(&self, root: &str) -> Result<Vec<ExcludedFile>> {
        let mut files: Vec<_> = self.with(|connection| {
            let sql = "SELECT path, stamp, file_id, hash FROM excluded_files \
                       WHERE path BETWEEN ? AND ? AND gone_since IS NULL";
            let read = |row: &Row| {
                Ok(ExcludedFile {
                    path: row.get(0)?,
                    digest: unsigned(row, 1)?,
                    file_id: unsigned(row, 2)?,
                    hash: row.get::<_, Option<_>>(3)?.map(TextHash),
                })
            };
            let last = format!("{root}{}", char::MAX);
            connection.prepare_cached(sql)?.query_map([root, &last], read)?.collect()
        })?;
        files.retain(|file| path::is_within(&file.path, root));
        Ok(files)
    }

    /// The path and file ID of each whose text no other excluded file has.
    pub fn excluded_files_gone_since(&self, time: Timestamp) -> Result<Vec<(String, Option<u64>)>> {
        self.with(|connection| {
            let sql = "SELECT path, file_id FROM excluded_files WHERE gone_since >= ? AND hash NOT IN \
                       (SELECT hash FROM excluded_files WHERE gone_since IS NULL AND hash NOT NULL)";
            let read = |row: &Row| Ok((row.get(0)?, unsigned(row, 1)?));
            connection.prepare_cached(sql)?.query_map([time.as_second()], read)?.collect()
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

    pub fn put_excluded_file(&self, file: &ExcludedFile) -> Result<()> {
        let [digest, file_id] = [file.digest, file.file_id].map(|it| it.map(u64::cast_signed));
        let values = (&file.path, digest, file_id, file.hash.map(|hash| hash.0));
        self.execute("INSERT OR REPLACE INTO excluded_files VALUES (?, ?, ?, ?, NULL)", values)
            .map(drop)
    }

    pub fn mark_excluded_file_gone(&self, path: &str, now: Timestamp) -> Result<()> {
        let sql = "UPDATE excluded_files SET gone_since = ? WHERE path = ?";
        self.execute(sql, (now.as_second(), path)).map(drop)
    }

    pub fn remove_excluded_files_gone_before(&self, time: Timestamp) -> Result<()> {
        let sql = "DELETE FROM excluded_files WHERE gone_since < ?";
        self.execute(sql, [time.as_second()]).map(drop)
    }
}

fn pattern(row: &Row) -> rusqlite::Result<HidingPattern> {
    let tenant = TenantKey(row.get(0)?);
    Ok(HidingPattern { tenant, pattern: row.get(1)?, is_exclusion: row.get(2)? })
}

fn unsigned(row: &Row, column: usize) -> rusqlite::Result<Option<u64>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(i64::cast_unsigned))
}
