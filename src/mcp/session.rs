//! One HTTP session of the earlier protocols: its subscriptions and its stream.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header::{ACCEPT, CONTENT_TYPE, HOST};
use axum::http::{HeaderValue, Request};
use axum::response::Response;
use http_body_util::{BodyExt, Full};
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use rmcp::transport::streamable_http_server::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::call::BOTH_MEDIA_TYPES;
use super::handler::Handler;

/// Dropping it ends its tasks and streams.
pub struct Session {
    service: StreamableHttpService<Handler, LocalSessionManager>,
    /// rmcp's own, once it is initialized. The client knows it by another.
    id: Option<HeaderValue>,
    /// Each answer holds a copy until it is over.
    answers: Arc<()>,
    _end: DropGuard,
}

impl Session {
    pub fn new(handler: Handler, ended: CancellationToken) -> Self {
        let mut manager = LocalSessionManager::default();
        // It sees too few of the session's requests to tell when that is idle.
        manager.session_config.keep_alive = None;
        manager.session_config.sse_retry = None;
        manager.session_config.completed_cache_ttl = Duration::ZERO;
        let service = service(handler, manager, config().with_cancellation_token(ended.clone()));
        Self { service, id: None, answers: Arc::default(), _end: ended.drop_guard() }
    }

    pub fn id(&self) -> Option<&str> {
        self.id.as_ref()?.to_str().ok()
    }

    pub fn has_open_stream(&self) -> bool {
        Arc::strong_count(&self.answers) > 1
    }

    pub async fn initialize(&mut self, mut request: Request<Full<Bytes>>) -> Response {
        request.headers_mut().remove(HEADER_SESSION_ID);
        let response = self.answer(request).await;
        self.id = response.headers().get(HEADER_SESSION_ID).cloned();
        response
    }

    /// Goes through the handshake for a client that did so elsewhere, or before a restart.
    pub async fn resumed(mut self, version: &str) -> Self {
        let client = json!({"name": "resumed", "version": "0"});
        let params = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client});
        let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
        self.initialize(post(&hello)).await;
        self.answer(post(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))).await;
        self
    }

    pub async fn answer(&self, mut request: Request<Full<Bytes>>) -> Response {
        if let Some(id) = &self.id {
            request.headers_mut().insert(HEADER_SESSION_ID, id.clone());
        }
        let held = self.answers.clone();
        let hold = move |_: &_| {
            let _held = &held;
        };
        self.service.handle(request).await.map(|body| Body::new(body.inspect_frame(hold)))
    }
}

fn post(message: &Value) -> Request<Full<Bytes>> {
    let request = Request::post("/")
        .header(HOST, "localhost")
        .header(ACCEPT, BOTH_MEDIA_TYPES)
        .header(CONTENT_TYPE, "application/json");
    request.body(message.to_string().into()).expect("these headers are valid")
}

pub fn service<M: SessionManager>(
    handler: Handler,
    sessions: M,
    config: StreamableHttpServerConfig,
) -> StreamableHttpService<Handler, M> {
    StreamableHttpService::new(move || Ok(handler.clone()), Arc::new(sessions), config)
}

/// `Host`, `Origin` and the body's size were checked before the request came here.
pub fn config() -> StreamableHttpServerConfig {
    StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_max_request_body_bytes(usize::MAX)
        .with_json_response(true)
}
