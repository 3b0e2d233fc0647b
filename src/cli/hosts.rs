//! How each MCP host is told to start a server, or to reach a remote one.

use std::collections::BTreeMap;

use serde::Serialize;
use url::Url;

use crate::mcp::RESEARCH_QUERY;

const TOKEN_VARIABLE: &str = "PRESSMARK_TOKEN";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Host {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Codex,
    Chatgpt,
    ClaudeAi,
    /// Microsoft 365 Copilot. For GitHub Copilot, use vscode
    Copilot,
}

#[derive(Serialize)]
pub struct Launch {
    pub command: String,
    pub args: Vec<String>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Transport<'a> {
    Stdio(&'a Launch),
    Http {
        url: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        headers: Option<BTreeMap<&'a str, String>>,
    },
}

#[derive(Serialize)]
struct CodexConnection<'a> {
    url: &'a str,
    bearer_token_env_var: Option<&'a str>,
}

impl Host {
    /// The others run on their makers' machines.
    pub fn starts_servers(self) -> bool {
        !matches!(self, Self::Chatgpt | Self::ClaudeAi | Self::Copilot)
    }

    /// What to paste or run.
    pub fn configuration(self, name: &str, launch: &Launch) -> Result<String, String> {
        match self {
            Self::ClaudeCode => {
                let words = ["--", &launch.command].into_iter();
                let words: Vec<_> =
                    words.chain(launch.args.iter().map(|it| &**it)).map(quote).collect();
                Ok(format!(
                    "claude mcp add --transport stdio --scope user {name} {}\n",
                    words.join(" ")
                ))
            }
            Self::Cursor => json(&table("mcpServers", name, Transport::Stdio(launch))),
            Self::Vscode => json(&table("servers", name, Transport::Stdio(launch))),
            Self::Codex => codex(name, launch),
            _ => json(&table("mcpServers", name, launch)),
        }
    }

    /// What to paste or run for a remote server.
    pub fn connection(self, name: &str, mut url: Url, with_token: bool) -> Result<String, String> {
        if url.path() == "/" {
            url.set_path("/mcp");
        }
        if matches!(self, Self::Chatgpt) {
            url.set_query(Some(RESEARCH_QUERY));
        }
        let url = url.as_str();
        let header = ("Authorization", format!("Bearer ${{env:{TOKEN_VARIABLE}}}"));
        let http = Transport::Http { url, headers: with_token.then(|| [header].into()) };
        match self {
            Self::ClaudeCode => {
                let variable = if cfg!(windows) { "$env:" } else { "$" };
                let header =
                    format!(r#" --header "Authorization: Bearer {variable}{TOKEN_VARIABLE}""#);
                let (url, header) = (quote(url), if with_token { &header } else { "" });
                Ok(format!("claude mcp add --transport http --scope user {name} {url}{header}\n"))
            }
            Self::Cursor => json(&table("mcpServers", name, http)),
            Self::Vscode => json(&table("servers", name, http)),
            Self::Codex => {
                let bearer_token_env_var = with_token.then_some(TOKEN_VARIABLE);
                codex(name, CodexConnection { url, bearer_token_env_var })
            }
            _ if with_token => Err("this host signs in only at an identity provider. Give the \
                                    server an [oauth] table, and leave out --with-token"
                .to_owned()),
            _ => Ok(format!("{url}\n")),
        }
    }

    pub fn remote_directions(self, with_token: bool) -> String {
        let steps = match self {
            Self::ClaudeDesktop => Self::ClaudeAi.directions(),
            _ => self.directions(),
        };
        match with_token {
            true => {
                format!("Set {TOKEN_VARIABLE} to a token from `pressmark token create`. {steps}")
            }
            false => format!("{steps} Each person then signs in at your identity provider."),
        }
    }

    /// What to do with the configuration.
    pub fn directions(self) -> &'static str {
        match self {
            Self::ClaudeCode => {
                "Run this command. It adds the server to all your projects; with --scope local, \
                 to the current one."
            }
            Self::ClaudeDesktop => {
                "Merge this into claude_desktop_config.json (Settings > Developer > Edit Config), \
                 then restart Claude Desktop."
            }
            Self::Cursor => {
                "Merge this into ~/.cursor/mcp.json, or into one project's .cursor/mcp.json."
            }
            Self::Vscode => {
                "Merge this into the file that the command \"MCP: Open User Configuration\" opens, \
                 or into one workspace's .vscode/mcp.json."
            }
            Self::Codex => "Add this to ~/.codex/config.toml, then restart Codex.",
            Self::Chatgpt => {
                "The server must be reachable from the internet. In ChatGPT, turn on developer \
                 mode under Settings > Apps, create an app with this URL, and choose OAuth. \
                 Register the redirect address that it shows at your identity provider."
            }
            Self::ClaudeAi => {
                "The server must be reachable from the internet. Register a client at your \
                 identity provider that redirects to https://claude.ai/api/mcp/auth_callback. In \
                 Claude, choose Settings > Connectors > Add custom connector, and enter this URL \
                 and that client's ID and secret."
            }
            Self::Copilot => {
                "The server must be reachable from the internet. In Copilot Studio, open your \
                 agent, choose Tools > Add a tool > Model Context Protocol, enter this URL, and \
                 choose OAuth 2.0. If the registration gives an application ID URI of its own, \
                 add that to `audience` under [oauth]."
            }
        }
    }
}

fn table<'a, T>(key: &'a str, name: &'a str, server: T) -> BTreeMap<&'a str, BTreeMap<&'a str, T>> {
    [(key, [(name, server)].into())].into()
}

fn codex(name: &str, server: impl Serialize) -> Result<String, String> {
    toml::to_string(&table("mcp_servers", name, server)).map_err(|error| error.to_string())
}

fn json(value: &impl Serialize) -> Result<String, String> {
    serde_json::to_string_pretty(value).map(|json| json + "\n").map_err(|error| error.to_string())
}

/// For a POSIX shell or fish; on Windows, for PowerShell.
fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-:".contains(c);
    // PowerShell drops a bare `--` on its way to a script, which `claude` is when npm installs it.
    if !word.is_empty() && word.chars().all(is_plain) && !(cfg!(windows) && word == "--") {
        return word.to_owned();
    }
    let escape = |c: char| match c {
        // To PowerShell, typographic quotes are quotes too.
        '\'' | '‘' | '’' | '‚' | '‛' if cfg!(windows) => format!("{c}{c}"),
        '\'' => r"'\''".to_owned(),
        _ => c.to_string(),
    };
    format!("'{}'", word.chars().map(escape).collect::<String>())
}
