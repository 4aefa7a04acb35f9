//! Goes through an archive's members: to list, compare or delete them, or for others to unpack.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use command::{Error, Input, OsStrExt, Output, Reader, Result, quote};
use tar::{Archive, Entry, EntryType, Header};

use super::checkpoint::Checkpoints;
use super::listing::{Listing, escape};
use super::member::{LABEL, Member};
use super::select::Selection;
use super::write::{ArchiveWriter, BLOCK};
use super::{Run, cannot, filter};
use crate::compression::{Compression, MAGIC_LEN};
use crate::extraction::relative;
use crate::stream::peek;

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
    let mut archive = Archive::new(Checkpoints::new(&run.settings, with_readable_label(source)?));
    archive.set_ignore_zeros(run.settings.ignores_zeros);
    let (mut end, mut expected_label) = (0, run.settings.label.as_deref());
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
        let member = match entry.header().entry_type() {
            EntryType::XGlobalHeader => global_label(&mut entry),
            _ => Member::read(&mut entry).map(Some),
        };
        if let Some(member) = member.map_err(damaged)? {
            expected_label.take().map_or(Ok(()), |pattern| check_label(pattern, Some(&member)))?;
            visit(member, &mut entry, start..end)?;
        }
    }
    expected_label.map_or(Ok(()), |pattern| check_label(pattern, None))?;
    // A checksum comes at the very end, and a writer into our pipe should not see it break.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(damaged)?;
    Ok(end)
}

/// GNU tar leaves the size of a label empty, which is no number.
fn with_readable_label(mut source: Box<dyn Read>) -> Result<impl Read> {
    let mut first = Vec::new();
    source.by_ref().take(BLOCK).read_to_end(&mut first).map_err(damaged)?;
    if first.len() == BLOCK as usize {
        let mut header = Header::from_byte_slice(&first).clone();
        if header.entry_type().as_byte() == LABEL && header.as_old().size[0] == 0 {
            header.set_size(0);
            header.set_cksum();
            first = header.as_bytes().into();
        }
    }
    Ok(io::Cursor::new(first).chain(source))
}

fn global_label(entry: &mut Entry<impl Read>) -> io::Result<Option<Member>> {
    let mut records = entry.pax_extensions()?.into_iter().flatten().flatten();
    Ok(records
        .find(|it| it.key_bytes() == b"GNU.volume.label")
        .map(|it| Member::label(it.value_bytes(), (0, 0))))
}

fn check_label(pattern: &[u8], first: Option<&Member>) -> Result<()> {
    let quoted = |text| quote::text(command::path(text));
    match first.filter(|member| member.is_label()) {
        Some(label) if posix_glob::matches(pattern, &label.name) => Ok(()),
        Some(label) => {
            Err(Error::new(format!("Volume {} does not match {}", quoted(&label.name), quoted(pattern))))
        }
        None => Err(Error::new(format!("Archive not labeled to match {}", quoted(pattern)))),
    }
}

pub fn test_label(run: &Run) -> Result<()> {
    let (settings, mut label) = (&run.settings, None);
    scan(run, open(run, false)?, &mut |member, _, _| {
        label = label.take().or(member.is_label().then_some(member.name));
        Ok(())
    })?;
    if let Some(label) = label.as_ref().filter(|_| settings.operands.is_empty() || settings.verbosity > 0) {
        writeln!(Output::stdout(), "{}", escape(label))?;
    }
    if !settings.operands.is_empty() && !label.is_some_and(|label| Selection::new(run).includes(&label)) {
        run.remark("label", "Archive label mismatch");
        run.note_difference();
    }
    Ok(())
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
    let mut listing = Listing::new(&run.settings, run.settings.verbosity.saturating_add(1), false)?;
    let mut show = |member: Member, _: &mut dyn Read, _| match run.settings.shows_transformed {
        true => super::extract::renamed(&run.settings, member)
            .map_or(Ok(()), |member| listing.show(&member, &member.name)),
        false => listing.show(&member, &member.name),
    };
    scan_selected(run, open(run, false)?, &mut show).map(drop)
}

