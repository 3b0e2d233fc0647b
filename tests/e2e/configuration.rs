//! `docs/configuration.md` against the keys that the binary knows.

use std::collections::BTreeSet;

use crate::manual::Page;
use crate::support::*;

const PAGE: &str = "docs/configuration.md";

/// Every key at or below a table, as `tenants.NAME.path`. The refusal of an unknown key lists them.
fn known_keys(site: &Site, table: &str) -> Vec<String> {
    site.write(CONFIG, format!("{table}no_such_key = 1"));
    let refusal = site.run("index", &[]).stderr;
    let Some((_, expected)) = refusal.split_once("unknown field `no_such_key`") else {
        let is_named = table.ends_with("NAME.");
        return if is_named { Vec::new() } else { known_keys(site, &format!("{table}NAME.")) };
    };
    let names = expected.lines().next().unwrap().split('`').skip(1).step_by(2);
    let keys = names.flat_map(|name| match known_keys(site, &format!("{table}{name}.")) {
        inner if inner.is_empty() => vec![format!("{table}{name}")],
        inner => inner,
    });
    keys.collect()
}

/// The rows of each table of keys, under the TOML table that its heading names.
fn documented_keys() -> BTreeSet<String> {
    let (mut keys, mut table, mut lists_keys) = (BTreeSet::new(), String::new(), false);
    for line in Page::at(PAGE).text.lines() {
        if line.starts_with("## ") {
            let name = line.split(['[', ']']).nth(1);
            table = name.map(|name| format!("{name}.")).unwrap_or_default();
        }
        lists_keys = line.starts_with("| key |") || lists_keys && line.starts_with('|');
        if let Some(row) = line.strip_prefix("| `").filter(|_| lists_keys) {
            keys.insert(format!("{table}{}", row.split('`').next().unwrap()));
        }
    }
    keys
}

#[test]
fn the_page_has_a_row_for_every_key_and_for_no_other() {
    let known = BTreeSet::from_iter(known_keys(&Site::new(), ""));
    assert!(known.contains("tenants.NAME.groups.NAME.only"), "{known:?}");
    let documented = documented_keys();
    let (missing, unknown) = (&known - &documented, &documented - &known);
    assert!(missing.is_empty() && unknown.is_empty(), "missing: {missing:?}, unknown: {unknown:?}");
}

#[test]
fn the_pages_examples_make_one_valid_file() {
    let examples = Page::at(PAGE).blocks().into_iter().filter(|block| block.language == "toml");
    let site = Site::with(&[(CONFIG, examples.map(|block| block.text).collect::<String>())]);
    for folder in ["archive", "shop/internal", "shop/people", "shop/news"] {
        site.write(format!("{folder}/a.md"), folder);
    }
    // Unlike `index`, this command needs no model.
    let listed = site.run("list", &["--user", "omar", "--json"]).json();
    assert_eq!(rows(&listed["documents"], "path"), ["news/a.md", "people/a.md"]);
}
