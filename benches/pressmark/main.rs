//! Times every feature through the real binary, as a host or a person would use it.
//!
//! ```text
//! cargo bench --bench pressmark                 # everything, on generated corpora
//! cargo bench --bench pressmark -- 10000/search # those whose name matches
//! PRESSMARK_BENCH_FOLDER=~/docs cargo bench --bench pressmark -- folder/
//! ```

// Public, so that the parts which only the other target uses do not count as dead code.
#[path = "../support/mod.rs"]
pub mod support;

mod changes;
mod commands;
mod corpus;
mod fixture;
mod formats;
mod large_document;
mod page;
mod reading;
mod search;
mod startup;
mod timing;
mod transport;

use std::time::Duration;

use criterion::Criterion;

use corpus::Corpus;
use fixture::Fixture;
use support::{Generator, Request};
use timing::Suite;

fn main() {
    // Short runs keep the whole suite to minutes. Criterion's flags lengthen them.
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .nresamples(10_000)
        .configure_from_args();
    let generator = Generator::seeded();

    for corpus in Corpus::all(&generator) {
        let fixture = Fixture::new(&corpus);
        let mut suite = Suite::new(&mut criterion, &corpus.name());
        startup::bench(&mut suite, &fixture);
        search::bench(&mut suite, &fixture);
        reading::bench(&mut suite, &fixture);
        transport::bench(&mut suite, &fixture);
        commands::bench(&mut suite, &fixture);
        page::bench(&mut suite, &fixture);
        changes::bench(&mut suite, &corpus, &generator);
    }
    for corpus in Corpus::shapes(&generator) {
        let fixture = Fixture::new(&corpus);
        let mut suite = Suite::new(&mut criterion, &corpus.name());
        startup::bench(&mut suite, &fixture);
        let question = |turn| Request::search(fixture.question(turn));
        suite.time_requests("search/question", || fixture.serve(), question);
    }
    formats::bench(&mut Suite::new(&mut criterion, "html-files"), &generator);
    large_document::bench(&mut Suite::new(&mut criterion, "large-document"), &generator);
    criterion.final_summary();
}
