//! The pointers that Git LFS stores in place of files. They can be followed here, but not made.

use std::path::Path;

use sha2::{Digest, Sha256};

use crate::{ByteSlice, Result, files};

const LONGEST_POINTER: usize = 1024;

/// The name and size of a file.
pub struct Pointer {
    sha256: String,
    size: usize,
}

impl Pointer {
    /// The pointer that `blob` is, if it is one.
    pub fn parse(blob: &[u8]) -> Option<Self> {
        if blob.len() > LONGEST_POINTER || !blob.starts_with(b"version https://git-lfs.github.com/spec/") {
            return None;
        }
        let value =
            |key: &str| blob.lines().find_map(|line| line.strip_prefix(key.as_bytes()))?.to_str().ok();
        let is_digest = |hex: &&str| hex.len() == 64 && hex.bytes().all(|digit| digit.is_ascii_hexdigit());
        Some(Self {
            sha256: value("oid sha256:").filter(is_digest)?.into(),
            size: value("size ")?.parse().ok()?,
        })
    }

    /// Whether it stands for `data`.
    pub fn describes(&self, data: &[u8]) -> bool {
        let hex = || Sha256::digest(data).iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        data.len() == self.size && hex() == self.sha256
    }

    /// What it stands for, if the repository at `common_dir` has fetched that.
    pub fn contents(&self, common_dir: &Path) -> Result<Option<Vec<u8>>> {
        let name = &self.sha256;
        let path = common_dir.join(format!("lfs/objects/{}/{}/{name}", &name[..2], &name[2..4]));
        Ok(files::read(&path)?.filter(|data| self.describes(data)))
    }
}
