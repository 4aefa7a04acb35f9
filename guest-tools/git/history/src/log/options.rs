//! The command line that `log`, `show` and their kin share.

use git_diff::Formats;
use git_repo::{Args, BString, ByteSlice, Config, Error, Result, config, fatal};

use crate::{Order, PrettyOptions, RangeFlags, WalkOptions};

/// The help for the flags that [`LogOptions::take_flag`] adds to those of walks and diffs.
#[macro_export]
macro_rules! log_help {
    () => {
        "
How to show a commit:
    --oneline, --pretty[=<format>], --format=<format>, --abbrev-commit, --date=<format>, --graph
    --decorate[=short|full|no], --decorate-refs=<glob>, --decorate-refs-exclude=<glob>, --source
    --parents, --left-right, --boundary, --[no-]notes, --[no-]mailmap, --[no-]expand-tabs
    -m, -c, --cc, --diff-merges=<how>, --full-diff, --follow
    -L <start>,<end>:<file>, -L :<function>:<file>"
    };
}

/// What to compare a merge with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergeDiff {
    /// Nothing.
    Off,
    /// Its first parent.
    FirstParent,
    /// Each parent in turn.
    Separate,
    /// All parents at once.
    Combined,
    /// All at once, without the hunks that just take one parent's version.
    Dense,
}

/// Which commits to show, and how.
pub struct LogOptions {
    /// The flags among the revisions.
    pub range: RangeFlags,
    /// The walk.
    pub walk: WalkOptions,
    /// The description of each commit.
    pub pretty: PrettyOptions,
    /// Its changes.
    pub diff: git_diff::Options,
    /// What to compare a merge with, if the user chose that.
    pub merges: Option<MergeDiff>,
    /// Whether to follow the one path through renames, if the user chose that.
    pub follows: Option<bool>,
    /// Show people under their proper names.
    pub maps_people: bool,
    /// Show the names of each commit.
    pub decorates: bool,
    /// Draw the graph.
    pub draws: bool,
    /// Leave out the commits that have no changes to show.
    pub needs_changes: bool,
    pub(super) diffs_roots: bool,
    pub(super) shows_source: bool,
    pub(super) shows_boundary: bool,
    pub(super) full_diff: bool,
    pub(super) line_ranges: Vec<BString>,
    /// The values of `--find-object`.
    pub(super) sought: Vec<BString>,
    /// A flag about merges asked for patches: of all commits, or if this holds `false`, of merges only.
    pub(super) implies_patches: Option<bool>,
}

impl LogOptions {
    /// The defaults that `config` sets.
    pub fn new(config: &Config) -> Result<Self> {
        let mut options = Self {
            range: RangeFlags::default(),
            walk: WalkOptions::new(config)?,
            pretty: PrettyOptions::default(),
            diff: git_diff::Options::new(config)?,
            merges: None,
            follows: None,
            maps_people: config.flag("log.mailmap", true)?,
            decorates: false,
            draws: false,
            needs_changes: false,
            diffs_roots: config.flag("log.showRoot", true)?,
            shows_source: false,
            shows_boundary: false,
            full_diff: false,
            line_ranges: Vec::new(),
            sought: Vec::new(),
            implies_patches: None,
        };
        options.pretty.abbreviates = config.flag("log.abbrevCommit", false)?;
        options.decorate(config.string("log.decorate").map_or(b"auto", |style| style));
        Ok(options)
    }

    /// Returns whether `style` is valid.
    fn decorate(&mut self, style: &[u8]) -> bool {
        let wanted = match style {
            b"auto" => Some(git_repo::process::writes_to_terminal()),
            b"short" | b"full" => Some(true),
            _ => config::parse_bool(style),
        };
        (self.decorates, self.pretty.decorations.is_full) = (wanted == Some(true), style == b"full");
        wanted.is_some()
    }

