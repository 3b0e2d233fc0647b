//! An HTTP request whose body has arrived, and what kind of answer it needs.

use axum::body::Bytes;
use axum::http::header::{ACCEPT, USER_AGENT};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, Request};
use http_body_util::Full;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, ProtocolVersion};
use rmcp::transport::common::http_header::{HEADER_MCP_PROTOCOL_VERSION, HEADER_SESSION_ID};

use super::message::{self, Parsed, Rejection};
use super::{batch, research};

const BYTES_PER_VALUE: usize = 100;
pub(super) const BOTH_MEDIA_TYPES: &str = "application/json, text/event-stream";

pub struct Call {
    pub(super) request: Request<Full<Bytes>>,
    pub(super) kind: Kind,
    /// Roughly what it takes in memory once it is parsed.
    weight: usize,
}

pub(super) enum Kind {
    Initialize,
    Listen,
    /// A request whose answer depends on nothing that a session holds.
    Question,
    /// What a session must hear of: subscriptions, notifications, GET and DELETE.
    Other,
    Batch(Vec<Call>),
    Malformed(Box<Rejection>),
}

impl Call {
    pub fn new(mut head: Parts, body: Bytes) -> Self {
        // rmcp wants both media types by name.
        let accepted = head.headers.get(ACCEPT).map(|value| value.to_str().unwrap_or_default());
        if accepted.is_none_or(|types| types.contains("*/*")) {
            head.headers.insert(ACCEPT, HeaderValue::from_static(BOTH_MEDIA_TYPES));
        }
        let mut call = Self::of_kind(head, body.clone(), Kind::Other);
        if call.request.method() == Method::POST {
            call.kind = match batch::split(&body, Some(call.version())) {
                Some(Ok(messages)) => {
                    Kind::Batch(messages.into_iter().map(|message| call.part(message)).collect())
                }
                Some(Err(rejection)) => Kind::Malformed(rejection),
                None => message::parse(Some(body)).into(),
            };
        }
        call
    }

    fn of_kind(head: Parts, body: Bytes, kind: Kind) -> Self {
        let values = memchr::memchr3_iter(b',', b'[', b'{', &body).count();
        let weight = body.len() + BYTES_PER_VALUE * values;
        Self { request: Request::from_parts(head, Full::new(body)), kind, weight }
    }

    /// One message of this batch, as if it had come alone.
    fn part(&self, message: Bytes) -> Self {
        let (head, _) = self.request.clone().into_parts();
        Self::of_kind(head, message.clone(), batch::parse(message).into())
    }

    /// How many messages it holds beyond the first.
    pub fn further_messages(&self) -> usize {
        match &self.kind {
            Kind::Batch(calls) => calls.len() - 1,
            _ => 0,
        }
    }

    /// Its weight, if it stays in memory for as long as its session or stream lasts.
    pub fn lasting_weight(&self) -> Option<usize> {
        matches!(self.kind, Kind::Initialize | Kind::Listen).then_some(self.weight)
    }

    /// Whether the answer stays open for notifications.
    pub fn opens_stream(&self) -> bool {
        matches!(self.kind, Kind::Listen) || self.request.method() == Method::GET
    }

    pub fn wants_research_tools(&self) -> bool {
        research::is_wanted(self.request.uri().query(), self.header(USER_AGENT.as_str()))
    }

    /// The header came with the protocol after 2025-03-26.
    pub(super) fn version(&self) -> &str {
        const WITHOUT_HEADER: &ProtocolVersion = &ProtocolVersion::V_2025_03_26;
        self.header(HEADER_MCP_PROTOCOL_VERSION).unwrap_or(WITHOUT_HEADER.as_str())
    }

    /// The current protocol has no sessions, and ignores the header.
    pub(super) fn session_id(&self) -> Option<&str> {
        let is_legacy = self.version() < ProtocolVersion::V_2026_07_28.as_str();
        self.header(HEADER_SESSION_ID).filter(|_| is_legacy)
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.request.headers().get(name)?.to_str().ok()
    }
}

impl From<Parsed> for Kind {
    fn from(parsed: Parsed) -> Self {
        match parsed {
            Ok(Some(ClientJsonRpcMessage::Request(message))) => match message.request {
                ClientRequest::InitializeRequest(_) => Self::Initialize,
                ClientRequest::SubscriptionsListenRequest(_) => Self::Listen,
                ClientRequest::SubscribeRequest(_) | ClientRequest::UnsubscribeRequest(_) => {
                    Self::Other
                }
                _ => Self::Question,
            },
            Ok(_) => Self::Other,
            Err(rejection) => Self::Malformed(rejection),
        }
    }
}
