//! Which document each file is, and which ID it has.

pub mod continuation;
pub mod ids;
pub mod matching;
pub mod moves;
pub mod namesakes;
pub mod similarity;
