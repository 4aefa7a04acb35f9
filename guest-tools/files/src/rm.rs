//! `rm`.

use std::fs::{self, Metadata};
use std::io::{self, IsTerminal};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use command::sys::{self, Errno};
use command::{Args, Error, Result, quote};
use gnu_options::{Options, choose};
use posix_fs::names;

use crate::shared::file::{self, Failed};
use crate::shared::{deep, walk};

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...", "Remove each FILE.";
    Force "-f, --force" "never ask, and ignore files that are missing";
    AskAlways "-i" "ask about every file";
    AskOnce "-I" "ask once, before removing a tree or more than three files";
    Interactive "--interactive[=WHEN]" "ask never, once or always";
    OneFileSystem "--one-file-system" "do not go into other file systems";
    NoPreserveRoot "--no-preserve-root" "allow removing /";
    PreserveRoot "--preserve-root" "refuse to remove /, as is the default";
    Recursive "-r, -R, --recursive" "remove directories with all that they hold";
    Empty "-d, --dir" "remove empty directories";
    Verbose "-v, --verbose" "name each file that is removed";
    Terminal "---presume-input-tty" "";
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Ask {
    #[default]
    Never,
    IfProtected,
    /// Before starting, and then as [`Self::IfProtected`].
    Once,
    Always,
}

enum Emptied {
    Wholly,
    /// The user chose not to go into it, or into a directory within.
    Partly,
    AndRemoved,
}

#[derive(Default)]
pub struct Remover {
    ask: Ask,
    ignore_missing: bool,
    recursive: bool,
    empty_directories: bool,
    one_file_system: bool,
    allow_root: bool,
    verbose: bool,
}

/// Removes files.
pub fn rm(args: Args) -> Result<u8> {
    let (mut parser, mut remover) =
        (Opt::parser(args), Remover { ask: Ask::IfProtected, ..Remover::default() });
    let mut presumes_terminal = false;
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Force => (remover.ask, remover.ignore_missing) = (Ask::Never, true),
            Opt::AskAlways => (remover.ask, remover.ignore_missing) = (Ask::Always, false),
            Opt::AskOnce => (remover.ask, remover.ignore_missing) = (Ask::Once, false),
            Opt::Interactive => {
                use Ask::{Always, Never, Once};
                let choices = [
                    ("never", Never),
                    ("no", Never),
                    ("none", Never),
                    ("once", Once),
                    ("always", Always),
                    ("yes", Always),
                ];
                remover.ask = parser
                    .optional_value()
                    .map_or(Ok(Always), |when| choose("--interactive", &when, &choices))?;
            }
            Opt::OneFileSystem => remover.one_file_system = true,
            Opt::NoPreserveRoot | Opt::PreserveRoot => remover.allow_root = option == Opt::NoPreserveRoot,
            Opt::Recursive => remover.recursive = true,
            Opt::Empty => remover.empty_directories = true,
            Opt::Verbose => remover.verbose = true,
            Opt::Terminal => presumes_terminal = true,
        }
    }
    let paths = parser.operands();
    gnu_options::expect_operands(&paths, usize::from(!remover.ignore_missing), usize::MAX)?;
    if remover.ask == Ask::Once && (remover.recursive || paths.len() > 3) {
        let (plural, how) =
            (if paths.len() == 1 { "" } else { "s" }, if remover.recursive { " recursively" } else { "" });
        if !file::confirm(format_args!("remove {} argument{plural}{how}", paths.len())) {
            return Ok(0);
        }
    }
    if matches!(remover.ask, Ask::IfProtected | Ask::Once) && !presumes_terminal && !io::stdin().is_terminal()
    {
        remover.ask = Ask::Never;
    }
    Ok(command::each(&paths, |path| {
        let path = file::bytes(path.as_ref());
        let with_one_slash = &path[..path.len().min(names::trim_slashes(path).len() + 1)];
        remover.remove(command::path(with_one_slash), None).map(drop)
    }))
}

