//! `xz`, `bzip2` and `zstd`, with their `un` and `cat` forms. They differ in little but their codecs.

use std::ffi::OsString;
use std::fs::{self, File, FileTimes};
use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use command::{Args, Context, Error, Input, Output, Reader, Result, error_text};
use gnu_options::Options;
use posix_fs::draft::Draft;

use crate::compression::{Compression, MAGIC_LEN};
use crate::stream::{Copier, Fault, peek};

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...", "Compress or decompress each FILE, or standard input.";
    Compress "-z, --compress" "compress";
    Decompress "-d, --decompress, --uncompress" "decompress";
    Test "-t, --test" "check compressed files";
    Stdout "-c, --stdout, --to-stdout" "write to standard output, and keep the files";
    Output "-o FILE" "write to FILE, and keep the file";
    Keep "-k, --keep" "keep the files, as zstd does anyway";
    Remove "--rm" "remove them, as xz and bzip2 do anyway";
    Force "-f, --force" "overwrite files, follow links, and with -dc pass plain data on";
    Verbose "-v, --verbose" "name each file";
    Level "-NUM" "from -1, the fastest, to -9, the smallest; zstd has one level";
    Fast "--fast[=NUM]" "the same as -1";
    Best "--best" "the same as -9";
    Threads "-T, --threads=NUM" "no effect: there is one thread";
    NoEffect "-q, -e, --quiet, --extreme, --ultra, --no-progress" "";
}

/// What `bzip2` ends with if a file is damaged.
const BZIP2_DAMAGED: u8 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Task {
    Compress,
    Decompress,
    Test,
}

struct Compressor {
    format: Compression,
    task: Task,
    level: Option<u32>,
    /// `-` is standard output.
    output: Option<OsString>,
    keeps: bool,
    forces: bool,
    is_verbose: bool,
}

/// Runs whichever of the commands this process is.
pub fn main(args: Args) -> Result<u8> {
    let name = command::program_name();
    let format = match name {
        "xz" | "unxz" | "xzcat" => Compression::Xz,
        "zstd" | "unzstd" | "zstdcat" => Compression::Zstd,
        _ => Compression::Bzip2,
    };
    let (task, output) = (
        if name == format.name() { Task::Compress } else { Task::Decompress },
        name.ends_with("cat").then(|| "-".into()),
    );
    let (keeps, forces) = (format == Compression::Zstd, name == "zstdcat");
    let mut compressor = Compressor { format, task, level: None, output, keeps, forces, is_verbose: false };
    let names = command::or_stdin(compressor.parse(args)?);
    if names.len() > 1 && compressor.output.as_ref().is_some_and(|output| output != "-") {
        return Err(Error::usage("-o takes only one file"));
    }
    let failures =
        names.iter().filter_map(|name| compressor.file(name.as_ref()).err()).inspect(Error::report);
    Ok(failures.map(|error| error.status().unwrap_or(1)).max().unwrap_or(0))
}

impl Compressor {
    fn parse(&mut self, args: Args) -> Result<Vec<OsString>> {
        let mut parser = Opt::parser(args);
        while let Some(option) = parser.next_option()? {
            match option {
                Opt::Compress => self.task = Task::Compress,
                Opt::Decompress => self.task = Task::Decompress,
                Opt::Test => self.task = Task::Test,
                Opt::Stdout => self.output = Some("-".into()),
                Opt::Output => self.output = Some(parser.value()),
                Opt::Keep | Opt::Remove => self.keeps = option == Opt::Keep,
                Opt::Force => self.forces = true,
                Opt::Verbose => self.is_verbose = true,
                Opt::Level => self.level = Some(parser.value().to_string_lossy().parse().unwrap_or(9).min(9)),
                Opt::Fast => self.level = Some(1),
                Opt::Best => self.level = Some(9),
                Opt::Threads | Opt::NoEffect => {}
            }
        }
        Ok(parser.operands())
    }

