//! What is stored about a managed sandbox, apart from its files.

use std::collections::BTreeMap;

use bytes::Bytes;
use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::service::error::{Error, Result};
use crate::service::hex;
use crate::service::key::generate_key;
use crate::service::storage::{Key, Kind};

/// The seconds for which a sandbox runs, unless a request says.
pub const DEFAULT_LIFETIME: u32 = 300;

/// An id is the time in microseconds and this many random bytes, in hexadecimal.
const TIME_DIGITS: usize = 14;
const RANDOM_BYTES: usize = 13;

/// It is stored as JSON, so a new field needs a default.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    /// Ids sort by age, and cannot be guessed.
    pub id: String,
    pub template: String,
    /// Opens its commands and files.
    pub token: String,
    /// Opens its ports. Without one, the id is enough.
    pub port_token: Option<String>,
    pub metadata: BTreeMap<String, String>,
    pub env: BTreeMap<String, String>,
    /// Its memory limit in bytes, if that is below the operator's.
    pub memory: Option<u64>,
    /// If set, it reaches only these of the hosts that the operator has granted.
    pub hosts: Option<Vec<String>>,
    pub created: Timestamp,
    /// When it stops running, or has stopped.
    pub deadline: Timestamp,
    pub is_paused: bool,
    /// Otherwise it is killed.
    pub pauses_at_deadline: bool,
    pub resumes_on_use: bool,
    /// The seconds for which it may stay paused.
    pub retention: Option<u32>,
}

impl Record {
    /// The record of a new sandbox like this one, with an id and tokens of its own.
    pub fn renewed(&self, lifetime: u32) -> Result<Self> {
        let token = || generate_key().map_err(Error::internal);
        let created = Timestamp::now();
        Ok(Self {
            id: new_id(created)?,
            token: token()?,
            port_token: self.port_token.as_ref().map(|_| token()).transpose()?,
            created,
            deadline: after(created, lifetime),
            is_paused: false,
            ..self.clone()
        })
    }

    /// `None` unless `id` has the form of a sandbox's id.
    pub fn key_of(id: &str) -> Option<Key> {
        let is_id = id.len() == TIME_DIGITS + 2 * RANDOM_BYTES && id.bytes().all(|it| it.is_ascii_hexdigit());
        Key::new(Kind::Sandbox, id).filter(|_| is_id)
    }

    pub fn key(&self) -> Key {
        Key { kind: Kind::Sandbox, id: self.id.clone() }
    }

    pub fn check_running(&self) -> Result<()> {
        match self.is_paused {
            true => Err(Error::not_found(format!("Sandbox {} is paused: connect to it first", self.id))),
            false => Ok(()),
        }
    }

    /// Makes it stop running this many seconds from now.
    pub fn set_lifetime(&mut self, seconds: u32) {
        self.deadline = after(Timestamp::now(), seconds);
    }

    /// When it is deleted, if it stays paused.
    pub fn expiry(&self) -> Option<Timestamp> {
        self.retention.filter(|_| self.is_paused).map(|seconds| after(self.deadline, seconds))
    }

    /// What it has become by now, whether or not anyone has acted on its deadline. `None` if it is gone.
    pub(super) fn current(&self) -> Option<Self> {
        let now = Timestamp::now();
        let is_overdue = !self.is_paused && self.deadline <= now;
        let current = Self { is_paused: self.is_paused || is_overdue, ..self.clone() };
        let is_gone = is_overdue && !self.pauses_at_deadline || current.expiry().is_some_and(|it| it <= now);
        (!is_gone).then_some(current)
    }
}

pub(super) fn new_id(now: Timestamp) -> Result<String> {
    let random = hex::random(RANDOM_BYTES).map_err(Error::internal)?;
    Ok(format!("{:0TIME_DIGITS$x}{random}", now.as_microsecond()))
}

pub(super) fn encode(record: &impl Serialize) -> Result<Bytes> {
    serde_json::to_vec(record).map(Bytes::from).map_err(Error::internal)
}

pub(super) fn decode<T: DeserializeOwned>(key: &Key, stored: Option<Bytes>) -> Result<Option<T>> {
    let damaged = |error| Error::internal(format!("the record of {} is damaged: {error}", key.id));
    stored.map(|bytes| serde_json::from_slice(&bytes).map_err(damaged)).transpose()
}

fn after(time: Timestamp, seconds: u32) -> Timestamp {
    time.checked_add(SignedDuration::from_secs(seconds.into())).unwrap_or(Timestamp::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overdue_sandbox_is_gone_or_paused_until_its_retention_ends() {
        let deadline = Timestamp::now() - SignedDuration::from_secs(100);
        let is_paused = |pauses_at_deadline, retention| {
            let record = Record { deadline, pauses_at_deadline, retention, ..Record::default() };
            record.current().map(|current| current.is_paused)
        };
        assert_eq!(is_paused(false, None), None);
        assert_eq!(
            [None, Some(1000), Some(50)].map(|it| is_paused(true, it)),
            [Some(true), Some(true), None]
        );
        assert!(!Record::default().renewed(100).unwrap().current().unwrap().is_paused);
    }
}
