//! Works out what each patch makes of its file, and then writes it all.

use std::collections::{BTreeMap, HashSet};

use git_diff::patch::{FilePatch, Image, Relation, Tolerance};
use git_diff::put;
use git_diff::text;
use git_repo::replace::replace;
use git_repo::{BString, ByteSlice, Context, Kind, Mode, NULL_ID, Result, paths, report};

use super::store::{Content, Stages, Store};
use super::whitespace::{Inspector, expects_crlf};
use super::{Options, trouble};
use crate::shared::three_way::{LABELS, merge_contents_with};

/// A result, or why the patch does not fit.
type Fit<T> = Result<std::result::Result<T, String>>;

/// A patch that fits, at least in part.
struct Step<'a> {
    patch: &'a FilePatch<'a>,
    /// The indices of the hunks that do not.
    rejected: Vec<usize>,
}

pub struct Plan<'a> {
    store: Store<'a>,
    options: &'a Options,
    /// What the patches so far leave at each path that they touch.
    results: BTreeMap<&'a [u8], Option<Content>>,
    conflicts: BTreeMap<&'a [u8], Stages>,
    /// The paths that some patch removes, so that another may take their place.
    vacated: HashSet<&'a [u8]>,
    /// The paths at which some patch makes a symbolic link.
    links: HashSet<&'a [u8]>,
    steps: Vec<Step<'a>>,
    is_complete: bool,
}

/// How messages name a patch.
pub fn title(patch: &FilePatch) -> String {
    match (&patch.old_path, &patch.new_path) {
        (Some(old), Some(new)) if old != new => {
            format!("{} => {}", paths::quote(old, true), paths::quote(new, true))
        }
        _ => paths::quote(patch.path(), true).to_string(),
    }
}

fn vacates<'a>(patch: &'a FilePatch) -> Option<&'a [u8]> {
    patch
        .old_path
        .as_deref()
        .filter(|_| patch.old_path != patch.new_path && patch.relation != Some(Relation::Copy))
}

