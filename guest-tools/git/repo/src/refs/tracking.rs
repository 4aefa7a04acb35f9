//! How local branches relate to those of remotes.

use crate::{BString, ByteSlice, Repo};

impl Repo {
    /// The full name of the reference that the branch `short` follows. That reference may be gone.
    pub fn upstream(&self, short: &[u8]) -> Option<BString> {
        let setting = |name: &[u8]| self.config.all([b"branch.", short, name].concat());
        let (remote, merge) = (setting(b".remote").next_back()?.text(), setting(b".merge").next()?.text());
        if remote == "." { Some(merge.into()) } else { self.tracking_ref(remote, merge) }
    }

    /// The names of the remotes, in the configuration's order.
    pub fn remotes(&self) -> Vec<BString> {
        let mut names = Vec::new();
        for setting in &self.config.settings {
            if let Some((name, _)) =
                setting.key.strip_prefix(b"remote.").and_then(|rest| rest.rsplit_once_str("."))
                && !names.iter().any(|known| known == name)
            {
                names.push(BString::from(name));
            }
        }
        names
    }

    /// Where the reference `name` of `remote` is kept here.
    pub fn tracking_ref(&self, remote: &[u8], name: &[u8]) -> Option<BString> {
        self.fetch_specs(remote).find_map(|(theirs, ours)| translate(name, theirs, ours))
    }

    /// Where the settings `remote.NAME.push` send the reference `name`.
    pub fn pushed_to(&self, remote: &[u8], name: &[u8]) -> Option<BString> {
        self.config.all([b"remote.", remote, b".push"].concat()).find_map(|setting| {
            let spec = setting.text().strip_prefix(b"+").unwrap_or(setting.text());
            let (ours, theirs) = spec.split_once_str(":").unwrap_or((spec, spec));
            translate(name, ours, theirs)
        })
    }

    /// The remote, and its reference, that are kept here as `name`.
    pub fn tracked_by(&self, name: &[u8]) -> Option<(BString, BString)> {
        self.remotes().into_iter().find_map(|remote| {
            let source =
                self.fetch_specs(&remote).find_map(|(theirs, ours)| translate(name, ours, theirs))?;
            Some((remote, source))
        })
    }

    fn fetch_specs(&self, remote: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.config.all([b"remote.", remote, b".fetch"].concat()).filter_map(|setting| {
            let spec = setting.text();
            spec.strip_prefix(b"+").unwrap_or(spec).split_once_str(":")
        })
    }
}

/// Maps `name` from one side of a refspec to the other. Each side may have one `*`.
pub fn translate(name: &[u8], from: &[u8], to: &[u8]) -> Option<BString> {
    match from.split_once_str("*") {
        Some((before, after)) => {
            Some(to.replacen("*", name.strip_prefix(before)?.strip_suffix(after)?, 1).into())
        }
        None => (name == from).then(|| to.into()),
    }
}
