//! The options of `patch`.

use std::ffi::OsString;
use std::path::PathBuf;

use command::{Args, Error, Result};
use gnu_options::{Options, number};
use jiff::tz::TimeZone;
use linediff::{Format, Tolerance};
use posix_fs::backup::Backup;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE [PATCH]]",
        "Apply a unified, context, normal or Git diff, or an ed script.\n\n\
         The status is 0 if every hunk applied, 1 if not, and 2 on trouble.";
    Strip "-p, --strip=NUM" "drop NUM leading folders from names; by default, all";
    Input "-i, --input=PATCH" "read PATCH rather than standard input";
    Directory "-d, --directory=DIR" "change to DIR first";
    Output "-o, --output=FILE" "write the results to FILE";
    RejectFile "-r, --reject-file=FILE" "write hunks that fail to FILE; - discards them";
    Reverse "-R, --reverse" "undo the patch";
    Forward "-N, --forward" "skip a patch that seems applied already";
    Batch "-t, --batch" "ask nothing, and undo a patch that seems applied already";
    Force "-f, --force" "ask nothing, and assume nothing";
    Fuzz "-F, --fuzz=LINES" "overlook up to LINES lines of context (2)";
    Loose "-l, --ignore-whitespace" "let any run of blanks match any other";
    RemoveEmpty "-E, --remove-empty-files" "remove files that end up empty";
    DryRun "--dry-run" "change nothing";
    Silent "-s, --quiet, --silent" "report only trouble";
    Verbose "--verbose" "report every hunk";
    Backup "-b, --backup" "keep each original";
    BackupInexact "--backup-if-mismatch" "keep it if the patch does not fit exactly (the default)";
    NoBackupInexact "--no-backup-if-mismatch" "do not";
    Prefix "-B, --prefix=PREFIX" "put PREFIX before the path of a kept original";
    Suffix "-z, --suffix=SUFFIX" "put SUFFIX after it (.orig)";
    BasePrefix "-Y, --basename-prefix=PREFIX" "put PREFIX before its last component";
    Naming "-V, --version-control=HOW" "name it so: simple, numbered or existing";
    RejectFormat "--reject-format=FORMAT" "write hunks that fail as context or unified";
    ReadOnly "--read-only=WHAT" "for a read-only file: ignore, warn (the default) or fail";
    LocalTime "-T, --set-time" "give files the times in the patch, which are local";
    UtcTime "-Z, --set-utc" "likewise, in UTC";
    Posix "--posix" "keep no inexact original, remove no empty file, and prefer the old name";
    Get "-g, --get=NUM" "only 0: files are never fetched from RCS";
    Binary "--binary" "keep the patch's carriage returns";
    Ed "-e, --ed" "read the patch as an ed script";
    Normal "-n, --normal" "expect a normal diff, which names no file";
    Detected "-u, -c, --unified, --context" "no effect: the format is detected";
}

/// What to do about a patch that seems to be the wrong way round.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum IfReversed {
    #[default]
    Ask,
    Skip,
    Reverse,
    Ignore,
}

/// What to do about a file that its owner may not write.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum IfReadOnly {
    Ignore,
    #[default]
    Warn,
    Fail,
}

/// The formats that name no file.
#[derive(Clone, Copy, PartialEq)]
pub enum Nameless {
    Ed,
    Normal,
}

#[derive(Default)]
pub struct Settings {
    pub format: Option<Nameless>,
    pub file: Option<PathBuf>,
    pub input: OsString,
    pub folder: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub reject_file: Option<PathBuf>,
    pub strip: Option<usize>,
    pub reverse: bool,
    pub if_reversed: IfReversed,
    pub never_asks: bool,
    pub tolerance: Tolerance,
    pub removes_empty: bool,
    pub dry_run: bool,
    pub silent: bool,
    pub verbose: bool,
    pub backs_up: bool,
    pub backs_up_inexact: bool,
    pub prefix: OsString,
    pub base_prefix: OsString,
    pub suffix: Option<OsString>,
    /// Names backups, unless there is a prefix or a suffix.
    pub backup: Backup,
    pub binary: bool,
    pub reject_format: Option<Format>,
    pub if_read_only: IfReadOnly,
    /// If files are to get the times in the patch: the zone of those that name none.
    pub zone: Option<TimeZone>,
    pub is_posix: bool,
}

