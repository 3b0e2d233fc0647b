//! Hidden text that reaches a new place by a roundabout way, and public text that only seems to.

use std::fs;
use std::time::{Duration, SystemTime};

use super::*;

const EXCLUDING: &str = "exclude = ['office/']\n[tenants.mill]\npath = '.'\n";

#[test]
#[cfg_attr(windows, ignore = "Windows does not move a store that is in use")]
fn a_running_server_hands_what_patterns_hid_on_to_a_new_index() {
    for (rules, is_rebuilt) in [(RULES, false), (RULES, true), (EXCLUDING, false)] {
        println!("{rules}, rebuilt: {is_rebuilt}");
        let site = mill();
        site.write(CONFIG, rules);
        site.write("office/bonus.md", page("Bonus", "Paid in oats."));
        site.write("office/flour.md", page("Flour", "We grind spelt."));
        let mut reader = site.reader();
        assert_eq!(reader.list("path"), PUBLIC);
        site.rename("office/wages.md", "pay.md");
        site.write("office/bonus.md", "None.\n");
        assert_eq!(reader.list("path"), PUBLIC);
        site.append("pay.md", "And rye.\n");
        assert_eq!(reader.list("path"), PUBLIC);

        fs::rename(&site.index, site.root.path().join("old")).unwrap();
        if is_rebuilt {
            site.reindex();
        }
        site.write("bonus.md", page("Bonus", "Paid in oats."));
        assert_eq!(reader.list("path"), PUBLIC);
        reader.close();
        assert_eq!(site.reader().list("path"), PUBLIC);
        assert_eq!(site.problems(), ["bonus.md", "pay.md"]);
    }
}

#[test]
fn a_hidden_file_that_is_moved_and_edited_at_once_stays_hidden() {
    let moves: [fn(&Site); 2] = [
        |site| {
            site.rename("east/office/wages.md", "west/pay.md");
            site.append("west/pay.md", "And rye.\n");
        },
        // As git does it.
        |site| {
            site.remove("east/office/wages.md");
            site.write("west/wages.md", article("Wages", "wages") + "And rye.\n");
        },
    ];
    let tenants = "[tenants.west]\npath = 'west'\n[tenants.east]\npath = 'east'\n";
    let lists =
        [format!("exclude = ['office/']\n{tenants}"), format!("{tenants}staff_only = ['office/']")];
    for (rules, change) in lists.iter().flat_map(|rules| moves.map(|change| (rules, change))) {
        for is_running in [false, true] {
            println!("{rules}, running: {is_running}");
            let site = Site::with(&[(CONFIG, &**rules), ("west/maps.md", "Maps.")]);
            site.write("east/office/wages.md", article("Wages", "wages"));
            site.reindex();
            let running = is_running.then(|| site.serve(&["--tenant", "west"]));
            change(&site);
            site.write("west/roads.md", "Roads.");
            let mut reader = running.unwrap_or_else(|| site.serve(&["--tenant", "west"]));
            assert_eq!(reader.list("path"), ["maps.md", "roads.md"]);
        }
    }
}

#[test]
fn a_new_file_in_a_renamed_folder_stays_hidden_when_the_old_name_returns() {
    for rules in [RULES, EXCLUDING] {
        let site = mill();
        site.write(CONFIG, rules);
        let mut reader = site.reader();
        assert_eq!(reader.list("path"), PUBLIC);
        site.rename("office", "bureau");
        site.write("bureau/2027/bonus.md", "Bonus.\n");
        site.write("news/bread.md", "Bread.\n");
        assert_eq!(reader.list("path"), PUBLIC);
        site.write("office/keys.md", "Keys.\n");
        assert_eq!(reader.list("path"), ["flour.md", "news/bread.md"]);
        assert_eq!(site.problems(), ["bureau/2027/bonus.md", "bureau/wages.md"]);
    }
}

#[test]
fn a_hidden_snapshot_of_a_public_document_hides_nothing() {
    for rules in [RULES, EXCLUDING] {
        let site = mill();
        site.write(CONFIG, rules);
        site.write("flour.md", article("Flour", "flour"));
        site.reindex();
        let edited = article("Flour", "flour") + "And rye.\n";
        site.write("flour.md", &edited);
        site.write("office/flour-2027.md", &edited);
        let mut reader = site.reader();
        assert_eq!(reader.list("path version"), ["flour.md 2"]);
        site.write("meal.md", &edited);
        assert_eq!(reader.list("path"), ["flour.md", "meal.md"]);

        // Here the hidden text came first.
        site.write("office/next.md", edited.clone() + "And barley.\n");
        assert_eq!(reader.list("path"), ["flour.md", "meal.md"]);
        site.write("flour.md", edited + "And barley.\n");
        assert_eq!(reader.list("path"), ["meal.md"]);
    }
}

#[test]
fn a_lock_that_git_left_long_ago_holds_back_only_a_folder_with_rules() {
    let site = Site::with(&[("flour.md", "Spelt.")]);
    site.git("init");
    let lock = fs::File::create(site.place(".git/index.lock")).unwrap();
    lock.set_modified(SystemTime::now() - Duration::from_secs(86_400)).unwrap();
    assert_eq!(site.reader().list("path"), PUBLIC);

    site.write(CONFIG, "[tenants.docs]\npath = '.'");
    site.write("bread.md", "Rye.");
    assert_eq!(site.reader().list("path"), PUBLIC);
    assert_eq!(site.problems(), ["bread.md"]);
}

#[test]
fn a_repository_that_is_cloned_into_the_folder_waits_for_its_own_rules() {
    let site = mill();
    let mut reader = site.reader();
    for name in ["board", "shop"] {
        site.git(&format!("init {name}"));
        site.write(format!("{name}/.git/index.lock"), "");
        site.write(format!("{name}/notes/plans.md"), name);
    }
    assert_eq!(reader.list("path"), PUBLIC);
    site.write("board/pressmark.toml", "exclude = ['notes/']");
    site.remove("board/.git/index.lock");
    site.remove("shop/.git/index.lock");
    wait_until("the clone to show", || reader.list("path") == ["flour.md", "shop/notes/plans.md"]);
}

#[test]
fn excluded_files_that_are_known_need_no_turn_at_writing() {
    let site = mill();
    site.write(CONFIG, EXCLUDING);
    site.write("office/scan.md", "\0\0\0");
    let lock = site.index.join("write.lock");
    wait_until("an update that takes no lock", || {
        fs::remove_file(&lock).ok();
        site.reindex();
        !lock.exists()
    });
}

#[test]
fn a_move_or_a_copy_in_gits_history_publishes_nothing() {
    for rules in [RULES, EXCLUDING] {
        let site = mill();
        site.write(CONFIG, rules);
        site.write("office/bonus.md", article("Bonus", "bonus"));
        site.write("office/flour.md", page("Flour", "We grind spelt."));
        site.git("init");
        site.commit("2020-01-01");
        site.write("pay.md", secret());
        site.rename("office/bonus.md", "bonus.md");
        site.append("bonus.md", "And oats.\n");
        site.commit("2020-01-02");
        site.run("index", &["--from-git"]).ok();
        assert_eq!(site.reader().list("path"), PUBLIC);
    }
}
