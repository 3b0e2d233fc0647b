//! A JSON-RPC client for a server on stdio or HTTP, in either protocol era.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Era {
    /// 2025-11-25: a session that starts with `initialize`.
    Legacy,
    /// 2026-07-28: every request names its version.
    Modern,
}

pub const ERAS: [Era; 2] = [Era::Legacy, Era::Modern];
pub const UPDATED: &str = "notifications/resources/updated";
pub const LIST_CHANGED: &str = "notifications/resources/list_changed";

/// A running server. Dropping it is a `kill -9`; [`Client::close`] is the orderly way out.
pub struct Client {
    /// `None` over HTTP, where the server is not the client's own.
    child: Option<Child>,
    input: Box<dyn Write>,
    lines: Receiver<String>,
    era: Era,
    last_id: u64,
    /// The result of `initialize` or `server/discover`.
    pub hello: Value,
    /// Notifications that have arrived and that no test has taken yet.
    pub notifications: Vec<Value>,
}

/// Connecting, and the wire.
impl Client {
    pub fn over_pipes(mut command: Command, era: Era) -> Self {
        let mut child = spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let (input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        Self::new(child, Box::new(input), output, era)
    }

    /// Connects as Node hosts do.
    #[cfg(unix)]
    pub fn over_sockets(mut command: Command, era: Era) -> Self {
        use std::os::fd::OwnedFd;
        use std::os::unix::net::UnixStream;
        let (input, stdin) = UnixStream::pair().unwrap();
        let (output, stdout) = UnixStream::pair().unwrap();
        command.stdin(OwnedFd::from(stdin));
        command.stdout(OwnedFd::from(stdout));
        Self::new(spawn(&mut command), Box::new(input), output, era)
    }

    fn new(
        child: Child,
        input: Box<dyn Write>,
        output: impl Read + Send + 'static,
        era: Era,
    ) -> Self {
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            let mut lines = BufReader::new(output).lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(line))
        });
        Self::on_wire(Some(child), input, lines, era)
    }

    pub(super) fn on_wire(
        child: Option<Child>,
        input: Box<dyn Write>,
        lines: Receiver<String>,
        era: Era,
    ) -> Self {
        Self { child, input, lines, era, last_id: 0, hello: Value::Null, notifications: Vec::new() }
    }

    pub fn pid(&self) -> u32 {
        self.child.as_ref().unwrap().id()
    }

    pub fn greeted(mut self) -> Self {
        match self.era {
            Era::Modern => self.hello = self.result("server/discover", json!({})),
            Era::Legacy => self.initialize("2025-11-25"),
        }
        self
    }

    pub fn initialize(&mut self, version: &str) {
        let client = json!({"name": "e2e", "version": "1"});
        let params = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client});
        self.hello = self.result("initialize", params);
        self.write_line(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
    }

    /// Closes stdin and expects a clean exit.
    #[track_caller]
    pub fn close(mut self) {
        self.input = Box::new(std::io::sink());
        assert_clean_exit(self.child.as_mut().unwrap());
    }

    pub fn write_line(&mut self, line: impl AsRef<[u8]>) {
        let line = [line.as_ref(), b"\n"].concat();
        self.input.write_all(&line).unwrap();
    }

    /// Sends a request without waiting for the reply, and gives its ID.
    pub fn send(&mut self, method: &str, mut params: Value) -> u64 {
        if self.era == Era::Modern && params.get("_meta").is_none() {
            params["_meta"] = modern_meta();
        }
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        self.write_line(request.to_string());
        id
    }

    #[track_caller]
    fn receive(&mut self) -> Value {
        let line = self.lines.recv_timeout(DEADLINE).expect("a message");
        let message: Value = serde_json::from_str(&line).expect("only JSON on stdout");
        assert_eq!(message["jsonrpc"], "2.0", "{line}");
        message
    }

    /// The next message that is not a notification.
    #[track_caller]
    pub fn reply(&mut self) -> Value {
        loop {
            let message = self.receive();
            if message.get("method").is_none() {
                return message;
            }
            self.notifications.push(message);
        }
    }

    /// Takes the first notification with this method, waiting for it if need be.
    #[track_caller]
    pub fn hear(&mut self, method: &str) -> Value {
        loop {
            let mut heard = self.notifications.iter();
            if let Some(at) = heard.position(|note| note["method"] == method) {
                return self.notifications.remove(at);
            }
            let message = self.receive();
            self.notifications.push(message);
        }
    }

    /// The whole reply, less its ID.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut reply = self.reply();
        assert_eq!(reply["id"].take(), id, "{reply}");
        reply
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.request(method, params.clone());
        assert!(reply["result"].is_object(), "{method} {params}: {reply}");
        reply["result"].take()
    }

    #[track_caller]
    pub fn assert_error(&mut self, method: &str, params: Value, code: i64) {
        let reply = self.request(method, params.clone());
        assert_eq!(reply["error"]["code"], code, "{method} {params}: {reply}");
    }

    /// Subscribes to documents and to the list. Gives the subscription's ID, null in the legacy era.
    pub fn subscribe(&mut self, uris: &[&str]) -> Value {
        if self.era == Era::Legacy {
            for uri in uris {
                self.request("resources/subscribe", json!({"uri": uri}));
            }
            return Value::Null;
        }
        let filter = json!({"resourceSubscriptions": uris, "resourcesListChanged": true});
        let id = self.send("subscriptions/listen", json!({"notifications": filter}));
        self.hear("notifications/subscriptions/acknowledged");
        json!(id)
    }
}

