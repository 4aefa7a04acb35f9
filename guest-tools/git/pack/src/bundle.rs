//! The header of a bundle, which a pack follows.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

use git_repo::{BString, ByteSlice, Error, ObjectId, Objects, Result, report};

use crate::Reach;

const SIGNATURES: [&[u8]; 2] = [b"# v2 git bundle\n", b"# v3 git bundle\n"];

/// What a bundle needs and gives.
#[derive(Default)]
pub struct Header {
    /// Whether it has version 3, and not 2.
    pub is_version_3: bool,
    /// The commits that it builds on, each with a comment.
    pub prerequisites: Vec<(ObjectId, BString)>,
    /// Its references.
    pub refs: Vec<(BString, ObjectId)>,
}

/// Whether the file `path` starts as a bundle does.
pub fn is_bundle(path: &Path) -> bool {
    let mut start = [0; SIGNATURES[0].len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && SIGNATURES.contains(&start.as_slice())
}

/// Opens the bundle `path`, and returns its header and its pack.
pub fn open(path: &Path) -> Result<(Header, BufReader<File>)> {
    let unopened = |_| Error::failure(format_args!("could not open '{}'", path.display()));
    let mut input = BufReader::new(File::open(path).map_err(unopened)?);
    Ok((Header::read(&mut input, path)?, input))
}

impl Header {
    /// Reads it from `input`, which is the file `path`.
    pub fn read(input: &mut dyn BufRead, path: &Path) -> Result<Self> {
        let mut line = Vec::new();
        input.take(SIGNATURES[0].len() as u64).read_until(b'\n', &mut line)?;
        if !SIGNATURES.contains(&line.as_slice()) {
            return Err(Error::failure(format_args!(
                "'{}' does not look like a v2 or v3 bundle file",
                path.display()
            )));
        }
        let mut header = Self { is_version_3: line == SIGNATURES[1], ..Self::default() };
        loop {
            line.clear();
            input.read_until(b'\n', &mut line)?;
            let text = line.trim_ascii_end();
            let unknown = || Error::failure(format_args!("unrecognized header: {}", text.as_bstr()));
            let (hex, rest) = text.split_once_str(" ").unwrap_or((text, b""));
            match hex {
                b"" => return Ok(header),
                b"@object-format=sha1" => {}
                [b'@', capability @ ..] => {
                    return Err(Error::failure(format_args!(
                        "unknown capability '{}'",
                        capability.as_bstr()
                    )));
                }
                [b'-', hex @ ..] => {
                    header.prerequisites.push((ObjectId::from_hex(hex).map_err(|_| unknown())?, rest.into()))
                }
                _ => header.refs.push((rest.into(), ObjectId::from_hex(hex).map_err(|_| unknown())?)),
            }
        }
    }

    /// Writes it.
    pub fn write(&self, output: &mut dyn Write) -> Result<()> {
        let mut text = SIGNATURES[usize::from(self.is_version_3)].to_vec();
        if self.is_version_3 {
            text.extend(b"@object-format=sha1\n");
        }
        for (id, comment) in &self.prerequisites {
            text.extend([format!("-{id} ").as_bytes(), comment, b"\n"].concat());
        }
        for (name, id) in &self.refs {
            text.extend([format!("{id} ").as_bytes(), name, b"\n"].concat());
        }
        text.push(b'\n');
        Ok(output.write_all(&text)?)
    }

    /// Fails unless `objects`, whose references hold `tips`, has the prerequisites and their history.
    pub fn require_prerequisites(&self, objects: &Objects, tips: &[ObjectId]) -> Result<()> {
        let (needed, mut missing) =
            (Vec::from_iter(self.prerequisites.iter().map(|(id, _)| *id)), Vec::new());
        for &id in &needed {
            missing.extend((!objects.contains(id)?).then_some(id));
        }
        if !missing.is_empty() {
            report::error("Repository lacks these prerequisite commits:");
            missing.iter().for_each(|id| report::error(format_args!("{id} ")));
            return Err(Error::silent(1));
        }
        Reach::new(objects).add(&needed, tips).map_err(|_| {
            Error::failure(
                "some prerequisite commits exist in the object store, but are not connected to the repository's history",
            )
        })
    }
}
