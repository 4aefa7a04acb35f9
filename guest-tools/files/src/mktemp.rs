//! `mktemp`.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use command::{Args, Context, Error, OsStringExt, Output, Result, quote, sys};
use gnu_options::Options;

use crate::shared::file;

gnu_options::options! {
    enum Opt, "[OPTION]... [TEMPLATE]",
        "Create a private file and print its name, which is TEMPLATE with its last Xs made random.\n\
         No TEMPLATE means --tmpdir tmp.XXXXXXXXXX.";
    Directory "-d, --directory" "create a directory instead";
    DryRun "-u, --dry-run" "create nothing";
    Quiet "-q, --quiet" "say nothing if it cannot be created";
    Suffix "--suffix=SUFFIX" "put SUFFIX after the Xs";
    Under "-p DIRECTORY, --tmpdir[=DIRECTORY]" "create it there, or else in $TMPDIR or /tmp";
    Name "-t" "take TEMPLATE as a name in $TMPDIR, or else as -p does";
}

/// How many names are tried.
const ATTEMPTS: usize = 250_000;

fn random_letters(count: usize) -> io::Result<Vec<u8>> {
    const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let mut bytes = vec![0; count];
    sys::random(&mut bytes).map_err(sys::io_error)?;
    Ok(bytes.into_iter().map(|byte| LETTERS[usize::from(byte) % LETTERS.len()]).collect())
}

/// Creates a temporary file or directory.
pub fn mktemp(args: Args) -> Result<u8> {
    let (mut parser, mut under, mut suffix) = (Opt::parser(args), None, None);
    let (mut is_directory, mut dry_run, mut quiet, mut name_only) = (false, false, false, false);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Directory => is_directory = true,
            Opt::DryRun => dry_run = true,
            Opt::Quiet => quiet = true,
            Opt::Suffix => suffix = Some(parser.bytes()),
            Opt::Under => under = Some(parser.value()),
            Opt::Name => name_only = true,
        }
    }
    let mut templates = parser.operands();
    let in_temporary = under.is_some() || name_only || templates.is_empty();
    let text = templates.pop().unwrap_or_else(|| "tmp.XXXXXXXXXX".into());
    if !templates.is_empty() {
        return Err(Error::usage("too many templates"));
    }
    let template = Template::parse(text, suffix)?;
    let shown = quote::text(template.fill(&template.blanks));
    let mut choices = [under, std::env::var_os("TMPDIR")];
    if name_only {
        choices.reverse();
    }
    let directory =
        choices.into_iter().flatten().find(|path| !path.is_empty()).unwrap_or_else(|| "/tmp".into());
    let directory = if in_temporary { PathBuf::from(directory) } else { PathBuf::new() };
    if name_only && template.prefix.contains(&b'/') {
        return Err(Error::new(format!("invalid template, {shown}, contains directory separator")));
    } else if in_temporary && template.prefix.starts_with(b"/") {
        return Err(Error::new(format!("invalid template, {shown}; with --tmpdir, it may not be absolute")));
    }
    let kind = if is_directory { "directory" } else { "file" };
    let path = template
        .claim(&directory, |path| create(path, is_directory, dry_run))
        .context(|| {
            format!(
                "failed to create {kind} via template {}",
                quote::text(directory.join(template.fill(&template.blanks)))
            )
        })
        .map_err(|error| if quiet { Error::silent(1) } else { error })?;
    let mut out = Output::stdout();
    let told = out.put_record(file::bytes(&path), b'\n').and_then(|()| out.flush());
    if told.is_err() && !dry_run {
        // Nobody knows its name. The failure to write is the one to report.
        let _ = if is_directory { fs::remove_dir(&path) } else { fs::remove_file(&path) };
    }
    told.map(|()| 0)
}

fn create(path: &Path, is_directory: bool, dry_run: bool) -> io::Result<()> {
    match (dry_run, is_directory) {
        (true, _) => match fs::symlink_metadata(path) {
            Ok(_) => Err(ErrorKind::AlreadyExists.into()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error),
        },
        (false, true) => DirBuilder::new().mode(0o700).create(path),
        (false, false) => File::options().write(true).create_new(true).mode(0o600).open(path).map(drop),
    }
}

struct Template {
    prefix: Vec<u8>,
    /// The Xs.
    blanks: Vec<u8>,
    suffix: Vec<u8>,
}

impl Template {
    fn parse(text: OsString, given_suffix: Option<Vec<u8>>) -> Result<Self> {
        let (shown, mut prefix) = (quote::text(&text), text.into_vec());
        let own_suffix =
            prefix.split_off(prefix.iter().rposition(|&byte| byte == b'X').map_or(prefix.len(), |at| at + 1));
        let blanks = prefix.split_off(prefix.iter().rposition(|&byte| byte != b'X').map_or(0, |at| at + 1));
        if given_suffix.is_some() && (blanks.is_empty() || !own_suffix.is_empty()) {
            return Err(Error::new(format!("with --suffix, template {shown} must end in X")));
        }
        let suffix = given_suffix.unwrap_or(own_suffix);
        if suffix.contains(&b'/') {
            let suffix = quote::text(command::path(&suffix));
            return Err(Error::new(format!("invalid suffix {suffix}, contains directory separator")));
        } else if blanks.len() < 3 {
            return Err(Error::new(format!("too few X's in template {shown}")));
        }
        Ok(Self { prefix, blanks, suffix })
    }

    fn fill(&self, letters: &[u8]) -> OsString {
        OsString::from_vec([&self.prefix, letters, &self.suffix].concat())
    }

    /// Tries names until `create` finds one free.
    fn claim(&self, directory: &Path, create: impl Fn(&Path) -> io::Result<()>) -> io::Result<PathBuf> {
        for _ in 0..ATTEMPTS {
            let path = directory.join(self.fill(&random_letters(self.blanks.len())?));
            match create(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => return created.map(|()| path),
            }
        }
        Err(sys::io_error(sys::Errno::EEXIST))
    }
}
