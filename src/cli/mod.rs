//! The `pressmark` command.

mod args;
#[cfg(feature = "http")]
mod browse;
mod colour;
mod connect;
mod eval;
mod failure;
mod flags;
mod hosts;
mod logging;
mod operator;
mod output;
mod program;
mod query;
mod serve;
mod setup;
mod token;
mod unanswered;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::Error;
use crate::api::{HistoryRequest, Options, SearchRequest};
use crate::text::Inert;
use args::{Arguments, Command};
use failure::Failure;
use output::print;
use query::CallerSession;

pub fn main() -> ExitCode {
    logging::init();
    match run(Arguments::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads the output has seen enough.
        Err(Failure::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            // Not a log: no level may hide why a command failed.
            writeln!(io::stderr(), "pressmark: {}", Inert::lines(&failure.to_string())).ok();
            let is_misuse = matches!(failure, Failure::Library(Error::Invalid(_)));
            ExitCode::from(if is_misuse { 2 } else { 1 })
        }
    }
}

fn run(command: Command) -> Result<(), Failure> {
    match command {
        Command::Serve(serve) => serve.run(),
        Command::Token(token) => token.run(),
        Command::Unanswered(unanswered) => unanswered.run(),
        Command::Setup { host, folder_args, name, with_token, caller_args } => {
            match folder_args.url() {
                None if host.starts_servers() && !with_token => {
                    setup::run(host, name, folder_args, caller_args)
                }
                url => connect::run(
                    host,
                    name.as_deref().unwrap_or(setup::DEFAULT_NAME),
                    url,
                    with_token,
                    caller_args.into(),
                ),
            }
        }
        #[cfg(not(feature = "http"))]
        Command::Browse { .. } => Err(serve::lacks_http("browse")),
        #[cfg(feature = "http")]
        Command::Browse { folder_args, port, caller_args } => {
            browse::run(folder_args.into(), caller_args.into(), port)
        }
        Command::Index { folder_args, from_git, moved_from } => {
            operator::index(&Options { moved_from, ..folder_args.into() }, from_git)
        }
        Command::Search { folder_args, query, limit, filters, json, caller_args } => {
            let request =
                SearchRequest { query, limit: limit.map(usize::from), filters: filters.into() };
            CallerSession::open(folder_args, caller_args)?.search(&request, json)
        }
        Command::List { folder_args, sort, filters, json, caller_args } => {
            CallerSession::open(folder_args, caller_args)?.list(&filters.into(), sort, json)
        }
        Command::Read { folder_args, uri, as_of, caller_args } => {
            CallerSession::open(folder_args, caller_args)?.read(&uri, as_of.as_deref())
        }
        Command::History { folder_args, uri, from, to, json, caller_args } => {
            let request = HistoryRequest { uri, from_version: from, to_version: to };
            CallerSession::open(folder_args, caller_args)?.history(&request, json)
        }
        Command::Status { folder_args, strict, json } => {
            operator::status(&folder_args.into(), strict, json)
        }
        Command::Forget { folder_args, uri } => operator::forget(&folder_args.into(), &uri),
        Command::Backup { folder_args, file } => operator::backup(&folder_args.into(), &file),
        Command::Eval { folder_args, questions, json, caller_args } => {
            CallerSession::open(folder_args, caller_args)?.eval(&questions, json)
        }
        Command::Completions { shell } => {
            // The generator panics if a write fails, as one into a closed pipe does.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "pressmark", &mut script);
            Ok(print(&String::from_utf8_lossy(&script))?)
        }
    }
}
