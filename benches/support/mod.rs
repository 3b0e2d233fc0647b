//! What the benchmark targets share: a corpus generator, and the means to drive the real binary.

mod client;
pub mod figures;
pub mod footprint;
mod generator;
mod language;
mod page;
mod probe;
mod request;
mod shape;
mod workspace;

pub use client::Client;
pub use generator::Generator;
pub use probe::{Probe, wait_until};
pub use request::Request;
pub use shape::Shape;
pub use workspace::{Workspace, run, write_file};
