//! What has changed for one caller, for subscriptions.

use std::sync::Arc;

use foldhash::HashSet;
use tokio::sync::watch;

use super::LiveLibrary;
use crate::access::Caller;
use crate::model::{Document, DocumentKey};
use crate::sync::{Unchecked, View};

pub struct Follower {
    library: Arc<LiveLibrary>,
    caller: Arc<Caller>,
    views: watch::Receiver<Option<Arc<View>>>,
    seen: Option<Arc<View>>,
}

/// Some difference between two moments that the caller can see.
pub struct Changes {
    library: Arc<LiveLibrary>,
    caller: Arc<Caller>,
    views: [Arc<View>; 2],
    documents: HashSet<DocumentKey>,
}

impl Follower {
    /// Tells of changes to what the caller sees, from now on.
    pub fn new(library: Arc<LiveLibrary>, caller: Arc<Caller>) -> Self {
        let mut views = library.views();
        let seen = views.borrow_and_update().clone();
        Self { library, caller, views, seen }
    }

    /// `None` once the library is closed. Safe to cancel.
    pub async fn next(&mut self) -> Option<Changes> {
        loop {
            self.views.changed().await.ok()?;
            let now = self.views.borrow_and_update().clone()?;
            // The first scan is news only to those who were answered before it ended.
            let Some(before) = self
                .seen
                .replace(now.clone())
                .or_else(|| self.library.has_answered_early().then(Arc::default))
            else {
                continue;
            };
            let documents = self.difference(&before, &now);
            if !documents.is_empty() {
                return Some(Changes {
                    library: self.library.clone(),
                    caller: self.caller.clone(),
                    views: [before, now],
                    documents,
                });
            }
        }
    }

    fn difference(&self, before: &Arc<View>, now: &Arc<View>) -> HashSet<DocumentKey> {
        let [old_shelf, new_shelf] =
            [before, now].map(|view| self.library.shelf_of(view.clone(), &self.caller));
        let is_renamed = old_shelf.tenant_name() != new_shelf.tenant_name();
        let has_changed = |new: &&Arc<Document>| match (
            before.catalog.get(new.key).filter(|old| old_shelf.shows(old)),
            new_shelf.shows(new),
        ) {
            (Some(old), true) => {
                is_renamed
                    || !Arc::ptr_eq(old, new)
                        && (old.version, &old.id, old.title())
                            != (new.version, &new.id, new.title())
            }
            (old, is_shown) => old.is_some() != is_shown,
        };
        let suspects = match (&before.unchecked, &now.unchecked) {
            (Unchecked::Some(old), Unchecked::Some(new))
                if !is_renamed && old_shelf.grant() == new_shelf.grant() =>
            {
                let unchecked = old.iter().chain(new).filter_map(|&key| now.catalog.get(key));
                now.catalog.documents_since(&before.catalog).chain(unchecked).collect()
            }
            _ => Vec::from_iter(now.catalog.documents()),
        };
        suspects.into_iter().filter(has_changed).map(|document| document.key).collect()
    }
}

impl Changes {
    /// Whether the document behind a `policy://` URI is among them.
    pub fn touch(&self, uri: &str) -> bool {
        self.views.iter().any(|view| {
            self.library
                .shelf_of(view.clone(), &self.caller)
                .key_of(uri)
                .is_some_and(|key| self.documents.contains(&key))
        })
    }
}
