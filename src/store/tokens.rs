//! The table of bearer tokens. It is no part of the catalog, and needs no writer's lock.

use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{OptionalExtension, Params, Row};

use super::{Store, Transaction};
use crate::Result;

/// Longer than a round of indexing keeps the database to itself.
const WRITE_PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub struct StoredToken {
    pub digest: blake3::Hash,
    pub holder: Holder,
    pub label: Option<String>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
}

/// A user in one tenant.
#[derive(Clone, Debug, PartialEq)]
pub struct Holder {
    pub user: String,
    pub tenant: String,
}

impl Store {
    /// Oldest first.
    pub fn tokens(&self) -> Result<Vec<StoredToken>> {
        self.with(|connection| {
            let mut select =
                connection.prepare_cached("SELECT * FROM tokens ORDER BY created_at")?;
            select.query_map([], token)?.collect()
        })
    }

    pub fn token(&self, digest: &blake3::Hash) -> Result<Option<StoredToken>> {
        self.with(|connection| {
            let mut select = connection.prepare_cached("SELECT * FROM tokens WHERE digest = ?")?;
            select.query_row([digest.as_bytes()], token).optional()
        })
    }

    pub fn add_token(&self, token: &StoredToken) -> Result<()> {
        let StoredToken { digest, holder, label, created_at, expires_at } = token;
        let values = (
            digest.as_bytes(),
            &holder.user,
            &holder.tenant,
            label,
            created_at.as_millisecond(),
            expires_at.map(Timestamp::as_millisecond),
        );
        self.write_aside("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?)", values)
    }

    pub fn move_token(&self, digest: &blake3::Hash, to: &Holder) -> Result<()> {
        let sql = "UPDATE tokens SET user = ?, tenant = ? WHERE digest = ?";
        self.write_aside(sql, (&to.user, &to.tenant, digest.as_bytes()))
    }

    pub fn remove_token(&self, digest: &blake3::Hash) -> Result<()> {
        self.write_aside("DELETE FROM tokens WHERE digest = ?", [digest.as_bytes()])
    }

    /// On a connection of its own, so that this one's readers do not wait with it.
    fn write_aside(&self, sql: &str, values: impl Params) -> Result<()> {
        self.reader()?.with(|connection| {
            connection.busy_timeout(WRITE_PATIENCE)?;
            connection.execute(sql, values).map(drop)
        })
    }
}

impl Transaction<'_> {
    pub fn remove_tokens_of(&self, tenant: &str) -> Result<()> {
        self.execute("DELETE FROM tokens WHERE tenant = ?", [tenant]).map(drop)
    }
}

fn token(row: &Row) -> rusqlite::Result<StoredToken> {
    let moment = |millisecond| Timestamp::from_millisecond(millisecond).unwrap_or_default();
    Ok(StoredToken {
        digest: blake3::Hash::from_bytes(row.get(0)?),
        holder: Holder { user: row.get(1)?, tenant: row.get(2)? },
        label: row.get(3)?,
        created_at: moment(row.get(4)?),
        expires_at: row.get::<_, Option<i64>>(5)?.map(moment),
    })
}
