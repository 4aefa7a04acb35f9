//! The steps that keep the shape of a branch with merges in it, for `--rebase-merges`.

use std::collections::{HashMap, HashSet};

use git_repo::{BString, ByteSlice, ObjectId, Repo, Result};
use git_shared::message::comment_start;

use super::merges::NEW_ROOT;
use super::options::Cousins;
use super::script::Listed;
use crate::todo::{Reuse, Step, Verb};

const ONTO: &str = "onto";
/// A label is a file's name, which gets `.lock` and perhaps a number.
const LONGEST_LABEL: usize = 234;

struct Labels<'a> {
    repo: &'a Repo,
    names: HashMap<ObjectId, BString>,
}

impl Labels<'_> {
    /// The label of `id`. If it has none yet, it gets one made from `wish`, or else its short name.
    fn of(&mut self, id: ObjectId, wish: Option<&[u8]>) -> Result<BString> {
        if let Some(name) = self.names.get(&id) {
            return Ok(name.clone());
        }
        let mut stem = self.repo.abbreviate(id)?;
        if let Some(wish) = wish {
            let wish = wish.to_str_lossy();
            let is_gap = |character: char| character.is_ascii() && !character.is_ascii_alphanumeric();
            let mut name = wish.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
            name.extend((!name.is_empty() && wish.ends_with(is_gap)).then_some('-'));
            name.truncate(name.floor_char_boundary(LONGEST_LABEL));
            stem = if name.is_empty() { format!("rev-{stem}") } else { name };
        }
        let is_taken = |name: &String| {
            name == ONTO
                || ObjectId::from_hex(name.as_bytes()).is_ok()
                || self.names.values().any(|other| other.eq_ignore_ascii_case(name.as_bytes()))
        };
        let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        let name = BString::from(names.find(|name| !is_taken(name)).unwrap_or_default());
        self.names.insert(id, name.clone());
        Ok(name)
    }
}

/// The name of the branch that a merge's `title` speaks of.
fn merged_name(title: &[u8]) -> &[u8] {
    let quoted = || {
        title.strip_prefix(b"Merge ")?.splitn_str(3, "'").collect::<Vec<_>>().get(..3).map(|parts| parts[1])
    };
    let requested = || Some(title.strip_prefix(b"Merge pull request ")?.split_once_str(" from ")?.1);
    quoted().or_else(requested).unwrap_or(title)
}

/// The steps for `commits`, which forked from `base`. If `roots_move`, those without a parent go onto the new base.
pub fn steps(
    repo: &Repo,
    commits: &[Listed],
    base: Option<ObjectId>,
    cousins: Cousins,
    roots_move: bool,
) -> Result<Vec<Step>> {
    let by_id: HashMap<_, _> = commits.iter().map(|commit| (commit.visit.id, commit)).collect();
    let mut labels = Labels { repo, names: base.map(|id| (id, ONTO.into())).into_iter().collect() };
    let (mut merges, mut tips) = (HashMap::new(), Vec::new());
    for Listed { visit, title, .. } in commits.iter().filter(|commit| commit.visit.parents.len() > 1) {
        let mut text = BString::default();
        for &parent in &visit.parents[1..] {
            let is_rebased = by_id.contains_key(&parent);
            tips.extend(is_rebased.then_some(parent));
            git_diff::put!(&mut text, labels.of(parent, is_rebased.then(|| merged_name(title)))?, " ");
        }
        git_diff::put!(&mut text, "# ", title);
        merges.insert(
            visit.id,
            Step { reuse: Some(Reuse::AsItIs), ..Step::new(Verb::Merge, Some(visit.id), text) },
        );
    }
    let mut with_child = HashSet::new();
    for &parent in
        commits.iter().flat_map(|commit| &commit.visit.parents).filter(|id| by_id.contains_key(*id))
    {
        if !with_child.insert(parent) {
            labels.of(parent, Some(b"branch-point"))?;
        }
    }
    tips.extend(commits.last().map(|commit| commit.visit.id));

    let (mut steps, mut shown) = (vec![Step::new(Verb::Label, None, ONTO)], HashSet::new());
    for tip in tips {
        let (mut line, mut next) = (Vec::new(), Some(tip));
        while let Some(commit) =
            next.and_then(|id| by_id.get(&id)).filter(|commit| shown.insert(commit.visit.id))
        {
            line.push(*commit);
            next = commit.visit.parents.first().copied();
        }
        if line.is_empty() {
            continue;
        }
        steps.push(Step::new(Verb::Comment, None, ""));
        let heading = labels.names.get(&tip).map(|name| [comment_start(repo), b" Branch ", name].concat());
        steps.extend(heading.map(|text| Step::new(Verb::Comment, None, text)));
        let start: BString = match next {
            None if cousins == Cousins::Stay && !roots_move => NEW_ROOT.into(),
            Some(id) if Some(id) != base && (cousins == Cousins::Stay || labels.names.contains_key(&id)) => {
                let title = git_history::message::subject(&repo.objects.commit(id)?.message);
                [labels.of(id, None)?.as_slice(), b" # ", &title].concat().into()
            }
            _ => ONTO.into(),
        };
        steps.push(Step::new(Verb::Reset, None, start));
        for commit in line.into_iter().rev() {
            steps.extend(commit.pick.clone().or_else(|| merges.remove(&commit.visit.id)));
            steps.extend(
                labels.names.get(&commit.visit.id).map(|name| Step::new(Verb::Label, None, name.clone())),
            );
        }
    }
    Ok(steps)
}
