//! Redirections, and how they are undone.

use std::io::SeekFrom;

use shell_syntax::{FileMode, Redirect, RedirectFd, RedirectKind, Reference, Word};
use wentle_sys::Errno;
use wentle_sys::fd::{self, Fd, OpenFlags};
use wentle_sys::fs::{self, FileType};

use super::socket::Service;
use super::subshell::close;
use crate::flow::FAILURE;
use crate::text::parse_integer;
use crate::{Flow, Opt, Shell, Text, Unwind};

/// The lowest descriptor that the shell takes for itself or hands out for `{name}>`.
const FIRST_PRIVATE: Fd = 10;

/// What a descriptor was before it was redirected.
struct Saved {
    fd: Fd,
    /// A copy of it; `None` if it was closed.
    copy: Option<Fd>,
    flags: OpenFlags,
}

/// The descriptors that the commands in progress have changed or opened.
#[derive(Default)]
pub struct Redirections {
    saved: Vec<Saved>,
    /// The shell's ends of process substitutions.
    substitutions: Vec<Fd>,
    /// Set by `exec`: the redirections of its own command are to stay.
    pub keep: bool,
    /// Whether standard input has been replaced for good, by a pipe or by `exec`.
    pub(super) replaced_input: bool,
    /// Set in a process that was forked for one simple command: its redirections are never undone.
    pub(super) are_final: bool,
}

/// Moves `fd` to the highest free descriptor below 64, out of the way of scripts.
pub(super) fn move_high(fd: Fd, flags: OpenFlags) -> Fd {
    let free = (FIRST_PRIVATE..64).rev().find(|&candidate| fd::flags(candidate).is_err());
    let target = free.filter(|&free| fd::dup2(fd, free, flags).is_ok());
    match target {
        Some(_) => close(fd),
        None => _ = fd::dup2(fd, fd, flags),
    }
    target.unwrap_or(fd)
}

impl Redirections {
    /// The point to which [`Self::undo`] returns.
    #[inline]
    pub fn mark(&self) -> usize {
        self.saved.len()
    }

    /// Restores every descriptor changed since `mark`.
    pub fn undo(&mut self, mark: usize) {
        for Saved { fd, copy, flags } in self.saved.drain(mark.min(self.saved.len())..).rev() {
            match copy {
                Some(copy) => {
                    let _ = fd::dup2(copy, fd, flags);
                    close(copy);
                }
                None => close(fd),
            }
        }
    }

    /// Ends a simple command's redirections.
    pub(super) fn finish(&mut self, mark: usize) {
        if std::mem::take(&mut self.keep) { self.commit(mark) } else { self.undo(mark) }
    }

    fn commit(&mut self, mark: usize) {
        self.replaced_input |= self.saved.iter().skip(mark).any(|saved| saved.fd == 0);
        self.saved.drain(mark.min(self.saved.len())..).filter_map(|saved| saved.copy).for_each(close);
    }

    /// In a subshell, which never undoes its parent's redirections, and must not hold their pipes open.
    pub(super) fn forget(&mut self) {
        self.are_final = false;
        self.commit(0);
    }

    /// Whether the script has chosen its standard input, which background jobs then keep.
    pub(super) fn has_own_input(&self) -> bool {
        self.replaced_input || self.saved.iter().any(|saved| saved.fd == 0)
    }

    #[inline]
    pub(super) fn substitution_count(&self) -> usize {
        self.substitutions.len()
    }

    pub(super) fn add_substitution(&mut self, fd: Fd) {
        self.substitutions.push(fd);
    }

    pub(super) fn close_substitutions(&mut self, kept: usize) {
        self.substitutions.drain(kept..).for_each(close);
    }

    fn is_private(&self, fd: Fd) -> bool {
        self.saved.iter().any(|saved| saved.copy == Some(fd))
    }

    /// Records what `fd` is, so that it can be changed.
    fn save(&mut self, fd: Fd) -> Result<(), Errno> {
        let copy_of = |fd| {
            fd::dup(fd, FIRST_PRIVATE, OpenFlags::CLOEXEC).or_else(|_| fd::dup(fd, 3, OpenFlags::CLOEXEC))
        };
        if let Some(saved) = self.saved.iter_mut().find(|saved| saved.copy == Some(fd)) {
            saved.copy = Some(copy_of(fd)?);
            close(fd);
        }
        let flags = fd::flags(fd).ok();
        let copy = flags.map(|_| copy_of(fd)).transpose()?;
        self.saved.push(Saved { fd, copy, flags: flags.unwrap_or_default() & OpenFlags::CLOEXEC });
        Ok(())
    }

