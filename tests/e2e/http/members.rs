//! Changes to members and tokens act on the next request, and on open streams.

use super::*;

#[test]
fn instructions_are_the_callers_own_and_name_no_folder() {
    let site = site("");
    let server = site.serve_http();
    for era in ERAS {
        for (user, own, foreign) in [("rita", "Boats", "Grass"), ("mia", "Grass", "Boats")] {
            let hello = server.client(&site.token(user), era).hello.take();
            assert_mentions(&hello["instructions"], own);
            assert!(!mentions(&hello, foreign) && !mentions(&hello, site.docs.to_str().unwrap()));
            assert_ne!(hello["cacheScope"], "public");
        }
    }
}

#[test]
fn a_lowered_role_acts_on_the_next_request_and_on_open_streams() {
    for era in ERAS {
        let site = site("");
        let (token, server) = (site.token("stan"), site.serve_http());
        let mut client = server.client(&token, era);
        client.read(WAGES);
        let mut stream = server.listen(&token, era, &[WAGES, TIDES]);

        site.write(CONFIG, RULES.replace("stan = 'staff'", "stan = 'read_only'"));
        client.assert_refused(WAGES);
        assert_eq!(stream.next_update().unwrap(), WAGES, "it has gone from this caller's view");
        site.append("harbour/wages.md", "A rise.\n");
        client.assert_refused(WAGES);
        site.append("harbour/tides.md", "A surge.\n");
        assert_eq!(stream.next_update().unwrap(), TIDES);
    }
}

#[test]
fn a_stream_says_no_more_once_its_token_is_revoked_or_its_member_removed() {
    let withdrawals: [fn(&Site); 2] = [
        |site| drop(site.token_command("revoke", &["--user", "rita"]).ok()),
        |site| site.write(CONFIG, RULES.replace("rita", "nina")),
    ];
    for (era, withdraw) in ERAS.into_iter().flat_map(|era| withdrawals.map(|it| (era, it))) {
        let site = site("");
        let (token, server) = (site.token("rita"), site.serve_http());
        server.client(&token, era).read(TIDES);
        let mut stream = server.listen(&token, era, &[TIDES]);
        site.append("harbour/tides.md", "A surge.\n");
        assert_eq!(stream.next_update().unwrap(), TIDES);

        withdraw(&site);
        server.peer(&token).knock().expect(401);
        site.append("harbour/tides.md", "Another.\n");
        assert_eq!(stream.next_update(), None);
    }
}

#[test]
fn a_quiet_stream_ends_when_its_token_expires() {
    let site = site("");
    let server = site.serve_http();
    let token = site.token_with(&["--user", "rita", "--expires", "5s"]);
    for mut stream in ERAS.map(|era| server.listen(&token, era, &[])) {
        assert_eq!(stream.next_update(), None);
    }
    assert_mentions(server.peer(&token).knock().expect(401).text(), "expired");
}

#[test]
fn a_removed_members_token_never_serves_a_namesake() {
    let site = site("");
    let (rita, stan) = (site.token("rita"), site.token("stan"));
    site.write(CONFIG, RULES.replace("stan", "sten"));
    site.reindex();
    site.write(CONFIG, RULES);
    let server = site.serve_http();
    site.write(CONFIG, RULES.replace("rita", "nina"));
    server.peer(&rita).knock().expect(401);
    site.write(CONFIG, RULES);

    server.peer(&rita).knock().expect(401);
    server.peer(&stan).knock().expect(401);
    server.peer(&site.token("rita")).knock().expect(200);
}

#[test]
fn a_token_stays_in_its_tenant() {
    let site = site("");
    let [harbour, meadow] =
        ["harbour", "meadow"].map(|tenant| site.token_with(&["--user", "max", "--tenant", tenant]));
    let server = site.serve_http();
    site.write(CONFIG, RULES.replace(", max = 'staff'", ""));
    server.peer(&harbour).knock().expect(401);
    assert_eq!(server.client(&meadow, Era::Modern).list("path"), ["picnics.md"]);
}

#[test]
fn tokens_and_sessions_follow_a_tenant_to_a_new_name_and_a_new_folder() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    let mut clients = ERAS.map(|era| server.client(&token, era));
    clients[0].read(TIDES);
    let renamed = RULES.replace("tenants.harbour]", "tenants.port]\nformerly = ['harbour']");
    site.write(CONFIG, &renamed);
    for client in &mut clients {
        assert_eq!(client.list("uri"), ["policy://port/tides"]);
        assert_mentions(client.read(TIDES), "noon");
    }
    site.rename("harbour", "quay");
    site.write(CONFIG, renamed.replace("'harbour'", "'quay'"));
    for client in &mut clients {
        assert_eq!(client.list("uri"), ["policy://port/tides"]);
    }
}

#[test]
fn a_token_stays_with_its_tenants_name_when_another_tenant_takes_the_folder() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    site.write("quay/berths.md", page("Berths", "All are taken."));
    site.write(CONFIG, RULES.replace("'harbour'", "'quay'") + "[tenants.old]\npath = 'harbour'");
    assert_eq!(server.client(&token, Era::Modern).list("uri"), ["policy://harbour/berths"]);
}

#[test]
fn a_tenant_that_comes_back_does_not_get_its_tokens_back() {
    let site = site("");
    let (token, server) = (site.token("mia"), site.serve_http());
    site.write(CONFIG, RULES.split("[tenants.meadow]").next().unwrap());
    server.peer(&token).knock().expect(401);
    site.write(CONFIG, RULES);
    server.peer(&token).knock().expect(401);
}

#[test]
fn breaking_the_rules_undoes_no_change_that_indexing_has_not_reached() {
    let site = site("");
    let (token, server) = (site.token("stan"), site.serve_http());
    let mut client = server.client(&token, Era::Modern);
    client.read(WAGES);
    let writing = std::fs::File::create(site.index.join("write.lock")).unwrap();
    writing.lock().unwrap();
    site.append("harbour/tides.md", "A surge.\n");
    site.write(CONFIG, RULES.replace("stan = 'staff'", "stan = 'read_only'"));
    server.peer(&token).ask("tools/list", json!({})).expect(200);
    site.append(CONFIG, "oops");
    server.peer(&token).ask("tools/list", json!({})).expect(200);
    drop(writing);
    client.assert_refused(WAGES);
    assert_mentions(client.read(TIDES), "surge");
}

#[test]
fn a_removed_members_subscriptions_never_pass_to_a_namesake() {
    let site = site("[http]\nsubscriptions = 1");
    let (rules, server) = ("[http]\nsubscriptions = 1".to_owned() + RULES, site.serve_http());
    let session = server.open_session(&site.token("stan"));
    session.ask("resources/subscribe", json!({"uri": WAGES})).expect(200).json();
    wait_until("the session to start afresh", || {
        site.write(CONFIG, rules.replace("stan", "sten"));
        site.reindex();
        site.write(CONFIG, &rules);
        let namesake = session.with_token(&site.token("stan"));
        namesake.ask("resources/subscribe", json!({"uri": TIDES})).json()["error"].is_null()
    });
}

#[test]
fn broken_rules_cost_nobody_a_token() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    let mut client = server.client(&token, Era::Modern);
    client.read(TIDES);
    for rules in ["", "[tenants", RULES] {
        site.write(CONFIG, rules);
        assert_eq!(client.list("uri"), [TIDES]);
    }
}
