//! Taking the next step of a bisection.

use git_history::{Ancestry, Mailmap, Walk, WalkOptions};
use git_repo::{BString, Error, ObjectId, Pathspec, Result, process};
use git_shared::{child, plural, say};

use super::{Bisection, choose};
use crate::work;

/// The status when only skipped commits are left.
pub const UNDECIDED: u8 = 2;

impl Bisection<'_> {
    /// The commits that have been marked with `term`.
    pub(super) fn marked(&self, term: &str) -> Result<Vec<ObjectId>> {
        let (name, all) = (format!("refs/bisect/{term}"), self.repo.refs.list("refs/bisect/")?);
        let is_marked = |other: &BString| *other == name || other.starts_with(format!("{name}-").as_bytes());
        Ok(all.into_iter().filter(|(other, _)| is_marked(other)).map(|(_, id)| id).collect())
    }

    /// Goes on if both ends are known, and returns whether the search is over.
    pub(super) fn go_on(&self) -> Result<bool> {
        let (bad, good) = (self.marked(&self.bad)?, self.marked(&self.good)?);
        let status = match (bad.first(), good.len()) {
            (Some(&bad), 1..) => return self.step(bad, &good),
            (Some(_), 0) => "good commit(s), bad commit known".into(),
            (None, 0) => "both good and bad commits".into(),
            (None, count) => format!("bad commit, {count} good {} known", plural(count, "commit", "commits")),
        };
        self.state.append("BISECT_LOG", format!("# status: waiting for {status}\n"))?;
        say!("status: waiting for ", status, "\n").map(|()| false)
    }

    pub(super) fn paths(&self) -> Result<Vec<BString>> {
        let mut words =
            process::split_words(&self.state.read("BISECT_NAMES")?.unwrap_or_default()).unwrap_or_default();
        words.retain(|word| word != "--");
        Ok(words)
    }

    pub(super) fn step(&self, bad: ObjectId, good: &[ObjectId]) -> Result<bool> {
        let (repo, skipped, term) = (self.repo, self.marked("skip")?, &self.bad);
        if let Some(base) = self.untested_base(bad, good, &skipped)? {
            say!("Bisecting: a merge base must be tested\n")?;
            return self.check_out(base).map(|()| false);
        }
        let (mut options, mailmap) = (WalkOptions::default(), Mailmap::load(repo)?);
        (options.first_parent, options.rewrites_parents) = (self.state.has("BISECT_FIRST_PARENT"), true);
        let followed = if options.first_parent { 1 } else { usize::MAX };
        let mut walk = Walk::new(
            repo,
            &work::between(good, &[bad]),
            Pathspec::new(repo, &self.paths()?)?,
            options,
            &mailmap,
        )?;
        let mut suspects =
            std::iter::from_fn(|| walk.next_commit().transpose()).collect::<Result<Vec<_>>>()?;
        suspects.iter_mut().for_each(|visit| visit.parents.truncate(followed));

        let ranked = choose::rank(&suspects, !skipped.is_empty());
        let Some(&(best, weight)) = ranked.first() else {
            return match good.contains(&bad) {
                true => say!(bad, " was both ", self.good, " and ", term, "\n").and(Err(Error::silent(1))),
                false => Err(Error::plain(
                    "No testable commit found.\nMaybe you started with bad path arguments?",
                    4,
                )),
            };
        };
        let (passed_over, testable): (Vec<_>, Vec<_>) =
            ranked.iter().map(|found| found.0).partition(|id| skipped.contains(id));
        let choice =
            if skipped.contains(&best) { choose::away_from_skipped(&testable, bad) } else { Some(best) };
        match choice.filter(|&id| id != bad) {
            Some(id) => {
                let (left, steps) =
                    ((suspects.len() - weight).saturating_sub(1), choose::steps_left(suspects.len()));
                let (revisions, unit) =
                    (plural(left, " revision", " revisions"), plural(steps, " step", " steps"));
                say!(
                    "Bisecting: ",
                    left,
                    revisions,
                    " left to test after this (roughly ",
                    steps,
                    unit,
                    ")\n"
                )?;
                self.check_out(id).map(|()| false)
            }
            None if skipped.contains(&best) => {
                say!(
                    "There are only 'skip'ped commits left to test.\nThe first ",
                    term,
                    " commit could be any of:\n"
                )?;
                passed_over.iter().chain(choice.as_ref()).try_for_each(|id| say!(id, "\n"))?;
                self.state.append("BISECT_LOG", "# only skipped commits left to test\n")?;
                suspects
                    .iter()
                    .try_for_each(|visit| self.log(&format!("possible first {term} commit"), visit.id))?;
                say!("We cannot bisect more!\n").and(Err(Error::silent(UNDECIDED)))
            }
            None => {
                say!(bad, " is the first ", term, " commit\n")?;
                let show = [
                    "show",
                    "--stat",
                    "--summary",
                    "--no-abbrev-commit",
                    "--diff-merges=first-parent",
                    &bad.to_string(),
                ];
                child::run(child::git(["--no-pager"]).args(show))?;
                self.log(&format!("first {term} commit"), bad).map(|()| true)
            }
        }
    }

    /// A good commit that is off to the side says nothing until the point at which it forked has been tested.
    fn untested_base(
        &self,
        bad: ObjectId,
        good: &[ObjectId],
        skipped: &[ObjectId],
    ) -> Result<Option<ObjectId>> {
        let ancestry = Ancestry::new(self.repo);
        let mut is_settled = true;
        for &id in good.iter().filter(|_| !self.state.has("BISECT_ANCESTORS_OK")) {
            is_settled &= ancestry.is_ancestor(id, bad)?;
        }
        let bases = if is_settled { Vec::new() } else { ancestry.merge_bases(bad, good)? };
        for base in bases.into_iter().filter(|base| !good.contains(base)) {
            let (good_term, bad_term) = (&self.good, &self.bad);
            let all = good.iter().map(ObjectId::to_string).collect::<Vec<_>>().join(" ");
            if base == bad && self.state.id("BISECT_EXPECTED_REV")? == Some(bad) {
                let text = format!(
                    "The merge base {bad} is {bad_term}.\nThis means the bug has been fixed between {bad} and [{all}]."
                );
                return Err(Error::plain(text, 3));
            } else if base == bad {
                let text = format!(
                    "Some {good_term} revs are not ancestors of the {bad_term} rev.\ngit bisect cannot work properly in this case.\n\
                     Maybe you mistook {good_term} and {bad_term} revs?"
                );
                return Err(Error::plain(text, 1));
            } else if !skipped.contains(&base) {
                return Ok(Some(base));
            }
            git_repo::report::warning(format_args!(
                "the merge base between {bad} and [{all}] must be skipped.\nSo we cannot be sure the first {bad_term} commit is \
                 between {base} and {bad}.\nWe continue anyway."
            ));
        }
        self.state.write("BISECT_ANCESTORS_OK", "").map(|()| None)
    }

    pub(super) fn check_out(&self, id: ObjectId) -> Result<()> {
        work::mark(self.repo, "BISECT_EXPECTED_REV", id)?;
        match self.state.has("BISECT_HEAD") {
            true => work::mark(self.repo, "BISECT_HEAD", id)?,
            false => child::run(&mut child::git(["checkout", "-q", &id.to_string(), "--"]))?,
        }
        say!(self.describe(id)?, "\n")
    }
}
