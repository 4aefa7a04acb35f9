//! `--follow-symlinks`: finding a path in a tree as the kernel would in a directory.

use git_repo::{BString, ByteSlice, Mode, ObjectId, Repo, Result, bstr};

/// As on Linux.
const MAX_LINKS: usize = 40;

/// Where a path leads.
pub enum Destination {
    Object(ObjectId),
    /// Out of the tree, to this path.
    Outside(BString),
    Missing,
    /// Nowhere, for the reason that git names so.
    Broken(&'static str),
}

pub fn follow(repo: &Repo, top: ObjectId, path: &[u8]) -> Result<Destination> {
    let names = |path: &[u8]| {
        path.rsplit_str("/").filter(|name| !name.is_empty()).map(BString::from).collect::<Vec<_>>()
    };
    let (mut trees, mut pending, mut links) = (vec![top], names(path), 0);
    while let Some(name) = pending.pop() {
        let here = trees[trees.len() - 1];
        match &name[..] {
            b".." if trees.len() == 1 => {
                return Ok(Destination::Outside(
                    bstr::join("/", [&name].into_iter().chain(pending.iter().rev())).into(),
                ));
            }
            b".." => _ = trees.pop(),
            b"." => {}
            _ => match repo.objects.tree_entry(here, &name)? {
                None => {
                    return Ok(if links == 0 {
                        Destination::Missing
                    } else {
                        Destination::Broken("dangling")
                    });
                }
                Some(entry) if entry.mode == Mode::TREE => trees.push(entry.id),
                Some(entry) if entry.mode == Mode::LINK => {
                    let target = repo.objects.blob(entry.id)?;
                    links += 1;
                    if links > MAX_LINKS {
                        return Ok(Destination::Broken("loop"));
                    } else if target.starts_with(b"/") {
                        return Ok(Destination::Outside(target.into()));
                    }
                    pending.extend(names(&target));
                }
                Some(entry) if pending.is_empty() => return Ok(Destination::Object(entry.id)),
                Some(_) => return Ok(Destination::Broken("notdir")),
            },
        }
    }
    Ok(Destination::Object(trees[trees.len() - 1]))
}
