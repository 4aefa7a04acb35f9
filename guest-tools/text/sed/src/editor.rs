//! Running a script over the input.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};

use command::{Context, Error, Input, OsStrExt, Output, Reader, Result, locale, path};
use posix_fs::draft::Draft;
use posix_regex::Captures;

use crate::Settings;
use crate::address::Selector;
use crate::in_place;
use crate::input::{Lines, Space};
use crate::script::{Action, Effect, Script, Substitution};
use crate::sink::Sink;

/// The status when an input file could not be read.
const BAD_INPUT: u8 = 2;

/// What is printed before the next line is read.
enum Appended<'a> {
    Text(Cow<'a, [u8]>),
    File(&'a [u8]),
}

/// How a run through the script ends.
enum Outcome {
    Finished,
    Deleted,
    Quit(u8),
}

pub struct Editor<'a> {
    script: &'a Script,
    settings: &'a Settings,
    lines: Lines<'a>,
    selector: Selector<'a>,
    out: Sink,
    written: Vec<Sink>,
    /// The files of `R`; `None` for one that cannot be opened.
    read: Vec<Option<Reader>>,
    pattern: Space,
    hold: Space,
    appended: Vec<Appended<'a>>,
    /// Whether `s` has succeeded since the last line was read or tested.
    replaced: bool,
    captures: Captures,
    scratch: Vec<u8>,
}

/// Opens the file of `r` or `R`, which may be missing.
fn open(name: &[u8]) -> Option<Reader> {
    let input = if name == b"/dev/stdin" { Input::stdin() } else { File::open(path(name)).ok()?.into() };
    Some(Reader::new(input))
}

impl<'a> Editor<'a> {
    pub fn new(script: &'a Script, settings: &'a Settings, files: Vec<OsString>) -> Result<Self> {
        Ok(Self {
            script,
            settings,
            lines: Lines::new(files, settings),
            selector: Selector::new(script),
            out: Sink::new(Output::stdout(), settings.terminator),
            written: script
                .written
                .iter()
                .map(|name| Sink::create(name, settings.terminator))
                .collect::<Result<_>>()?,
            read: Vec::new(),
            pattern: Space::EMPTY,
            hold: Space::EMPTY,
            appended: Vec::new(),
            replaced: false,
            captures: Captures::default(),
            scratch: Vec::new(),
        })
    }

    /// Edits every input, and returns the exit status.
    pub fn run(mut self) -> Result<u8> {
        let mut quit = None;
        while quit.is_none()
            && let Some(file) = self.lines.open_next()
        {
            let Some(suffix) = &self.settings.in_place else {
                quit = self.edit_input()?;
                continue;
            };
            let metadata = file.metadata()?;
            if !metadata.is_file() {
                return Err(Error::new(format!(
                    "couldn't edit {}: not a regular file",
                    self.lines.name.display()
                )));
            }
            let target = in_place::target(&self.lines.name, self.settings.follow_links);
            let draft = Draft::editing(&target, metadata.mode(), None)
                .context(|| format!("couldn't open temporary file for {}", target.display()))?;
            self.out = Sink::new(draft.output(), self.settings.terminator);
            quit = self.edit_input()?;
            self.out.flush()?;
            let committed = draft.commit(in_place::backup(&target, suffix).as_deref());
            committed.context(|| format!("cannot rename {}", target.display()))?;
        }
        self.lines.give_back();
        Ok(if self.lines.failed { BAD_INPUT } else { quit.unwrap_or(0) })
    }

    /// Edits one file, or all as one. Returns the status of a command to quit.
    fn edit_input(&mut self) -> Result<Option<u8>> {
        self.selector.reset();
        (self.lines.number, self.hold) = (0, Space::EMPTY);
        self.read = self.script.read.iter().map(|name| open(name)).collect();
        while self.lines.read(&mut self.pattern, false)? {
            self.replaced = false;
            match self.execute()? {
                Outcome::Finished => self.auto_print()?,
                Outcome::Deleted => {}
                Outcome::Quit(status) => return Ok(Some(status)),
            }
            if !self.appended.is_empty() {
                self.print_appended()?;
            }
        }
        Ok(None)
    }

    #[inline]
    fn auto_print(&mut self) -> Result<()> {
        if self.settings.quiet || self.script.quiet {
            return Ok(());
        }
        self.out.line(&self.pattern.text, self.pattern.terminated)
    }

    fn print_appended(&mut self) -> Result<()> {
        for appended in std::mem::take(&mut self.appended) {
            match appended {
                Appended::Text(text) => self.out.resume()?.put(&text)?,
                Appended::File(name) => self.print_file(name)?,
            }
        }
        if self.settings.unbuffered { self.out.flush() } else { Ok(()) }
    }

    fn print_file(&mut self, name: &[u8]) -> Result<()> {
        let out = self.out.resume()?;
        let Some(mut reader) = open(name) else { return Ok(()) };
        while let Some(chunk) =
            reader.chunk().context(|| format!("read error on {}", path(name).display()))?
        {
            out.put(chunk)?;
        }
        Ok(())
    }

