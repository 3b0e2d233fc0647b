//! Who may read what, and that hidden documents leave no trace.

use crate::support::*;

const RULES: &str = r#"
[tenants.harbour]
path = "harbour"
staff_only = ["office/"]
members = { olga = "owner", stan = "staff", rita = "read_only", max = "staff", hana = "read_only" }
groups.hr = { only = [{ pattern = "people/", optional = true }], members = ["hana"] }
groups.finance = { members = ["max"] }

[tenants.meadow]
path = "meadow"
members = { max = "read_only" }
"#;

/// Folder, ID, more front matter, a word to search for, and a mark. The mark is in the path, the
/// title and the text but in no request, so a reply that holds it has shown the document.
const DOCUMENTS: [[&str; 5]; 7] = [
    ["harbour", "moorings", "", "anchor", "zircon"],
    ["harbour", "wages", "access: staff\n", "biscuit", "quartz"],
    ["harbour/office", "keys", "", "cupboard", "jasper"],
    ["harbour/people", "leave", "", "fountain", "beryl"],
    ["harbour", "budget", "access: finance\n", "hammock", "spinel"],
    ["meadow", "picnics", "", "dolphin", "topaz"],
    ["meadow", "rents", "draft: true\n", "envelope", "garnet"],
];

fn tool(name: &str, arguments: Value) -> (&'static str, Value) {
    ("tools/call", json!({"name": name, "arguments": arguments}))
}

/// Every request that can show a document.
fn doors(tenant: &str, id: &str, word: &str) -> Vec<(&'static str, Value)> {
    let uri = format!("policy://{tenant}/{id}");
    let read = |uri: &str| ("resources/read", json!({"uri": uri}));
    let prompt = |name, arguments| ("prompts/get", json!({"name": name, "arguments": arguments}));
    vec![
        tool("search_knowledge", json!({"query": word})),
        tool("search_knowledge", json!({"query": format!("{word}x")})),
        tool("search_knowledge", json!({"query": word, "where": [format!("doc_id={id}")]})),
        tool("read_document", json!({"uri": uri})),
        tool("read_document", json!({"uri": id})),
        tool("read_document", json!({"uri": uri, "as_of": "2999-01-01"})),
        tool("list_documents", json!({})),
        tool("document_history", json!({"uri": uri})),
        ("resources/list", json!({})),
        read("docs://index"),
        read(&uri),
        read(&format!("{uri}/versions/1")),
        read(&format!("{uri}/sections/details")),
        read(&format!("{uri}/versions/1/sections/details")),
        prompt("review_page", json!({"slug": id})),
        prompt("review_page", json!({"slug": uri})),
        prompt("answer_from_docs", json!({"question": word})),
    ]
}

fn complete(name: &str, doc_id: &str) -> (&'static str, Value) {
    let form = "policy://{tenant}/{doc_id}/versions/{version}/sections/{section}";
    let params = json!({
        "ref": {"type": "ref/resource", "uri": form},
        "argument": {"name": name, "value": ""},
        "context": {"arguments": {"doc_id": doc_id}},
    });
    ("completion/complete", params)
}

fn marked_site(rules: &str) -> Site {
    let site = Site::with(&[(CONFIG, rules)]);
    for [folder, id, keys, word, mark] in DOCUMENTS {
        let body = page(mark, &format!("## Details\n\nThe {word} is made of {mark}."));
        site.write(format!("{folder}/{mark}.md"), format!("---\ndoc_id: {id}\n{keys}---\n{body}"));
    }
    site
}

#[track_caller]
fn assert_sees_exactly(client: &mut Client, readable: &str, who: &str) {
    for [folder, id, _, word, mark] in DOCUMENTS {
        let (tenant, allowed) = (folder.split('/').next().unwrap(), readable.contains(id));
        for (method, params) in doors(tenant, id, word) {
            let reply = client.request(method, params.clone());
            assert_eq!(mentions(&reply, mark), allowed, "{who}: {params}: {reply}");
        }
        if !allowed {
            client.assert_refused(&format!("policy://{tenant}/{id}"));
        }
    }
    let (method, params) = complete("doc_id", "");
    let ids = client.result(method, params)["completion"]["values"].take();
    assert_eq!(sorted(items(&ids).iter().map(text)).join(" "), readable, "{who}");
}

