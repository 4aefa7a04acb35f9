//! `sleep`.

use std::time::Duration;

use command::{Args, Result};

gnu_options::options! {
    enum Sleep, "NUMBER[UNIT]...", "Wait for the sum of the times given, in s (the default), m, h or d.";
}

/// Waits.
pub fn sleep(args: Args) -> Result<u8> {
    let times = gnu_options::without_options::<Sleep>(args)?;
    gnu_options::expect_operands(&times, 1, usize::MAX)?;
    let times: Vec<Duration> =
        times.iter().map(|time| gnu_options::float::parse_duration(time)).collect::<Result<_>>()?;
    times.into_iter().for_each(std::thread::sleep);
    Ok(0)
}
