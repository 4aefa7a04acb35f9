//! Moving the files that one side put in a directory that the other renamed.

use std::collections::BTreeMap;

use git_repo::{BString, ByteSlice, Mode, Result, bstr, paths};

use crate::collect::{Interest, Item};
use crate::renames::Arrival;
use crate::trees::Merge;
use crate::{BASE, DirectoryRenames, OURS, THEIRS, opposite};

/// The new path of each renamed directory.
type Moves = BTreeMap<BString, BString>;

/// The innermost of `moves` that affects `path`, and where that takes it.
fn destination<'a>(moves: &'a Moves, path: &[u8]) -> Option<(&'a BString, &'a BString, BString)> {
    let (old, new) = paths::parents(path).rev().find_map(|parent| moves.get_key_value(parent.as_bstr()))?;
    Some((old, new, paths::join(new, &path[old.len() + 1..])))
}

impl Merge<'_> {
    pub fn follow_directories(&mut self, arrivals: &mut [Arrival]) -> Result<()> {
        let (mut ours, mut theirs) = (self.find_moves(OURS, arrivals), self.find_moves(THEIRS, arrivals));
        ours.retain(|directory, _| theirs.remove(directory).is_none());
        let moves = [Moves::new(), ours, theirs];

        // The files of each side that would end up at each path.
        let mut claims = BTreeMap::<(usize, BString), Vec<BString>>::new();
        for file in arrivals.iter() {
            if let Some((.., path)) = destination(&moves[opposite(file.side)], &file.to) {
                claims.entry((file.side, path)).or_default().push(file.to.clone());
            }
        }
        for file in arrivals {
            let (side, path) = (file.side, &file.to);
            let Some((old, new, target)) = destination(&moves[opposite(side)], path) else { continue };
            if claims.contains_key(&(opposite(side), path.clone())) {
                continue;
            }
            if moves[side].contains_key(new) {
                let text = format!(
                    "WARNING: Avoiding applying {old} -> {new} rename to {path}, because {new} itself was renamed."
                );
                self.note(
                    "Directory rename skipped since directory was renamed on both sides",
                    &[old, path, new],
                    text,
                );
                continue;
            }
            // Taking them leaves none, so that a conflict is reported once.
            let claimants = claims.get_mut(&(side, target.clone())).map(std::mem::take).unwrap_or_default();
            if !claimants.is_empty() && self.has_room(side, &target, claimants)? {
                self.relocate(file, target);
            } else {
                self.has_directory_conflicts = true;
            }
        }
        Ok(())
    }

    /// A directory that `side` removed went where most of its files did.
    fn find_moves(&mut self, side: usize, arrivals: &[Arrival]) -> Moves {
        let mut votes = BTreeMap::<&[u8], BTreeMap<&[u8], usize>>::new();
        for file in arrivals.iter().filter(|file| file.side == side) {
            let Some(from) = &file.from else { continue };
            let (mut old, mut new, mut is_parent) = (paths::split(from).0, paths::split(&file.to).0, true);
            while let Some(&interest) = self.changes[side].removed_directories.get(old.as_bstr())
                && interest != Interest::None
            {
                if is_parent || interest == Interest::Itself {
                    *votes.entry(old).or_default().entry(new).or_default() += 1;
                }
                // `a/x` to `b/x` also speaks for `a` to `b`.
                let ((old_parent, old_name), (new_parent, new_name)) = (paths::split(old), paths::split(new));
                if old_name != new_name {
                    break;
                }
                (old, new, is_parent) = (old_parent, new_parent, false);
            }
        }
        let mut moves = Moves::new();
        for (old, votes) in votes {
            let (old, most) = (BString::from(old), votes.values().max());
            let winners: Vec<_> = votes.iter().filter(|(_, count)| Some(*count) == most).collect();
            if let [(new, _)] = winners[..] {
                moves.insert(old, (*new).into());
                continue;
            }
            let text = format!(
                "CONFLICT (directory rename split): Unclear where to rename {old} to; it was renamed to multiple \
                 other directories, with no destination getting a majority of the files."
            );
            self.note("CONFLICT(directory rename unclear split)", &[&old], text);
            self.has_directory_conflicts = true;
        }
        moves
    }

    /// Whether the `claimants`, which `side` has, can move to `target`. If not, this says why.
    fn has_room(&mut self, side: usize, target: &BString, mut claimants: Vec<BString>) -> Result<bool> {
        let in_base = |path: &[u8]| self.repo.objects.tree_entry(self.trees[BASE], path);
        let mut is_taken = match self.items.get(target) {
            Some(item) => item.stages[side].is_some() || item.directories[side].is_some(),
            None => in_base(target)?.is_some(),
        };
        for parent in paths::parents(target) {
            is_taken |= match self.items.get(parent.as_bstr()) {
                Some(item) => item.is_settled(),
                None => in_base(parent)?.is_some_and(|entry| entry.mode != Mode::TREE),
            };
        }
        claimants.sort();
        let list = BString::from(bstr::join(", ", &claimants));
        let (kind, text) = if is_taken {
            let text = format!(
                "Existing file/dir at {target} in the way of implicit directory rename(s) putting the following \
                 path(s) there: {list}."
            );
            ("CONFLICT (file in way of directory rename)", text)
        } else if claimants.len() > 1 {
            let text = format!(
                "Cannot map more than one path to {target}; implicit directory renames tried to put these paths \
                 there: {list}"
            );
            ("CONFLICT(directory rename collision)", text)
        } else {
            return Ok(true);
        };
        let paths: Vec<_> = [target].into_iter().chain(&claimants).collect();
        self.note(kind, &paths, format!("CONFLICT (implicit dir rename): {text}"));
        Ok(false)
    }

    fn relocate(&mut self, file: &mut Arrival, new: BString) {
        let (side, old) = (file.side, std::mem::replace(&mut file.to, new.clone()));
        let asks = self.options.directory_renames == DirectoryRenames::Ask;
        let source = self.item(&old);
        let (version, names) = (source.stages[side].take(), source.names.clone());
        let item = self.items.entry(new.clone()).or_insert_with(|| Item { names, ..Item::new(&new) });
        (item.stages[side], item.names[side], item.obvious) = (version, old.clone(), None);
        item.has_path_conflict |= asks;

        let (adder, renamer) = (&self.labels[side], &self.labels[opposite(side)]);
        let what = match &file.from {
            Some(from) => format!("{from} renamed to {old} in {adder},"),
            None => format!("{old} added in {adder}"),
        };
        let what = format!("{what} inside a directory that was renamed in {renamer}");
        let (kind, text) = if asks {
            let text =
                format!("CONFLICT (file location): {what}, suggesting it should perhaps be moved to {new}.");
            ("CONFLICT (directory rename suggested)", text)
        } else {
            ("Path updated due to directory rename", format!("Path updated: {what}; moving it to {new}."))
        };
        self.note(kind, &[&new, &old], text);
    }
}
