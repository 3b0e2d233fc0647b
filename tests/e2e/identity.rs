//! IDs: how they are made, what they survive, and what never inherits one.

use std::fs;

use crate::support::*;

/// Plays a story twice on a folder that starts with `tents.md`: beside a running server, and with
/// every change made while none runs. The story's second argument checks the listing, given as
/// `"path id version"` rows; a `*` stands for a hash.
fn live_and_offline(story: impl Fn(&Site, &mut dyn FnMut(&[&str]))) {
    for live in [true, false] {
        let site = Site::with(&[("tents.md", tents())]);
        let mut server = live.then(|| site.staff());
        let mut step = 0;
        let mut expect = |expected: &[&str]| {
            let rows = match &mut server {
                Some(server) => server.list("path uri version"),
                None => site.staff().list("path uri version"),
            };
            let rows: Vec<_> = rows.iter().map(|row| row.replace(&uri(""), "")).collect();
            let same = rows.len() == expected.len() && rows.iter().zip(expected).all(fits);
            assert!(same, "live: {live}, step {step}: {rows:?} is not {expected:?}");
            step += 1;
        };
        expect(&["tents.md tents 1"]);
        story(&site, &mut expect);
    }
}

fn fits((row, pattern): (&String, &&str)) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => row.starts_with(start) && row.ends_with(end),
        None => row == pattern,
    }
}

fn tents() -> String {
    article("Tents", "tents")
}

#[test]
fn ids_come_from_the_doc_id_key_or_the_path() {
    let cases = [
        ("Camp Rules.md", "camp-rules"),
        ("gear/stoves.markdown", "gear-stoves"),
        ("gear/index.md", "gear"),
        ("MAPS.MDX", "maps"),
        ("Crème brûlée.md", "creme-brulee"),
        ("Поход.md", "pokhod"),
        ("_v1.2 (final)!.md", "v1-2-final"),
    ];
    let site = Site::with(&cases);
    site.write("any.md", "---\nDoc_ID: chosen-7\n---\n");
    let rows = cases.iter().chain([&("any.md", "chosen-7")]);
    let expected = sorted(rows.map(|(path, id)| format!("{path} {}", uri(id))));
    assert_eq!(site.reader().list("path uri"), expected);
}

#[test]
fn empty_taken_and_long_ids_are_valid_distinct_and_the_same_in_any_copy() {
    let deep = "first-folder/second-folder/third-folder/fourth-folder/fifth-folder";
    let mut paths =
        ["a b.md", "a-b.md", "a/b.md", "a_b.mdx", "!!!.md", "+++.md"].map(String::from).to_vec();
    paths.extend(["north", "south"].map(|top| format!("{top}/{deep}/lanterns.md")));
    paths.push(format!("{}.md", "long".repeat(40)));
    let [ours, theirs] = [(); 2].map(|()| {
        let site = Site::new();
        paths.reverse();
        paths.iter().for_each(|path| site.write(path, path));
        site.reader().list("uri path")
    });
    assert_eq!(ours, theirs);

    let mut ids = Vec::new();
    for row in &ours {
        let (id, path) = row[uri("").len()..].split_once(' ').unwrap();
        let valid = id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        assert!(valid && (1..=60).contains(&id.len()), "{row}");
        if path.contains(deep) {
            assert!(id.contains("fifth-folder-lanterns-") && !id.contains("first"), "{row}");
        }
        ids.push(id);
    }
    ids.dedup();
    assert_eq!(ids.len(), paths.len());
}

#[test]
fn the_version_goes_up_only_when_the_text_changes() {
    live_and_offline(|site, expect| {
        site.write("tents.md", tents());
        expect(&["tents.md tents 1"]);
        site.write("tents.md", format!("\u{feff}{}", tents().replace('\n', "\r\n")));
        expect(&["tents.md tents 1"]);
        site.write("tents.md", article("Something else", "wholly new"));
        expect(&["tents.md tents 2"]);
        site.write("tents.md", tents());
        expect(&["tents.md tents 3"]);
    });
}

