//! What particular hosts and older clients need.

use ureq::http::Method;

use super::*;

fn request(id: Value, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

#[test]
fn chatgpt_alone_gets_search_and_fetch() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    let call = |name, arguments| json!({"name": name, "arguments": arguments});
    let other = server.peer(&token);
    assert_eq!(items(&other.knock().json()["result"]["tools"]).len(), 4);
    let unknown = other.ask("tools/call", call("search", json!({"query": "noon"}))).json();
    assert_eq!(unknown["error"]["code"], -32602);

    let by_url = server.at("/mcp?tools=research").with_token(&token);
    for chatgpt in [by_url, server.open_session(&token).with("user-agent", "openai-mcp/1.0.0")] {
        assert_eq!(
            rows(&chatgpt.knock().json()["result"]["tools"], "name")[4..],
            ["search", "fetch"]
        );
        let ask = |name, arguments| chatgpt.ask("tools/call", call(name, arguments)).json();
        let both_forms = |mut reply: Value| {
            let parsed: Value =
                serde_json::from_str(&text(&reply["result"]["content"][0]["text"])).unwrap();
            assert_eq!(parsed, reply["result"]["structuredContent"].take());
            parsed
        };
        let found = both_forms(ask("search", json!({"query": "noon Fridays"})))["results"].take();
        assert_eq!(rows(&found, "title"), ["Tides"]);
        let fetched = both_forms(ask("fetch", json!({"id": found[0]["id"]})));
        assert_eq!(fetched["text"], page("Tides", "High water is at noon."));
        assert_mentions(&fetched["url"], "harbour/tides/versions/1-");
        assert_eq!(ask("fetch", json!({"id": WAGES}))["result"]["isError"], true);

        let query = json!({"query": "noon parking permit refund deadline"});
        let own = ask("search_knowledge", query.clone())["result"]["structuredContent"].take();
        let alias = both_forms(ask("search", query));
        assert!(alias["weak"] == true && alias["notice"].is_string(), "{alias}");
        assert_eq!(alias["notice"], own["notice"]);
    }
}

#[test]
fn a_session_goes_on_after_a_restart_for_its_own_member_alone() {
    let site = site("");
    let (token, first) = (site.token("rita"), site.serve_http());
    let id = first.open_session(&token).header("mcp-session-id").to_owned();
    drop(first);

    let server = site.serve_http();
    let session = server.peer(&token).with("mcp-session-id", &id);
    session.with_token(&site.token("stan")).knock().expect(404);
    session.with("mcp-session-id", "made.up").knock().expect(404);
    assert_mentions(session.ask("resources/read", json!({"uri": TIDES})).json(), "noon");
    let mut stream = session.get().expect(200).messages();
    session.ask("resources/subscribe", json!({"uri": TIDES})).expect(200).json();
    site.append("harbour/tides.md", "A surge.\n");
    assert_eq!(stream.next_update().unwrap(), TIDES);
    session.delete().expect(204);
    session.knock().expect(404);
}

#[test]
fn a_client_may_accept_anything() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    for peer in [server.peer(&token), server.open_session(&token)] {
        peer.with("accept", "*/*").knock().expect(200);
        peer.with("accept", "text/html").knock().expect(406);
    }
}

#[test]
fn listed_origins_get_cors_headers_and_others_none() {
    let site = site("[http]\norigins = ['https://app.example']");
    let (token, server) = (site.token("rita"), site.serve_http());
    let preflight = server.at("/mcp").with("access-control-request-headers", "authorization");
    for (origin, allowed) in
        [("https://app.example", "https://app.example"), ("https://b.example", "")]
    {
        let replies = [
            preflight.with("origin", origin).send(Method::OPTIONS, ""),
            server.peer("").with("origin", origin).knock(),
            server.peer(&token).with("origin", origin).knock(),
        ];
        for (reply, status) in replies.iter().zip([204, 401, 200]) {
            assert_eq!(reply.status(), if allowed.is_empty() { 403 } else { status });
            assert_eq!(reply.header("access-control-allow-origin"), allowed);
            assert_eq!(reply.header("access-control-allow-credentials"), "");
        }
        let may_send_token = replies[0].header("access-control-allow-headers") == "authorization";
        let may_read = mentions(replies[1].header("access-control-expose-headers"), "authenticate");
        assert_eq!([may_send_token, may_read], [!allowed.is_empty(); 2]);
    }
}

