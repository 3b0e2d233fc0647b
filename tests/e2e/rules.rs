//! `pressmark.toml`: changes while serving, and mistakes that must never widen access.

mod groups;
mod migration;
mod origins;
mod outsiders;
mod patterns;
mod tenants;

use crate::support::*;

const RULES: &str = "[tenants.mill]\npath = '.'\nstaff_only = ['office/']\n\
    members = { stan = 'staff', rita = 'read_only' }\n";
const PUBLIC: [&str; 1] = ["flour.md"];
const ALL: [&str; 2] = ["flour.md", "office/wages.md"];
const WAGES: &str = "policy://mill/office-wages";

fn secret() -> String {
    page("Wages", "Paid in barley.")
}

fn mill() -> Site {
    let site = Site::with(&[(CONFIG, RULES)]);
    site.write("flour.md", page("Flour", "We grind spelt."));
    site.write("office/wages.md", secret());
    site
}

#[test]
fn a_member_is_demoted_and_promoted_in_every_running_process() {
    let site = mill();
    let mut stans = ERAS.map(|era| site.serve_in(era, &["--user", "stan"]));
    for (role, paths) in [("staff", &ALL[..]), ("read_only", &PUBLIC), ("owner", &ALL)] {
        site.write(CONFIG, RULES.replace("'staff'", &format!("'{role}'")));
        for stan in &mut stans {
            assert_eq!(sorted(stan.found("spelt barley")), paths, "{role}");
            assert_eq!(stan.list("path"), paths, "{role}");
        }
    }
}

#[test]
fn a_removed_member_reads_nothing_more() {
    let site = mill();
    let mut stan = site.serve(&["--user", "stan"]);
    assert_eq!(stan.list("path"), ALL);
    site.write(CONFIG, RULES.replace("stan = 'staff', ", ""));
    stan.assert_refused(WAGES);
    stan.assert_refused("policy://mill/flour");
    for (method, params) in [
        ("resources/list", json!({})),
        ("resources/read", json!({"uri": "docs://index"})),
        ("tools/call", json!({"name": "list_documents", "arguments": {}})),
        ("tools/call", json!({"name": "search_knowledge", "arguments": {"query": "spelt barley"}})),
    ] {
        let reply = stan.request(method, params);
        assert!(!mentions(&reply, "flour") && !mentions(&reply, "wages"), "{reply}");
    }
}

#[test]
fn new_patterns_and_exclusions_apply_at_once_and_make_no_version() {
    let site = mill();
    let (mut reader, mut staff) = (site.reader(), site.staff());
    assert_eq!(reader.list("path"), PUBLIC);
    site.write(CONFIG, RULES.replace("'office/'", "'OFFICE/', 'Fl*.md'"));
    assert_eq!(reader.found("spelt barley"), NONE);
    reader.assert_refused("policy://mill/flour");
    site.write(CONFIG, format!("exclude = ['office/']\n{RULES}"));
    assert_eq!(staff.list("path"), PUBLIC);
    site.write(CONFIG, RULES);
    assert_eq!(staff.list("path version"), ["flour.md 1", "office/wages.md 1"]);
    assert_eq!(reader.list("path"), PUBLIC);
}

#[test]
fn with_bad_rules_a_running_server_keeps_the_last_good_ones_and_a_new_one_refuses() {
    for bad in [
        Some(RULES.replace("]\nmembers", "\nmembers")),
        Some(RULES.replace("staff_only", "staf_only")),
        Some(RULES.replace("tenants", "tenant")),
        Some(RULES.replace("'read_only'", "'visitor'")),
        Some(String::new()),
        None,
    ] {
        println!("rules: {bad:?}");
        let site = mill();
        let mut rita = site.serve(&["--user", "rita"]);
        assert_eq!(rita.list("path"), PUBLIC);
        match bad {
            Some(rules) => site.write(CONFIG, rules),
            None => site.remove(CONFIG),
        }
        site.write("office/bonus.md", page("Bonus", "More barley."));
        site.append("flour.md", "And rye.\n");
        assert_eq!(rita.list("path version"), ["flour.md 2"]);
        rita.assert_refused(WAGES);
        site.run("serve", &[]).fails(1, CONFIG);
        site.run("search", &["barley"]).fails(1, CONFIG);

        site.write(CONFIG, RULES.replace("'read_only'", "'staff'"));
        assert_eq!(rita.list("path"), ["flour.md", "office/bonus.md", "office/wages.md"]);
    }
}

