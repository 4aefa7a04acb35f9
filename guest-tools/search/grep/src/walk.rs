//! Finding the files to search, and summing up each.

use std::ffi::OsString;
use std::fs::{self, File, FileType, Metadata};
use std::io::{self, Seek, SeekFrom};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;

use command::{Error, Input, OsStrExt, Reader, Result, path};

use crate::config::{Binary, Config, Directories, Report};
use crate::print::Printer;
use crate::scan::Scan;

/// A device and an inode number.
type Identity = (u64, u64);

fn identity(metadata: &Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

/// A directory that is being searched.
struct Directory {
    entries: std::vec::IntoIter<(OsString, FileType)>,
    prefix_len: usize,
    /// Known only if links are followed, since they may lead back to it.
    identity: Option<Identity>,
}

struct Walk<'a> {
    config: &'a Config,
    printer: Printer<'a>,
    buffer: Vec<u8>,
    /// The file that lines go to, which would never end if it were searched.
    output: Option<Identity>,
    selected: bool,
    failed: bool,
}

/// Searches everything, and returns the exit status.
pub fn search_operands(config: &Config) -> Result<u8> {
    let Config { settings, operands, .. } = config;
    let recursive = settings.directories == Directories::Recurse;
    let may_feed_back = settings.report == Report::Lines && settings.max_count > 1;
    let mut walk = Walk {
        config,
        printer: Printer::new(config),
        buffer: Vec::new(),
        output: may_feed_back.then(output_file).flatten(),
        selected: false,
        failed: false,
    };
    match operands[..] {
        [] if recursive => walk.tree(Vec::new())?,
        [] => walk.operand(b"-")?,
        _ => operands.iter().try_for_each(|name| walk.operand(name.as_bytes()))?,
    }
    Ok(if walk.failed { 2 } else { u8::from(!walk.selected) })
}

fn output_file() -> Option<Identity> {
    let metadata = File::from(io::stdout().as_fd().try_clone_to_owned().ok()?).metadata().ok()?;
    metadata.is_file().then(|| identity(&metadata))
}

