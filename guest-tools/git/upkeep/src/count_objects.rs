//! `git count-objects`.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use git_repo::{Args, Objects, Result, paths, report};
use git_shared::{misuse, say};

/// Its help.
pub const USAGE: &str = "\
Count the loose objects, and the room that they take

usage: git count-objects [-v] [-H | --human-readable]

Also: --verbose
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut is_verbose, mut is_for_people) = (false, false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-v" | "--verbose" => is_verbose = true,
            "-H" | "--human-readable" => is_for_people = true,
            _ => return Err(args.unsupported()),
        }
    }
    if !args.operands().is_empty() {
        return Err(misuse(USAGE));
    }
    let repo = &crate::open()?;
    let amount = |bytes: u64| if is_for_people { with_unit(bytes) } else { (bytes / 1024).to_string() };
    let length = |path: &Path| path.metadata().map_or(0, |found| found.len());
    let loose = Objects::loose_in(repo.objects.directory());
    let room =
        amount(loose.iter().map(|(_, path)| path.metadata().map_or(0, |found| found.blocks() * 512)).sum());
    if !is_verbose {
        return say!(loose.len(), " objects, ", room, if is_for_people { "\n" } else { " kilobytes\n" })
            .map(|()| 0);
    }
    let (packs, garbage) = (crate::own_packs(repo)?, garbage(repo.objects.directory()));
    for (path, why) in &garbage {
        let path = repo.work_tree.as_ref().and_then(|top| path.strip_prefix(top).ok()).unwrap_or(path);
        report::warning(format_args!("{why}: {}", path.display()));
    }
    let figures = [
        ("count", loose.len().to_string()),
        ("size", room),
        ("in-pack", packs.iter().map(|pack| u64::from(pack.count())).sum::<u64>().to_string()),
        ("packs", packs.len().to_string()),
        (
            "size-pack",
            amount(packs.iter().map(|pack| pack.size() + length(&pack.path().with_extension("idx"))).sum()),
        ),
        (
            "prune-packable",
            loose
                .iter()
                .filter(|(id, _)| matches!(repo.objects.locate(*id), Ok(Some(_))))
                .count()
                .to_string(),
        ),
        ("garbage", garbage.len().to_string()),
        ("size-garbage", amount(garbage.iter().map(|(path, _)| length(path)).sum())),
    ];
    figures.iter().try_for_each(|(name, figure)| say!(name, ": ", figure, "\n"))?;
    repo.objects
        .alternates()
        .iter()
        .try_for_each(|path| say!("alternate: ", repo.quote(paths::bytes(path)), "\n"))
        .map(|()| 0)
}

/// `bytes` in the largest unit that suits them.
pub fn with_unit(bytes: u64) -> String {
    match [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|(shift, _)| bytes > 1 << shift) {
        Some((shift, unit)) => format!("{:.2} {unit}", bytes as f64 / f64::from(1 << shift)),
        None => format!("{bytes} {}", if bytes == 1 { "byte" } else { "bytes" }),
    }
}

/// The files among the objects that are neither one nor part of a pack, and why.
fn garbage(objects: &Path) -> Vec<(PathBuf, &'static str)> {
    let names =
        |path: &Path| command::list_directory(path).unwrap_or_default().into_iter().map(|(name, _)| name);
    let is_hex = |name: &std::ffi::OsStr, length| {
        name.len() == length && name.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit)
    };
    let mut found = Vec::new();
    for folder in names(objects).filter(|name| is_hex(name, 2)).map(|name| objects.join(name)) {
        found.extend(
            names(&folder).filter(|name| !is_hex(name, 38)).map(|name| (folder.join(name), "garbage found")),
        );
    }
    for name in
        names(&objects.join("pack")).filter(|name| !name.as_encoded_bytes().starts_with(b"multi-pack-index"))
    {
        let path = objects.join("pack").join(name);
        let known = ["idx", "pack", "rev", "keep", "bitmap", "promisor", "mtimes"];
        let why = match ["pack", "idx"].map(|extension| path.with_extension(extension).exists()) {
            _ if !path.extension().is_some_and(|it| known.iter().any(|known| it == *known)) => {
                "garbage found"
            }
            [true, true] => continue,
            [true, false] => "no corresponding .idx",
            [false, true] => "no corresponding .pack",
            [false, false] => "no corresponding .idx or .pack",
        };
        found.push((path, why));
    }
    found.sort();
    found
}
