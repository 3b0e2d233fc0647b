//! The page for members. `tests/interop` signs in to it with a real browser and provider.

use std::sync::atomic::Ordering::SeqCst;

use ureq::http::Method;

use super::groups::{ADMISSIONS, company};
use super::*;

const CLIENT: &str = "groups_claim = 'groups'\nclient_id = 'page'";
const LEAVE_VIEW: &str = "document/harbour/leave/sections/leave";

/// A sign-in that has reached the provider.
struct Attempt {
    cookies: String,
    state: String,
    nonce: String,
    must_log_in: bool,
}

impl Attempt {
    fn begin(server: &Server) -> Self {
        Self::begin_at(server, "", LEAVE_VIEW)
    }

    fn begin_at(server: &Server, cookies: &str, view: &str) -> Self {
        let asked = server.visit(cookies, view).expect(401);
        let sign_in = asked.header("refresh").split_once("url=/page/").unwrap().1;
        let reply = server.visit(cookies, sign_in).expect(303);
        let url = url::Url::parse(reply.header("location")).unwrap();
        let field = |name| url.query_pairs().find(|pair| pair.0 == name).unwrap().1.into_owned();
        assert_eq!(field("redirect_uri"), "https://docs.example/page/callback");
        assert_eq!(field("code_challenge_method"), "S256");
        let must_log_in = url.query_pairs().any(|pair| pair.0 == "prompt" && pair.1 == "login");
        let cookies = reply.cookies_after(cookies);
        Self { cookies, state: field("state"), nonce: field("nonce"), must_log_in }
    }

    fn callback(&self, provider: &Provider, more: Value) -> String {
        let mut claims = json!({"sub": "new", "aud": "page", "nonce": self.nonce});
        claims.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        format!("callback?state={}&code={}", self.state, provider.token(claims))
    }
}

/// Returns the cookies that the browser is left with.
fn sign_out(server: &Server, origin: &str, cookies: &str) -> String {
    let form = server.at("/page/sign-out").with("origin", origin).with("cookie", cookies);
    form.send(Method::POST, "").expect(200).cookies_after(cookies)
}

#[test]
fn a_url_opens_its_version_and_section_after_a_pasted_token() {
    let site = site("");
    let (token, server) = (site.token("stan"), site.serve_http());
    let mut client = server.client(&token, Era::Modern);
    let found = client.best("Fridays");
    let url = text(&found["url"]);
    assert_eq!(client.tool("read_document", json!({"uri": found["cite"]}))["url"], url);
    site.write("harbour/wages.md", staff_page("Wages", "Paid on Mondays."));

    let view = url.strip_prefix(&format!("http://{}/page/", server.address)).unwrap();
    let view = view.split('#').next().unwrap();
    assert!(!mentions(server.visit("", view).expect(401).text(), "Fridays"));
    assert_mentions(server.paste("pmk_0", view).expect(401).text(), "unknown or revoked");
    let entered = server.paste(&token, view).expect(303);
    assert!(url.ends_with(entered.header("location")), "{url}");
    assert_mentions(entered.header("set-cookie"), "HttpOnly; SameSite=Lax");
    assert_mentions(server.visit(&entered.cookies(), view).expect(200).text(), "Fridays");
    server.at("/mcp").with("cookie", &entered.cookies()).knock().expect(401);

    site.write(CONFIG, RULES.replace("stan = 'staff'", "stan = 'read_only'"));
    server.visit(&entered.cookies(), view).expect(404);
    site.token_command("revoke", &[&token]).ok();
    server.visit(&entered.cookies(), "").expect(401);
}

