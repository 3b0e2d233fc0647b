//! Many members of several tenants search one HTTP server while its files change.
//! Too slow to run unless asked for.

// Public, so that the parts which only the other targets use do not count as dead code.
#[path = "../support/mod.rs"]
pub mod support;

mod corpus;
mod crowd;
mod groups;
mod memory;
mod organisation;
mod server;

use std::env;
use std::path::Path;
use std::time::Duration;

use corpus::Corpus;
use crowd::{CLIENTS, Scenario};
use organisation::Organisation;
use server::{Era, Server, token};
use support::figures::{percentile, print_row, print_time, timed};

const HINT: &str = "\
The load benchmark runs only when given a number of seconds:
  cargo bench --bench load -- 600          (on generated documents)
  cargo bench --bench load -- 600 FOLDER   (on FOLDER/docs, asking FOLDER/queries.jsonl)
  cargo bench --bench load -- groups 60    (800 callers, without groups and with them)";
const SINGLE_SEARCHES: usize = 2000;

fn main() {
    // Cargo adds `--bench`, and a plain `cargo bench` may bring flags meant for criterion.
    let mut arguments = env::args().skip(1).filter(|word| !word.starts_with('-')).peekable();
    let compares_groups = arguments.next_if_eq("groups").is_some();
    let Some(seconds) = arguments.next().and_then(|word| word.parse().ok()) else {
        return println!("{HINT}");
    };
    let duration = Duration::from_secs(seconds);
    let corpus = match arguments.next() {
        Some(folder) => Corpus::of_folder(Path::new(&folder)),
        None => Corpus::generated(),
    };
    print_row("documents", Some(corpus.texts.len().to_string()));
    if compares_groups {
        return groups::compare(corpus, duration);
    }
    let organisation = Organisation::new(corpus);
    let server = Server::start(&organisation.workspace);
    compare_with_stdio(&organisation, &server);
    let era = |member| if member < CLIENTS / 2 { Era::Modern } else { Era::Legacy };
    let connect = |member| server.connect(&token(&organisation.workspace, member), era(member));
    let connections: Vec<_> = (0..CLIENTS).map(connect).collect();
    crowd::report(&organisation, &server, &connections, duration);
}

/// The transports take turns with each question, so that a busy moment weighs on all alike.
fn compare_with_stdio(organisation: &Organisation, server: &Server) {
    let token = token(&organisation.workspace, 0);
    let mut stdio = organisation.workspace.serve(&["--user", "member-0"]);
    let [modern, legacy] = [Era::Modern, Era::Legacy].map(|era| server.connect(&token, era));
    let mut times = [const { Vec::new() }; 3];
    for (turn, search) in organisation.searches().iter().cycle().take(SINGLE_SEARCHES).enumerate() {
        for transport in (turn..turn + 3).map(|number| number % 3) {
            let ask = || match transport {
                0 => stdio.ask(search),
                1 => modern.ask(search).expect("search over HTTP"),
                _ => legacy.ask(search).expect("search in a session"),
            };
            times[transport].push(timed(ask).0);
        }
    }
    for (label, times) in ["stdio", "HTTP", "session"].iter().zip(&mut times) {
        print_time(&format!("one client, {label} p50"), percentile(times, 50));
    }
}
