//! `git merge`.

mod attempt;
mod conclude;
mod heads;
mod message;
mod options;

use git_history::Ancestry;
use git_repo::refs::{self, Expect, TAGS};
use git_repo::{
    Args, BString, EMPTY_TREE, Error, ObjectId, Repo, Result, Role, Signature, bstr, fatal, report, signals,
};
use git_shared::autostash::Autostash;
use git_shared::state::State;
use git_shared::transition::Purpose;
use git_shared::{child, operation, say, three_way};

use self::heads::Head;
use self::options::{FastForward, Options};
use crate::strategy::Strategy;
use crate::work::{self, advance, tree_of};

/// The help.
pub const USAGE: &str = "\
Join other lines of history with this one

usage: git merge [<options>] [<commit>...]
   or: git merge (--continue | --abort | --quit)

    --ff, --no-ff, --ff-only, --squash, --no-commit, --allow-unrelated-histories, --autostash
    -s (ort | recursive | resolve | octopus | ours | subtree)
    -X (ours | theirs | subtree[=<path>] | no-renames | find-renames[=<n>] | renormalize | diff-algorithm=<name>)
    -X ignore-(space-change | all-space | space-at-eol | cr-at-eol)
    -m <message>, -F <file>, --into-name <branch>, --log[=<n>], -e, --no-edit, --cleanup=<mode>, --signoff
    --no-verify, --no-gpg-sign, --rerere-autoupdate, --stat, -n, -q

Also: --summary, --commit, --edit, --strategy, --strategy-option, --message, --file, --verbose, --quiet,
    --progress, --verify
";

const DIVERGED: &str = "Diverging branches can't be fast-forwarded, you need to either:\n\n\tgit merge --no-ff\n\nor:\n\n\tgit rebase\n\n";

/// The status of a merge that could not be begun.
const REFUSED: u8 = 2;

struct Merge<'a> {
    repo: &'a Repo,
    options: Options,
    fast_forward: FastForward,
    ours: ObjectId,
    /// Those that neither `ours` nor another of them leads to.
    heads: Vec<Head>,
    /// Whether one of them leads to `ours`.
    contains_ours: bool,
    message: BString,
    /// What the log of `HEAD` calls this command.
    action: BString,
}

/// Runs the command.
pub fn run(mut args: Args) -> Result<u8> {
    let repo = &Repo::open_work_tree()?;
    let (options, state) = (Options::parse(repo, &mut args)?, State::top(repo));
    if let Some(action) = &options.action {
        if !args.operands().is_empty() {
            return Err(fatal!("{action} expects no arguments").with_status(129));
        }
        return match (action.as_str(), state.has("MERGE_HEAD")) {
            ("--quit", _) => forget(repo).and_then(|()| Autostash::of_merge(repo).keep()).map(|()| 0),
            ("--abort", true) => abort(repo).map(|()| 0),
            ("--abort", false) => Err(fatal!("There is no merge to abort (MERGE_HEAD missing).")),
            (_, true) => child::status(&mut child::git(["commit"])),
            (_, false) => Err(fatal!("There is no merge in progress (MERGE_HEAD missing).")),
        };
    }
    let index = repo.edit_index()?;
    if index.has_conflicts() {
        operation::report_unmerged(repo, "Merging");
        return Err(fatal!("Exiting because of an unresolved conflict."));
    }
    for (name, what) in [("MERGE_HEAD", "merge"), ("CHERRY_PICK_HEAD", "cherry-pick")] {
        if state.has(name) {
            let advises = repo.config.wants_advice("resolveConflict");
            let advice = if advises { "\nPlease, commit your changes before you merge." } else { "" };
            return Err(fatal!("You have not concluded your {what} ({name} exists).{advice}"));
        }
    }
    if options.verifies_signatures {
        return Err(Error::unsupported("checking signatures, which --no-verify-signatures turns off,"));
    }
    let heads = heads::find(repo, args.operands())?;
    match repo.refs.head()?.id {
        Some(ours) => Merge::new(repo, options, ours, heads)?.run(index),
        None => merge_into_nothing(repo, &options, &heads).map(|()| 0),
    }
}

/// Forgets that a merge is under way.
fn forget(repo: &Repo) -> Result<()> {
    State::top(repo).remove(&["MERGE_HEAD", "MERGE_RR", "MERGE_MSG", "MERGE_MODE", "AUTO_MERGE"])
}

fn abort(repo: &Repo) -> Result<()> {
    let (mut index, head) = (repo.edit_index()?, repo.refs.head()?.id);
    let transition = work::leave_merge(repo, &index, tree_of(repo, head)?)
        .map_err(|error| work::because(&error, fatal!("Could not reset index file to revision 'HEAD'.")))?;
    work::carry_out(repo, &mut index, transition, || {
        if let Some(head) = head {
            work::mark(repo, "ORIG_HEAD", head)?;
            repo.update_ref(b"HEAD", head, Expect::Any, b"reset: moving to HEAD")?;
        }
        operation::forget(repo)
    })?;
    Autostash::of_merge(repo).apply()
}

fn merge_into_nothing(repo: &Repo, options: &Options, heads: &[Head]) -> Result<()> {
    match heads {
        _ if options.squash => Err(fatal!("Squash commit into empty head not supported yet")),
        _ if options.fast_forward == FastForward::Never => {
            Err(fatal!("Non-fast-forward commit does not make sense into an empty head"))
        }
        [head] => advance(repo, [EMPTY_TREE, tree_of(repo, head.commit)?], Purpose::Merge, || {
            repo.update_ref(b"HEAD", head.commit, Expect::Value(None), b"initial pull")
        }),
        _ => Err(fatal!("Can merge only exactly one commit into empty head")),
    }
}

