//! The index directory: whose files it holds, which folder it belongs to, and backups.

use std::fs;
use std::path::Path;

use crate::support::*;

fn campsite() -> Site {
    let site = Site::new();
    for name in ["tents", "fires", "water", "dogs"] {
        site.write(format!("{name}.md"), article(name, name));
    }
    site
}

/// Runs a command with the default index.
fn by_default(site: &Site, args: &[&str]) -> Run {
    run(site.pressmark().args(args))
}

/// Points a link at a new target in one step, as git-sync and Kubernetes do.
fn switch(link: &Path, target: &str) {
    symlink(target, link.with_file_name("next")).unwrap();
    fs::rename(link.with_file_name("next"), link).unwrap();
}

#[test]
fn a_directory_with_other_things_under_the_names_of_an_index_is_refused_and_untouched() {
    let theirs = [
        "search/meta.json",
        "servers/Makefile",
        "vectors/a.db",
        "audit.jsonl",
        "setup.lock",
        "search",
    ];
    for name in theirs {
        let site = campsite();
        site.write(site.index.join(name), "Mine.");
        site.run("index", &[]).fails(1, "not Pressmark's");
        assert_eq!(files_below(&site.index), [site.index.join(name)]);
        assert_eq!(fs::read_to_string(site.index.join(name)).unwrap(), "Mine.");
    }
}

#[test]
fn files_that_are_put_into_an_index_outlive_every_cleanup() {
    let site = campsite();
    site.reindex();
    let theirs = [
        "notes.txt",
        "search/thesis.txt",
        "search/old/meta.json",
        "servers/2026-01",
        "vectors/mine.db",
    ];
    theirs.iter().for_each(|name| site.write(site.index.join(name), "Mine."));
    site.remove("dogs.md");
    site.reader().close();
    site.run("forget", &[&uri("dogs")]).ok();
    fs::remove_file(site.index.join("pressmark.db")).unwrap();
    assert_eq!(site.reader().found("tents"), ["tents.md"]);
    for name in theirs {
        assert_eq!(fs::read_to_string(site.index.join(name)).unwrap(), "Mine.");
    }
}

#[test]
fn an_index_and_a_folder_that_contain_each_other_are_refused() {
    let mut site = Site::with(&[("search/a.md", "Mine."), ("../home/a.md", "Mine.")]);
    symlink("docs", site.docs.with_file_name("alias")).unwrap();
    let docs = site.docs.clone();
    for (folder, index) in
        [("search", "."), ("search", "../alias"), (".", "new/../index"), (".", ".")]
    {
        (site.docs, site.index) = (docs.join(folder), docs.join(index));
        site.run("index", &[]).fails(1, "inside");
    }
    by_default(&site, &["index", "home"]).fails(1, "inside");
    assert_eq!(files_below(&docs), [docs.join("search/a.md")]);
}

#[test]
fn moved_from_refuses_a_folder_that_continues_few_of_the_documents() {
    let mut site = campsite();
    site.reindex();
    let docs = site.docs.clone();
    site.docs.set_file_name("other");
    site.write("tents.md", article("tents", "tents"));
    site.write("fires.md", article("fires", "another firm's"));
    site.run("index", &["--moved-from", "docs"]).fails(1, "fewer than half");
    site.docs = docs;
    assert_eq!(site.reader().list("version"), ["1"; 4]);
}

#[test]
fn a_default_index_goes_to_the_folder_that_continues_it_and_to_no_other() {
    let mut site = campsite();
    by_default(&site, &["index", "docs"]).ok();
    site.append("tents.md", "Pegs.\n");
    by_default(&site, &["index", "docs"]).ok();
    let second =
        |site: &Site, folder| by_default(site, &["read", folder, &uri("tents/versions/2")]);

    for file in files_below(&site.docs) {
        site.write(Path::new("../copy").join(file.file_name().unwrap()), fs::read(file).unwrap());
    }
    second(&site, "copy").fails(1, "not found");

    fs::rename(&site.docs, site.docs.with_file_name("handbook")).unwrap();
    site.write(
        site.docs.with_file_name("other").join("tents.md"),
        article("tents", "another firm's"),
    );
    second(&site, "other").fails(1, "not found");

    site.docs.set_file_name("handbook");
    site.rename("fires.md", "safety/flames.md");
    site.append("water.md", "Taps.\n");
    assert!(second(&site, "handbook").ok().ends_with("Pegs.\n"));

    site.write("../docs/tents.md", "A new start.\n");
    second(&site, "docs").fails(1, "not found");
    assert!(second(&site, "handbook").ok().ends_with("Pegs.\n"));
}

#[test]
#[cfg_attr(windows, ignore = "Windows renames no link over a link to a folder")]
fn an_index_belongs_to_a_link_that_is_switched() {
    for below in ["", "guide"] {
        let mut site = Site::new();
        for (release, word) in [("r1", "walrus"), ("r2", "heron")] {
            site.write(Path::new(release).join(below).join("a.md"), page("A", word));
        }
        let (releases, current) = (site.docs.clone(), site.docs.join("current"));
        switch(&current, "r1");
        site.docs = releases.join("r1").join(below);
        site.reindex();
        site.docs = current.join(below);
        let mut reader = site.reader();
        assert_eq!(reader.found("walrus"), ["a.md"]);

        switch(&current, "r2");
        assert_eq!(reader.found("walrus"), NONE);
        assert_eq!(reader.best("heron")["version"], 2);
        site.write("b.md", page("B", "otter"));
        assert_eq!(reader.found("otter"), ["b.md"]);
        assert_eq!(site.reader().list("path version"), ["a.md 2", "b.md 1"]);
        site.docs = releases.join("r1").join(below);
        site.run("index", &[]).fails(1, "belongs to");
    }
}

#[test]
fn a_backup_is_private_and_restores_every_version() {
    let site = campsite();
    site.run("backup", &["early.db"]).fails(1, "empty");
    let mut reader = site.reader();
    let first = reader.pin("tents");
    site.append("tents.md", "Pegs.\n");
    let second = reader.pin("tents");
    site.run("backup", &["backup.db"]).ok();
    site.run("backup", &["backup.db"]).refuses("exists");
    site.run("backup", &["docs/backup.db"]).refuses("inside");
    let backup = site.root.path().join("backup.db");
    assert_private(&backup);
    reader.close();

    fs::remove_dir_all(&site.index).unwrap();
    fs::create_dir(&site.index).unwrap();
    fs::copy(backup, site.index.join("pressmark.db")).unwrap();
    site.append("tents.md", "Poles.\n");
    let mut reader = site.reader();
    assert_eq!(reader.read(&first), article("tents", "tents"));
    assert!(reader.read(&second).ends_with("Pegs.\n"));
    assert_eq!(reader.best("tents")["version"], 3);
    assert!(site.index.join("pressmark.db-wal").exists());
}