impl<'a> Plan<'a> {
    pub fn new(store: Store<'a>, options: &'a Options, patches: &'a [FilePatch<'a>]) -> Self {
        let vacated = patches.iter().filter_map(vacates).collect();
        let links = patches
            .iter()
            .filter(|patch| patch.new_mode == Some(Mode::LINK.0))
            .map(FilePatch::path)
            .collect();
        let (results, conflicts, steps) = Default::default();
        Self { store, options, results, conflicts, vacated, links, steps, is_complete: true }
    }

    /// Returns whether every patch fits.
    pub fn prepare(&mut self, patches: &'a [FilePatch<'a>], inspector: &mut Inspector) -> Result<bool> {
        for patch in patches {
            self.options.tell(format_args!("Checking patch {}...", title(patch)));

            if let Err(why) = self.add(patch, inspector)? {
                self.options.report_error(why);
                self.is_complete = false;
            }
        }
        // A renamed link may have become one only after a file below it was planned.
        for path in self.results.iter().filter(|(_, content)| content.is_some()).map(|(path, _)| path) {
            if paths::parents(path).any(|parent| {
                matches!(self.results.get(parent), Some(Some(Content { mode: Mode::LINK, .. })))
            }) {
                return Err(trouble(format_args!(
                    "affected file '{}' is beyond a symbolic link",
                    path.as_bstr()
                )));
            }
        }
        Ok(self.is_complete)
    }

    /// The file that `patch` starts from. A plain diff may create one without saying so.
    fn source(&self, patch: &FilePatch) -> Fit<Option<Content>> {
        let Some(path) = patch.old_path.as_deref() else { return Ok(Ok(None)) };
        let name = path.as_bstr();
        // Git's own renames and copies all start from the files as they were.
        let content = match self.results.get(path).filter(|_| patch.relation.is_none()) {
            Some(Some(content)) => content.clone(),
            Some(None) => return Ok(Err(format!("path {name} has been renamed/deleted"))),
            None if paths::parents(path).any(|parent| self.store.is_link(parent)) => {
                self.options.report_error(format_args!("reading from '{name}' beyond a symbolic link"));
                return Ok(Err(format!("{name}: patch does not apply")));
            }
            None => match self.store.read(path, expects_crlf(patch))? {
                Ok(content) => content,
                Err(_)
                    if !patch.is_from_git
                        && matches!(&patch.hunks[..], [hunk] if hunk.old_text().is_empty()) =>
                {
                    return Ok(Ok(None));
                }
                Err(why) => return Ok(Err(format!("{name}: {why}"))),
            },
        };
        match patch.old_mode.map(Mode::canonical).filter(|&expected| expected != content.mode) {
            Some(expected) if !expected.same_type(content.mode) => {
                return Ok(Err(format!("{name}: wrong type")));
            }
            Some(expected) if !self.options.is_quiet => {
                report::warning(format_args!("{name} has type {}, expected {expected}", content.mode))
            }
            _ => {}
        }
        Ok(Ok(Some(content)))
    }

    fn add(&mut self, patch: &'a FilePatch<'a>, inspector: &mut Inspector) -> Fit<()> {
        let source = match self.source(patch)? {
            Ok(source) => source,
            Err(why) => return Ok(Err(why)),
        };
        for path in [&patch.old_path, &patch.new_path].into_iter().flatten() {
            if !paths::is_trackable(path, self.links.contains(&path[..])) {
                return Err(trouble(format_args!("invalid path '{}'", path.as_bstr())));
            }
        }
        let (path, name) = (patch.path(), patch.old_path.as_deref().unwrap_or(patch.path()).as_bstr());
        if patch.new_path.is_some() {
            let is_created =
                (source.is_none() || patch.old_path != patch.new_path) && !self.vacated.contains(path);
            if let Some(place) =
                self.store.occupant(path).filter(|_| is_created && !self.is_added_by_both(patch))
            {
                return Ok(Err(format!("{}: already exists in {place}", path.as_bstr())));
            }
            let is_link = |parent| {
                self.links.contains(parent) || self.store.is_link(parent) && !self.vacated.contains(parent)
            };
            if paths::parents(path).any(is_link) {
                return Ok(Err(format!("affected file '{}' is beyond a symbolic link", path.as_bstr())));
            }
        }
        let mode = patch
            .new_mode
            .map(Mode::canonical)
            .or(source.as_ref().map(|source| source.mode))
            .unwrap_or(Mode::FILE);
        let (old, mut rejected) = (source.map(|source| source.data).unwrap_or_default(), Vec::new());
        let data = match self.merge(patch, &old, inspector)? {
            Some(merged) => Some(merged),
            None if patch.binary.is_some() => {
                self.binary(patch, &old)?.map_err(|why| self.options.report_error(why)).ok()
            }
            None => self.hunks(patch, &old, inspector, &mut rejected),
        };
        let has_leftovers = patch.new_path.is_none() && data.as_ref().is_some_and(|data| !data.is_empty());
        if has_leftovers {
            self.options.report_error("removal patch leaves file contents");
        }
        let Some(data) = data.filter(|_| !has_leftovers) else {
            return Ok(Err(format!("{name}: patch does not apply")));
        };
        if let Some(old_path) =
            vacates(patch).filter(|path| patch.relation.is_none() || !self.results.contains_key(path))
        {
            self.results.insert(old_path, None);
        }
        if patch.new_path.is_some() {
            self.results.insert(path, Some(Content { mode, data }));
        }
        self.steps.push(Step { patch, rejected });
        Ok(Ok(()))
    }

    fn hunks(
        &self,
        patch: &FilePatch,
        old: &[u8],
        inspector: &mut Inspector,
        rejected: &mut Vec<usize>,
    ) -> Option<Vec<u8>> {
        let (options, mut image) = (self.options, Image::new(old));
        let tolerance = Tolerance { fix: inspector.fix(patch), ..options.tolerance };
        for (index, hunk) in patch.hunks.iter().enumerate() {
            let Some(placed) = image.apply(hunk, &tolerance) else {
                if options.is_verbose {
                    report::error(format_args!("while searching for:\n{}", hunk.old_text().as_bstr()));
                }
                let name = patch.old_path.as_deref().unwrap_or(patch.path()).as_bstr();
                options.report_error(format_args!("patch failed: {name}:{}", hunk.starts[0]));
                rejected.push(options.rejects.then_some(index)?);
                continue;
            };
            if let Some(number) = placed.blank_end {
                inspector.blank_end(patch, number);
            }
            let (line, offset) =
                (placed.line + 1, if options.is_reversed { -placed.offset } else { placed.offset });
            if offset != 0 {
                let plural = if offset == 1 { "" } else { "s" };
                options.tell(format_args!(
                    "Hunk #{} succeeded at {line} (offset {offset} line{plural}).",
                    index + 1
                ));
            }
            if let Some((before, after)) = placed.reduced.filter(|_| !options.is_quiet) {
                report::note(format_args!(
                    "Context reduced to ({before}/{after}) to apply fragment at {line}"
                ));
            }
        }
        Some(image.finish())
    }

    fn binary(&self, patch: &FilePatch, old: &[u8]) -> Fit<Vec<u8>> {
        let name = patch.old_path.as_deref().unwrap_or(patch.path()).as_bstr();
        let [Ok(before), Ok(after)] = patch.ids.map(git_repo::ObjectId::from_hex) else {
            return Ok(Err(format!("cannot apply binary patch to '{name}' without full index line")));
        };
        let actual = git_repo::hash(Kind::Blob, old)?;
        if patch.old_path.is_some() && actual != before {
            return Ok(Err(format!(
                "the patch applies to '{name}' ({actual}), which does not match the current contents."
            )));
        }
        let stored = self.store.repo.map_or(Ok(None), |repo| repo.objects.find(after))?;
        let new = match (stored, patch.binary.as_ref().and_then(|hunks| hunks[0].as_ref())) {
            _ if after == NULL_ID => return Ok(Ok(Vec::new())),
            (Some(object), _) => Some(object.data.to_vec()),
            (None, None) => return Ok(Err(format!("missing binary patch data for '{name}'"))),
            (None, Some(hunk)) => hunk.apply(old),
        };
        let new = new.filter(|new| git_repo::hash(Kind::Blob, new).is_ok_and(|id| id == after));
        Ok(new.ok_or_else(|| format!("binary patch does not apply to '{name}'")))
    }

    /// Whether `patch` creates a file that the index has too, so that `--3way` is to merge the two.
    fn is_added_by_both(&self, patch: &FilePatch) -> bool {
        self.options.merges
            && patch.old_path.is_none()
            && !self.vacated.contains(patch.path())
            && self.store.occupant(patch.path()) == Some("index")
    }

    /// With `--3way`, applies `patch` to the blob that it was made from, and merges the result with `ours`.
    fn merge(
        &mut self,
        patch: &'a FilePatch<'a>,
        ours: &[u8],
        inspector: &mut Inspector,
    ) -> Result<Option<Vec<u8>>> {
        let (Some(repo), true) = (self.store.repo, self.options.merges) else { return Ok(None) };
        let options = self.options;
        let say = |message: &str| {
            if !options.is_quiet {
                report::note(message)
            }
        };
        let is_mergeable = (patch.old_path.is_some() || self.is_added_by_both(patch))
            && patch.new_path.is_some()
            && (patch.relation != Some(Relation::Rename) || !patch.hunks.is_empty());
        let base = match repo.objects.with_prefix(patch.ids[0])?[..] {
            _ if !is_mergeable => None,
            _ if patch.old_path.is_none() => {
                say("Performing three-way merge...");
                Some((NULL_ID, Vec::new()))
            }
            [id] => Some((id, repo.objects.blob(id)?)),
            _ => {
                options.report_error("repository lacks the necessary blob to perform 3-way merge.");
                None
            }
        };
        let theirs = match &base {
            Some((_, base)) if patch.binary.is_some() => self.binary(patch, base)?.ok(),
            Some((_, base)) => self.hunks(patch, base, inspector, &mut Vec::new()),
            None => None,
        };
        let Some(((id, base), theirs)) = base.zip(theirs) else {
            say("Falling back to direct application...");
            return Ok(None);
        };
        let present = match patch.old_path {
            Some(_) => None,
            None => self.store.read(patch.path(), false)?.ok(),
        };
        if patch.old_path.is_none() && present.is_none() {
            return Err(trouble(format_args!(
                "cannot read the current contents of '{}'",
                patch.path().as_bstr()
            ))
            .with_status(1));
        }
        let ours = present.as_ref().map_or(ours, |present| &present.data);
        let mut how = git_merge::Options::new(&repo.config)?;
        how.rules.favour = options.favour;
        let merged = merge_contents_with(repo, how, patch.path(), [&base, ours, &theirs], LABELS)?;
        if !merged.is_clean {
            let stages =
                [id, repo.objects.write(Kind::Blob, ours)?, repo.objects.write(Kind::Blob, &theirs)?];
            self.conflicts.insert(patch.path(), stages);
        }
        say(&format!(
            "Applied patch to '{}' {}.",
            patch.path().as_bstr(),
            if merged.is_clean { "cleanly" } else { "with conflicts" }
        ));
        Ok(Some(merged.data))
    }

    /// Writes the results, and returns whether nothing was rejected or left in conflict.
    pub fn carry_out(mut self) -> Result<bool> {
        for (path, content) in self.results {
            self.store.set(path, content, self.conflicts.get(path).copied())?;
        }
        self.store.finish()?;
        self.steps.iter().try_for_each(|step| step.report(self.options))?;
        self.conflicts
            .keys()
            .filter(|_| !self.options.is_quiet)
            .for_each(|path| report::note(format_args!("U {}", path.as_bstr())));
        Ok(self.is_complete
            && self.conflicts.is_empty()
            && self.steps.iter().all(|step| step.rejected.is_empty()))
    }
}

impl Step<'_> {
    /// Reports the outcome, and saves the rejected hunks beside the file.
    fn report(&self, options: &Options) -> Result<()> {
        let (name, path, count) = (title(self.patch), self.patch.path(), self.rejected.len());
        if count == 0 {
            options.tell(format_args!("Applied patch {name} cleanly."));
            return Ok(());
        }
        options.tell(format_args!(
            "Applying patch {name} with {count} reject{}...",
            if count == 1 { "" } else { "s" }
        ));
        let mut text = Vec::new();
        put!(&mut text, "diff a/", path, " b/", path, "\t(rejected hunks)\n");
        for (index, hunk) in self.patch.hunks.iter().enumerate() {
            if self.rejected.contains(&index) {
                options.tell(format_args!("Rejected hunk #{}.", index + 1));
                put!(&mut text, text::chomp(hunk.source), "\n");
            } else {
                options.tell(format_args!("Hunk #{} applied cleanly.", index + 1));
            }
        }
        let file = BString::from([path, b".rej"].concat());
        replace(command::path(&file), Mode::FILE, &text).context(|| format!("cannot open {file}"))
    }
}
