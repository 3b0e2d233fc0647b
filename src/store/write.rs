//! Changing the store. Callers hold the writer's lock.

use std::sync::Arc;

use super::{PackedText, Settings, Store, rows};
use crate::Result;
use crate::model::{Document, DocumentKey, TenantKey, TextHash, Version};

/// Rolled back unless it is committed. Until then the store's own reads see its changes.
pub struct Transaction<'a> {
    pub(super) store: &'a Store,
    sequence: u64,
}

impl Store {
    pub fn begin(&self) -> Result<Transaction<'_>> {
        self.with(|connection| {
            connection.execute_batch("BEGIN IMMEDIATE; PRAGMA cache_size = -8000")
        })?;
        let mut transaction = Transaction { store: self, sequence: 0 };
        transaction.sequence = self.sequence()? + 1;
        Ok(transaction)
    }
}

impl Transaction<'_> {
    pub fn put_settings(&self, settings: &Settings) -> Result<()> {
        self.store.with(|connection| rows::put_settings(connection, settings))
    }

    pub fn put_documents(&self, documents: &[Arc<Document>]) -> Result<()> {
        self.store.with(|connection| {
            let mut insert = connection.prepare_cached(rows::PUT_DOCUMENT)?;
            let mut delete = connection.prepare_cached("DELETE FROM documents WHERE key = ?")?;
            documents.iter().try_for_each(|document| {
                delete.execute([document.key.0])?;
                rows::put_document(&mut insert, document, self.sequence)
            })
        })
    }

    /// Stores a text whole, even if it was a delta.
    pub fn put_text(&self, hash: &TextHash, text: &PackedText) -> Result<()> {
        self.execute("DELETE FROM deltas WHERE hash = ?", [hash.0])?;
        self.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", (hash.0, &text.0)).map(drop)
    }

    /// Adds a version, or gives one that has moved its new path.
    pub fn put_version(&self, document: DocumentKey, version: &Version) -> Result<()> {
        let sql = "INSERT INTO versions VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET path = \
                   excluded.path";
        self.execute(
            sql,
            (
                document.0,
                version.number,
                version.hash.0,
                &version.path,
                version.changed_at.as_second(),
            ),
        )
        .map(drop)
    }

    /// Gives an ID to a document for good. False if another has ever had it.
    pub fn claim_id(&self, tenant: TenantKey, id: &str, document: DocumentKey) -> Result<bool> {
        let is_new = self
            .execute("INSERT OR IGNORE INTO ids VALUES (?, ?, ?)", (tenant.0, id, document.0))?
            == 1;
        Ok(is_new || self.store.holder_of(tenant, id)? == Some(document))
    }

    /// Erases versions, and each of their texts that no other version has.
    pub fn erase_versions(&self, document: DocumentKey, versions: &[Version]) -> Result<()> {
        for version in versions {
            self.execute(
                "DELETE FROM versions WHERE document = ? AND number = ?",
                (document.0, version.number),
            )?;
        }
        self.erase_unused_texts()
    }

    /// Returns the commit's number.
    pub fn commit(self) -> Result<u64> {
        self.execute("UPDATE state SET sequence = ?", [self.sequence])?;
        self.execute("COMMIT", [])?;
        Ok(self.sequence)
    }

    /// For changes that leave the catalog as it is, so that no other process needs to hear of them.
    pub fn commit_unnumbered(self) -> Result<()> {
        self.execute("COMMIT", []).map(drop)
    }

    pub(super) fn execute(&self, sql: &str, values: impl rusqlite::Params) -> Result<usize> {
        self.store.with(|connection| connection.prepare_cached(sql)?.execute(values))
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        let connection = self.store.connection();
        if !connection.is_autocommit() {
            // If even this fails, the next `begin` reports it.
            connection.execute_batch("ROLLBACK").ok();
        }
        // Only a large transaction has use for a large cache.
        connection.execute_batch("PRAGMA cache_size = -1000; PRAGMA shrink_memory").ok();
    }
}
