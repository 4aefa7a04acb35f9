//! Taking objects straight from the files of a repository that is named by a path.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use git_repo::files::{self, Temporary};
use git_repo::{BString, Context, Objects, Place, Result, fatal, report, signals};
use git_transport::address;

/// The object directories of the repositories that `--reference` names.
pub fn referenced(references: &[(BString, bool)]) -> Result<Vec<PathBuf>> {
    let mut directories = Vec::new();
    for (name, is_required) in references {
        let problem = match address::find_repository(command::path(name)).unwrap_or_default() {
            None if !command::path(name).exists() => format!("path '{name}' does not exist"),
            None => format!("reference repository '{name}' is not a local repository."),
            Some((layout, _)) if layout.common_dir.join("shallow").exists() => {
                format!("reference repository '{name}' is shallow")
            }
            Some((layout, _)) => {
                directories.push(layout.common_dir.join("objects"));
                continue;
            }
        };
        if *is_required {
            return Err(fatal!("{problem}"));
        }
        report::note(format_args!("info: Could not add alternate for '{name}': {problem}"));
    }
    Ok(directories)
}

/// Makes the object directory `own` borrow from `lenders`.
pub fn borrow(own: &Path, lenders: &[PathBuf]) -> Result<()> {
    let path = own.join("info/alternates");
    for (number, lender) in lenders.iter().enumerate() {
        if !lenders[..number].contains(lender) {
            let line = [lender.as_os_str().as_encoded_bytes(), b"\n"].concat();
            File::options().append(true).create(true).open(&path)?.write_all(&line)?;
        }
    }
    Ok(())
}

/// The directories that the repository in `common_dir` itself borrows from.
pub fn lenders_of(common_dir: &Path) -> Result<Vec<PathBuf>> {
    Ok(Objects::open(common_dir)?.alternates().to_vec())
}

/// Gives the directory `to` the files under `from`, as hard links if it `links` and can.
pub fn copy(from: &Path, to: &Path, links: &mut bool) -> Result<()> {
    // A link could lead to a file that is no part of the repository, which would then be in the clone.
    if from.is_symlink() {
        return Err(fatal!("'{}' is a symlink, refusing to clone with --local", from.display()));
    }
    fs::create_dir_all(to).context(|| format!("failed to create directory '{}'", to.display()))?;
    // In a view, a second name would make the file a changed one.
    *links &= Place::of(from) != Place::View;
    for (name, kind) in
        command::list_directory(from).context(|| format!("failed to iterate over '{}'", from.display()))?
    {
        let (source, target) = (from.join(&name), to.join(&name));
        signals::check()?;
        if kind.is_dir() || kind.is_symlink() {
            copy(&source, &target, links)?;
        } else if !source.ends_with("info/alternates") && !name.as_encoded_bytes().starts_with(b"tmp_") {
            *links = *links && fs::hard_link(&source, &target).is_ok();
            if !*links {
                copy_file(&source, &target)
                    .context(|| format!("failed to copy file to '{}'", target.display()))?;
            }
        }
    }
    Ok(())
}

/// A kill leaves no part of an object under its name. The copy is as old as the source, which `prune` goes by.
fn copy_file(source: &Path, target: &Path) -> io::Result<()> {
    let mut draft =
        Temporary::create(target.with_file_name(files::unique_name(files::TEMPORARY_OBJECT)), 0o444)?;
    io::copy(&mut io::BufReader::with_capacity(256 << 10, File::open(source)?), &mut draft)?;
    draft.file().set_modified(source.metadata()?.modified()?)?;
    draft.rename(target)
}
