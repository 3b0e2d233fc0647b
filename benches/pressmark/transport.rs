//! The same round trips over each kind of stdio that hosts provide.

use std::process::Command;

use serde_json::json;

use crate::fixture::Fixture;
use crate::support::{Client, Request};
use crate::timing::Suite;

pub fn bench(suite: &mut Suite, fixture: &Fixture) {
    let mut time = |transport: &str, connect: fn(Command) -> Client| {
        let connect = || connect(fixture.workspace().command("serve", &[]));
        let ping = |_| Request::new("ping", json!({}));
        let search = |turn| Request::search(fixture.question(turn));
        suite.time_requests(&format!("{transport}/ping"), connect, ping);
        suite.time_requests(&format!("{transport}/search"), connect, search);
    };
    time("pipes", Client::over_pipes);
    #[cfg(unix)]
    time("sockets", Client::over_sockets);
}
