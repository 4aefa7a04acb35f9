//! `install`.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use accounts::{Database, GROUPS, USERS};
use command::sys::{self, Errno};
use command::{Args, Error, OsStrExt, Result, quote};
use gnu_options::Options;
use posix_fs::directory;
use posix_fs::mode::{ModeChange, PERMISSIONS};

use crate::chown::Owners;
use crate::shared::copy::{Copier, Preserve};
use crate::shared::file::{self, Failed};
use crate::shared::targets::Targets;
use crate::shared::walk::{Follow, Report};

gnu_options::options! {
    enum Opt, "[OPTION]... [-T] SOURCE TARGET\n[OPTION]... SOURCE... DIRECTORY\n[OPTION]... -d DIRECTORY...",
        "Copy files and set their attributes, or create directories.";
    Backup "-b, --backup[=HOW]" "keep what is replaced: simple, numbered, existing or none";
    Compare "-C, --compare" "leave a target alone if it would not change";
    Directories "-d, --directory" "create each operand as a directory, with its parents";
    Parents "-D" "create the directories that lead to the target";
    Group "-g, --group=GROUP" "set the group";
    Mode "-m, --mode=MODE" "set the permissions, written as for chmod, rather than 755";
    Owner "-o, --owner=OWNER" "set the owner";
    Times "-p, --preserve-timestamps" "keep the times of the SOURCE";
    Strip "-s, --strip" "run strip on each copy";
    StripProgram "--strip-program=PROGRAM" "run this instead";
    Suffix "-S, --suffix=SUFFIX" "end backups with SUFFIX rather than ~";
    Directory "-t, --target-directory=DIRECTORY" "copy into DIRECTORY";
    NoDirectory "-T, --no-target-directory" "never copy into TARGET";
    Verbose "-v, --verbose" "name what is created";
    Ignored "-c" "";
}

/// Installs files.
pub fn install(args: Args) -> Result<u8> {
    let (mut parser, mut copier, mut targets) = (Opt::parser(args), Copier::default(), Targets::default());
    let (mut owners, mut mode_text) = (Owners::default(), OsString::from("755"));
    let (mut compare, mut directories, mut parents) = (false, false, false);
    let (mut strips, mut strip_program) = (false, OsString::from("strip"));
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Backup => copier.policy.backup.enable(parser.optional_value())?,
            Opt::Compare => compare = true,
            Opt::Directories => directories = true,
            Opt::Parents => parents = true,
            Opt::Group => owners.group = Some(look_up(GROUPS, "group", &parser.value())?),
            Opt::Mode => mode_text = parser.value(),
            Opt::Owner => owners.user = Some(look_up(USERS, "user", &parser.value())?),
            Opt::Times => copier.settings.preserve = Preserve { times: true, ..Preserve::default() },
            Opt::Strip => strips = true,
            Opt::StripProgram => strip_program = parser.value(),
            Opt::Suffix => copier.policy.backup.set_suffix(parser.value())?,
            Opt::Directory => targets.directory = Some(parser.value()),
            Opt::NoDirectory => targets.never_directory = true,
            Opt::Verbose => copier.settings.verbose = true,
            Opt::Ignored => {}
        }
    }
    let others = [(copier.settings.preserve.times, "--preserve-timestamps"), (strips, "--strip")];
    if let Some((_, other)) = others.iter().find(|(is_given, _)| compare && *is_given) {
        return Err(Error::usage(format!("options --compare (-C) and {other} are mutually exclusive")));
    }
    let change = ModeChange::parse(mode_text.as_bytes());
    let change = change.ok_or_else(|| Error::new(format!("invalid mode {}", quote::text(&mode_text))))?;
    let (mode, verbose, paths) =
        (change.apply(0, directories, 0), copier.settings.verbose, parser.operands());
    let announce = |path: &OsStr| match verbose {
        true => file::announce(format_args!("install: creating directory {}", quote::always(path))),
        false => Ok(()),
    };
    let create = |path: &OsStr| {
        directory::create_parents(path, announce)?;
        if directory::create(path, None, true)? { announce(path) } else { Ok(()) }
    };
    let finish = |path: &Path| {
        if owners.user.or(owners.group).is_some() {
            owners.take(path, &fs::metadata(path).failed("cannot stat", path)?, Report::None)?;
        }
        file::set_mode(path, mode).failed("cannot change permissions of", path)
    };
    // What is created on the way does not depend on the caller's umask.
    sys::fs::umask(0o022);
    if directories {
        gnu_options::expect_operands(&paths, 1, usize::MAX)?;
        return Ok(command::each(&paths, |path| create(path).and_then(|()| finish(path.as_ref()))));
    }
    match (&targets.directory, &paths[..]) {
        (Some(directory), _) if fs::metadata(directory).is_ok_and(|found| !found.is_dir()) => {
            return Err(sys::io_error(Errno::ENOTDIR)).failed("failed to access", directory);
        }
        (Some(directory), [_, ..]) if parents => create(directory)?,
        (None, [_, target]) if parents => directory::create_parents(target, announce)?,
        _ => {}
    }
    (copier.settings.follow, copier.settings.remove_targets) = (Follow::Always, true);
    Ok(command::each(targets.pair(&paths)?, |(source, target)| {
        if source.is_dir() {
            return Err(Error::new(format!("omitting directory {}", quote::always(source))));
        }
        let has_attributes = |to: Metadata| {
            to.is_file() && to.mode() & PERMISSIONS == mode && mode <= 0o777 && owners.own(&to)
        };
        if compare && fs::symlink_metadata(&target).is_ok_and(has_attributes) && are_equal(&source, &target) {
            return Ok(());
        }
        if verbose
            && !copier.policy.backup.is_enabled()
            && source.exists()
            && target.symlink_metadata().is_ok()
        {
            file::announce(format_args!("removed {}", quote::always(&target)))?;
        }
        copier.copy(&source, &target)?;
        if strips {
            strip(&strip_program, &target).inspect_err(|_| _ = fs::remove_file(&target))?;
        }
        finish(&target)
    }))
}

fn strip(program: &OsStr, path: &Path) -> Result<()> {
    let status = std::process::Command::new(program).arg(path).status().failed("cannot run", program)?;
    if status.success() { Ok(()) } else { Err(Error::new("strip process terminated abnormally")) }
}

fn look_up(database: Database, what: &str, name: &OsStr) -> Result<u32> {
    database.id(name).ok_or_else(|| Error::new(format!("invalid {what} {}", quote::always(name))))
}

fn are_equal(left: &Path, right: &Path) -> bool {
    let bytes = |path| File::open(path).map(|file| BufReader::new(file).bytes());
    let (Ok(left), Ok(right)) = (bytes(left), bytes(right)) else { return false };
    // An error on either side equals nothing on the other.
    left.map(|byte| byte.ok().ok_or(0)).eq(right.map(|byte| byte.ok().ok_or(1)))
}