    /// Makes `target` a copy of `source`.
    fn duplicate(&mut self, source: Fd, target: Fd) -> Result<(), Errno> {
        self.save(target)?;
        fd::dup2(source, target, OpenFlags::empty())
    }

    /// Moves the newly opened `source` to `target`.
    pub(super) fn install(&mut self, source: Fd, target: Fd) -> Result<(), Errno> {
        if source == target {
            self.saved.push(Saved { fd: target, copy: None, flags: OpenFlags::empty() });
            return fd::dup2(source, target, OpenFlags::empty());
        }
        let installed = self.duplicate(source, target);
        close(source);
        installed
    }
}

/// What a redirection makes of its descriptor.
enum Source {
    /// A file opened for it; with `true`, for standard error too.
    Opened(Fd, bool),
    /// Another descriptor; with `true`, that one is closed afterwards.
    Copy(Fd, bool),
    Closed,
}

impl Shell {
    /// Performs redirections, up to the first that fails. The caller undoes them in either case.
    pub(crate) fn redirect(&mut self, redirects: &[Redirect]) -> Flow {
        self.redirections.keep = false;
        for Redirect { fd, kind } in redirects {
            let source =
                self.source_of(kind, if let RedirectFd::Number(target) = fd { Some(*target) } else { None })?;
            match fd {
                RedirectFd::Number(target) => {
                    self.jobs.vacate(*target);
                    self.apply(source, *target)
                        .map_err(|errno| self.cannot_redirect(&number(*target), errno))?;
                }
                RedirectFd::Variable(reference) => self.apply_to_variable(source, reference)?,
            }
        }
        Ok(())
    }

    fn apply(&mut self, source: Source, target: Fd) -> Result<(), Errno> {
        let table = &mut self.redirections;
        match source {
            Source::Opened(file, false) => table.install(file, target),
            Source::Opened(file, true) => {
                table.install(file, target).and_then(|()| table.duplicate(target, 2))
            }
            Source::Copy(source, _) if source == target => Ok(()),
            Source::Copy(source, false) => table.duplicate(source, target),
            Source::Copy(source, true) => {
                // Bash brings a moved descriptor back only if it has to restore the target too.
                let restores = fd::flags(target).is_ok();
                table.duplicate(source, target)?;
                if restores { table.save(source) } else { Ok(()) }.map(|()| close(source))
            }
            Source::Closed => table.save(target).map(|()| close(target)),
        }
    }

    /// `{name}>file` opens a new descriptor that outlasts the command, and `{name}>&-` closes it.
    fn apply_to_variable(&mut self, source: Source, reference: &Reference) -> Flow {
        let variable = self.target(reference.name, reference.subscript.as_ref())?;
        let (source, closes) = match source {
            Source::Opened(file, _) => (file, true),
            Source::Copy(source, moves) => (source, moves),
            Source::Closed => {
                let target = self.read(&variable).and_then(|text| Fd::try_from(parse_integer(&text)?).ok());
                let target = target.ok_or_else(|| self.ambiguous(reference.name.as_bytes()))?;
                return self
                    .apply(source, target)
                    .map_err(|errno| self.cannot_redirect(&number(target), errno));
            }
        };
        let copy = fd::dup(source, FIRST_PRIVATE, OpenFlags::empty());
        if closes {
            close(source);
        }
        let copy =
            copy.map_err(|errno| self.cannot_redirect(b"redirection error: cannot duplicate fd", errno))?;
        if self.has(Opt::VarredirClose) {
            self.redirections.saved.push(Saved { fd: copy, copy: None, flags: OpenFlags::empty() });
        }
        self.assign(&variable, number(copy), false).inspect_err(|_| close(copy))
    }

    fn source_of(&mut self, kind: &RedirectKind, target: Option<Fd>) -> Flow<Source> {
        Ok(match kind {
            RedirectKind::Close => Source::Closed,
            RedirectKind::File(mode, word) => {
                let path = self.redirection_target(word)?;
                Source::Opened(
                    self.open_as(&path, *mode)?,
                    matches!(mode, FileMode::WriteBoth | FileMode::AppendBoth),
                )
            }
            RedirectKind::Duplicate { output, source: word, moves } => {
                match &*self.redirection_target(word)? {
                    b"-" => Source::Closed,
                    digits if digits.iter().all(u8::is_ascii_digit) => {
                        let source = parse_integer(digits).and_then(|source| Fd::try_from(source).ok());
                        let is_open = |&source: &Fd| {
                            Some(source) == target
                                || fd::flags(source).is_ok() && !self.redirections.is_private(source)
                        };
                        let source = source
                            .filter(is_open)
                            .ok_or_else(|| self.cannot_redirect(&word.text, Errno::EBADF))?;
                        Source::Copy(source, *moves)
                    }
                    path if *output && target == Some(1) => {
                        Source::Opened(self.open_as(path, FileMode::WriteBoth)?, true)
                    }
                    path => return Err(self.ambiguous(path)),
                }
            }
            RedirectKind::HereDocument(document) => match document.parts() {
                Some(parts) => {
                    let text = self.expand_template(parts).map_err(contain)?;
                    self.here_document(&[&text])?
                }
                None => self.here_document(&[document.text()])?,
            },
            RedirectKind::HereString(word) => {
                let text = self.expand_string(word).map_err(contain)?;
                self.here_document(&[&text, b"\n"])?
            }
        })
    }

