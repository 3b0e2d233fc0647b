//! What `read_only` callers do not get where the rules name tenants: comments, slips and posts
//! whose date is to come.

use std::fs::File;
use std::time::{Duration, SystemTime};

use jiff::{SignedDuration, Timestamp};

use crate::support::*;

const RULES: &str = "[tenants.docs]\npath = '.'\n";

/// Writes a file that was last changed some days ago.
fn write_aged(site: &Site, days: u64, text: &str) {
    site.write("../draft", text);
    let file = File::open(site.place("../draft")).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_hours(24 * days)).unwrap();
    site.rename("../draft", "fees.md");
    site.reindex();
}

#[test]
fn no_request_shows_an_outsider_a_comment() {
    let text = |days: &str| {
        format!(
            "---\ntags: [fees] # narwhal\n---\n# Fees {{# narwhal #}}\n\n<!-- narwhal {days}\n\n\
             ## Narwhal\n-->\n## Late\n\n{days} days. %%narwhal%% {{/* narwhal */}} {{# narwhal #}}\n\n\
             ## Code\n\n```html\n<!-- kept -->\n```\n"
        )
    };
    let site = Site::with(&[(CONFIG, RULES)]);
    write_aged(&site, 9, &text("Twenty"));
    write_aged(&site, 2, &text("Thirty"));
    let (mut reader, fees) = (site.reader(), uri("fees"));
    let prompt = |name, arguments| json!({"name": name, "arguments": arguments});
    let replies = [
        reader.search("thirty days"),
        reader.tool("read_document", json!({"uri": fees, "max_chars": 60})),
        reader.tool("document_history", json!({"uri": fees})),
        reader.content(&uri("fees/versions/1")),
        reader.result("prompts/get", prompt("review_page", json!({"slug": "fees"}))),
        reader.result("prompts/get", prompt("answer_from_docs", json!({"question": "days"}))),
    ];
    for reply in replies {
        assert!(mentions(&reply, "fees") && !mentions(&reply, "narwhal"), "{reply}");
    }
    assert_eq!(reader.found("narwhal"), NONE);
    assert_eq!(reader.versions(&fees, "version"), ["2", "1"]);
    let shown = reader.read(&fees);
    assert_eq!(shown.lines().count(), text("").lines().count());
    assert_mentions(&shown, "<!-- kept -->");
    assert_eq!(reader.read(&uri("fees/sections/late")).trim_end(), "## Late\n\nThirty days.");
    let resources = reader.result("resources/list", json!({}))["resources"].take();
    assert!(rows(&resources, "uri size").contains(&format!("{fees} {}", shown.len())));
    assert_eq!(site.staff().read(&fees), text("Thirty"));
}

#[test]
fn staff_and_outsiders_on_one_server_each_get_their_own_text() {
    let rules = format!("{RULES}members = {{ stan = 'staff', rita = 'read_only' }}");
    let site = Site::with(&[(CONFIG, &*rules), ("fees.md", "Fees. <!-- narwhal -->\n")]);
    let server = site.serve_http();
    for user in ["stan", "rita", "stan"] {
        let text = server.client(&site.token(user), Era::Modern).read(&uri("fees"));
        assert_eq!(mentions(text, "narwhal"), user == "stan");
    }
}

#[test]
fn a_version_that_stood_for_less_than_a_day_opens_only_by_its_hash() {
    let site = Site::with(&[(CONFIG, RULES)]);
    write_aged(&site, 9, &page("Fees", "Ask for the key."));
    site.write("fees.md", page("Fees", "The key is narwhal."));
    let (mut reader, fees) = (site.reader(), uri("fees"));
    let slip = reader.pin("narwhal");
    site.write("fees.md", page("Fees", "Ask us for the key."));

    assert_eq!(reader.versions(&fees, "version"), ["3", "1"]);
    for uri in [&fees, &slip] {
        assert!(!mentions(reader.tool("document_history", json!({"uri": uri})), "narwhal"));
    }
    reader.tool_error("document_history", json!({"uri": fees, "from_version": 2}));
    reader.assert_refused(&uri("fees/versions/2"));
    assert_mentions(reader.read(&slip), "narwhal");
    assert_eq!(site.staff().versions(&fees, "version"), ["3", "2", "1"]);
}

#[test]
fn a_publish_date_comes_due_without_a_save() {
    let post = |date: Timestamp| format!("---\npublishDate: {date}\n---\nNews.\n");
    let site = Site::with(&[("later.md", post(Timestamp::now() + SignedDuration::from_hours(1)))]);
    site.write("_drafts/next.md", "News.\n");
    let mut reader = site.reader();
    let soon = Timestamp::now() + SignedDuration::from_secs(2);
    site.write("soon.md", post(soon));
    wait_until("the date", || {
        let (asked, listed) = (Timestamp::now(), reader.list("path"));
        assert!(if listed.is_empty() { asked < soon } else { soon <= Timestamp::now() });
        listed == ["soon.md"]
    });
}
