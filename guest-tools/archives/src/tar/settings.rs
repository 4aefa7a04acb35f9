//! What the options of `tar` ask for.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use accounts::{Database, GROUPS, USERS};
use command::{Args, Error, Input, OsStrExt, OsStringExt, Reader, Result};
use gnu_options::{Options, Parser, number};
use jiff::{Timestamp, civil};
use posix_fs::backup::Backup;
use posix_fs::mode::ModeChange;

use super::cannot;
use super::member::Account;
use super::options::{Opt, split_words, with_dashes};
use super::select::{Matching, Pattern, Patterns};
use super::transform::Transform;
use super::write::Format;
use crate::compression::Compression;
use crate::time;

const CACHE_SIGNATURE: &[u8] = b"Signature: 8a477f597d28d172789f06886806bc55";
const VERSION_CONTROL: &str = ".git .gitignore .gitattributes .gitmodules .hg .hgignore .hgtags .svn .bzr .bzrignore \
    .bzrtags CVS .cvsignore RCS SCCS _darcs";

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Create,
    Append,
    Update,
    List,
    Extract,
    Compare,
    Delete,
}

/// What to do about a file that is in a member's way.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Existing {
    #[default]
    Replace,
    Refuse,
    Skip,
    SkipIfNewer,
}

/// A name from the command line, and the folder that it is relative to.
pub struct Operand {
    pub folder: PathBuf,
    pub name: Vec<u8>,
    /// Whether a folder is taken without its contents.
    pub is_shallow: bool,
}

/// A file that keeps its folder's contents out of an archive.
pub struct Tag {
    pub name: OsString,
    /// What it must start with.
    pub signature: &'static [u8],
    pub keeps_folder: bool,
    pub keeps_itself: bool,
}

#[derive(Default)]
pub struct Settings {
    /// `None` is standard input or output.
    pub archive: Option<PathBuf>,
    pub compression: Option<Compression>,
    pub program: Option<OsString>,
    pub operands: Vec<Operand>,
    /// Whether there was a `-T`, and how such lists are read.
    has_list: bool,
    has_nul_lists: bool,
    has_verbatim_lists: bool,
    /// Where all `-C` options lead.
    pub folder: PathBuf,
    pub excluded: Patterns,
    pub tags: Vec<Tag>,
    pub one_file_system: bool,
    pub occurrence: Option<u64>,
    pub matching: Matching,
    is_shallow: bool,
    pub newer_than: Option<i64>,
    pub keeps_absolute: bool,
    pub transforms: Vec<Transform>,

    pub verbosity: u8,
    pub shows_transformed: bool,
    pub numeric_owner: bool,
    pub full_time: bool,
    pub utc: bool,

    pub format: Format,
    pub follows_links: bool,
    pub copies_hard_links: bool,
    pub removes_files: bool,
    pub is_tolerant: bool,
    pub owner: Option<Account>,
    pub group: Option<Account>,
    pub mode: Option<ModeChange>,
    pub time: Option<i64>,
    pub clamps_time: bool,
    pub verifies: bool,
    pub checks_links: bool,
    pub blocking: Option<u64>,

    pub strip: usize,
    pub top_level: Option<OsString>,
    pub to_stdout: bool,
    pub existing: Existing,
    pub backup: Backup,
    pub keeps_folder_links: bool,
    pub touches: bool,
    pub keeps_modes: bool,
    pub keeps_owners: bool,
    pub ignores_zeros: bool,
}

