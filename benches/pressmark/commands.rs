//! Each command from a cold process to its exit, with the index up to date.

use crate::fixture::Fixture;
use crate::support::run;
use crate::timing::Suite;

pub fn bench<'a>(suite: &mut Suite, fixture: &'a Fixture) {
    let mut time = |name: &str, argument: &dyn Fn(usize) -> Option<&'a str>| {
        let command = |turn| fixture.workspace().command(name, argument(turn).as_slice());
        suite.time(&format!("commands/{name}"), || (), command, |(), command| run(command));
    };
    time("index", &|_| None);
    time("status", &|_| None);
    time("list", &|_| None);
    time("search", &|turn| Some(fixture.question(turn)));
    time("read", &|turn| Some(&fixture.citation(turn).uri));
    time("history", &|turn| Some(&fixture.citation(turn).uri));
}
