//! Branches: making them, what they follow, and where they are checked out.

use std::path::PathBuf;

use git_history::Ancestry;
use git_repo::config::{Editor, Key};
use git_repo::refs::{self, Change, Expect, HEADS, RefUpdate, Target};
use git_repo::{BString, ByteSlice, Error, ObjectId, Repo, Result, fatal, files, report};

use super::{plural, revision, say};

/// A work tree of the repository.
pub struct Checkout {
    /// Its top.
    pub path: PathBuf,
    /// The directory with its `HEAD`.
    pub git_dir: PathBuf,
    /// The full name of the branch that it has checked out, or is to return to.
    pub branch: BString,
    /// What is being done to that branch meanwhile: `rebased` or `bisected`.
    pub activity: Option<&'static str>,
}

/// The work trees that are on a branch.
pub fn checkouts(repo: &Repo) -> Result<Vec<Checkout>> {
    let mut trees = Vec::new();
    if !repo.config.flag("core.bare", false)? {
        let own = repo.work_tree.as_deref().filter(|_| repo.git_dir == repo.common_dir);
        trees.extend(own.or(repo.common_dir.parent()).map(|path| (path.to_owned(), repo.common_dir.clone())));
    }
    let linked = repo.common_dir.join("worktrees");
    for git_dir in
        command::list_directory(&linked).unwrap_or_default().iter().map(|(name, _)| linked.join(name))
    {
        let link = files::read(&git_dir.join("gitdir"))?.unwrap_or_default();
        trees.extend(command::path(link.trim_ascii_end()).parent().map(|path| (path.to_owned(), git_dir)));
    }
    let mut found = Vec::new();
    for (path, git_dir) in trees {
        for file in ["HEAD", "rebase-merge/head-name", "rebase-apply/head-name", "rebase-merge/update-refs"] {
            let text = files::read(&git_dir.join(file))?.unwrap_or_default();
            let lines = text.strip_prefix(b"ref:").unwrap_or(&text).split(u8::is_ascii_whitespace);
            for branch in lines.filter(|line| line.starts_with(b"refs/")) {
                found.push(Checkout {
                    path: path.clone(),
                    git_dir: git_dir.clone(),
                    branch: branch.into(),
                    activity: (file != "HEAD").then_some("rebased"),
                });
            }
        }
        if let Some(start) = files::read(&git_dir.join("BISECT_START"))? {
            let branch = refs::qualify(HEADS, start.trim_ascii());
            found.push(Checkout { path, git_dir, branch, activity: Some("bisected") });
        }
    }
    Ok(found)
}

/// The work tree that uses the branch with the full name `name`.
pub fn checkout_of(repo: &Repo, name: &[u8]) -> Result<Option<Checkout>> {
    Ok(checkouts(repo)?.into_iter().find(|checkout| checkout.branch == name))
}

/// The full name for a branch `short`, if that is allowed.
pub fn full_name(repo: &Repo, short: &[u8]) -> Result<BString> {
    let name = refs::qualify(HEADS, short);
    if refs::is_valid_name(&name) && short != b"HEAD" && !short.starts_with(b"-") {
        return Ok(name);
    }
    report::note(format_args!("fatal: '{}' is not a valid branch name", short.as_bstr()));
    repo.config.advise("refSyntax", "See `man git check-ref-format`");
    Err(Error::silent(128))
}

/// Like [`full_name`], for a branch that must not exist unless `force` is given, nor then be in use.
pub fn free_name(repo: &Repo, short: &[u8], force: bool) -> Result<BString> {
    let (name, short) = (full_name(repo, short)?, short.as_bstr());
    match repo.refs.resolve(&name)? {
        None => Ok(name),
        Some(_) if !force => Err(fatal!("a branch named '{short}' already exists")),
        Some(_) => checkout_of(repo, &name)?.map_or(Ok(name), |checkout| {
            Err(fatal!(
                "cannot force update the branch '{short}' used by worktree at '{}'",
                checkout.path.display()
            ))
        }),
    }
}

/// Whether a new branch tracks the one that it starts from.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Track {
    /// As `branch.autoSetupMerge` says: usually if that is a remote's.
    #[default]
    Usual,
    /// It follows nothing.
    Never,
    /// It follows that one.
    Direct,
    /// It follows what that one follows.
    Inherit,
}

