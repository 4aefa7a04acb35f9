//! The flags that choose and order commits.

use git_diff::text::{chomp, lines, regex_options};
use git_repo::{Args, BString, ByteSlice, Commit, Config, Result, fatal, now};
use posix_regex::{Regex, Syntax};

use crate::{Mailmap, date};

/// The help for [`WalkOptions::take_flag`] and [`crate::RangeFlags::take_flag`].
#[macro_export]
macro_rules! walk_help {
    () => {
        "
Which commits:
    --all, --branches[=<glob>], --tags[=<glob>], --remotes[=<glob>], --glob=<glob>, --exclude=<glob>
    --not, --stdin, -<n>, -n <n>, --skip=<n>, --since=<date>, --until=<date>
    --author=<regex>, --committer=<regex>, --grep=<regex>, --all-match, --invert-grep, -i, -E, -F, -P
    --merges, --no-merges, --min-parents=<n>, --max-parents=<n>, --first-parent, --ancestry-path[=<commit>]
    --exclude-first-parent-only, --exclude-hidden=<section>, --reflog, --bisect, --ignore-missing
    --left-only, --right-only, --cherry-pick, --cherry-mark, --cherry
    --full-history, --simplify-merges, --simplify-by-decoration, --show-pulls, --sparse
In which order:
    --reverse, --topo-order, --date-order, --author-date-order, --no-walk[=unsorted], -g"
    };
}

/// An order in which no commit comes before its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Each line of history stays together.
    Topological,
    /// Otherwise by the time of committing.
    Date,
    /// Otherwise by the time of writing.
    AuthorDate,
}

/// What to do with a commit whose change the other side of `a...b` has too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cherries {
    /// Leave it out.
    Drop,
    /// Mark it.
    Mark,
}

/// How to walk.
#[derive(Clone, Default)]
pub struct WalkOptions {
    /// Stop after this many commits.
    pub max_count: Option<usize>,
    /// Follow only the first parent of a merge.
    pub first_parent: bool,
    /// Show just the commits that were named, by date if this holds `true`.
    pub no_walk: Option<bool>,
    /// Oldest first.
    pub reverse: bool,
    /// If absent, the newest commit that is known comes next.
    pub order: Option<Order>,
    /// Give each commit the nearest ancestors that paths do not rule out as its parents.
    pub rewrites_parents: bool,
    /// Walk the logs of references, not parents.
    pub reflog: bool,
    /// Leave out commits with more parents.
    pub max_parents: Option<usize>,
    /// Whether equal changes on both sides are looked for.
    pub cherries: Option<Cherries>,
    /// Patterns ignore case.
    pub ignore_case: bool,
    /// Keep only the left side of `a...b`, or if this holds `false`, the right.
    pub only_left: Option<bool>,
    /// Commits after `--until` are candidates all the same, though they are not shown.
    pub(crate) lists_too_new: bool,
    /// Parents that are not there are passed over.
    pub skips_missing: bool,
    /// An excluded merge excludes only its first parent.
    pub(super) excludes_first_parent_only: bool,
    /// A merge that brings a change to its first parent is shown.
    pub(super) shows_pulls: bool,
    /// Commits that change none of the paths are shown all the same.
    pub(super) is_sparse: bool,
    /// Like `since`, but older commits do not end the walk.
    pub(super) shown_since: Option<i64>,
    /// The values of `--ancestry-path`. An empty one stands for the excluded commits.
    pub(super) waypoints: Vec<BString>,
    pub(super) min_parents: usize,
    pub(super) skip: usize,
    pub(super) since: Option<i64>,
    pub(super) until: Option<i64>,
    pub(super) ancestry_path: bool,
    pub(super) full_history: bool,
    pub(super) simplify_merges: bool,
    pub(super) by_decoration: bool,
    /// For the author, the committer and the message.
    patterns: [Vec<BString>; 3],
    syntax: Option<Syntax>,
    all_match: bool,
    invert: bool,
}

