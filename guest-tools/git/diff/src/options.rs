//! The flags and settings that every command with a diff shares.

use git_repo::{Args, BString, ByteSlice, Config, Error, IgnoreSubmodules, Result, fatal};
use posix_regex::{Regex, Syntax};

use crate::pickaxe::Wanted;
use crate::render::{Highlighted, Leeway, MoveStyle, Shares, StatLayout, SubmoduleFormat, WordStyle};
use crate::rewrites::Rewrites;
use crate::text::{Algorithm, Blanks, Comparison, Layout, Score, regex_options};
use crate::{Detection, Renames, Status, colour};

/// The help for [`Options::take_flag`].
#[macro_export]
macro_rules! diff_help {
    () => {
        "
What to show of the changes:
    -p, -s, --raw, --name-only, --name-status, --check, --summary, -z
    --stat[=<width>[,<name>[,<count>]]], --compact-summary, --numstat, --shortstat, --dirstat[=<how>]
    -U<n>, -W, --inter-hunk-context=<n>, -a, --binary, --full-index, --abbrev[=<n>], -D
    --word-diff[=plain|color|porcelain], --word-diff-regex=<regex>, --color-words, --color[=<when>]
    --no-prefix, --src-prefix=<text>, --dst-prefix=<text>, --relative[=<dir>], -R
    --color-moved[=<how>], --color-moved-ws=<how>, --ws-error-highlight=<kinds>, --submodule[=short|log|diff]
    --[no-]ext-diff, --output=<file>, -O<file>, --skip-to=<path>, --rotate-to=<path>, --combined-all-paths
How to compare:
    -w, -b, --ignore-space-at-eol, --ignore-cr-at-eol, --ignore-blank-lines, -I<regex>
    --minimal, --patience, --histogram, --diff-algorithm=<name>, --anchored=<text>, --no-indent-heuristic
    -B[<n>][/<n>], -M[<n>], -C[<n>], --no-renames, -l<n>, --no-textconv, --ignore-submodules[=<what>]
Which changes:
    --diff-filter=<letters>, -S<text>, -G<regex>, --pickaxe-regex, --pickaxe-all"
    };
}

/// An output that excludes all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// `--name-only`
    Names,
    /// `--name-status`
    Statuses,
    /// `--check`
    Check,
    /// `--no-patch`
    Nothing,
}

/// The outputs that were asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Formats {
    /// If present, the others are void.
    pub only: Option<Listing>,
    /// `--raw`
    pub raw: bool,
    /// `--numstat`
    pub numstat: bool,
    /// `--stat`
    pub stat: bool,
    /// `--shortstat`
    pub shortstat: bool,
    /// `--dirstat`
    pub dirstat: Option<Shares>,
    /// `--summary`
    pub summary: bool,
    /// `--patch`
    pub patch: bool,
}

impl Formats {
    /// Whether none was chosen.
    pub fn is_unset(&self) -> bool {
        *self == Self::default()
    }

    /// Whether there is any output.
    pub fn any(&self) -> bool {
        !self.is_unset() && self.only != Some(Listing::Nothing)
    }

    /// For choosing a format, which undoes `--no-patch`.
    fn choose(&mut self) -> &mut Self {
        self.only.take_if(|only| *only == Listing::Nothing);
        self
    }
}

