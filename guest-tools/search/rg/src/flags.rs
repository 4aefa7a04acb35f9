//! The command line.

use std::ffi::{OsStr, OsString};
use std::io::Read;

use command::{Args, Context, Error, Input, OsStrExt, Output, Result};
use gnu_options::{Options, number};
use posix_regex::Extent;

use crate::failure;
use crate::settings::{Case, Dialect, Layout, Mode, Settings, SortKey, TypeChange};

gnu_options::options! {
    enum Opt, "[OPTION]... PATTERN [PATH]...\n[OPTION]... {-e PATTERN | -f FILE}... [PATH]...\n--files [PATH]...",
    "Search each PATH, recursively, for lines that match a regular expression in Rust's syntax.\n\
     Hidden files, binary files and what .gitignore, .ignore and .rgignore name are skipped.\n\n\
     With no PATH, search standard input if it is a pipe or a file, and otherwise the working directory.\n\
     RIPGREP_CONFIG_PATH may name a file of arguments, one to a line.\n\
     The status is 0 if something matched, 1 if nothing did, and 2 after an error.";
    Pattern "-e, --regexp=PATTERN" "add a pattern";
    PatternFile "-f, --file=FILE" "add the patterns in FILE";
    Fixed "-F, --fixed-strings" "patterns are plain text";
    NotFixed "--no-fixed-strings" "";
    IgnoreCase "-i, --ignore-case" "treat upper and lower case alike";
    SmartCase "-S, --smart-case" "likewise, unless a pattern has a capital";
    HeedCase "-s, --case-sensitive" "undo -i and -S";
    Words "-w, --word-regexp" "a match must be whole words";
    WholeLines "-x, --line-regexp" "a match must be a whole line";
    Invert "-v, --invert-match" "select the lines that do not match";
    NoInvert "--no-invert-match" "";
    Multiline "-U, --multiline" "let a match span lines";
    NoMultiline "--no-multiline" "";
    DotAll "--multiline-dotall" "with -U, let . match a newline";
    NoDotAll "--no-multiline-dotall" "";
    Perl "-P, --pcre2" "use Perl's syntax, with look-around and back-references";
    NoPerl "--no-pcre2, --no-auto-hybrid-regex" "";
    Hybrid "--auto-hybrid-regex" "";
    Engine "--engine=NAME" "choose the syntax: default, pcre2 or auto";
    NoUnicode "--no-unicode, --no-pcre2-unicode" "match bytes, and know only ASCII classes";
    Unicode "--unicode, --pcre2-unicode" "";
    Crlf "--crlf" "lines may end with CR LF";
    NoCrlf "--no-crlf" "";
    NullData "--null-data" "lines end with NUL";
    SizeLimit "--regex-size-limit=SIZE" "bound the compiled pattern";
    CacheLimit "--dfa-size-limit=SIZE" "bound the automaton's cache";
    MaxCount "-m, --max-count=NUM" "leave a file after NUM matching lines";
    StopOnNonmatch "--stop-on-nonmatch" "leave a file where a run of matching lines ends";
    Text "-a, --text" "treat binary files as text";
    NoText "--no-text" "";
    Binary "--binary" "search binary files, and say if they match";
    NoBinary "--no-binary" "";
    Encoding "-E, --encoding=NAME" "decode files from this encoding; or auto, or none";
    NoEncoding "--no-encoding" "";
    Decompress "-z, --search-zip" "search inside compressed files";
    NoDecompress "--no-search-zip" "";
    Preprocessor "--pre=COMMAND" "search what COMMAND prints for each file";
    NoPreprocessor "--no-pre" "";
    PreprocessorGlob "--pre-glob=GLOB" "apply --pre only to these files";
    Glob "-g, --glob=GLOB" "search only files that match; with a leading !, skip them";
    CaselessGlob "--iglob=GLOB" "likewise, ignoring case";
    CaselessGlobs "--glob-case-insensitive" "make every -g ignore case";
    Type "-t, --type=TYPE" "search only files of TYPE";
    NotType "-T, --type-not=TYPE" "skip files of TYPE";
    AddType "--type-add=TYPE:GLOB" "define or extend a type";
    ClearType "--type-clear=TYPE" "forget a type's globs";
    ListTypes "--type-list" "print the types";
    Hidden "-., --hidden" "search hidden files and directories";
    NoHidden "--no-hidden" "";
    Unrestricted "-u, --unrestricted" "once: --no-ignore; twice: also --hidden; thrice: also --binary";
    NoIgnore "--no-ignore" "heed no ignore files but those of --ignore-file";
    Ignore "--ignore" "";
    NoIgnoreDot "--no-ignore-dot" "do not heed .ignore and .rgignore";
    NoIgnoreVcs "--no-ignore-vcs" "do not heed git's ignore files";
    IgnoreVcs "--ignore-vcs" "";
    NoIgnoreExclude "--no-ignore-exclude" "do not heed .git/info/exclude";
    NoIgnoreGlobal "--no-ignore-global" "do not heed git's global ignore file";
    NoIgnoreParent "--no-ignore-parent" "do not heed ignore files above each PATH";
    NoIgnoreFiles "--no-ignore-files" "do not heed --ignore-file";
    NoIgnoreMessages "--no-ignore-messages" "keep quiet about faulty ignore files";
    NoRequireGit "--no-require-git" "heed .gitignore outside repositories too";
    RequireGit "--require-git" "";
    IgnoreFile "--ignore-file=FILE" "also skip what FILE names";
    CaselessIgnore "--ignore-file-case-insensitive" "ignore case in ignore files";
    Follow "-L, --follow" "follow symbolic links";
    NoFollow "--no-follow" "";
    OneFileSystem "--one-file-system" "stay on each PATH's file system";
    MaxDepth "-d, --max-depth, --maxdepth=NUM" "descend at most NUM levels";
    MaxSize "--max-filesize=SIZE" "skip larger files";
    Sort "--sort=KEY" "order files by path, modified, accessed, created or none";
    SortReverse "--sortr=KEY" "likewise, in reverse";
    SortFiles "--sort-files" "";
    Files "--files" "print the files that would be searched";
    WithMatch "-l, --files-with-matches" "print only the names of files that match";
    WithoutMatch "--files-without-match" "print only the names of files that do not";
    Count "-c, --count" "print only how many lines match in each file";
    CountMatches "--count-matches" "print only how many matches each file has";
    IncludeZero "--include-zero" "print counts of zero too";
    Json "--json" "print JSON Lines";
    NoJson "--no-json" "";
    Quiet "-q, --quiet" "print nothing, and stop at the first match";
    Stats "--stats" "print totals at the end";
    NoStats "--no-stats" "";
    NoMessages "--no-messages" "keep quiet about unreadable files";
    Messages "--messages" "";
    After "-A, --after-context=NUM" "also print NUM lines after";
    Before "-B, --before-context=NUM" "also print NUM lines before";
    Around "-C, --context=NUM" "also print NUM lines before and after";
    Passthru "--passthru, --passthrough" "print every line";
    OnlyMatching "-o, --only-matching" "print each match alone";
    Replace "-r, --replace=TEXT" "print TEXT for each match; $1 and $name give groups";
    LineNumber "-n, --line-number" "show line numbers";
    NoLineNumber "-N, --no-line-number" "do not show line numbers";
    WithName "-H, --with-filename" "show file names";
    NoName "-I, --no-filename" "do not show file names";
    Heading "--heading" "show each file's name once, above its lines";
    NoHeading "--no-heading" "show it on each line";
    Column "--column" "show where in its line the first match is";
    NoColumn "--no-column" "";
    ByteOffset "-b, --byte-offset" "show where in its file each line starts";
    NoByteOffset "--no-byte-offset" "";
    Vimgrep "--vimgrep" "print name, line and column for every match";
    Pretty "-p, --pretty" "print as for a terminal";
    Color "--color=WHEN" "use colours: always, ansi, never or auto";
    Colors "--colors=PART:ATTRIBUTE:VALUE" "change a colour, as in match:fg:blue";
    MaxColumns "-M, --max-columns=NUM" "leave out lines longer than NUM bytes";
    Preview "--max-columns-preview" "show the start of such lines";
    NoPreview "--no-max-columns-preview" "";
    Trim "--trim" "drop leading white space";
    NoTrim "--no-trim" "";
    Null "-0, --null" "put NUL after file names";
    PathSeparator "--path-separator=BYTE" "print BYTE for the slashes in names";
    ContextSeparator "--context-separator=TEXT" "print TEXT between groups of lines";
    NoContextSeparator "--no-context-separator" "print nothing between groups of lines";
    MatchField "--field-match-separator=TEXT" "print TEXT for the colons before a matching line";
    ContextField "--field-context-separator=TEXT" "print TEXT for the dashes before a context line";
    LineBuffered "--line-buffered" "write each line at once";
    Threads "-j, --threads=NUM" "accepted, though the search has one thread";
    Tuning "--mmap, --no-mmap, --block-buffered, --no-block-buffered, --no-line-buffered" "";
    NoConfig "--no-config" "do not read RIPGREP_CONFIG_PATH";
    Help "-h" "";
    Version "-V, --version" "show the version";
}

