//! `git commit-tree`.

use git_repo::{Args, BString, Context, Kind, ObjectId, Repo, Result, Role, Signature, fatal, report};
use git_shared::paths::{read_input, read_stdin};
use git_shared::say;

/// The help.
pub const USAGE: &str = "\
Make a commit of a tree

usage: git commit-tree [-p <parent>]... [-m <message> | -F <file>]... <tree>
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (repo, mut parents, mut message) = (&Repo::open()?, Vec::new(), None::<Vec<u8>>);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-p" => match object(repo, &args.value()?, Kind::Commit)? {
                parent if parents.contains(&parent) => {
                    report::error(format_args!("duplicate parent {parent} ignored"))
                }
                parent => parents.push(parent),
            },
            "-m" | "-F" => {
                let (value, text) = (args.value()?, message.get_or_insert_default());
                text.extend((!text.is_empty()).then_some(b'\n'));
                if flag == "-F" {
                    text.extend(
                        read_input(repo, &value)
                            .context(|| format!("could not open '{value}' for reading"))?,
                    );
                } else {
                    text.extend(value.iter());
                    text.extend(text.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
                }
            }
            "--no-gpg-sign" => {}
            _ => return Err(args.unsupported()),
        }
    }
    let [tree] = args.operands() else { return Err(fatal!("must give exactly one tree")) };
    let (tree, message) = (object(repo, tree, Kind::Tree)?, message.map_or_else(read_stdin, Ok)?);
    let (author, committer) =
        (Signature::current(Role::Author, &repo.config)?, Signature::current(Role::Committer, &repo.config)?);
    say!(repo.objects.write_commit(tree, &parents, [&author, &committer], &message)?, "\n").map(|()| 0)
}

fn object(repo: &Repo, name: &BString, kind: Kind) -> Result<ObjectId> {
    let id = git_history::revision::resolve_preferring(repo, name, kind)?
        .ok_or_else(|| fatal!("not a valid object name {name}"))?;
    match repo.objects.header(id)? {
        Some((found, _)) if found == kind => Ok(id),
        Some(_) => Err(fatal!("{id} is not a valid '{kind}' object")),
        None => Err(fatal!("{id} is not a valid object")),
    }
}
