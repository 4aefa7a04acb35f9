//! Between files and lines.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use posix_fs::draft::Draft;

pub const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// What a file has besides the text of its lines. It is put back when the file is saved.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Layout {
    /// Whether every line ends with CRLF. If only some do, their CRs are text.
    pub has_returns: bool,
    pub has_byte_order_mark: bool,
    pub lacks_final_newline: bool,
}

pub fn split_lines(text: &[u8]) -> Vec<Vec<u8>> {
    text.split_inclusive(|&byte| byte == b'\n')
        .map(|line| line.strip_suffix(b"\n").unwrap_or(line).into())
        .collect()
}

impl Layout {
    pub fn decode(file: &[u8]) -> (Self, Vec<Vec<u8>>) {
        let text = file.strip_prefix(BYTE_ORDER_MARK).unwrap_or(file);
        let lacks_final_newline = text.last().is_some_and(|&last| last != b'\n');
        let mut lines = split_lines(text);
        let count = lines.len() - usize::from(lacks_final_newline);
        let ended = &mut lines[..count];
        let has_returns = !ended.is_empty() && ended.iter().all(|line| line.ends_with(b"\r"));
        if has_returns {
            ended.iter_mut().for_each(|line| line.truncate(line.len() - 1));
        }
        (Self { has_returns, has_byte_order_mark: text.len() < file.len(), lacks_final_newline }, lines)
    }

    pub fn encode(self, lines: &[Vec<u8>]) -> Vec<u8> {
        let ending: &[u8] = if self.has_returns { b"\r\n" } else { b"\n" };
        let start: &[u8] = if self.has_byte_order_mark { BYTE_ORDER_MARK } else { b"" };
        [start, &lines.join(ending), if self.lacks_final_newline || lines.is_empty() { b"" } else { ending }]
            .concat()
    }
}

/// What tells whether someone else has written a file.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp(SystemTime, u64);

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let found = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Self(found.modified().ok()?, found.len()))
    }
}

/// Replaces a file's contents, whole or not at all. It keeps its mode and its links. One that may not be written is
/// replaced only if the user `insists`.
pub fn save(path: &Path, contents: &[u8], insists: bool) -> io::Result<()> {
    let (found, len) = (fs::metadata(path), Some(contents.len() as u64));
    let mut draft = match found {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Draft::new(&behind_links(path), 0o666 & !posix_fs::mode::umask(), len)?
        }
        Err(error) => return Err(error),
        // A name such as /dev/stdout stands for a file that is open, and must not be replaced.
        Ok(found) if !found.is_file() || path.starts_with("/dev") => return fs::write(path, contents),
        Ok(found) if found.nlink() > 1 => Draft::over(path)?,
        Ok(found) => {
            if !insists {
                File::options().write(true).open(path)?;
            }
            match Draft::editing(&behind_links(path), found.mode(), len) {
                Err(error) if error.kind() == ErrorKind::PermissionDenied => Draft::over(path)?,
                draft => draft?,
            }
        }
    };
    draft.write_all(contents)?;
    draft.commit(None)
}

pub fn append(path: &Path, contents: &[u8]) -> io::Result<()> {
    File::options().append(true).create(true).open(path)?.write_all(contents)
}

/// Where symbolic links lead, even if nothing is there yet. They are known not to loop.
fn behind_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    while let Ok(target) = fs::read_link(&path) {
        path = path.with_file_name(target);
    }
    path
}
