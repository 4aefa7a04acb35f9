//! Decides which targets are out of date.
//!
//! A pass walks from the goals and starts each recipe whose prerequisites are done. With one job at a time, one pass
//! does everything. With `-j`, passes are repeated as jobs end.

use bstr::ByteSlice;
use command::{Error, Result};

use crate::graph::{Kind, Outcome, Rule, State, TargetId, Time};
use crate::messages::{stop_at, warn_at};
use crate::search::time_on_disk;
use crate::{FAILURE, Make};

/// What a target's prerequisites have shown so far.
#[derive(Default)]
struct Survey {
    is_stale: bool,
    is_waiting: bool,
    outcome: Outcome,
}

impl Survey {
    fn note(&mut self, progress: Option<Outcome>) {
        self.is_waiting |= progress.is_none();
        self.outcome = self.outcome.max(progress.unwrap_or_default());
    }
}

impl Make {
    /// Brings targets up to date. If they `are_goals`, it is said when one needed nothing.
    pub fn update_all(&mut self, targets: &[TargetId], are_goals: bool) -> Result<Outcome> {
        let mut left: Vec<_> = targets.iter().map(|&id| (self.stand_in(id), false)).collect();
        let mut worst = Outcome::Current;
        while !left.is_empty() {
            self.pass += 1;
            let ended_before = self.jobs.ended;
            for (id, had_work) in std::mem::take(&mut left) {
                let started_before = self.jobs.started;
                let progress = self.update(id, None)?;
                let had_work = had_work || self.jobs.started != started_before;
                match progress {
                    None => left.push((id, had_work)),
                    Some(Outcome::Current) if are_goals && !had_work => self.say_no_work(id)?,
                    Some(outcome) => worst = worst.max(outcome),
                }
                if worst != Outcome::Current && !self.settings.has('k') {
                    return Ok(worst);
                }
            }
            if !left.is_empty() && self.jobs.ended == ended_before {
                self.wait_for_command()?;
            }
        }
        Ok(worst)
    }

    fn say_no_work(&self, id: TargetId) -> Result<()> {
        let target = &self.graph[id];
        let name = target.path().as_bstr();
        if self.is_silent() || self.settings.has('q') {
            Ok(())
        } else if target.is_phony || target.rules[0].recipe.is_none() {
            self.say(format_args!("Nothing to be done for '{name}'."))
        } else {
            self.say(format_args!("'{name}' is up to date."))
        }
    }

    /// Takes a target as far as it can go now. Returns its outcome, if it has one yet.
    fn update(&mut self, id: TargetId, parent: Option<TargetId>) -> Result<Option<Outcome>> {
        loop {
            match self.graph[id].state {
                State::Done(outcome) => return Ok(Some(outcome)),
                State::Running => return Ok(None),
                State::Waiting(pass) if pass == self.pass => return Ok(None),
                State::Ready | State::Waiting(_) => self.visit(id, parent, |make| make.consider(id))?,
            }
        }
    }

    /// Does `work` on a target that is prepared for it, and meanwhile marked as open.
    fn visit(
        &mut self,
        id: TargetId,
        parent: Option<TargetId>,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if !std::mem::replace(&mut self.graph[id].is_prepared, true) {
            self.graph[id].parent = parent;
            self.prepare(id)?;
        }
        self.graph[id].is_open = true;
        let result = self.nested(work);
        self.graph[id].is_open = false;
        result
    }

    /// Completes the variables and the next rule of a target.
    fn prepare(&mut self, id: TargetId) -> Result<()> {
        self.apply_pattern_variables(id)?;
        let target = &self.graph[id];
        if target.rule().recipe.is_none() && !target.is_phony && !target.skips_implicit_search {
            self.find_implicit_rule(id)?;
        }
        if !self.graph[id].has_rule {
            self.graph[id].rule_mut().recipe =
                self.graph.special(".DEFAULT").and_then(|rule| rule.recipe.clone());
        }
        let mut prerequisites = std::mem::take(&mut self.graph[id].rule_mut().prerequisites);
        prerequisites.iter_mut().for_each(|each| each.target = self.stand_in(each.target));
        self.graph[id].rule_mut().prerequisites = prerequisites;
        Ok(())
    }

