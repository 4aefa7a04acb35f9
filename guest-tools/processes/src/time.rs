//! `time`, the program. The shell has a keyword of that name too.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::time::{Duration, Instant};

use command::sys::process::{self, Actions, Pid, WaitFlags, WaitStatus};
use command::sys::{self, Disposition, Signal, signal};
use command::{Args, Context, OsStrExt, OsStringExt, Result};
use gnu_options::Options;
use posix_process::exec::{self, Environment, OWN_FAILURE};

gnu_options::options! {
    enum Opt, "[OPTION]... COMMAND [ARGUMENT]...",
        "Run COMMAND, and report the time and memory that it took.\n\n\
         A format, which may also come from the variable TIME, has %e or %E for the elapsed time, %U for CPU seconds,\n\
         %P for their ratio, %M for the most memory of any one process in KiB, %x for the status and %C for the command.\n\
         All CPU time counts as the user's. What the sandbox does not have, such as page faults, is 0.";
    Append "-a, --append" "add to the file of -o";
    Format "-f, --format=FORMAT" "report in this format";
    Output "-o, --output=FILE" "report to FILE instead of standard error";
    Portable "-p, --portability" "report in POSIX's format";
    Quiet "-q, --quiet" "do not say that the command failed";
    Verbose "-v, --verbose" "report everything, a line each";
}

const DEFAULT: &str = "%Uuser %Ssystem %Eelapsed %PCPU (%Xavgtext+%Davgdata %Mmaxresident)k\n\
                       %Iinputs+%Ooutputs (%Fmajor+%Rminor)pagefaults %Wswaps";
const PORTABLE: &str = "real %e\nuser %U\nsys %S";
const VERBOSE: &str = "\tCommand being timed: \"%C\"\n\
                       \tUser time (seconds): %U\n\
                       \tSystem time (seconds): %S\n\
                       \tPercent of CPU this job got: %P\n\
                       \tElapsed (wall clock) time (h:mm:ss or m:ss): %E\n\
                       \tMaximum resident set size (kbytes): %M\n\
                       \tPage size (bytes): %Z\n\
                       \tExit status: %x";

/// What a command used.
struct Usage {
    status: WaitStatus,
    elapsed: Duration,
    cpu: Duration,
    peak_kibibytes: u64,
}

/// Times a command.
pub fn time(args: Args) -> Result<u8> {
    command::set_failure_status(OWN_FAILURE);
    let mut parser = Opt::parser(args).stop_at_operand();
    let mut format = std::env::var_os("TIME").map_or(DEFAULT.into(), OsString::into_vec);
    let (mut path, mut appends, mut is_quiet) = (None, false, false);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Append => appends = true,
            Opt::Format => format = parser.bytes(),
            Opt::Output => path = Some(parser.value()),
            Opt::Portable => (format, is_quiet) = (PORTABLE.into(), true),
            Opt::Quiet => is_quiet = true,
            Opt::Verbose => format = VERBOSE.into(),
        }
    }
    let command = parser.operands();
    gnu_options::expect_operands(&command, 1, usize::MAX)?;
    let mut out: Box<dyn Write> = match &path {
        Some(path) => Box::new(
            File::options()
                .create(true)
                .write(true)
                .append(appends)
                .truncate(!appends)
                .open(path)
                .on(path)?,
        ),
        None => Box::new(io::stderr()),
    };

    let usage = measure(&command)?;
    let mut report = match usage.status {
        WaitStatus::Exited(code @ 1..) if !is_quiet => {
            format!("Command exited with non-zero status {code}\n")
        }
        WaitStatus::Killed(signal) if !is_quiet => {
            format!("Command terminated by signal {}\n", signal.number())
        }
        _ => String::new(),
    }
    .into_bytes();
    usage.expand(&format, &command, &mut report);
    report.push(b'\n');
    out.write_all(&report).context(|| "write error").map(|()| usage.status.shell_code())
}

fn measure(command: &[OsString]) -> Result<Usage> {
    let (environment, began) = (Environment::inherited()?, Instant::now());
    let child = match environment.spawn(command, &Actions::new()) {
        Ok(child) => child,
        Err(errno) => {
            let error = exec::failure(&format!("cannot run {}", command[0].display()), &command[0], errno);
            error.report();
            let status = WaitStatus::Exited(error.status().unwrap_or(OWN_FAILURE));
            return Ok(Usage { status, elapsed: began.elapsed(), cpu: Duration::ZERO, peak_kibibytes: 0 });
        }
    };
    // The keyboard is to end the command, and not the report.
    for from_keyboard in [Signal::INT, Signal::QUIT] {
        signal::set(from_keyboard, Disposition::Ignore).map_err(sys::io_error)?;
    }
    // It is left a zombie, which can still be asked about.
    let ended = process::wait(child, WaitFlags::NOWAIT).map_err(sys::io_error);
    let status = ended.context(|| "error waiting for command")?.map_or(WaitStatus::Exited(0), |it| it.1);
    let (elapsed, info) = (began.elapsed(), process::info(child).map_err(sys::io_error)?);
    let cpu = Duration::from_nanos(info.cpu + info.children_cpu);
    Ok(Usage { status, elapsed, cpu, peak_kibibytes: peak_kibibytes(child).unwrap_or(0) })
}

fn peak_kibibytes(zombie: Pid) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{zombie}/status")).ok()?;
    status.split_once("\nVmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

impl Usage {
    fn expand(&self, mut format: &[u8], command: &[OsString], out: &mut Vec<u8>) {
        loop {
            let (text, len) = match format {
                [] => return,
                [b'%', b'C', ..] => (Vec::from_iter(command.iter().map(|it| it.as_bytes())).join(&b' '), 2),
                [b'%', letter, ..] => (self.field(*letter).map_or(vec![b'?', *letter], Vec::from), 2),
                [b'\\', b'n', ..] => (vec![b'\n'], 2),
                [b'\\', b't', ..] => (vec![b'\t'], 2),
                [b'\\', b'\\', ..] => (vec![b'\\'], 2),
                [b'\\', other, ..] => (vec![b'?', b'\\', *other], 2),
                [byte, ..] => (vec![*byte], 1),
            };
            out.extend(text);
            format = &format[len..];
        }
    }

    fn field(&self, letter: u8) -> Option<String> {
        let seconds = |time: Duration| format!("{}.{:02}", time.as_secs(), time.subsec_millis() / 10);
        let (whole, hundredths) = (self.elapsed.as_secs(), self.elapsed.subsec_millis() / 10);
        Some(match letter {
            b'%' => "%".into(),
            b'E' if whole >= 3600 => format!("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60),
            b'E' => format!("{}:{:02}.{hundredths:02}", whole / 60, whole % 60),
            b'e' => seconds(self.elapsed),
            b'U' => seconds(self.cpu),
            b'S' => seconds(Duration::ZERO),
            b'P' => format!("{}%", self.cpu.as_nanos() * 100 / self.elapsed.as_nanos().max(1)),
            b'M' => self.peak_kibibytes.to_string(),
            b'Z' => "4096".into(),
            b'x' if let WaitStatus::Exited(code) = self.status => code.to_string(),
            _ if b"DFIKORWXckprstwx".contains(&letter) => "0".into(),
            _ => return None,
        })
    }
}
