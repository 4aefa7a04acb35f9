//! The `time` keyword.

use std::time::{Duration, Instant};

use shell_syntax::Command;
use wentle_sys::process;

use crate::report::write_stderr;
use crate::{Outcome, Shell};

const DEFAULT_FORMAT: &str = "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS";
const POSIX_FORMAT: &str = "real %2R\nuser %2U\nsys %2S";

/// The CPU time of the shell and its children. The kernel does not tell user from system time.
fn cpu_time() -> Duration {
    Duration::from_nanos(process::info(0).map_or(0, |info| info.cpu + info.children_cpu))
}

impl Shell {
    pub(super) fn time(&mut self, body: &Command, posix: bool) -> Outcome {
        let (start, start_cpu) = (Instant::now(), cpu_time());
        let outcome = self.execute(body);
        let (real, cpu) = (start.elapsed(), cpu_time().saturating_sub(start_cpu));
        let format = if posix { Some(POSIX_FORMAT.into()) } else { self.get_named("TIMEFORMAT") };
        match report(format.as_deref().unwrap_or(DEFAULT_FORMAT.as_bytes()), real, cpu) {
            Ok(report) if report == b"\n" => {}
            Ok(report) => write_stderr(&report),
            Err(letter) => self.warn(&[b"TIMEFORMAT: `", &[letter], b"': invalid format character"]),
        }
        outcome
    }
}

/// Fills in `TIMEFORMAT`, or returns the letter that it should not have.
fn report(format: &[u8], real: Duration, cpu: Duration) -> Result<Vec<u8>, u8> {
    let mut out = Vec::new();
    let mut bytes = format.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        if byte != b'%' || bytes.peek().is_none() || bytes.next_if_eq(&b'%').is_some() {
            out.push(byte);
            continue;
        }
        let precision = bytes.next_if(u8::is_ascii_digit).map_or(3, |digit| usize::from(digit - b'0').min(3));
        let is_long = bytes.next_if_eq(&b'l').is_some();
        let text = match bytes.next().unwrap_or(b' ') {
            b'R' => seconds(real, precision, is_long),
            b'U' => seconds(cpu, precision, is_long),
            b'S' => seconds(Duration::ZERO, precision, is_long),
            b'P' => {
                let hundredths = cpu.as_micros() as u64 * 10_000 / (real.as_micros() as u64).max(1);
                format!("{}.{:02}", hundredths / 100, hundredths % 100)
            }
            other => return Err(other),
        };
        out.extend(text.bytes());
    }
    out.push(b'\n');
    Ok(out)
}

fn seconds(time: Duration, precision: usize, is_long: bool) -> String {
    let fraction = format!(".{:03}", time.subsec_millis());
    let fraction = if precision == 0 { "" } else { &fraction[..=precision] };
    let whole = time.as_secs();
    if is_long { format!("{}m{}{fraction}s", whole / 60, whole % 60) } else { format!("{whole}{fraction}") }
}
