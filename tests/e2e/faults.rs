//! Crashes, damaged index files, and growth.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::support::*;

/// `pumps` at version 2. Only version 1 holds the word "diesel".
fn waterworks() -> Site {
    let site = Site::with(&[("pumps.md", "Diesel pumps.\n"), ("valves.md", "Brass valves.\n")]);
    site.reindex();
    site.write("pumps.md", "Electric pumps.\n");
    site.reindex();
    site
}

fn snapshot(directory: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let files = files_below(directory).into_iter();
    files.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

fn restore(directory: &Path, snapshot: Vec<(PathBuf, Vec<u8>)>) {
    fs::remove_dir_all(directory).unwrap();
    for (path, bytes) in snapshot {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
}

#[test]
fn indexing_killed_at_any_stage_is_finished_by_the_next_run() {
    let mut site = Site::new();
    site.write_notes(300, "gasket");
    let size = |path: PathBuf| fs::metadata(path).map_or(0, |file| file.len());
    let stored =
        |index: &Path| size(index.join("pressmark.db")) + size(index.join("pressmark.db-wal"));
    let stages: [&dyn Fn(&Path) -> bool; 4] = [
        &|index| index.exists(),
        &|index| stored(index) > 0,
        &|index| index.join("search").exists(),
        &|index| stored(index) > 150_000,
    ];
    for (n, reached) in stages.into_iter().enumerate() {
        site.index.set_file_name(format!("index-{n}"));
        let mut child = spawn(site.command("index", &[]).stdout(Stdio::null()));
        wait_until("the stage", || reached(&site.index) || child.try_wait().unwrap().is_some());
        child.kill().unwrap();
        child.wait().unwrap();

        let mut reader = site.reader();
        assert_eq!(reader.list("version"), ["1"; 300], "stage {n}");
        for note in [0, 150, 299] {
            assert_eq!(reader.found(&format!("\"Note {note}\"")), [format!("notes/n{note:04}.md")]);
        }
    }
}

#[test]
fn a_server_killed_during_a_save_loses_no_version_and_uses_no_number_twice() {
    let site = Site::new();
    let reading = |n: u64| page("Meter", &format!("The meter reads {n}."));
    let mut pins = Vec::new();
    site.write("meter.md", reading(1));
    for n in 1..=12 {
        let mut server = site.reader();
        assert_eq!(server.best("meter")["snippet"], format!("The meter reads {n}."));
        pins.push(server.pin("meter"));
        site.write("meter.md", reading(n + 1));
        // Each round trip that waits for no save lets the kill fall a little later.
        for _ in 0..(n - 1) * 3 {
            server.result("prompts/list", json!({}));
        }
    }
    let mut reader = site.reader();
    for (n, pin) in (1..).zip(pins) {
        assert!(pin.starts_with(&uri(&format!("meter/versions/{n}-"))), "{pin}");
        assert_eq!(reader.read(&pin), reading(n));
    }
    assert_eq!(reader.list("version"), ["13"]);
}

#[test]
fn a_damaged_search_index_is_rebuilt_with_history_intact() {
    /// What becomes of a file's bytes, given whether it is the index's table of contents.
    type Damage = fn(bool, Vec<u8>) -> Option<Vec<u8>>;
    let damages: [(&str, Damage); 6] = [
        ("all lost", |_, _| None),
        ("all emptied", |_, _| Some(Vec::new())),
        ("contents garbled", |meta, bytes| Some(if meta { b"{]".to_vec() } else { bytes })),
        ("segments lost", |meta, bytes| meta.then_some(bytes)),
        ("segments zeroed", |meta, bytes| Some(if meta { bytes } else { vec![0; bytes.len()] })),
        ("segments cut", |meta, bytes| {
            Some(bytes[..bytes.len() / if meta { 1 } else { 2 }].to_vec())
        }),
    ];
    let site = waterworks();
    for (name, damage) in damages {
        for (path, bytes) in snapshot(&site.index.join("search")) {
            match damage(path.ends_with("meta.json"), bytes) {
                Some(bytes) => fs::write(path, bytes).unwrap(),
                None => fs::remove_file(path).unwrap(),
            }
        }
        let mut reader = site.reader();
        assert_eq!(sorted(reader.found("electric brass")), ["pumps.md", "valves.md"], "{name}");
        assert_eq!(reader.list("path version"), ["pumps.md 2", "valves.md 1"]);
        assert_eq!(reader.read(&uri("pumps/versions/1")), "Diesel pumps.\n");
        reader.close();
    }
}

#[test]
fn a_search_index_that_is_behind_the_store_catches_up() {
    let site = waterworks();
    let search = site.index.join("search");
    let earlier = snapshot(&search);
    site.write("pumps.md", staff_page("Pumps", "Electric, for now."));
    site.remove("valves.md");
    site.write("pipes.md", "Copper pipes.\n");
    site.reindex();
    restore(&search, earlier);
    assert_eq!(site.reader().found("electric brass copper"), ["pipes.md"]);
    assert_eq!(sorted(site.staff().found("electric brass copper")), ["pipes.md", "pumps.md"]);
}

#[test]
fn a_store_restored_from_a_backup_overrules_a_newer_search_index() {
    let site = waterworks();
    let (search, backup) = (site.index.join("search"), snapshot(&site.index));
    site.write("pumps.md", "Steam pumps.\n");
    site.reindex();
    let newer = snapshot(&search);
    restore(&site.index, backup);
    restore(&search, newer);
    site.write("pumps.md", "Windmill pumps.\n");
    let mut reader = site.reader();
    assert_eq!(reader.found("steam"), NONE);
    assert_eq!(reader.found("windmill"), ["pumps.md"]);
}

#[track_caller]
fn assert_refused_and_untouched(site: &Site, word: &str) {
    let store = site.index.join("pressmark.db");
    let before = fs::read(&store).unwrap();
    for name in ["index", "status", "serve"] {
        site.run(name, &[]).fails(1, word);
        assert!(fs::read(&store).unwrap() == before, "{name} changed the store");
    }
}

#[test]
fn a_damaged_store_is_refused_and_left_untouched() {
    // The first 100 bytes are SQLite's header.
    for intact in [0, 100] {
        let site = waterworks();
        let store = site.index.join("pressmark.db");
        let connection = rusqlite::Connection::open(&store).unwrap();
        connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
        drop(connection);
        let mut bytes = fs::read(&store).unwrap();
        bytes[intact..].fill(0xa5);
        fs::write(&store, bytes).unwrap();
        assert_refused_and_untouched(&site, "pressmark.db");
    }
}

#[test]
fn a_store_from_a_newer_release_is_refused_and_left_untouched() {
    let site = waterworks();
    let store = site.store();
    store.pragma_update(None, "user_version", 9_999).unwrap();
    drop(store);
    assert_refused_and_untouched(&site, "newer");
}

#[test]
fn saves_go_on_while_another_program_reads_the_store() {
    let site = waterworks();
    let mut reader = site.reader();
    let outsider = site.store();
    outsider.execute_batch("BEGIN; SELECT count(*) FROM sqlite_schema").unwrap();
    let log_size = || site.index.join("pressmark.db-wal").metadata().unwrap().len();
    // Were each save to wait for the reader, this would count as a hang.
    let mut version = 0;
    wait_until("a long log", || {
        version += 1;
        site.write("meter.md", article("Meter", &version.to_string()));
        assert_eq!(reader.best("meter")["version"], version);
        log_size() > 8 << 20
    });
    drop(outsider);
    wait_until("the log to be emptied", || {
        site.append("meter.md", "Again.\n");
        reader.best("meter");
        log_size() < 1 << 20
    });
}

#[test]
fn a_restart_with_nothing_changed_indexes_nothing_again() {
    let site = waterworks();
    let before = snapshot(&site.index.join("search"));
    let mut reader = site.reader();
    assert_eq!(reader.list("path version"), ["pumps.md 2", "valves.md 1"]);
    reader.close();
    assert!(snapshot(&site.index.join("search")) == before);
}

#[test]
fn after_many_saves_the_search_index_is_within_twice_a_fresh_one() {
    let mut site = Site::new();
    let mut reader = site.reader();
    for word in ["gasket", "washer"].repeat(3) {
        site.write_notes(200, word);
        assert_eq!(reader.found(word).len(), 20);
    }
    for version in 1..=120 {
        site.write("meter.md", article("Meter", &version.to_string()));
        assert_eq!(reader.best("meter")["version"], version);
    }
    reader.close();
    let size = |site: &Site| -> usize {
        let files = snapshot(&site.index.join("search"));
        files.iter().map(|(_, bytes)| bytes.len()).sum()
    };
    let grown = size(&site);
    site.index.set_file_name("fresh-index");
    site.reindex();
    assert!(grown <= 2 * size(&site), "{grown} bytes against {}", size(&site));
}

#[cfg(unix)]
#[test]
fn on_a_full_disk_withdrawn_text_is_not_served_and_nothing_is_lost() {
    let site = waterworks();
    // No file may grow beyond 512 blocks, and a write that would do so fails.
    let serve = site.command("serve", &[]);
    let mut cramped = site.isolated("sh");
    cramped.args(["-c", "trap '' XFSZ; ulimit -f 512; exec \"$@\"", "sh"]);
    cramped.arg(serve.get_program()).args(serve.get_args());
    let mut reader = Client::over_pipes(cramped, Era::Modern).greeted();
    assert_eq!(reader.found("electric"), ["pumps.md"]);

    let mut random = fastrand::Rng::with_seed(1);
    let noise: String = (0..2_000_000).map(|_| random.alphanumeric()).collect();
    site.write("pumps.md", format!("Solar pumps.\n\n{noise}\n"));
    let result = reader.search("electric pumps");
    assert_eq!(items(&result["matches"]).len(), 0);
    assert_mentions(&result["notice"], "cannot be updated");
    reader.assert_refused(&uri("pumps"));
    assert_eq!(reader.found("brass"), ["valves.md"]);
    let segment_files = || files_below(&site.index.join("search")).len();
    let before = segment_files();
    for attempt in 0..6 {
        site.write("more.md", format!("Attempt {attempt}."));
        assert_mentions(&reader.search("brass")["notice"], "cannot be updated");
    }
    wait_until("failed attempts to leave no files", || segment_files() <= before);

    let mut roomy = site.reader();
    assert_eq!(roomy.versions(&uri("pumps"), "version"), ["3", "2", "1"]);
    wait_until("the first server to recover", || reader.found("solar") == ["pumps.md"]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows does not remove a store that is in use")]
fn a_server_whose_index_is_removed_or_rebuilt_goes_on_with_the_new_one() {
    for is_rebuilt in [false, true] {
        let site = waterworks();
        let mut reader = site.reader();
        let electric = reader.pin("electric");
        fs::remove_dir_all(&site.index).unwrap();
        // The new index numbers its documents differently.
        site.write("alarms.md", staff_page("Alarms", "The code."));
        if is_rebuilt {
            site.reindex();
        }
        assert_eq!(reader.read(&uri("pumps/versions/1")), "Electric pumps.\n");
        site.write("pumps.md", "Solar pumps.\n");
        assert_eq!(reader.best("solar")["version"], 2);
        assert_eq!(reader.read(&electric), "Electric pumps.\n");
        reader.close();
        assert_eq!(site.reader().list("path version"), ["pumps.md 2", "valves.md 1"]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows does not remove a store that is in use")]
fn rules_that_vanish_with_the_index_open_nothing() {
    let site = Site::with(&[(CONFIG, "exclude = ['pay.md']\n"), ("pay.md", "Narwhal band.")]);
    let mut reader = site.reader();
    assert_eq!(reader.found("narwhal"), NONE);
    fs::remove_dir_all(&site.index).unwrap();
    site.remove(CONFIG);
    for _ in 0..3 {
        assert_eq!(reader.found("narwhal"), NONE);
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows does not remove a store that is in use")]
fn a_server_takes_its_tokens_from_a_rebuilt_index() {
    let rules = "[tenants.docs]\npath = '.'\nmembers = { sam = 'staff' }\n";
    let site = Site::with(&[(CONFIG, rules), ("pumps.md", "Pumps.")]);
    let (old, server) = (site.token("sam"), site.serve_http());
    assert_eq!(server.client(&old, Era::Modern).found("pumps"), ["pumps.md"]);
    fs::remove_dir_all(&site.index).unwrap();
    let new = site.token("sam");
    assert_eq!(server.client(&new, Era::Modern).found("pumps"), ["pumps.md"]);
    server.peer(&old).knock().expect(401);
}
