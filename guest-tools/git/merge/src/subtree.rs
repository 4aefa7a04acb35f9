//! Lining up two trees of which one is a part of the other.

use std::collections::{BTreeMap, HashMap};

use git_repo::{BString, ByteSlice, Mode, ObjectId, Repo, Result, paths};

use crate::edit_tree;

/// How deep a part is looked for when its place is not given.
const SEARCH_DEPTH: usize = 3;

/// `tree`, cut down or built up so that it lines up with `model`. The part is at `path`, unless that is empty.
pub fn align(repo: &Repo, tree: ObjectId, model: ObjectId, path: &[u8]) -> Result<ObjectId> {
    let path = path.trim_end_with(|character| character == '/');
    let mut best = None;
    if path.is_empty() {
        best = Some((likeness(repo, model, tree)?, None, tree));
    }
    for (whole, other) in [(model, tree), (tree, model)] {
        for (place, part) in parts(repo, whole, path)? {
            let score = likeness(repo, part, other)?;
            if best.as_ref().is_none_or(|(highest, ..)| score > *highest) {
                best = Some(if whole == model { (score, Some(place), tree) } else { (score, None, part) });
            }
        }
    }
    match best {
        Some((_, Some(place), tree)) => {
            edit_tree(repo, model, &BTreeMap::from([(place, Some((Mode::TREE, tree)))]))
        }
        Some((_, None, part)) => Ok(part),
        None => Ok(tree),
    }
}

/// The subtree of `tree` at `path`, or all near its top if that is empty.
fn parts(repo: &Repo, tree: ObjectId, path: &[u8]) -> Result<Vec<(BString, ObjectId)>> {
    if !path.is_empty() {
        let entry = repo.objects.tree_entry(tree, path)?.filter(|entry| entry.mode == Mode::TREE);
        return Ok(Vec::from_iter(entry.map(|entry| (entry.path, entry.id))));
    }
    let (mut found, mut pending) = (Vec::new(), vec![(BString::default(), tree, 0)]);
    while let Some((directory, tree, depth)) = pending.pop() {
        for entry in repo.objects.tree(tree)?.into_iter().filter(|entry| entry.mode == Mode::TREE) {
            let place = paths::join(&directory, &entry.path);
            pending.extend((depth + 1 < SEARCH_DEPTH).then(|| (place.clone(), entry.id, depth + 1)));
            found.push((place, entry.id));
        }
    }
    found.sort();
    Ok(found)
}

/// Entries that both trees have count for it, and the others against it. Directories weigh the most.
fn likeness(repo: &Repo, one: ObjectId, other: ObjectId) -> Result<i64> {
    let weight = |mode, [directory, link, file]: [i64; 3]| match mode {
        Mode::TREE => directory,
        Mode::LINK => link,
        _ => file,
    };
    let missing = |mode| weight(mode, [-1000, -500, -50]);
    let mut others: HashMap<_, _> =
        repo.objects.tree(other)?.into_iter().map(|entry| (entry.path, (entry.mode, entry.id))).collect();
    let mut score = 0;
    for entry in repo.objects.tree(one)? {
        score += match others.remove(&entry.path) {
            None => missing(entry.mode),
            Some((mode, _)) if !mode.same_type(entry.mode) => -100,
            Some((_, id)) if id != entry.id => -5,
            Some(_) => weight(entry.mode, [1000, 500, 250]),
        };
    }
    Ok(score + others.values().map(|&(mode, _)| missing(mode)).sum::<i64>())
}
