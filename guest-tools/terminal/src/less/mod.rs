//! `less` and `more`: a pager on a terminal, and `cat` anywhere else.

mod commands;
mod document;
mod view;

use std::ffi::OsString;
use std::io::IsTerminal;

use command::{Args, Context, Error, Input, Output, Reader, Result, quote};
use gnu_options::Options;

use crate::capabilities::Terminal;

gnu_options::options! {
    enum Opt, "[OPTION]... [+COMMAND] [FILE]...",
        "Page through each FILE, or standard input. Press h for the keys.\n\n\
         Options are also taken from the variable LESS.";
    QuitAtEnd "-e, --quit-at-eof" "quit on moving past the end";
    QuitOnEnd "-E, --QUIT-AT-EOF" "quit on reaching the end";
    QuitIfShort "-F, --quit-if-one-screen" "just print what fits on one screen";
    SmartCase "-i, --ignore-case" "ignore case in a search that has no capitals";
    IgnoreCase "-I, --IGNORE-CASE" "ignore case in every search";
    QuitOnInterrupt "-K, --quit-on-intr" "quit on Ctrl-C";
    LongPrompt "-m, -M, --long-prompt, --LONG-PROMPT" "show the position in the prompt";
    NoNumbers "-n, --line-numbers" "do not number lines";
    Numbers "-N, --LINE-NUMBERS" "number lines";
    Pattern "-p, --pattern=PATTERN" "start at the first match";
    Colors "-r, -R, --raw-control-chars, --RAW-CONTROL-CHARS" "let colours through";
    Squeeze "-s, --squeeze-blank-lines" "show a run of empty lines as one";
    Chop "-S, --chop-long-lines" "cut long lines rather than wrap them";
    Tabs "-x, --tabs=N" "put tab stops N columns apart";
    NoInit "-X, --no-init" "leave the text on the screen afterwards";
    AlreadySo "-c, -f, -q, -Q, --clear-screen, --force, --quiet, --silent" "";
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Case {
    #[default]
    Exact,
    Smart,
    Ignored,
}

/// When the end of the last file ends the pager.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum QuitAtEnd {
    #[default]
    Never,
    OnPassing,
    OnReaching,
}

#[derive(Clone, Default)]
struct Settings {
    /// Whether the prompt is `more`'s.
    more: bool,
    quit_at_end: QuitAtEnd,
    quit_if_short: bool,
    quit_on_interrupt: bool,
    case: Case,
    long_prompt: bool,
    numbers: bool,
    colors: bool,
    squeeze: bool,
    chop: bool,
    tab_width: usize,
    no_init: bool,
    /// Keys to act on before reading any.
    first_keys: Vec<u8>,
}

/// Pages through files.
pub fn less(args: Args) -> Result<u8> {
    let defaults = std::env::var("LESS").unwrap_or_default();
    let dashed =
        |word: &str| if word.starts_with(['-', '+']) { word.into() } else { format!("-{word}").into() };
    run(Settings::default(), defaults.split_whitespace().map(dashed).chain(args).collect())
}

/// Pages through files, and stops at their end with the text left on the screen.
pub fn more(args: Args) -> Result<u8> {
    let (quit_at_end, on) = (QuitAtEnd::OnReaching, true);
    run(
        Settings { more: on, quit_at_end, quit_if_short: on, colors: on, no_init: on, ..Settings::default() },
        args,
    )
}

fn run(mut settings: Settings, args: Args) -> Result<u8> {
    let names = settings.parse(args)?;
    let on_screen =
        std::io::stdout().is_terminal() && !Terminal::named(None).is_ok_and(|terminal| terminal.dumb);
    if on_screen && names.is_empty() && std::io::stdin().is_terminal() {
        return Err(Error::usage("missing file name"));
    }
    let names = command::or_stdin(names);
    if on_screen && let Some(screen) = crate::screen::Screen::open(!settings.no_init) {
        return commands::page(screen, settings, names);
    }
    let failures = names.iter().filter_map(|name| copy(name).err()).inspect(Error::report).count();
    Ok((failures == names.len()).into())
}

fn copy(name: &OsString) -> Result<()> {
    let mut reader = Reader::new(Input::open(name).on(name)?);
    while let Some(chunk) = reader.chunk().on(name)? {
        Output::stdout().put(chunk)?;
    }
    Ok(())
}

impl Settings {
    /// Takes the options, and returns the files.
    fn parse(&mut self, args: Args) -> Result<Vec<OsString>> {
        self.tab_width = 8;
        let mut parser = Opt::parser(args);
        while let Some(option) = parser.next_option()? {
            match option {
                Opt::QuitAtEnd => self.quit_at_end = QuitAtEnd::OnPassing,
                Opt::QuitOnEnd => self.quit_at_end = QuitAtEnd::OnReaching,
                Opt::QuitIfShort => self.quit_if_short = true,
                Opt::SmartCase => self.case = Case::Smart,
                Opt::IgnoreCase => self.case = Case::Ignored,
                Opt::QuitOnInterrupt => self.quit_on_interrupt = true,
                Opt::LongPrompt => self.long_prompt = true,
                Opt::NoNumbers => self.numbers = false,
                Opt::Numbers => self.numbers = true,
                Opt::Pattern => self.first_keys = [b"/", &parser.bytes()[..], b"\n"].concat(),
                Opt::Colors => self.colors = true,
                Opt::Squeeze => self.squeeze = true,
                Opt::Chop => self.chop = true,
                Opt::Tabs => {
                    let value = parser.value();
                    let width =
                        value.to_str().and_then(|text| text.parse::<u8>().ok()).filter(|width| *width > 0);
                    let invalid = || Error::usage(format!("invalid tab width {}", quote::text(&value)));
                    self.tab_width = width.ok_or_else(invalid)?.into();
                }
                Opt::NoInit => self.no_init = true,
                Opt::AlreadySo => {}
            }
        }
        let mut names = parser.operands();
        while let Some([b'+', keys @ ..]) = names.first().map(|name| name.as_encoded_bytes()) {
            let ending: &[u8] = match keys {
                [b'/' | b'?', ..] => b"\n",
                [.., b'0'..=b'9'] => b"g",
                _ => b"",
            };
            self.first_keys = [keys, ending].concat();
            names.remove(0);
        }
        Ok(names)
    }
}
