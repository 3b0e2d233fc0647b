//! Roles and groups that come from the identity provider's groups.

use super::*;

pub const LEAVE: &str = "policy://harbour/leave";
pub const ADMISSIONS: &str = "
[tenants.harbour.admit]
Everyone = 'read_only'
Crew = 'staff'

[tenants.harbour.groups.hr]
only = ['leave.md']
admit = ['People']
";

pub fn company(provider: &Provider, oauth: &str) -> Site {
    let site = site("");
    site.write("harbour/leave.md", page("Leave", "Thirty days."));
    site.write(CONFIG, provider.rules(oauth) + RULES + ADMISSIONS);
    site
}

#[test]
fn the_rules_turn_a_tokens_groups_into_a_role_and_groups() {
    let provider = Provider::start();
    let site = company(&provider, "groups_claim = 'realm.roles'");
    let server = site.serve_http();
    for (user, groups, readable) in [
        ("new", json!("Everyone"), vec![TIDES]),
        ("new", json!(["Everyone", "Crew"]), vec![TIDES, WAGES]),
        ("new", json!(["Everyone", "People"]), vec![LEAVE, TIDES]),
        ("new", json!(["Everyone", "hr", "owner", "staff"]), vec![TIDES]),
        ("rita", json!(["Crew"]), vec![TIDES]),
        ("rita", json!(null), vec![TIDES]),
    ] {
        let token = provider.token(json!({"sub": user, "realm": {"roles": groups}}));
        for era in ERAS {
            assert_eq!(server.client(&token, era).list("uri"), readable, "{user} in {groups}");
        }
    }
}

#[test]
fn a_token_whose_groups_cannot_be_used_is_told_why() {
    let provider = Provider::start();
    let site = company(&provider, "groups_claim = 'groups'");
    let server = site.serve_http();
    for (claims, word) in [
        (json!({"sub": "new", "groups": ["People"]}), "admit"),
        (json!({"sub": "new", "roles": ["Crew"]}), "groups_claim"),
        (json!({"sub": "rita", "groups": {"Crew": true}}), "groups_claim"),
        (json!({"sub": "rita", "_claim_names": {"groups": "src1"}}), "too many groups"),
        (json!({"sub": "mia", "groups": ["Crew"]}), "several tenants"),
        (json!({"sub": "max"}), "several tenants"),
        (json!({"sub": "new", "hasgroups": true}), "too many groups"),
    ] {
        assert_mentions(server.peer(&provider.token(claims)).knock().expect(403).text(), word);
    }
    site.write(CONFIG, provider.rules("") + RULES + ADMISSIONS);
    let token = provider.token(json!({"sub": "new", "groups": ["Crew"]}));
    assert_mentions(server.peer(&token).knock().expect(403).text(), "set `groups_claim`");
}

#[test]
fn a_session_tells_nothing_of_a_group_that_its_member_has_left() {
    let provider = Provider::start();
    let site = company(&provider, "groups_claim = 'groups'");
    let server = site.serve_http();
    let token = |groups| provider.token(json!({"sub": "new", "groups": groups}));
    let session = server.open_session(&token(["Everyone", "People"]));
    session.ask("resources/subscribe", json!({"uri": LEAVE})).expect(200).json();

    let session = session.with_token(&token(["Everyone", "Alumni"]));
    for uri in [LEAVE, TIDES] {
        session.ask("resources/subscribe", json!({"uri": uri})).expect(200).json();
    }
    let mut stream = session.get().expect(200).messages();
    site.append("harbour/leave.md", "And a day.\n");
    site.append("harbour/tides.md", "A surge.\n");
    assert_eq!(stream.next_update().unwrap(), TIDES);

    site.write(CONFIG, provider.rules("groups_claim = 'groups'") + RULES + "admit.Crew = 'staff'");
    session.knock().expect(403);
    assert_eq!(stream.next_update(), None);
}
