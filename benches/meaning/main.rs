//! Measures search by meaning among about 250,000 passages, once. The model has random weights and
//! one layer, so nothing is downloaded. Its vectors are as long as the default model's, which takes
//! longer to embed a query.

// Public, so that the parts which only other targets use do not count as dead code.
#[path = "../support/mod.rs"]
pub mod support;
#[path = "../../tests/e2e/models/tiny.rs"]
pub mod tiny;

use std::fs;

use serde_json::Value;
use support::figures::{percentile, print_row, print_size, print_time, timed};
use support::{Generator, Request, Workspace, footprint, run, wait_until, write_file};

const DOCUMENTS: usize = 18_000;
const SEARCHES: usize = 500;

fn main() {
    let (generator, workspace) = (Generator::seeded(), Workspace::empty());
    generator.write(&workspace.docs(), 0..DOCUMENTS);
    let questions: Vec<_> = generator.english_questions(0..DOCUMENTS).take(SEARCHES).collect();
    write_model(&workspace, &questions);

    print_time("indexing and embedding", timed(|| workspace.update_index()).0);
    let status: Value = serde_json::from_str(&run(workspace.command("status", &["--json"])))
        .expect("status prints JSON");
    print_row("passages", Some(status["semantic"][0]["passages"].to_string()));

    let searches: Vec<_> = questions.iter().map(|question| Request::search(question)).collect();
    let (time, mut client) = timed(|| {
        let mut client = workspace.serve(&[]);
        wait_until(|| !client.ask(&searches[0]).to_string().contains("Search by meaning"));
        client
    });
    print_time("start to first answer", time);
    let mut times: Vec<_> = searches.iter().map(|search| timed(|| client.ask(search)).0).collect();
    print_time("search p50", percentile(&mut times, 50));
    print_time("search p95", percentile(&mut times, 95));
    print_size("server heap", footprint::heap(client.server_id()));
}

/// It knows the words of the questions, or they would be searched for by words alone.
fn write_model(workspace: &Workspace, questions: &[String]) {
    let text = questions.join(" ").to_lowercase();
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let folder = workspace.docs().with_file_name("model");
    fs::create_dir(&folder).expect("create the model's folder");
    for (name, content) in tiny::files_of(384, 8, words) {
        fs::write(folder.join(name), content).expect("write the model");
    }
    write_file(&workspace.docs().join("pressmark.toml"), "[semantic]\nmodel = '../model'\n");
}