impl<'a> Merge<'a> {
    fn new(repo: &'a Repo, options: Options, ours: ObjectId, mut heads: Vec<Head>) -> Result<Self> {
        let all: Vec<_> = [ours].into_iter().chain(heads.iter().map(|head| head.commit)).collect();
        let mut needed = Ancestry::new(repo).independent(&all)?;
        let contains_ours = !needed.contains(&ours);
        heads
            .retain(|head| head.commit != ours && needed.extract_if(.., |id| *id == head.commit).count() > 0);

        let mut fast_forward = options.fast_forward;
        for head in heads
            .iter()
            .filter(|head| head.object != head.commit && options.fast_forward != FastForward::Only)
        {
            // A tag that is kept nowhere else is to live on in the message.
            if repo.refs.resolve(&refs::qualify(TAGS, &repo.objects.tag(head.object)?.name))?
                != Some(head.object)
            {
                fast_forward = FastForward::Never;
            }
        }
        let names = ["merge".into()].into_iter().chain(heads.iter().map(|head| head.name.clone()));
        let action = work::reflog_action(&BString::from(bstr::join(" ", names)).to_string());
        let message = message::compose(repo, &options, ours, &heads)?;
        Ok(Self { repo, options, fast_forward, ours, heads, contains_ours, message, action })
    }

    fn strategies(&self) -> Result<Vec<Strategy>> {
        let (key, usual) =
            if self.heads.len() > 1 { ("pull.octopus", "octopus") } else { ("pull.twohead", "ort") };
        if !self.options.strategies.is_empty() {
            return Ok(self.options.strategies.clone());
        }
        let names = self.repo.config.string(key).unwrap_or(usual.into());
        names.split(u8::is_ascii_whitespace).map(Strategy::parse).collect()
    }

    fn run(mut self, mut index: git_repo::Index) -> Result<u8> {
        let (repo, strategies, ancestry) = (self.repo, self.strategies()?, Ancestry::new(self.repo));
        if strategies.iter().any(|strategy| matches!(strategy, Strategy::Ours | Strategy::Subtree)) {
            self.fast_forward = FastForward::Never;
        }
        work::mark(repo, "ORIG_HEAD", self.ours)?;
        if self.heads.is_empty() {
            if !self.options.quiet {
                say!(
                    "Already up to date.",
                    if self.options.squash { " (nothing to squash)\n" } else { "\n" }
                )?;
            }
            return forget(repo).map(|()| 0);
        }
        let mut bases = vec![self.ours];
        for head in &self.heads {
            let each = bases.iter().map(|&base| ancestry.merge_bases(base, &[head.commit]));
            bases = each.collect::<Result<Vec<_>>>()?.concat();
        }
        if bases.is_empty() && !self.options.allows_unrelated {
            return Err(fatal!("refusing to merge unrelated histories"));
        }
        if self.heads.len() == 1 && self.contains_ours && self.fast_forward != FastForward::Never {
            return self.go_forward();
        }
        if self.options.fast_forward == FastForward::Only {
            repo.config.advise("diverging", DIVERGED);
            return Err(fatal!("Not possible to fast-forward, aborting."));
        }
        work::check_unsigned(repo, self.options.no_sign || !self.options.commits())?;
        Signature::current(Role::Committer, &repo.config)?;
        strategies[0].options(&repo.config, &self.options.strategy_options)?;
        if self.options.autostash && Autostash::of_merge(repo).create()? {
            index = repo.edit_index()?;
        }

        let best = self.find_best(&strategies, &bases, &work::staged_paths(repo, &index)?);
        let deferral = signals::defer();
        let checked_out = best.and_then(|best| {
            let (strategy, merged) = best.ok_or(Error::silent(REFUSED))?;
            Ok((
                strategy,
                three_way::check_out(repo, &mut index, tree_of(repo, self.ours)?, &merged)?,
                merged,
            ))
        });
        let (strategy, updated, merged) = match checked_out {
            Ok(outcome) => outcome,
            Err(error) => {
                drop((index, deferral));
                return self.give_up(&error, &strategies);
            }
        };
        self.save_state(&merged)?;
        index.save(repo)?;
        updated.finish()?;
        drop(deferral);
        three_way::print_notes(repo, &merged)?;
        if !merged.is_clean || !self.options.commits() {
            return self.stop(&merged);
        }
        self.commit(merged.tree, &format!("Merge made by the '{}' strategy.", strategy.name())).map(|()| 0)
    }

    fn give_up(&self, error: &Error, strategies: &[Strategy]) -> Result<u8> {
        command::Output::stdout().flush()?;
        error.report();
        match strategies {
            [only] => report::note(format_args!("Merge with strategy {} failed.", only.name())),
            _ => report::note("No merge strategy handled the merge."),
        }
        Autostash::of_merge(self.repo).apply().map(|()| REFUSED)
    }

    fn go_forward(&self) -> Result<u8> {
        let (repo, options, theirs) = (self.repo, &self.options, self.heads[0].commit);
        if !options.quiet {
            say!("Updating ", repo.abbreviate(self.ours)?, "..", repo.abbreviate(theirs)?, "\n")?;
        }
        if options.autostash {
            Autostash::of_merge(repo).create()?;
        }
        let how = match options.message {
            Some(_) => "Fast-forward (no commit created; -m option ignored)",
            None => "Fast-forward",
        };
        let trees = [tree_of(repo, self.ours)?, tree_of(repo, theirs)?];
        let step = || if options.squash { Ok(()) } else { self.move_head(theirs, how) };
        if let Err(error) = advance(repo, trees, Purpose::Merge, step) {
            let status = error.report();
            return Autostash::of_merge(repo).apply().map(|()| status);
        }
        self.announce(Some(theirs), how)?;
        forget(repo).map(|()| 0)
    }
}
