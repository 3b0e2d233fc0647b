//! Dates, conditions, and the overview that a list gives.

use crate::support::*;

fn dated() -> Site {
    Site::with(&[
        ("hr/a.md", "---\ndate: 2024-05-01T23:30:00-08:00\nrank: 9\ntags: [pay, EU]\n---\nNews."),
        (
            "hr/old/b.md",
            "---\nupdated: March 7, 2025\nrank: 10\ntags: [pay]\nreview: 2027-01-31\n---\nNews too.",
        ),
        ("blog/2026-02-03-c.md", "More news."),
        ("blog/2023-12-24-d/index.md", "Older news."),
        ("secret/e.md", "---\naccess: staff\ntags: [merger]\nprice: 3\n---\nHidden news."),
    ])
}

#[test]
fn a_date_comes_from_front_matter_or_the_name_and_sorts_a_list() {
    let site = dated();
    let expected = [
        "2026-02-03 blog/2026-02-03-c.md",
        "2025-03-07 hr/old/b.md",
        "2024-05-01 hr/a.md",
        "2023-12-24 blog/2023-12-24-d/index.md",
    ];
    assert_eq!(
        sorted(rows(&site.reader().search("news")["matches"], "date path")),
        sorted(expected)
    );
    assert_eq!(
        rows(&site.run("list", &["--sort", "newest", "--json"]).json()["documents"], "date path"),
        expected
    );

    (0..120).for_each(|n| {
        site.write(format!("log/2020-{:02}-01-{n}.md", 1 + n % 12), format!("Day {n}."))
    });
    let (mut reader, mut all, mut cursor) = (site.reader(), Vec::new(), json!(""));
    while !cursor.is_null() {
        let mut page = reader.tool("list_documents", json!({"sort": "newest", "cursor": cursor}));
        all.extend(rows(&page["documents"], "date"));
        cursor = page["next_cursor"].take();
    }
    assert!(all.len() == 124 && all.is_sorted_by(|a, b| a >= b), "{all:?}");
}

#[test]
fn dates_are_read_as_people_and_generators_write_them() {
    let site = Site::with(&[
        ("20220405-a.md", "A."),
        ("log/2021/06/07/b.md", "B."),
        ("c.md", "---\nlast_update:\n  date: 2020-02-02\n---\nC."),
        ("2019_12_31.md", "D."),
    ]);
    assert_eq!(
        site.reader().list("date"),
        ["2019-12-31", "2020-02-02", "2021-06-07", "2022-04-05"]
    );
}

#[test]
fn conditions_compare_dates_and_numbers() {
    let site = dated();
    let mut reader = site.reader();
    for (condition, expected) in [
        ("date>=2025-03-07", "blog/2026-02-03-c.md hr/old/b.md"),
        ("date > 2025", "blog/2026-02-03-c.md"),
        ("date<=2024-05", "blog/2023-12-24-d/index.md hr/a.md"),
        ("date=2024", "hr/a.md"),
        ("updated=2025", "hr/old/b.md"),
        ("rank>9", "hr/old/b.md"),
        ("review<2027-02-01", "hr/old/b.md"),
        ("tags!=eu", "blog/2023-12-24-d/index.md blog/2026-02-03-c.md hr/old/b.md"),
    ] {
        assert_eq!(
            reader.list_where(json!({"where": [condition]}), "path").join(" "),
            expected,
            "{condition}"
        );
    }
    for unreadable in ["date~2026", "date>soon", "rank>high", "=3", "rank=>3", "rank!3"] {
        assert_mentions(
            reader.tool_error("list_documents", json!({"where": [unreadable]})),
            "not a `where` condition",
        );
    }
}

#[test]
fn an_unknown_folder_or_key_is_named_with_those_that_the_caller_has() {
    let site = dated();
    let mut reader = site.reader();
    for (mut filter, notice) in [
        (json!({"folder": "secret"}), "There is no folder \"secret\". Choose from: blog, hr."),
        (json!({"where": ["tgs!=pay"]}), "No document has the key \"tgs\"."),
        (json!({"folder": "old"}), "Choose from: hr/old."),
        (
            json!({"where": ["price>1"]}),
            "No document has the key \"price\". Choose from: date, rank, review, tags, updated.",
        ),
    ] {
        assert_mentions(text(&reader.tool("list_documents", filter.clone())["notice"]), notice);
        filter["query"] = json!("news");
        assert_mentions(text(&reader.tool("search_knowledge", filter)["notice"]), notice);
    }
}

#[test]
fn the_first_page_counts_the_callers_documents_by_folder_and_tag() {
    let site = dated();
    let mut reader = site.reader();
    let all = reader.tool("list_documents", json!({}));
    assert_eq!(all["total"], 4);
    assert_eq!(rows(&all["folders"], "path documents"), ["blog 2", "hr 2"]);
    assert_eq!(rows(&all["tags"], "tag documents"), ["pay 2", "eu 1"]);
    let inside = reader.tool("list_documents", json!({"folder": "HR"}));
    assert_eq!(
        (&inside["total"], rows(&inside["folders"], "path documents")),
        (&json!(2), vec!["hr/old 1".to_owned()])
    );
    assert_mentions(site.run("list", &[]).ok(), "Folders: blog (2), hr (2)");
}

#[test]
fn a_folder_without_tenants_can_describe_itself() {
    let site = Site::with(&[(CONFIG, "description = 'Allotment notes'"), ("a.md", "Beans.")]);
    assert_mentions(site.reader().result("server/discover", json!({})), "Allotment notes");
}