impl Remover {
    /// Removes whole trees and asks nothing.
    pub fn of_trees() -> Self {
        Self { recursive: true, ..Self::default() }
    }

    /// Removes an operand, or an entry of a directory on `device`. Returns false if the user chose not to
    /// go into some directory.
    pub fn remove(&self, path: &Path, device: Option<u64>) -> Result<bool> {
        let metadata = match fs::symlink_metadata(path) {
            Err(error)
                if self.ignore_missing
                    && (file::is(&error, Errno::ENOENT) || file::is(&error, Errno::ENOTDIR)) =>
            {
                return Ok(true);
            }
            found => found.failed("cannot remove", path)?,
        };
        if metadata.is_dir() && !self.recursive && !self.empty_directories {
            return Err(sys::io_error(Errno::EISDIR)).failed("cannot remove", path);
        }
        if metadata.is_dir() && self.recursive {
            match self.empty_out(path, &metadata, device)? {
                Emptied::Wholly => {}
                Emptied::Partly => return Ok(false),
                Emptied::AndRemoved => return Ok(true),
            }
        }
        if !self.confirm("remove", path, &metadata) {
            return Ok(true);
        }
        let removed = if metadata.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) };
        removed.failed("cannot remove", path)?;
        if self.verbose {
            let kind = if metadata.is_dir() { "directory " } else { "" };
            file::announce(format_args!("removed {kind}{}", quote::always(path)))?;
        }
        Ok(true)
    }

    fn empty_out(&self, path: &Path, metadata: &Metadata, device: Option<u64>) -> Result<Emptied> {
        /// Below this, any entry's path is short enough for the kernel.
        const DEEP: usize = sys::abi::fs::PATH_MAX - sys::abi::fs::NAME_MAX - 2;
        let refusal = |why: &str| Err(Error::new(why.replace("{}", &quote::always(path))));
        match device {
            None if matches!(names::base(file::bytes(path)), b"." | b"..") => {
                return refusal("refusing to remove '.' or '..' directory: skipping {}");
            }
            None if !self.allow_root => walk::refuse_root(path, metadata)?,
            Some(device) if self.one_file_system && device != metadata.dev() => {
                return refusal("skipping {}, since it's on a different device");
            }
            _ => {}
        }
        let names = match file::entries(path) {
            // It may be empty, and then it can go all the same.
            Err(error)
                if file::is(&error, Errno::EACCES)
                    && self.ask == Ask::Never
                    && fs::remove_dir(path).is_ok() =>
            {
                return Ok(Emptied::AndRemoved);
            }
            listed => listed.failed("cannot remove", path)?,
        };
        if !names.is_empty() && !self.confirm("descend into", path, metadata) {
            return Ok(Emptied::Partly);
        }
        let is_deep =
            file::bytes(path).len() > DEEP || (!self.verbose && path.iter().count() > 2 * deep::LIFT);
        if is_deep && self.ask != Ask::Always && !self.one_file_system {
            return deep::remove(path).failed("cannot remove", path).map(|()| Emptied::AndRemoved);
        }
        let mut emptied = true;
        let remove = |name| self.remove(&path.join(name), Some(metadata.dev())).map(|gone| emptied &= gone);
        match (command::each(names, remove), emptied) {
            (0, true) => Ok(Emptied::Wholly),
            (0, false) => Ok(Emptied::Partly),
            _ => Err(Error::silent(1)),
        }
    }

    fn confirm(&self, action: &str, path: &Path, metadata: &Metadata) -> bool {
        let is_protected = self.ask != Ask::Never && !metadata.is_symlink() && !file::is_writable(path);
        let state = if is_protected { "write-protected " } else { "" };
        (self.ask != Ask::Always && !is_protected)
            || file::confirm(format_args!(
                "{action} {state}{} {}",
                file::kind(metadata).0,
                quote::always(path)
            ))
    }
}
