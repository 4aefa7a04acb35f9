//! `git pack-objects`.

use std::collections::BTreeSet;
use std::rc::Rc;

use command::Output;
use git_history::range;
use git_pack::{Filter, Item, Packing, Reach};
use git_repo::refs::TAGS;
use git_repo::{Args, ByteSlice, Error, ObjectId, Pack, Repo, Result, fatal};
use git_shared::{misuse, paths, say};

use crate::roots::Roots;

/// Its help.
pub const USAGE: &str = "\
Make a pack of the objects or revisions on standard input

usage: git pack-objects [<options>] (--stdout | <base-name>)

    --revs; --all; --reflog; --indexed-objects; --include-tag
    --incremental, --unpacked; --local; --honor-pack-keep; --non-empty
    --stdin-packs; --filter=<filter>; --missing=error|allow-any; --index-version=<n>
    --window=<n>; --depth=<n>; --delta-base-offset; --no-reuse-delta; --no-reuse-object; --compression=<n>

Also: --quiet, --progress, --all-progress-implied, --window-memory, --threads, --sparse, --thin,
    --keep-true-parents
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let repo = &crate::open()?;
    let (mut packing, mut flags) = (Packing::configured(&repo.config)?, BTreeSet::new());
    let (mut filter, mut allows_missing) = (Filter::default(), false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--filter" => filter.add(&args.value()?)?,
            "--no-filter" => filter = Filter::default(),
            "--missing" => match &args.value()?[..] {
                action @ (b"error" | b"allow-any") => allows_missing = action != b"error",
                _ => return Err(args.unsupported()),
            },
            "--index-version" => packing.index.set_version(&args.value()?)?,
            "--stdin-packs"
            | "--stdout"
            | "--revs"
            | "--all"
            | "--reflog"
            | "--indexed-objects"
            | "--include-tag"
            | "--incremental"
            | "--unpacked"
            | "--local"
            | "--honor-pack-keep"
            | "--non-empty"
            | "--delta-base-offset"
            | "--thin" => _ = flags.insert(flag),
            // These change only how the same objects are found.
            "--keep-true-parents"
            | "--sparse"
            | "--no-sparse"
            | "--no-use-bitmap-index"
            | "--all-progress-implied" => {}
            _ if crate::take_packing_flag(&mut packing, &flag, &mut args)? => {}
            _ => return Err(args.unsupported()),
        }
    }
    let has = |flag: &str| flags.contains(flag);
    let prefix = match (args.operands(), has("--stdout")) {
        ([], true) => None,
        ([name], false) => Some(repo.user_file(name)),
        _ => return Err(misuse(USAGE)),
    };
    packing.uses_offsets = has("--delta-base-offset");
    let (mut reach, input) = (Reach::new(&repo.objects), paths::read_stdin()?);
    let mut named = git_repo::IdSet::default();
    if filter.depth_limit > Some(0) {
        return Err(Error::unsupported("a filter for a depth other than 0"));
    } else if has("--stdin-packs") {
        if has("--revs") || has("--all") {
            return Err(fatal!("cannot use internal rev list with --stdin-packs"));
        }
        read_packs(repo, &input, has("--unpacked"), &mut reach)?;
    } else if ["--revs", "--all", "--reflog", "--indexed-objects", "--unpacked", "--thin"]
        .into_iter()
        .any(has)
    {
        let (mut wanted, known) = read_revisions(repo, &input, &mut reach)?;
        let roots = Roots::of(repo)?;
        wanted.extend(roots.refs.iter().filter(|_| has("--all")).map(|(_, id)| *id));
        let logged = roots.logged.iter().filter(|_| has("--reflog")).map(|(_, id)| *id);
        let others = logged.chain(roots.staged.iter().copied().filter(|_| has("--indexed-objects")));
        wanted.extend(others.filter(|&id| repo.objects.contains(id).unwrap_or(true)));
        reach.add(&wanted, &known)?;
        named.extend(wanted);
    } else {
        for line in input.lines().filter(|line| !line.starts_with(b"-")) {
            let (hex, path) = line.split_once_str(" ").unwrap_or((line, b""));
            let id = ObjectId::from_hex(hex)
                .map_err(|_| fatal!("expected object ID, got garbage:\n {}\n", line.as_bstr()))?;
            let (kind, _) = repo.objects.header(id)?.ok_or_else(|| fatal!("unable to read {id}"))?;
            reach.push(Item::new(id, kind, path));
        }
    }
    if has("--include-tag") {
        reach.add_tags(repo.refs.list(TAGS)?.into_iter().map(|(_, id)| id))?;
    }
    let (own, mut items) = (repo.objects.directory(), Vec::new());
    let is_barred = |pack: &&Rc<Pack>| {
        has("--local") && !pack.path().starts_with(own)
            || has("--honor-pack-keep") && pack.has_companion("keep")
    };
    let barred: Vec<_> = repo.objects.packs()?.iter().filter(is_barred).cloned().collect();
    for &item in &reach.items {
        let is_left_out = match repo.objects.locate(item.id)? {
            _ if !named.contains(&item.id) && !filter.admits(&repo.objects, item.id, item.kind, 0)? => true,
            None if allows_missing && !repo.objects.contains(item.id)? => true,
            Some(_) if has("--incremental") || has("--unpacked") && !has("--stdin-packs") => true,
            Some(_) if barred.iter().any(|pack| matches!(pack.offset_of(item.id), Ok(Some(_)))) => true,
            _ => {
                has("--local") && repo.objects.loose_file(item.id).is_some_and(|path| !path.starts_with(own))
            }
        };
        items.extend((!is_left_out).then_some(item));
    }
    match prefix {
        _ if items.is_empty() && has("--non-empty") => {}
        None => _ = packing.write(&repo.objects, &items, &mut Output::stdout())?,
        Some(prefix) => {
            let draft = packing.draft(&repo.objects, &items, prefix.parent().unwrap_or(&prefix))?;
            let checksum = draft.contents.checksum;
            draft.install(&prefix)?;
            say!(checksum, "\n")?;
        }
    }
    Ok(0)
}

