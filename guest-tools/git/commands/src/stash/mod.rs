//! `git stash`.
//!
//! A stash is a commit of the work tree. Its parents are `HEAD`, a commit of the index, and perhaps one of the
//! untracked files. The list of stashes is the log of `refs/stash`.

mod apply;
mod push;

use git_diff::{Differ, compare};
use git_repo::refs::Expect;
use git_repo::{Args, BString, ByteSlice, EMPTY_TREE, Error, ObjectId, Pathspec, Repo, Result, fatal};

use crate::shared::operation::STASH;
use crate::shared::switch::{Creation, Destination, Switch};
use crate::shared::{revision, say};

pub const USAGE: &str = "\
Put changes aside, and bring them back

usage: git stash [push] [-u | -a | -p] [-k] [-S] [-q] [-m <message>] [--] [<pathspec>...]
   or: git stash save [-u | -a] [-k] [-S] [-q] [<message>]
   or: git stash (pop | apply) [--index] [-q] [<stash>]
   or: git stash show [-u | --only-untracked] [<diff-options>] [<stash>]
   or: git stash list [<log-options>]
   or: git stash (clear | drop [-q] [<stash>] | branch <branch> [<stash>])
   or: git stash (create [<message>] | store [-m <message>] [-q] <commit>)
";

pub fn run(args: Args) -> Result<u8> {
    let mut words = args.into_words();
    let action = if words.first().is_some_and(|word| !word.starts_with(b"-")) {
        words.remove(0)
    } else {
        "push".into()
    };
    let mut args = Args::new("stash", words);
    let repo = &Repo::open_work_tree()?;
    match action.as_slice() {
        b"push" | b"save" => return push::run(repo, args, action == "save").map(|()| 0),
        b"create" => return push::create(repo, &args.into_words()).map(|()| 0),
        b"store" => return store(repo, args).map(|()| 0),
        b"show" => return show(repo, args),
        b"list" => return list(repo, args),
        b"pop" | b"apply" | b"drop" | b"branch" | b"clear" => {}
        _ => {
            return Err(fatal!(
                "subcommand wasn't specified; 'push' can't be assumed due to unexpected token '{action}'"
            ));
        }
    }
    let (mut quiet, mut with_index) = (false, false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-q" | "--quiet" => quiet = true,
            "--index" if action == "pop" || action == "apply" => with_index = true,
            _ => return Err(args.unsupported()),
        }
    }
    match (action.as_slice(), args.operands()) {
        (b"clear", []) => repo.delete_ref(STASH, Expect::Any)?,
        (b"drop", names) => Stash::find(repo, names)?.drop(repo, quiet)?,
        (b"apply", names) => apply::run(repo, &Stash::find(repo, names)?, with_index, quiet)?,
        (b"pop", names) => Stash::find(repo, names)?.pop(repo, with_index, quiet)?,
        (b"branch", [branch, names @ ..]) => {
            let stash = Stash::find(repo, names)?;
            let start = Destination { name: stash.base.to_string().into(), id: stash.base, branch: None };
            Switch { create: Some((branch.clone(), Creation::New)), ..Switch::default() }
                .run(repo, Some(start))?;
            match stash.position() {
                Ok(_) => stash.pop(repo, true, false)?,
                Err(_) => apply::run(repo, &stash, true, false)?,
            }
        }
        (b"branch", []) => return Err(Error::plain("No branch name specified", 1)),
        _ => return Err(crate::shared::misuse(USAGE)),
    }
    Ok(0)
}

/// Adds a commit that `create` made to the list.
fn store(repo: &Repo, mut args: Args) -> Result<()> {
    let (mut message, mut quiet) = (BString::from("Created via \"git stash store\"."), false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-m" | "--message" => message = args.value()?,
            "-q" | "--quiet" => quiet = true,
            _ => return Err(args.unsupported()),
        }
    }
    let refusal = |text: String| Error::plain(if quiet { String::new() } else { text }, 1);
    let [name] = args.operands() else {
        return Err(refusal("\"git stash store\" requires one <commit> argument".into()));
    };
    let id = revision::commit(repo, name)?
        .ok_or_else(|| refusal(format!("Cannot update refs/stash with {name}")))?;
    repo.update_ref(STASH, Stash::find(repo, &[id.to_string().into()])?.id, Expect::Any, &message)
}

struct Stash {
    /// As messages call it.
    name: BString,
    id: ObjectId,
    /// The commit that it was made on.
    base: ObjectId,
    base_tree: ObjectId,
    index_tree: ObjectId,
    work_tree: ObjectId,
    untracked_tree: Option<ObjectId>,
}

