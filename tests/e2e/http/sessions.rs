//! Sessions and subscriptions.

use ureq::http::Method;

use super::*;

#[test]
fn subscribers_hear_of_saves_in_both_eras() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    for era in ERAS {
        let mut client = server.client(&token, era);
        client.read(TIDES);
        client.subscribe(&[TIDES]);
        site.append("harbour/tides.md", &format!("{era:?} surge.\n"));
        assert_mentions(client.read(TIDES), &format!("{era:?} surge"));
        assert_eq!(client.hear(UPDATED)["params"]["uri"], TIDES);
        client.hear(LIST_CHANGED);
    }
}

#[test]
fn a_session_serves_only_the_member_who_opened_it() {
    let site = site("");
    let token = |tenant| site.token_with(&["--user", "max", "--tenant", tenant]);
    let server = site.serve_http();
    let session = server.open_session(&token("harbour"));
    for stranger in [site.token("stan"), token("meadow")].map(|token| session.with_token(&token)) {
        stranger.knock().expect(404);
        stranger.ask("resources/subscribe", json!({"uri": WAGES})).expect(404);
        stranger.get().expect(404);
        stranger.delete().expect(404);
    }
    let reply = session.with_token(&token("harbour")).knock().expect(200);
    assert_eq!(reply.header("content-type"), "application/json");
    assert_eq!(reply.header("cache-control"), "no-store");

    let mut stream = session.get().expect(200).messages();
    session.delete().expect(204);
    session.knock().expect(404);
    assert_eq!(stream.next_update(), None);
}

#[test]
fn a_members_least_used_session_makes_room() {
    let site = site("[http]\nsessions_per_member = 2");
    let (token, server) = (site.token("rita"), site.serve_http());
    let other = server.open_session(&site.token("stan"));
    let [first, second] = [(); 2].map(|()| server.open_session(&token));
    let [mut others, mut evicted, mut kept] = [&other, &second, &first].map(|session| {
        session.ask("resources/subscribe", json!({"uri": TIDES})).expect(200).json();
        session.get().expect(200).messages()
    });
    server.open_session(&token);
    assert_eq!(evicted.next_update(), None);
    site.append("harbour/tides.md", "A surge.\n");
    assert_eq!([others.next_update().unwrap(), kept.next_update().unwrap()], [TIDES; 2]);
    second.knock().expect(200);
}

#[test]
fn subscriptions_are_bounded() {
    let site = site("[http]\nsubscriptions = 1");
    let (token, server) = (site.token("stan"), site.serve_http());
    let mut legacy = server.client(&token, Era::Legacy);
    legacy.result("resources/subscribe", json!({"uri": TIDES}));
    legacy.assert_error("resources/subscribe", json!({"uri": WAGES}), -32602);
    legacy.result("resources/unsubscribe", json!({"uri": TIDES}));
    legacy.result("resources/subscribe", json!({"uri": WAGES}));

    let filter = json!({"notifications": {"resourceSubscriptions": [TIDES, WAGES]}});
    let answer = server.peer(&token).ask("subscriptions/listen", filter).json();
    assert_eq!(answer["params"]["notifications"]["resourceSubscriptions"], json!([TIDES]));
}

#[test]
fn malformed_messages_get_the_same_errors_as_over_stdio() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    let session = server.open_session(&token);
    for (body, code) in [("{", -32700), ("[]", -32600), (r#"{"id": 1}"#, -32600)] {
        assert_eq!(session.send(Method::POST, body).expect(400).json()["error"]["code"], code);
    }
    assert_eq!(session.ask("resources/list", json!({"cursor": 7})).json()["error"]["code"], -32602);
    let sessionless = r#"{"jsonrpc": "2.0", "id": 1, "method": "ping"}"#;
    server.peer(&token).send(Method::POST, sessionless).expect(400);
    session.send(Method::PUT, "").expect(405);
    session.knock().expect(200);
}
