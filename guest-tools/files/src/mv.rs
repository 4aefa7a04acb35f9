//! `mv`.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use command::sys::{self, Errno};
use command::{Args, Context, Error, Result, quote};
use gnu_options::Options;
use posix_fs::names;

use crate::rm::Remover;
use crate::shared::backup;
use crate::shared::copy::{Copier, Named, Overwrite, Policy, Preserve};
use crate::shared::file::{self, Failed};
use crate::shared::targets::Targets;

gnu_options::options! {
    enum Opt,
        "[OPTION]... [-T] SOURCE TARGET\n[OPTION]... SOURCE... DIRECTORY\n\
         [OPTION]... -t DIRECTORY SOURCE...",
        "Rename SOURCE to TARGET, or move each SOURCE into DIRECTORY.";
    Backup "-b, --backup[=HOW]" "keep what is replaced: simple, numbered, existing or none";
    Force "-f, --force" "never ask";
    Interactive "-i, --interactive" "ask before replacing a file";
    NoClobber "-n, --no-clobber" "replace nothing";
    StripSlashes "--strip-trailing-slashes" "ignore slashes at the end of a SOURCE";
    Suffix "-S, --suffix=SUFFIX" "end backups with SUFFIX rather than ~";
    Directory "-t, --target-directory=DIRECTORY" "move into DIRECTORY";
    NoDirectory "-T, --no-target-directory" "never move into TARGET";
    Update "-u, --update" "replace only older files";
    Verbose "-v, --verbose" "name each move";
}

/// Moves files.
pub fn mv(args: Args) -> Result<u8> {
    let (mut parser, mut targets, mut verbose) = (Opt::parser(args), Targets::default(), false);
    let mut policy = Policy { overwrite: Overwrite::AskIfProtected, ..Policy::default() };
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Backup => policy.backup.enable(parser.optional_value())?,
            Opt::Force => policy.overwrite = Overwrite::Always,
            Opt::Interactive => policy.overwrite = Overwrite::Ask,
            Opt::NoClobber => policy.overwrite = Overwrite::Never,
            Opt::StripSlashes => targets.strip_slashes = true,
            Opt::Suffix => policy.backup.set_suffix(parser.value())?,
            Opt::Directory => targets.directory = Some(parser.value()),
            Opt::NoDirectory => targets.never_directory = true,
            Opt::Update => policy.only_older = true,
            Opt::Verbose => verbose = true,
        }
    }
    policy.check()?;
    // One copier serves all operands, so that hard links between them survive.
    let mut copier = Copier::default();
    (copier.settings.recursive, copier.settings.preserve) = (true, Preserve::ALL);
    (copier.settings.remove_targets, copier.settings.verbose) = (true, verbose);
    Ok(command::each(targets.pair(&parser.operands())?, |(source, target)| {
        let from = fs::symlink_metadata(&source).failed("cannot stat", &source)?;
        if from.is_dir() && policy.is_repeated(&source, None) {
            return Ok(());
        }
        let backup = match fs::symlink_metadata(&target) {
            Ok(to) => {
                let (source, target) = (Named(&source, &from), Named(&target, &to));
                policy.refuse_same(source, target, false)?;
                if !policy.wants(&from, target) {
                    return Ok(());
                }
                policy.prepare(source, target)?
            }
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error).failed("cannot stat", &target),
        };
        let was_renamed = relocate(Named(&source, &from), &target, &mut copier)
            .inspect_err(|_| backup::undo(&target, backup.as_deref()))?;
        if verbose && was_renamed {
            file::announce(format_args!(
                "renamed {}",
                backup::describe(&source, &target, backup.as_deref())
            ))?;
        }
        policy.written.insert(target);
        Ok(())
    }))
}

/// Returns whether a rename was enough.
fn relocate(Named(source, from): Named, target: &Path, copier: &mut Copier) -> Result<bool> {
    let Err(error) = fs::rename(source, target) else { return Ok(true) };
    let (shown_source, shown_target) = (quote::always(source), quote::always(target));
    if file::is(&error, Errno::EINVAL) {
        return Err(Error::new(format!(
            "cannot move {shown_source} to a subdirectory of itself, {shown_target}"
        )));
    } else if !file::is(&error, Errno::EXDEV) {
        return Err(error).context(|| format!("cannot move {shown_source} to {shown_target}"));
    }
    // Only an empty directory is removed ahead. A file stays until its replacement is whole.
    let is_stuck = || {
        target.symlink_metadata().is_ok()
            && !file::is_writable(command::path(names::parent(file::bytes(target))))
    };
    let cleared = match from.is_dir() {
        true => fs::remove_dir(target),
        false if is_stuck() => Err(sys::io_error(Errno::EACCES)),
        false => Ok(()),
    };
    match cleared {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        removed => removed.context(|| {
            format!("inter-device move failed: {shown_source} to {shown_target}; unable to remove target")
        })?,
    }
    copier.copy(source, target)?;
    Remover::of_trees().remove(source, None).map(|_| false)
}