pub fn parse(args: Args) -> Result<(Task, Settings)> {
    let defaults =
        split_words(std::env::var_os("TAR_OPTIONS").unwrap_or_default().as_bytes(), "TAR_OPTIONS")?;
    let mut parser = Opt::parser(defaults.into_iter().chain(with_dashes(args)?).collect());
    let is_root = command::sys::process::credentials().is_root();
    let (mut settings, mut task) =
        (Settings { keeps_modes: is_root, keeps_owners: is_root, ..Settings::default() }, None);
    let mut guesses_compression = false;
    while let Some(option) = parser.next_option()? {
        settings.add_operands(parser.take_operands());
        match option {
            _ if let Some(chosen) = task_of(option) => {
                if task.replace(chosen).is_some_and(|earlier| earlier != chosen) {
                    return Err(Error::usage(
                        "You may not specify more than one '-Acdtrux', '--delete' or  '--test-label' option",
                    ));
                }
            }
            Opt::Auto => guesses_compression = true,
            Opt::FilesFrom => settings.read_list(&parser.value())?,
            _ => settings.apply(option, &mut parser)?,
        }
    }
    settings.add_operands(parser.operands());
    // After all the names, it can only be meant for them.
    if settings.is_shallow && settings.operands.iter().all(|operand| !operand.is_shallow) {
        settings.operands.iter_mut().for_each(|operand| operand.is_shallow = true);
    }
    let is_compressed = |settings: &Settings| settings.compression.is_some() || settings.program.is_some();
    let missing = "You must specify one of the '-Acdtrux', '--delete' or '--test-label' options";
    let task = task.ok_or_else(|| Error::usage(missing))?;
    let archive = settings.archive.as_deref().unwrap_or(Path::new(""));
    if guesses_compression {
        let guess = archive.extension().and_then(OsStr::to_str).and_then(Compression::for_extension);
        settings.compression = guess.or(settings.compression);
    }
    if let Some(top_level) = settings.top_level.as_mut().filter(|name| name.is_empty()) {
        let stem = Path::new(
            archive.file_stem().ok_or_else(|| Error::usage("Cannot deduce top-level directory name"))?,
        );
        *top_level =
            if stem.extension() == Some("tar".as_ref()) { stem.with_extension("") } else { stem.into() }
                .into();
    }
    match task {
        Task::Create if settings.operands.is_empty() && !settings.has_list => {
            Err(Error::usage("Cowardly refusing to create an empty archive"))
        }
        Task::Create if settings.clamps_time && settings.time.is_none() => {
            Err(Error::usage("--clamp-mtime needs a date specified using --mtime"))
        }
        _ if settings.verifies
            && (task != Task::Create || settings.archive.is_none() || is_compressed(&settings)) =>
        {
            Err(Error::usage("Only a new archive in a plain file can be verified"))
        }
        Task::Append | Task::Update if settings.archive.is_none() => {
            Err(Error::usage("Options '-Aru' are incompatible with '-f -'"))
        }
        Task::Append | Task::Update | Task::Delete if is_compressed(&settings) => {
            Err(Error::usage("Cannot update compressed archives"))
        }
        _ => Ok((task, settings)),
    }
}

fn task_of(option: Opt) -> Option<Task> {
    Some(match option {
        Opt::Create => Task::Create,
        Opt::Extract => Task::Extract,
        Opt::List => Task::List,
        Opt::Append => Task::Append,
        Opt::Update => Task::Update,
        Opt::Compare => Task::Compare,
        Opt::Delete => Task::Delete,
        _ => return None,
    })
}

impl Settings {
    fn add_operands(&mut self, names: Vec<OsString>) {
        self.operands.extend(names.into_iter().map(|name| Operand {
            folder: self.folder.clone(),
            name: name.into_vec(),
            is_shallow: self.is_shallow,
        }));
    }

    /// Takes the names in a file, and the options between them.
    fn read_list(&mut self, file: &OsStr) -> Result<()> {
        self.has_list = true;
        for line in lines_of(file, if self.has_nul_lists { 0 } else { b'\n' })? {
            let text = line.as_bytes().trim_ascii_start();
            if self.has_nul_lists || self.has_verbatim_lists || !text.starts_with(b"-") {
                self.add_operands(vec![line]);
                continue;
            }
            let mut parser = Opt::parser(split_words(text, &file.to_string_lossy())?);
            while let Some(option) = parser.next_option()? {
                self.add_operands(parser.take_operands());
                // A list is data, and must not be able to name a program or another archive.
                if !option.is_positional() {
                    return Err(Error::new(format!(
                        "{}: {}: this option cannot be in a list",
                        file.display(),
                        line.display()
                    )));
                }
                self.apply(option, &mut parser)?;
            }
            self.add_operands(parser.operands());
        }
        Ok(())
    }

    fn add_tag(&mut self, option: Opt, value: OsString) {
        let (name, signature) = match option {
            Opt::ExcludeTag | Opt::ExcludeTagUnder | Opt::ExcludeTagAll => (value, &b""[..]),
            _ => ("CACHEDIR.TAG".into(), CACHE_SIGNATURE),
        };
        let keeps_folder = !matches!(option, Opt::ExcludeTagAll | Opt::ExcludeCachesAll);
        self.tags.push(Tag {
            name,
            signature,
            keeps_folder,
            keeps_itself: matches!(option, Opt::ExcludeTag | Opt::ExcludeCaches),
        });
    }

