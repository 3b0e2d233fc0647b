//! Finds out when a change on disk has reached a running server.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::client::Client;
use super::request::Request;
use super::workspace::write_file;

const PATIENCE: Duration = Duration::from_secs(120);

/// A document that gains a word of its own with every save.
pub struct Probe {
    path: PathBuf,
    rng: Rng,
}

impl Probe {
    pub fn in_folder(folder: &Path) -> Self {
        Self { path: folder.join("freshness-probe.md"), rng: Rng::with_seed(0) }
    }

    /// Saves the document, and returns once a search shows its new word.
    pub fn save_and_find(&mut self, client: &mut Client) {
        let word: String = (0..12).map(|_| self.rng.lowercase()).collect();
        write_file(&self.path, &format!("# Probe\n\nThe word of this save is {word}.\n"));
        let search = Request::search(&word);
        // A match alone proves nothing: the word may have been corrected to another.
        wait_until(|| {
            let matches = client.ask_for_list(&search, "matches");
            let mut snippets = matches.iter().filter_map(|found| found["snippet"].as_str());
            snippets.any(|snippet| snippet.contains(&word))
        });
    }
}

/// On Linux the first try succeeds. Other systems report changes a little later.
pub fn wait_until(mut change_shows: impl FnMut() -> bool) {
    let start = Instant::now();
    while !change_shows() {
        assert!(start.elapsed() < PATIENCE, "the server never saw the change");
        thread::sleep(Duration::from_millis(1));
    }
}
