//! Working out what is to be rebased onto what, and setting out.

use git_history::Ancestry;
use git_history::range::fork_point;
use git_repo::refs::{self, HEADS, Target};
use git_repo::{BString, ByteSlice, EMPTY_TREE, Error, ObjectId, Repo, Result, Role, Signature, fatal};
use git_shared::transition::Purpose;
use git_shared::{branches, hooks, misuse, revision, say, summary};

use super::options::Options;
use super::{Rebase, USAGE};
use crate::work::{self, tree_of};

/// The commits to rebase, as the command line names them.
pub struct Range {
    /// What this leads to is left out. There is none for `--root`.
    pub upstream: Option<ObjectId>,
    /// So is what the upstream once led to.
    pub fork_point: Option<ObjectId>,
    pub onto_name: BString,
    /// The empty commit that stands for no parent, for `--root` alone.
    pub placeholder: Option<ObjectId>,
}

pub fn run(repo: &Repo, mut options: Options, operands: &[BString]) -> Result<u8> {
    let (upstream_name, given_branch) = match (options.root, operands) {
        (true, [] | [_]) => (None, operands.first()),
        (false, []) => {
            options.fork_point.get_or_insert(true);
            (Some(default_upstream(repo)?), None)
        }
        (false, [name, rest @ ..]) if rest.len() < 2 => {
            (Some(if name == "-" { "@{-1}".into() } else { name.clone() }), rest.first())
        }
        _ => return Err(misuse(USAGE)),
    };
    let find_upstream =
        |name: &BString| revision::commit(repo, name)?.ok_or_else(|| fatal!("invalid upstream '{name}'"));
    let upstream = upstream_name.as_ref().map(find_upstream).transpose()?;
    let (branch, original) = find_branch(repo, given_branch)?;
    let branch_name = given_branch.cloned().or_else(|| Some(branch.as_ref()?[HEADS.len()..].into()));
    let mut range = Range { upstream, fork_point: None, onto_name: BString::default(), placeholder: None };
    range.onto_name = match (&options.onto, &upstream_name) {
        (Some(name), _) => name.clone(),
        (None, Some(name)) if options.keeps_base => {
            format!("{name}...{}", branch_name.clone().unwrap_or("HEAD".into())).into()
        }
        (None, Some(name)) => name.clone(),
        (None, None) => {
            let people = [Role::Author, Role::Committer].map(|role| Signature::current(role, &repo.config));
            let [author, committer] = people;
            let id = repo.objects.write_commit(EMPTY_TREE, &[], [&author?, &committer?], b"")?;
            range.placeholder.insert(id).to_string().into()
        }
    };
    let onto = find_onto(repo, &range.onto_name, upstream_name.as_ref().filter(|_| options.keeps_base))?;
    if options.keeps_base && options.reapplies_cherries != Some(false) {
        range.upstream = Some(onto);
    }
    if let Some(name) = upstream_name.as_ref().filter(|_| options.fork_point == Some(true)) {
        range.fork_point = fork_point(repo, name, original)?;
    }
    work::check_unsigned(repo, options.settings.no_sign)?;
    options.settings.merge_options(repo)?;

    let rebase = Rebase::new(repo, options.patch_flags.is_some(), branch, onto, original);
    if options.autostash {
        rebase.autostash().create()?;
    }
    let hook_arguments: Vec<&[u8]> = [upstream_name.as_ref().map_or(&b"--root"[..], |name| name)]
        .into_iter()
        .chain(given_branch.map(|name| name.as_slice()))
        .collect();
    match rebase.prepare(&options, &range, (given_branch, branch_name), &hook_arguments) {
        Ok(true) if options.patch_flags.is_some() => super::patches::start(&rebase, &options, &range),
        Ok(true) => super::script::start(&rebase, &options, &range),
        Ok(false) => rebase.clean_up().map(|()| 0),
        Err(error) => rebase.give_up(&error),
    }
}

fn default_upstream(repo: &Repo) -> Result<BString> {
    let head = repo.refs.head()?;
    if let Some(name) = head.short_name().and_then(|short| repo.upstream(short)) {
        return Ok(name);
    }
    let problem = match head.branch {
        Some(_) => "There is no tracking information for the current branch.",
        None => "You are not currently on a branch.",
    };
    say!(
        problem,
        "\nPlease specify which branch you want to rebase against.\nSee git-rebase(1) for details.\n\n    git rebase '<branch>'\n\n"
    )?;
    if let Some(short) = head.short_name() {
        let advice = "If you wish to set tracking information for this branch you can do so with:";
        say!(advice, "\n\n    git branch --set-upstream-to=<remote>/<branch> ", short.as_bytes(), "\n\n")?;
    }
    Err(Error::silent(1))
}

