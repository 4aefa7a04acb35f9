//! Writing the list of commands that a rebase starts with.

use std::collections::HashMap;

use git_history::message::subject;
use git_history::{
    Ancestry, Cherries, Format, Mailmap, Order, Part, Pretty, PrettyOptions, Tip, Visit, WalkOptions,
};
use git_repo::refs::HEADS;
use git_repo::{BString, ByteSlice, NULL_ID, ObjectId, Repo, Result, report};
use git_shared::message::comment_start;
use git_shared::{branches, revision};

use super::options::Options;
use super::runner::{self, Runner};
use super::start::Range;
use super::{Rebase, edit, topology};
use crate::todo::{self, Reuse, Spelling, Step, Verb};
use crate::work::{self, tree_of};

/// A commit of the branch, with the step that picks it unless it is a merge or is left out.
pub struct Listed {
    pub visit: Visit,
    pub title: BString,
    pub pick: Option<Step>,
}

pub fn start(rebase: &Rebase, options: &Options, range: &Range) -> Result<u8> {
    let (repo, state) = (rebase.repo, &rebase.state);
    let begun = prepare(rebase, options, range).and_then(|(mut steps, is_valid)| {
        let mut base = rebase.onto;
        if is_valid {
            if options.settings.allows_fast_forward {
                base = skip_unmoved(rebase, &mut steps)?;
            }
            state.write(runner::TODO, todo::write(repo, &steps, Spelling::default())?)?;
        }
        rebase.detach(base, &range.onto_name).map(|()| is_valid)
    });
    match begun {
        Ok(true) => Runner::run(rebase),
        Ok(false) => Ok(1),
        Err(error) => rebase.give_up(&error),
    }
}

/// The steps as the user has left them, and whether they can be followed.
fn prepare(rebase: &Rebase, options: &Options, range: &Range) -> Result<(Vec<Step>, bool)> {
    let repo = rebase.repo;
    rebase.save()?;
    runner::save_options(&rebase.state, options)?;
    range.placeholder.map(|id| rebase.state.write_id("squash-onto", id)).transpose()?;
    let (commits, base) = list(rebase, options, range)?;
    let mut steps = match options.merges {
        Some(cousins) => {
            topology::steps(repo, &commits, base, cousins, options.root && options.onto.is_some())?
        }
        None => commits.into_iter().filter_map(|commit| commit.pick).collect(),
    };
    if steps.is_empty() {
        steps.push(Step::new(Verb::Noop, None, ""));
    }
    if options.updates_refs {
        steps = with_ref_updates(rebase, steps)?;
    }
    if options.autosquash == Some(true) {
        steps = with_fixups_moved(repo, steps)?;
    }
    steps = with_commands(steps, &options.commands);
    let (steps, is_valid) =
        if options.is_interactive { edit::first(rebase, range, &steps)? } else { (steps, true) };
    save_ref_updates(rebase, &steps)?;
    Ok((steps, is_valid))
}

/// The commits, oldest first, and the one that they forked from.
fn list(rebase: &Rebase, options: &Options, range: &Range) -> Result<(Vec<Listed>, Option<ObjectId>)> {
    let (repo, upstream) = (rebase.repo, range.upstream.unwrap_or(rebase.onto));
    let bases = Ancestry::new(repo).merge_bases(upstream, &[rebase.original])?;
    let mut tips = work::between(&bases.iter().copied().chain(range.fork_point).collect::<Vec<_>>(), &[]);
    tips.extend(
        [(upstream, Part::Left), (rebase.original, Part::Right)]
            .map(|(id, part)| Tip { part, ..Tip::new(id, b"") }),
    );
    let mut walk = WalkOptions::default();
    (walk.order, walk.reverse, walk.only_left) = (Some(Order::Topological), true, Some(false));
    walk.cherries = (!options.reapplies_cherries.unwrap_or(options.keeps_base)).then_some(Cherries::Mark);

    let (mailmap, mut style) = (Mailmap::load(repo)?, PrettyOptions::default());
    let template = repo.config.string("rebase.instructionFormat").filter(|text| !text.is_empty());
    style.format = Some(
        template.map_or(Format::Oneline, |text| Format::Template { text: text.into(), is_terminated: false }),
    );
    let (pretty, mut commits, mut has_skipped) = (Pretty::new(repo, style, &mailmap)?, Vec::new(), false);
    for visit in work::list_commits(repo, &tips, walk)? {
        let is_empty = tree_of(repo, visit.id)? == tree_of(repo, visit.parents.first().copied())?;
        if visit.is_cherry && !is_empty {
            if !options.quiet {
                report::warning(format_args!(
                    "skipped previously applied commit {}",
                    repo.abbreviate(visit.id)?
                ));
            }
            has_skipped = true;
        }
        let title = BString::from(pretty.describe(&visit)?.replace("\n", " "));
        let remark = if is_empty { [b" ", comment_start(repo), b" empty"].concat() } else { Vec::new() };
        let is_picked =
            visit.parents.len() < 2 && if is_empty { !options.drops_empty } else { !visit.is_cherry };
        let pick = is_picked.then(|| Step::new(Verb::Pick, Some(visit.id), [&title[..], &remark].concat()));
        commits.push(Listed { visit, title, pick });
    }
    if has_skipped {
        repo.config.advise("skippedCherryPicks", "use --reapply-cherry-picks to include skipped commits");
    }
    Ok((commits, bases.first().copied()))
}

