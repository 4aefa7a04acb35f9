//! `du`.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use command::{Args, Context, Error, OsStrExt, Output, Result, quote};
use gnu_options::{Options, choose, number};

use crate::shared::file::{self, Failed, Identity, identity};
use crate::shared::size::Scale;
use crate::shared::walk::Follow;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...", "Print how much room each FILE takes, and each directory within.";
    Null "-0, --null" "end each line with NUL";
    All "-a, --all" "print files as well as directories";
    Apparent "--apparent-size" "count lengths rather than the room taken";
    BlockSize "-B, --block-size=SIZE" "count in units of SIZE";
    Bytes "-b, --bytes" "the same as --apparent-size -B1";
    Total "-c, --total" "add a line for the total";
    FollowOperands "-D, -H, --dereference-args" "follow the symbolic links among the FILEs";
    Depth "-d, --max-depth=N" "print nothing more than N levels down";
    List "--files0-from=LIST" "measure the files whose NUL-terminated names are in LIST";
    Human "-h, --human-readable" "print sizes such as 1.5K and 23M";
    Inodes "--inodes" "count files rather than bytes";
    Kibibytes "-k" "the same as -B1K";
    FollowAll "-L, --dereference" "follow all symbolic links";
    CountLinks "-l, --count-links" "count a file once for each of its hard links";
    Mebibytes "-m" "the same as -B1M";
    FollowNone "-P, --no-dereference" "follow no symbolic links, as is the default";
    Separate "-S, --separate-dirs" "leave subdirectories out of a directory's size";
    Si "--si" "as -h, in powers of 1000";
    Summarize "-s, --summarize" "the same as -d0";
    Threshold "-t, --threshold=SIZE" "print only what is this large, or if negative this small";
    Time "--time[=WHICH]" "print the latest mtime within, or atime or ctime";
    TimeStyle "--time-style=STYLE" "full-iso, long-iso, iso or +FORMAT";
    ExcludeFrom "-X, --exclude-from=FILE" "skip what matches a pattern in FILE";
    Exclude "--exclude=PATTERN" "skip what matches PATTERN";
    OneFileSystem "-x, --one-file-system" "do not go into other file systems";
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Measure {
    #[default]
    Room,
    Length,
    Inodes,
}

#[derive(Clone, Copy, PartialEq)]
enum Time {
    Modified,
    Accessed,
    Changed,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    amount: u64,
    latest: (i64, i64),
}

impl Usage {
    fn add(&mut self, other: Self) {
        *self =
            Self { amount: self.amount.saturating_add(other.amount), latest: self.latest.max(other.latest) };
    }
}

#[derive(Default)]
struct Counter {
    measure: Measure,
    follow: Follow,
    all: bool,
    separate: bool,
    count_links: bool,
    one_file_system: bool,
    max_depth: Option<u64>,
    /// The least size that is printed, or negated the greatest.
    threshold: i128,
    excluded: Vec<Vec<u8>>,
    time: Option<Time>,
    seen: HashSet<Identity>,
    /// The directories being measured, outermost first.
    open: Vec<Identity>,
    status: u8,
}

struct Printer {
    scale: Scale,
    time_format: String,
    end: u8,
}

/// Measures the room that files take.
pub fn du(args: Args) -> Result<u8> {
    let (mut parser, mut counter) = (Opt::parser(args), Counter::default());
    let mut printer =
        Printer { scale: Scale::from_environment("DU_BLOCK_SIZE"), time_format: "%F %R".into(), end: b'\n' };
    let (mut list, mut with_total, mut summarize) = (None, false, false);
    let mut inodes = false;
    while let Some(option) = parser.next_option()? {
        let value = parser.optional_value();
        let text = value.as_deref().unwrap_or_default();
        match option {
            Opt::Null => printer.end = 0,
            Opt::All => counter.all = true,
            Opt::Apparent => counter.measure = Measure::Length,
            Opt::BlockSize => printer.scale = Scale::parse(text)?,
            Opt::Bytes => (counter.measure, printer.scale) = (Measure::Length, Scale::blocks(1)),
            Opt::Total => with_total = true,
            Opt::FollowOperands => counter.follow = Follow::Operands,
            Opt::Depth => {
                let invalid = |_| Error::usage(format!("invalid maximum depth {}", quote::text(text)));
                counter.max_depth = Some(number::parse_count(text.as_bytes()).map_err(invalid)?);
            }
            Opt::List => list = value,
            Opt::Human => printer.scale = Scale::Human(1024),
            Opt::Inodes => inodes = true,
            Opt::Kibibytes => printer.scale = Scale::blocks(1 << 10),
            Opt::FollowAll => counter.follow = Follow::Always,
            Opt::CountLinks => counter.count_links = true,
            Opt::Mebibytes => printer.scale = Scale::blocks(1 << 20),
            Opt::FollowNone => counter.follow = Follow::Never,
            Opt::Separate => counter.separate = true,
            Opt::Si => printer.scale = Scale::Human(1000),
            Opt::Summarize => summarize = true,
            Opt::Threshold => counter.threshold = parse_threshold(text)?,
            Opt::Time => {
                counter.time =
                    Some(value.map_or(Ok(Time::Modified), |which| choose("--time", &which, &TIMES))?)
            }
            Opt::TimeStyle => printer.time_format = parse_time_style(text)?,
            Opt::ExcludeFrom => {
                counter
                    .excluded
                    .extend(std::fs::read(text).on(text)?.split(|&byte| byte == b'\n').map(Vec::from));
            }
            Opt::Exclude => counter.excluded.push(text.as_bytes().to_vec()),
            Opt::OneFileSystem => counter.one_file_system = true,
        }
    }
    if summarize && counter.all {
        return Err(Error::usage("cannot both summarize and show all entries"));
    } else if summarize && let Some(depth @ 1..) = counter.max_depth.replace(0) {
        return Err(Error::usage(format!("warning: summarizing conflicts with --max-depth={depth}")));
    }
    if inodes && std::mem::replace(&mut counter.measure, Measure::Inodes) == Measure::Length {
        command::warn("warning: options --apparent-size and -b are ineffective with --inodes");
    }
    if inodes && matches!(printer.scale, Scale::Blocks(..)) {
        printer.scale = Scale::blocks(1);
    }
    let paths = match (list, parser.operands()) {
        (Some(list), paths) => posix_fs::names::read_list(&list, &paths)?,
        (None, paths) if paths.is_empty() => vec![Ok(".".into())],
        (None, paths) => paths.into_iter().map(Ok).collect(),
    };
    let mut total = Usage::default();
    for path in paths {
        match path {
            Ok(path) => total.add(counter.visit(path.as_ref(), &printer)?.0),
            Err(error) => {
                error.report();
                counter.status = 1;
            }
        }
    }
    if with_total {
        printer.print(total, counter.time, b"total")?;
    }
    Ok(counter.status)
}

