//! The links that `status` reports, and those that it leaves alone.

use crate::support::*;

fn reported(site: &Site) -> Vec<String> {
    rows(&site.status()["problems"], "path message")
}

#[test]
fn a_broken_link_is_reported_with_its_file_and_line_until_it_is_mended() {
    let site = Site::with(&[("rooms.md", "# Rooms")]);
    let text = format!(
        "---\ntags: [a]\n---\n[a](../room.md#top)\n\n[b][r] and [[Maps]]\n\n\n\n<a href=\"/maps.md\">c</a>\n\
         <{}>\n\n[r]: ../maps.md\n",
        uri("maps")
    );
    site.write("guides/start.md", text);
    let missing = |line, target: &str| {
        format!(
            "guides/start.md line {line}: the link to {target:?} leads to no document. Correct or remove it"
        )
    };
    let expected = [
        (4, "../room.md#top"),
        (6, "../maps.md"),
        (6, "Maps"),
        (10, "/maps.md"),
        (11, &uri("maps")),
    ];
    assert_eq!(reported(&site), expected.map(|(line, target)| missing(line, target)));
    assert_eq!(site.run("status", &["--strict"]).code, Some(1));
    site.write("maps.md", "# Maps");
    site.write("room.md", "# Room");
    site.run("status", &["--strict"]).ok();
}

#[test]
fn what_may_not_be_a_document_is_no_alarm() {
    let text = "[a](LICENSE) [b](plan.pdf) [c](/pricing) [d](../README.md) [e](https://example.com/a.md)\n\
        [f](#nowhere) [g](mailto:a@example.com) [h]({{ base }}/a.md) [i](policy://other/a) ![[plan.png]]\n\
        `[j](a.md)` <!-- [k](a.md) --> [[plan.pdf]] [l](//example.com/a.md) [n](/site/start.md)\n\n\
        [[_TOC_]] [[TOC]] [[1]](http://example.com) [[1, 2], [3, 4]] [[ -f x ]] [[:alpha:]]\n\n    [m](a.md)\n";
    assert_eq!(reported(&Site::with(&[("start.md", text)])), NONE);
}

#[test]
fn a_public_link_to_a_staff_document_is_reported_in_every_tenant() {
    let links = "[a](fines.md) <policy://west/fines>";
    let site = Site::with(&[("west/open.md", links), ("east/open.md", "[a](fines.md)")]);
    site.write(CONFIG, "[tenants.east]\npath = 'east'\n[tenants.west]\npath = 'west'\n");
    site.write("west/fines.md", staff_page("Fines", links));
    let problems = reported(&site);
    assert_eq!(problems.len(), 3, "{problems:?}");
    assert_mentions(
        &problems[0],
        "east/open.md line 1: the link to \"fines.md\" leads to no document",
    );
    assert!(
        problems[1..]
            .iter()
            .all(|problem| problem.starts_with("west/open.md") && mentions(problem, "staff-only"))
    );
}

#[test]
fn a_problem_names_its_true_cause_and_a_remedy() {
    let site = Site::with(&[
        (
            "a.md",
            "---\ndoc_id: same\n---\n[[Release 1.2]] [a](.github/HELP.md) [b](/v1/api/auth.md)",
        ),
        (".github/HELP.md", "Help"),
        ("v2/api/auth.md", "---\na: b: c\n---\nAuth"),
    ]);
    site.reindex();
    site.write("b.md", "---\ndoc_id: same\n---\nB");
    let problems = reported(&site).join("\n");
    for part in [
        "\"Release 1.2\" leads to no document",
        "\".github/HELP.md\" leads to a file that is not served",
        "\"/v1/api/auth.md\" leads to no document",
        "b.md doc_id \"same\" is a duplicate: a.md has it",
        "Correct it, and quote",
    ] {
        assert_mentions(&problems, part);
    }
}

fn followed(client: &mut Client, arguments: Value) -> Vec<String> {
    let links = &client.tool("read_document", arguments)["links"];
    let links = if links.is_null() { Vec::new() } else { rows(links, "text uri") };
    links.iter().map(|link| link.replace(&uri(""), "")).collect()
}

