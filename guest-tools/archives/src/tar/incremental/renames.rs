//! Putting the renames of folders in an order in which they can be repeated.

use std::path::PathBuf;

use command::OsStringExt;

use super::{Item, mark};

/// A folder's old name and its new one.
pub type Rename = (PathBuf, PathBuf);

/// The steps, and the new names that no steps lead to. Those folders must be packed whole.
pub fn order(mut pending: Vec<Rename>) -> (Vec<Item>, Vec<PathBuf>) {
    let bytes = |path: &PathBuf| path.clone().into_os_string().into_vec();
    let mut steps = Vec::new();
    loop {
        pending.retain(|(from, to)| from != to);
        // An empty name is the temporary one, which holds no other.
        let within =
            |inner: &PathBuf, outer: &PathBuf| !outer.as_os_str().is_empty() && inner.starts_with(outer);
        let is_free = |(_, to): &Rename| {
            pending.iter().all(|(other_from, other_to)| {
                !within(to, other_from)
                    && !within(other_from, to)
                    && (other_to == to || !within(to, other_to))
            })
        };
        if let Some(next) = pending.iter().position(is_free) {
            let (from, to) = pending.remove(next);
            steps.extend([(mark::FROM, bytes(&from)), (mark::TO, bytes(&to))]);
            for (other, _) in pending.iter_mut().filter(|(other, _)| within(other, &from)) {
                *other = to.iter().chain(other.iter().skip(from.iter().count())).collect();
            }
            continue;
        }
        // A ring of names is broken by moving one folder aside.
        let is_leaf = |from: &PathBuf| pending.iter().filter(|(other, _)| within(other, from)).count() == 1;
        let is_in_the_way = |(from, _): &Rename| is_leaf(from) && pending.iter().any(|(_, to)| to == from);
        let is_taken = pending.iter().any(|(from, _)| from.as_os_str().is_empty());
        let Some(aside) = pending.iter().position(is_in_the_way).filter(|_| !is_taken) else {
            return (steps, pending.into_iter().map(|(_, to)| to).collect());
        };
        let from = std::mem::take(&mut pending[aside].0);
        let folder = posix_fs::names::parent(&bytes(&from)).to_vec();
        steps.extend([(mark::TEMPORARY, folder), (mark::FROM, bytes(&from)), (mark::TO, Vec::new())]);
    }
}
