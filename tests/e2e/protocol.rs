//! The connection itself: handshake, errors, notifications and exit.

use crate::support::*;

fn ferry() -> Site {
    Site::with(&[("ferry.md", page("Ferry", "The ferry leaves at dawn."))])
}

#[test]
fn handshake_names_the_server_the_tenant_and_the_folder() {
    let site = ferry();
    site.write(CONFIG, "[tenants.port]\npath = '.'\ndescription = 'Sailing times'\n");
    for era in ERAS {
        let hello = site.serve_in(era, &[]).hello.take();
        let info = match era {
            Era::Legacy => &hello["serverInfo"],
            Era::Modern => &hello["_meta"]["io.modelcontextprotocol/serverInfo"],
        };
        assert_eq!(info["name"], "pressmark");
        let instructions = text(&hello["instructions"]);
        assert_mentions(&instructions, "Sailing times");
        assert_mentions(&instructions, site.docs.to_str().unwrap());
        assert!(instructions.len() < 2048, "hosts cut longer instructions");
        for capability in ["tools", "prompts", "completions"] {
            assert!(hello["capabilities"][capability].is_object(), "{hello}");
        }
        assert_eq!(hello["capabilities"]["resources"]["subscribe"], true);
        assert_eq!(hello["capabilities"]["resources"]["listChanged"], true);
    }
}

#[test]
fn earlier_protocol_versions_get_the_same_answers_and_refusals() {
    let site = ferry();
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::over_pipes(site.command("serve", &[]), Era::Legacy);
        client.initialize(version);
        assert_eq!(client.hello["protocolVersion"], version);
        assert_eq!(client.result("ping", json!({})), json!({}));
        let result = client.call("search_knowledge", json!({"query": "dawn"}));
        assert_mentions(&result["content"], "The ferry leaves at dawn.");
        client.assert_refused(&uri("tram"));
    }
}

#[test]
fn what_depends_on_the_caller_is_cached_privately() {
    let site = ferry();
    let mut client = site.reader();
    assert_eq!(client.hello["cacheScope"], "private");
    for (method, params) in [
        ("resources/list", json!({})),
        ("resources/read", json!({"uri": "docs://index"})),
        ("resources/read", json!({"uri": uri("ferry")})),
        ("resources/read", json!({"uri": uri("ferry/versions/1")})),
    ] {
        let result = client.result(method, params);
        assert_eq!(result["cacheScope"], "private", "{result}");
        assert!(result["ttlMs"].is_u64(), "{result}");
    }
}

#[test]
fn bad_requests_get_their_error_code_and_the_connection_goes_on() {
    let site = ferry();
    for era in ERAS {
        let mut client = site.serve_in(era, &[]);
        client.assert_error("ferries/list", json!({}), -32601);
        for (method, params) in [
            ("tools/call", json!({"name": "book_ticket", "arguments": {}})),
            ("tools/call", json!({})),
            ("resources/read", json!({})),
            ("resources/read", json!({"uri": 7})),
            ("resources/list", json!({"cursor": "not a cursor"})),
            ("completion/complete", json!({"ref": "ferry"})),
            ("prompts/get", json!({})),
            ("prompts/get", json!({"name": "write_poem"})),
            ("prompts/get", json!({"name": "review_page"})),
            ("prompts/get", json!({"name": "review_page", "arguments": {"slug": "tram"}})),
            ("prompts/get", json!({"name": "answer_from_docs", "arguments": {}})),
        ] {
            client.assert_error(method, params, -32602);
        }
        assert_eq!(client.found("dawn"), ["ferry.md"]);
    }
}

#[test]
fn modern_requests_need_a_known_version_and_capabilities() {
    let site = ferry();
    let mut client = site.reader();
    assert_eq!(client.found("dawn"), ["ferry.md"]);
    let mut meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28"});
    client.assert_error("tools/list", json!({"_meta": meta}), -32602);
    meta["io.modelcontextprotocol/protocolVersion"] = json!("2099-01-01");
    meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
    client.assert_error("tools/list", json!({"_meta": meta}), -32022);
    assert_eq!(client.found("dawn"), ["ferry.md"]);
}