#[test]
fn atomic_saves_keep_the_id() {
    live_and_offline(|site, expect| {
        site.write("tents.md.tmp", tents() + "Pegs.\n");
        site.rename("tents.md.tmp", "tents.md");
        expect(&["tents.md tents 2"]);
        site.rename("tents.md", "tents.md~");
        site.write("tents.md", tents() + "Poles.\n");
        site.remove("tents.md~");
        expect(&["tents.md tents 3"]);
    });
}

#[test]
fn renames_and_folder_moves_keep_the_id() {
    live_and_offline(|site, expect| {
        site.rename("tents.md", "gear/shelter.md");
        expect(&["gear/shelter.md tents 1"]);
        site.rename("gear", "camp/kit");
        expect(&["camp/kit/shelter.md tents 1"]);
        site.append("camp/kit/shelter.md", "Pegs.\n");
        expect(&["camp/kit/shelter.md tents 2"]);
    });
}

#[test]
fn a_move_with_an_edit_keeps_the_id_given_the_same_title_or_file_name() {
    live_and_offline(|site, expect| {
        site.remove("tents.md");
        site.write("shelter.md", tents() + "Pegs.\n");
        expect(&["shelter.md tents 2"]);
        site.remove("shelter.md");
        expect(&[]);
        site.write("gear/shelter.md", article("Canvas", "tents"));
        expect(&["gear/shelter.md tents 3"]);
    });
}

#[test]
fn the_very_same_file_keeps_its_id_under_a_new_name_and_title() {
    live_and_offline(|site, expect| {
        site.rename("tents.md", "../away.md");
        site.write("../away.md", article("Shelters", "tents"));
        site.rename("../away.md", "shelters.md");
        expect(&["shelters.md tents 2"]);
        site.rename("shelters.md", "../away.md");
        site.write("../away.md", article("Yurts", "unlike"));
        site.rename("../away.md", "yurts.md");
        expect(&["yurts.md yurts 1"]);
    });
}

#[test]
fn a_note_titled_by_its_file_name_keeps_its_id_if_it_is_nearly_the_same() {
    let note = |seed| article("", seed).replacen("# ", "", 1);
    let mixed = note("one") + &note("one and a half")[..200];
    for (content, expected) in [(note("one") + "Pegs.\n", "vault 2"), (mixed, "safe 1")] {
        let site = Site::with(&[("vault.md", note("one"))]);
        site.reindex();
        site.remove("vault.md");
        site.write("safe.md", content);
        assert_eq!(site.reader().list("uri version"), [uri(expected)]);
    }
}

#[test]
fn a_lookalike_never_inherits_an_id() {
    for (path, content, row) in [
        ("yurts.md", article("Tents", "unlike"), "yurts.md yurts 1"),
        ("new/tents.md", article("Tents", "unlike"), "new/tents.md new-tents 1"),
        ("yurts.md", article("Yurts", "tents"), "yurts.md yurts 1"),
    ] {
        live_and_offline(|site, expect| {
            site.remove("tents.md");
            site.write(path, &content);
            expect(&[row]);
        });
    }
}

#[test]
fn empty_text_and_the_names_index_and_readme_prove_nothing() {
    let site = Site::with(&[("a/empty.md", "")]);
    site.write("a/index.md", article("Lakes", "one"));
    site.write("a/README.md", article("Hills", "two"));
    site.reindex();
    site.rename("a", "b");
    site.remove("b/index.md");
    site.remove("b/README.md");
    site.write("b/index.md", article("Rivers", "one"));
    site.write("b/README.md", article("Caves", "two"));
    let uris = site.staff().list("uri");
    assert_eq!(uris.len(), 3);
    assert!(uris.iter().all(|new| new.starts_with(&uri("b"))), "{uris:?}");
}

#[test]
fn a_copy_is_a_new_document() {
    live_and_offline(|site, expect| {
        site.write("copy.md", tents());
        expect(&["copy.md copy 1", "tents.md tents 1"]);
    });
}

