//! `zip`. It writes a whole new archive beside the old one, and then puts that in its place.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use command::{Args, Error, Input, OsStrExt, OsStringExt, Output, Reader, Result, error_text};
use flate2::write::DeflateEncoder;
use gnu_options::Options;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, System, ZipArchive, ZipWriter};

use super::entry::{Entry, percent_saved, shown, to_dos};
use crate::stream::{Copier, Counted, Fault, peek};

gnu_options::options! {
    enum Opt, "[OPTION]... ARCHIVE [FILE]... [-x PATTERN...] [-i PATTERN...]",
        "Add files to a zip file, or replace its copies. ARCHIVE or a FILE may be -.";
    Recursive "-r, --recurse-paths" "go through folders";
    Quiet "-q, --quiet" "report only errors";
    Level "-NUM" "from -0, no compression, to -9, the most";
    Junk "-j, --junk-paths" "store names without their folders";
    NoFolders "-D, --no-dir-entries" "store no members for folders";
    Links "-y, --symlinks" "store symbolic links as such";
    Exclude "-x, --exclude=PATTERN" "skip names that match any pattern up to the next option";
    Include "-i, --include=PATTERN" "take only such names";
    Names "-@, --names-stdin" "read names from standard input";
    Update "-u, --update" "replace only older copies";
    Freshen "-f, --freshen" "likewise, and add nothing";
    Sync "--filesync" "(-FS) replace changed copies, and remove those of other files";
    Delete "-d, --delete" "remove the members that match a FILE";
    Move "-m, --move" "remove the files afterwards";
    Test "-T, --test" "test the archive";
    Show "--show-files" "(-sf) list the archive";
    NoExtra "-X, --strip-extra" "store no exact times";
    NoEffect "-v, -g, --verbose, --grow" "";
}

const BAD_ARCHIVE: u8 = 3;
const NOTHING_TO_DO: u8 = 12;
const CANNOT_WRITE: u8 = 15;
const BAD_USAGE: u8 = 16;
const UNREADABLE: u8 = 18;
/// A file shorter than this is first compressed on trial, and stored as it is if that gains nothing.
const TRIAL_LEN: usize = 4096;
const PACKED_EXTENSIONS: [&str; 6] = ["zip", "Z", "zoo", "arc", "lzh", "arj"];

type Archive = ZipArchive<BufReader<File>>;

#[derive(Default)]
struct Zip {
    /// The options that take no value.
    flags: Vec<Opt>,
    level: Option<u8>,
    excluded: Vec<OsString>,
    included: Vec<OsString>,
    /// `None` is standard output.
    archive: Option<PathBuf>,
    status: u8,
}

/// A file to store.
struct Source {
    name: Vec<u8>,
    path: PathBuf,
    metadata: Metadata,
}

