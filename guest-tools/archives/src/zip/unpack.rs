//! `unzip`.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use command::{Args, OsStrExt, Output, Result, error_text};
use gnu_options::Options;
use posix_glob::Flags;
use zip::result::ZipError;
use zip::{ZipArchive, ZipReadOptions};

use super::entry::{Entry, shown};
use super::{give_up, listing, report_error};
use crate::extraction::{Destination, NewFile, has_dot_dot, relative};
use crate::stream::{Copier, Fault};
use crate::time::set_modified;

gnu_options::options! {
    enum Opt, "[OPTION]... ARCHIVE [PATTERN]... [-x PATTERN...] [-d DIR]",
        "Unpack, list or test the members of a zip file that match any PATTERN, or all.";
    List "-l" "list them";
    Verbose "-v" "list them with methods and checksums";
    Info "-Z" "list them with modes";
    Names "-1" "with -Z, list only their names";
    Test "-t" "test them";
    Pipe "-p" "write them to standard output";
    Show "-c" "likewise, each after its name";
    Comment "-z" "show the archive's comment";
    Folder "-d DIR" "unpack into DIR";
    Exclude "-x" "the patterns that follow are of members to skip";
    Overwrite "-o" "replace files without asking";
    Never "-n" "never replace a file";
    Update "-u" "replace only older files";
    Freshen "-f" "likewise, and make no new ones";
    Junk "-j" "leave out the members' folders";
    IgnoreCase "-C" "patterns ignore case";
    NoTimes "-D" "do not restore the times of folders; twice, of files either";
    Password "-P PASSWORD" "decrypt with PASSWORD";
    Quiet "-q" "say less; may be repeated";
}

const WARNING: u8 = 1;
const DAMAGED: u8 = 2;
const NO_ARCHIVE: u8 = 9;
const BAD_USAGE: u8 = 10;
const NO_MATCH: u8 = 11;
const CANNOT_WRITE: u8 = 50;
const UNSUPPORTED: u8 = 81;
const BAD_PASSWORD: u8 = 82;
/// The longest target of a symbolic link.
const LINK_MAX: u64 = 4096;

type Archive = ZipArchive<BufReader<File>>;

#[derive(Default)]
struct Unzip {
    /// The option that chose something other than unpacking.
    task: Option<Opt>,
    folder: PathBuf,
    /// The answer for every file that is in the way, once there is one.
    overwrites: Option<bool>,
    only_newer: bool,
    only_existing: bool,
    junks_folders: bool,
    ignores_case: bool,
    times_skipped: usize,
    password: Option<Vec<u8>>,
    quiet: usize,
    copier: Copier,
    status: u8,
}

/// Runs `unzip`.
pub fn main(args: Args) -> Result<u8> {
    command::set_failure_status(BAD_USAGE);
    let mut unzip = Unzip::default();
    let [operands, excluded] = unzip.parse(args)?;
    let Some((name, wanted)) = operands.split_first() else { return Err(Opt::SPEC.print_help()) };
    let (path, mut archive) = unzip.open(name.as_ref())?;
    let mut entries =
        Entry::all(&mut archive).map_err(|error| give_up(DAMAGED, format!("error: {error}")))?;
    let count = entries.len();

    let flags = Flags { ignore_case: unzip.ignores_case, ..Flags::default() };
    let matches =
        |pattern: &OsString, entry: &Entry| posix_glob::fnmatch(pattern.as_bytes(), &entry.name, flags);
    let unmatched: Vec<_> =
        wanted.iter().filter(|pattern| !entries.iter().any(|entry| matches(pattern, entry))).collect();
    let matches_any =
        |patterns: &[OsString], entry: &Entry| patterns.iter().any(|pattern| matches(pattern, entry));
    entries
        .retain(|entry| (wanted.is_empty() || matches_any(wanted, entry)) && !matches_any(&excluded, entry));

    let mut out = Output::stdout();
    if !archive.comment().is_empty() && (unzip.quiet == 0 || unzip.task == Some(Opt::Comment)) {
        out.put_record(archive.comment().trim_ascii_end(), b'\n')?;
    }
    match unzip.task {
        None => unzip.unpack(&mut archive, &entries)?,
        Some(Opt::List) => listing::brief(&entries, unzip.quiet < 2)?,
        Some(Opt::Verbose) => listing::verbose(&entries, unzip.quiet < 2)?,
        Some(Opt::Names) => entries.iter().try_for_each(|entry| writeln!(out, "{}", entry.shown()))?,
        Some(Opt::Info) => {
            writeln!(out, "Zip file size: {} bytes, number of entries: {count}", path.metadata()?.len())?;
            listing::long(&entries, wanted.is_empty())?;
        }
        Some(Opt::Test) => unzip.test(&mut archive, &entries, &path)?,
        Some(Opt::Pipe | Opt::Show) => unzip.print(&mut archive, &entries)?,
        Some(_) => {}
    }
    let is_table = matches!(unzip.task, Some(Opt::List | Opt::Verbose));
    for pattern in unmatched.into_iter().filter(|_| !is_table) {
        unzip.fail(NO_MATCH, format!("caution: filename not matched:  {}", pattern.display()));
    }
    Ok(match count {
        0 => return Err(give_up(WARNING, format!("warning [{}]:  zipfile is empty", path.display()))),
        _ if entries.is_empty() => NO_MATCH,
        _ => unzip.status,
    })
}