    /// Looks at a target's next rule, and moves its state on.
    fn consider(&mut self, id: TargetId) -> Result<()> {
        let time = self.time_of(id);
        let (target, rule) = (&self.graph[id], self.graph[id].rule());
        let is_forced = self.settings.has('B') || (target.has_double_colon && rule.prerequisites.is_empty());
        let is_stale = time == Time::Missing || (is_forced && rule.recipe.is_some());
        let (mut survey, peers) = (Survey { is_stale, ..Survey::default() }, rule.peers.clone());
        for made in [id].into_iter().chain(peers) {
            self.survey(made, id, time, &mut survey)?;
        }
        if survey.is_stale {
            self.update_intermediates(id, &mut survey)?;
        }
        if self.graph[id].state == State::Running || matches!(self.graph[id].state, State::Done(_)) {
            // The recipe of a peer has taken it on meanwhile.
            return Ok(());
        }
        if survey.is_waiting {
            self.graph[id].state = State::Waiting(self.pass);
        } else if survey.outcome != Outcome::Current {
            let is_goal = self.graph[id].parent.is_none() && !self.is_optional;
            if is_goal && self.settings.has('k') && !self.settings.has('n') && !self.settings.has('q') {
                let name = self.graph[id].name.as_bstr();
                warn_at(&self.name, format_args!("Target '{name}' not remade because of errors."));
            }
            self.end_rule(id, survey.outcome);
        } else if survey.is_stale && self.graph[id].rule().recipe.is_some() {
            self.run_recipe(id, time)?;
        } else if survey.is_stale && !self.graph[id].has_rule {
            self.report_no_rule(id)?;
            self.end_rule(id, Outcome::Failed);
        } else {
            self.end_rule(id, Outcome::Current);
        }
        Ok(())
    }

    /// Updates the prerequisites of `of` for `parent`, and compares them with `time`. An intermediate file is not
    /// made yet: its own prerequisites are compared in its place.
    fn survey(&mut self, of: TargetId, parent: TargetId, time: Time, survey: &mut Survey) -> Result<()> {
        let mut index = 0;
        while let Some(&prerequisite) = self.graph[of].rule().prerequisites.get(index)
            && (survey.outcome == Outcome::Current || self.settings.has('k'))
        {
            let (id, was_stale) = (prerequisite.target, survey.is_stale);
            if self.graph[id].is_open {
                let (from, to) = (self.graph[of].name.as_bstr(), self.graph[id].name.as_bstr());
                warn_at(&self.name, format_args!("Circular {from} <- {to} dependency dropped."));
                self.graph[of].rule_mut().prerequisites.remove(index);
                continue;
            }
            if !self.is_unmade_intermediate(id) {
                survey.note(self.update(id, Some(parent))?);
                survey.is_stale |= !survey.is_waiting && self.time_of(id).outdates(time);
            } else if self.time_of(id) > time {
                survey.is_stale = true;
            } else {
                self.visit(id, Some(parent), |make| make.survey(id, id, time, survey))?;
            }
            if prerequisite.kind == Kind::OrderOnly {
                survey.is_stale = was_stale;
            }
            index += 1;
        }
        Ok(())
    }

    fn is_unmade_intermediate(&self, id: TargetId) -> bool {
        let target = &self.graph[id];
        target.is_intermediate && !target.is_phony && target.state == State::Ready
    }

    fn update_intermediates(&mut self, id: TargetId, survey: &mut Survey) -> Result<()> {
        for prerequisite in self.graph[id].rule().prerequisites.clone() {
            let goes_on = survey.outcome == Outcome::Current || self.settings.has('k');
            if goes_on && self.is_unmade_intermediate(prerequisite.target) {
                survey.note(self.update(prerequisite.target, Some(id))?);
            }
        }
        Ok(())
    }

