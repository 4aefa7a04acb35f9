//! The commits that references have pointed at.

use git_repo::refs::LogEntry;
use git_repo::{BString, ByteSlice, Kind, Repo, Result, fatal, now};

use super::WalkOptions;
use crate::revision::logged_reference;
use crate::{Tip, date};

/// An entry of a reference's log.
#[derive(Clone)]
pub struct Move {
    /// The reference, as the user named it.
    pub name: BString,
    /// How many moves ago it was.
    pub index: usize,
    /// The user chose a starting point by its time, or if this holds `false`, by its number.
    pub by_time: Option<bool>,
    /// The entry.
    pub entry: LogEntry,
}

impl Move {
    pub(super) fn is_within(&self, options: &WalkOptions) -> bool {
        (options.since.unwrap_or(i64::MIN)..=options.until.unwrap_or(i64::MAX))
            .contains(&self.entry.signature.time.seconds)
    }
}

/// The moves of all `tips` to commits, latest first.
pub fn moves(repo: &Repo, tips: &[Tip]) -> Result<Vec<Move>> {
    let mut logs = tips.iter().map(|tip| log_of(repo, tip)).collect::<Result<Vec<_>>>()?;
    let mut moves = Vec::new();
    while let Some(next) = logs
        .iter_mut()
        .rev()
        .max_by_key(|log| log.last().map(|step| step.entry.signature.time.seconds))
        .and_then(Vec::pop)
    {
        moves.extend(
            repo.objects.find(next.entry.new)?.filter(|object| object.kind == Kind::Commit).map(|_| next),
        );
    }
    Ok(moves)
}

/// Oldest first, and up to the move that the name selects.
fn log_of(repo: &Repo, tip: &Tip) -> Result<Vec<Move>> {
    if tip.is_excluded {
        return Err(fatal!("cannot walk reflogs for {}", tip.name));
    }
    let (name, selector) =
        tip.name.strip_suffix(b"}").and_then(|name| name.split_once_str("@{")).unwrap_or((&tip.name, b""));
    let Some(full) = logged_reference(repo, name)? else { return Ok(Vec::new()) };
    let selector = selector.to_str_lossy();
    let first: Option<usize> = selector.parse().ok();
    let until = date::parse_loose(&selector, now()).filter(|_| first.is_none());
    let by_time = (!selector.is_empty()).then_some(first.is_none());
    let log = repo.refs.log(&full)?;
    let name: BString = if name.is_empty() { full } else { name.into() };
    let moves = (0..log.len()).rev().zip(log).map(|(index, entry)| Move {
        name: name.clone(),
        index,
        by_time,
        entry,
    });
    Ok(moves
        .filter(|step| {
            Some(step.index) >= first && until.is_none_or(|time| step.entry.signature.time.seconds <= time)
        })
        .collect())
}
