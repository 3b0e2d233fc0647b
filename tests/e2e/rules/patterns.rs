//! Only a person publishes: no move, copy, typo or checkout does.

use std::fs;

use super::*;

type Change = fn(&Site);

#[test]
fn what_a_pattern_hid_stays_hidden_wherever_it_is_moved_or_copied() {
    let changes: [(&str, Change); 4] = [
        ("bureau/wages.md", |site| site.rename("office/wages.md", "bureau/wages.md")),
        ("pay.md", |site| site.write("pay.md", secret())),
        ("bread.md", |site| site.rename("office/wages.md", "bread.md")),
        ("old.md", |site| {
            site.write("office/wages.md", page("Wages", "Paid in coin."));
            site.write("old.md", secret());
        }),
    ];
    let lists = [
        "[tenants.mill]\npath = '.'\nstaff_only = ['office/']",
        "[tenants.mill]\npath = '.'\n[tenants.mill.groups.hr]\nonly = ['office/']",
        "exclude = ['office/']\n[tenants.mill]\npath = '.'",
    ];
    for (rules, (path, change)) in lists.iter().flat_map(|rules| changes.map(|row| (rules, row))) {
        for is_running in [true, false] {
            println!("{rules}: {path}, running: {is_running}");
            let site = mill();
            site.write(CONFIG, rules);
            site.write("bread.md", page("Bread", "Rye."));
            site.reindex();
            let running = is_running.then(|| site.reader());
            change(&site);
            let mut reader = running.unwrap_or_else(|| site.reader());
            assert_eq!(reader.found("barley"), NONE);
            site.append(path, "And more barley.\n");
            assert_eq!(reader.found("barley"), NONE);
            assert_eq!(site.staff().found("barley").is_empty(), !rules.contains("staff_only"));
            assert_eq!(site.problems(), [path]);
        }
    }
}

#[test]
fn a_person_publishes_a_moved_document_without_its_past_or_its_hidden_id() {
    let acts: [Change; 3] = [
        |site| site.write("pay.md", format!("---\naccess: public\n---\n{}", secret())),
        |site| site.append(CONFIG, "public = ['/pay.md']\n"),
        |site| site.write(CONFIG, RULES.replace("'office/'", "")),
    ];
    for publish in acts {
        let site = mill();
        site.write("office/wages.md", page("Wages", "Paid in secret."));
        let (mut reader, mut staff) = (site.reader(), site.staff());
        let cited = staff.pin("secret");
        site.write("office/wages.md", secret());
        assert_eq!(staff.found("barley"), ["office/wages.md"]);
        site.rename("office/wages.md", "pay.md");
        assert_eq!(reader.list("path"), PUBLIC);

        publish(&site);
        assert_eq!(reader.list("uri"), ["policy://mill/flour", "policy://mill/pay"]);
        assert_eq!(reader.versions("pay", "path"), ["pay.md"]);
        reader.assert_refused(WAGES);
        reader.assert_refused(&cited);
        assert_mentions(staff.read(&cited), "secret");
        assert_mentions(staff.read(WAGES), "barley");
        assert_eq!(site.problems(), NONE);
    }
}

#[test]
fn an_exception_publishes_what_its_pattern_hid() {
    for rules in ["exclude = ['office/*']", "[tenants.mill]\npath = '.'\nstaff_only = ['office/*']"]
    {
        let site = mill();
        site.write(CONFIG, rules);
        let mut reader = site.reader();
        assert_eq!(reader.list("path"), PUBLIC);
        site.write(CONFIG, rules.replace("'office/*'", "'office/*', '!wages.md'"));
        assert_eq!(reader.list("path"), ALL);
    }
}

#[test]
fn a_new_edition_is_public_although_the_old_one_was_moved_under_a_pattern() {
    let site = mill();
    let mut reader = site.reader();
    assert_eq!(reader.list("path"), PUBLIC);
    site.rename("flour.md", "office/flour-2025.md");
    assert_eq!(reader.list("path"), NONE);
    site.write("flour.md", page("Flour", "We grind rye."));
    assert_eq!(reader.list("uri version"), ["policy://mill/flour 2"]);
}

