//! A server on HTTP, and requests to it.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Sender};

use ureq::http::{Method, Request, Response};

use super::client::{assert_clean_exit, kill};
use super::site::Run;
use super::*;

/// Dropping it is a `kill -9`.
pub struct Server {
    child: Child,
    /// Ends with the process, and gives all that it logged after its address.
    log: Option<std::thread::JoinHandle<Vec<String>>>,
    /// `HOST:PORT`.
    pub address: String,
}

/// Sends requests with the same headers. Those with a session are of the earlier protocol.
#[derive(Clone)]
pub struct Peer {
    url: String,
    headers: Vec<(&'static str, String)>,
}

pub struct Reply(Response<ureq::Body>);

/// The messages of a reply, as they arrive.
pub struct Messages(Box<dyn Iterator<Item = Value> + Send>);

/// Carries a [`Client`]'s lines over HTTP.
struct Wire {
    peer: Peer,
    lines: Sender<String>,
}

impl Site {
    pub fn serve_http(&self) -> Server {
        Server::start(self.command("serve", &["--http", "0"]))
    }

    pub fn token_command(&self, verb: &str, args: &[&str]) -> Run {
        let mut command = self.pressmark();
        run(command
            .args(["token", verb])
            .arg(&self.docs)
            .args(args)
            .arg("--index")
            .arg(&self.index))
    }

    #[track_caller]
    pub fn token_with(&self, args: &[&str]) -> String {
        self.token_command("create", args).ok().trim_end().to_owned()
    }

    #[track_caller]
    pub fn token(&self, user: &str) -> String {
        self.token_with(&["--user", user])
    }
}

impl Server {
    pub fn start(mut command: Command) -> Self {
        let mut child = spawn(command.stdin(Stdio::null()).stderr(Stdio::piped()));
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address = log.find_map(|line| {
            Some(line.split_once("listening on http://")?.1.trim_end_matches("/mcp").to_owned())
        });
        let log = std::thread::spawn(move || log.inspect(|line| eprintln!("{line}")).collect());
        Self { child, log: Some(log), address: address.expect("the server starts") }
    }

    pub fn at(&self, path: &str) -> Peer {
        Peer { url: format!("http://{}{path}", self.address), headers: Vec::new() }
    }

    pub fn peer(&self, token: &str) -> Peer {
        self.at("/mcp").with_token(token)
    }

    /// Sends the page's sign-in form, as a browser on that page would.
    pub fn paste(&self, token: &str, next: &str) -> Reply {
        let form = self.at("/page/sign-in").with("origin", &format!("http://{}", self.address));
        form.send(Method::POST, &format!("token={token}&next={next}"))
    }

    pub fn visit(&self, cookies: &str, view: &str) -> Reply {
        self.at(&format!("/page/{view}")).with("cookie", cookies).get()
    }

    pub fn client(&self, token: &str, era: Era) -> Client {
        let (sender, lines) = mpsc::channel();
        let wire = Wire { peer: self.peer(token), lines: sender };
        Client::on_wire(None, Box::new(wire), lines, era).greeted()
    }

    #[track_caller]
    pub fn open_session(&self, token: &str) -> Peer {
        let client = json!({"name": "e2e", "version": "1"});
        let params =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
        let session = self.peer(token).joining(&self.peer(token).post(&hello).expect(200));
        session.post(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).expect(202);
        session
    }

    /// Opens a stream that tells of changes to these documents.
    #[track_caller]
    pub fn listen(&self, token: &str, era: Era, uris: &[&str]) -> Messages {
        if era == Era::Legacy {
            let session = self.open_session(token);
            for uri in uris {
                session.ask("resources/subscribe", json!({"uri": uri})).expect(200).json();
            }
            return session.get().expect(200).messages();
        }
        let filter = json!({"notifications": {"resourceSubscriptions": uris}});
        let mut stream =
            self.peer(token).ask("subscriptions/listen", filter).expect(200).messages();
        assert_mentions(&stream.next().unwrap()["method"], "acknowledged");
        stream
    }

    pub fn terminate(&self) {
        run(Command::new("sh").args(["-c", &format!("kill -TERM {}", self.child.id())])).ok();
    }

    /// Returns what it logged while it served.
    #[track_caller]
    pub fn expect_clean_exit(mut self) -> Vec<String> {
        assert_clean_exit(&mut self.child);
        self.log.take().unwrap().join().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        kill(&mut self.child);
    }
}

impl Peer {
    /// An empty value leaves the header out.
    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut peer = self.clone();
        peer.headers.retain(|(other, _)| *other != name);
        peer.headers.extend((!value.is_empty()).then(|| (name, value.to_owned())));
        peer
    }

