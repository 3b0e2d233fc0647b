//! One server for many members: who is let in, how much each may ask, and what is recorded.

mod address;
mod audit;
mod claims;
mod cors;
mod gate;
mod identity;
mod keys;
mod limits;
mod log_file;
mod metrics;
mod oauth;
mod page;
mod provider;
mod questions;
mod recorder;
mod refusal;
mod routes;
mod signature;
mod stream_guard;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;

pub use log_file::LogFile;
pub use questions::Tally;

use crate::access::Members;
use crate::api::Library;
use crate::listen;
use crate::mcp::Endpoint;
use address::Address;
use audit::AuditLog;
use gate::Gate;
use identity::Identities;
use limits::Limits;
use metrics::Metrics;
use questions::QuestionLog;
use recorder::Recorder;

const UPKEEP_INTERVAL: Duration = Duration::from_secs(1);

/// Serves until the process is told to stop.
pub fn serve(
    socket: std::net::TcpListener,
    library: Library,
    members: Members,
    audit_log: LogFile,
    question_log: Option<LogFile>,
) -> io::Result<()> {
    let rules = members.rules().map_err(io::Error::other)?;
    let bounds = listen::Bounds {
        connections: rules.http.connections.get() as usize,
        patience: rules.http.timeout(),
    };
    let bound = socket.local_addr()?;
    socket.set_nonblocking(true)?;
    let library = Arc::new(library.watch());
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .on_thread_stop(|| mimalloc::collect(true))
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(async {
        let stopping = listen::stop_on_signal()?;
        let address = Address::new(bound);
        let gate = Arc::new(Gate {
            address,
            identities: Arc::new(Identities::new(members, address)),
            limits: Limits::default(),
            recorder: Arc::new(Recorder {
                audit: AuditLog::new(audit_log),
                questions: question_log.map(QuestionLog),
                metrics: Metrics::default(),
            }),
            endpoint: Endpoint::new(library.clone(), stopping.clone()),
        });
        tokio::spawn(keep_up(gate.clone()));
        tracing::info!("listening on http://{bound}{}", address::MCP_PATH);
        let router = routes::router(gate, library.clone());
        listen::serve(TcpListener::from_std(socket)?, router, bounds, &stopping).await;
        Ok(())
    });
    library.abandon();
    runtime.shutdown_background();
    outcome
}

/// Notices removed members while nobody calls, and frees what is held for those who have left.
async fn keep_up(gate: Arc<Gate>) {
    loop {
        tokio::time::sleep(UPKEEP_INTERVAL).await;
        if let Ok(rules) = gate.identities.rules().await {
            gate.limits.forget_idle(&rules);
            gate.endpoint.end_abandoned_sessions(&rules);
        }
    }
}
