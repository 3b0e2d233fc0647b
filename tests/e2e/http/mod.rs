//! `serve --http`. The table of who may read what is in `access.rs`.

mod audit;
mod groups;
mod guards;
mod hosts;
mod members;
mod monitoring;
mod oauth;
mod operation;
mod page;
mod sessions;
mod tokens;

use crate::support::*;

const RULES: &str = "
[tenants.harbour]
path = 'harbour'
description = 'Boats'
members = { stan = 'staff', rita = 'read_only', max = 'staff' }

[tenants.meadow]
path = 'meadow'
description = 'Grass'
members = { mia = 'owner', max = 'read_only' }
";
const TIDES: &str = "policy://harbour/tides";
const WAGES: &str = "policy://harbour/wages";

/// Two tenants, under [`RULES`] and whatever comes `before` them.
fn site(before: &str) -> Site {
    Site::with(&[
        (CONFIG, format!("{before}\n{RULES}")),
        ("harbour/tides.md", page("Tides", "High water is at noon.")),
        ("harbour/wages.md", staff_page("Wages", "Paid on Fridays.")),
        ("meadow/picnics.md", page("Picnics", "Bring a rug.")),
    ])
}

/// A request whose body is sent later, or never.
struct Unfinished(std::net::TcpStream);

impl Unfinished {
    const BODY: &str = r#"{"jsonrpc":"2.0","id":1,"method":"resources/list","params":{"_meta":{
        "io.modelcontextprotocol/protocolVersion":"2026-07-28",
        "io.modelcontextprotocol/clientCapabilities":{}}}}"#;

    fn connect(server: &Server) -> Self {
        let socket = std::net::TcpStream::connect(&server.address).unwrap();
        socket.set_read_timeout(Some(DEADLINE)).unwrap();
        Self(socket)
    }

    /// Returns once the server has let the request in and asks for its body.
    fn admitted(server: &Server, token: &str) -> Self {
        let mut request = Self::connect(server);
        request.send(&format!(
            "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n\
             Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n\
             MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: resources/list\r\n\
             Connection: close\r\nExpect: 100-continue\r\nContent-Length: {}\r\n\r\n",
            Self::BODY.len()
        ));
        let mut answer = *b"HTTP/1.1 100 Continue\r\n\r\n";
        std::io::Read::read_exact(&mut request.0, &mut answer).unwrap();
        assert_mentions(String::from_utf8_lossy(&answer), "100 Continue");
        request
    }

    fn send(&mut self, text: &str) {
        std::io::Write::write_all(&mut self.0, text.as_bytes()).unwrap();
    }

    /// All that the server says before it hangs up.
    fn answer(self) -> String {
        std::io::read_to_string(self.0).unwrap()
    }

    fn finish(mut self) -> String {
        self.send(Self::BODY);
        self.answer()
    }
}
