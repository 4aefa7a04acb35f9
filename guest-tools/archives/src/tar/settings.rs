//! What the options of `tar` ask for.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use accounts::{GROUPS, USERS};
use command::{Args, OsStrExt, OsStringExt, Result, quote};
use gnu_options::{Options, Parser, number};
use jiff::{Timestamp, civil};
use posix_fs::backup::Backup;
use posix_fs::mode::ModeChange;

use super::checkpoint::Action;
use super::member::Account;
use super::options::{Opt, split_words, with_dashes};
use super::select::{Matching, Patterns};
use super::transform::Transform;
use super::write::{BLOCK, Format};
use super::{misuse, names};
use crate::compression::Compression;
use crate::time;

const CACHE_SIGNATURE: &[u8] = b"Signature: 8a477f597d28d172789f06886806bc55";
const MISPLACED: &str = "The following options were used after any non-optional arguments in archive create or update \
    mode.  These options are positional and affect only arguments that follow them.  Please, rearrange them properly.";
const USUAL_BLOCKING: u64 = 20;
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
    Concatenate,
    TestLabel,
}

/// What to do about a file that is in a member's way.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Existing {
    #[default]
    Replace,
    Refuse,
    Skip,
    SkipIfNewer,
    /// Replace it, unless it is a folder.
    KeepFolders,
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
    /// The file of each `-T` with where it was named, and how such lists are read.
    pub lists: Vec<(OsString, String)>,
    pub has_nul_lists: bool,
    pub has_verbatim_lists: bool,
    /// Mistakes in the arguments that do not keep the work from being done.
    pub complaints: Vec<String>,
    /// The `-C` options after the last name.
    idle_folders: Vec<OsString>,
    pub label: Option<Vec<u8>>,
    pub is_incremental: bool,
    pub snapshot: Option<PathBuf>,
    pub starts_afresh: bool,
    /// Where all `-C` options lead.
    pub folder: PathBuf,
    /// The exclusions, in groups with how many names come before each.
    pub excluded: Vec<(usize, Patterns)>,
    pub tags: Vec<Tag>,
    pub one_file_system: bool,
    pub occurrence: Option<u64>,
    pub matching: Matching,
    is_shallow: bool,
    pub newer_than: Option<i64>,
    pub keeps_absolute: bool,
    pub transforms: Vec<Transform>,

    pub verbosity: u8,
    pub index_file: Option<PathBuf>,
    /// The starts of keywords, and whether they are turned on. The last that fits decides.
    pub warnings: Vec<(String, bool)>,
    pub checkpoint: Option<u64>,
    pub checkpoint_actions: Vec<Action>,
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
    /// For users, and for groups.
    pub account_maps: [HashMap<u32, Account>; 2],
    pub mode: Option<ModeChange>,
    pub time: Option<i64>,
    pub clamps_time: bool,
    pub verifies: bool,
    pub checks_links: bool,
    blocking: Option<u64>,
    has_pax_options: bool,
    pub omits_exact_times: bool,

    pub strip: usize,
    pub top_level: Option<OsString>,
    pub to_stdout: bool,
    pub existing: Existing,
    pub overwrites: bool,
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
                if task.replace((chosen, option)).is_some_and(|(earlier, _)| earlier != chosen) {
                    return Err(misuse(
                        "You may not specify more than one '-Acdtrux', '--delete' or  '--test-label' option",
                    ));
                }
            }
            Opt::Auto => guesses_compression = true,
            Opt::FilesFrom => settings.read_list(&parser.value(), names::COMMAND_LINE)?,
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
    let (task, task_option) = task.ok_or_else(|| misuse(missing))?;
    let archive = settings.archive.as_deref().unwrap_or(Path::new(""));
    if guesses_compression {
        let guess = archive.extension().and_then(OsStr::to_str).and_then(Compression::for_extension);
        settings.compression = guess.or(settings.compression);
    }
    if let Some(top_level) = settings.top_level.as_mut().filter(|name| name.is_empty()) {
        let stem =
            Path::new(archive.file_stem().ok_or_else(|| misuse("Cannot deduce top-level directory name"))?);
        *top_level =
            if stem.extension() == Some("tar".as_ref()) { stem.with_extension("") } else { stem.into() }
                .into();
    }
    let packs = matches!(task, Task::Create | Task::Append | Task::Update);
    if packs && !settings.idle_folders.is_empty() && !settings.operands.is_empty() {
        settings.complaints.push(MISPLACED.into());
        let idle = settings.idle_folders.iter().map(|name| format!("-C {} has no effect", quote::text(name)));
        settings.complaints.extend(idle);
    }
    let conflict = |option: &str| {
        let spellings = Opt::SPEC.options[task_option as usize].0;
        Err(misuse(format!(
            "'{option}' cannot be used with '{}'",
            spellings.split(',').next().unwrap_or(spellings)
        )))
    };
    let has_names = !settings.operands.is_empty() || !settings.lists.is_empty();
    let lacks_extensions = matches!(settings.format, Format::Ustar | Format::V7);
    let fault = match task {
        Task::Create if !has_names => "Cowardly refusing to create an empty archive",
        Task::Create if settings.clamps_time && settings.time.is_none() => {
            "--clamp-mtime needs a date specified using --mtime"
        }
        _ if settings.occurrence.is_some() && !has_names => "--occurrence is meaningless without a file list",
        _ if settings.occurrence.is_some() && packs => return conflict("--occurrence"),
        _ if settings.verifies && !packs => return conflict("--verify"),
        _ if settings.verifies && (settings.archive.is_none() || is_compressed(&settings)) => {
            "Only an archive in a plain file can be verified"
        }
        _ if packs && settings.has_pax_options && settings.format != Format::Pax => {
            "--pax-option can be used only on POSIX archives"
        }
        _ if packs && settings.is_incremental && lacks_extensions => {
            "GNU features wanted on incompatible archive format"
        }
        Task::Append | Task::Update | Task::Concatenate if settings.archive.is_none() => {
            "Options '-Aru' are incompatible with '-f -'"
        }
        Task::Append | Task::Update | Task::Delete | Task::Concatenate if is_compressed(&settings) => {
            "Cannot update compressed archives"
        }
        _ => return Ok((task, settings)),
    };
    Err(misuse(fault))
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
        Opt::Concatenate => Task::Concatenate,
        Opt::TestLabel => Task::TestLabel,
        _ => return None,
    })
}

