//! Visiting the files of a tree in order to change them.

use std::fs::Metadata;
use std::path::Path;

use command::{Error, Result, quote};

use crate::shared::file::{self, Failed, Identity, identity};

/// Which symbolic links are followed.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Follow {
    #[default]
    Never,
    Operands,
    Always,
}

impl Follow {
    /// Whether a link this far below an operand is followed.
    pub fn applies_at(self, depth: usize) -> bool {
        self == Self::Always || (self == Self::Operands && depth == 0)
    }
}

/// Which files are named on standard output.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Report {
    #[default]
    None,
    Changed,
    All,
}

impl Report {
    pub fn includes(self, changed: bool) -> bool {
        self == Self::All || (self == Self::Changed && changed)
    }
}

#[derive(Default)]
pub struct Walk {
    pub recursive: bool,
    pub follow: Follow,
    pub preserve_root: bool,
    /// Fail without saying why.
    pub quiet: bool,
}

type Visit<'a> = &'a dyn Fn(&Path, &Metadata) -> Result<()>;

pub fn refuse_root(path: &Path, metadata: &Metadata) -> Result<()> {
    if !file::is_root(metadata) {
        return Ok(());
    }
    let alias = if file::bytes(path) == b"/" { "" } else { " (same as '/')" };
    command::warn(format_args!("it is dangerous to operate recursively on {}{alias}", quote::always(path)));
    Err(Error::new("use --no-preserve-root to override this failsafe"))
}

impl Walk {
    /// Visits each operand, and a directory before its entries. Returns the exit status.
    pub fn run(&self, operands: &[std::ffi::OsString], visit: Visit) -> u8 {
        command::each(operands, |path| self.hush(self.enter(path.as_ref(), &mut Vec::new(), visit)))
    }

    fn hush(&self, result: Result<()>) -> Result<()> {
        result.map_err(|error| if self.quiet { Error::silent(1) } else { error })
    }

    fn enter(&self, path: &Path, open: &mut Vec<Identity>, visit: Visit) -> Result<()> {
        let found = file::metadata(path, self.follow.applies_at(open.len()));
        if found.is_err() && path.is_symlink() {
            if command::program_name() == "chmod" && !path.try_exists().unwrap_or(true) {
                return Err(Error::new(format!(
                    "cannot operate on dangling symlink {}",
                    quote::always(path)
                )));
            }
            return found.map(drop).failed("cannot dereference", path);
        }
        let metadata = found.failed("cannot access", path)?;
        if !self.recursive || !metadata.is_dir() || open.contains(&identity(&metadata)) {
            return visit(path, &metadata);
        }
        if self.preserve_root {
            refuse_root(path, &metadata)?;
        }
        let own = self.hush(visit(path, &metadata)).inspect_err(Error::report);
        let names = file::entries(path).failed("cannot read directory", path)?;
        open.push(identity(&metadata));
        let status = command::each(names, |name| self.hush(self.enter(&path.join(name), open, visit)));
        open.pop();
        if own.is_ok() && status == 0 { Ok(()) } else { Err(Error::silent(1)) }
    }
}
