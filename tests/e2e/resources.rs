//! Resources, the catalogue, paging, completion and prompts.

use crate::support::*;

const INTRO: &str = "---\nkind: guide\n---\n# Bees\n\nOn keeping bees.\n\n";
const FEEDING: &str = "## Feeding\n\nGive syrup.\n\n### In Winter\n\nGive fondant.\n\n";
const HONEY: &str = "## Honey & Wax\n\nHarvest in août.\n";

fn bees() -> String {
    [INTRO, FEEDING, HONEY].concat()
}

/// `bees` at version 2, whose first version fed sugar, and `wasps` at version 1.
fn apiary() -> Site {
    let site = Site::with(&[("bees.md", bees().replace("syrup", "sugar"))]);
    site.write("wasps.md", page("Wasps", "Narrow the entrance."));
    site.reindex();
    site.write("bees.md", bees());
    site
}

#[test]
fn the_list_and_the_catalogue_describe_every_document() {
    let site = apiary();
    for era in ERAS {
        let mut client = site.serve_in(era, &[]);
        let list = client.result("resources/list", json!({}))["resources"].take();
        let names = [
            "docs://index docs_index application/json",
            "policy://docs/bees bees text/markdown",
            "policy://docs/wasps wasps text/markdown",
        ];
        assert_eq!(sorted(rows(&list, "uri name mimeType")), names);
        let details = rows(&list, "title size description");
        let bees = format!("Bees {} guide, version 2", bees().len());
        for expected in [bees, "Wasps 30 document, version 1".into()] {
            assert!(details.contains(&expected), "{expected} in {details:?}");
        }

        let catalogue = client.content("docs://index");
        assert_eq!(catalogue["mimeType"], "application/json");
        let entries = serde_json::from_str(&text(&catalogue["text"])).unwrap();
        let expected = ["bees Bees policy://docs/bees 2", "wasps Wasps policy://docs/wasps 1"];
        assert_eq!(sorted(rows(&entries, "slug title uri version")), expected);
    }
}

#[test]
fn the_four_uri_forms_are_listed_and_open_their_text() {
    let site = apiary();
    for era in ERAS {
        let mut client = site.serve_in(era, &[]);
        let templates = client.result("resources/templates/list", json!({}));
        let templates = &templates["resourceTemplates"];
        assert_eq!(templates[0]["name"], "policy");
        let forms = [
            "policy://{tenant}/{doc_id}",
            "policy://{tenant}/{doc_id}/sections/{section}",
            "policy://{tenant}/{doc_id}/versions/{version}",
            "policy://{tenant}/{doc_id}/versions/{version}/sections/{section}",
        ];
        assert_eq!(templates[0]["uriTemplate"], forms[0]);
        assert_eq!(sorted(rows(templates, "uriTemplate")), forms);

        for (rest, version, expected) in [
            ("bees", 2, &*bees()),
            ("bees/versions/2", 2, &bees()),
            ("bees/versions/1", 1, &bees().replace("syrup", "sugar")),
            ("bees/sections/feeding", 2, FEEDING),
            ("bees/sections/in-winter", 2, "### In Winter\n\nGive fondant."),
            ("bees/sections/honey-wax", 2, HONEY),
            ("bees/versions/1/sections/feeding", 1, &FEEDING.replace("syrup", "sugar")),
        ] {
            let content = client.content(&uri(rest));
            assert_eq!(content["uri"], uri(rest));
            assert_eq!(content["mimeType"], "text/markdown");
            assert_eq!(content["_meta"]["version"], version, "{rest}");
            assert_eq!(text(&content["text"]).trim_end(), expected.trim_end());
            let by_tool = client.tool("read_document", json!({"uri": uri(rest)}));
            assert_eq!(by_tool["text"], content["text"]);
        }
    }
}

#[test]
fn every_uri_that_is_not_exactly_right_gets_the_same_refusal() {
    let site = apiary();
    let near = "hornets Bees bees/ bees.md bees?v=1 bees#feeding %62ees ../docs/bees bées \
        bees/versions bees/versions/0 bees/versions/3 bees/versions/-1 bees/versions/+1 \
        bees/versions/1-000000 bees/versions/1- bees/versions/99999999999999999999999 \
        bees/sections/ bees/sections/swarms bees/sections/feeding/versions/1";
    let far = "bees policy://docs policy://docs/ policy://other/bees policy://Docs/bees \
        policy:///bees docs://bees docs://index/";
    let mut uris: Vec<_> = near.split(' ').map(uri).collect();
    uris.extend(far.split(' ').map(String::from));
    uris.extend([String::new(), uri("bees\n"), uri(&"b".repeat(61))]);
    uris.push(format!("file://{}/bees.md", site.docs.display()));
    for era in ERAS {
        let mut client = site.serve_in(era, STAFF);
        uris.iter().for_each(|uri| client.assert_refused(uri));
    }
}

