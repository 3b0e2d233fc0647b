//! Files as people save them: encodings, names, limits, and what is left out.

use crate::support::*;

const MIB: usize = 1 << 20;

#[test]
fn every_encoding_and_line_end_gives_the_same_text() {
    let plain = "---\ntitle: Grüße 🌿\n---\n## Part\n\nThe orchard.\n";
    let crlf = plain.replace('\n', "\r\n");
    let files = [
        ("bom.md", format!("\u{feff}{plain}").into_bytes()),
        ("crlf.md", crlf.clone().into_bytes()),
        ("cr.md", plain.replace('\n', "\r").into_bytes()),
        ("le.md", utf16(&crlf, u16::to_le_bytes)),
        ("be.md", utf16(plain, u16::to_be_bytes)),
    ];
    let site = Site::with(&files);
    let mut reader = site.reader();
    for (path, _) in files {
        assert_eq!(reader.read(&uri(path.trim_end_matches(".md"))), plain, "{path}");
    }
    assert_eq!(rows(&reader.search("orchard")["matches"], "title line"), ["Grüße 🌿 6"; 5]);
    assert_eq!(site.problems(), NONE);
}

#[test]
fn bytes_of_another_encoding_are_replaced_and_reported() {
    let site = Site::with(&[("menu.md", b"The caf\xe9 is open.\n")]);
    assert_eq!(site.reader().read(&uri("menu")), "The caf\u{fffd} is open.\n");
    assert_eq!(site.problems(), ["menu.md"]);
    assert_mentions(&site.status()["problems"][0]["message"], "UTF-8");
}

#[test]
fn the_title_comes_from_front_matter_then_the_first_heading_then_the_file_name() {
    let cases = [
        ("a.md", "---\nTITLE: From YAML\n---\n# Heading\n", "From YAML"),
        ("b.md", "\n+++\ntitle = 'From TOML'\n+++\n# Heading\n", "From TOML"),
        ("c.md", "---\ntitle: 1984\n---\n", "1984"),
        ("d.md", "```\n# Comment\n```\n\n# The *real* one\n\n## Later\n", "The real one"),
        ("e.md", "Underlined\n===\n", "Underlined"),
        ("f.md", "---\ntitle: [oops\n---\n# Still served\n", "Still served"),
        ("g.md", "# Ruled\n\n---\ntitle: Not front matter\n---\n", "Ruled"),
        ("h/Plain Name.md", "No heading.\n", "Plain Name"),
    ];
    let site = Site::with(&cases.map(|(path, text, _)| (path, text)));
    let expected = cases.map(|(path, _, title)| format!("{path} {title}"));
    assert_eq!(site.reader().list("path title"), expected);
}

