//! `git cherry-pick` and `git revert`.
//!
//! A single commit leaves only `CHERRY_PICK_HEAD` or `REVERT_HEAD` when it stops. A series also has the directory
//! `sequencer`, whose list starts with the commit that it stopped at.

mod one;
mod options;

use std::io::{self, IsTerminal};

use git_history::{Mailmap, Walk};
use git_repo::{Args, BString, ByteSlice, Error, Kind, ObjectId, Pathspec, Repo, Result, fatal, report};
use git_shared::state::State;
use git_shared::{child, misuse, operation};

use self::options::{Options, Request};
use crate::replay;
use crate::todo::{self, Spelling, Step, Verb};

/// `git cherry-pick`.
pub mod cherry_pick {
    /// The help.
    pub const USAGE: &str = "\
Make the changes of other commits here

usage: git cherry-pick [<options>] <commit>...
   or: git cherry-pick (--continue | --skip | --abort | --quit)

    -n, --no-commit, -m <parent>, --ff, --allow-empty, --empty=(stop|drop|keep), --keep-redundant-commits
    -e, --edit, -x, -s, --signoff, --cleanup=<mode>, --no-gpg-sign
    --strategy=<strategy>, -X <option>, --rerere-autoupdate

Also: --mainline, --strategy-option
";

    /// Runs the command.
    pub fn run(args: git_repo::Args) -> git_repo::Result<u8> {
        super::run(super::Verb::Pick, USAGE, args)
    }
}

/// `git revert`.
pub mod revert {
    /// The help.
    pub const USAGE: &str = "\
Make commits that undo others

usage: git revert [<options>] <commit>...
   or: git revert (--continue | --skip | --abort | --quit)

    -n, --no-commit, -m <parent>, -e, --no-edit, --reference, -s, --signoff, --cleanup=<mode>, --no-gpg-sign
    --strategy=<strategy>, -X <option>, --rerere-autoupdate

Also: --mainline, --strategy-option
";

    /// Runs the command.
    pub fn run(args: git_repo::Args) -> git_repo::Result<u8> {
        super::run(super::Verb::Revert, USAGE, args)
    }
}

const SHORT_IDS: Spelling = Spelling { short_ids: true, short_verbs: false };
const FATAL: u8 = 128;

struct Series<'a> {
    repo: &'a Repo,
    verb: Verb,
    options: Options,
    state: State,
}

fn run(verb: Verb, usage: &str, args: Args) -> Result<u8> {
    let repo = &Repo::open_work_tree()?;
    let mut series = Series { repo, verb, options: Options::default(), state: State::of(repo, "sequencer") };
    let (command, mut words) = (series.command(), args.into_words());
    words.iter_mut().filter(|word| *word == "-").for_each(|word| *word = "@{-1}".into());
    let mut args = Args::new(command, words);
    let mut request = Request::parse(repo, verb, command, &mut args)?;
    series.options = std::mem::take(&mut request.options);
    series.options.settings.cleanup(repo)?;
    let outcome = match request.action.as_deref() {
        Some(_) if !args.operands().is_empty() => return Err(misuse(usage)),
        Some("--continue") => series.resume(),
        Some("--skip") => series.skip(),
        Some("--abort") => series.abort().map(|()| true),
        Some(_) => series.state.destroy().and_then(|()| operation::finish(repo)).map(|()| true),
        None => series.start(request, &args, usage),
    };
    match outcome.map_err(|error| error.report()) {
        Ok(is_done) => Ok((!is_done).into()),
        Err(status @ FATAL..) => Ok(status),
        Err(_) => Err(fatal!("{command} failed")),
    }
}