#[test]
fn while_a_pattern_names_nothing_no_document_gains_a_reader() {
    let site = mill();
    site.write("draft.md", "---\ndraft: true\n---\nOats.\n");
    let (mut reader, mut staff) = (site.reader(), site.staff());
    assert_eq!(reader.list("path"), PUBLIC);
    site.rename("office", "bureau");
    site.write("bureau/bonus.md", "Bonus.\n");
    site.write("draft.md", "Oats.\n");
    site.append("flour.md", "And rye.\n");
    assert_eq!(reader.list("path version"), ["flour.md 2"]);
    assert_eq!(sorted(staff.list("path")), ["bureau/wages.md", "draft.md", "flour.md"]);
    assert_mentions(&site.status()["problems"], "office/");

    site.write(CONFIG, RULES.replace("office/", "bureau/"));
    assert_eq!(reader.list("path"), ["draft.md", "flour.md"]);
    assert_eq!(staff.found("bonus"), ["bureau/bonus.md"]);
    assert_eq!(site.problems(), NONE);
}

#[test]
fn a_typo_that_is_corrected_has_released_nothing() {
    let site = mill();
    let mut reader = site.reader();
    assert_eq!(reader.list("path"), PUBLIC);
    site.rename("office/wages.md", "pay.md");
    for pattern in ["office/", "ofice/", "office/"] {
        site.write(CONFIG, RULES.replace("office/", pattern));
        assert_eq!(reader.list("path"), PUBLIC);
    }
}

#[test]
fn a_new_index_refuses_a_pattern_that_names_nothing_unless_it_is_optional() {
    for rules in [
        "exclude = [X]",
        "[tenants.mill]\npath = '.'\nstaff_only = [X]",
        "[tenants.mill]\npath = '.'\ngroups.hr.only = [X]",
    ] {
        let site = mill();
        site.write(CONFIG, rules.replace('X', "'ofice/'"));
        site.run("search", &["barley"]).fails(1, "ofice/");
        site.run("serve", &[]).fails(1, "optional");
        site.write(CONFIG, rules.replace('X', "{ pattern = 'ofice/', optinal = true }"));
        site.run("index", &[]).fails(1, "optional = true");
        site.write(CONFIG, rules.replace('X', "{ pattern = 'ofice/', optional = true }"));
        assert_eq!(site.reader().list("path"), ALL);
    }
}

#[test]
fn a_pattern_may_name_something_behind_a_link_that_is_followed() {
    let site =
        Site::with(&[(CONFIG, RULES), ("../wiki/flour.md", "Rye."), ("../wiki/office/a.md", "")]);
    symlink("../wiki", site.place("wiki")).unwrap();
    site.run("index", &[]).fails(1, "office/");
    assert_eq!(site.serve(&["--follow-links"]).list("path"), ["wiki/flour.md"]);
}

#[test]
fn no_new_file_shows_while_git_changes_the_working_tree() {
    let site = mill();
    site.git("init");
    let mut reader = site.reader();
    assert_eq!(reader.list("path"), PUBLIC);
    // The steps of a checkout, in git's order.
    site.write(".git/index.lock", "");
    site.write("board/plans.md", "Plans.\n");
    site.write("bread.md", "Bread.\n");
    assert_eq!(reader.list("path"), PUBLIC);
    site.write(CONFIG, RULES.replace("'office/'", "'office/', 'board/'"));
    assert_eq!(reader.list("path"), PUBLIC);
    fs::remove_file(site.place(".git/index.lock")).unwrap();
    assert_eq!(reader.list("path"), ["bread.md", "flour.md"]);

    site.append(CONFIG, "<<<<<<< HEAD\n");
    site.write("audit/findings.md", "Findings.\n");
    assert_eq!(reader.list("path"), ["bread.md", "flour.md"]);
}

#[test]
fn what_is_excluded_or_ignored_is_closed_to_all_until_it_is_back() {
    let departures: [Change; 3] = [
        |site| site.write(CONFIG, format!("exclude = ['archive/', 'wages.md']\n{RULES}")),
        |site| site.write(".pressmarkignore", "wages.md\n"),
        |site| site.rename("office/wages.md", "archive/wages.md"),
    ];
    for depart in departures {
        let (site, rules) = (mill(), format!("exclude = ['archive/']\n{RULES}"));
        site.write("archive/old.md", "Old.\n");
        site.write(CONFIG, &rules);
        let mut owner = site.serve(&["--role", "owner"]);
        let cited = owner.pin("barley");
        depart(&site);
        owner.assert_refused(&cited);
        owner.tool_error("document_history", json!({"uri": WAGES}));

        site.write(".pressmarkignore", "");
        site.write(CONFIG, RULES);
        assert_mentions(owner.read(&cited), "barley");
    }
}
