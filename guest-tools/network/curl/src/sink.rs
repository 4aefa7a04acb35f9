//! Where a body or its headers are written.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;

use command::error_text;
use host_http::Failure;

use crate::{Failed, Outcome};

/// A file is opened at the first write, so a transfer that fails leaves what was there. Nothing is buffered.
#[derive(Default)]
pub struct Sink {
    /// `None` for standard output.
    path: Option<PathBuf>,
    pub create_dirs: bool,
    pub append: bool,
    file: Option<File>,
}

impl Sink {
    /// `-` is standard output.
    pub fn named(path: PathBuf) -> Self {
        Self { path: Some(path).filter(|path| path.as_os_str() != "-"), ..Self::default() }
    }

    pub fn path(&self) -> Option<&PathBuf> {
        self.path.as_ref()
    }

    pub fn write(&mut self, bytes: &[u8]) -> Outcome {
        self.open().and_then(|file| file.write_all(bytes)).map_err(|error| {
            let name = self.path.as_ref().map_or("destination".into(), |path| path.display().to_string());
            Failed::new(
                Failure::Write as u8,
                format!("Failure writing output to {name}: {}", error_text(&error)),
            )
        })
    }

    /// Has a file start afresh at the next write.
    pub fn restart(&mut self) {
        self.file = None;
    }

    fn open(&mut self) -> io::Result<&mut File> {
        let file = match (self.file.take(), &self.path) {
            (Some(file), _) => file,
            (None, None) => io::stdout().as_fd().try_clone_to_owned()?.into(),
            (None, Some(path)) => {
                path.parent().filter(|_| self.create_dirs).map(fs::create_dir_all).transpose()?;
                OpenOptions::new()
                    .write(true)
                    .create(true)
                    .append(self.append)
                    .truncate(!self.append)
                    .open(path)?
            }
        };
        Ok(self.file.insert(file))
    }
}