/// What becomes of a member of the new or the old archive.
enum Step<'a> {
    Keep(&'a Entry),
    Delete(&'a Entry),
    Write(&'a Source, &'static str),
}

/// Runs `zip`.
pub fn main(args: Args) -> Result<u8> {
    command::set_failure_status(BAD_USAGE);
    let mut zip = Zip::default();
    let names = zip.parse(args)?;
    let mut old =
        zip.archive.as_deref().filter(|path| path.exists()).map(|path| zip.open(path)).transpose()?;
    let entries = old
        .as_mut()
        .map(Entry::all)
        .transpose()
        .map_err(|error| zip.fatal(BAD_ARCHIVE, &error.to_string()))?;
    let entries = entries.unwrap_or_default();
    if zip.has(Opt::Show) {
        let names: String = entries.iter().map(|entry| format!("  {}\n", entry.shown())).collect();
        let (count, size) =
            (entries.len(), entries.iter().map(|entry| entry.size).fold(0, u64::saturating_add));
        return writeln!(Output::stdout(), "Archive contains:\n{names}Total {count} entries ({size} bytes)")
            .map(|()| 0);
    }

    let sources = if zip.has(Opt::Delete) { Vec::new() } else { zip.gather(&names, &entries)? };
    let steps = zip.plan(&names, &entries, &sources);
    if steps.iter().any(|step| !matches!(step, Step::Keep(_))) {
        zip.rewrite(old, &steps)?;
    } else if zip.has(Opt::Sync) && !sources.is_empty() {
        zip.say("Archive is current")?;
    } else if zip.has(Opt::Update) || zip.has(Opt::Freshen) {
        return Ok(NOTHING_TO_DO);
    } else if !zip.has(Opt::Test) || entries.is_empty() {
        return Err(zip.fatal(NOTHING_TO_DO, "Nothing to do!"));
    }
    if zip.has(Opt::Test) {
        zip.test()?;
    }
    if zip.has(Opt::Move) && zip.status == 0 {
        for Source { path, metadata, .. } in sources.iter().rev() {
            // A folder stays if something in it was excluded.
            let removed =
                if metadata.is_dir() { fs::remove_dir(path).or(Ok(())) } else { fs::remove_file(path) };
            removed.or_else(|_| zip.warn(&format!("error deleting {}", path.display())))?;
        }
    }
    Ok(zip.status)
}

impl Zip {
    fn parse(&mut self, args: Args) -> Result<Vec<OsString>> {
        let spelt_out = args.into_iter().map(|arg| match arg.as_bytes() {
            b"-FS" => "--filesync".into(),
            b"-sf" => "--show-files".into(),
            _ => arg,
        });
        let (mut parser, mut names, mut last) = (Opt::parser(spelt_out.collect()), Vec::new(), None);
        loop {
            let option = parser.next_option()?;
            match last {
                Some(Opt::Exclude) => self.excluded.extend(parser.take_operands()),
                Some(Opt::Include) => self.included.extend(parser.take_operands()),
                _ => names.extend(parser.take_operands()),
            }
            last = option;
            match option {
                Some(Opt::Exclude) => self.excluded.push(parser.value()),
                Some(Opt::Include) => self.included.push(parser.value()),
                Some(Opt::Level) => self.level = parser.bytes().last().map(|digit| digit - b'0'),
                Some(flag) => self.flags.push(flag),
                None => break,
            }
        }
        if names.is_empty() {
            return Err(Error::usage("missing archive name"));
        }
        let archive = PathBuf::from(names.remove(0));
        let has_extension = archive.file_name().is_some_and(|name| name.as_bytes().contains(&b'.'));
        self.archive =
            (archive != *"-").then(|| if has_extension { archive } else { archive.with_extension("zip") });
        if self.has(Opt::Names) {
            let mut reader = Reader::new(Input::stdin());
            while let Some(line) = reader.line(b'\n')? {
                names.extend((!line.is_empty()).then(|| OsStr::from_bytes(line).into()));
            }
        }
        Ok(names)
    }

    fn has(&self, flag: Opt) -> bool {
        self.flags.contains(&flag)
    }

    /// All of zip's reports go to standard output, unless the archive does.
    fn print(&self, line: &str) -> Result<()> {
        if self.archive.is_some() {
            writeln!(Output::stdout(), "{line}")
        } else {
            Ok(writeln!(io::stderr(), "{line}")?)
        }
    }

    fn say(&self, line: &str) -> Result<()> {
        if self.has(Opt::Quiet) { Ok(()) } else { self.print(line) }
    }

    fn warn(&self, warning: &str) -> Result<()> {
        self.say(&format!("\tzip warning: {warning}"))
    }

    fn fatal(&self, status: u8, problem: &str) -> Error {
        let archive = self.archive.as_deref().unwrap_or("-".as_ref()).display();
        self.print(&format!("\nzip error: {problem} ({archive})")).err().unwrap_or(Error::silent(status))
    }

    fn open(&self, path: &Path) -> Result<Archive> {
        let file = File::open(path).map_err(|error| self.fatal(UNREADABLE, &error_text(&error)))?;
        ZipArchive::new(BufReader::new(file))
            .map_err(|_| self.fatal(BAD_ARCHIVE, "Zip file structure invalid"))
    }

    fn admits(&self, name: &[u8]) -> bool {
        let matches = |pattern: &OsString| {
            posix_glob::matches(pattern.as_bytes().strip_prefix(b"./").unwrap_or(pattern.as_bytes()), name)
        };
        !self.excluded.iter().any(matches) && (self.included.is_empty() || self.included.iter().any(matches))
    }

    fn gather(&self, names: &[OsString], entries: &[Entry]) -> Result<Vec<Source>> {
        let mut pending: Vec<PathBuf> = names.iter().rev().map(PathBuf::from).collect();
        if names.is_empty() && (self.has(Opt::Update) || self.has(Opt::Freshen)) {
            pending.extend(
                entries
                    .iter()
                    .map(|entry| command::path(&entry.name).to_owned())
                    .filter(|path| path.exists()),
            );
        }
        let archive = self.archive.as_ref().and_then(|path| path.metadata().ok());
        let (mut sources, mut seen) = (Vec::new(), HashMap::new());
        while let Some(path) = pending.pop() {
            let found = match self.has(Opt::Links) {
                _ if path == *"-" => Input::stdin().metadata(),
                true => path.symlink_metadata(),
                false => path.metadata(),
            };
            let Ok(metadata) = found else {
                self.warn(&format!("name not matched: {}", path.display()))?;
                continue;
            };
            if metadata.is_dir() && self.has(Opt::Recursive) {
                let start = pending.len();
                let children = command::list_directory(&path).or_else(|_| {
                    self.warn(&format!("could not read {}", path.display())).map(|()| Vec::new())
                })?;
                pending.extend(children.into_iter().map(|(name, _)| path.join(name)));
                pending[start..].sort_by(|a, b| b.cmp(a));
            }
            let parts =
                path.components().filter(|part| matches!(part, Component::Normal(_) | Component::ParentDir));
            let mut name = parts.collect::<PathBuf>().into_os_string().into_vec();
            name.extend((metadata.is_dir() && !name.is_empty()).then_some(b'/'));
            let is_archive = archive
                .as_ref()
                .is_some_and(|own| (own.dev(), own.ino()) == (metadata.dev(), metadata.ino()));
            let is_unwanted_folder = metadata.is_dir() && (self.has(Opt::Junk) || self.has(Opt::NoFolders));
            let is_special =
                !(metadata.is_file() || metadata.is_dir() || metadata.is_symlink() || path == *"-");
            if name.is_empty() || is_archive || is_unwanted_folder || is_special || !self.admits(&name) {
                continue;
            }
            if self.has(Opt::Junk) {
                name = path.file_name().unwrap_or_default().as_bytes().into();
            }
            match seen.insert(name.clone(), metadata.ino()) {
                None => sources.push(Source { name, path, metadata }),
                Some(earlier) if earlier == metadata.ino() => {}
                Some(_) => {
                    return Err(self
                        .fatal(BAD_USAGE, &format!("cannot repeat the name {} in zip file", shown(&name))));
                }
            }
        }
        Ok(sources)
    }

    fn plan<'a>(&self, names: &[OsString], entries: &'a [Entry], sources: &'a [Source]) -> Vec<Step<'a>> {
        let by_name: HashMap<_, _> = sources.iter().map(|source| (&source.name, source)).collect();
        let is_named = |entry: &Entry| {
            self.admits(&entry.name)
                && names.iter().any(|name| posix_glob::matches(name.as_bytes(), &entry.name))
        };
        let for_entry = |entry: &'a Entry| {
            let Some(source) = by_name.get(&entry.name) else {
                let is_doomed = (self.has(Opt::Sync) && !sources.is_empty())
                    || (self.has(Opt::Delete) && is_named(entry));
                return if is_doomed { Step::Delete(entry) } else { Step::Keep(entry) };
            };
            let (time, has_same_size) =
                (source.metadata.mtime(), entry.is_folder() || source.metadata.len() == entry.size);
            let is_current = match self.has(Opt::Sync) {
                true => has_same_size && to_dos(time) == to_dos(entry.modified),
                false => (self.has(Opt::Update) || self.has(Opt::Freshen)) && time <= entry.modified,
            };
            let verb = if self.has(Opt::Freshen) { "freshening" } else { "updating" };
            if is_current { Step::Keep(entry) } else { Step::Write(source, verb) }
        };
        let stored: HashSet<_> = entries.iter().map(|entry| &entry.name).collect();
        let added = sources.iter().filter(|source| !stored.contains(&source.name) && !self.has(Opt::Freshen));
        entries.iter().map(for_entry).chain(added.map(|source| Step::Write(source, "  adding"))).collect()
    }

    fn rewrite(&mut self, old: Option<Archive>, steps: &[Step]) -> Result<()> {
        let beside = self.archive.clone().unwrap_or_else(|| std::env::temp_dir().join("-"));
        let draft = posix_fs::draft::name_beside(&beside);
        let written = self.write(&draft, old, steps).and_then(|(mut file, entries)| {
            match &self.archive {
                Some(path) => {
                    path.metadata().map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
                    fs::rename(&draft, path)?;
                }
                None => file.rewind().and_then(|()| io::copy(&mut file, &mut Output::stdout())).map(drop)?,
            }
            Ok(entries)
        });
        let _ = fs::remove_file(&draft);
        let entries = written.map_err(|error| {
            self.fatal(CANNOT_WRITE, &format!("Could not write output file: {}", error_text(&error)))
        })?;

        let by_name: HashMap<_, _> = entries.iter().map(|entry| (&entry.name, entry)).collect();
        steps.iter().try_for_each(|step| match step {
            Step::Delete(entry) => self.say(&format!("deleting: {}", entry.shown())),
            Step::Write(source, verb) if let Some(entry) = by_name.get(&source.name) => {
                let method = if entry.is_stored() { "stored" } else { "deflated" };
                self.say(&format!(
                    "{verb}: {} ({method} {}%)",
                    entry.shown(),
                    percent_saved(entry.size, entry.packed).round()
                ))
            }
            _ => Ok(()),
        })
    }

    fn write(
        &mut self,
        draft: &Path,
        mut old: Option<Archive>,
        steps: &[Step],
    ) -> io::Result<(File, Vec<Entry>)> {
        let file = File::options().read(true).write(true).create_new(true).open(draft)?;
        let (mut writer, mut copier) =
            (ZipWriter::new(BufWriter::new(file)).set_auto_large_file(), Copier::default());
        if let Some(old) = &old {
            writer.set_raw_comment(old.comment().into())?;
        }
        for step in steps {
            match (step, &mut old) {
                (Step::Keep(entry), Some(old)) => writer.raw_copy_file(old.by_index_raw(entry.index)?)?,
                (Step::Write(source, _), _) => match self.add(&mut writer, source, &mut copier) {
                    Ok(()) => {}
                    Err(Fault::Write(error)) => return Err(error),
                    // Carrying on would lose the copy that the archive has.
                    Err(Fault::Read(error))
                        if old.as_ref().is_some_and(|old| old.index_for_name_raw(&source.name).is_some()) =>
                    {
                        return Err(io::Error::other(format!(
                            "{}: {}",
                            source.path.display(),
                            error_text(&error)
                        )));
                    }
                    Err(Fault::Read(error)) => {
                        super::report_error(format!(
                            "zip warning: could not read {}: {}",
                            source.path.display(),
                            error_text(&error)
                        ));
                        self.status = UNREADABLE;
                    }
                },
                _ => {}
            }
        }
        let file = writer.finish()?.into_inner()?;
        let entries = Entry::all(&mut ZipArchive::new(BufReader::new(&file))?)?;
        Ok((file, entries))
    }

    fn add(
        &self,
        writer: &mut ZipWriter<BufWriter<File>>,
        source: &Source,
        copier: &mut Copier,
    ) -> std::result::Result<(), Fault> {
        let Source { name, path, metadata } = source;
        let data: Box<dyn Read> = match metadata.file_type() {
            kind if kind.is_dir() => Box::new(io::empty()),
            kind if kind.is_symlink() => Box::new(io::Cursor::new(
                fs::read_link(path).map_err(Fault::Read)?.into_os_string().into_vec(),
            )),
            _ => Box::new(Input::open(path).map_err(Fault::Read)?),
        };
        let mut data = Reader::new(data);
        let start = peek(&mut data, TRIAL_LEN).map_err(Fault::Read)?;
        let is_packed = path
            .extension()
            .is_some_and(|extension| PACKED_EXTENSIONS.iter().any(|packed| extension == *packed));
        let deflates = self.level != Some(0)
            && !is_packed
            && !metadata.is_symlink()
            && (start.len() == TRIAL_LEN || shrinks(start));

        const REGULAR_FILE: u32 = 0o100644;
        const DOS_FOLDER: u32 = 0x10;
        let mode = if *path == *"-" { REGULAR_FILE } else { metadata.mode() };
        let mut options = SimpleFileOptions::default()
            .system(System::Unix)
            .external_attributes(mode << 16 | if metadata.is_dir() { DOS_FOLDER } else { 0 })
            .last_modified_time(to_dos(metadata.mtime()))
            .large_file(metadata.len() >= u32::MAX.into())
            .compression_method(if deflates {
                CompressionMethod::Deflated
            } else {
                CompressionMethod::Stored
            })
            .compression_level(self.level.filter(|_| deflates).map(i64::from))
            .into_full_options();
        let unwritable = |error| Fault::Write(io::Error::from(error));
        if let Some(time) = metadata.mtime().try_into().ok().filter(|_| !self.has(Opt::NoExtra)) {
            options = options.with_extended_timestamp(Some(time), None, None).map_err(unwritable)?;
        }
        writer.start_file_with_options(options.name(name)).map_err(unwritable)?;
        copier
            .copy(&mut data, writer)
            .map(drop)
            .or_else(|fault| writer.abort_file().map_err(unwritable).and(Err(fault)))
    }

    fn test(&self) -> Result<()> {
        let Some(path) = &self.archive else { return Ok(()) };
        let mut archive = self.open(path)?;
        for index in 0..archive.len() {
            let read = archive
                .by_index(index)
                .map_err(io::Error::from)
                .and_then(|mut data| io::copy(&mut data, &mut io::sink()));
            read.map_err(|error| self.fatal(BAD_ARCHIVE, &format!("Zip file invalid: {error}")))?;
        }
        self.say(&format!("test of {} OK", path.display()))
    }
}

fn shrinks(data: &[u8]) -> bool {
    let mut encoder = DeflateEncoder::new(Counted::new(io::sink()), flate2::Compression::default());
    let packed = || encoder.write_all(data).and_then(|()| encoder.finish());
    !data.is_empty() && packed().is_ok_and(|packed| packed.count < data.len() as u64)
}
