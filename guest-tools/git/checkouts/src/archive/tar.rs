//! git's own dialect of tar, so that an archive has the same bytes and checksum as git's.

use std::io::{self, Write};

use git_repo::{ByteSlice, Mode, ObjectId, Result};

use super::{Archive, Member};

const BLOCK: usize = 512;
/// An archive's length is a multiple of this.
const RECORD: usize = 20 * BLOCK;
const MAX_NAME: usize = 100;
const MAX_PREFIX: usize = 155;

pub struct Tar<W> {
    output: W,
    length: usize,
    time: i64,
    umask: u32,
}

/// A line of an extended header, which starts with its own length.
fn record(key: &str, value: &[u8]) -> Vec<u8> {
    let rest = key.len() + value.len() + 3;
    let length = rest + (rest + rest.to_string().len()).to_string().len();
    [format!("{length} {key}=").as_bytes(), value, b"\n"].concat()
}

impl<W: Write> Tar<W> {
    pub fn new(output: W, time: i64, umask: u32, commit: Option<ObjectId>) -> io::Result<Self> {
        let mut tar = Self { output, length: 0, time: time.clamp(0, 0o777_7777_7777), umask };
        if let Some(id) = commit {
            tar.put(
                b'g',
                0o666,
                [b"", b"pax_global_header", b""],
                &record("comment", id.to_string().as_bytes()),
            )?;
        }
        Ok(tar)
    }

    /// Writes a header with a name in two parts and the target of a link, and then `data`.
    fn put(&mut self, kind: u8, mode: u32, [prefix, name, link]: [&[u8]; 3], data: &[u8]) -> io::Result<()> {
        let mut header = [0; BLOCK];
        let numbers =
            format!("{mode:07o}\x000000000\x000000000\0{:011o}\0{:011o}\0        ", data.len(), self.time);
        let fields: [(usize, &[u8]); 9] = [
            (0, name),
            (100, numbers.as_bytes()),
            (156, &[kind]),
            (157, link),
            (257, b"ustar\x0000"),
            (265, b"root"),
            (297, b"root"),
            (329, b"0000000\x000000000"),
            (345, prefix),
        ];
        fields.iter().for_each(|(at, bytes)| header[*at..][..bytes.len()].copy_from_slice(bytes));
        let sum: u32 = header.iter().map(|&byte| u32::from(byte)).sum();
        header[148..156].copy_from_slice(format!("{sum:07o}\0").as_bytes());
        let padding = &[0; BLOCK][..data.len().next_multiple_of(BLOCK) - data.len()];
        self.length = (self.length + BLOCK + data.len() + padding.len()) % RECORD;
        [&header, data, padding].iter().try_for_each(|bytes| self.output.write_all(bytes))
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.output.write_all(&vec![0; (self.length + 2 * BLOCK).next_multiple_of(RECORD) - self.length])?;
        Ok(self.output)
    }
}

impl<W: Write> Archive for Tar<W> {
    fn add(&mut self, Member { path, mode, id, data }: &Member) -> Result<()> {
        let (kind, permissions) = match *mode {
            Mode::TREE | Mode::SUBMODULE => (b'5', 0o777 & !self.umask),
            Mode::LINK => (b'2', 0o777),
            Mode::EXECUTABLE => (b'0', 0o777 & !self.umask),
            _ => (b'0', 0o666 & !self.umask),
        };
        let (mut extended, stand_in, see) = (Vec::new(), format!("{id}.data"), format!("see {id}.paxheader"));
        let split = path[..path.len().saturating_sub(1).min(MAX_PREFIX)].rfind_byte(b'/');
        let (prefix, name): (&[u8], &[u8]) = match split {
            _ if path.len() <= MAX_NAME => (b"", path),
            Some(at @ 1..) if path.len() - at - 1 <= MAX_NAME => (&path[..at], &path[at + 1..]),
            _ => {
                extended.extend(record("path", path));
                (b"", stand_in.as_bytes())
            }
        };
        let (link, data): (&[u8], &[u8]) = match *mode {
            Mode::LINK if data.len() > MAX_NAME => {
                extended.extend(record("linkpath", data));
                (see.as_bytes(), b"")
            }
            Mode::LINK => (data, b""),
            _ => (b"", data),
        };
        if !extended.is_empty() {
            self.put(b'x', 0o666, [b"", &see.as_bytes()["see ".len()..], b""], &extended)?;
        }
        Ok(self.put(kind, permissions, [prefix, name, link], data)?)
    }
}
