//! `sort`'s command line.

use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hasher};
use std::io::Read;
use std::path::PathBuf;

use command::{Args, Context, Error, Input, OsStrExt, Result, quote};
use gnu_options::{Options, choose, number};

use super::arrange::Comparator;
use super::key::{Key, Order, Style};

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...",
        "Print the lines of all FILEs in order. No FILE, or -, means standard input.\n\n\
         KEY is F[.C][OPTS][,F[.C][OPTS]]: from field F, byte C, to field F, byte C, both counted from 1.\n\
         OPTS are letters of bdfgiMhnRrV, which replace the global ones for that key.";
    Blanks "-b, --ignore-leading-blanks" "skip the blanks at the start of a key";
    Dictionary "-d, --dictionary-order" "compare only letters, digits and blanks";
    FoldCase "-f, --ignore-case" "compare without regard to case";
    General "-g, --general-numeric-sort" "compare floating-point numbers";
    Printable "-i, --ignore-nonprinting" "compare only printable characters";
    Month "-M, --month-sort" "compare names of months";
    Human "-h, --human-numeric-sort" "compare sizes such as 2K and 1G";
    Numeric "-n, --numeric-sort" "compare decimal numbers";
    Random "-R, --random-sort" "shuffle, keeping equal keys together";
    Reverse "-r, --reverse" "reverse the order";
    Version "-V, --version-sort" "compare the numbers within text by value";
    Sort "--sort=ORDER" "general-numeric, human-numeric, month, numeric, random or version";
    RandomSource "--random-source=FILE" "shuffle as the first bytes of FILE decide";
    Check "-c, --check[=quiet]" "only report the first line that is out of order";
    CheckQuietly "-C" "the same, by exit status alone";
    List "--files0-from=LIST" "sort the files whose NUL-terminated names are in LIST";
    Key "-k, --key=KEY" "compare this part of each line; may be repeated";
    Merge "-m, --merge" "merge files that are sorted already";
    Output "-o, --output=FILE" "write to FILE, which may also be an input";
    Stable "-s, --stable" "keep lines with equal keys in their order";
    Buffer "-S, --buffer-size=SIZE" "use at most this much memory, in KiB or with a unit or %";
    Separator "-t, --field-separator=BYTE" "fields end at BYTE rather than before blanks";
    Temporary "-T, --temporary-directory=DIR" "put temporary files there rather than in $TMPDIR or /tmp";
    Unique "-u, --unique" "print only the first of the lines with equal keys";
    Zero "-z, --zero-terminated" "lines end with NUL";
    Batch "--batch-size=N" "merge at most N files at once";
    Compress "--compress-program=PROGRAM" "pass temporary files through PROGRAM, and back through PROGRAM -d";
    Parallel "--parallel=N" "use at most N threads; one is used";
}

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Sort,
    Merge,
    Check { quietly: bool },
}

pub struct Settings {
    pub task: Task,
    pub comparator: Comparator,
    pub unique: bool,
    pub terminator: u8,
    pub inputs: Vec<OsString>,
    pub output: Option<OsString>,
    /// How many bytes the lines in memory may take.
    pub memory: usize,
    /// How many files are merged at once.
    pub batch: usize,
    pub temporary: Option<PathBuf>,
    pub compressor: Option<OsString>,
}