impl Track {
    /// Reads the value of `--track`.
    pub fn parse(value: Option<BString>) -> Result<Self> {
        match value.as_ref().map(|value| value.as_slice()) {
            None | Some(b"direct") => Ok(Self::Direct),
            Some(b"inherit") => Ok(Self::Inherit),
            Some(_) => Err(Error::usage("option `--track' expects \"direct\" or \"inherit\"")),
        }
    }
}

/// A branch that another follows.
pub struct Upstream {
    /// A remote, or `.` for this repository.
    pub remote: BString,
    /// The branch's full name there.
    pub branch: BString,
}

impl Upstream {
    /// The local or remote-tracking branch that `name` means.
    pub fn named(repo: &Repo, name: &[u8]) -> Result<Option<Self>> {
        let Some((full, _)) = git_history::revision::references(repo, name)?.into_iter().next() else {
            return Ok(None);
        };
        Ok(Self::of_reference(repo, &repo.refs.follow(&full)?.0))
    }

    /// The branch that the reference `full` is or would track. It need not exist.
    pub fn of_reference(repo: &Repo, full: &BString) -> Option<Self> {
        let local = || full.starts_with(HEADS.as_bytes()).then(|| (".".into(), full.clone()));
        repo.tracked_by(full).or_else(local).map(|(remote, branch)| Self { remote, branch })
    }

    /// The error for a `name` that cannot be followed.
    pub fn not_a_branch(name: &[u8]) -> Error {
        fatal!("cannot set up tracking information; starting point '{}' is not a branch", name.as_bstr())
    }

    /// What the new branch `short`, which starts at `start`, is to follow.
    pub fn for_new(repo: &Repo, short: &[u8], start: &[u8], track: Track) -> Result<Option<Self>> {
        if git_history::revision::references(repo, start)?.len() > 1 {
            return Err(fatal!("ambiguous object name: '{}'", start.as_bstr()));
        }
        match Self::named(repo, start)? {
            None if track == Track::Direct => Err(Self::not_a_branch(start)),
            found => Self::choose(repo, short, found, track),
        }
    }

    /// What the new branch `short` is to follow, if it starts at the branch that was `found`.
    pub fn choose(repo: &Repo, short: &[u8], found: Option<Self>, track: Track) -> Result<Option<Self>> {
        let policy = repo.config.string("branch.autoSetupMerge").map(|policy| policy.as_bytes());
        Ok(match (track, policy) {
            (Track::Never, _) => None,
            (Track::Direct, _) => found,
            (Track::Inherit, _) | (_, Some(b"inherit")) => found.and_then(|start| {
                let setting = |name| repo.config.string(key(start.short_name(), name)).map(BString::from);
                Some(Self { remote: setting("remote")?, branch: setting("merge")? })
            }),
            (_, Some(b"always")) => found,
            (_, Some(b"simple")) => found.filter(|found| found.remote != "." && found.short_name() == short),
            _ if repo.config.flag("branch.autoSetupMerge", true)? => {
                found.filter(|found| found.remote != ".")
            }
            _ => None,
        })
    }

    fn short_name(&self) -> &[u8] {
        self.branch.strip_prefix(HEADS.as_bytes()).unwrap_or(&self.branch)
    }

    /// Makes the branch `short` follow this one.
    pub fn assign(&self, repo: &Repo, short: &[u8], quiet: bool) -> Result<()> {
        if self.remote == "." && self.short_name() == short {
            report::warning(format_args!("not setting branch '{}' as its own upstream", short.as_bstr()));
            return Ok(());
        }
        let mut config = repo.edit_config()?;
        config.set(key(short, "remote"), &self.remote)?;
        config.set(key(short, "merge"), &self.branch)?;
        let rebases = match repo.config.string("branch.autoSetupRebase").map(|policy| policy.as_bytes()) {
            None | Some(b"never") => false,
            Some(b"always") => true,
            Some(policy @ (b"local" | b"remote")) => (self.remote == ".") == (policy == b"local"),
            Some(_) => return Err(fatal!("malformed value for branch.autosetuprebase")),
        };
        if rebases {
            config.set(key(short, "rebase"), "true")?;
        }
        config.save()?;
        let remote = if self.remote == "." { String::new() } else { format!("{}/", self.remote) };
        if quiet {
            Ok(())
        } else {
            say!(
                "branch '",
                short,
                "' set up to track '",
                remote,
                self.short_name(),
                if rebases { "' by rebasing.\n" } else { "'.\n" }
            )
        }
    }
}

