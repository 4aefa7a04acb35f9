//! `git symbolic-ref`.

use git_repo::refs::{self, Expect, Target};
use git_repo::{Args, Repo, Result, fatal};

use crate::shared::{misuse, say};

pub const USAGE: &str = "\
Read, set or delete a symbolic reference

usage: git symbolic-ref [-q] [--short] <name>
   or: git symbolic-ref [-m <reason>] <name> <ref>
   or: git symbolic-ref (-d | --delete) <name>
";

pub fn run(mut args: Args) -> Result<u8> {
    let (mut quiet, mut short, mut delete, mut reason) = (false, false, false, Default::default());
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-q" | "--quiet" => quiet = true,
            "--short" => short = true,
            "-d" | "--delete" => delete = true,
            "-m" => reason = args.value()?,
            _ => return Err(args.unsupported()),
        }
    }
    let repo = &Repo::open()?;
    match (args.operands(), delete) {
        ([name], true) if name == "HEAD" => return Err(fatal!("deleting 'HEAD' is not allowed")),
        ([name], _) => match repo.refs.follow(name)?.0 {
            target if target == *name && delete => {
                return Err(fatal!("Cannot delete {name}, not a symbolic ref"));
            }
            target if target == *name && quiet => return Ok(1),
            target if target == *name => return Err(fatal!("ref {name} is not a symbolic ref")),
            _ if delete => repo.delete_ref(name, Expect::Any)?,
            target => say!(if short { repo.refs.shorten(&target)? } else { target }, "\n")?,
        },
        ([name, target], false) => {
            if name == "HEAD" && !target.starts_with(b"refs/") {
                return Err(fatal!("Refusing to point HEAD outside of refs/"));
            }
            if !refs::is_valid_name(target) {
                return Err(fatal!("Refusing to set '{name}' to invalid ref '{target}'"));
            }
            repo.set_ref(name, &Target::Symbolic(target.clone()), Some(&reason))?;
        }
        _ => return Err(misuse(USAGE)),
    }
    Ok(0)
}
