//! `git update-ref`.

mod script;

use git_repo::refs::{Change, Expect, HEADS, RefUpdate, Target};
use git_repo::{Args, BString, ByteSlice, Error, Kind, NULL_ID, ObjectId, Repo, Result, fatal};
use git_shared::{misuse, negatable, revision};

/// The help.
pub const USAGE: &str = "\
Set or delete references

usage: git update-ref [-m <reason>] [--no-deref] [--create-reflog] <ref> <new> [<old>]
   or: git update-ref [-m <reason>] [--no-deref] -d <ref> [<old>]
   or: git update-ref [-m <reason>] [--no-deref] [--create-reflog] --stdin [-z]

Also: --deref
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let [mut deletes, mut reads_input, mut nul] = [false; 3];
    let mut model =
        RefUpdate { follows: true, reason: Some(BString::default()), ..RefUpdate::new(b"", Change::Verify) };
    while let Some(flag) = args.next_flag()? {
        let (flag, is_on) = negatable(&flag);
        match flag.as_str() {
            "-d" => deletes = true,
            "--deref" => model.follows = is_on,
            "--create-reflog" => model.starts_log = is_on,
            "--stdin" => reads_input = is_on,
            "-z" => nul = true,
            "-m" => {
                let reason = Some(args.value()?).filter(|reason| !reason.is_empty());
                model.reason =
                    Some(reason.ok_or_else(|| fatal!("Refusing to perform update with empty message."))?);
            }
            _ => return Err(args.unsupported()),
        }
    }
    let repo = &Repo::open()?;
    let (name, new, old) = match (args.operands(), deletes, reads_input) {
        ([], false, true) => return script::run(repo, &model, nul).map(|()| 0),
        _ if reads_input || nul => return Err(misuse(USAGE)),
        ([name, old @ ..], true, _) if old.len() < 2 => (name, NULL_ID, old.first()),
        ([name, new, old @ ..], false, _) if old.len() < 2 => (
            name,
            revision::resolve(repo, new)?.ok_or_else(|| fatal!("{new}: not a valid SHA1"))?,
            old.first(),
        ),
        _ => return Err(misuse(USAGE)),
    };
    let old = old.map(|old| match old.is_empty() {
        true => Ok(NULL_ID),
        false => revision::resolve(repo, old)?.ok_or_else(|| fatal!("{old}: not a valid old SHA1")),
    });
    // For a deletion, zeros have always meant that anything will do.
    let expect = expectation(old.transpose()?.filter(|old| !deletes || !old.is_null()));
    let update = RefUpdate { name: name.clone(), change: change_to(new), expect, ..model };
    check(repo, &update).and_then(|()| repo.update_refs(vec![update])).map(|()| 0).map_err(|error| {
        error.reworded(|why| {
            if deletes { Error::failure(why) } else { fatal!("update_ref failed for ref '{name}': {why}") }
        })
    })
}

fn expectation(old: Option<ObjectId>) -> Expect {
    old.map_or(Expect::Any, |old| Expect::Value((!old.is_null()).then_some(old)))
}

fn change_to(new: ObjectId) -> Change {
    if new.is_null() { Change::Delete } else { Change::Set(Target::Direct(new)) }
}

/// Fails if `update` would leave a reference with a value that it cannot have.
fn check(repo: &Repo, update: &RefUpdate) -> Result<()> {
    let name = &update.name;
    if name == "FETCH_HEAD" || name == "MERGE_HEAD" {
        return Err(fatal!("refusing to update pseudoref '{name}'"));
    }
    let Change::Set(Target::Direct(id)) = update.change else { return Ok(()) };
    let name = repo.refs.follow(name).ok().filter(|_| update.follows).map_or(name.clone(), |(last, _)| last);
    let problem = match repo.objects.header(id)? {
        None => format!("ref '{name}' with nonexistent object {id}"),
        Some((kind, _)) if kind != Kind::Commit && (name == "HEAD" || name.starts_with_str(HEADS)) => {
            format!("non-commit object {id} to branch '{name}'")
        }
        Some(_) => return Ok(()),
    };
    Err(fatal!("cannot update ref '{name}': trying to write {problem}"))
}
