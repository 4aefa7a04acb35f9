//! `script`: run a command on a terminal of its own, and record what that shows.

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::time::Duration;

use command::sys::fd::{self, Fd, Interest, OpenFlags};
use command::sys::process::{self, Actions, Pid, WaitFlags, WaitStatus};
use command::sys::tty::{self, Termios};
use command::sys::{self, Disposition, Errno, Signal, fs, signal};
use command::{Args, Context, Output, Result};
use gnu_options::Options;
use jiff::Zoned;
use posix_process::exec::{self, Environment};

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]",
        "Run a shell on a new terminal, and record its output in FILE, or in ./typescript.";
    Append "-a, --append" "add to FILE";
    Command "-c, --command=COMMAND" "have the shell run COMMAND";
    Echo "-E, --echo=WHEN" "whether the terminal echoes its input: auto, always or never";
    Return "-e, --return" "exit with the command's status";
    Flush "-f, --flush" "write FILE at once, which is always done";
    Log "-O, --log-out=FILE" "record in FILE";
    Quiet "-q, --quiet" "do not say that it starts and ends";
}

const PASSED_ON: [Signal; 4] = [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM];

/// How often the terminal is offered the end of the input.
const END_INTERVAL: Duration = Duration::from_millis(50);

/// Records a session.
pub fn script(args: Args) -> Result<u8> {
    let (mut parser, mut flags, mut path) = (Opt::parser(args), Vec::new(), None);
    let (mut script, mut echoes) = (None, true);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Command => script = Some(parser.value()),
            Opt::Echo => {
                let choices = [("auto", true), ("always", true), ("never", false)];
                echoes = gnu_options::choose("--echo", &parser.value(), &choices)?;
            }
            Opt::Log => path = Some(parser.value()),
            flag => flags.push(flag),
        }
    }
    let mut operands = parser.operands();
    gnu_options::expect_operands(&operands, 0, usize::from(path.is_none()))?;
    let path = path.or_else(|| operands.pop()).unwrap_or_else(|| "typescript".into());
    let (appends, is_quiet) = (flags.contains(&Opt::Append), flags.contains(&Opt::Quiet));
    let log = File::options().create(true).write(true).append(appends).truncate(!appends).open(&path);
    let mut log = log.context(|| format!("cannot open {}", path.display()))?;

    let now = || Zoned::now().strftime("%F %T%:z").to_string();
    if !is_quiet {
        writeln!(Output::stdout(), "Script started, output log file is '{}'.", path.display())?;
        Output::stdout().flush()?;
    }
    writeln!(log, "Script started on {} [{}]", now(), describe(script.as_ref())).on(&path)?;
    let shell = std::env::var_os("SHELL").unwrap_or_else(|| "/bin/sh".into());
    let command = match script {
        Some(script) => vec![shell, "-c".into(), script],
        None => vec![shell, "-i".into()],
    };
    let session = Session::start(&command, Environment::inherited()?, echoes).map_err(sys::io_error);
    let code = session.context(|| "failed to create pseudo-terminal")?.relay(&mut log)?.shell_code();
    writeln!(log, "\nScript done on {} [COMMAND_EXIT_CODE=\"{code}\"]", now()).on(&path)?;
    if !is_quiet {
        writeln!(Output::stdout(), "Script done.")?;
    }
    Ok(if flags.contains(&Opt::Return) { code } else { 0 })
}

fn describe(script: Option<&OsString>) -> String {
    let script = script.map(|it| format!("COMMAND=\"{}\" ", it.display())).unwrap_or_default();
    let Ok(size) = tty::size(0) else { return script + "<not executed on terminal>" };
    let kind = std::env::var("TERM").unwrap_or_default();
    format!("{script}TERM=\"{kind}\" COLUMNS=\"{}\" LINES=\"{}\"", size.columns, size.rows)
}

/// A command on a new terminal. Dropping it gives our own terminal its modes back.
struct Session {
    master: Fd,
    slave: Fd,
    child: Pid,
    own_modes: Option<Termios>,
    /// Input that the terminal has yet to take.
    typed: Vec<u8>,
    input_has_ended: bool,
    /// Whether a program that edits its own lines has been sent the key that ends the input.
    has_told_editor: bool,
}