/// Tools and resources.
impl Client {
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.result("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The structured result of a call that must succeed.
    #[track_caller]
    pub fn tool(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.call(tool, arguments.clone());
        assert_ne!(result["isError"], true, "{tool} {arguments}: {result}");
        result["structuredContent"].take()
    }

    /// The message of a call that must fail.
    #[track_caller]
    pub fn tool_error(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments.clone());
        assert_eq!(result["isError"], true, "{tool} {arguments}: {result}");
        text(&result["content"][0]["text"])
    }

    #[track_caller]
    pub fn search(&mut self, query: &str) -> Value {
        self.tool("search_knowledge", json!({"query": query, "limit": 20}))
    }

    /// The paths that a query finds, best first.
    #[track_caller]
    pub fn found(&mut self, query: &str) -> Vec<String> {
        rows(&self.search(query)["matches"], "path")
    }

    #[track_caller]
    pub fn best(&mut self, query: &str) -> Value {
        let result = self.search(query);
        assert!(result["matches"][0].is_object(), "{query}: {result}");
        result["matches"][0].clone()
    }

    /// The pinned URI of the whole document that a query finds first.
    #[track_caller]
    pub fn pin(&mut self, query: &str) -> String {
        let cite = text(&self.best(query)["cite"]);
        cite.split("/sections/").next().unwrap().to_owned()
    }

    #[track_caller]
    pub fn content(&mut self, uri: &str) -> Value {
        let mut result = self.result("resources/read", json!({"uri": uri}));
        assert_eq!(items(&result["contents"]).len(), 1);
        result["contents"][0].take()
    }

    #[track_caller]
    pub fn read(&mut self, uri: &str) -> String {
        text(&self.content(uri)["text"])
    }

    /// Expects the one refusal that every unreadable URI gets.
    #[track_caller]
    pub fn assert_refused(&mut self, uri: &str) {
        let reply = self.request("resources/read", json!({"uri": uri}));
        let message = format!("Resource not found: {uri}");
        let refusal = json!({"code": -32602, "message": message, "data": {"uri": uri}});
        assert_eq!(reply["error"], refusal, "{reply}");
    }

    /// Every page of `list_documents`, as sorted [`rows`].
    #[track_caller]
    pub fn list_where(&mut self, mut arguments: Value, keys: &str) -> Vec<String> {
        let mut all = Vec::new();
        loop {
            let mut page = self.tool("list_documents", arguments.clone());
            all.extend(rows(&page["documents"], keys));
            arguments["cursor"] = page["next_cursor"].take();
            if arguments["cursor"].is_null() {
                return sorted(all);
            }
        }
    }

    #[track_caller]
    pub fn list(&mut self, keys: &str) -> Vec<String> {
        self.list_where(json!({}), keys)
    }

    /// A document's versions as [`rows`], newest first.
    #[track_caller]
    pub fn versions(&mut self, uri: &str, keys: &str) -> Vec<String> {
        let history = self.tool("document_history", json!({"uri": uri}));
        rows(&history["versions"], keys)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.child.iter_mut().for_each(kill);
    }
}

pub fn modern_meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    })
}

#[track_caller]
pub(super) fn assert_clean_exit(server: &mut Child) {
    wait_until("the exit", || server.try_wait().unwrap().is_some());
    assert_eq!(server.wait().unwrap().code(), Some(0));
}

pub(super) fn kill(server: &mut Child) {
    // Both fail only if the server is already gone.
    let _ = server.kill();
    let _ = server.wait();
}
