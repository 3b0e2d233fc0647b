//! The docs folder on disk: listing, reading and watching it. Nothing here writes into it.

pub mod git;
mod ignores;
mod lease;
mod marker;
mod names;
mod read;
mod scan;
mod watch;

pub use lease::is_open_for_writing;
pub use marker::server_states;
pub use read::{FileText, Hint, MAX_FILE_BYTES, Unread, digest_at, read, text_of};
pub use scan::{Bounds, Listed, Scanner};
pub use watch::{Coverage, Signal, Touch, Watcher};
