//! Streamable HTTP for members who have been let in. Each request gets a handler that is made for
//! its member, so no handler can mistake one caller for another.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use rmcp::model::ErrorCode;
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::call::{Call, Kind};
use super::handler::Handler;
use super::reach::{Reach, Remote};
use super::session::{Session, config, service};
use super::sessions::{Lookup, Sessions};
use crate::access::Member;
use crate::api::LiveLibrary;
use crate::config::Rules;

const NO_SESSION: (StatusCode, &str) =
    (StatusCode::NOT_FOUND, "There is no such session. Initialize a new one.\n");

pub struct Endpoint {
    library: Arc<LiveLibrary>,
    sessions: Sessions,
    stopping: CancellationToken,
}

/// Who is served, and on which terms.
struct Terms<'a> {
    member: &'a Member,
    rules: &'a Rules,
    reach: Reach,
}

impl Endpoint {
    /// `stopping` ends every stream and session.
    pub fn new(library: Arc<LiveLibrary>, stopping: CancellationToken) -> Self {
        Self { library, sessions: Sessions::default(), stopping }
    }

    pub async fn answer(
        &self,
        call: Call,
        member: &Member,
        rules: &Rules,
        remote: Remote,
    ) -> Response {
        self.dispatch(call, &Terms { member, rules, reach: Reach::Remote(Arc::new(remote)) }).await
    }

    pub fn end_abandoned_sessions(&self, rules: &Rules) {
        self.sessions.end_abandoned(rules);
    }

    async fn dispatch(&self, mut call: Call, terms: &Terms<'_>) -> Response {
        // A session's handler outlives the token and the limits that it began with.
        call.request.extensions_mut().insert(terms.reach.clone());
        let id = call.session_id().filter(|_| !matches!(call.kind, Kind::Initialize));
        let session = match id.map(|id| (id, self.sessions.find(id, terms.member, terms.rules))) {
            None => None,
            Some((_, Lookup::Refused)) => return NO_SESSION.into_response(),
            Some((id, Lookup::Open(session))) => Some((id.to_owned(), Some(session))),
            Some((id, Lookup::Forgotten)) => Some((id.to_owned(), None)),
        };
        let version = call.version().to_owned();
        match (call.kind, session) {
            (Kind::Malformed(rejection), _) => {
                let is_request = rejection.error.code == ErrorCode::INVALID_PARAMS;
                let status = if is_request { StatusCode::OK } else { StatusCode::BAD_REQUEST };
                (status, Json(rejection.in_protocol(Some(&version)))).into_response()
            }
            (Kind::Batch(calls), _) => Box::pin(self.answer_batch(calls, terms)).await,
            (Kind::Initialize, _) => {
                let mut session = self.new_session(terms);
                let mut response = session.initialize(call.request).await;
                if let Some(id) = session.id().map(|id| Sessions::public_id(id, terms.member)) {
                    let header = id.parse().expect("an ID is plain ASCII");
                    response.headers_mut().insert(HEADER_SESSION_ID, header);
                    self.sessions.add(id, session, terms.member, terms.rules);
                }
                response
            }
            (Kind::Other, Some((id, session))) => {
                let session = match session {
                    Some(session) => session,
                    None => {
                        let session = self.new_session(terms).resumed(&version).await;
                        self.sessions.add(id.clone(), session, terms.member, terms.rules)
                    }
                };
                let is_farewell = call.request.method() == Method::DELETE;
                let response = session.answer(call.request).await;
                if is_farewell && response.status().is_success() {
                    self.sessions.end(&id);
                    // The Python SDK takes rmcp's 202 for a failure.
                    return StatusCode::NO_CONTENT.into_response();
                }
                response
            }
            // Outside its session a question is answered in plain JSON, and no copy is kept for a
            // replay. rmcp still refuses one that should have named a session.
            (_, session) => {
                let config = config().with_legacy_session_mode(session.is_none());
                let handler = self.handler(terms, self.stopping.clone());
                let service = service(handler, NeverSessionManager::default(), config);
                service.handle(call.request).await.map(Body::new)
            }
        }
    }

    async fn answer_batch(&self, calls: Vec<Call>, terms: &Terms<'_>) -> Response {
        let mut answers = Vec::new();
        for call in calls {
            let (head, body) = self.dispatch(call, terms).await.into_parts();
            let body = body.collect().await.unwrap_or_default().to_bytes();
            match answer_in(&body) {
                Some(answer) => answers.push(answer),
                // A fault of the headers, which is the whole batch's.
                None if !head.status.is_success() => return (head, body).into_response(),
                None => {}
            }
        }
        match answers.is_empty() {
            true => StatusCode::ACCEPTED.into_response(),
            false => Json(answers).into_response(),
        }
    }

    fn handler(&self, terms: &Terms, ended: CancellationToken) -> Handler {
        Handler::new(self.library.clone(), terms.member.caller(), terms.reach.clone(), ended)
    }

    fn new_session(&self, terms: &Terms) -> Session {
        let ended = self.stopping.child_token();
        Session::new(self.handler(terms, ended.clone()), ended)
    }
}

/// In plain JSON, or as the last event of a stream.
fn answer_in(body: &[u8]) -> Option<Value> {
    let mut lines = body.rsplit(|&byte| byte == b'\n');
    lines.find_map(|line| serde_json::from_slice(line.strip_prefix(b"data:").unwrap_or(line)).ok())
}