impl WalkOptions {
    /// The defaults that `config` sets.
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self { syntax: Some(pattern_syntax(config)?), ..Self::default() })
    }

    /// Acts on `flag` if it is about the walk, and returns whether it was.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        // Like git, this takes a date that makes no sense for the present.
        let moment = |text: BString| date::parse_loose(&text.to_str_lossy(), now()).or(Some(now().seconds));
        match flag {
            "-n" | "--max-count" => (self.max_count, self.no_walk) = (count(&args.value()?)?, None),
            "--skip" => self.skip = count(&args.value()?)?.unwrap_or(0),
            "--since" | "--after" => self.since = moment(args.value()?),
            "--until" | "--before" => self.until = moment(args.value()?),
            "--author" => self.patterns[0].push(args.value()?),
            "--committer" => self.patterns[1].push(args.value()?),
            "--grep" => self.patterns[2].push(args.value()?),
            "--all-match" => self.all_match = true,
            "--invert-grep" => self.invert = true,
            "-i" | "--regexp-ignore-case" => self.ignore_case = true,
            "--basic-regexp" => self.syntax = None,
            "-E" | "--extended-regexp" => self.syntax = Some(Syntax::Extended),
            "-F" | "--fixed-strings" => self.syntax = Some(Syntax::Fixed),
            "-P" | "--perl-regexp" => self.syntax = Some(Syntax::Perl),
            "--merges" => self.min_parents = 2,
            "--no-merges" => self.max_parents = Some(1),
            "--min-parents" => self.min_parents = count(&args.value()?)?.unwrap_or(0),
            "--max-parents" => self.max_parents = count(&args.value()?)?,
            "--first-parent" => self.first_parent = true,
            "--no-min-parents" => self.min_parents = 0,
            "--no-max-parents" => self.max_parents = None,
            "--max-age" => self.since = Some(args.number()?),
            "--min-age" => self.until = Some(args.number()?),
            "--since-as-filter" => self.shown_since = moment(args.value()?),
            "--exclude-first-parent-only" => self.excludes_first_parent_only = true,
            "--show-pulls" => self.shows_pulls = true,
            "--sparse" | "--dense" => self.is_sparse = flag == "--sparse",
            "--ancestry-path" => {
                (self.ancestry_path, self.full_history) = (true, true);
                self.waypoints.push(args.optional_value().unwrap_or_default());
            }
            "--full-history" => self.full_history = true,
            "--simplify-merges" | "--simplify-by-decoration" => {
                (self.simplify_merges, self.full_history, self.rewrites_parents) = (true, true, true);
                self.by_decoration |= flag == "--simplify-by-decoration";
                self.order.get_or_insert(Order::Topological);
            }
            "--left-only" | "--right-only" => self.only_left = Some(flag == "--left-only"),
            "--cherry-pick" => self.cherries = Some(Cherries::Drop),
            "--cherry-mark" => self.cherries = Some(Cherries::Mark),
            "--cherry" => {
                (self.cherries, self.only_left, self.max_parents) =
                    (Some(Cherries::Mark), Some(false), Some(1))
            }
            "--reverse" => self.reverse = !self.reverse,
            "--topo-order" => self.order = Some(Order::Topological),
            "--date-order" => self.order = Some(Order::Date),
            "--author-date-order" => self.order = Some(Order::AuthorDate),
            "--no-walk" => self.no_walk = Some(args.optional_value().is_none_or(|order| order != "unsorted")),
            "--do-walk" => self.no_walk = None,
            "-g" | "--walk-reflogs" => self.reflog = true,
            _ if flag[1..].starts_with(|first: char| first.is_ascii_digit()) => {
                let number = [&flag.as_bytes()[1..], &args.optional_value().unwrap_or_default()].concat();
                (self.max_count, self.no_walk) = (count(&number)?, None);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// How the patterns of `grep` and `log --grep` are read, unless a flag says otherwise.
pub fn pattern_syntax(config: &Config) -> Result<Syntax> {
    Ok(match config.string("grep.patternType").map(|name| &**name) {
        Some(b"basic") => Syntax::Basic,
        Some(b"extended") => Syntax::Extended,
        Some(b"fixed") => Syntax::Fixed,
        Some(b"perl") => Syntax::Perl,
        _ if config.flag("grep.extendedRegexp", false)? => Syntax::Extended,
        _ => Syntax::Basic,
    })
}

/// A negative count is no limit.
fn count(text: &[u8]) -> Result<Option<usize>> {
    let number: i32 =
        text.to_str_lossy().parse().map_err(|_| fatal!("'{}': not an integer", text.as_bstr()))?;
    Ok(number.try_into().ok())
}

/// The patterns that a commit's people and message must match.
pub struct Filter {
    people: [Vec<Regex>; 2],
    message: Vec<Regex>,
    all_match: bool,
    invert: bool,
}

impl Filter {
    /// Nothing if there are no patterns.
    pub fn new(options: &WalkOptions) -> Result<Option<Self>> {
        let syntax = regex_options(options.syntax.unwrap_or(Syntax::Basic));
        let settings = posix_regex::Options { ignore_case: options.ignore_case, ..syntax };
        let compile = |field: usize, origin: &str| {
            let compile = |pattern: &BString| {
                Regex::new(pattern, settings).map_err(|why| fatal!("{origin}, '{pattern}': {why}"))
            };
            options.patterns[field].iter().map(compile).collect::<Result<Vec<_>>>()
        };
        let (people, message) = ([compile(0, "header")?, compile(1, "header")?], compile(2, "command line")?);
        let filter = Self { people, message, all_match: options.all_match, invert: options.invert };
        Ok(options.patterns.iter().any(|patterns| !patterns.is_empty()).then_some(filter))
    }

    pub fn admits(&self, commit: &Commit, mailmap: &Mailmap) -> bool {
        let is_theirs =
            self.people.iter().zip([&commit.author, &commit.committer]).all(|(patterns, person)| {
                patterns.is_empty()
                    || patterns.iter().any(|regex| regex.is_match(&mailmap.apply(person).identity()))
            });
        let lines = lines(&commit.message);
        let mut found = self.message.iter().map(|regex| lines.iter().any(|line| regex.is_match(chomp(line))));
        let is_found =
            if self.all_match && !self.invert { found.all(|found| found) } else { found.any(|found| found) };
        is_theirs && (self.message.is_empty() || is_found != self.invert)
    }
}
