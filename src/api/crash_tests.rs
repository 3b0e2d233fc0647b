//! An update is stopped at each write to the search index.

use std::fs;
use std::path::Path;

use crate::search::outage;
use crate::{Credentials, Library, Options, Role, SearchRequest};

fn open(root: &Path) -> Library {
    Library::open(&Options {
        folder: root.join("docs"),
        index: Some(root.join("index")),
        ..Options::default()
    })
    .unwrap()
}

/// The path, version and snippet of each document about pumps.
fn found(library: &Library, role: Role) -> Vec<String> {
    let caller = library.admit(Credentials { role, ..Credentials::default() }).unwrap();
    let request =
        SearchRequest { query: "pumps".to_owned(), limit: Some(20), ..SearchRequest::default() };
    let matches = library.shelf(&caller).search(&request).unwrap().matches;
    let mut found: Vec<_> = matches
        .iter()
        .map(|found| format!("{} {} {}", found.path, found.version, found.snippet))
        .collect();
    found.sort();
    found
}

#[test]
fn an_update_that_stops_at_any_write_serves_nothing_withdrawn_and_is_finished_by_the_next() {
    let public = ["edited.md 2 New pumps.", "kept.md 1 Old pumps, kept.", "new.md 1 More pumps."];
    for writes in 0.. {
        let root = tempfile::tempdir().unwrap();
        let write =
            |name: &str, text: &str| fs::write(root.path().join("docs").join(name), text).unwrap();
        fs::create_dir(root.path().join("docs")).unwrap();
        for name in ["kept", "edited", "closed", "deleted"] {
            write(&format!("{name}.md"), &format!("Old pumps, {name}."));
        }
        let mut library = open(root.path());
        library.update(&|_, _, _| {}).unwrap();

        write("edited.md", "New pumps.");
        write("closed.md", "---\naccess: staff\n---\nSecret pumps.");
        write("new.md", "More pumps.");
        fs::remove_file(root.path().join("docs/deleted.md")).unwrap();
        let outage = outage::after(writes, &library.indexer.index_dir.search());
        library.update(&|_, _, _| {}).ok();
        let has_struck = outage.end();
        let meanwhile = found(&library, Role::ReadOnly);
        assert!(
            meanwhile.iter().all(|found| public.contains(&found.as_str())),
            "after {writes} writes: {meanwhile:?}"
        );
        drop(library);

        let mut library = open(root.path());
        library.update(&|_, _, _| {}).unwrap();
        assert_eq!(found(&library, Role::ReadOnly), public, "after {writes} writes");
        assert_eq!(found(&library, Role::Staff)[0], "closed.md 2 Secret pumps.");
        let staff =
            library.admit(Credentials { role: Role::Staff, ..Credentials::default() }).unwrap();
        for name in ["edited", "closed", "deleted"] {
            let first = library
                .shelf(&staff)
                .read(&format!("policy://docs/{name}/versions/1"), None)
                .unwrap();
            assert_eq!(first.text, format!("Old pumps, {name}."));
        }
        if !has_struck {
            assert!(writes > 20, "an update takes more writes than {writes}");
            break;
        }
    }
}

#[test]
fn a_parser_panic_costs_that_file_alone() {
    let root = tempfile::tempdir().unwrap();
    let write = |name: &str, text| fs::write(root.path().join("docs").join(name), text).unwrap();
    fs::create_dir(root.path().join("docs")).unwrap();
    write("a.md", "Pumps. Panic while reading.");
    write("b.md", "Pumps. Panic while indexing.");
    write("c.md", "Sound pumps.");
    let mut library = open(root.path());
    library.update(&|_, _, _| {}).unwrap();
    assert_eq!(found(&library, Role::Staff), ["c.md 1 Sound pumps."]);
    assert!(library.status().problems[0].message.contains("the parser failed"));

    write("b.md", "Mended pumps.");
    library.update(&|_, _, _| {}).unwrap();
    assert_eq!(found(&library, Role::Staff), ["b.md 2 Mended pumps.", "c.md 1 Sound pumps."]);
}
