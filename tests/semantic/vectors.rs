//! When vectors are made, kept, ignored and erased.

use std::fs::{self, File};

use rusqlite::Connection;

use crate::*;

fn files(site: &Site) -> Vec<PathBuf> {
    files_below(&site.index.join("vectors"))
}

/// In the order in which they were made.
fn stored(site: &Site) -> Vec<Vec<u8>> {
    let connection = Connection::open(&files(site)[0]).unwrap();
    let mut select = connection.prepare("SELECT vector FROM vectors ORDER BY key").unwrap();
    select.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// Until it is dropped, no process can embed.
fn hold_embedding(site: &Site) -> File {
    let lock = File::create(site.index.join("embed.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
fn an_edit_embeds_only_what_changed_and_a_restart_nothing() {
    let site = shop();
    let terms = |cars: &str| page("Terms", &format!("## Pets\n\nNo dogs.\n\n## Cars\n\n{cars}"));
    site.write("terms.md", terms("Park outside."));
    site.reindex();
    let before = stored(&site);
    assert_eq!(before.len(), 5);

    site.write("terms.md", terms("Park behind the depot."));
    site.rename("refunds.md", "money/refunds.md");
    site.reindex();
    let after = stored(&site);
    assert_eq!((&after[..5], after.len()), (&before[..], 6));

    let _held = hold_embedding(&site);
    let result = site.reader().search(MONEY_BACK);
    assert_eq!(rows(&result["matches"], "path"), ["money/refunds.md"]);
}

#[test]
fn until_a_text_is_embedded_words_answer_and_its_old_vectors_do_not() {
    let site = shop();
    let (mut reader, mut staff) = (site.reader(), site.staff());
    assert_eq!(reader.found(MONEY_BACK), ["refunds.md"]);

    let held = hold_embedding(&site);
    site.write("refunds.md", page("Hours", "The doors open at nine."));
    site.write("wages.md", staff_page("Wages", "Salaries are transferred monthly."));
    assert_eq!(reader.found(MONEY_BACK), NONE);
    assert_eq!(reader.found("doors")[0], "refunds.md");
    assert_mentions(&reader.search("doors")["notice"], "words alone: 1.");
    assert_mentions(&staff.search("doors")["notice"], "words alone: 2.");
    let status = run(&mut plain(&site, "status", &["--json"])).json();
    assert_eq!(rows(&status["semantic"], "model embedded pending"), [format!("{MODEL} 2 2")]);

    held.unlock().unwrap();
    settle(&mut staff);
    assert_eq!(staff.found("employee pay")[0], "wages.md");
    site.remove("wages.md");
    assert!(!staff.found("employee pay").contains(&"wages.md".to_owned()));
}

#[test]
fn forget_leaves_no_byte_of_the_erased_vectors_even_without_the_flag() {
    let site = Site::with(&[("refunds.md", page("Refunds", REFUNDS))]);
    let mut reader = site.reader();
    let erased = stored(&site).remove(0);
    site.write("refunds.md", page("Hours", "The doors open at nine."));
    settle(&mut reader);
    let is_on_disk = || {
        let has_it = |bytes: Vec<u8>| bytes.windows(erased.len()).any(|part| part == erased);
        files(&site).iter().flat_map(fs::read).any(has_it)
    };
    assert!(is_on_disk());
    run(&mut plain(&site, "forget", &[&uri("refunds/versions/1")])).ok();
    assert!(!is_on_disk());
    assert_eq!(stored(&site).len(), 1);
    assert_eq!(reader.found("opening times"), ["refunds.md"]);
}

#[test]
fn vectors_that_cannot_be_stored_leave_the_others_in_use_and_the_next_save_tries_again() {
    let site = shop();
    let mut reader = site.reader();
    let (lock, aside) = (site.index.join("embed.lock"), site.index.join("aside"));
    fs::rename(&lock, &aside).and_then(|()| fs::create_dir(&lock)).unwrap();
    site.write("hours.md", page("Hours", "The doors open at nine."));
    let result = reader.search(MONEY_BACK);
    assert_eq!(rows(&result["matches"], "path"), ["refunds.md"]);
    assert_mentions(&result["notice"], "words alone: 1.");

    fs::remove_dir(&lock).unwrap();
    site.append("hours.md", "They close at five.\n");
    settle(&mut reader);
    assert_eq!(reader.found("opening times")[0], "hours.md");
}

#[test]
fn damaged_vectors_are_made_again() {
    let site = shop();
    site.reindex();
    fs::write(&files(&site)[0], "Not a database, but long enough to be read as one.").unwrap();
    assert_eq!(site.reader().found(MONEY_BACK), ["refunds.md"]);
}

#[test]
fn vectors_that_vanish_under_a_server_are_estimated_and_made_again_at_the_next_save() {
    let site = shop();
    let mut reader = site.reader();
    let erased = stored(&site);
    // As if another process had dropped them and used their rows for other passages.
    let connection = Connection::open(&files(&site)[0]).unwrap();
    let sql =
        "DELETE FROM documents; UPDATE vectors SET hash = randomblob(16), vector = zeroblob(388)";
    connection.execute_batch(sql).unwrap();
    assert_eq!(reader.found(MONEY_BACK), ["refunds.md"]);

    site.write("hours.md", page("Hours", "The doors open at nine."));
    settle(&mut reader);
    assert!(stored(&site).iter().any(|vector| erased.contains(vector)));
}
