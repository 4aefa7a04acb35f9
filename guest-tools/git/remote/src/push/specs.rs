//! The refspecs of a push, from its operands or from the settings.

use git_repo::refs::{self, HEADS, TAGS};
use git_repo::{BString, ByteSlice, Error, Repo, Result, fatal};

use super::matching::candidates;
use super::options::Options;
use crate::refspec::{self, Direction, Refspec};
use crate::settings::{self, Remote};

fn mode(repo: &Repo) -> Result<&[u8]> {
    match repo.config.string("push.default").map_or(b"simple".as_slice(), |mode| mode) {
        b"tracking" => Ok(b"upstream"),
        mode @ (b"nothing" | b"matching" | b"simple" | b"upstream" | b"current") => Ok(mode),
        mode => Err(fatal!(
            "malformed value for push.default: {}\nMust be one of nothing, matching, simple, upstream or current.",
            mode.as_bstr()
        )),
    }
}

/// The refspecs that `words` spell. A lone branch goes where the settings send it.
pub fn given(repo: &Repo, options: &Options, remote: &Remote, words: &[BString]) -> Result<Vec<Refspec>> {
    let (ours, mut words, mut specs) = (repo.refs.list("refs/")?, words.iter(), Vec::new());
    while let Some(word) = words.next() {
        let tag = (word == "tag")
            .then(|| words.next().ok_or_else(|| fatal!("tag shorthand without <tag>")))
            .transpose()?;
        let word = tag.map_or(word.clone(), |tag| refs::qualify(TAGS, tag));
        if options.deletes && (word.is_empty() || word.contains(&b':')) {
            return Err(fatal!("--delete only accepts plain target ref names"));
        }
        let mut spec = Refspec::parse(
            &[if options.deletes { ":" } else { "" }.as_bytes(), &word].concat(),
            Direction::Push,
        )?;
        if let ([name], None, false) = (
            &candidates(&spec.source, ours.iter().map(|(name, _)| name))[..],
            &spec.destination,
            spec.is_negative,
        ) {
            let merged = name
                .strip_prefix(HEADS.as_bytes())
                .and_then(|short| repo.config.string(settings::key("branch", short, "merge")));
            if let Some((target, rule)) = refspec::map(&remote.push, name) {
                (spec.destination, spec.is_forced) = (Some(target), spec.is_forced || rule.is_forced);
            } else if mode(repo)? == b"upstream" {
                spec.destination = merged.map(BString::from);
            }
        }
        specs.push(spec);
    }
    Ok(specs)
}

/// What `push.default` pushes. Also returns whether the branch is to follow where it goes.
pub fn usual(repo: &Repo, remote: &BString) -> Result<(Refspec, bool)> {
    let (mode, head) = (mode(repo)?, repo.refs.head()?);
    match mode {
        b"matching" => return Ok((Refspec::default(), false)),
        b"nothing" => {
            return Err(fatal!("You didn't specify any refspecs to push, and push.default is \"nothing\"."));
        }
        _ => {}
    }
    let (Some(branch), Some(short)) = (&head.branch, head.short_name()) else {
        return Err(fatal!(
            "You are not currently on a branch.\nTo push the history leading to the current (detached HEAD)\n\
             state now, use\n\n    git push {remote} HEAD:<name-of-remote-branch>\n"
        ));
    };
    let is_own_remote = settings::default_remote(repo, Direction::Fetch)? == *remote;
    let merged = settings::merged_from(repo, remote)?;
    let sets_up =
        repo.config.flag("push.autoSetupRemote", false)? && settings::of_branch(repo, "merge")?.is_none();
    let target = match (mode, &merged[..]) {
        (b"upstream", _) if !is_own_remote => {
            return Err(fatal!(
                "You are pushing to remote '{remote}', which is not the upstream of\nyour current branch '{short}', \
                 without telling me what to push\nto update which remote branch."
            ));
        }
        _ if mode == b"current" || !is_own_remote || sets_up => branch,
        (_, []) => {
            return Err(fatal!(
                "The current branch {short} has no upstream branch.\n\
                 To push the current branch and set the remote as upstream, use\n\n    git push --set-upstream {remote} {short}\n\n\
                 To have this happen automatically for branches without a tracking\n\
                 upstream, see 'push.autoSetupRemote' in 'git help config'.\n"
            ));
        }
        (b"simple", [upstream]) if upstream != branch => return Err(names_differ(repo, remote, upstream)),
        (_, [upstream]) => upstream,
        _ => {
            return Err(fatal!(
                "The current branch {short} has multiple upstream branches, refusing to push."
            ));
        }
    };
    Ok((Refspec::new(branch.clone(), target.clone()), sets_up))
}

fn names_differ(repo: &Repo, remote: &BString, upstream: &BString) -> Error {
    let mut text = format!(
        "The upstream branch of your current branch does not match\nthe name of your current branch.  \
         To push to the upstream branch\non the remote, use\n\n    git push {remote} HEAD:{}\n\n\
         To push to the branch of the same name on the remote, use\n\n    git push {remote} HEAD\n",
        crate::brief(upstream)
    );
    if repo.config.string("push.default").is_none() {
        text += "\nTo choose either option permanently, see push.default in 'git help config'.\n";
    }
    if repo.config.string("branch.autoSetupMerge").is_none_or(|policy| policy != "simple") {
        text += "\nTo avoid automatically configuring an upstream branch when its name\n\
                 won't match the local branch, see option 'simple' of branch.autoSetupMerge\nin 'git help config'.\n";
    }
    Error::fatal(text)
}
