//! The real binary on loopback, and callers who share a pool of connections.

use std::error::Error;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::thread;

use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::{HeaderValue, Response};

use crate::crowd::CLIENTS;
use crate::support::{Request, Workspace, run};

const MODERN: &str = "2026-07-28";
const LEGACY: &str = "2025-11-25";

pub struct Server {
    process: Child,
    agent: Agent,
    url: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Era {
    Modern,
    Legacy,
}

pub struct Connection {
    agent: Agent,
    url: String,
    authorization: String,
    era: Era,
    session: Option<HeaderValue>,
}

pub fn token(workspace: &Workspace, member: usize) -> String {
    let user = format!("member-{member}");
    run(workspace.command("token create", &["--user", &user])).trim().to_owned()
}

impl Server {
    pub fn start(workspace: &Workspace) -> Self {
        let mut command = workspace.command("serve", &["--http", "0"]);
        let mut process = command.stderr(Stdio::piped()).spawn().expect("start the server");
        let stderr = process.stderr.take().expect("a pipe");
        let mut log = BufReader::new(stderr).lines().map_while(Result::ok);
        let url = log.find_map(|line| Some(line.split_once("listening on ")?.1.to_owned()));
        thread::spawn(move || log.for_each(|line| eprintln!("{line}")));
        let pool = Agent::config_builder().max_idle_connections(2 * CLIENTS);
        let agent = pool.max_idle_connections_per_host(2 * CLIENTS).proxy(None).build().new_agent();
        Self { process, agent, url: url.expect("the server listens") }
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    pub fn connect(&self, token: &str, era: Era) -> Connection {
        let mut connection = Connection {
            agent: self.agent.clone(),
            url: self.url.clone(),
            authorization: format!("Bearer {token}"),
            era,
            session: None,
        };
        if era == Era::Legacy {
            let client = json!({"name": "pressmark-bench", "version": "1"});
            let hello =
                json!({"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": client});
            let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello});
            let reply = connection.post(&hello).expect("open a session");
            connection.session = reply.headers().get("mcp-session-id").cloned();
            let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
            connection.post(&ready).expect("finish the handshake");
        }
        connection
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Both fail only if the server is already gone.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Connection {
    /// A tool's result. A refusal is an error.
    pub fn ask(&self, Request { method, params }: &Request) -> Result<Value, Box<dyn Error>> {
        let mut message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        if self.era == Era::Modern {
            message["params"]["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        let mut reply: Value =
            serde_json::from_slice(&self.post(&message)?.body_mut().read_to_vec()?)?;
        match reply["result"]["structuredContent"].is_object() {
            true => Ok(reply["result"].take()),
            false => Err(reply.to_string().into()),
        }
    }

    fn post(&self, message: &Value) -> Result<Response<ureq::Body>, ureq::Error> {
        let mut request = self
            .agent
            .post(&self.url)
            .content_type("application/json")
            .header("accept", "application/json, text/event-stream")
            .header("authorization", &self.authorization);
        request = match (self.era, &self.session) {
            (Era::Modern, _) => request
                .header("mcp-protocol-version", MODERN)
                .header("mcp-method", message["method"].as_str().unwrap_or_default())
                .header("mcp-name", message["params"]["name"].as_str().unwrap_or_default()),
            (Era::Legacy, Some(session)) => {
                request.header("mcp-protocol-version", LEGACY).header("mcp-session-id", session)
            }
            (Era::Legacy, None) => request,
        };
        request.send(message.to_string())
    }
}
