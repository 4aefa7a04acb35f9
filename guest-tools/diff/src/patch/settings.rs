//! The options of `patch`.

use std::ffi::OsString;
use std::path::PathBuf;

use command::{Args, Error, Result};
use gnu_options::{Options, number};
use linediff::Tolerance;
use posix_fs::backup::Backup;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE [PATCH]]",
        "Apply a unified, context, normal or Git diff.\n\n\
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
    Binary "--binary" "keep the patch's carriage returns";
    Detected "-u, -c, -n, --unified, --context, --normal" "no effect: the format is detected";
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

#[derive(Default)]
pub struct Settings {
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
    pub suffix: Option<OsString>,
    /// Names backups, unless there is a prefix or a suffix.
    pub backup: Backup,
    pub binary: bool,
}

pub fn parse(args: Args) -> Result<Settings> {
    let mut parser = Opt::parser(args);
    let mut settings = Settings { input: "-".into(), backs_up_inexact: true, ..Settings::default() };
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
            Opt::BackupInexact => settings.backs_up_inexact = true,
            Opt::NoBackupInexact => settings.backs_up_inexact = false,
            Opt::Prefix => settings.prefix = parser.value(),
            Opt::Suffix => settings.suffix = Some(parser.value()),
            Opt::Binary => settings.binary = true,
            Opt::Detected => {}
        }
    }
    settings.backup.enable(std::env::var_os("PATCH_VERSION_CONTROL"))?;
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
