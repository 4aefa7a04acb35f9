//! `git merge-base`.

use command::Output;
use git_history::{Ancestry, resolve};
use git_repo::{Args, BString, Error, Kind, ObjectId, Repo, Result, fatal};

use crate::shared::misuse;

pub const USAGE: &str = "Find the common ancestors of commits

usage: git merge-base [-a | --all] [--octopus] <commit> <commit>...
   or: git merge-base --is-ancestor <commit> <commit>
   or: git merge-base --independent <commit>...
   or: git merge-base --fork-point <ref> [<commit>]";

pub fn run(mut args: Args) -> Result<u8> {
    let (repo, mut shows_all, mut mode) = (Repo::open()?, false, String::new());
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-a" | "--all" => shows_all = true,
            "--octopus" | "--is-ancestor" | "--independent" | "--fork-point" => mode = flag,
            _ => return Err(args.unsupported()),
        }
    }
    if let ("--fork-point", [name, rest @ ..]) = (mode.as_str(), args.operands())
        && rest.len() < 2
    {
        let point = git_history::range::fork_point(
            &repo,
            name,
            commit(&repo, rest.first().unwrap_or(&"HEAD".into()))?,
        )?;
        point.map(|id| writeln!(Output::stdout(), "{id}")).transpose()?;
        return Ok(point.is_none().into());
    }
    let commits = args.operands().iter().map(|name| commit(&repo, name)).collect::<Result<Vec<_>>>()?;
    let ancestry = Ancestry::new(&repo);
    let found = match (mode.as_str(), &commits[..]) {
        ("--is-ancestor", &[ancestor, commit]) => {
            return Ok((!ancestry.is_ancestor(ancestor, commit)?).into());
        }
        ("--independent", _) => ancestry.independent(&commits)?,
        ("--octopus", [first, others @ ..]) => {
            let bases = others.iter().try_fold(vec![*first], |bases, &next| {
                let each = bases.iter().map(|&base| ancestry.merge_bases(next, &[base]));
                Ok::<_, Error>(each.collect::<Result<Vec<_>>>()?.concat())
            })?;
            ancestry.independent(&bases)?
        }
        ("", [first, others @ ..]) if !others.is_empty() => ancestry.merge_bases(*first, others)?,
        _ => return Err(misuse(USAGE)),
    };
    for id in found.iter().take(if shows_all || mode == "--independent" { usize::MAX } else { 1 }) {
        writeln!(Output::stdout(), "{id}")?;
    }
    Ok(found.is_empty().into())
}

fn commit(repo: &Repo, name: &BString) -> Result<ObjectId> {
    let id = resolve(repo, name)?.ok_or_else(|| fatal!("Not a valid object name {name}"))?;
    repo.objects.peel(id, Kind::Commit).ok().flatten().ok_or_else(|| fatal!("Not a valid commit name {name}"))
}
