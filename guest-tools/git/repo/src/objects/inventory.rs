//! Listing what one file of the object database holds.

use std::path::Path;

use super::pack::Pack;
use super::{Objects, loose};
use crate::{Kind, ObjectId, Result, fatal, paths};

impl Objects {
    /// The objects in `file`, a loose object or a pack of this repository's, in the order that is quickest to read.
    pub fn stored_in(&self, file: &Path) -> Result<Vec<(ObjectId, Kind)>> {
        let missing = || fatal!("unable to read {}", file.display());
        if file.extension().is_some() {
            let is_wanted = |pack: &&Pack| pack.path().file_name() == file.file_name();
            return self.packs()?.iter().find(is_wanted).ok_or_else(missing)?.inventory();
        }
        let (folder, rest) = paths::split(paths::bytes(file));
        let id = ObjectId::from_hex(&[paths::split(folder).1, rest].concat()).map_err(|_| missing())?;
        Ok(vec![(id, loose::kind(file).map_err(|_| missing())?)])
    }
}
