//! Clients search without a pause, an editor saves, and each answer is checked.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, thread};

use fastrand::Rng;
use serde_json::Value;

use crate::memory::HeapTrace;
use crate::server::{Connection, Server};
use crate::support::figures::{percentile, print_row, print_size, print_time, timed};
use crate::support::{Request, footprint, write_file};

/// Requests under way at once. With more callers than this, each client takes several in turn.
pub const CLIENTS: usize = 64;
const SAVE_INTERVAL: Duration = Duration::from_millis(200);

/// Documents and questions, and which caller may read which document. Both go by number.
pub trait Scenario: Sync {
    fn files(&self) -> &[PathBuf];
    fn searches(&self) -> &[Request];
    fn may_read(&self, caller: usize, file: usize) -> bool;
}

struct Run<'a> {
    scenario: &'a dyn Scenario,
    /// One for each caller.
    connections: &'a [Connection],
    end: Instant,
    errors: AtomicUsize,
    leaks: AtomicUsize,
    stale: AtomicUsize,
}

/// Returns the searches a second. Panics if any answer was an error, showed what it should not, or
/// missed a save.
pub fn report(
    scenario: &dyn Scenario,
    server: &Server,
    connections: &[Connection],
    duration: Duration,
) -> f64 {
    print_size("heap before the load", footprint::heap(server.id()));
    let (errors, leaks, stale) = Default::default();
    let run = &Run { scenario, connections, end: Instant::now() + duration, errors, leaks, stale };
    let (elapsed, (mut times, saves)) = timed(|| {
        thread::scope(|scope| {
            let clients: Vec<_> =
                (0..CLIENTS).map(|number| scope.spawn(move || run.search(number))).collect();
            let editor = scope.spawn(|| run.edit());
            HeapTrace::record(server.id(), duration).print();
            // The allocator keeps some memory for each.
            print_row("server threads", footprint::threads(server.id()).map(|it| it.to_string()));
            let times = clients.into_iter().flat_map(|client| client.join().expect("a client"));
            (times.collect::<Vec<_>>(), editor.join().expect("the editor"))
        })
    });
    let rate = times.len() as f64 / elapsed.as_secs_f64();
    print_row("callers", Some(connections.len().to_string()));
    print_row("saves", Some(saves.to_string()));
    print_row("searches a second", Some(format!("{rate:.0}")));
    print_time("search p50", percentile(&mut times, 50));
    print_time("search p99", percentile(&mut times, 99));
    let faults = [("errors", &run.errors), ("leaks", &run.leaks), ("stale answers", &run.stale)];
    for (label, count) in faults {
        print_row(label, Some(count.load(Relaxed).to_string()));
    }
    assert!(faults.iter().all(|(_, count)| count.load(Relaxed) == 0), "some answers were wrong");
    rate
}

impl Run<'_> {
    fn search(&self, client: usize) -> Vec<Duration> {
        let searches = self.scenario.searches().iter().cycle().skip(client * 17);
        let callers = (client..self.connections.len()).step_by(CLIENTS).cycle();
        let in_time = searches.zip(callers).take_while(|_| Instant::now() < self.end);
        in_time.map(|(search, caller)| timed(|| self.matches(caller, search)).0).collect()
    }

    /// Adds a new word to a document, which the very next search must find. Returns how often.
    fn edit(&self) -> usize {
        let (files, mut rng, mut saves) = (self.scenario.files(), Rng::with_seed(0), 0);
        while Instant::now() < self.end {
            let next = Instant::now() + SAVE_INTERVAL;
            let number = rng.usize(..files.len());
            let word: String = (0..12).map(|_| rng.lowercase()).collect();
            let text = fs::read_to_string(&files[number]).expect("read a document");
            write_file(&files[number], &format!("{text}\n\nThe word of this save is {word}.\n"));
            let search = Request::search(&word);
            let first = |may_read| {
                let mut callers = 0..self.connections.len();
                callers.find(|&caller| self.scenario.may_read(caller, number) == may_read)
            };
            let found = self.matches(first(true).expect("a reader of each file"), &search);
            let has_word = |found: &Value| found["snippet"].to_string().contains(&word);
            self.stale.fetch_add(usize::from(!found.iter().any(has_word)), Relaxed);
            if let Some(stranger) = first(false) {
                self.matches(stranger, &search);
            }
            saves += 1;
            thread::sleep(next.saturating_duration_since(Instant::now()));
        }
        saves
    }

    fn matches(&self, caller: usize, search: &Request) -> Vec<Value> {
        let found = self.connections[caller].ask(search).and_then(|mut result| {
            match result["structuredContent"]["matches"].take() {
                Value::Array(found) => Ok(found),
                other => Err(format!("the matches are {other}").into()),
            }
        });
        let found = found.unwrap_or_else(|error| {
            if self.errors.fetch_add(1, Relaxed) == 0 {
                eprintln!("the first error: {error}");
            }
            Vec::new()
        });
        let may_read = |found| file_of(found).is_some_and(|it| self.scenario.may_read(caller, it));
        self.leaks.fetch_add(found.iter().filter(|found| !may_read(found)).count(), Relaxed);
        found
    }
}

/// Each file's name ends in its number.
fn file_of(found: &Value) -> Option<usize> {
    found["path"].as_str()?.strip_suffix(".md")?.rsplit('-').next()?.parse().ok()
}
