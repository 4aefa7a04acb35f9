//! `git show-ref`.

use git_repo::refs::{HEADS, TAGS};
use git_repo::{Args, BString, ObjectId, Repo, Result, fatal};

use crate::shared::say;

pub const USAGE: &str = "\
List references

usage: git show-ref [--head] [--heads | --branches] [--tags] [-d] [-s | --hash[=<n>]] [--abbrev[=<n>]] [-q] [<pattern>...]
   or: git show-ref --verify [-q] [-d] [-s] <ref>...
";

pub fn run(mut args: Args) -> Result<u8> {
    let [mut head, mut peel, mut hash_only, mut quiet, mut verify] = [false; 5];
    let (mut kinds, mut digits) = (Vec::new(), Some(40));
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--head" => head = true,
            "--heads" | "--branches" => kinds.push(HEADS),
            "--tags" => kinds.push(TAGS),
            "-d" | "--dereference" => peel = true,
            "-s" | "--hash" => (hash_only, digits) = (true, args.optional_number()?.or(digits)),
            "--abbrev" => digits = args.optional_number()?,
            "-q" | "--quiet" => quiet = true,
            "--verify" => verify = true,
            _ => return Err(args.unsupported()),
        }
    }
    let (repo, patterns) = (&Repo::open()?, args.operands());
    let digits = digits.map_or_else(|| repo.abbreviation(), Ok)?;
    let show = |name: &BString, id: ObjectId| {
        let short = |id| repo.objects.abbreviate(id, digits);
        match (quiet, hash_only) {
            (true, _) => return Ok(()),
            (_, true) => say!(short(id)?, "\n")?,
            _ => say!(short(id)?, " ", name, "\n")?,
        }
        let peeled = if peel { repo.objects.peel_tags(id)?.0 } else { id };
        if peeled == id { Ok(()) } else { say!(short(peeled)?, " ", name, "^{}\n") }
    };
    if verify {
        for name in patterns {
            match repo.refs.resolve(name)? {
                Some(id) => show(name, id)?,
                None if quiet => return Ok(1),
                None => return Err(fatal!("'{name}' - not a valid ref")),
            }
        }
        return if patterns.is_empty() { Err(fatal!("--verify requires a reference")) } else { Ok(0) };
    }
    let mut found = repo.refs.list("refs/")?;
    found.retain(|(name, _)| {
        let ends_with = |end: &BString| matches!(name.strip_suffix(end.as_slice()), Some([] | [.., b'/']));
        (kinds.is_empty() || kinds.iter().any(|kind| name.starts_with(kind.as_bytes())))
            && (patterns.is_empty() || patterns.iter().any(ends_with))
    });
    if let Some(id) = repo.refs.resolve(b"HEAD")?.filter(|_| head) {
        found.insert(0, ("HEAD".into(), id));
    }
    found.iter().try_for_each(|(name, id)| show(name, *id))?;
    Ok(found.is_empty().into())
}
