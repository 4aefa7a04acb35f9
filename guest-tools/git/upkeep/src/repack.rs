//! `git repack`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, UNIX_EPOCH};

use git_pack::{Item, Packing};
use git_repo::files;
use git_repo::{Args, BString, IdMap, IdSet, ObjectId, Objects, Pack, Repo, Result, fatal, paths};
use git_shared::{incompatible, misuse, say};

use crate::roots::Roots;
use crate::unreachable::{self, Expiry};
use crate::{own_packs, prune_packed, update_server_info};

/// Its help.
pub const USAGE: &str = "\
Put objects in packs

usage: git repack [-a | -A | --cruft | --geometric=<factor>] [-d] [-f | -F] [-l] [-k] [-n] [-q] [--window=<n>] [--depth=<n>]
                  [--keep-pack=<name>] [--cruft-expiration=<time>] [--unpack-unreachable=<time>]

Also: --quiet, --local, --keep-unreachable, --window-memory, --threads
";

/// What becomes of the unreachable objects, when all are repacked, that are not old enough to go.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// They join the others.
    Packed,
    /// They get a pack of their own, which keeps each one's time.
    Cruft,
    Loose,
}

#[derive(Default)]
struct Options {
    takes_all: bool,
    deletes: bool,
    is_local: bool,
    is_quiet: bool,
    fate: Option<Fate>,
    expiry: Option<Expiry>,
    kept: Vec<BString>,
}

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut repo, mut options) = (crate::open()?, Options::default());
    let mut packing = Packing::configured(&repo.config)?;
    packing.uses_offsets = repo.config.flag("repack.useDeltaBaseOffset", true)?;
    let (mut factor, mut lists) = (0, repo.config.flag("repack.updateServerInfo", true)?);
    while let Some(flag) = args.next_flag()? {
        let fate = match flag.as_str() {
            "-A" | "--unpack-unreachable" => Some(Fate::Loose),
            "--cruft" => Some(Fate::Cruft),
            "-k" | "--keep-unreachable" => Some(Fate::Packed),
            _ => None,
        };
        if fate.is_some()
            && std::mem::replace(&mut options.fate, fate).is_some_and(|other| Some(other) != fate)
        {
            return Err(incompatible("-A", "-k/--keep-unreachable' or '--cruft"));
        }
        match flag.as_str() {
            "-a" | "-A" | "--cruft" => options.takes_all = true,
            "--unpack-unreachable" | "--cruft-expiration" => {
                options.expiry = Some(Expiry::parse(&args.value()?)?)
            }
            "-d" => options.deletes = true,
            "-l" | "--local" => options.is_local = true,
            "-q" | "--quiet" => options.is_quiet = true,
            "-f" => packing.reuses_deltas = false,
            "-F" => (packing.reuses_objects, packing.reuses_deltas) = (false, false),
            "--keep-pack" => options.kept.push(args.value()?),
            "-g" | "--geometric" => factor = args.number()?,
            "-n" => lists = false,
            "-k" | "--keep-unreachable" => {}
            _ if crate::take_packing_flag(&mut packing, &flag, &mut args)? => {}
            _ => return Err(args.unsupported()),
        }
    }
    if !args.operands().is_empty() {
        return Err(misuse(USAGE));
    } else if options.deletes {
        unreachable::check_may_delete(&repo, "delete packs")?;
    }
    if factor > 0 {
        options.roll_up(&repo, factor)?;
    }
    if repack(&repo, &options, &packing)? {
        unreachable::forget(&mut repo)?;
    }
    if lists {
        repo.objects.rescan()?;
        update_server_info::update(&repo, false)?;
    }
    Ok(0)
}

impl Options {
    fn keeps(&self, pack: &Pack) -> bool {
        pack.has_companion("keep") || self.kept.iter().any(|name| pack.path().ends_with(command::path(name)))
    }

    /// Chooses to join the loose objects and the smallest packs, so that each pack then has `factor` times the objects
    /// of the one before it.
    fn roll_up(&mut self, repo: &Repo, factor: u32) -> Result<()> {
        if self.takes_all {
            return Err(incompatible("--geometric", "-A/-a"));
        }
        let (cruft, mut packs): (Vec<_>, Vec<_>) = own_packs(repo)?
            .into_iter()
            .filter(|pack| !self.keeps(pack))
            .partition(|it| it.has_companion("mtimes"));
        packs.sort_by_key(|pack| pack.count());
        let counts: Vec<u64> = packs.iter().map(|pack| pack.count().into()).collect();
        let is_near = |small: u64, large: u64| large < small.saturating_mul(factor.into());
        let mut joined = counts.windows(2).rposition(|pair| is_near(pair[0], pair[1])).map_or(0, |at| at + 2);
        while counts.get(joined).is_some_and(|&next| is_near(counts[..joined].iter().sum(), next)) {
            joined += 1;
        }
        self.kept.extend(
            packs[joined..].iter().chain(&cruft).map(|pack| BString::from(paths::bytes(pack.path()))),
        );
        (self.takes_all, self.is_local, self.fate) = (true, true, Some(Fate::Packed));
        Ok(())
    }
}