#[test]
fn any_file_name_is_served_under_its_own_path() {
    let paths = [
        "-rf.md",
        " lead.md",
        "100% #1 [a'b].md",
        #[cfg(unix)]
        "a\"b?*.md",
        #[cfg(unix)]
        "two\nlines.md",
        #[cfg(unix)]
        "back\\slash.md",
        "规则/退货.md",
        "🌿.Md",
        "folder.md/in.md",
    ];
    let site = Site::with(&paths.map(|path| (path, path)));
    let mut reader = site.reader();
    assert_eq!(reader.list("path"), sorted(paths));
    for row in reader.list("uri path") {
        let (uri, path) = row.split_once(' ').unwrap();
        assert_eq!(reader.read(uri), path);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_stops_nothing() {
    use std::os::unix::ffi::OsStrExt;
    let site = Site::with(&[("good.md", "Orchard.")]);
    site.write(std::ffi::OsStr::from_bytes(b"caf\xe9.md"), "Espresso.");
    let mut reader = site.reader();
    assert_eq!(reader.found("orchard"), ["good.md"]);
    let (served, reported) = (reader.found("espresso"), site.problems());
    assert!(served.iter().chain(&reported).any(|path| path.starts_with("caf")));
}

#[test]
fn hidden_ignored_and_linked_files_are_left_out() {
    let left_out = ".a.md .notes/a.md sub/node_modules/p/a.md a.txt a.md.bak build/a.md x.tmp.md \
        private/a.md archive/a.md ../outside/a.md";
    let site = Site::with(&[
        (".gitignore", "build/\n*.tmp.md\n!keep.tmp.md\n"),
        (".pressmarkignore", "private/\n"),
        (CONFIG, "exclude = [{ pattern = 'archive/', optional = true }]\n"),
        ("../home/.config/git/ignore", "global.md\n"),
    ]);
    let served = ["global.md", "keep.tmp.md"];
    site.git("init");
    symlink("../outside/a.md", site.place("link.md")).unwrap();
    symlink(".", site.place("loop")).unwrap();
    let mut running = site.staff();
    assert_eq!(running.list("path"), NONE);
    for path in left_out.split(' ').chain(served) {
        site.write(path, format!("The orchard at {path}."));
    }
    assert_eq!(running.list("path"), served);
    assert_eq!(site.staff().list("path"), served);
    assert!(site.problems().contains(&"link.md".into()));
}

#[test]
fn conflict_copies_are_left_out_and_reported() {
    let copies = [
        "pay (conflicted copy 2026-11-03 101500).md",
        "pay (Sam's conflicted copy 2026-11-03 (1)).md",
        "pay (In Konflikt stehende Kopie von Sam 2026-11-03).md",
        "pay (SFConflict sam@shop.example 2026-11-03-10-15-00).md",
        "pay.sync-conflict-20261103-101500-AB12CD3.md",
        "pay_conflict-20261103-101500.md",
        "pay_Office_Nov-03-101500-2026_Conflict.md",
        "pay-DESKTOP-AB12CD3.md",
        "pay-LAPTOP-AB12CD34-2.md",
    ];
    let originals = [
        "Conflict of interest (2026-11-03).md",
        "Disputes (copyright conflicts).md",
        "SETUP-DESKTOP-WINDOWS.md",
        "conflicted copy.md",
        "sync-conflict-resolution.md",
    ];
    let site = Site::new();
    copies.iter().chain(&originals).for_each(|path| site.write(path, "Text."));
    site.write("hr (Case Conflict)/pay.md", "Text.");
    assert_eq!(site.staff().list("path"), originals);
    assert_eq!(site.problems(), sorted(copies.into_iter().chain(["hr (Case Conflict)"])));
}

#[test]
fn the_enclosing_repositorys_ignore_files_count_unless_they_ignore_the_folder() {
    for (ignored, served) in [("draft.md\n", &["a.md"][..]), ("guide/\n", &["a.md", "draft.md"])] {
        let mut site =
            Site::with(&[(".gitignore", ignored), ("guide/a.md", "A."), ("guide/draft.md", "B.")]);
        site.git("init");
        site.docs.push("guide");
        assert_eq!(site.reader().list("path"), served, "{ignored}");
    }
}

#[test]
fn a_bad_file_is_reported_and_withheld_and_keeps_its_history_until_mended() {
    let site = Site::with(&[("plums.md", "Plums.\n"), ("pears.md", "Pears.\n")]);
    let mut reader = site.reader();
    assert_eq!(reader.list("version"), ["1", "1"]);
    for (version, bad) in (2..).zip([
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0".to_vec(),
        vec![b'x'; 16 * MIB + 1],
        format!("---\nnote: {}\n---\nPlums.\n", "x".repeat(64 * 1024)).into_bytes(),
    ]) {
        site.write("plums.md", bad);
        reader.assert_refused(&uri("plums"));
        assert_eq!(reader.found("plums pears"), ["pears.md"]);
        assert_eq!(site.problems(), ["plums.md"]);
        site.write("plums.md", article("Mended", &version.to_string()));
        assert_eq!(reader.content(&uri("plums"))["_meta"]["version"], version);
    }
    assert_eq!(site.staff().read(&uri("plums/versions/1")), "Plums.\n");
    assert_eq!(site.problems(), NONE);
}

#[test]
#[cfg(unix)]
fn an_unreadable_file_or_folder_is_withheld_but_not_deleted() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;
    for (locked, mode) in [("fruit/plums.md", 0o644), ("fruit", 0o755)] {
        let site = Site::with(&[("fruit/plums.md", "Plums.\n"), ("pears.md", "Pears.\n")]);
        site.reindex();
        let chmod = |mode| {
            fs::set_permissions(site.docs.join(locked), Permissions::from_mode(mode)).unwrap()
        };
        chmod(0);
        // Permissions do not bind root.
        if fs::read(site.docs.join("fruit/plums.md")).is_err() {
            assert_eq!(site.reader().found("plums pears"), ["pears.md"]);
            assert_mentions(&site.status()["problems"], locked);
        }
        chmod(mode);
        assert_eq!(site.reader().list("uri version"), [uri("fruit-plums 1"), uri("pears 1")]);
    }
}

#[test]
#[cfg(unix)]
fn a_named_pipe_does_not_block_the_scan() {
    let site = Site::with(&[("pears.md", "Pears.\n")]);
    run(site.isolated("mkfifo").arg(site.place("pipe.md"))).ok();
    assert_eq!(site.reader().list("path"), ["pears.md"]);
}

#[test]
fn a_file_of_one_line_at_the_size_limit_is_served() {
    let end = " The quince.";
    let site = Site::with(&[("line.md", "x".repeat(16 * MIB - end.len()) + end)]);
    site.reindex();
    let snippet = text(&site.reader().best("quince")["snippet"]);
    assert!(snippet.chars().count() <= 300 && snippet.ends_with("quince."), "{snippet}");
}

#[test]
fn deep_nesting_many_headings_and_alias_bombs_stop_nothing() {
    let mut bomb = String::from("a0: &a0 [x, x, x, x, x, x, x, x, x]\n");
    for n in 1..30 {
        bomb += &format!("a{n}: &a{n} [{}x]\n", format!("*a{}, ", n - 1).repeat(9));
    }
    let nest = "[".repeat(20_000) + &"]".repeat(20_000);
    let files = [
        ("bomb.md".into(), format!("---\n{bomb}---")),
        ("yaml.md".into(), format!("---\nkey: {nest}\n---")),
        ("toml.md".into(), format!("+++\nkey = {nest}\n+++")),
        ("brackets.md".into(), nest),
        ("quotes.md".into(), ">".repeat(20_000)),
        ("lists.md".into(), "- ".repeat(5_000) + "x"),
        ("tags.md".into(), "<div>".repeat(20_000)),
        ("templates.md".into(), "{{ {% ".repeat(20_000)),
        ("headings.md".into(), "## Same\n".repeat(100_000)),
        ("d/".repeat(100) + "deep.md", String::new()),
    ];
    let site = Site::new();
    for (path, text) in &files {
        site.write(path, format!("{text}\n\nThe quince.\n"));
    }
    site.reindex();
    let mut reader = site.reader();
    let paths = sorted(files.iter().map(|(path, _)| path.clone()));
    assert_eq!(reader.list("path"), paths);
    assert_eq!(sorted(reader.found("quince")), paths);
}