impl Unzip {
    /// Returns the operands before `-x`, and after it.
    fn parse(&mut self, args: Args) -> Result<[Vec<OsString>; 2]> {
        let (mut parser, mut before_exclusions) = (Opt::parser(args), None);
        while let Some(option) = parser.next_option()? {
            match option {
                Opt::List | Opt::Info if self.task.is_some() => {}
                Opt::Names | Opt::Pipe => (self.task, self.quiet) = (Some(option), 2),
                Opt::List | Opt::Verbose | Opt::Info | Opt::Test | Opt::Show | Opt::Comment => {
                    self.task = Some(option)
                }
                Opt::Folder => self.folder = parser.value().into(),
                Opt::Exclude if before_exclusions.is_none() => {
                    before_exclusions = Some(parser.take_operands())
                }
                Opt::Exclude => {}
                Opt::Overwrite | Opt::Never => self.overwrites = Some(option == Opt::Overwrite),
                Opt::Update | Opt::Freshen => {
                    (self.only_newer, self.only_existing) = (true, option == Opt::Freshen)
                }
                Opt::Junk => self.junks_folders = true,
                Opt::IgnoreCase => self.ignores_case = true,
                Opt::NoTimes => self.times_skipped += 1,
                Opt::Password => self.password = Some(parser.bytes()),
                Opt::Quiet => self.quiet += 1,
            }
        }
        Ok(match before_exclusions.filter(|operands| !operands.is_empty()) {
            Some(operands) => [operands, parser.operands()],
            None => [parser.operands(), Vec::new()],
        })
    }

    fn open(&self, name: &Path) -> Result<(PathBuf, Archive)> {
        let candidates = [name.into(), name.with_added_extension("zip"), name.with_added_extension("ZIP")];
        let found = candidates.into_iter().find(|path| path.exists() && !path.is_dir());
        let name = name.display();
        let missing =
            || give_up(NO_ARCHIVE, format!("unzip:  cannot find or open {name}, {name}.zip or {name}.ZIP."));
        let path = found.ok_or_else(missing)?;
        let unreadable = |error| {
            give_up(NO_ARCHIVE, format!("unzip:  cannot open {}: {}", path.display(), error_text(&error)))
        };
        let file = File::open(&path).map_err(unreadable)?;
        self.say(format_args!("Archive:  {}\n", path.display()))?;
        let invalid =
            |error| give_up(NO_ARCHIVE, format!("unzip:  cannot find zipfile directory in {name}: {error}"));
        Ok((path, ZipArchive::new(BufReader::new(file)).map_err(invalid)?))
    }

    fn say(&self, text: std::fmt::Arguments) -> Result<()> {
        if self.quiet == 0 { Output::stdout().write_fmt(text) } else { Ok(()) }
    }

    fn fail(&mut self, status: u8, message: String) {
        report_error(message);
        self.status = self.status.max(status);
    }