/// Returns whether any object has gone.
fn repack(repo: &Repo, options: &Options, packing: &Packing) -> Result<bool> {
    // The packs are listed before the references are read. One that a fetch has added and not yet referred to has a
    // `.keep` file, or comes later.
    let is_kept = |pack: &Rc<Pack>| !options.takes_all || options.keeps(pack);
    let (kept, old): (Vec<_>, Vec<_>) = own_packs(repo)?.into_iter().partition(is_kept);
    let (reach, objects) = (Roots::of(repo)?.reach(repo)?, &repo.objects);
    let loose: IdSet = Objects::loose_in(objects.directory()).into_iter().map(|(id, _)| id).collect();
    let is_in = |packs: &[Rc<Pack>], id| {
        packs.iter().try_fold(false, |is_in, pack| Result::Ok(is_in || pack.offset_of(id)?.is_some()))
    };
    let mut items = Vec::new();
    for &item in &reach.items {
        let is_borrowed = !loose.contains(&item.id) && !is_in(&old, item.id)? && objects.contains(item.id)?;
        let is_left =
            is_borrowed && (options.is_local || !options.takes_all && objects.locate(item.id)?.is_some());
        items.extend((!is_left && !is_in(&kept, item.id)?).then_some(item));
    }

    let (mut spared, mut has_dropped) = (IdMap::default(), false);
    if options.takes_all && (options.deletes || options.fate.is_some()) {
        spared = unreachable::find(repo, &reach, &old)?;
        // With no fate only the old packs' objects are in question, and all of those go.
        let expiry =
            if options.fate.is_none() { Expiry::NOW } else { options.expiry.unwrap_or(Expiry::NEVER) };
        if matches!(options.fate, None | Some(Fate::Loose)) {
            spared.retain(|id, time| !loose.contains(id) || *time > expiry.0);
        }
        let expired = unreachable::expired(repo, &spared, expiry)?;
        spared.retain(|&id, _| !expired.contains(&id) && !is_in(&kept, id).unwrap_or(false));
        has_dropped = !expired.is_empty() && options.deletes;
    }
    let mut cruft = Vec::new();
    for &id in spared.keys() {
        cruft.extend(objects.header(id)?.map(|(kind, _)| Item::new(id, kind, b"")));
    }
    cruft.sort_unstable_by_key(|item| item.id);
    match options.fate {
        Some(Fate::Packed) => items.append(&mut cruft),
        Some(Fate::Loose) => cruft
            .drain(..)
            .filter(|it| !loose.contains(&it.id))
            .try_for_each(|it| loosen(objects, it.id, spared[&it.id]))?,
        Some(Fate::Cruft) | None => {}
    }

    let (directory, mut new) = (objects.directory().join("pack"), Vec::new());
    for (items, is_cruft) in
        [(&items, false), (&cruft, true)].into_iter().filter(|(items, _)| !items.is_empty())
    {
        let (draft, prefix) = (packing.draft(objects, items, &directory)?, directory.join("pack"));
        match is_cruft {
            true => draft.save_times(&prefix, &|id| spared[&id].clamp(0, u32::MAX.into()) as u32)?,
            false => files::remove(&draft.path(&prefix, "mtimes"))?,
        }
        new.push(draft.install(&prefix)?);
    }
    if items.is_empty() && !options.is_quiet {
        say!("Nothing new to pack.\n")?;
    }
    if options.deletes {
        remove_packs(
            &directory,
            &Vec::from_iter(old.iter().map(|pack| pack.path().to_owned()).filter(|it| !new.contains(it))),
        )?;
        prune_packed::prune(repo, false)?;
    }
    Ok(has_dropped)
}

/// Gives a packed object a file, which is as old as the object was.
fn loosen(objects: &Objects, id: ObjectId, time: i64) -> Result<()> {
    let object = objects.stored(id)?.ok_or_else(|| fatal!("unable to read {id}"))?;
    let file = File::open(objects.write_loose(id, object.kind, &object.data)?)?;
    Ok(file.set_modified(UNIX_EPOCH + Duration::from_secs(time.max(0) as u64))?)
}

/// An index goes before its pack, and the index of several packs before any of them.
fn remove_packs(directory: &Path, packs: &[PathBuf]) -> Result<()> {
    for (name, kind) in
        command::list_directory(directory).unwrap_or_default().iter().filter(|_| !packs.is_empty())
    {
        if name.as_encoded_bytes().starts_with(b"multi-pack-index") {
            let path = directory.join(name);
            if kind.is_dir() { std::fs::remove_dir_all(path)? } else { files::remove(&path)? }
        }
    }
    let extensions = ["idx", "pack", "rev", "mtimes", "bitmap"];
    packs
        .iter()
        .flat_map(|pack| extensions.map(|it| pack.with_extension(it)))
        .try_for_each(|path| files::remove(&path))
}
