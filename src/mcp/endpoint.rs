//! Streamable HTTP for members who have been let in. Each request gets a handler that is made for
//! its member, so no handler can mistake one caller for another.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, Request, StatusCode};
use axum::response::{IntoResponse, Response};
use http_body_util::{BodyExt, Full};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, ErrorCode, ProtocolVersion};
use rmcp::transport::common::http_header::{HEADER_MCP_PROTOCOL_VERSION, HEADER_SESSION_ID};
use rmcp::transport::streamable_http_server::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio_util::sync::CancellationToken;

use super::handler::Handler;
use super::reach::{Reach, Remote};
use super::sessions::{Session, Sessions};
use super::transport::{self, Rejection};
use crate::access::Member;
use crate::api::LiveLibrary;
use crate::config::Rules;

const BYTES_PER_VALUE: usize = 100;

pub struct Endpoint {
    library: Arc<LiveLibrary>,
    sessions: Sessions,
    stopping: CancellationToken,
}

/// An HTTP request whose body has arrived.
pub struct Call {
    request: Request<Full<Bytes>>,
    kind: Kind,
    /// Roughly what it takes in memory once it is parsed.
    weight: usize,
}

enum Kind {
    Initialize,
    Listen,
    /// A request whose answer depends on nothing that a session holds.
    Question,
    /// What a session must hear of: subscriptions, notifications, GET and DELETE.
    Other,
    Malformed(Box<Rejection>),
}

impl Call {
    pub fn new(head: Parts, body: Bytes) -> Self {
        let message = (head.method == Method::POST).then(|| transport::parse(Some(body.clone())));
        let kind = match message {
            Some(Ok(Some(ClientJsonRpcMessage::Request(message)))) => match message.request {
                ClientRequest::InitializeRequest(_) => Kind::Initialize,
                ClientRequest::SubscriptionsListenRequest(_) => Kind::Listen,
                ClientRequest::SubscribeRequest(_) | ClientRequest::UnsubscribeRequest(_) => {
                    Kind::Other
                }
                _ => Kind::Question,
            },
            Some(Err(rejection)) => Kind::Malformed(rejection),
            _ => Kind::Other,
        };
        let values = memchr::memchr3_iter(b',', b'[', b'{', &body).count();
        let weight = body.len() + BYTES_PER_VALUE * values;
        Self { request: Request::from_parts(head, Full::new(body)), kind, weight }
    }

    /// Its weight, if it stays in memory for as long as its session or stream lasts.
    pub fn lasting_weight(&self) -> Option<usize> {
        matches!(self.kind, Kind::Initialize | Kind::Listen).then_some(self.weight)
    }

    /// Whether the answer stays open for notifications.
    pub fn opens_stream(&self) -> bool {
        matches!(self.kind, Kind::Listen) || self.request.method() == Method::GET
    }

    /// The current protocol has no sessions, and ignores the header.
    fn session_id(&self) -> Option<HeaderValue> {
        let headers = self.request.headers();
        let is_modern = headers
            .get(HEADER_MCP_PROTOCOL_VERSION)
            .is_some_and(|version| version >= ProtocolVersion::V_2026_07_28.as_str());
        headers.get(HEADER_SESSION_ID).filter(|_| !is_modern).cloned()
    }
}

impl Endpoint {
    /// `stopping` ends every stream and session.
    pub fn new(library: Arc<LiveLibrary>, stopping: CancellationToken) -> Self {
        Self { library, sessions: Sessions::default(), stopping }
    }

    pub async fn answer(
        &self,
        mut call: Call,
        member: &Member,
        rules: &Rules,
        remote: Remote,
    ) -> Response {
        let reach = Reach::Remote(Arc::new(remote));
        // A session's handler outlives the token and the limits that it began with.
        call.request.extensions_mut().insert(reach.clone());
        let handler = |ended| Handler::new(self.library.clone(), member.caller(), reach, ended);
        let session = match call.session_id().filter(|_| !matches!(call.kind, Kind::Initialize)) {
            None => None,
            Some(id) => match self.sessions.find(&id, member, rules) {
                Some(session) => Some((id, session)),
                None => {
                    let message = "There is no such session. Initialize a new one.\n";
                    return (StatusCode::NOT_FOUND, message).into_response();
                }
            },
        };
        match (call.kind, session) {
            (Kind::Malformed(rejection), _) => {
                let is_request = rejection.error.code == ErrorCode::INVALID_PARAMS;
                let status = if is_request { StatusCode::OK } else { StatusCode::BAD_REQUEST };
                (status, Json(rejection)).into_response()
            }
            (Kind::Initialize, _) => {
                let ended = self.stopping.child_token();
                let end = ended.clone().drop_guard();
                let session = new_session(handler(ended.clone()), ended);
                let response = session.service.handle(call.request).await;
                if let Some(id) = response.headers().get(HEADER_SESSION_ID) {
                    self.sessions.add(id.clone(), session, end, member, rules);
                }
                response.map(Body::new)
            }
            (Kind::Other, Some((id, session))) => {
                let is_farewell = call.request.method() == Method::DELETE;
                let response = session.service.handle(call.request).await;
                if is_farewell && response.status().is_success() {
                    self.sessions.end(&id);
                    // The Python SDK takes rmcp's 202 for a failure.
                    return StatusCode::NO_CONTENT.into_response();
                }
                // The pings on an open stream keep its session alive.
                response.map(|body| Body::new(body.inspect_frame(move |_| session.touch())))
            }
            // Outside its session a question is answered in plain JSON, and no copy is kept for a
            // replay. rmcp still refuses one that should have named a session.
            (_, session) => {
                let config = config().with_legacy_session_mode(session.is_none());
                let handler = handler(self.stopping.clone());
                let service = service(handler, NeverSessionManager::default(), config);
                service.handle(call.request).await.map(Body::new)
            }
        }
    }

    pub fn end_abandoned_sessions(&self, rules: &Rules) {
        self.sessions.end_abandoned(rules);
    }
}

fn new_session(handler: Handler, ended: CancellationToken) -> Session {
    let mut manager = LocalSessionManager::default();
    // It sees too few of the session's requests to tell when that is idle.
    manager.session_config.keep_alive = None;
    manager.session_config.sse_retry = None;
    manager.session_config.completed_cache_ttl = Duration::ZERO;
    Session::new(service(handler, manager, config().with_cancellation_token(ended)))
}

fn service<M: SessionManager>(
    handler: Handler,
    sessions: M,
    config: StreamableHttpServerConfig,
) -> StreamableHttpService<Handler, M> {
    StreamableHttpService::new(move || Ok(handler.clone()), Arc::new(sessions), config)
}

/// `Host`, `Origin` and the body's size were checked before the request came here.
fn config() -> StreamableHttpServerConfig {
    StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_max_request_body_bytes(usize::MAX)
        .with_json_response(true)
}
