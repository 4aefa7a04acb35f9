//! Objects that have a file each.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use command::OsStrExt;
use gix_zlib::stream::{deflate, inflate};
use gix_zlib::{Compression, Decompress};

use super::{Object, buffer};
use crate::files::{self, Temporary};
use crate::{BString, ByteSlice, Context, Kind, ObjectId, Result};

/// Room for a type, a 64-bit size and their separators.
const MAX_HEADER: usize = 32;

pub fn path(directory: &Path, id: ObjectId) -> PathBuf {
    let hex = id.to_string();
    directory.join(&hex[..2]).join(&hex[2..])
}

pub fn read(directory: &Path, id: ObjectId) -> Result<Option<Object>> {
    let path = path(directory, id);
    let file = files::optional(File::open(&path)).context(|| format!("unable to open loose object {id}"))?;
    match file.map(|file| decode(&mut BufReader::new(file))).transpose() {
        Err(error) if error.kind() == io::ErrorKind::OutOfMemory => {
            Err(error).context(|| format!("unable to read the object {id}"))
        }
        object => object.context(|| format!("loose object {id} (stored in {}) is corrupt", path.display())),
    }
}

/// Like [`read`], but also fails if the file goes on after the object. The error is what `fsck` says.
pub fn verify(directory: &Path, id: ObjectId) -> std::result::Result<Object, String> {
    let corrupt = |_| format!("corrupt loose object '{id}'");
    let mut input = BufReader::new(File::open(path(directory, id)).map_err(corrupt)?);
    let object = decode(&mut input).map_err(corrupt)?;
    match input.fill_buf().map_err(corrupt)? {
        [] => Ok(object),
        _ => Err(format!("garbage at end of loose object '{id}'")),
    }
}

fn decode(mut input: &mut BufReader<File>) -> io::Result<Object> {
    let (mut state, mut start) = (Decompress::new(), [0; MAX_HEADER]);
    let filled = inflate::read(&mut input, &mut state, &mut start)?;
    let (kind, size, header_length) =
        gix_object::decode::loose_header(&start[..filled]).map_err(|_| io::Error::other("bad header"))?;
    let mut data = buffer(size)?;
    data.extend_from_slice(&start[header_length..filled]);
    let mut length = data.len();
    if length < size as usize {
        data.resize(size as usize, 0);
        length += inflate::read(&mut input, &mut state, &mut data[length..])?;
    }
    // Reading on reaches the stream's checksum.
    if length as u64 != size || inflate::read(&mut input, &mut state, &mut [0])? != 0 {
        return Err(io::Error::other("wrong size"));
    }
    Ok(Object { kind, data: Rc::new(data) })
}

/// Writes under a temporary name first, so that no reader sees a partial object.
pub fn write(directory: &Path, id: ObjectId, kind: &[u8], data: &[u8]) -> Result<()> {
    let path = path(directory, id);
    files::create_parents(&path)?;
    let written = Temporary::create(path.with_file_name(files::unique_name(files::TEMPORARY_OBJECT)), 0o444)
        .and_then(|mut file| encode(&mut file, kind, data).and_then(|()| file.rename(&path)));
    written.context(|| "unable to write loose object file")
}

pub fn encode_header(kind: &[u8], data: &[u8]) -> Vec<u8> {
    [kind, format!(" {}\0", data.len()).as_bytes()].concat()
}

fn encode(file: &mut Temporary, kind: &[u8], data: &[u8]) -> io::Result<()> {
    let mut output = deflate::Write::new(BufWriter::new(file), Compression::BEST_SPEED);
    output.write_all(&encode_header(kind, data))?;
    output.write_all(data)?;
    output.flush()?;
    output.into_inner().flush()
}

/// The type and size of the object in the file `path`, of which this reads only the start.
pub fn header(path: &Path) -> io::Result<(Kind, u64)> {
    let (mut input, mut start) = (BufReader::with_capacity(512, File::open(path)?), [0; MAX_HEADER]);
    let filled = inflate::read(&mut input, &mut Decompress::new(), &mut start)?;
    let header = gix_object::decode::loose_header(&start[..filled]);
    header.map(|(kind, size, _)| (kind, size)).map_err(|_| io::Error::other("bad header"))
}

/// Like [`header`], for a type that git need not know.
pub fn literal_header(path: &Path) -> Option<(BString, u64)> {
    let mut start = [0; 32 * MAX_HEADER];
    let filled =
        inflate::read(&mut BufReader::new(File::open(path).ok()?), &mut Decompress::new(), &mut start)
            .ok()?;
    let (kind, size) = start[..filled].split_once_str("\0")?.0.split_once_str(" ")?;
    Some((kind.into(), size.to_str().ok()?.parse().ok()?))
}

/// The objects whose names start with the byte `first`.
pub fn list(directory: &Path, first: u8) -> impl Iterator<Item = ObjectId> + use<> {
    let start = format!("{first:02x}");
    let names = command::list_directory(&directory.join(&start)).unwrap_or_default();
    names
        .into_iter()
        .filter_map(move |(name, _)| ObjectId::from_hex(&[start.as_bytes(), name.as_bytes()].concat()).ok())
}
