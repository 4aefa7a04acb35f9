//! Lists what is to be copied, before anything is.

use std::collections::HashSet;
use std::fs::Metadata;
use std::io;
use std::path::{Component, Path, PathBuf};

use command::{Error, OsStrExt, Output, Result};

use crate::Run;
use crate::settings::Opt;

pub struct Entry {
    /// Within the target. It is empty for the target itself.
    pub name: PathBuf,
    pub path: PathBuf,
    pub metadata: Metadata,
    /// Whether it is a folder whose contents are listed too.
    pub is_whole: bool,
}

/// Each folder comes before what it holds, and within a folder the files come first.
pub fn list(run: &Run) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for source in &run.settings.sources {
        let (text, path) = (source.as_bytes(), Path::new(source));
        let is_contents = text.ends_with(b"/") || posix_fs::names::base(text) == b".";
        let name = if run.settings.has(Opt::Relative) {
            relative_name(run, text, &mut entries)?
        } else {
            path.file_name().filter(|_| !is_contents).unwrap_or_default().into()
        };
        visit(run, name, path.into(), &mut entries)?;
    }
    entries.sort_by_cached_key(|entry| {
        let count = entry.name.iter().count();
        let is_folder = |index: usize| index + 1 < count || entry.metadata.is_dir();
        entry
            .name
            .iter()
            .enumerate()
            .map(|(index, part)| (is_folder(index), part.to_owned()))
            .collect::<Vec<_>>()
    });
    entries.dedup_by(|later, first| {
        let is_same = later.name == first.name;
        first.is_whole |= is_same && later.is_whole;
        is_same
    });
    if run.settings.has(Opt::Prune) {
        let files = entries.iter().filter(|entry| !entry.metadata.is_dir());
        let needed: HashSet<_> = files.flat_map(|entry| entry.name.ancestors()).map(Path::to_owned).collect();
        entries.retain(|entry| needed.contains(&entry.name) || entry.name == Path::new(""));
    }
    Ok(entries)
}

/// The name of a source under `--relative`. The folders that lead to it are listed.
fn relative_name(run: &Run, source: &[u8], entries: &mut Vec<Entry>) -> Result<PathBuf> {
    let cut = source
        .windows(3)
        .position(|part| part == b"/./")
        .map_or(usize::from(source.starts_with(b"/")), |at| at + 3);
    let (base, rest) = (command::path(&source[..cut]), command::path(&source[cut..]));
    if rest.components().any(|part| part == Component::ParentDir) {
        return Err(Error::new(format!("{}: a relative name cannot have '..'", rest.display())));
    }
    let name: PathBuf = rest.components().filter(|part| matches!(part, Component::Normal(_))).collect();
    for folder in name.ancestors().skip(1).filter(|folder| *folder != Path::new("")) {
        let path = base.join(folder);
        if let Some(metadata) = run.check("stat", &path, path.metadata()) {
            entries.push(Entry { name: folder.into(), path, metadata, is_whole: false });
        }
    }
    Ok(name)
}

fn visit(run: &Run, name: PathBuf, path: PathBuf, entries: &mut Vec<Entry>) -> Result<()> {
    let settings = &run.settings;
    let found = if settings.has(Opt::Follow) { path.metadata() } else { path.symlink_metadata() };
    let is_top = name == Path::new("");
    if !is_top && settings.rules.excludes(&name, found.as_ref().is_ok_and(Metadata::is_dir)) {
        return Ok(());
    }
    let Some(metadata) = run.check("link_stat", &path, found) else { return Ok(()) };
    let is_whole =
        metadata.is_dir() && (settings.has(Opt::Recursive) || (is_top && settings.has(Opt::Folders)));
    if metadata.is_dir() && !is_whole && !settings.has(Opt::Folders) {
        return writeln!(
            Output::stdout(),
            "skipping directory {}",
            if is_top { ".".as_ref() } else { name.as_path() }.display()
        );
    }
    let children: io::Result<_> = if is_whole { command::list_directory(&path) } else { Ok(Vec::new()) };
    for (child, _) in run.check("opendir", &path, children).unwrap_or_default() {
        visit(run, name.join(&child), path.join(&child), entries)?;
    }
    entries.push(Entry { name, path, metadata, is_whole });
    Ok(())
}