#[test]
fn malformed_lines_get_their_error_code_and_the_connection_goes_on() {
    let lines: [(&[u8], i64); 7] = [
        (b"good morning", -32700),
        (br#"{"jsonrpc": "2.0", "id": 1, "meth"#, -32700),
        (b"\xff\xfe{}", -32700),
        (b"42", -32600),
        (b"[]", -32600),
        (br#"{"ferry": true}"#, -32600),
        (br#"{"jsonrpc": "2.0", "id": 900, "method": 7}"#, -32600),
    ];
    let site = ferry();
    for era in ERAS {
        let mut client = site.serve_in(era, &[]);
        for (line, code) in lines {
            client.write_line(line);
            assert_eq!(client.reply()["error"]["code"], code, "{}", line.escape_ascii());
            assert_eq!(client.found("dawn"), ["ferry.md"]);
        }
    }
}

#[test]
fn requests_sent_together_are_each_answered_once() {
    let site = ferry();
    let mut client = site.reader();
    let ids = [(); 50].map(|()| client.send("resources/read", json!({"uri": uri("ferry")})));
    let replies = ids.map(|_| client.reply());
    for reply in &replies {
        assert_eq!(reply["result"]["contents"][0]["uri"], uri("ferry"));
    }
    assert_eq!(sorted(replies.map(|reply| reply["id"].as_u64().unwrap())), ids);
}

#[test]
fn the_server_exits_when_stdin_ends_at_any_stage() {
    let site = ferry();
    assert_eq!(site.run("serve", &[]).ok(), "");
    for era in ERAS {
        site.serve_in(era, &[]).close();
        let mut listening = site.serve_in(era, &[]);
        listening.subscribe(&[&uri("ferry")]);
        listening.close();
    }
}

#[test]
#[cfg(unix)]
fn stdio_works_over_unix_sockets() {
    let long = page("Log", &"Calm sea, light wind.\n".repeat(30_000));
    let site = Site::with(&[("log.md", &long)]);
    for era in ERAS {
        let mut client = Client::over_sockets(site.command("serve", &[]), era).greeted();
        assert!(client.read(&uri("log")) == long, "larger than a socket's buffer");
        assert_eq!(client.found("wind"), ["log.md"]);
        client.close();
    }
}

#[test]
fn subscribers_hear_of_changes_without_asking() {
    for era in ERAS {
        let site = ferry();
        site.reindex();
        let mut client = site.serve_in(era, &[]);
        let subscription = client.subscribe(&[&uri("ferry")]);
        assert_eq!(client.list("path"), ["ferry.md"]);

        site.write("tram.md", page("Tram", "Every ten minutes."));
        let listed = client.hear(LIST_CHANGED);
        site.append("ferry.md", "It returns at dusk.\n");
        let updated = client.hear(UPDATED);
        assert_eq!(updated["params"]["uri"], uri("ferry"));
        for note in [listed, updated] {
            let meta = &note["params"]["_meta"];
            assert_eq!(meta["io.modelcontextprotocol/subscriptionId"], subscription);
        }
        site.remove("ferry.md");
        assert_eq!(client.hear(UPDATED)["params"]["uri"], uri("ferry"));
    }
}

#[test]
fn changes_to_hidden_documents_are_announced_to_staff_alone() {
    for era in ERAS {
        let site = ferry();
        site.write("wages.md", staff_page("Wages", "Paid monthly."));
        site.reindex();
        let [mut reader, mut staff] = [&[], STAFF].map(|flags| site.serve_in(era, flags));
        for client in [&mut reader, &mut staff] {
            client.subscribe(&[&uri("ferry"), &uri("wages")]);
            client.list("path");
        }

        site.append("wages.md", "Paid weekly from May.\n");
        site.write("rota.md", staff_page("Rota", "Two shifts."));
        assert_eq!(staff.hear(UPDATED)["params"]["uri"], uri("wages"));
        staff.hear(LIST_CHANGED);
        assert_eq!(reader.list("path"), ["ferry.md"]);
        assert_eq!(json!(reader.notifications), json!([]));

        // Had one been on its way, it would arrive before this one.
        site.append("ferry.md", "It returns at dusk.\n");
        assert_eq!(reader.hear(UPDATED)["params"]["uri"], uri("ferry"));
    }
}
