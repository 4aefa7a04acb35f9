//! Sparse checkouts: which tracked files the work tree leaves out.

use std::path::PathBuf;
use std::sync::Once;

use crate::{Ignore, Index, Repo, Result, cone, files, paths};

/// The patterns of a sparse checkout. Those of cone mode mean the same when they are read as ordinary ones.
pub struct Sparse(Option<Ignore>);

impl Sparse {
    /// The patterns of this work tree, if it has any.
    pub fn of(repo: &Repo) -> Result<Self> {
        if !repo.config.flag("core.sparseCheckout", false)? {
            return Ok(Self(None));
        }
        static WARNING: Once = Once::new();
        let Some(text) = files::read(&Self::file(repo))? else { return Ok(Self(None)) };
        if repo.config.flag("core.sparseCheckoutCone", false)? {
            WARNING.call_once(|| drop(cone::directories(&text)));
        }
        Ok(Self::parse(&text))
    }

    /// Where the patterns are kept.
    pub fn file(repo: &Repo) -> PathBuf {
        repo.git_dir.join("info/sparse-checkout")
    }

    /// The patterns in `text`.
    pub fn parse(text: &[u8]) -> Self {
        let mut patterns = Ignore::default();
        patterns.add_file(text, b"");
        Self(Some(patterns))
    }

    /// Whether this is a sparse checkout.
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Whether a new version of `path` gets skip-worktree: as the one in `index` has, or else as the patterns say.
    pub fn skips(&self, index: &Index, path: &[u8]) -> bool {
        index.stages(path).first().map_or_else(|| self.excludes(path), |old| old.skip_worktree)
    }

    /// Whether the patterns leave the file `path` out.
    pub fn excludes(&self, path: &[u8]) -> bool {
        self.0.as_ref().is_some_and(|patterns| {
            let inherited = || paths::parents(path).rev().find_map(|parent| patterns.own_rule(parent, true));
            patterns.own_rule(path, false).or_else(inherited).is_none_or(|rule| rule.pattern.is_negative())
        })
    }
}
