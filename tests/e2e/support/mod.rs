//! A scratch docs folder, an MCP client, and small helpers for texts and JSON.

mod client;
mod provider;
mod server;
mod site;
mod system;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

pub use client::{Client, ERAS, Era, LIST_CHANGED, UPDATED, modern_meta};
pub use provider::Provider;
pub use serde_json::{Value, json};
pub use server::Server;
pub use site::{Run, Site, files_below, hold_off_spawns, run, spawn};
pub use system::{assert_private, clear_environment, real_path, symlink};

/// How long anything may take before a test calls it a hang.
pub const DEADLINE: Duration = Duration::from_secs(90);
pub const CONFIG: &str = "pressmark.toml";
pub const STAFF: &[&str] = &["--role", "staff"];
pub const NONE: [&str; 0] = [];

/// The URI of a document, or of a part of it, in the default tenant.
pub fn uri(rest: &str) -> String {
    format!("policy://docs/{rest}")
}

pub fn page(title: &str, body: &str) -> String {
    format!("# {title}\n\n{body}\n")
}

pub fn staff_page(title: &str, body: &str) -> String {
    format!("---\naccess: staff\n---\n{}", page(title, body))
}

/// A page long enough to be recognised after an edit. Different seeds give unlike texts.
pub fn article(title: &str, seed: &str) -> String {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    let mut rng = fastrand::Rng::with_seed(hasher.finish());
    let mut line = || {
        let numbers = [(); 5].map(|()| rng.u32(10_000..100_000).to_string());
        format!("See {}.", numbers.join(" "))
    };
    page(title, &[(); 12].map(|()| line()).join("\n"))
}

pub fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(unit).collect()
}

#[track_caller]
pub fn items(list: &Value) -> &[Value] {
    list.as_array().expect("a JSON array")
}

/// A string without its quotes; any other value as JSON.
pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// For each object of a list, the fields named in `keys`, joined by spaces.
#[track_caller]
pub fn rows(list: &Value, keys: &str) -> Vec<String> {
    let row = |item: &Value| {
        let fields: Vec<_> = keys.split(' ').map(|key| text(&item[key])).collect();
        fields.join(" ")
    };
    items(list).iter().map(row).collect()
}

pub fn sorted<T: Ord>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort();
    values
}

/// Whether a message holds a key word, in any letter case.
pub fn mentions(message: impl ToString, word: &str) -> bool {
    let message = message.to_string().to_lowercase();
    message.contains(&word.to_lowercase())
}

#[track_caller]
pub fn assert_mentions(message: impl ToString, word: &str) {
    let message = message.to_string();
    assert!(mentions(&message, word), "no {word:?} in: {message}");
}

/// Polls for something that sends no event, such as the exit of a process.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < DEADLINE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(1));
    }
}
