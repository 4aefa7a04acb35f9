//! Finding the files that each side renamed, and bringing their versions together.

use git_diff::text::Score;
use git_diff::{Change, Detection, Renames, Status};
use git_repo::{BString, Result};

use crate::collect::is_empty;
use crate::trees::Merge;
use crate::{BASE, DirectoryRenames, OURS, THEIRS, opposite};

/// A file that one side has at a path that the base lacks.
pub struct Arrival {
    pub side: usize,
    /// Its path in the base, if it was renamed.
    pub from: Option<BString>,
    pub to: BString,
}

impl Merge<'_> {
    pub fn follow_renames(&mut self) -> Result<()> {
        let is_needless = self.changes.iter().all(|changes| changes.sought.is_empty());
        if self.options.renames.detection == Detection::Off || is_needless {
            return Ok(());
        }
        let mut arrivals = self.find_arrivals(OURS)?;
        arrivals.extend(self.find_arrivals(THEIRS)?);
        if self.depth == 0 && self.options.directory_renames != DirectoryRenames::Ignore {
            self.follow_directories(&mut arrivals)?;
        }
        let mut renames: Vec<_> =
            arrivals.into_iter().filter_map(|file| Some((file.from?, file.side, file.to))).collect();
        renames.sort();
        for renames in renames.chunk_by(|a, b| a.0 == b.0) {
            match renames {
                [(old, _, ours), (_, _, theirs)] => self.rename_on_both_sides([old, ours, theirs])?,
                _ => self.rename(renames[0].1, &renames[0].0, &renames[0].2)?,
            }
        }
        Ok(())
    }

    fn find_arrivals(&mut self, side: usize) -> Result<Vec<Arrival>> {
        let changes = &mut self.changes[side];
        let mut files = std::mem::take(&mut changes.files);
        files.sort_by(|a, b| a.path().cmp(b.path()));
        if !changes.sought.is_empty() {
            let (empty, others): (Vec<_>, Vec<_>) = files.into_iter().partition(is_empty);
            let exact = Renames { minimum: Score::FULL, ..self.options.renames };
            files = exact.find(Some(self.repo), others, &[])?;
            // Comparing contents is the costly part, so it is left out where the answer changes nothing.
            files.retain(|file| file.status != Status::Deleted || changes.sought.contains(file.path()));
            files = self.options.renames.find(Some(self.repo), files, &[])?;
            files.extend(empty);
        }
        let arrival = |file: Change| Arrival {
            side,
            from: file.old.exists().then_some(file.old.path),
            to: file.new.path,
        };
        Ok(files.into_iter().filter(|file| file.new.exists()).map(arrival).collect())
    }

    /// `names` are the file's paths in the three trees.
    fn rename_on_both_sides(&mut self, names: [&BString; 3]) -> Result<()> {
        let [old, ours, theirs] = names;
        let versions = [BASE, OURS, THEIRS].map(|side| self.item(names[side]).stages[side]);
        if ours == theirs {
            self.item(ours).stages[BASE] = versions[BASE];
            self.item(old).vacate();
            return Ok(());
        }
        let (merged, is_clean) = self.merge_versions(old, versions, &names.map(Clone::clone), true)?;
        // What cannot be merged stays as each side has it.
        if is_clean || merged != versions[OURS] {
            self.item(ours).stages[OURS] = merged;
            self.item(theirs).stages[THEIRS] = merged;
        }
        names.into_iter().for_each(|name| self.item(name).has_path_conflict = true);
        let [_, us, them] = &self.labels;
        let text =
            format!("CONFLICT (rename/rename): {old} renamed to {ours} in {us} and to {theirs} in {them}.");
        self.note("CONFLICT (rename/rename)", &names, text);
        Ok(())
    }

    fn rename(&mut self, side: usize, old: &BString, new: &BString) -> Result<()> {
        let (other, mut versions) = (opposite(side), self.item(old).stages);
        versions[side] = self.item(new).stages[side];
        let is_deleted = versions[other].is_none();
        let changed_type =
            versions[other].zip(versions[side]).is_some_and(|(a, b)| a.0.is_file() != b.0.is_file());
        let collides = self.item(new).stages[other].is_some() && !changed_type;

        if collides && !is_deleted {
            let mut names = [old.clone(), old.clone(), old.clone()];
            names[side] = new.clone();
            let (merged, is_clean) = self.merge_versions(old, versions, &names, true)?;
            self.item(new).stages[side] = merged;
            if !is_clean {
                let text = format!(
                    "CONFLICT (rename involved in collision): rename of {old} -> {new} has content conflicts AND \
                     collides with another path; this may result in nested conflict markers."
                );
                self.note("CONFLICT (rename involved in collision)", &[new, old], text);
            }
        } else if !collides {
            let item = self.item(new);
            (item.stages[BASE], item.names[BASE]) = (versions[BASE], old.clone());
            if !is_deleted && !changed_type {
                (item.stages[other], item.names[other]) = (versions[other], old.clone());
            }
        }
        if is_deleted {
            self.item(new).has_path_conflict = true;
            let (renamer, deleter) = (&self.labels[side], &self.labels[other]);
            let text = format!(
                "CONFLICT (rename/delete): {old} renamed to {new} in {renamer}, but deleted in {deleter}."
            );
            self.note("CONFLICT (rename/delete)", &[new, old], text);
        }
        if changed_type {
            // What the other side has there is no version of the renamed file.
            self.item(old).stages[BASE] = None;
        } else {
            self.item(old).vacate();
        }
        Ok(())
    }
}
