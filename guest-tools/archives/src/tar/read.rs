//! Goes through an archive's members: to list, compare or delete them, or for others to unpack.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use command::{Error, Input, OsStrExt, Output, Reader, Result};
use tar::{Archive, EntryType};

use super::listing::{Listing, escape};
use super::member::Member;
use super::select::Selection;
use super::write::{ArchiveWriter, BLOCK};
use super::{Run, cannot, filter};
use crate::compression::{Compression, MAGIC_LEN};
use crate::extraction::relative;
use crate::stream::{Counted, peek};

/// A member, its data, and the bytes of the archive that it takes up with its extensions.
pub type Visitor<'a> = &'a mut dyn FnMut(Member, &mut dyn Read, Range<u64>) -> Result<()>;

/// Explains a failure to read the archive.
pub fn damaged(error: io::Error) -> Error {
    let is_cut_short = error.kind() == ErrorKind::UnexpectedEof
        || ["unexpected EOF", "failed to read entire block"]
            .iter()
            .any(|text| error.to_string().contains(text));
    if is_cut_short { Error::new("Unexpected EOF in archive") } else { error.into() }
}

/// Opens the archive. One that is `to_be_changed` must not be compressed.
pub fn open(run: &Run, to_be_changed: bool) -> Result<Box<dyn Read>> {
    let name = run.settings.archive.as_deref().unwrap_or("-".as_ref());
    let mut source = Reader::new(Input::open(name).map_err(|error| cannot("open", name, &error))?);
    if source.source().is_stdin() && source.source().is_terminal() {
        return Err(Error::new("Refusing to read archive contents from terminal (missing -f option?)"));
    }
    if let Some(program) = &run.settings.program {
        return Ok(Box::new(filter::decoder(program, source.source().try_clone()?)?));
    }
    let found =
        Compression::detect(peek(&mut source, MAGIC_LEN).map_err(|error| cannot("read", name, &error))?);
    match (found, run.settings.compression) {
        (Some(_), _) if to_be_changed => Err(Error::new("Cannot update compressed archives")),
        (_, Some(named)) if found != Some(named) => {
            Err(Error::new(format!("{}: not in {} format", name.display(), named.name())))
        }
        (Some(compression), _) => compression.decoder(source).map_err(damaged),
        (None, _) => Ok(Box::new(source)),
    }
}

/// Visits every member, and returns where the last one ends.
pub fn scan(run: &Run, source: Box<dyn Read>, visit: Visitor) -> Result<u64> {
    let mut archive = Archive::new(source);
    archive.set_ignore_zeros(run.settings.ignores_zeros);
    let mut end = 0;
    for entry in archive.entries()? {
        let mut entry = match entry {
            Err(error) if end == 0 && error.kind() == ErrorKind::Other => {
                run.fail("This does not look like a tar archive");
                return Ok(0);
            }
            entry => entry.map_err(damaged)?,
        };
        let is_sparse = entry.header().entry_type() == EntryType::GNUSparse;
        let stored = if is_sparse { entry.header().entry_size()? } else { entry.size() };
        let start = std::mem::replace(
            &mut end,
            entry.raw_file_position().saturating_add(stored).div_ceil(BLOCK).saturating_mul(BLOCK),
        );
        if entry.header().entry_type() != EntryType::XGlobalHeader {
            visit(Member::read(&mut entry).map_err(damaged)?, &mut entry, start..end)?;
        }
    }
    // A checksum comes at the very end, and a writer into our pipe should not see it break.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(damaged)?;
    Ok(end)
}

/// Visits the members that the command line asks for.
pub fn scan_selected(run: &Run, source: Box<dyn Read>, visit: Visitor) -> Result<u64> {
    let mut selection = Selection::new(run);
    let end = scan(run, source, &mut |member, data, span| {
        let is_recent = run.settings.newer_than.is_none_or(|time| member.modified.0 >= time);
        if selection.includes(&member.name) && is_recent { visit(member, data, span) } else { Ok(()) }
    })?;
    selection.report_missing();
    Ok(end)
}

pub fn list(run: &Run) -> Result<()> {
    let mut listing = Listing::new(&run.settings, run.settings.verbosity.saturating_add(1), false);
    let mut show = |member: Member, _: &mut dyn Read, _| match run.settings.shows_transformed {
        true => super::extract::renamed(&run.settings, member)
            .map_or(Ok(()), |member| listing.show(&member, &member.name)),
        false => listing.show(&member, &member.name),
    };
    scan_selected(run, open(run, false)?, &mut show).map(drop)
}

pub fn compare(run: &Run) -> Result<()> {
    let mut listing = Listing::new(&run.settings, run.settings.verbosity, false);
    let mut compare = |member: Member, data: &mut dyn Read, _| {
        listing.show(&member, &member.name)?;
        report_differences(run, &member, &on_disk(run, &member.name), data)
    };
    scan_selected(run, open(run, false)?, &mut compare).map(drop)
}

/// Compares the members with the files that they were made from, and returns whether all is well.
pub fn verify<'a>(run: &Run, mut paths: impl Iterator<Item = &'a Path>) -> Result<bool> {
    scan(run, open(run, false)?, &mut |member, data, _| match paths.next() {
        Some(path) if member.kind != EntryType::Link => report_differences(run, &member, path, data),
        _ => Ok(()),
    })?;
    Ok(run.status.get() == 0)
}

