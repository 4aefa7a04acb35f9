//! `git pull`: a `git fetch`, and then a `git merge` or a `git rebase`.

mod options;

use git_history::Ancestry;
use git_pack::links;
use git_repo::refs::Expect;
use git_repo::{
    Args, BString, ByteSlice, Error, Kind, ObjectId, Repo, Result, fatal, files, process, report,
};
use git_shared::child;
use git_shared::transition::{self, Purpose, Transition};

use self::options::{Options, Way};
use crate::settings;

/// Its help.
pub const USAGE: &str = "\
Fetch from another repository, and merge or rebase

usage: git pull [-r | --rebase[=(false | true | merges | interactive)]] [--ff | --no-ff | --ff-only]
                [--[no-]autostash] [--[no-]recurse-submodules] [<options of git fetch and git merge>]
                [<repository> [<refspec>...]]

Also: --verbose, --quiet, --progress, --stat, --log, --signoff, --squash, --commit, --edit, --cleanup,
    --verify, --strategy, --strategy-option, --allow-unrelated-histories, --all, --append, --upload-pack,
    --force, --tags, --prune, --jobs, --dry-run, --keep, --depth, --shallow-since, --shallow-exclude,
    --deepen, --unshallow, --update-shallow, --refmap, --negotiation-tip, --set-upstream
";

const DIVERGENCE_ADVICE: &str = "\
You have divergent branches and need to specify how to reconcile them.
You can do so by running one of the following commands sometime before
your next pull:

  git config pull.rebase false  # merge
  git config pull.rebase true   # rebase
  git config pull.ff only       # fast-forward only

You can replace \"git config\" with \"git config --global\" to set a default
preference for all repositories. You can also pass --rebase, --no-rebase,
or --ff-only on the command line to override the configured default per
invocation.";

/// The command.
pub fn run(args: Args) -> Result<u8> {
    let words = args.into_words();
    process::set_variable("GIT_REFLOG_ACTION", &crate::fetch::log_action("pull", &words));
    let (repo, mut args) = (&Repo::open_work_tree()?, Args::new("pull", words));
    let mut options = Options::parse(&mut args)?;
    options.complete(repo)?;
    let (rebases, before) = (matches!(options.way, Some(Way::Rebase(_))), repo.refs.head()?.id);
    check_state(repo, rebases, options.autostashes == Some(true))?;
    let fork_point = if rebases { fork_point(repo, args.operands())? } else { None };

    let mut fetch = child::git(["fetch", "--update-head-ok"]);
    if child::status(fetch.args(options.fetch.iter().chain(args.operands()).map(|word| command::path(word))))?
        != 0
    {
        return Ok(1);
    } else if options.is_dry_run {
        return Ok(0);
    }
    let repo = &Repo::open()?;
    let ours = repo.refs.head()?.id;
    if let Some((before, now)) = before.zip(ours).filter(|(before, now)| before != now) {
        report::warning(format_args!(
            "fetch updated the current branch head.\nfast-forwarding your working tree from\ncommit {before}."
        ));
        move_files(repo, Some(before), now).map_err(|error| {
            error.report();
            fatal!(
                "Cannot fast-forward your working tree.\nAfter making sure that you saved anything precious from\n\
                 $ git diff {before}\noutput, run\n$ git reset --hard\nto recover."
            )
        })?;
    }
    let status = match (&heads_to_merge(repo)?[..], before.and(ours)) {
        ([], _) => return Err(nothing_to_merge(repo, args.operands(), rebases)?),
        (&[theirs], None) => {
            move_files(repo, None, theirs)?;
            repo.update_ref(b"HEAD", theirs, Expect::Value(ours), b"initial pull").map(|()| 0)?
        }
        (_, None) => return Err(fatal!("Cannot merge multiple branches into empty head.")),
        (theirs, Some(ours)) => integrate(repo, &options, ours, theirs, fork_point)?,
    };
    if status != 0 || !options.recurses.map_or_else(|| repo.config.flag("submodule.recurse", false), Ok)? {
        return Ok(status);
    }
    let mut update =
        child::git(["submodule", "update", "--recursive", if rebases { "--rebase" } else { "--checkout" }]);
    child::status(update.args(options.is_quiet.then_some("--quiet")))
}

