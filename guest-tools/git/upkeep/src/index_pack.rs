//! `git index-pack`.

use std::path::PathBuf;
use std::{env, fs, io};

use git_pack::{Checks, Incoming, IndexFormat};
use git_repo::{Args, BString, ByteSlice, Config, Repo, Result, fatal};
use git_shared::{misuse, negatable, say};

use crate::verify_pack;

/// Its help.
pub const USAGE: &str = "\
Make the index of a pack

usage: git index-pack [-v] [-o <index>] [--[no-]rev-index] [--keep[=<why>]] [--index-version=<n>]
                      [--strict[=<fault>=<severity>,...]] [--verify] <pack>
   or: git index-pack --stdin [--fix-thin] [<options>] [<pack>]
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (here, repo) = (env::current_dir()?, Repo::find()?);
    let outside = Config::load(None)?;
    let config = repo.as_ref().map_or(&outside, |repo| &repo.config);
    let [mut reads_input, mut completes, mut is_strict, mut verifies] = [false; 4];
    let (mut index, mut keep, mut format) = (None, None, IndexFormat::configured(config)?);
    let mut severities = BString::default();
    while let Some(flag) = args.next_flag()? {
        let (name, is_on) = negatable(&flag);
        match name.as_str() {
            "--stdin" => reads_input = is_on,
            "--fix-thin" => completes = is_on,
            "--strict" | "--fsck-objects" => {
                (is_strict, severities) = (is_on, args.optional_value().unwrap_or_default())
            }
            "--verify" => verifies = is_on,
            "--rev-index" => format.has_reverse = is_on,
            "--keep" => {
                keep = Some(args.optional_value().map(|why| [&why[..], b"\n"].concat()).unwrap_or_default())
            }
            "-o" => index = Some(here.join(command::path(&args.value()?))),
            "--threads" => _ = args.number::<u32>()?,
            "--index-version" => format.set_version(&args.value()?)?,
            "-v" => {}
            _ => return Err(args.unsupported()),
        }
    }
    let named = match args.operands() {
        [] if reads_input => None,
        [name] if index.is_some() || name.ends_with(b".pack") => Some(here.join(command::path(name))),
        [name] => return Err(fatal!("packfile name '{name}' does not end with '.pack'")),
        _ => return Err(misuse(USAGE)),
    };
    if completes && !reads_input {
        return Err(fatal!("the option '--fix-thin' requires '--stdin'"));
    }
    let mut checks = is_strict.then(|| Checks::configured(config, "fsck.", true)).transpose()?;
    for choice in severities.split_str(",").filter(|choice| !choice.is_empty()) {
        let (fault, severity) =
            choice.split_once_str("=").ok_or_else(|| fatal!("Missing '=': '{}'", choice.as_bstr()))?;
        checks.iter_mut().try_for_each(|checks| checks.set(fault, severity))?;
    }
    let mut check = |id, object: &_| checks.iter().try_for_each(|checks| checks.require(id, object));
    let (pack, mut contents): (PathBuf, _) = match (named, &repo) {
        (Some(pack), _) if verifies => return verify_pack::verify(&pack, None).map(|_| 0),
        (Some(pack), _) if !reads_input => {
            let scan = verify_pack::scan(&pack, if is_strict { Some(&mut check) } else { None })?;
            (pack, scan.contents())
        }
        (_, None) => return Err(fatal!("--stdin requires a git repository")),
        (named, Some(Repo { objects, .. })) => {
            let usual = objects.directory().join("pack");
            let directory = named.as_ref().and_then(|pack| pack.parent()).unwrap_or(&usual);
            let mut incoming =
                Incoming::receive(&mut io::stdin().lock(), directory, completes.then_some(objects))?;
            is_strict.then(|| incoming.visit(objects, &mut check)).transpose()?;
            let draft = incoming.complete(objects)?;
            let pack = named.unwrap_or_else(|| draft.path(&usual.join("pack"), "pack"));
            (pack.clone(), draft.rename(&pack)?)
        }
    };
    keep.as_ref().map(|why| fs::write(pack.with_extension("keep"), why)).transpose()?;
    let index = index.unwrap_or_else(|| pack.with_extension("idx"));
    contents.format = format;
    contents.save_index(&index)?;
    let label = match (reads_input, keep) {
        (false, _) => "",
        (true, None) => "pack\t",
        (true, Some(_)) => "keep\t",
    };
    say!(label, contents.checksum, "\n").map(|()| 0)
}
