//! `tput`, `clear` and `reset`.

use command::sys::tty::{self, TCSANOW, Termios};
use command::{Args, Error, Output, Result, quote};
use gnu_options::Options;

use crate::capabilities::{Terminal, Value};
use crate::{screen_size, size_variable};

gnu_options::options! {
    enum Opt, "[-T TYPE] [-x] CAPABILITY [PARAMETER]...\n[-T TYPE] -S",
        "Print a terminal capability, such as bold, setaf 1, cup 0 0, sgr0, cols or lines.";
    Type "-T TYPE" "use TYPE in place of $TERM";
    KeepScrollback "-x" "make clear keep the scrollback";
    FromInput "-S" "read capabilities from standard input";
}

gnu_options::options! {
    enum ClearOpt, "[-T TYPE] [-x]", "Clear the screen.";
    Type "-T TYPE" "use TYPE in place of $TERM";
    KeepScrollback "-x" "keep the scrollback";
}

gnu_options::options! {
    enum ResetOpt, "[-I] [TYPE]", "Put the terminal's modes and display back to normal.";
    ModesOnly "-I" "send the terminal nothing";
    Quiet "-Q" "";
}

/// Prints capabilities.
pub fn tput(args: Args) -> Result<u8> {
    command::set_failure_status(2);
    let mut parser = Opt::parser(args);
    let (mut name, mut keep_scrollback, mut from_input) = (None, false, false);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Type => name = Some(parser.value().to_string_lossy().into_owned()),
            Opt::KeepScrollback => keep_scrollback = true,
            Opt::FromInput => from_input = true,
        }
    }
    // As in ncurses, naming a type also sets the size variables aside.
    let variable = |variable| size_variable(variable).filter(|_| name.is_none());
    let (rows, columns) = screen_size(&[1, 2, 0]);
    let (rows, columns) = (variable("LINES").unwrap_or(rows), variable("COLUMNS").unwrap_or(columns));
    let terminal = Terminal::named(name)?;
    let mut words: Vec<_> =
        parser.operands().iter().map(|word| word.to_string_lossy().into_owned()).collect();
    if from_input {
        words = std::io::read_to_string(std::io::stdin())?.split_whitespace().map(String::from).collect();
    } else if words.is_empty() {
        return Err(Error::usage("missing capability"));
    }

    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        let mut parameter =
            || words.next_if(|word| word.parse::<u32>().is_ok()).map_or(0, |word| word.parse().unwrap_or(0));
        let value = match &**word {
            "lines" => Value::Number(rows as i32),
            "cols" => Value::Number(columns as i32),
            "clear" => Value::Text(clearing(&terminal, keep_scrollback)),
            "init" => Value::Text(Some(terminal.text("is2"))),
            "reset" => {
                restore_modes();
                Value::Text(Some(resetting(&terminal)))
            }
            name => terminal
                .lookup(name, &mut parameter)
                .ok_or_else(|| Error::new(format!("unknown terminfo capability '{name}'")).with_status(4))?,
        };
        match value {
            Value::Flag(true) => {}
            Value::Flag(false) | Value::Text(None) => return Ok(1),
            Value::Number(number) => writeln!(Output::stdout(), "{number}")?,
            Value::Text(Some(text)) => Output::stdout().put(text.as_bytes())?,
        }
    }
    Ok(0)
}

/// Clears the screen.
pub fn clear(args: Args) -> Result<u8> {
    let (mut parser, mut name, mut keep_scrollback) = (ClearOpt::parser(args), None, false);
    while let Some(option) = parser.next_option()? {
        match option {
            ClearOpt::Type => name = Some(parser.value().to_string_lossy().into_owned()),
            ClearOpt::KeepScrollback => keep_scrollback = true,
        }
    }
    if let Some(extra) = parser.operands().first() {
        return Err(Error::usage(format!("extra operand {}", quote::text(extra))));
    }
    let terminal = Terminal::named(name).map_err(|_| Error::new("TERM environment variable not set."))?;
    let text = clearing(&terminal, keep_scrollback).ok_or_else(|| Error::silent(1))?;
    Output::stdout().put(text.as_bytes())?;
    Ok(0)
}

/// Rescues a terminal that a program left in a strange state.
pub fn reset(args: Args) -> Result<u8> {
    let (mut parser, mut modes_only) = (ResetOpt::parser(args), false);
    while let Some(option) = parser.next_option()? {
        modes_only |= option == ResetOpt::ModesOnly;
    }
    let name = parser.operands().first().map(|name| name.to_string_lossy().into_owned());
    if !restore_modes() {
        return Err(Error::new("terminal attributes: Inappropriate ioctl for device"));
    }
    if let (Ok(terminal), false) = (Terminal::named(name), modes_only) {
        eprint!("{}", resetting(&terminal));
    }
    Ok(0)
}

fn clearing(terminal: &Terminal, keep_scrollback: bool) -> Option<String> {
    let scrollback = if keep_scrollback { String::new() } else { terminal.text("E3") };
    (!terminal.dumb).then(|| terminal.text("clear") + &scrollback)
}

fn resetting(terminal: &Terminal) -> String {
    terminal.text("rs1") + &terminal.text("rs2")
}

/// Returns whether there was a terminal to restore.
fn restore_modes() -> bool {
    [2, 1, 0].into_iter().any(|fd| tty::set_modes(fd, TCSANOW, &Termios::SANE).is_ok())
}
