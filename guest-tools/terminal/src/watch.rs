//! `watch`: run a command again and again, and show its latest output.

use std::ffi::{OsStr, OsString};
use std::ops::Range;
use std::time::{Duration, Instant};

use command::sys::fd::{self, OpenFlags};
use command::sys::process::{self, Actions, WaitFlags};
use command::sys::{self, Errno, tty};
use command::{Args, Error, Output, Result};
use gnu_options::Options;
use gnu_options::float::parse_duration;
use gnu_options::number::c_number;
use jiff::Zoned;
use posix_process::exec::{self, Environment};

use crate::render::{Shape, Styled};
use crate::screen::{Event, Screen};

gnu_options::options! {
    enum Opt, "[OPTION]... COMMAND",
        "Run COMMAND every two seconds, and show the first screen of its output.\n\n\
         Without a terminal, each run's output is printed after the last.";
    Beep "-b, --beep" "ring the bell when the command fails";
    Color "-c, --color" "keep the output's colours";
    Differences "-d, --differences" "highlight what has changed since the run before";
    ExitOnError "-e, --errexit" "stop when the command fails, with status 8";
    ExitOnChange "-g, --chgexit" "stop when the output changes";
    ExitOnRepeat "-q, --equexit=COUNT" "stop when the output has stayed the same this many times";
    Interval "-n, --interval=SECONDS" "wait this long between runs";
    Precise "-p, --precise" "count the interval from the start of a run";
    NoTitle "-t, --no-title" "show no heading";
    NoWrap "-w, --no-wrap" "cut long lines";
    Exec "-x, --exec" "run COMMAND itself, and not with sh -c";
}

const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const COMMAND_FAILED: u8 = 8;

/// Output beyond this is on no screen, and is dropped.
const KEPT_BYTES: usize = 1 << 20;

struct Settings {
    flags: Vec<Opt>,
    interval: Duration,
    repeats: Option<u64>,
    command: Vec<OsString>,
    title: String,
}

/// Repeats a command.
pub fn watch(args: Args) -> Result<u8> {
    let settings = Settings::parse(args)?;
    let mut screen = tty::is_terminal(1).then(|| Screen::open(true)).flatten();
    screen.iter_mut().for_each(Screen::enter);
    let (mut previous, mut repeats) = (None::<Vec<u8>>, 0);
    loop {
        let began = Instant::now();
        let (output, has_failed) = run(&settings.command, screen.is_some())?;
        let before = previous.as_deref().unwrap_or(&output);
        let show = |screen: &Option<Screen>| settings.show(screen.as_ref(), &output, before);
        show(&screen)?;
        if has_failed && settings.has(Opt::Beep) {
            fd::write_all(1, b"\x07").map_err(sys::io_error)?;
        }
        if has_failed && settings.has(Opt::ExitOnError) {
            // The output goes with the screen, so it is left until a key is pressed.
            if let Some(screen) = &mut screen {
                screen.prompt("the command has failed; press a key");
                screen.wait(None, None);
            }
            return Ok(COMMAND_FAILED);
        }
        repeats = if previous.as_ref() == Some(&output) { repeats + 1 } else { 0 };
        if settings.has(Opt::ExitOnChange) && before != output
            || settings.repeats.is_some_and(|it| repeats >= it)
        {
            return Ok(0);
        }
        let from = if settings.has(Opt::Precise) { began } else { Instant::now() };
        loop {
            let left = settings.interval.saturating_sub(from.elapsed());
            match screen.as_mut().map(|screen| screen.wait(None, Some(left))) {
                None => break sys::time::sleep(left).map_err(sys::io_error)?,
                Some(Event::Interrupt | Event::Quit | Event::Key(b'q')) => return Ok(0),
                Some(Event::Timeout | Event::Key(b' ')) => break,
                Some(_) => show(&screen)?,
            }
        }
        previous = Some(output);
    }
}

