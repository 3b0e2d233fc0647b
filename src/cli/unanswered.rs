//! `pressmark unanswered`.

use std::path::PathBuf;

use clap::Args;
use jiff::civil::Date;

use super::failure::Failure;

#[derive(Args)]
pub struct Unanswered {
    /// What `serve --question-log` wrote. Give the file of each replica
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Only this tenant's questions
    #[arg(long, value_name = "NAME")]
    tenant: Option<String>,
    /// Only questions asked on or after this day, such as 2026-03-01
    #[arg(long, value_name = "DATE")]
    since: Option<Date>,
    /// How many questions
    #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
    limit: usize,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Unanswered {
    #[cfg(not(feature = "http"))]
    pub(super) fn run(self) -> Result<(), Failure> {
        Err(super::serve::lacks_http("unanswered"))
    }

    #[cfg(feature = "http")]
    pub(super) fn run(self) -> Result<(), Failure> {
        let mut tally = crate::http::Tally::default();
        for log in &self.logs {
            let skipped = tally.read(log, self.since).map_err(|error| {
                Failure::Other(format!(
                    "cannot read {}: {error}. Give the file that `serve --question-log` names",
                    log.display()
                ))
            })?;
            if skipped > 0 {
                let lines = crate::text::count(skipped, "line");
                tracing::warn!("{}: skipped {lines} without a question", log.display());
            }
        }
        let questions = tally.commonest(self.tenant.as_deref(), self.limit);
        Ok(super::output::report(&questions, self.json)?)
    }
}
