//! The walkthroughs. Each test does what its page says, then tries what the page promises of an
//! assistant, a CI job or a browser.

use crate::manual::{Page, Reader};
use crate::support::*;

/// Starts the server as Claude Code would, from the command that `setup` prints.
fn assistant(reader: &Reader, folder: &str) -> Client {
    let printed = reader.enter(&format!("pressmark setup claude-code {folder} 2>/dev/null")).ok();
    let command = printed.split_once(" -- ").unwrap().1;
    Client::over_pipes(reader.start(command), Era::Modern).greeted()
}

#[test]
#[cfg_attr(windows, ignore = "types its commands into a POSIX shell")]
fn my_own_notes() {
    let mut reader = Reader::new();
    reader.follow(&Page::at("docs/walkthroughs/notes.md"));
    let found = assistant(&reader, "notes").best("When is the boiler serviced?");
    assert_mentions(&found["snippet"], "October");
    let pasted = reader.view(&format!("search?q={}", text(&found["cite"])));
    assert_mentions(pasted, "serviced every October");
}

#[test]
#[cfg_attr(windows, ignore = "types its commands into a POSIX shell")]
fn a_teams_docs_repository() {
    let mut reader = Reader::new();
    reader.environment.extend([
        ("GIT_AUTHOR_NAME", "Ada"),
        ("GIT_AUTHOR_EMAIL", "ada@example.com"),
        ("GIT_COMMITTER_NAME", "Ada"),
        ("GIT_COMMITTER_EMAIL", "ada@example.com"),
    ]);
    reader.follow(&Page::at("docs/walkthroughs/team.md"));
    let cite = text(&assistant(&reader, "docs").best("When do we ship?")["cite"]);

    // CI, like a colleague, has a clone and an index of its own.
    reader.enter("git clone --quiet . ../clone && cd ../clone").ok();
    assert_mentions(reader.enter(&format!("pressmark read docs {cite}")).ok(), "Wednesday");
    let job = reader.enter("sed -n 's/.*run: pressmark/pressmark/p' .github/workflows/docs.yml");
    let job = job.ok();
    reader.enter(&job).ok();
    reader.enter("rm docs/rollback.md").ok();
    assert_eq!(reader.enter(&job).code, Some(1));
}

#[test]
#[cfg_attr(windows, ignore = "types its commands into a POSIX shell")]
fn a_company_with_groups_and_sign_in() {
    let (mut reader, provider) = (Reader::new(), Provider::start());
    reader.own_values.push(("https://login.example.com".to_owned(), provider.issuer.clone()));
    let page = Page::at("docs/walkthroughs/company.md");
    reader.follow(&page);
    let server = reader.server.as_ref().unwrap();
    let token = |groups: &[&str]| {
        let audience = "https://docs.example.com/mcp";
        provider
            .token(json!({"sub": "new", "aud": audience, "scope": "docs:read", "groups": groups}))
    };

    // The page's last table says who reads what.
    let table = page.text.split_once("| groups at the provider |").unwrap().1;
    let table: Vec<_> = table.lines().skip(2).take_while(|row| row.starts_with('|')).collect();
    assert_eq!(table.len(), 4);
    for row in table {
        let cell = |n| Vec::from_iter(row.split('|').nth(n).unwrap().split('`').skip(1).step_by(2));
        let (token, files) = (token(&cell(1)), cell(2));
        if files.is_empty() {
            server.peer(&token).knock().expect(403);
        } else {
            assert_eq!(sorted(server.client(&token, Era::Modern).list("path")), sorted(files));
        }
    }

    let found = server.client(&token(&["All staff", "HR"]), Era::Modern).best("salary review");
    let url = text(&found["url"]);
    let view =
        url.strip_prefix("https://docs.example.com/page/").unwrap().split('#').next().unwrap();
    server.visit("", view).expect(401);
    for (groups, status) in [(json!(["All staff", "HR"]), 200), (json!(["All staff"]), 404)] {
        let departure = server.visit("", "sign-in").expect(303);
        let login = url::Url::parse(departure.header("location")).unwrap();
        let field = |name| login.query_pairs().find(|pair| pair.0 == name).unwrap().1;
        assert!(page.text.contains(&*field("redirect_uri")));
        let (client, nonce) = (field("client_id"), field("nonce"));
        let code =
            provider.token(json!({"sub": "new", "aud": client, "nonce": nonce, "groups": groups}));
        let callback = format!("callback?state={}&code={code}", field("state"));
        let cookies = server.visit(&departure.cookies(), &callback).expect(303).cookies();
        let shown = server.visit(&cookies, view).expect(status).text();
        assert_eq!(mentions(shown, "every April"), status == 200);
    }
}
