//! `read`.

mod fields;
mod line;

use std::time::{Duration, Instant};

use shell_syntax::{Symbol, is_name};
use wentle_sys::fd::{self, Fd};
use wentle_sys::tty::{self, Termios};

use self::fields::Fields;
use self::line::{End, Line, Request};
use super::{Flags, Letters};
use crate::report::write_stderr;
use crate::text::parse_integer;
use crate::{Flow, Outcome, Shell, Text, names};

/// The status after a timeout: that of a death by SIGALRM.
const TIMED_OUT: u8 = 128 + 14;

/// Reads a line and splits it among variables.
pub fn read(shell: &mut Shell, args: &[Text]) -> Outcome {
    let mut request = Request { fd: 0, delimiter: Some(b'\n'), limit: None, raw: false, deadline: None };
    let (mut letters, mut array, mut prompt, mut initial, mut timeout) =
        (Letters::default(), None, None, None, None);
    let mut flags = Flags::new(args, "ersa:d:i:n:N:p:t:u:");
    while let Some(letter) = flags.next(shell)? {
        let value = flags.value;
        letters.insert(letter);
        match letter {
            b'r' => request.raw = true,
            b'a' => array = Some(value),
            b'd' => request.delimiter = Some(value.first().copied().unwrap_or(0)),
            b'i' => initial = Some(value),
            b'n' | b'N' => request.limit = Some(natural(shell, value, "invalid number")? as usize),
            b'p' => prompt = Some(value),
            b't' => {
                timeout = Some(
                    seconds(value).ok_or_else(|| shell.fail(&[value, b": invalid timeout specification"]))?,
                )
            }
            b'u' => request.fd = descriptor(shell, value)?,
            _ => {}
        }
    }
    let names = flags.rest();
    if timeout == Some(Duration::ZERO) {
        return Ok(u8::from(!matches!(fd::wait_readable(&[request.fd], timeout), Ok(Some(_)))));
    }
    if let Some(name) = names.first().filter(|name| !is_name(name) && shell.reference(name).is_none()) {
        return Err(shell.fail_identifier(name));
    }
    let timeout = timeout.or_else(|| seconds(&shell.get(names::TMOUT)?).filter(|timeout| !timeout.is_zero()));
    request.deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let exact = letters.has(b'N');
    request.delimiter.take_if(|_| exact);

    let mut line = Line::default();
    let by_keys = request.limit.is_some() || request.delimiter != Some(b'\n');
    let cares_for_terminal = by_keys || prompt.is_some() || letters.has(b's') || letters.has(b'e');
    let end = match cares_for_terminal.then(|| tty::modes(request.fd).ok()).flatten() {
        Some(modes) if letters.has(b'e') && !by_keys && !letters.has(b's') && timeout.is_none() => {
            let [prompt, initial] = [prompt, initial].map(Option::unwrap_or_default);
            match crate::interactive::edit_line(shell, request.fd, modes, prompt, initial)? {
                Some(typed) => {
                    line.add(&[&typed[..], b"\n"].concat(), &request, shell.utf8());
                    End::Complete
                }
                None => End::OfInput,
            }
        }
        Some(modes) => {
            let _restore = TerminalModes::change(request.fd, modes, by_keys, letters.has(b's'));
            let initial = initial.filter(|_| letters.has(b'e')).unwrap_or_default();
            write_stderr(&[prompt.unwrap_or_default(), initial].concat());
            line.bytes.extend_from_slice(initial);
            line.read(shell, &request)?
        }
        None => line.read(shell, &request)?,
    };
    assign(shell, &line, array, names, exact)?;
    Ok(match end {
        End::Complete => 0,
        End::OfInput => 1,
        End::Timeout => TIMED_OUT,
    })
}

fn assign(shell: &mut Shell, line: &Line, array: Option<&[u8]>, names: &[Text], exact: bool) -> Flow {
    if array.is_none() && names.is_empty() {
        return shell.set(names::REPLY, Text::new(&line.bytes));
    }
    // A copy, since one of the variables may be IFS.
    let ifs = (!exact).then(|| shell.vars.ifs.clone());
    let mut fields = Fields::new(line, ifs.as_ref());
    if let Some(array) = array {
        let name = array_name(shell, array)?;
        return shell.set_array(name, fields.map(Text::new).collect());
    }
    for (index, name) in names.iter().enumerate() {
        let value = if index + 1 < names.len() { fields.next().unwrap_or_default() } else { fields.rest() };
        shell.set_named(name, Text::new(value))?;
    }
    Ok(())
}

/// The array that a builtin is to fill.
pub fn array_name(shell: &mut Shell, name: &[u8]) -> Flow<Symbol> {
    if is_name(name) { Ok(Symbol::intern(name)) } else { Err(shell.fail_identifier(name)) }
}

/// An option's value that must not be negative; otherwise fails with `complaint`.
pub fn natural(shell: &mut Shell, text: &[u8], complaint: &str) -> Flow<i32> {
    let number =
        parse_integer(text).and_then(|number| i32::try_from(number).ok()).filter(|&number| number >= 0);
    number.ok_or_else(|| shell.fail(&[text, b": ", complaint.as_bytes()]))
}

/// The value of `-u`: an open descriptor.
pub fn descriptor(shell: &mut Shell, text: &[u8]) -> Flow<Fd> {
    let fd = natural(shell, text, "invalid file descriptor specification")?;
    fd::flags(fd).map_err(|errno| shell.fail_errno(&[text, b": invalid file descriptor"].concat(), errno))?;
    Ok(fd)
}

/// A decimal number of seconds, to the microsecond.
fn seconds(text: &[u8]) -> Option<Duration> {
    let text = str::from_utf8(text.strip_prefix(b"+").unwrap_or(text)).ok()?;
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    if !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let micros = fraction
        .bytes()
        .chain([b'0'; 6])
        .take(6)
        .fold(0, |micros, digit| micros * 10 + u32::from(digit - b'0'));
    Some(Duration::new(if whole.is_empty() { 0 } else { whole.parse().ok()? }, micros * 1000))
}

/// Puts a terminal's modes back when it is dropped.
struct TerminalModes(Fd, Termios);

impl TerminalModes {
    fn change(fd: Fd, saved: Termios, by_keys: bool, silent: bool) -> Option<Self> {
        let mut modes = saved;
        if by_keys {
            modes.lflag &= !tty::ICANON;
            (modes.cc[tty::VMIN], modes.cc[tty::VTIME]) = (1, 0);
        }
        if silent {
            modes.lflag &= !(tty::ECHO | tty::ECHOK | tty::ECHONL);
        }
        ((by_keys || silent) && tty::set_modes(fd, tty::TCSADRAIN, &modes).is_ok()).then(|| Self(fd, saved))
    }
}

impl Drop for TerminalModes {
    fn drop(&mut self) {
        // If this fails, the terminal is gone.
        let _ = tty::set_modes(self.0, tty::TCSADRAIN, &self.1);
    }
}
