//! The command line: output, exit codes and messages.

use crate::support::*;

const LOANS: &str = "---\ntags: [desk]\n---\n# Loans\n\n## Length\n\nBorrow a book for a month.\n";

fn library() -> Site {
    let site = Site::with(&[("rules/loans.md", LOANS)]);
    site.write("rooms.md", page("Rooms", "Book a room at the desk."));
    site.write("fines.md", staff_page("Fines", "Waive small fines."));
    site
}

#[test]
fn help_names_every_command_and_misuse_exits_2() {
    let site = library();
    let help = run(site.pressmark().arg("--help")).ok();
    for name in "serve setup browse index search read history status forget eval".split(' ') {
        assert_mentions(&help, name);
        assert_mentions(run(site.pressmark().args([name, "--help"])).ok(), "--index");
    }
    assert_mentions(run(site.pressmark().arg("--version")).ok(), env!("CARGO_PKG_VERSION"));
    run(&mut site.pressmark()).fails(2, "usage");
    for (name, args, word) in [
        ("shelve", &[][..], "shelve"),
        ("search", &[], "query"),
        ("search", &["book", "--loud"], "--loud"),
        ("search", &["book", "--role", "admin"], "read_only"),
        ("search", &["book", "--limit", "some"], "--limit"),
        ("serve", &["--user", "ada", "--role", "staff"], "--role"),
    ] {
        site.run(name, args).fails(2, word);
    }
}

#[test]
fn help_shows_only_the_flags_that_a_command_acts_on() {
    let site = library();
    let shared = ["--follow-links", "--semantic", "--rerank", "--model", "--role"];
    for (commands, expected) in [
        ("serve, setup, browse, search, eval", &shared[..]),
        ("index, status", &shared[..4]),
        ("list, read, history", &["--follow-links", "--role"]),
        ("forget", &["--follow-links"]),
        ("backup, token create, token list, token revoke, unanswered, completions", &[]),
    ] {
        for command in commands.split(", ") {
            let help = run(site.pressmark().args(command.split(' ')).arg("--help")).ok();
            let shown: Vec<_> = shared.into_iter().filter(|flag| help.contains(flag)).collect();
            assert_eq!(shown, expected, "{command}");
        }
    }
    // A script may still give every command the same flags.
    assert_mentions(site.run("list", &["--semantic"]).ok(), "rooms.md");
}

#[test]
fn index_counts_the_problems_that_status_lists() {
    let site = library();
    assert!(!mentions(site.run("index", &[]).ok(), "problem"));
    site.write("links.md", "See [maps](atlas.md) and [fines](fines.md).\n");
    assert_mentions(site.run("index", &[]).ok(), "Problems: 2.");
    site.write("maps.md", "---\nnote: a: b\n---\nFolded.\n");
    assert_mentions(site.run("index", &[]).ok(), "Problems: 3.");
    assert_eq!(items(&site.status()["problems"]).len(), 3);

    // It checks no links in a large folder, and so gives no number that would be too low.
    site.write("large.md", format!("<!-- {} -->\n", "x".repeat(5_000_000)));
    let printed = site.run("index", &[]).ok();
    assert_mentions(&printed, "There are problems. The links were not checked.");
    assert!(!printed.contains("Problems:"), "{printed}");
}

#[test]
fn failures_exit_1_and_name_the_cause() {
    let mut site = library();
    for address in [uri("maps"), uri("fines"), uri("rooms/versions/2")] {
        site.run("read", &[&address]).fails(1, &address);
    }
    site.run("history", &[&uri("fines")]).fails(1, "fines");
    site.run("eval", &["absent.jsonl"]).fails(1, "absent.jsonl");
    site.docs.set_file_name("misspelt");
    for name in ["serve", "index", "status"] {
        site.run(name, &[]).fails(1, "misspelt");
    }
}

