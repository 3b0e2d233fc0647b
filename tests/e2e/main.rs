//! End-to-end tests: the real binary, on real files, through its command line and MCP.
//!
//! No test sleeps to let the server catch up. A request sent after a save must see that save,
//! so the tests save and then ask.

mod access;
mod answers;
mod architecture;
mod browse;
mod cli;
mod configuration;
mod corpus;
mod faults;
mod files;
mod follow_links;
mod formats;
mod freshness;
mod git;
mod history;
mod http;
mod identity;
mod index_dir;
mod links;
mod listing;
mod manual;
mod model;
mod models;
mod platforms;
mod protocol;
mod readme;
mod resources;
mod rules;
mod search;
mod setup;
mod storage;
mod support;
mod tools;
mod upgrade;
mod walkthroughs;
mod words;

/// `tests/semantic` shares the support code, and has its own of these two.
fn adapt(_: &mut std::process::Command) {}
fn settle(_: &mut support::Client) {}
