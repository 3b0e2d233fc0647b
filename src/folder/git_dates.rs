//! When each file was last committed. In a fresh clone every file's own date is today.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::channel;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::git::{self, LOG};
use super::names;
use super::repository::Repository;
use crate::model::path;

/// Git is stopped after this. Files that it has not reached keep their own dates.
const TIME_LIMIT: Duration = Duration::from_secs(2);

type Dates = HashMap<String, Timestamp>;

pub(super) struct GitDates {
    asked_at: SystemTime,
    dates: Arc<OnceLock<Dates>>,
}

impl GitDates {
    /// Asks git in the background. `None` outside a repository.
    pub fn start(root: &Path) -> Option<Self> {
        let repository = Repository::around(root)?;
        let (asked_at, dates) = (SystemTime::now(), Arc::new(OnceLock::new()));
        let inquiry =
            Inquiry { root: root.to_owned(), repository, deadline: Instant::now() + TIME_LIMIT };
        let answer = dates.clone();
        std::thread::spawn(move || answer.set(inquiry.dates().unwrap_or_default()));
        Some(Self { asked_at, dates })
    }

    /// Waits for git. `None` unless the file is as it was committed.
    pub fn of(&self, path: &str, modified: SystemTime) -> Option<Timestamp> {
        self.dates.wait().get(path).copied().filter(|_| modified <= self.asked_at)
    }
}

struct Inquiry {
    root: PathBuf,
    repository: Repository,
    deadline: Instant,
}

impl Inquiry {
    fn dates(&self) -> Option<Dates> {
        let (modified, mut dates) = std::thread::scope(|scope| {
            let modified = scope.spawn(|| self.modified());
            let dates = self.last_commits();
            modified.join().ok()?.zip(dates)
        })?;
        dates.retain(|path, _| !modified.contains(path));
        Some(dates)
    }

    fn last_commits(&self) -> Option<Dates> {
        let files = self.all(self.git().args(["ls-tree", "-r", "-z", "--name-only", "HEAD"]))?;
        // Each file that still lacks a date, by the path that it had at this point of the history.
        let mut undated: HashMap<_, _> =
            files.into_iter().map(|path| (path.clone(), path)).collect();
        let mut log = self.git();
        log.args(LOG.split_whitespace()).args(["--find-renames=100%", "--", "."]);
        // The first commit of a shallow clone seems to have added every file.
        let is_shallow = self.repository.is_shallow();
        let mut log = log.spawn().ok()?;
        let dates = self.read(&mut log, |fields| {
            let mut dates = Dates::default();
            for commit in git::commits(fields).filter(|commit| commit.has_parent || !is_shallow) {
                let mut carried = Vec::new();
                for change in commit.changes {
                    let found = change.to.and_then(|(path, _)| undated.remove_entry(&path));
                    let Some((then, today)) = found else { continue };
                    if change.is_edit {
                        dates.insert(today, commit.date);
                    } else {
                        carried.push((change.from.unwrap_or(then), today));
                    }
                }
                undated.extend(carried);
                if undated.is_empty() {
                    break;
                }
            }
            dates
        });
        log.kill().and_then(|()| log.wait()).ok();
        dates
    }

    /// The files that differ from the last commit.
    fn modified(&self) -> Option<HashSet<String>> {
        let mut status = self.git();
        // To compare a file, git would run the filter programs that the repository's settings name,
        // and the folder may be someone else's.
        let settings = self.all(self.git().args(["config", "-z", "--name-only", "--list"]))?;
        for key in settings.iter().filter(|key| key.starts_with("filter.")) {
            if key.contains(['=', char::REPLACEMENT_CHARACTER]) {
                return None;
            }
            status.args(["-c", &format!("{key}=")]);
        }
        status.args("status --porcelain -z -uno --no-renames --ignore-submodules -- .".split(' '));
        let folder = names::below(&self.repository.top, &self.root)?;
        let below = |line: &String| Some(path::below(line.get(3..)?, &folder)?.to_owned());
        Some(self.all(&mut status)?.iter().filter_map(below).collect())
    }

    fn git(&self) -> Command {
        let mut command = git::git(&self.root);
        // A partial clone would fetch what it lacks.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        command
    }

    /// The whole output of a command that succeeds in time.
    fn all(&self, command: &mut Command) -> Option<Vec<String>> {
        let mut child = command.spawn().ok()?;
        let fields = self.read(&mut child, |fields| fields.collect());
        fields.filter(|_| child.wait().is_ok_and(|status| status.success()))
    }

    /// What `read` makes of the output that comes in time.
    fn read<T: Send>(
        &self,
        child: &mut Child,
        read: impl FnOnce(&mut dyn Iterator<Item = String>) -> T + Send,
    ) -> Option<T> {
        let output = BufReader::new(child.stdout.take()?);
        let (sender, receiver) = channel();
        std::thread::scope(|scope| {
            scope.spawn(move || sender.send(read(&mut git::fields(output))).ok());
            receiver.recv_timeout(self.deadline - Instant::now()).ok().or_else(|| {
                child.kill().ok();
                receiver.recv().ok()
            })
        })
    }
}
