//! The MCP requests that the benchmarks send.

use serde_json::{Value, json};

pub struct Request {
    pub method: &'static str,
    pub params: Value,
}

impl Request {
    pub fn new(method: &'static str, params: Value) -> Self {
        Self { method, params }
    }

    pub fn tool(name: &str, arguments: Value) -> Self {
        Self::new("tools/call", json!({"name": name, "arguments": arguments}))
    }

    pub fn search(query: &str) -> Self {
        Self::tool("search_knowledge", json!({"query": query}))
    }

    pub fn resource(uri: &str) -> Self {
        Self::new("resources/read", json!({"uri": uri}))
    }

    pub fn prompt(name: &str, arguments: Value) -> Self {
        Self::new("prompts/get", json!({"name": name, "arguments": arguments}))
    }
}