/// A user, a tenant, and what that member may read.
const MEMBERS: [[&str; 3]; 6] = [
    ["olga", "harbour", "budget keys leave moorings wages"],
    ["hana", "harbour", "leave moorings"],
    ["stan", "harbour", "keys moorings wages"],
    ["rita", "harbour", "moorings"],
    ["max", "harbour", "budget keys moorings wages"],
    ["max", "meadow", "picnics"],
];

#[test]
fn every_tool_resource_and_prompt_shows_each_caller_exactly_its_own_documents() {
    let site = marked_site(RULES);
    let callers = [
        ("--user olga", "budget keys leave moorings wages"),
        ("--user hana", "leave moorings"),
        ("--tenant harbour --group hr --group finance", "budget leave moorings"),
        ("--user stan", "keys moorings wages"),
        ("--user rita", "moorings"),
        ("--user max --tenant harbour", "budget keys moorings wages"),
        ("--user max --tenant meadow", "picnics"),
        ("--tenant harbour", "moorings"),
        ("--tenant harbour --role read_only", "moorings"),
        ("--tenant meadow --role staff", "picnics rents"),
        ("--tenant meadow --role owner", "picnics rents"),
    ];
    for (era, (flags, readable)) in ERAS.into_iter().flat_map(|era| callers.map(|row| (era, row))) {
        let mut client = site.serve_in(era, &flags.split(' ').collect::<Vec<_>>());
        assert_sees_exactly(&mut client, readable, flags);
    }
}

#[test]
fn over_http_each_member_sees_the_same_with_either_kind_of_token() {
    let provider = Provider::start();
    let site = marked_site(&(provider.rules("tenant_claim = 'org'") + RULES));
    let server = site.serve_http();
    for [user, tenant, readable] in MEMBERS {
        let own = site.token_with(&["--user", user, "--tenant", tenant]);
        let signed = provider.token(json!({"sub": user, "org": tenant, "role": "owner"}));
        for (era, token) in ERAS.into_iter().flat_map(|era| [(era, &own), (era, &signed)]) {
            assert_sees_exactly(&mut server.client(token, era), readable, user);
        }
    }
}

#[test]
fn on_the_page_each_member_sees_the_same() {
    let site = marked_site(RULES);
    let server = site.serve_http();
    for [user, own_tenant, readable] in MEMBERS {
        let token = site.token_with(&["--user", user, "--tenant", own_tenant]);
        let cookies = server.paste(&token, "").cookies();
        for [folder, id, _, word, mark] in DOCUMENTS {
            let (tenant, inner) = folder.split_once('/').unwrap_or((folder, ""));
            let mut views = vec![format!("search?q={word}"), format!("?folder={inner}")];
            for tab in ["document", "source", "history"] {
                let endings = ["", "/versions/1", "/versions/1/sections/details"];
                views.extend(endings.map(|ending| format!("{tab}/{tenant}/{id}{ending}")));
            }
            for view in views {
                let shows = |cookies| mentions(server.visit(cookies, &view).text(), mark);
                assert_eq!(
                    [shows(&cookies), shows("")],
                    [readable.contains(id), false],
                    "{user}: {view}"
                );
            }
            let problems = server.visit(&cookies, "problems").expect(200).text();
            assert!(readable.contains(id) || !mentions(problems, mark), "{user}");
        }
    }
}

