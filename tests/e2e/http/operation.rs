//! Starting, failing and stopping.

use std::net::TcpStream;

use super::*;

#[test]
fn a_caller_on_the_command_line_is_misuse_but_one_in_the_environment_is_ignored() {
    let site = site("");
    for [flag, value] in [["--user", "stan"], ["--role", "staff"], ["--tenant", "harbour"]] {
        site.run("serve", &["--http", "0", flag, value]).fails(2, flag);
    }
    let mut command = site.command("serve", &["--http", "localhost:0"]);
    command.env("PRESSMARK_USER", "stan");
    let server = Server::start(command);
    server.peer("").knock().expect(401);
    assert_eq!(server.client(&site.token("rita"), Era::Modern).list("uri"), [TIDES]);
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let site = site("");
    let server = site.serve_http();
    site.run("serve", &["--http", &server.address]).fails(1, "another address");
    site.run("serve", &["--http", "99999"]).fails(2, "127.0.0.1:8080");
    let inside = site.docs.join("audit.jsonl");
    site.run("serve", &["--http", "0", "--audit-log", inside.to_str().unwrap()])
        .fails(2, "outside");
    for (rules, word) in [
        ("[http]\nburst = 0", "burst"),
        ("[http]\nbrust = 1", "brust"),
        ("[http]\nurl = 'http://docs.example/mcp'", "https"),
        ("[oauth]\nissuer = 'login'", "https"),
        ("[oauth]\nissuer = 'https://login.example'\nscopes = ['a \"b']", "scope"),
    ] {
        site.write(CONFIG, rules.to_owned() + RULES);
        site.run("serve", &["--http", "0"]).fails(1, word);
    }
}

#[test]
fn a_fault_shows_a_remote_caller_no_path() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    let mut client = server.client(&token, Era::Modern);
    client.list("uri");
    let store = site.store();
    store.execute_batch("UPDATE texts SET zstd = x'00'").unwrap();
    let read = client.request("resources/read", json!({"uri": TIDES})).to_string();
    let called = client.tool_error("read_document", json!({"uri": TIDES}));
    store.execute_batch("DROP TABLE tokens").unwrap();
    for message in [read, called, server.peer(&token).knock().expect(503).text()] {
        assert_mentions(&message, "operator");
        assert!(!mentions(&message, "pressmark.db"), "{message}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no SIGTERM")]
fn sigterm_ends_streams_finishes_requests_and_exits_cleanly() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    server.client(&token, Era::Modern).read(TIDES);
    let [mut legacy, modern] = ERAS.map(|era| server.listen(&token, era, &[TIDES]));
    let under_way = Unfinished::admitted(&server, &token);
    server.terminate();
    wait_until("the socket to close", || TcpStream::connect(&server.address).is_err());

    assert_eq!(legacy.next_update(), None);
    assert_eq!(modern.last().unwrap()["result"]["resultType"], "complete");
    assert_mentions(under_way.finish(), TIDES);
    server.expect_clean_exit();
}

#[test]
#[cfg(unix)]
fn a_client_that_hangs_up_is_no_error_in_the_log() {
    let site = site("[http]\nstreams_per_member = 1");
    let (token, server) = (site.token("rita"), site.serve_http());
    let listen = || server.peer(&token).ask("subscriptions/listen", json!({"notifications": {}}));
    for _ in 0..5 {
        wait_until("the last stream to end", || listen().status() == 200);
    }
    server.terminate();
    let log = server.expect_clean_exit().join("\n");
    assert!(!log.contains("ERROR"), "{log}");
}

#[test]
fn among_many_callers_at_once_each_sees_its_own_last_save() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    std::thread::scope(|scope| {
        for (writer, era) in ERAS.into_iter().cycle().take(8).enumerate() {
            let (site, server, token) = (&site, &server, &token);
            scope.spawn(move || {
                let mut client = server.client(token, era);
                for save in 0..10 {
                    let name = format!("log-{writer}-{save}.md");
                    site.write(format!("harbour/{name}"), article(&name, &name));
                    assert!(client.list("path").contains(&name), "{name}");
                }
            });
        }
    });
}