impl Walk<'_> {
    fn report_error(&self, name: &[u8], why: &str) {
        if !self.config.settings.no_messages {
            command::warn(format_args!("{}: {why}", path(name).display()));
        }
    }

    /// The result's value, or `None` once its error is reported.
    fn check<T>(&mut self, name: &[u8], result: io::Result<T>) -> Option<T> {
        self.failed |= result.is_err();
        result.inspect_err(|error| self.report_error(name, &command::error_text(error))).ok()
    }

    fn operand(&mut self, name: &[u8]) -> Result<()> {
        let Config { settings, operands, .. } = self.config;
        let show_name = settings.show_names.unwrap_or(operands.len() > 1);
        if name == b"-" {
            let (name, input) = (settings.label.as_deref().unwrap_or(b"(standard input)"), Input::stdin());
            let Some(metadata) = self.check(name, input.metadata()) else { return Ok(()) };
            return self.file(name, input, Some(metadata), show_name);
        }
        let Some(metadata) = self.check(name, fs::metadata(path(name))) else { return Ok(()) };
        let skipped = match metadata.is_dir() {
            true => settings.directories == Directories::Skip || !settings.directory_filter.admits(name),
            false => {
                !settings.file_filter.admits(name)
                    || (!metadata.is_file() && settings.read_devices == Some(false))
            }
        };
        if skipped {
            return Ok(());
        }
        if metadata.is_dir() && settings.directories == Directories::Recurse {
            return self.tree(name.to_vec());
        }
        let Some(file) = self.check(name, File::open(path(name))) else { return Ok(()) };
        self.file(name, file.into(), Some(metadata), show_name)
    }

    /// Searches all below a directory. An empty `name` is the working directory, whose files have no prefix.
    fn tree(&mut self, mut name: Vec<u8>) -> Result<()> {
        let settings = &self.config.settings;
        while name.ends_with(b"//") {
            name.pop();
        }
        let mut open = Vec::from_iter(self.list(&mut name, &[]));
        while let Some(directory) = open.last_mut() {
            let Some((base, mut kind)) = directory.entries.next() else {
                open.pop();
                continue;
            };
            name.truncate(directory.prefix_len);
            name.extend_from_slice(base.as_bytes());
            if kind.is_symlink() && settings.follow_links {
                // A broken link is reported when it is opened.
                kind = fs::metadata(path(&name)).map_or(kind, |target| target.file_type());
            }
            if !kind.is_dir() {
                self.entry(&name, base.as_bytes(), kind)?;
            } else if settings.directory_filter.admits(base.as_bytes()) {
                open.extend(self.list(&mut name, &open));
            }
        }
        Ok(())
    }

    /// Lists a directory, and ends its `name` with a slash.
    fn list(&mut self, name: &mut Vec<u8>, ancestors: &[Directory]) -> Option<Directory> {
        let shown = if name.is_empty() { b"." } else { &name[..] };
        let found = self.config.settings.follow_links.then(|| fs::metadata(path(shown))).transpose();
        let identity = self.check(shown, found)?.as_ref().map(identity);
        if identity.is_some() && ancestors.iter().any(|ancestor| ancestor.identity == identity) {
            self.report_error(shown, "warning: recursive directory loop");
            return None;
        }
        let entries = self.check(shown, command::list_directory(path(shown)))?.into_iter();
        if name.last().is_some_and(|last| *last != b'/') {
            name.push(b'/');
        }
        Some(Directory { entries, prefix_len: name.len(), identity })
    }

    fn entry(&mut self, name: &[u8], base: &[u8], kind: FileType) -> Result<()> {
        let settings = &self.config.settings;
        let readable = match kind.is_symlink() {
            true => settings.follow_links,
            false => kind.is_file() || settings.read_devices.unwrap_or(settings.follow_links),
        };
        if !readable || !settings.file_filter.admits(base) {
            return Ok(());
        }
        let Some(file) = self.check(name, File::open(path(name))) else { return Ok(()) };
        let needs_metadata = !kind.is_file() || self.output.is_some() || settings.initial_tab;
        let metadata = needs_metadata.then(|| file.metadata().ok()).flatten();
        self.file(name, file.into(), metadata, settings.show_names.unwrap_or(true))
    }

    /// Searches an open file, which is regular if it comes without `metadata`.
    fn file(&mut self, name: &[u8], input: Input, metadata: Option<Metadata>, show_name: bool) -> Result<()> {
        let settings = &self.config.settings;
        if self.output.is_some() && metadata.as_ref().map(identity) == self.output {
            self.report_error(name, "input file is also the output");
            self.failed = true;
            return Ok(());
        }
        let regular = metadata.as_ref().is_none_or(Metadata::is_file);
        self.printer
            .start_file(show_name.then_some(name), metadata.filter(|_| regular).map(|found| found.len()));
        let mut reader = Reader::with_buffer(input, std::mem::take(&mut self.buffer));
        let mut scan = Scan::new(self.config, &mut self.printer);
        let read = scan.run(&mut reader, regular)?;
        let Scan { selected, selected_to, read_error, .. } = scan;
        if regular && reader.source().is_stdin() && settings.report != Report::Nothing {
            // The next reader goes on after the last line that `-m` allowed.
            let stopped = selected == settings.max_count;
            let resume =
                if stopped { SeekFrom::Current(selected_to as i64 - read as i64) } else { SeekFrom::End(0) };
            self.check(name, (&**reader.source()).seek(resume));
        }
        self.buffer = reader.into_buffer();
        self.check(name, read_error.map_or(Ok(()), Err));
        self.selected |= selected > 0;
        match settings.report {
            Report::Lines if self.printer.withheld && settings.binary == Binary::Summarise => {
                command::warn(format_args!("{}: binary file matches", path(name).display()));
            }
            Report::Count => self.printer.count(selected)?,
            Report::Name(when) if when == (selected > 0) => self.printer.name_alone(name)?,
            Report::Nothing if selected > 0 => return Err(Error::silent(0)),
            _ => {}
        }
        Ok(())
    }
}
