//! The command line of `git grep`.

use git_diff::colour;
use git_diff::text::regex_options;
use git_repo::{Args, BString, ByteSlice, Config, Context, Repo, Result, fatal};
use posix_regex::{Extent, Syntax};

use super::query::{Query, Term};
use super::report::{Colours, Report, Show};
use crate::shared::paths::read_input_anywhere;

/// What to do with a binary file.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Binary {
    /// Say only whether it matches.
    #[default]
    Mention,
    Skip,
    AsText,
}

#[derive(Default)]
pub struct Options {
    pub report: Report,
    pub binary: Binary,
    pub cached: bool,
    pub recurses: bool,
    pub converts: bool,
    pub untracked: bool,
    pub no_index: bool,
    pub uses_ignore_rules: Option<bool>,
    pub full_name: bool,
    pub max_depth: Option<usize>,
    /// The operands before `--`, and those after it if it was given, without the pattern.
    pub operands: (Vec<BString>, Option<Vec<BString>>),
    /// The program that is to open the files that match. An empty one stands for the pager.
    pub opener: Option<BString>,
    /// The pattern, if there is just one.
    pub sole_pattern: Option<BString>,
    pattern: posix_regex::Options,
    is_coloured: bool,
}

impl Options {
    fn new(config: &Config) -> Result<Self> {
        let syntax = git_history::pattern_syntax(config)?;
        let (numbers, columns) = (config.flag("grep.lineNumber", false)?, config.flag("grep.column", false)?);
        Ok(Self {
            report: Report { numbers, columns, ..Report::default() },
            full_name: config.flag("grep.fullName", false)?,
            pattern: regex_options(syntax),
            recurses: config.flag("submodule.recurse", false)?,
            is_coloured: colour::is_configured(config, "grep"),
            ..Self::default()
        })
    }

    pub fn parse(repo: Option<&Repo>, config: &Config, args: &mut Args) -> Result<(Self, Query)> {
        let (mut options, mut terms, mut words, mut seen) = (Self::new(config)?, Vec::new(), Vec::new(), 0);
        loop {
            let flag = args.next_flag()?;
            let operands = args.split_operands().0;
            for word in &operands[std::mem::replace(&mut seen, operands.len())..] {
                match word.as_slice() {
                    b"(" => terms.push(Term::Open),
                    b")" => terms.push(Term::Close),
                    _ => words.push(word.clone()),
                }
            }
            match flag.as_deref() {
                None => break,
                Some("-e") => terms.push(Term::Pattern(args.value()?.into())),
                Some("-f") => {
                    let name = args.value()?;
                    let text =
                        read_input_anywhere(repo, &name).context(|| format!("cannot open '{name}'"))?;
                    terms.extend(
                        text.lines().filter(|line| !line.is_empty()).map(|line| Term::Pattern(line.into())),
                    );
                }
                Some("--and") => terms.push(Term::And),
                Some("--not") => terms.push(Term::Not),
                Some("--or") => {}
                Some(flag) => options.flag(flag, args)?,
            }
        }
        let (mut paths, mut origin) = (args.split_operands().1.map(<[_]>::to_vec), "-e option");
        if terms.is_empty() {
            // In `git grep -- -x`, the `--` only ends the flags.
            if words.is_empty() {
                let rest = paths.take().unwrap_or_default();
                let mut parts = rest.splitn(2, |word| word == "--").map(<[_]>::to_vec);
                (words, paths) = (parts.next().unwrap_or_default(), parts.next());
            }
            if words.is_empty() {
                return Err(fatal!("no pattern given"));
            }
            (terms, origin) = (vec![Term::Pattern(words.remove(0).into())], "command line");
        }
        options.operands = (words, paths);
        if let [Term::Pattern(text)] = &terms[..] {
            options.sole_pattern = Some(text[..].into());
        }
        options.report.only_matching &= !options.report.invert;
        if options.is_coloured {
            let colour = |slot, usual| colour::configured(config, &format!("color.grep.{slot}"), usual);
            options.report.colours = Colours {
                name: colour("filename", "magenta")?,
                separator: colour("separator", "cyan")?,
                number: colour("lineNumber", "green")?,
                column: colour("column", "green")?,
                found: colour(
                    if config.string("color.grep.matchSelected").is_some() {
                        "matchSelected"
                    } else {
                        "match"
                    },
                    "bold red",
                )?,
            };
        }
        let has_nul = |term: &Term| matches!(term, Term::Pattern(text) if text.contains(&0));
        if terms.iter().any(has_nul) && options.pattern.syntax != Syntax::Perl {
            return Err(fatal!(
                "given pattern contains NULL byte (via -f <file>). This is only supported with -P under PCRE v2"
            ));
        }
        if options.recurses && options.untracked && !options.no_index {
            return Err(fatal!("--untracked not supported with --recurse-submodules"));
        }
        let query = Query::new(&terms, options.pattern, origin).map_err(|why| fatal!("{why}"))?;
        Ok((options, query))
    }

