//! `pressmark serve`.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::path::PathBuf;

use clap::Args;

use super::failure::Failure;
use super::flags::{CallerArgs, FolderArgs};
use crate::api::Library;
use crate::{Error, mcp};

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    folder_args: FolderArgs,
    /// Serve members with tokens at http://ADDR/mcp. HOST:PORT, or a port on 127.0.0.1
    #[arg(long, value_name = "ADDR", value_parser = address, conflicts_with_all = ["tenant", "role"])]
    http: Option<SocketAddr>,
    #[command(flatten)]
    logs: Logs,
    #[command(flatten)]
    caller_args: CallerArgs,
}

#[derive(Args)]
struct Logs {
    /// Where --http records who read what [default: audit.jsonl in the index directory]
    #[arg(long, value_name = "FILE", requires = "http")]
    audit_log: Option<PathBuf>,
    /// Where --http records the questions that found no good match, for `pressmark unanswered`
    #[arg(long, value_name = "FILE", requires = "http")]
    question_log: Option<PathBuf>,
}

impl Serve {
    pub(super) fn run(self) -> Result<(), Failure> {
        if self.http.is_some() && self.caller_args.has_typed_user() {
            let message = "over --http, each request's token says who is calling. Leave out \
                           --user, and see `pressmark token create --help`";
            return Err(Error::invalid(message).into());
        }
        let library = Library::open(&self.folder_args.into())?;
        match self.http {
            Some(address) => over_http(library, address, self.logs),
            None => {
                let caller = library.admit(self.caller_args.into())?;
                Ok(mcp::serve_stdio(library, caller)?)
            }
        }
    }
}

#[cfg(not(feature = "http"))]
fn over_http(_: Library, _: SocketAddr, _: Logs) -> Result<(), Failure> {
    Err(lacks_http("--http"))
}

#[cfg(not(feature = "http"))]
pub fn lacks_http(asked: &str) -> Failure {
    Failure::Other(format!("this build has no {asked}. Build Pressmark with `--features http`"))
}

#[cfg(feature = "http")]
fn over_http(library: Library, address: SocketAddr, logs: Logs) -> Result<(), Failure> {
    let members = library.members()?;
    let open = |path: PathBuf, flag| crate::http::LogFile::open(&path, flag, library.folder());
    let audit = open(logs.audit_log.unwrap_or_else(|| members.default_audit_log()), "--audit-log")?;
    let questions = logs.question_log.map(|path| open(path, "--question-log")).transpose()?;
    let socket = TcpListener::bind(address).map_err(|error| {
        Failure::Other(format!("cannot listen on {address}: {error}. Give --http another address"))
    })?;
    warn_of_mistakes(&*members.rules()?, address);
    Ok(crate::http::serve(socket, library, members, audit, questions)?)
}

#[cfg(feature = "http")]
fn warn_of_mistakes(rules: &crate::config::Rules, address: SocketAddr) {
    let admits = rules.tenants.values().any(|tenant| {
        !tenant.admit.is_empty() || tenant.groups.values().any(|group| !group.admit.is_empty())
    });
    if admits && rules.oauth.as_ref().is_none_or(|oauth| oauth.groups_claim.is_none()) {
        tracing::warn!("`admit` lets nobody in until [oauth] has a `groups_claim`");
    }
    if rules.tenants.values().all(|tenant| tenant.members.is_empty() && tenant.admit.is_empty()) {
        let file = crate::config::FILE_NAME;
        tracing::warn!("nobody is let in until {file} has `members` or `admit`");
    }
    if !address.ip().is_loopback() {
        tracing::warn!("this server has no TLS: let only a proxy that has it reach this address");
        if rules.http.url.is_none() {
            tracing::warn!("links will lead to {address} until [http] has the public `url`");
        }
    }
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let on_loopback = text.parse().ok().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback
        .or_else(|| text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6))
        .ok_or_else(|| "write it as 127.0.0.1:8080, or as a port alone".to_owned())
}
