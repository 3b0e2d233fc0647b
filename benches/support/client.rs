//! The least that an MCP host does: start a server, write a line, read a line.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::request::Request;

/// A running server. Dropping it closes the server's input and waits for it to exit.
pub struct Client {
    server: Child,
    input: Box<dyn Write>,
    output: BufReader<Box<dyn Read>>,
    last_id: u64,
}

impl Client {
    pub fn over_pipes(command: Command) -> Self {
        let (server_input, input) = io::pipe().expect("open a pipe");
        let (output, server_output) = io::pipe().expect("open a pipe");
        Self::handshake(spawn(command, server_input.into(), server_output.into()), input, output)
    }

    /// Node hosts give a child process sockets where other hosts give it pipes.
    #[cfg(unix)]
    pub fn over_sockets(command: Command) -> Self {
        use std::os::{fd::OwnedFd, unix::net::UnixStream};

        let socket_pair = || {
            let (ours, theirs) = UnixStream::pair().expect("open a socket pair");
            (ours, Stdio::from(OwnedFd::from(theirs)))
        };
        let (input, server_input) = socket_pair();
        let (output, server_output) = socket_pair();
        Self::handshake(spawn(command, server_input, server_output), input, output)
    }

    fn handshake(server: Child, input: impl Write + 'static, output: impl Read + 'static) -> Self {
        let mut client = Self {
            server,
            input: Box::new(input),
            output: BufReader::new(Box::new(output)),
            last_id: 0,
        };
        let hello = json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "pressmark-bench", "version": "1"},
        });
        client.ask(&Request::new("initialize", hello));
        client.write(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    pub fn server_id(&self) -> u32 {
        self.server.id()
    }

    /// The request's result. A refusal panics, since timing one would flatter the server.
    pub fn ask(&mut self, Request { method, params }: &Request) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.write(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        let mut reply = self.read();
        while reply["id"] != id {
            reply = self.read();
        }
        let refused = reply["result"].is_null() || reply["result"]["isError"] == true;
        assert!(!refused, "{method} {params} was refused: {reply}");
        reply["result"].take()
    }

    /// The list called `field` in a tool's structured result.
    pub fn ask_for_list(&mut self, request: &Request, field: &str) -> Vec<Value> {
        match self.ask(request)["structuredContent"][field].take() {
            Value::Array(items) => items,
            other => panic!("{field} should be a list, and is {other}"),
        }
    }

    fn write(&mut self, message: &Value) {
        let line = format!("{message}\n");
        self.input.write_all(line.as_bytes()).expect("write to the server");
    }

    fn read(&mut self) -> Value {
        let mut line = String::new();
        let bytes = self.output.read_line(&mut line).expect("read from the server");
        assert!(bytes > 0, "the server exited: {:?}", self.server.wait());
        serde_json::from_str(&line).expect("the server writes only JSON")
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.input = Box::new(io::sink());
        // A server that is still exiting would compete with the next measurement.
        let _ = self.server.wait();
    }
}

/// Consumes the command, whose copies of the server's ends would otherwise keep them open.
fn spawn(mut command: Command, input: Stdio, output: Stdio) -> Child {
    command.stdin(input).stdout(output).stderr(Stdio::null());
    command.spawn().expect("start the server")
}
