//! Documents that are not Markdown.

mod colours;
mod content;
mod faults;
mod files;
mod life;
mod unreadable;

use crate::support::*;

const ALL: &str = r#"formats = ["pdf", "docx", "pptx", "xlsx", "odt", "ods", "csv", "html", "txt", "qmd", "mdoc"]
"#;

fn site_with(files: &[(&str, Vec<u8>)]) -> Site {
    let site = Site::with(files);
    site.write(CONFIG, ALL);
    site
}

/// The text that a file is served as.
fn converted(extension: &str, bytes: impl Into<Vec<u8>>) -> String {
    let site = site_with(&[(&format!("a.{extension}"), bytes.into())]);
    assert_eq!(site.status()["problems"], json!([]));
    site.run("read", &[&uri("a")]).ok()
}

/// What `status` says of a file.
#[track_caller]
fn problem(status: &Value, path: &str) -> String {
    let found = items(&status["problems"]).iter().find(|problem| problem["path"] == path);
    text(&found.unwrap_or_else(|| panic!("{path} is not in {status}"))["message"])
}

/// Searches once nothing is being converted, which on a busy machine may take a moment.
fn search(client: &mut Client, query: &str) -> Value {
    let mut result = Value::Null;
    wait_until("conversions", || {
        result = client.tool("search_knowledge", json!({"query": query}));
        !mentions(&result["notice"], "converted")
    });
    result["matches"].clone()
}
