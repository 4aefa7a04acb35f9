//! `gzip`, `gunzip` and `zcat`.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, FileTimes, Metadata};
use std::io::{self, BufRead, ErrorKind, IsTerminal, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use command::{Args, Context, Error, Input, OsStrExt, Output, Reader, Result};
use flate2::bufread::GzDecoder;
use flate2::{Compression, CrcWriter, GzHeader};
use gnu_options::Options;
use posix_fs::draft::Draft;

use crate::compression::{GZIP_MAGIC, gzip_header};
use crate::stream::{Copier, Counted, Fault, peek, skip_padding};
use crate::time;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...", "Compress or decompress each FILE in place, or standard input.";
    Stdout "-c, --stdout, --to-stdout" "write to standard output, and keep the files";
    Decompress "-d, --decompress, --uncompress" "decompress";
    Force "-f, --force" "overwrite files, follow links, and with -dc pass plain data on";
    Keep "-k, --keep" "keep the files";
    List "-l, --list" "show sizes";
    NoName "-n, --no-name" "do not save the name and time";
    Name "-N, --name" "restore the saved name and time";
    Quiet "-q, --quiet, --silent" "print no warnings";
    Recursive "-r, --recursive" "go through folders";
    Suffix "-S, --suffix=SUFFIX" "use SUFFIX rather than .gz";
    Test "-t, --test" "check compressed files";
    Verbose "-v, --verbose" "report on each file";
    Fast "--fast" "the same as -1";
    Best "--best" "the same as -9";
    Level "-NUM" "from -1, the fastest, to -9, the smallest";
}

const WARNING: u8 = 2;
/// The bytes of a header without a name, and of a trailer.
const FRAMING: u64 = 18;
const SUFFIXES: [(&str, &str); 6] =
    [(".gz", ""), (".z", ""), ("-gz", ""), ("_z", ""), (".tgz", ".tar"), (".taz", ".tar")];

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Task {
    #[default]
    Compress,
    Decompress,
    Test,
    List,
}

#[derive(Default)]
struct Gzip {
    task: Task,
    to_stdout: bool,
    force: bool,
    keep: bool,
    keeps_name: Option<bool>,
    quiet: bool,
    recursive: bool,
    verbose: bool,
    suffix: String,
    level: Compression,
    copier: Copier,
    listed: Vec<Sizes>,
    status: u8,
}

/// What was learnt in converting one file.
#[derive(Clone, Default)]
struct Sizes {
    packed: u64,
    plain: u64,
    framing: u64,
    crc: u32,
}

impl Sizes {
    fn ratio(&self) -> String {
        let saved = self.plain as f64 - (self.packed as f64 - self.framing as f64);
        format!("{:5.1}%", if self.plain == 0 { 0.0 } else { 100.0 * saved / self.plain as f64 })
    }
}

/// Runs `gzip`.
pub fn gzip(args: Args) -> Result<u8> {
    Gzip::default().run(args)
}

/// Runs `gunzip`.
pub fn gunzip(args: Args) -> Result<u8> {
    Gzip { task: Task::Decompress, ..Gzip::default() }.run(args)
}

/// Runs `zcat`.
pub fn zcat(args: Args) -> Result<u8> {
    Gzip { task: Task::Decompress, to_stdout: true, ..Gzip::default() }.run(args)
}

/// All three commands prefix their messages with `gzip`.
fn report_error(message: impl std::fmt::Display) {
    let _ = Output::stdout().flush();
    eprintln!("gzip: {message}");
}

impl Gzip {
    fn run(mut self, args: Args) -> Result<u8> {
        for name in command::or_stdin(self.parse(args)?) {
            self.visit(name.as_ref(), false);
        }
        if self.listed.len() > 1 && !self.quiet {
            let sum = |field: fn(&Sizes) -> u64| self.listed.iter().map(field).sum();
            let (packed, plain, framing) = (sum(|s| s.packed), sum(|s| s.plain), sum(|s| s.framing));
            let indent = if self.verbose { 28 } else { 0 };
            let ratio = Sizes { packed, plain, framing, crc: 0 }.ratio();
            writeln!(Output::stdout(), "{:indent$}{packed:19} {plain:19} {ratio} (totals)", "")?;
        }
        Ok(self.status)
    }

