//! Reading a file as its author meant it.

pub mod markdown;