/// Lists the objects of the packs that `input` names, and the loose ones if it `adds_loose`, but for those in the packs
/// that it names after a `^`.
fn read_packs(repo: &Repo, input: &[u8], adds_loose: bool, reach: &mut Reach) -> Result<()> {
    let (packs, mut included, mut excluded) = (repo.objects.packs()?, Vec::new(), git_repo::IdSet::default());
    for line in input.lines().filter(|line| !line.is_empty()) {
        let name = line.strip_prefix(b"^").unwrap_or(line);
        let pack = packs.iter().find(|pack| pack.path().file_name() == Some(command::path(name).as_os_str()));
        let objects = pack.ok_or_else(|| fatal!("could not find pack '{}'", name.as_bstr()))?.inventory()?;
        if name == line {
            included.extend(objects)
        } else {
            excluded.extend(objects.into_iter().map(|(id, _)| id))
        }
    }
    for (_, file) in git_repo::Objects::loose_in(repo.objects.directory()).into_iter().filter(|_| adds_loose)
    {
        included.extend(repo.objects.stored_in(&file)?);
    }
    included
        .into_iter()
        .filter(|(id, _)| !excluded.contains(id))
        .for_each(|(id, kind)| reach.push(Item::new(id, kind, b"")));
    Ok(())
}

/// The tips to include, and those to leave out.
fn read_revisions(repo: &Repo, input: &[u8], reach: &mut Reach) -> Result<(Vec<ObjectId>, Vec<ObjectId>)> {
    let (mut wanted, mut known, mut is_negated) = (Vec::new(), Vec::new(), false);
    for line in input.lines().take_while(|line| !line.is_empty()) {
        let bad = || fatal!("bad revision '{}'", line.as_bstr());
        match line.strip_prefix(b"--shallow ") {
            Some(hex) => _ = reach.shallow.insert(ObjectId::from_hex(hex).map_err(|_| bad())?),
            None if line == b"--not" => is_negated = !is_negated,
            None => {
                for tip in range::expand(repo, line)?.ok_or_else(bad)? {
                    if tip.is_excluded == is_negated { wanted.push(tip.id) } else { known.push(tip.id) }
                }
            }
        }
    }
    Ok((wanted, known))
}
