//! What a search could not look through, so that no match is not taken for no occurrence.

use std::io;
use std::path::{Path, PathBuf};

use command::Result;
use serde_json::{Value, json};

use crate::reply;

const MAX_LISTED: usize = 20;

#[derive(Default)]
pub struct Skipped {
    listed: Vec<Value>,
    count: usize,
}

impl Skipped {
    pub fn add(&mut self, path: &Path, why: &io::Error) {
        self.count += 1;
        if self.listed.len() < MAX_LISTED {
            self.listed.push(json!({ "path": path.to_string_lossy(), "reason": command::error_text(why) }));
        }
    }

    /// Replies with `body`, and with what was skipped if anything was. `folders` could not be listed.
    pub fn reply(mut self, folders: &[(PathBuf, io::Error)], mut body: Value) -> Result<()> {
        folders.iter().for_each(|(folder, why)| self.add(folder, why));
        if self.count > 0 {
            body["skipped"] = self.listed.into();
            body["skipped_count"] = self.count.into();
        }
        reply(&body)
    }
}
