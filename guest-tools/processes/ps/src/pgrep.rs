//! `pgrep` and `pkill`: find or signal processes by name.

use command::sys::{self, Signal};
use command::{Args, Error, OsStrExt, Output, Result};
use gnu_options::Options;
use posix_regex::{Regex, Syntax};

use super::{Process, ids, user_ids};

gnu_options::options! {
    enum Opt, "[OPTION]... [PATTERN]",
        "Find (pgrep) or signal (pkill) the processes whose names match an extended regular expression.\n\n\
         The status is 1 if there are none.";
    Full "-f, --full" "match whole command lines";
    Exact "-x, --exact" "the pattern must match all of it";
    IgnoreCase "-i, --ignore-case" "ignore case";
    Inverse "-v, --inverse" "take those that do not match";
    Newest "-n, --newest" "take only the newest";
    Oldest "-o, --oldest" "take only the oldest";
    Parents "-P, --parent=LIST" "take only children of these";
    Groups "-g, --pgroup=LIST" "take only members of these process groups";
    Sessions "-s, --session=LIST" "take only members of these sessions";
    Users "-u, -U, --euid, --uid=LIST" "take only those of these users";
    Count "-c, --count" "print how many there are";
    Names "-l, --list-name" "pgrep: print names too";
    Lines "-a, --list-full" "pgrep: print command lines too";
    Delimiter "-d, --delimiter=TEXT" "pgrep: put TEXT between them";
    Signal "--signal=SIGNAL" "pkill: send this rather than TERM; also as -SIGNAL";
    Echo "-e, --echo" "pkill: say which were signalled";
}

#[derive(Default)]
struct Search {
    flags: Vec<Opt>,
    delimiter: Option<String>,
    /// The inner `None` is signal 0.
    signal: Option<Option<Signal>>,
    found: Vec<Process>,
}

/// Runs `pgrep`.
pub fn pgrep(args: Args) -> Result<u8> {
    let search = Search::run(args)?;
    let describe = |process: &Process| match process.info.pid {
        pid if search.has(Opt::Lines) => format!("{pid} {}", process.command_line),
        pid if search.has(Opt::Names) => format!("{pid} {}", process.name),
        pid => pid.to_string(),
    };
    if !search.has(Opt::Count) && !search.found.is_empty() {
        let lines: Vec<_> = search.found.iter().map(describe).collect();
        writeln!(Output::stdout(), "{}", lines.join(search.delimiter.as_deref().unwrap_or("\n")))?;
    }
    search.finish()
}

/// Runs `pkill`.
pub fn pkill(mut args: Args) -> Result<u8> {
    let as_signal =
        |arg: &[u8]| posix_process::signal::parse(command::path(arg.strip_prefix(b"-")?).as_os_str()).ok();
    let named = args.iter().enumerate().find_map(|(index, arg)| Some((index, as_signal(arg.as_bytes())?)));
    named.iter().for_each(|(index, _)| drop(args.remove(*index)));
    let mut search = Search::run(args)?;
    let signal = search.signal.or(named.map(|(_, signal)| signal)).unwrap_or(Some(Signal::TERM));
    search.found.retain(|process| sys::process::kill(process.info.pid as i32, signal).is_ok());
    for process in search.found.iter().filter(|_| search.has(Opt::Echo)) {
        writeln!(Output::stdout(), "{} killed (pid {})", process.name, process.info.pid)?;
    }
    search.finish()
}

impl Search {
    fn run(args: Args) -> Result<Self> {
        command::set_failure_status(2);
        let own = sys::process::info(0).map_err(sys::io_error)?;
        let (mut parser, mut search) = (Opt::parser(args), Self::default());
        let (mut all, mut matching, mut has_criteria) = (Process::all(), Process::all(), false);
        while let Some(option) = parser.next_option()? {
            let value = parser.value();
            let list = value.to_string_lossy();
            // In a list of groups or sessions, 0 means this process's.
            let mut restrict = |field: fn(&Process) -> u32, zero: u32| {
                let ids: Vec<_> = ids(&list)?.into_iter().map(|id| if id == 0 { zero } else { id }).collect();
                matching.retain(|process| ids.contains(&field(process)));
                Result::Ok(())
            };
            match option {
                Opt::Parents => restrict(|p| p.info.parent, 0)?,
                Opt::Groups => restrict(|p| p.info.group, own.group)?,
                Opt::Sessions => restrict(|p| p.info.session, own.session)?,
                Opt::Users => {
                    let users = user_ids(&list)?;
                    matching.retain(|process| users.contains(&process.credentials.uid));
                }
                Opt::Delimiter => search.delimiter = Some(list.into()),
                Opt::Signal => search.signal = Some(posix_process::signal::parse(&value)?),
                flag => search.flags.push(flag),
            }
            has_criteria |= matches!(
                option,
                Opt::Parents | Opt::Groups | Opt::Sessions | Opt::Users | Opt::Newest | Opt::Oldest
            );
        }
        match &parser.operands()[..] {
            [] if has_criteria => {}
            [] => return Err(Error::usage("no matching criteria specified")),
            [pattern] => {
                let regex = search.regex(pattern.as_bytes())?;
                matching.retain(|p| {
                    regex.is_match(if search.has(Opt::Full) { &p.command_line } else { &p.name }.as_bytes())
                });
            }
            _ => return Err(Error::usage("only one pattern can be provided")),
        }
        let matches = |process: &Process| matching.iter().any(|other| other.info.pid == process.info.pid);
        all.retain(|process| process.info.pid != own.pid && matches(process) != search.has(Opt::Inverse));
        let start = |process: &Process| (process.info.started, process.info.pid);
        search.found = match () {
            _ if search.has(Opt::Newest) => all.into_iter().max_by_key(start).into_iter().collect(),
            _ if search.has(Opt::Oldest) => all.into_iter().min_by_key(start).into_iter().collect(),
            _ => all,
        };
        Ok(search)
    }

    fn has(&self, flag: Opt) -> bool {
        self.flags.contains(&flag)
    }

    fn regex(&self, pattern: &[u8]) -> Result<Regex> {
        let pattern = if self.has(Opt::Exact) { [b"^(", pattern, b")$"].concat() } else { pattern.into() };
        let options = posix_regex::Options {
            syntax: Syntax::Extended,
            ignore_case: self.has(Opt::IgnoreCase),
            utf8: true,
            ..Default::default()
        };
        Regex::new(&pattern, options).map_err(|error| Error::new(format!("regex error: {error}")))
    }

    fn finish(self) -> Result<u8> {
        if self.has(Opt::Count) {
            writeln!(Output::stdout(), "{}", self.found.len())?;
        }
        Ok(self.found.is_empty().into())
    }
}
