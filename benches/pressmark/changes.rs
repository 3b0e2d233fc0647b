//! From a change on disk until a running server answers with it.
//!
//! The writes are timed too, because the server starts work while they go on.

use std::cell::LazyCell;
use std::fs;
use std::ops::Range;

use serde_json::json;

use crate::corpus::Corpus;
use crate::support::{Client, Generator, Probe, Request, Workspace, wait_until, write_file};
use crate::timing::Suite;

// Numbered beyond any corpus, so that these documents are copies of no others.
const MOVED_DOCUMENTS: Range<usize> = 1_000_000..1_000_200;
const SWITCHED_DOCUMENTS: Range<usize> = 2_000_000..2_002_000;

pub fn bench(suite: &mut Suite, corpus: &Corpus, generator: &Generator) {
    suite.time(
        "changes/one-edit",
        || Watched::start(corpus.copy()),
        |_| (),
        |watched, ()| watched.save_and_find_probe(),
    );
    moved_folder(suite, corpus, generator);
    branch_switch(suite, corpus, generator);
}

fn moved_folder(suite: &mut Suite, corpus: &Corpus, generator: &Generator) {
    let folder = |turn| format!("moved-{turn}");
    let start = || {
        let workspace = corpus.copy();
        generator.write(&workspace.docs().join(folder(0)), MOVED_DOCUMENTS);
        Watched::start(workspace)
    };
    let names = |turn| (folder(turn - 1), folder(turn));
    suite.time("changes/move-200-files", start, names, |watched, (from, to)| {
        let docs = watched.workspace.docs();
        fs::rename(docs.join(from), docs.join(&to)).expect("move the folder");
        let list = Request::tool("list_documents", json!({"folder": to}));
        wait_until(|| !watched.client.ask_for_list(&list, "documents").is_empty());
    });
}

/// Rewrites many files at once, each with a small edit, as `git switch` does.
fn branch_switch(suite: &mut Suite, corpus: &Corpus, generator: &Generator) {
    let document = |number| (generator.path(number), generator.text(number));
    let documents = LazyCell::new(|| SWITCHED_DOCUMENTS.map(document).collect::<Vec<_>>());
    let check_out = |workspace: &Workspace, branch: usize| {
        let folder = workspace.docs().join("switched");
        for (path, text) in documents.iter() {
            write_file(&folder.join(path), &format!("{text}\nRevised on branch {branch}.\n"));
        }
    };
    let start = || {
        let workspace = corpus.copy();
        check_out(&workspace, 0);
        Watched::start(workspace)
    };
    suite.time(
        "changes/switch-2000-files",
        start,
        |turn| turn,
        |watched, branch| {
            check_out(&watched.workspace, branch);
            // Saved last, so it shows no sooner than the others.
            watched.save_and_find_probe();
        },
    );
}

/// A server on a copy of its own, so that one benchmark's changes never weigh on the next.
struct Watched {
    // Before the workspace, so that the server exits before its folder is removed.
    client: Client,
    probe: Probe,
    workspace: Workspace,
}

impl Watched {
    fn start(workspace: Workspace) -> Self {
        workspace.update_index();
        let mut watched = Self {
            client: workspace.serve(&[]),
            probe: Probe::in_folder(&workspace.docs()),
            workspace,
        };
        // Waits out the start-up scan, and makes every later save an edit.
        watched.save_and_find_probe();
        watched
    }

    fn save_and_find_probe(&mut self) {
        self.probe.save_and_find(&mut self.client);
    }
}
