//! `cp`.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, Metadata};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use command::{Args, Error, OsStrExt, Result, quote};
use gnu_options::{Options, choose};
use posix_fs::{mode, names};

use crate::shared::copy::{Copier, Method, Overwrite, Preserve, Sparse, is_same_entry};
use crate::shared::file::{self, Failed};
use crate::shared::targets::Targets;
use crate::shared::walk::Follow;

gnu_options::options! {
    enum Opt,
        "[OPTION]... [-T] SOURCE TARGET\n[OPTION]... SOURCE... DIRECTORY\n\
         [OPTION]... -t DIRECTORY SOURCE...",
        "Copy SOURCE to TARGET, or each SOURCE into DIRECTORY.\n\n\
         ATTRIBUTES is a comma-separated list of mode, ownership, timestamps, links and all.";
    Archive "-a, --archive" "the same as -dR --preserve=all";
    AttributesOnly "--attributes-only" "copy no data";
    Backup "-b, --backup[=HOW]" "keep what is replaced: simple, numbered, existing or none";
    Contents "--copy-contents" "read from pipes and devices even when recursive";
    KeepLinks "-d" "the same as -P --preserve=links";
    Force "-f, --force" "remove a target that cannot be opened";
    Interactive "-i, --interactive" "ask before replacing a file";
    FollowOperands "-H" "follow the symbolic links among the SOURCEs only";
    Link "-l, --link" "make hard links instead";
    FollowAll "-L, --dereference" "follow all symbolic links";
    NoClobber "-n, --no-clobber" "replace nothing";
    FollowNone "-P, --no-dereference" "copy symbolic links as links";
    Preserve "-p, --preserve[=ATTRIBUTES]" "keep these; by default mode, ownership and timestamps";
    NoPreserve "--no-preserve=ATTRIBUTES" "do not keep these";
    Parents "--parents" "recreate each SOURCE's whole path under DIRECTORY";
    Recursive "-r, -R, --recursive" "copy directories with all that they hold";
    Reflink "--reflink[=WHEN]" "auto or never; files cannot share their data";
    RemoveDestination "--remove-destination" "remove each target before copying";
    Sparse "--sparse=WHEN" "store zeros as holes: auto, always or never";
    StripSlashes "--strip-trailing-slashes" "ignore slashes at the end of a SOURCE";
    Symbolic "-s, --symbolic-link" "make symbolic links instead";
    Suffix "-S, --suffix=SUFFIX" "end backups with SUFFIX rather than ~";
    Directory "-t, --target-directory=DIRECTORY" "copy into DIRECTORY";
    NoDirectory "-T, --no-target-directory" "never copy into TARGET";
    Update "-u, --update" "replace only older files";
    Verbose "-v, --verbose" "name each copy";
    OneFileSystem "-x, --one-file-system" "do not go into other file systems";
}

