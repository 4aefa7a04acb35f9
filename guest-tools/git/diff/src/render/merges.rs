//! Writes the files of a merge that differ from every parent.

use git_repo::{Mode, NULL_ID, Result};

use super::Sink;
use super::combined::Combined;
use crate::{Change, Differ, Listing, Status, Version, put};

/// A file, and its version in each parent.
pub struct MergedFile {
    /// Each with how the result differs from it.
    pub parents: Vec<(Status, Version)>,
    /// The file after the merge.
    pub result: Version,
    /// It is in the work tree, and still to be resolved.
    pub is_conflict: bool,
}

impl MergedFile {
    /// The files that are in each parent's list of changes.
    pub fn common_to(changes: &[Vec<Change>]) -> Vec<Self> {
        let merged = |first: &Change| {
            let parents = changes.iter().map(|list| {
                let change = &list[list.binary_search_by_key(&first.path(), Change::path).ok()?];
                Some((change.status, change.old.clone()))
            });
            Some(Self {
                parents: parents.collect::<Option<_>>()?,
                result: first.new.clone(),
                is_conflict: false,
            })
        };
        changes.iter().take(1).flatten().filter_map(merged).collect()
    }
}

impl Differ<'_> {
    /// Writes a merge. Statistics are of the changes to its `first_parent`. If `is_dense`, the patch leaves
    /// out hunks that just take one parent's version.
    pub fn write_merge(
        &self,
        sink: &mut dyn Sink,
        first_parent: &[Change],
        files: &[MergedFile],
        is_dense: bool,
    ) -> Result<()> {
        let (formats, mut out) = (self.options.formats, Vec::new());
        self.statistics(&mut out, first_parent, sink.margin())?;
        if formats.raw || matches!(formats.only, Some(Listing::Names | Listing::Statuses)) {
            files.iter().try_for_each(|file| self.list_merged(&mut out, file))?;
        }
        if formats.patch && !files.is_empty() {
            if formats.raw || formats.summary || self.has_statistics() {
                out.push(self.terminator());
            }
            files.iter().try_for_each(|file| self.merged_patch(&mut out, file, is_dense))?;
        }
        sink.emit(&out)
    }

    fn list_merged(&self, out: &mut Vec<u8>, file: &MergedFile) -> Result<()> {
        let versions = || file.parents.iter().map(|parent| &parent.1).chain([&file.result]);
        if self.options.formats.raw {
            put!(out, ":".repeat(file.parents.len()));
            versions().for_each(|version| put!(out, version.mode, " "));
            for version in versions() {
                put!(out, self.raw_id(version)?, " ");
            }
        }
        if self.options.formats.only != Some(Listing::Names) {
            out.extend(file.parents.iter().map(|parent| parent.0.letter()));
            out.push(if self.options.nul { 0 } else { b'\t' });
        }
        for (_, parent) in file.parents.iter().filter(|_| self.options.lists_all_paths) {
            self.name(out, &parent.path, b'\t');
        }
        self.name(out, &file.result.path, b'\n');
        Ok(())
    }

    fn merged_patch(&self, out: &mut Vec<u8>, file: &MergedFile, is_dense: bool) -> Result<()> {
        let read = |version| {
            if self.options.forbids_textconv { self.read(version) } else { self.read_as_text(version) }
        };
        let (result, driver) = (read(&file.result)?, self.driver(&file.result.path)?);
        let parents = file.parents.iter().map(|parent| read(&parent.1)).collect::<Result<Vec<_>>>()?;
        if parents.iter().chain([&result]).any(|content| driver.is_binary(content)) {
            self.merged_header(out, file, is_dense)?;
            put!(out, "Binary files differ\n");
            return Ok(());
        }
        let parents: Vec<_> = parents.iter().map(|content| &content[..]).collect();
        let combined =
            Combined::new(&parents, &result, &self.options.comparison, self.options.layout.context, is_dense);
        if combined.is_empty()
            && !file.is_conflict
            && file.parents.iter().all(|parent| parent.1.mode == file.result.mode)
        {
            return Ok(());
        }
        self.merged_header(out, file, is_dense)?;
        let mut sides = match self.options.lists_all_paths {
            true => {
                file.parents.iter().map(|(_, parent)| (0, "--- ", &parent.path, parent.exists())).collect()
            }
            false => vec![(0, "--- ", &file.result.path, !is_added(file))],
        };
        sides.push((1, "+++ ", &file.result.path, file.result.exists()));
        for (side, sign, path, exists) in sides {
            let label = if exists {
                self.label(side ^ usize::from(self.options.is_reversed), path)
            } else {
                "/dev/null".into()
            };
            put!(out, self.palette.meta, sign, label, self.palette.reset, "\n");
        }
        if !file.is_conflict || file.result.exists() {
            combined.write(out, &self.palette);
        }
        Ok(())
    }

    fn merged_header(&self, out: &mut Vec<u8>, file: &MergedFile, is_dense: bool) -> Result<()> {
        let (meta, reset, result) = (&self.palette.meta, &self.palette.reset, &file.result);
        put!(
            out,
            meta,
            if is_dense { "diff --cc " } else { "diff --combined " },
            self.quote(&result.path),
            reset,
            "\n"
        );
        let ids =
            file.parents.iter().map(|parent| self.index_id(&parent.1, false)).collect::<Result<Vec<_>>>()?;
        let id = if file.is_conflict { NULL_ID } else { result.id };
        put!(
            out,
            meta,
            "index ",
            ids.join(","),
            "..",
            self.index_id(&Version { id, ..result.clone() }, false)?,
            reset,
            "\n"
        );
        if file.parents.iter().all(|parent| parent.1.mode == result.mode) {
            return Ok(());
        }
        let modes = file.parents.iter().map(|parent| parent.1.mode.to_string()).collect::<Vec<_>>().join(",");
        match result.mode {
            Mode::NONE => put!(out, meta, "deleted file mode ", modes),
            mode if is_added(file) => put!(out, meta, "new file mode ", mode),
            mode => put!(out, "mode ", modes, "..", mode),
        }
        put!(out, reset, "\n");
        Ok(())
    }
}

fn is_added(file: &MergedFile) -> bool {
    file.parents.iter().all(|parent| parent.0 == Status::Added)
}
