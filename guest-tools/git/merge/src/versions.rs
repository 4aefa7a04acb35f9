//! Merging three versions of one file, link or submodule.

use git_diff::text::Favour;
use git_repo::{BString, EMPTY_BLOB, Kind, Mode, ObjectId, Result};

use crate::contents::Job;
use crate::trees::Merge;
use crate::{BASE, OURS, THEIRS, Version};

impl Merge<'_> {
    /// Also returns whether that went cleanly. The versions have these `names` in their trees. If the result
    /// `may_nest` within another conflict, its markers are longer.
    pub fn merge_versions(
        &mut self,
        path: &BString,
        versions: [Option<Version>; 3],
        names: &[BString; 3],
        may_nest: bool,
    ) -> Result<(Option<Version>, bool)> {
        let [base, Some(ours), Some(theirs)] = versions else {
            return Ok((versions[OURS].or(versions[THEIRS]), false));
        };
        let (base_mode, base_id) = base.unzip();
        let (mode, modes_agree) = match ours.0 == theirs.0 || Some(ours.0) == base_mode {
            true => (theirs.0, true),
            false => (ours.0, Some(theirs.0) == base_mode),
        };
        let comparable = base.filter(|base| base.0.same_type(ours.0)).map(|base| base.1);
        let id = if ours.1 == theirs.1 || Some(ours.1) == base_id {
            Some(theirs.1)
        } else if Some(theirs.1) == base_id {
            Some(ours.1)
        } else if ours.0.is_file() {
            let ids = [comparable.unwrap_or(EMPTY_BLOB), ours.1, theirs.1];
            let (id, is_clean) = self.merge_blobs(path, ids, names, may_nest)?;
            return Ok((Some((mode, id)), is_clean && modes_agree));
        } else if ours.0 == Mode::SUBMODULE {
            self.merge_submodule(&names[BASE], comparable, [ours.1, theirs.1])
        } else {
            let favour = self.options.rules.favour.filter(|_| self.depth == 0);
            favour.map(|favour| if favour == Favour::Theirs { theirs.1 } else { ours.1 })
        };
        Ok(match id {
            Some(id) => (Some((mode, id)), modes_agree),
            None => (if self.depth > 0 { base } else { Some(ours) }, false),
        })
    }

    fn merge_blobs(
        &mut self,
        path: &BString,
        ids: [ObjectId; 3],
        names: &[BString; 3],
        may_nest: bool,
    ) -> Result<(ObjectId, bool)> {
        let is_renamed = names.iter().any(|name| *name != names[BASE]);
        let labels = [BASE, OURS, THEIRS].map(|side| match is_renamed {
            true => [self.labels[side].as_slice(), b":", &names[side]].concat().into(),
            false => self.labels[side].clone(),
        });
        let [base, ours, theirs] = ids.map(|id| self.repo.objects.blob(id));
        let merged = Job {
            path,
            texts: [&base?, &ours?, &theirs?],
            labels: labels.each_ref().map(|label: &BString| label.as_slice()),
            is_virtual: self.depth > 0,
            extra_marker_length: 2 * self.depth + u16::from(may_nest),
        }
        .run(self.repo, self.options)?;
        if merged.is_binary {
            let text = format!(
                "warning: Cannot merge binary files: {path} ({} vs. {})",
                labels[OURS], labels[THEIRS]
            );
            self.note("CONFLICT (binary)", &[path], text);
        }
        self.note("Auto-merging", &[path], format!("Auto-merging {path}"));
        Ok((self.repo.objects.write(Kind::Blob, &merged.data)?, merged.is_clean))
    }
}
