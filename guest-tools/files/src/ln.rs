//! `ln`.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use command::{Args, Context, Error, Result, quote};
use gnu_options::Options;
use posix_fs::backup::Backup;
use posix_fs::{draft, names};

use crate::shared::backup;
use crate::shared::copy::{Overwrite, is_same_entry};
use crate::shared::file::{self, Failed};
use crate::shared::resolve::{self, Existing};
use crate::shared::targets::Targets;

gnu_options::options! {
    enum Opt, "[OPTION]... [-T] FILE NAME\n[OPTION]... FILE... [DIRECTORY]\n[OPTION]... -t DIRECTORY FILE...",
        "Make NAME a link to FILE, or put a link to each FILE into DIRECTORY, by default the current one.";
    Backup "-b, --backup[=HOW]" "keep what is replaced: simple, numbered, existing or none";
    Force "-f, --force" "replace a NAME that exists";
    Interactive "-i, --interactive" "ask before replacing it";
    Logical "-L, --logical" "make a hard link to what a symbolic link leads to";
    NoDereference "-n, --no-dereference" "never take a symbolic link as the DIRECTORY";
    Physical "-P, --physical" "make a hard link to a symbolic link itself, as is the default";
    Relative "-r, --relative" "write the way from the link to FILE";
    Symbolic "-s, --symbolic" "make symbolic links rather than hard ones";
    Suffix "-S, --suffix=SUFFIX" "end backups with SUFFIX rather than ~";
    Directory "-t, --target-directory=DIRECTORY" "put the links into DIRECTORY";
    NoDirectory "-T, --no-target-directory" "never take NAME as a DIRECTORY";
    Verbose "-v, --verbose" "name each link";
}

#[derive(Default)]
struct Linker {
    overwrite: Option<Overwrite>,
    backup: Backup,
    symbolic: bool,
    relative: bool,
    follow: bool,
    verbose: bool,
    created: HashSet<PathBuf>,
}

/// Makes links.
pub fn ln(args: Args) -> Result<u8> {
    let (mut parser, mut linker, mut targets) = (Opt::parser(args), Linker::default(), Targets::default());
    let mut no_dereference = false;
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Backup => linker.backup.enable(parser.optional_value())?,
            Opt::Force => linker.overwrite = Some(Overwrite::Always),
            Opt::Interactive => linker.overwrite = Some(Overwrite::Ask),
            Opt::Logical | Opt::Physical => linker.follow = option == Opt::Logical,
            Opt::NoDereference => no_dereference = true,
            Opt::Relative => linker.relative = true,
            Opt::Symbolic => linker.symbolic = true,
            Opt::Suffix => linker.backup.set_suffix(parser.value())?,
            Opt::Directory => targets.directory = Some(parser.value()),
            Opt::NoDirectory => targets.never_directory = true,
            Opt::Verbose => linker.verbose = true,
        }
    }
    if linker.relative && !linker.symbolic {
        return Err(Error::new("cannot do --relative without --symbolic"));
    }
    let paths = parser.operands();
    match (&paths[..], &targets.directory) {
        ([_], None) if !targets.never_directory => targets.directory = Some(".".into()),
        ([_, name], None) => targets.never_directory |= no_dereference && Path::new(name).is_symlink(),
        _ => {}
    }
    Ok(command::each(targets.pair(&paths)?, |(source, name)| linker.link(source, name)))
}

impl Linker {
    fn link(&mut self, mut source: PathBuf, name: PathBuf) -> Result<()> {
        if !self.symbolic
            && file::metadata(&source, self.follow).failed("failed to access", &source)?.is_dir()
        {
            return Err(Error::new(format!(
                "{}: hard link not allowed for directory",
                quote::if_needed(source)
            )));
        }
        if self.relative {
            let absolute = |path: &Path| resolve::absolute(path, Existing::None, true).on(path);
            source = resolve::relative(
                &absolute(&source)?,
                &absolute(command::path(names::parent(file::bytes(&name))))?,
            );
        }
        let (shown_source, shown_name) = (quote::always(&source), quote::always(&name));
        let replaces = self.overwrite.is_some() || self.backup.is_enabled();
        let (mut backup, mut is_in_the_way) = (None, false);
        if replaces && let Ok(old) = fs::symlink_metadata(&name) {
            if old.is_dir() {
                return Err(Error::new(format!("{}: cannot overwrite directory", quote::if_needed(name))));
            } else if self.created.contains(&name) {
                return Err(Error::new(format!(
                    "will not overwrite just-created {shown_name} with {shown_source}"
                )));
            } else if source.exists() && is_same_entry(&source, &name) && !(self.symbolic && old.is_symlink())
            {
                return Err(Error::new(format!("{shown_source} and {shown_name} are the same file")));
            } else if self.overwrite == Some(Overwrite::Ask)
                && !file::confirm(format_args!("replace {shown_name}"))
            {
                return Ok(());
            }
            backup = self.backup.name(&name);
            backup.as_ref().map_or(Ok(()), |backup| backup::make(&name, backup))?;
            is_in_the_way = backup.is_none();
        }
        let (kind, arrow) = if self.symbolic { ("symbolic", "->") } else { ("hard", "=>") };
        let create = |name: &Path| self.create(&source, name);
        let made = if is_in_the_way { draft::replace(&name, create) } else { create(&name) };
        let made = made.inspect_err(|_| backup::undo(&name, backup.as_deref()));
        let names_both =
            made.as_ref().is_err_and(|error| !self.symbolic && error.kind() != ErrorKind::AlreadyExists);
        let other = if names_both { format!(" {arrow} {shown_source}") } else { String::new() };
        made.context(|| format!("failed to create {kind} link {shown_name}{other}"))?;
        self.created.insert(name);
        let backup = backup.map(|backup| format!("{} ~ ", quote::always(backup))).unwrap_or_default();
        if self.verbose {
            file::announce(format_args!("{backup}{shown_name} {arrow} {shown_source}"))
        } else {
            Ok(())
        }
    }

    fn create(&self, source: &Path, name: &Path) -> io::Result<()> {
        match (self.symbolic, self.follow) {
            (true, _) => symlink(source, name),
            (false, true) => fs::hard_link(fs::canonicalize(source)?, name),
            (false, false) => fs::hard_link(source, name),
        }
    }
}
