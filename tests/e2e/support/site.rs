//! A docs folder and its index in a temporary directory, and the commands run on them.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{RwLock, RwLockReadGuard};

use tempfile::TempDir;

use super::*;

/// A child briefly inherits every file that any test thread has open. That would put off the
/// moment when a saved file is closed, so nothing is spawned during a save.
static SPAWNS: RwLock<()> = RwLock::new(());

pub fn hold_off_spawns() -> RwLockReadGuard<'static, ()> {
    SPAWNS.read().unwrap()
}

pub fn spawn(command: &mut Command) -> Child {
    let guard = SPAWNS.write().unwrap();
    let child = command.spawn();
    drop(guard);
    child.unwrap_or_else(|error| panic!("{command:?}: {error}"))
}

pub struct Site {
    pub root: TempDir,
    pub docs: PathBuf,
    pub index: PathBuf,
}

impl Site {
    pub fn new() -> Self {
        let root = TempDir::with_prefix("pressmark-").unwrap();
        let base = real_path(root.path());
        let (docs, index) = (base.join("docs"), base.join("index"));
        fs::create_dir(&docs).unwrap();
        Self { root, docs, index }
    }

    pub fn with(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let site = Self::new();
        for (path, content) in files {
            site.write(path, content);
        }
        site
    }

    /// The full path of a file in the docs folder, whose parents are created.
    pub fn place(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.docs.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let _guard = hold_off_spawns();
        fs::write(self.place(path), content).unwrap();
    }

    pub fn append(&self, path: &str, more: &str) {
        self.write(path, fs::read_to_string(self.place(path)).unwrap() + more);
    }

    /// Writes `notes/n0000.md` and so on, each holding `word`.
    pub fn write_notes(&self, count: usize, word: &str) {
        for n in 0..count {
            let note = article(&format!("Note {n}"), &format!("{word} {n}"));
            self.write(format!("notes/n{n:04}.md"), format!("{note}\nThe {word}.\n"));
        }
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.docs.join(from), self.place(to)).unwrap();
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.docs.join(path)).unwrap();
    }

    /// A program that sees nothing of the user's own settings.
    pub fn isolated(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        clear_environment(&mut command).current_dir(self.root.path());
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        system::set_home(&mut command, &self.root.path().join("home"));
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn pressmark(&self) -> Command {
        self.isolated(env!("CARGO_BIN_EXE_pressmark"))
    }

    /// `pressmark NAME FOLDER ARGS --index INDEX`.
    pub fn command(&self, name: &str, args: &[&str]) -> Command {
        let mut command = self.pressmark();
        command.arg(name).arg(&self.docs).args(args);
        command.arg("--index").arg(&self.index);
        crate::adapt(&mut command);
        command
    }

    pub fn run(&self, name: &str, args: &[&str]) -> Run {
        run(&mut self.command(name, args))
    }

    #[track_caller]
    pub fn reindex(&self) {
        self.run("index", &[]).ok();
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        self.run("status", &["--json"]).json()
    }

    /// The paths that `status` reports, sorted.
    #[track_caller]
    pub fn problems(&self) -> Vec<String> {
        let mut paths = sorted(rows(&self.status()["problems"], "path"));
        paths.dedup();
        paths
    }

    pub fn store(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.index.join("pressmark.db")).unwrap()
    }

    pub fn serve_in(&self, era: Era, flags: &[&str]) -> Client {
        let mut client = Client::over_pipes(self.command("serve", flags), era).greeted();
        crate::settle(&mut client);
        client
    }

    pub fn serve(&self, flags: &[&str]) -> Client {
        self.serve_in(Era::Modern, flags)
    }

    pub fn reader(&self) -> Client {
        self.serve(&[])
    }

    pub fn staff(&self) -> Client {
        self.serve(STAFF)
    }

    /// Runs git in the docs folder, at noon on `date`.
    #[track_caller]
    pub fn git_on(&self, date: &str, args: &str) {
        let mut git = self.isolated("git");
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "Test Author");
            git.env(format!("GIT_{role}_EMAIL"), "author@example.com");
            git.env(format!("GIT_{role}_DATE"), format!("{date}T12:00:00Z"));
        }
        git.args(["-c", "maintenance.auto=false"]);
        run(git.current_dir(&self.docs).args(args.split(' '))).ok();
    }

    #[track_caller]
    pub fn git(&self, args: &str) {
        self.git_on("2020-01-01", args);
    }

    #[track_caller]
    pub fn commit(&self, date: &str) {
        self.git("add --all .");
        self.git_on(date, "commit --message Edit");
    }
}

/// A command that has ended.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Run {
    command.stdin(Stdio::null());
    let child = spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()));
    let output = child.wait_with_output().unwrap();
    Run {
        code: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

impl Run {
    /// Expects success, and gives stdout.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Expects this exit code, nothing on stdout, and a message that holds `word`.
    #[track_caller]
    pub fn fails(&self, code: i32, word: &str) {
        assert_eq!((self.code, &*self.stdout), (Some(code), ""), "{self:?}");
        assert_mentions(&self.stderr, word);
    }

    /// Like [`Run::fails`], for a cause that may count as failure or as misuse.
    #[track_caller]
    pub fn refuses(&self, word: &str) {
        self.fails(if self.code == Some(2) { 2 } else { 1 }, word);
    }
}

/// Every file below a directory, sorted.
pub fn files_below(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    sorted(paths.flat_map(|path| match path.is_dir() {
        true => files_below(&path),
        false => vec![path],
    }))
}
