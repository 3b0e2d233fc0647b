//! `--follow-links`: one folder of links joins several folders.

use crate::support::*;

const FOLLOW: &str = "--follow-links";

fn link(site: &Site, path: &str, target: &str) {
    symlink(site.docs.with_file_name(target), site.place(path)).unwrap();
}

fn skipped(site: &Site) -> Vec<String> {
    rows(&site.run("status", &[FOLLOW, "--json"]).json()["problems"], "path")
}

#[test]
fn saves_behind_links_show_in_the_next_request() {
    let site = Site::with(&[
        ("../wiki/a.md", "Walrus."),
        ("../notes/one.md", "Heron."),
        ("../notes/two.md", "Otter."),
    ]);
    link(&site, "wiki", "wiki");
    assert_eq!(site.run("search", &["walrus", "--json"]).json()["matches"], json!([]));
    let mut reader = site.serve(&[FOLLOW]);
    link(&site, "note.md", "notes/one.md");
    assert_eq!(sorted(reader.found("walrus heron otter")), ["note.md", "wiki/a.md"]);
    for word in ["beaver", "badger"] {
        site.write("../wiki/deep/b.md", word);
        site.write("../notes/draft", word);
        site.rename("../notes/draft", "../notes/one.md");
        assert_eq!(sorted(reader.found(word)), ["note.md", "wiki/deep/b.md"]);
        assert_eq!(reader.read(&uri("note")), word);
    }
    site.run("status", &[]).fails(1, FOLLOW);
    site.remove("wiki");
    assert_eq!(reader.list("path"), ["note.md"]);
    assert_mentions(run(site.pressmark().args(["setup", "cursor", "docs", FOLLOW])).ok(), FOLLOW);
}

#[test]
fn no_link_makes_a_loop_or_leads_into_another_tenant() {
    let rules =
        "[tenants.east]\npath = 'e'\n[tenants.west]\npath = 'w'\n[tenants.south]\npath = 's'\n";
    let site = Site::with(&[
        (CONFIG, rules),
        ("e/own.md", "East."),
        ("w/pay.md", "West."),
        ("../south/pay.md", "South."),
    ]);
    for path in ["../wiki/a.md", "../twice/in/a.md", "../ruled/in/a.md"] {
        site.write(path, "Linked.");
    }
    site.write("../ruled/pressmark.toml", "exclude = ['in/']\n");
    let refused = [
        ("e/all", "."),
        ("e/inner", "twice/in"),
        ("e/loop", "docs/e"),
        ("e/ruled", "ruled/in"),
        ("e/south.md", "docs/s/pay.md"),
        ("e/west", "docs/w"),
        ("e/wiki/back", "docs/w"),
        ("w/outer", "twice"),
    ];
    for (path, target) in [("s", "south"), ("e/wiki", "wiki")].iter().chain(&refused) {
        link(&site, path, target);
    }
    let paths = |tenant| site.serve(&[FOLLOW, "--tenant", tenant]).list("path");
    assert_eq!(paths("east"), ["own.md", "wiki/a.md"]);
    assert_eq!([paths("west"), paths("south")], [["pay.md"], ["pay.md"]]);
    assert_eq!(skipped(&site), refused.map(|(path, _)| path));
}

#[test]
fn a_linked_folder_keeps_its_repositorys_ignores_and_history() {
    let mut site = Site::new();
    let docs = site.docs.clone();
    site.docs.set_file_name("shop");
    site.write(".gitignore", "/guide/draft.md\n");
    site.write("guide/a.md", "First.");
    site.git("init");
    site.commit("2021-01-01");
    site.write("guide/a.md", "Second.");
    site.write("guide/draft.md", "Draft.");
    site.docs = docs;
    link(&site, "shop", "shop/guide");
    site.run("index", &[FOLLOW, "--from-git"]).ok();
    let mut staff = site.serve(&[FOLLOW, "--role", "staff"]);
    assert_eq!(staff.list("path version"), ["shop/a.md 2"]);
    assert_eq!(staff.read(&uri("shop-a/versions/1")), "First.");
}
