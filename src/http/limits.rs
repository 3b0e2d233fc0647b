//! How much each member and each tenant may ask. Only members who have asked lately have an
//! account here, so strangers cannot make it grow.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::refusal::Refusal;
use crate::access::Member;
use crate::config::{HttpRules, Rules};

#[derive(Default)]
pub struct Limits(Mutex<HashMap<String, TenantAccount>>);

struct TenantAccount {
    open: Open,
    turns: Arc<Semaphore>,
    members: HashMap<String, MemberAccount>,
}

#[derive(Default)]
struct MemberAccount {
    open: Open,
    rate: Option<(Quota, DefaultDirectRateLimiter)>,
    last_request: Option<Instant>,
}

#[derive(Default)]
struct Open {
    requests: Tally,
    streams: Tally,
}

/// Counts the marks that are held. Unlike a semaphore, it takes a new limit at any time.
#[derive(Default)]
struct Tally(Arc<()>);

/// A place among a member's and a tenant's open requests or streams, until it is dropped.
pub struct Permit {
    _marks: [Arc<()>; 2],
}

impl Limits {
    /// Also gives the tenant's turns to be worked for.
    pub fn admit_request(
        &self,
        member: &Member,
        rules: &HttpRules,
    ) -> Result<(Permit, Arc<Semaphore>), Refusal> {
        self.with_accounts(member, |own, tenant, turns| {
            own.spend(rules)?;
            let marks = [
                own.open.requests.mark(rules.requests_per_member, "requests_per_member")?,
                tenant.requests.mark(rules.requests_per_tenant, "requests_per_tenant")?,
            ];
            Ok((Permit { _marks: marks }, turns.clone()))
        })
    }

    pub fn admit_stream(&self, member: &Member, rules: &HttpRules) -> Result<Permit, Refusal> {
        self.with_accounts(member, |own, tenant, _| {
            let marks = [
                own.open.streams.mark(rules.streams_per_member, "streams_per_member")?,
                tenant.streams.mark(rules.streams_per_tenant, "streams_per_tenant")?,
            ];
            Ok(Permit { _marks: marks })
        })
    }

    /// Charges the further messages of a batch to the member's rate.
    pub fn spend(&self, member: &Member, count: usize, rules: &HttpRules) -> Result<(), Refusal> {
        (0..count).try_for_each(|_| self.with_accounts(member, |own, _, _| own.spend(rules)))
    }

    pub fn forget_idle(&self, rules: &Rules) {
        self.0.lock().retain(|name, account| {
            account.members.retain(|_, member| !member.is_as_new());
            rules.tenants.contains_key(name)
        });
    }

    fn with_accounts<T>(
        &self,
        member: &Member,
        work: impl FnOnce(&mut MemberAccount, &mut Open, &Arc<Semaphore>) -> T,
    ) -> T {
        let mut tenants = self.0.lock();
        let TenantAccount { open, turns, members } =
            tenants.entry(member.tenant().to_owned()).or_default();
        work(members.entry(member.user().to_owned()).or_default(), open, turns)
    }
}

impl Default for TenantAccount {
    /// A tenant alone may use every core. Busy tenants have as many threads each, however long
    /// their queues are, so the system shares the cores evenly among them.
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            open: Open::default(),
            turns: Arc::new(Semaphore::new(cores)),
            members: HashMap::new(),
        }
    }
}

impl MemberAccount {
    /// Whether nothing is open and the whole burst is there again.
    fn is_as_new(&self) -> bool {
        let recovery = self.rate.as_ref().map(|(quota, _)| quota.burst_size_replenished_in());
        self.open.requests.count() + self.open.streams.count() == 0
            && self.last_request.map(|moment| moment.elapsed()) >= recovery
    }

    fn spend(&mut self, rules: &HttpRules) -> Result<(), Refusal> {
        let quota = Quota::per_second(rules.requests_per_second).allow_burst(rules.burst);
        self.last_request = Some(Instant::now());
        self.rate.take_if(|(known, _)| *known != quota);
        let (_, rate) = self.rate.get_or_insert_with(|| (quota, RateLimiter::direct(quota)));
        rate.check().map_err(|until| Refusal::Limit {
            limit: "requests_per_second",
            wait: until.wait_time_from(rate.clock().now()),
        })
    }
}

impl Tally {
    fn count(&self) -> usize {
        Arc::strong_count(&self.0) - 1
    }

    fn mark(&mut self, most: NonZeroUsize, limit: &'static str) -> Result<Arc<()>, Refusal> {
        match self.count() < most.get() {
            true => Ok(self.0.clone()),
            false => Err(Refusal::Limit { limit, wait: Duration::ZERO }),
        }
    }
}
