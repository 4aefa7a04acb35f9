//! File chores: walking, copying, hashing, locking and replacing.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::{At, Result};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).at(path)
}

pub fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).at(path)
}

/// Replaces a file in one step, so that no reader sees half of it. Makes its folder if need be.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    make_parent(path)?;
    let draft = path.with_added_extension(format!("{}.tmp", std::process::id()));
    fs::write(&draft, contents).at(&draft)?;
    fs::rename(&draft, path).at(path)
}

/// Leaves a file that is up to date untouched, so that nothing is rebuilt for it.
pub fn update(path: &Path, contents: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|found| found == contents) { Ok(()) } else { write(path, contents) }
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    // Not `fs::copy`: the original may be read-only, and the copy is to be patched.
    make_parent(to)?;
    fs::write(to, read(from)?).at(to)
}

/// Makes or replaces a symbolic link, and returns its path.
pub fn link<'a>(target: &Path, link: &'a Path) -> Result<&'a Path> {
    make_parent(link)?;
    if link.is_symlink() {
        fs::remove_file(link).at(link)?;
    }
    std::os::unix::fs::symlink(target, link).at(link).and(Ok(link))
}

fn make_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), |parent| fs::create_dir_all(parent).at(parent))
}

/// The files below `root`, relative to it and sorted, without any that Cargo built there.
pub fn walk(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        let path = root.join(&folder);
        if path.join("CACHEDIR.TAG").exists() {
            continue;
        }
        for entry in fs::read_dir(&path).at(&path)? {
            let entry = entry.at(&path)?;
            let list = if entry.path().is_dir() { &mut folders } else { &mut files };
            list.push(folder.join(entry.file_name()));
        }
    }
    files.sort();
    Ok(files)
}

/// The same with their whole paths.
pub fn walk_paths(root: &Path) -> Result<Vec<PathBuf>> {
    Ok(walk(root)?.iter().map(|file| root.join(file)).collect())
}

/// The hash of each file in or below `paths`, by its path from `root`.
pub fn hashes(root: &Path, paths: &[PathBuf]) -> Result<BTreeMap<PathBuf, String>> {
    let mut hashes = BTreeMap::new();
    for path in paths {
        let files = if path.is_dir() { walk_paths(path)? } else { vec![path.clone()] };
        // Editors mark an open file with a dangling link.
        for file in files.iter().filter(|file| file.exists()) {
            hashes.insert(file.strip_prefix(root).unwrap_or(file).into(), sha256(&read(file)?));
        }
    }
    Ok(hashes)
}

/// Makes `to` hold the files of `from` and no others, and touches only those that differ.
pub fn update_tree(from: &Path, to: &Path) -> Result<()> {
    walk(from)?.iter().try_for_each(|file| update(&to.join(file), &read(&from.join(file))?))?;
    let mut stale = walk(to)?.into_iter().filter(|file| !from.join(file).exists()).map(|file| to.join(file));
    stale.try_for_each(|file| fs::remove_file(&file).at(&file))
}

pub fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    walk(from)?.iter().try_for_each(|file| copy(&from.join(file), &to.join(file)))
}

pub fn remove_tree(path: &Path) -> Result<()> {
    if path.exists() { fs::remove_dir_all(path).at(path) } else { Ok(()) }
}

/// Waits for an exclusive lock, which lasts until the file is dropped.
pub fn lock(path: &Path) -> Result<File> {
    make_parent(path)?;
    let file = File::create(path).at(path)?;
    file.lock().at(path)?;
    Ok(file)
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// A hash short enough for a file name.
pub fn short_hash(bytes: &[u8]) -> String {
    sha256(bytes)[..16].into()
}
