//! `git update-server-info`, which writes the lists that a plain web server needs to serve a repository.

use git_diff::put;
use git_repo::files::{self, Lock};
use git_repo::{Args, Repo, Result, paths};

/// Its help.
pub const USAGE: &str = "\
List the references and the packs in files, for clients of a plain web server

usage: git update-server-info [-f | --force]
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (repo, mut is_forced) = (crate::open()?, false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-f" | "--force" => is_forced = true,
            _ => return Err(args.unsupported()),
        }
    }
    update(&repo, is_forced).map(|()| 0)
}

/// Writes the lists that have changed, or all if it `is_forced`.
pub(crate) fn update(repo: &Repo, is_forced: bool) -> Result<()> {
    let (mut refs, mut packs) = (Vec::new(), Vec::new());
    for (name, id) in repo.refs.list("refs/")? {
        put!(&mut refs, id, "\t", name, "\n");
        match repo.objects.peel_tags(id)?.0 {
            peeled if peeled != id => put!(&mut refs, peeled, "\t", name, "^{}\n"),
            _ => {}
        }
    }
    for pack in crate::own_packs(repo)? {
        put!(&mut packs, "P ", paths::split(paths::bytes(pack.path())).1, "\n");
    }
    packs.push(b'\n');
    for (path, text) in
        [(repo.common_dir.join("info/refs"), refs), (repo.objects.directory().join("info/packs"), packs)]
    {
        // Caches of the server go by the file's time.
        if is_forced || files::read(&path)?.as_ref() != Some(&text) {
            files::create_parents(&path)?;
            Lock::take(&path)?.commit(&text)?;
        }
    }
    Ok(())
}
