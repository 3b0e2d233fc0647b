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