pub fn parse(args: Args) -> Result<Settings> {
    let args = [configured_arguments(&args), args].concat();
    let layout = Layout {
        context_separator: Some(b"--".to_vec()),
        match_field_separator: b":".to_vec(),
        context_field_separator: b"-".to_vec(),
        ..Layout::default()
    };
    let mut settings = Settings { layout, ..Settings::default() };
    let (mut parser, mut unrestricted) = (Opt::parser(args).without_abbreviations(), 0);
    while let Some(mut option) = parser.next_option()? {
        if option == Opt::Unrestricted {
            let steps = [Opt::NoIgnore, Opt::Hidden, Opt::Binary];
            option = *steps
                .get(unrestricted)
                .ok_or_else(|| Error::usage("-u can be given at most three times"))?;
            unrestricted += 1;
        }
        apply(&mut settings, option, Value(parser.value()))?;
    }
    let mut operands = parser.operands().into_iter();
    if settings.matching.patterns.is_none() && !matches!(settings.mode, Mode::Files | Mode::Types) {
        let pattern = operands
            .next()
            .ok_or_else(|| Error::usage("ripgrep requires at least one pattern to execute a search"))?;
        apply(&mut settings, Opt::Pattern, Value(pattern))?;
    }
    settings.paths = operands.map(Into::into).collect();
    settings.mode = match settings.mode {
        Mode::CountMatches if settings.reading.invert => Mode::Count,
        Mode::Count if settings.layout.only_matching && !settings.reading.invert => Mode::CountMatches,
        mode => mode,
    };
    Ok(settings)
}