/// Returns the command's output and errors, and whether it failed.
fn run(command: &[OsString], is_for_screen: bool) -> Result<(Vec<u8>, bool)> {
    let (reader, writer) = fd::pipe(OpenFlags::CLOEXEC).map_err(sys::io_error)?;
    let child = Environment::inherited()?.spawn(command, Actions::new().dup2(writer, 1).dup2(writer, 2));
    let child = child.map_err(|errno| exec::failure(&command[0].to_string_lossy(), &command[0], errno))?;
    fd::close(writer).map_err(sys::io_error)?;
    let mut output = Vec::new();
    while !matches!(fd::read_onto(reader, &mut output, 64 << 10), Ok(0) | Err(Errno::ENOMEM)) {
        if is_for_screen {
            output.truncate(KEPT_BYTES);
        }
    }
    fd::close(reader).map_err(sys::io_error)?;
    loop {
        match process::wait(child, WaitFlags::empty()) {
            Err(Errno::EINTR) => {}
            ended => {
                return Ok((output, ended.map_err(sys::io_error)?.is_some_and(|it| it.1.shell_code() != 0)));
            }
        }
    }
}

impl Settings {
    fn parse(args: Args) -> Result<Self> {
        let (mut parser, mut flags, mut repeats) = (Opt::parser(args).stop_at_operand(), Vec::new(), None);
        let mut interval = std::env::var_os("WATCH_INTERVAL").unwrap_or_else(|| "2".into());
        while let Some(option) = parser.next_option()? {
            match option {
                Opt::Interval => interval = parser.value(),
                Opt::ExitOnRepeat => repeats = Some(c_number(&parser.bytes(), "count")?.max(1)),
                flag => flags.push(flag),
            }
        }
        let (interval, words) = (parse_duration(&interval)?.max(SHORTEST_INTERVAL), parser.operands());
        if words.is_empty() {
            return Err(Error::usage("no command specified"));
        }
        let script = words.join(OsStr::new(" "));
        let title = format!("Every {:.1}s: {}", interval.as_secs_f64(), script.display()).replace('\n', " ");
        let command =
            if flags.contains(&Opt::Exec) { words } else { vec!["/bin/sh".into(), "-c".into(), script] };
        Ok(Self { flags, interval, repeats, command, title })
    }

    fn has(&self, flag: Opt) -> bool {
        self.flags.contains(&flag)
    }

    fn heading(&self, width: usize) -> String {
        let now = Zoned::now().strftime("%a %b %e %T %Y").to_string();
        let room = width.saturating_sub(now.len() + 1);
        format!("{:room$.room$} {now}", self.title)
    }

    fn show(&self, screen: Option<&Screen>, output: &[u8], before: &[u8]) -> Result<()> {
        let heading = |width| (!self.has(Opt::NoTitle)).then(|| self.heading(width));
        let Some(screen) = screen else {
            let mut out = Output::stdout();
            heading(80).into_iter().try_for_each(|heading| writeln!(out, "{heading}\n"))?;
            return out.put(output).and_then(|()| out.flush());
        };
        let mut rows = Vec::from_iter(
            heading(screen.columns).into_iter().flat_map(|it| [screen.fit(&it), String::new()]),
        );
        let shape =
            Shape { width: screen.columns, tab_width: 8, chop_from: self.has(Opt::NoWrap).then_some(0) };
        let mut old_lines = before.split(|byte| *byte == b'\n').map(|line| Styled::new(line, true).text);
        for line in output.split(|byte| *byte == b'\n').take(screen.rows) {
            let (styled, old) = (Styled::new(line, true), old_lines.next().unwrap_or_default());
            let changed =
                if self.has(Opt::Differences) { differences(&styled.text, &old) } else { Vec::new() };
            let styled = if self.has(Opt::Color) { styled } else { Styled::new(&styled.text, false) };
            rows.extend(styled.rows(shape, &changed));
        }
        rows.resize(screen.rows, String::new());
        screen.draw(&rows);
        Ok(())
    }
}

/// Where `line` has other characters than `old`.
fn differences(line: &[u8], old: &[u8]) -> Vec<Range<usize>> {
    let (line, old) = (String::from_utf8_lossy(line), String::from_utf8_lossy(old));
    let mut old = old.chars();
    line.char_indices()
        .filter(|(_, it)| old.next() != Some(*it))
        .map(|(at, it)| at..at + it.len_utf8())
        .collect()
}
