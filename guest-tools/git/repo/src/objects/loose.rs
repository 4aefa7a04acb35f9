//! Objects that have a file each.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use command::OsStrExt;
use gix_zlib::stream::{deflate, inflate};
use gix_zlib::{Compression, Decompress};

use super::{Object, buffer};
use crate::files::{self, Temporary};
use crate::{Context, Kind, ObjectId, Result};

/// Room for a type, a 64-bit size and their separators.
const MAX_HEADER: usize = 32;

pub fn path(directory: &Path, id: ObjectId) -> PathBuf {
    let hex = id.to_string();
    directory.join(&hex[..2]).join(&hex[2..])
}

pub fn read(directory: &Path, id: ObjectId) -> Result<Option<Object>> {
    let path = path(directory, id);
    let file = files::optional(File::open(&path)).context(|| format!("unable to open loose object {id}"))?;
    match file.map(decode).transpose() {
        Err(error) if error.kind() == io::ErrorKind::OutOfMemory => {
            Err(error).context(|| format!("unable to read the object {id}"))
        }
        object => object.context(|| format!("loose object {id} (stored in {}) is corrupt", path.display())),
    }
}

fn decode(file: File) -> io::Result<Object> {
    let (mut input, mut state) = (BufReader::new(file), Decompress::new());
    let mut start = [0; MAX_HEADER];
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
    if length as u64 != size {
        return Err(io::Error::other("wrong size"));
    }
    Ok(Object { kind, data: Rc::new(data) })
}

/// Writes under a temporary name first, so that no reader sees a partial object.
pub fn write(directory: &Path, id: ObjectId, kind: Kind, data: &[u8]) -> Result<()> {
    let path = path(directory, id);
    files::create_parents(&path)?;
    let written = Temporary::create(path.with_file_name(files::unique_name(files::TEMPORARY_OBJECT)), 0o444)
        .and_then(|mut file| encode(&mut file, kind, data).and_then(|()| file.rename(&path)));
    written.context(|| "unable to write loose object file")
}

fn encode(file: &mut Temporary, kind: Kind, data: &[u8]) -> io::Result<()> {
    let mut output = deflate::Write::new(BufWriter::new(file), Compression::BEST_SPEED);
    output.write_all(&gix_object::encode::loose_header(kind, data.len() as u64))?;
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

/// The objects whose names start with the byte `first`.
pub fn list(directory: &Path, first: u8) -> impl Iterator<Item = ObjectId> + use<> {
    let start = format!("{first:02x}");
    let names = command::list_directory(&directory.join(&start)).unwrap_or_default();
    names
        .into_iter()
        .filter_map(move |(name, _)| ObjectId::from_hex(&[start.as_bytes(), name.as_bytes()].concat()).ok())
}
