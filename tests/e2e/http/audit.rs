//! The audit log.

use super::*;

pub fn lines(site: &Site) -> Vec<Value> {
    let log = std::fs::read_to_string(site.index.join("audit.jsonl")).unwrap();
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn it_says_who_saw_which_version_by_any_door_and_who_was_refused() {
    let site = site("");
    // A `read_only` member compares only versions that stood for a day.
    let first = std::fs::File::open(site.place("harbour/tides.md")).unwrap();
    first.set_modified(std::time::UNIX_EPOCH).unwrap();
    site.reindex();
    site.append("harbour/tides.md", "A surge.\n");
    let (token, server) = (site.token("rita"), site.serve_http());
    let mut client = server.client(&token, Era::Legacy);
    client.read(&format!("{TIDES}/versions/1"));
    client.search("surge");
    client.tool("read_document", json!({"uri": "tides"}));
    client.tool("document_history", json!({"uri": TIDES}));
    client.result("prompts/get", json!({"name": "review_page", "arguments": {"slug": "tides"}}));
    client.assert_refused(WAGES);
    client.tool_error("read_document", json!({"uri": WAGES}));
    server.peer("").knock().expect(401);

    let lines = lines(&site);
    let id = site.token_command("list", &["--json"]).json()["tokens"][0]["id"].take();
    for line in &lines[..7] {
        assert_eq!(
            json!([line["user"], line["tenant"], line["via"]]),
            json!(["rita", "harbour", id])
        );
        text(&line["time"]).parse::<jiff::Timestamp>().unwrap();
    }
    for (line, versions) in lines.iter().zip(["1", "2", "2", "2 1", "2"]) {
        assert_eq!(rows(&line["shown"], "version").join(" "), versions, "{line}");
        assert_mentions(&line["shown"][0]["uri"], TIDES);
    }
    for line in &lines[5..7] {
        assert_eq!((&line["uri"], line.get("shown")), (&json!(WAGES), None));
        assert_mentions(&line["refused"], "not found");
    }
    assert_eq!(lines[7]["status"], 401);
    assert!(!mentions(json!(lines), "surge"), "queries and texts stay out");
}

#[test]
fn a_callers_text_stays_one_short_line_and_no_token_gets_in() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    let mut client = server.client(&token, Era::Legacy);
    for uri in ["x\"}\n{\"user\":\"stan\u{1b}\u{9b}", &"long".repeat(50_000), &token] {
        client.assert_refused(uri);
    }
    server.peer(&format!("{token}0")).knock().expect(401);
    let log = std::fs::read_to_string(site.index.join("audit.jsonl")).unwrap();
    assert_eq!(rows(&json!(lines(&site)), "user"), ["rita", "rita", "rita", "null"]);
    assert!(log.len() < 2000 && !log.contains(['\u{1b}', '\u{9b}']), "{log}");
    assert!(!log.contains(&token[4..20]), "{log}");
}

#[test]
#[cfg(target_os = "linux")]
fn what_cannot_be_recorded_is_not_served() {
    let site = site("");
    let server = Server::start(site.command("serve", &["--http", "0", "--audit-log", "/dev/full"]));
    let mut client = server.client(&site.token("rita"), Era::Modern);
    client.assert_error("resources/read", json!({"uri": TIDES}), -32603);
}

#[test]
fn each_line_names_the_token_of_its_own_request() {
    let site = site("");
    site.write(CONFIG, RULES.replace("rita", "JoeyJones"));
    let (old, server) = (site.token("JoeyJones"), site.serve_http());
    let session = server.open_session(&old);
    let new = site.token("JoeyJones");
    let ids = rows(&site.token_command("list", &["--json"]).json()["tokens"], "id");
    site.token_command("revoke", &[&old]).ok();
    session.knock().expect(401);
    session.with_token(&new).ask("resources/subscribe", json!({"uri": TIDES})).json();
    let lines = json!(lines(&site));
    assert_eq!(rows(&lines, "user"), ["null", "JoeyJones"]);
    assert_eq!(sorted(rows(&lines, "via")), sorted(ids));
}
