//! `git check-ref-format`.

use git_repo::refs::{self, HEADS};
use git_repo::{Args, BString, Repo, Result, fatal};
use git_shared::{misuse, revision, say};

/// The help.
pub const USAGE: &str = "\
Tell whether a name is fit for a reference

usage: git check-ref-format [--normalize] [--allow-onelevel] [--refspec-pattern] <name>
   or: git check-ref-format --branch <name>
";

/// The command.
pub fn run(args: Args) -> Result<u8> {
    let words = args.into_words();
    let [flags @ .., name] = &words[..] else { return Err(misuse(USAGE)) };
    let [mut normalizes, mut allows_one_level, mut allows_star] = [false; 3];
    for flag in flags {
        match flag.as_slice() {
            b"--branch" if flags.len() == 1 => return check_branch(name),
            b"--normalize" | b"--print" => normalizes = true,
            b"--allow-onelevel" | b"--no-allow-onelevel" => allows_one_level = flag == "--allow-onelevel",
            b"--refspec-pattern" => allows_star = true,
            _ => return Err(misuse(USAGE)),
        }
    }
    if name.starts_with(b"-") {
        return Err(misuse(USAGE));
    }
    let mut name = name.clone();
    if normalizes {
        name.dedup_by(|a, b| (*a, *b) == (b'/', b'/'));
        name = name.strip_prefix(b"/").unwrap_or(&name).into();
    }
    let mut plain = name.clone();
    if let Some(star) = plain.iter_mut().find(|byte| allows_star && **byte == b'*') {
        *star = b'x';
    }
    let is_valid = refs::is_valid_name(&plain) && (allows_one_level || name.contains(&b'/'));
    if is_valid && normalizes {
        say!(name, "\n")?;
    }
    Ok((!is_valid).into())
}

fn check_branch(given: &BString) -> Result<u8> {
    let name = Repo::find()?.map_or(Ok(given.clone()), |repo| revision::branch_name(&repo, given))?;
    if name.starts_with(b"-") || name == "HEAD" || !refs::is_valid_name(&refs::qualify(HEADS, &name)) {
        return Err(fatal!("'{given}' is not a valid branch name"));
    }
    say!(name, "\n").map(|()| 0)
}
