//! `/dev/pts`: the terminals of a sandbox, by number.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wentle_abi::Errno;
use wentle_abi::fs::FileType;
use wentle_vfs::{Device, DirEntry, Synthesizer, Synthetic};

use crate::Result;
use crate::tty::{Master, Tty};

#[derive(Default)]
pub(crate) struct DevPts(Mutex<Vec<Weak<Tty>>>);

impl DevPts {
    /// Makes a terminal with the lowest number that nothing still refers to.
    pub fn add(&self, make: impl FnOnce(u32) -> Master) -> Master {
        let mut terminals = self.0.lock();
        let number = terminals.iter().position(|tty| tty.strong_count() == 0).unwrap_or_else(|| {
            terminals.push(Weak::new());
            terminals.len() - 1
        });
        let master = make(number as u32);
        terminals[number] = Arc::downgrade(master.tty());
        master
    }

    /// A terminal loses its name when it is hung up.
    pub fn get(&self, number: u32) -> Option<Arc<Tty>> {
        let tty = self.0.lock().get(number as usize)?.upgrade();
        tty.filter(|tty| !tty.is_hung_up())
    }
}

impl Synthesizer for DevPts {
    fn describe(&self, path: &[u8]) -> Option<Synthetic> {
        let number: u32 = str::from_utf8(path).ok()?.parse().ok()?;
        let tty = self.get(number).filter(|_| number.to_string().as_bytes() == path)?;
        Some(Synthetic { stat: tty.stat(), device: Some(Device::Pts(number)), descriptors_of: None })
    }

    fn list(&self, _: &[u8]) -> Vec<DirEntry> {
        let count = self.0.lock().len() as u32;
        let describe = |tty: Arc<Tty>| DirEntry {
            name: tty.number.to_string().into(),
            ino: tty.stat().ino,
            file_type: FileType::CharDevice,
        };
        (0..count).filter_map(|number| self.get(number)).map(describe).collect()
    }

    fn read(&self, _: &[u8]) -> Result<Vec<u8>> {
        Err(Errno::EINVAL)
    }
}
