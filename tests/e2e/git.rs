//! Folders in git repositories: what git ignores, worktrees, and what is taken from the history.

use crate::support::*;

fn repository(files: &[(&str, &str)], date: &str) -> Site {
    let site = Site::with(files);
    site.git("init --initial-branch main");
    site.commit(date);
    site
}

#[test]
fn ignore_files_match_in_any_letter_case_when_git_says_so() {
    let site = repository(&[(".gitignore", "private/\n"), ("a.md", "A.")], "2020-01-01");
    site.write("Private/pay.md", "Pay.");
    let mut reader = site.reader();
    assert_eq!(reader.list("path"), ["Private/pay.md", "a.md"]);
    site.git("config core.ignoreCase true");
    assert_eq!(reader.list("path"), ["a.md"]);
    site.write("../more-ignores", "a.md\n");
    site.git("config core.excludesFile ../more-ignores");
    assert_eq!(reader.list("path"), NONE);
}

#[test]
fn the_excludes_of_a_worktree_and_of_an_inner_repository_count() {
    let mut site = repository(&[("a.md", "A.")], "2020-01-01");
    site.git("worktree add ../tree");
    site.write(".git/info/exclude", "notes.md\n");
    site.docs.set_file_name("tree");
    site.git("init inner");
    site.write("inner/.git/info/exclude", "todo.md\n");
    for path in ["notes.md", "todo.md", "inner/b.md", "inner/todo.md"] {
        site.write(path, "Text.");
    }
    let mut reader = site.reader();
    assert_eq!(reader.list("path"), ["a.md", "inner/b.md", "todo.md"]);
    site.write("../docs/.git/info/exclude", "a.md\n");
    assert_eq!(reader.list("path"), ["inner/b.md", "notes.md", "todo.md"]);
}

#[test]
fn a_second_worktree_is_left_out() {
    let site = repository(&[("a.md", "A.")], "2020-01-01");
    let mut reader = site.reader();
    assert_eq!(reader.list("path"), ["a.md"]);
    site.git("worktree add copies/b");
    assert_eq!(reader.list("path"), ["a.md"]);
    assert_eq!(site.problems(), NONE);
}

#[test]
fn the_import_reads_the_folders_repository_whatever_a_hook_has_set() {
    let site = repository(&[("a.md", "Ours.")], "2020-01-01");
    let other = repository(&[("a.md", "Theirs.")], "2020-01-01");
    let mut import = site.command("index", &["--from-git"]);
    run(import.env("GIT_DIR", other.docs.join(".git")).env("GIT_WORK_TREE", &site.docs)).ok();
    assert_eq!(site.staff().read(&uri("a/versions/1")), "Ours.");
}

#[test]
fn an_lfs_pointer_is_never_a_documents_text() {
    let pointer = |digit: &str| {
        let name = digit.repeat(64);
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 6\n")
    };
    let site = repository(&[("a.md", &pointer("1")), ("b.md", &pointer("3"))], "2020-01-01");
    site.write("a.md", pointer("2"));
    site.commit("2021-01-01");
    site.write(format!(".git/lfs/objects/22/22/{}", "2".repeat(64)), "Older.");
    site.write("a.md", "Newer.");
    site.run("index", &["--from-git"]).ok();
    let mut staff = site.staff();
    assert_eq!(staff.list("path version"), ["a.md 2"]);
    assert_eq!(staff.read(&uri("a/versions/1")), "Older.");
    assert_mentions(&site.status()["problems"], "git lfs pull");
}

#[test]
fn the_import_takes_each_repository_below_the_folder() {
    let mut site = Site::new();
    let docs = site.docs.clone();
    for (name, years) in [("shop", ["2021", "2023"]), ("works/mill", ["2020", "2022"])] {
        site.docs = docs.join(name);
        for year in years {
            site.write("a.md", format!("The {name} in {year}."));
            site.git("init");
            site.commit(&format!("{year}-01-01"));
        }
    }
    site.docs = docs;
    site.git("init empty");
    site.run("index", &["--from-git"]).ok();
    let mut staff = site.staff();
    assert_eq!(staff.read(&uri("shop-a/versions/1")), "The shop in 2021.");
    let dates = ["2022-01-01T12:00:00Z", "2020-01-01T12:00:00Z"];
    assert_eq!(staff.versions(&uri("works-mill-a"), "changed_at"), dates);
}

/// The paths of the documents that have changed since a day.
fn changed_since(site: &Site, day: &str) -> Vec<String> {
    site.reader().list_where(json!({"changed_since": day}), "path")
}

#[test]
fn a_new_index_dates_unmodified_files_by_their_last_commits() {
    let names = ["old", "edited", "modified", "staged", "moved", "untracked"];
    let mut site = repository(&[("outside.md", "Outside.")], "2019-01-01");
    site.docs.push("guide");
    names.iter().for_each(|name| site.write(format!("{name}.md"), name));
    site.commit("2020-01-01");
    site.write("edited.md", "Edited.");
    site.rename("moved.md", "sub/renamed.md");
    site.remove("untracked.md");
    site.commit("2022-01-01");
    for path in ["modified.md", "staged.md", "untracked.md"] {
        site.write(path, "Changed.");
    }
    site.git("add staged.md");
    site.write("old.md", "old");

    assert_eq!(site.reader().versions(&uri("old"), "changed_at"), ["2020-01-01T12:00:00Z"]);
    let recent = ["modified.md", "staged.md", "untracked.md"];
    assert_eq!(changed_since(&site, "2023-01-01"), recent);
    assert_eq!(changed_since(&site, "2021-01-01"), sorted(recent.into_iter().chain(["edited.md"])));
}

#[test]
fn the_start_of_a_shallow_clone_dates_nothing_and_git_may_be_missing() {
    let mut site = repository(&[("a.md", "A."), ("b.md", "B.")], "2020-01-01");
    for year in ["2021", "2022"] {
        site.write("b.md", year);
        site.commit(&format!("{year}-01-01"));
    }
    site.git(&format!("clone --depth 2 file://{} ../shallow", site.docs.display()));
    site.docs.set_file_name("shallow");
    assert_eq!(changed_since(&site, "2023-01-01"), ["a.md"]);

    site.index.set_file_name("without-git");
    let indexed = run(site.command("index", &[]).env("PATH", "/nowhere"));
    assert_eq!((indexed.code, &*indexed.stderr), (Some(0), ""));
    assert_eq!(changed_since(&site, "2023-01-01"), ["a.md", "b.md"]);
}

#[test]
fn asking_for_dates_runs_no_program_that_the_repository_names() {
    let site =
        repository(&[("a.md", "A."), (".gitattributes", "*.md filter=tidy\n")], "2020-01-01");
    let settings = "[filter \"tidy\"]\nclean = touch ran && cat\n[core]\nfsmonitor = touch ran\n";
    site.append(".git/config", settings);
    site.write("a.tmp", "A.");
    site.rename("a.tmp", "a.md");
    assert_eq!(changed_since(&site, "2021-01-01"), NONE);
    assert!(!site.docs.join("ran").exists());
}