    /// The one field that a redirection's word must expand to.
    pub(super) fn redirection_target(&mut self, word: &Word) -> Flow<Text> {
        let noglob = self.has(Opt::Noglob);
        self.options.set(Opt::Noglob, noglob || self.has(Opt::Posix) && !self.identity.interactive);
        let fields = self.expand_words(std::slice::from_ref(word));
        self.options.set(Opt::Noglob, noglob);
        <[Text; 1]>::try_from(fields?).map(|[field]| field).map_err(|_| self.ambiguous(&word.text))
    }

    fn open_as(&mut self, path: &[u8], mode: FileMode) -> Flow<Fd> {
        let create = OpenFlags::WRITE | OpenFlags::CREATE;
        let flags = match mode {
            FileMode::Read => OpenFlags::READ,
            FileMode::ReadWrite => create | OpenFlags::READ,
            FileMode::Append | FileMode::AppendBoth => create | OpenFlags::APPEND,
            FileMode::Write | FileMode::WriteBoth if self.has(Opt::Noclobber) => match fs::stat(path) {
                Ok(stat) if stat.file_type() == FileType::Regular => {
                    self.warn(&[path, b": cannot overwrite existing file"]);
                    return Err(FAILURE);
                }
                Ok(_) => OpenFlags::WRITE,
                Err(_) => create | OpenFlags::EXCLUSIVE,
            },
            FileMode::Write | FileMode::WriteBoth | FileMode::Clobber => create | OpenFlags::TRUNCATE,
        };
        match Service::parse(path) {
            Some(service) => self.open_socket(path, &service),
            None => self.open(path, flags),
        }
    }

    /// Opens a file, which for a named pipe may take a while.
    pub(super) fn open(&mut self, path: &[u8], flags: OpenFlags) -> Flow<Fd> {
        loop {
            match fs::open(path, flags | OpenFlags::CLOEXEC, 0o666) {
                Err(Errno::EINTR) => self.check_signals()?,
                opened => return opened.map_err(|errno| self.cannot_redirect(path, errno)),
            }
        }
    }

    /// A pipe that holds `pieces` if it certainly has room for them, and otherwise a nameless file.
    fn here_document(&mut self, pieces: &[&[u8]]) -> Flow<Source> {
        const PIPE_BUF: usize = 4096;
        let fill = |file| pieces.iter().try_for_each(|piece| fd::write_all(file, piece));
        let filled = if pieces.iter().map(|piece| piece.len()).sum::<usize>() <= PIPE_BUF {
            fd::pipe(OpenFlags::CLOEXEC).map(|(reader, writer)| (reader, fill(writer).and(fd::close(writer))))
        } else {
            let rewind = |file| fd::seek(file, SeekFrom::Start(0)).map(drop);
            fd::tmpfile(OpenFlags::CLOEXEC).map(|file| (file, fill(file).and_then(|()| rewind(file))))
        };
        filled
            .and_then(|(file, filled)| {
                filled.map(|()| Source::Opened(file, false)).inspect_err(|_| close(file))
            })
            .map_err(|errno| self.cannot_redirect(b"cannot create temp file for here-document", errno))
    }

    pub(super) fn cannot_redirect(&self, subject: &[u8], errno: Errno) -> Unwind {
        self.warn(&[subject, b": ", errno.text().as_bytes()]);
        FAILURE
    }

    fn ambiguous(&self, subject: &[u8]) -> Unwind {
        self.warn(&[subject, b": ambiguous redirect"]);
        FAILURE
    }
}

fn number(fd: Fd) -> Text {
    i64::from(fd).into()
}

/// An expansion error in a here-document fails only its own command.
fn contain(unwind: Unwind) -> Unwind {
    if unwind == Unwind::Discard { FAILURE } else { unwind }
}
