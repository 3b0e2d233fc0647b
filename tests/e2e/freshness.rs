//! A request sent after a save sees that save, in every process.

use std::fs::{self, File};
use std::io::Write;

use crate::support::*;

#[test]
fn eight_servers_start_on_an_empty_index_and_each_sees_every_save_as_others_die() {
    let site = Site::new();
    site.write_notes(40, "heron");
    let starting = [(); 8].map(|()| Client::over_pipes(site.command("serve", &[]), Era::Modern));
    let mut servers = Vec::from(starting.map(Client::greeted));
    for version in 1..=21 {
        let sentence = format!("We counted {version} otters.");
        site.write("count.md", page("Count", &sentence));
        servers.rotate_left(1);
        if version % 3 == 0 {
            drop(servers.pop());
        }
        for server in &mut servers {
            let matches = server.search("otters")["matches"].take();
            assert_eq!(rows(&matches, "version snippet"), [format!("{version} {sentence}")]);
        }
    }
    assert_eq!(servers[0].list("version").iter().filter(|version| *version == "1").count(), 40);
    assert_eq!(site.status()["documents"], 41);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "macOS does not tell that a file is open")]
fn a_save_in_several_writes_is_one_version() {
    let site = Site::with(&[("count.md", "Otters.\n"), ("map.md", "North.\n")]);
    let mut reader = site.reader();
    assert_eq!(reader.list("version"), ["1", "1"]);
    let parts = ["# Count\n\n", "Two herons", " and a stoat.\n"];
    {
        let _guard = hold_off_spawns();
        let mut file = File::create(site.place("count.md")).unwrap();
        for part in parts {
            assert_eq!(reader.found("north"), ["map.md"]);
            file.write_all(part.as_bytes()).unwrap();
        }
    }
    assert_eq!(reader.read(&uri("count")), parts.concat());
    assert_eq!(reader.versions(&uri("count"), "version"), ["2", "1"]);
}

#[test]
fn an_edit_that_keeps_the_size_and_the_modification_time_is_seen() {
    let site = Site::with(&[("count.md", "Otter.")]);
    let path = site.place("count.md");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    for word in ["Heron.", "Stoat."] {
        site.reindex();
        site.write("count.md", word);
        File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
        assert_eq!(site.reader().found(word), ["count.md"]);
    }
}

#[test]
fn reading_checks_the_file_when_no_event_tells_of_a_write() {
    let site = Site::with(&[("count.md", "Otters.\n")]);
    fs::hard_link(site.place("count.md"), site.place("../link.md")).unwrap();
    let mut reader = site.reader();
    assert_eq!(reader.read(&uri("count")), "Otters.\n");
    site.write("../link.md", "Two herons.\n");
    assert_eq!(reader.read(&uri("count")), "Two herons.\n");
    site.write("../link.md", staff_page("Count", "Withdrawn."));
    reader.assert_refused(&uri("count"));
}

#[test]
fn folders_that_are_new_moved_in_or_made_again_are_watched() {
    let site = Site::new();
    let mut reader = site.reader();
    assert_eq!(reader.list("path"), NONE);
    site.write("../outside/deep/b.md", "Otters.\n");
    site.rename("../outside", "inside");
    site.write("x/y/z/a.md", "Otters.\n");
    assert_eq!(sorted(reader.found("otters")), ["inside/deep/b.md", "x/y/z/a.md"]);

    fs::remove_dir_all(site.docs.join("x")).unwrap();
    site.write("x/y/z/c.md", "A stoat.\n");
    assert_eq!(reader.found("stoat"), ["x/y/z/c.md"]);
    site.append("x/y/z/c.md", "Herons.\n");
    site.append("inside/deep/b.md", "Herons.\n");
    assert_eq!(sorted(reader.found("herons")), ["inside/deep/b.md", "x/y/z/c.md"]);
    site.rename("inside", "../outside");
    assert_eq!(reader.list("path"), ["x/y/z/c.md"]);
}

#[test]
fn changes_to_ignore_files_apply_live() {
    for (file, pattern) in [
        (".gitignore", "wild/drafts/"),
        (".pressmarkignore", "drafts"),
        ("wild/.gitignore", "/drafts/*.md"),
    ] {
        let site = Site::with(&[("wild/drafts/a.md", "Otters.\n"), ("wild/b.md", "North.\n")]);
        let mut reader = site.reader();
        assert_eq!(reader.found("otters"), ["wild/drafts/a.md"]);
        site.write(file, pattern);
        assert_eq!(reader.list("path"), ["wild/b.md"], "{file}");
        reader.assert_refused(&uri("wild-drafts-a"));
        site.remove(file);
        assert_eq!(reader.found("otters"), ["wild/drafts/a.md"], "{file}");
        site.append("wild/drafts/a.md", "Herons.\n");
        assert_eq!(reader.list("uri version"), [uri("wild-b 1"), uri("wild-drafts-a 2")]);
    }
}