    fn exclude<'a>(&mut self, patterns: impl IntoIterator<Item = &'a [u8]>) {
        patterns
            .into_iter()
            .for_each(|pattern| self.excluded.push(Pattern::exclusion(pattern, self.matching)));
    }

    fn apply(&mut self, option: Opt, parser: &mut Parser<Opt>) -> Result<()> {
        let value = parser.value();
        let invalid = |what: &str| Error::usage(format!("{}: Invalid {what}", value.display()));
        match option {
            Opt::File => self.archive = (value != "-").then(|| value.into()),
            Opt::Directory => self.folder.push(value),
            Opt::Verbose => self.verbosity = self.verbosity.saturating_add(1),
            Opt::Gzip => self.compression = Some(Compression::Gzip),
            Opt::Bzip2 => self.compression = Some(Compression::Bzip2),
            Opt::Xz => self.compression = Some(Compression::Xz),
            Opt::Zstd => self.compression = Some(Compression::Zstd),
            Opt::Exclude => self.exclude([value.as_bytes()]),
            Opt::ExcludeFrom => self.exclude(lines_of(&value, b'\n')?.iter().map(|line| line.as_bytes())),
            Opt::ExcludeVcs => self.exclude(VERSION_CONTROL.split(' ').map(str::as_bytes)),
            Opt::ExcludeBackups => self.exclude([".#*", "*~", "#*#"].map(str::as_bytes)),
            Opt::Wildcards | Opt::NoWildcards => self.matching.wildcards = Some(option == Opt::Wildcards),
            Opt::Anchored | Opt::NoAnchored => self.matching.anchored = Some(option == Opt::Anchored),
            Opt::IgnoreCase | Opt::HeedCase => self.matching.ignore_case = option == Opt::IgnoreCase,
            Opt::MatchSlash | Opt::NoMatchSlash => self.matching.stops_at_slash = option == Opt::NoMatchSlash,
            Opt::Recursion | Opt::NoRecursion => self.is_shallow = option == Opt::NoRecursion,
            Opt::Null | Opt::NoNull => self.has_nul_lists = option == Opt::Null,
            Opt::Verbatim | Opt::NoVerbatim => self.has_verbatim_lists = option == Opt::Verbatim,
            Opt::AddFile => self.add_operands(vec![value]),
            Opt::Program => self.program = Some(value),
            Opt::ExcludeCaches | Opt::ExcludeCachesUnder | Opt::ExcludeCachesAll => {
                self.add_tag(option, value)
            }
            Opt::ExcludeTag | Opt::ExcludeTagUnder | Opt::ExcludeTagAll => self.add_tag(option, value),
            Opt::OneFileSystem => self.one_file_system = true,
            Opt::Occurrence if value.is_empty() => self.occurrence = Some(1),
            Opt::Occurrence => {
                self.occurrence = Some(number::parse_count(value.as_bytes()).map_err(|_| invalid("number"))?)
            }
            Opt::Backup => self.backup.enable((!value.is_empty()).then_some(value))?,
            Opt::Suffix => self.backup.set_suffix(value)?,
            Opt::KeepFolderLink => self.keeps_folder_links = true,
            Opt::ClampTime => self.clamps_time = true,
            Opt::Verify => self.verifies = true,
            Opt::CheckLinks => self.checks_links = true,
            Opt::Blocking => {
                let count =
                    number::parse_count(value.as_bytes()).ok().filter(|count| (1..1 << 20).contains(count));
                self.blocking = Some(count.ok_or_else(|| invalid("blocking factor"))?);
            }
            Opt::PaxOption => {
                let is_moot = |item: &[u8]| item.starts_with(b"delete=") || item.starts_with(b"exthdr.name=");
                if !value.as_bytes().split(|&byte| byte == b',').all(is_moot) {
                    return Err(Error::usage(format!("{}: Unsupported pax option", value.display())));
                }
            }
            Opt::Newer => self.newer_than = Some(date(&value).ok_or_else(|| invalid("date"))?),
            Opt::Dereference => self.follows_links = true,
            Opt::HardDereference => self.copies_hard_links = true,
            Opt::Absolute => self.keeps_absolute = true,
            Opt::Strip => {
                let count =
                    number::parse_count(value.as_bytes()).map_err(|_| invalid("number of elements"))?;
                self.strip = count.try_into().unwrap_or(usize::MAX);
            }
            Opt::Transform => self.transforms.extend(Transform::parse_all(value.as_bytes())?),
            Opt::ShowTransformed => self.shows_transformed = true,
            Opt::TopLevel => self.top_level = Some(value),
            Opt::Stdout => self.to_stdout = true,
            Opt::KeepOld => self.existing = Existing::Refuse,
            Opt::SkipOld => self.existing = Existing::Skip,
            Opt::KeepNewer => self.existing = Existing::SkipIfNewer,
            Opt::Overwrite => self.existing = Existing::Replace,
            Opt::Touch => self.touches = true,
            Opt::SameModes | Opt::MaskedModes => self.keeps_modes = option == Opt::SameModes,
            Opt::SameOwners | Opt::OwnOwners => self.keeps_owners = option == Opt::SameOwners,
            Opt::RemoveFiles => self.removes_files = true,
            Opt::Tolerant => self.is_tolerant = true,
            Opt::IgnoreZeros => self.ignores_zeros = true,
            Opt::Owner => {
                self.owner = Some(account(&value, USERS).ok_or_else(|| invalid("owner or group ID"))?)
            }
            Opt::Group => {
                self.group = Some(account(&value, GROUPS).ok_or_else(|| invalid("owner or group ID"))?)
            }
            Opt::Mode => {
                self.mode = Some(ModeChange::parse(value.as_bytes()).ok_or_else(|| invalid("mode"))?)
            }
            Opt::Time => self.time = Some(date(&value).ok_or_else(|| invalid("date"))?),
            Opt::NumericOwner => self.numeric_owner = true,
            Opt::FullTime => self.full_time = true,
            Opt::Utc => (self.utc, self.verbosity) = (true, self.verbosity.max(2)),
            Opt::Format => {
                let formats = [
                    ("gnu", Format::Gnu),
                    ("oldgnu", Format::Gnu),
                    ("pax", Format::Pax),
                    ("posix", Format::Pax),
                    ("ustar", Format::Ustar),
                ];
                self.format = gnu_options::choose("--format", &value, &formats)?;
            }
            Opt::Posix => self.format = Format::Pax,
            Opt::Sort => gnu_options::choose("--sort", &value, &[("none", ()), ("name", ()), ("inode", ())])?,
            _ => {}
        }
        Ok(())
    }
}