#[test]
fn a_tenants_site_or_a_proxys_prefix_changes_the_url() {
    let site = site("");
    let public = "[http]\nurl = 'https://example.com/docs/mcp'";
    site.write(CONFIG, format!("{public}{RULES}site = 'https://meadow.example/{{path}}'"));
    let server = site.serve_http();
    let url = |user, query| server.client(&site.token(user), Era::Legacy).best(query)["url"].take();
    assert_mentions(url("rita", "noon"), "https://example.com/docs/page/document/harbour/tides/");
    assert_mentions(url("mia", "rug"), "https://meadow.example/picnics");
    assert_eq!(server.at("/").get().header("location"), "/docs/page/");
}

#[test]
fn forms_come_only_from_the_page_and_lead_only_to_it() {
    let site = site("[http]\norigins = ['https://app.example']");
    let (token, server) = (site.token("rita"), site.serve_http());
    let form = |name: &str, origin: &str| {
        let peer = server.at(&format!("/page/{name}")).with("origin", origin);
        peer.send(Method::POST, &format!("token={token}"))
    };
    for origin in ["", "null", "https://app.example", "https://b.example"] {
        for name in ["sign-in", "sign-out"] {
            assert_eq!(form(name, origin).expect(403).header("set-cookie"), "");
        }
    }
    let own = format!("http://{}", server.address);
    assert_mentions(form("sign-out", &own).expect(200).header("set-cookie"), "Max-Age=0");
    for next in ["https://b.example", "//b.example", "%5C%0D%0Ax:%C3%A9"] {
        assert!(server.paste(&token, next).expect(303).header("location").starts_with("/page/"));
    }
    server.at("/page/").with("host", "b.example").get().expect(403);
}

#[test]
fn what_the_page_shows_is_audited() {
    let site = site("");
    let server = site.serve_http();
    let cookies = server.paste(&site.token("rita"), "").cookies();
    let tabs = ["document", "source", "history"].map(|tab| format!("{tab}/harbour/tides"));
    for view in tabs.iter().map(String::as_str).chain(["search?q=noon", "page.css"]) {
        server.visit(&cookies, view).expect(200);
    }
    server.visit(&cookies, "document/harbour/wages").expect(404);
    let lines = audit::lines(&site).split_off(1);
    assert_eq!(rows(&json!(lines), "user action"), ["rita page"; 5]);
    lines[..4].iter().for_each(|line| assert_mentions(&line["shown"][0]["uri"], TIDES));
    assert_eq!(rows(&json!(lines[4..]), "uri refused"), [format!("{WAGES} 404 Not Found")]);
}

#[test]
fn sign_ins_with_a_pasted_token_and_sign_outs_are_audited() {
    let site = site("");
    let (token, server) = (site.token("rita"), site.serve_http());
    server.paste("pmk_0", "").expect(401);
    let cookies = server.paste(&token, "").expect(303).cookies();
    sign_out(&server, &format!("http://{}", server.address), &cookies);
    let lines = json!(audit::lines(&site));
    assert_eq!(
        rows(&lines, "action user tenant status"),
        ["sign-in null null 401", "sign-in rita harbour null", "sign-out rita harbour null"]
    );
    let id = site.token_command("list", &["--json"]).json()["tokens"][0]["id"].take();
    assert_eq!([&lines[1]["via"], &lines[2]["via"]], [&id; 2]);
}

