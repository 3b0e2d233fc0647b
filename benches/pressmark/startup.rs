//! How long before the first answer: with no index, and with one that is up to date.

use std::cell::LazyCell;
use std::fs;

use crate::fixture::Fixture;
use crate::support::Request;
use crate::timing::Suite;

pub fn bench(suite: &mut Suite, fixture: &Fixture) {
    let workspace = LazyCell::new(|| fixture.corpus.copy());
    let remove_index = |_| {
        if workspace.index().exists() {
            fs::remove_dir_all(workspace.index()).expect("remove the index");
        }
    };
    suite.time("startup/first-indexing", || (), remove_index, |(), ()| workspace.update_index());

    suite.time(
        "startup/restart-to-first-answer",
        || fixture.workspace(),
        |turn| Request::search(fixture.question(turn)),
        |workspace, search| {
            let mut client = workspace.serve(&[]);
            client.ask(&search);
            // Returned, so that the server's exit is not timed.
            client
        },
    );
}
