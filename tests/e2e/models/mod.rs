//! Downloading, keeping and refusing models, with a tiny one from a hub on loopback.

mod hub;
mod order;
mod tiny;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use hub::{COMMIT, Fault, Hub};

use crate::support::*;

const MODEL: &str = "shop/words";
const EMBEDDED: &str = "1 embedded";

struct Setting {
    site: Site,
    hub: Arc<Hub>,
}

impl Setting {
    /// The model has these files in place of its own, or beside them.
    fn with(changes: &[(&str, &str)]) -> Self {
        let mut files = tiny::files();
        files.extend(changes.iter().map(|(name, text)| (name.to_string(), Vec::from(*text))));
        let site = Site::with(&[("owls.md", page("Owls", "Owls hunt mostly at night."))]);
        Self { site, hub: Hub::start(files) }
    }

    fn index(&self, model: &str, variables: &[(&str, &str)]) -> Run {
        let mut index = self.site.command("index", &["--semantic", "--model", model]);
        run(index.env("HF_ENDPOINT", &self.hub.address).envs(variables.iter().copied()))
    }

    fn place(&self, path: &str) -> PathBuf {
        self.site.root.path().join(path)
    }

    fn write_model(&self, folder: &str) {
        for (name, content) in tiny::files() {
            self.site.write(self.place(folder).join(name), content);
        }
    }
}

#[test]
fn a_model_is_downloaded_once_from_one_commit_and_checked_ever_after() {
    let setting = Setting::with(&[]);
    setting.index("shop/missing", &[]).fails(1, "no such model");
    setting.hub.requests.lock().clear();
    assert_mentions(setting.index(MODEL, &[]).stderr, "downloading the model shop/words");
    let requests = std::mem::take(&mut *setting.hub.requests.lock());
    assert!(requests[1..].iter().all(|it| it.is_for_storage || it.path.contains(COMMIT)));

    assert_mentions(setting.index(MODEL, &[]).ok(), EMBEDDED);
    assert!(setting.hub.requests.lock().is_empty());

    let snapshots = setting.place("home/.cache/huggingface/hub/models--shop--words/snapshots");
    let weights = snapshots.join(COMMIT).join("model.safetensors");
    let mut content = fs::read(&weights).unwrap();
    *content.last_mut().unwrap() ^= 1;
    fs::write(weights, content).unwrap();
    setting.index(MODEL, &[]).fails(1, "damaged. Delete");
}

#[test]
fn the_default_model_is_pinned_and_any_other_can_be() {
    for (model, revision) in [
        ("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"),
        ("shop/words@v2", "v2"),
    ] {
        let setting = Setting::with(&[]);
        assert_mentions(setting.index(model, &[]).ok(), EMBEDDED);
        assert_mentions(&setting.hub.requests.lock()[0].path, &format!("/resolve/{revision}/"));
    }
}

#[test]
fn a_download_outlasts_a_busy_hub_and_goes_on_where_it_broke_off() {
    let setting = Setting::with(&[]);
    let faults = [Fault::Busy, Fault::Busy, Fault::Cut(1000), Fault::Cut(500), Fault::Cut(0)];
    setting.hub.faults.lock().extend(faults);
    setting.index(MODEL, &[]).fails(1, "model.safetensors cannot be downloaded");
    assert_mentions(setting.index(MODEL, &[]).ok(), EMBEDDED);
    assert_eq!(setting.hub.starts(), [0, 0, 0, 1000, 1500, 1500]);
}

#[test]
fn a_server_without_ranges_sends_the_whole_file_again() {
    let setting = Setting::with(&[]);
    setting.hub.faults.lock().extend([Fault::Cut(1000), Fault::IgnoresRange]);
    assert_mentions(setting.index(MODEL, &[]).ok(), EMBEDDED);
}

#[test]
fn weights_with_another_sha256_are_not_kept() {
    let setting = Setting::with(&[]);
    setting.hub.faults.lock().push_back(Fault::FlippedBit);
    setting.index(MODEL, &[]).fails(1, "SHA-256");
    assert_mentions(setting.index(MODEL, &[]).ok(), EMBEDDED);
    assert_eq!(setting.hub.starts(), [0, 0]);
}

#[test]
fn the_token_goes_to_the_hub_and_never_to_where_it_redirects() {
    let setting = Setting::with(&[]);
    setting.index("shop/private", &[]).fails(1, "needs HF_TOKEN");
    setting.hub.requests.lock().clear();
    assert_mentions(setting.index("shop/private", &[("HF_TOKEN", "hf_words")]).ok(), EMBEDDED);
    assert_eq!(setting.hub.starts().len(), 1);
    for request in setting.hub.requests.lock().iter() {
        let expected = (!request.is_for_storage).then_some("Bearer hf_words");
        assert_eq!(request.authorization.as_deref(), expected, "{request:?}");
    }
}

#[test]
fn what_another_program_put_in_hf_home_works_offline_and_is_not_fetched_again() {
    let setting = Setting::with(&[]);
    let offline = [("HF_HOME", "shared"), ("HF_HUB_OFFLINE", "1")];
    setting.index(MODEL, &offline).fails(1, "unset HF_HUB_OFFLINE");

    let root = "shared/hub/models--shop--words";
    setting.write_model(&format!("{root}/snapshots/{COMMIT}"));
    setting.site.write(setting.place(root).join("refs/main"), COMMIT);
    assert_mentions(setting.index(MODEL, &offline).ok(), EMBEDDED);
    assert!(setting.hub.requests.lock().is_empty());

    assert_mentions(setting.index(MODEL, &offline[..1]).ok(), EMBEDDED);
    assert!(setting.hub.starts().is_empty());
}

#[test]
#[cfg_attr(windows, ignore = "the first release did not run on Windows")]
fn a_model_that_the_first_release_downloaded_is_still_used() {
    let setting = Setting::with(&[]);
    let folder = "home/.cache/pressmark/models/shop/words";
    setting.write_model(folder);
    let (files, mut hasher) = (tiny::files(), blake3::Hasher::new());
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        hasher.update(name.as_bytes()).update(&files[name]);
    }
    fs::write(setting.place(folder).join("digest"), &hasher.finalize().to_hex()[..32]).unwrap();
    assert_mentions(setting.index(MODEL, &[]).ok(), EMBEDDED);
    assert!(setting.hub.requests.lock().is_empty());
}

#[test]
fn a_model_that_would_be_run_wrongly_is_refused() {
    let pooling = "1_Pooling/config.json";
    let two_modes = r#"{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": true}"#;
    for (file, content, cause) in [
        ("config.json", r#"{"model_type": "mpnet"}"#, "only \"bert\""),
        ("tokenizer.json", "<h1>Sign in to the network</h1>", "tokenizer.json cannot be read"),
        (pooling, r#"{"pooling_mode": "lasttoken"}"#, "lasttoken"),
        (pooling, two_modes, "cls_token and mean_tokens"),
        ("modules.json", r#"[{"type": "models.Pooling"}]"#, "lacks 1_Pooling"),
        ("sentence_bert_config.json", r#"{"max_seq_length": 1}"#, "too short"),
    ] {
        Setting::with(&[(file, content)]).index(MODEL, &[]).fails(1, cause);
    }
}
