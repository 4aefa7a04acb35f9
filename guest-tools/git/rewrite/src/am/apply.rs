//! Applying the current patch: as it is, or else to the files that it was made from, followed by a merge.

use std::process::{Command, Stdio};

use git_diff::{Status, compare, patch};
use git_repo::{ByteSlice, Entry, Error, Index, Mode, Pathspec, Result, report};
use git_shared::{child, say, three_way};

use super::Session;

impl Session<'_> {
    fn git_apply(&self, place: &str) -> Command {
        let mut apply = child::git(["apply", place]);
        apply
            .args(self.options.patch_flags.iter().map(|flag| command::path(flag)))
            .arg(self.state.path("patch"));
        apply
    }

    /// Returns whether the patch has gone in. `title` names it in conflict markers.
    pub(super) fn apply(&self, title: &[u8]) -> Result<bool> {
        let mut apply = self.git_apply("--index");
        if self.options.merges {
            apply.stderr(Stdio::null());
        }
        // Standard output is not flushed, so that the order of the two streams is git's.
        if apply.status()?.success() {
            return Ok(true);
        }
        Ok(self.options.merges && self.merge(title).map_err(|error| error.report()).is_ok())
    }

    /// The files that the patch was made from, going by its `index` lines.
    fn originals(&self, current: &Index) -> Result<Vec<Entry>> {
        let (text, mut options) =
            (self.state.read("patch")?.unwrap_or_default(), patch::ReadOptions::default());
        let flag = |start: &str| {
            self.options.patch_flags.iter().rev().find_map(|flag| flag.strip_prefix(start.as_bytes()))
        };
        options.strip = flag("-p").and_then(|count| count.to_str().ok()?.parse().ok());
        let mut entries = Vec::new();
        for patch in patch::read(&text, options).map_err(Error::failure)? {
            let Some(path) = &patch.old_path else { continue };
            let path = git_repo::paths::join(flag("--directory=").unwrap_or_default(), path);
            let staged = current.get(&path).map(Entry::version);
            let id = match (&self.repo.objects.with_prefix(patch.ids[0])?[..], staged) {
                (&[id], _) => id,
                (_, Some((_, id))) if patch.hunks.is_empty() && patch.binary.is_none() => id,
                _ => {
                    report::error(format_args!("sha1 information is lacking or useless ({path})."));
                    return Err(Error::failure("could not build fake ancestor"));
                }
            };
            let mode = patch.old_mode.map(Mode::canonical).or(staged.map(|version| version.0));
            entries.push(Entry::new(path, mode.unwrap_or(Mode::FILE), id));
        }
        Ok(entries)
    }

    fn merge(&self, title: &[u8]) -> Result<()> {
        let (repo, path) = (self.repo, self.state.path("patch-merge-index"));
        let (mut index, ours) = (repo.edit_index()?, repo.head_tree()?);
        self.state.remove(&["patch-merge-index"])?;
        let mut scratch = Index::read(&path)?;
        scratch.set_all(self.originals(&index)?)?;
        scratch.save(repo)?;
        let base = repo.objects.write_tree(&scratch.files())?;
        self.tell(b"Using index info to reconstruct a base tree...")?;
        let changes = compare::trees(repo, ours, base, &Pathspec::default())?;
        for change in changes
            .iter()
            .filter(|change| matches!(change.status, Status::Added | Status::Modified) && !self.options.quiet)
        {
            say!(change.status.letter(), "\t", repo.quote(change.path()), "\n")?;
        }
        child::run(self.git_apply("--cached").env("GIT_INDEX_FILE", &path)).map_err(|_| {
            Error::failure("Did you hand edit your patch?\nIt does not apply to blobs recorded in its index.")
        })?;
        let theirs = repo.objects.write_tree(&Index::read(&path)?.files())?;
        self.tell(b"Falling back to patching base and 3-way merge...")?;

        let mut options = git_merge::Options::new(&repo.config)?;
        // The base has too few files to tell where a directory went.
        options.directory_renames = git_merge::DirectoryRenames::Ignore;
        let merged = git_merge::merge_trees(
            repo,
            &options,
            [base, ours, theirs],
            [b"constructed merge base", b"HEAD", title],
        )?;
        let updated = three_way::check_out(repo, &mut index, ours, &merged)?;
        index.save(repo)?;
        updated.finish()?;
        if !self.options.quiet || !merged.is_clean {
            three_way::print_notes(repo, &merged)?;
        }
        if merged.is_clean {
            return Ok(());
        }
        crate::rerere::after_conflict(repo, self.options.stages_resolutions)?;
        Err(Error::failure("Failed to merge in the changes."))
    }
}
