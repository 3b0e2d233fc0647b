//! Earlier versions, stored against their next.
//!
//! A save stores its whole text, which is therefore quick to read. Afterwards the text before it is
//! replaced by its difference. Only a whole text becomes a base, so a chain never forms a loop.

use super::connections::Purpose;
use super::{PackedText, Store, Transaction};
use crate::Result;
use crate::model::{Catalog, DocumentKey, TextHash};

/// At most this many differences are applied to read a version.
const MAX_CHAIN: u32 = 64;
/// The file is rewritten when this much of it is free, and that is most of it.
const SHRINK_BYTES: u64 = 16 << 20;

/// The condition is that of the index `documents_to_compact`.
const DUE: &str = "SELECT key FROM documents WHERE version > 1 AND size >= 4096 \
    AND sequence > (SELECT sequence FROM compaction)";

impl Store {
    /// A text that was not found whole. `None` if it has been erased.
    pub(super) fn text_from_deltas(&self, hash: &TextHash) -> Result<Option<String>> {
        // One statement, so that it sees one moment.
        let sql = "WITH RECURSIVE chain (hash, depth) AS ( \
                       VALUES (?1, 0) UNION ALL \
                       SELECT base, depth + 1 FROM chain JOIN deltas USING (hash) WHERE depth < ?2) \
                   SELECT coalesce(deltas.zstd, texts.zstd) FROM chain \
                   LEFT JOIN deltas USING (hash) LEFT JOIN texts USING (hash) ORDER BY depth DESC";
        let chain: Vec<Option<Vec<u8>>> = self.with(|connection| {
            let mut select = connection.prepare_cached(sql)?;
            select.query_map((hash.0, MAX_CHAIN), |row| row.get(0))?.collect()
        })?;
        if let [None] = chain[..] {
            return Ok(None);
        }
        let apply = |base: Vec<u8>, frame: Option<_>| PackedText(frame?).unpack_against(&base);
        let bytes = chain.into_iter().try_fold(Vec::new(), apply);
        self.verified(bytes, hash).map(Some)
    }

    pub fn needs_compacting(&self) -> Result<bool> {
        self.with(|connection| connection.prepare_cached(DUE)?.exists([]))
    }

    /// Replaces the texts that have been superseded. The caller holds the writer's lock.
    pub fn compact(&self, catalog: &Catalog) -> Result<()> {
        let store = Self::connect(self.path.clone(), Purpose::Writing)?;
        self.refuse_if_replaced()?;
        // Should a power cut undo this, it is done again.
        store.with(|connection| connection.execute_batch("PRAGMA synchronous = NORMAL"))?;
        let transaction = store.begin()?;
        let due: Vec<_> = store.with(|connection| {
            connection.prepare(DUE)?.query_map([], |row| row.get(0).map(DocumentKey))?.collect()
        })?;
        let is_current = |hash: &TextHash| -> Result<bool> {
            let mut holders =
                store.pins_of(hash)?.into_iter().filter_map(|(key, _)| catalog.get(key));
            Ok(holders.any(|document| document.hash == *hash))
        };
        for document in due {
            for [old, next] in store.latest_whole_texts(document)?.array_windows() {
                if old != next && !is_current(old)? {
                    transaction.store_against(old, next)?;
                }
            }
        }
        transaction.execute("UPDATE compaction SET sequence = (SELECT sequence FROM state)", [])?;
        // No document has changed, so this commit takes no number.
        transaction.execute("COMMIT", [])?;
        store.shrink_if_due()?;
        store.checkpoint_if_due()
    }

    /// Those of a document's versions since the last that is a delta, oldest first.
    fn latest_whole_texts(&self, document: DocumentKey) -> Result<Vec<TextHash>> {
        let sql = "SELECT hash FROM versions WHERE document = ?1 AND number > coalesce(( \
                       SELECT number FROM versions CROSS JOIN deltas USING (hash) \
                       WHERE document = ?1 ORDER BY number DESC LIMIT 1), 0) \
                   ORDER BY number";
        self.with(|connection| {
            let mut select = connection.prepare_cached(sql)?;
            select.query_map([document.0], |row| row.get(0).map(TextHash))?.collect()
        })
    }

    fn shrink_if_due(&self) -> Result<()> {
        self.with(|connection| {
            let sql = "SELECT freelist_count * page_size >= ? AND 2 * freelist_count > page_count \
                       FROM pragma_freelist_count, pragma_page_size, pragma_page_count";
            match connection.query_row(sql, [SHRINK_BYTES], |row| row.get(0))? {
                true => connection.execute_batch("VACUUM"),
                false => Ok(()),
            }
        })
    }
}

impl Transaction<'_> {
    /// Makes a text a delta, if both are whole, the chain has room, and it saves space.
    fn store_against(&self, hash: &TextHash, base: &TextHash) -> Result<()> {
        let store = self.store;
        let height: u32 = store.with(|connection| {
            let sql = "SELECT coalesce(max(height), 0) + 1 FROM deltas WHERE base = ?";
            connection.prepare_cached(sql)?.query_row([hash.0], |row| row.get(0))
        })?;
        let (Some(whole), Some(whole_base)) = (store.whole(hash)?, store.whole(base)?) else {
            return Ok(());
        };
        if height > MAX_CHAIN {
            return Ok(());
        }
        let text = store.verified(whole.unpack(), hash)?;
        let delta = PackedText::against(&text, &store.verified(whole_base.unpack(), base)?);
        if let Some(delta) = delta.filter(|delta| delta.0.len() < whole.0.len()) {
            let values = (hash.0, base.0, height, delta.0);
            self.execute("INSERT INTO deltas VALUES (?, ?, ?, ?)", values)?;
            self.execute("DELETE FROM texts WHERE hash = ?", [hash.0])?;
        }
        Ok(())
    }

    /// Erases the texts that no version has. Those that were stored against them become whole.
    pub(super) fn erase_unused_texts(&self) -> Result<()> {
        let sql = "SELECT hash FROM deltas WHERE hash IN (SELECT hash FROM versions) \
                   AND base NOT IN (SELECT hash FROM versions)";
        let dependent: Vec<_> = self.store.with(|connection| {
            connection.prepare(sql)?.query_map([], |row| row.get(0).map(TextHash))?.collect()
        })?;
        for hash in dependent {
            let text =
                self.store.text(&hash)?.ok_or_else(|| self.store.damaged("a text is missing"))?;
            self.put_text(&hash, &PackedText::new(&text))?;
        }
        self.execute("DELETE FROM deltas WHERE hash NOT IN (SELECT hash FROM versions)", [])?;
        self.execute("DELETE FROM conversions WHERE text NOT IN (SELECT hash FROM versions)", [])?;
        self.execute("DELETE FROM texts WHERE hash NOT IN (SELECT hash FROM versions)", [])
            .map(drop)
    }
}
