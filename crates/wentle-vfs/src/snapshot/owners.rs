//! The owners in an `rw` mount, written and read.

use std::io::{self, Read, Write};

use wentle_abi::Credentials;

use super::Outcome;
use super::RestoreError::{Corrupt, TooLarge};
use super::frames::{FrameReader, FrameWriter};
use crate::host::{DEEPEST, Owners};
use crate::memory::{Bytes, Map};
use crate::quota::Account;

impl<W: Write> FrameWriter<W> {
    pub(super) fn put_owners(&mut self, by_path: &Map<Bytes, Credentials>) -> io::Result<()> {
        // A move can bury a file out of reach.
        let reachable = || by_path.iter().filter(|(path, _)| path.len() < DEEPEST);
        self.put(&(reachable().count() as u64).to_le_bytes())?;
        reachable().try_for_each(|(path, owner)| {
            self.put(&(path.len() as u64).to_le_bytes())?;
            self.put(path)?;
            self.put_owner(*owner)
        })
    }
}

impl<R: Read> FrameReader<R> {
    /// The paths are only ever compared, so any will do.
    pub(super) fn owners(&mut self, account: Account) -> Outcome<Owners> {
        let (disk_limit, mut owners) = (account.quota().limit(), Owners::new(account));
        for _ in 0..self.u64()? {
            let len =
                Some(self.u64()?).filter(|len| *len < DEEPEST as u64).ok_or(Corrupt("a path is too long"))?;
            let path = self.take(len as usize)?;
            owners.check_room(&path).or(Err(TooLarge(disk_limit)))?;
            owners.insert(&path, self.owner()?);
        }
        Ok(owners)
    }
}
