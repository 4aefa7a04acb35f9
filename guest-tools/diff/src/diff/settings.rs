//! The options of `diff`.

use std::ffi::OsString;
use std::io::IsTerminal;

use command::{Args, Context, Error, OsStrExt, Result, quote};
use gnu_options::{Options, Parser, number};
use linediff::{Blanks, Palette, Style};
use posix_regex::{Regex, Syntax};

use super::merged::Templates;

gnu_options::options! {
    enum Opt, "[OPTION]... FILE1 FILE2",
        "Compare files or folders line by line.\n\nThe status is 0 if they are the same, 1 if not, and 2 on trouble.";
    Normal "--normal" "show the changed lines alone (the default)";
    Brief "-q, --brief" "say only whether files differ";
    ReportSame "-s, --report-identical-files" "also say when they do not";
    Unified "-u" "unified format";
    UnifiedLines "-U NUM, --unified[=NUM]" "likewise, with NUM lines of context (3)";
    Context "-c" "context format";
    ContextLines "-C NUM, --context[=NUM]" "likewise, with NUM lines of context (3)";
    Lines "-NUM" "";
    Ed "-e, --ed" "write an ed script";
    Rcs "-n, --rcs" "RCS format";
    SideBySide "-y, --side-by-side" "two columns";
    Width "-W, --width=NUM" "their total width (130)";
    LeftColumn "--left-column" "show common lines on the left only";
    NoCommon "--suppress-common-lines" "do not show common lines";
    CFunction "-p, --show-c-function" "name the function that each hunk is in";
    Function "-F, --show-function-line=RE" "name the last line before each hunk that matches RE";
    Label "-L, --label=LABEL" "show LABEL for a file's name and time; may be given twice";
    ExpandTabs "-t, --expand-tabs" "write tabs as spaces";
    InitialTab "-T, --initial-tab" "put a tab before each line";
    TabSize "--tabsize=NUM" "the distance between tab stops (8)";
    BareEmpty "--suppress-blank-empty" "write no blank before an empty line";
    Color "--color[=WHEN]" "use colours: never, always or auto";
    Palette "--palette=LIST" "set them: ad, de, hd, ln and rs, as in ad=1;32:de=31";
    Terminal "---presume-output-tty" "";
    Recursive "-r, --recursive" "compare subfolders too";
    NoDereference "--no-dereference" "compare symbolic links themselves";
    IgnoreNameCase "--ignore-file-name-case" "pair files whose names differ only in case";
    HeedNameCase "--no-ignore-file-name-case" "do not (the default)";
    NewFile "-N, --new-file" "take a missing file as empty";
    NewFirstFile "-P, --unidirectional-new-file" "likewise, on the first side only";
    Exclude "-x, --exclude=PATTERN" "skip names that match PATTERN";
    ExcludeFrom "-X, --exclude-from=FILE" "read such patterns from FILE";
    FromFile "--from-file=FILE1" "compare FILE1 with every operand";
    ToFile "--to-file=FILE2" "compare every operand with FILE2";
    IgnoreCase "-i, --ignore-case" "ignore case";
    IgnoreTabs "-E, --ignore-tab-expansion" "take tabs as the spaces that they stand for";
    IgnoreTrailing "-Z, --ignore-trailing-space" "ignore white space at the end of a line";
    IgnoreAmount "-b, --ignore-space-change" "ignore the amount of white space";
    IgnoreSpace "-w, --ignore-all-space" "ignore all white space";
    IgnoreBlankLines "-B, --ignore-blank-lines" "ignore changes whose lines are all blank";
    IgnoreMatching "-I, --ignore-matching-lines=RE" "ignore changes whose lines all match RE";
    Text "-a, --text" "take binary files as text";
    StripReturns "--strip-trailing-cr" "drop carriage returns at the ends of lines";
    Ifdef "-D, --ifdef=NAME" "merge the files, with '#ifdef NAME' around changes";
    LineFormat "--line-format=FORMAT" "merge the files, writing lines with %L, %l and %dn";
    OldLine "--old-line-format=FORMAT" "likewise, for removed lines";
    NewLine "--new-line-format=FORMAT" "likewise, for added lines";
    SameLine "--unchanged-line-format=FORMAT" "likewise, for common lines";
    OldGroup "--old-group-format=FORMAT" "write runs of removed lines with %<";
    NewGroup "--new-group-format=FORMAT" "write runs of added lines with %>";
    SameGroup "--unchanged-group-format=FORMAT" "write runs of common lines with %=";
    ChangedGroup "--changed-group-format=FORMAT" "write replacements with %< and %>";
    Minimal "-d, --minimal" "find the fewest changed lines";
    Horizon "--horizon-lines=NUM" "let changes slide NUM lines into the common ends";
    NoEffect "-H, --speed-large-files, --binary" "";
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Format {
    #[default]
    Normal,
    Unified,
    Context,
    Ed,
    Rcs,
    SideBySide,
    Merged,
}

#[derive(Default)]
pub struct Settings {
    /// The options as they were typed, for the line that introduces each pair of files in a folder.
    pub typed: String,
    pub format: Format,
    pub context: usize,
    pub style: Style,
    pub brief: bool,
    pub reports_same: bool,
    pub labels: Vec<OsString>,
    pub headings: Vec<Regex>,
    pub width: usize,
    pub tab_size: usize,
    pub left_column: bool,
    pub hides_common: bool,
    pub templates: Templates,

    pub recursive: bool,
    pub keeps_links: bool,
    pub ignores_name_case: bool,
    /// For each side, whether a missing file counts as empty.
    pub may_be_absent: [bool; 2],
    pub excluded: Vec<Vec<u8>>,

    pub comparison: linediff::Settings,
    pub ignores_blank_lines: bool,
    pub ignored: Vec<Regex>,
    pub all_text: bool,
    pub strips_returns: bool,
}

/// What is decided only once all options are known.
#[derive(Default)]
struct Pending {
    format: Option<Format>,
    context: Option<usize>,
    expands_tabs: bool,
    ignores_tabs: bool,
    shows_functions: bool,
    colors_terminal: bool,
    presumes_terminal: bool,
    fixed: [Option<OsString>; 2],
}

/// Returns the settings and the pairs to compare.
pub fn parse(args: Args) -> Result<(Settings, Vec<[OsString; 2]>)> {
    let mut settings = Settings { width: 130, tab_size: 8, ..Settings::default() };
    let (mut typed, mut pending) = (args.clone(), Pending::default());
    let last = args.last().map_or("diff".into(), |last| last.display().to_string());
    let mut parser = Opt::parser(args);
    while let Some(option) = parser.next_option()? {
        if let Some(format) = format_of(option)
            && pending.format.replace(format).is_some_and(|earlier| earlier != format)
        {
            return Err(Error::usage("conflicting output style options"));
        }
        settings.apply(option, &mut parser, &mut pending)?;
    }
    let operands = parser.operands();
    for operand in operands.iter().rev() {
        typed.remove(typed.iter().rposition(|arg| arg == operand).expect("operands are arguments"));
    }
    settings.typed = typed.iter().map(|arg| format!(" {}", quote::if_needed(arg))).collect();

    let implied = if pending.shows_functions { Format::Context } else { Format::Normal };
    settings.format = pending.format.unwrap_or(implied);
    if matches!(settings.format, Format::Unified | Format::Context) {
        settings.context = pending.context.unwrap_or(3);
    }
    settings.comparison.horizon = settings.comparison.horizon.max(settings.context);
    settings.style.color |= pending.colors_terminal
        && (pending.presumes_terminal || std::io::stdout().is_terminal())
        && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
    settings.style.expand_tabs = pending.expands_tabs.then_some(settings.tab_size);
    settings.comparison.equivalence.tab_size = pending.ignores_tabs.then_some(settings.tab_size);

    let pairs = match (pending.fixed, &operands[..]) {
        ([Some(_), Some(_)], _) => return Err(Error::new("--from-file and --to-file both specified")),
        ([Some(from), None], _) => operands.into_iter().map(|to| [from.clone(), to]).collect(),
        ([None, Some(to)], _) => operands.into_iter().map(|from| [from, to.clone()]).collect(),
        (_, [from, to]) => vec![[from.clone(), to.clone()]],
        (_, [_, _, extra, ..]) => return Err(Error::usage(format!("extra operand '{}'", extra.display()))),
        _ => return Err(Error::usage(format!("missing operand after '{last}'"))),
    };
    Ok((settings, pairs))
}

fn format_of(option: Opt) -> Option<Format> {
    Some(match option {
        Opt::Normal => Format::Normal,
        Opt::Unified | Opt::UnifiedLines => Format::Unified,
        Opt::Context | Opt::ContextLines => Format::Context,
        Opt::Ed => Format::Ed,
        Opt::Rcs => Format::Rcs,
        Opt::SideBySide => Format::SideBySide,
        Opt::Ifdef | Opt::LineFormat | Opt::OldLine | Opt::NewLine | Opt::SameLine => Format::Merged,
        Opt::OldGroup | Opt::NewGroup | Opt::SameGroup | Opt::ChangedGroup => Format::Merged,
        _ => return None,
    })
}

impl Settings {
    fn apply(&mut self, option: Opt, parser: &mut Parser<Opt>, pending: &mut Pending) -> Result<()> {
        let value = parser.optional_value();
        let bytes = value.as_deref().unwrap_or_default().as_bytes();
        let count = |what: &str, least: u64| {
            let count = number::saturate(number::parse_count(bytes)).filter(|count| *count >= least);
            let count =
                count.ok_or_else(|| Error::usage(format!("invalid {what} '{}'", bytes.escape_ascii())))?;
            Result::Ok(count.min(1 << 30) as usize)
        };
        let blanks = &mut self.comparison.equivalence.blanks;
        match option {
            Opt::UnifiedLines | Opt::ContextLines | Opt::Lines if value.is_some() => {
                pending.context = pending.context.max(Some(count("context length", 0)?));
            }
            Opt::UnifiedLines | Opt::ContextLines | Opt::Lines | Opt::Unified | Opt::Context => {}
            Opt::Normal | Opt::Ed | Opt::Rcs | Opt::SideBySide | Opt::NoEffect => {}
            Opt::Brief => self.brief = true,
            Opt::ReportSame => self.reports_same = true,
            Opt::Width => self.width = count("width", 1)?,
            Opt::LeftColumn => self.left_column = true,
            Opt::NoCommon => self.hides_common = true,
            Opt::CFunction => {
                pending.shows_functions = true;
                self.headings.push(regex(b"^[[:alpha:]$_]")?);
            }
            Opt::Function => self.headings.push(regex(bytes)?),
            Opt::Label if self.labels.len() == 2 => return Err(Error::new("too many file label options")),
            Opt::Label => self.labels.extend(value),
            Opt::ExpandTabs => pending.expands_tabs = true,
            Opt::InitialTab => self.style.initial_tab = true,
            Opt::TabSize => self.tab_size = count("tabsize", 1)?,
            Opt::BareEmpty => self.style.bare_empty_lines = true,
            Opt::Color => {
                let choices = [("never", Some(false)), ("always", Some(true)), ("auto", None)];
                let choice =
                    value.map_or(Ok(None), |when| gnu_options::choose("--color", &when, &choices))?;
                (self.style.color, pending.colors_terminal) = (choice == Some(true), choice.is_none());
            }
            Opt::Palette => {
                set_palette(&mut self.style.palette, String::from_utf8_lossy(bytes).into_owned().leak())?
            }
            Opt::Terminal => pending.presumes_terminal = true,
            Opt::IgnoreNameCase | Opt::HeedNameCase => self.ignores_name_case = option == Opt::IgnoreNameCase,
            Opt::Recursive => self.recursive = true,
            Opt::NoDereference => self.keeps_links = true,
            Opt::NewFile => self.may_be_absent = [true; 2],
            Opt::NewFirstFile => self.may_be_absent[0] = true,
            Opt::Exclude => self.excluded.push(bytes.into()),
            Opt::ExcludeFrom => {
                let patterns = std::fs::read(command::path(bytes)).on(command::path(bytes))?;
                self.excluded.extend(patterns.split(|byte| *byte == b'\n').map(Vec::from));
            }
            Opt::FromFile => pending.fixed[0] = value,
            Opt::ToFile => pending.fixed[1] = value,
            Opt::IgnoreCase => self.comparison.equivalence.ignore_case = true,
            Opt::IgnoreTabs => pending.ignores_tabs = true,
            Opt::IgnoreTrailing => *blanks = Blanks::IgnoreTrailing.max(*blanks),
            Opt::IgnoreAmount => *blanks = Blanks::IgnoreAmount.max(*blanks),
            Opt::IgnoreSpace => *blanks = Blanks::IgnoreAll,
            Opt::IgnoreBlankLines => self.ignores_blank_lines = true,
            Opt::IgnoreMatching => self.ignored.push(regex(bytes)?),
            Opt::Text => self.all_text = true,
            Opt::StripReturns => self.strips_returns = true,
            Opt::Ifdef => self.templates.use_ifdef(&String::from_utf8_lossy(bytes)),
            Opt::LineFormat => {
                let Templates { old_line, new_line, same_line, .. } = &mut self.templates;
                [old_line, new_line, same_line].into_iter().for_each(|line| *line = Some(bytes.into()));
            }
            Opt::OldLine => self.templates.old_line = Some(bytes.into()),
            Opt::NewLine => self.templates.new_line = Some(bytes.into()),
            Opt::SameLine => self.templates.same_line = Some(bytes.into()),
            Opt::OldGroup => self.templates.old_group = Some(bytes.into()),
            Opt::NewGroup => self.templates.new_group = Some(bytes.into()),
            Opt::SameGroup => self.templates.same_group = Some(bytes.into()),
            Opt::ChangedGroup => self.templates.changed_group = Some(bytes.into()),
            Opt::Minimal => self.comparison.minimal = true,
            Opt::Horizon => self.comparison.horizon = count("horizon length", 0)?,
        }
        Ok(())
    }

    /// Whether files whose bytes differ may yet count as the same.
    pub fn overlooks_something(&self) -> bool {
        self.comparison.equivalence != linediff::Equivalence::default()
            || self.ignores_blank_lines
            || self.strips_returns
            || !self.ignored.is_empty()
    }
}

fn set_palette(palette: &mut Palette, list: &'static str) -> Result<()> {
    for setting in list.split(':').filter(|setting| !setting.is_empty()) {
        let (color, code) = match setting.split_once('=') {
            Some(("ad", code)) => (&mut palette.added, code),
            Some(("de", code)) => (&mut palette.removed, code),
            Some(("hd", code)) => (&mut palette.header, code),
            Some(("ln", code)) => (&mut palette.numbers, code),
            Some(("rs", code)) => (&mut palette.reset, code),
            _ => return Err(Error::new(format!("unparsable value for --palette: {setting}"))),
        };
        *color = code;
    }
    Ok(())
}

fn regex(pattern: &[u8]) -> Result<Regex> {
    let options = posix_regex::Options {
        syntax: Syntax::Basic,
        utf8: command::locale::is_utf8(),
        ..Default::default()
    };
    Regex::new(pattern, options)
        .map_err(|error| Error::new(format!("{}: {error}", command::path(pattern).display())))
}
