//! Finding what is to be cloned.

use std::env;
use std::path::PathBuf;

use git_pack::bundle;
use git_repo::{BString, Error, Layout, Result, fatal, paths, report};
use git_transport::address;

use super::options::Options;

pub fn shallow_rejected() -> Error {
    fatal!("source repository is shallow, reject to clone.")
}

pub struct Origin {
    /// Its address, as it is recorded.
    pub url: BString,
    /// Its file or directory, if it is named by a path.
    pub path: Option<PathBuf>,
    layout: Option<Layout>,
    pub is_bundle: bool,
}

impl Origin {
    pub fn find(name: &BString) -> Result<Self> {
        let is_bundle = |path: &PathBuf| bundle::is_bundle(path);
        let (layout, path) =
            address::find_repository(command::path(name))?.filter(|_| !name.is_empty()).unzip();
        let bundles =
            [".bundle", ""].map(|suffix| command::path(&[name, suffix.as_bytes()].concat()).to_owned());
        let path = path.or_else(|| bundles.into_iter().find(is_bundle));
        let is_bundle = path.is_some() && layout.is_none();
        let url = match &path {
            Some(path) => env::current_dir()?.join(if is_bundle { path } else { command::path(name) }),
            None if name.contains(&b':') => command::path(name).into(),
            None => return Err(fatal!("repository '{name}' does not exist")),
        };
        Ok(Self { url: paths::bytes(&url).into(), path, layout, is_bundle })
    }

    /// The repository whose files are to be copied rather than fetched. Then the history cannot be cut.
    pub fn files_to_copy(&self, options: &mut Options, rejects_shallow: bool) -> Result<Option<&Layout>> {
        let layout = self.layout.as_ref().filter(|_| options.is_local != Some(false));
        let is_shallow = layout.is_some_and(|layout| layout.common_dir.join("shallow").exists());
        if layout.is_some() {
            let deepen = std::mem::take(&mut options.wish.deepen);
            let given = [
                (deepen.depth.is_some(), "depth"),
                (deepen.since.is_some(), "shallow-since"),
                (!deepen.excluded.is_empty(), "shallow-exclude"),
            ];
            for (_, flag) in given.into_iter().filter(|(is_given, _)| *is_given) {
                report::warning(format_args!("--{flag} is ignored in local clones; use file:// instead."));
            }
            if is_shallow && rejects_shallow {
                return Err(shallow_rejected());
            } else if is_shallow {
                options.wish.deepen = deepen;
            }
        }
        if options.is_local == Some(true) && is_shallow {
            report::warning("source repository is shallow, ignoring --local");
        }
        if options.is_local == Some(true) && (is_shallow || layout.is_none()) {
            report::warning("--local is ignored");
        }
        Ok(layout.filter(|_| !is_shallow))
    }
}
