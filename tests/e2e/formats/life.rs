//! A converted file has IDs, versions, access rules and freshness like any other.

use super::files::run;
use super::files::*;
use super::*;

#[test]
fn other_formats_are_counted_and_served_only_when_listed() {
    let site = Site::with(&[
        ("pay.docx", word("The walrus band.")),
        ("~$pay.docx", vec![4]),
        ("b.csv", vec![]),
    ]);
    for command in ["status", "index"] {
        let said = site.run(command, &[]).ok();
        assert_mentions(&said, "1 docx");
        assert_mentions(&said, r#"formats = ["docx", "csv"]"#);
    }
    assert_eq!(site.status()["left_out"], json!({"docx": 1, "csv": 1}));
    let setup =
        crate::support::run(site.pressmark().args(["setup", "claude-desktop"]).arg(&site.docs));
    assert_mentions(setup.stderr, "formats = ");

    let mut client = site.reader();
    assert_eq!(client.list("path"), NONE);
    site.write(CONFIG, r#"formats = ["docx"]"#);
    assert_eq!(rows(&search(&mut client, "walrus"), "path"), ["pay.docx"]);
    assert_eq!(site.problems(), NONE);
    site.write(CONFIG, "formats = []");
    client.assert_refused(&uri("pay"));
    site.write(CONFIG, r#"formats = ["doc"]"#);
    site.run("search", &["walrus"]).refuses("docx");
}

#[test]
fn only_a_change_of_text_makes_a_version() {
    let site = site_with(&[("returns.docx", word("Returns take 30 days."))]);
    let mut client = site.reader();
    let cite = text(&search(&mut client, "returns")[0]["cite"]);
    let resaved = paragraph(
        "",
        &(run("", "Returns ta")
            + "<w:bookmarkStart w:name='a'/>"
            + &run("<w:lang/>", "ke 30 days.")),
    );
    site.write("returns.docx", word_with(&resaved, &[]));
    assert_eq!(rows(&search(&mut client, "returns"), "version"), ["1"]);
    site.write("returns.docx", word("Returns take 14 days."));
    assert_eq!(
        rows(&search(&mut client, "returns"), "version snippet"),
        ["2 Returns take 14 days."]
    );
    assert_eq!(client.read(&cite), "Returns take 30 days.\n");
    site.rename("returns.docx", "shop/refunds.docx");
    assert_eq!(
        rows(&search(&mut client, "returns"), "uri path"),
        ["policy://docs/returns shop/refunds.docx"]
    );
}

#[test]
fn known_bytes_are_never_converted_again() {
    let site = site_with(&[("a.docx", word("One.")), ("b.docx", word("Two."))]);
    site.reindex();
    // As if an older converter had read both files as "One."
    let store = site.store();
    store
        .execute("UPDATE conversions SET text = (SELECT hash FROM documents WHERE id = 'a')", [])
        .unwrap();
    site.write("c.docx", word("Two."));
    assert_eq!(site.run("read", &[&uri("c")]).ok(), "One.\n");
}

#[test]
fn markdown_keeps_its_id_beside_a_namesake() {
    let site = site_with(&[
        ("pay.docx", word("In Word.")),
        ("pay.md", "In Markdown.\n".into()),
        ("pay.csv", "a,b".into()),
    ]);
    assert_eq!(site.run("read", &[&uri("pay")]).ok(), "In Markdown.\n");
    assert_eq!(site.status()["documents"], 3);
}

#[test]
fn patterns_hide_converted_files_and_their_copies() {
    let (pay, old) = (word("Walrus pay."), word("Walrus archive."));
    let site = Site::with(&[
        ("hr/pay.docx", &pay),
        ("old/a.docx", &old),
        ("open.docx", &word("Walrus news.")),
    ]);
    site.write(
        CONFIG,
        format!(
            "{ALL}exclude = [\"old/\"]\n[tenants.shop]\npath = \".\"\nstaff_only = [\"hr/\"]\n"
        ),
    );
    site.reindex();
    site.write("copy.docx", pay);
    site.write("b.docx", old);
    site.reindex();
    assert_eq!(site.reader().list("path"), ["open.docx"]);
    assert!(site.staff().list("path").contains(&"hr/pay.docx".to_owned()));
}

#[test]
fn an_index_follows_a_folder_of_converted_files_that_has_moved() {
    let mut site = site_with(&[("a.docx", word("Thirty days."))]);
    site.reindex();
    let old = site.docs.clone();
    site.docs.set_file_name("moved");
    std::fs::rename(&old, &site.docs).unwrap();
    assert_mentions(site.run("index", &["--moved-from", old.to_str().unwrap()]).ok(), "1 document");
}

#[test]
fn git_history_is_converted_too() {
    let site = site_with(&[("a.docx", word("Thirty days."))]);
    site.git("init");
    site.commit("2024-01-01");
    site.write("a.docx", word("Fourteen days."));
    site.commit("2024-02-01");
    site.run("index", &["--from-git"]).ok();
    let mut staff = site.staff();
    assert_eq!(staff.versions(&uri("a"), "version"), ["2", "1"]);
    assert_eq!(staff.read(&uri("a/versions/1")), "Thirty days.\n");
}

/// The processes that a server has started.
#[cfg(target_os = "linux")]
fn children(server: u32) -> Vec<String> {
    let threads = std::fs::read_dir(format!("/proc/{server}/task")).unwrap().flatten();
    let lists =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok());
    lists.collect::<String>().split_whitespace().map(str::to_owned).collect()
}

#[cfg(target_os = "linux")]
#[test]
fn a_slow_conversion_withholds_only_its_own_document() {
    let site = Site::with(&[("hr/a.html", "<p>The old walrus.")]);
    site.write(CONFIG, format!("{ALL}[tenants.shop]\npath = \".\"\nstaff_only = [\"hr/\"]\n"));
    site.reindex();
    let (mut staff, mut outsider) = (site.staff(), site.reader());
    // The parser's work grows with the square of this depth.
    site.write("hr/a.html", "<div>".repeat(400_000));
    site.write("b.md", "A new walrus.");
    let ask = |client: &mut Client| client.tool("search_knowledge", json!({"query": "walrus"}));
    let found = ask(&mut staff);
    assert_eq!(rows(&found["matches"], "path"), ["b.md"]);
    assert_mentions(&found["notice"], "converted");
    staff.assert_refused("policy://shop/hr-a");
    assert_eq!(ask(&mut outsider)["notice"], Value::Null);

    site.write("hr/c.docx", word("A seal."));
    wait_until("a small file to overtake it", || staff.found("seal") == ["hr/c.docx"]);
    let converters = children(staff.pid());
    let limits = std::fs::read_to_string(format!("/proc/{}/limits", converters[0])).unwrap();
    let limits = limits.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_mentions(&limits, "cpu time 60 ");
    assert_mentions(&limits, "data size 2147483648 ");
    staff.close();
    let is_running = |pid: &String| std::fs::read_link(format!("/proc/{pid}/exe")).is_ok();
    wait_until("the converter to end with its server", || !converters.iter().any(is_running));
}

#[test]
fn the_library_converts_in_a_program_of_its_own() {
    use pressmark::{Credentials, Library, Options};
    let site = site_with(&[("a.docx", word("A walrus."))]);
    let options = Options {
        folder: site.docs.clone(),
        index: Some(site.index.clone()),
        ..Options::default()
    };
    let mut library = Library::open(&options).unwrap();
    library.update(&|_, _, _| {}).unwrap();
    let caller = library.admit(Credentials::default()).unwrap();
    assert_eq!(library.shelf(&caller).read(&uri("a"), None).unwrap().text, "A walrus.\n");
}
