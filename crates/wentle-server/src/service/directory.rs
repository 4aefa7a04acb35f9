//! The directory in which a command starts when its request names none.
//!
//! Its user can remove it, replace it or take away its permissions, and needs a command to repair that.
//! To start in another of the user's directories would be dangerous: think of `rm -r *`.

use std::path::Path;

use wentle::{FileKind, Files};

/// Always there, and nothing in or below it is the user's to change.
const FALLBACK: &str = "/etc";

const OWNER_MAY_ENTER: u32 = 0o100;
const OWNER_MAY_DO_ALL: u32 = 0o700;

/// Where a command starts.
pub struct Start {
    pub directory: String,
    /// For the user, if that is not as it was left.
    pub note: Option<String>,
}

/// Makes an absolute path one that can be entered, or else finds a harmless one.
pub async fn prepare(files: &Files, directory: &str) -> Start {
    let start = |directory: &str, note| Start { directory: directory.into(), note };
    if check(files, directory).await.is_ok() {
        return start(directory, None);
    }
    match repair(files, directory).await {
        Ok(()) => {
            start(directory, Some(format!("{directory} was missing or closed, and was made usable again")))
        }
        Err(error) => {
            let note =
                format!("the command started in {FALLBACK}, since {directory} cannot be entered: {error}");
            start(FALLBACK, Some(note))
        }
    }
}

async fn check(files: &Files, directory: &str) -> wentle::Result<()> {
    files.metadata(format!("{directory}/.")).await.map(drop)
}

async fn repair(files: &Files, directory: &str) -> wentle::Result<()> {
    for step in Vec::from_iter(Path::new(directory).ancestors()).into_iter().rev() {
        if let Ok(found) = files.metadata(step).await
            && found.kind == FileKind::Directory
            && found.mode & OWNER_MAY_ENTER == 0
        {
            files.set_mode(step, found.mode | OWNER_MAY_DO_ALL).await?;
        }
    }
    files.create_dir_all(directory).await?;
    check(files, directory).await
}
