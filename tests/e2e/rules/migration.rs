//! Stores of earlier schemas: nothing that was hidden becomes visible.

use rusqlite::params;

use super::*;

const SCHEMAS: [&str; 2] =
    [include_str!("../../../src/store/schema.sql"), include_str!("../../../src/store/tokens.sql")];
const PRIVATE: &str = "---\nprivate: true\n---\nNarwhal.\n";

/// A document's ID, path, texts, `hidden_by` and `public_since`.
type Row<'a> = (&'a str, &'a str, &'a [&'a str], Option<&'a str>, Option<u32>);

/// Writes the files, and the store as the release with that schema left it.
fn old_index(site: &Site, schema: usize, documents: &[Row]) {
    std::fs::create_dir(&site.index).unwrap();
    let store = site.store();
    let run = |sql: &str, values: &[&dyn rusqlite::ToSql]| store.execute(sql, values).unwrap();
    store.execute_batch(&SCHEMAS[..schema].concat()).unwrap();
    store.pragma_update(None, "user_version", schema).unwrap();
    run("INSERT INTO state VALUES (?, 1, ?, '[]')", params![site.docs.to_str(), RULES]);
    run("INSERT INTO tenants VALUES (0, 'mill', '[]', '', 1)", &[]);
    let hash = |text: &str| blake3::hash(text.as_bytes()).as_bytes()[..16].to_vec();
    for (key, &(id, path, texts, hidden_by, public_since)) in documents.iter().enumerate() {
        for (number, text) in (1..).zip(texts) {
            let packed = zstd::bulk::compress(text.as_bytes(), 1).unwrap();
            run("INSERT OR IGNORE INTO texts VALUES (?, ?)", params![hash(text), packed]);
            let version = params![key, number, hash(text), path, number * 100_000];
            run("INSERT INTO versions VALUES (?, ?, ?, ?, ?)", version);
        }
        let last = texts[texts.len() - 1];
        site.write(path, last);
        run("INSERT INTO ids VALUES (0, ?, ?)", params![id, key]);
        run(
            "INSERT INTO documents VALUES (?, 1, 0, ?, ?, 0, NULL, 'live', NULL, NULL, 0, ?, ?, ?, \
             900000, NULL, NULL, NULL, 0, '', NULL, ?, ?)",
            params![key, id, path, texts.len(), hash(last), last.len(), hidden_by, public_since],
        );
    }
}

#[test]
fn an_earlier_store_keeps_its_history_and_hides_no_less() {
    for schema in [1, 2] {
        let site = Site::with(&[(CONFIG, RULES)]);
        let documents: [Row; 6] = [
            ("flour", "flour.md", &["Spelt.\n", "Rye.\n"], None, Some(1)),
            ("office-keys", "office/keys.md", &["Old hook.\n", "Hook.\n"], Some("office/"), None),
            ("office-wages", "moved.md", &["Barley.\n"], Some("office/"), None),
            ("reopened", "reopened.md", &["Once hidden.\n", "Open.\n"], None, Some(2)),
            ("private", "private.md", &[PRIVATE], None, Some(1)),
            ("was-private", "was-private.md", &[PRIVATE, "Fine.\n"], None, Some(1)),
        ];
        old_index(&site, schema, &documents);
        site.write("copy.md", "Old hook.\n");

        let (token, server) = (site.token("rita"), site.serve_http());
        let (mut reader, mut staff) = (server.client(&token, Era::Modern), site.staff());
        assert_eq!(reader.list("path"), ["flour.md", "reopened.md", "was-private.md"]);
        for (id, _, texts, ..) in documents {
            let first = format!("policy://mill/{id}/versions/1");
            assert_eq!(staff.read(&first), texts[0]);
            match id {
                "flour" => assert_eq!(reader.read(&first), texts[0]),
                _ => reader.assert_refused(&first),
            }
        }
        site.append(CONFIG, "public = ['moved.md']");
        assert_eq!(reader.best("barley")["uri"], "policy://mill/moved");
    }
}

#[test]
fn facts_of_an_earlier_parser_are_found_again_although_the_file_is_unchanged() {
    let site = Site::with(&[("private.md", PRIVATE)]);
    // A file that was read in the moment of its last write would be read again anyhow.
    wait_until("a stamp that is trusted", || {
        site.reindex();
        !site
            .store()
            .query_row("SELECT racy FROM documents", [], |row| row.get::<_, bool>(0))
            .unwrap()
    });
    let as_if_missed = "UPDATE documents SET access = NULL, marks = NULL, parser_version = 0";
    site.store().execute_batch(as_if_missed).unwrap();
    assert_eq!(site.reader().list("path"), NONE);
    assert_eq!(site.staff().list("path version"), ["private.md 1"]);
}
