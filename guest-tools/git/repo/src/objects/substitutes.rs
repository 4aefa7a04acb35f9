//! Replacement objects and grafts, which change how the history is read but not how it is stored.

use std::collections::HashMap;
use std::path::Path;

use crate::{ByteSlice, Config, ObjectId, Refs, Result, fatal, files, process};

/// git follows no more replacements of replacements than this.
const MAX_DEPTH: usize = 5;

/// What is read in place of what is stored. The default is nothing.
#[derive(Default)]
pub struct Substitutes {
    objects: HashMap<ObjectId, ObjectId>,
    pub(super) parents: HashMap<ObjectId, Vec<ObjectId>>,
}

impl Substitutes {
    /// Where the references that name replacements are.
    pub fn prefix() -> String {
        process::variable("GIT_REPLACE_REF_BASE").map_or("refs/replace/".into(), |base| base.to_string())
    }

    /// The file of grafts of the repository at `common_dir`.
    pub fn graft_file(common_dir: &Path) -> std::path::PathBuf {
        let named = process::variable("GIT_GRAFT_FILE");
        named.map_or_else(|| common_dir.join("info/grafts"), |path| command::path(&path).into())
    }

    pub(crate) fn read(common_dir: &Path, refs: &Refs, config: &Config) -> Result<Self> {
        let mut substitutes = Self::default();
        if process::variable("GIT_NO_REPLACE_OBJECTS").is_none()
            && config.flag("core.useReplaceRefs", true)?
        {
            // Damaged references are reported by the commands that need them.
            let prefix = Self::prefix();
            let named = refs.list(&prefix).unwrap_or_default().into_iter();
            let objects =
                named.filter_map(|(name, id)| Some((ObjectId::from_hex(&name[prefix.len()..]).ok()?, id)));
            substitutes.objects = objects.collect();
        }
        for line in files::read(&Self::graft_file(common_dir))?.unwrap_or_default().lines() {
            let ids = line.trim_ascii().split_str(" ").map(|hex| ObjectId::from_hex(hex).ok());
            if let Some([commit, parents @ ..]) = ids.collect::<Option<Vec<_>>>().as_deref() {
                substitutes.parents.insert(*commit, parents.to_vec());
            }
        }
        Ok(substitutes)
    }

    /// The object to read for `id`.
    pub fn object(&self, id: ObjectId) -> Result<ObjectId> {
        let chain = std::iter::successors(Some(id), |id| self.objects.get(id).copied());
        let last = chain.take(MAX_DEPTH).find(|id| !self.objects.contains_key(id));
        last.ok_or_else(|| fatal!("replace depth too high for object {id}"))
    }
}
