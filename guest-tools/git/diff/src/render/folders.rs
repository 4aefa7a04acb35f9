//! `--dirstat`: each folder's share of the changes.

use git_repo::{ByteSlice, Result, fatal, paths};

use super::Amount;
use crate::text::Fingerprint;
use crate::{Change, Differ, put};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Unit {
    Bytes,
    Lines,
    Files,
}

/// How shares are counted, and which are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shares {
    unit: Unit,
    /// A folder that is shown counts towards its parent as well.
    is_cumulative: bool,
    least_permille: u64,
}

impl Shares {
    pub(super) fn counts_lines(self) -> bool {
        self.unit == Unit::Lines
    }

    /// Reads a list such as `files,10,cumulative`.
    pub(crate) fn parse(list: &[u8]) -> Result<Self> {
        let mut shares = Self { unit: Unit::Bytes, is_cumulative: false, least_permille: 30 };
        for word in list.to_str_lossy().split(',').filter(|word| !word.is_empty()) {
            match word {
                "changes" => shares.unit = Unit::Bytes,
                "lines" => shares.unit = Unit::Lines,
                "files" => shares.unit = Unit::Files,
                "cumulative" | "noncumulative" => shares.is_cumulative = word == "cumulative",
                _ => {
                    let percent: f64 =
                        word.parse().map_err(|_| fatal!("Unknown dirstat parameter '{word}'"))?;
                    shares.least_permille = (percent * 10.0) as u64;
                }
            }
        }
        Ok(shares)
    }
}

/// A folder whose files are being added up.
struct Folder<'a> {
    path: &'a [u8],
    amount: u64,
    /// A folder that only leads to another is not shown.
    has_own_files: bool,
    subfolders: usize,
}

impl Differ<'_> {
    fn weight(&self, change: &Change, unit: Unit) -> Result<usize> {
        Ok(match unit {
            _ if change.old.has_content_of(&change.new) => 0,
            Unit::Files => 1,
            Unit::Lines => match self.amount(change)? {
                Some(Amount::Bytes(old, new)) => (old + new).div_ceil(64),
                amount => amount.map(Amount::lines).map_or(0, |(added, removed)| added + removed),
            },
            Unit::Bytes => {
                let (old, new) = (change.old.read(self.repo)?, change.new.read(self.repo)?);
                (old.len() + new.len() - 2 * Fingerprint::of(&old).shared(&Fingerprint::of(&new))).max(1)
            }
        })
    }

    pub(super) fn write_shares(&self, out: &mut Vec<u8>, changes: &[Change], shares: Shares) -> Result<()> {
        let weigh = |change| Ok(self.weight(change, shares.unit)? as u64);
        let weights = changes.iter().map(weigh).collect::<Result<Vec<_>>>()?;
        let total = weights.iter().sum::<u64>().max(1);
        let mut open = Vec::<Folder>::new();
        // The empty path at the end closes every folder.
        for (path, weight) in
            changes.iter().map(|change| &change.path()[..]).zip(weights).chain([(&b""[..], 0)])
        {
            while let Some(folder) = open.pop_if(|folder| paths::below(path, folder.path).is_none()) {
                let permille = folder.amount * 1000 / total;
                let is_shown = (folder.has_own_files || folder.subfolders > 1)
                    && folder.amount > 0
                    && permille >= shares.least_permille;
                if is_shown {
                    put!(out, format_args!("{:4}.{}% ", permille / 10, permille % 10), folder.path, "/\n");
                }
                if let Some(parent) = open.last_mut() {
                    parent.amount += if is_shown && !shares.is_cumulative { 0 } else { folder.amount };
                    parent.subfolders += 1;
                }
            }
            open.extend(paths::parents(path).skip(open.len()).map(|path| Folder {
                path,
                amount: 0,
                has_own_files: false,
                subfolders: 0,
            }));
            if let Some(folder) = open.last_mut() {
                (folder.amount, folder.has_own_files) = (folder.amount + weight, true);
            }
        }
        Ok(())
    }
}
