//! The Model Context Protocol over stdio and HTTP. The only module that names rmcp.

mod batch;
#[cfg(feature = "http")]
mod call;
mod completion;
#[cfg(feature = "http")]
mod endpoint;
mod handler;
mod message;
mod notify;
mod prompts;
mod reach;
mod record;
mod research;
mod resources;
mod schema;
#[cfg(feature = "http")]
mod session;
#[cfg(feature = "http")]
mod sessions;
mod tools;
mod transport;

use std::io;
use std::sync::Arc;

use rmcp::service::ServerInitializeError;
use rmcp::{ErrorData, ServiceExt};
use tokio_util::sync::CancellationToken;

#[cfg(feature = "http")]
pub use call::Call;
#[cfg(feature = "http")]
pub use endpoint::Endpoint;
pub use reach::Remote;
pub use record::{Record, Shown};
pub use research::RESEARCH_QUERY;

use crate::Error;
use crate::access::Caller;
use crate::api::Library;

/// Requests that are worked on at once.
const MAX_WORKERS: usize = 16;

/// Serves one caller until stdin closes.
pub fn serve_stdio(library: Library, caller: Caller) -> io::Result<()> {
    let reach = reach::Reach::Local { folder: library.folder().into() };
    let library = Arc::new(library.watch());
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(MAX_WORKERS)
        .on_thread_stop(|| mimalloc::collect(true))
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(async {
        let input_ended = CancellationToken::new();
        let handler =
            handler::Handler::new(library.clone(), Arc::new(caller), reach, input_ended.clone());
        match handler.serve(transport::Lines::on_stdio(input_ended)).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    library.abandon();
    runtime.shutdown_background();
    outcome
}

impl From<Error> for ErrorData {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::NotFound(uri) => {
                Self::invalid_params(message, Some(serde_json::json!({ "uri": uri })))
            }
            Error::Invalid(_) | Error::Caller(_) => Self::invalid_params(message, None),
            _ => Self::internal_error(message, None),
        }
    }
}
