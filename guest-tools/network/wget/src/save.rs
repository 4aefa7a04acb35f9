//! Where a body goes.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use command::{Context, Output, Result};
use host_http::{Response, Url, url};

use crate::network_error;
use crate::options::Settings;

pub struct Plan {
    path: PathBuf,
    /// How much of the file is there already.
    pub offset: u64,
}

pub struct Saver<'a> {
    settings: &'a Settings,
    /// Whether the file of `-O` has been begun, so that more is added to it.
    has_begun: bool,
}

impl<'a> Saver<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, has_begun: false }
    }

    /// `None` if the file is to be skipped.
    pub fn plan(&self, url: &Url) -> Option<Plan> {
        let settings = self.settings;
        let mut path =
            settings.output.clone().unwrap_or_else(|| settings.folder.join(command::path(&file_name(url))));
        let existing =
            path.metadata().ok().filter(|found| found.is_file() && path != Path::new("-") && !self.has_begun);
        match existing {
            Some(_) if settings.keeps_existing => {
                settings.log(format_args!("File '{}' already there; not retrieving.", path.display()));
                return None;
            }
            Some(found) if settings.continues => return Some(Plan { path, offset: found.len() }),
            Some(_) if settings.output.is_none() => {
                path = (1..)
                    .map(|number: u32| path.with_added_extension(number.to_string()))
                    .find(|free| free.symlink_metadata().is_err())?;
            }
            _ => {}
        }
        Some(Plan { path, offset: 0 })
    }

    /// Returns the name that it was saved under. No file is touched before there is something to put in it.
    pub fn save(&mut self, Plan { path, offset }: Plan, response: &mut Response) -> Result<String> {
        let mut out = if self.settings.output.as_deref() == Some(Path::new("-")) {
            Output::stdout()
        } else {
            if self.settings.output.is_none() {
                fs::create_dir_all(&self.settings.folder).on(&self.settings.folder)?;
            }
            let appends = self.has_begun || (offset > 0 && response.head.status() == 206);
            Output::new(
                File::options()
                    .create(true)
                    .write(true)
                    .append(appends)
                    .truncate(!appends)
                    .open(&path)
                    .on(&path)?,
            )
        };
        self.has_begun = self.settings.output.is_some();
        io::copy(response, &mut out).on(&path)?;
        out.flush()?;
        response.finish().map_err(network_error)?;
        Ok(path.display().to_string())
    }
}

/// The last part of a URL, with its query. Nothing in it can lead to another folder.
fn file_name(url: &Url) -> Vec<u8> {
    let name = url::decode(url.file_name());
    let name = if matches!(&name[..], b"" | b"." | b"..") { b"index.html".into() } else { name };
    let query = url.query.as_ref().map(|query| [b"?", &url::decode(query)[..]].concat()).unwrap_or_default();
    let safe = |&byte: &u8| {
        if byte == b'/' || byte.is_ascii_control() { format!("%{byte:02X}").into() } else { vec![byte] }
    };
    name.iter().chain(&query).flat_map(safe).collect()
}
