//! The options of `tar`.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use accounts::{Database, GROUPS, USERS};
use command::{Args, Error, Input, OsStrExt, OsStringExt, Reader, Result};
use gnu_options::{Options, Parser, number};
use jiff::{Timestamp, civil};
use posix_fs::mode::ModeChange;

use super::cannot;
use super::member::Account;
use super::select::{Matching, Pattern};
use super::transform::Transform;
use super::write::Format;
use crate::compression::Compression;
use crate::time;

gnu_options::options! {
    enum Opt, "{-c|-x|-t|-r|-u|-d} [OPTION]... [FILE]...",
        "Pack files into an archive, or unpack them.\n\n\
         The first argument needs no dash: 'tar czf out.tgz folder'. Compressed archives are recognised when read.";
    Create "-c, --create" "make an archive";
    Extract "-x, --extract, --get" "unpack an archive";
    List "-t, --list" "list an archive";
    Append "-r, --append" "add files to an archive";
    Update "-u, --update" "add those that are newer than its copies";
    Compare "-d, --diff, --compare" "compare an archive with the files";
    Delete "--delete" "remove members from an archive";
    File "-f, --file=ARCHIVE" "the archive; by default, standard input or output";
    Directory "-C, --directory=DIR" "change to DIR";
    Verbose "-v, --verbose" "name each member; twice, or with -t, show details";
    Gzip "-z, --gzip, --gunzip, --ungzip" "compress with gzip";
    Bzip2 "-j, --bzip2" "compress with bzip2";
    Xz "-J, --xz" "compress with xz";
    Zstd "--zstd" "compress with zstd";
    Auto "-a, --auto-compress" "compress as the archive's extension implies";
    FilesFrom "-T, --files-from=FILE" "take names from FILE";
    Null "--null" "names in FILE end with NUL";
    Exclude "--exclude=PATTERN" "skip names that match PATTERN";
    ExcludeFrom "-X, --exclude-from=FILE" "read such patterns from FILE";
    ExcludeVcs "--exclude-vcs" "skip the files of version control";
    ExcludeBackups "--exclude-backups" "skip editors' backups";
    Wildcards "--wildcards" "members' names are patterns";
    NoWildcards "--no-wildcards" "exclusions are not";
    Anchored "--anchored" "exclusions match from the start of a name";
    NoAnchored "--no-anchored" "members' names match after any slash too";
    IgnoreCase "--ignore-case" "patterns ignore case";
    NoRecursion "--no-recursion" "take folders without their contents";
    Newer "-N, --newer, --after-date, --newer-mtime=DATE" "take only files changed after DATE";
    Dereference "-h, --dereference" "follow symbolic links";
    HardDereference "--hard-dereference" "store each hard link as a file";
    Absolute "-P, --absolute-names" "allow leading slashes and '..' in names";
    Strip "--strip-components=NUM" "drop NUM leading folders when unpacking";
    Transform "--transform, --xform=SCRIPT" "rename members with sed's s command";
    ShowTransformed "--show-transformed-names, --show-stored-names" "list the new names";
    TopLevel "--one-top-level[=DIR]" "unpack into DIR, or a folder named after the archive";
    Stdout "-O, --to-stdout" "unpack to standard output";
    KeepOld "-k, --keep-old-files" "fail rather than replace a file";
    SkipOld "--skip-old-files" "silently do not replace a file";
    KeepNewer "--keep-newer-files" "replace only older files";
    Overwrite "-U, --overwrite, --unlink-first" "replace files (the default)";
    Touch "-m, --touch" "do not restore times";
    SameModes "-p, --preserve-permissions, --same-permissions" "do not apply the umask";
    MaskedModes "--no-same-permissions" "apply it (the default)";
    RemoveFiles "--remove-files" "remove files once they are packed";
    Tolerant "--ignore-failed-read" "succeed although files are unreadable";
    IgnoreZeros "-i, --ignore-zeros" "read past the end of an archive into the next";
    Owner "--owner=NAME" "store this owner: a name, a number or NAME:ID";
    Group "--group=NAME" "store this group";
    Mode "--mode=CHANGES" "store modes with these changes";
    Time "--mtime=DATE" "store this time: ISO 8601, @SECONDS or ./FILE";
    NumericOwner "--numeric-owner" "use numbers for owners and groups";
    FullTime "--full-time" "list times with seconds";
    Utc "--utc" "list times in UTC";
    Format "-H, --format=FORMAT" "write gnu, pax or ustar headers";
    Posix "--posix" "the same as --format=pax";
    Sort "--sort=ORDER" "no effect: folders are always packed by name";
    Warning "--warning=KEYWORD" "";
    NoEffect "-o, -S, --no-same-owner, --sparse, --no-xattrs, --no-acls, --no-selinux, --force-local" "";
}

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
}

