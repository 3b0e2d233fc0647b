//! Search by meaning, with the real default model. The first run downloads it into `target/`, so
//! a plain `cargo test` leaves these out.
//!
//! The tests of access and freshness run here a second time, with `--semantic`.

#![cfg(unix)]

#[path = "../e2e/access.rs"]
mod access;
#[path = "../e2e/freshness.rs"]
mod freshness;
#[allow(dead_code, unused_imports, reason = "the other end-to-end tests use the rest")]
#[path = "../e2e/support/mod.rs"]
mod support;

mod models;
mod ranking;
mod reranking;
mod vectors;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use support::*;

const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
const PREPARING: &str = "being prepared";
const MONEY_BACK: &str = "Can I have my money again?";
const REFUNDS: &str = "Refunds are paid within five days of a returned purchase reaching us.";

/// A hub cache that has the default model.
static CACHE: LazyLock<PathBuf> = LazyLock::new(|| download(MODEL));

/// With this user's own settings for proxies and certificates. Returns the cache directory.
fn download(model: &str) -> PathBuf {
    let (site, cache) = (Site::new(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("hub"));
    let mut index = Command::new(env!("CARGO_BIN_EXE_pressmark"));
    index
        .args(["index", "--semantic", "--model", model, "--index"])
        .args([&site.index, &site.docs]);
    run(index.env("HF_HUB_CACHE", &cache)).ok();
    cache
}

/// Applied to every command of a [`Site`].
fn adapt(command: &mut Command) {
    command.arg("--semantic").env("HF_HUB_CACHE", &*CACHE);
}

/// Applied to every server of a [`Site`], so that its first answers already use the vectors. A
/// large folder is embedded while its test goes on.
fn settle(client: &mut Client) {
    if client.list("uri").len() > 100 {
        return;
    }
    wait_until("the vectors", || !mentions(&client.search("ready")["notice"], PREPARING));
}

/// A command without `--semantic`, whose user has no model yet.
fn plain(site: &Site, name: &str, args: &[&str]) -> Command {
    let mut command = site.pressmark();
    command.arg(name).arg(&site.docs).args(args).arg("--index").arg(&site.index);
    command
}

fn model_folder() -> PathBuf {
    let snapshots = CACHE.join(format!("models--{}/snapshots", MODEL.replace('/', "--")));
    snapshots.read_dir().unwrap().next().unwrap().unwrap().path()
}

fn shop() -> Site {
    Site::with(&[
        ("refunds.md", page("Refunds", REFUNDS)),
        ("delivery.md", page("Delivery", "Parcels leave the warehouse within two working days.")),
        ("privacy.md", page("Privacy", "We never sell personal data to advertisers.")),
    ])
}