fn check_state(repo: &Repo, rebases: bool, autostashes: bool) -> Result<()> {
    let index = repo.index()?;
    let advise = |text| {
        if repo.config.wants_advice("resolveConflict") {
            report::hint(text);
        }
    };
    if index.has_conflicts() {
        report::error("Pulling is not possible because you have unmerged files.");
        advise(
            "Fix them up in the work tree, and then use 'git add/rm <file>'\nas appropriate to mark resolution and make a commit.",
        );
        return Err(fatal!("Exiting because of an unresolved conflict."));
    } else if repo.git_dir.join("MERGE_HEAD").exists() {
        report::error("You have not concluded your merge (MERGE_HEAD exists).");
        advise("Please, commit your changes before merging.");
        return Err(fatal!("Exiting because of unfinished merge."));
    } else if rebases && repo.refs.head()?.id.is_none() && !index.entries().is_empty() {
        return Err(fatal!("Updating an unborn branch with changes added to the index."));
    } else if !rebases || autostashes {
        return Ok(());
    }
    let differs = |flags: &[&str]| {
        Result::Ok(child::status(child::git(["diff", "--quiet", "--ignore-submodules"]).args(flags))? != 0)
    };
    let problems: &[&str] = match (differs(&[])?, differs(&["--cached"])?) {
        (false, false) => return Ok(()),
        (true, false) => &["cannot pull with rebase: You have unstaged changes."],
        (false, true) => &["cannot pull with rebase: Your index contains uncommitted changes."],
        (true, true) => &[
            "cannot pull with rebase: You have unstaged changes.",
            "additionally, your index contains uncommitted changes.",
        ],
    };
    problems.iter().for_each(report::error);
    Err(Error::failure("Please commit or stash them.").with_status(128))
}

/// Where the current branch left the remote-tracking branch, as that was before the fetch.
fn fork_point(repo: &Repo, operands: &[BString]) -> Result<Option<ObjectId>> {
    let head = repo.refs.head()?;
    let tracking = match operands {
        [remote, spec, ..] => {
            let source = spec.trim_start_with(|it| it == '+').split_str(":").next().unwrap_or_default();
            crate::refspec::meanings(source).find_map(|name| repo.tracking_ref(remote, &name))
        }
        [remote] if settings::of_branch(repo, "remote")? != Some(remote.as_bstr()) => None,
        _ => head.short_name().and_then(|short| repo.upstream(short)),
    };
    match tracking.zip(head.id) {
        Some((tracking, ours)) if repo.refs.resolve(&tracking)?.is_some() => {
            git_history::range::fork_point(repo, &tracking, ours)
        }
        _ => Ok(None),
    }
}

fn heads_to_merge(repo: &Repo) -> Result<Vec<ObjectId>> {
    let (text, mut heads) = (files::read(&repo.git_dir.join("FETCH_HEAD"))?.unwrap_or_default(), Vec::new());
    for id in text.lines().filter_map(|line| ObjectId::from_hex(line.split_once_str("\t\t")?.0).ok()) {
        heads.extend(links::commit_of(&repo.objects, id)?);
    }
    Ok(heads)
}

/// Takes the index and the work tree from one commit, or from none, to another.
fn move_files(repo: &Repo, from: Option<ObjectId>, to: ObjectId) -> Result<()> {
    let files = |id| {
        repo.objects.peel(id, Kind::Tree)?.map_or(Ok(Vec::new()), |tree| transition::files_of(repo, tree))
    };
    let (old, mut index) = (from.map(files).transpose()?.unwrap_or_default(), repo.edit_index()?);
    let updated =
        Transition::careful(repo, &index, &old, &files(to)?, Purpose::Merge)?.apply(repo, &mut index)?;
    index.save(repo)?;
    updated.finish()
}