#[test]
fn invalid_tenants_are_refused_by_name() {
    for (rules, word) in [
        ("[tenants.Mill-2]\npath = '.'", "Mill-2"),
        ("[tenants.mill]\npath = '../elsewhere'", "elsewhere"),
        ("[tenants.mill]\npath = '.'\n[tenants.desk]\npath = 'office'", "desk"),
        ("[tenants.mill]\npath = '.'\nmember = {}", "member"),
    ] {
        let site = mill();
        site.write(CONFIG, rules);
        site.run("index", &[]).fails(1, word);
    }
}

#[test]
fn a_renamed_staff_folder_stays_hidden_until_its_pattern_is_removed() {
    let site = mill();
    let mut reader = site.reader();
    assert_eq!(reader.list("path"), PUBLIC);
    site.rename("office", "bureau");
    assert_eq!(reader.list("path"), PUBLIC);
    site.append("bureau/wages.md", "And oats.\n");
    assert_eq!(reader.found("barley oats"), NONE);
    reader.close();

    let mut reader = site.reader();
    reader.assert_refused(WAGES);
    assert_eq!(site.staff().versions(WAGES, "version path")[0], "2 bureau/wages.md");
    assert_mentions(&site.status()["problems"], "office/");
    site.write(CONFIG, RULES.replace("'office/'", ""));
    assert_eq!(reader.list("path"), ["bureau/wages.md", "flour.md"]);
    assert_eq!(site.problems(), NONE);
}

#[test]
fn a_folder_inside_a_configured_one_is_refused() {
    let mut site = mill();
    site.docs.push("office");
    site.run("search", &["barley"]).fails(1, CONFIG);
}

#[test]
fn a_configured_folder_inside_the_served_one_is_skipped_and_reported() {
    let site = Site::with(&[("map.md", page("Map", "North."))]);
    let mut reader = site.reader();
    site.write("mill/office/wages.md", secret());
    assert_eq!(reader.found("barley"), ["mill/office/wages.md"]);
    site.write("mill/pressmark.toml", RULES);
    assert_eq!(reader.list("path"), ["map.md"]);
    assert_eq!(site.reader().found("barley"), NONE);
    assert_mentions(&site.status()["problems"], CONFIG);
}

#[test]
fn rules_are_read_as_windows_saves_them() {
    let crlf = RULES.replace('\n', "\r\n");
    for bytes in [
        crlf.clone().into_bytes(),
        format!("\u{feff}{crlf}").into_bytes(),
        utf16(&crlf, u16::to_le_bytes),
        utf16(&crlf, u16::to_be_bytes),
    ] {
        let site = mill();
        site.write(CONFIG, bytes);
        assert_eq!(site.serve(&["--user", "rita"]).list("uri"), ["policy://mill/flour"]);
    }
}

#[test]
fn a_staff_folder_that_was_renamed_in_git_stays_hidden_on_import() {
    let site = mill();
    site.git("init");
    site.commit("2026-01-01T00:00:00Z");
    site.rename("office/wages.md", "bureau/wages.md");
    site.commit("2026-02-01T00:00:00Z");
    site.run("index", &["--from-git"]).ok();
    assert_eq!(site.reader().list("path"), PUBLIC);
}

#[test]
fn a_typo_in_a_pattern_opens_nothing() {
    let site = mill();
    let mut reader = site.reader();
    assert_eq!(reader.list("path"), PUBLIC);
    site.write(CONFIG, RULES.replace("office/", "ofice/"));
    assert_eq!(reader.list("path"), PUBLIC);
    assert_mentions(&site.status()["problems"], "ofice/");
}

#[test]
fn rules_behind_a_link_apply_at_once() {
    let site = Site::with(&[
        ("office/wages.md", "Barley.\n"),
        ("../rules.toml", "[tenants.mill]\npath = '.'\n"),
    ]);
    symlink("../rules.toml", site.place(CONFIG)).unwrap();
    let mut reader = site.reader();
    assert_eq!(reader.list("path"), ["office/wages.md"]);
    site.write("../rules.toml", RULES);
    assert_eq!(reader.list("path"), NONE);
}

#[test]
fn a_staff_folder_stays_hidden_when_renamed_though_its_pattern_matches_another() {
    let site = mill();
    site.write("shop/office/till.md", "Till.\n");
    site.reindex();
    site.rename("shop/office", "shop/back");
    assert_eq!(site.reader().list("path"), PUBLIC);
    assert_eq!(site.problems(), ["shop/back/till.md"]);
}
