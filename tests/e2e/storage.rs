//! How versions are stored, found by their hashes and erased.

use std::collections::HashMap;
use std::fs;

use crate::support::*;

/// About 100 KB that do not compress to less than half.
fn manual(draft: impl std::fmt::Display) -> String {
    let parts: String = (0..250).map(|part| article("Part", &part.to_string())).collect();
    format!("# Manual\n\nDraft {draft}.\n\n{parts}")
}

fn count(site: &Site, sql: &str) -> u64 {
    let store = site.store();
    store.query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
fn many_small_edits_take_little_space_and_every_version_reads_back() {
    let site = Site::new();
    let mut reader = site.reader();
    let drafts: Vec<_> = (0..140).chain([3, 139, 3, 70, 140]).collect();
    for (version, draft) in (1..).zip(&drafts) {
        site.write("manual.md", manual(draft));
        assert_eq!(
            reader.tool("read_document", json!({"uri": "manual", "max_chars": 1}))["version"],
            version
        );
    }
    site.reindex();
    for (version, draft) in (1..).zip(&drafts) {
        assert!(
            reader.read(&uri(&format!("manual/versions/{version}"))) == manual(draft),
            "{version}"
        );
    }
    let stored =
        "SELECT sum(length(zstd)) FROM (SELECT zstd FROM texts UNION ALL SELECT zstd FROM deltas)";
    assert!(count(&site, stored) < 3 * manual(0).len() as u64, "{}", count(&site, stored));
    assert_eq!(count(&site, "SELECT max(height) FROM deltas"), 64);
    assert_eq!(count(&site, "SELECT count(*) FROM documents JOIN texts USING (hash)"), 1);
}

#[test]
fn saves_and_reverts_leave_each_document_once_and_the_search_index_small() {
    let site = Site::new();
    let save = |note: usize, draft: usize| {
        let text = format!("# Note {note}\n\nPumps, draft d{draft}.\n\n{}", article("Part", "one"));
        site.write(format!("{note}.md"), text);
    };
    let mut drafts = [0; 12];
    (0..drafts.len()).for_each(|note| save(note, 0));
    let (mut reader, mut random) = (site.reader(), fastrand::Rng::with_seed(1));
    let mut found = |query: &str| {
        let result = reader.tool("search_knowledge", json!({"query": query, "limit": 20}));
        result["matches"].as_array().unwrap().len()
    };
    for _ in 0..80 {
        let (note, draft) = (random.usize(..drafts.len()), random.usize(..3));
        drafts[note] = draft;
        save(note, draft);
        assert_eq!(found("pumps"), drafts.len());
        assert_eq!(found("\"d0\""), drafts.iter().filter(|&&draft| draft == 0).count());
    }
    site.reindex();
    let files = files_below(&site.index.join("search"));
    let segments = files.iter().filter(|file| file.extension().is_some_and(|kind| kind == "idx"));
    assert!(segments.count() <= 6, "{files:?}");
}

#[test]
fn a_text_that_is_reverted_to_is_indexed_once() {
    let site = Site::new();
    site.write_notes(8, "pumps");
    site.write("log.md", "First.");
    let segment_files = || {
        site.reindex();
        files_below(&site.index.join("search")).len()
    };
    let at_first = segment_files();
    site.write("log.md", "Second.");
    assert!(segment_files() > at_first);
    site.write("log.md", "First.");
    assert_eq!(segment_files(), at_first);
}

/// Whether a word is in any file of the index, plain or in a compressed frame. `bases` are the
/// texts that a frame may have been compressed against.
fn is_stored(site: &Site, word: &str, bases: &[String]) -> bool {
    const FRAME_START: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
    let has_word = |bytes: &[u8]| memchr::memmem::find(bytes, word.as_bytes()).is_some();
    let unpacked = |frame: &[u8], base: &str| {
        let mut text = Vec::new();
        let decoder = zstd::Decoder::with_ref_prefix(frame, base.as_bytes()).unwrap();
        // A frame that is cut short still gives its start.
        std::io::copy(&mut decoder.single_frame(), &mut text).ok();
        text
    };
    files_below(&site.index).into_iter().filter_map(|path| fs::read(path).ok()).any(|bytes| {
        let mut frames = memchr::memmem::find_iter(&bytes, &FRAME_START).map(|at| &bytes[at..]);
        has_word(&bytes)
            || frames.any(|frame| bases.iter().any(|base| has_word(&unpacked(frame, base))))
    })
}

#[test]
fn forget_leaves_no_copy_of_a_text_whole_or_as_a_difference() {
    // The word starts like no other, and repeats itself, so it is in no file as plain bytes.
    let secret = "qzxwvkjq".repeat(12);
    // A small text is stored whole, and a larger one against its next.
    for parts in [1, 15] {
        let body: String = (0..parts).map(|part| article("Part", &part.to_string())).collect();
        let drafts =
            ["one", &secret, "three", "four"].map(|draft| format!("Code {draft}.\n\n{body}"));
        let site = Site::new();
        let mut staff = site.staff();
        let pins = drafts.each_ref().map(|draft| {
            site.write("codes.md", draft);
            staff.pin("code")
        });
        site.reindex();
        assert_eq!(count(&site, "SELECT count(*) FROM deltas"), if parts == 1 { 0 } else { 3 });
        let others = [drafts[0].clone(), drafts[2].clone(), drafts[3].clone()];
        assert!(is_stored(&site, &secret, &others));

        site.run("forget", &[&pins[1]]).ok();
        assert!(!is_stored(&site, &secret[..8], &others));
        staff.assert_refused(&pins[1]);
        for version in [0, 2, 3] {
            assert_eq!(staff.read(&pins[version]), drafts[version]);
        }

        site.remove("codes.md");
        site.run("forget", &[&pins[3]]).ok();
        assert_eq!(staff.read(&pins[2]), drafts[2]);
        assert!(is_stored(&site, "Code three", &[String::new()]));
        site.run("forget", &[&uri("codes")]).ok();
        assert!(!is_stored(&site, "Code", &[String::new()]));
    }
}

#[test]
fn six_digits_never_open_another_text_that_shares_them() {
    let mut seen = HashMap::new();
    let texts = (0..).map(|n| format!("The gate code is {n}.\n"));
    let mut twins = texts.filter_map(|text| {
        let digits = blake3::hash(text.as_bytes()).to_hex()[..6].to_owned();
        Some((seen.insert(digits.clone(), text.clone())?, text, digits))
    });
    let (first, second, digits) = twins.next().unwrap();
    let site = Site::with(&[("gate.md", &first)]);
    let mut staff = site.staff();
    let long = staff.pin("gate");
    site.write("gate.md", &second);
    let short = |version| uri(&format!("gate/versions/{version}-{digits}"));
    assert_eq!([staff.read(&short(1)), staff.read(&short(2))], [first, second.clone()]);
    staff.assert_refused(&short(7));

    site.run("forget", &[&short(1)]).ok();
    for erased in [long, short(1), short(7)] {
        staff.assert_refused(&erased);
    }
    assert_eq!(staff.read(&short(2)), second);
}

#[test]
fn a_citation_opens_its_text_under_any_id_but_only_for_who_may_read_it() {
    let texts = [
        page("Returns", "## Kettles\n\nThirty days."),
        page("Pay", "Narwhal band."),
        page("Map", "North."),
    ];
    let ours = Site::with(&[("a.md", &texts[0]), ("b.md", &texts[1]), ("c.md", &texts[2])]);
    let [returns, pay, map] = ["thirty", "narwhal", "north"].map(|word| ours.reader().pin(word));

    let rules = "[tenants.docs]\npath = 'd'\nstaff_only = ['hr/']\n[tenants.other]\npath = 'o'\n";
    let clone = Site::with(&[
        (CONFIG, rules),
        ("d/shop/back.md", &texts[0]),
        ("d/hr/pay.md", &texts[1]),
        ("o/c.md", &texts[2]),
    ]);
    clone.write("d/a.md", "Another document with that ID.");
    let mut reader = clone.serve(&["--tenant", "docs"]);
    let mut staff = clone.serve(&["--tenant", "docs", "--role", "staff"]);
    let opened = reader.tool("read_document", json!({"uri": returns}));
    assert_eq!(opened["text"], ours.reader().read(&returns));
    assert!(text(&opened["cite"]).starts_with(&uri("shop-back/versions/1-")), "{opened}");
    reader.assert_refused(&pay);
    assert_eq!(staff.read(&pay), texts[1]);
    staff.assert_refused(&map);
}