impl Stash {
    /// The stash that `names` has, or else the latest.
    fn find(repo: &Repo, names: &[BString]) -> Result<Self> {
        let name: BString = match names {
            [] if repo.refs.resolve(STASH)?.is_none() => {
                return Err(Error::plain("No stash entries found.", 1));
            }
            [] => "refs/stash@{0}".into(),
            [number] if number.iter().all(u8::is_ascii_digit) => format!("refs/stash@{{{number}}}").into(),
            [name] => name.clone(),
            _ => return Err(Error::plain("Too many revisions specified", 1)),
        };
        let id = revision::commit(repo, &name)?
            .ok_or_else(|| Error::failure(format_args!("{name} is not a valid reference")))?;
        let commit = repo.objects.commit(id)?;
        let trees =
            commit.parents.iter().map(|&id| Ok(repo.objects.commit(id)?.tree)).collect::<Result<Vec<_>>>()?;
        let [base_tree, index_tree, ..] = trees[..] else {
            return Err(fatal!("'{name}' is not a stash-like commit"));
        };
        let (base, untracked_tree) = (commit.parents[0], trees.get(2).copied());
        Ok(Self { name, id, base, base_tree, index_tree, work_tree: commit.tree, untracked_tree })
    }

    /// How far from the end of the log it is.
    fn position(&self) -> Result<usize> {
        let selector = self.name.strip_prefix(b"refs/").unwrap_or(&self.name).strip_prefix(b"stash@{");
        let number = selector.and_then(|rest| rest.strip_suffix(b"}")?.to_str().ok()?.parse().ok());
        number.ok_or_else(|| Error::failure(format_args!("'{}' is not a stash reference", self.name)))
    }

    fn pop(&self, repo: &Repo, with_index: bool, quiet: bool) -> Result<()> {
        self.position()?;
        if let Err(error) = apply::run(repo, self, with_index, quiet) {
            say!("The stash entry is kept in case you need it again.\n")?;
            return Err(error);
        }
        self.drop(repo, quiet)
    }

    fn drop(&self, repo: &Repo, quiet: bool) -> Result<()> {
        let position = self.position()?;
        repo.refs.edit_log(STASH, |log| {
            let at = log.len().checked_sub(position + 1).filter(|&at| log[at].new == self.id);
            log.remove(
                at.ok_or_else(|| Error::failure(format_args!("{}: Could not drop stash entry", self.name)))?,
            );
            Ok(())
        })?;
        if quiet { Ok(()) } else { say!("Dropped ", self.name, " (", self.id, ")\n") }
    }
}

fn list(repo: &Repo, args: Args) -> Result<u8> {
    if repo.refs.resolve(STASH)?.is_none() {
        return Ok(0);
    }
    let defaults = ["--format=%gd: %gs", "--walk-reflogs", "--first-parent"].map(BString::from);
    let words = defaults.into_iter().chain(args.into_words()).chain([STASH.into(), "--".into()]);
    crate::log::print(repo, git_history::LogOptions::new(&repo.config)?, Args::new("stash", words.collect()))
}

fn show(repo: &Repo, mut args: Args) -> Result<u8> {
    let mut options = git_diff::Options::new(&repo.config)?;
    let mut untracked = repo.config.flag("stash.showIncludeUntracked", false)?;
    let (mut tracked, mut has_diff_flags) = (true, false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-u" | "--include-untracked" | "--no-include-untracked" | "--only-untracked" => {
                (tracked, untracked) = (flag != "--only-untracked", flag != "--no-include-untracked")
            }
            _ if options.take_flag(&flag, &mut args)? => has_diff_flags = true,
            _ => return Err(args.unsupported()),
        }
    }
    options.formats.patch |= has_diff_flags && options.formats.is_unset();
    if options.formats.is_unset() {
        options.formats.stat = repo.config.flag("stash.showStat", true)?;
        options.formats.patch = repo.config.flag("stash.showPatch", false)?;
    }
    let (stash, everything) = (Stash::find(repo, args.operands())?, Pathspec::default());
    let mut changes = compare::trees(repo, stash.base_tree, stash.work_tree, &everything)?;
    changes.retain(|_| tracked);
    if let Some(tree) = stash.untracked_tree.filter(|_| untracked) {
        changes.extend(compare::trees(repo, EMPTY_TREE, tree, &everything)?);
        changes.sort_by(|a, b| a.path().cmp(b.path()));
    }
    let differ = Differ::new(Some(repo), &repo.config, options)?;
    Ok(differ.print(&differ.refine(changes)?)?.status())
}
