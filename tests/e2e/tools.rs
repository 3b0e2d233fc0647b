//! The four tools: their schemas, both result forms, paging and bad arguments.

use crate::support::*;

const KILN: &str = "# Kiln\n\n## Firing\n\nFire stoneware slowly.\n\n## Cooling\n\nWait a day.\n";

fn assert_flat(schema: &Value) {
    for keyword in ["$ref", "$defs", "anyOf", "oneOf", "allOf"] {
        assert!(schema.get(keyword).is_none(), "{keyword} in {schema}");
    }
    assert!(schema["type"].is_string(), "not one type: {schema}");
    assert!(!text(&schema["format"]).starts_with("uint"), "{schema}");
    let properties = schema["properties"].as_object().into_iter().flatten();
    let inner = properties.map(|(_, property)| property);
    inner.chain(schema.get("items")).for_each(assert_flat);
}

/// Checks a structured result against its schema, and that the text form holds every value too.
fn assert_complete(value: &Value, schema: &Value, form: &str) {
    let kind = match value {
        Value::Object(fields) => {
            for key in schema["required"].as_array().into_iter().flatten() {
                assert!(fields.contains_key(&text(key)), "no {key} in {value}");
            }
            for (key, field) in fields {
                assert_complete(field, &schema["properties"][key], form);
            }
            "object"
        }
        Value::Array(list) => {
            for item in list {
                assert_complete(item, &schema["items"], form);
            }
            "array"
        }
        Value::String(_) | Value::Number(_) => {
            let shown = form.contains(text(value).trim()) || form.contains(&value.to_string());
            assert!(shown, "the text form lacks {value}: {form}");
            if value.is_string() { "string" } else { "integer" }
        }
        Value::Bool(_) => "boolean",
        Value::Null => "null",
    };
    assert_eq!(schema["type"], kind, "{value} against {schema}");
}

#[test]
fn tools_are_read_only_with_flat_schemas_in_under_8_kb() {
    let site = Site::new();
    for era in ERAS {
        let list = site.serve_in(era, &[]).result("tools/list", json!({}));
        assert!(list.to_string().len() < 8_000);
        let names = ["document_history", "list_documents", "read_document", "search_knowledge"];
        assert_eq!(sorted(rows(&list["tools"], "name")), names);
        for tool in items(&list["tools"]) {
            assert_eq!(tool["annotations"]["readOnlyHint"], true);
            assert_eq!(tool["annotations"]["openWorldHint"], false);
            for schema in [&tool["inputSchema"], &tool["outputSchema"]] {
                assert_eq!(schema["type"], "object");
                assert_flat(schema);
            }
        }
    }
}

#[test]
fn each_result_form_is_complete_alone_and_fits_the_schema() {
    let site = Site::with(&[("studio/kiln.md", KILN)]);
    site.reindex();
    site.append("studio/kiln.md", "Then open the door.\n");
    for era in ERAS {
        let mut client = site.serve_in(era, &[]);
        let list = client.result("tools/list", json!({}));
        for (name, arguments) in [
            ("search_knowledge", json!({"query": "stoneware"})),
            ("search_knowledge", json!({"query": "xylophone"})),
            ("read_document", json!({"uri": "studio-kiln"})),
            ("read_document", json!({"uri": "studio-kiln", "max_chars": 40})),
            ("list_documents", json!({})),
            ("document_history", json!({"uri": uri("studio-kiln")})),
        ] {
            let tool = items(&list["tools"]).iter().find(|tool| tool["name"] == name);
            let result = client.call(name, arguments);
            let form = rows(&result["content"], "text").concat();
            assert_complete(&result["structuredContent"], &tool.unwrap()["outputSchema"], &form);
        }
    }
}

