//! Making a clone's directories, and removing them if it fails.

use std::path::{Path, PathBuf};
use std::{env, fs};

use git_repo::{BString, Context, Result, fatal, paths, process, signals};
use git_shared::child;

use super::options::Options;

/// The directories of a clone. Until it is kept, dropping this removes what has been put there, and signals wait.
pub struct Directories {
    /// Each with whether it was there before. The first is the one that the user named.
    paths: Vec<(PathBuf, bool)>,
    work_tree: Option<PathBuf>,
    deferral: Option<signals::SignalGuard>,
}

impl Directories {
    /// Checks that they are free.
    pub fn claim(options: &Options, directory: &BString) -> Result<Self> {
        let work_tree = process::variable("GIT_WORK_TREE").filter(|_| !options.is_bare);
        let named = [
            ("destination path", Some(directory)),
            ("repository path", options.separate_git_dir.as_ref()),
            ("working tree", work_tree.as_ref()),
        ];
        let (here, mut paths) = (env::current_dir()?, Vec::new());
        for (what, name) in named.into_iter().filter_map(|(what, name)| Some((what, name?))) {
            let path = here.join(command::path(name));
            if path.exists() && !command::list_directory(&path).is_ok_and(|names| names.is_empty()) {
                return Err(fatal!("{what} '{name}' already exists and is not an empty directory."));
            }
            paths.push((path.clone(), path.exists()));
        }
        Ok(Self { paths, work_tree: work_tree.map(|name| here.join(command::path(&name))), deferral: None })
    }

    /// Makes the repository, and makes it the one that this process and its children work in.
    pub fn create(&mut self, options: &Options) -> Result<()> {
        let (path, mut init) = (&self.paths[0].0, child::git(["init", "-q"]));
        self.deferral = Some(signals::defer());
        process::forget_repository();
        init.args(options.is_bare.then_some("--bare"))
            .args(options.init_flags.iter().map(|flag| command::path(flag)));
        if options.separate_git_dir.is_some() {
            init.arg("--separate-git-dir").arg(&self.paths[1].0);
        }
        let top = self.work_tree.as_ref().unwrap_or(path);
        fs::create_dir_all(top).context(|| format!("could not create work tree dir '{}'", top.display()))?;
        if self.work_tree.is_some() {
            process::set_variable("GIT_WORK_TREE", paths::bytes(top));
            process::set_variable("GIT_DIR", paths::bytes(path));
            fs::create_dir_all(path)?;
        }
        child::run(init.arg(top))?;
        env::set_current_dir(top)?;
        if options.is_bare {
            process::set_variable("GIT_DIR", paths::bytes(path));
        }
        Ok(())
    }

    pub fn keep(mut self) {
        self.deferral = None;
    }
}

impl Drop for Directories {
    fn drop(&mut self) {
        let remove = |path: &Path| _ = fs::remove_dir_all(path).or_else(|_| fs::remove_file(path));
        for (path, was_there) in self.paths.iter().filter(|_| self.deferral.is_some()) {
            match was_there {
                true => command::list_directory(path)
                    .unwrap_or_default()
                    .iter()
                    .for_each(|(name, _)| remove(&path.join(name))),
                false => remove(path),
            }
        }
    }
}
