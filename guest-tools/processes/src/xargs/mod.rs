//! `xargs`: its options, and how items are gathered into commands.

mod items;
mod jobs;

use std::ffi::{OsStr, OsString};

use command::{Args, Context, Error, Input, OsStrExt, Reader, Result, quote};
use gnu_options::{Options, Parser, number};

use self::items::{Items, Splitting};
use self::jobs::Jobs;
use posix_process::batch::{COMMAND_BYTES, substitute};

gnu_options::options! {
    enum Opt, "[OPTION]... [COMMAND [ARGUMENT]...]",
    "Run COMMAND, or echo, with further arguments taken from standard input.\n\n\
     The status is 123 if a command failed, 124 if one gave 255, 125 if one was killed,\n\
     126 if it could not be run and 127 if it was not found.";
    Null "-0, --null" "items end with NUL, and quotes are ordinary";
    File "-a, --arg-file=FILE" "take the items from FILE";
    Delimiter "-d, --delimiter=CHARACTER" "items end with CHARACTER, and quotes are ordinary";
    End "-E END" "stop reading at an item that equals END";
    OptionalEnd "-e[END], --eof[=END]" "the same as -E END";
    Replace "-I MARKER" "run once for each line, which replaces MARKER in the arguments";
    OptionalReplace "-i[MARKER], --replace[=MARKER]" "the same as -I, with {} by default";
    Lines "-L COUNT" "give each command at most COUNT lines";
    OptionalLines "-l[COUNT], --max-lines[=COUNT]" "the same as -L, with 1 by default";
    Arguments "-n, --max-args=COUNT" "give each command at most COUNT items";
    OpenTerminal "-o, --open-tty" "let the commands read the terminal";
    Processes "-P, --max-procs=COUNT" "run up to COUNT commands at once; 0 sets no limit";
    Interactive "-p, --interactive" "ask before each command";
    SlotVariable "--process-slot-var=NAME" "number the running commands in this variable";
    NotIfEmpty "-r, --no-run-if-empty" "run nothing if there are no items";
    Bytes "-s, --max-chars=COUNT" "limit each command line to COUNT bytes";
    Verbose "-t, --verbose" "print each command on standard error";
    Exit "-x, --exit" "fail if the items that -n asks for do not fit";
}

/// How much input goes to each command.
#[derive(Default, PartialEq)]
enum BatchSize {
    #[default]
    AllThatFits,
    Items(usize),
    Lines(usize),
    Replace(Vec<u8>),
}

#[derive(Default)]
struct Settings {
    splitting: Splitting,
    file: Option<OsString>,
    batch_size: BatchSize,
    max_bytes: usize,
    must_fit: bool,
    skip_if_empty: bool,
    max_processes: usize,
    slot_variable: Option<OsString>,
    open_terminal: bool,
    interactive: bool,
    verbose: bool,
}

/// Builds and runs commands from items of input.
pub fn xargs(args: Args) -> Result<u8> {
    let mut settings = Settings { max_bytes: COMMAND_BYTES, max_processes: 1, ..Settings::default() };
    let mut parser = Opt::parser(args).stop_at_operand();
    while let Some(option) = parser.next_option()? {
        settings.apply(option, &mut parser)?;
    }
    settings.splitting.by_line = matches!(settings.batch_size, BatchSize::Replace(_));
    let mut command: Vec<_> = parser.operands().into_iter().map(OsString::into_encoded_bytes).collect();
    if command.is_empty() {
        command.push(b"echo".to_vec());
    }
    let name = settings.file.as_deref().unwrap_or("-".as_ref());
    let input = Input::open(name).context(|| format!("Cannot open input file {}", quote::text(name)))?;
    let mut jobs = Jobs::new(&settings, input.is_stdin());
    let mut items = Items::new(Reader::new(input), &settings.splitting, settings.max_bytes);
    let result = match &settings.batch_size {
        BatchSize::Replace(marker) => run_each(&settings, &command, marker, &mut items, &mut jobs),
        _ => run_batches(&settings, command, &mut items, &mut jobs),
    };
    jobs.finish(result)
}

fn size(command: &[Vec<u8>]) -> usize {
    command.iter().map(|argument| argument.len() + 1).sum()
}

fn run_each(
    settings: &Settings,
    template: &[Vec<u8>],
    marker: &[u8],
    items: &mut Items<'_>,
    jobs: &mut Jobs<'_>,
) -> Result<()> {
    while let Some(item) = items.next()? {
        let arguments = template[1..].iter().map(|argument| substitute(argument, marker, &item.text));
        let command: Vec<_> = template[..1].iter().cloned().chain(arguments).collect();
        if size(&command) > settings.max_bytes {
            return Err(Error::new("command too long"));
        }
        jobs.start(&command)?;
    }
    Ok(())
}

