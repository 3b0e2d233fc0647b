//! Keeping the store and the search index in line with the folder.

mod audience;
mod batch;
mod catalog_cache;
mod commit;
mod content;
mod conversions;
mod converting;
mod excluded;
mod git_import;
mod handover;
mod identity;
mod indexer;
mod origins;
mod plan;
mod queue;
mod reader;
mod round;
mod tenants;
mod thread;
mod view;

pub use catalog_cache::CatalogCache;
pub use git_import::import as import_git_history;
pub use identity::continuation::Successor;
pub use indexer::Indexer;
pub use plan::{Cause, Plan, Work};
pub use queue::SyncQueue;
pub use thread::IndexerThread;
pub use view::{Derived, Unchecked, View};