#[test]
fn a_default_search_gives_five_matches_in_under_6_kb_in_either_form() {
    let site = Site::new();
    let body =
        "## Applying the glaze\n\n".to_owned() + &"Stir the glaze well before use. ".repeat(60);
    for n in 0..25 {
        site.write(format!("recipes/glaze-{n}.md"), page(&format!("Glaze recipe {n}"), &body));
    }
    let mut client = site.reader();
    let result = client.call("search_knowledge", json!({"query": "stir the glaze"}));
    assert_eq!(items(&result["structuredContent"]["matches"]).len(), 5);
    for form in ["structuredContent", "content"] {
        assert!(result[form].to_string().len() < 6_144, "{}", result[form]);
    }
    assert_eq!(client.found("glaze").len(), 20);
}

#[test]
fn read_document_takes_a_uri_an_id_or_a_path() {
    let site = Site::with(&[("studio/The Kiln.md", KILN)]);
    let mut client = site.reader();
    let address = uri("studio-the-kiln");
    for name in [&address, "studio-the-kiln", "studio/The Kiln.md"] {
        let read = client.tool("read_document", json!({"uri": name}));
        assert_eq!(rows(&json!([read]), "uri title version"), [format!("{address} Kiln 1")]);
        assert_eq!(read["text"], KILN);
        assert_eq!(read.get("next_offset"), None);
    }
}

#[test]
fn pages_of_a_long_document_come_from_one_version_while_it_changes() {
    let long = format!("{KILN}{}", "Töpfern 🏺 macht Freude.\n".repeat(2_000));
    let site = Site::with(&[("kiln.md", &long)]);
    let mut client = site.reader();
    let mut part = client.tool("read_document", json!({"uri": "kiln"}));
    assert_eq!(part["uri"], client.pin("stoneware"));
    assert_mentions(&part["outline"], "cooling");
    site.write("kiln.md", KILN);

    let mut parts = vec![text(&part["text"])];
    while let Some(offset) = part.get("next_offset") {
        part = client.tool("read_document", json!({"uri": part["uri"], "offset": offset}));
        parts.push(text(&part["text"]));
    }
    assert_eq!(parts.len(), 3);
    assert!(parts.iter().all(|part| part.chars().count() <= 20_000));
    assert!(parts.concat() == long);
}

#[test]
fn bad_arguments_are_tool_errors_that_name_what_to_correct() {
    let site = Site::with(&[("kiln.md", KILN)]);
    let cases = [
        ("search_knowledge", json!({}), "query"),
        ("search_knowledge", json!({"query": ""}), "query"),
        ("search_knowledge", json!({"query": " \n "}), "query"),
        ("search_knowledge", json!({"query": 7}), "query"),
        ("search_knowledge", json!({"query": "x".repeat(2_001)}), "query"),
        ("search_knowledge", json!({"query": "kiln", "limit": 0}), "limit"),
        ("search_knowledge", json!({"query": "kiln", "limit": 21}), "limit"),
        ("search_knowledge", json!({"query": "kiln", "limit": "many"}), "limit"),
        ("search_knowledge", json!({"query": "kiln", "role": "staff"}), "role"),
        ("search_knowledge", json!({"query": "kiln", "where": ["tags"]}), "key=value"),
        ("list_documents", json!({"changed_since": "lately"}), "changed_since"),
        ("list_documents", json!({"cursor": "not a cursor"}), "cursor"),
        ("list_documents", json!({"tenant": "other"}), "tenant"),
        ("read_document", json!({}), "uri"),
        ("read_document", json!({"uri": "wheel"}), "wheel"),
        ("read_document", json!({"uri": "../docs/kiln.md"}), "kiln.md"),
        ("read_document", json!({"uri": "kiln", "offset": -1}), "offset"),
        ("read_document", json!({"uri": "kiln", "max_chars": 0}), "max_chars"),
        ("read_document", json!({"uri": "kiln", "as_of": "2026-13-45"}), "as_of"),
        ("document_history", json!({"uri": uri("wheel")}), "wheel"),
        ("document_history", json!({"uri": uri("kiln"), "from_version": 9}), "version"),
    ];
    for era in ERAS {
        let mut client = site.serve_in(era, &[]);
        for (tool, arguments, word) in &cases {
            assert_mentions(client.tool_error(tool, arguments.clone()), word);
        }
    }
}
