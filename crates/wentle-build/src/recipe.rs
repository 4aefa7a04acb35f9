//! Runs a recipe: a directory with a `Makefile`, the `sources` that it builds, and `patches` for those.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use crate::error::{At, Error, Result};
use crate::toolchain::steers_downloads;
use crate::{Source, files, make, patch};

/// How much of a failed build's log is shown.
const LOG_LINES: usize = 40;

/// A recipe, and the directory in which it is built.
pub struct Recipe {
    pub folder: PathBuf,
    pub work: PathBuf,
}

impl Recipe {
    /// Builds it, and returns the directory that it has filled. `key` stands for all its inputs. When that has
    /// changed, the build starts from nothing, unless it may be `incremental`.
    pub fn make(&self, key: &str, incremental: bool, variables: &[(&str, &Path)]) -> Result<PathBuf> {
        let _lock = files::lock(&self.work.with_extension("lock"))?;
        let (build, out) = (self.work.join("build"), self.work.join("out"));
        let record = self.work.join("built");
        let (clean, quick) = (key.to_owned(), format!("{key} incremental"));
        let recorded = fs::read_to_string(&record).unwrap_or_default();
        if recorded == clean || (incremental && recorded == quick) {
            return Ok(out);
        }
        if !incremental {
            [&build, &out].into_iter().try_for_each(|folder| files::remove_tree(folder))?;
        }
        files::write(&record, "")?;
        Source::list(&self.folder.join("sources"))?.iter().try_for_each(|source| self.prepare(source))?;

        // make goes by file times, which git changes for no reason, so it reads a copy.
        let recipe = self.work.join("recipe");
        files::update_tree(&self.folder, &recipe)?;
        let (sources, archives) = (self.work.join("sources"), self.work.join("archives"));
        let own = [("RECIPE", &*recipe), ("SOURCES", &sources), ("ARCHIVES", &archives), ("OUT", &out)];
        self.run_make(&build, &[&own, variables].concat())?;
        files::write(&record, if incremental { quick } else { clean })?;
        Ok(out)
    }

    /// Brings `sources/NAME` to the archive's contents with its patches. Files that are right already keep their times.
    fn prepare(&self, source: &Source) -> Result<()> {
        let patches = self.folder.join("patches").join(&source.name);
        let patches = if patches.exists() { files::walk_paths(&patches)? } else { Vec::new() };
        let mut wanted = source.sha256.clone();
        for patch in &patches {
            wanted += &files::sha256(&files::read(patch)?);
        }
        let tree = self.work.join("sources").join(&source.name);
        let (record, draft) = (tree.with_added_extension("hash"), tree.with_added_extension("draft"));
        let recorded = fs::read_to_string(&record).unwrap_or_default();
        if recorded == wanted {
            return Ok(());
        }

        files::remove_tree(&draft)?;
        source.unpack(&draft)?;
        patches.iter().try_for_each(|patch| patch::apply(patch, &draft))?;
        if recorded.starts_with(&source.sha256) {
            files::update_tree(&draft, &tree)?;
            files::remove_tree(&draft)?;
        } else {
            files::remove_tree(&tree)?;
            fs::rename(&draft, &tree).at(&tree)?;
            let link = self.work.join("archives").join(&source.name).join(source.file_name());
            files::remove_tree(&link.with_file_name(""))?;
            files::link(&source.fetch()?, &link)?;
        }
        files::write(&record, wanted)
    }

    fn run_make(&self, build: &Path, variables: &[(&str, &Path)]) -> Result<()> {
        let name = self.folder.file_name().unwrap_or_default().display();
        if !make::can_name(build) {
            return Err(Error::invalid(build, "make cannot build in a path with such characters"));
        }
        fs::create_dir_all(build).at(build)?;
        let log_path = self.work.join("log");
        let log = File::create(&log_path).at(&log_path)?;
        eprintln!("{:>12} {name} ({})", "Making", log_path.display());

        let mut make = Command::new(make::find(&self.work.with_file_name("make"))?);
        make.arg(format!("--jobs={}", thread::available_parallelism().map_or(1, usize::from)));
        make.args(["--silent", "--file"]).arg(self.work.join("recipe/Makefile")).current_dir(build);
        // The caller's CFLAGS, PYTHONPATH and the like must not decide what is built.
        let is_kept = |name: &str| ["PATH", "HOME", "TMPDIR"].contains(&name) || steers_downloads(name);
        make.env_clear().envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_kept)));
        for (variable, path) in variables {
            let link = self.work.join("links").join(variable);
            make.env(variable, if make::can_name(path) { path } else { files::link(path, &link)? });
        }
        match make.stdout(log.try_clone().at(&log_path)?).stderr(log).status() {
            Ok(status) if status.success() => Ok(()),
            Ok(_) => {
                let log = String::from_utf8_lossy(&files::read(&log_path)?).into_owned();
                let lines: Vec<_> = log.lines().collect();
                let end = lines[lines.len().saturating_sub(LOG_LINES)..].join("\n");
                let detail = format!("; {} ends:\n{end}", log_path.display());
                Err(Error::Tool { task: format!("make {name}"), detail })
            }
            Err(error) => Err(Error::Tool { task: "run make".into(), detail: format!(": {error}") }),
        }
    }
}