#[test]
fn an_unknown_or_ambiguous_caller_is_told_what_to_add() {
    let site = Site::with(&[("east/a.md", "East."), ("west/a.md", "West.")]);
    let east = "[tenants.east]\npath = 'east'\nmembers = { ada = 'staff', bo = 'staff' }\n";
    let west = "[tenants.west]\npath = 'west'\nmembers = { ada = 'owner' }\n";
    site.write(CONFIG, [east, west].concat());
    for (flags, word) in [
        (&[][..], "--tenant"),
        (&["--user", "ada"], "--tenant"),
        (&["--user", "zed"], "zed"),
        (&["--tenant", "north"], "north"),
        (&["--user", "bo", "--tenant", "west"], "west"),
    ] {
        site.run("serve", flags).refuses(word);
    }
    assert_eq!(site.status()["documents"], 2, "status covers every tenant");
    let mut read = site.command("read", &["policy://east/a"]);
    assert_eq!(run(read.env("PRESSMARK_USER", "bo")).ok().trim_end(), "East.");
}

#[test]
fn search_prints_matches_and_its_json_is_the_tools_result() {
    let site = library();
    let printed = site.run("search", &["borrow"]).ok();
    for part in ["Loans", "Borrow a book for a month.", &uri("rules-loans")] {
        assert_mentions(&printed, part);
    }
    let by_tool = site.reader().tool("search_knowledge", json!({"query": "book"}));
    assert_eq!(site.run("search", &["book", "--json"]).json(), by_tool);
    for (args, expected) in [
        ("book --folder rules", "rules/loans.md"),
        ("book --where tags=desk", "rules/loans.md"),
        ("book --where tags=desk --where kind=memo", ""),
        ("book --changed-since 2999-01-01", ""),
        ("book --changed-since 2001-01-01 --limit 1", &text(&by_tool["matches"][0]["path"])),
        ("waive", ""),
        ("waive --role staff", "fines.md"),
    ] {
        let args: Vec<_> = args.split(' ').chain(["--json"]).collect();
        let matches = site.run("search", &args).json()["matches"].take();
        assert_eq!(rows(&matches, "path").join(" "), expected, "{args:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn only_a_terminal_gets_colour_and_a_document_cannot_steer_it() {
    let site = library();
    site.write("odd\x1b[2J.md", "---\ntitle: \"Odd\\e[2J\"\n---\nWe lend maps. [a](\x1b[2J.md)\n");
    site.append("rooms.md", "Or \x1b[2J not.\n");
    let on_terminal = |arguments: &str, no_color: &str| {
        let mut script = site.isolated("script");
        script.envs([
            ("TERM", "xterm"),
            ("NO_COLOR", no_color),
            ("BIN", env!("CARGO_BIN_EXE_pressmark")),
        ]);
        run(script.args(["-qec", &format!("\"$BIN\" {arguments}"), "/dev/null"])).ok()
    };
    assert_mentions(
        on_terminal("search docs borrowing", ""),
        "\x1b[1m\x1b[31mBorrow\x1b[0m a book",
    );
    site.append("rooms.md", "Ask \x1b[2J first.\n");
    for arguments in ["search docs lend", "history docs rooms", "status docs"] {
        let shown = on_terminal(arguments, "");
        assert!(shown.contains("\x1b[1m") && !shown.contains("\x1b[2J"), "{shown:?}");
        assert!(!on_terminal(arguments, "1").contains('\x1b'));
    }
    assert!(!on_terminal("search docs lend --json", "").contains('\x1b'));
    let mut piped = site.command("search", &["lend"]);
    assert!(!run(piped.envs([("TERM", "xterm"), ("CLICOLOR_FORCE", "1")])).ok().contains('\x1b'));
}

#[test]
#[cfg_attr(windows, ignore = "needs bash")]
fn completions_complete_commands_in_bash() {
    let site = library();
    let script = run(site.pressmark().args(["completions", "bash"])).ok();
    let ask = "COMP_WORDS=(pressmark bro); COMP_CWORD=1; _pressmark pressmark bro pressmark; echo $COMPREPLY";
    assert_eq!(
        run(site.isolated("bash").args(["-c", &format!("{script}\n{ask}")])).ok(),
        "browse\n"
    );
    run(site.pressmark().args(["completions", "csh"])).fails(2, "zsh");
}

#[test]
fn read_and_history_see_the_latest_save_with_no_index_command() {
    let (site, loans) = (library(), uri("rules-loans"));
    for period in ["month", "week", "day"] {
        site.write("rules/loans.md", LOANS.replace("month", period));
        assert_eq!(site.run("read", &[&loans]).ok(), LOANS.replace("month", period));
    }
    let section = site.run("read", &[&format!("{loans}/versions/2/sections/length")]).ok();
    assert_eq!(section.trim_end(), "## Length\n\nBorrow a book for a week.");
    let printed = site.run("history", &[&loans, "--from", "1", "--to", "2"]).ok();
    assert_mentions(printed, "-Borrow a book for a month.\n+Borrow a book for a week.");
    let by_tool = site.reader().tool("document_history", json!({"uri": loans}));
    assert_eq!(site.run("history", &[&loans, "--json"]).json(), by_tool);
}

#[test]
fn index_and_status_say_where_the_staff_documents_went() {
    let site = library();
    for name in ["index", "status"] {
        let output = site.run(name, &[]);
        assert_mentions(format!("{}{}", output.stdout, output.stderr), "--role staff");
        output.ok();
    }
    assert_mentions(site.run("status", &[]).ok(), site.index.to_str().unwrap());
    assert_eq!(rows(&json!([site.status()]), "documents staff_only problems"), ["3 1 []"]);
}

#[test]
fn status_names_a_problem_with_its_line_and_fails_only_when_strict() {
    let site = library();
    site.run("status", &["--strict"]).ok();
    site.write("maps.md", "---\ntitle: Maps\nshelf: 9\nnote: a: b\n---\nFolded.\n");
    assert_mentions(site.run("status", &[]).ok(), "maps.md");
    assert_mentions(&site.status()["problems"][0]["message"], "line 4");
    assert_eq!(site.run("status", &["--strict"]).code, Some(1));
    site.write("maps.md", "Folded.\n");
    site.run("status", &["--strict"]).ok();
}

#[test]
fn the_default_index_is_private_and_the_same_from_any_working_directory() {
    let site = library();
    let before = files_below(&site.docs);
    run(site.pressmark().args(["index", "docs/"])).ok();
    run(site.pressmark().args(["index", "."]).current_dir(&site.docs)).ok();
    run(site.pressmark().arg("index").arg(&site.docs).current_dir("/")).ok();
    let mut stores = files_below(&site.root.path().join("home"));
    stores.retain(|path| path.ends_with("pressmark.db"));
    assert_eq!(stores.len(), 1, "{stores:?}");
    assert_private(stores[0].parent().unwrap());
    assert_eq!(files_below(&site.docs), before);

    run(site.pressmark().args(["index", "docs"]).env("PRESSMARK_INDEX", &site.index)).ok();
    assert!(site.index.join("pressmark.db").is_file());
}

#[test]
fn an_index_inside_the_folder_is_refused_before_anything_is_written() {
    let mut site = library();
    site.index = site.docs.join("cache");
    site.run("index", &[]).refuses("index");
    assert!(!site.index.exists());
}

#[test]
fn eval_scores_the_questions_and_names_the_misses() {
    let site = library();
    let question = |id, query| {
        let relevant = json!({"rules/loans.md": 1});
        json!({"id": id, "query": query, "relevant": relevant, "answers": ["a month"]})
    };
    let questions = format!("{}\n{}\n", question("hit", "borrow"), question("miss", "room"));
    site.write("../questions.jsonl", questions);
    let report = site.run("eval", &["questions.jsonl", "--json"]).json();
    assert_eq!(rows(&json!([report]), "questions ndcg_at_10 answer_at_3"), ["2 0.5 0.5"]);
    assert_eq!(rows(&report["misses"], "id query"), ["miss room"]);
    assert_mentions(&report["misses"][0]["expected"], "rules/loans.md");
    assert_mentions(&report["misses"][0]["found"], "rooms.md");

    site.append("../questions.jsonl", "not JSON\n");
    site.run("eval", &["questions.jsonl"]).fails(1, "line 3");
}