fn read_file(name: &OsStr) -> Result<String> {
    let mut text = String::new();
    Input::open(name).and_then(|mut file| file.read_to_string(&mut text)).context(|| name.display())?;
    Ok(text)
}

fn configured_arguments(args: &[OsString]) -> Args {
    let name = std::env::var_os("RIPGREP_CONFIG_PATH")
        .filter(|name| !name.is_empty() && !args.contains(&"--no-config".into()));
    let text = name.and_then(|name| read_file(&name).inspect_err(Error::report).ok()).unwrap_or_default();
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(Into::into)
        .collect()
}

/// An option's value.
struct Value(OsString);

impl Value {
    fn text(self) -> Result<String> {
        self.0
            .into_string()
            .map_err(|text| Error::new(format!("{} is not valid UTF-8", command::quote::text(text))))
    }

    /// A count, or a size with a unit. It may follow an equals sign, as in `-A=2`.
    fn number<T: TryFrom<u64>>(
        &self,
        parse: fn(&[u8]) -> std::result::Result<u64, number::NumberError>,
    ) -> Result<T> {
        let digits = self.0.as_bytes().strip_prefix(b"=").unwrap_or(self.0.as_bytes());
        let value = parse(digits).ok().and_then(|value| value.try_into().ok());
        value.ok_or_else(|| Error::usage(format!("invalid number {}", command::quote::text(&self.0))))
    }

    fn count<T: TryFrom<u64>>(&self) -> Result<T> {
        self.number(number::parse_count)
    }

    fn size<T: TryFrom<u64>>(&self) -> Result<T> {
        self.number(number::parse_size)
    }

    /// The bytes, with `\t`, `\n`, `\r`, `\0`, `\\` and `\xHH` decoded.
    fn unescaped(&self) -> Vec<u8> {
        let hex = |digits: [u8; 2]| u8::from_str_radix(str::from_utf8(&digits).ok()?, 16).ok();
        let (mut rest, mut bytes) = (self.0.as_bytes(), Vec::new());
        while let Some(&first) = rest.first() {
            let escape = match *rest {
                [b'\\', b'x', high, low, ..] => hex([high, low]).map(|byte| (byte, 4)),
                [b'\\', letter, ..] => b"tnr0\\"
                    .iter()
                    .zip(b"\t\n\r\0\\")
                    .find(|pair| *pair.0 == letter)
                    .map(|pair| (*pair.1, 2)),
                _ => None,
            };
            let (byte, len) = escape.unwrap_or((first, 1));
            bytes.push(byte);
            rest = &rest[len..];
        }
        bytes
    }
}