#[derive(Default)]
pub struct Settings {
    /// `None` is standard input or output.
    pub archive: Option<PathBuf>,
    pub compression: Option<Compression>,
    pub operands: Vec<Operand>,
    /// Where all `-C` options lead.
    pub folder: PathBuf,
    pub excluded: Vec<Pattern>,
    pub matching: Matching,
    pub is_shallow: bool,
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

    pub strip: usize,
    pub top_level: Option<OsString>,
    pub to_stdout: bool,
    pub existing: Existing,
    pub touches: bool,
    pub keeps_modes: bool,
    pub ignores_zeros: bool,
}

pub fn parse(args: Args) -> Result<(Task, Settings)> {
    let mut parser = Opt::parser(default_options()?.into_iter().chain(with_dashes(args)?).collect());
    let (mut settings, mut task) = (Settings::default(), None);
    let (mut delimiter, mut has_list, mut guesses_compression) = (b'\n', false, false);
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
            Opt::Null => delimiter = 0,
            Opt::Auto => guesses_compression = true,
            Opt::FilesFrom => {
                has_list = true;
                settings.add_operands(lines_of(&parser.value(), delimiter)?);
            }
            _ => settings.apply(option, &mut parser)?,
        }
    }
    settings.add_operands(parser.operands());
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
        Task::Create if settings.operands.is_empty() && !has_list => {
            Err(Error::usage("Cowardly refusing to create an empty archive"))
        }
        Task::Append | Task::Update | Task::Delete if settings.archive.is_none() => {
            Err(Error::usage("Options '-Aru' are incompatible with '-f -'"))
        }
        Task::Append | Task::Update | Task::Delete if settings.compression.is_some() => {
            Err(Error::usage("Cannot update compressed archives"))
        }
        _ => Ok((task, settings)),
    }
}

/// The words of `$TAR_OPTIONS`, which may have quotes and backslashes.
fn default_options() -> Result<Args> {
    let mut text = std::env::var_os("TAR_OPTIONS").unwrap_or_default().into_vec().into_iter();
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    while let Some(byte) = text.next() {
        match (byte, quote) {
            (b'\'' | b'"', None) => (quote, _) = (Some(byte), word.get_or_insert_default()),
            _ if quote == Some(byte) => quote = None,
            (b' ' | b'\t' | b'\n', None) => words.extend(word.take()),
            (b'\\', None | Some(b'"')) => word.get_or_insert_default().extend(text.next()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    if quote.is_some() {
        return Err(Error::new("cannot split TAR_OPTIONS: missing closing quote"));
    }
    Ok(words.into_iter().chain(word).map(OsString::from_vec).collect())
}

/// Turns `cfz a.tgz` into `-c -f a.tgz -z`.
fn with_dashes(args: Args) -> Result<Args> {
    let mut args = args.into_iter().peekable();
    let mut dashed = Vec::new();
    for letter in args.next_if(|first| !first.as_bytes().starts_with(b"-")).unwrap_or_default().into_vec() {
        dashed.push(OsString::from_vec(vec![b'-', letter]));
        if b"fCTXNH".contains(&letter) {
            let missing =
                || Error::usage(format!("Old option '{}' requires an argument.", char::from(letter)));
            dashed.push(args.next().ok_or_else(missing)?);
        }
    }
    dashed.extend(args);
    Ok(dashed)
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
        self.operands.extend(
            names.into_iter().map(|name| Operand { folder: self.folder.clone(), name: name.into_vec() }),
        );
    }

    fn exclude<'a>(&mut self, patterns: impl IntoIterator<Item = &'a [u8]>) {
        self.excluded.extend(patterns.into_iter().map(|pattern| Pattern::exclusion(pattern, self.matching)));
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
            Opt::IgnoreCase => self.matching.ignore_case = true,
            Opt::NoRecursion => self.is_shallow = true,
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