impl Session {
    fn start(command: &[OsString], environment: Environment, echoes: bool) -> sys::Result<Self> {
        let flags = OpenFlags::READ | OpenFlags::WRITE | OpenFlags::CLOEXEC;
        let master = fs::open(b"/dev/ptmx", flags | OpenFlags::NONBLOCK, 0)?;
        let slave = fs::open(format!("/dev/pts/{}", tty::number(master)?).as_bytes(), flags, 0)?;
        let own_modes = tty::modes(0).ok();
        let mut modes = own_modes.unwrap_or(Termios::SANE);
        modes.lflag = if echoes { modes.lflag | tty::ECHO } else { modes.lflag & !tty::ECHO };
        tty::set_modes(slave, tty::TCSANOW, &modes)?;
        copy_size(slave);

        for caught in PASSED_ON.into_iter().chain([Signal::CHLD, Signal::WINCH]) {
            if caught == Signal::CHLD || signal::get(caught)? != Disposition::Ignore {
                signal::set(caught, Disposition::Catch)?;
            }
        }
        let child =
            process::fork(Actions::new().new_session().dup2(slave, 0).dup2(slave, 1).dup2(slave, 2), || {
                let errno = tty::set_controlling(0).err().unwrap_or_else(|| environment.exec(command));
                command::exit(Err(exec::failure(
                    &format!("failed to execute {}", command[0].display()),
                    &command[0],
                    errno,
                )))
            })?;
        if let Some(mut raw) = own_modes {
            // The new terminal does all the editing, echoing and signalling.
            (raw.iflag, raw.oflag, raw.lflag, raw.cc[tty::VMIN], raw.cc[tty::VTIME]) = (0, 0, 0, 1, 0);
            tty::set_modes(0, tty::TCSADRAIN, &raw)?;
        }
        Ok(Self {
            master,
            slave,
            child,
            own_modes,
            typed: Vec::new(),
            input_has_ended: false,
            has_told_editor: false,
        })
    }

    /// Copies in both directions, until the command has ended and all that it wrote has been shown.
    fn relay(mut self, log: &mut File) -> Result<WaitStatus> {
        let mut buffer = vec![0; 16 << 10];
        loop {
            self.pass_on_signals();
            let ended = process::wait(self.child, WaitFlags::NOHANG).map_err(sys::io_error)?;
            while let Ok(count @ 1..) = fd::read(self.master, &mut buffer) {
                log.write_all(&buffer[..count]).context(|| "cannot write the record")?;
                fd::write_all(1, &buffer[..count]).map_err(sys::io_error).context(|| "write error")?;
                // A command that never stops writing must still get its keys.
                if ended.is_none() {
                    break;
                }
            }
            if let Some((_, status)) = ended {
                return Ok(status);
            }
            match self.wait_and_type() {
                Ok(()) | Err(Errno::EINTR | Errno::EAGAIN) => {}
                Err(errno) => return Err(sys::io_error(errno).into()),
            }
        }
    }

    fn pass_on_signals(&self) {
        let caught = signal::take();
        if caught.contains(Signal::WINCH) {
            copy_size(self.slave);
        }
        for signal in PASSED_ON.into_iter().filter(|it| caught.contains(*it)) {
            // An interactive shell ignores all the others.
            _ = process::kill(self.child, Some(signal)).and(process::kill(self.child, Some(Signal::HUP)));
        }
    }

    fn wait_and_type(&mut self) -> sys::Result<()> {
        let input = match (self.typed.is_empty(), self.input_has_ended) {
            (false, _) => Some(Interest::Write(self.master)),
            (true, false) => Some(Interest::Read(0)),
            (true, true) => None,
        };
        let interests = Vec::from_iter(input.into_iter().chain([Interest::Read(self.master)]));
        let ready = fd::wait(&interests, input.is_none().then_some(END_INTERVAL))?;
        match ready.first() {
            Some(Interest::Write(_)) => _ = self.typed.drain(..fd::write(self.master, &self.typed)?),
            Some(Interest::Read(0)) => {
                self.input_has_ended =
                    matches!(fd::read_onto(0, &mut self.typed, 4096), Ok(0) | Err(Errno::EIO));
            }
            _ if input.is_none() => self.offer_end()?,
            _ => {}
        }
        Ok(())
    }

    /// A terminal has no lasting end of input, only a key for it. That is typed whenever all else has been read.
    fn offer_end(&mut self) -> sys::Result<()> {
        if fd::wait_readable(&[self.slave], Some(Duration::ZERO))?.is_none() {
            let modes = tty::modes(self.slave)?;
            let is_editor = modes.lflag & tty::ICANON == 0;
            if !(is_editor && self.has_told_editor) {
                self.typed.push(modes.cc[tty::VEOF]);
            }
            self.has_told_editor = is_editor;
        }
        Ok(())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.own_modes.map(|modes| tty::set_modes(0, tty::TCSADRAIN, &modes));
    }
}

/// Gives `terminal` the size of ours, if we have one.
fn copy_size(terminal: Fd) {
    _ = tty::size(0).and_then(|size| tty::set_size(terminal, size));
}
