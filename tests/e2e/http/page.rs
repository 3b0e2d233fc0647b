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
}

impl Attempt {
    fn begin(server: &Server) -> Self {
        let asked = server.visit("", LEAVE_VIEW).expect(401);
        let reply =
            server.at(asked.header("refresh").split_once("url=").unwrap().1).get().expect(303);
        let url = url::Url::parse(reply.header("location")).unwrap();
        let field = |name| url.query_pairs().find(|pair| pair.0 == name).unwrap().1.into_owned();
        assert_eq!(field("redirect_uri"), "https://docs.example/page/callback");
        assert_eq!(field("code_challenge_method"), "S256");
        Self { cookies: reply.cookies(), state: field("state"), nonce: field("nonce") }
    }

    fn callback(&self, provider: &Provider, more: Value) -> String {
        let mut claims = json!({"sub": "new", "aud": "page", "nonce": self.nonce});
        claims.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        format!("callback?state={}&code={}", self.state, provider.token(claims))
    }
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
    let lines = audit::lines(&site);
    assert_eq!(rows(&json!(lines), "user action"), ["rita page"; 5]);
    lines[..4].iter().for_each(|line| assert_mentions(&line["shown"][0]["uri"], TIDES));
    assert_eq!(rows(&json!(lines[4..]), "uri refused"), [format!("{WAGES} 404 Not Found")]);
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
