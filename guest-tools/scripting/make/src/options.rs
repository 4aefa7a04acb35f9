//! The command line, and `MAKEFLAGS`, which passes it on to sub-makes.

use std::collections::BTreeSet;
use std::ffi::OsString;

use bstr::ByteSlice;
use command::sys::fd::Fd;
use command::{Args, Error, OsStrExt, OsStringExt, Output, Result};
use gnu_options::Options;

use crate::text;

/// The version of GNU make whose language this is.
pub const VERSION: &str = "4.3";

gnu_options::options! {
    enum Opt, "[OPTION]... [NAME=VALUE]... [TARGET]...", "Bring targets up to date by the rules of a makefile.";
    File "-f, --file, --makefile=FILE" "read FILE, not GNUmakefile, makefile or Makefile";
    Directory "-C, --directory=DIR" "change to DIR first";
    Include "-I, --include-dir=DIR" "also look in DIR for included makefiles";
    Eval "-E, --eval=TEXT" "read TEXT before the makefiles";
    Jobs "-j[N], --jobs[=N]" "run N recipes at once; without N, any number";
    Sync "-O[TYPE], --output-sync[=TYPE]" "keep output together by none, line, target or recurse";
    Always "-B, --always-make" "take every target to be out of date";
    Old "-o, --old-file, --assume-old=FILE" "take FILE to be very old, and leave it";
    New "-W, --what-if, --new-file, --assume-new=FILE" "take FILE to have just changed";
    DryRun "-n, --just-print, --dry-run, --recon" "print recipes without running them";
    Question "-q, --question" "run nothing; the status is 1 if there is work to do";
    Touch "-t, --touch" "touch targets in place of remaking them";
    KeepGoing "-k, --keep-going" "after a failure, make what does not depend on it";
    Stop "-S, --no-keep-going, --stop" "undo -k";
    Ignore "-i, --ignore-errors" "go on with a recipe after a command fails";
    Silent "-s, --silent, --quiet" "do not print commands";
    NoSilent "--no-silent" "undo -s";
    Environment "-e, --environment-overrides" "let the environment win over makefiles";
    NoRules "-r, --no-builtin-rules" "have no built-in rules";
    NoVariables "-R, --no-builtin-variables" "have neither them nor their variables";
    PrintDirectory "-w, --print-directory" "name the directory before and after the work";
    NoPrintDirectory "--no-print-directory" "do not, even with -C or in a sub-make";
    Database "-p, --print-data-base" "print all variables and rules";
    Trace "-d, --trace" "say why each recipe runs";
    Debug "--debug[=FLAGS]" "the same as --trace";
    Undefined "--warn-undefined-variables" "warn of each use of a variable that is not set";
    Version "-v, --version" "show the version";
    Help "-h, --help" "show this help";
    Load "-l[LOAD], --load-average, --max-load[=LOAD]" "only a warning: a sandbox has no load average";
    Jobserver "--jobserver-auth=FDS" "";
    NoEffect "-b, -m" "";
}

/// How much output of parallel jobs is kept together.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum OutputSync {
    #[default]
    None,
    Line,
    Target,
    Recurse,
}

const SYNC_NAMES: [(&str, OutputSync); 4] = [
    ("none", OutputSync::None),
    ("line", OutputSync::Line),
    ("target", OutputSync::Target),
    ("recurse", OutputSync::Recurse),
];

#[derive(Clone, Default)]
pub struct Settings {
    /// The options that are a letter with no value, which is how `MAKEFLAGS` holds them too.
    pub letters: BTreeSet<char>,
    pub makefiles: Vec<Vec<u8>>,
    pub directories: Vec<OsString>,
    pub include_directories: Vec<Vec<u8>>,
    pub evals: Vec<Vec<u8>>,
    pub old_files: Vec<Vec<u8>>,
    pub new_files: Vec<Vec<u8>>,
    /// `usize::MAX` is no limit.
    pub jobs: Option<usize>,
    /// The pipe of job tokens that is shared with other makes.
    pub jobserver: Option<(Fd, Fd)>,
    pub output_sync: OutputSync,
    pub hides_directory: bool,
    pub limits_load: bool,
    pub traces: bool,
    pub warns_of_undefined: bool,
}

impl Settings {
    pub fn has(&self, letter: char) -> bool {
        self.letters.contains(&letter)
    }

    /// Applies options, and returns the other arguments.
    pub fn apply(&mut self, args: Args) -> Result<Vec<Vec<u8>>> {
        let mut parser = Opt::parser(with_numbers_attached(args));
        while let Some(option) = parser.next_option()? {
            self.apply_one(option, parser.optional_value())?;
        }
        Ok(parser.operands().into_iter().map(OsString::into_vec).collect())
    }

    /// Applies the value of `MAKEFLAGS`, and returns its assignments. It may hold the options of another version.
    pub fn apply_flags(&mut self, flags: &[u8]) -> Vec<Vec<u8>> {
        let mut words = text::quoted_words(flags, b"\\");
        if let Some(first) =
            words.first_mut().filter(|first| !first.starts_with(b"-") && !first.contains(&b'='))
        {
            first.insert(0, b'-');
        }
        let mut parser =
            Opt::parser(with_numbers_attached(words.into_iter().map(OsString::from_vec).collect()));
        // An unknown letter is never passed, so the attempts are bounded.
        for _ in 0..=flags.len() {
            match parser.next_option() {
                Ok(Some(option)) => {
                    self.apply_one(option, parser.optional_value()).unwrap_or_else(|e| e.report())
                }
                Ok(None) => break,
                Err(_) => {}
            }
        }
        parser.operands().into_iter().map(OsString::into_vec).filter(|word| word.contains(&b'=')).collect()
    }

