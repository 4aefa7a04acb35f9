//! `clean` and `smudge` filters.
//!
//! git passes a file through a filter that is undefined or fails. But the owner's filter may be defined in settings
//! that the sandbox lacks, or run a program that it lacks. Passing the file through would then commit what the
//! filter keeps out of the history, or put a pointer in the place of a file, so that is refused.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::process::{Command, Output, Stdio};

use command::OsStrExt;

use crate::lfs::Pointer;
use crate::{BStr, BString, ByteSlice, Context, Entry, Error, ObjectId, Repo, Result, Worktree};
use crate::{fatal, files, process, report};

/// For each undefined filter that has been met, whether it is in use outside the sandbox.
pub(crate) type FiltersInUse = RefCell<HashMap<BString, bool>>;

/// One direction of one file's filter.
pub(crate) struct Filter<'a> {
    pub repo: &'a Repo,
    pub name: &'a BStr,
    pub direction: &'static str,
    pub path: &'a [u8],
}

enum Outcome {
    Filtered(Vec<u8>),
    /// The filter is defined, and leaves the data as it is.
    Passed,
    Undefined,
    /// The shell could not start its program.
    NotFound,
}

impl Filter<'_> {
    /// What to compare with the `staged` blob, or to be `stored`, for a file that holds `data`.
    pub fn clean(&self, data: Vec<u8>, staged: Option<ObjectId>, stored: bool) -> Result<Vec<u8>> {
        let outcome = match self.run(&data)? {
            Outcome::Filtered(output) => return Ok(output),
            Outcome::Passed => return Ok(data),
            unavailable => unavailable,
        };
        let is_lfs = self.name == "lfs";
        if is_lfs {
            if data.is_empty() || Pointer::parse(&data).is_some() {
                return Ok(data);
            }
            if let Some(blob) = staged.map(|id| self.repo.objects.blob(id)).transpose()?
                && (blob == data || Pointer::parse(&blob).is_some_and(|pointer| pointer.describes(&data)))
            {
                return Ok(blob);
            }
        }
        if stored && (is_lfs || self.is_needed(&outcome)?) { Err(self.refusal()) } else { Ok(data) }
    }

    /// What the work tree gets for a blob that holds `data`.
    pub fn smudge(&self, data: Vec<u8>) -> Result<Vec<u8>> {
        let outcome = match self.run(&data)? {
            Outcome::Filtered(output) => return Ok(output),
            Outcome::Passed => return Ok(data),
            unavailable => unavailable,
        };
        if self.name == "lfs" {
            let Some(pointer) = Pointer::parse(&data) else { return Ok(data) };
            if let Some(contents) = pointer.contents(&self.repo.common_dir)? {
                return Ok(contents);
            }
        }
        if self.is_needed(&outcome)? { Err(self.refusal()) } else { Ok(data) }
    }

    fn key(&self, last: &str) -> String {
        format!("filter.{}.{last}", self.name)
    }

    fn run(&self, data: &[u8]) -> Result<Outcome> {
        let Self { name, direction, .. } = self;
        let (config, path) = (&self.repo.config, self.path.as_bstr());
        let script = |last| config.string(self.key(last)).filter(|script| !script.is_empty());
        let pass = || match config.flag(self.key("required"), false)? {
            true => Err(fatal!("{path}: {direction} filter '{name}' failed")),
            false => Ok(Outcome::Passed),
        };
        let Some(script) = script(direction) else {
            if script("process").is_some() {
                return Err(Error::unsupported(self.key("process")));
            }
            let is_defined = ["clean", "smudge"].iter().any(|last| config.string(self.key(last)).is_some());
            return pass().map(|passed| if is_defined { passed } else { Outcome::Undefined });
        };
        let output = run_script(&script.replace("%f", process::shell_quote(path)), data)
            .context(|| format!("{path}: cannot run the {direction} filter '{name}'"))?;
        match output.status.code() {
            Some(0) => Ok(Outcome::Filtered(output.stdout)),
            Some(126 | 127) => Ok(Outcome::NotFound),
            Some(1..128) => {
                report::error(format_args!("external filter '{script}' failed"));
                pass()
            }
            // A signal or a limit ended it, which says nothing about the file.
            _ => Err(fatal!("{path}: {direction} filter '{name}' was cut short")),
        }
    }

    fn refusal(&self) -> Error {
        fatal!(
            "'{}' needs the filter '{}', which this sandbox does not have\n\
             To take it unfiltered, run git with -c {}=cat",
            self.path.as_bstr(),
            self.name,
            self.key(self.direction)
        )
    }

    /// Whether the owner's git would have run the filter that this one could not.
    fn is_needed(&self, outcome: &Outcome) -> Result<bool> {
        if matches!(outcome, Outcome::NotFound) {
            return Ok(true);
        }
        if let Some(&is_in_use) = self.repo.filters_in_use.borrow().get(self.name) {
            return Ok(is_in_use);
        }
        let is_in_use = self.is_in_use()?;
        self.repo.filters_in_use.borrow_mut().insert(self.name.into(), is_in_use);
        Ok(is_in_use)
    }

    /// Whether any file with this filter differed from its blob when it was staged or checked out.
    fn is_in_use(&self) -> Result<bool> {
        let (index, worktree) = (self.repo.index()?, Worktree::new(self.repo)?);
        let has_filter =
            |entry: &&Entry| self.repo.attributes(&entry.path).get("filter").value() == Some(self.name);
        let recorded = index.entries().iter().filter(|entry| entry.mode.is_file() && entry.stat.size != 0);
        let mut recorded = recorded.filter(has_filter).peekable();
        if recorded.peek().is_none() {
            report::warning(format_args!("the filter '{}' is not defined, so it is not applied", self.name));
        }
        for entry in recorded {
            // The owner's line ends may come from settings that the sandbox lacks, too.
            let plain = self.repo.expand(&entry.path, entry.id, self.repo.objects.blob(entry.id)?)?;
            let plain = plain.replace("\r\n", "\n");
            let sizes = plain.len()..=plain.len() + plain.find_iter("\n").count();
            let differs = match worktree.metadata(&entry.path)? {
                _ if !sizes.contains(&(entry.stat.size as usize)) => true,
                Some(found) if worktree.looks_the_same(entry, &found) => {
                    files::read(command::path(&entry.path))?
                        .is_some_and(|data| data.replace("\r\n", "\n") != plain)
                }
                _ => false,
            };
            if differs {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The input comes from a nameless file, because one thread cannot safely feed a pipe and drain another.
fn run_script(script: &[u8], input: &[u8]) -> io::Result<Output> {
    let path = std::env::temp_dir().join(files::unique_name("git-filter-"));
    let mut file = File::options().read(true).write(true).create_new(true).open(&path)?;
    fs::remove_file(&path)?;
    file.write_all(input)?;
    file.rewind()?;
    Command::new("sh").arg("-c").arg(OsStr::from_bytes(script)).stdin(file).stderr(Stdio::inherit()).output()
}
