//! The docs folder on disk: listing, reading and watching it. Nothing here writes into it.

mod coverage;
pub mod git;
mod ignores;
mod lease;
mod marker;
mod names;
mod read;
mod scan;
mod watch;

pub use coverage::Coverage;
pub use lease::is_being_saved;
pub use marker::server_states;
pub use read::{
    FileText, Hint, MAX_FILE_BYTES, Unread, digest_at, digest_behind, is_missing, read, text_of,
};
pub use scan::{Bounds, Listed, Scanner};
pub use watch::{Signal, Touch, Watcher};
