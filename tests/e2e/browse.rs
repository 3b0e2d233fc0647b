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

fn searching(query: &str) -> String {
    let query: String = url::form_urlencoded::byte_serialize(query.as_bytes()).collect();
    format!("search?q={query}")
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
    if cfg!(unix) {
        run(site.isolated("sh").args(["-c", &format!("kill -INT {}", browser.server.id())])).ok();
        assert_eq!(browser.server.wait().unwrap().code(), Some(0));
    }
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
    let passages = items(&found["matches"]).iter().flat_map(|found| {
        [found].into_iter().chain(found["more"].as_array().into_iter().flatten())
    });
    assert_eq!(
        between(&plain, "snippet\" dir=\"ltr\" lang=\"en\">", "<"),
        Vec::from_iter(passages.map(|passage| text(&passage["snippet"])))
    );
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
    assert_mentions(&html, "href=\"/document/docs/loans?anchor=terms-2\">Read version 2");
    assert!(!browser.page("document/docs/loans").contains("newer"));
    let history = browser.page("history/docs/loans");
    assert_mentions(&history, "<del>month</del>");
    assert_mentions(&history, "<ins>week</ins>");
    assert_mentions(browser.page("history/docs/loans?to=1"), "no earlier version");
    site.remove("loans.md");
    assert_mentions(browser.page("source/docs/loans/versions/2"), "has been deleted");
    assert_mentions(browser.page("history/docs/loans"), "found deleted on <time");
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
        html.len() < 1 << 20 && html.contains("id=\"part-5000\"") && html.contains("rel=\"prev\"")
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
fn a_match_says_if_it_is_restricted() {
    let site = Site::with(&[("a.md", page("A", "Herons")), ("b.md", staff_page("B", "Egrets"))]);
    let browser = Browser::on(&site, STAFF);
    assert_mentions(browser.page("search?q=egrets"), "Restricted");
    assert!(!browser.page("search?q=herons").contains("Restricted"));
}

fn at_version_three() -> (Site, Browser) {
    let site =
        Site::with(&[("loans.md", "# Loans\n\n## Terms\n\nA day.\n"), ("maps.md", "# Maps")]);
    let browser = Browser::on(&site, STAFF);
    for span in ["A week.", "A month."] {
        browser.page("");
        site.write("loans.md", format!("# Loans\n\n## Terms\n\n{span}\n"));
    }
    (site, browser)
}

#[test]
fn a_version_is_read_from_around_a_citation_and_across_a_line_break() {
    let (_site, browser) = at_version_three();
    for form in [
        "`@`, version 1",
        "[Loans](@), version 1",
        "@ (version 1)",
        "@/\n  versions/1",
        "@; version 1",
        "| @ | version 1 |",
    ] {
        let query = searching(&form.replace('@', "policy://docs/loans"));
        assert_eq!(browser.redirect(&query), "/document/docs/loans/versions/1", "{form}");
    }
}

#[test]
fn a_version_in_doubt_is_offered_beside_the_one_that_opens() {
    let (_site, browser) = at_version_three();
    let pasting = |form: &str| searching(&form.replace('@', "policy://docs/loans"));
    for (form, offered) in [
        ("@ at version 1", "loans loans/versions/1"),
        ("@ (Loans, version 1)", "loans loans/versions/1"),
        ("@/versions/2, version 1", "loans/versions/2 loans/versions/1"),
        (
            "In version 1, see @/sections/terms",
            "loans/sections/terms#terms loans/versions/1?anchor=terms",
        ),
        ("@ is about Java version 17", "loans"),
        ("Source: @\n\nVersion 1 allowed only 10 days.", "loans loans/versions/1"),
        ("Now: @ Version 1: policy://docs/maps", "loans loans/versions/1 maps"),
    ] {
        let html = browser.page(&pasting(form));
        assert_eq!(between(&html, "data-stop href=\"/document/docs/", "\"").join(" "), offered);
        assert_mentions(between(&html, "notice\">", "</p>")[0], "version 1");
    }
    assert_eq!(browser.redirect(&pasting("@ at version 3")), "/document/docs/loans");
}

#[test]
fn a_number_near_a_citation_is_offered_if_it_could_be_an_earlier_version() {
    let (_site, browser) = at_version_three();
    let pasting = |form: &str| searching(&form.replace('@', "policy://docs/loans"));
    let forms = "@ (ver. 1)|@, revision 1|@ (version no. 1)|@, version one|@, version 1.0|\
        @（第1版）|@（版本１）|@ (الإصدار ١)|@ в версии 1|The first edition of @|@ and @ (rev 1)";
    for form in forms.split('|') {
        let html = browser.page(&pasting(form));
        let offered = between(&html, "data-stop href=\"/document/docs/", "\"");
        assert_eq!(offered, ["loans", "loans/versions/1"], "{form}");
    }
    assert_eq!(browser.redirect(&pasting("@ gives 3 or 14 days")), "/document/docs/loans");
    assert_eq!(
        browser.redirect(&pasting("@/versions/2: 1 week")),
        "/document/docs/loans/versions/2"
    );
}

#[test]
fn an_anchor_and_the_pages_own_address_open_at_their_section() {
    let (_site, browser) = at_version_three();
    let terms = "/document/docs/loans/sections/terms#terms";
    assert_eq!(browser.redirect(&searching("policy://docs/loans#terms")), terms);
    let own = format!("http://{}{}document/docs/loans", browser.host, browser.root);
    assert_eq!(browser.redirect(&searching(&format!("See [Loans]({own}#terms)."))), terms);
    assert_eq!(
        browser.redirect(&searching(&format!("{own}/versions/1/sections/terms#terms"))),
        "/document/docs/loans/versions/1/sections/terms#terms"
    );
    assert_mentions(browser.get(&searching("policy://docs/loans#fines")).body, "no section");
}

#[test]
fn a_closed_version_is_named_and_refused_like_one_that_never_was() {
    let site = Site::with(&[("a.md", staff_page("A", "Draft"))]);
    let (reader, staff) = (Browser::on(&site, &[]), Browser::on(&site, STAFF));
    site.write("a.md", page("A", "Final"));
    for form in ["policy://docs/a, version N", "policy://docs/a at version N"] {
        let notice = |browser: &Browser, number| {
            let html = browser.get(&searching(&form.replace('N', number))).body;
            between(&html, "notice\">", "</p>")[0].to_lowercase()
        };
        assert_mentions(notice(&reader, "1"), "version 1 ");
        assert_mentions(notice(&reader, "1"), "--role staff");
        assert_eq!(notice(&reader, "1"), notice(&reader, "9").replace('9', "1"));
        assert!(!notice(&staff, "9").contains("--role"));
    }
}

#[test]
fn a_match_runs_in_its_documents_direction_however_many_names_it_has() {
    let arabic = "يمكن إرجاع الجهاز خلال ثلاثين يوما من تاريخ الشراء.\n\n".repeat(9);
    let names = "# iPad\n\n## Models\n\niPad Pro Max Wi-Fi Cellular متاح";
    let site = Site::with(&[
        ("a.md", format!("{names}\n\n## الإرجاع\n\n{arabic}")),
        ("b.md", page("Greetings", "Our visitors often greet us with سلام at the door.")),
    ]);
    let browser = Browser::on(&site, &[]);
    for (query, direction, language) in [("cellular", "rtl", "ar"), ("visitors", "ltr", "en")] {
        let snippet = format!("snippet\" dir=\"{direction}\" lang=\"{language}\"");
        assert_mentions(browser.page(&searching(query)), &snippet);
    }
}

#[test]
fn an_answer_lists_its_citations_and_a_broken_one_offers_its_document() {
    let (_site, browser) = at_version_three();
    let links = |html: &str| between(html, "data-stop href=\"/document/docs/", "\"").join(" ");
    let words = "So it says. ".repeat(300);
    let answer =
        format!("(policy://docs/loans, version 2) {words} policy://docs/x policy://docs/maps");
    let html = browser.page(&searching(&answer));
    assert_eq!(links(&html), "loans/versions/2 maps");
    assert_mentions(&html, "3 citations");
    for (end, offered, advice) in [
        ("versions/1/sections/ter", "loans/versions/1", "no section of that name"),
        ("versions/1/sect", "loans/versions/1", "cut or misspelt"),
        ("versions/1-9f", "loans", "may differ"),
        (" versions/9", "loans", "may differ"),
    ] {
        let typed = format!("policy://docs/loans/{end}");
        let Answer { status, body, .. } = browser.get(&searching(&typed));
        assert_eq!((status, &*links(&body)), (404, offered));
        assert_mentions(&body, advice);
        assert_mentions(&body, &format!("value=\"{typed}\""));
    }
    assert_eq!(links(&browser.get("document/docs/loans/sections/fines").body), "loans");
}

#[test]
fn any_reader_learns_of_a_duplicate_id_but_not_of_a_hidden_holder() {
    let same = |title| format!("---\ndoc_id: same\n---\n# {title}");
    let site = Site::with(&[("a.md", same("A")), ("b.md", same("B"))]);
    let browser = Browser::on(&site, &[]);
    assert_mentions(browser.page("problems"), "is a duplicate: a.md has it");
    assert_mentions(browser.page("problems"), "--role staff");
    site.write("a.md", "---\ndoc_id: same\naccess: staff\n---\n# A");
    let hidden = browser.page("problems");
    site.remove("a.md");
    assert_eq!(browser.page("problems"), hidden);
    assert_mentions(hidden, "even once that is deleted");
}

#[test]
fn a_large_folder_is_not_called_sound_before_its_links_are_checked() {
    let text = format!("[a](lost.md)\n\n```\n{}```", format!("{}\n", "-".repeat(999)).repeat(5000));
    let site = Site::with(&[("a.md", text)]);
    let browser = Browser::on(&site, &[]);
    wait_until("the check", || {
        let html = browser.page("problems");
        assert_ne!(html.contains("Checking the links"), html.contains("1 thing to mend"), "{html}");
        html.contains("lost.md")
    });
}

#[test]
fn a_picture_is_served_only_if_its_document_shows_it_and_no_rule_hides_it() {
    let rules = "exclude = ['east/old/']\n[tenants.east]\npath = 'east'\nstaff_only = ['inner/']\n\
        groups.hr.only = ['people/']\n[tenants.west]\npath = 'west'\n";
    let open = ["a b.png", "static/img/c.svg", "attachments/d.jpg"];
    let closed = "inner/a.png people/a.png old/a.png ../west/a.png scratch/a.png private.png \
        .cache/a.png _drafts/a.png own/a.png notes.txt";
    let site = Site::with(&[(CONFIG, rules), ("east/.gitignore", "scratch/\nprivate.png")]);
    site.write(format!("east/own/{CONFIG}"), "");
    for file in open.into_iter().chain(closed.split(' ')).chain(["unused.png"]) {
        site.write(format!("east/{file}"), format!("bytes of {file}"));
    }
    for (target, link) in [("inner/a.png", "link.png"), ("inner", "door")] {
        symlink(target, site.place(format!("east/{link}"))).unwrap();
    }
    let others = closed.split(' ').chain(["link.png", "door/a.png", "x/../inner/a.png"]);
    let others: String = others.map(|file| format!("![x]({file}) ")).collect();
    let shown = "![Plan](a%20b.png) <img src='/img/c.svg'> ![[d.jpg]] <!-- ![x](unused.png) -->";
    site.write("east/guide.md", format!("{shown} {others}"));
    site.write("east/inner/memo.md", "![x](../unused.png)");
    let served = |browser: &Browser, id: &str| -> Vec<_> {
        let answers = (0..100).map(|node| browser.get(&format!("picture/east/{id}?node={node}")));
        let found = answers.filter(|answer| answer.status == 200);
        found.map(|answer| answer.body.replace("bytes of ", "")).collect()
    };
    let reader = Browser::on(&site, &["--tenant", "east"]);
    assert_eq!(served(&reader, "guide"), open);
    assert!(served(&reader, "inner-memo").is_empty());
    let html = reader.page("document/east/guide");
    let sources = between(article_of(&html), "<img src=\"", "\"");
    assert_eq!(sources.len(), open.len());
    for header in ["image/svg+xml", "sandbox", "nosniff"] {
        assert_mentions(reader.get(sources[1]).headers.join("\n"), header);
    }
    let staff = Browser::on(&site, &["--tenant", "east", "--role", "staff"]);
    assert_eq!(served(&staff, "guide")[3..], ["inner/a.png", "_drafts/a.png", "inner/a.png"]);

    site.write(CONFIG, rules.replace("inner/", "iner/"));
    assert!(served(&reader, "guide").is_empty());
}

#[test]
fn the_last_word_is_a_start_while_typing_and_a_folder_narrows_a_search() {
    let site = Site::with(&[
        ("shop/a.md", page("A", "The warranty on hoses")),
        ("b.md", page("B", "Hoses")),
    ]);
    let browser = Browser::on(&site, &[]);
    let typing = |query| browser.page(&format!("search?typing=true&q={query}"));
    assert_mentions(typing("w"), "Keep typing");
    assert_mentions(typing("war"), "<mark>warranty</mark>");
    assert!(typing("hoses+wa").contains("<mark>Hoses") && !typing("hoses+wa").contains("notice"));
    assert_mentions(typing("hoses+"), "q=hoses%20&amp;folder=shop");
    assert_eq!(between(&browser.page("search?q=hoses&folder=shop"), "<code>", "<").len(), 1);
    for (notes, has_more) in [(5, false), (6, true)] {
        site.write_notes(notes, "herons");
        assert_eq!(browser.page("search?q=herons").contains("More matches"), has_more);
    }
}

#[test]
fn history_marks_words_beside_added_lines_and_offers_every_version() {
    let site = Site::with(&[("a.md", "Borrow for a month.\n返品は三十日以内です。\n")]);
    let browser = Browser::on(&site, &[]);
    let added = "Something else entirely, and at some length.\n".repeat(5);
    site.write("a.md", format!("{added}Borrow for a week.\n返品は六十日以内です。\n{added}"));
    let html = browser.page("history/docs/a");
    assert_eq!(between(&html, "<del>", "<"), ["month", "三"]);
    assert_eq!(between(&html, "<ins>", "<"), ["week", "六"]);
    assert_eq!(between(&html, "<td class=\"number\">", "<")[..6], ["1", "", "2", "", "", "1"]);
    for version in 3..=55 {
        site.write("a.md", format!("Edition {version}"));
        browser.page("");
    }
    for address in ["history/docs/a", "history/docs/a?to=1"] {
        assert_eq!(browser.page(address).matches("<option").count(), 2 * 55, "{address}");
    }
}

#[test]
fn contents_count_in_order_and_tell_namesakes_apart() {
    let files =
        [("a.md", "# Step 10"), ("b.md", "# Step 2"), ("c.md", "# Step 2"), ("v/d.md", "d")];
    let site = Site::with(&files);
    let html = Browser::on(&site, &[]).page("");
    assert_eq!(between(&html, "<bdi>", "<")[1..4], ["Step 2", "Step 2", "Step 10"]);
    assert_eq!(between(&html, "<bdi class=\"quiet\">", "<"), ["b.md", "c.md"]);
    assert_mentions(&html, "href=\"/?folder=v\"");
}

#[test]
fn a_long_outline_and_a_long_heading_say_that_they_are_cut() {
    let headings: String = (0..1005).map(|n| format!("## Part {n}\n")).collect();
    let long = format!("# Rules\n## {}\n\nHerons", "unabridged ".repeat(20));
    let site = Site::with(&[("a.md", headings), ("b.md", long)]);
    let browser = Browser::on(&site, &[]);
    assert_mentions(browser.page("document/docs/a"), "5 more headings");
    assert_mentions(browser.page("search?q=herons"), " unabridged…");
}

#[test]
fn a_member_gets_only_the_pictures_of_their_role() {
    let rules = "[tenants.east]\npath = '.'\nstaff_only = ['inner/']\n\
        members = { sam = 'staff', rita = 'read_only' }";
    let site =
        Site::with(&[(CONFIG, rules), ("a.md", "![x](inner/a.png)"), ("inner/a.png", "plan")]);
    let (tokens, server) = (["sam", "rita"].map(|user| site.token(user)), site.serve_http());
    let [sam, rita] = tokens.map(|token| server.paste(&token, "").expect(303).cookies());
    let html = server.visit(&sam, "document/east/a").expect(200).text();
    let picture = format!("picture/{}", between(&html, "/picture/", "\"")[0]);
    let reply = server.visit(&sam, &picture).expect(200);
    assert_mentions(reply.header("content-security-policy"), "sandbox");
    assert_eq!(reply.text(), "plan");
    server.visit(&rita, &picture).expect(404);
    server.visit("", &picture).expect(401);
}
