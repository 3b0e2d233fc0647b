//! One long manual with a history, where any work in proportion to the text shows.

use std::cell::LazyCell;

use serde_json::json;

use crate::support::{Generator, Request, Workspace, write_file};
use crate::timing::Suite;

const URI: &str = "policy://docs/manual";
const BYTES: usize = 2_000_000;
const VERSIONS: usize = 10;
const EDITS_IN_A_VERSION: usize = 20;

pub fn bench(suite: &mut Suite, generator: &Generator) {
    let workspace = LazyCell::new(|| revised_manual(generator));
    let mut time = |name: &str, request: &dyn Fn() -> Request| {
        suite.time_requests(name, || workspace.serve(&[]), |_| request());
    };
    let question: String = generator.english_questions(0..1).collect();

    time("search", &|| Request::search(&question));
    time("read-first-page", &|| Request::tool("read_document", json!({"uri": URI})));
    time("read-whole", &|| Request::resource(URI));
    time("read-first-version", &|| Request::resource(&format!("{URI}/versions/1")));
    time("diff-last-change", &|| Request::tool("document_history", json!({"uri": URI})));
    time("diff-first-to-last", &|| {
        let arguments = json!({"uri": URI, "from_version": 1, "to_version": VERSIONS});
        Request::tool("document_history", arguments)
    });
}

fn revised_manual(generator: &Generator) -> Workspace {
    let workspace = Workspace::empty();
    let text = generator.text_of_size(0, BYTES);
    let mut blocks: Vec<String> = text.split("\n\n").map(str::to_owned).collect();
    let stride = blocks.len() / EDITS_IN_A_VERSION;
    for version in 1..=VERSIONS {
        // Skipping spares the front matter, and gives each version other blocks to edit.
        for block in blocks.iter_mut().skip(version).step_by(stride) {
            block.push_str(&format!("\nAmended in version {version}."));
        }
        write_file(&workspace.docs().join("manual.md"), &blocks.join("\n\n"));
        workspace.update_index();
    }
    workspace
}
