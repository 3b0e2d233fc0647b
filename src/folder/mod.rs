//! The docs folder on disk: listing, reading and watching it. Nothing here writes into it.

mod attachments;
mod conflicts;
mod coverage;
pub mod git;
mod git_dates;
mod history;
mod ignores;
mod lease;
mod listing;
mod marker;
mod names;
mod placeholders;
mod places;
mod read;
mod repository;
mod scan;
mod spelling;
mod stat;
mod survey;
mod watch;

pub use attachments::Attachments;
pub use coverage::Coverage;
pub use history::History;
pub use lease::is_being_saved;
pub use listing::Bounds;
pub use marker::server_states;
pub use read::{FileBytes, Hint, MAX_FILE_BYTES, Unread, digest_at, digest_behind, read, text_of};
pub use repository::Repository;
pub use scan::Scanner;
pub use survey::Listed;
pub use watch::{Signal, Touch, Watcher};
