//! Merging two sets of changes to the same tree, as bringing back a stash needs.

use std::collections::BTreeMap;

use git_diff::text::{self, Markers, Style};
use git_diff::{Renames, Status, compare};
use git_repo::{Attribute, fatal, report};
use git_repo::{
    BString, ByteSlice, Entry, Error, Kind, Mode, ObjectId, Pathspec, Repo, Result, TreeEntry, paths,
};

use super::transition::files_of;

type Version = (Mode, ObjectId);
/// The base's version, ours and theirs.
type Sides = [Option<Version>; 3];

/// The usual names of the three sides, in conflict markers.
pub const LABELS: [&str; 3] = ["base", "ours", "theirs"];

/// The outcome of a merge.
#[derive(Default)]
pub struct Merged {
    /// What the work tree is to hold, conflict markers included.
    pub files: Vec<TreeEntry>,
    /// The stages of the paths that are in conflict.
    pub conflicts: Vec<Entry>,
    /// Lines for the user.
    pub notes: Vec<String>,
}

/// Merges the `trees` of the base, ours and theirs. The `labels` name them.
pub fn merge_trees(repo: &Repo, trees: [ObjectId; 3], labels: [&str; 3]) -> Result<Merged> {
    let mut all = BTreeMap::<BString, Sides>::new();
    for (side, tree) in trees.into_iter().enumerate() {
        for file in files_of(repo, tree)? {
            all.entry(file.path).or_default()[side] = Some((file.mode, file.id));
        }
    }
    follow_renames(repo, trees, &mut all)?;
    let mut merged = Merged::default();
    for (path, sides) in all {
        let version = match sides {
            [base, ours, theirs] if ours == theirs || theirs == base => ours,
            [base, ours, theirs] if ours == base => theirs,
            _ => merged.reconcile(repo, &path, sides, labels)?,
        };
        merged.files.extend(version.map(|(mode, id)| TreeEntry { path, mode, id }));
    }
    let is_file = |path: &&[u8]| merged.files.binary_search_by(|file| file.path.as_slice().cmp(path)).is_ok();
    let clash = merged.files.iter().flat_map(|file| paths::parents(&file.path)).find(is_file);
    match clash {
        Some(path) => {
            Err(Error::unsupported(format_args!("merging the file '{}' with a directory", path.as_bstr())))
        }
        None => Ok(merged),
    }
}

/// Where one side has renamed a file that the other kept, moves the other versions along.
fn follow_renames(repo: &Repo, trees: [ObjectId; 3], all: &mut BTreeMap<BString, Sides>) -> Result<()> {
    for (side, other) in [(1, 2), (2, 1)] {
        let changes = compare::trees(repo, trees[0], trees[side], &Pathspec::default())?;
        for change in Renames::default().find(Some(repo), changes, &[])? {
            if matches!(change.status, Status::Renamed(_))
                && let (Some(&old), Some(&(mut new))) = (all.get(&change.old.path), all.get(&change.new.path))
                && old[other].is_some() != new[other].is_some()
            {
                (new[0], new[other]) = (old[0], old[other].or(new[other]));
                all.remove(&change.old.path);
                all.insert(change.new.path, new);
            }
        }
    }
    Ok(())
}

impl Merged {
    /// Deals with a path that both sides have changed.
    fn reconcile(
        &mut self,
        repo: &Repo,
        path: &BString,
        sides: Sides,
        labels: [&str; 3],
    ) -> Result<Option<Version>> {
        let [base, ours, theirs] = sides;
        let version = if let Some((ours, theirs)) = ours.zip(theirs) {
            let (version, is_clean) = merge_file(repo, path, base, [ours, theirs], labels)?;
            if ours.1 != theirs.1 && base.is_none_or(|(_, id)| id != ours.1 && id != theirs.1) {
                self.notes.push(format!("Auto-merging {path}"));
            }
            if is_clean {
                return Ok(Some(version));
            }
            let kind = if base.is_some() { "content" } else { "add/add" };
            self.notes.push(format!("CONFLICT ({kind}): Merge conflict in {path}"));
            Some(version)
        } else {
            let [deleter, keeper] =
                if ours.is_none() { [labels[1], labels[2]] } else { [labels[2], labels[1]] };
            self.notes.push(format!(
                "CONFLICT (modify/delete): {path} deleted in {deleter} and modified in {keeper}.  \
                 Version {keeper} of {path} left in tree."
            ));
            ours.or(theirs)
        };
        for (stage, (mode, id)) in (1..).zip(sides).filter_map(|(stage, side)| Some((stage, side?))) {
            let mut entry = Entry::new(path.clone(), mode, id);
            entry.stage = stage;
            self.conflicts.push(entry);
        }
        Ok(version)
    }
}