#[test]
fn a_file_at_a_deleted_documents_path_gets_its_id_only_if_it_resembles_it() {
    for (content, row) in [
        (tents(), "tents.md tents 1"),
        (article("Tents", "unlike"), "tents.md tents 2"),
        (article("Yurts", "tents"), "tents.md tents 2"),
        (article("Yurts", "unlike"), "tents.md tents-* 1"),
    ] {
        live_and_offline(|site, expect| {
            site.remove("tents.md");
            expect(&[]);
            site.write("tents.md", &content);
            expect(&[row]);
            assert_eq!(site.staff().read(&uri("tents/versions/1")), tents());
        });
    }
}

#[test]
fn a_new_edition_takes_the_id_back_from_the_copy_moved_aside() {
    for seen_in_between in [true, false] {
        live_and_offline(|site, expect| {
            site.rename("tents.md", "old.md");
            if seen_in_between {
                expect(&["old.md tents 1"]);
            }
            site.write("tents.md", article("Tents", "second edition"));
            expect(&["old.md old 1", "tents.md tents 2"]);
        });
    }
}

#[test]
fn a_moved_document_keeps_its_id_once_edited_or_against_another_title() {
    for (edit, title, moved) in
        [("Pegs.\n", "Tents", "old.md tents 2"), ("", "Yurts", "old.md tents 1")]
    {
        live_and_offline(|site, expect| {
            site.rename("tents.md", "old.md");
            expect(&["old.md tents 1"]);
            site.append("old.md", edit);
            expect(&[moved]);
            site.write("tents.md", article(title, "unlike"));
            expect(&[moved, "tents.md tents-* 1"]);
        });
    }
}

#[test]
fn a_doc_id_added_later_changes_the_id_and_earlier_uris_still_resolve() {
    live_and_offline(|site, expect| {
        let pinned = site.reader().pin("tents");
        let keyed = format!("---\ndoc_id: shelter\n---\n{}", tents());
        site.write("tents.md", &keyed);
        expect(&["tents.md shelter 2"]);
        let mut reader = site.reader();
        assert_eq!(reader.read(&uri("tents")), keyed);
        assert_eq!(reader.read(&pinned), tents());
    });
}

#[test]
fn a_duplicate_or_invalid_doc_id_is_reported_and_takes_nothing() {
    live_and_offline(|site, expect| {
        site.write("a.md", "---\ndoc_id: tents\n---\nAn impostor.\n");
        site.write("b.md", "---\ndoc_id: Not Valid!\n---\nA slip.\n");
        expect(&["a.md a 1", "b.md b 1", "tents.md tents 1"]);
        assert_eq!(site.problems(), ["a.md", "b.md"]);
    });
}

#[test]
fn a_pin_opens_its_own_words_in_another_index_or_is_refused() {
    let mut site = Site::with(&[("tents.md", tents())]);
    let first = site.reader().pin("tents");
    site.append("tents.md", "Pegs.\n");
    let second = site.reader().pin("tents");
    let hash = second.strip_prefix(&uri("tents/versions/2-")).unwrap();
    assert!(hash.len() == 10 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()));

    site.index.set_file_name("another-index");
    let mut reader = site.reader();
    assert_eq!(reader.list("version"), ["1"]);
    assert_eq!(reader.read(&second), tents() + "Pegs.\n");
    assert_eq!(reader.read(&second[..second.len() - 4]), tents() + "Pegs.\n");
    reader.assert_refused(&first);
}

#[test]
fn a_renamed_tenant_keeps_its_documents_history_and_earlier_uris() {
    let site = Site::with(&[("tents.md", tents())]);
    let mut pins = vec![site.reader().pin("tents")];
    site.append("tents.md", "Pegs.\n");
    for (tenant, formerly) in [("camp", ""), ("outdoors", "formerly = ['camp']")] {
        site.write(CONFIG, format!("[tenants.{tenant}]\npath = '.'\n{formerly}"));
        let (mut reader, current) = (site.staff(), format!("policy://{tenant}/tents"));
        assert_eq!(reader.list("uri version"), [format!("{current} 2")]);
        pins.push(format!("{current}/versions/1"));
        for pin in &pins {
            assert_eq!(reader.read(pin), tents());
        }
    }
}

