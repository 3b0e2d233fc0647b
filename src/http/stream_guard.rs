//! Open streams, which must not outlast their tokens.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream};
use futures_util::{StreamExt, stream};
use tokio::time::timeout;

use super::identity::{Denial, Identities, Identity};
use super::limits::Permit;
use super::recorder::Recorder;
use super::refusal::Refusal;

/// How soon a quiet stream ends once its token is no longer good.
const RECHECK_INTERVAL: Duration = Duration::from_secs(1);

/// Ends a stream whose token is no longer good. No event passes unchecked.
pub struct StreamGuard {
    pub identities: Arc<Identities>,
    pub recorder: Arc<Recorder>,
    pub token: String,
    pub identity: Identity,
    pub _permit: Permit,
}

impl StreamGuard {
    pub fn over(self, body: Body) -> Body {
        let next = |(mut watch, mut events): (Self, BodyDataStream)| async move {
            loop {
                let event = timeout(RECHECK_INTERVAL, events.next()).await;
                if let Err(denial) = watch.recheck().await {
                    watch.recorder.audit.denied(&watch.identity.denied(denial.refusal));
                    return None;
                }
                if let Ok(event) = event {
                    return Some((event?, (watch, events)));
                }
            }
        };
        Body::from_stream(stream::unfold((self, body.into_data_stream()), next))
    }

    async fn recheck(&mut self) -> Result<(), Denial> {
        let rules = self.identities.rules().await?;
        let now = self.identities.identify(&self.token, &rules).await?;
        if !now.member.continues(&self.identity.member, &rules) {
            return Err(Refusal::NoMember.into());
        }
        self.identity = now;
        Ok(())
    }
}
