//! `stty`.

mod show;
mod table;

use std::ffi::OsString;

use command::sys::io_error;
use command::sys::tty::{self, *};
use command::{Args, Context, Error, Input, Output, Result, quote};
use gnu_options::Options;

use table::{CHARACTERS, Field, shorthand, speeds, usual_name};

gnu_options::options! {
    enum Opt, "[-F DEVICE] [SETTING]...\n[-F DEVICE] -a|-g",
        "Show or change the terminal's settings.\n\n\
         A SETTING is a flag that -a lists, such as echo or -icanon; a control character and its\n\
         value, such as erase ^H or intr undef; min N, time N, rows N or cols N; one of sane, raw,\n\
         cooked, cbreak and nl; or the output of -g. The words size and speed print those.";
    All "-a, --all" "show every setting";
    Save "-g, --save" "show the settings in a form that stty takes back";
    File "-F, --file=DEVICE" "use DEVICE in place of standard input";
}

/// Shows or changes a terminal's settings.
pub fn stty(args: Args) -> Result<u8> {
    let (options, words) = separate(args);
    let (mut parser, mut style, mut device) = (Opt::parser(options), None, None);
    while let Some(option) = parser.next_option()? {
        if option == Opt::File {
            device = Some(parser.value());
        } else if style.replace(option).is_some_and(|other| other != option) {
            let message = "the options for verbose and stty-readable output styles are\nmutually exclusive";
            return Err(Error::new(message));
        }
    }
    if style.is_some() && !words.is_empty() {
        return Err(Error::new("when specifying an output style, modes may not be set"));
    }
    // A mistake is reported first, even where there is no terminal.
    State::default().apply(&mut words.iter().map(String::as_str))?;

    let name = device.clone().unwrap_or("standard input".into());
    let input = Input::open(device.unwrap_or("-".into())).on(&name)?;
    let fd = std::os::fd::AsRawFd::as_raw_fd(&*input);
    let modes = tty::modes(fd).map_err(io_error).on(&name)?;
    let size = tty::size(fd).map_err(io_error).on(&name)?;
    let mut state = State { modes, size, report: String::new() };
    match style {
        Some(Opt::Save) => state.report = show::saved(&modes),
        _ if words.is_empty() => state.report = show::listing(modes, style.map(|_| size)),
        _ => state.apply(&mut words.iter().map(String::as_str))?,
    }
    Output::stdout().put(state.report.as_bytes())?;
    if state.size != size {
        tty::set_size(fd, state.size).map_err(io_error).on(&name)?;
    }
    if state.modes != modes {
        tty::set_modes(fd, TCSADRAIN, &state.modes).map_err(io_error).on(&name)?;
        if tty::modes(fd) != Ok(state.modes) {
            let name = quote::if_needed(&name);
            return Err(Error::new(format!("{name}: unable to perform all requested operations")));
        }
    }
    Ok(0)
}

/// Parts the options from the settings, many of which also start with a dash.
fn separate(args: Args) -> (Args, Vec<String>) {
    let (mut options, mut words) = (Vec::<OsString>::new(), Vec::new());
    for arg in args {
        let word = arg.to_string_lossy().into_owned();
        let is_value = options.last().is_some_and(|last| last == "-F" || last == "--file");
        if is_value
            || word.starts_with("--")
            || word.starts_with("-F")
            || ["-a", "-g", "-ag", "-ga"].contains(&&*word)
        {
            options.push(arg);
        } else {
            words.push(word);
        }
    }
    (options, words)
}

#[derive(Default)]
struct State {
    modes: Termios,
    size: WindowSize,
    /// What is to be printed.
    report: String,
}

impl State {
    fn apply(&mut self, words: &mut dyn Iterator<Item = &str>) -> Result<()> {
        while let Some(word) = words.next() {
            let mut value = || {
                words.next().ok_or_else(|| Error::usage(format!("missing argument to {}", quote::text(word))))
            };
            let invalid = || Error::usage(format!("invalid argument {}", quote::text(word)));
            match word {
                "sane" => self.make_sane(),
                "size" => self.report += &format!("{} {}\n", self.size.rows, self.size.columns),
                "speed" => self.report += &format!("{}\n", show::speed(&self.modes)),
                "rows" => self.size.rows = integer(value()?)?,
                "cols" | "columns" => self.size.columns = integer(value()?)?,
                "min" => self.modes.cc[VMIN] = integer(value()?)?,
                "time" => self.modes.cc[VTIME] = integer(value()?)?,
                "ispeed" | "ospeed" => self.set_speed(value()?).ok_or_else(invalid)?,
                _ if let Some((_, index)) = CHARACTERS.iter().find(|(name, _)| *name == word) => {
                    self.modes.cc[*index] = character(value()?)?;
                }
                _ if let Some(meaning) = shorthand(word) => self.apply(&mut meaning.split_whitespace())?,
                _ => self
                    .set_flag(word)
                    .or_else(|| self.set_speed(word))
                    .or_else(|| self.restore(word))
                    .ok_or_else(invalid)?,
            }
        }
        Ok(())
    }

    fn make_sane(&mut self) {
        self.modes.cc = Termios::SANE.cc;
        for field in Field::ALL {
            for (setting, on) in field.settings().iter().filter_map(|setting| Some((setting, setting.sane?)))
            {
                setting.set(field.of(&mut self.modes), on);
            }
        }
    }

    fn set_flag(&mut self, word: &str) -> Option<()> {
        let (name, on) = word.strip_prefix('-').map_or((word, true), |name| (name, false));
        Field::ALL.into_iter().find_map(|field| {
            let setting = field.settings().iter().find(|setting| setting.name == usual_name(name))?;
            (on || setting.value.is_none()).then(|| setting.set(field.of(&mut self.modes), on))
        })
    }

    fn set_speed(&mut self, word: &str) -> Option<()> {
        let (code, _) = speeds().find(|(_, speed)| word.parse() == Ok(*speed))?;
        self.modes.cflag = self.modes.cflag & !CBAUD | code;
        Some(())
    }

    fn restore(&mut self, saved: &str) -> Option<()> {
        let numbers: Vec<_> =
            saved.split(':').map(|hex| u32::from_str_radix(hex, 16).ok()).collect::<Option<_>>()?;
        let (&[iflag, oflag, cflag, lflag], characters) = numbers.split_first_chunk()?;
        let characters: Vec<u8> =
            characters.iter().map(|number| (*number).try_into().ok()).collect::<Option<_>>()?;
        let cc = *characters.first_chunk().filter(|_| characters.len() == show::SAVED_CHARACTERS)?;
        self.modes = Termios { iflag, oflag, cflag, lflag, cc };
        Some(())
    }
}

fn character(word: &str) -> Result<u8> {
    match word.as_bytes() {
        [] | b"^-" | b"undef" => Ok(0),
        [only] => Ok(*only),
        b"^?" => Ok(0x7f),
        [b'^', letter, ..] => Ok(letter & !0x60),
        _ => integer(word),
    }
}

/// A number in C's notation.
fn integer<T: TryFrom<u64>>(word: &str) -> Result<T> {
    let (digits, radix) = match word.strip_prefix("0x") {
        Some(digits) => (digits, 16),
        None => (word, if word.starts_with('0') { 8 } else { 10 }),
    };
    let invalid = |why| Error::new(format!("invalid integer argument: {}{why}", quote::text(word)));
    let number = u64::from_str_radix(digits, radix).map_err(|_| invalid(""))?;
    number.try_into().map_err(|_| invalid(": Value too large for defined data type"))
}
