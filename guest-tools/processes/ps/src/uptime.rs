//! `uptime`.

use command::{Args, Error, Output, Result};
use gnu_options::Options;
use jiff::{SignedDuration, Zoned};

use crate::read_proc;

gnu_options::options! {
    enum Opt, "[OPTION]...", "Print how long the sandbox has existed, and how busy it is.";
    Pretty "-p, --pretty" "print only how long, in words";
    Since "-s, --since" "print only when it was made";
}

/// Reports the sandbox's age.
pub fn uptime(args: Args) -> Result<u8> {
    let (mut parser, mut form) = (Opt::parser(args), None);
    while let Some(option) = parser.next_option()? {
        form = Some(option);
    }
    gnu_options::expect_operands(&parser.operands(), 0, 0)?;
    writeln!(Output::stdout(), "{}", line(form)?).map(|()| 0)
}

/// The time, the sandbox's age and its load.
pub fn summary() -> Result<String> {
    line(None)
}

fn line(form: Option<Opt>) -> Result<String> {
    let seconds = read_proc("uptime")?.split('.').next().and_then(|seconds| seconds.parse::<u32>().ok());
    let (seconds, now) = (seconds.ok_or_else(|| Error::new("/proc/uptime has no time"))?, Zoned::now());
    let (days, hours, minutes) = (seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60);
    let count = |(count, unit): (u32, &str)| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
    Ok(match form {
        Some(Opt::Since) => {
            now.saturating_sub(SignedDuration::from_secs(seconds.into())).strftime("%F %T").to_string()
        }
        Some(Opt::Pretty) => {
            let parts = [(days / 7, "week"), (days % 7, "day"), (hours, "hour"), (minutes, "minute")];
            let parts = Vec::from_iter(parts.into_iter().filter(|(count, _)| *count > 0).map(count));
            format!("up {}", if parts.is_empty() { "0 minutes".into() } else { parts.join(", ") })
        }
        None => {
            let days = if days > 0 { count((days, "day")) + ", " } else { String::new() };
            let rest = if hours > 0 { format!("{hours:2}:{minutes:02}") } else { format!("{minutes} min") };
            let load = read_proc("loadavg")?.split(' ').take(3).collect::<Vec<_>>().join(", ");
            format!(" {} up {days}{rest},  0 user,  load average: {load}", now.strftime("%T"))
        }
    })
}
