//! `git pack-objects`.

use std::collections::BTreeSet;

use command::Output;
use git_history::range;
use git_pack::{Item, Packing, Reach};
use git_repo::refs::TAGS;
use git_repo::{Args, ByteSlice, ObjectId, Repo, Result, fatal};
use git_shared::{misuse, paths, say};

use crate::roots::Roots;

/// Its help.
pub const USAGE: &str = "\
Make a pack of the objects or revisions on standard input

usage: git pack-objects [<options>] (--stdout | <base-name>)

    --revs; --all; --reflog; --indexed-objects; --include-tag
    --incremental, --unpacked; --local; --honor-pack-keep; --non-empty
    --window=<n>; --depth=<n>; --delta-base-offset; --no-reuse-delta; --no-reuse-object; --compression=<n>
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let repo = &crate::open()?;
    let (mut packing, mut flags) = (Packing::configured(&repo.config)?, BTreeSet::new());
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--stdout"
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
    if ["--revs", "--all", "--reflog", "--indexed-objects", "--unpacked", "--thin"].into_iter().any(has) {
        let (mut wanted, known) = read_revisions(repo, &input, &mut reach)?;
        let roots = Roots::of(repo)?;
        wanted.extend(roots.refs.iter().filter(|_| has("--all")).map(|(_, id)| *id));
        let logged = roots.logged.iter().filter(|_| has("--reflog")).map(|(_, id)| *id);
        let others = logged.chain(roots.staged.iter().copied().filter(|_| has("--indexed-objects")));
        wanted.extend(others.filter(|&id| repo.objects.contains(id).unwrap_or(true)));
        reach.add(&wanted, &known)?;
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
    for &item in &reach.items {
        let is_left_out = match repo.objects.locate(item.id)? {
            Some(_) if has("--incremental") || has("--unpacked") => true,
            Some((pack, _)) => {
                has("--local") && !pack.path().starts_with(own)
                    || has("--honor-pack-keep") && pack.has_companion("keep")
            }
            None => {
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