    fn parse(&mut self, args: Args) -> Result<Vec<OsString>> {
        let mut parser = Opt::parser(args);
        self.suffix = ".gz".into();
        while let Some(option) = parser.next_option()? {
            match option {
                Opt::Stdout => self.to_stdout = true,
                Opt::Decompress if self.task == Task::Compress => self.task = Task::Decompress,
                Opt::Decompress => {}
                Opt::Force => self.force = true,
                Opt::Keep => self.keep = true,
                Opt::List => self.task = Task::List,
                Opt::NoName => self.keeps_name = Some(false),
                Opt::Name => self.keeps_name = Some(true),
                Opt::Quiet => (self.quiet, self.verbose) = (true, false),
                Opt::Recursive => self.recursive = true,
                Opt::Suffix => self.suffix = parser.value().to_string_lossy().into(),
                Opt::Test => self.task = Task::Test,
                Opt::Verbose => (self.quiet, self.verbose) = (false, true),
                Opt::Fast => self.level = Compression::fast(),
                Opt::Best => self.level = Compression::best(),
                Opt::Level => match parser.bytes()[..] {
                    [.., digit @ b'1'..=b'9'] => self.level = Compression::new((digit - b'0').into()),
                    _ => return Err(Error::usage("invalid option -- '0'")),
                },
            }
        }
        if self.suffix.is_empty() { Err(Error::new("invalid suffix ''")) } else { Ok(parser.operands()) }
    }

    fn warn(&mut self, message: String) {
        if !self.quiet {
            report_error(message);
        }
        if self.status == 0 {
            self.status = WARNING;
        }
    }

    fn visit(&mut self, path: &Path, is_nested: bool) {
        let result = if path == "-" && !is_nested { self.filter() } else { self.file(path, is_nested) };
        if let Err(error) = result {
            report_error(error);
            self.status = 1;
        }
    }

    fn filter(&mut self) -> Result<()> {
        let (is_terminal, refusal) = match self.task {
            Task::Compress => {
                (io::stdout().is_terminal(), "written to a terminal. Use -f to force compression.")
            }
            _ => (io::stdin().is_terminal(), "read from a terminal. Use -f to force decompression."),
        };
        if is_terminal && !self.force {
            return Err(Error::new(format!("compressed data not {refusal}")));
        }
        let metadata = Input::stdin().metadata().on("stdin")?;
        self.stream(Reader::new(Input::stdin()), None, &metadata)
    }

    fn file(&mut self, path: &Path, is_nested: bool) -> Result<()> {
        let mut path = path.to_owned();
        let in_place = !self.to_stdout && self.task <= Task::Decompress;
        if self.task != Task::Compress && path.symlink_metadata().is_err() && self.plain_name(&path).is_none()
        {
            path.as_mut_os_string().push(&self.suffix);
        }
        let shown = path.display();
        if in_place && !self.force && path.is_symlink() {
            return Err(Error::new(format!("{shown}: Too many levels of symbolic links")));
        }
        let metadata = path.metadata().context(|| &shown)?;
        let has_suffix = self.plain_name(&path).is_some();
        let objection = match self.task {
            _ if metadata.is_dir() && self.recursive => {
                let entries = command::list_directory(&path).context(|| &shown)?;
                entries.into_iter().for_each(|(name, _)| self.visit(&path.join(name), true));
                return Ok(());
            }
            _ if metadata.is_dir() => " is a directory -- ignored".into(),
            _ if in_place && !metadata.is_file() => " is not a directory or a regular file - ignored".into(),
            Task::Compress if in_place && has_suffix && !self.force => {
                if !is_nested && !self.quiet {
                    report_error(format!("{shown} already has {} suffix -- unchanged", self.suffix));
                }
                return Ok(());
            }
            Task::Decompress | Task::Test | Task::List if is_nested && !has_suffix => return Ok(()),
            Task::Decompress if in_place && !has_suffix => ": unknown suffix -- ignored".into(),
            _ if in_place && !self.force && metadata.nlink() > 1 => {
                let others = metadata.nlink() - 1;
                format!(" has {others} other link{} -- file ignored", if others == 1 { "" } else { "s" })
            }
            _ => {
                let source = Reader::new(File::open(&path).context(|| &shown)?.into());
                return match in_place {
                    true => self.replace(source, &path, &metadata),
                    false => self.stream(source, Some(&path), &metadata),
                };
            }
        };
        self.warn(format!("{shown}{objection}"));
        Ok(())
    }