fn lines_of(file: &OsStr, delimiter: u8) -> Result<Vec<OsString>> {
    let mut reader = Reader::new(Input::open(file).map_err(|error| cannot("open", file, &error))?);
    let mut lines = Vec::new();
    while let Some(line) = reader.line(delimiter).map_err(|error| cannot("read", file, &error))? {
        lines.extend((!line.is_empty()).then(|| OsStr::from_bytes(line).into()));
    }
    Ok(lines)
}

fn account(text: &OsStr, database: Database) -> Option<Account> {
    let text = text.to_str()?;
    let (name, id) = match (text.split_once(':'), text.parse()) {
        (Some((name, id)), _) => (name.into(), id.parse().ok()?),
        (_, Ok(id)) => (database.name(id).unwrap_or_default(), id),
        _ => (text.into(), database.id(text.as_ref()).unwrap_or(1000)),
    };
    Some(Account { name: name.into_bytes(), id: id.into() })
}

fn date(text: &OsStr) -> Option<i64> {
    if matches!(text.as_bytes(), [b'/' | b'.', ..]) {
        return Some(std::fs::metadata(text).ok()?.mtime());
    }
    let text = text.to_str()?;
    if let Some(seconds) = text.strip_prefix('@') {
        return seconds.parse().ok();
    }
    if let Some(clock) = text.strip_prefix("UTC ").or(text.strip_suffix("UTC")).or(text.strip_suffix('Z')) {
        return Some(jiff::tz::Offset::UTC.to_timestamp(clock.trim().parse().ok()?).ok()?.as_second());
    }
    let exact = text.replace(" +", "+").replace(" -", "-").parse().map(Timestamp::as_second);
    exact.ok().or_else(|| time::from_local(text.parse::<civil::DateTime>().ok()?))
}