    /// Acts on `flag` if it is one of the shared ones, and returns whether it was.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args, config: &Config) -> Result<bool> {
        match flag {
            "--graph" | "--no-graph" => self.draws = flag == "--graph",
            "--follow" | "--no-follow" => self.follows = Some(flag == "--follow"),
            "-L" => self.line_ranges.push(args.value()?),
            "--find-object" => self.sought.push(args.value()?),
            "--boundary" => self.shows_boundary = true,
            "--source" => self.shows_source = true,
            "--full-diff" => self.full_diff = true,
            "--mailmap" | "--use-mailmap" | "--no-mailmap" | "--no-use-mailmap" => {
                self.maps_people = !flag.starts_with("--no")
            }
            "--no-decorate" => self.decorates = false,
            "--decorate" => {
                let style = args.optional_value().unwrap_or_else(|| "short".into());
                if !self.decorate(&style) {
                    return Err(fatal!("invalid --decorate option: {style}"));
                }
            }
            "--decorate-refs" => self.pretty.decorations.included.push(args.value()?),
            "--decorate-refs-exclude" => self.pretty.decorations.excluded.push(args.value()?),
            "--clear-decorations" => {
                let decorations = &mut self.pretty.decorations;
                (decorations.included, decorations.excluded, decorations.is_cleared) = (vec![], vec![], true);
            }
            "-q" | "--quiet" => {
                self.diff.formats = Formats { only: Some(git_diff::Listing::Nothing), ..Formats::default() }
            }
            "-m" => self.merges = Some(usual_merge_diff(config)?),
            "-c" => (self.merges, self.implies_patches) = (Some(MergeDiff::Combined), Some(true)),
            "--cc" => (self.merges, self.implies_patches) = (Some(MergeDiff::Dense), Some(true)),
            "--dd" => (self.merges, self.implies_patches) = (Some(MergeDiff::FirstParent), Some(true)),
            "--no-diff-merges" => self.merges = Some(MergeDiff::Off),
            "--diff-merges" => {
                let name = args.value()?;
                let how =
                    if name == "on" || name == "m" { usual_merge_diff(config) } else { merge_diff(&name) };
                (self.merges, self.implies_patches) = (Some(how?), Some(false))
            }
            "--root" => self.diffs_roots = true,
            // Trees are always entered.
            "-r" => {}
            _ => {
                return Ok(self.range.take_flag(flag, args)?
                    || self.walk.take_flag(flag, args)?
                    || self.pretty.take_flag(flag, args, config)?
                    || self.diff.take_flag(flag, args)?);
            }
        }
        Ok(true)
    }

    /// Reads all flags, which must be among the shared ones.
    pub fn parse(&mut self, args: &mut Args, config: &Config) -> Result<()> {
        while let Some(flag) = args.next_flag()? {
            if !self.take_flag(&flag, args, config)? {
                return Err(args.unsupported());
            }
        }
        Ok(())
    }

    /// Applies what one flag implies for another.
    pub(super) fn settle(&mut self) -> Result<()> {
        if self.draws {
            let clash = [
                (self.walk.reverse, "--reverse"),
                (self.walk.reflog, "--walk-reflogs"),
                (self.walk.no_walk.is_some(), "--no-walk"),
            ];
            if let Some((_, flag)) = clash.iter().find(|clash| clash.0) {
                return Err(fatal!("options '{flag}' and '--graph' cannot be used together"));
            }
            self.walk.order.get_or_insert(Order::Topological);
        }
        if !self.line_ranges.is_empty() {
            let formats = Formats { patch: false, ..self.diff.formats };
            if formats.any() {
                return Err(fatal!("-L does not yet support diff formats besides -p and -s"));
            }
            if self.draws || self.walk.reverse || self.pretty.shows_parents {
                return Err(Error::unsupported("-L with --graph, --parents or --reverse"));
            }
            self.diff.formats.patch = formats.is_unset();
            self.walk.lists_too_new = true;
            self.walk.order.get_or_insert(Order::Topological);
        }
        self.walk.rewrites_parents |= self.draws || self.pretty.shows_parents;
        self.pretty.cherries = self.walk.cherries;
        if self.walk.ignore_case {
            self.diff.ignore_case();
        }
        if self.walk.first_parent && self.merges.is_none_or(|merges| merges == MergeDiff::Separate) {
            self.merges = Some(MergeDiff::FirstParent);
        }
        self.implies_patches.take_if(|_| !self.diff.formats.is_unset());
        self.diff.formats.patch |= self.implies_patches.is_some();
        Ok(())
    }
}

fn usual_merge_diff(config: &Config) -> Result<MergeDiff> {
    config.string("log.diffMerges").map_or(Ok(MergeDiff::Separate), |name| merge_diff(name))
}

fn merge_diff(name: &[u8]) -> Result<MergeDiff> {
    Ok(match name {
        b"off" | b"none" => MergeDiff::Off,
        b"1" | b"first-parent" => MergeDiff::FirstParent,
        b"m" | b"on" | b"separate" => MergeDiff::Separate,
        b"c" | b"combined" => MergeDiff::Combined,
        b"cc" | b"dense-combined" => MergeDiff::Dense,
        b"r" | b"remerge" => return Err(Error::unsupported("--diff-merges=remerge")),
        _ => return Err(fatal!("invalid value for '--diff-merges': '{}'", name.as_bstr())),
    })
}
