//! `git show-ref`.

use git_repo::refs::{HEADS, TAGS};
use git_repo::{Args, BString, ObjectId, Repo, Result, fatal};

use crate::shared::say;

pub const USAGE: &str = "\
List references

usage: git show-ref [--head] [--heads | --branches] [--tags] [-d] [-s | --hash[=<n>]] [--abbrev[=<n>]] [-q] [<pattern>...]
   or: git show-ref --verify [-q] [-d] [-s] <ref>...
   or: git show-ref (--exists <ref> | --exclude-existing[=<prefix>])

Also: --dereference, --quiet
";

pub fn run(mut args: Args) -> Result<u8> {
    let [mut head, mut peel, mut hash_only, mut quiet, mut verify] = [false; 5];
    let (mut kinds, mut digits) = (Vec::new(), Some(40));
    let (mut exists, mut sieve) = (false, None);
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
            "--exists" => exists = true,
            "--exclude-existing" => sieve = Some(args.optional_value().unwrap_or_default()),
            _ => return Err(args.unsupported()),
        }
    }
    let (repo, patterns) = (&Repo::open()?, args.operands());
    let modes = [(sieve.is_some(), "--exclude-existing"), (verify, "--verify"), (exists, "--exists")];
    if let [first, second, ..] = Vec::from_iter(modes.iter().filter(|mode| mode.0))[..] {
        return Err(crate::shared::incompatible(first.1, second.1));
    }
    match (sieve, patterns) {
        (Some(prefix), _) => return print_missing(repo, &prefix).map(|()| 0),
        (_, [name])
            if exists && repo.refs.read_misnamed(name).map_err(|error| error.with_status(1))?.is_some() =>
        {
            return Ok(0);
        }
        (_, [_]) if exists => return Err(git_repo::Error::failure("reference does not exist").with_status(2)),
        _ if exists => return Err(fatal!("--exists requires exactly one reference")),
        _ => {}
    }
    let digits = digits.map_or_else(|| repo.abbreviation(), Ok)?;
    let show = |name: &BString, id: ObjectId| {
        if !repo.objects.contains(id)? {
            return Err(fatal!("git show-ref: bad ref {name} ({id})"));
        }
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

/// Copies the lines of standard input that end with a reference, under `prefix`, that does not exist here.
fn print_missing(repo: &Repo, prefix: &[u8]) -> Result<()> {
    for line in crate::shared::paths::stdin_records(false) {
        let line = line?;
        let line = line.strip_suffix(b"^{}").unwrap_or(&line);
        match line
            .rsplit(u8::is_ascii_whitespace)
            .next()
            .filter(|name| name.starts_with(prefix))
            .map(BString::from)
        {
            Some(name) if !git_repo::refs::is_valid_name(&name) => {
                git_repo::report::warning(format_args!("ref '{name}' ignored"))
            }
            Some(name) if repo.refs.resolve(&name)?.is_none() => say!(line, "\n")?,
            _ => {}
        }
    }
    Ok(())
}