    /// Empty if it sends none.
    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(other, _)| *other == name).map_or("", |(_, value)| value)
    }

    pub fn with_token(&self, token: &str) -> Self {
        let value = if token.is_empty() { String::new() } else { format!("Bearer {token}") };
        self.with("authorization", &value)
    }

    fn joining(&self, hello: &Reply) -> Self {
        self.with("mcp-session-id", hello.header("mcp-session-id"))
    }

    pub fn get(&self) -> Reply {
        self.send(Method::GET, "")
    }

    pub fn delete(&self) -> Reply {
        self.send(Method::DELETE, "")
    }

    pub fn ask(&self, method: &str, mut params: Value) -> Reply {
        if self.headers.iter().all(|(name, _)| *name != "mcp-session-id") {
            params["_meta"] = modern_meta();
        }
        self.post(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
    }

    /// A request that needs a good token, and nothing else.
    pub fn knock(&self) -> Reply {
        self.ask("tools/list", json!({}))
    }

    fn post(&self, message: &Value) -> Reply {
        let params = &message["params"];
        let peer = match params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str() {
            Some(version) => self
                .with("mcp-protocol-version", version)
                .with("mcp-method", &text(&message["method"]))
                .with("mcp-name", params["name"].as_str().or(params["uri"].as_str()).unwrap_or("")),
            None => self.clone(),
        };
        peer.send(Method::POST, &message.to_string())
    }

    pub fn send(&self, method: Method, body: &str) -> Reply {
        let mut request = Request::builder().method(method).uri(&self.url);
        let usual = [
            ("accept", "application/json, text/event-stream"),
            ("content-type", "application/json"),
        ];
        for (name, value) in usual.into_iter().filter(|(name, _)| self.header(name).is_empty()) {
            request = request.header(name, value);
        }
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.max_redirects(0).timeout_global(Some(DEADLINE)).build().new_agent();
        Reply(agent.run(request.body(body).unwrap()).unwrap())
    }
}

impl Reply {
    pub fn status(&self) -> u16 {
        self.0.status().as_u16()
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status(), status, "{}", self.text());
        self
    }

    /// Empty if there is none.
    pub fn header(&self, name: &str) -> &str {
        self.0.headers().get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The `name=value` of each cookie that it sets, as a browser would send them back.
    pub fn cookies(&self) -> String {
        self.cookies_after("")
    }

    /// The same for a browser that had some already.
    pub fn cookies_after(&self, earlier: &str) -> String {
        let mut kept: Vec<_> = earlier.split_terminator("; ").collect();
        for line in self.0.headers().get_all("set-cookie") {
            let (cookie, attributes) = line.to_str().unwrap().split_once(';').unwrap();
            kept.retain(|other| other.split('=').next() != cookie.split('=').next());
            kept.extend((!attributes.contains("Max-Age=0")).then_some(cookie));
        }
        kept.join("; ")
    }

    pub fn text(self) -> String {
        self.0.into_body().read_to_string().unwrap()
    }

    #[track_caller]
    pub fn json(self) -> Value {
        self.messages().next().expect("a message")
    }

    /// A stream that breaks off, and does not end in order, fails the test.
    pub fn messages(self) -> Messages {
        let lines = BufReader::new(self.0.into_body().into_reader()).lines().map(Result::unwrap);
        Messages(Box::new(lines.filter_map(|line| message_in(&line))))
    }
}

fn message_in(line: &str) -> Option<Value> {
    let json = line.strip_prefix("data: ").unwrap_or(line);
    json.starts_with('{').then(|| serde_json::from_str(json).unwrap())
}

impl Iterator for Messages {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        self.0.next()
    }
}

impl Messages {
    /// The URI of the next document that is said to have changed. `None` once the stream ends.
    pub fn next_update(&mut self) -> Option<String> {
        self.find(|message| message["method"] == UPDATED).map(|note| text(&note["params"]["uri"]))
    }
}

impl Wire {
    fn forward(&self, reply: Reply) {
        assert!(reply.0.status().is_success(), "{}", reply.text());
        let (body, lines) = (reply.0.into_body().into_reader(), self.lines.clone());
        std::thread::spawn(move || {
            let received = BufReader::new(body).lines().map_while(Result::ok);
            received
                .filter_map(|line| message_in(&line))
                .try_for_each(|it| lines.send(it.to_string()))
        });
    }
}

impl Write for Wire {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let message: Value = serde_json::from_slice(line)?;
        let reply = self.peer.post(&message);
        match text(&message["method"]).as_str() {
            "initialize" => self.peer = self.peer.joining(&reply),
            "notifications/initialized" => self.forward(self.peer.get()),
            _ => {}
        }
        self.forward(reply);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
