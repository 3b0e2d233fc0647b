//! The server's paths. Only `/mcp` knows anything of tenants or documents.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};

use super::address::{MCP_PATH, METADATA_PATH};
use super::gate::Gate;
use super::oauth::Metadata;
use super::refusal::Refusal;
use crate::api::LiveLibrary;

pub fn router(gate: Arc<Gate>, library: Arc<LiveLibrary>) -> Router {
    Router::new()
        .route(MCP_PATH, any(mcp))
        .route(METADATA_PATH, get(metadata))
        .route(&format!("{METADATA_PATH}/{{*resource}}"), get(metadata))
        .with_state(gate)
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(readiness))
        .with_state(library)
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

async fn readiness(State(library): State<Arc<LiveLibrary>>) -> (StatusCode, &'static str) {
    match library.is_ready() {
        true => (StatusCode::OK, "ready\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
    }
}
