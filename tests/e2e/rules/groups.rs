//! Groups, and the tenant's site. The table of requests against callers is in `access.rs`.

use pressmark::{Credentials, Filters, Library, Options};

use crate::support::*;

const RULES: &str = "[tenants.docs]
path = '.'
members = { sam = 'staff', 'Ana@Mill.example' = 'read_only', kim = 'read_only' }
admit = { Everyone = 'read_only', Office = 'staff' }
[tenants.docs.groups.hr]
only = ['people/']
members = ['ana@mill.EXAMPLE']
admit = ['HR']
[tenants.docs.groups.finance]
";

fn marked(access: &str) -> String {
    format!("---\naccess: {access}\n---\n# Plan\n\nFor {access}.\n")
}

fn company() -> Site {
    let site = Site::with(&[(CONFIG, RULES), ("people/pay.md", "Pay.\n"), ("open.md", "Open.\n")]);
    site.write("staff.md", marked("staff"));
    site
}

#[test]
fn a_caller_must_meet_every_restriction() {
    let site = company();
    site.write("either.md", marked("[hr, finance]"));
    site.write("people/both.md", marked("finance"));
    site.write("people/draft.md", "---\ndraft: true\n---\n");
    site.write("typo.md", marked("finanse"));
    site.write("misplaced.md", format!("<!-- lint -->\n{}", marked("hr")));
    for (flags, ids) in [
        ("--role staff", "open staff"),
        ("--group finance", "either open"),
        ("--group hr", "either open people-pay"),
        ("--user ANA@mill.example", "either open people-pay"),
        ("--group hr --group finance", "either open people-both people-pay"),
        ("--group hr --role staff", "either open people-draft people-pay staff"),
        ("--role owner", "either misplaced open people-both people-draft people-pay staff typo"),
    ] {
        let uris = site.serve(&flags.split(' ').collect::<Vec<_>>()).list("uri");
        assert_eq!(uris.join(" ").replace(&uri(""), ""), ids, "{flags}");
    }
    assert_eq!(site.problems(), ["misplaced.md", "typo.md"]);
}

#[test]
fn history_goes_back_only_as_far_as_a_caller_could_read_without_a_break() {
    for is_imported in [false, true] {
        let site = company();
        site.git("init");
        for access in ["hr", "finance", "[hr, finance]", "public", "hr", "staff", "public"] {
            site.write("plan.md", marked(access));
            if is_imported { site.commit("2026-01-01") } else { site.reindex() }
        }
        site.run("index", if is_imported { &["--from-git"] } else { &[] }).ok();
        for (groups, first) in [("", 6), (" --group hr", 3), (" --group hr --group finance", 1)] {
            let flags = format!("--role staff{groups}");
            let mut client = site.serve(&flags.split(' ').collect::<Vec<_>>());
            let versions: Vec<_> = (first..=7).rev().map(|number| number.to_string()).collect();
            assert_eq!(client.versions("plan", "version"), versions, "{flags}");
            client.assert_refused(&uri(&format!("plan/versions/{}", first - 1)));
        }
    }
}

#[test]
fn a_deleted_document_of_a_group_is_not_for_other_staff() {
    let site = company();
    let mut hr = site.serve(&["--role", "staff", "--group", "hr"]);
    let cited = hr.pin("pay");
    site.remove("people/pay.md");
    assert_eq!(hr.read(&cited), "Pay.\n");
    site.write(CONFIG, RULES.replace("'people/'", ""));
    site.staff().assert_refused(&cited);
}

#[test]
fn the_providers_groups_count_only_as_the_rules_admit_them() {
    let site = company();
    let (folder, index) = (site.docs.clone(), Some(site.index.clone()));
    let mut library = Library::open(&Options { folder, index, ..Options::default() }).unwrap();
    library.update(&|_, _, _| {}).unwrap();
    for (user, groups, ids) in [
        ("new", "Everyone", Some("open")),
        ("new", "Everyone Office HR", Some("open people-pay staff")),
        ("new", "Everyone hr staff owner", Some("open")),
        ("kim", "Office HR", Some("open people-pay")),
        ("new", "HR", None),
        ("SAM", "", None),
    ] {
        let provider_groups = groups.split(' ').map(str::to_owned).collect();
        let user = Some(user.to_owned());
        let caller = library.admit(Credentials { user, provider_groups, ..Credentials::default() });
        let listed = caller.ok().map(|caller| {
            let listing = library.shelf(&caller).list(&Filters::default(), None, 10).unwrap();
            listing.documents.into_iter().map(|document| document.id).collect::<Vec<_>>().join(" ")
        });
        assert_eq!(listed.as_deref(), ids, "{groups}");
    }
}

#[test]
fn a_live_library_admits_callers_by_the_rules_of_the_moment() {
    let rules = "[tenants.docs]\npath = '.'\nmembers = { ada = 'read_only' }\n";
    let site = Site::with(&[(CONFIG, rules), ("staff.md", &marked("staff"))]);
    let (folder, index) = (site.docs.clone(), Some(site.index.clone()));
    let library = Library::open(&Options { folder, index, ..Options::default() }).unwrap().watch();
    let count_for = |user: &str| {
        let credentials = Credentials { user: Some(user.to_owned()), ..Credentials::default() };
        let caller = library.admit(credentials).ok()?;
        Some(library.shelf(&caller).list(&Filters::default(), None, 10).unwrap().documents.len())
    };
    assert_eq!(["ada", "bo"].map(count_for), [Some(0), None]);
    site.write(CONFIG, rules.replace("ada = 'read_only'", "bo = 'staff'"));
    assert_eq!(["ada", "bo"].map(count_for), [None, Some(1)]);
}

#[test]
fn mistakes_about_groups_are_refused_by_name() {
    let site = company();
    site.run("search", &["pay", "--group", "legal"]).refuses("legal");
    site.run("search", &["pay", "--group", "hr", "--user", "sam"]).fails(2, "--group");
    for (right, wrong) in [("finance", "staff"), ("finance", "Finance"), ("only =", "onyl =")] {
        site.write(CONFIG, RULES.replace(right, wrong));
        site.run("index", &[]).fails(1, wrong.trim_end_matches(" ="));
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows allows no ? in a file's name")]
fn matches_and_reads_link_to_the_tenants_site() {
    let rules = "[tenants.docs]\npath = '.'\nsite = 'https://help.example/{path}/'";
    let site = Site::with(&[(CONFIG, rules), ("a b/q?#é.md", "# Steps\n\n## Late pay\n\nSoon.\n")]);
    let (mut reader, url) = (site.reader(), "https://help.example/a%20b/q%3F%23%C3%A9/");
    let found = reader.best("soon");
    assert_eq!(found["url"], format!("{url}#late-pay"));
    assert_eq!(reader.tool("read_document", json!({"uri": found["uri"]}))["url"], url);
    site.write(CONFIG, rules.replace("https://help.example/", "javascript:"));
    site.run("index", &[]).fails(1, "site");
}