    fn flag(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        let (report, pattern) = (&mut self.report, &mut self.pattern);
        match flag {
            "--cached" => self.cached = true,
            "--untracked" => self.untracked = true,
            "--no-index" => self.no_index = true,
            "--exclude-standard" | "--no-exclude-standard" => {
                self.uses_ignore_rules = Some(flag == "--exclude-standard")
            }
            "--max-depth" => self.max_depth = args.number::<isize>()?.try_into().ok(),
            "-r" | "--recursive" => self.max_depth = None,
            "--no-recursive" => self.max_depth = Some(0),
            "-a" | "--text" => self.binary = Binary::AsText,
            "-I" => self.binary = Binary::Skip,
            "--full-name" => self.full_name = true,
            "-O" | "--open-files-in-pager" => self.opener = Some(args.optional_value().unwrap_or_default()),
            "--color" => self.is_coloured = colour::from_flag(args)?,
            "--no-color" => self.is_coloured = false,
            "--threads" => _ = args.number::<usize>()?,
            "--textconv" | "--no-textconv" => self.converts = flag == "--textconv",
            "--recurse-submodules" | "--no-recurse-submodules" => {
                self.recurses = flag == "--recurse-submodules"
            }
            "-i" | "--ignore-case" => pattern.ignore_case = true,
            "-w" | "--word-regexp" => pattern.extent = Extent::Words,
            "-G" | "--basic-regexp" => pattern.syntax = Syntax::Basic,
            "-E" | "--extended-regexp" => pattern.syntax = Syntax::Extended,
            "-F" | "--fixed-strings" => pattern.syntax = Syntax::Fixed,
            "-P" | "--perl-regexp" => pattern.syntax = Syntax::Perl,
            "-v" | "--invert-match" => report.invert = true,
            "--all-match" => report.all_match = true,
            "-m" | "--max-count" => report.max_count = args.number::<isize>()?.try_into().ok(),
            "-c" | "--count" => report.show = report.show.max(Show::Count),
            "-l" | "--files-with-matches" | "--name-only" => report.show = report.show.max(Show::NameIfFound),
            "-L" | "--files-without-match" => report.show = Show::NameIfNotFound,
            "-q" | "--quiet" => report.is_quiet = true,
            "-o" | "--only-matching" => report.only_matching = true,
            "-h" | "-H" => report.hide_names = flag == "-h",
            "-n" | "--line-number" | "--no-line-number" => report.numbers = flag != "--no-line-number",
            "--column" => report.columns = true,
            "-z" | "--null" => report.nul = true,
            "--heading" | "--no-heading" => report.heading = flag == "--heading",
            "--break" => report.breaks = true,
            "-p" | "--show-function" => report.function_line = true,
            "-W" | "--function-context" => report.whole_function = true,
            "-A" | "--after-context" => report.after = args.number()?,
            "-B" | "--before-context" => report.before = args.number()?,
            _ => {
                let lines = if matches!(flag, "-C" | "--context") {
                    args.number()?
                } else {
                    flag[1..].parse().map_err(|_| args.unsupported())?
                };
                (report.before, report.after) = (lines, lines);
            }
        }
        Ok(())
    }
}
