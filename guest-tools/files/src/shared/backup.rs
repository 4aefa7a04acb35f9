//! Backups of files that are about to be replaced.

use std::fs;
use std::path::Path;

use command::{Result, quote};

use crate::shared::file::Failed;

/// Moves `path` to `backup`.
pub fn make(path: &Path, backup: &Path) -> Result<()> {
    // Renaming one name of a file to another leaves both.
    let unlink = |()| if path.symlink_metadata().is_ok() { fs::remove_file(path) } else { Ok(()) };
    fs::rename(path, backup).and_then(unlink).failed("cannot backup", path)
}

/// Moves the backup of `path` back, if one was made, after a failure to replace it.
pub fn undo(path: &Path, backup: Option<&Path>) {
    if let Some(Err(error)) = backup.map(|backup| fs::rename(backup, path).failed("cannot un-backup", path)) {
        error.report();
    }
}

/// `'source' -> 'target'`, and the backup if there is one.
pub fn describe(source: &Path, target: &Path, backup: Option<&Path>) -> String {
    let backup = backup.map(|backup| format!(" (backup: {})", quote::always(backup))).unwrap_or_default();
    format!("{} -> {}{backup}", quote::always(source), quote::always(target))
}
