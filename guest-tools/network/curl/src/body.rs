//! A request's body. It is always a file that the host reads by itself, so that it can be sent again after a
//! redirect, and so that a server that answers early cannot deadlock a process with one thread.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, FromRawFd};

use command::sys::abi::fs::OpenFlags;
use command::{Context, Result, sys};
use host_http::Failure;

use crate::form;
use crate::options::Config;

pub struct Body {
    file: File,
    /// `None` for a stream, which can be sent only once.
    pub len: Option<u64>,
    pub content_type: Option<String>,
}

impl Body {
    pub fn prepare(config: &Config) -> Result<Option<Self>> {
        let (file, content_type) = if let Some(name) = &config.upload {
            let file = if name == "-" {
                io::stdin().as_fd().try_clone_to_owned().map(File::from)
            } else {
                File::open(name)
            };
            (file.on(name).map_err(|error| error.with_status(Failure::Read as u8))?, None)
        } else if let Some(data) = &config.data {
            let mut file = spool()?;
            file.write_all(data).context(|| "cannot hold the data")?;
            (file, Some("application/x-www-form-urlencoded".into()))
        } else if !config.form.is_empty() {
            let (mut file, mut random) = (spool()?, [0; 8]);
            sys::random(&mut random).map_err(sys::io_error)?;
            let boundary = format!("{}{:016x}", "-".repeat(24), u64::from_le_bytes(random));
            form::write(&config.form, &boundary, &mut file)?;
            (file, Some(format!("multipart/form-data; boundary={boundary}")))
        } else {
            return Ok(None);
        };
        let metadata = file.metadata()?;
        let is_stream = !metadata.is_file() || config.upload.as_ref().is_some_and(|name| name == "-");
        Ok(Some(Self { file, len: (!is_stream).then_some(metadata.len()), content_type }))
    }

    /// The body, from its start.
    pub fn open(&self) -> io::Result<File> {
        let mut file = self.file.try_clone()?;
        if self.len.is_some() {
            file.rewind()?;
        }
        Ok(file)
    }
}

fn spool() -> io::Result<File> {
    let fd = sys::fd::tmpfile(OpenFlags::CLOEXEC).map_err(sys::io_error)?;
    // SAFETY: the descriptor is new, and nothing else owns it.
    Ok(unsafe { File::from_raw_fd(fd) })
}