pub fn compare(run: &Run) -> Result<()> {
    let mut listing = Listing::new(&run.settings, run.settings.verbosity, false)?;
    let mut compare = |member: Member, data: &mut dyn Read, _| {
        listing.show(&member, &member.name)?;
        if member.is_label() {
            return Ok(());
        }
        report_differences(run, &member, &on_disk(run, &member.name), data)
    };
    scan_selected(run, open(run, false)?, &mut compare).map(drop)
}

/// Compares the members from `start` on with the files that they were made from, and returns whether all is well.
pub fn verify<'a>(
    run: &Run,
    start: u64,
    listing: &mut Listing,
    mut paths: impl Iterator<Item = &'a Path>,
) -> Result<bool> {
    scan(run, open(run, false)?, &mut |member, data, span| {
        let Some(path) = (span.start >= start && !member.is_label()).then(|| paths.next()).flatten() else {
            return Ok(());
        };
        listing.note(format_args!("Verify {}", escape(&member.name)))?;
        if member.kind == EntryType::Link { Ok(()) } else { report_differences(run, &member, path, data) }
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

fn differences(run: &Run, member: &Member, path: &Path, data: &mut dyn Read) -> io::Result<Vec<String>> {
    let found = path.symlink_metadata()?;
    let mode = (found.mode() & 0o7777 != member.mode, "Mode differs");
    let unlinked = format!("Not linked to {}", escape(&member.target));
    let checks = match member.kind {
        EntryType::Regular if found.is_file() => {
            let differs = found.len() == member.size && !has_contents(File::open(path)?, data)?;
            // It may have been cut short or added to meanwhile.
            let same_size = found.len() == member.size && path.metadata()?.len() == member.size;
            vec![
                mode,
                (u64::from(found.uid()) != member.owner.id, "Uid differs"),
                (u64::from(found.gid()) != member.group.id, "Gid differs"),
                (found.mtime() != member.modified.0, "Mod time differs"),
                (!same_size, "Size differs"),
                (same_size && differs, "Contents differ"),
            ]
        }
        EntryType::Directory if found.is_dir() => vec![mode],
        EntryType::Fifo if found.file_type().is_fifo() => vec![mode],
        EntryType::Symlink if found.is_symlink() => {
            vec![(fs::read_link(path)?.as_os_str().as_bytes() != member.target, "Symlink differs")]
        }
        EntryType::Link => {
            vec![(on_disk(run, &member.target).symlink_metadata()?.ino() != found.ino(), &*unlinked)]
        }
        _ => vec![(true, "File type differs")],
    };
    Ok(checks.into_iter().filter(|(differs, _)| *differs).map(|(_, text)| text.into()).collect())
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
    Ok(ArchiveWriter::new(&run.settings, Box::new(Output::new(file)), end))
}

/// Adds the members of other archives.
pub fn concatenate(run: &Run) -> Result<()> {
    let file = open_for_update(run, true)?;
    let end = scan(run, open(run, true)?, &mut |_, _, _| Ok(()))?;
    let mut sources = Vec::new();
    for operand in &run.settings.operands {
        let path = operand.folder.join(command::path(&operand.name));
        let open = || File::open(&path).map_err(|error| cannot("open", &path, &error));
        sources.push(open()?.take(scan(run, Box::new(Reader::new(open()?)), &mut |_, _, _| Ok(()))?));
    }
    // One of them is not an archive.
    if run.status.get() != 0 {
        return Ok(());
    }
    let mut writer = resume(run, file, end)?;
    sources.iter_mut().try_for_each(|source| io::copy(source, &mut writer.out).map(drop))?;
    Ok(writer.finish()?)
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
    let mut writer = ArchiveWriter::new(&run.settings, Box::new(Output::stdout()), 0);
    for span in kept.into_iter().chain(std::iter::once(start..end)) {
        let bytes = archive.get(span.start as usize..span.end as usize);
        writer.out.write_all(bytes.ok_or_else(|| damaged(ErrorKind::UnexpectedEof.into()))?)?;
    }
    Ok(writer.finish()?)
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
    Ok(resume(run, file, to)?.finish()?)
}