fn key(short: &[u8], name: &str) -> Vec<u8> {
    [b"branch.", short, b".", name.as_bytes()].concat()
}

/// Makes the branch `short` follow nothing.
pub fn forget_upstream(config: &mut Editor, short: &[u8]) -> Result<()> {
    ["remote", "merge"].iter().try_for_each(|name| config.unset(&Key::parse(&key(short, name))?, &|_| true))
}

/// Points the branch with the full name `name` at `id`, which the user called `start`.
pub fn create(repo: &Repo, name: &[u8], id: ObjectId, start: &[u8], starts_log: bool) -> Result<()> {
    let old = repo.refs.resolve(name)?;
    let reason = if old.is_some() { "branch: Reset to " } else { "branch: Created from " };
    let (update, reason) =
        (RefUpdate::new(name, Change::Set(Target::Direct(id))), [reason.as_bytes(), start].concat());
    repo.update_refs(vec![RefUpdate {
        expect: Expect::Value(old),
        follows: true,
        reason: Some(reason.into()),
        starts_log,
        ..update
    }])
}

/// How far a branch has diverged from its upstream.
pub struct Divergence {
    /// The short name of the one that it follows.
    pub upstream: BString,
    /// How far it is ahead and behind, unless the other is gone.
    pub distance: Option<(usize, usize)>,
}

impl Divergence {
    /// That of the branch `short`, if it follows any.
    pub fn of(repo: &Repo, short: &[u8]) -> Result<Option<Self>> {
        repo.upstream(short)
            .map(|upstream| Self::between(repo, &refs::qualify(HEADS, short), &upstream))
            .transpose()
    }

    /// That of the reference `name` from `upstream`, by their full names.
    pub fn between(repo: &Repo, name: &[u8], upstream: &BString) -> Result<Self> {
        let ends = repo.refs.resolve(name)?.zip(revision::commit(repo, upstream)?);
        let distance =
            ends.map(|(ours, theirs)| Ancestry::new(repo).ahead_behind(ours, theirs)).transpose()?;
        Ok(Self { upstream: repo.refs.shorten(upstream)?, distance })
    }

    /// Such as `ahead 1, behind 2`. It is empty if the two are level.
    pub fn brief(&self) -> String {
        match self.distance {
            None => "gone".into(),
            Some((0, 0)) => String::new(),
            Some((ahead, 0)) => format!("ahead {ahead}"),
            Some((0, behind)) => format!("behind {behind}"),
            Some((ahead, behind)) => format!("ahead {ahead}, behind {behind}"),
        }
    }

    /// The same in whole lines, with advice if it is wanted.
    pub fn describe(&self, repo: &Repo) -> String {
        let (upstream, commits) =
            (&self.upstream, |count| format!("{count} {}", plural(count, "commit", "commits")));
        let (fact, advice) = match self.distance {
            None => (
                format!("is based on '{upstream}', but the upstream is gone."),
                "\"git branch --unset-upstream\" to fixup",
            ),
            Some((0, 0)) => (format!("is up to date with '{upstream}'."), ""),
            Some((ahead, 0)) => (
                format!("is ahead of '{upstream}' by {}.", commits(ahead)),
                "\"git push\" to publish your local commits",
            ),
            Some((0, behind)) => (
                format!("is behind '{upstream}' by {}, and can be fast-forwarded.", commits(behind)),
                "\"git pull\" to update your local branch",
            ),
            Some((ahead, behind)) => (
                format!(
                    "and '{upstream}' have diverged,\nand have {ahead} and {behind} different commits each, respectively."
                ),
                "\"git pull\" if you want to integrate the remote branch with yours",
            ),
        };
        let advises = !advice.is_empty() && repo.config.wants_advice("statusHints");
        format!("Your branch {fact}\n{}", if advises { format!("  (use {advice})\n") } else { String::new() })
    }
}
