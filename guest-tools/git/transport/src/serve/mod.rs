//! The servers that a fetch or a push starts for a repository that it names by a path.

pub mod receive;
mod shallow;
pub mod upload;

use git_repo::{Args, BString, Context, ObjectId, Repo, Result, config, fatal, process};

use crate::address;

/// Opens the repository that the one operand names. As in git, its git directory becomes the working directory.
fn enter(mut args: Args, usage: &str) -> Result<Repo> {
    if args.next_flag()?.is_some() {
        return Err(args.unsupported());
    }
    let [path] = args.operands() else { return Err(git_shared::misuse(usage)) };
    let found = address::find_repository(&config::expand_home(path))?;
    let (layout, _) = found.ok_or_else(|| fatal!("'{path}' does not appear to be a git repository"))?;
    std::env::set_current_dir(&layout.git_dir).context(|| format!("cannot change to '{path}'"))?;
    process::set_variable("GIT_DIR", b".");
    let mut repo = Repo::open()?;
    repo.objects.substitutes = git_repo::Substitutes::default();
    Ok(repo)
}

/// The references that the service with the settings in `section` shows.
fn visible_refs(repo: &Repo, section: &str) -> Result<Vec<(BString, ObjectId)>> {
    let mut refs = repo.refs.list("refs/")?;
    refs.retain(|(name, _)| !repo.config.hides_ref(section, name));
    Ok(refs)
}
