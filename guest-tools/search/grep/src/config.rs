//! The command line.

use std::ffi::{OsStr, OsString};
use std::io::{IsTerminal, Read};

use command::{Args, Context, Error, Input, OsStrExt, Output, Result, locale};
use gnu_options::{Options, Parser, number};
use posix_regex::{Extent, Regex, Syntax, Warning};

use crate::colors::Colors;

gnu_options::options! {
    enum Opt, "[OPTION]... PATTERNS [FILE]...",
    "Print the lines of each FILE that match any of PATTERNS, which holds one pattern per line.\n\n\
     With no FILE, read standard input, or the working directory if recursive.\n\
     The status is 0 if a line was selected, 1 if none was, and 2 after an error.";
    Extended "-E, --extended-regexp" "patterns are extended regular expressions";
    Fixed "-F, --fixed-strings, --fixed-regexp" "patterns are plain text";
    Basic "-G, --basic-regexp" "patterns are basic regular expressions (the default)";
    Perl "-P, --perl-regexp" "patterns are Perl-compatible regular expressions";
    Pattern "-e, --regexp=PATTERNS" "add patterns";
    PatternFile "-f, --file=FILE" "add the patterns in FILE";
    IgnoreCase "-i, -y, --ignore-case" "treat upper and lower case alike";
    HeedCase "--no-ignore-case" "undo -i";
    Words "-w, --word-regexp" "a match must be whole words";
    WholeLines "-x, --line-regexp" "a match must be a whole line";
    NullData "-z, --null-data" "lines end with NUL";
    NoMessages "-s, --no-messages" "keep quiet about unreadable files";
    Invert "-v, --invert-match" "select the lines that do not match";
    MaxCount "-m, --max-count=NUM" "leave a file after NUM selected lines";
    ByteOffset "-b, --byte-offset" "show where each line starts";
    LineNumber "-n, --line-number" "show line numbers";
    LineBuffered "--line-buffered" "write each line at once";
    WithName "-H, --with-filename" "show file names";
    NoName "-h, --no-filename" "do not show file names";
    Label "--label=NAME" "call standard input NAME";
    OnlyMatching "-o, --only-matching" "print each match alone";
    Quiet "-q, --quiet, --silent" "print nothing, and stop at the first match";
    BinaryFiles "--binary-files=TYPE" "treat binary files as: binary, text or without-match";
    Text "-a, --text" "treat binary files as text";
    SkipBinary "-I" "treat binary files as having no match";
    Directories "-d, --directories=ACTION" "what to do with a directory: read, recurse or skip";
    Devices "-D, --devices=ACTION" "what to do with a device or pipe: read or skip";
    Recursive "-r, --recursive" "search directories";
    Dereference "-R, --dereference-recursive" "search directories, following symbolic links";
    Include "--include=GLOB" "search only files that match GLOB";
    Exclude "--exclude=GLOB" "skip files that match GLOB";
    ExcludeFrom "--exclude-from=FILE" "skip files that match a glob in FILE";
    ExcludeDir "--exclude-dir=GLOB" "skip directories that match GLOB";
    ListUnmatched "-L, --files-without-match" "print only the names of files with no selected line";
    ListMatched "-l, --files-with-matches" "print only the names of files with a selected line";
    Count "-c, --count" "print only how many lines each file has selected";
    InitialTab "-T, --initial-tab" "start each line's text at a tab stop";
    NullName "-Z, --null" "put NUL after file names";
    Before "-B, --before-context=NUM" "also print NUM lines before";
    After "-A, --after-context=NUM" "also print NUM lines after";
    Around "-C, --context=NUM" "also print NUM lines before and after";
    Digits "-NUM" "the same as -C NUM";
    Separator "--group-separator=TEXT" "print TEXT between groups of lines";
    NoSeparator "--no-group-separator" "print nothing between groups of lines";
    Color "--color, --colour[=WHEN]" "highlight matches: always, never or auto";
    KeepReturns "-U, --binary" "keep carriage returns, as is always done";
    Version "-V" "show the version";
}

