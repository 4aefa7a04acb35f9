//! Applies and writes unified diffs of whole folders.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use diffy::DiffOptions;
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};

use crate::error::{At, Error, Result};
use crate::files;

/// Applies a patch file to `tree`, as `patch -p1` would with no fuzz.
pub fn apply(patch_file: &Path, tree: &Path) -> Result<()> {
    let text = files::read_text(patch_file)?;
    for change in PatchSet::parse(&text, ParseOptions::unidiff()) {
        let change = change.map_err(|error| Error::invalid(patch_file, error))?;
        let (name, old) = match change.operation().strip_prefix(1) {
            FileOperation::Create(name) => (name, String::new()),
            FileOperation::Modify { modified: name, .. } => {
                let old = files::read_text(&tree.join(&*name))?;
                (name, old)
            }
            FileOperation::Delete(name) => {
                let path = tree.join(&*name);
                fs::remove_file(&path).at(&path)?;
                continue;
            }
            _ => return Err(Error::invalid(patch_file, "renames and copies are not supported")),
        };
        let hunks = change.patch().as_text().ok_or_else(|| Error::invalid(patch_file, "it is binary"))?;
        let new = diffy::apply(&old, hunks)
            .map_err(|error| Error::invalid(patch_file, format!("{name}: {error}")))?;
        files::write(&tree.join(&*name), new)?;
    }
    Ok(())
}

/// The patch that turns the tree `old` into `new`.
pub fn between(old: &Path, new: &Path) -> Result<String> {
    let names: BTreeSet<_> = files::walk(old)?.into_iter().chain(files::walk(new)?).collect();
    let mut patch = String::new();
    for name in names {
        let (before, after) = (old.join(&name), new.join(&name));
        // Running Cargo in a copy rewrites its lock file, which no dependent reads.
        if name == Path::new("Cargo.lock") || fs::read(&before).ok() == fs::read(&after).ok() {
            continue;
        }
        let side = |prefix: &str, path: &Path| match path.exists() {
            true => Ok((format!("{prefix}/{}", name.display()), files::read_text(path)?)),
            false => Ok(("/dev/null".into(), String::new())),
        };
        let ((old_name, old_text), (new_name, new_text)) = (side("a", &before)?, side("b", &after)?);
        let mut options = DiffOptions::new();
        options.set_original_filename(old_name).set_modified_filename(new_name);
        patch += &options.create_patch(&old_text, &new_text).to_string();
    }
    Ok(patch)
}

/// The prose before a patch's first file.
pub fn description(patch: &str) -> String {
    patch.split_inclusive('\n').take_while(|line| !line.starts_with("--- ")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(entries: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in entries {
            files::write(&folder.path().join(name), text).unwrap();
        }
        folder
    }

    #[test]
    fn a_saved_patch_edits_adds_and_removes_files() {
        let old = tree(&[("src/edited", "a\n\nb\nc"), ("removed", "x\n"), ("same", "y\n")]);
        let new = tree(&[("src/edited", "a\n\nB\nc\n"), ("src/added", "z\n"), ("same", "y\n")]);
        let text = format!("Why.\n\n{}", between(old.path(), new.path()).unwrap());
        assert_eq!(description(&text), "Why.\n\n");
        apply(&tree(&[("p", &text)]).path().join("p"), old.path()).unwrap();
        assert_eq!(between(old.path(), new.path()).unwrap(), "");
    }

    #[test]
    fn a_hunk_that_does_not_fit_names_its_file() {
        let folder = tree(&[("f", "other\n"), ("p", "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-old\n+new\n")]);
        let error = apply(&folder.path().join("p"), folder.path()).unwrap_err();
        assert!(error.to_string().ends_with("p: f: error applying hunk #1"), "{error}");
    }
}
