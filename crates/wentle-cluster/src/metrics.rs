//! What is counted for Prometheus.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub(crate) struct Metrics {
    requests: Family<Labels<2>, Counter>,
    seconds: Histogram,
    pub read_bytes: Counter,
    pub written_bytes: Counter,
    pub takeovers: Counter,
    pub peers: Gauge,
    pub lease_failures: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let (requests, read_bytes, written_bytes, takeovers, peers, lease_failures) = Default::default();
        let seconds = Histogram::new(exponential_buckets(0.002, 2.0, 14));
        Self { requests, seconds, read_bytes, written_bytes, takeovers, peers, lease_failures }
    }

    pub fn count_request(&self, operation: &'static str, outcome: &'static str, time: Duration) {
        self.requests.get_or_create(&[("operation", operation), ("outcome", outcome)]).inc();
        self.seconds.observe(time.as_secs_f64());
    }

    pub fn register(&self, registry: &mut Registry) {
        registry.register("store_requests", "Requests to the object store", self.requests.clone());
        registry.register("store_request_seconds", "Their time, with retries", self.seconds.clone());
        registry.register("store_read_bytes", "Bytes read from the store", self.read_bytes.clone());
        registry.register("store_written_bytes", "Bytes written to the store", self.written_bytes.clone());
        registry.register("takeovers", "Sandboxes taken from dead nodes", self.takeovers.clone());
        registry.register("peers", "Other nodes with a Lease", self.peers.clone());
        registry.register("lease_failures", "Heartbeats that failed", self.lease_failures.clone());
    }
}
