//! `file`: say what kind of data a file holds.

mod binary;
mod text;

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};

use command::{Args, Context, Error, Input, OsStrExt, Output, Reader, Result};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[OPTION]... FILE...", "Say what kind of data each FILE holds.";
    Brief "-b, --brief" "do not print the names";
    Mime "-i, --mime" "print the MIME type and encoding";
    MimeType "--mime-type" "print only the type";
    MimeEncoding "--mime-encoding" "print only the encoding";
    Follow "-L, --dereference" "follow symbolic links";
    NoFollow "-h, --no-dereference" "do not (the default)";
    FilesFrom "-f, --files-from=FILE" "take names from FILE";
    Separator "-F, --separator=TEXT" "put TEXT after each name, rather than a colon";
    NoPadding "-N, --no-pad" "do not line up the answers";
    Strict "-E" "fail if a file cannot be read";
}

/// How much of a file is looked at.
const SAMPLE: u64 = 1 << 20;

struct FileKind {
    description: String,
    mime_type: &'static str,
    encoding: &'static str,
}

impl FileKind {
    fn binary(description: impl Into<String>, mime_type: &'static str) -> Self {
        Self { description: description.into(), mime_type, encoding: "binary" }
    }
}

/// Runs `file`.
pub fn main(args: Args) -> Result<u8> {
    let (mut parser, mut flags, mut names, mut separator) =
        (Opt::parser(args), Vec::new(), Vec::new(), ":".into());
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Mime => flags.extend([Opt::MimeType, Opt::MimeEncoding]),
            Opt::NoFollow => flags.retain(|flag| *flag != Opt::Follow),
            Opt::Separator => separator = parser.value(),
            Opt::FilesFrom => {
                let list = parser.value();
                let mut reader = Reader::new(Input::open(&list).on(&list)?);
                while let Some(name) = reader.line(b'\n').on(&list)? {
                    names.push(OsStr::from_bytes(name).to_owned());
                }
            }
            flag => flags.push(flag),
        }
    }
    names.extend(parser.operands());
    let has = |flag| flags.contains(&flag);
    let width_of = |name: &OsStr| name.to_string_lossy().chars().count();
    let widest =
        names.iter().map(|name| width_of(name)).max().ok_or_else(|| Error::usage("missing operand"))?;
    let (mut out, mut status) = (Output::stdout(), 0);
    for name in &names {
        if !has(Opt::Brief) {
            let padding = " ".repeat(if has(Opt::NoPadding) { 0 } else { widest - width_of(name) });
            out.put(
                &[
                    if name == "-" { b"/dev/stdin" } else { name.as_bytes() },
                    separator.as_bytes(),
                    padding.as_bytes(),
                    b" ",
                ]
                .concat(),
            )?;
        }
        match (examine(name, has(Opt::Follow)), has(Opt::MimeType), has(Opt::MimeEncoding)) {
            (Ok(file_kind), true, true) => {
                writeln!(out, "{}; charset={}", file_kind.mime_type, file_kind.encoding)?
            }
            (Ok(file_kind), true, false) => writeln!(out, "{}", file_kind.mime_type)?,
            (Ok(file_kind), false, true) => writeln!(out, "{}", file_kind.encoding)?,
            (Ok(file_kind), false, false) => writeln!(out, "{}", file_kind.description)?,
            (Err(error), ..) => {
                let failure = if has(Opt::Strict) { "ERROR: cannot stat" } else { "cannot open" };
                writeln!(out, "{failure} `{}' ({})", name.display(), command::error_text(&error))?;
                status |= u8::from(has(Opt::Strict));
            }
        }
    }
    Ok(status)
}

fn examine(name: &OsStr, follows: bool) -> io::Result<FileKind> {
    if name != "-" {
        let metadata = if follows { fs::metadata(name) } else { fs::symlink_metadata(name) }?;
        if let Some(file_kind) = special(name, &metadata)? {
            return Ok(file_kind);
        }
    }
    let (mut input, mut start) = (Input::open(name)?, Vec::new());
    (&mut input).take(SAMPLE).read_to_end(&mut start)?;
    let mut last = [0; 4];
    let has_end =
        input.metadata()?.len().checked_sub(4).is_some_and(|at| input.read_exact_at(&mut last, at).is_ok());
    let as_text = text::decode(&start);
    Ok(match (start.len(), binary::identify(&start, has_end.then_some(last)), as_text) {
        (0, ..) => {
            FileKind::binary("empty", if name == "-" { "application/x-empty" } else { "inode/x-empty" })
        }
        (1, ..) => FileKind::binary("very short file (no magic)", "application/octet-stream"),
        (_, Some(file_kind), as_text) => {
            FileKind { encoding: as_text.map_or("binary", |text| text.encoding), ..file_kind }
        }
        (_, None, Some(text)) => text.identify(),
        _ => FileKind::binary("data", "application/octet-stream"),
    })
}

/// The kind of anything but a regular file.
fn special(name: &OsStr, metadata: &Metadata) -> io::Result<Option<FileKind>> {
    Ok(Some(match metadata.file_type() {
        kind if kind.is_file() => return Ok(None),
        kind if kind.is_dir() => FileKind::binary(
            if metadata.mode() & 0o1000 != 0 { "sticky, directory" } else { "directory" },
            "inode/directory",
        ),
        kind if kind.is_symlink() => {
            let state = if fs::metadata(name).is_ok() { "" } else { "broken " };
            FileKind::binary(
                format!("{state}symbolic link to {}", fs::read_link(name)?.display()),
                "inode/symlink",
            )
        }
        kind if kind.is_fifo() => FileKind::binary("fifo (named pipe)", "inode/fifo"),
        kind if kind.is_socket() => FileKind::binary("socket", "inode/socket"),
        kind => {
            let (noun, mime_type) = if kind.is_char_device() {
                ("character", "inode/chardevice")
            } else {
                ("block", "inode/blockdevice")
            };
            FileKind::binary(
                format!("{noun} special ({}/{})", metadata.rdev() >> 8, metadata.rdev() & 0xff),
                mime_type,
            )
        }
    }))
}
