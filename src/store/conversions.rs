//! Remembering what a file's bytes were converted to.

use rusqlite::OptionalExtension;

use super::{Store, Transaction};
use crate::Result;
use crate::formats::convert::Converted;
use crate::model::TextHash;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The text, or why there is none.
pub type Conversion = std::result::Result<Converted, String>;

impl Store {
    pub fn conversion(&self, source: &TextHash) -> Result<Option<Conversion>> {
        let sql = "SELECT text, message FROM conversions \
                   WHERE source = ? AND (text IS NOT NULL OR release = ?)";
        let row: Option<(Option<[u8; 16]>, Option<String>)> = self.with(|connection| {
            let mut statement = connection.prepare_cached(sql)?;
            statement.query_row((source.0, RELEASE), |row| row.try_into()).optional()
        })?;
        Ok(match row {
            Some((Some(hash), note)) => {
                self.text(&TextHash(hash))?.map(|text| Ok(Converted { text, note }))
            }
            Some((None, message)) => message.map(Err),
            None => None,
        })
    }

    /// They count from the moment that their texts are stored as versions. The caller holds the
    /// writer's lock.
    pub fn put_conversions<'a>(
        &self,
        conversions: impl Iterator<Item = (&'a TextHash, &'a Conversion)>,
    ) -> Result<()> {
        self.with(|connection| {
            let transaction = connection.unchecked_transaction()?;
            for (source, conversion) in conversions {
                let (text, message) = match conversion {
                    Ok(Converted { text, note }) => (Some(TextHash::of(text).0), note.as_ref()),
                    Err(message) => (None, Some(message)),
                };
                let sql = "INSERT OR REPLACE INTO conversions VALUES (?, ?, ?, ?)";
                transaction.prepare_cached(sql)?.execute((source.0, text, message, RELEASE))?;
            }
            transaction.commit()
        })
    }
}

impl Transaction<'_> {
    /// An excluded file is not converted, so it is known by its bytes. This hides their text too.
    pub fn hide_as_source(&self, source: &TextHash, text: &TextHash) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO hidden_texts \
                   SELECT ?, tenant, pattern, is_exclusion FROM hidden_texts WHERE hash = ?";
        self.execute(sql, (text.0, source.0)).map(drop)
    }
}