impl Series<'_> {
    fn command(&self) -> &'static str {
        if self.verb == Verb::Revert { "revert" } else { "cherry-pick" }
    }

    /// Whether one commit waits for the user.
    fn is_stopped(&self) -> bool {
        ["CHERRY_PICK_HEAD", "REVERT_HEAD"].iter().any(|name| State::top(self.repo).has(name))
    }

    fn start(&self, Request { range, mut walk, .. }: Request, args: &Args, usage: &str) -> Result<bool> {
        let repo = self.repo;
        let mut words = args.operands().iter();
        if let Some(bad) = words.find(|word| matches!(git_history::range::expand(repo, word), Ok(None))) {
            return Err(fatal!("bad revision '{bad}'"));
        }
        let words = Args::new("", args.operands().iter().cloned().chain(["--".into()]).collect());
        let selection = range.select(repo, &finished(words)?)?;
        if !selection.is_explicit {
            return Err(misuse(usage));
        }
        for tip in &selection.tips {
            if let (_, kind @ (Kind::Tree | Kind::Blob)) = repo.objects.peel_tags(tip.id)? {
                return Err(Error::failure(format_args!("{}: can't cherry-pick a {kind}", tip.name)));
            }
        }
        let walks = walk.no_walk.is_none() || selection.tips.iter().any(|tip| tip.is_excluded);
        walk.reverse ^= walks && self.verb == Verb::Pick;
        let (mailmap, mut steps) = (Mailmap::load(repo)?, Vec::new());
        let mut walk = Walk::new(repo, &selection.tips, Pathspec::default(), walk, &mailmap)?;
        while let Some(visit) = walk.next_commit()? {
            let message = repo.objects.commit(visit.id)?.message;
            let title = git_history::message::skip_blank_lines(&message).lines().next().unwrap_or_default();
            steps.push(Step::new(self.verb, Some(visit.id), title));
        }
        match (&steps[..], args.operands().len()) {
            ([], _) => return Err(Error::failure("empty commit set passed")),
            ([Step { commit: Some(id), .. }], 1) if !walks => return self.apply(*id),
            _ => {}
        }
        if let Some(command) = operation::sequence_under_way(repo)? {
            report::error(format_args!("{command} is already in progress"));
            if repo.config.wants_advice("sequencerInUse") {
                let skip = if self.is_stopped() { "--skip | " } else { "" };
                report::hint(format_args!("try \"git {command} (--continue | {skip}--abort | --quit)\""));
            }
            return Err(Error::silent(1));
        }
        let head = repo.refs.head()?.id;
        if head.is_none() && self.verb == Verb::Revert {
            return Err(Error::failure("can't revert as initial commit"));
        }
        self.state.create()?;
        self.state.write_id("head", head.unwrap_or(git_repo::NULL_ID))?;
        self.options.save(&self.state)?;
        self.work_through(&steps)
    }

    /// Notes where `HEAD` is, so that an abort can tell whether the user has moved it since.
    fn note_head(&self) -> Result<()> {
        self.state.write_line(
            "abort-safety",
            self.repo.refs.head()?.id.map(|id| id.to_string()).unwrap_or_default(),
        )
    }

    fn is_head_as_noted(&self) -> Result<bool> {
        Ok(self.state.id("abort-safety")? == self.repo.refs.head()?.id)
    }

    fn work_through(&self, steps: &[Step]) -> Result<bool> {
        self.note_head()?;
        for (at, step) in steps.iter().enumerate() {
            self.state.write("todo", todo::write(self.repo, &steps[at..], SHORT_IDS)?)?;
            let outcome = step.commit.map_or(Ok(true), |id| self.apply(id));
            // The commit that ends a series removes its directory.
            if self.state.exists() {
                self.note_head()?;
            }
            if !outcome? {
                return Ok(false);
            }
        }
        self.state.destroy().map(|()| true)
    }

    fn resume(&mut self) -> Result<bool> {
        self.options.load(&self.state)?;
        let Some(text) = self.state.read("todo")? else { return self.commit_resolution() };
        let (mut steps, is_valid) = todo::read(self.repo, &text, false, true)?;
        steps.retain(|step| step.verb != Verb::Comment);
        match steps.iter().find(|step| step.verb != self.verb) {
            _ if !is_valid => {
                let path = self.state.path("todo");
                return Err(Error::failure(format_args!("unusable instruction sheet: '{}'", path.display())));
            }
            Some(_) if self.verb == Verb::Pick => {
                return Err(Error::failure("cannot cherry-pick during a revert."));
            }
            Some(_) => return Err(Error::failure("cannot revert during a cherry-pick.")),
            None if steps.is_empty() => return Err(Error::failure("no commits parsed.")),
            None => {}
        }
        if self.is_stopped() && !self.commit_resolution()? {
            return Ok(false);
        }
        replay::unchanged_index(self.repo, self.command())?;
        if steps.len() > 1 { self.work_through(&steps[1..]) } else { self.state.destroy().map(|()| true) }
    }

    fn commit_resolution(&self) -> Result<bool> {
        if !self.is_stopped() {
            return Err(Error::failure("no cherry-pick or revert in progress"));
        }
        let mut commit = child::git(["commit"]);
        if !self.options.edit.unwrap_or_else(|| io::stdin().is_terminal()) {
            commit.args(["--no-edit", "--cleanup=strip"]);
        }
        match child::status(&mut commit)? {
            status @ FATAL.. => Err(Error::silent(status)),
            status => Ok(status == 0),
        }
    }

    fn skip(&mut self) -> Result<bool> {
        let (repo, command) = (self.repo, self.command());
        if !State::top(repo).has(if self.verb == Verb::Revert { "REVERT_HEAD" } else { "CHERRY_PICK_HEAD" }) {
            if operation::sequence_under_way(repo)? != Some(command) {
                return Err(Error::failure(format_args!("no {command} in progress")));
            }
            if !self.is_head_as_noted()? {
                report::error("there is nothing to skip");
                if repo.config.wants_advice("resolveConflict") {
                    report::hint(format_args!(
                        "have you committed already?\ntry \"git {command} --continue\""
                    ));
                }
                return Err(Error::silent(1));
            }
        }
        reset(repo.refs.head()?.id).map_err(|_| Error::failure("failed to skip the commit"))?;
        if self.state.exists() { self.resume() } else { Ok(true) }
    }

    fn abort(&self) -> Result<()> {
        let start = match self.state.id("head")? {
            None if !self.is_stopped() => return Err(Error::failure("no cherry-pick or revert in progress")),
            start => start.or(self.repo.refs.head()?.id),
        };
        if start.is_none_or(|id| id.is_null()) {
            return Err(Error::failure("cannot abort from a branch yet to be born"));
        }
        if self.state.has("head") && !self.is_head_as_noted()? {
            report::warning("You seem to have moved HEAD. Not rewinding, check your HEAD!");
        } else {
            reset(start)?;
        }
        self.state.destroy()
    }
}

/// `args`, which has no flags, read to its end.
fn finished(mut args: Args) -> Result<Args> {
    args.next_flag().map(|_| args)
}

fn reset(to: Option<ObjectId>) -> Result<()> {
    let words = ["reset".into(), "--no-recurse-submodules".into(), "--merge".into()]
        .into_iter()
        .chain(to.map(|id| BString::from(id.to_string())));
    child::run(&mut child::git(words))
}
