//! Telling how far a long job has got.

/// A part of a long job, with what its steps count.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stage {
    /// Commits of the git history.
    Importing,
    /// Files that have changed.
    Reading,
    /// Documents, into the search index.
    Indexing,
    /// Bytes of a model.
    Downloading,
    /// Documents, for search by meaning.
    Embedding,
}

/// Hears how many of how many steps of a stage are done.
pub type Progress<'a> = &'a (dyn Fn(Stage, usize, usize) + Sync);
