//! Questions about a file.

use std::cmp::Ordering;
use std::ffi::{CString, c_char, c_int};
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;

use accounts::{GROUPS, USERS};
use command::{Context, Result, path};
use jiff::Timestamp;
use posix_fs::mode::PERMISSIONS;
use posix_regex::Regex;

use super::entry::{self, Entry};
use super::quoted;
use super::time::{DAY, Field};

unsafe extern "C" {
    fn access(path: *const c_char, mode: c_int) -> c_int;
}

/// The text that a glob is matched against.
#[derive(Clone, Copy)]
pub enum Subject {
    Name,
    Path,
    LinkTarget,
}

pub enum Test {
    Constant(bool),
    Glob(Subject, Vec<u8>, posix_glob::Flags),
    Regex(Box<Regex>),
    /// `-type` and, with links followed the other way, `-xtype`.
    Type {
        letters: String,
        other_way: bool,
    },
    Empty,
    /// A quantity, counted in `unit`s and rounded up, compares with `value` in this way.
    Count {
        of: fn(&Metadata) -> u64,
        unit: u64,
        order: Ordering,
        value: u64,
    },
    SameFile {
        device: u64,
        inode: u64,
    },
    /// The permissions equal these, or with `-` include them all, or with `/` any. Directories have the second.
    Permissions {
        prefix: Option<u8>,
        bits: [u32; 2],
    },
    /// A mode of `access(2)`.
    Access(c_int),
    NoUser,
    NoGroup,
    Newer(Field, Timestamp),
    /// The seconds from the time to `now` are more than the first and at most the second.
    Age {
        field: Field,
        now: Timestamp,
        range: (f64, f64),
    },
    /// The days from the last change to the last access.
    Used(Ordering, f64),
}

impl Test {
    pub fn holds(&self, entry: &Entry) -> Result<bool> {
        Ok(match *self {
            Self::Constant(value) => value,
            Self::Glob(subject, ref pattern, flags) => match subject {
                Subject::Name => posix_glob::fnmatch(pattern, posix_fs::names::base(&entry.path), flags),
                Subject::Path => posix_glob::fnmatch(pattern, &entry.path, flags),
                Subject::LinkTarget => {
                    entry.link_target()?.is_some_and(|target| posix_glob::fnmatch(pattern, &target, flags))
                }
            },
            Self::Regex(ref regex) => regex.is_match(&entry.path),
            Self::Type { ref letters, other_way: false } => letters.contains(entry.kind()?),
            Self::Type { ref letters, .. } => {
                letters.contains(entry::letter(entry::stat(&entry.path, !entry.follow)?.file_type()))
            }
            Self::Empty => match entry.kind()? {
                'd' => fs::read_dir(path(&entry.path)).context(|| quoted(&entry.path))?.next().is_none(),
                kind => kind == 'f' && entry.metadata()?.len() == 0,
            },
            Self::Count { of, unit, order, value } => {
                of(entry.metadata()?).div_ceil(unit).cmp(&value) == order
            }
            Self::SameFile { device, inode } => {
                entry.metadata().map(|own| (own.dev(), own.ino()))? == (device, inode)
            }
            Self::Permissions { prefix, bits } => {
                let (mode, bits) =
                    (entry.metadata()?.mode() & PERMISSIONS, bits[usize::from(entry.kind()? == 'd')]);
                match prefix {
                    Some(b'-') => mode & bits == bits,
                    Some(_) => mode & bits != 0 || bits == 0,
                    None => mode == bits,
                }
            }
            Self::Access(mode) => CString::new(&entry.path[..]).is_ok_and(|name| {
                // SAFETY: the pointer is to a live C string.
                unsafe { access(name.as_ptr(), mode) == 0 }
            }),
            Self::NoUser => USERS.name(entry.metadata()?.uid()).is_none(),
            Self::NoGroup => GROUPS.name(entry.metadata()?.gid()).is_none(),
            Self::Newer(field, reference) => field.of(entry.metadata()?) > reference,
            Self::Age { field, now, range: (above, at_most) } => {
                let age = now.duration_since(field.of(entry.metadata()?)).as_secs_f64();
                above < age && age <= at_most
            }
            Self::Used(order, days) => {
                let metadata = entry.metadata()?;
                let seconds =
                    Field::Accessed.of(metadata).duration_since(Field::Changed.of(metadata)).as_secs_f64();
                seconds >= 0.0
                    && (seconds / DAY).ceil().max(1.0).total_cmp(&days) == order
                    && (order.is_le() || seconds > 0.0)
            }
        })
    }
}