#[test]
fn sign_ins_at_the_provider_and_sign_outs_are_audited() {
    let provider = Provider::start();
    let site = company(&provider, CLIENT);
    let server = site.serve_http();
    let attempt = Attempt::begin(&server);
    let finish = |groups| {
        server.visit(&attempt.cookies, &attempt.callback(&provider, json!({"groups": [groups]})))
    };
    server.visit("", "callback?state=unknown&code=x").expect(400);
    finish("Visitors").expect(403);
    sign_out(&server, "https://docs.example", &finish("Everyone").expect(303).cookies());
    assert_eq!(
        rows(&json!(audit::lines(&site)), "action user via status"),
        [
            "sign-in null null 400",
            "sign-in new oauth 403",
            "sign-in new oauth null",
            "sign-out new oauth null"
        ]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn without_the_audit_log_nobody_signs_in_but_anybody_signs_out() {
    let provider = Provider::start();
    let site = company(&provider, CLIENT);
    let server = Server::start(site.command("serve", &["--http", "0", "--audit-log", "/dev/full"]));
    let attempt = Attempt::begin(&server);
    let callback = attempt.callback(&provider, json!({"sub": "rita"}));
    assert_eq!(server.visit(&attempt.cookies, &callback).expect(503).cookies(), "");

    let cookies = site.serve_http().visit(&attempt.cookies, &callback).expect(303).cookies();
    server.visit(&cookies, LEAVE_VIEW).expect(503);
    server.visit(&sign_out(&server, "https://docs.example", &cookies), "").expect(401);
}

#[test]
fn sign_ins_count_against_a_members_rate() {
    let site = site("[http]\nrequests_per_second = 1\nburst = 1");
    let (token, server) = (site.token("rita"), site.serve_http());
    wait_until("a refusal", || server.paste(&token, "").status() == 429);
}

#[test]
fn a_sign_in_begins_on_one_replica_and_goes_on_at_another() {
    let provider = Provider::start();
    let sites = [(); 2].map(|()| company(&provider, CLIENT));
    let [first, second] = sites.each_ref().map(Site::serve_http);
    let attempt = Attempt::begin(&first);
    // As many as Entra lists, which takes several cookies.
    let mut groups: Vec<_> = (0..198).map(|number| format!("{number:036}")).collect();
    groups.extend(["Everyone", "People"].map(String::from));
    let callback = attempt.callback(&provider, json!({"groups": groups}));
    let entered = second.visit(&attempt.cookies, &callback).expect(303);
    assert_eq!(entered.header("location"), format!("/page/{LEAVE_VIEW}#leave"));
    let cookies = entered.cookies();
    assert!(cookies.split("; ").all(|it| it.starts_with("__Host-") && it.len() < 4000));
    assert_mentions(first.visit(&cookies, LEAVE_VIEW).expect(200).text(), "Thirty days");

    let rules = provider.rules(CLIENT) + RULES + ADMISSIONS;
    sites[0].write(CONFIG, rules.replace("'People'", "'Board'"));
    let refusals = [LEAVE_VIEW, "document/harbour/none"].map(|it| first.visit(&cookies, it));
    let [hidden, missing] = refusals.map(|reply| reply.expect(404).text());
    assert_eq!(hidden, missing);
    sites[0].write(CONFIG, rules.replace("Everyone", "Nobody"));
    first.visit(&cookies, "").expect(403);
}

#[test]
fn a_sign_in_that_is_not_this_browsers_own_or_whole_is_refused() {
    let provider = Provider::start();
    let site = company(&provider, CLIENT);
    let server = site.serve_http();
    provider.keys.is_down.store(true, SeqCst);
    assert_mentions(server.visit("", "sign-in").expect(503).text(), "cannot be reached");
    provider.keys.is_down.store(false, SeqCst);

    let [attempt, other] = [(); 2].map(|()| Attempt::begin(&server));
    let callback = |claims| attempt.callback(&provider, claims);
    for (cookies, callback, status) in [
        (&other.cookies, callback(json!({"sub": "rita"})), 400),
        (&attempt.cookies, format!("callback?state={}&error=access_denied", attempt.state), 400),
        (&attempt.cookies, callback(json!({"sub": "rita", "nonce": other.nonce})), 401),
        (&attempt.cookies, callback(json!({"sub": "rita", "aud": "another"})), 401),
        (&attempt.cookies, callback(json!({"sub": "rita", "azp": "another"})), 401),
        (&attempt.cookies, callback(json!({"groups": ["Visitors"]})), 403),
    ] {
        assert_eq!(server.visit(cookies, &callback).expect(status).cookies(), "");
    }
}

#[test]
fn after_signing_out_the_provider_must_ask_who_is_there() {
    let provider = Provider::start();
    let site = company(&provider, CLIENT);
    let server = site.serve_http();
    let attempt = Attempt::begin(&server);
    assert!(!attempt.must_log_in);
    let stranger = attempt.callback(&provider, json!({"groups": []}));
    assert_mentions(server.visit(&attempt.cookies, &stranger).expect(403).text(), "/page/sign-out");

    let attempt = Attempt::begin_at(&server, &sign_out(&server, "https://docs.example", ""), "");
    assert!(attempt.must_log_in);
    let callback = attempt.callback(&provider, json!({"sub": "rita"}));
    let cookies = server.visit(&attempt.cookies, &callback).cookies_after(&attempt.cookies);
    let renewal = server.visit(&cookies, "sign-in").expect(303);
    assert!(!renewal.header("location").contains("prompt"));
}

#[test]
fn a_long_address_survives_a_sign_in_and_abandoned_sign_ins_do_not_pile_up() {
    let provider = Provider::start();
    let site = company(&provider, CLIENT);
    let server = site.serve_http();
    let view = format!("search?q={}", "%E4%BC%91".repeat(130));
    let mut attempts = vec![Attempt::begin(&server)];
    for tab in 0..20 {
        attempts.push(Attempt::begin_at(&server, &attempts[tab].cookies, &view));
    }
    let cookies = &attempts[20].cookies;
    for attempt in &attempts[18..] {
        let callback = attempt.callback(&provider, json!({"sub": "rita"}));
        let entered = server.visit(cookies, &callback).expect(303);
        assert_eq!(entered.header("location"), format!("/page/{view}"));
    }
    assert!(cookies.len() < 8192, "{} bytes", cookies.len());
}

#[test]
fn the_clients_secret_is_sent_as_the_provider_takes_it() {
    for method in ["client_secret_basic", "client_secret_post"] {
        let provider = Provider::taking_secrets_by(Some(method));
        let site = company(&provider, CLIENT);
        let mut command = site.command("serve", &["--http", "0"]);
        command.env("PRESSMARK_CLIENT_SECRET", Provider::SECRET);
        let server = Server::start(command);
        let attempt = Attempt::begin(&server);
        let callback = attempt.callback(&provider, json!({"sub": "rita"}));
        server.visit(&attempt.cookies, &callback).expect(303);
    }
}

#[test]
fn a_provider_that_refuses_the_client_is_told_from_one_that_is_down() {
    let provider = Provider::taking_secrets_by(Some("client_secret_basic"));
    let site = company(&provider, CLIENT);
    let server = site.serve_http();
    let attempt = Attempt::begin(&server);
    let callback = attempt.callback(&provider, json!({"sub": "rita"}));
    assert_mentions(server.visit(&attempt.cookies, &callback).expect(400).text(), "not accepted");
    drop(provider);
    assert_mentions(server.visit(&attempt.cookies, &callback).expect(503).text(), "be reached");
}

#[test]
fn a_stranger_cannot_make_the_server_hold_a_large_form() {
    let site = site("[http]\ntimeout_seconds = 5");
    let server = site.serve_http();
    let mut request = Unfinished::connect(&server);
    request.send(
        "POST /page/sign-in HTTP/1.1\r\nHost: localhost\r\nOrigin: http://localhost\r\n\
         Connection: close\r\nContent-Length: 100000\r\n\r\n",
    );
    assert_mentions(request.answer(), "HTTP/1.1 413");
}

#[test]
fn a_visitor_over_the_limit_is_told_to_wait_and_not_to_sign_in() {
    let site = site("[http]\nrequests_per_member = 1");
    let (token, server) = (site.token("rita"), site.serve_http());
    let cookies = server.paste(&token, "").cookies();
    let _under_way = Unfinished::admitted(&server, &token);
    let refusal = server.visit(&cookies, "").expect(429);
    assert!(refusal.header("retry-after").parse::<u64>().is_ok());
    assert!(!mentions(refusal.text(), "Sign in"));
}