const TIMES: [(&str, Time); 5] = [
    ("atime", Time::Accessed),
    ("access", Time::Accessed),
    ("use", Time::Accessed),
    ("ctime", Time::Changed),
    ("status", Time::Changed),
];

fn parse_threshold(text: &OsStr) -> Result<i128> {
    let (sign, size) = text.as_bytes().strip_prefix(b"-").map_or((1, text.as_bytes()), |size| (-1, size));
    let invalid = |_| Error::new(format!("invalid --threshold argument {}", quote::always(text)));
    Ok(sign * i128::from(number::parse_size(size).map_err(invalid)?))
}

fn parse_time_style(text: &OsStr) -> Result<String> {
    match text.to_string_lossy().strip_prefix('+') {
        Some(format) => Ok(format.into()),
        None => {
            choose("time style", text, &[("full-iso", file::FULL_TIME), ("long-iso", "%F %R"), ("iso", "%F")])
                .map(String::from)
        }
    }
}

impl Counter {
    /// A pattern may match the whole path, or its last components.
    fn is_excluded(&self, path: &[u8]) -> bool {
        let mut tails = (0..path.len()).filter(|&at| at == 0 || path[at - 1] == b'/').map(|at| &path[at..]);
        !self.excluded.is_empty()
            && tails.any(|tail| self.excluded.iter().any(|pattern| posix_glob::matches(pattern, tail)))
    }

    fn or_report<T>(&mut self, result: Result<T>) -> Option<T> {
        self.status |= u8::from(result.is_err());
        result.inspect_err(Error::report).ok()
    }

    /// Prints and returns a tree's usage, and whether it is a directory. Fails only if printing does.
    fn visit(&mut self, path: &Path, printer: &Printer) -> Result<(Usage, bool)> {
        let (depth, nothing) = (self.open.len(), Ok((Usage::default(), false)));
        if self.is_excluded(file::bytes(path)) {
            return nothing;
        }
        let found = file::metadata(path, self.follow.applies_at(depth)).failed("cannot access", path);
        let Some(metadata) = self.or_report(found) else { return nothing };
        let is_foreign = self.one_file_system && self.open.first().is_some_and(|top| top.0 != metadata.dev());
        let is_repeat = if self.count_links {
            self.open.contains(&identity(&metadata))
        } else {
            !self.seen.insert(identity(&metadata))
        };
        if is_foreign || is_repeat {
            return nothing;
        }
        let amount = match self.measure {
            Measure::Room => metadata.blocks() * 512,
            Measure::Length => metadata.len(),
            Measure::Inodes => 1,
        };
        let latest = match self.time {
            Some(Time::Accessed) => (metadata.atime(), metadata.atime_nsec()),
            Some(Time::Changed) => (metadata.ctime(), metadata.ctime_nsec()),
            _ => (metadata.mtime(), metadata.mtime_nsec()),
        };
        let (mut whole, mut shown) = (Usage { amount, latest }, Usage { amount, latest });
        if metadata.is_dir() {
            self.open.push(identity(&metadata));
            for name in
                self.or_report(file::entries(path).failed("cannot read directory", path)).unwrap_or_default()
            {
                let (usage, is_directory) = self.visit(&path.join(name), printer)?;
                whole.add(usage);
                if !(self.separate && is_directory) {
                    shown.add(usage);
                }
            }
            self.open.pop();
        }
        let size = i128::from(shown.amount);
        let passes = if self.threshold < 0 { size <= -self.threshold } else { size >= self.threshold };
        if passes
            && (metadata.is_dir() || self.all || depth == 0)
            && self.max_depth.is_none_or(|max| depth as u64 <= max)
        {
            printer.print(shown, self.time, file::bytes(path))?;
        }
        Ok((whole, metadata.is_dir()))
    }
}

impl Printer {
    fn print(&self, usage: Usage, time: Option<Time>, name: &[u8]) -> Result<()> {
        let mut out = Output::stdout();
        out.put_record(self.scale.show(usage.amount).as_bytes(), b'\t')?;
        if time.is_some() {
            if jiff::Timestamp::from_second(usage.latest.0).is_err() {
                command::warn(format_args!("time '{}' is out of range", usage.latest.0));
            }
            out.put_record(file::format_time(usage.latest, &self.time_format).as_bytes(), b'\t')?;
        }
        out.put_record(name, self.end)
    }
}
