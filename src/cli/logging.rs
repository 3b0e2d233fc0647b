//! Logs on stderr. Stdout belongs to results and the protocol.

use std::fmt::{self, Debug};

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

use crate::access::without_tokens;
use crate::text::Inert;

const VARIABLE: &str = "PRESSMARK_LOG";

/// Reads the levels from `PRESSMARK_LOG`, such as `debug` or `warn,tantivy=info`.
pub fn init() {
    let asked = std::env::var(VARIABLE).ok().filter(|levels| !levels.trim().is_empty());
    let asked = asked.map(|levels| levels.trim().parse::<Targets>());
    // rmcp warns of every refusal, in the caller's own words. Those belong in the audit log.
    let own_levels = [("pressmark", Level::INFO), ("rmcp", Level::ERROR)];
    let usual = || Targets::new().with_default(Level::WARN).with_targets(own_levels);
    let levels =
        asked.as_ref().and_then(|asked| asked.as_ref().ok().cloned()).unwrap_or_else(usual);
    // A closed stderr is no error.
    let lines = tracing_subscriber::fmt::layer().log_internal_errors(false);
    let lines = lines.with_writer(std::io::stderr).event_format(Line);
    tracing_subscriber::registry().with(lines).with(levels).init();
    if let Some(Err(error)) = asked {
        tracing::warn!("{VARIABLE} is ignored ({error}). Write a level, such as warn or debug");
    }
}

/// `pressmark: message`, with the level and source of what a library logs.
struct Line;

impl<S, N> FormatEvent<S, N> for Line
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, _: &FmtContext<S, N>, mut line: Writer, event: &Event) -> fmt::Result {
        let mut parts = Vec::new();
        let (level, mut source) = (event.metadata().level(), event.metadata().target().to_owned());
        event.record(&mut |field: &Field, value: &dyn Debug| match field.name() {
            "message" => parts.insert(0, format!("{value:?}")),
            "log.target" => source = format!("{value:?}").replace('"', ""),
            name if name.starts_with("log.") => {}
            name => parts.push(format!("{name}={value:?}")),
        });
        // rmcp takes it for an error when a client hangs up before an answer or a stream's end.
        if source == "rmcp::service" && parts.iter().any(|part| part == "error=channel closed") {
            return Ok(());
        }
        if !source.starts_with("pressmark") {
            parts.insert(0, format!("{level} {source}:"));
        }
        // Messages quote users' text, which must not steer the terminal.
        writeln!(line, "pressmark: {}", Inert::lines(&without_tokens(&parts.join(" "))))
    }
}
