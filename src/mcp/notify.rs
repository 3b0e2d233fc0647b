//! Telling subscribers of changes, in both eras of the protocol.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::ResourceUpdatedNotificationParam;
use rmcp::service::SubscriptionSink;
use rmcp::{Peer, RoleServer};
use tokio::time::{Instant, sleep_until};

use super::resources::CATALOGUE_URI;
use crate::api::Follower;

/// Hosts fetch the whole list again each time.
const LIST_INTERVAL: Duration = Duration::from_secs(1);
/// A longer URI names no document, so there will never be news of it.
const MAX_URI_BYTES: usize = 512;

/// What a client of the earlier protocol has subscribed to. `None` until announcing has started.
#[derive(Clone, Default)]
pub struct LegacySubscriptions(Arc<Mutex<Option<BTreeSet<String>>>>);

impl LegacySubscriptions {
    /// True the first time.
    pub fn start(&self) -> bool {
        let mut uris = self.0.lock();
        let is_first = uris.is_none();
        uris.get_or_insert_default();
        is_first
    }

    /// False if that would make more than `limit`.
    pub fn add(&self, uri: String, limit: usize) -> bool {
        let mut uris = self.0.lock();
        let uris = uris.get_or_insert_default();
        let has_room = uris.len() < limit || uris.contains(&uri);
        if has_room && uri.len() <= MAX_URI_BYTES {
            uris.insert(uri);
        }
        has_room
    }

    pub fn remove(&self, uri: &str) {
        self.0.lock().as_mut().map(|uris| uris.remove(uri));
    }
}

pub enum Audience {
    Legacy(Peer<RoleServer>, LegacySubscriptions),
    Listener(SubscriptionSink),
}

/// A failure to send means that the connection is ending, which ends the announcing too.
impl Audience {
    fn uris(&self) -> Vec<String> {
        match self {
            Self::Legacy(_, subscriptions) => {
                subscriptions.0.lock().iter().flatten().cloned().collect()
            }
            Self::Listener(sink) => {
                sink.accepted().resource_subscriptions.clone().unwrap_or_default()
            }
        }
    }

    async fn updated(&self, uri: String) {
        match self {
            Self::Legacy(peer, _) => peer
                .notify_resource_updated(ResourceUpdatedNotificationParam::new(uri))
                .await
                .unwrap_or_default(),
            Self::Listener(sink) => sink.notify_resource_updated(uri).await.unwrap_or_default(),
        }
    }

    async fn list_changed(&self) {
        match self {
            Self::Legacy(peer, _) => peer.notify_resource_list_changed().await.unwrap_or_default(),
            // The sink drops what the listener did not ask for.
            Self::Listener(sink) => sink.notify_resource_list_changed().await.unwrap_or_default(),
        }
        if self.uris().iter().any(|uri| uri == CATALOGUE_URI) {
            self.updated(CATALOGUE_URI.to_owned()).await;
        }
    }
}

pub async fn announce(mut follower: Follower, audience: Audience) {
    let mut list_is_due = false;
    let mut earliest = Instant::now();
    loop {
        tokio::select! {
            changes = follower.next() => {
                let Some(changes) = changes else { return };
                for uri in audience.uris().into_iter().filter(|uri| changes.touch(uri)) {
                    audience.updated(uri).await;
                }
                list_is_due = true;
            }
            () = sleep_until(earliest), if list_is_due => {
                audience.list_changed().await;
                (list_is_due, earliest) = (false, Instant::now() + LIST_INTERVAL);
            }
        }
    }
}
