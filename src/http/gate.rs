//! The checks between the network and the protocol, in their order.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, EXPECT};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio::time::timeout;

use super::address::Address;
use super::identity::{self, Denial, Identities, Identity};
use super::limits::{Limits, Permit};
use super::recorder::Recorder;
use super::refusal::Refusal;
use super::stream_guard::StreamGuard;
use crate::config::Rules;
use crate::mcp::{Call, Endpoint, Remote};
use crate::web::Addresses;

/// Well over the longest wait for indexing.
const LONGEST_ANSWER: Duration = Duration::from_secs(60);
const LONGEST_DISCARD: Duration = Duration::from_secs(2);
/// What a session or a stream may keep of the request that opened it.
const LASTING_BYTES: usize = 100_000;
const BYTES_PER_SUBSCRIPTION: usize = 300;

pub struct Gate {
    pub address: Address,
    pub identities: Arc<Identities>,
    pub limits: Limits,
    pub recorder: Arc<Recorder>,
    pub endpoint: Endpoint,
}

impl Gate {
    pub async fn answer(&self, request: Request) -> Response {
        let (head, mut body) = request.into_parts();
        let is_sent_unasked = !head.headers.contains_key(EXPECT);
        let mut response = match self.identities.rules().await {
            Ok(rules) => match self.admit(head, &mut body, &rules).await {
                Ok(response) => response,
                Err(denial) => self.turn_away(denial, &rules),
            },
            Err(refusal) => refusal.into_response(),
        };
        if is_sent_unasked && !body.is_end_stream() {
            tokio::spawn(timeout(LONGEST_DISCARD, discard(body)));
        }
        response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        response
    }

    async fn admit(&self, head: Parts, body: &mut Body, rules: &Rules) -> Result<Response, Denial> {
        self.address.check(&head.headers, &rules.http)?;
        let token = identity::bearer(&head.headers).ok_or(Refusal::NoToken)?.to_owned();
        let identity = self.identities.identify(&token, rules).await?;
        let response = self.serve(head, body, token, &identity, rules).await;
        response.map_err(|refusal| identity.denied(refusal))
    }

    async fn serve(
        &self,
        head: Parts,
        body: &mut Body,
        token: String,
        identity: &Identity,
        rules: &Rules,
    ) -> Result<Response, Refusal> {
        let member = &identity.member;
        let (mut place, turns) = self.limits.admit_request(member, &rules.http)?;
        let body = receive(body, rules.http.body_bytes.get(), rules.http.timeout()).await?;
        let call = Call::new(head, body);
        let room = BYTES_PER_SUBSCRIPTION
            .saturating_mul(rules.http.subscriptions.get())
            .saturating_add(LASTING_BYTES);
        if call.lasting_weight().is_some_and(|weight| weight > room) {
            return Err(Refusal::TooHeavy);
        }
        self.limits.spend(member, call.further_messages(), &rules.http)?;
        if call.opens_stream() {
            place = self.limits.admit_stream(member, &rules.http)?;
        }
        let (recorder, author) = (self.recorder.clone(), identity.clone());
        let (origin, path) = self.address.page(&rules.http);
        let page = Addresses::below(origin + &path);
        let remote = Remote {
            page_url: Box::new(move |cite| page.citation(cite)),
            turns,
            has_research_tools: call.wants_research_tools(),
            max_subscriptions: rules.http.subscriptions.get(),
            audit: Box::new(move |record| recorder.answered(&author, record)),
        };
        let answer = timeout(LONGEST_ANSWER, self.endpoint.answer(call, member, rules, remote));
        let (head, body) = answer.await.map_err(|_| Refusal::Unavailable)?.into_parts();
        let body = match body.size_hint().exact() {
            Some(_) => {
                let bytes = body.collect().await.map_err(|_| Refusal::Unavailable)?.to_bytes();
                Bytes::from_owner(Unsent { bytes, _permit: place }).into()
            }
            None => StreamGuard {
                identities: self.identities.clone(),
                recorder: self.recorder.clone(),
                token,
                identity: identity.clone(),
                _permit: place,
            }
            .over(body),
        };
        Ok(Response::from_parts(head, body))
    }

    fn turn_away(&self, denial: Denial, rules: &Rules) -> Response {
        self.recorder.audit.denied(&denial);
        let metadata = rules.oauth.as_ref().map(|_| self.address.metadata_url(&rules.http));
        let scopes = rules.oauth.as_ref().map(|oauth| oauth.scopes()).unwrap_or_default();
        denial.refusal.challenging(metadata.as_deref(), &scopes)
    }
}

/// Hanging up on a client that is still sending would keep it from reading the refusal.
async fn discard(mut body: Body) {
    while let Some(Ok(_)) = body.frame().await {}
}

pub async fn receive(body: &mut Body, limit: usize, patience: Duration) -> Result<Bytes, Refusal> {
    if body.size_hint().lower() > limit as u64 {
        return Err(Refusal::TooLarge(limit));
    }
    match timeout(patience, Limited::new(body, limit).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(Refusal::TooLarge(limit)),
        _ => Err(Refusal::Incomplete),
    }
}

/// An answer counts as an open request until it is sent, so unread ones cannot pile up.
struct Unsent {
    bytes: Bytes,
    _permit: Permit,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
