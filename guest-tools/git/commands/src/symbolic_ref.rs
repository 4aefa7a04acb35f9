//! `git symbolic-ref`.

use git_repo::refs::{self, Expect, Target};
use git_repo::{Args, Repo, Result, fatal};

use crate::shared::{misuse, say};

pub const USAGE: &str = "\
Read, set or delete a symbolic reference

usage: git symbolic-ref [-q] [--short] [--no-recurse] <name>
   or: git symbolic-ref [-m <reason>] <name> <ref>
   or: git symbolic-ref (-d | --delete) <name>

Also: --quiet, --recurse
";

pub fn run(mut args: Args) -> Result<u8> {
    let (mut quiet, mut short, mut delete, mut reason) = (false, false, false, Default::default());
    let mut recurses = true;
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-q" | "--quiet" => quiet = true,
            "--short" => short = true,
            "--recurse" | "--no-recurse" => recurses = flag == "--recurse",
            "-d" | "--delete" => delete = true,
            "-m" => reason = args.value()?,
            _ => return Err(args.unsupported()),
        }
    }
    let repo = &Repo::open()?;
    match (args.operands(), delete) {
        ([name], true) if name == "HEAD" => return Err(fatal!("deleting 'HEAD' is not allowed")),
        ([name], _) => match target_of(repo, name, recurses && !delete)? {
            target if target == *name && delete => {
                return Err(fatal!("Cannot delete {name}, not a symbolic ref"));
            }
            target if target == *name && quiet => return Ok(1),
            target if target == *name => return Err(fatal!("ref {name} is not a symbolic ref")),
            _ if delete => repo.delete_ref(name, Expect::Any)?,
            target => say!(if short { repo.refs.shorten_as(&target, false)? } else { target }, "\n")?,
        },
        ([name, target], false) => {
            if name == "HEAD" && !target.starts_with(b"refs/") {
                return Err(fatal!("Refusing to point HEAD outside of refs/"));
            }
            if !refs::is_valid_name(target) {
                return Err(fatal!("Refusing to set '{name}' to invalid ref '{target}'"));
            }
            let set = repo.set_ref(name, &Target::Symbolic(target.clone()), Some(&reason));
            set.map_err(|error| error.reworded(|why| git_repo::Error::failure(why)))?;
        }
        _ => return Err(misuse(USAGE)),
    }
    Ok(0)
}

/// The reference that `name` stands for, or `name` itself if it is not symbolic.
fn target_of(repo: &Repo, name: &git_repo::BString, recurses: bool) -> Result<git_repo::BString> {
    match repo.refs.read(name)? {
        Some(Target::Symbolic(target)) if recurses => Ok(repo.refs.follow(&target)?.0),
        Some(Target::Symbolic(target)) => Ok(target),
        _ => Ok(name.clone()),
    }
}
