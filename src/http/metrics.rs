//! Counts and times in Prometheus's text format. No label comes from a request or from the rules,
//! so none names a person, a tenant or a document.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use axum::http::StatusCode;
use parking_lot::Mutex;

/// The upper bounds of the histogram's buckets, in seconds.
const BUCKETS: [f64; 10] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0, 20.0];

#[derive(Default)]
pub struct Metrics(Mutex<Counts>);

#[derive(Clone, Default)]
struct Counts {
    requests: BTreeMap<(&'static str, u16), u64>,
    durations: BTreeMap<&'static str, Histogram>,
    searches: u64,
    weak_searches: u64,
}

#[derive(Clone, Default)]
struct Histogram {
    at_most: [u64; BUCKETS.len()],
    count: u64,
    seconds: f64,
}

/// The server's state at one moment.
pub struct Health {
    pub is_ready: bool,
    pub has_broken_rules: bool,
}

pub struct Exposition(Counts, Health);

impl Metrics {
    pub fn count_request(&self, route: &'static str, status: StatusCode, duration: Duration) {
        let (mut counts, seconds) = (self.0.lock(), duration.as_secs_f64());
        *counts.requests.entry((route, status.as_u16())).or_default() += 1;
        let histogram = counts.durations.entry(route).or_default();
        for (count, bound) in histogram.at_most.iter_mut().zip(BUCKETS) {
            *count += u64::from(seconds <= bound);
        }
        histogram.count += 1;
        histogram.seconds += seconds;
    }

    pub fn count_search(&self, is_weak: bool) {
        let mut counts = self.0.lock();
        counts.searches += 1;
        counts.weak_searches += u64::from(is_weak);
    }

    pub fn exposition(&self, health: Health) -> Exposition {
        Exposition(self.0.lock().clone(), health)
    }
}

impl Display for Exposition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(Counts { requests, durations, searches, weak_searches }, health) = self;
        let (ready, broken) = (health.is_ready.into(), health.has_broken_rules.into());
        for (name, kind, help, value) in [
            ("ready", "gauge", "1 while the index is up to date.", ready),
            ("rules_broken", "gauge", "1 while pressmark.toml is refused.", broken),
            ("searches_total", "counter", "Searches answered.", *searches),
            ("weak_searches_total", "counter", "Searches with no good match.", *weak_searches),
        ] {
            let name = declare(f, name, kind, help)?;
            writeln!(f, "{name} {value}")?;
        }
        let name = declare(f, "http_requests_total", "counter", "Requests answered.")?;
        for ((route, status), count) in requests {
            writeln!(f, r#"{name}{{route="{route}",status="{status}"}} {count}"#)?;
        }
        let help = "Time until an answer begins.";
        let name = declare(f, "http_request_duration_seconds", "histogram", help)?;
        for (route, Histogram { at_most, count, seconds }) in durations {
            for (bound, count) in BUCKETS.iter().zip(at_most) {
                writeln!(f, r#"{name}_bucket{{route="{route}",le="{bound}"}} {count}"#)?;
            }
            writeln!(f, r#"{name}_bucket{{route="{route}",le="+Inf"}} {count}"#)?;
            writeln!(f, r#"{name}_sum{{route="{route}"}} {seconds}"#)?;
            writeln!(f, r#"{name}_count{{route="{route}"}} {count}"#)?;
        }
        Ok(())
    }
}

/// Returns the metric's full name.
fn declare(
    f: &mut Formatter<'_>,
    name: &str,
    kind: &str,
    help: &str,
) -> Result<String, fmt::Error> {
    let name = format!("pressmark_{name}");
    writeln!(f, "# HELP {name} {help}\n# TYPE {name} {kind}").map(|()| name)
}
