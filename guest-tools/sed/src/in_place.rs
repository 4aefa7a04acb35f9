//! Replacing a file with its edited copy, which happens whole or not at all.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::ErrorKind;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use toolkit::{Context, OsStrExt, Result, path};

/// A temporary file beside the one that it is to replace. It is removed unless it is committed.
pub struct Draft {
    temporary: Option<PathBuf>,
    target: PathBuf,
}

impl Draft {
    pub fn create(name: &OsStr, original: &Metadata, follow_links: bool) -> Result<(Self, File)> {
        let mut target = PathBuf::from(name);
        // The file has been opened, so its links lead somewhere.
        while follow_links && let Ok(link) = fs::read_link(&target) {
            target = target.with_file_name(link);
        }
        let mut serial = std::process::id();
        loop {
            let temporary = target.with_file_name(format!("sed{serial:06}"));
            let opened = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&temporary);
            if opened.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists) {
                serial = serial.wrapping_add(1);
                continue;
            }
            let file = opened.context(|| format!("couldn't open temporary file {}", temporary.display()))?;
            let draft = Self { temporary: Some(temporary), target };
            file.set_permissions(original.permissions())
                .context(|| format!("preserving permissions for {}", name.display()))?;
            return Ok((draft, file));
        }
    }

    /// Puts the draft in place. A `suffix` names the backup, with `*` standing for the file's name.
    pub fn commit(mut self, suffix: &[u8]) -> Result<()> {
        let name = self.target.as_os_str().as_bytes();
        let backup = match suffix.contains(&b'*') {
            true => suffix.split(|&byte| byte == b'*').collect::<Vec<_>>().join(name),
            false => [name, suffix].concat(),
        };
        if backup != name {
            rename(&self.target, path(&backup))?;
        }
        self.temporary.iter().try_for_each(|temporary| rename(temporary, &self.target))?;
        self.temporary = None;
        Ok(())
    }
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).context(|| format!("cannot rename {}", from.display()))
}

impl Drop for Draft {
    fn drop(&mut self) {
        // An error is already on its way out.
        let _ = self.temporary.as_ref().map(fs::remove_file);
    }
}