/// Merges two versions of a file, and returns whether that went cleanly. What is not text stays as we have it.
pub fn merge_file(
    repo: &Repo,
    path: &[u8],
    base: Option<Version>,
    sides: [Version; 2],
    labels: [&str; 3],
) -> Result<(Version, bool)> {
    let ([ours, theirs], (base_mode, base_id)) = (sides, base.unwrap_or((Mode::NONE, git_repo::EMPTY_BLOB)));
    if !ours.0.is_file() || !theirs.0.is_file() || base_mode == Mode::SUBMODULE {
        return Ok((ours, false));
    }
    let mode = if ours.0 == base_mode { theirs.0 } else { ours.0 };
    let modes_agree = base.is_some() || ours.0 == theirs.0;
    if ours.1 == theirs.1 || (base.is_some() && [ours.1, theirs.1].contains(&base_id)) {
        return Ok(((mode, if ours.1 == base_id { theirs.1 } else { ours.1 }), modes_agree));
    }
    let texts = [repo.objects.blob(base_id)?, repo.objects.blob(ours.1)?, repo.objects.blob(theirs.1)?];
    let merged = merge_contents(repo, path, texts.each_ref().map(Vec::as_slice), labels)?;
    Ok(((mode, repo.objects.write(Kind::Blob, &merged.text)?), modes_agree && !merged.has_conflicts))
}

/// Merges the base's contents of `path`, ours and theirs, as its attributes and the settings ask.
pub fn merge_contents(
    repo: &Repo,
    path: &[u8],
    texts: [&[u8]; 3],
    labels: [&str; 3],
) -> Result<text::Merged> {
    let [base, ours, theirs] = texts;
    if ours == base || theirs == base || ours == theirs {
        return Ok(text::Merged {
            text: if ours == base { theirs } else { ours }.into(),
            has_conflicts: false,
        });
    }
    let attributes = repo.attributes(path);
    let driver = match attributes.get("merge") {
        Attribute::Set => "text".into(),
        Attribute::Unset => "binary".into(),
        named => named.value().or(repo.config.string("merge.default")).unwrap_or("text".into()),
    };
    if repo.config.string(format!("merge.{driver}.driver")).is_some() {
        return Err(Error::unsupported(format_args!("the merge driver '{driver}', of {},", path.as_bstr())));
    }
    if driver == "binary" || texts.into_iter().any(text::looks_binary) {
        report::warning(format_args!(
            "Cannot merge binary files: {} ({} vs. {})",
            path.as_bstr(),
            labels[1],
            labels[2]
        ));
        return Ok(text::Merged { text: ours.into(), has_conflicts: true });
    }
    let style = match repo.config.string("merge.conflictStyle").map(|name| name.as_bytes()) {
        None | Some(b"merge") => Style::Sides,
        Some(b"diff3") => Style::WithBase,
        Some(b"zdiff3") => Style::TrimmedWithBase,
        Some(other) => {
            return Err(fatal!("unknown style '{}' given for 'merge.conflictstyle'", other.as_bstr()));
        }
    };
    let length =
        attributes.get("conflict-marker-size").value().and_then(|size| size.to_str().ok()?.parse().ok());
    let length = length.filter(|length| *length > 0).unwrap_or(Markers::USUAL_LENGTH);
    Ok(text::merge(base, [ours, theirs], &Markers { style, labels, length, is_union: driver == "union" }))
}