/// How changes are found, chosen and written.
#[derive(Default)]
pub struct Options {
    /// What to write.
    pub formats: Formats,
    /// How lines are compared.
    pub comparison: Comparison,
    /// How renames are found.
    pub renames: Renames,
    /// Unchanged files may be the source of a copy.
    pub finds_copies_harder: bool,
    /// Use colours.
    pub is_coloured: bool,
    /// End names with NUL, and don't quote them.
    pub nul: bool,
    /// The length of short ids, if not the usual.
    pub abbreviation: Option<usize>,
    /// `--raw` has whole ids, whatever a patch has.
    pub lists_full_ids: bool,
    /// What comes before old and new paths, if the user chose that.
    pub prefixes: [Option<BString>; 2],
    /// The status is to tell whether there are changes.
    pub exit_code: bool,
    /// The changes in submodules that the command line says do not count.
    pub overlooked: Option<IgnoreSubmodules>,
    /// An external program may make the diff.
    pub allows_external: bool,
    /// The path with which the output starts, and whether those before it follow at the end.
    pub(crate) start: Option<(BString, bool)>,
    /// It is an error if that path has not changed.
    pub requires_start: bool,
    /// `--find-object`: only the changes to or from these count.
    pub objects: Vec<git_repo::ObjectId>,
    pub(crate) submodules: SubmoduleFormat,
    pub(crate) rewrites: Option<Rewrites>,
    /// A merge's file is listed with its path in each parent.
    pub(crate) lists_all_paths: bool,
    pub(crate) highlighted: Highlighted,
    /// The command line has chosen the algorithm, so a driver cannot.
    pub(crate) names_algorithm: bool,
    pub(crate) layout: Layout,
    /// The widths of `--stat`.
    pub stat: StatLayout,
    pub(crate) is_compact: bool,
    pub(crate) trims_empty_context: bool,
    pub(crate) is_reversed: bool,
    pub(crate) is_text: bool,
    /// Write the contents of binary files.
    pub binary: bool,
    /// `--color-moved`, which means nothing without colour.
    pub(crate) move_style: MoveStyle,
    pub(crate) move_leeway: Leeway,
    pub(crate) full_index: bool,
    pub(crate) omits_deleted: bool,
    /// Compare files as they are, even if a command would turn them into text.
    pub forbids_textconv: bool,
    /// The directory to show, where the empty one stands for the current.
    pub(crate) relative: Option<BString>,
    pub(crate) words: Option<WordStyle>,
    pub(crate) word_pattern: Option<Regex>,
    pub(crate) wanted: Wanted,
    /// A file of patterns, in whose order the changes are written.
    pub(crate) order_file: Option<std::path::PathBuf>,
    /// What `diff.dirstat` and the flags so far say.
    shares: BString,
    filter: Vec<u8>,
}

impl Options {
    /// The defaults that `config` sets.
    pub fn new(config: &Config) -> Result<Self> {
        let count = |key| {
            let unsigned = |count: i64| {
                usize::try_from(count.min(1 << 30)).map_err(|_| fatal!("bad config variable '{key}'"))
            };
            config.integer(key)?.map(unsigned).transpose()
        };
        let mut options = Self {
            renames: Renames::default().configured(config, "diff")?,
            is_coloured: colour::is_configured(config, "diff"),
            relative: config.flag("diff.relative", false)?.then(BString::default),
            prefixes: ["diff.srcPrefix", "diff.dstPrefix"].map(|key| config.string(key).map(BString::from)),
            trims_empty_context: config.flag("diff.suppressBlankEmpty", false)?,
            order_file: config.path("diff.orderFile"),
            shares: config.string("diff.dirstat").unwrap_or_default().into(),
            ..Self::default()
        };
        options.layout.context = count("diff.context")?.unwrap_or(3);
        options.layout.inter_hunk = count("diff.interHunkContext")?.unwrap_or(0);
        options.stat.name_width = count("diff.statNameWidth")?;
        options.stat.bar_width = count("diff.statGraphWidth")?;
        options.comparison.ignore_indentation = !config.flag("diff.indentHeuristic", true)?;
        options.comparison.algorithm =
            config.string("diff.algorithm").map_or(Ok(Algorithm::Myers), |name| algorithm(name))?;
        let fatally = |error: Error| error.with_status(128);
        if let Some(setting) = config.all("diff.colorMoved").next_back() {
            options.move_style =
                MoveStyle::parse(setting.value.as_ref().map_or(b"true", |it| it)).map_err(fatally)?;
        }
        if let Some(list) = config.string("diff.colorMovedWS") {
            options.move_leeway = Leeway::parse(list).map_err(fatally)?;
        }
        if let Some(list) = config.string("diff.wsErrorHighlight") {
            options.highlighted = Highlighted::parse(list)
                .ok_or_else(|| fatal!("unknown value for config 'diff.wserrorhighlight': {list}"))?;
        }
        options.submodules =
            config.string("diff.submodule").and_then(|name| SubmoduleFormat::parse(name)).unwrap_or_default();
        if config.flag("diff.noPrefix", false)? {
            options.set_prefixes("", "");
        }
        Ok(options)
    }

