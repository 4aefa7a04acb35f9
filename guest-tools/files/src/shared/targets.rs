//! Where `cp`, `mv` and `install` put each source.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use command::sys::{self, Errno};
use command::{Error, OsStrExt, Result, quote};
use posix_fs::names;

use crate::shared::file::{self, Failed};

/// The options that say how the operands are to be read.
#[derive(Default)]
pub struct Targets {
    /// `-t`.
    pub directory: Option<OsString>,
    /// `-T`.
    pub never_directory: bool,
    pub strip_slashes: bool,
    /// `--parents`: a source's whole path goes under the directory.
    pub whole_paths: bool,
}

fn expect_directory(path: &OsString) -> io::Result<()> {
    if fs::metadata(path)?.is_dir() { Ok(()) } else { Err(sys::io_error(Errno::ENOTDIR)) }
}

impl Targets {
    /// Pairs each source with its target.
    pub fn pair(&self, operands: &[OsString]) -> Result<Vec<(PathBuf, PathBuf)>> {
        let (sources, directory) = match (operands, &self.directory) {
            ([], _) => return Err(Error::usage("missing file operand")),
            ([only], None) => {
                return Err(Error::usage(format!(
                    "missing destination file operand after {}",
                    quote::always(only)
                )));
            }
            (_, Some(_)) if self.never_directory => {
                return Err(Error::new(
                    "cannot combine --target-directory (-t) and --no-target-directory (-T)",
                ));
            }
            ([_, _, extra, ..], None) if self.never_directory => {
                return Err(Error::usage(format!("extra operand {}", quote::always(extra))));
            }
            ([source, target], None) if self.never_directory || expect_directory(target).is_err() => {
                if self.whole_paths {
                    return Err(Error::usage("with --parents, the destination must be a directory"));
                }
                return Ok(vec![(self.source(source), target.into())]);
            }
            (_, Some(directory)) => (
                operands,
                expect_directory(directory).failed("target directory", directory).map(|()| directory)?,
            ),
            ([sources @ .., last], None) => {
                (sources, expect_directory(last).failed("target", last).map(|()| last)?)
            }
        };
        let pair = |source: PathBuf| {
            let path = file::bytes(&source);
            let name = match names::base(path) {
                _ if self.whole_paths => &path[path.iter().take_while(|&&byte| byte == b'/').count()..],
                b".." | b"/" => b".",
                name => name,
            };
            let target = Path::new(directory).join(command::path(name));
            (source, target)
        };
        Ok(sources.iter().map(|source| pair(self.source(source))).collect())
    }

    fn source(&self, operand: &OsString) -> PathBuf {
        if self.strip_slashes {
            command::path(names::trim_slashes(operand.as_bytes())).into()
        } else {
            operand.into()
        }
    }
}