impl Settings {
    pub fn parse(args: Args) -> Result<Self> {
        let (mut parser, mut global, mut keys) = (Opt::parser(args), Style::default(), Vec::new());
        let (mut separator, mut stable, mut list, mut seed) = (None, false, None, None);
        let mut settings = Self {
            task: Task::Sort,
            comparator: Comparator { keys: Vec::new(), seed: 0 },
            unique: false,
            terminator: b'\n',
            inputs: Vec::new(),
            output: None,
            memory: spare_memory(),
            batch: 32,
            temporary: None,
            compressor: None,
        };
        while let Some(option) = parser.next_option()? {
            match option {
                Opt::Blanks => (global.skip_start_blanks, global.skip_end_blanks) = (true, true),
                Opt::Sort => {
                    _ = global.set(choose("--sort", &parser.value(), &ORDERS)?).map_err(Error::new)?
                }
                Opt::RandomSource => seed = Some(read_seed(&parser.value())?),
                Opt::Check => {
                    let choices = [("quiet", true), ("silent", true), ("diagnose-first", false)];
                    let quietly =
                        parser.optional_value().map_or(Ok(false), |how| choose("--check", &how, &choices))?;
                    settings.check(quietly)?;
                }
                Opt::CheckQuietly => settings.check(true)?,
                Opt::List => list = Some(parser.value()),
                Opt::Key => keys.push(Key::parse(&parser.bytes()).map_err(Error::new)?),
                Opt::Merge if settings.task == Task::Sort => settings.task = Task::Merge,
                Opt::Merge => {}
                Opt::Output => settings.output = Some(parser.value()),
                Opt::Stable => stable = true,
                Opt::Buffer => settings.memory = settings.memory.min(parse_buffer_size(&parser.value())?),
                Opt::Separator => separator = Some(parse_separator(&parser.value())?),
                Opt::Temporary => settings.temporary = Some(parser.value().into()),
                Opt::Compress => settings.compressor = Some(parser.value()),
                Opt::Unique => settings.unique = true,
                Opt::Zero => settings.terminator = 0,
                Opt::Batch => settings.batch = parse_at_least(2, "--batch-size", &parser.value())?,
                Opt::Parallel => _ = parse_at_least(1, "--parallel", &parser.value())?,
                // The rest are the letters that keys take too.
                _ => {
                    _ = global.set(Opt::SPEC.options[option as usize].0.as_bytes()[1]).map_err(Error::new)?
                }
            }
        }
        if keys.is_empty() {
            keys.push(Key::default());
        }
        for key in &mut keys {
            key.separator = separator;
            if key.style == Style::default() {
                key.style = global.clone();
            }
            key.style.check().map_err(Error::new)?;
        }
        if !stable && !settings.unique && !keys.iter().any(Key::is_whole_line) {
            let mut last_resort = Key::default();
            last_resort.style.reverse = global.reverse;
            keys.push(last_resort);
        }
        if keys.iter().any(|key| key.style.order == Order::Random) {
            settings.comparator.seed = seed.unwrap_or_else(crate::shared::scratch::random);
        }
        settings.comparator.keys = keys;
        settings.inputs = match list {
            Some(list) => match posix_fs::names::read_list(&list, &parser.operands())? {
                names if names.is_empty() => {
                    return Err(Error::new(format!("no input from {}", quote::always(list))));
                }
                names => names.into_iter().collect::<Result<_>>()?,
            },
            None => command::or_stdin(parser.operands()),
        };
        Ok(settings)
    }

    fn check(&mut self, quietly: bool) -> Result<()> {
        if self.task == (Task::Check { quietly: !quietly }) {
            return Err(Error::new("options '-cC' are incompatible"));
        }
        self.task = Task::Check { quietly };
        Ok(())
    }
}

const ORDERS: [(&str, u8); 6] = [
    ("general-numeric", b'g'),
    ("human-numeric", b'h'),
    ("month", b'M'),
    ("numeric", b'n'),
    ("random", b'R'),
    ("version", b'V'),
];

/// A share of the memory limit that leaves room for a buffer's growth and for the rest of a pipeline.
fn spare_memory() -> usize {
    #[cfg(target_arch = "wasm32")]
    let limit = {
        use command::sys::process::{Resource, rlimit};
        rlimit(Resource::Memory, None).map_or(u64::MAX, |limit| limit.soft)
    };
    #[cfg(not(target_arch = "wasm32"))]
    let limit = u64::MAX;
    (limit / 8).min(256 << 20) as usize
}

fn invalid(option: &str, text: &OsStr) -> Error {
    Error::new(format!("invalid {option} argument {}", quote::always(text)))
}

fn parse_buffer_size(text: &OsStr) -> Result<usize> {
    let count = |digits| number::saturate(number::parse_count(digits));
    let size = match text.as_bytes() {
        [digits @ .., b'%'] => {
            count(digits).map(|percent| percent.saturating_mul(spare_memory() as u64 * 8 / 100))
        }
        [digits @ .., b'b'] => count(digits),
        digits @ [.., b'0'..=b'9'] => count(digits).map(|kibibytes| kibibytes.saturating_mul(1024)),
        with_unit => number::saturate(number::parse_size(with_unit)),
    };
    Ok(size.ok_or_else(|| invalid("-S", text))?.try_into().unwrap_or(usize::MAX))
}

fn parse_at_least(least: u16, option: &str, text: &OsStr) -> Result<usize> {
    let count = number::parse_count(text.as_bytes()).ok().and_then(|count| u16::try_from(count).ok());
    count.filter(|&count| count >= least).map(usize::from).ok_or_else(|| invalid(option, text))
}

fn parse_separator(text: &OsStr) -> Result<u8> {
    match text.as_bytes() {
        [] => Err(Error::new("empty tab")),
        [byte] => Ok(*byte),
        b"\\0" => Ok(0),
        _ => Err(Error::new(format!("multi-character tab {}", quote::text(text)))),
    }
}

fn read_seed(name: &OsStr) -> Result<u64> {
    let (mut bytes, mut hasher) = ([0; 16], DefaultHasher::new());
    Input::open(name).and_then(|mut input| input.read_exact(&mut bytes)).on(name)?;
    hasher.write(&bytes);
    Ok(hasher.finish())
}
