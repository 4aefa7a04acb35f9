//! Working through the list of commands.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, IsTerminal, Write};
use std::process::Command;

use git_diff::put;
use git_repo::refs::Expect;
use git_repo::{BString, ByteSlice, Error, NULL_ID, ObjectId, Repo, Result, process, report};
use git_shared::message::Cleanup;
use git_shared::state::State;
use git_shared::{child, summary};

use super::options::Options;
use super::{Rebase, remove_state};
use crate::replay::{Redundant, Settings, Source};
use crate::strategy::Strategy;
use crate::todo::{self, Spelling, Step, Verb};
use crate::work::{self, tree_of};

pub const TODO: &str = "git-rebase-todo";

/// What follows a step.
pub enum Next {
    Step,
    /// Other programs have run, so the list and the repository are read afresh.
    Reload,
    /// The user, with this exit status.
    Stop(u8),
}

pub struct Runner<'a> {
    pub rebase: &'a Rebase<'a>,
    pub repo: &'a Repo,
    pub state: &'a State,
    pub settings: Settings,
    /// What follows the current step.
    pub steps: VecDeque<Step>,
    is_quiet: bool,
    is_verbose: bool,
}

/// Keeps the options, each as a file.
pub fn save_options(state: &State, options: &Options) -> Result<()> {
    let settings = &options.settings;
    let flags = [
        ("interactive", true),
        ("quiet", options.quiet),
        ("verbose", options.verbose),
        ("drop_redundant_commits", settings.redundant == Redundant::Drop),
        ("keep_redundant_commits", settings.redundant == Redundant::Keep),
        ("cdate_is_adate", options.commits_at_author_date),
        ("ignore_date", options.resets_author_date),
        ("reschedule-failed-exec", options.reschedules),
        ("no-reschedule-failed-exec", !options.reschedules),
        // git forgets this one when it stops, and takes no notice of the file.
        ("no-ff", options.force),
    ];
    flags.iter().filter(|flag| flag.1).try_for_each(|flag| state.write(flag.0, ""))?;
    let quoted = settings.strategy_options.iter().map(|option| process::shell_quote(option));
    let lines = [
        ("strategy", settings.strategy.map(|strategy| strategy.name().into())),
        ("strategy_opts", (!settings.strategy_options.is_empty()).then(|| git_repo::bstr::join(" ", quoted))),
        ("signoff", settings.sign_off.then(|| "--signoff".into())),
        (
            "allow_rerere_autoupdate",
            settings
                .stages_resolutions
                .map(|stages| if stages { "--rerere-autoupdate" } else { "--no-rerere-autoupdate" }.into()),
        ),
    ];
    lines.into_iter().try_for_each(|(name, line): (_, Option<Vec<u8>>)| {
        line.map_or(Ok(()), |line| state.write_line(name, line))
    })
}

fn load_settings(state: &State) -> Result<Settings> {
    if state.has("gpg_sign_opt") {
        return Err(Error::unsupported("signing"));
    }
    let options = process::split_words(&state.line("strategy_opts")?.unwrap_or_default()).unwrap_or_default();
    Ok(Settings {
        strategy: state.line("strategy")?.map(|name| Strategy::parse(&name)).transpose()?,
        strategy_options: options
            .iter()
            .map(|option| option.strip_prefix(b"--").unwrap_or(option).into())
            .collect(),
        stages_resolutions: state.line("allow_rerere_autoupdate")?.map(|flag| flag == "--rerere-autoupdate"),
        sign_off: state.has("signoff"),
        no_sign: true,
        allows_fast_forward: !["no-ff", "signoff", "cdate_is_adate", "ignore_date"]
            .iter()
            .any(|name| state.has(name)),
        allows_empty: true,
        redundant: match (state.has("drop_redundant_commits"), state.has("keep_redundant_commits")) {
            (true, _) => Redundant::Drop,
            (_, true) => Redundant::Keep,
            _ => Redundant::Stop,
        },
        cleanup: None,
    })
}

/// The old and the new value of each reference that is to move at the end. One not yet known is null.
pub type RefUpdates = BTreeMap<BString, [ObjectId; 2]>;

pub fn ref_updates(state: &State) -> Result<RefUpdates> {
    let text = state.read("update-refs")?.unwrap_or_default();
    let (lines, id) = (text.lines().collect::<Vec<_>>(), |hex| ObjectId::from_hex(hex).unwrap_or(NULL_ID));
    Ok(lines.chunks_exact(3).map(|record| (record[0].into(), [id(record[1]), id(record[2])])).collect())
}

