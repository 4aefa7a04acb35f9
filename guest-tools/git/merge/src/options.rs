//! The settings and `-X` options of a merge.

use git_diff::text::{Algorithm, Blanks, Favour, MergeRules, Score, Style};
use git_diff::{Detection, Renames};
use git_repo::{BString, ByteSlice, Config, Result, config, fatal};

/// What becomes of a file that one side adds to a directory that the other renamed.
#[derive(Clone, Copy, PartialEq)]
pub enum DirectoryRenames {
    /// It stays.
    Ignore,
    /// It moves.
    Follow,
    /// It moves, and counts as a conflict.
    Ask,
}

/// How to merge.
#[derive(Clone)]
pub struct Options {
    /// How texts are merged.
    pub rules: MergeRules,
    /// How renamed files are found.
    pub renames: Renames,
    /// What renamed directories do.
    pub directory_renames: DirectoryRenames,
    /// Each version is first converted as adding it now would.
    pub renormalizes: bool,
    /// Where their tree lies within ours, or ours within theirs. The empty path has it guessed.
    pub subtree: Option<BString>,
}

const RENAME_LIMIT: usize = 7000;

impl Options {
    /// The defaults that `config` sets.
    pub fn new(config: &Config) -> Result<Self> {
        let mut rules = MergeRules::default();
        rules.comparison.algorithm = Algorithm::Histogram;
        if let Some(name) = config.string("merge.conflictStyle") {
            rules.style = Style::parse(name)
                .ok_or_else(|| fatal!("unknown style '{name}' given for 'merge.conflictstyle'"))?;
        }
        let renames = Renames { limit: RENAME_LIMIT, ..Renames::default() };
        let mut renames = renames.configured(config, "diff")?.configured(config, "merge")?;
        renames.detection = renames.detection.min(Detection::Renames);
        let follows = config.string("merge.directoryRenames").and_then(|value| config::parse_bool(value));
        Ok(Self {
            rules,
            renames,
            directory_renames: match follows {
                Some(true) => DirectoryRenames::Follow,
                Some(false) => DirectoryRenames::Ignore,
                None => DirectoryRenames::Ask,
            },
            renormalizes: config.flag("merge.renormalize", false)?,
            subtree: None,
        })
    }

    /// Acts on the value of `-X`.
    pub fn take(&mut self, option: &[u8]) -> Result<()> {
        let unknown = || fatal!("unknown strategy option: -X{}", option.as_bstr());
        let (name, value) =
            option.split_once_str("=").map_or((option, None), |(name, value)| (name, Some(value)));
        let comparison = &mut self.rules.comparison;
        let mut overlook = |blanks: Blanks| comparison.blanks = comparison.blanks.max(blanks);
        match (name, value) {
            (b"ours", None) => self.rules.favour = Some(Favour::Ours),
            (b"theirs", None) => self.rules.favour = Some(Favour::Theirs),
            (b"subtree", path) => self.subtree = Some(path.unwrap_or_default().into()),
            (b"ignore-cr-at-eol", None) => overlook(Blanks::IgnoreReturn),
            (b"ignore-space-at-eol", None) => overlook(Blanks::IgnoreTrailing),
            (b"ignore-space-change", None) => overlook(Blanks::IgnoreAmount),
            (b"ignore-all-space", None) => overlook(Blanks::IgnoreAll),
            (name @ (b"patience" | b"histogram"), None) | (b"diff-algorithm", Some(name)) => {
                comparison.algorithm = Algorithm::parse(name).ok_or_else(unknown)?;
            }
            (b"renormalize" | b"no-renormalize", None) => self.renormalizes = name == b"renormalize",
            (b"no-renames", None) => self.renames.detection = Detection::Off,
            (b"find-renames", score) | (b"rename-threshold", score @ Some(_)) => {
                let score = Score::parse(&score.unwrap_or_default().to_str_lossy()).ok_or_else(unknown)?;
                self.renames.minimum = if score == Score::default() { Score::HALF } else { score };
                self.renames.detection = Detection::Renames;
            }
            _ => return Err(unknown()),
        }
        Ok(())
    }
}
