//! The folder's past, as the `git` program tells it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use jiff::Timestamp;

use super::{MAX_FILE_BYTES, names};
use crate::model::date;
use crate::{Error, Result};

pub struct Commit {
    pub date: Timestamp,
    pub changes: Vec<Change>,
}

pub struct Change {
    /// The path that is given up, by a deletion or a rename.
    pub from: Option<String>,
    /// The path that is written, and its blob.
    pub to: Option<(String, String)>,
}

fn failed(error: io::Error) -> Error {
    Error::Git(format!("cannot run git: {error}. Check that it is installed"))
}

fn git(root: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(root).stdin(Stdio::null());
    command
}

/// Oldest first, with paths below the folder.
pub fn log(root: &Path) -> Result<Vec<Commit>> {
    const OPTIONS: &str = "log --first-parent --diff-merges=first-parent --reverse --root --raw \
        --no-abbrev --relative \
                           --find-renames -l0 --no-color --no-show-signature --no-follow -z \
                           --format=%ct -- .";
    let output = git(root).args(OPTIONS.split_whitespace()).output().map_err(failed)?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Git(format!(
            "{}. Give a folder in a git repository that has commits, or leave out --from-git",
            cause.trim()
        )));
    }
    let mut commits: Vec<Commit> = Vec::new();
    let mut fields = output.stdout.split(|&byte| byte == 0).map(names::from_bytes);
    while let Some(field) = fields.next() {
        match field.trim().split(' ').collect::<Vec<_>>()[..] {
            [_, mode, _, blob, status] => {
                let from = status.starts_with('R').then(|| fields.next()).flatten();
                let path = fields.next().unwrap_or_default();
                let is_file = mode.starts_with("100");
                let change = if is_file {
                    Change { from, to: Some((path, blob.to_owned())) }
                } else {
                    Change { from: from.or(Some(path)), to: None }
                };
                if let Some(commit) = commits.last_mut() {
                    commit.changes.push(change);
                }
            }
            [seconds] => {
                commits.extend(seconds.parse().map(|seconds| Commit {
                    date: date::from_second(seconds),
                    changes: Vec::new(),
                }))
            }
            _ => {}
        }
    }
    Ok(commits)
}

/// One `git cat-file` for all blobs.
pub struct Blobs {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Blobs {
    pub fn start(root: &Path) -> Result<Self> {
        let mut child = git(root)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(failed)?;
        let replies = BufReader::new(child.stdout.take().expect("stdout was piped"));
        Ok(Self { child, replies })
    }

    /// A blob's bytes, or just over the limit of them.
    pub fn read(&mut self, id: &str) -> Result<Vec<u8>> {
        self.exchange(id).map_err(|error| {
            Error::Git(format!(
                "cannot read a file's version ({error}). Fetch the whole history first"
            ))
        })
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
