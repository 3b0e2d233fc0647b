//! `pressmark browse` over plain HTTP. `tests/browser` drives the same page in Chromium.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::support::*;

struct Browser {
    server: Child,
    host: String,
    /// `/{secret}/`.
    root: String,
}

#[derive(Debug, PartialEq)]
struct Answer {
    status: u16,
    /// Without the date.
    headers: Vec<String>,
    body: String,
}

impl Browser {
    fn on(site: &Site, flags: &[&str]) -> Self {
        let mut server =
            spawn(site.command("browse", flags).stdout(Stdio::piped()).stderr(Stdio::null()));
        let address =
            BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let address = url::Url::parse(&address).unwrap();
        Self { server, host: address.authority().to_owned(), root: address.path().to_owned() }
    }

    fn request(&self, host: &str, path: &str) -> Answer {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(DEADLINE)).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        let headers = head.lines().skip(1).filter(|line| !line.starts_with("date:"));
        Answer {
            status: head[9..12].parse().unwrap(),
            headers: sorted(headers.map(|line| line.replace(&self.root, "/"))),
            body: body.replace(&self.root, "/"),
        }
    }

    /// Addresses in the answer are given without the secret.
    fn get(&self, address: &str) -> Answer {
        self.request(&self.host, &format!("{}{}", self.root, address.trim_start_matches('/')))
    }

    #[track_caller]
    fn page(&self, address: &str) -> String {
        let answer = self.get(address);
        assert_eq!(answer.status, 200, "{address}: {answer:?}");
        answer.body
    }

    #[track_caller]
    fn redirect(&self, address: &str) -> String {
        let headers = self.get(address).headers;
        headers.iter().find_map(|line| line.strip_prefix("location: ")).unwrap().to_owned()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}

/// Each stretch between two marks.
fn between<'a>(html: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    html.split(start).skip(1).map(|rest| rest.split_once(end).unwrap().0).collect()
}

fn article_of(html: &str) -> &str {
    between(html, "<article", "</article>")[0]
}

#[test]
fn nothing_is_answered_without_the_secret_or_under_another_name() {
    let site = Site::with(&[("rooms.md", "# Rooms")]);
    let (browser, other) = (Browser::on(&site, &[]), Browser::on(&site, &[]));
    assert!(browser.host.starts_with("127.0.0.1:"));
    let refusal = browser.request(&browser.host, "/");
    assert_eq!(refusal.status, 404);
    for view in ["", "page.css", "page.js", "search?q=rooms", "document/docs/rooms", "problems"] {
        for root in ["/", "//", &other.root, &browser.root[..20]] {
            assert_eq!(browser.request(&browser.host, &format!("{root}{view}")), refusal);
        }
        for host in ["example.com", "localhost.example.com", ""] {
            assert_eq!(browser.request(host, &format!("{}{view}", browser.root)), refusal);
        }
        let answer = browser.request("localhost:8000", &format!("{}{view}", browser.root));
        assert_eq!(answer.status, 200);
        for header in ["default-src 'none'", "no-referrer", "no-store", "nosniff"] {
            assert_mentions(answer.headers.join("\n"), header);
        }
    }
}

#[test]
fn a_taken_port_is_named_and_an_interrupt_ends_the_page() {
    let site = Site::new();
    let mut browser = Browser::on(&site, &[]);
    assert_mentions(browser.page(""), "0 documents");
    site.run("browse", &["--port", browser.host.split_once(':').unwrap().1]).fails(1, "--port");
    run(site.isolated("sh").args(["-c", &format!("kill -INT {}", browser.server.id())])).ok();
    assert_eq!(browser.server.wait().unwrap().code(), Some(0));
}

