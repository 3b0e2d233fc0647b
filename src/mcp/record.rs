//! What a request asked for and what its answer showed, for the audit log.

use serde::Serialize;

use crate::api::{History, Listing, Page, SearchResult};

pub struct Record {
    /// A tool's name, or a method.
    pub action: &'static str,
    /// As the caller wrote it.
    pub uri: Option<String>,
    /// The documents whose words or history the answer holds.
    pub shown: Vec<Shown>,
    /// Why there is no answer.
    pub refused: Option<String>,
    /// What was searched for. It is not for the audit log.
    pub query: Option<String>,
    /// Whether the matches are unlikely to answer it.
    pub is_weak: bool,
}

#[derive(Serialize)]
pub struct Shown {
    uri: String,
    version: u32,
}

impl Record {
    pub fn new(action: &'static str, uri: Option<&str>) -> Self {
        Self {
            action,
            uri: uri.map(str::to_owned),
            shown: Vec::new(),
            refused: None,
            query: None,
            is_weak: false,
        }
    }

    pub fn show(&mut self, uri: &str, version: u32) {
        self.shown.push(Shown { uri: uri.to_owned(), version });
    }
}

/// A tool's result, which must say what it shows.
pub trait Audited {
    fn audit(&self, record: &mut Record);
}

impl Audited for SearchResult {
    fn audit(&self, record: &mut Record) {
        record.is_weak = self.weak;
        for found in &self.matches {
            record.show(&found.cite, found.version);
            let other_sections = found.more.iter().filter(|more| more.cite != found.cite);
            other_sections.for_each(|more| record.show(&more.cite, found.version));
        }
    }
}

impl Audited for Page {
    fn audit(&self, record: &mut Record) {
        record.show(&self.cite, self.version);
    }
}

impl Audited for History {
    fn audit(&self, record: &mut Record) {
        self.versions.iter().for_each(|entry| record.show(&entry.cite, entry.version));
    }
}

impl Audited for Listing {
    /// A list holds no document's words.
    fn audit(&self, _: &mut Record) {}
}