pub fn save_ref_updates(state: &State, updates: &RefUpdates) -> Result<()> {
    let mut text = Vec::new();
    updates.iter().for_each(|(name, [old, new])| put!(&mut text, name, "\n", old, "\n", new, "\n"));
    if text.is_empty() { state.remove(&["update-refs"]) } else { state.write("update-refs", text) }
}

impl<'a> Runner<'a> {
    pub fn load(rebase: &'a Rebase<'a>) -> Result<Self> {
        let (repo, state) = (rebase.repo, &rebase.state);
        let unreadable = || Error::failure(format_args!("could not open '{}'", state.path(TODO).display()));
        let (steps, true) =
            todo::read(repo, &state.read(TODO)?.ok_or_else(unreadable)?, true, state.has("done"))?
        else {
            return Err(Error::failure("please fix this using 'git rebase --edit-todo'."));
        };
        let (is_quiet, is_verbose) = (state.has("quiet"), state.has("verbose"));
        Ok(Self {
            rebase,
            repo,
            state,
            settings: load_settings(state)?,
            steps: steps.into(),
            is_quiet,
            is_verbose,
        })
    }

    /// Goes on until the rebase ends or stops, and returns the exit status.
    pub fn run(rebase: &Rebase) -> Result<u8> {
        rebase.state.remove(&["message", "stopped-sha", "amend", "patch"])?;
        let mut status = Runner::load(rebase)?.work()?;
        loop {
            if let Some(status) = status {
                return Ok(status);
            }
            let mut repo = Repo::open_work_tree()?;
            repo.prefix = rebase.repo.prefix.clone();
            status = Runner::load(&Rebase::load(&repo, false)?)?.work()?;
        }
    }

    /// Returns the exit status, unless things must first be read afresh.
    fn work(&mut self) -> Result<Option<u8>> {
        let (repo, state) = (self.repo, self.state);
        let mut number = Cleanup::Strip
            .apply(repo, &state.read("done")?.unwrap_or_default())
            .lines()
            .filter(|line| !line.is_empty())
            .count();
        let total = number + self.steps.iter().filter(|step| step.verb != Verb::Comment).count();
        state.write_line("end", total.to_string())?;
        while let Some(step) = self.steps.pop_front() {
            if step.verb != Verb::Comment {
                number += 1;
                state.write_line("msgnum", number.to_string())?;
                if !self.is_quiet {
                    let _ = write!(
                        io::stderr(),
                        "Rebasing ({number}/{total}){}",
                        if self.is_verbose { '\n' } else { '\r' }
                    );
                }
            }
            state.remove(&["author-script"])?;
            State::top(repo).remove(&["MERGE_HEAD", "AUTO_MERGE", "REBASE_HEAD"])?;
            match self.follow(&step)? {
                Next::Step => {}
                Next::Reload => return Ok(None),
                Next::Stop(status) => return Ok(Some(status)),
            }
        }
        self.finish().map(Some)
    }

    /// Moves `step` from the list to those that are done. One that changes files stays until it has, so that no
    /// kill can lose a commit.
    pub fn tick_off(&self, step: &Step) -> Result<()> {
        self.state.write(TODO, todo::write(self.repo, &self.steps, Spelling::default())?)?;
        self.state.append("done", step.to_line(self.repo, Spelling::default())?)
    }

    fn follow(&self, step: &Step) -> Result<Next> {
        let attempt = match (step.verb, step.commit) {
            (Verb::Label, _) => self.label(step),
            (Verb::Reset, _) => self.reset(step),
            (Verb::Merge, _) => self.merge(step),
            (verb, Some(id)) if verb != Verb::Drop => self.pick(step, id),
            _ => return self.tick_off(step).and_then(|()| self.follow_simple(step)),
        };
        attempt.or_else(|error| {
            let status = error.report();
            let is_listed = self.state.read(TODO)?.unwrap_or_default().lines().count() > self.steps.len();
            if is_listed {
                self.state.append("done", step.to_line(self.repo, Spelling::default())?)?;
                step.commit.map(|id| work::mark(self.repo, "REBASE_HEAD", id)).transpose()?;
                self.advise_of_retry(step)?;
            }
            Ok(Next::Stop(status))
        })
    }

    fn advise_of_retry(&self, step: &Step) -> Result<()> {
        report::hint(format_args!(
            "Could not execute the todo command\n\n    {}\n\
             It has been rescheduled; To edit the command before continuing, please\nedit the todo list first:\n\n    \
             git rebase --edit-todo\n    git rebase --continue",
            step.to_line(self.repo, Spelling::default())?.as_bstr()
        ));
        Ok(())
    }

