//! Turns recipes into commands, and runs them.

mod capture;
mod jobs;
mod shell;
mod tokens;

use std::collections::VecDeque;
use std::rc::Rc;

use bstr::ByteSlice;
use command::{Output, Result};
use rustc_hash::FxHashSet;

use self::jobs::Job;
pub use self::jobs::Jobs;
pub use self::tokens::open_jobserver;
use crate::graph::{Kind, Recipe, State, TargetId, Time};
use crate::messages::Place;
use crate::variables::{Origin, Table, Variable};
use crate::{Make, search, text};

/// What `@`, `-` and `+` before a command say.
#[derive(Clone, Copy, Default)]
struct Prefixes {
    is_silent: bool,
    ignores_errors: bool,
    /// It runs even under `-n`, `-q` and `-t`, as a sub-make must.
    always_runs: bool,
}

impl Prefixes {
    /// Adds those that `line` starts with, and returns the rest.
    fn take<'a>(&mut self, line: &'a [u8]) -> &'a [u8] {
        let (marks, rest) = line.split_at(line.find_not_byteset("@-+ \t").unwrap_or(line.len()));
        self.is_silent |= marks.contains(&b'@');
        self.ignores_errors |= marks.contains(&b'-');
        self.always_runs |= marks.contains(&b'+');
        rest
    }
}

struct Command {
    text: Vec<u8>,
    prefixes: Prefixes,
    place: Place,
}

impl Make {
    /// Starts the next recipe of a target, which had this `time`. With one job at a time, also waits for it.
    pub fn run_recipe(&mut self, id: TargetId, time: Time) -> Result<()> {
        let Some(recipe) = self.graph[id].rule().recipe.clone() else { return Ok(()) };
        // A target that is out of date where directory search found it is made here, unless `GPATH` says otherwise.
        if let Some(path) = self.graph[id].found_at.take() {
            self.graph[id].found_at = self.stays_at(id, &path).then_some(path);
        }
        let mut newer = Vec::new();
        for prerequisite in self.graph[id].rule().prerequisites.clone() {
            let is_newer = self.settings.has('B') || self.time_of(prerequisite.target).outdates(time);
            newer.extend((is_newer && prerequisite.kind == Kind::Normal).then_some(prerequisite.target));
        }
        let automatic = self.automatic_variables(id, &newer);
        let job = self.with_target(id, |make| make.with_local(automatic, |make| make.job_for(id, &recipe)));
        self.place = None;
        let job = job?;
        if self.settings.traces {
            self.trace(id, &recipe.place, &newer)?;
        }
        for &made in &job.made {
            (self.graph[made].state, self.graph[made].was_remade) = (State::Running, true);
        }
        self.start(job)
    }

    fn trace(&self, id: TargetId, place: &Place, newer: &[TargetId]) -> Result<()> {
        let (name, causes) = (self.graph[id].name.as_bstr(), self.distinct_paths(newer));
        if causes.is_empty() {
            return writeln!(Output::stdout(), "{place}: target '{name}' does not exist");
        }
        writeln!(Output::stdout(), "{place}: update target '{name}' due to: {}", causes.as_bstr())
    }

    fn distinct_paths(&self, ids: &[TargetId]) -> Vec<u8> {
        let mut seen = FxHashSet::default();
        text::join(ids.iter().filter(|&&id| seen.insert(id)).map(|&id| self.graph[id].path()))
    }

