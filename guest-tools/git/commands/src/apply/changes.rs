//! Changes to files that are rolled back unless all of them succeed.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::MetadataExt;

use git_repo::replace::replace;
use git_repo::{BString, ByteSlice, Context, Mode, Result, files, paths, report};

use super::store::Content;

/// The changes so far. Dropping it rolls them back.
pub struct Changes<'a> {
    /// The directory that the user is in, which stays even if it is emptied.
    current: &'a [u8],
    /// Each path that has changed, with the file or link that it had.
    done: Vec<(BString, Option<(Content, Permissions)>)>,
}

impl<'a> Changes<'a> {
    pub fn new(prefix: &'a [u8]) -> Self {
        Self { current: prefix.strip_suffix(b"/").unwrap_or(prefix), done: Vec::new() }
    }

    /// Gives `path` the `content`, or removes it.
    pub fn set(&mut self, path: &[u8], content: Option<&Content>) -> Result<()> {
        let changed = files::optional(Content::read(path)).and_then(|old| {
            self.put(path, content).inspect_err(|_| self.prune(path))?;
            let old = old.map(|(found, data)| {
                (Content { mode: Mode::canonical(found.mode()), data }, found.permissions())
            });
            self.done.push((path.into(), old));
            Ok(())
        });
        changed.context(|| match content {
            Some(content) => format!("unable to write file '{}' mode {:o}", path.as_bstr(), content.mode.0),
            None => format!("unable to unlink '{}'", path.as_bstr()),
        })
    }

    /// Lets the changes stand.
    pub fn keep(mut self) {
        self.done.clear();
    }

    /// Never writes through a link that is at `path`, and removes a directory only if it is empty.
    fn put(&self, path: &[u8], content: Option<&Content>) -> io::Result<()> {
        let file = command::path(path);
        let is_directory = fs::symlink_metadata(file).is_ok_and(|found| found.is_dir());
        let Some(Content { mode, data }) = content else {
            if is_directory {
                // A submodule's files stay.
                let _ = fs::remove_dir(file);
            } else {
                files::optional(fs::remove_file(file))?;
            }
            self.prune(path);
            return Ok(());
        };
        fs::create_dir_all(command::path(paths::split(path).0))?;
        match (*mode, is_directory) {
            (Mode::SUBMODULE, true) => Ok(()),
            (Mode::SUBMODULE, false) => {
                files::optional(fs::remove_file(file)).and_then(|_| fs::create_dir(file))
            }
            (mode, true) => fs::remove_dir(file).and_then(|()| replace(file, mode, data)),
            (mode, false) => replace(file, mode, data),
        }
    }

    /// Removes the empty directories above `path`.
    fn prune(&self, path: &[u8]) {
        for parent in paths::parents(path).rev() {
            if parent == self.current || fs::remove_dir(command::path(parent)).is_err() {
                break;
            }
        }
    }
}

impl Drop for Changes<'_> {
    fn drop(&mut self) {
        while let Some((path, old)) = self.done.pop() {
            let (content, permissions) = old.unzip();
            let permissions = permissions.filter(|_| content.as_ref().is_some_and(|old| old.mode.is_file()));
            let restored = self.put(&path, content.as_ref()).and_then(|()| {
                permissions
                    .map_or(Ok(()), |permissions| fs::set_permissions(command::path(&path), permissions))
            });
            if let Err(error) = restored {
                report::error(format_args!("'{path}' stays patched: {}", command::error_text(&error)));
            }
        }
    }
}
