//! An index of store schema 2 opens whole.
//!
//! `schema-2/` has a folder, the store that commit 53ab15e made of it over some edits, a rename, a
//! deletion and a `forget`, and what that build answered for each citation.

use std::fs::{self, File};
use std::path::Path;

use crate::support::*;

#[test]
fn every_citation_and_token_of_schema_2_still_works() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/schema-2");
    let record = fs::read(fixture.join("citations.json")).unwrap();
    let record: Value = serde_json::from_slice(&record).unwrap();
    let site = Site::new();
    for file in files_below(&fixture.join("docs")) {
        site.write(file.strip_prefix(fixture.join("docs")).unwrap(), fs::read(&file).unwrap());
    }
    let store = zstd::decode_all(File::open(fixture.join("pressmark.db.zst")).unwrap()).unwrap();
    site.write(site.index.join("pressmark.db"), store);
    site.run("index", &["--moved-from", &text(&record["folder"])]).ok();

    let server = site.serve_http();
    let mut staff = server.client(&text(&record["token"]), Era::Modern);
    let mut outsider = site.serve(&["--user", "omar"]);
    for (cite, expected) in record["texts"].as_object().unwrap() {
        assert_eq!(staff.read(cite), text(expected), "{cite}");
        if items(&record["staff_only"]).contains(&json!(cite)) {
            outsider.assert_refused(cite);
        } else if !cite.ends_with("fares/versions/1") {
            // Outsiders open a version that stood for so short a time only by its hash.
            assert_eq!(outsider.read(cite), text(expected), "{cite}");
        }
    }
    staff.assert_refused(&text(&record["erased"]));
    assert_eq!(staff.versions("policy://harbour/fares", "version"), ["3", "1"]);
    assert_eq!(staff.found("deckhands"), ["crew/rota.md"]);
}
