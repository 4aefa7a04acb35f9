//! `git bundle create`.

mod contents;
pub mod export;

use std::collections::HashSet;

use command::Output;
use git_history::{RangeFlags, Tip};
use git_repo::files::Lock;
use git_repo::{Args, BString, Error, Kind, ObjectId, Repo, Result, fatal, report};

use self::contents::Contents;
use crate::shared::misuse;

pub const USAGE: &str = "\
Put references and their history in one file, from which git can fetch

usage: git bundle create [-q] (<file> | -) [--all] [--branches] [--tags] [--not] [<revision-range>...]
";

pub fn run(args: Args) -> Result<u8> {
    let (file, words) = split(&args.into_words())?;
    let (mut repo, mut args, mut range) = (Repo::open()?, Args::new("bundle", words), RangeFlags::default());
    repo.objects.substitutes = git_repo::Substitutes::default();
    while let Some(flag) = args.next_flag()? {
        if !range.take_flag(&flag, &mut args)? {
            return Err(args.unsupported());
        }
    }
    let selection = range.select(&repo, &args)?;
    if !selection.paths.is_empty() {
        return Err(Error::unsupported("a bundle that is limited to paths"));
    }
    let excluded = excluded_commits(&repo, &selection.tips)?;
    let refs = named_refs(&repo, &selection.tips, &excluded)?;
    if refs.is_empty() {
        return Err(fatal!("Refusing to create empty bundle."));
    }

    let contents = Contents::new(&repo.objects, refs, &|id| Ok(excluded.contains(&id)))?;
    let trees = contents.prerequisites.iter().map(|&id| Ok((repo.objects.commit(id)?.tree, Kind::Tree)));
    let shared = contents::files(&repo.objects, trees.collect::<Result<_>>()?, &|_| Ok(false))?;
    let shared: HashSet<_> = shared.into_iter().map(|item| item.id).collect();
    let is_shared = |id| Ok(shared.contains(&id));
    if file == "-" {
        contents.write(&is_shared, &mut Output::stdout())?;
    } else {
        let mut bytes = Vec::new();
        contents.write(&is_shared, &mut bytes)?;
        Lock::take(&repo.user_file(&file))?.commit(&bytes)?;
    }
    Ok(0)
}

/// Takes `create`, its flags and its file from the front of `words`.
fn split(words: &[BString]) -> Result<(BString, Vec<BString>)> {
    let (action, rest) = words.split_first().ok_or_else(|| misuse(USAGE))?;
    if action != "create" {
        return Err(Error::unsupported(format_args!("git bundle {action}")));
    }
    let mut args = Args::new("bundle", rest.to_vec());
    while let Some(flag) = args.next_leading_flag()? {
        if !matches!(flag.as_str(), "-q" | "--quiet") {
            return Err(args.unsupported());
        }
    }
    let (file, rest) = args.operands().split_first().ok_or_else(|| misuse(USAGE))?;
    Ok((file.clone(), rest.to_vec()))
}

fn excluded_commits(repo: &Repo, tips: &[Tip]) -> Result<HashSet<ObjectId>> {
    let (mut pending, mut excluded) = (Vec::new(), HashSet::new());
    for tip in tips.iter().filter(|tip| tip.is_excluded) {
        pending.extend(repo.objects.peel(tip.id, Kind::Commit)?);
    }
    while let Some(id) = pending.pop() {
        if excluded.insert(id) {
            pending.extend(repo.objects.commit(id)?.parents);
        }
    }
    Ok(excluded)
}

/// The tips that are references, by their full names.
fn named_refs(repo: &Repo, tips: &[Tip], excluded: &HashSet<ObjectId>) -> Result<Vec<(BString, ObjectId)>> {
    let mut refs = Vec::new();
    for tip in tips.iter().filter(|tip| !tip.is_excluded) {
        let mut meanings = repo.refs.expand(&tip.name)?.into_iter();
        match meanings.find(|meaning| meaning.1 == tip.id && !refs.contains(meaning)) {
            Some(_) if excluded.contains(&tip.id) => {
                report::warning(format_args!("ref '{}' is excluded by the rev-list options", tip.name));
            }
            meaning => refs.extend(meaning),
        }
    }
    Ok(refs)
}