    /// Records how a target's rule has ended. The next one is due, if it has several.
    pub fn end_rule(&mut self, id: TargetId, outcome: Outcome) {
        let is_pretended = self.only_pretends();
        let target = &mut self.graph[id];
        if outcome == Outcome::Current && target.next_rule + 1 < target.rules.len() {
            (target.next_rule, target.state) = (target.next_rule + 1, State::Ready);
            return;
        }
        target.state = State::Done(outcome);
        if target.was_remade && !target.is_phony {
            target.time = (is_pretended && !target.always_runs).then_some(Time::New);
        }
    }

    /// Whether recipes are not really run.
    pub fn only_pretends(&self) -> bool {
        ['n', 'q', 't'].into_iter().any(|letter| self.settings.has(letter))
    }

    fn report_no_rule(&mut self, id: TargetId) -> Result<()> {
        if self.is_optional {
            return Ok(());
        }
        self.complain_of_makefile();
        let mut message = format!("No rule to make target '{}'", self.graph[id].name.as_bstr());
        if let Some(parent) = self.graph[id].parent {
            message += &format!(", needed by '{}'", self.graph[parent].name.as_bstr());
        }
        if !self.settings.has('k') {
            return Err(stop_at(&self.name, message));
        }
        warn_at(&self.name, format_args!("*** {message}."));
        Ok(())
    }

    /// Says that the makefile which could not be made could not be read either.
    pub fn complain_of_makefile(&mut self) {
        if let Some((origin, message)) = self.complaint.take() {
            warn_at(origin, message);
        }
    }

    /// Remakes the makefiles, and returns whether any has changed.
    pub fn update_makefiles(&mut self, goals: &[TargetId]) -> Result<bool> {
        let (letters, mut has_changed) = (self.settings.letters.clone(), false);
        // The recipe for one may make others too.
        let times: Vec<_> = self.makefiles.iter().map(|makefile| time_on_disk(&makefile.name)).collect();
        for (makefile, before) in std::mem::take(&mut self.makefiles).into_iter().zip(times).rev() {
            let id = self.graph.enter(&makefile.name);
            let target = &self.graph[id];
            let is_always_remade = |rule: &Rule| rule.prerequisites.is_empty() && rule.recipe.is_some();
            if target.has_double_colon && target.rules.iter().any(is_always_remade) {
                continue;
            }
            // Stale makefiles would give a wrong answer to a dry run too. And each restart would obey `-B` again.
            let is_off = |letter: char| {
                ("nqt".contains(letter) && !goals.contains(&id)) || (letter == 'B' && self.restarts > 0)
            };
            self.settings.letters = letters.iter().copied().filter(|&letter| !is_off(letter)).collect();
            (self.is_optional, self.complaint) = (makefile.is_optional, makefile.complaint);
            if before != Time::Missing && !makefile.is_optional && self.complaint.is_some() {
                // It cannot be read, which is as good as missing.
                self.graph[id].time = Some(Time::Missing);
            }
            match self.update_all(&[id], false)? {
                Outcome::Failed if makefile.is_optional => self.forget_failures()?,
                Outcome::Failed if self.settings.has('k') => {
                    warn_at(
                        &self.name,
                        format_args!("Failed to remake makefile '{}'.", makefile.name.as_bstr()),
                    );
                    self.lacks_makefile = true;
                }
                Outcome::Failed => return Err(Error::silent(FAILURE)),
                _ if time_on_disk(&makefile.name) != before => has_changed |= !self.graph[id].is_phony,
                _ if before != Time::Missing && !makefile.is_optional && self.complaint.is_some() => {
                    self.complain_of_makefile();
                    return Err(Error::silent(FAILURE));
                }
                _ => {}
            }
        }
        (self.settings.letters, self.is_optional, self.complaint) = (letters, false, None);
        Ok(has_changed)
    }

    /// What failed in silence for an optional makefile must fail aloud if a goal needs it.
    fn forget_failures(&mut self) -> Result<()> {
        self.wait_for_all()?;
        for id in self.graph.ids() {
            let target = &mut self.graph[id];
            if target.state == State::Done(Outcome::Failed) {
                (target.state, target.parent, target.is_prepared) = (State::Ready, None, false);
            }
        }
        Ok(())
    }
}