#[test]
fn over_http_no_door_opens_without_a_good_token() {
    let provider = Provider::start();
    let site = marked_site(&(provider.rules("") + RULES));
    let server = site.serve_http();
    let (good, revoked) = (site.token("olga"), site.token("olga"));
    let expired = site.token_with(&["--user", "olga", "--expires", "1ms"]);
    site.token_command("revoke", &[&revoked]).ok();
    let tokens = [
        String::new(),
        expired,
        revoked,
        format!("{}x", &good[..good.len() - 1]),
        provider.token(json!({"sub": "olga", "exp": 1_000_000_000})),
        provider.token(json!({"sub": "olga", "aud": "https://other.example"})),
        provider.unsigned_token(json!({"sub": "olga"})),
    ];
    let session = server.open_session(&good);
    let mut requests = doors("harbour", "moorings", "anchor");
    requests.extend(["server/discover", "initialize", "tools/list"].map(|name| (name, json!({}))));
    requests.push(("subscriptions/listen", json!({"notifications": {}})));
    requests.push(complete("doc_id", ""));
    for token in &tokens {
        let mut replies = vec![session.with_token(token).get(), session.with_token(token).delete()];
        for (method, params) in &requests {
            replies.push(server.peer(token).ask(method, params.clone()));
            replies.push(session.with_token(token).ask(method, params.clone()));
        }
        for reply in replies {
            assert_mentions(reply.header("www-authenticate"), "Bearer");
            let body = reply.expect(401).text();
            assert!(!mentions(&body, "harbour") && !mentions(&body, "zircon"), "{body}");
        }
    }
}

#[test]
fn replies_are_the_same_with_and_without_hidden_documents() {
    let site = Site::with(&[(CONFIG, RULES)]);
    site.write("meadow/picnics.md", page("Picnics", "Bring a rug."));
    site.write("harbour/office/keys.md", page("Keys", "On the hook."));
    site.write("harbour/a.md", page("First", "A rope, a rope and a chain."));
    site.write("harbour/b.md", page("Second", "A chain, a chain and a rope."));
    site.write("harbour/people/c.md", page("Third", "The lantern is lit."));
    for n in 0..60 {
        site.write(format!("harbour/berth-{n}.md"), page("Berth", "Free."));
    }
    let mut requests = doors("harbour", "wages", "lanterm");
    requests.extend(doors("meadow", "rents", "biscuit"));
    requests.extend(["tenant", "doc_id", "version", "section"].map(|name| complete(name, "wages")));
    requests.extend([
        tool("search_knowledge", json!({"query": "rope chain"})),
        tool("search_knowledge", json!({"query": "rope", "limit": 1})),
        tool("search_knowledge", json!({"query": "\"chain the biscuit\""})),
        tool("read_document", json!({"uri": "wages.md"})),
        tool("read_document", json!({"uri": "wage"})),
        tool("list_documents", json!({"where": ["access=staff"]})),
        tool("list_documents", json!({"folder": "private"})),
        ("resources/subscribe", json!({"uri": "policy://harbour/wages"})),
        ("tools/list", json!({})),
    ]);
    let ask = |client: &mut Client| -> Vec<Value> {
        let requests = requests.iter().cloned();
        requests.map(|(method, params)| client.request(method, params)).collect()
    };
    let mut running = site.serve_in(Era::Legacy, &["--user", "hana"]);
    let before = ask(&mut running);

    // These would make "rope" common, "lanterm" a word, and the first page of a list end sooner.
    let body = "## Details\n\nRope the lanterm and chain the biscuit. Rope, rope.";
    site.write("harbour/wages.md", staff_page("Wages", body));
    site.write("meadow/rents.md", page("Rents", body));
    for n in 0..10 {
        site.write(format!("harbour/berth-{n}-x.md"), staff_page("Rope", "Rope."));
        site.write(format!("harbour/private/{n}.md"), staff_page("Rope", "Rope."));
        site.write(format!("harbour/office/{n}.md"), page("Rope", "Rope."));
        site.write(format!("harbour/people/{n}.md"), format!("---\naccess: finance\n---\n{body}"));
    }
    let mut started = site.serve_in(Era::Legacy, &["--user", "hana"]);
    for client in [&mut running, &mut started] {
        for (after, before) in ask(client).iter().zip(&before) {
            assert_eq!(after, before);
        }
    }
    assert_eq!(started.hello, running.hello);
}

