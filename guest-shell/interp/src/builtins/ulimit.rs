//! `ulimit`. The kernel keeps the limits, and enforces five of them.

use wentle_sys::Errno;
use wentle_sys::process::{self, Resource, Rlimit};

use super::{show_help, usage};
use crate::{Flow, Outcome, Shell, Text};

const UNLIMITED: u64 = Rlimit::INFINITY;

/// The size of an atomic write to a pipe, in blocks of 512 bytes.
const PIPE_SIZE: Rlimit = Rlimit { soft: 8, hard: 8 };

struct Limit {
    letter: u8,
    name: &'static str,
    unit: &'static str,
    /// `None` for the pipe size, which is a constant.
    resource: Option<Resource>,
}

const fn limit(letter: u8, name: &'static str, unit: &'static str, resource: Resource) -> Limit {
    Limit { letter, name, unit, resource: Some(resource) }
}

const LIMITS: [Limit; 17] = [
    limit(b'R', "real-time non-blocking time ", "microseconds", Resource::RealTimeCpu),
    limit(b'c', "core file size", "blocks", Resource::CoreSize),
    limit(b'd', "data seg size", "kbytes", Resource::Data),
    limit(b'e', "scheduling priority", "", Resource::Nice),
    limit(b'f', "file size", "blocks", Resource::FileSize),
    limit(b'i', "pending signals", "", Resource::PendingSignals),
    limit(b'l', "max locked memory", "kbytes", Resource::LockedMemory),
    limit(b'm', "max memory size", "kbytes", Resource::ResidentSet),
    limit(b'n', "open files", "", Resource::Descriptors),
    Limit { letter: b'p', name: "pipe size", unit: "512 bytes", resource: None },
    limit(b'q', "POSIX message queues", "bytes", Resource::MessageQueues),
    limit(b'r', "real-time priority", "", Resource::RealTimePriority),
    limit(b's', "stack size", "kbytes", Resource::Stack),
    limit(b't', "cpu time", "seconds", Resource::Cpu),
    limit(b'u', "max user processes", "", Resource::Processes),
    limit(b'v', "virtual memory", "kbytes", Resource::Memory),
    limit(b'x', "file locks", "", Resource::FileLocks),
];

/// Shows or sets limits. Each letter may be followed by a new value.
pub fn ulimit(shell: &mut Shell, mut args: &[Text]) -> Outcome {
    let (mut soft, mut hard, mut all) = (false, false, false);
    let mut requests: Vec<(&Limit, Option<&[u8]>)> = Vec::new();
    while let Some(arg) = args.split_off_first() {
        let mut letters = match &**arg {
            b"--" => break,
            b"--help" => return Err(show_help(shell)),
            [b'-', letters @ ..] if !letters.is_empty() => letters,
            _ => {
                args = std::slice::from_ref(arg);
                break;
            }
        };
        while let Some(&letter) = letters.split_off_first() {
            match (letter, find(letter)) {
                (b'S', _) => soft = true,
                (b'H', _) => hard = true,
                (b'a', _) => all = true,
                (_, Some(limit)) if !letters.is_empty() => {
                    requests.push((limit, Some(std::mem::take(&mut letters))))
                }
                (_, Some(limit)) => {
                    let has_value = args.first().is_some_and(|next| !next.starts_with(b"-"));
                    requests.push((
                        limit,
                        has_value.then(|| args.split_off_first()).flatten().map(|value| &**value),
                    ));
                }
                (_, None) => {
                    shell.error(&[b"-", &[letter], b": invalid option"]);
                    return Err(usage(shell));
                }
            }
        }
    }
    if requests.is_empty() {
        requests.extend(find(b'f').map(|limit| (limit, None)));
    }
    if let (Some((_, value @ None)), Some(operand)) = (requests.last_mut(), args.first()) {
        *value = Some(operand);
    }
    if all {
        requests = LIMITS.iter().map(|limit| (limit, None)).collect();
    }
    for &(limit, value) in &requests {
        match value {
            Some(value) => limit.set(shell, value, soft || !hard, hard || !soft)?,
            None => limit.show(shell, hard && !soft, requests.len() > 1)?,
        }
    }
    Ok(0)
}

fn find(letter: u8) -> Option<&'static Limit> {
    LIMITS.iter().find(|limit| limit.letter == letter)
}

impl Limit {
    /// How many of the kernel's units make one of the limit's.
    fn scale(&self, shell: &Shell) -> u64 {
        match self.unit {
            "blocks" if shell.has(crate::Opt::Posix) => 512,
            "blocks" | "kbytes" => 1024,
            _ => 1,
        }
    }

    /// Returns the limit, and then changes it if `new` is given.
    fn exchange(&self, shell: &mut Shell, new: Option<Rlimit>) -> Flow<Rlimit> {
        let result = match self.resource {
            Some(resource) => process::rlimit(resource, new),
            None => new.map_or(Ok(PIPE_SIZE), |_| Err(Errno::EINVAL)),
        };
        let action = if new.is_some() { ": cannot modify limit" } else { ": cannot get limit" };
        result.map_err(|errno| shell.fail_errno([self.name.trim_end(), action].concat().as_bytes(), errno))
    }

    fn show(&self, shell: &mut Shell, hard: bool, labelled: bool) -> Flow {
        let current = self.exchange(shell, None)?;
        if labelled {
            let comma = if self.unit.is_empty() { "" } else { ", " };
            let hint = format!("({}{comma}-{}) ", self.unit, char::from(self.letter));
            shell.print(&[format!("{:<20} {hint:>20}", self.name).as_bytes()]);
        }
        match if hard { current.hard } else { current.soft } {
            UNLIMITED => shell.print(&[b"unlimited\n"]),
            value => shell.print(&[(value / self.scale(shell)).to_string().as_bytes(), b"\n"]),
        }
        Ok(())
    }

    fn set(&self, shell: &mut Shell, text: &[u8], soft: bool, hard: bool) -> Flow {
        let current = self.exchange(shell, None)?;
        let value = match text {
            b"unlimited" => UNLIMITED,
            b"hard" => current.hard,
            b"soft" => current.soft,
            _ if !text.iter().all(u8::is_ascii_digit) => return Err(shell.fail(&[text, b": invalid number"])),
            _ => {
                let number = str::from_utf8(text).ok().and_then(|digits| digits.parse::<u64>().ok());
                let scaled = number.and_then(|number| number.checked_mul(self.scale(shell)));
                scaled.ok_or_else(|| shell.fail(&[text, b": limit out of range"]))?
            }
        };
        let new = Rlimit {
            soft: if soft { value } else { current.soft },
            hard: if hard { value } else { current.hard },
        };
        self.exchange(shell, Some(new)).map(drop)
    }
}
