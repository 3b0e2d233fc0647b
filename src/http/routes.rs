//! The server's paths. The metadata, the probes and the metrics name no tenant or document.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};

use super::address::{MCP_PATH, METADATA_PATH};
use super::gate::Gate;
use super::metrics::Health;
use super::oauth::Metadata;
use super::refusal::Refusal;
use super::{cors, identity, page};
use crate::api::LiveLibrary;
use crate::secret;

const METRICS_TOKEN_VARIABLE: &str = "PRESSMARK_METRICS_TOKEN";
const PROMETHEUS_TEXT: &str = "text/plain; version=0.0.4; charset=utf-8";

#[derive(Clone)]
struct Monitor {
    gate: Arc<Gate>,
    library: Arc<LiveLibrary>,
    /// The digest of the token that opens the metrics.
    metrics_token: Option<blake3::Hash>,
}

pub fn router(gate: Arc<Gate>, library: Arc<LiveLibrary>) -> Router {
    let measured = |route| from_fn_with_state((gate.clone(), route), measure);
    let token = std::env::var(METRICS_TOKEN_VARIABLE).ok().filter(|it| !it.trim().is_empty());
    let metrics_token = token.map(|token| secret::digest(token.trim()));
    Router::new()
        .route(MCP_PATH, any(mcp).layer(measured("mcp")))
        .route(METADATA_PATH, get(metadata))
        .route(&format!("{METADATA_PATH}/{{*resource}}"), get(metadata))
        .layer(from_fn_with_state(gate.clone(), cors::allow))
        .with_state(gate.clone())
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .with_state(Monitor { gate: gate.clone(), library: library.clone(), metrics_token })
        .merge(page::router(gate.clone(), library.clone()).route_layer(measured("page")))
}

async fn mcp(State(gate): State<Arc<Gate>>, request: Request) -> Response {
    gate.answer(request).await
}

async fn metadata(State(gate): State<Arc<Gate>>, headers: HeaderMap) -> Result<Response, Refusal> {
    let rules = gate.identities.rules().await?;
    gate.address.check(&headers, &rules.http)?;
    Ok(match &rules.oauth {
        Some(oauth) => Json(Metadata::of(&gate.address.url(&rules.http), oauth)).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    })
}

async fn measure(
    State((gate, route)): State<(Arc<Gate>, &'static str)>,
    request: Request,
    next: Next,
) -> Response {
    let start = Instant::now();
    let response = next.run(request).await;
    gate.recorder.metrics.count_request(route, response.status(), start.elapsed());
    response
}

/// Broken rules leave a server ready: all replicas read the same file, and would go down together.
async fn readiness(State(monitor): State<Monitor>) -> (StatusCode, &'static str) {
    match monitor.health().await {
        Health { is_ready: false, .. } => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
        Health { has_broken_rules: true, .. } => {
            (StatusCode::OK, "ready, but the rules are broken: the last good ones apply\n")
        }
        Health { .. } => (StatusCode::OK, "ready\n"),
    }
}

async fn metrics(State(monitor): State<Monitor>, headers: HeaderMap) -> Response {
    let Some(digest) = monitor.metrics_token else {
        let advice = format!("There are no metrics until {METRICS_TOKEN_VARIABLE} is set.\n");
        return (StatusCode::NOT_FOUND, advice).into_response();
    };
    if identity::bearer(&headers).map(secret::digest) != Some(digest) {
        return Refusal::NoToken.challenging(None, &[]);
    }
    let text = monitor.gate.recorder.metrics.exposition(monitor.health().await).to_string();
    ([(CONTENT_TYPE, PROMETHEUS_TEXT)], text).into_response()
}

impl Monitor {
    async fn health(&self) -> Health {
        let has_rules = self.gate.identities.rules().await.is_ok();
        Health {
            is_ready: has_rules && self.library.is_ready(),
            has_broken_rules: self.gate.identities.has_broken_rules(),
        }
    }
}
