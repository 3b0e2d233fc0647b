//! Where the links in a caller's documents lead, and the names that a caller gives documents.

mod following;
mod map;
mod pictures;
mod routes;

pub(crate) use following::LinkMaps;
pub(crate) use map::{Destination, LinkMap};
