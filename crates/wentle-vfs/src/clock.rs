//! The time that files are stamped with.

use std::time::{SystemTime, UNIX_EPOCH};

use wentle_abi::fs::Timestamp;

pub(crate) const NANOS_PER_SECOND: i64 = 1_000_000_000;

pub(crate) fn now() -> Timestamp {
    let elapsed = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    Timestamp { seconds: elapsed.as_secs() as i64, nanos: elapsed.subsec_nanos().into() }
}