fn run_batches(
    settings: &Settings,
    mut command: Vec<Vec<u8>>,
    items: &mut Items<'_>,
    jobs: &mut Jobs<'_>,
) -> Result<()> {
    let fixed = command.len();
    let Some(room) = settings.max_bytes.checked_sub(size(&command)) else {
        return Err(Error::new("cannot fit single argument within argument list size limit"));
    };
    let mut run = |command: &mut Vec<Vec<u8>>| jobs.start(command).map(|()| command.truncate(fixed));
    let (mut used, mut lines, mut any) = (0, 0, false);
    let outcome = loop {
        let item = match items.next() {
            Ok(Some(item)) if item.text.len() < room => item,
            Ok(Some(_)) => break Err(Error::new("argument line too long")),
            end => break end.map(drop),
        };
        if used + item.text.len() >= room {
            if matches!(settings.batch_size, BatchSize::Lines(_))
                || (settings.must_fit && settings.batch_size != BatchSize::AllThatFits)
            {
                return Err(Error::new("argument list too long"));
            }
            run(&mut command)?;
            used = 0;
        }
        (used, lines, any) = (used + item.text.len() + 1, lines + usize::from(item.ends_line), true);
        command.push(item.text);
        if settings.batch_size == BatchSize::Items(command.len() - fixed)
            || settings.batch_size == BatchSize::Lines(lines)
        {
            run(&mut command)?;
            (used, lines) = (0, 0);
        }
    };
    let is_short =
        outcome.is_err() && settings.must_fit && matches!(settings.batch_size, BatchSize::Items(_));
    if (command.len() > fixed && !is_short) || !(any || settings.skip_if_empty || outcome.is_err()) {
        run(&mut command)?;
    }
    outcome
}

impl Settings {
    fn apply(&mut self, option: Opt, parser: &mut Parser<Opt>) -> Result<()> {
        let value = parser.optional_value();
        let or = |default: &'static str| value.as_deref().unwrap_or(default.as_ref());
        match option {
            Opt::Null => self.splitting.delimiter = Some(0),
            Opt::File => self.file = value,
            Opt::Delimiter => self.splitting.delimiter = Some(delimiter(or(""))?),
            Opt::End | Opt::OptionalEnd => {
                self.splitting.end = value.filter(|end| !end.is_empty()).map(OsString::into_encoded_bytes);
            }
            Opt::Replace | Opt::OptionalReplace => match or("{}").as_bytes() {
                [] => return Err(Error::new("the marker to replace is empty")),
                marker => self.set_share(BatchSize::Replace(marker.to_vec())),
            },
            Opt::Lines | Opt::OptionalLines => self.set_share(BatchSize::Lines(count(or("1"), 'L', 1)?)),
            Opt::Arguments => match count(or(""), 'n', 1)? {
                1 if matches!(self.batch_size, BatchSize::Replace(_)) => {}
                items => self.set_share(BatchSize::Items(items)),
            },
            Opt::OpenTerminal => self.open_terminal = true,
            Opt::Processes => self.max_processes = count(or(""), 'P', 0)?,
            Opt::Interactive => self.interactive = true,
            Opt::SlotVariable if or("").as_bytes().contains(&b'=') => {
                return Err(Error::new(
                    "option --process-slot-var may not be set to a value which includes `='",
                ));
            }
            Opt::SlotVariable => self.slot_variable = value,
            Opt::NotIfEmpty => self.skip_if_empty = true,
            Opt::Bytes => self.max_bytes = count(or(""), 's', 1)?,
            Opt::Verbose => self.verbose = true,
            Opt::Exit => self.must_fit = true,
        }
        Ok(())
    }

    fn set_share(&mut self, batch_size: BatchSize) {
        let names = |batch_size: &BatchSize| match batch_size {
            BatchSize::AllThatFits => None,
            BatchSize::Items(_) => Some(("--max-args", "--max-args/-n")),
            BatchSize::Lines(_) => Some(("--max-lines", "-L")),
            BatchSize::Replace(_) => Some(("--replace", "--replace/-I/-i")),
        };
        if let (Some((old, _)), Some((new, spelled))) = (names(&self.batch_size), names(&batch_size))
            && old != new
        {
            command::warn(format_args!(
                "warning: options {old} and {spelled} are mutually exclusive, ignoring previous {old} value"
            ));
        }
        self.batch_size = batch_size;
    }
}

fn count(text: &OsStr, option: char, least: usize) -> Result<usize> {
    let (digits, shown) = (text.as_bytes().strip_prefix(b"-"), text.display());
    match number::saturate(number::parse_count(digits.unwrap_or(text.as_bytes()))) {
        None => Err(Error::usage(format!("invalid number \"{shown}\" for -{option} option"))),
        Some(count) if digits.is_none() && count >= least as u64 => {
            Ok(count.try_into().unwrap_or(usize::MAX))
        }
        Some(_) => Err(Error::usage(format!("value {shown} for -{option} option should be >= {least}"))),
    }
}

fn delimiter(text: &OsStr) -> Result<u8> {
    let code = |digits, radix| u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok();
    let byte = match text.as_bytes() {
        [byte] | [b'\\', byte @ b'\\'] => Some(*byte),
        [b'\\', letter @ b'a'..=b'v'] => gnu_options::escape::control(*letter),
        [b'\\', b'x', digits @ ..] => code(digits, 16),
        [b'\\', digits @ ..] => code(digits, 8),
        _ => None,
    };
    byte.ok_or_else(|| {
        let rule = "the delimiter must be either a single character or an escape sequence starting with \\.";
        Error::new(format!("Invalid input delimiter specification {}: {rule}", text.display()))
    })
}