#[test]
fn search_shows_the_tools_matches_after_the_latest_save() {
    let site = Site::new();
    let browser = Browser::on(&site, &[]);
    site.write_notes(8, "herons");
    let html = browser.page("search?q=heron+notte");
    let found = site.reader().tool("search_knowledge", json!({"query": "heron notte"}));
    assert_mentions(&html, "<mark>herons</mark>");
    let plain = html.replace("<mark>", "").replace("</mark>", "").replace("&quot;", "\"");
    assert_eq!(between(&plain, "snippet\" dir=\"auto\">", "<"), rows(&found["matches"], "snippet"));
    assert_eq!(between(&plain, "<code>", "<"), rows(&found["matches"], "cite"));
    assert_eq!(between(&plain, "notice\">", "<"), [text(&found["notice"])]);
    assert_eq!(between(&browser.page("search?q=heron&limit=20"), "<code>", "<").len(), 8);
    for address in
        ["search?q=a&limit=0", "search?q=a&limit=x", "?page=0", "history/docs/notes-n0000?to=9"]
    {
        assert_eq!(browser.get(address).status, 400, "{address}");
    }
}

#[test]
fn a_citation_opens_its_version_and_says_what_came_after() {
    let site =
        Site::with(&[("loans.md", "# Loans\n\n## Terms\n\n## Terms\n\nBorrow for a month.\n")]);
    let browser = Browser::on(&site, STAFF);
    let cite = text(&site.staff().best("borrow")["cite"]);
    site.write("loans.md", "# Loans\n\n## Rules\n\n## Terms\n\nBorrow for a week.\n");
    let address = browser.redirect(&format!("search?q=({cite})."));
    let html = browser.page(address.strip_suffix("#terms-2").unwrap());
    for part in ["id=\"terms-2\"", "a month", "A newer version exists", &cite] {
        assert_mentions(&html, part);
    }
    assert!(!browser.page("document/docs/loans").contains("newer"));
    let history = browser.page("history/docs/loans");
    assert_mentions(&history, "<del>month.</del>");
    assert_mentions(&history, "<ins>week.</ins>");
    assert_mentions(browser.page("history/docs/loans?to=1"), "no earlier version");
    site.remove("loans.md");
    assert_mentions(browser.page("source/docs/loans/versions/2"), "has been deleted");
    assert_mentions(browser.page("history/docs/loans"), "found deleted");
}

#[test]
fn links_lead_to_documents_however_they_are_written() {
    let links = [
        ("../Room%20Rules.md", "room-rules"),
        ("<../room rules>", "room-rules"),
        ("./next.html?x=1", "guides-next"),
        ("../next/", "guides-next"),
        (".", "guides"),
        ("../faq/", "faq-readme"),
        ("/guides/next.md", "guides-next"),
        ("/docs/guides/next", "guides-next"),
        ("/next.md", "guides-next"),
        ("policy://docs/guides/versions/1", "guides/versions/1"),
        ("next.md#whats-new", "guides-next?anchor=whats-new"),
    ];
    let body = links.map(|(target, _)| format!("[a]({target})")).join(" ");
    let site =
        Site::with(&[("Room Rules.md", "a"), ("guides/index.md", "b"), ("faq/README.md", "c")]);
    site.write("guides/next.md", "# Next\n\n## What's new\n");
    site.write(
        "guides/start.md",
        page("Start", &format!("{body} [[Room Rules]] [b](#Start) [c](/v1/guides/next) [d](/blog/faq) [e](#top) [f](#)")),
    );
    let browser = Browser::on(&site, &[]);
    let mut expected = links.map(|(_, rest)| format!("/document/docs/{rest}")).to_vec();
    expected.extend(["/document/docs/room-rules".to_owned(), "#start".to_owned()]);
    expected.extend(["#", "#"].map(str::to_owned));
    assert_eq!(
        between(article_of(&browser.page("document/docs/guides-start")), "href=\"", "\""),
        expected
    );
    assert_eq!(
        browser.redirect("document/docs/guides-next?anchor=whats-new"),
        "/document/docs/guides-next/sections/what-s-new#what-s-new"
    );
}

