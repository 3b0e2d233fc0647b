//! A tenant is its name.

use crate::support::*;

fn rules(tenants: &[(&str, &str)]) -> String {
    let table = |(name, path): &(&str, &str)| format!("[tenants.{name}]\npath = '{path}'\n");
    tenants.iter().map(table).collect()
}

fn owner(site: &Site, tenant: &str) -> Client {
    site.serve(&["--tenant", tenant, "--role", "owner"])
}

fn indexed(tenants: &[(&str, &str)]) -> Site {
    let site = Site::with(&[(CONFIG, rules(tenants))]);
    site.write("x/prices.md", page("Prices", "Rye is cheap."));
    site.write("y/prices.md", page("Prices", "Yeast is dear."));
    site.reindex();
    site
}

#[test]
fn tenants_that_swap_folders_get_none_of_each_others_history() {
    let site = indexed(&[("a", "x"), ("b", "y")]);
    site.write("x/prices.md", page("Prices", "Oats are free."));
    site.reindex();
    site.write(CONFIG, rules(&[("a", "y"), ("b", "x")]));
    let mut b = owner(&site, "b");
    assert_eq!(b.found("oats"), ["prices.md"]);
    assert!(!mentions(b.call("document_history", json!({"uri": "prices.md"})), "rye"));
    b.assert_refused("policy://a/prices/versions/1");
}

#[test]
fn a_new_name_in_an_old_place_must_say_what_it_continues() {
    for (formerly, continues) in [("formerly = ['a']", true), ("formerly = []", false)] {
        let site = indexed(&[("a", "x"), ("b", "y")]);
        site.append("x/prices.md", "Oats too.\n");
        let mut running = owner(&site, "a");
        assert_eq!(running.list("uri version"), ["policy://a/prices 2"]);
        let renamed = rules(&[("b", "y"), ("c", "x")]);
        site.write(CONFIG, &renamed);
        site.run("index", &[]).fails(1, "formerly");
        assert_eq!(running.list("uri"), ["policy://a/prices"]);

        site.write(CONFIG, renamed + formerly);
        let mut c = owner(&site, "c");
        assert_eq!(c.versions("prices", "version").len(), if continues { 2 } else { 1 });
        for client in [&mut c, &mut running] {
            let reply = client.request("resources/read", json!({"uri": "policy://a/prices"}));
            assert_eq!(mentions(reply, "rye"), continues);
        }
    }
}

#[test]
fn the_place_of_a_tenant_that_left_long_ago_is_no_different() {
    let site = indexed(&[("a", "x"), ("b", "y")]);
    site.write(CONFIG, rules(&[("b", "y")]));
    site.reindex();
    site.write(CONFIG, rules(&[("b", "y"), ("c", "x")]));
    site.run("index", &[]).fails(1, "formerly");
    site.write(CONFIG, rules(&[("b", "y"), ("c", "x")]) + "formerly = ['b']");
    site.run("index", &[]).fails(1, "twice");
}

#[test]
fn a_retired_tenants_token_never_works_again() {
    let with_a = rules(&[("b", "y"), ("a", "x")]) + "members = { sam = 'staff' }";
    let site = indexed(&[("a", "x"), ("b", "y")]);
    site.write(CONFIG, &with_a);
    let token = site.token("sam");
    // Only a server that knows nothing of tokens sees the tenant go.
    let mut b = owner(&site, "b");
    site.write(CONFIG, rules(&[("b", "y")]));
    assert_eq!(b.list("path"), ["prices.md"]);
    site.write(CONFIG, &with_a);
    site.serve_http().peer(&token).knock().expect(401);
}

#[test]
fn what_leaves_by_a_split_or_a_move_is_closed_to_the_tenant_that_had_it() {
    let site = indexed(&[("a", ".")]);
    site.write("y/old.md", page("Old", "Long deleted."));
    site.write("x/tools.md", page("Tools", "A sieve."));
    site.write("x/gone.md", page("Gone", "A ladle."));
    let mut a = owner(&site, "a");
    let [deleted, split, moved, own] =
        ["deleted", "yeast", "sieve", "ladle"].map(|word| a.pin(word));
    site.remove("y/old.md");
    site.remove("x/gone.md");
    assert_mentions(a.read(&deleted), "deleted");

    site.write(CONFIG, rules(&[("a", "x"), ("b", "y")]));
    assert_mentions(a.read(&moved), "sieve");
    site.rename("x/tools.md", "y/tools.md");
    for cite in [deleted, split, moved] {
        a.assert_refused(&cite);
    }
    assert_mentions(a.read(&own), "ladle");
}

#[test]
fn a_hidden_document_that_moves_to_another_tenant_stays_hidden() {
    let site = indexed(&[("b", "y"), ("a", "x")]);
    site.write("x/office/wages.md", page("Wages", "Paid in barley."));
    site.append(CONFIG, "staff_only = ['office/']");
    site.reindex();
    site.rename("x/office/wages.md", "y/wages.md");
    assert_eq!(site.serve(&["--tenant", "b"]).list("path"), ["prices.md"]);
}