    /// Drops the settings that would make a patch unfit to be applied.
    #[must_use]
    pub fn applicable(self) -> Self {
        Self { submodules: SubmoduleFormat::Short, ..self }
    }

    /// Whether some changes are left out for their content or kind, which can leave a commit with none.
    pub fn is_selective(&self) -> bool {
        self.wanted.text.is_some() || !self.filter.is_empty() || !self.objects.is_empty()
    }

    /// Makes `-S` and `-G` ignore case.
    pub fn ignore_case(&mut self) {
        self.wanted.ignore_case = true;
    }

    /// Whether a file can differ and yet have no hunks.
    pub(crate) fn overlooks_changes(&self) -> bool {
        self.comparison.blanks != Blanks::Exact
            || self.layout.ignore_blank_lines
            || !self.layout.ignore_matching.is_empty()
    }

    pub(crate) fn admits(&self, status: Status) -> bool {
        let has = |letter| self.filter.contains(&letter);
        let letter = if status.dissimilarity().is_some() { b'B' } else { status.letter() };
        (has(letter) || !self.filter.iter().any(u8::is_ascii_uppercase)) && !has(letter.to_ascii_lowercase())
    }

    /// Acts on `flag` if it is one of the shared ones, and returns whether it was.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        Ok(self.take_format(flag, args)?
            || self.take_style(flag, args)?
            || self.take_comparison(flag, args)?)
    }

    fn take_format(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        let formats = &mut self.formats;
        let limit = |number: usize| Some(number).filter(|&number| number > 0);
        match flag {
            "-p" | "-u" | "--patch" => formats.choose().patch = true,
            "-s" | "--no-patch" => *formats = Formats { only: Some(Listing::Nothing), ..Formats::default() },
            "--raw" => formats.choose().raw = true,
            "--numstat" => formats.choose().numstat = true,
            "--shortstat" => formats.choose().shortstat = true,
            "-X" | "--dirstat" | "--dirstat-by-file" | "--cumulative" => {
                let implied = match flag {
                    "--dirstat-by-file" => ",files,",
                    "--cumulative" => ",cumulative,",
                    _ => ",",
                };
                crate::put!(&mut self.shares, implied, args.optional_value().unwrap_or_default());
                formats.choose().dirstat = Some(Shares::parse(&self.shares)?)
            }
            "--summary" => formats.choose().summary = true,
            "--patch-with-stat" => (formats.choose().patch, formats.stat) = (true, true),
            "--patch-with-raw" => (formats.choose().patch, formats.raw) = (true, true),
            "--compact-summary" => (formats.choose().stat, self.is_compact) = (true, true),
            "--binary" => (formats.choose().patch, self.binary) = (true, true),
            "--stat-width" => (formats.choose().stat, self.stat.width) = (true, limit(args.number()?)),
            "--stat-name-width" => {
                (formats.choose().stat, self.stat.name_width) = (true, limit(args.number()?))
            }
            "--stat-graph-width" => {
                (formats.choose().stat, self.stat.bar_width) = (true, limit(args.number()?))
            }
            "--stat-count" => (formats.choose().stat, self.stat.count) = (true, limit(args.number()?)),
            "--stat" => {
                formats.choose().stat = true;
                let value = args.optional_value().unwrap_or_default();
                let slots = [&mut self.stat.width, &mut self.stat.name_width, &mut self.stat.count];
                for (slot, field) in
                    slots.into_iter().zip(value.split_str(",")).filter(|(_, field)| !field.is_empty())
                {
                    *slot = limit(
                        number(field)
                            .ok_or_else(|| Error::usage(format_args!("invalid --stat value: {value}")))?,
                    );
                }
            }
            "-U" | "--unified" => {
                formats.choose().patch = true;
                if let Some(value) = args.optional_value() {
                    self.layout.context =
                        number(&value).ok_or_else(|| Error::usage("--unified expects a numerical value"))?;
                }
            }
            "--name-only" | "--name-status" | "--check" => {
                let listing = match flag {
                    "--name-only" => Listing::Names,
                    "--name-status" => Listing::Statuses,
                    _ => Listing::Check,
                };
                if formats.only.replace(listing).is_some_and(|other| other != listing) {
                    return Err(fatal!(
                        "options '--name-only', '--name-status', '--check', and '-s' cannot be used together"
                    ));
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn take_style(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        match flag {
            "-z" => self.nul = true,
            "-R" => self.is_reversed = true,
            "-O" => self.order_file = Some(command::path(&args.value()?).into()),
            "-a" | "--text" => self.is_text = true,
            "-D" | "--irreversible-delete" => self.omits_deleted = true,
            "-W" | "--function-context" => self.layout.whole_functions = true,
            "--inter-hunk-context" => self.layout.inter_hunk = args.number()?,
            "--exit-code" => self.exit_code = true,
            "--full-index" => self.full_index = true,
            "--combined-all-paths" => self.lists_all_paths = true,
            "--abbrev" => {
                self.abbreviation =
                    args.optional_value().map(|length| number(&length).unwrap_or(0).clamp(4, 40))
            }
            "--no-abbrev" => self.abbreviation = Some(40),
            "--color" => self.is_coloured = colour::from_flag(args)?,
            "--no-color" => self.is_coloured = false,
            "--no-prefix" => self.set_prefixes("", ""),
            "--default-prefix" => self.set_prefixes("a/", "b/"),
            "--src-prefix" => self.prefixes[0] = Some(args.value()?),
            "--dst-prefix" => self.prefixes[1] = Some(args.value()?),
            "--relative" => self.relative = Some(args.optional_value().unwrap_or_default()),
            "--no-relative" => self.relative = None,
            "--textconv" | "--no-textconv" => self.forbids_textconv = flag == "--no-textconv",
            "--ext-diff" | "--no-ext-diff" => self.allows_external = flag == "--ext-diff",
            "--output" => git_repo::process::write_output_to(&args.value()?)?,
            "--skip-to" | "--rotate-to" => self.start = Some((args.value()?, flag == "--rotate-to")),
            "--no-color-moved" => self.move_style = MoveStyle::Off,
            "--color-moved" => {
                let usual =
                    if self.move_style == MoveStyle::Off { MoveStyle::Zebra } else { self.move_style };
                self.move_style = args.optional_value().map_or(Ok(usual), |name| MoveStyle::parse(&name))?;
            }
            "--no-color-moved-ws" => self.move_leeway = Leeway::Nothing,
            "--color-moved-ws" => self.move_leeway = Leeway::parse(&args.value()?)?,
            "--ws-error-highlight" => {
                let list = args.value()?;
                let unknown = || Error::usage(format_args!("unknown value after ws-error-highlight={list}"));
                self.highlighted = Highlighted::parse(&list).ok_or_else(unknown)?;
            }
            "--submodule" => {
                let name = args.optional_value().unwrap_or_else(|| "log".into());
                let unknown =
                    || Error::usage(format_args!("failed to parse --submodule option parameter: '{name}'"));
                self.submodules = SubmoduleFormat::parse(&name).ok_or_else(unknown)?;
            }
            "--word-diff" => {
                self.words = match args.optional_value().as_ref().map_or(&b"plain"[..], |mode| mode) {
                    b"plain" => Some(WordStyle::Plain),
                    b"color" => Some(WordStyle::Colour),
                    b"porcelain" => Some(WordStyle::Porcelain),
                    b"none" => None,
                    other => {
                        return Err(Error::usage(format_args!(
                            "bad --word-diff argument: {}",
                            other.as_bstr()
                        )));
                    }
                };
                self.is_coloured |= self.words == Some(WordStyle::Colour);
            }
            "--word-diff-regex" => {
                self.words.get_or_insert(WordStyle::Plain);
                self.word_pattern = Some(regex(&args.value()?)?);
            }
            "--color-words" => {
                (self.words, self.is_coloured) = (Some(WordStyle::Colour), true);
                self.word_pattern = args.optional_value().map(|pattern| regex(&pattern)).transpose()?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn take_comparison(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        self.names_algorithm |=
            matches!(flag, "--minimal" | "--patience" | "--histogram" | "--diff-algorithm" | "--anchored");
        let Comparison { algorithm: chosen, blanks, ignore_indentation, anchors, .. } = &mut self.comparison;
        match flag {
            "-w" | "--ignore-all-space" => *blanks = Blanks::IgnoreAll,
            "-b" | "--ignore-space-change" => *blanks = Blanks::IgnoreAmount.max(*blanks),
            "--ignore-space-at-eol" => *blanks = Blanks::IgnoreTrailing.max(*blanks),
            "--ignore-cr-at-eol" => *blanks = Blanks::IgnoreReturn.max(*blanks),
            "--ignore-blank-lines" => self.layout.ignore_blank_lines = true,
            "-I" | "--ignore-matching-lines" => {
                let pattern = args.value()?;
                let invalid = |_| Error::usage(format_args!("invalid regex given to -I: '{pattern}'"));
                self.layout.ignore_matching.push(regex(&pattern).map_err(invalid)?);
            }
            "--minimal" | "--histogram" => *chosen = algorithm(&flag.as_bytes()[2..])?,
            "--patience" => (*chosen, *anchors) = (Algorithm::Patience, &[]),
            "--anchored" => {
                *chosen = Algorithm::Patience;
                *anchors = [*anchors, &[args.value()?]].concat().leak();
            }
            "-B" | "--break-rewrites" => {
                let rewrites = Rewrites::parse(&args.optional_value().unwrap_or_default().to_str_lossy());
                self.rewrites =
                    Some(rewrites.ok_or_else(|| Error::usage("break-rewrites expects <n>/<m> form"))?);
            }
            "--diff-algorithm" => *chosen = algorithm(&args.value()?)?,
            "--indent-heuristic" | "--no-indent-heuristic" => *ignore_indentation = flag.starts_with("--no"),
            "--no-renames" => self.renames.detection = Detection::Off,
            "-M" | "--find-renames" => self.detect(Detection::Renames, "find-renames", args)?,
            "-C" | "--find-copies" => {
                self.finds_copies_harder |= self.renames.detection == Detection::Copies;
                self.detect(Detection::Copies, "find-copies", args)?;
            }
            "--find-copies-harder" => {
                (self.renames.detection, self.finds_copies_harder) = (Detection::Copies, true)
            }
            "-l" => self.renames.limit = args.number()?,
            "--ignore-submodules" => {
                self.overlooked =
                    Some(IgnoreSubmodules::parse(&args.optional_value().unwrap_or_else(|| "all".into()))?);
            }
            "-S" | "-G" => {
                if self.wanted.text.is_some() && self.wanted.in_lines != (flag == "-G") {
                    return Err(fatal!("options '-G', '-S', and '--find-object' cannot be used together"));
                }
                (self.wanted.text, self.wanted.in_lines) = (Some(args.value()?), flag == "-G");
            }
            "--pickaxe-regex" => self.wanted.is_regex = true,
            "--pickaxe-all" => self.wanted.keeps_all = true,
            "--diff-filter" => {
                let letters = args.value()?;
                if let Some(letter) =
                    letters.chars().find(|letter| !"ACDMRTUXB".contains(letter.to_ascii_uppercase()))
                {
                    return Err(Error::usage(format_args!(
                        "unknown change class '{letter}' in --diff-filter={letters}"
                    )));
                }
                self.filter.extend(letters.iter());
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn set_prefixes(&mut self, old: &str, new: &str) {
        self.prefixes = [old, new].map(|prefix| Some(prefix.into()));
    }

    fn detect(&mut self, detection: Detection, name: &str, args: &mut Args) -> Result<()> {
        let minimum = Score::parse(&args.optional_value().unwrap_or_default().to_str_lossy());
        let minimum = minimum.ok_or_else(|| Error::usage(format_args!("invalid argument to {name}")))?;
        self.renames.detection = detection;
        self.renames.minimum = if minimum == Score::default() { Score::HALF } else { minimum };
        Ok(())
    }
}

fn number(text: &[u8]) -> Option<usize> {
    text.to_str().ok()?.parse::<u32>().ok().map(|number| number.min(1 << 30) as usize)
}

pub(crate) fn regex(pattern: &[u8]) -> Result<Regex> {
    Regex::new(pattern, regex_options(Syntax::Extended))
        .map_err(|_| fatal!("invalid regular expression: {}", pattern.as_bstr()))
}

fn algorithm(name: &[u8]) -> Result<Algorithm> {
    let invalid =
        || Error::usage(r#"option diff-algorithm accepts "myers", "minimal", "patience" and "histogram""#);
    Algorithm::parse(name).ok_or_else(invalid)
}