fn on_disk(run: &Run, name: &[u8]) -> PathBuf {
    run.settings.folder.join(command::path(if run.settings.keeps_absolute { name } else { relative(name) }))
}

fn report_differences(run: &Run, member: &Member, path: &Path, data: &mut dyn Read) -> Result<()> {
    let name = escape(&member.name);
    let differences = differences(run, member, path, data).unwrap_or_else(|error| {
        command::warn(format!("{name}: Warning: Cannot stat: {}", command::error_text(&error)));
        run.note_difference();
        Vec::new()
    });
    differences.into_iter().try_for_each(|difference| {
        run.note_difference();
        writeln!(Output::stdout(), "{name}: {difference}")
    })
}

fn differences(
    run: &Run,
    member: &Member,
    path: &Path,
    data: &mut dyn Read,
) -> io::Result<Vec<&'static str>> {
    let found = path.symlink_metadata()?;
    let mode = (found.mode() & 0o7777 != member.mode, "Mode differs");
    let checks = match member.kind {
        EntryType::Regular if found.is_file() => {
            let same_size = found.len() == member.size;
            vec![
                mode,
                (u64::from(found.uid()) != member.owner.id, "Uid differs"),
                (u64::from(found.gid()) != member.group.id, "Gid differs"),
                (found.mtime() != member.modified.0, "Mod time differs"),
                (!same_size, "Size differs"),
                (same_size && !has_contents(File::open(path)?, data)?, "Contents differ"),
            ]
        }
        EntryType::Directory if found.is_dir() => vec![mode],
        EntryType::Fifo if found.file_type().is_fifo() => vec![mode],
        EntryType::Symlink if found.is_symlink() => {
            vec![(fs::read_link(path)?.as_os_str().as_bytes() != member.target, "Symlink differs")]
        }
        EntryType::Link => {
            vec![(on_disk(run, &member.target).symlink_metadata()?.ino() != found.ino(), "Not linked")]
        }
        _ => vec![(true, "File type differs")],
    };
    Ok(checks.into_iter().filter(|(differs, _)| *differs).map(|(_, text)| text).collect())
}

fn has_contents(file: File, data: &mut dyn Read) -> io::Result<bool> {
    let (mut file, mut expected) = (Reader::new(file), Vec::new());
    while let Some(chunk) = file.chunk()? {
        expected.resize(chunk.len(), 0);
        if data.read_exact(&mut expected).is_err() || chunk != expected {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Opens the archive for changing it.
pub fn open_for_update(run: &Run, may_create: bool) -> Result<File> {
    let path = run.settings.archive.as_deref().unwrap_or("-".as_ref());
    File::options()
        .read(true)
        .write(true)
        .create(may_create)
        .open(path)
        .map_err(|error| cannot("open", path, &error))
}

/// Cuts the archive at `end`, and goes on writing there.
pub fn resume(run: &Run, mut file: File, end: u64) -> Result<ArchiveWriter> {
    file.set_len(end)?;
    file.seek(SeekFrom::Start(end))?;
    Ok(ArchiveWriter {
        out: Counted { inner: Box::new(Output::new(file)), count: end },
        format: run.settings.format,
    })
}

/// Copies standard input to standard output, without some members.
fn delete_in_stream(run: &Run) -> Result<()> {
    let (mut archive, mut kept) = (Vec::new(), Vec::new());
    open(run, true)?.read_to_end(&mut archive)?;
    let (archive, mut start) = (Rc::<[u8]>::from(archive), 0);
    let end = scan_selected(run, Box::new(io::Cursor::new(archive.clone())), &mut |_, _, span| {
        if !run.settings.operands.is_empty() {
            kept.push(std::mem::replace(&mut start, span.end)..span.start);
        }
        Ok(())
    })?;
    let mut writer =
        ArchiveWriter { out: Counted::new(Box::new(Output::stdout())), format: run.settings.format };
    for span in kept.into_iter().chain(std::iter::once(start..end)) {
        let bytes = archive.get(span.start as usize..span.end as usize);
        writer.out.write_all(bytes.ok_or_else(|| damaged(ErrorKind::UnexpectedEof.into()))?)?;
    }
    Ok(writer.finish(run.settings.blocking)?)
}

pub fn delete(run: &Run) -> Result<()> {
    if run.settings.archive.is_none() {
        return delete_in_stream(run);
    }
    let (file, mut doomed) = (open_for_update(run, false)?, Vec::new());
    let end = scan_selected(run, open(run, true)?, &mut |_, _, span| {
        doomed.push(span);
        Ok(())
    })?;
    let Some(first) = doomed.first().filter(|_| !run.settings.operands.is_empty()) else { return Ok(()) };
    let (mut to, mut block) = (first.start, [0; BLOCK as usize]);
    for (index, gap) in doomed.iter().enumerate() {
        for from in (gap.end..doomed.get(index + 1).map_or(end, |next| next.start)).step_by(block.len()) {
            file.read_exact_at(&mut block, from)?;
            file.write_all_at(&block, to)?;
            to += BLOCK;
        }
    }
    Ok(resume(run, file, to)?.finish(run.settings.blocking)?)
}
