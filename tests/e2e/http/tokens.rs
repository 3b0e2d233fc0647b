//! The `token` commands.

use super::*;

fn listed(site: &Site, keys: &str) -> Vec<String> {
    rows(&site.token_command("list", &["--json"]).json()["tokens"], keys)
}

#[test]
fn a_token_is_shown_once_and_kept_nowhere() {
    let site = site("");
    let token =
        site.token_with(&["--user", "stan", "--label", "laptop\nforged", "--expires", "never"]);
    assert!(token.starts_with("pmk_") && token.len() == 68, "{token}");
    assert_eq!(listed(&site, "user tenant expires_at"), ["stan harbour null"]);
    assert_ne!(site.token("stan"), token);
    site.serve_http().client(&token, Era::Modern).read(WAGES);

    let list = site.token_command("list", &[]).ok();
    assert_eq!(list.lines().count(), 2, "{list}");
    let files = files_below(&site.index).into_iter().map(|file| std::fs::read(file).unwrap());
    for bytes in files.chain([list.into_bytes()]) {
        assert!(!mentions(String::from_utf8_lossy(&bytes), &token[4..20]));
    }
}

#[test]
fn tokens_are_revoked_by_id_by_value_or_by_user_even_under_broken_rules() {
    let site = site("");
    let server = site.serve_http();
    let tokens = ["stan", "stan", "rita", "rita", "mia"].map(|user| site.token(user));
    let statuses = || tokens.each_ref().map(|token| server.peer(token).knock().status());
    site.token_command("revoke", &[&listed(&site, "id")[0]]).ok();
    assert_eq!(statuses(), [401, 200, 200, 200, 200]);
    server.client(&tokens[4], Era::Modern).list("uri");

    site.write(CONFIG, "[tenants");
    site.token_command("revoke", &[&tokens[1]]).ok();
    site.token_command("revoke", &["--user", "rita"]).ok();
    assert_eq!(statuses(), [401, 401, 401, 401, 200]);
    site.token_command("create", &["--user", "mia"]).fails(1, CONFIG);
}

#[test]
fn restoring_a_backup_revives_no_token() {
    let site = site("");
    site.reindex();
    let [revoked, kept] = ["stolen laptop", "desk"]
        .map(|label| site.token_with(&["--user", "stan", "--label", label]));
    let said = site.run("backup", &["backup.db"]).ok();
    site.token_command("revoke", &[&revoked]).ok();
    site.serve_http().peer(&kept).knock().expect(200);

    let backup = std::fs::read(site.root.path().join("backup.db")).unwrap();
    std::fs::remove_dir_all(&site.index).unwrap();
    std::fs::create_dir(&site.index).unwrap();
    std::fs::write(site.index.join("pressmark.db"), &backup).unwrap();
    let server = site.serve_http();
    for token in [revoked, kept] {
        server.peer(&token).knock().expect(401);
    }
    server.client(&site.token("stan"), Era::Modern).read(WAGES);
    assert!(!mentions(String::from_utf8_lossy(&backup), "stolen laptop"));
    assert_mentions(said, "token create");
}

#[test]
fn the_advice_for_an_unknown_user_names_the_tenants_there_are() {
    let site = site("");
    let all = "`members` of [tenants.harbour] or [tenants.meadow]";
    site.token_command("create", &["--user", "zoe"]).fails(1, all);
    site.token_command("create", &["--user", "zoe", "--tenant", "meadow"])
        .fails(1, "`members` of [tenants.meadow]");
    Site::new().token_command("create", &["--user", "zoe"]).fails(1, "[tenants.docs]");
}

#[test]
fn mistakes_name_the_next_step() {
    let site = site("");
    site.token_command("create", &["--user", "nobody"]).fails(1, "members");
    site.token_command("create", &["--user", "max"]).fails(1, "--tenant");
    site.token_command("create", &["--user", "mia", "--expires", "soon"]).fails(2, "30d");
    site.token_command("create", &["--user", "mia", "--expires", "2001-01-01"]).fails(2, "past");
    site.token_command("revoke", &["0123456789ab"]).fails(1, "token list");
    site.token_command("revoke", &[]).fails(2, "--user");
    assert_eq!(listed(&site, "id"), NONE);
}

#[test]
fn tokens_and_the_handshake_do_not_wait_for_indexing() {
    let site = site("");
    let early = site.token("stan");
    let indexing = std::fs::File::create(site.index.join("write.lock")).unwrap();
    indexing.lock().unwrap();
    let server = site.serve_http();
    site.write(CONFIG, RULES.replace("rita", "nina"));
    let mut clients = ERAS.map(|era| server.client(&site.token("nina"), era));
    site.token_command("revoke", &[&early]).ok();
    server.peer(&early).knock().expect(401);
    server.at("/healthz").get().expect(200);
    server.at("/readyz").get().expect(503);

    drop(indexing);
    clients.iter_mut().for_each(|client| assert_eq!(client.list("uri"), [TIDES]));
    wait_until("readiness", || server.at("/readyz").get().status() == 200);
}
