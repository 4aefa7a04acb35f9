//! Deciding what a path should hold, given its base and what the view and the host have there now.

use std::borrow::Cow;

use super::repository::{Repository, without_conversions};
use super::text;
use crate::memory::{Blob, Contents, Export, MAX_MERGED_BYTES, Record, State};
use crate::quota::Account;

const EXECUTABLE: u32 = 0o111;

/// What the host should have, with both sides' changes. `None` is a conflict.
pub(super) fn merge(base: &State, view: &State, host: &State) -> Option<State> {
    let mode = |ours: u32, theirs: u32| match base.mode().filter(|_| base.is_dir() == view.is_dir()) {
        Some(base) => ours & (ours ^ base) | theirs & !(ours ^ base),
        None if view.is_dir() => theirs,
        None => theirs | ours & EXECUTABLE,
    };
    match (view, host) {
        (State::Dir { mode: ours }, State::Dir { mode: theirs }) => {
            Some(State::Dir { mode: mode(*ours, *theirs) })
        }
        (State::File { mode: ours, blob: our_blob }, State::File { mode: theirs, blob: their_blob }) => {
            let blob = if host.has_same_bytes(base) {
                our_blob.clone()
            } else if view.has_same_bytes(host) || view.has_same_bytes(base) {
                their_blob.clone()
            } else {
                let merged = text::merge(&as_text(base)?, [&as_text(view)?, &as_text(host)?])?;
                let mut contents = Contents::default();
                contents.write_all(&merged, 0, &mut Account::unlimited()).ok()?;
                Blob::Kept(contents)
            };
            Some(State::File { mode: mode(*ours, *theirs), blob })
        }
        _ if host.has_same_bytes(base) => Some(view.clone()),
        _ if view.has_same_bytes(host) => Some(host.clone()),
        // What a folder holds is judged entry by entry, so the folder itself is nothing to fight over.
        (State::Dir { .. }, State::Absent) => Some(view.clone()),
        (State::Absent, _) if base.is_dir() || host.is_dir() => Some(host.clone()),
        _ => None,
    }
}

/// No file at all merges as an empty one.
fn as_text(state: &State) -> Option<Cow<'static, [u8]>> {
    if state.is_absent() {
        return Some(Cow::Borrowed(b""));
    }
    let contents = state.contents().filter(|contents| contents.len() <= MAX_MERGED_BYTES)?;
    let mut bytes = vec![0; contents.len() as usize];
    contents.read(&mut bytes, 0);
    text::is_text(&bytes).then_some(bytes.into())
}

/// Which of a path's exports the host has taken, if any: of those that it seems to have, the closest to its file.
pub(super) fn taken_export(
    path: &[u8],
    record: &Record,
    host: &State,
    repository: Option<&Repository>,
) -> Option<usize> {
    let is_untouched = host.equals(&record.base);
    let changes_bytes = |export: &Export| !export.state.has_same_bytes(&record.base);
    // The owner may have applied an export and then changed the same lines. Only git knows that.
    let stored = |export: &Export| {
        let repository = repository
            .filter(|_| changes_bytes(export))
            .filter(|it| export.was_new_to_git && it.has_staged_since(export.at))?;
        Some((repository, export.state.blob()?.id().filter(|id| repository.has_loose(id))?))
    };
    let is_taken = |export: &Export| {
        let merged =
            if is_untouched { Some(export.state.clone()) } else { merge(&record.base, &export.state, host) };
        if let Some(merged) = merged.as_ref().filter(|_| !is_untouched)
            && merged.has_same_bytes(host)
            && (changes_bytes(export) || merged.is_executable() == host.is_executable())
        {
            return true;
        }
        stored(export).is_some_and(|(repository, id)| merged.is_none() || repository.index_has(path, &id))
            || merged.is_none() && is_converted(&export.state, host)
    };
    let distance = |export: &Export| {
        let lines = match as_text(&export.state).zip(as_text(host)) {
            _ if export.state.has_same_bytes(host) => 0,
            Some((ours, theirs)) => 1 + text::distance(&ours, &theirs),
            None => usize::MAX,
        };
        (lines, export.state.is_executable() != host.is_executable())
    };
    let offers =
        record.exports.iter().enumerate().rev().filter(|(_, export)| !export.state.equals(&record.base));
    let (closest, taken) =
        offers.filter(|(_, export)| is_taken(export)).min_by_key(|(_, export)| distance(export))?;
    // The owner's edit of a later one may have made it look like an earlier.
    let is_later_one =
        |export: &Export| !export.state.has_same_bytes(&taken.state) && stored(export).is_some();
    Some(record.exports.iter().rposition(is_later_one).map_or(closest, |later| later.max(closest)))
}

/// Whether the host's text has some of an export's edits and lacks others. The owner has then undone those, or
/// happens to have made the first, and nothing tells which.
pub(super) fn has_part_of_export(record: &Record, host: &State) -> bool {
    if record.exports.is_empty() || host.has_same_bytes(&record.base) {
        return false;
    }
    let Some((base, host)) = as_text(&record.base).zip(as_text(host)) else { return false };
    record.exports.iter().filter_map(|export| as_text(&export.state)).any(|export| {
        match text::merge(&base, [&export, &host]) {
            Some(merged) => (1..text::distance(&base, &export)).contains(&text::distance(&host, &merged)),
            None => !text::added_lines(&base, &export).is_disjoint(&text::added_lines(&base, &host)),
        }
    })
}

/// Whether the two differ only as `git apply` may make them: in line ends and `$Id$`.
fn is_converted(exported: &State, host: &State) -> bool {
    let plain =
        |state: &State| as_text(state).filter(|_| !state.is_absent()).map(|text| without_conversions(&text));
    plain(exported).is_some_and(|exported| Some(exported) == plain(host))
}