/// Adds a step for each other branch that is at one of the commits.
fn with_ref_updates(rebase: &Rebase, steps: Vec<Step>) -> Result<Vec<Step>> {
    let (repo, mut result) = (rebase.repo, Vec::new());
    let (all, current) = (repo.refs.list(HEADS)?, repo.refs.head()?.branch);
    for step in steps {
        let commit = step.commit;
        result.push(step);
        for (name, _) in
            all.iter().rev().filter(|(name, id)| Some(*id) == commit && Some(name) != rebase.branch.as_ref())
        {
            result.push(match branches::checkout_of(repo, name)? {
                Some(_) if Some(name) == current.as_ref() => continue,
                Some(other) => {
                    let text = format!(
                        "{} Ref {name} checked out at '{}'",
                        comment_start(repo).as_bstr(),
                        other.path.display()
                    );
                    Step::new(Verb::Comment, None, text)
                }
                None => Step::new(Verb::UpdateRef, None, name.clone()),
            });
            result.push(Step::new(Verb::Comment, None, ""));
        }
    }
    Ok(result)
}

/// Makes the file `update-refs` list the references that `steps` or those already done are to move.
pub fn save_ref_updates(rebase: &Rebase, steps: &[Step]) -> Result<()> {
    let mut updates = runner::ref_updates(&rebase.state)?;
    let wanted: Vec<_> =
        steps.iter().filter(|step| step.verb == Verb::UpdateRef).map(|step| &step.text).collect();
    updates.retain(|name, [_, new]| !new.is_null() || wanted.contains(&name));
    for name in wanted {
        updates.entry(name.clone()).or_insert([rebase.repo.refs.resolve(name)?.unwrap_or(NULL_ID), NULL_ID]);
    }
    runner::save_ref_updates(&rebase.state, &updates)
}

/// Puts each commit whose subject starts with `fixup!` or its like after the one that it names.
fn with_fixups_moved(repo: &Repo, mut steps: Vec<Step>) -> Result<Vec<Step>> {
    fn strip(title: &[u8]) -> Option<&[u8]> {
        ["fixup! ", "amend! ", "squash! "].iter().find_map(|prefix| title.strip_prefix(prefix.as_bytes()))
    }
    let (mut titles, mut followers, mut roots) =
        (Vec::<(usize, BString)>::new(), HashMap::<usize, Vec<usize>>::new(), Vec::new());
    for at in 0..steps.len() {
        let title = steps[at]
            .commit
            .map(|id| git_history::read_commit(repo, id))
            .transpose()?
            .map(|commit| subject(&commit.message));
        let mut target = None;
        if let Some(mut name) = title.as_ref().and_then(|title| strip(title)) {
            while let Some(rest) = strip(name.trim_ascii_start()) {
                name = rest;
            }
            let name = name.trim_ascii_start();
            let named =
                if name.contains(&b' ') { None } else { revision::commit(repo, name).unwrap_or(None) };
            target = (titles.iter().find(|(_, title)| title == name))
                .or_else(|| titles.iter().find(|(other, _)| named.is_some() && steps[*other].commit == named))
                .or_else(|| titles.iter().find(|(_, title)| title.starts_with(name)))
                .map(|found| found.0);
        }
        match target.zip(title.as_ref()) {
            Some((target, title)) => {
                steps[at].verb = if title.starts_with(b"squash!") { Verb::Squash } else { Verb::Fixup };
                steps[at].reuse = title.starts_with(b"amend!").then_some(Reuse::AsItIs);
                followers.entry(target).or_default().push(at);
            }
            None => roots.push(at),
        }
        titles.extend(title.map(|title| (at, title)));
    }
    let mut result = Vec::new();
    roots.reverse();
    while let Some(at) = roots.pop() {
        result.push(steps[at].clone());
        roots.extend(followers.remove(&at).unwrap_or_default().into_iter().rev());
    }
    Ok(result)
}

/// Runs `commands` after each commit, once what is to be folded into it has been.
fn with_commands(steps: Vec<Step>, commands: &[BString]) -> Vec<Step> {
    let (mut result, mut is_due) = (Vec::new(), false);
    let runs = || commands.iter().map(|command| Step::new(Verb::Exec, None, command.clone()));
    for step in steps {
        if !step.verb.folds() && std::mem::take(&mut is_due) {
            result.extend(runs());
        }
        is_due |= matches!(step.verb, Verb::Pick | Verb::Merge);
        result.push(step);
    }
    result.extend(runs().filter(|_| is_due));
    result
}

/// Counts the first picks as done if they would only make the same commits again, and returns the last of those.
fn skip_unmoved(rebase: &Rebase, steps: &mut Vec<Step>) -> Result<ObjectId> {
    let (repo, mut base, mut count) = (rebase.repo, rebase.onto, 0);
    for step in steps.iter() {
        match step.commit {
            _ if step.verb.does_nothing() => {}
            Some(id) if step.verb == Verb::Pick && repo.objects.commit(id)?.parents == [base] => base = id,
            _ => break,
        }
        count += 1;
    }
    if count > 0 {
        rebase.state.write(
            "done",
            todo::write(repo, &steps.drain(..count).collect::<Vec<_>>(), Spelling::default())?,
        )?;
        if steps.first().is_some_and(|step| step.verb.folds()) {
            rebase.state.write_id("rewritten-pending", base)?;
        }
    }
    Ok(base)
}