impl Settings {
    /// An archive's length is a multiple of this.
    pub fn record_size(&self) -> u64 {
        self.blocking.unwrap_or(USUAL_BLOCKING) * BLOCK
    }

    pub fn add_operands(&mut self, names: Vec<OsString>) {
        if !names.is_empty() {
            self.idle_folders.clear();
        }
        self.operands.extend(names.into_iter().map(|name| Operand {
            folder: self.folder.clone(),
            name: name.into_vec(),
            is_shallow: self.is_shallow,
        }));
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
        let place = self.operands.len();
        let mut group = self.excluded.pop_if(|(start, _)| *start == place).unwrap_or_default().1;
        group.push_exclusions(&Vec::from_iter(patterns), self.matching);
        self.excluded.push((place, group));
    }

    pub fn apply(&mut self, option: Opt, parser: &mut Parser<Opt>) -> Result<()> {
        let value = parser.value();
        let invalid = |what: &str| misuse(format!("{}: Invalid {what}", value.display()));
        match option {
            Opt::File => self.archive = (value != "-").then(|| value.into()),
            Opt::Directory => {
                self.folder.push(&value);
                self.idle_folders.push(value);
            }
            Opt::Label => self.label = Some(value.into_vec()),
            Opt::Listed => (self.is_incremental, self.snapshot) = (true, Some(value.into())),
            Opt::Incremental => self.is_incremental = true,
            Opt::Level => self.starts_afresh = gnu_options::choose("--level", &value, &[("0", true)])?,
            Opt::IndexFile => self.index_file = Some(value.into()),
            Opt::Checkpoint => {
                let count = value
                    .as_bytes()
                    .strip_prefix(b".")
                    .inspect(|_| self.checkpoint_actions.push(Action::Dot));
                let count = match count.unwrap_or(value.as_bytes()) {
                    [] => Some(10),
                    digits => number::parse_count(digits).ok().filter(|&count| count > 0),
                };
                self.checkpoint = Some(count.ok_or_else(|| invalid("checkpoint interval"))?);
            }
            Opt::CheckpointAction => self.checkpoint_actions.push(Action::parse(&value)?),
            Opt::Warning => self.warnings.push(match &*value.to_string_lossy() {
                all @ ("all" | "none") => (String::new(), all == "all"),
                keyword => (keyword.trim_start_matches("no-").into(), !keyword.starts_with("no-")),
            }),
            Opt::Usage => return Err(Opt::SPEC.print_help()),
            Opt::OwnerMap => self.account_maps[0] = names::read_map(&value, USERS)?,
            Opt::GroupMap => self.account_maps[1] = names::read_map(&value, GROUPS)?,
            Opt::Verbose => self.verbosity = self.verbosity.saturating_add(1),
            Opt::Gzip => self.compression = Some(Compression::Gzip),
            Opt::Bzip2 => self.compression = Some(Compression::Bzip2),
            Opt::Xz => self.compression = Some(Compression::Xz),
            Opt::Zstd => self.compression = Some(Compression::Zstd),
            Opt::Exclude => self.exclude([value.as_bytes()]),
            Opt::ExcludeFrom => self.exclude(names::lines(&names::contents(&value)?, b'\n')),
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
                self.has_pax_options = true;
                self.omits_exact_times |=
                    value.as_bytes().split(|&byte| byte == b',').any(|item| item == b"delete=mtime");
                let is_moot = |item: &[u8]| item.starts_with(b"delete=") || item.starts_with(b"exthdr.name=");
                if !value.as_bytes().split(|&byte| byte == b',').all(is_moot) {
                    return Err(misuse(format!("{}: Unsupported pax option", value.display())));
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
            Opt::Unlink | Opt::Overwrite => {
                (self.existing, self.overwrites) = (Existing::Replace, option == Opt::Overwrite)
            }
            Opt::KeepFolders => self.existing = Existing::KeepFolders,
            Opt::Touch => self.touches = true,
            Opt::SameModes | Opt::MaskedModes => self.keeps_modes = option == Opt::SameModes,
            Opt::SameOwners | Opt::OwnOwners => self.keeps_owners = option == Opt::SameOwners,
            Opt::RemoveFiles => self.removes_files = true,
            Opt::Tolerant => self.is_tolerant = true,
            Opt::IgnoreZeros => self.ignores_zeros = true,
            Opt::Owner => {
                self.owner = Some(names::account(&value, USERS).ok_or_else(|| invalid("owner or group ID"))?)
            }
            Opt::Group => {
                self.group = Some(names::account(&value, GROUPS).ok_or_else(|| invalid("owner or group ID"))?)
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
                    ("v7", Format::V7),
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