fn integrate(
    repo: &Repo,
    options: &Options,
    ours: ObjectId,
    theirs: &[ObjectId],
    fork: Option<ObjectId>,
) -> Result<u8> {
    let (ancestry, only_forwards) =
        (Ancestry::new(repo), options.fast_forward.as_deref() == Some("--ff-only"));
    let can_forward = theirs.len() == 1 && ancestry.is_ancestor(ours, theirs[0])?;
    let behind = theirs.iter().map(|&id| ancestry.is_ancestor(id, ours)).collect::<Result<Vec<_>>>()?;
    let has_diverged = !can_forward && behind.contains(&false);
    let merge = |forward: Option<&str>| {
        let flags = options.merge.iter().map(|flag| flag.as_slice()).chain(forward.map(str::as_bytes));
        child::status(child::git([&b"merge"[..]].into_iter().chain(flags)).arg("FETCH_HEAD"))
    };
    match options.way {
        Some(Way::Rebase(_)) if theirs.len() > 1 => Err(fatal!("Cannot rebase onto multiple branches.")),
        _ if only_forwards && theirs.len() > 1 => Err(fatal!("Cannot fast-forward to multiple branches.")),
        _ if only_forwards && has_diverged => {
            repo.config.advise(
                "diverging",
                "Diverging branches can't be fast-forwarded, you need to either:\n\n\tgit merge --no-ff\n\nor:\n\n\tgit rebase\n\n",
            );
            Err(fatal!("Not possible to fast-forward, aborting."))
        }
        None if has_diverged && options.fast_forward.is_none() => {
            report::hint(DIVERGENCE_ADVICE);
            Err(fatal!("Need to specify how to reconcile divergent branches."))
        }
        Some(Way::Rebase(_)) if can_forward => merge(Some("--ff-only")),
        Some(Way::Rebase(flag)) if !only_forwards => {
            // A fork point that the new upstream has too says nothing more than that does.
            let fork = fork.filter(|&fork| !ancestry.is_ancestor(fork, theirs[0]).unwrap_or(true));
            let mut rebase =
                child::git([&b"rebase"[..]].into_iter().chain(options.rebase.iter().map(|it| it.as_slice())));
            child::status(
                rebase
                    .args(flag)
                    .arg("--onto")
                    .args([theirs[0], fork.unwrap_or(theirs[0])].map(|id| id.to_string())),
            )
        }
        _ => merge(options.fast_forward.as_deref()),
    }
}

/// Explains why the fetch marked nothing for merging.
fn nothing_to_merge(repo: &Repo, operands: &[BString], rebases: bool) -> Result<Error> {
    let (head, remote) = (repo.refs.head()?, settings::of_branch(repo, "remote")?);
    let aim = if rebases { "rebase against" } else { "merge with" };
    let help = format!(
        "Please specify which branch you want to {aim}.\nSee git-pull(1) for details.\n\n    git pull <remote> <branch>\n"
    );
    let text = match (operands, head.short_name(), settings::of_branch(repo, "merge")?) {
        ([_, _, ..], ..) => format!(
            "{} among the refs that you just fetched.\n\
             Generally this means that you provided a wildcard refspec which had no\nmatches on the remote end.",
            if rebases {
                "There is no candidate for rebasing against"
            } else {
                "There are no candidates for merging"
            }
        ),
        ([named], Some(_), _) if remote != Some(named.as_bstr()) => format!(
            "You asked to pull from the remote '{named}', but did not specify\n\
             a branch. Because this is not the default configured remote\n\
             for your current branch, you must specify a branch on the command line."
        ),
        (_, None, _) => format!("You are not currently on a branch.\n{help}"),
        (_, Some(branch), None) => {
            let remote = <[_; 1]>::try_from(repo.remotes()).map_or("<remote>".into(), |[only]| only);
            format!(
                "There is no tracking information for the current branch.\n{help}\n\
                 If you wish to set tracking information for this branch you can do so with:\n\n    \
                 git branch --set-upstream-to={remote}/<branch> {branch}\n"
            )
        }
        (_, _, Some(merged)) => {
            format!(
                "Your configuration specifies to merge with the ref '{merged}'\nfrom the remote, but no such ref was fetched."
            )
        }
    };
    Ok(Error::plain(text, 1))
}