/// The full name of the branch to rebase, unless it is just a commit, and that commit.
fn find_branch(repo: &Repo, name: Option<&BString>) -> Result<(Option<BString>, ObjectId)> {
    let Some(name) = name else {
        let head = repo.refs.head()?;
        return Ok((head.branch, head.id.ok_or_else(|| fatal!("Could not resolve HEAD to a commit"))?));
    };
    let branch = refs::qualify(HEADS, name);
    let Some(id) = repo.refs.resolve(&branch)? else {
        return Ok((
            None,
            revision::commit(repo, name)?.ok_or_else(|| fatal!("no such branch/commit '{name}'"))?,
        ));
    };
    match branches::checkout_of(repo, &branch)? {
        Some(other) if other.git_dir != repo.git_dir => {
            Err(fatal!("'{name}' is already used by worktree at '{}'", other.path.display()))
        }
        _ => Ok((Some(branch), id)),
    }
}

/// With `--keep-base`, `name` was made from `kept_upstream`.
fn find_onto(repo: &Repo, name: &BString, kept_upstream: Option<&BString>) -> Result<ObjectId> {
    let Some((left, right)) = name.split_once_str("...") else {
        return revision::commit(repo, name)?
            .ok_or_else(|| fatal!("Does not point to a valid commit '{name}'"));
    };
    let [left, right] =
        [left, right].map(|side| revision::commit(repo, if side.is_empty() { b"HEAD" } else { side }));
    let bases =
        left?.zip(right?).map(|(left, right)| Ancestry::new(repo).merge_bases(left, &[right])).transpose()?;
    match (bases.as_deref(), kept_upstream) {
        (Some(&[base]), _) => Ok(base),
        (_, Some(upstream)) => Err(fatal!("'{upstream}': need exactly one merge base with branch")),
        (_, None) => Err(fatal!("'{name}': need exactly one merge base")),
    }
}

impl Rebase<'_> {
    /// Returns whether there is work to do. The user has `given` the branch that is `called` so.
    fn prepare(
        &self,
        options: &Options,
        range: &Range,
        (given, called): (Option<&BString>, Option<BString>),
        hook_arguments: &[&[u8]],
    ) -> Result<bool> {
        let repo = self.repo;
        work::require_clean(repo, Some("Please commit or stash them."))?;
        if !options.changes_the_list() && self.is_in_place(range)? {
            if let Some(name) = given.filter(|_| !options.force) {
                self.switch_to(name)?;
            }
            if !options.quiet {
                let what = called
                    .filter(|name| name != "HEAD")
                    .map_or("HEAD".into(), |name| format!("Current branch {name}"));
                say!(what, " is up to date", if options.force { ", rebase forced.\n" } else { ".\n" })?;
            }
            if !options.force {
                return Ok(false);
            }
        }
        if !options.no_verify {
            hooks::run(repo, "pre-rebase", hook_arguments, None)
                .map_err(|_| Error::failure("The pre-rebase hook refused to rebase."))?;
        }
        if options.shows_stat {
            let base = Ancestry::new(repo).merge_bases(self.onto, &[self.original])?.first().copied();
            if options.verbose {
                say!(
                    "Changes",
                    base.map(|base| format!(" from {base}")).unwrap_or_default(),
                    " to ",
                    self.onto,
                    ":\n"
                )?;
            }
            summary::print_changes(repo, [tree_of(repo, base)?, tree_of(repo, self.onto)?])?;
        }
        Ok(true)
    }

    /// Whether the commits already form a straight line on `onto`.
    fn is_in_place(&self, range: &Range) -> Result<bool> {
        let ancestry = Ancestry::new(self.repo);
        for other in [self.onto].into_iter().chain(range.upstream) {
            if ancestry.merge_bases(other, &[self.original])? != [self.onto] {
                return Ok(false);
            }
        }
        let mut id = self.original;
        while id != self.onto {
            let [parent] = ancestry.node(id)?.parents[..] else { return Ok(false) };
            id = parent;
        }
        Ok(range.fork_point.is_none_or(|point| point == self.onto))
    }

    fn switch_to(&self, name: &BString) -> Result<()> {
        let reason = [work::reflog_action("rebase").as_slice(), b": checkout ", name].concat();
        let target = self.branch.clone().map_or(Target::Direct(self.original), Target::Symbolic);
        self.check_out(self.original, || self.repo.set_ref(b"HEAD", &target, Some(&reason))).map_err(
            |error| work::because(&error, Error::failure(format_args!("could not switch to {name}"))),
        )
    }

    /// Leaves the branch for the commit `id`, on which the new commits are to go.
    pub(super) fn detach(&self, id: ObjectId, name: &[u8]) -> Result<()> {
        let step = || {
            work::mark(self.repo, "ORIG_HEAD", self.original)?;
            self.repo.set_ref(
                b"HEAD",
                &Target::Direct(id),
                Some(&self.reason("start", &[b"checkout ", name].concat())),
            )
        };
        self.check_out(id, step)
            .map_err(|error| work::because(&error, Error::failure("could not detach HEAD")))
    }

    fn check_out(&self, id: ObjectId, step: impl FnOnce() -> Result<()>) -> Result<()> {
        let (repo, old) = (self.repo, self.repo.refs.head()?.id);
        work::advance(repo, [tree_of(repo, old)?, tree_of(repo, id)?], Purpose::Checkout, step)?;
        let [old, new] = [old.unwrap_or(git_repo::NULL_ID), id].map(|id| id.to_string());
        hooks::notify(repo, "post-checkout", &[old.as_bytes(), new.as_bytes(), b"1"], b"");
        Ok(())
    }
}