    /// The file that converting `path` makes.
    fn target(&self, path: &Path) -> Result<PathBuf> {
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        let own = match self.format {
            Compression::Xz => "xz",
            Compression::Zstd => "zst",
            _ => "bz2",
        };
        match (self.task, Compression::for_extension(extension) == Some(self.format)) {
            (Task::Compress, true) if !self.forces => {
                Err(Error::new(format!("{}: already has the suffix .{extension}", path.display())))
            }
            (Task::Compress, _) => Ok(path.with_added_extension(own)),
            (_, true) => Ok(path.with_extension(if extension == own { "" } else { "tar" })),
            (_, false) => Err(Error::new(format!("{}: does not have the suffix .{own}", path.display()))),
        }
    }

    fn file(&self, path: &Path) -> Result<()> {
        let input = Input::open(path).on(path)?;
        let (metadata, shown) =
            (input.metadata().on(path)?, if input.is_stdin() { "(stdin)".as_ref() } else { path });
        let refuse = |why: &str| Err(Error::new(format!("{}: {why}", shown.display())));
        let target = match &self.output {
            _ if metadata.is_dir() => return refuse("Is a directory"),
            _ if self.task != Task::Compress && input.is_terminal() => {
                return refuse("will not read compressed data from a terminal");
            }
            _ if self.task == Task::Test => {
                return self.convert(input, shown, Output::to(Box::new(io::sink())));
            }
            Some(output) if output != "-" => PathBuf::from(output),
            None if !input.is_stdin() => self.target(path)?,
            _ if self.task == Task::Compress && !self.forces && io::stdout().is_terminal() => {
                return refuse("will not write compressed data to a terminal");
            }
            _ => return self.convert(input, shown, Output::stdout()),
        };
        let removes = !self.keeps && !input.is_stdin() && self.output.is_none();
        if removes && !self.forces && (path.is_symlink() || metadata.nlink() > 1 || !metadata.is_file()) {
            return refuse("is a link or no regular file; -k or -f would take it");
        }
        match target.metadata() {
            Ok(found) if !found.is_file() => {
                return self.convert(input, shown, Output::new(File::create(&target).on(&target)?));
            }
            Ok(_) if !self.forces => return Err(Error::new(format!("{}: File exists", target.display()))),
            _ => {}
        }
        let draft = Draft::new(
            &target,
            if metadata.is_file() { 0o600 } else { 0o666 & !posix_fs::mode::umask() },
            None,
        )
        .on(&target)?;
        self.convert(input, shown, draft.output())?;
        draft.commit(None).on(&target)?;
        if metadata.is_file() {
            let times =
                FileTimes::new().set_accessed(metadata.accessed()?).set_modified(metadata.modified()?);
            File::open(&target)
                .inspect(|file| posix_fs::draft::give_like(file, &metadata))
                .and_then(|file| file.set_times(times).and(file.set_permissions(metadata.permissions())))
                .on(&target)?;
        }
        if removes {
            fs::remove_file(path).on(path)?;
        }
        Ok(())
    }

    fn convert(&self, input: Input, name: &Path, mut out: Output) -> Result<()> {
        let unreadable = |why: String| {
            let is_damage = self.format == Compression::Bzip2 && self.task != Task::Compress;
            Error::new(format!("{}: {why}", name.display())).with_status(if is_damage {
                BZIP2_DAMAGED
            } else {
                1
            })
        };
        let copy = |from: &mut dyn Read, to: &mut dyn Write| match Copier::default().copy(from, to) {
            Ok(_) => Ok(()),
            Err(Fault::Read(error)) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(unreadable("Unexpected end of input".into()))
            }
            Err(Fault::Read(error)) => Err(unreadable(error_text(&error))),
            Err(Fault::Write(error)) => Err(error.into()),
        };
        let mut source = Reader::new(input);
        if self.task == Task::Compress {
            let mut encoder = self.format.encoder(out.clone(), self.level)?;
            copy(&mut source, &mut encoder)?;
            encoder.finish()?;
        } else if Compression::detect(peek(&mut source, MAGIC_LEN).on(name)?) == Some(self.format) {
            copy(
                &mut self.format.decoder(source).map_err(|error| unreadable(error_text(&error)))?,
                &mut out,
            )?;
        } else if self.forces
            && self.task == Task::Decompress
            && self.output.as_ref().is_some_and(|output| output == "-")
        {
            copy(&mut source, &mut out)?;
        } else {
            return Err(unreadable(format!("not in {} format", self.format.name())));
        }
        out.flush()?;
        if self.is_verbose {
            eprintln!("{}: done", name.display());
        }
        Ok(())
    }
}
