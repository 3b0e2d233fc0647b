//! Versions over time: diffs, dates, the import from git, and `forget`.

use jiff::Timestamp;

use crate::support::*;

fn fares(price: &str) -> String {
    article("Fares", "fares") + &format!("A ticket costs {price}.\n")
}

/// The added and removed lines of a unified diff.
fn changed_lines(history: &Value) -> Vec<&str> {
    let hunks = history["diff"].as_str().unwrap().lines();
    let hunks = hunks.skip_while(|line| !line.starts_with("@@"));
    hunks.filter(|line| line.starts_with(['+', '-'])).collect()
}

/// `prices.md` is written in 2021, edited in 2022, renamed `fares.md` in 2023 and edited in 2024.
fn imported() -> Site {
    let site = Site::with(&[("prices.md", fares("one")), ("map.md", page("Map", "North."))]);
    site.git("init --initial-branch main");
    site.commit("2021-03-01");
    site.write("prices.md", fares("two"));
    site.commit("2022-03-01");
    site.rename("prices.md", "fares.md");
    site.commit("2023-03-01");
    site.git("switch --create proposal");
    for (price, date) in [("ninety", "2024-01-01"), ("three", "2024-02-01")] {
        site.write("fares.md", fares(price));
        site.commit(date);
    }
    site.git("switch main");
    site.git_on("2024-03-01", "merge --no-ff --message Merge proposal");
    site.run("index", &["--from-git"]).ok();
    site
}

#[test]
fn history_lists_the_newest_fifty_versions_and_diffs_any_two() {
    let (site, address) = (Site::new(), uri("fares"));
    let mut reader = site.reader();
    for price in 1..=52 {
        site.write("fares.md", fares(&price.to_string()));
        assert_eq!(reader.content(&address)["_meta"]["version"], price);
    }
    let newest: Vec<_> = (3..=52).rev().map(|n| format!("{n} fares.md")).collect();
    assert_eq!(reader.versions(&address, "version path"), newest);
    for date in reader.versions(&address, "changed_at") {
        let parsed: Timestamp = date.parse().unwrap();
        assert_eq!((parsed.to_string(), parsed.subsec_nanosecond()), (date, 0));
    }
    for (mut arguments, from, to) in [
        (json!({}), 51, 52),
        (json!({"from_version": 1}), 1, 52),
        (json!({"to_version": 9}), 8, 9),
        (json!({"from_version": 2, "to_version": 7}), 2, 7),
    ] {
        arguments["uri"] = json!(address);
        let expected = [format!("-A ticket costs {from}."), format!("+A ticket costs {to}.")];
        assert_eq!(changed_lines(&reader.tool("document_history", arguments)), expected);
    }
}

#[test]
fn git_history_is_imported_along_first_parents_with_dates_and_renames() {
    let site = imported();
    let mut staff = site.staff();
    assert_eq!(staff.list("uri version"), [uri("fares 3"), uri("map 1")]);
    let dates = ["3 2024-03-01T12:00:00Z", "2 2022-03-01T12:00:00Z", "1 2021-03-01T12:00:00Z"];
    assert_eq!(staff.versions(&uri("fares"), "version changed_at"), dates);
    let paths = staff.versions(&uri("fares"), "path");
    assert_eq!([&paths[0], &paths[2]], ["fares.md", "prices.md"]);
    assert_eq!(staff.read(&uri("prices")), fares("three"));
    assert_eq!(staff.read(&uri("prices/versions/2")), fares("two"));

    site.write("fares.md", fares("four"));
    assert_eq!(staff.versions(&uri("fares"), "version"), ["4", "3", "2", "1"]);
}

#[test]
fn versions_imported_from_git_are_for_staff() {
    let site = imported();
    let mut reader = site.reader();
    assert_eq!(reader.read(&uri("fares")), fares("three"));
    assert_eq!(reader.versions(&uri("fares"), "version path"), ["3 fares.md"]);
    reader.assert_refused(&uri("fares/versions/2"));
    reader.tool_error("read_document", json!({"uri": "fares", "as_of": "2022-06-01"}));
}

