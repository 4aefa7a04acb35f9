//! The ways to merge, as `-s` and `-X` choose them.

use git_diff::Detection;
use git_diff::text::Algorithm;
use git_merge::{DirectoryRenames, Options};
use git_repo::{BString, ByteSlice, Config, Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    Octopus,
    Ort,
    Ours,
    Recursive,
    Resolve,
    Subtree,
}

const NAMES: [(&str, Strategy); 6] = [
    ("octopus", Strategy::Octopus),
    ("ort", Strategy::Ort),
    ("ours", Strategy::Ours),
    ("recursive", Strategy::Recursive),
    ("resolve", Strategy::Resolve),
    ("subtree", Strategy::Subtree),
];

impl Strategy {
    pub fn parse(name: &[u8]) -> Result<Self> {
        NAMES.iter().find(|(known, _)| known.as_bytes() == name).map(|found| found.1).ok_or_else(|| {
            let (name, all) = (name.as_bstr(), NAMES.map(|(name, _)| name).join(" "));
            Error::plain(
                format!("Could not find merge strategy '{name}'.\nAvailable strategies are: {all}."),
                1,
            )
        })
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize].0
    }

    /// How it merges trees, given the values of `-X`. All but `ours` are settings of one algorithm.
    pub fn options(self, config: &Config, given: &[BString]) -> Result<Options> {
        let mut options = Options::new(config)?;
        match self {
            Self::Ort | Self::Ours => {}
            Self::Subtree => options.subtree = Some(BString::default()),
            Self::Recursive => {
                let configured = config.string("diff.algorithm").and_then(|name| Algorithm::parse(name));
                options.rules.comparison.algorithm = configured.unwrap_or_default();
            }
            Self::Octopus | Self::Resolve => {
                options.rules.comparison.algorithm = Algorithm::Myers;
                options.renames.detection = Detection::Off;
                options.directory_renames = DirectoryRenames::Ignore;
            }
        }
        given.iter().try_for_each(|option| options.take(option))?;
        Ok(options)
    }
}
