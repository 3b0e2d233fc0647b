//! What Windows and macOS do differently. Most of these hold on Linux too, and run there.

use std::fs;

use crate::support::*;

fn change_case(site: &Site, from: &str, to: &str) {
    site.rename(from, to);
    let place = site.place(to);
    let mut entries = fs::read_dir(place.parent().unwrap()).unwrap();
    // Wine takes such a rename for done.
    if !entries.any(|entry| Some(&*entry.unwrap().file_name()) == place.file_name()) {
        site.rename(from, &format!("{to}.tmp"));
        site.rename(&format!("{to}.tmp"), to);
    }
}

#[test]
fn a_rename_that_changes_only_letter_case_keeps_the_id_and_the_history() {
    let site = Site::with(&[("Camp/Tents.md", article("Tents", "tents"))]);
    let mut reader = site.reader();
    assert_eq!(reader.list("uri"), [uri("camp-tents")]);
    site.append("Camp/Tents.md", "Pegs.\n");
    let pinned = reader.pin("pegs");
    for (from, to, path) in [
        ("Camp/Tents.md", "Camp/tents.md", "Camp/tents.md"),
        ("Camp", "camp", "camp/tents.md"),
        ("camp/tents.md", "camp/TENTS.md", "camp/TENTS.md"),
    ] {
        change_case(&site, from, to);
        let expected = [format!("{} 2 {path}", uri("camp-tents"))];
        assert_eq!(reader.list("uri version path"), expected);
        assert_eq!(site.reader().list("uri version path"), expected, "after a whole scan");
    }
    drop(reader);
    change_case(&site, "camp/TENTS.md", "camp/Tents.md");
    assert_eq!(site.reader().list("uri path"), [uri("camp-tents camp/Tents.md")]);
    assert!(site.reader().read(&pinned).ends_with("Pegs.\n"));
}

#[test]
fn forget_and_a_rebuild_remove_the_files_that_a_server_is_using() {
    for is_rebuild in [false, true] {
        let site = Site::with(&[("tents.md", "The code is 1234.")]);
        site.reindex();
        site.write("tents.md", "Ask for the code.");
        site.reindex();
        let mut reader = site.reader();
        assert_eq!(reader.found("ask"), ["tents.md"]);
        let mut in_use = files_below(&site.index.join("search"));
        in_use.retain(|file| file.extension().is_some_and(|kind| kind == "store"));
        if is_rebuild {
            fs::write(site.index.join("search/meta.json"), "damaged").unwrap();
            site.reindex();
        } else {
            site.run("forget", &[&uri("tents/versions/1")]).ok();
        }
        assert!(!in_use.is_empty() && !in_use.iter().any(|file| file.exists()), "{in_use:?}");
        site.write("fires.md", "No fires.");
        assert_eq!(sorted(reader.found("ask fires")), ["fires.md", "tents.md"]);
    }
}

#[test]
fn a_file_that_icloud_has_replaced_by_a_stub_is_reported_and_keeps_its_history() {
    let site = Site::with(&[("tents.md", "Pegs."), ("fires.md", "No fires.")]);
    site.reindex();
    site.remove("tents.md");
    for stub in [".tents.md.icloud", ".map.png.icloud"] {
        site.write(stub, "bplist00");
    }
    assert_eq!(site.reader().list("path"), ["fires.md"]);
    assert_eq!(site.problems(), ["tents.md"]);
    assert_mentions(&site.status()["problems"], "only in the cloud");
    site.write("tents.md", "Quite another text.");
    assert_eq!(site.reader().list("uri version"), [uri("fires 1"), uri("tents 2")]);
}

#[test]
fn rules_and_ignore_files_that_are_only_in_the_cloud_open_nothing() {
    for stub in [".pressmark.toml.icloud", "..pressmarkignore.icloud", "..gitignore.icloud"] {
        let site = Site::with(&[("diary.md", "Secret."), (stub, "bplist00")]);
        site.run("list", &[]).fails(1, "only in the cloud");
    }
    for name in [".pressmark.toml.icloud", "Pressmark.toml", "..pressmarkignore.icloud"] {
        let site = Site::with(&[("tents.md", "Pegs."), ("own/diary.md", "Secret.")]);
        site.write(format!("own/{name}"), "bplist00");
        assert_eq!(site.reader().list("path"), ["tents.md"], "{name}");
        assert_eq!(site.problems(), ["own"]);
    }
}

#[test]
fn a_path_of_more_than_260_characters_is_served() {
    let path = "a-folder-with-a-long-name/".repeat(12) + "tents.md";
    let site = Site::with(&[(&path, "Pegs.")]);
    assert_eq!(site.reader().found("pegs"), [path]);
}

#[test]
fn a_name_with_a_replacement_character_is_served() {
    let site = Site::with(&[("caf\u{fffd}.md", "Espresso.")]);
    assert_eq!(site.reader().found("espresso").len(), 1);
}

#[cfg(windows)]
mod windows {
    use std::fs::File;
    use std::io::Write;
    use std::os::windows::fs::OpenOptionsExt;

    use crate::support::*;

    #[test]
    fn the_default_index_does_not_roam_and_no_path_is_printed_with_a_prefix() {
        let site = Site::with(&[("tents.md", "Pegs.")]);
        let home = site.docs.with_file_name("home");
        let verbatim = site.docs.canonicalize().unwrap();
        let printed = run(site.pressmark().args(["setup", "cursor"]).arg(verbatim)).json();
        let arguments = &printed["mcpServers"]["docs"]["args"];
        assert_eq!(arguments[1], site.docs.to_str().unwrap());
        let local = home.join(r"AppData\Local\pressmark");
        assert!(text(&arguments[3]).starts_with(local.to_str().unwrap()), "{printed}");
        assert!(!home.join(r"AppData\Roaming").exists());
    }

    #[test]
    fn a_file_that_its_writer_has_locked_keeps_its_text_until_the_save_ends() {
        let site = Site::with(&[("tents.md", "Pegs.")]);
        let mut reader = site.reader();
        assert_eq!(reader.read(&uri("tents")), "Pegs.");
        let mut file =
            File::options().append(true).share_mode(0).open(site.place("tents.md")).unwrap();
        file.write_all(b" Poles.").unwrap();
        assert_eq!(reader.read(&uri("tents")), "Pegs.");
        drop(file);
        assert_eq!(reader.found("poles"), ["tents.md"]);
    }

    #[test]
    fn a_file_that_is_only_in_the_cloud_is_reported_and_not_read() {
        let site = Site::with(&[("tents.md", "Pegs."), ("fires.md", "No fires.")]);
        let mark = |flag| run(site.isolated("attrib").arg(flag).arg(site.place("tents.md"))).ok();
        mark("+O");
        assert_eq!(site.reader().list("path"), ["fires.md"]);
        assert_mentions(&site.status()["problems"], "only in the cloud");
        mark("-O");
        assert_eq!(site.reader().found("pegs"), ["tents.md"]);
    }

    #[test]
    #[ignore = "needs a folder on a network drive, named by NETWORK_FOLDER"]
    fn a_folder_on_a_network_drive_is_scanned_and_status_says_so() {
        let folder = tempfile::tempdir_in(std::env::var_os("NETWORK_FOLDER").unwrap()).unwrap();
        let site = Site { docs: folder.path().to_owned(), ..Site::new() };
        let mut reader = site.reader();
        assert_eq!(reader.list("path"), NONE);
        assert_mentions(&site.status()["freshness"], "network drive");
    }
}