pub fn parse(args: Args) -> Result<Settings> {
    let mut parser = Opt::parser(args);
    let mut settings = Settings { input: "-".into(), ..Settings::default() };
    let (mut backs_up_inexact, mut naming) = (None, std::env::var_os("PATCH_VERSION_CONTROL"));
    settings.tolerance.fuzz = 2;
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Strip => settings.strip = Some(count(&parser.bytes(), "strip count")?),
            Opt::Input => settings.input = parser.value(),
            Opt::Directory => settings.folder = Some(parser.value().into()),
            Opt::Output => settings.output = Some(parser.value().into()),
            Opt::RejectFile => settings.reject_file = Some(parser.value().into()),
            Opt::Reverse => settings.reverse = true,
            Opt::Forward => settings.if_reversed = IfReversed::Skip,
            Opt::Batch if settings.if_reversed != IfReversed::Ask => settings.never_asks = true,
            Opt::Batch => (settings.if_reversed, settings.never_asks) = (IfReversed::Reverse, true),
            Opt::Force => (settings.if_reversed, settings.never_asks) = (IfReversed::Ignore, true),
            Opt::Fuzz => settings.tolerance.fuzz = count(&parser.bytes(), "fuzz factor")?,
            Opt::Loose => settings.tolerance.loose_blanks = true,
            Opt::RemoveEmpty => settings.removes_empty = true,
            Opt::DryRun => settings.dry_run = true,
            Opt::Silent => settings.silent = true,
            Opt::Verbose => settings.verbose = true,
            Opt::Backup => settings.backs_up = true,
            Opt::BackupInexact => backs_up_inexact = Some(true),
            Opt::NoBackupInexact => backs_up_inexact = Some(false),
            Opt::Prefix => settings.prefix = parser.value(),
            Opt::Suffix => settings.suffix = Some(parser.value()),
            Opt::BasePrefix => settings.base_prefix = parser.value(),
            Opt::Naming => naming = Some(parser.value()),
            Opt::RejectFormat => {
                let formats = [("context", Format::Context), ("unified", Format::Unified)];
                settings.reject_format =
                    Some(gnu_options::choose("--reject-format", &parser.value(), &formats)?);
            }
            Opt::ReadOnly => {
                let choices =
                    [("ignore", IfReadOnly::Ignore), ("warn", IfReadOnly::Warn), ("fail", IfReadOnly::Fail)];
                settings.if_read_only = gnu_options::choose("--read-only", &parser.value(), &choices)?;
            }
            Opt::LocalTime => settings.zone = Some(TimeZone::system()),
            Opt::UtcTime => settings.zone = Some(TimeZone::UTC),
            Opt::Posix => settings.is_posix = true,
            Opt::Get => gnu_options::choose("--get", &parser.value(), &[("0", ())])?,
            Opt::Binary => settings.binary = true,
            Opt::Ed => settings.format = Some(Nameless::Ed),
            Opt::Normal => settings.format = Some(Nameless::Normal),
            Opt::Detected => {}
        }
    }
    settings.backs_up_inexact = backs_up_inexact.unwrap_or(!settings.is_posix);
    settings.backup.enable(naming)?;
    let mut operands = parser.operands().into_iter();
    settings.file = operands.next().map(PathBuf::from);
    settings.input = operands.next().unwrap_or(settings.input);
    match operands.next() {
        Some(extra) => Err(Error::usage(format!("{}: extra operand", extra.display()))),
        None => Ok(settings),
    }
}

fn count(text: &[u8], what: &str) -> Result<usize> {
    let count = number::parse_count(text).ok().and_then(|count| count.try_into().ok());
    count.ok_or_else(|| Error::new(format!("**** {what} {} is not a number", text.escape_ascii())))
}
