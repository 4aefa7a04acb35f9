//! Directories to create, as `mkdir -p` and `install -d` take them.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;

use command::sys::{self, Errno};
use command::{Context, OsStrExt, Result, quote};

use crate::{mode, names};

/// A directory inherits this bit from its parent.
const SET_GROUP: u32 = 0o2000;

fn cannot_create(path: &OsStr) -> String {
    format!("cannot create directory {}", quote::text(path))
}

/// Creates a directory with `mode`, if one is given. Returns false if one is there and `may_exist`.
pub fn create(path: &OsStr, mode: Option<u32>, may_exist: bool) -> Result<bool> {
    match DirBuilder::new().mode(mode.unwrap_or(0o777)).create(path) {
        Err(_) if may_exist && Path::new(path).is_dir() => return Ok(false),
        created => created.context(|| cannot_create(path))?,
    }
    if let Some(mode) = mode {
        let inherited = fs::metadata(path).map(|created| created.permissions().mode() & SET_GROUP);
        let changed = inherited.and_then(|bit| fs::set_permissions(path, Permissions::from_mode(mode | bit)));
        changed.context(|| format!("cannot change permissions of {}", quote::text(path)))?;
    }
    Ok(true)
}

/// Creates the missing directories that lead to `path`, and tells `created` of each.
pub fn create_parents(path: &OsStr, mut created: impl FnMut(&OsStr) -> Result<()>) -> Result<()> {
    /// Whatever the umask, the owner must be able to go on inside.
    const USABLE: u32 = 0o300;
    for parent in names::ancestors(path.as_bytes()).map(OsStr::from_bytes) {
        match fs::metadata(parent) {
            Ok(found) if found.is_dir() => continue,
            Ok(_) => return Err(sys::io_error(Errno::ENOTDIR)).context(|| cannot_create(parent)),
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(error).context(|| cannot_create(parent));
            }
            Err(_) => {}
        }
        let umask = mode::umask();
        if create(parent, (umask & USABLE != 0).then_some(0o777 & !umask | USABLE), true)? {
            created(parent)?;
        }
    }
    Ok(())
}