    fn follow_simple(&self, step: &Step) -> Result<Next> {
        match step.verb {
            Verb::Break => {
                self.clear_line();
                report::note(format_args!(
                    "Stopped at {}",
                    Source::new(self.repo, self.head()?, Some(1))?.label().as_bstr()
                ));
                Ok(Next::Stop(0))
            }
            Verb::Exec => self.execute(step),
            Verb::UpdateRef => {
                let (mut updates, head) = (ref_updates(self.state)?, self.head()?);
                updates.entry(step.text.clone()).and_modify(|[_, new]| *new = head);
                save_ref_updates(self.state, &updates).map(|()| Next::Step)
            }
            _ => Ok(Next::Step),
        }
    }

    fn execute(&self, step: &Step) -> Result<Next> {
        self.clear_line();
        if !self.is_quiet {
            report::note(format_args!("Executing: {}", step.text));
        }
        let status = child::status(Command::new("sh").arg("-c").arg(command::path(&step.text)))?;
        let is_clean = work::require_clean(&Repo::open_work_tree()?, None).is_ok();
        let (outcome, remedy) = match (status, is_clean) {
            (0, true) => return Ok(Next::Reload),
            (0, false) => (
                "succeeded",
                "but left changes to the index and/or the working tree.\nCommit or stash your changes",
            ),
            (_, true) => ("failed", "You can fix the problem"),
            (_, false) => {
                ("failed", "and made changes to the index and/or the working tree.\nYou can fix the problem")
            }
        };
        report::warning(format_args!(
            "execution {outcome}: {}\n{remedy}, and then run\n\n  git rebase --continue\n\n",
            step.text
        ));
        if self.state.has("reschedule-failed-exec") {
            self.advise_of_retry(step)?;
            self.state.write(
                TODO,
                todo::write(self.repo, [step].into_iter().chain(&self.steps), Spelling::default())?,
            )?;
        }
        Ok(Next::Stop(1))
    }

    pub fn head(&self) -> Result<ObjectId> {
        self.repo.refs.head()?.id.ok_or_else(|| Error::failure("cannot read HEAD"))
    }

    /// Wipes the count of steps off a terminal.
    pub fn clear_line(&self) {
        if !self.is_verbose && io::stderr().is_terminal() {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }

    /// Whether the next step that does anything changes the commit at `HEAD`.
    pub fn folds_next(&self) -> bool {
        self.steps.iter().find(|step| !step.verb.does_nothing()).is_some_and(|step| step.verb.folds())
    }

    /// Notes that `old` has become `HEAD`, or will once the commits that follow are folded into that.
    pub fn note_rewritten(&self, old: ObjectId) -> Result<()> {
        self.state.append("rewritten-pending", format!("{old}\n"))?;
        if self.folds_next() { Ok(()) } else { self.settle_rewritten() }
    }

    fn settle_rewritten(&self) -> Result<()> {
        let Some(pending) = self.state.read("rewritten-pending")? else { return Ok(()) };
        let (mut pairs, head) = (Vec::new(), self.head()?);
        pending.lines().for_each(|old| put!(&mut pairs, old, " ", head, "\n"));
        self.state.append("rewritten-list", pairs)?;
        self.state.remove(&["rewritten-pending"])
    }

    fn finish(&self) -> Result<u8> {
        let (repo, rebase) = (self.repo, self.rebase);
        rebase.return_to_branch()?;
        if self.is_verbose {
            summary::print_changes(repo, [tree_of(repo, rebase.original)?, repo.head_tree()?])?;
        }
        self.settle_rewritten()?;
        if let Some(pairs) = self.state.read("rewritten-list")? {
            crate::announce_rewrites(repo, "rebase", &pairs)?;
        }
        rebase.autostash().apply()?;
        if !self.is_quiet {
            self.clear_line();
            report::note(format_args!("Successfully rebased and updated {}.", rebase.name()));
        }
        let is_complete = self.update_refs()?;
        remove_state(repo, self.state).map(|()| (!is_complete).into())
    }

    fn update_refs(&self) -> Result<bool> {
        let mut lists = [String::new(), String::new()];
        for (name, [old, new]) in ref_updates(self.state)?.into_iter().filter(|(_, [_, new])| !new.is_null())
        {
            let expected = Expect::Value((!old.is_null()).then_some(old));
            let moved = self.repo.update_ref(&name, new, expected, b"rewritten during rebase");
            lists[usize::from(moved.map_err(|error| error.report()).is_err())] += &format!("\n\t{name}");
        }
        for (verb, list) in ["Updated", "Failed to update"].iter().zip(&lists) {
            if !list.is_empty() && !self.is_quiet {
                report::note(format_args!("{verb} the following refs with --update-refs:{list}"));
            }
        }
        Ok(lists[1].is_empty())
    }
}
