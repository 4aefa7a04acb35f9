//! The forms of `git reflog` that remove entries.

use git_history::range::glob_matches;
use git_pack::Reach;
use git_repo::refs::LogEntry;
use git_repo::{
    Args, BString, ByteSlice, Error, NULL_ID, ObjectId, Refs, Repo, Result, date, fatal, now, report,
};
use git_shared::say;

use crate::roots;
use crate::unreachable::Expiry;

const DAY: i64 = 24 * 60 * 60;

/// The flags that both forms have.
#[derive(Default)]
struct Removal {
    is_dry_run: bool,
    is_verbose: bool,
    /// Whether each entry that stays is made to start where the one before it ended.
    rewrites: bool,
    updates_ref: bool,
}

impl Removal {
    fn take(&mut self, flag: &str, args: &Args) -> Result<()> {
        match flag {
            "-n" | "--dry-run" => self.is_dry_run = true,
            "--verbose" => self.is_verbose = true,
            "--rewrite" => self.rewrites = true,
            "--updateref" => self.updates_ref = true,
            _ => return Err(args.unsupported()),
        }
        Ok(())
    }

    /// Removes from the log of `name` the entries for which `choose`, which is shown them all, gives true.
    fn apply(
        &self,
        refs: &Refs,
        name: &[u8],
        choose: &dyn Fn(&[LogEntry]) -> Result<Vec<bool>>,
    ) -> Result<()> {
        refs.replace_log(name, self.updates_ref, |log| {
            let (count, mut kept) = (log.len(), Vec::<LogEntry>::new());
            for (goes, mut entry) in choose(&log)?.into_iter().zip(log) {
                if self.is_verbose {
                    say!(if goes { "prune " } else { "keep " }, entry.message, "\n")?;
                }
                if self.rewrites {
                    entry.old = kept.last().map_or(NULL_ID, |last| last.new);
                }
                kept.extend((!goes).then_some(entry));
            }
            Ok((!self.is_dry_run && kept.len() < count).then_some(kept))
        })
    }
}

/// The full name of the reference with a log that `short` stands for.
fn logged(repo: &Repo, short: &[u8]) -> Result<Option<BString>> {
    git_history::revision::logged_reference(repo, short)
}

/// `git reflog delete`.
pub fn delete(mut args: Args) -> Result<u8> {
    let (repo, mut removal, mut status) = (&crate::open()?, Removal::default(), 0);
    while let Some(flag) = args.next_flag()? {
        removal.take(&flag, &args)?;
    }
    if args.operands().is_empty() {
        return Err(Error::failure("no reflog specified to delete").with_status(255));
    }
    for operand in args.operands() {
        let parts = operand.strip_suffix(b"}").and_then(|rest| rest.split_once_str("@{"));
        let name = parts.map(|(short, _)| logged(repo, short)).transpose()?.flatten();
        let Some((name, (_, place))) = name.zip(parts) else {
            report::error(if parts.is_some() {
                format!("no reflog for '{operand}'")
            } else {
                format!("not a reflog: {operand}")
            });
            status = 255;
            continue;
        };
        removal.apply(&repo.refs, &name, &|log| {
            let place = place.to_str_lossy();
            let chosen = match place.parse::<usize>() {
                Ok(back) => log.len().checked_sub(back + 1),
                Err(_) => date::parse_loose(&place, now())
                    .and_then(|time| log.iter().rposition(|it| it.signature.time.seconds < time)),
            };
            Ok((0..log.len()).map(|number| Some(number) == chosen).collect())
        })?;
    }
    Ok(status)
}

/// `git reflog expire`.
pub fn expire(mut args: Args) -> Result<u8> {
    let (repo, mut removal, mut status) = (&crate::open()?, Removal::default(), 0);
    let (mut given, [mut takes_all, mut only_here, mut drops_broken]) = ([None; 2], [false; 3]);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--expire" | "--expire-unreachable" => {
                let value = args.value()?;
                let expiry = Expiry::parse(&value)
                    .map_err(|_| fatal!("invalid timestamp '{value}' given to '{flag}'"))?;
                given[usize::from(flag != "--expire")] = Some(expiry);
            }
            "--all" => takes_all = true,
            "--single-worktree" => only_here = true,
            "--stale-fix" => drops_broken = true,
            _ => removal.take(&flag, &args)?,
        }
    }
    let everything: Vec<_> = repo.refs.list("refs/")?.into_iter().map(|(_, id)| id).collect();
    let expire = |refs: &Refs, name: &BString| {
        let any = given[0].map_or_else(|| configured(repo, name, "reflogexpire", 90), Ok)?;
        let lost = given[1].map_or_else(|| configured(repo, name, "reflogexpireunreachable", 30), Ok)?;
        let tips = if name == "HEAD" { everything.clone() } else { Vec::from_iter(refs.resolve(name)?) };
        removal.apply(refs, name, &|log| {
            let is_older = |entry: &LogEntry, expiry: Expiry| entry.signature.time.seconds < expiry.0;
            let ends = |entry: &LogEntry| [entry.old, entry.new].into_iter().filter(|&id| id != NULL_ID);
            let doubted: Vec<_> =
                log.iter().filter(|it| is_older(it, lost) && !is_older(it, any)).flat_map(ends).collect();
            let unreached =
                Reach::new(&repo.objects).commits(&doubted, if doubted.is_empty() { &[] } else { &tips })?;
            let is_broken = |id: ObjectId| {
                let mut reach = Reach::new(&repo.objects);
                reach.add(&[id], &everything).and_then(|()| reach.require_blobs()).is_err()
            };
            let goes = |entry: &LogEntry| {
                is_older(entry, any)
                    || is_older(entry, lost) && ends(entry).any(|id| unreached.contains(&id))
                    || drops_broken && ends(entry).any(is_broken)
            };
            Ok(log.iter().map(goes).collect())
        })
    };
    for layout in
        roots::layouts(repo)?.iter().filter(|it| takes_all && (!only_here || it.git_dir == repo.git_dir))
    {
        let refs = Refs::new(layout);
        refs.logged_names()?.iter().try_for_each(|name| expire(&refs, name))?;
    }
    for short in args.operands() {
        match logged(repo, short)? {
            Some(name) => expire(&repo.refs, &name)?,
            None => {
                status = Error::failure(format_args!("{short} points nowhere!")).with_status(255).report()
            }
        }
    }
    Ok(status)
}

/// What `gc.PATTERN.SETTING` or `gc.SETTING` says for the reference `name`. Stashes last unless a pattern names them.
fn configured(repo: &Repo, name: &BString, setting: &str, days: i64) -> Result<Expiry> {
    let own = repo.config.settings.iter().rfind(|it| {
        let pattern = it
            .key
            .strip_prefix(b"gc.")
            .and_then(|key| key.strip_suffix(setting.as_bytes())?.strip_suffix(b"."));
        pattern.is_some_and(|pattern| glob_matches(pattern, name))
    });
    match (own, repo.config.string(format!("gc.{setting}"))) {
        (Some(own), _) => Expiry::parse(&own.text().into()),
        _ if name == "refs/stash" => Ok(Expiry::NEVER),
        (_, Some(value)) => Expiry::parse(&value.into()),
        (_, None) => Ok(Expiry(now().seconds - days * DAY)),
    }
}
