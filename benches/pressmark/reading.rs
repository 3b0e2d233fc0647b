//! The rest of MCP: the other tools, resources, completion and prompts.

use serde_json::json;

use crate::fixture::Fixture;
use crate::support::Request;
use crate::timing::Suite;

pub fn bench(suite: &mut Suite, fixture: &Fixture) {
    let mut time = |name: &str, request: &dyn Fn(usize) -> Request| {
        suite.time_requests(name, || fixture.serve(), request);
    };
    let cited = |turn| fixture.citation(turn);
    let section_of =
        |uri, turn| Request::resource(&format!("{uri}/sections/{}", cited(turn).section));

    time("tools/list", &|_| Request::new("tools/list", json!({})));
    time("tools/list_documents", &|_| Request::tool("list_documents", json!({})));
    time("tools/list-newest", &|_| Request::tool("list_documents", json!({"sort": "newest"})));
    time("tools/list-by-date", &|_| {
        Request::tool("list_documents", json!({"where": ["date>=2020-01-01"]}))
    });
    time("tools/read-by-path", &|turn| {
        Request::tool("read_document", json!({"uri": cited(turn).path}))
    });
    for tool in ["read_document", "document_history"] {
        time(&format!("tools/{tool}"), &|turn| {
            Request::tool(tool, json!({"uri": cited(turn).uri}))
        });
    }

    time("resources/current", &|turn| Request::resource(&cited(turn).uri));
    time("resources/version", &|turn| Request::resource(&cited(turn).pinned_uri));
    time("resources/section", &|turn| section_of(&cited(turn).uri, turn));
    time("resources/version-section", &|turn| section_of(&cited(turn).pinned_uri, turn));
    time("resources/list-page", &|_| Request::new("resources/list", json!({})));
    time("resources/catalogue", &|_| Request::resource("docs://index"));

    time("completion/doc-id", &|turn| complete_first_half(cited(turn).doc_id()));

    time("prompts/review_page", &|turn| {
        Request::prompt("review_page", json!({"slug": cited(turn).doc_id()}))
    });
    time("prompts/answer_from_docs", &|turn| {
        Request::prompt("answer_from_docs", json!({"question": fixture.question(turn)}))
    });
}

fn complete_first_half(doc_id: &str) -> Request {
    let params = json!({
        "ref": {"type": "ref/resource", "uri": "policy://{tenant}/{doc_id}"},
        "argument": {"name": "doc_id", "value": doc_id[..doc_id.len() / 2]},
    });
    Request::new("completion/complete", params)
}
