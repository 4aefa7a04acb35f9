//! `git diff --no-index`: compares two files or folders that need not be in a repository.

use std::collections::BTreeSet;
use std::fs;

use std::os::unix::fs::MetadataExt;

use command::OsStrExt;
use git_diff::{Change, Differ, Version};
use git_repo::{BString, Context, Error, Mode, Result, paths};

const NOTHING: &[u8] = b"/dev/null";

pub fn run(differ: &Differ, operands: &[BString]) -> Result<u8> {
    let [old, new] = operands else {
        return Err(Error::plain("usage: git diff --no-index [<options>] <path> <path>", 129));
    };
    // A file is compared with the file of that name in a folder.
    let within = |folder: &[u8], file: &[u8]| paths::join(folder, paths::split(file).1);
    let mut pending = vec![match [old, new].map(|path| command::path(path).is_dir()) {
        [true, false] => [within(old, new), new.clone()],
        [false, true] => [old.clone(), within(new, old)],
        _ => [old.clone(), new.clone()],
    }];
    let (mut changes, mut is_operand) = (Vec::new(), true);
    while let Some(pair) = pending.pop() {
        let modes = [mode(&pair[0], is_operand)?, mode(&pair[1], is_operand)?];
        is_operand = false;
        let [old, new] = [0, 1].map(|side| {
            if modes[side] == Mode::TREE {
                Ok(Version::absent(NOTHING))
            } else {
                read(&pair[side], modes[side])
            }
        });
        changes.extend(Change::between(old?, new?));
        let [old, new] = [0, 1]
            .map(|side| if modes[side] == Mode::TREE { names(&pair[side]) } else { Ok(BTreeSet::new()) });
        let listings = [old?, new?];
        for name in Vec::from_iter(listings[0].union(&listings[1])).into_iter().rev() {
            pending.push([0, 1].map(|side| {
                if listings[side].contains(name) { paths::join(&pair[side], name) } else { NOTHING.into() }
            }));
        }
    }
    Ok(differ.print(&differ.refine(changes)?)?.status())
}

/// A pipe that is named on the command line, as by `<(...)`, is read like a file.
fn mode(path: &BString, is_operand: bool) -> Result<Mode> {
    let file = command::path(path);
    let is_stream = || fs::metadata(file).is_ok_and(|found| !found.is_file() && !found.is_dir());
    Ok(match &path[..] {
        NOTHING => Mode::NONE,
        _ if is_operand && (path == "-" || is_stream()) => Mode::FILE,
        _ => Mode::canonical(
            fs::symlink_metadata(file)
                .map_err(|_| Error::failure(format_args!("Could not access '{path}'")))?
                .mode(),
        ),
    })
}

fn read(path: &BString, mode: Mode) -> Result<Version> {
    let file = command::path(path);
    let content = match mode {
        Mode::NONE | Mode::SUBMODULE => return Ok(Version::absent(path)),
        Mode::LINK => fs::read_link(file).map(|target| paths::bytes(&target).to_vec()),
        _ if path == "-" => crate::shared::paths::read_stdin(),
        _ => fs::read(file),
    };
    Version::in_memory(path, mode, content.context(|| format!("cannot read '{path}'"))?)
}

fn names(folder: &BString) -> Result<BTreeSet<BString>> {
    let entries = command::list_directory(command::path(folder))
        .context(|| format!("Could not open directory {folder}"))?;
    Ok(entries.iter().map(|(name, _)| name.as_bytes().into()).collect())
}
