//! Listing the logs of references, and shortening one.

use command::OsStrExt;

use super::{Expect, LogEntry, Refs, Target, is_private, is_storable};
use crate::{BString, Result, files, paths};

impl Refs {
    /// The references that have a log, in order of name. They need not exist.
    pub fn logged_names(&self) -> Result<Vec<BString>> {
        let mut names = Vec::new();
        for (home, is_own) in [(&self.git_dir, true), (&self.common_dir, false)] {
            let mut pending = vec![BString::default()];
            while let Some(directory) = pending.pop() {
                let listed = command::list_directory(&home.join("logs").join(command::path(&directory)));
                for (name, kind) in files::optional(listed)?.unwrap_or_default() {
                    let name = paths::join(&directory, name.as_bytes());
                    if kind.is_dir() {
                        pending.push(name);
                    } else if is_storable(&name) && is_private(&name) == is_own {
                        names.push(name);
                    }
                }
            }
        }
        names.sort();
        Ok(names)
    }

    /// Under the lock of `name`, gives its log to `edit`, which may return another. If it `moves`, the reference
    /// then holds the value of the last entry.
    pub fn replace_log(
        &self,
        name: &[u8],
        moves: bool,
        edit: impl FnOnce(Vec<LogEntry>) -> Result<Option<Vec<LogEntry>>>,
    ) -> Result<()> {
        let (lock, _) = self.lock(name, Expect::Any)?;
        let Some(log) = edit(self.log(name)?)? else { return Ok(()) };
        self.write_log(name, &log)?;
        match (log.last(), self.read(name)?) {
            (Some(last), Some(Target::Direct(_))) if moves => {
                lock.commit(format!("{}\n", last.new).as_bytes())
            }
            _ => Ok(()),
        }
    }
}
