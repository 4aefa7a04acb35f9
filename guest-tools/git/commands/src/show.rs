//! `git show`.

use std::collections::HashSet;

use command::Output;
use git_diff::put;
use git_history::{Log, LogOptions, Mailmap, MergeDiff, Tip};
use git_repo::{Args, Kind, Mode, Repo, Result};

pub const USAGE: &str = concat!(
    "Show commits, tags, trees and files

usage: git show [<options>] [<object>...] [[--] <path>...]
",
    git_history::log_help!(),
    git_diff::diff_help!()
);

pub fn run(mut args: Args) -> Result<u8> {
    let repo = Repo::open()?;
    let mut options = LogOptions::new(&repo.config)?;
    options.walk.no_walk = Some(false);
    options.parse(&mut args, &repo.config)?;
    options.diff.formats.patch |= options.diff.formats.is_unset();
    if !options.walk.first_parent {
        options.merges.get_or_insert(MergeDiff::Dense);
    }
    let (selection, mailmap) = (options.range.select(&repo, &args)?.or_head(&repo)?, Mailmap::load(&repo)?);
    let walks = options.walk.no_walk.is_none() || selection.tips.iter().any(|tip| tip.is_excluded);
    let mut log = Log::new(&repo, options, &selection.paths, &mailmap)?;
    if walks {
        log.run(&selection.tips)?;
        return Ok(log.status());
    }
    let mut seen = HashSet::new();
    for mut tip in selection.tips {
        loop {
            let object = repo.objects.read(tip.id)?;
            match object.kind {
                Kind::Blob => Output::stdout().put(&object.data)?,
                Kind::Tree => tree(&repo, &mut log, &tip)?,
                Kind::Commit if seen.insert(tip.id) => log.run(&[tip])?,
                Kind::Commit => {}
                Kind::Tag => {
                    tag(&repo, &mut log, &mut tip)?;
                    continue;
                }
            }
            break;
        }
    }
    Ok(log.status())
}

fn heading(log: &mut Log, kind: Kind, name: &[u8]) -> Vec<u8> {
    let mut text = Vec::from_iter(std::mem::replace(&mut log.has_output, true).then_some(b'\n'));
    put!(&mut text, log.pretty.palette.commit, kind.as_bytes(), " ", name, log.pretty.palette.reset, "\n");
    text
}

fn tree(repo: &Repo, log: &mut Log, tip: &Tip) -> Result<()> {
    let mut text = heading(log, Kind::Tree, &tip.name);
    text.push(b'\n');
    for entry in repo.objects.tree(tip.id)? {
        put!(&mut text, entry.path, if entry.mode == Mode::TREE { "/\n" } else { "\n" });
    }
    Ok(Output::stdout().put(&text)?)
}

/// Shows a tag, and moves `tip` on to what it names.
fn tag(repo: &Repo, log: &mut Log, tip: &mut Tip) -> Result<()> {
    let tag = repo.objects.tag(tip.id)?;
    let mut text = heading(log, Kind::Tag, &tag.name);
    if let Some(tagger) = &tag.tagger {
        log.pretty.person(&mut text, "Tagger", tagger);
    }
    put!(&mut text, "\n", tag.message);
    tip.id = tag.target;
    Ok(Output::stdout().put(&text)?)
}
