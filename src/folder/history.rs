//! The commits of every repository that the docs folder draws on, as one history.

use jiff::Timestamp;

use super::Scanner;
use super::git::{self, Blobs, Commit};
use crate::model::path;
use crate::{Error, Result};

pub struct History {
    /// Oldest first, with paths below the docs folder. Each has its repository's place in `blobs`.
    pub commits: Vec<(usize, Commit)>,
    pub blobs: Vec<Blobs>,
}

impl History {
    /// Of the folders that the scanner has found.
    pub fn read(scanner: &Scanner) -> Result<Self> {
        let (mut commits, mut blobs) = (Vec::new(), Vec::new());
        for (folder, place) in scanner.repositories() {
            let mut latest = Timestamp::MIN;
            for mut commit in git::log(&place)? {
                // A repository's commits stay in their order, even where their dates are not.
                latest = latest.max(commit.date);
                commit.date = latest;
                for change in &mut commit.changes {
                    let paths =
                        change.from.iter_mut().chain(change.to.as_mut().map(|to| &mut to.0));
                    paths.for_each(|below| *below = path::join(&folder, below));
                }
                commits.push((blobs.len(), commit));
            }
            blobs.push(Blobs::start(&place)?);
        }
        if commits.is_empty() {
            return Err(Error::Git(
                "the folder has none. Give one in a git repository that has commits, or leave out \
                 --from-git"
                    .to_owned(),
            ));
        }
        commits.sort_by_key(|(_, commit)| commit.date);
        Ok(Self { commits, blobs })
    }
}
