//! `mapfile`, also called `readarray`.

use shell_syntax::quote;
use wentle_sys::Errno;
use wentle_sys::fd::{self, Fd};

use super::Flags;
use super::read::{array_name, descriptor, natural};
use crate::flow::settle;
use crate::{Flow, Outcome, Shell, Text};

/// Reads lines into an indexed array.
pub fn mapfile(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (mut fd, mut delimiter, mut trim) = (0, b'\n', false);
    let (mut count, mut skip, mut origin, mut callback, mut quantum) = (0, 0, None, None, 5000);
    let mut flags = Flags::new(args, "d:u:n:O:tC:c:s:");
    while let Some(letter) = flags.next(shell)? {
        let value = flags.value;
        match letter {
            b'd' => delimiter = value.first().copied().unwrap_or(0),
            b'u' => fd = descriptor(shell, value)?,
            b'n' => count = natural(shell, value, "invalid line count")?,
            b's' => skip = natural(shell, value, "invalid line count")?,
            b'O' => origin = Some(natural(shell, value, "invalid array origin")?),
            b'C' => callback = Some(value),
            b'c' => match natural(shell, value, "invalid callback quantum")? {
                0 => return Err(shell.fail(&[value, b": invalid callback quantum"])),
                lines => quantum = i64::from(lines),
            },
            _ => trim = true,
        }
    }
    let name = array_name(shell, flags.rest().first().map_or(b"MAPFILE", |name| name))?;
    let target = shell.array_target(name)?;
    if shell.vars.is_associative(&target) {
        return Err(shell.fail(&[name.as_bytes(), b": not an indexed array"]));
    }
    if origin.is_none() {
        shell.set_array(name, Vec::new())?;
    }
    // Reading ahead is safe only if nothing else can want the rest of the input.
    let reads_ahead = count == 0 && callback.is_none();
    let mut lines = Lines { fd, delimiter, reads_ahead, buffer: Vec::new(), start: 0 };
    let mut stored = -i64::from(skip);
    while (count == 0 || stored < count.into())
        && let Some(line) = lines.next(shell)?
    {
        let index = i64::from(origin.unwrap_or(0)) + stored;
        stored += 1;
        if stored <= 0 {
            continue;
        }
        let line = line.strip_suffix(&[delimiter]).filter(|_| trim).unwrap_or(line);
        let line = &line[..memchr::memchr(0, line).unwrap_or(line.len())];
        if let Some(callback) = callback.filter(|_| stored % quantum == 0) {
            let mut command = [callback, b" ", &Text::from(index), b" "].concat();
            quote::single(&mut command, line);
            settle(shell.eval(&command, b"mapfile"))?;
        }
        shell.set_element(name, index, Text::new(line))?;
    }
    Ok(0)
}

struct Lines {
    fd: Fd,
    delimiter: u8,
    reads_ahead: bool,
    buffer: Vec<u8>,
    /// Where the next line starts in `buffer`.
    start: usize,
}

impl Lines {
    /// The next line, with its delimiter. As in bash, an error is the end of the input.
    fn next(&mut self, shell: &mut Shell) -> Flow<Option<&[u8]>> {
        let mut searched = self.start;
        let end = loop {
            if let Some(found) = memchr::memchr(self.delimiter, &self.buffer[searched..]) {
                break searched + found + 1;
            }
            self.buffer.drain(..std::mem::take(&mut self.start));
            searched = self.buffer.len();
            match self.fill() {
                Ok(1..) => {}
                Err(Errno::EINTR) => shell.check_signals()?,
                Ok(0) | Err(_) => break searched,
            }
        };
        let line = &self.buffer[std::mem::replace(&mut self.start, end)..end];
        Ok((!line.is_empty()).then_some(line))
    }

    fn fill(&mut self) -> Result<usize, Errno> {
        if self.reads_ahead {
            return fd::read_onto(self.fd, &mut self.buffer, 16 << 10);
        }
        let mut chunk = [0; 512];
        let count = fd::read_until(self.fd, &mut chunk, self.delimiter)?;
        self.buffer.extend_from_slice(&chunk[..count]);
        Ok(count)
    }
}