#[test]
fn a_branch_switch_of_many_files_is_one_version_each() {
    let site = Site::new();
    site.git("init --initial-branch heron");
    site.write_notes(300, "heron");
    site.commit("2025-01-01");
    site.git("switch --create otter");
    site.write_notes(300, "otter");
    site.commit("2025-01-02");
    let mut reader = site.reader();
    let listing = |version| sorted((0..300).map(|n| uri(&format!("notes-n{n:04} {version}"))));
    assert_eq!(reader.list("uri version"), listing(1));
    for (version, branch, gone) in [(2, "heron", "otter"), (3, "otter", "heron")] {
        site.git(&format!("switch {branch}"));
        assert_eq!(reader.found(gone), NONE);
        assert_eq!(reader.found(branch).len(), 20);
        assert_eq!(reader.list("uri version"), listing(version));
    }
    site.rename("notes", "archive/notes");
    assert_eq!(reader.list_where(json!({"folder": "archive"}), "uri version"), listing(3));
}

#[test]
fn a_folder_that_goes_away_and_comes_back_keeps_its_ids_and_is_watched_again() {
    let site = Site::with(&[("first-name.md", "Otters.\n")]);
    let (mut reader, address) = (site.reader(), uri("first-name"));
    let pinned = reader.pin("otters");
    site.rename("first-name.md", "count.md");
    assert_eq!(reader.list("path"), ["count.md"]);

    let away = site.docs.with_file_name("away");
    fs::rename(&site.docs, &away).unwrap();
    let reply = reader.request("resources/read", json!({"uri": address}));
    assert!(reply["error"].is_object(), "{reply}");
    fs::rename(&away, &site.docs).unwrap();
    assert_eq!(reader.list("uri version"), [format!("{address} 1")]);
    assert_eq!(site.staff().read(&pinned), "Otters.\n");

    // A deployment puts another directory in its place.
    fs::rename(&site.docs, &away).unwrap();
    site.write("count.md", "Otters.\n");
    assert_eq!(reader.list("uri version"), [format!("{address} 1")]);
    site.append("count.md", "Herons.\n");
    assert_eq!(reader.best("herons")["version"], 2);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it is about inotify")]
fn a_save_whose_event_is_lost_to_overflow_is_seen_and_status_says_so() {
    let site = Site::with(&[("count.md", "Two otters.\n")]);
    let mut reader = site.reader();
    assert_eq!(reader.found("otters"), ["count.md"]);
    let signal =
        |name, pid: u32| run(site.isolated("sh").args(["-c", &format!("kill -{name} {pid}")])).ok();
    let queue = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();

    signal("STOP", reader.pid());
    // Two files in turn, since the kernel joins equal events that follow each other.
    for n in 0..queue.trim().parse::<usize>().unwrap() {
        site.write(["a.txt", "b.txt"][n % 2], "");
    }
    site.write("count.md", "Three herons.\n");
    signal("CONT", reader.pid());

    assert_eq!(reader.found("herons"), ["count.md"]);
    wait_until("status to tell", || mentions(&site.status()["freshness"], "overflow"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it is about inotify")]
fn ignored_folders_cost_no_watches() {
    let watches = |site: Site| {
        let mut reader = site.reader();
        assert_eq!(reader.list("path"), ["maps/north.md"]);
        let descriptors = files_below(format!("/proc/{}/fdinfo", reader.pid()).as_ref());
        let details = descriptors.iter().map(|file| fs::read_to_string(file).unwrap_or_default());
        details.map(|text| text.matches("inotify wd:").count()).sum::<usize>()
    };
    let served = [("maps/north.md", "North.\n"), (".gitignore", "build/\n")];
    let ignored =
        ["build/a/x.md", "node_modules/b/x.md", ".cache/c/x.md"].map(|path| (path, "X.\n"));
    let without = watches(Site::with(&served));
    assert!(without >= 2);
    assert_eq!(watches(Site::with(&[&served[..], &ignored].concat())), without);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "macOS does not tell that a file is open")]
fn an_ignore_file_that_is_half_saved_lets_nothing_in() {
    let site = Site::with(&[
        ("map.md", "North.\n"),
        ("nests/owl.md", "Oak.\n"),
        (".pressmarkignore", "nests/\n"),
    ]);
    site.reindex();
    let mut file = File::create(site.place(".pressmarkignore")).unwrap();
    assert_eq!(site.reader().list("path"), ["map.md"]);
    file.write_all(b"nests/\n").unwrap();
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "macOS does not tell that a file is open")]
fn a_staff_document_is_not_opened_by_a_save_that_has_stalled() {
    let site = Site::with(&[("nests.md", staff_page("Nests", "Oak."))]);
    site.reindex();
    let mut file = File::create(site.place("nests.md")).unwrap();
    file.write_all(b"--").unwrap();
    file.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(site.reader().list("path"), NONE);
    assert_eq!(site.staff().list("version"), ["1"]);
}
