//! The folder's past, as the `git` program tells it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use jiff::Timestamp;

use super::read::lfs_object;
use super::repository::Repository;
use super::{MAX_FILE_BYTES, names};
use crate::model::date;
use crate::{Error, Result};

/// Git sets these for its hooks, and they would lead to the hook's repository instead of ours.
const REPOSITORY_VARIABLES: [&str; 13] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_REPLACE_REF_BASE",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
];

/// The output that [`commits`] reads, with paths below the folder that git runs in.
pub(super) const LOG: &str = "log --first-parent --diff-merges=first-parent --root --raw \
    --no-abbrev --relative --no-color --no-show-signature --no-follow -z --format=%ct:%P -l0";

pub struct Commit {
    pub date: Timestamp,
    pub has_parent: bool,
    pub changes: Vec<Change>,
}

pub struct Change {
    /// The path that is given up, by a deletion or a rename.
    pub from: Option<String>,
    /// The path that is written, and its blob.
    pub to: Option<(String, String)>,
    /// False if only the name or the permissions changed.
    pub is_edit: bool,
}

fn failed(error: io::Error) -> Error {
    Error::Git(format!("cannot run git: {error}. Check that it is installed"))
}

pub(super) fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).stdin(Stdio::null());
    command.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]);
    for variable in REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    command
}

/// Oldest first, with paths below the folder. A repository without commits has none.
pub(super) fn log(folder: &Path) -> Result<Vec<Commit>> {
    let mut command = git(folder);
    command
        .args(LOG.split_whitespace())
        .args("--find-renames --reverse --ignore-missing HEAD -- .".split(' '));
    let output = command.output().map_err(failed)?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Git(format!(
            "{}. Mend the repository, or leave out --from-git",
            cause.trim()
        )));
    }
    Ok(commits(fields(&output.stdout[..])).collect())
}

/// The parts of git's output under `-z`.
pub(super) fn fields(output: impl BufRead) -> impl Iterator<Item = String> {
    output.split(0).map_while(io::Result::ok).map(|field| names::from_bytes(&field))
}

pub(super) fn commits(fields: impl Iterator<Item = String>) -> impl Iterator<Item = Commit> {
    let mut fields = fields.peekable();
    std::iter::from_fn(move || {
        let header = fields.next()?;
        let (seconds, parents) = header.trim().split_once(':')?;
        let mut changes = Vec::new();
        while let Some(line) = fields.next_if(|field| field.trim().starts_with(':')) {
            let [_, mode, old_blob, blob, status] = line.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let from = status.starts_with('R').then(|| fields.next()).flatten();
            let (path, is_edit) = (fields.next()?, old_blob != blob);
            let is_file = mode.starts_with("100");
            changes.push(match is_file {
                true => Change { from, to: Some((path, blob.to_owned())), is_edit },
                false => Change { from: from.or(Some(path)), to: None, is_edit },
            });
        }
        let date = date::from_second(seconds.parse().ok()?);
        Some(Commit { date, has_parent: !parents.is_empty(), changes })
    })
}

/// One `git cat-file` for all blobs.
pub struct Blobs {
    child: Child,
    replies: BufReader<ChildStdout>,
    lfs_objects: Option<PathBuf>,
}

impl Blobs {
    pub fn start(folder: &Path) -> Result<Self> {
        let mut child = git(folder)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(failed)?;
        let replies = BufReader::new(child.stdout.take().expect("stdout was piped"));
        let lfs_objects = Repository::around(folder).map(|found| found.shared.join("lfs/objects"));
        Ok(Self { child, replies, lfs_objects })
    }

    /// A blob's bytes, or just over the limit of them. For a Git LFS pointer, those that it stands
    /// for, if the clone has them.
    pub fn read(&mut self, id: &str) -> Result<Vec<u8>> {
        let bytes = self.exchange(id).map_err(|error| {
            Error::Git(format!(
                "cannot read a file's version ({error}). Fetch the whole history first"
            ))
        })?;
        Ok(self.behind_pointer(&bytes).unwrap_or(bytes))
    }

    fn behind_pointer(&self, pointer: &[u8]) -> Option<Vec<u8>> {
        let name = lfs_object(pointer)?;
        let place = self.lfs_objects.as_ref()?.join(&name[..2]).join(&name[2..4]).join(name);
        let mut bytes = Vec::new();
        File::open(place).ok()?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    fn exchange(&mut self, id: &str) -> io::Result<Vec<u8>> {
        writeln!(self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?, "{id}")?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let size: u64 = header
            .split(' ')
            .nth(2)
            .and_then(|size| size.trim().parse().ok())
            .ok_or_else(|| io::Error::other(header.trim()))?;
        let mut bytes = Vec::new();
        (&mut self.replies).take(size.min(MAX_FILE_BYTES + 1)).read_to_end(&mut bytes)?;
        io::copy(&mut (&mut self.replies).take(size + 1 - bytes.len() as u64), &mut io::sink())?;
        Ok(bytes)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