    fn reader<'a>(&mut self, archive: &'a mut Archive, entry: &Entry) -> Option<impl Read + use<'a>> {
        let opened = archive
            .by_index_with_options(entry.index, ZipReadOptions::new().password(self.password.as_deref()));
        let explain = |error| match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
                (BAD_PASSWORD, "needs a password (-P)".into())
            }
            ZipError::InvalidPassword => (BAD_PASSWORD, "incorrect password".into()),
            ZipError::CompressionMethodNotSupported(method) => {
                (UNSUPPORTED, format!("unsupported compression method {method}"))
            }
            ZipError::UnsupportedArchive(why) => (UNSUPPORTED, why.into()),
            error => (DAMAGED, format!("damaged: {error}")),
        };
        opened
            .map_err(explain)
            .map_err(|(status, why)| self.fail(status, format!("   skipping: {:22}  {why}", entry.shown())))
            .ok()
    }

    /// Returns whether all of a member was copied and its checksum is right.
    fn copy(&mut self, data: &mut dyn Read, entry: &Entry, out: &mut dyn Write) -> bool {
        match self.copier.copy(data, out) {
            Ok(_) => return true,
            Err(Fault::Read(error)) => {
                self.fail(DAMAGED, format!("{}:  {}", entry.shown(), error_text(&error)))
            }
            Err(Fault::Write(error)) => {
                self.fail(CANNOT_WRITE, format!("{}:  {}", entry.shown(), error_text(&error)))
            }
        }
        false
    }

    fn test(&mut self, archive: &mut Archive, entries: &[Entry], path: &Path) -> Result<()> {
        for entry in entries {
            if self
                .reader(archive, entry)
                .is_some_and(|mut data| self.copy(&mut data, entry, &mut io::sink()))
            {
                self.say(format_args!("    testing: {:22}   OK\n", entry.shown()))?;
            }
        }
        let (path, count) = (path.display(), entries.len());
        match self.status {
            0 if self.quiet > 1 => Ok(()),
            0 if count == archive.len() => {
                writeln!(Output::stdout(), "No errors detected in compressed data of {path}.")
            }
            0 => writeln!(
                Output::stdout(),
                "No errors detected in {path} for the {count} file{} tested.",
                if count == 1 { "" } else { "s" }
            ),
            _ => writeln!(Output::stdout(), "At least one error was detected in {path}."),
        }
    }

    fn announce(&self, entry: &Entry, name: &[u8]) -> Result<()> {
        self.say(format_args!(
            "{:>11}: {:22}  \n",
            if entry.is_stored() { "extracting" } else { "inflating" },
            shown(name)
        ))
    }

    fn print(&mut self, archive: &mut Archive, entries: &[Entry]) -> Result<()> {
        for entry in entries {
            if let Some(mut data) = self.reader(archive, entry) {
                self.announce(entry, &entry.name)?;
                self.copy(&mut data, entry, &mut Output::stdout());
                self.say(format_args!("\n"))?;
            }
        }
        Ok(())
    }

    fn unpack(&mut self, archive: &mut Archive, entries: &[Entry]) -> Result<()> {
        let root = self.folder.join(".");
        let made = if root.is_dir() { Ok(()) } else { fs::create_dir(&self.folder) };
        let mut destination = made.and_then(|()| Destination::new(Some(&root))).map_err(|error| {
            let folder = self.folder.display();
            give_up(
                DAMAGED,
                format!(
                    "checkdir:  cannot create extraction directory: {folder}\n{:11}{}",
                    "",
                    error_text(&error)
                ),
            )
        })?;
        let mut links = Vec::new();
        for entry in entries {
            let Some(path) = self.path_for(entry) else { continue };
            // Before any question about replacing what is behind the link.
            if let Err(error) = destination.confine(&path) {
                self.cannot_create(&path, &error);
                continue;
            }
            let shown = shown(path.as_os_str().as_bytes());
            let outcome = if entry.is_folder() {
                let made = destination.create_folder(&path, false);
                if let Ok(true) = made {
                    self.say(format_args!("   creating: {shown}/\n"))?;
                    let modified = (self.times_skipped == 0).then_some((entry.modified, 0));
                    destination.finish_later(&path, entry.mode.map(|mode| mode & 0o777), modified);
                }
                made.map(drop).or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
            } else if !self.may_write(entry, &path) {
                continue;
            } else if let Some(mut data) = self.reader(archive, entry) {
                if entry.is_link {
                    let mut target = Vec::new();
                    if !self.copy(&mut data.take(LINK_MAX), entry, &mut target) {
                        continue;
                    }
                    self.say(format_args!(
                        "    linking: {shown:22}  -> {} \n",
                        super::entry::shown(&target)
                    ))?;
                    links.push((path, target));
                    continue;
                }
                match destination.create_file(&path, true, 0o666, entry.size) {
                    Ok(file) => {
                        self.announce(entry, path.as_os_str().as_bytes())?;
                        self.fill(file, entry, &path, &mut data)
                    }
                    Err(error) => Err(error),
                }
            } else {
                continue;
            };
            outcome.unwrap_or_else(|error| self.cannot_create(&path, &error));
        }

        // Links come last, so that no member can be written through one.
        if !links.is_empty() {
            self.say(format_args!("finishing deferred symbolic links:\n"))?;
        }
        for (path, target) in links {
            self.say(format_args!("  {:22} -> {}\n", shown(path.as_os_str().as_bytes()), shown(&target)))?;
            let linked = destination.create_node(&path, true, |at| symlink(command::path(&target), at));
            linked.unwrap_or_else(|error| self.cannot_create(&path, &error));
        }
        destination.finish().iter().for_each(|(path, error)| self.cannot_create(path, error));
        Ok(())
    }

    fn cannot_create(&mut self, path: &Path, error: &io::Error) {
        self.fail(
            CANNOT_WRITE,
            format!("error:  cannot create {}\n        {}", path.display(), error_text(error)),
        );
    }

    fn path_for(&mut self, entry: &Entry) -> Option<PathBuf> {
        let name = command::path(relative(&entry.name));
        if self.junks_folders {
            return name.file_name().filter(|_| !entry.is_folder()).map(|name| self.folder.join(name));
        }
        if has_dot_dot(&entry.name) {
            self.fail(WARNING, format!("warning:  skipped {}, whose name contains \"../\"", entry.shown()));
            return None;
        }
        if entry.name.starts_with(b"/") {
            self.fail(WARNING, format!("warning:  stripped absolute path spec from {}", entry.shown()));
        }
        // With a trailing slash or dot, the system would follow a link of that name.
        name.file_name().map(|_| self.folder.join(name).components().collect())
    }

    fn may_write(&mut self, entry: &Entry, path: &Path) -> bool {
        let Ok(found) = path.symlink_metadata() else { return !self.only_existing };
        if self.only_newer && found.mtime() >= entry.modified {
            return false;
        }
        while self.overwrites.is_none() {
            let _ = Output::stdout().flush();
            eprint!("replace {}? [y]es, [n]o, [A]ll, [N]one: ", path.display());
            let mut answer = String::new();
            let _ = io::stdin().read_line(&mut answer);
            match answer.chars().next() {
                Some(letter @ ('y' | 'n')) => return letter == 'y',
                Some(letter @ ('A' | 'N')) => self.overwrites = Some(letter == 'A'),
                Some(_) => report_error(format!("error:  invalid response [{}]", answer.trim_end())),
                None => {
                    self.fail(WARNING, " NULL\n(EOF or read error, treating as \"[N]one\" ...)".into());
                    self.overwrites = Some(false);
                }
            }
        }
        self.overwrites == Some(true)
    }

    fn fill(&mut self, mut file: NewFile, entry: &Entry, path: &Path, data: &mut dyn Read) -> io::Result<()> {
        if !self.copy(data, entry, file.writer()) {
            return Ok(());
        }
        file.commit()?;
        entry.mode.map_or(Ok(()), |mode| fs::set_permissions(path, Permissions::from_mode(mode & 0o777)))?;
        if self.times_skipped < 2 { set_modified(path, (entry.modified, 0)) } else { Ok(()) }
    }
}