#[test]
fn hidden_documents_leave_no_trace_on_any_view() {
    let rules = "[tenants.east]\npath = 'east'\nstaff_only = [{ pattern = 'inner/', optional = true }]\n[tenants.west]\npath = 'west'\n";
    let open = "---\ndoc_id: Open!\n---\n# Open\n[a](fines.md) [b](inner/) [[fines]] <policy://east/fines> [c](../west/maps.md)";
    let site = Site::with(&[(CONFIG, rules), ("east/open.md", open), ("west/maps.md", "Maps")]);
    let browser = Browser::on(&site, &["--tenant", "east"]);
    let views = ["", "?folder=inner", "search?q=open+fines", "problems", "document/east/open"];
    let before = views.map(|view| browser.get(view));

    site.write("east/fines.md", staff_page("Fines", "Open [a](lost.md)"));
    site.write("east/inner/index.md", "---\na: b: c\n---\nOpen");
    site.write("east/inner/binary.md", "\0\0\0");
    site.write("west/broken.md", "---\na: b: c\n---\nOpen [a](lost.md)");
    assert_eq!(views.map(|view| browser.get(view)), before);
    let refusal = browser.get("document/east/absent");
    assert_eq!(refusal.status, 404);
    for tab in ["document", "source", "history"] {
        for rest in [
            "east/fines",
            "east/fines/versions/1",
            "west/maps",
            "east/open/versions/2",
            "east/%FF",
            "east/../west/maps.md",
        ] {
            assert_eq!(browser.get(&format!("{tab}/{rest}")), refusal, "{tab}/{rest}");
        }
    }
    assert_eq!(browser.get("west/maps.md"), refusal);

    let problems = Browser::on(&site, &["--tenant", "east", "--role", "staff"]).page("problems");
    assert_eq!(
        between(&problems, "<bdi>", "<"),
        ["fines.md", "inner/binary.md", "inner/index.md", "open.md"]
    );
    site.write("east/fines.md", page("Fines", "Open"));
    assert_mentions(
        article_of(&browser.page("document/east/open")),
        "href=\"/document/east/fines\">a<",
    );
    assert_mentions(article_of(&before[4].body), "<a class=\"dead\" title=");
    assert!(!browser.page("problems").contains("fines"));
    assert!(!browser.page("history/east/fines").contains("lost.md"));
}

#[test]
fn a_huge_document_comes_in_pages_and_a_large_folder_by_its_folders() {
    let sections = (0..6000).map(|n| format!("## Part {n}\n\n{}\n\n", "Some words. ".repeat(20)));
    let site = Site::with(&[("huge.md", sections.collect::<String>())]);
    site.write_notes(201, "heron");
    let browser = Browser::on(&site, &[]);
    let html = browser.page("document/docs/huge/sections/part-5000");
    assert!(
        html.len() < 200_000 && html.contains("id=\"part-5000\"") && html.contains("rel=\"next\"")
    );
    assert_eq!(browser.get("document/docs/huge?page=999").status, 404);
    site.write("huge.md", "x".repeat(2 << 20));
    for view in ["document", "source", "history"] {
        assert!(browser.page(&format!("{view}/docs/huge")).len() < 1 << 20, "{view}");
    }
    assert_eq!(between(&browser.page(""), "<bdi>", "<"), ["docs", "notes", "huge"]);
    assert_eq!(between(&browser.page("?folder=notes&page=2"), "data-stop href", ">").len(), 1);
}

#[test]
fn a_match_says_if_it_is_staff_only() {
    let site = Site::with(&[("a.md", page("A", "Herons")), ("b.md", staff_page("B", "Egrets"))]);
    let browser = Browser::on(&site, STAFF);
    assert_mentions(browser.page("search?q=egrets"), "Staff only");
    assert!(!browser.page("search?q=herons").contains("Staff only"));
}
