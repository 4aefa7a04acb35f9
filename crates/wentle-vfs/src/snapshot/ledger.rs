//! A view's bases and exports, written and read.

use std::io::{self, Read, Write};

use super::Outcome;
use super::RestoreError::{Corrupt, TooLarge};
use super::frames::{FrameReader, FrameWriter};
use crate::memory::{Blob, Bytes, Export, Ledger, MAX_MERGED_BYTES, Record, State, Tree, Version};
use crate::path;
use crate::quota::Account;

/// The first byte of each state.
mod kind {
    pub(super) const ABSENT: u8 = 0;
    pub(super) const DIR: u8 = 1;
    pub(super) const KEPT: u8 = 2;
    pub(super) const HASHED: u8 = 3;
    pub(super) const ON_HOST: u8 = 4;
    pub(super) const LINK: u8 = 5;
    pub(super) const SPECIAL: u8 = 6;
    pub(super) const UNKNOWN: u8 = 7;
}

impl<W: Write> FrameWriter<W> {
    pub(super) fn put_ledger(&mut self, ledger: &Ledger) -> io::Result<()> {
        let mut records = ledger.records.iter();
        // The top sorts first, and is always a folder.
        self.put_mode(records.next().and_then(|(_, top)| top.base.mode()).unwrap_or_default())?;
        self.put(&(records.len() as u64).to_le_bytes())?;
        for (path, record) in records {
            self.put_string(path)?;
            self.put_state(&record.base)?;
            self.put(&[record.exports.len() as u8])?;
            for export in &record.exports {
                self.put_time(export.at)?;
                self.put(&[export.was_new_to_git.into()])?;
                self.put_state(&export.state)?;
            }
        }
        Ok(())
    }

    fn put_state(&mut self, state: &State) -> io::Result<()> {
        self.put(&[match state {
            State::Absent => kind::ABSENT,
            State::Dir { .. } => kind::DIR,
            State::File { blob: Blob::Kept(_), .. } => kind::KEPT,
            State::File { blob: Blob::Hashed { .. }, .. } => kind::HASHED,
            State::File { blob: Blob::OnHost(_), .. } => kind::ON_HOST,
            State::Link(_) => kind::LINK,
            State::Special => kind::SPECIAL,
            State::Unknown => kind::UNKNOWN,
        }])?;
        state.mode().into_iter().try_for_each(|mode| self.put_mode(mode))?;
        match (state, state.blob()) {
            (State::Link(target), _) => self.put_string(target),
            (_, Some(Blob::Kept(contents))) => self.put_contents(contents),
            (_, Some(Blob::Hashed { len, id })) => self.put(&[&len.to_le_bytes(), id.as_slice()].concat()),
            (_, Some(Blob::OnHost(Version { len, ino, mtime, ctime }))) => {
                self.put([len.to_le_bytes(), ino.to_le_bytes()].as_flattened())?;
                [*mtime, *ctime].into_iter().try_for_each(|time| self.put_time(time))
            }
            (_, None) => Ok(()),
        }
    }
}

impl<R: Read> FrameReader<R> {
    /// Adds the records to a view that has its files.
    pub(super) fn ledger(&mut self, tree: &mut Tree) -> Outcome<()> {
        let limit = tree.account.quota().limit();
        let top = Record { base: State::Dir { mode: self.mode()? }, ..Record::default() };
        tree.set_record(&Bytes::default(), top).map_err(|_| TooLarge(limit))?;
        for _ in 0..self.u64()? {
            // The bytes are charged as they arrive, and then again as part of their record.
            let (path, balance) = (self.path()?, tree.account.balance());
            let mut record = Record { base: self.state(&mut tree.account)?, ..Record::default() };
            for _ in 0..u8::from_le_bytes(self.array()?) {
                let (at, was_new_to_git) = (self.time()?, self.array()? != [0]);
                record.exports.push(Export { at, was_new_to_git, state: self.state(&mut tree.account)? });
            }
            tree.account.set_balance(balance);
            tree.set_record(&path, record).map_err(|_| TooLarge(limit))?;
            let (dir, name) = path::split(&path);
            if tree.table.merged_dir(dir).is_some_and(|dir| tree.table.child(dir, name).is_some()) {
                tree.cover(&path);
            }
        }
        Ok(())
    }

    fn state(&mut self, account: &mut Account) -> Outcome<State> {
        let kind = match u8::from_le_bytes(self.array()?) {
            kind::ABSENT => return Ok(State::Absent),
            kind::DIR => return Ok(State::Dir { mode: self.mode()? }),
            kind::LINK => return Ok(State::Link(self.target()?)),
            kind::SPECIAL => return Ok(State::Special),
            kind::UNKNOWN => return Ok(State::Unknown),
            file => file,
        };
        let mode = self.mode()?;
        let blob = match kind {
            kind::KEPT => Blob::Kept(self.contents(account)?),
            kind::HASHED => Blob::Hashed { len: self.u64()?, id: self.array()? },
            kind::ON_HOST => Blob::OnHost(Version {
                len: self.u64()?,
                ino: self.u64()?,
                mtime: self.time()?,
                ctime: self.time()?,
            }),
            _ => return Err(Corrupt("a base is of an unknown kind")),
        };
        match blob {
            Blob::Kept(contents) if contents.len() > MAX_MERGED_BYTES => Err(Corrupt("a base is too long")),
            // Comparing with it could mean hashing a hole without end.
            Blob::Hashed { len, .. } if len > account.quota().limit() => Ok(State::Unknown),
            blob => Ok(State::File { mode, blob }),
        }
    }
}