    /// What a compressed file's name was before.
    fn plain_name(&self, path: &Path) -> Option<PathBuf> {
        let name = path.file_name()?.as_bytes();
        [(self.suffix.as_str(), "")].iter().chain(&SUFFIXES).find_map(|(suffix, replacement)| {
            let (stem, end) = name.split_at(name.len().checked_sub(suffix.len()).filter(|len| *len > 0)?);
            let plain = [stem, replacement.as_bytes()].concat();
            end.eq_ignore_ascii_case(suffix.as_bytes()).then(|| path.with_file_name(command::path(&plain)))
        })
    }

    /// Converts a file, or standard input, without making another.
    fn stream(&mut self, source: Reader, path: Option<&Path>, metadata: &Metadata) -> Result<()> {
        let shown = path.unwrap_or("stdin".as_ref());
        let sizes = match self.task {
            Task::Compress => self.compress(source, path, metadata, &mut Output::stdout())?,
            Task::Decompress => self.decompress(source, shown, &mut Output::stdout())?,
            Task::Test | Task::List => self.decompress(source, shown, &mut io::sink())?,
        };
        if self.task == Task::List {
            let plain = path.map_or("stdout".into(), |path| self.plain_name(path).unwrap_or(path.into()));
            self.list(sizes, &plain, metadata)?;
        } else if self.verbose {
            let outcome = if self.task == Task::Test { " OK".into() } else { sizes.ratio() };
            eprintln!("{}{outcome}", path.map_or(String::new(), |path| format!("{}:\t", path.display())));
        }
        Ok(())
    }

    fn list(&mut self, sizes: Sizes, name: &Path, metadata: &Metadata) -> Result<()> {
        let mut out = Output::stdout();
        if self.listed.is_empty() && !self.quiet {
            let details = if self.verbose { "method  crc     date  time  " } else { "" };
            writeln!(out, "{details}{:>19} {:>19}  ratio uncompressed_name", "compressed", "uncompressed")?;
        }
        if self.verbose {
            write!(
                out,
                "defla {:08x} {} ",
                sizes.crc,
                time::local(metadata.mtime()).strftime("%b %e %H:%M")
            )?;
        }
        writeln!(out, "{:19} {:19} {} {}", sizes.packed, sizes.plain, sizes.ratio(), name.display())?;
        self.listed.push(sizes);
        Ok(())
    }

    fn replace(&mut self, mut source: Reader, path: &Path, metadata: &Metadata) -> Result<()> {
        let mut modified = metadata.modified()?;
        let mut target =
            self.plain_name(path).filter(|_| self.task == Task::Decompress).unwrap_or_else(|| {
                [path.as_os_str(), OsStr::new(&self.suffix)].into_iter().collect::<OsString>().into()
            });
        if self.task == Task::Decompress {
            // Nothing is overwritten for the sake of a file that is not compressed.
            let start = peek(&mut source, 1024).on(path)?;
            if !start.starts_with(GZIP_MAGIC) {
                return Err(not_gzip(path, start));
            }
            if let Some(header) = GzDecoder::new(start).header().filter(|_| self.keeps_name == Some(true)) {
                let saved = header.filename().and_then(|name| command::path(name).file_name());
                target = saved
                    .map(|name| path.with_file_name(name))
                    .filter(|saved| saved != path)
                    .unwrap_or(target);
                if header.mtime() != 0 {
                    modified = UNIX_EPOCH + Duration::from_secs(header.mtime().into());
                }
            }
        }
        if target.symlink_metadata().is_ok() && !self.force && !confirm_overwrite(&target) {
            self.status = if self.status == 0 { WARNING } else { self.status };
            return Ok(());
        }

        let mut draft = Draft::new(&target, 0o600, None).on(&target)?;
        let sizes = match self.task {
            Task::Compress => self.compress(source, Some(path), metadata, &mut draft)?,
            _ => self.decompress(source, path, &mut draft)?,
        };
        draft.commit(None).on(&target)?;
        let file = File::open(&target).on(&target)?;
        file.set_times(FileTimes::new().set_accessed(metadata.accessed()?).set_modified(modified))
            .on(&target)?;
        posix_fs::draft::give_like(&file, metadata);
        file.set_permissions(metadata.permissions()).on(&target)?;
        if !self.keep {
            fs::remove_file(path).on(path)?;
        }
        if self.verbose {
            let verb = if self.keep { "created" } else { "replaced with" };
            eprintln!("{}:\t{} -- {verb} {}", path.display(), sizes.ratio(), target.display());
        }
        Ok(())
    }