fn apply(settings: &mut Settings, option: Opt, value: Value) -> Result<()> {
    let Settings { mode, matching, reading, filtering, layout, .. } = settings;
    match option {
        Opt::Pattern => matching.patterns.get_or_insert_default().push(value.text()?),
        Opt::PatternFile => {
            settings.stdin_used |= value.0 == "-";
            matching.patterns.get_or_insert_default().extend(read_file(&value.0)?.lines().map(String::from));
        }
        Opt::Fixed | Opt::NotFixed => matching.fixed = option == Opt::Fixed,
        Opt::IgnoreCase => matching.case = Case::Insensitive,
        Opt::SmartCase => matching.case = Case::Smart,
        Opt::HeedCase => matching.case = Case::Sensitive,
        Opt::Words => matching.extent = Extent::Words,
        Opt::WholeLines => matching.extent = Extent::Whole,
        Opt::Invert | Opt::NoInvert => reading.invert = option == Opt::Invert,
        Opt::Multiline | Opt::NoMultiline => matching.multiline = option == Opt::Multiline,
        Opt::DotAll | Opt::NoDotAll => matching.dot_all = option == Opt::DotAll,
        Opt::Perl => matching.dialect = Dialect::Perl,
        Opt::NoPerl => matching.dialect = Dialect::Rust,
        Opt::Hybrid => matching.dialect = Dialect::Auto,
        Opt::Engine => {
            let choices = [("default", Dialect::Rust), ("pcre2", Dialect::Perl), ("auto", Dialect::Auto)];
            matching.dialect = gnu_options::choose("--engine", &value.0, &choices)?;
        }
        Opt::NoUnicode | Opt::Unicode => matching.ascii_only = option == Opt::NoUnicode,
        Opt::Crlf | Opt::NoCrlf => matching.crlf = option == Opt::Crlf,
        Opt::NullData => matching.null_data = true,
        Opt::SizeLimit => matching.size_limit = Some(value.size()?),
        Opt::CacheLimit => matching.cache_limit = Some(value.size()?),

        Opt::MaxCount => reading.max_count = Some(value.count()?),
        Opt::StopOnNonmatch => reading.stop_on_nonmatch = true,
        Opt::Text | Opt::NoText => reading.text = option == Opt::Text,
        Opt::Binary | Opt::NoBinary => reading.binary = option == Opt::Binary,
        Opt::Encoding => reading.encoding = Some(value.text()?).filter(|name| name != "auto"),
        Opt::NoEncoding => reading.encoding = None,
        Opt::Decompress | Opt::NoDecompress => reading.decompress = option == Opt::Decompress,
        Opt::Preprocessor | Opt::NoPreprocessor => {
            reading.preprocessor = Some(value.0).filter(|name| !name.is_empty())
        }
        Opt::PreprocessorGlob => reading.preprocessor_globs.push(value.text()?),
        Opt::After => (reading.after, reading.passthru) = (Some(value.count()?), false),
        Opt::Before => (reading.before, reading.passthru) = (Some(value.count()?), false),
        Opt::Around => (reading.around, reading.passthru) = (value.count()?, false),
        Opt::Passthru => reading.passthru = true,

        Opt::Glob | Opt::CaselessGlob => filtering.globs.push((value.text()?, option == Opt::CaselessGlob)),
        Opt::CaselessGlobs => filtering.globs_ignore_case = true,
        Opt::Type => filtering.types.push(TypeChange::Select(value.text()?)),
        Opt::NotType => filtering.types.push(TypeChange::Negate(value.text()?)),
        Opt::AddType => filtering.types.push(TypeChange::Add(value.text()?)),
        Opt::ClearType => filtering.types.push(TypeChange::Clear(value.text()?)),
        Opt::Hidden | Opt::NoHidden => filtering.hidden = option == Opt::Hidden,
        Opt::NoIgnore | Opt::Unrestricted => (filtering.no_dot, filtering.no_vcs) = (true, true),
        Opt::Ignore => (filtering.no_dot, filtering.no_vcs) = (false, false),
        Opt::NoIgnoreDot => filtering.no_dot = true,
        Opt::NoIgnoreVcs | Opt::IgnoreVcs => filtering.no_vcs = option == Opt::NoIgnoreVcs,
        Opt::NoIgnoreExclude => filtering.no_exclude = true,
        Opt::NoIgnoreGlobal => filtering.no_global = true,
        Opt::NoIgnoreParent => filtering.no_parent = true,
        Opt::NoIgnoreFiles => filtering.no_ignore_files = true,
        Opt::NoIgnoreMessages => filtering.no_ignore_messages = true,
        Opt::NoRequireGit | Opt::RequireGit => filtering.no_require_git = option == Opt::NoRequireGit,
        Opt::IgnoreFile => filtering.ignore_files.push(value.0.into()),
        Opt::CaselessIgnore => filtering.ignore_files_ignore_case = true,
        Opt::Follow | Opt::NoFollow => filtering.follow = option == Opt::Follow,
        Opt::OneFileSystem => filtering.one_file_system = true,
        Opt::MaxDepth => filtering.max_depth = Some(value.count()?),
        Opt::MaxSize => filtering.max_size = Some(value.size()?),
        Opt::Sort | Opt::SortReverse => {
            (filtering.sort, filtering.reverse) = (sort_key(&value.0)?, option != Opt::Sort)
        }
        Opt::SortFiles => (filtering.sort, filtering.reverse) = (Some(SortKey::Path), false),

        Opt::ListTypes => *mode = Mode::Types,
        Opt::Files => *mode = Mode::Files,
        Opt::WithMatch | Opt::WithoutMatch | Opt::Count | Opt::CountMatches | Opt::Json
            if *mode == Mode::Files => {}
        Opt::WithMatch => *mode = Mode::FilesWithMatch,
        Opt::WithoutMatch => *mode = Mode::FilesWithoutMatch,
        Opt::Count => *mode = Mode::Count,
        Opt::CountMatches => *mode = Mode::CountMatches,
        Opt::Json => *mode = Mode::Json,
        Opt::NoJson if *mode == Mode::Json => *mode = Mode::Lines,
        Opt::Quiet => settings.quiet = true,
        Opt::Stats | Opt::NoStats => settings.stats = option == Opt::Stats,
        Opt::NoMessages | Opt::Messages => settings.no_messages = option == Opt::NoMessages,

        Opt::IncludeZero => layout.include_zero = true,
        Opt::OnlyMatching => layout.only_matching = true,
        Opt::Replace => layout.replacement = Some(value.0.into_encoded_bytes()),
        Opt::LineNumber | Opt::NoLineNumber => layout.line_numbers = Some(option == Opt::LineNumber),
        Opt::WithName | Opt::NoName => layout.file_names = Some(option == Opt::WithName),
        Opt::Heading | Opt::NoHeading => layout.heading = Some(option == Opt::Heading),
        Opt::Column | Opt::NoColumn => layout.column = Some(option == Opt::Column),
        Opt::ByteOffset | Opt::NoByteOffset => layout.byte_offset = option == Opt::ByteOffset,
        Opt::Vimgrep => layout.vimgrep = true,
        Opt::Pretty => {
            (layout.color, layout.heading, layout.line_numbers) = (Some(true), Some(true), Some(true))
        }
        Opt::Color => {
            let choices =
                [("always", Some(true)), ("ansi", Some(true)), ("never", Some(false)), ("auto", None)];
            layout.color = gnu_options::choose("--color", &value.0, &choices)?;
        }
        Opt::Colors => layout.colors.push(value.text()?.parse().map_err(failure)?),
        Opt::MaxColumns => layout.max_columns = Some(value.count()?).filter(|columns| *columns > 0),
        Opt::Preview | Opt::NoPreview => layout.preview = option == Opt::Preview,
        Opt::Trim | Opt::NoTrim => layout.trim = option == Opt::Trim,
        Opt::Null => layout.null = true,
        Opt::PathSeparator => match value.unescaped()[..] {
            [_, _, ..] => return Err(Error::usage("a path separator must be one byte")),
            ref byte => layout.path_separator = byte.first().copied(),
        },
        Opt::ContextSeparator => layout.context_separator = Some(value.unescaped()),
        Opt::NoContextSeparator => layout.context_separator = None,
        Opt::MatchField => layout.match_field_separator = value.unescaped(),
        Opt::ContextField => layout.context_field_separator = value.unescaped(),
        Opt::LineBuffered => Output::stdout().set_line_buffered(),
        Opt::Threads => _ = value.count::<u64>()?,
        Opt::NoJson | Opt::Tuning | Opt::NoConfig => {}
        Opt::Help => return Err(Opt::SPEC.print_help()),
        Opt::Version => {
            Output::stdout().put(b"ripgrep 15.0.0 (Wentle, on ripgrep's libraries)\n")?;
            return Err(Error::silent(0));
        }
    }
    Ok(())
}

fn sort_key(name: &OsStr) -> Result<Option<SortKey>> {
    let choices = [
        ("none", None),
        ("path", Some(SortKey::Path)),
        ("modified", Some(SortKey::Modified)),
        ("accessed", Some(SortKey::Accessed)),
        ("created", Some(SortKey::Created)),
    ];
    gnu_options::choose("--sort", name, &choices)
}
