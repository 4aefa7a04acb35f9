//! Sleeping. `std::time` tells the time.

use std::time::Duration;

use crate::{Result, fd};

/// Sleeps. Unlike `std::thread::sleep`, a caught signal ends it early, with `EINTR`.
pub fn sleep(duration: Duration) -> Result<()> {
    fd::wait_readable(&[], Some(duration)).map(drop)
}
