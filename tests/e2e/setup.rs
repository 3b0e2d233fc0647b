//! `pressmark setup`: what it prints starts a working server, wherever a host runs it.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::support::*;

const RULES: &str = "[tenants.east]\npath = 'east'\nmembers = { ada = 'staff' }\n\
    [tenants.west]\npath = 'west'\nmembers = { ada = 'read_only' }\n";
/// Each format has to quote something in it.
const FOLDER: &str =
    if cfg!(windows) { "Bo's ’döcs’ $HOME `x`" } else { r#"Bo's "döcs" \ $HOME `x`"# };
const NAME: &str = "bo-s-docs-home-x";

fn site() -> Site {
    let mut site = Site::new();
    site.docs.set_file_name(FOLDER);
    site.write(CONFIG, RULES);
    site.write("east/rooms.md", page("Rooms", "Book a room."));
    site.write("east/fines.md", staff_page("Fines", "Waive small fines."));
    site.write("west/maps.md", page("Maps", "Folded."));
    site
}

fn setup(site: &Site, host: &str, flags: &[&str]) -> Command {
    let mut command = site.pressmark();
    command.args(["setup", host, FOLDER]).args(flags);
    command
}

/// One a line, as the system's shell passes them on.
fn arguments_of_claude(site: &Site, command: &str) -> String {
    if cfg!(windows) {
        let claude =
            "[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); function claude { $args }";
        site.write("../add.ps1", format!("\u{feff}{claude}\n{command}"));
        let flags = ["-NoProfile", "-ExecutionPolicy", "Bypass", "-File", "add.ps1"];
        return run(site.isolated("powershell").args(flags)).ok().replace('\r', "");
    }
    let script = format!("claude() {{ printf '%s\\n' \"$@\"; }}\n{command}");
    run(site.isolated("sh").args(["-c", &script])).ok()
}

/// The command and its arguments, as the host reads them from what was printed.
fn words(site: &Site, host: &str, printed: &str) -> Vec<String> {
    let server = |key: &str| serde_json::from_str::<Value>(printed).unwrap()[key][NAME].take();
    let server = match host {
        "claude-code" => {
            let words = arguments_of_claude(site, printed);
            let (own, server) = words.split_once("\n--\n").unwrap();
            assert_eq!(
                own.replace('\n', " "),
                format!("mcp add --transport stdio --scope user {NAME}")
            );
            return server.lines().map(str::to_owned).collect();
        }
        "codex" => toml::from_str::<Value>(printed).unwrap()["mcp_servers"][NAME].take(),
        "vscode" => server("servers"),
        _ => server("mcpServers"),
    };
    assert_eq!(server["type"] == "stdio", matches!(host, "cursor" | "vscode"));
    [&server["command"]].into_iter().chain(items(&server["args"])).map(text).collect()
}

fn assert_serves(site: &Site, host: &str, flags: &str, titles: &str) {
    let output = run(&mut setup(site, host, &flags.split(' ').collect::<Vec<_>>()));
    assert_mentions(&output.stderr, "1 staff-only");
    assert_mentions(&output.stderr, &format!("gets {} document", titles.split(' ').count()));
    assert_eq!(output.stderr.contains("--role staff"), !flags.contains("--user"), "{flags}");
    let words = words(site, host, &output.ok());
    let mut server = Command::new(&words[0]);
    clear_environment(&mut server).args(&words[1..]).current_dir("/");
    let mut client = Client::over_pipes(server, Era::Modern).greeted();
    assert_eq!(client.list("title").join(" "), titles, "{host}");
    assert!(words[4].starts_with(site.docs.parent().unwrap().to_str().unwrap()), "{words:?}");
}

#[test]
fn each_hosts_configuration_serves_the_caller_from_any_directory() {
    let site = site();
    assert_serves(&site, "claude-desktop", "--tenant east", "Rooms");
    assert_serves(&site, "cursor", "--user ada --tenant east", "Fines Rooms");
    assert_serves(&site, "vscode", "--user ada --tenant west", "Maps");
    assert_serves(&site, "codex", "--tenant east --role owner", "Fines Rooms");
}

#[test]
fn the_command_for_claude_code_passes_through_the_shell() {
    assert_serves(&site(), "claude-code", "--tenant east --role staff --index here", "Fines Rooms");
}

#[test]
#[cfg(windows)]
fn the_command_for_claude_code_is_quoted_for_powershell() {
    let printed = run(&mut setup(&site(), "claude-code", &["--tenant", "west"])).ok();
    assert_mentions(&printed, &format!("{NAME} '--' '"));
    assert_mentions(&printed, r"\Bo''s ’’döcs’’ $HOME `x`' --index");
}

#[test]
fn a_server_is_named_after_its_folder() {
    let site = Site::new();
    let long = "The handbook of the harbour and its ferries";
    for (folder, name) in
        [(".", "docs"), (long, "the-handbook-of-the-harbour-and"), ("+", "pressmark")]
    {
        site.write(format!("{folder}/a.md"), "A.");
        let printed =
            run(site.pressmark().args(["setup", "codex", folder]).current_dir(&site.docs)).ok();
        assert!(printed.starts_with(&format!("[mcp_servers.{name}]\n")), "{printed}");
    }
}

#[test]
fn a_program_in_a_package_cache_is_copied_to_where_it_lasts() {
    let site = Site::with(&[
        ("a.md", "Walrus."),
        ("../uv/env/pyvenv.cfg", ""),
        ("../uv/env/CACHEDIR.TAG", ""),
    ]);
    let cache = site.docs.with_file_name("uv");
    let program = cache.join("env").join("bin").join(format!("pressmark{EXE_SUFFIX}"));
    let guard = hold_off_spawns();
    fs::copy(env!("CARGO_BIN_EXE_pressmark"), site.place(&program)).unwrap();
    drop(guard);
    let command = || {
        let printed = run(site.isolated(&program).args(["setup", "cursor", "docs"])).json();
        PathBuf::from(text(&printed["mcpServers"]["docs"]["command"]))
    };
    assert_eq!(real_path(&command()), program, "an installed one stays, so that upgrades apply");

    site.write("../uv/CACHEDIR.TAG", "");
    let copy = command();
    site.write(&copy, "An earlier version.");
    assert_eq!(command(), copy);
    fs::remove_dir_all(cache).unwrap();
    assert_mentions(run(site.isolated(copy).args(["search", "docs", "walrus"])).ok(), "Walrus.");
}

#[test]
fn setup_prints_nothing_that_would_not_start() {
    let site = site();
    run(&mut setup(&site, "emacs", &[])).fails(2, "claude-desktop");
    run(&mut setup(&site, "cursor", &[])).refuses("--tenant");
    run(&mut setup(&site, "cursor", &["--user", "zed"])).refuses("zed");
    run(&mut setup(&site, "cursor", &["--name", "a b"])).fails(2, "letters");
    fs::create_dir(site.root.path().join("${x}")).unwrap();
    run(site.pressmark().args(["setup", "cursor", "${x}"])).fails(1, "rename");
    let named = run(&mut setup(&site, "codex", &["--tenant", "west", "--name", "atlas"])).ok();
    assert!(named.starts_with("[mcp_servers.atlas]\n"), "{named}");
}

#[test]
fn an_empty_folder_gets_a_hint() {
    let site = Site::with(&[("notes.txt", "No Markdown")]);
    assert_mentions(run(site.pressmark().args(["setup", "cursor", "docs"])).stderr, ".mdx files");
    assert_mentions(site.run("status", &[]).ok(), ".mdx files");
}
