//! What differs between a caller who started this process and one who comes over the network.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::ErrorCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::record::Record;
use crate::api::{History, Listing, Page, SearchResult};

const FAULT: &str = "The server could not answer. Try again, or ask its operator to read its log.";

#[derive(Clone)]
pub enum Reach {
    Local { folder: Arc<Path> },
    Remote(Arc<Remote>),
}

type Audit = Box<dyn Fn(&Record) -> io::Result<()> + Send + Sync>;

/// From a citation to the address at which a person opens it.
type PageUrl = Box<dyn Fn(&str) -> Option<String> + Send + Sync>;

/// The terms on which a remote caller is served.
pub struct Remote {
    /// One is held while a request is worked on. The caller's tenant shares them.
    pub turns: Arc<Semaphore>,
    pub max_subscriptions: usize,
    /// Whether `search` and `fetch` are offered too.
    pub has_research_tools: bool,
    pub page_url: PageUrl,
    pub audit: Audit,
}

impl Reach {
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Local { folder } => Some(folder),
            Self::Remote(_) => None,
        }
    }

    pub fn max_subscriptions(&self) -> usize {
        match self {
            Self::Local { .. } => usize::MAX,
            Self::Remote(remote) => remote.max_subscriptions,
        }
    }

    /// Gives a citation the page's address, unless the tenant's site has given it one.
    fn link(&self, cite: &str, url: &mut Option<String>) {
        if let (Self::Remote(remote), None) = (self, &url) {
            *url = (remote.page_url)(cite);
        }
    }

    pub fn has_research_tools(&self) -> bool {
        matches!(self, Self::Remote(remote) if remote.has_research_tools)
    }

    /// A fault's message names the server's files, so a remote caller's goes to the operator.
    pub fn explain_fault(&self, fault: &dyn Display) -> String {
        match self {
            Self::Local { .. } => fault.to_string(),
            Self::Remote(_) => {
                tracing::error!("{fault}");
                FAULT.to_owned()
            }
        }
    }

    /// The answer as it may go out. None goes to a remote caller unrecorded.
    pub fn release<T>(
        &self,
        mut record: Record,
        mut answer: Result<T, ErrorData>,
    ) -> Result<T, ErrorData> {
        let Self::Remote(remote) = self else { return answer };
        if let Err(error) = &mut answer {
            if error.code == ErrorCode::INTERNAL_ERROR {
                error.message = self.explain_fault(&error.message).into();
            }
            record.refused = Some(error.message.to_string());
        }
        (remote.audit)(&record).map_err(|_| ErrorData::internal_error(FAULT, None))?;
        answer
    }
}

impl Remote {
    /// A request that is abandoned leaves the queue.
    pub(super) async fn turn(
        &self,
        abandoned: &CancellationToken,
    ) -> Result<OwnedSemaphorePermit, ErrorData> {
        let turn = abandoned.run_until_cancelled(self.turns.clone().acquire_owned()).await;
        turn.and_then(Result::ok)
            .ok_or_else(|| ErrorData::internal_error("The request was cancelled.", None))
    }
}

/// A tool's result, which may hold addresses for people.
pub trait Linked {
    fn link(&mut self, _: &Reach) {}
}

impl Linked for SearchResult {
    fn link(&mut self, reach: &Reach) {
        self.matches.iter_mut().for_each(|found| reach.link(&found.cite, &mut found.url));
    }
}

impl Linked for Page {
    fn link(&mut self, reach: &Reach) {
        reach.link(&self.cite, &mut self.url);
    }
}

impl Linked for History {}

impl Linked for Listing {}