/// Copies files.
pub fn cp(args: Args) -> Result<u8> {
    let (mut parser, mut copier, mut targets) = (Opt::parser(args), Copier::default(), Targets::default());
    let (settings, policy, mut follow) = (&mut copier.settings, &mut copier.policy, None);
    let mut must_clone = false;
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Archive => {
                (settings.recursive, settings.preserve, follow) = (true, Preserve::ALL, Some(Follow::Never))
            }
            Opt::AttributesOnly => settings.method = Method::AttributesOnly,
            Opt::Backup => policy.backup.enable(parser.optional_value())?,
            Opt::Contents => settings.special_contents = true,
            Opt::KeepLinks => (settings.preserve.links, follow) = (true, Some(Follow::Never)),
            Opt::Force => settings.force = true,
            Opt::Interactive => policy.overwrite = Overwrite::Ask,
            Opt::FollowOperands => follow = Some(Follow::Operands),
            Opt::Link => settings.method = Method::HardLink,
            Opt::FollowAll => follow = Some(Follow::Always),
            Opt::NoClobber => policy.overwrite = Overwrite::Never,
            Opt::FollowNone => follow = Some(Follow::Never),
            Opt::Preserve | Opt::NoPreserve => {
                let list = parser.optional_value().unwrap_or_else(|| "mode,ownership,timestamps".into());
                set_attributes(&mut settings.preserve, &list, option == Opt::Preserve)?;
            }
            Opt::Parents => targets.whole_paths = true,
            Opt::Recursive => settings.recursive = true,
            Opt::Reflink => {
                let when = parser.optional_value().unwrap_or_else(|| "always".into());
                must_clone = choose("--reflink", &when, &WHEN)? == Sparse::Always;
            }
            Opt::RemoveDestination => settings.remove_targets = true,
            Opt::Sparse => copier.copy_buffer.sparse = choose("--sparse", &parser.value(), &WHEN)?,
            Opt::StripSlashes => targets.strip_slashes = true,
            Opt::Symbolic => settings.method = Method::SymbolicLink,
            Opt::Suffix => policy.backup.set_suffix(parser.value())?,
            Opt::Directory => targets.directory = Some(parser.value()),
            Opt::NoDirectory => targets.never_directory = true,
            Opt::Update => policy.only_older = true,
            Opt::Verbose => settings.verbose = true,
            Opt::OneFileSystem => settings.one_file_system = true,
        }
    }
    policy.check()?;
    if must_clone && settings.method == Method::Copy {
        return Err(Error::new("failed to clone: Operation not supported"));
    }
    let copies_links = settings.recursive && settings.method != Method::HardLink;
    settings.follow = follow.unwrap_or(if copies_links { Follow::Never } else { Follow::Always });
    Ok(command::each(targets.pair(&parser.operands())?, |(source, mut target)| {
        // With `--parents`, another spelling is another target.
        let spelling = targets.whole_paths.then(|| source.clone());
        if copier.policy.is_repeated(&source, spelling) {
            return Ok(());
        }
        // Forcing a copy onto itself is how one asks for a backup alone.
        if copier.settings.force
            && source.is_file()
            && is_same_entry(&source, &target)
            && let Some(backup) = std::mem::take(&mut copier.policy.backup).name(&target)
        {
            target = backup;
        }
        let parents =
            if targets.whole_paths { create_parents(&source, &target, &copier)? } else { Vec::new() };
        let copied = copier.copy(&source, &target);
        for Parent { model, path, is_new } in parents.iter().rev() {
            if *is_new {
                let mode = copier.initial_mode(model) & !mode::umask();
                file::set_mode(path, mode).failed("setting permissions for", path)?;
            }
            copier.preserve(model, path)?;
        }
        copied.map(|()| _ = copier.policy.written.insert(target))
    }))
}

const WHEN: [(&str, Sparse); 3] =
    [("auto", Sparse::Auto), ("always", Sparse::Always), ("never", Sparse::Never)];

fn set_attributes(preserve: &mut Preserve, list: &OsStr, keep: bool) -> Result<()> {
    // Files have no contexts or extended attributes to keep.
    let choices =
        ["mode", "timestamps", "ownership", "links", "context", "xattr", "all"].map(|name| (name, name));
    for name in list.as_bytes().split(|&byte| byte == b',') {
        let name =
            choose(if keep { "--preserve" } else { "--no-preserve" }, OsStr::from_bytes(name), &choices)?;
        let flags = [
            ("timestamps", &mut preserve.times),
            ("ownership", &mut preserve.owner),
            ("links", &mut preserve.links),
        ];
        flags.into_iter().filter(|(own, _)| [own, "all"].contains(&name)).for_each(|(_, flag)| *flag = keep);
        if matches!(name, "mode" | "all") {
            preserve.mode = Some(keep);
        }
    }
    Ok(())
}

/// A directory on the way to a target of `--parents`.
struct Parent {
    model: Metadata,
    path: PathBuf,
    is_new: bool,
}

/// Creates the directories of `source` that `target` lacks, at first for their owner alone, and returns all of them.
fn create_parents(source: &Path, target: &Path, copier: &Copier) -> Result<Vec<Parent>> {
    let [sources, targets] = [source, target]
        .map(|path| names::ancestors(file::bytes(path)).map(command::path).collect::<Vec<_>>());
    let mut parents = Vec::new();
    for (&source, &target) in sources.iter().zip(&targets[targets.len().saturating_sub(sources.len())..]) {
        let from = fs::metadata(source).failed("failed to get attributes of", source)?;
        if !from.is_dir() {
            return Err(Error::new(format!("{} exists but is not a directory", quote::always(source))));
        }
        let is_new = !target.is_dir();
        if is_new {
            DirBuilder::new().mode(0o700).create(target).failed("cannot make directory", target)?;
            if copier.settings.verbose {
                file::announce(format_args!("{} -> {}", source.display(), target.display()))?;
            }
        }
        // A `.` or `..` in the source leads to a directory that is no copy of it.
        if !matches!(names::base(file::bytes(source)), b"." | b"..") {
            parents.push(Parent { model: from, path: target.into(), is_new });
        }
    }
    Ok(parents)
}
