//! Deciding what each path comes to, once renames have been followed.

use git_repo::{BString, ByteSlice, Entry, Mode, Result, paths};

use crate::collect::Item;
use crate::contents::renormalized;
use crate::trees::Merge;
use crate::{BASE, OURS, THEIRS, Version, opposite};

impl Merge<'_> {
    pub fn resolve_all(&mut self) -> Result<()> {
        // Backwards, so that it is known whether a directory stays before a file of its name is placed.
        let items: Vec<_> =
            self.items.iter().rev().map(|(path, item)| (path.clone(), item.clone())).collect();
        for (path, item) in items {
            let directory = paths::join(&path, b"");
            let within = self.results.range(directory.clone()..);
            let mut within = within.take_while(|(inner, _)| inner.starts_with(&directory));
            let is_displaced = within.any(|(_, version)| version.is_some());
            self.results.insert(path.clone(), None);
            let is_wanted = match item.obvious {
                Some(side) => item.stages[side].is_some(),
                None => item.stages[OURS].or(item.stages[THEIRS]).is_some(),
            };
            match (is_wanted, is_displaced) {
                (true, true) => self.displace(&path, item)?,
                (true, false) => self.resolve(&path, item, None)?,
                (false, false) if item.has_path_conflict => self.conflict(&path, None, item.stages),
                (false, _) => {}
            }
        }
        Ok(())
    }

    fn conflict(&mut self, path: &BString, result: Option<Version>, stages: [Option<Version>; 3]) {
        self.results.insert(path.clone(), result);
        for (stage, (mode, id)) in (1..).zip(stages).filter_map(|(stage, version)| Some((stage, version?))) {
            let mut entry = Entry::new(path.clone(), mode, id);
            entry.stage = stage;
            self.conflicts.push(entry);
        }
    }

    /// A path that no tree has, for the version of `path` that `side` has.
    fn spare_path(&self, path: &BString, side: usize) -> Result<BString> {
        let first = BString::from([path.as_slice(), b"~", &self.labels[side].replace("/", "_")].concat());
        let (mut spare, mut number) = (first.clone(), 0);
        while self.items.contains_key(&spare)
            || self.results.contains_key(&spare)
            || self.repo.objects.tree_entry(self.trees[OURS], &spare)?.is_some()
        {
            spare = [first.as_slice(), format!("_{number}").as_bytes()].concat().into();
            number += 1;
        }
        Ok(spare)
    }

    /// Moves a file out of the way of a directory.
    fn displace(&mut self, path: &BString, item: Item) -> Result<()> {
        let side = if item.directories[OURS].is_some() { THEIRS } else { OURS };
        let (spare, label) = (self.spare_path(path, side)?, &self.labels[side]);
        let text = format!(
            "CONFLICT (file/directory): directory in the way of {path} from {label}; moving it to {spare} instead."
        );
        self.note("CONFLICT (file/directory)", &[&spare, path], text);
        self.resolve(&spare, item, Some(side))
    }

    /// At least one side has the file. That of the side `displaced` was moved here, away from a directory.
    fn resolve(&mut self, path: &BString, item: Item, displaced: Option<usize>) -> Result<()> {
        let mut stages = item.stages;
        let (result, is_clean) = match (item.obvious, stages) {
            (Some(side), _) => (stages[side], true),
            (_, [base, Some(ours), Some(theirs)]) if !ours.0.same_type(theirs.0) => {
                if self.depth == 0 {
                    return self.separate_types(path, base, [ours, theirs]);
                }
                (base, false)
            }
            (_, [base, Some(ours), Some(_)]) => {
                let (merged, is_clean) = self.merge_versions(path, stages, &item.names, false)?;
                if !is_clean {
                    let reason = match (ours.0, base) {
                        (Mode::SUBMODULE, _) => "submodule",
                        (_, None) => "add/add",
                        (_, Some(_)) => "content",
                    };
                    let text = format!("CONFLICT ({reason}): Merge conflict in {path}");
                    self.note("CONFLICT (contents)", &[path], text);
                } else if let Some(side) = displaced {
                    stages = [None; 3];
                    stages[side] = merged;
                }
                (merged, is_clean)
            }
            (_, [Some(base), Some(kept), None]) => self.modify_delete(path, &item, OURS, [base, kept])?,
            (_, [Some(base), None, Some(kept)]) => self.modify_delete(path, &item, THEIRS, [base, kept])?,
            (_, [_, ours, theirs]) => (ours.or(theirs), true),
        };
        if is_clean && displaced.is_none() && !item.has_path_conflict {
            self.results.insert(path.clone(), result);
        } else {
            self.conflict(path, result, stages);
        }
        Ok(())
    }

    /// `side` has `kept` the file that the other deleted.
    fn modify_delete(
        &mut self,
        path: &BString,
        item: &Item,
        side: usize,
        [base, kept]: [Version; 2],
    ) -> Result<(Option<Version>, bool)> {
        let normal = |id| renormalized(self.repo, path, &self.repo.objects.blob(id)?);
        let is_unchanged = self.options.renormalizes
            && base.0 == kept.0
            && base.0.is_file()
            && normal(base.1)? == normal(kept.1)?;
        if is_unchanged && !item.has_path_conflict {
            return Ok((None, true));
        }
        // A file that was only renamed has been reported as that.
        if !(is_unchanged || item.has_path_conflict && base.1 == kept.1) {
            let (keeper, deleter) = (&self.labels[side], &self.labels[opposite(side)]);
            let text = format!(
                "CONFLICT (modify/delete): {path} deleted in {deleter} and modified in {keeper}.  \
                 Version {keeper} of {path} left in tree."
            );
            self.note("CONFLICT (modify/delete)", &[path], text);
        }
        Ok((Some(if self.depth > 0 { base } else { kept }), false))
    }

    /// Gives each side's version a path of its own. A regular file is the one to move, if there is one.
    fn separate_types(&mut self, path: &BString, base: Option<Version>, sides: [Version; 2]) -> Result<()> {
        let mut paths = vec![path.clone()];
        for (side, version, other) in [(OURS, sides[0], sides[1]), (THEIRS, sides[1], sides[0])] {
            let place = if other.0.is_file() { path.clone() } else { self.spare_path(path, side)? };
            let mut stages = [None; 3];
            (stages[BASE], stages[side]) = (base.filter(|base| base.0.same_type(version.0)), Some(version));
            self.conflict(&place, Some(version), stages);
            paths.extend((place != *path).then_some(place));
        }
        let which = if paths.len() > 2 { "both" } else { "one" };
        let text = format!(
            "CONFLICT (distinct types): {path} had different types on each side; renamed {which} of them so each \
             can be recorded somewhere."
        );
        self.note("CONFLICT (distinct modes)", &Vec::from_iter(&paths), text);
        Ok(())
    }
}