#[test]
fn neither_a_move_nor_an_earlier_name_leads_into_another_tenant() {
    let rules = "[tenants.east]\npath = 'e'\n[tenants.west]\npath = 'w'\n";
    let site = Site::with(&[(CONFIG, rules), ("e/tents.md", &tents()), ("w/map.md", "North.")]);
    site.reindex();
    site.append("e/tents.md", "Pegs.\n");
    site.reindex();
    site.rename("e/tents.md", "w/tents.md");
    site.write(CONFIG, rules.replace("east]", "orient]\nformerly = ['east']"));
    let mut west = site.serve(&["--tenant", "west", "--role", "staff"]);
    assert_eq!(west.versions("policy://west/tents", "version"), ["1"]);
    west.assert_refused("policy://east/tents/versions/1");
    west.assert_refused("policy://orient/tents/versions/1");
}

#[test]
fn an_index_follows_a_moved_folder_only_when_told() {
    let mut site = Site::with(&[("tents.md", tents())]);
    let pinned = site.reader().pin("tents");
    site.append("tents.md", "Pegs.\n");
    let old = site.docs.clone();
    site.docs.set_file_name("handbook");
    fs::rename(&old, &site.docs).unwrap();
    for name in ["serve", "index", "status"] {
        site.run(name, &[]).fails(1, "--moved-from");
    }
    site.run("index", &["--moved-from", "elsewhere"]).refuses("docs");
    site.run("index", &["--moved-from", old.to_str().unwrap()]).ok();
    let mut reader = site.reader();
    assert_eq!(reader.list("uri version"), [uri("tents 2")]);
    assert_eq!(reader.read(&pinned), tents());
}

#[test]
fn the_default_index_follows_a_moved_folder_too() {
    let site = Site::with(&[("tents.md", tents())]);
    run(site.pressmark().args(["index", "docs"])).ok();
    site.append("tents.md", "Pegs.\n");
    fs::rename(&site.docs, site.docs.with_file_name("handbook")).unwrap();
    run(site.pressmark().args(["index", "handbook", "--moved-from", "docs"])).ok();
    let first = run(site.pressmark().args(["read", "handbook", &uri("tents/versions/1")]));
    assert_eq!(first.ok(), tents());
}

#[test]
fn a_move_made_by_copying_and_then_deleting_keeps_a_doc_id() {
    let text = "---\ndoc_id: pitches\n---\nLevel ground.\n";
    let site = Site::with(&[("a.md", text)]);
    site.reindex();
    site.write("b.md", text);
    site.reindex();
    site.remove("a.md");
    assert_eq!(site.reader().list("uri path"), [format!("{} b.md", uri("pitches"))]);
    assert_eq!(site.problems(), NONE);
}

#[test]
fn an_untitled_index_page_does_not_take_the_id_of_one_that_moved_away() {
    let site = Site::with(&[("guides/index.md", "Pitch on level ground.\n")]);
    site.reindex();
    site.rename("guides", "manual");
    site.reindex();
    site.write("guides/index.md", "Our guides speak Welsh.\n");
    assert_eq!(site.reader().read(&uri("guides")), "Pitch on level ground.\n");
}

#[test]
fn a_file_found_at_its_new_path_before_its_old_one_is_missed_keeps_its_id() {
    let site = Site::with(&[("camp/tents.md", tents())]);
    let mut reader = site.reader();
    assert_eq!(reader.list("uri"), [uri("camp-tents")]);
    // Two scanners race each move, so that some list one folder before it and the other after.
    for step in 0..40 {
        let [from, to] = if step % 2 == 0 { ["camp", "field"] } else { ["field", "camp"] };
        let mut scanner = spawn(site.command("index", &[]).stdout(std::process::Stdio::null()));
        reader.list("uri");
        site.rename(&format!("{from}/tents.md"), &format!("{to}/tents.md"));
        assert!(scanner.wait().unwrap().success());
        assert_eq!(reader.list("uri path"), [format!("{} {to}/tents.md", uri("camp-tents"))]);
    }
}
