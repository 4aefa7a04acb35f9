//! Leaving a file's diff to the program that `GIT_EXTERNAL_DIFF`, `diff.external` or its driver names.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use command::Output;
use git_repo::{BString, Config, Context, Mode, NULL_ID, Result, fatal, files, paths, process};

use crate::{Change, Differ, Origin, Status, Version};

/// Such a program.
#[derive(Clone)]
pub struct External {
    command: BString,
    /// Whether its status says if the files differ, as that of `diff` does.
    pub is_trusted: bool,
}

impl External {
    /// The one for files that have none of their own.
    pub fn usual(config: &Config) -> Result<Option<Self>> {
        match process::variable("GIT_EXTERNAL_DIFF").filter(|command| !command.is_empty()) {
            Some(command) => {
                Ok(Some(Self { command, is_trusted: process::is_on("GIT_EXTERNAL_DIFF_TRUST_EXIT_CODE") }))
            }
            None => Self::configured(config, "diff", "external"),
        }
    }

    /// The one that the setting `name` of `section` gives.
    pub fn configured(config: &Config, section: &str, name: &str) -> Result<Option<Self>> {
        let is_trusted = config.flag(format!("{section}.trustExitCode"), false)?;
        Ok(config
            .string(format!("{section}.{name}"))
            .map(|command| Self { command: command.into(), is_trusted }))
    }
}

/// A directory of temporary files, which goes when this is dropped.
struct Scratch(PathBuf);

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

impl Differ<'_> {
    /// The program that is to show `change`, if any.
    pub(super) fn external_for(&self, change: &Change) -> Result<Option<External>> {
        if !self.options.allows_external {
            return Ok(None);
        }
        self.driver(change.path())?
            .external
            .clone()
            .map_or_else(|| External::usual(self.config), |own| Ok(Some(own)))
    }

    /// Has `program` show `change`, which is number `place` of `count`. Returns whether it found a difference.
    pub(super) fn run_external(
        &self,
        program: &External,
        change: &Change,
        (place, count): (usize, usize),
    ) -> Result<bool> {
        let (Change { old, new, status }, mut command) = (change, process::shell(&program.command));
        let name = self.relative(if old.exists() { &old.path } else { &new.path });
        command.arg(command::path(name));
        let scratch = [0, 1].map(|_| Scratch(std::env::temp_dir().join(files::unique_name("git-blob-"))));
        if *status != Status::Unmerged {
            for (side, scratch) in [old, new].into_iter().zip(&scratch) {
                let (file, id, mode) = self.hand_over(side, scratch)?;
                command.arg(file).args([id, mode]);
            }
            if old.exists() && new.exists() && old.path != new.path {
                let mut facts = Vec::new();
                self.relation_lines(&mut facts, change, false)?;
                command.arg(command::path(self.relative(&new.path))).arg(command::path(&facts));
            }
        }
        command
            .env("GIT_DIFF_PATH_COUNTER", (place + 1).to_string())
            .env("GIT_DIFF_PATH_TOTAL", count.to_string());
        command.env("GIT_PREFIX", command::path(self.repo.map_or(&[][..], |repo| &repo.prefix)));
        if !self.options.formats.patch {
            command.stdout(Stdio::null());
        }
        Output::stdout().flush()?;
        match (command.status()?.code(), program.is_trusted) {
            (Some(0), is_trusted) => Ok(!is_trusted),
            (Some(1), true) => Ok(true),
            _ => Err(fatal!("external diff died, stopping at {}", git_repo::BStr::new(name))),
        }
    }

    /// A file that has the content of `version`, with its id and its mode.
    fn hand_over(&self, version: &Version, scratch: &Scratch) -> Result<(PathBuf, String, String)> {
        let own = command::path(&version.path);
        let id = if matches!(version.origin, Origin::Objects) { version.id } else { NULL_ID };
        let content = match (&version.origin, self.repo) {
            _ if version.mode == Mode::NONE => return Ok(("/dev/null".into(), ".".into(), ".".into())),
            (Origin::WorkTree(_) | Origin::Memory(_), _) if version.mode.is_file() && own.is_file() => {
                return Ok((own.into(), id.to_string(), version.mode.to_string()));
            }
            (Origin::Objects, Some(repo)) if version.mode.is_file() => {
                repo.to_file(&version.path, version.id)?.into()
            }
            _ => self.read(version)?,
        };
        let file = scratch.0.join(command::path(paths::split(&version.path).1));
        fs::create_dir(&scratch.0)
            .and_then(|()| fs::write(&file, &*content))
            .context(|| "unable to write temp-file")?;
        Ok((file, id.to_string(), version.mode.to_string()))
    }
}
