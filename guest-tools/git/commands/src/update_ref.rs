//! `git update-ref`.

use git_repo::refs::{Expect, HEADS, Target};
use git_repo::{Args, BString, Kind, Repo, Result, fatal};

use crate::shared::{misuse, revision};

pub const USAGE: &str = "\
Set or delete a reference

usage: git update-ref [-m <reason>] [--no-deref] <ref> <new> [<old>]
   or: git update-ref [--no-deref] -d <ref> [<old>]
";

pub fn run(mut args: Args) -> Result<u8> {
    let (mut delete, mut follow, mut reason) = (false, true, BString::default());
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-d" => delete = true,
            "--no-deref" => follow = false,
            "-m" => reason = args.value()?,
            _ => return Err(args.unsupported()),
        }
    }
    let repo = &Repo::open()?;
    let value = |text: &BString| {
        let id = if text.is_empty() { Some(git_repo::NULL_ID) } else { revision::resolve(repo, text)? };
        id.map(|id| (!id.is_null()).then_some(id)).ok_or_else(|| fatal!("{text}: not a valid SHA1"))
    };
    let (name, new, old) = match (args.operands(), delete) {
        ([name, old @ ..], true) if old.len() < 2 => (name, None, old.first()),
        ([name, new, old @ ..], false) if old.len() < 2 => (name, value(new)?, old.first()),
        _ => return Err(misuse(USAGE)),
    };
    let expect = old.map(value).transpose()?.map_or(Expect::Any, Expect::Value);
    let name = if follow { repo.refs.follow(name)?.0 } else { name.clone() };
    let Some(new) = new else { return repo.delete_ref(&name, expect).map(|()| 0) };
    if repo.objects.read(new)?.kind != Kind::Commit && (name == "HEAD" || name.starts_with(HEADS.as_bytes()))
    {
        return Err(fatal!(
            "cannot update ref '{name}': trying to write non-commit object {new} to branch '{name}'"
        ));
    }
    if repo.refs.follow(&name)?.0 == name {
        repo.update_ref(&name, new, expect, &reason)?;
    } else if matches!(expect, Expect::Value(old) if old != repo.refs.resolve(&name)?) {
        return Err(fatal!("cannot lock ref '{name}': it does not have the expected value"));
    } else {
        repo.set_ref(&name, &Target::Direct(new), Some(&reason))?;
    }
    Ok(0)
}