#[test]
fn as_of_and_changed_since_go_by_the_dates_of_versions() {
    let site = imported();
    let mut staff = site.staff();
    for (date, version, price) in [
        ("2021-06-01", 1, "one"),
        ("2022-03-01T11:59:59Z", 1, "one"),
        ("2022-03-01T12:00:00Z", 2, "two"),
        ("2022-03-01T13:30:00+02:00", 1, "one"),
        ("2024-02-15", 2, "two"),
        ("2999-01-01", 3, "three"),
    ] {
        let read = staff.tool("read_document", json!({"uri": "fares", "as_of": date}));
        assert_eq!(read["version"], version, "{date}");
        assert_eq!(read["text"], fares(price));
    }
    staff.tool_error("read_document", json!({"uri": "fares", "as_of": "2020-01-01"}));

    for (date, expected) in [
        ("2021-03-01", &["fares.md", "map.md"][..]),
        ("2021-03-02", &["fares.md"]),
        ("2024-03-01T12:00:01Z", &[]),
    ] {
        assert_eq!(staff.list_where(json!({"changed_since": date}), "path"), expected);
        let arguments = json!({"query": "ticket north", "changed_since": date});
        let matches = staff.tool("search_knowledge", arguments)["matches"].take();
        assert_eq!(sorted(rows(&matches, "path")), expected);
    }
}

#[test]
fn from_git_serves_a_subfolder_of_a_repository_with_its_uncommitted_edits() {
    let mut site = Site::with(&[("guide/fares.md", fares("one")), ("outside.md", fares("none"))]);
    site.git("init");
    site.commit("2021-03-01");
    site.write("guide/fares.md", fares("two"));
    site.docs.push("guide");
    site.run("index", &["--from-git"]).ok();
    let mut staff = site.staff();
    assert_eq!(staff.list("uri version"), [uri("fares 2")]);
    assert_eq!(staff.read(&uri("fares/versions/1")), fares("one"));
}

#[test]
fn from_git_outside_a_repository_fails() {
    let site = Site::with(&[("fares.md", fares("one"))]);
    site.run("index", &["--from-git"]).fails(1, "git");
}

#[test]
fn forget_erases_one_earlier_version_beside_a_running_server() {
    let site = Site::with(&[("fares.md", fares("one"))]);
    let mut staff = site.staff();
    let kept = staff.pin("fares");
    site.write("fares.md", fares("qzxwvkjq"));
    let leaked = staff.pin("qzxwvkjq");
    site.write("fares.md", fares("three"));

    site.run("forget", &[&leaked]).ok();
    staff.assert_refused(&leaked);
    staff.assert_refused(&uri("fares/versions/2"));
    assert_eq!(staff.read(&kept), fares("one"));
    site.write("fares.md", fares("four"));
    assert_eq!(staff.versions(&uri("fares"), "version"), ["4", "3", "1"]);
}

#[test]
fn forget_erases_a_deleted_document_but_never_a_current_text() {
    let site = Site::with(&[("fares.md", "Code qzxwvkjq."), ("map.md", "North.")]);
    for rest in ["fares", "fares/versions/1", "absent"] {
        site.run("forget", &[&uri(rest)]).fails(1, rest.split('/').next().unwrap());
    }
    assert_eq!(site.run("read", &[&uri("fares")]).ok().trim_end(), "Code qzxwvkjq.");
    site.remove("fares.md");
    site.reindex();
    site.run("forget", &[&uri("fares")]).ok();
    let mut staff = site.staff();
    staff.assert_refused(&uri("fares/versions/1"));
    staff.tool_error("document_history", json!({"uri": uri("fares")}));
    assert_eq!(staff.found("north"), ["map.md"]);
}

#[test]
fn what_git_takes_for_a_rename_is_none_without_a_shared_title_or_name() {
    let site = Site::with(&[("ferries.md", article("Ferries", "terms"))]);
    site.git("init");
    site.commit("2026-01-01T00:00:00Z");
    site.remove("ferries.md");
    site.write("trams.md", article("Trams", "terms"));
    site.commit("2026-02-01T00:00:00Z");
    site.run("index", &["--from-git"]).ok();
    let mut staff = site.staff();
    assert_eq!(staff.list("uri version"), [format!("{} 1", uri("trams"))]);
    staff.assert_refused(&uri("ferries"));
}
