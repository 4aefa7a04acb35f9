//! The values of `--filter`, which leave objects out of a list or a pack.

use git_repo::{ByteSlice, Error, Kind, ObjectId, Objects, Result, config, fatal};

/// Conditions that an object must all meet. The default has none.
#[derive(Clone, Default)]
pub struct Filter {
    /// A blob must be smaller.
    blob_limit: Option<u64>,
    /// A tree or blob must be less deep. A commit's own tree has the depth 0.
    pub depth_limit: Option<usize>,
    kinds: Vec<Kind>,
}

impl Filter {
    /// Adds the conditions of `spec`.
    pub fn add(&mut self, spec: &[u8]) -> Result<()> {
        let invalid = || fatal!("invalid filter-spec '{}'", spec.as_bstr());
        let least = |old: Option<u64>, text: &[u8]| {
            let new = config::parse_integer(text).and_then(|number| u64::try_from(number).ok());
            new.map(|new| old.map_or(new, |old| old.min(new)))
        };
        match spec.split_once_str(":").ok_or_else(invalid)? {
            (b"blob", b"none") => self.blob_limit = Some(0),
            (b"blob", rest) => {
                self.blob_limit = Some(
                    rest.strip_prefix(b"limit=")
                        .and_then(|text| least(self.blob_limit, text))
                        .ok_or_else(invalid)?,
                );
            }
            (b"tree", depth) => {
                let depth = least(self.depth_limit.map(|depth| depth as u64), depth);
                self.depth_limit =
                    Some(depth.ok_or_else(|| fatal!("expected 'tree:<depth>'"))?.min(1 << 30) as usize);
            }
            (b"object", rest) => {
                let name = rest.strip_prefix(b"type=").ok_or_else(invalid)?;
                let unknown =
                    |_| fatal!("'{}' for 'object:type=<type>' is not a valid object type", name.as_bstr());
                self.kinds.push(Kind::from_bytes(name).map_err(unknown)?);
            }
            (b"combine", b"") => return Err(fatal!("expected something after combine:")),
            (b"combine", parts) => {
                parts.split_str("+").try_for_each(|part| self.add(&git_repo::paths::percent_decoded(part)))?
            }
            (b"sparse", _) => return Err(Error::unsupported("a sparse filter")),
            _ => return Err(invalid()),
        }
        Ok(())
    }

    /// Whether the object `id` meets them. One that is missing counts as small.
    pub fn admits(&self, objects: &Objects, id: ObjectId, kind: Kind, depth: usize) -> Result<bool> {
        let is_small = match self.blob_limit.filter(|_| kind == Kind::Blob) {
            None => true,
            Some(limit) => limit > 0 && objects.header(id)?.is_none_or(|(_, size)| size < limit),
        };
        let is_shallow =
            matches!(kind, Kind::Commit | Kind::Tag) || self.depth_limit.is_none_or(|limit| depth < limit);
        Ok(is_small && is_shallow && self.kinds.iter().all(|wanted| *wanted == kind))
    }
}
