//! The command line's grammar and help.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};

use super::flags::{CallerArgs, FilterArgs, FolderArgs, hide_reading_flags, hide_search_flags};
use super::hosts::Host;
use super::serve::Serve;
use super::token::TokenCommand;
use super::unanswered::Unanswered;
use crate::api::Sort;

/// Search, read and cite a folder of Markdown, for AI assistants (over MCP) and for people.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "Example:\n  pressmark search ./docs \"how long do refunds take?\"\n\nExit \
                  status: 0 on success, 1 on failure, 2 on misuse."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve the folder over MCP, on stdin and stdout or over HTTP, following every save
    Serve(Serve),
    /// Print the configuration that makes an MCP host serve the folder, or reach a remote server
    #[command(after_help = "For a remote server, give its URL in the place of FOLDER:\n  \
                            pressmark setup chatgpt https://docs.example.com/mcp")]
    Setup {
        /// The app that runs your assistant
        host: Host,
        #[command(flatten)]
        folder_args: FolderArgs,
        /// What the host calls this server [default: the folder's name]
        #[arg(long, value_parser = server_name)]
        name: Option<String>,
        /// For a remote server: send the token in PRESSMARK_TOKEN, and sign in at no identity provider
        #[arg(long)]
        with_token: bool,
        #[command(flatten)]
        caller_args: CallerArgs,
    },
    /// Serve a local page on which to search, open citations and compare versions
    Browse {
        #[command(flatten)]
        folder_args: FolderArgs,
        /// The port on 127.0.0.1 [default: any that is free]
        #[arg(long)]
        port: Option<u16>,
        #[command(flatten)]
        caller_args: CallerArgs,
    },
    /// Bring the index up to date, and exit
    Index {
        #[command(flatten)]
        folder_args: FolderArgs,
        /// First fill a new index with the folder's git history
        #[arg(long)]
        from_git: bool,
        /// Take over the index of the folder that was at this path
        #[arg(long, value_name = "OLD")]
        moved_from: Option<PathBuf>,
    },
    /// Find the documents that answer a question
    Search {
        #[command(flatten)]
        folder_args: FolderArgs,
        /// A question or keywords. "Quoted words" must occur as a phrase
        #[arg(allow_hyphen_values = true)]
        query: String,
        /// How many matches, from 1 to 20 [default: 5]
        #[arg(long, short = 'n', value_name = "N", value_parser = clap::value_parser!(u8).range(1..=20))]
        limit: Option<u8>,
        #[command(flatten)]
        filters: FilterArgs,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        caller_args: CallerArgs,
    },
    /// List the documents, with their number in each folder and for each tag
    #[command(mut_args(hide_search_flags))]
    List {
        #[command(flatten)]
        folder_args: FolderArgs,
        /// The order: by ID, or the newest first
        #[arg(long, default_value = "id", value_parser = PossibleValuesParser::new(["id", "newest"]).map(|name| if name == "id" { Sort::Id } else { Sort::Newest }))]
        sort: Sort,
        #[command(flatten)]
        filters: FilterArgs,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        caller_args: CallerArgs,
    },
    /// Print a document, one of its versions or a section
    #[command(mut_args(hide_search_flags))]
    Read {
        #[command(flatten)]
        folder_args: FolderArgs,
        /// A citation or other policy:// URI, a document's ID, or its path
        uri: String,
        /// Read the version that was current on this date, such as 2026-03-01
        #[arg(long, value_name = "DATE")]
        as_of: Option<String>,
        #[command(flatten)]
        caller_args: CallerArgs,
    },
    /// List a document's versions, and show the difference between two
    #[command(mut_args(hide_search_flags))]
    History {
        #[command(flatten)]
        folder_args: FolderArgs,
        /// A policy:// URI, a document's ID, or its path
        uri: String,
        /// The older version to compare [default: the one before --to]
        #[arg(long, alias = "from-version", value_name = "VERSION")]
        from: Option<u32>,
        /// The newer version to compare [default: the newest]
        #[arg(long, alias = "to-version", value_name = "VERSION")]
        to: Option<u32>,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        caller_args: CallerArgs,
    },
    /// Show what is served and where the index is, and list problems such as broken links
    Status {
        #[command(flatten)]
        folder_args: FolderArgs,
        /// Exit with 1 if there is a problem
        #[arg(long)]
        strict: bool,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
    /// Erase one earlier version, or a deleted document, for good
    #[command(mut_args(hide_search_flags))]
    Forget {
        #[command(flatten)]
        folder_args: FolderArgs,
        /// policy://TENANT/ID/versions/N, or policy://TENANT/ID of a deleted document
        uri: String,
    },
    /// Copy every version, but no token, to a new file that only you can read
    #[command(mut_args(hide_reading_flags))]
    Backup {
        #[command(flatten)]
        folder_args: FolderArgs,
        /// The file to create. To restore it, put it in an empty index directory as pressmark.db
        file: PathBuf,
    },
    /// Manage the bearer tokens with which members reach `serve --http`
    #[command(subcommand)]
    Token(TokenCommand),
    /// List the questions for which `serve --http` found no good match, the commonest first
    Unanswered(Unanswered),
    /// Check that your questions find the right documents, and list those that do not
    Eval {
        #[command(flatten)]
        folder_args: FolderArgs,
        /// One question a line: {"id": "q1", "query": "…", "relevant": {"path.md": 1}, "answers": ["…"]}
        #[arg(value_name = "QUESTIONS.jsonl")]
        questions: PathBuf,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        caller_args: CallerArgs,
    },
    /// Print a script that makes a shell complete these commands
    #[command(after_help = "Example:\n  source <(pressmark completions bash)")]
    Completions {
        /// The shell that will run the script
        shell: clap_complete::Shell,
    },
}

/// One that every host takes, and that no format needs to quote.
fn server_name(name: &str) -> Result<String, &'static str> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    is_plain
        .then(|| name.to_owned())
        .ok_or("use letters, digits, - and _, starting with a letter or digit")
}
