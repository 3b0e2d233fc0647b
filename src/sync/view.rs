//! The catalog, the rules and the search index at one moment. A request is answered from one view.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

use crate::access::Audience;
use crate::config::Rules;
use crate::model::{Catalog, Document, DocumentKey, Problem};
use crate::search::{Corpus, Scope, Snapshot};

pub const UNFINISHED: &str =
    "Indexing is not finished, so some documents are missing. Ask again in a minute.";

#[derive(Default)]
pub struct View {
    pub catalog: Arc<Catalog>,
    pub rules: Arc<Rules>,
    pub snapshot: Snapshot,
    pub unchecked: Unchecked,
    /// Why the view may be incomplete.
    pub notice: Option<&'static str>,
    /// What the scans found wrong with files.
    pub findings: Arc<[Problem]>,
    pub derived: Mutex<HashMap<Audience, Arc<Derived>>>,
}

/// The documents whose stored text or access may be out of date. They are served to nobody.
#[derive(Clone, Default)]
pub enum Unchecked {
    Some(HashSet<DocumentKey>),
    #[default]
    All,
}

/// What is worked out for an audience when it is first needed.
#[derive(Default)]
pub struct Derived {
    pub scope: OnceLock<Scope>,
    pub by_id: OnceLock<Vec<Arc<Document>>>,
}

impl View {
    /// The same moment, with more documents in doubt.
    pub fn doubting(&self, is_doubted: impl Fn(&Document) -> bool) -> Self {
        let mut unchecked = self.unchecked.clone();
        if let Unchecked::Some(keys) = &mut unchecked {
            keys.extend(
                self.catalog
                    .documents()
                    .filter(|document| is_doubted(document))
                    .map(|document| document.key),
            );
        }
        Self {
            catalog: self.catalog.clone(),
            rules: self.rules.clone(),
            snapshot: self.snapshot.clone(),
            unchecked,
            notice: Some(UNFINISHED),
            findings: self.findings.clone(),
            derived: Mutex::default(),
        }
    }

    pub fn corpus(&self) -> Corpus {
        Corpus { catalog: self.catalog.clone(), snapshot: self.snapshot.clone() }
    }

    pub fn is_checked(&self, document: &Document) -> bool {
        matches!(&self.unchecked, Unchecked::Some(keys) if !keys.contains(&document.key))
    }

    pub fn derived(&self, audience: Audience) -> Arc<Derived> {
        self.derived.lock().entry(audience).or_default().clone()
    }
}
