//! Metrics, probes, the log of questions, and what stays out of the server's own log.

use super::*;

#[test]
fn metrics_need_their_own_token_and_name_nobody() {
    let site = site("");
    let token = site.token("rita");
    site.serve_http().at("/metrics").with_token(&token).get().expect(404);
    let mut command = site.command("serve", &["--http", "0"]);
    command.env("PRESSMARK_METRICS_TOKEN", "scraper");
    let server = Server::start(command);
    let mut client = server.client(&token, Era::Modern);
    client.search("high water");
    client.search("zeppelin");
    server.peer("").knock().expect(401);

    for other in ["", &token] {
        server.at("/metrics").with_token(other).get().expect(401);
    }
    let scrape = || server.at("/metrics").with_token("scraper").get().expect(200).text();
    let metrics = scrape();
    for line in [
        "pressmark_ready 1",
        "pressmark_rules_broken 0",
        "pressmark_searches_total 2",
        "pressmark_weak_searches_total 1",
        r#"pressmark_http_requests_total{route="mcp",status="401"} 1"#,
        r#"pressmark_http_request_duration_seconds_bucket{route="mcp",le="+Inf"} 4"#,
    ] {
        assert!(metrics.lines().any(|it| it == line), "no {line} in {metrics}");
    }
    assert!(["rita", "harbour", "tides"].iter().all(|name| !mentions(&metrics, name)));

    site.append(CONFIG, "oops");
    assert_mentions(scrape(), "pressmark_rules_broken 1");
    assert_mentions(server.at("/readyz").get().expect(200).text(), "broken");
    site.write(CONFIG, RULES);
    assert_eq!(server.at("/readyz").get().text(), "ready\n");
}

#[test]
fn authors_learn_what_was_not_found_but_not_who_asked() {
    let site = site("");
    let log = site.index.with_file_name("questions.jsonl");
    let log = log.to_str().unwrap();
    let server = Server::start(site.command("serve", &["--http", "0", "--question-log", log]));
    let token = site.token("rita");
    let mut client = server.client(&token, Era::Modern);
    for query in ["high water", "zeppelin mooring", "Mooring, zeppelin?", &token] {
        client.search(query);
    }
    server.client(&site.token("mia"), Era::Legacy).search("kites");

    let unanswered = |more: &[&str]| run(site.pressmark().args(["unanswered", log]).args(more));
    let questions = unanswered(&["--json", "--tenant", "harbour"]).json()["questions"].take();
    assert_eq!(rows(&questions, "times question"), ["2 zeppelin mooring", "1 [token]"]);
    assert_mentions(unanswered(&[]).ok(), "meadow: kites");
    assert_mentions(unanswered(&["--since", "2999-01-01"]).ok(), "No unanswered");
    assert!(!mentions(std::fs::read_to_string(log).unwrap(), "rita"));
    unanswered(&["missing.jsonl"]).fails(1, "--question-log");
}

#[test]
fn a_pasted_token_stays_out_of_the_servers_log_at_any_level() {
    let site = site("");
    let (token, log) = (site.token("rita"), site.index.with_file_name("stderr"));
    for level in ["", "trace"] {
        let mut command = site.command("serve", &["--user", "rita"]);
        command.env("PRESSMARK_LOG", level).stderr(std::fs::File::create(&log).unwrap());
        let mut client = Client::over_pipes(command, Era::Modern);
        client.assert_refused(&format!("policy://harbour/{token}"));
        client.close();
        let logged = std::fs::read_to_string(&log).unwrap();
        assert!(!logged.contains(&token[4..]), "{logged}");
        assert_eq!(logged.contains("policy://harbour/[token]"), level == "trace", "{logged}");
    }
}