#[test]
fn a_link_that_a_site_completes_leads_to_the_one_document_that_it_can_mean() {
    let links = [
        (r#"[a]({% page "/people/leave/#sick-days" %})"#, "a people-leave/sections/sick-days"),
        (r#"[b]({{< ref "leave.md" >}})"#, "b people-leave"),
        ("[c](/docs/next/config)", "c docs-options"),
        ("[d](/old/options/)", "d docs-options"),
        ("[e](/handbook/people/leave)", "e people-leave"),
        ("[f](/blog/2026/03/01/news)", "f blog-2026-03-01-news"),
        ("![[Time off]]", "Time off people-leave"),
        ("[[leave#Leave#Sick days |g]]", "g people-leave/sections/sick-days"),
        ("[h](/help/faq) [i](/v1/people/leave) [j](/blog/people/leave) [k](#top)", ""),
    ];
    let site = Site::with(&[
        ("people/leave.md", "---\naliases: [Time off]\n---\n# Leave\n## Sick days"),
        ("docs/Options.md", "---\nid: config\nredirect_from: [/old/options]\n---"),
        ("blog/2026-03-01-news.md", "News"),
        ("a/help/faq.md", "One"),
        ("b/help/faq.md", "Another"),
    ]);
    site.write("start.md", links.map(|(link, _)| link).join("\n"));
    let expected: Vec<_> =
        links.iter().map(|link| link.1).filter(|link| !link.is_empty()).collect();
    assert_eq!(followed(&mut site.reader(), json!({"uri": "start"})), expected);
    assert_eq!(reported(&site), NONE);
    site.write("start.md", r#"[a]({% page "/gone/" %}) {% include "theme.html" %}"#);
    assert_mentions(
        reported(&site).concat(),
        r#"start.md line 1: the link to "/gone/" leads to no"#,
    );
}

#[test]
fn a_hidden_document_changes_no_link_and_no_title() {
    let site = Site::with(&[
        ("start.md", "[a](/help/faq) [b](fines.md) [[Fines]] <policy://docs/fines>"),
        ("a/help/faq.md", "# Questions"),
        ("b/help/faq.md", &staff_page("Questions", "")),
        ("fines.md", &staff_page("Fines", "")),
    ]);
    let (mut reader, mut staff) = (site.reader(), site.staff());
    assert_eq!(followed(&mut reader, json!({"uri": "start"})), ["a a-help-faq"]);
    assert_eq!(
        followed(&mut staff, json!({"uri": "start"})),
        ["b fines", "Fines fines", "fines fines"]
    );
    assert_eq!(reader.tool("read_document", json!({"uri": "questions"}))["uri"], uri("a-help-faq"));
    assert_mentions(
        staff.tool_error("read_document", json!({"uri": "Questions"})),
        &uri("b-help-faq"),
    );
    let refusal =
        |name: &str| reader.tool_error("read_document", json!({"uri": name})).replace(name, "");
    let [hidden, missing] = ["Fines#x", "Tolls#x"].map(refusal);
    assert_eq!(hidden, missing);
}

#[test]
fn a_read_takes_an_anchor_and_has_the_links_of_its_own_text() {
    let text = "# C# notes\n\n[one](a.md)\n\n## Late pay {#late}\n\n[two](a.md)\n";
    let site = Site::with(&[("pay/Pay Day.md", text), ("pay/a.md", "A")]);
    let client = &mut site.reader();
    for name in ["pay/Pay Day.md#late-pay", "pay/Pay%20Day.md#late", &uri("pay-pay-day#Late pay")] {
        assert_eq!(followed(client, json!({"uri": name})), ["two pay-a"], "{name}");
    }
    assert_eq!(followed(client, json!({"uri": "C# notes", "max_chars": 25})), ["one pay-a"]);
    assert_eq!(followed(client, json!({"uri": "C# notes", "offset": 25})), ["two pay-a"]);
    assert_mentions(client.tool_error("read_document", json!({"uri": "pay/a.md#b"})), "no heading");
}

#[test]
fn an_embedded_picture_is_shortened_for_the_tool_alone() {
    let text = format!("![a](data:image/png;base64,{})\n\n# Door\n\nMondays", "QUJD".repeat(9000));
    let site = Site::with(&[("a.md", &text)]);
    let mut client = site.reader();
    let page = client.tool("read_document", json!({"uri": "a", "max_chars": 30}));
    assert_eq!(page["text"], "![a](data:image/png;base64,…)\n");
    let rest =
        client.tool("read_document", json!({"uri": "a", "offset": page["outline"][0]["offset"]}));
    assert_eq!(rest["text"], "# Door\n\nMondays");
    assert_eq!(client.read(&uri("a")), text);
}

#[test]
fn a_title_is_the_heading_that_a_page_starts_with() {
    let site = Site::with(&[
        ("a.md", "[![badge](b.png)](c)\n\nA short lead.\n\n# Tool"),
        ("b.md", "## Steps\n\n# Notes"),
        ("c.md", &format!("{}\n\n# Notes", "A long lead. ".repeat(40))),
        ("d.md", "---\nexcalidraw-plugin: parsed\n---\n# Excalidraw Data"),
        ("e.md", "title:: Boiler care\n\n- # Bleeding"),
    ]);
    assert_eq!(site.reader().list("title"), ["Boiler care", "Tool", "b", "c", "d"]);
}

#[test]
fn tags_in_prose_and_in_properties_can_be_filtered_on() {
    let site = Site::with(&[
        ("a.md", "Due in March #Tax."),
        ("b.md", "tags:: home, [[tax]]\n\n- Note"),
        ("c.md", "`#tax` [#tax](a.md) a#tax <!-- #tax -->\n\n```\n#tax\n```"),
    ]);
    assert_eq!(site.reader().list_where(json!({"where": ["tags=tax"]}), "path"), ["a.md", "b.md"]);
}

#[test]
fn a_citation_of_the_first_release_opens_the_same_section_of_an_mdx_file() {
    let site = Site::with(&[(
        "a.mdx",
        "## GET /users/{id}\n\nwalrus\n\n## GET /users\n\nheron\n\n## Fees\n",
    )]);
    let mut client = site.reader();
    let cite = text(&client.best("heron")["cite"]);
    assert_mentions(client.read(&cite), "heron");
    let (version, _) = cite.split_once("/sections/").unwrap();
    let six_digits = &version[..version.len() - 4];
    let former = format!("{six_digits}/sections/get-users");
    let page = client.tool("read_document", json!({"uri": former}));
    assert_mentions(&page["text"], "walrus");
    assert_eq!(page["cite"], format!("{version}/sections/get-users-id"));
    site.rename("a.mdx", "a.md");
    client.assert_refused(&former);
    assert_eq!(client.read(&format!("{six_digits}/sections/fees")), "## Fees\n");
}

#[test]
fn a_section_uri_without_a_hash_never_opens_other_words_than_in_the_first_release() {
    let site = Site::with(&[
        ("a.mdx", "## GET /users/{id}\n\nwalrus\n\n## GET /users\n\nheron\n"),
        ("b.md", "[all](a.mdx#get-users)"),
    ]);
    let mut client = site.reader();
    client.assert_refused(&uri("a/sections/get-users"));
    assert_mentions(client.read(&uri("a/sections/get-users-2")), "heron");
    assert_mentions(client.read(&uri("a/sections/get-users-id")), "walrus");
    let link = text(&client.tool("read_document", json!({"uri": "b"}))["links"][0]["uri"]);
    for reference in [&link, "a.mdx#get-users"] {
        assert_mentions(&client.tool("read_document", json!({"uri": reference}))["text"], "heron");
    }
}

#[test]
fn a_heading_in_a_comment_takes_no_citation() {
    let site = Site::with(&[("a.md", "{#\n## Fees\n\nwalrus\n#}\n\n## Fees\n\nheron\n")]);
    let mut client = site.reader();
    let cite = text(&client.best("heron")["cite"]);
    assert_eq!(client.read(&cite), "## Fees\n\nheron\n");
    let (version, _) = cite.split_once("/sections/").unwrap();
    let six_digits = &version[..version.len() - 4];
    assert_eq!(client.read(&format!("{six_digits}/sections/fees-2")), "## Fees\n\nheron\n");
    client.assert_refused(&format!("{six_digits}/sections/fees"));
}

#[test]
fn names_that_apps_write_in_their_own_way_are_followed() {
    let site = Site::with(&[
        ("a.md", "[[Mar 1st, 2026]] [[Why?]] [c](@site/docs/c.md) [d](project:docs/c.md)"),
        ("journals/2026_03_01.md", "- walrus"),
        ("pages/Why%3F.md", "---\ndoc_id: why\n---\n- heron"),
        ("docs/c.md", "# C# guide\n\n## Setup\n"),
    ]);
    let mut client = site.reader();
    assert_eq!(
        followed(&mut client, json!({"uri": "a"})),
        ["Mar 1st, 2026 journals-2026-03-01", "Why? why", "c docs-c", "d docs-c"]
    );
    assert_eq!(
        client.tool("read_document", json!({"uri": "C# guide#Setup"}))["text"],
        "## Setup\n"
    );
}