    fn apply_one(&mut self, option: Opt, value: Option<OsString>) -> Result<()> {
        let bytes = value.clone().unwrap_or_default().into_vec();
        let add_once = |list: &mut Vec<Vec<u8>>| list.extend((!list.contains(&bytes)).then(|| bytes.clone()));
        match option {
            Opt::File => self.makefiles.push(bytes),
            Opt::Directory => self.directories.extend(value),
            Opt::Include => add_once(&mut self.include_directories),
            Opt::Eval => add_once(&mut self.evals),
            Opt::Old => self.old_files.push(bytes),
            Opt::New => self.new_files.push(bytes),
            Opt::Jobs => {
                let count = value.map_or(Some(usize::MAX), |_| bytes.to_str().ok()?.parse().ok());
                let invalid = || Error::usage("the '-j' option requires a positive integer argument");
                (self.jobs, self.jobserver) =
                    (Some(count.filter(|&count| count > 0).ok_or_else(invalid)?), None);
            }
            Opt::Jobserver => {
                let ends = bytes.to_str().ok().and_then(|ends| ends.split_once(','));
                self.jobserver = ends.and_then(|(read, write)| read.parse().ok().zip(write.parse().ok()));
            }
            Opt::Sync => {
                self.output_sync =
                    gnu_options::choose("--output-sync", &value.unwrap_or("target".into()), &SYNC_NAMES)?;
            }
            Opt::Stop => drop(self.letters.remove(&'k')),
            Opt::NoSilent => drop(self.letters.remove(&'s')),
            Opt::NoVariables => self.letters.extend(['r', 'R']),
            Opt::NoPrintDirectory => self.hides_directory = true,
            Opt::Trace | Opt::Debug => self.traces = true,
            Opt::Undefined => self.warns_of_undefined = true,
            Opt::Help => return Err(Opt::SPEC.print_help()),
            Opt::Version => {
                // Build scripts look for the first two words.
                writeln!(
                    Output::stdout(),
                    "GNU Make {VERSION} (Wentle's make, which is compatible with it)"
                )?;
                return Err(Error::silent(0));
            }
            Opt::Load => self.limits_load = value.is_some(),
            Opt::NoEffect => {}
            _ => self.letters.extend(Opt::SPEC.options[option as usize].0.chars().nth(1)),
        }
        Ok(())
    }

    /// The options that sub-makes inherit.
    pub fn flags(&self) -> Vec<u8> {
        let mut letters: Vec<_> = self.letters.iter().collect();
        letters.sort_by_key(|letter| (letter.to_ascii_lowercase(), letter.is_uppercase()));
        let mut words = vec![letters.into_iter().collect::<String>().into_bytes()];
        words.extend(
            self.include_directories.iter().map(|directory| [b"-I", &escape(directory)[..]].concat()),
        );
        let sync = SYNC_NAMES[1..].iter().find(|(_, sync)| *sync == self.output_sync);
        let others = [
            self.jobs.map(|jobs| if jobs == usize::MAX { "-j".into() } else { format!("-j{jobs}") }),
            sync.map(|(name, _)| format!("-O{name}")),
            self.jobserver.map(|(read, write)| format!("--jobserver-auth={read},{write}")),
            self.traces.then(|| "--trace".into()),
            self.hides_directory.then(|| "--no-print-directory".into()),
            self.warns_of_undefined.then(|| "--warn-undefined-variables".into()),
        ];
        words.extend(others.into_iter().flatten().map(String::into_bytes));
        words.extend(self.evals.iter().map(|text| [b"--eval=", &escape(text)[..]].concat()));
        text::join(words)
    }
}

/// Quotes a word for `MAKEFLAGS`, which is expanded and then split.
pub fn escape(word: &[u8]) -> Vec<u8> {
    let prefix = |byte: u8| match byte {
        b'$' => Some(b'$'),
        _ => (byte == b'\\' || byte.is_ascii_whitespace()).then_some(b'\\'),
    };
    word.iter().flat_map(|&byte| prefix(byte).into_iter().chain([byte])).collect()
}

/// Turns `-j 4` into `-j4`: the number is optional, and yet may be an argument of its own.
fn with_numbers_attached(args: Args) -> Args {
    let is_number =
        |arg: &OsString| !arg.is_empty() && arg.as_bytes().find_not_byteset("0123456789.").is_none();
    let (mut args, mut attached) = (args.into_iter().peekable(), Vec::new());
    while let Some(mut arg) = args.next() {
        let joint = match arg.as_bytes() {
            b"--jobs" | b"--load-average" | b"--max-load" => Some("="),
            [b'-', letters @ .., b'j' | b'l'] if letters.iter().all(u8::is_ascii_alphabetic) => Some(""),
            _ => None,
        };
        if let Some(joint) = joint
            && let Some(number) = args.next_if(is_number)
        {
            arg.extend([joint.into(), number]);
        }
        attached.push(arg);
    }
    attached
}
