//! `ulimit`. The kernel enforces five limits. The others mean nothing in a sandbox, but scripts set them as a
//! matter of course (`ulimit -c 0`), so the shell remembers their values.

use wentle_sys::Errno;
use wentle_sys::process::{self, Resource, Rlimit};

use super::{show_help, usage};
use crate::{Flow, Outcome, Shell, Text};

const UNLIMITED: u64 = Rlimit::INFINITY;

/// The values given to limits that nothing enforces, by letter.
#[derive(Default)]
pub struct NominalLimits(Vec<(u8, Rlimit)>);

struct Limit {
    letter: u8,
    name: &'static str,
    unit: &'static str,
    source: Source,
}

enum Source {
    Kernel(Resource),
    /// Starts with this soft limit, in the limit's unit, and no hard one.
    Nominal(u64),
}

const fn limit(letter: u8, name: &'static str, unit: &'static str, source: Source) -> Limit {
    Limit { letter, name, unit, source }
}

const LIMITS: [Limit; 17] = [
    limit(b'R', "real-time non-blocking time ", "microseconds", Source::Nominal(UNLIMITED)),
    limit(b'c', "core file size", "blocks", Source::Nominal(0)),
    limit(b'd', "data seg size", "kbytes", Source::Nominal(UNLIMITED)),
    limit(b'e', "scheduling priority", "", Source::Nominal(0)),
    limit(b'f', "file size", "blocks", Source::Kernel(Resource::FileSize)),
    limit(b'i', "pending signals", "", Source::Nominal(UNLIMITED)),
    limit(b'l', "max locked memory", "kbytes", Source::Nominal(UNLIMITED)),
    limit(b'm', "max memory size", "kbytes", Source::Nominal(UNLIMITED)),
    limit(b'n', "open files", "", Source::Kernel(Resource::Descriptors)),
    limit(b'p', "pipe size", "512 bytes", Source::Nominal(8)),
    limit(b'q', "POSIX message queues", "bytes", Source::Nominal(0)),
    limit(b'r', "real-time priority", "", Source::Nominal(0)),
    limit(b's', "stack size", "kbytes", Source::Nominal(2048)),
    limit(b't', "cpu time", "seconds", Source::Kernel(Resource::Cpu)),
    limit(b'u', "max user processes", "", Source::Kernel(Resource::Processes)),
    limit(b'v', "virtual memory", "kbytes", Source::Kernel(Resource::Memory)),
    limit(b'x', "file locks", "", Source::Nominal(UNLIMITED)),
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
        match self.source {
            Source::Kernel(Resource::FileSize) if shell.has(crate::Opt::Posix) => 512,
            Source::Kernel(Resource::FileSize | Resource::Memory) => 1024,
            _ => 1,
        }
    }

    /// Returns the limit, and then changes it if `new` is given.
    fn exchange(&self, shell: &mut Shell, new: Option<Rlimit>) -> Flow<Rlimit> {
        let result = match self.source {
            Source::Kernel(resource) => process::rlimit(resource, new),
            Source::Nominal(soft) => shell.nominal_limits.exchange(self.letter, soft, new),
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

impl NominalLimits {
    fn exchange(&mut self, letter: u8, first_soft: u64, new: Option<Rlimit>) -> Result<Rlimit, Errno> {
        let stored = self.0.iter().find(|(own, _)| *own == letter);
        let old = stored.map_or(Rlimit { soft: first_soft, hard: UNLIMITED }, |&(_, limit)| limit);
        match new {
            Some(new) if new.soft > new.hard || letter == b'p' => return Err(Errno::EINVAL),
            Some(new) if new.hard > old.hard => return Err(Errno::EPERM),
            Some(new) => {
                self.0.retain(|(own, _)| *own != letter);
                self.0.push((letter, new));
            }
            None => {}
        }
        Ok(old)
    }
}