    /// `$@`, `$<` and the others. `newer` becomes `$?`.
    pub fn automatic_variables(&self, id: TargetId, newer: &[TargetId]) -> Table {
        let (target, rule) = (&self.graph[id], self.graph[id].rule());
        let of_kind =
            |kind| rule.prerequisites.iter().filter(move |each| each.kind == kind).map(|each| each.target);
        let normal: Vec<_> = of_kind(Kind::Normal).collect();
        let order_only: Vec<_> = of_kind(Kind::OrderOnly).filter(|id| !normal.contains(id)).collect();
        let by_suffix =
            || self.graph.suffixes.iter().find_map(|suffix| target.name.strip_suffix(&suffix[..]));
        let default = self.graph.special(".DEFAULT").and_then(|rule| rule.recipe.as_ref());
        let uses_default =
            default.zip(rule.recipe.as_ref()).is_some_and(|(default, own)| Rc::ptr_eq(default, own));
        let values = [
            ("@", target.path().to_vec()),
            ("%", Vec::new()),
            ("*", rule.stem.as_deref().or_else(by_suffix).unwrap_or_default().to_vec()),
            (
                "<",
                if uses_default {
                    target.name.clone()
                } else {
                    self.distinct_paths(&normal[..normal.len().min(1)])
                },
            ),
            ("^", self.distinct_paths(&normal)),
            ("+", text::join(normal.iter().map(|&id| self.graph[id].path()))),
            ("|", self.distinct_paths(&order_only)),
            ("?", self.distinct_paths(newer)),
        ];
        values
            .into_iter()
            .map(|(name, value)| (name.into(), Variable::simple(value, Origin::Automatic)))
            .collect()
    }

    fn job_for(&mut self, id: TargetId, recipe: &Recipe) -> Result<Job> {
        let commands = self.commands(id, recipe)?;
        let made: Vec<_> = [id].into_iter().chain(self.graph[id].rule().peers.iter().copied()).collect();
        let times_before = made.iter().map(|&id| search::time_on_disk(self.graph[id].path())).collect();
        let will_run = commands.iter().any(|command| command.prefixes.always_runs || !self.only_pretends());
        let environment = if will_run { self.environment()? } else { Default::default() };
        Ok(Job { made, times_before, commands, shell: self.shell()?, environment, capture: None })
    }

    /// Expands a recipe. A line becomes several commands if a variable in it has several lines.
    fn commands(&mut self, id: TargetId, recipe: &Recipe) -> Result<VecDeque<Command>> {
        let for_target = Prefixes {
            is_silent: self.graph[id].is_silent || self.is_silent(),
            ignores_errors: self.graph[id].ignores_errors
                || self.settings.has('i')
                || self.applies_to_all(".IGNORE"),
            always_runs: false,
        };
        let has_one_shell = self.graph.special(".ONESHELL").is_some();
        let whole = has_one_shell.then(|| recipe.lines.join(&b'\n'));
        let (mut commands, mut all_run) = (VecDeque::new(), true);
        for (index, line) in whole.as_ref().map_or(&recipe.lines[..], std::slice::from_ref).iter().enumerate()
        {
            let place = recipe.place.lines_later(index);
            self.place = Some(place.clone());
            let always_runs = line.contains_str("$(MAKE)") || line.contains_str("${MAKE}");
            let mut for_line = Prefixes { always_runs, ..for_target };
            let expanded = self.expand(&with_references_joined(for_line.take(line)))?;
            let mut rest = &expanded[..];
            all_run &= for_line.always_runs || !rest.is_empty();
            while !rest.is_empty() {
                let mut prefixes = for_line;
                let mut text = prefixes.take(text::take_line(&mut rest)).to_vec();
                // Only a POSIX shell is sure to have no use for such characters.
                let strips = has_one_shell && self.shell()?.is_posix();
                while has_one_shell && !rest.is_empty() {
                    let line = text::take_line(&mut rest);
                    text.push(b'\n');
                    text.extend(if strips { Prefixes::default().take(line) } else { line });
                }
                all_run &= prefixes.always_runs;
                if !text::join_continued(&text).trim_ascii().is_empty() {
                    commands.push_back(Command { text, prefixes, place: place.clone() });
                }
            }
        }
        self.graph[id].always_runs = all_run;
        Ok(commands)
    }
}

/// Continuations in a recipe are the shell's, except inside references.
fn with_references_joined(mut line: &[u8]) -> Vec<u8> {
    let mut joined = Vec::new();
    while let Some(dollar) = line.find_byte(b'$') {
        let end = dollar + text::reference_len(&line[dollar..]);
        joined.extend(&line[..dollar]);
        joined.extend(text::join_continued(&line[dollar..end]));
        line = &line[end..];
    }
    joined.extend(line);
    joined
}