/// What is printed for each file. A later one overrides an earlier one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Report {
    #[default]
    Lines,
    Count,
    /// Its name, if whether it has a selected line equals this.
    Name(bool),
    Nothing,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Binary {
    /// Say that it matches, instead of printing lines.
    #[default]
    Summarise,
    Text,
    Skip,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Directories {
    #[default]
    Read,
    Recurse,
    Skip,
}

/// Globs that include or exclude names. The last one that matches decides.
#[derive(Default)]
pub struct Filter(Vec<(Vec<u8>, bool)>);

impl Filter {
    /// A glob may match all of `name`, or all that follows one of its slashes.
    pub fn admits(&self, name: &[u8]) -> bool {
        let Some(&(_, first_includes)) = self.0.first() else { return true };
        let tails = || [0].into_iter().chain(memchr::memchr_iter(b'/', name).map(|slash| slash + 1));
        let decisive =
            self.0.iter().rfind(|(pattern, _)| tails().any(|at| posix_glob::matches(pattern, &name[at..])));
        decisive.map_or(!first_includes, |(_, includes)| *includes)
    }
}

#[derive(Default)]
pub struct Settings {
    pub invert: bool,
    pub terminator: u8,
    pub utf8: bool,
    pub max_count: u64,
    pub report: Report,
    pub binary: Binary,
    pub no_messages: bool,
    pub directories: Directories,
    pub follow_links: bool,
    /// Whether devices are read; by default, only those that are operands.
    pub read_devices: Option<bool>,
    pub file_filter: Filter,
    pub directory_filter: Filter,
    pub label: Option<Vec<u8>>,
    pub show_names: Option<bool>,
    pub null_after_name: bool,
    pub line_numbers: bool,
    pub byte_offsets: bool,
    pub initial_tab: bool,
    pub only_matching: bool,
    pub before: u64,
    pub after: u64,
    /// Goes between groups of lines, if context was asked for.
    pub separator: Option<Vec<u8>>,
    pub colored: bool,
}

pub struct Config {
    pub regex: Regex,
    pub settings: Settings,
    pub colors: Colors,
    pub operands: Vec<OsString>,
}

/// Options whose meaning depends on others.
#[derive(Default)]
struct Pending {
    /// Each pattern is ended by a newline.
    patterns: Option<Vec<u8>>,
    /// Each file of patterns, and which bytes of them came from it.
    files: Vec<(OsString, std::ops::Range<usize>)>,
    syntax: Option<Syntax>,
    ignore_case: bool,
    extent: Extent,
    before: Option<u64>,
    after: Option<u64>,
    around: Option<u64>,
}

impl Config {
    pub fn parse(args: Args) -> Result<Self> {
        let (utf8, separator) = (locale::is_utf8(), Some(b"--".to_vec()));
        let mut settings =
            Settings { terminator: b'\n', max_count: u64::MAX, utf8, separator, ..Settings::default() };
        let (mut parser, mut pending) = (Opt::parser(args), Pending::default());
        while let Some(option) = parser.next_option()? {
            apply(option, &mut parser, &mut settings, &mut pending)?;
        }
        let mut operands = parser.operands();
        if pending.patterns.is_none() {
            if operands.is_empty() {
                return Err(Error::usage("no pattern given\nUsage: grep [OPTION]... PATTERNS [FILE]..."));
            }
            pending.add_patterns(operands.remove(0).as_bytes());
        }
        let (before, after) = (pending.before.or(pending.around), pending.after.or(pending.around));
        settings.separator.take_if(|_| before.or(after).is_none());
        if settings.report == Report::Lines {
            (settings.before, settings.after) = (before.unwrap_or(0), after.unwrap_or(0));
        }
        // When no line can be selected, GNU does not even open the files.
        let hopeless = pending.patterns.as_deref() == Some(if settings.invert { b"\n" } else { b"" })
            && pending.extent == Extent::Any;
        if (hopeless || settings.max_count == 0) && settings.report != Report::Name(false) {
            return Err(Error::silent(1));
        }
        let colors =
            if settings.colored { Colors::from_environment(settings.invert) } else { Colors::default() };
        Ok(Self { regex: pending.compile(utf8)?, settings, colors, operands })
    }
}

impl Pending {
    fn add_patterns(&mut self, lines: &[u8]) {
        self.patterns.get_or_insert_default().extend(lines.iter().chain(b"\n"));
    }

    fn add_file(&mut self, name: OsString) -> Result<()> {
        let (lines, text) = (read_file(&name)?, self.patterns.get_or_insert_default());
        let start = text.len();
        text.extend(lines.iter().chain(lines.last().filter(|&&last| last != b'\n').and(Some(&b'\n'))));
        self.files.push((name, start..text.len()));
        Ok(())
    }

    fn choose_syntax(&mut self, syntax: Syntax) -> Result<()> {
        match self.syntax.replace(syntax) {
            Some(earlier) if earlier != syntax => Err(Error::new("conflicting matchers specified")),
            _ => Ok(()),
        }
    }

    fn compile(self, utf8: bool) -> Result<Regex> {
        let text = self.patterns.unwrap_or_default();
        let mut patterns: Vec<_> = text.split(|&byte| byte == b'\n').collect();
        patterns.pop();
        let Self { ignore_case, extent, .. } = self;
        let syntax = self.syntax.unwrap_or(Syntax::Basic);
        let options =
            posix_regex::Options { syntax, ignore_case, utf8, extent, tolerant: true, multi_line: None };
        let regex = Regex::any_of(&patterns, options).map_err(|error| {
            let (mut start, mut is_explained) = (0, false);
            for pattern in &patterns {
                if let Err(error) = Regex::new(pattern, options) {
                    let file = self.files.iter().find(|(_, range)| range.contains(&start));
                    let place = file.map(|(name, range)| {
                        format!(
                            "{}:{}: ",
                            name.display(),
                            text[range.start..start].split(|&byte| byte == b'\n').count()
                        )
                    });
                    command::warn(format_args!("{}{error}", place.unwrap_or_default()));
                    is_explained = true;
                }
                start += pattern.len() + 1;
            }
            Error::new(if is_explained { String::new() } else { error.to_string() })
        })?;
        for warning in regex.warnings() {
            match warning {
                Warning::BareClass => return Err(Error::new(warning.to_string())),
                Warning::RepeatAtStart(_) => command::warn(format_args!("warning: {warning}")),
            }
        }
        Ok(regex)
    }
}

fn apply(
    option: Opt,
    parser: &mut Parser<Opt>,
    settings: &mut Settings,
    pending: &mut Pending,
) -> Result<()> {
    match option {
        Opt::Extended => pending.choose_syntax(Syntax::Extended)?,
        Opt::Fixed => pending.choose_syntax(Syntax::Fixed)?,
        Opt::Basic => pending.choose_syntax(Syntax::Basic)?,
        Opt::Perl => pending.choose_syntax(Syntax::Perl)?,
        Opt::Pattern => pending.add_patterns(&parser.bytes()),
        Opt::PatternFile => pending.add_file(parser.value())?,
        Opt::IgnoreCase | Opt::HeedCase => pending.ignore_case = option == Opt::IgnoreCase,
        Opt::Words if pending.extent == Extent::Whole => {}
        Opt::Words => pending.extent = Extent::Words,
        Opt::WholeLines => pending.extent = Extent::Whole,
        Opt::NullData => settings.terminator = 0,
        Opt::NoMessages => settings.no_messages = true,
        Opt::Invert => settings.invert = true,
        Opt::MaxCount => {
            let count = match &parser.bytes()[..] {
                [b'-', digits @ ..] => number::saturate(number::parse_count(digits)).map(|_| u64::MAX),
                digits => number::saturate(number::parse_count(digits)),
            };
            settings.max_count = count.ok_or_else(|| Error::new("invalid max count"))?;
        }
        Opt::ByteOffset => settings.byte_offsets = true,
        Opt::LineNumber => settings.line_numbers = true,
        Opt::LineBuffered => Output::stdout().set_line_buffered(),
        Opt::WithName | Opt::NoName => settings.show_names = Some(option == Opt::WithName),
        Opt::Label => settings.label = Some(parser.bytes()),
        Opt::OnlyMatching => settings.only_matching = true,
        Opt::Quiet => settings.report = Report::Nothing,
        Opt::Count => settings.report = settings.report.max(Report::Count),
        Opt::ListMatched | Opt::ListUnmatched if settings.report == Report::Nothing => {}
        Opt::ListMatched | Opt::ListUnmatched => settings.report = Report::Name(option == Opt::ListMatched),
        Opt::BinaryFiles => {
            settings.binary = match &parser.bytes()[..] {
                b"binary" => Binary::Summarise,
                b"text" => Binary::Text,
                b"without-match" => Binary::Skip,
                _ => return Err(Error::new("unknown binary-files type")),
            }
        }
        Opt::Text => settings.binary = Binary::Text,
        Opt::SkipBinary => settings.binary = Binary::Skip,
        Opt::Directories => {
            let choices =
                [("read", Directories::Read), ("recurse", Directories::Recurse), ("skip", Directories::Skip)];
            settings.directories = gnu_options::choose("--directories", &parser.value(), &choices)?;
        }
        Opt::Devices => {
            let action =
                gnu_options::choose("--devices", &parser.value(), &[("read", true), ("skip", false)]);
            settings.read_devices = Some(action.map_err(|_| Error::new("unknown devices method"))?);
        }
        Opt::Recursive | Opt::Dereference => {
            settings.directories = Directories::Recurse;
            settings.follow_links |= option == Opt::Dereference;
        }
        Opt::Include | Opt::Exclude => settings.file_filter.0.push((parser.bytes(), option == Opt::Include)),
        Opt::ExcludeFrom => {
            let globs = read_file(&parser.value())?;
            let globs = globs
                .split(|&byte| byte == b'\n')
                .map(<[u8]>::trim_ascii_end)
                .filter(|glob| !glob.is_empty());
            settings.file_filter.0.extend(globs.map(|glob| (glob.to_vec(), false)));
        }
        Opt::ExcludeDir => {
            let mut glob = parser.bytes();
            while glob.len() > 1 && glob.pop_if(|last| *last == b'/').is_some() {}
            settings.directory_filter.0.push((glob, false));
        }
        Opt::InitialTab => settings.initial_tab = true,
        Opt::NullName => settings.null_after_name = true,
        Opt::Before => pending.before = Some(context_length(&parser.value())?),
        Opt::After => pending.after = Some(context_length(&parser.value())?),
        Opt::Around | Opt::Digits => pending.around = Some(context_length(&parser.value())?),
        Opt::Separator | Opt::NoSeparator => {
            settings.separator = (option == Opt::Separator).then(|| parser.bytes());
        }
        Opt::Color => settings.colored = wants_color(&parser.optional_value().unwrap_or("auto".into()))?,
        Opt::KeepReturns => {}
        Opt::Version => return Err(gnu_options::print_version()),
    }
    Ok(())
}

fn read_file(name: &OsStr) -> Result<Vec<u8>> {
    let mut contents = Vec::new();
    Input::open(name).and_then(|mut file| file.read_to_end(&mut contents)).context(|| name.display())?;
    Ok(contents)
}

fn context_length(text: &OsStr) -> Result<u64> {
    number::saturate(number::parse_count(text.as_bytes()))
        .ok_or_else(|| Error::new(format!("{}: invalid context length argument", text.display())))
}

fn wants_color(when: &OsStr) -> Result<bool> {
    match &when.as_bytes().to_ascii_lowercase()[..] {
        b"always" | b"yes" | b"force" => Ok(true),
        b"never" | b"no" | b"none" => Ok(false),
        b"auto" | b"tty" | b"if-tty" => {
            Ok(std::io::stdout().is_terminal() && std::env::var_os("TERM").is_some_and(|term| term != "dumb"))
        }
        _ => Err(Error::usage(format!("invalid argument {} for --color", command::quote::text(when)))),
    }
}