#[test]
fn doubtful_front_matter_closes_the_door() {
    let cases = [
        ("public/plain", "---\naccess: public\ndraft: false\npublished: true\n---\n"),
        ("public/in-the-body", "Write this:\n\n```\n---\naccess: staff\n---\n```\n"),
        ("public/in-a-value", "---\ntitle: 'access: staff'\n---\n"),
        ("public/broken", "---\ntitle: [oops\n---\n"),
        ("staff/access", "---\naccess: staff\n---\n"),
        ("staff/capitals", "---\nACCESS: staff\n---\n"),
        ("staff/quoted", "---\n\"access\": 'staff' # for now\n---\n"),
        ("staff/draft", "---\nDraft: true\n---\n"),
        ("staff/unpublished", "---\npublished: false\n---\n"),
        ("staff/toml", "+++\ndraft = true\n+++\n"),
        ("staff/blank-lines", "\n\n---\naccess: staff\n---\n"),
        ("staff/windows", "\u{feff}---\r\naccess: staff\r\n---\r\n"),
        ("staff/contradiction", "---\naccess: public\ndraft: true\n---\n"),
        ("doubt/unknown", "---\naccess: managers\n---\n"),
        ("doubt/list", "---\naccess: [public, staff]\n---\n"),
        ("doubt/twice", "---\naccess: staff\naccess: public\n---\n"),
        ("doubt/no-space", "---\naccess:staff\n---\n"),
        ("doubt/broken", "---\ntitle: [oops\naccess: public\n---\n"),
        ("doubt/broken-toml", "+++\ndraft = yes\n+++\n"),
        ("doubt/unclosed", "---\npublished: false\n"),
    ];
    let site = Site::new();
    for (name, head) in cases {
        site.write(format!("{name}.md"), format!("{head}\nThe tide turns.\n"));
    }
    let paths = |prefix| {
        let chosen = cases.iter().filter(|(name, _)| name.starts_with(prefix));
        sorted(chosen.map(|(name, _)| format!("{name}.md")))
    };
    assert_eq!(site.reader().list("path"), paths("public"));
    assert_eq!(sorted(site.reader().found("tide")), paths("public"));
    assert_eq!(site.staff().list("path"), paths(""));
    assert_eq!(site.problems(), [paths("doubt"), paths("public/broken")].concat());
    assert_eq!(site.status()["staff_only"], 16);
}

#[test]
fn readers_see_history_only_since_a_document_last_became_public() {
    let draft = article("Fees", "fees");
    let site = Site::with(&[("fees.md", &draft)]);
    let (mut reader, mut staff, fees) = (site.reader(), site.staff(), uri("fees"));
    let first = reader.pin("fees");

    site.write("fees.md", format!("---\ndraft: true\n---\n{draft}Haggle.\n"));
    let hidden = staff.pin("haggle");
    for uri in [&fees, &first, &hidden] {
        reader.assert_refused(uri);
    }
    site.rename("fees.md", "secret-plan.md");
    assert_eq!(staff.list("path"), ["secret-plan.md"]);
    site.rename("secret-plan.md", "prices.md");
    assert_eq!(staff.list("path"), ["prices.md"]);
    site.write("prices.md", format!("{draft}Fixed.\n"));

    assert_eq!(reader.versions(&fees, "version path"), ["3 prices.md"]);
    assert_eq!(staff.versions(&fees, "version"), ["3", "2", "1"]);
    for uri in [&first, &hidden, &uri("fees/versions/2"), &uri("fees/versions/2/sections/fees")] {
        reader.assert_refused(uri);
    }
    assert_eq!(reader.tool("document_history", json!({"uri": fees})).get("diff"), None);
    reader.tool_error("document_history", json!({"uri": fees, "from_version": 2}));
}

#[test]
fn of_a_deleted_document_staff_alone_read_the_versions_and_history() {
    let original = page("Fees", "The lantern costs extra.");
    let site = Site::with(&[("fees.md", &original), ("map.md", &page("Map", "North."))]);
    let (mut reader, mut staff) = (site.reader(), site.staff());
    let pinned = reader.pin("lantern");
    site.remove("fees.md");

    assert_eq!(staff.read(&pinned), original);
    assert_eq!(staff.versions(&uri("fees"), "version path"), ["1 fees.md"]);
    reader.assert_refused(&pinned);
    reader.tool_error("document_history", json!({"uri": uri("fees")}));
    for client in [&mut reader, &mut staff] {
        client.assert_refused(&uri("fees"));
        assert_eq!(client.list("path"), ["map.md"]);
        assert!(!mentions(client.search("lanterm"), "lantern"));
    }
}