    /// Runs through the script once.
    #[inline]
    fn execute(&mut self) -> Result<Outcome> {
        let (script, terminator) = (self.script, self.settings.terminator);
        let mut next = 0;
        while let Some(command) = script.commands.get(next) {
            let index = next;
            next += 1;
            if !self.selector.selects(index, &mut self.lines, &self.pattern.text)? {
                if let Action::Block(end) = command.action {
                    next = end;
                }
                continue;
            }
            match command.action {
                Action::Branch { target, if_replaced } => {
                    if if_replaced.is_none_or(|wanted| wanted == std::mem::take(&mut self.replaced)) {
                        next = target;
                    }
                }
                Action::Change(ref text) => {
                    if !self.selector.is_open(index) {
                        self.out.text(text)?;
                    }
                    return Ok(Outcome::Deleted);
                }
                Action::Delete => return Ok(Outcome::Deleted),
                Action::DeleteFirstLine => {
                    let Some(end) = memchr::memchr(terminator, &self.pattern.text) else {
                        return Ok(Outcome::Deleted);
                    };
                    self.pattern.text.drain(..=end);
                    next = 0;
                }
                Action::Next { append } => {
                    if self.lines.at_end()? {
                        return Ok(if append && self.settings.posix {
                            Outcome::Deleted
                        } else {
                            Outcome::Finished
                        });
                    }
                    if !append {
                        self.auto_print()?;
                    }
                    self.print_appended()?;
                    self.lines.read(&mut self.pattern, append)?;
                    self.replaced = false;
                }
                Action::Quit { status, silently } => {
                    if !silently {
                        self.auto_print()?;
                        self.out.resume()?;
                        self.print_appended()?;
                    }
                    return Ok(Outcome::Quit(status));
                }
                Action::Substitute(ref substitution) => self.substitute(substitution)?,
                ref action => self.perform(action)?,
            }
        }
        Ok(Outcome::Finished)
    }

    /// Does an action that goes on to the next command.
    fn perform(&mut self, action: &'a Action) -> Result<()> {
        let (pattern, hold, terminator) = (&mut self.pattern, &mut self.hold, self.settings.terminator);
        match action {
            Action::Append(text) => self.appended.push(Appended::Text(text.into())),
            Action::Insert(text) => self.out.text(text)?,
            Action::Execute(command) if command.is_empty() => self.execute_pattern()?,
            Action::Execute(command) => self.out.resume()?.put(&run_shell(command)?)?,
            Action::FileName => {
                let name = in_place::target(&self.lines.name, self.settings.follow_links);
                self.out.line(name.as_os_str().as_bytes(), true)?;
            }
            Action::Get { append } => {
                pattern.receive(&hold.text, hold.terminated, append.then_some(terminator))
            }
            Action::Hold { append } => {
                hold.receive(&pattern.text, pattern.terminated, append.then_some(terminator))
            }
            Action::Exchange => std::mem::swap(pattern, hold),
            Action::LineNumber => {
                self.out.resume()?.put_number(self.lines.number, 0)?;
                self.out.line(b"", true)?;
            }
            Action::List(width) => self.out.list(&pattern.text, *width)?,
            Action::Print { file, first_line } => self.print(*file, *first_line)?,
            Action::ReadFile { name, before: true } => self.print_file(name)?,
            Action::ReadFile { name, .. } => self.appended.push(Appended::File(name)),
            Action::ReadLine(file) => {
                if let Some(reader) = &mut self.read[*file] {
                    let line = reader.record(terminator).context(|| "read error")?;
                    self.appended.extend(line.map(|line| Appended::Text(line.to_vec().into())));
                }
            }
            Action::TranslateBytes(table) => {
                pattern.text.iter_mut().for_each(|byte| *byte = table[usize::from(*byte)])
            }
            Action::Translate(pairs) => {
                self.scratch.clear();
                for character in locale::characters(&pattern.text, self.settings.utf8) {
                    let pair = pairs.iter().find(|(from, _)| from == character);
                    command::append(&mut self.scratch, pair.map_or(character, |(_, to)| to));
                }
                std::mem::swap(&mut pattern.text, &mut self.scratch);
            }
            Action::Zap => pattern.text.clear(),
            // A block has been entered, and the rest are `execute`'s.
            _ => {}
        }
        Ok(())
    }

    fn print(&mut self, file: Option<usize>, first_line: bool) -> Result<()> {
        let sink = file.map_or(&mut self.out, |file| &mut self.written[file]);
        let Space { text, terminated } = &self.pattern;
        match first_line.then(|| memchr::memchr(self.settings.terminator, text)).flatten() {
            Some(end) => sink.line(&text[..end], true),
            None => sink.line(text, *terminated),
        }
    }

    #[inline]
    fn substitute(&mut self, substitution: &Substitution) -> Result<()> {
        let regex = self.selector.regex(substitution.pattern)?;
        if !substitution.apply(regex, &self.pattern.text, &mut self.captures, &mut self.scratch) {
            return Ok(());
        }
        std::mem::swap(&mut self.pattern.text, &mut self.scratch);
        self.replaced = true;
        for effect in &substitution.effects {
            match effect {
                Effect::Print => self.print(None, false)?,
                Effect::Execute => self.execute_pattern()?,
            }
        }
        substitution.file.map_or(Ok(()), |file| self.print(Some(file), false))
    }

    /// Replaces the pattern space with its output as a command.
    fn execute_pattern(&mut self) -> Result<()> {
        self.pattern.text = run_shell(&self.pattern.text)?;
        self.pattern.text.pop_if(|last| *last == b'\n');
        Ok(())
    }
}

fn run_shell(command: &[u8]) -> Result<Vec<u8>> {
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(OsStr::from_bytes(command)).stdin(Stdio::inherit()).stderr(Stdio::inherit());
    Ok(shell.output().context(|| "error in subprocess")?.stdout)
}