    fn compress(
        &mut self,
        mut source: Reader,
        path: Option<&Path>,
        metadata: &Metadata,
        out: &mut dyn Write,
    ) -> Result<Sizes> {
        let (mut header, mut framing) = (gzip_header(), FRAMING);
        if self.keeps_name != Some(false) && metadata.is_file() {
            header = header.mtime(metadata.mtime().try_into().unwrap_or(0));
            if let Some(name) = path.and_then(Path::file_name) {
                (header, framing) = (header.filename(name.as_bytes()), framing + name.len() as u64 + 1);
            }
        }
        let (mut encoder, mut plain) = (header.write(Counted::new(out), self.level), 0);
        while let Some(chunk) = source.chunk().on(path.unwrap_or("stdin".as_ref()))? {
            encoder.write_all(chunk)?;
            plain += chunk.len() as u64;
        }
        Ok(Sizes { packed: encoder.finish()?.count, plain, framing, crc: 0 })
    }

    fn decompress(&mut self, source: Reader, path: &Path, out: &mut dyn Write) -> Result<Sizes> {
        let explain = |fault| match fault {
            Fault::Read(error) => Error::new(format!("{}: {}", path.display(), damage(&error))),
            Fault::Write(error) => error.into(),
        };
        let (mut source, mut sizes) = (Reader::new(Counted::new(source)), Sizes::default());
        while peek(&mut source, GZIP_MAGIC.len()).on(path)? == GZIP_MAGIC {
            let mut member = GzDecoder::new(&mut source);
            let mut checked = CrcWriter::new(&mut *out);
            // The decoder checks the sum anyway; computing it again is only for showing it.
            let out: &mut dyn Write = if self.task == Task::List { &mut checked } else { checked.get_mut() };
            sizes.plain += self.copier.copy(&mut member, out).map_err(explain)?;
            sizes.framing += FRAMING
                + member.header().and_then(GzHeader::filename).map_or(0, |name| name.len() as u64 + 1);
            sizes.crc = checked.crc().sum();
        }
        if self.force && self.task == Task::Decompress {
            self.copier.copy(&mut source, out).map_err(explain)?;
        } else if sizes.framing == 0 {
            return Err(not_gzip(path, source.unread()));
        } else if !skip_padding(&mut source).on(path)? {
            self.warn(format!("{}: decompression OK, trailing garbage ignored", path.display()));
        }
        Ok(Sizes { packed: source.source().count, ..sizes })
    }
}

fn not_gzip(path: &Path, start: &[u8]) -> Error {
    let problem =
        if start.len() < GZIP_MAGIC.len() { "unexpected end of file" } else { "not in gzip format" };
    Error::new(format!("{}: {problem}", path.display()))
}

fn damage(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::UnexpectedEof => "unexpected end of file".into(),
        ErrorKind::InvalidInput if error.to_string().contains("checksum") => {
            "invalid compressed data--crc error".into()
        }
        ErrorKind::InvalidInput => "invalid compressed data--format violated".into(),
        _ => command::error_text(error),
    }
}

fn confirm_overwrite(path: &Path) -> bool {
    eprint!("gzip: {} already exists;", path.display());
    let mut answer = String::new();
    if io::stdin().is_terminal() {
        eprint!(" do you wish to overwrite (y or n)? ");
        let _ = io::stdin().lock().read_line(&mut answer);
    }
    let is_wanted = answer.starts_with(['y', 'Y']);
    if !is_wanted {
        eprintln!("\tnot overwritten");
    }
    is_wanted
}