fn batch() -> String {
    json!([
        request(json!(1), "resources/read", json!({"uri": TIDES})),
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        request(json!("b"), "resources/subscribe", json!({"uri": TIDES})),
        request(json!(3), "resources/read", json!({"uri": WAGES})),
        7,
    ])
    .to_string()
}

#[track_caller]
fn assert_answers_batch(answers: &Value) {
    assert_eq!(rows(answers, "id"), ["1", "b", "3", "null"]);
    assert_mentions(&answers[0]["result"], "noon");
    assert_eq!([2, 3].map(|at| text(&answers[at]["error"]["code"])), ["-32602", "-32600"]);
}

#[test]
fn batches_are_answered_in_the_one_protocol_that_has_them() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    let session = server.open_session(&token);
    let reply = session.send(Method::POST, &batch()).expect(200).text();
    assert_answers_batch(&serde_json::from_str(&reply).unwrap());
    let notification = r#"[{"jsonrpc": "2.0", "method": "notifications/initialized"}]"#;
    session.send(Method::POST, notification).expect(202);
    session.send(Method::POST, &json!(vec![7; 51]).to_string()).expect(400);
    session.with("mcp-protocol-version", "2025-06-18").send(Method::POST, &batch()).expect(400);

    let mut command = site.command("serve", &["--user", "rita"]);
    let client = json!({"name": "e2e", "version": "1"});
    let hello = json!({"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": client});
    let input = site.index.with_file_name("input");
    std::fs::write(&input, format!("{}\n{}\n", request(json!(0), "initialize", hello), batch()))
        .unwrap();
    let output = spawn(
        command.stdin(std::fs::File::open(input).unwrap()).stdout(std::process::Stdio::piped()),
    );
    let output = String::from_utf8(output.wait_with_output().unwrap().stdout).unwrap();
    assert_answers_batch(&serde_json::from_str(output.lines().last().unwrap()).unwrap());
}

#[test]
fn a_null_id_is_refused_in_each_protocols_own_form() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    let (session, line) = (server.open_session(&token), request(json!(null), "ping", json!({})));
    for (version, id) in [("2025-06-18", Some(&Value::Null)), ("2025-11-25", None)] {
        let mut stdio = Client::over_pipes(site.command("serve", &["--user", "rita"]), Era::Legacy);
        stdio.initialize(version);
        stdio.write_line(line.to_string());
        let http =
            session.with("mcp-protocol-version", version).send(Method::POST, &line.to_string());
        for reply in [stdio.reply(), http.expect(400).json()] {
            assert_eq!((reply.get("id"), &reply["error"]["code"]), (id, &json!(-32600)));
        }
    }
}

#[test]
fn setup_prints_how_each_host_reaches_a_remote_server() {
    let site = site("");
    let url = "https://docs.example/mcp";
    let setup = |host, more: &[&str]| run(site.pressmark().args(["setup", host]).args(more));
    assert_eq!(setup("chatgpt", &[url]).ok(), format!("{url}?tools=research\n"));
    for host in ["claude-ai", "claude-desktop", "copilot"] {
        assert_eq!(setup(host, &["https://docs.example"]).ok(), format!("{url}\n"));
        setup(host, &[url, "--with-token"]).fails(2, "identity provider");
    }
    assert_eq!(
        setup("vscode", &[url]).json()["servers"]["pressmark"],
        json!({"type": "http", "url": url})
    );
    for host in ["claude-code", "cursor", "vscode", "codex"] {
        let printed = setup(host, &[url, "--with-token"]).ok();
        assert!(printed.contains(url) && printed.contains("PRESSMARK_TOKEN"), "{printed}");
    }
    setup("chatgpt", &[site.docs.to_str().unwrap()]).fails(2, "--http");
    setup("cursor", &["http://docs.example/mcp"]).fails(2, "https");
}