#[test]
fn long_lists_come_in_pages_that_skip_and_repeat_nothing() {
    let site = Site::new();
    site.write_notes(1_020, "pollen");
    site.reindex();
    let mut client = site.reader();
    let uris = sorted((0..1_020).map(|n| uri(&format!("notes-n{n:04}"))));
    assert_eq!(client.list("uri"), uris);
    assert_eq!(items(&client.tool("list_documents", json!({}))["documents"]).len(), 50);
    let slug = json!({"type": "ref/prompt", "name": "review_page"});
    let params = json!({"ref": slug, "argument": {"name": "slug", "value": "notes"}});
    let completion = client.result("completion/complete", params)["completion"].take();
    assert_eq!(items(&completion["values"]).len(), 100);
    assert_eq!(completion["hasMore"], true);

    let first = client.result("resources/list", json!({}));
    // A deletion between two pages must not shift the second one.
    site.remove("notes/n0003.md");
    let second = client.result("resources/list", json!({"cursor": first["nextCursor"]}));
    assert_eq!(second.get("nextCursor"), None);
    assert_eq!(second["cacheScope"], "private");
    let pages = [first, second].map(|page| rows(&page["resources"], "uri"));
    assert_eq!(pages.each_ref().map(Vec::len), [1_000, 21]);
    assert_eq!(sorted(pages.concat()), [vec!["docs://index".into()], uris].concat());
}

#[test]
fn template_and_prompt_arguments_complete() {
    let site = apiary();
    let form = "policy://{tenant}/{doc_id}/versions/{version}/sections/{section}";
    let template = json!({"type": "ref/resource", "uri": form});
    let prompt = json!({"type": "ref/prompt", "name": "review_page"});
    let context = json!({"arguments": {"tenant": "docs", "doc_id": "bees"}});
    for era in ERAS {
        let mut client = site.serve_in(era, &[]);
        for (reference, name, value, expected) in [
            (&template, "tenant", "", "docs"),
            (&template, "doc_id", "", "bees wasps"),
            (&template, "doc_id", "wa", "wasps"),
            (&template, "doc_id", "zz", ""),
            (&template, "version", "", "1 2"),
            (&template, "section", "fee", "feeding"),
            (&prompt, "slug", "be", "bees"),
            (&prompt, "focus", "acc", "accuracy"),
        ] {
            let argument = json!({"name": name, "value": value});
            let params = json!({"ref": reference, "argument": argument, "context": context});
            let result = client.result("completion/complete", params);
            let values = sorted(items(&result["completion"]["values"]).iter().map(text));
            assert_eq!(values.join(" "), expected, "{argument}");
        }
    }
}

#[test]
fn review_page_embeds_the_document_and_asks_with_the_focus() {
    let site = apiary();
    for era in ERAS {
        let mut client = site.serve_in(era, &[]);
        let prompts = client.result("prompts/list", json!({}))["prompts"].take();
        assert_eq!(sorted(rows(&prompts, "name")), ["answer_from_docs", "review_page"]);
        for (arguments, focus) in [
            (json!({"slug": "bees"}), "accuracy"),
            (json!({"slug": uri("bees"), "focus": "plain wording"}), "plain wording"),
        ] {
            let params = json!({"name": "review_page", "arguments": arguments});
            let messages = client.result("prompts/get", params)["messages"].take();
            assert_eq!(rows(&messages, "role"), ["user", "user"]);
            assert_eq!(messages[0]["content"]["type"], "resource");
            assert_eq!(messages[0]["content"]["resource"]["text"], bees());
            assert_mentions(&messages[1]["content"]["text"], focus);
        }
    }
}

#[test]
fn answer_from_docs_embeds_the_answer_but_not_all_of_a_huge_document() {
    let site = apiary();
    let diary = format!("## Diary\n\n{}", "Nothing new today.\n\n".repeat(20_000));
    site.write("diary.md", format!("{diary}## Stores\n\nThe fondant is in the shed.\n"));
    let params =
        json!({"name": "answer_from_docs", "arguments": {"question": "Where is fondant?"}});
    let prompt = site.reader().result("prompts/get", params).to_string();
    for expected in ["Where is fondant?", "in the shed", "Give fondant.", &uri("diary/versions/1-")]
    {
        assert_mentions(&prompt, expected);
    }
    assert!(!mentions(&prompt, "wasps"));
    assert!(prompt.len() < diary.len() / 4);
}
