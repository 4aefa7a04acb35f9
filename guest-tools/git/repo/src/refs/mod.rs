//! References: loose files over `packed-refs`, and their logs.

mod logs;
mod packed;
mod tracking;
mod transaction;
mod write;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;

use command::OsStrExt;
use packed::{Packed, Stamp};
pub use tracking::translate;
pub use transaction::{Change, RefUpdate, Transaction};
pub use write::Expect;

use crate::{
    BStr, BString, ByteSlice, Context, Layout, ObjectId, Result, Signature, fatal, files, paths, report,
};

/// Where branches are.
pub const HEADS: &str = "refs/heads/";
/// Where remote-tracking branches are.
pub const REMOTES: &str = "refs/remotes/";
/// Where tags are.
pub const TAGS: &str = "refs/tags/";

/// What is put around a short name to find a reference, in order of preference.
pub const RULES: [(&str, &str); 6] =
    [("", ""), ("refs/", ""), (TAGS, ""), (HEADS, ""), (REMOTES, ""), (REMOTES, "/HEAD")];
const MAX_SYMBOLIC_DEPTH: usize = 5;

/// What a reference holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// An object's name.
    Direct(ObjectId),
    /// Another reference's name.
    Symbolic(BString),
}

/// What is checked out.
#[derive(Clone, Debug)]
pub struct Head {
    /// The full name of the branch, unless `HEAD` is detached.
    pub branch: Option<BString>,
    /// The commit, unless the branch has none yet.
    pub id: Option<ObjectId>,
}

impl Head {
    /// The branch, without `refs/heads/`.
    pub fn short_name(&self) -> Option<&BStr> {
        self.branch.as_ref().map(|name| name.strip_prefix(HEADS.as_bytes()).unwrap_or(name).as_bstr())
    }
}

/// One move of a reference.
#[derive(Clone, Debug)]
pub struct LogEntry {
    /// Its value before, or the null name.
    pub old: ObjectId,
    /// Its value after.
    pub new: ObjectId,
    /// Who moved it.
    pub signature: Signature,
    /// Why.
    pub message: BString,
}

/// Whether `name` is well formed as a reference's name, or as the end of one.
pub fn is_valid_name(name: &[u8]) -> bool {
    name != b"@" && !name.starts_with(b"/") && gix_validate::reference::name_partial(name.as_bstr()).is_ok()
}

/// `short` under `prefix`, which is such as [`HEADS`].
pub fn qualify(prefix: &str, short: &[u8]) -> BString {
    [prefix.as_bytes(), short].concat().into()
}

/// Whether a file of this name would be a reference. Others, such as `config`, are something else.
fn is_storable(name: &[u8]) -> bool {
    let own = split_work_tree(name).1;
    let is_root = || own.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_' || byte == b'-');
    is_valid_name(name) && (own.starts_with(b"refs/") || is_root())
}

/// Whether the file of `name` would be somewhere under `refs/`.
fn is_within_refs(name: &[u8]) -> bool {
    name.starts_with(b"refs/") && paths::normalize(name).is_some_and(|plain| plain == name)
}

/// Splits `worktrees/NAME/REF` or `main-worktree/REF` into the path to that work tree's directory, and the rest.
fn split_work_tree(name: &[u8]) -> (Option<&[u8]>, &[u8]) {
    if let Some(own) = name.strip_prefix(b"main-worktree/") {
        return (Some(b""), own);
    }
    let own = name.strip_prefix(b"worktrees/").and_then(|rest| rest.split_once_str("/"));
    own.map_or((None, name), |(_, own)| (Some(&name[..name.len() - own.len()]), own))
}

/// Where the references are of which each work tree has its own, apart from `HEAD` and its like.
const PRIVATE: [&str; 3] = ["refs/bisect/", "refs/worktree/", "refs/rewritten/"];

fn is_private(name: &[u8]) -> bool {
    !name.starts_with(b"refs/") || PRIVATE.iter().any(|own| name.starts_with_str(own))
}

/// A repository's references, as one work tree sees them.
pub struct Refs {
    git_dir: PathBuf,
    common_dir: PathBuf,
    packed: RefCell<Option<(Stamp, Rc<Packed>)>>,
    has_skipped: Cell<bool>,
}

impl Refs {
    /// The references of the repository at `layout`.
    pub fn new(layout: &Layout) -> Self {
        Self {
            git_dir: layout.git_dir.clone(),
            common_dir: layout.common_dir.clone(),
            packed: RefCell::default(),
            has_skipped: Cell::default(),
        }
    }

    /// The file of `name` in the `area` of the directory that keeps it.
    fn locate(&self, area: &str, name: &[u8]) -> PathBuf {
        let (work_tree, own) = split_work_tree(name);
        let home = match work_tree {
            _ if !is_private(own) => self.common_dir.clone(),
            Some(directory) => self.common_dir.join(command::path(directory)),
            None => self.git_dir.clone(),
        };
        home.join(area).join(command::path(own))
    }

    fn path(&self, name: &[u8]) -> PathBuf {
        self.locate("", name)
    }

    fn log_path(&self, name: &[u8]) -> PathBuf {
        self.locate("logs", name)
    }

    /// What the reference with the full name `name` holds.
    pub fn read(&self, name: &[u8]) -> Result<Option<Target>> {
        if is_storable(name) { self.read_stored(name) } else { Ok(None) }
    }

    /// Like [`Self::read`], for a name that need not be well formed. Such a reference can only be deleted.
    pub fn read_misnamed(&self, name: &[u8]) -> Result<Option<Target>> {
        if is_within_refs(name) { self.read_stored(name) } else { self.read(name) }
    }

    /// Whether a listing so far has left out a reference for being broken.
    pub fn has_skipped(&self) -> bool {
        self.has_skipped.get()
    }

    fn read_stored(&self, name: &[u8]) -> Result<Option<Target>> {
        let Some(text) = files::read(&self.path(name))? else {
            return Ok(self.packed()?.get(name.as_bstr()).copied().map(Target::Direct));
        };
        if let Some(target) = text.strip_prefix(b"ref:") {
            return Ok(Some(Target::Symbolic(target.trim_ascii().into())));
        }
        match text.split(u8::is_ascii_whitespace).next().map(ObjectId::from_hex) {
            Some(Ok(id)) => Ok(Some(Target::Direct(id))),
            _ if name.starts_with(b"refs/") => Err(fatal!("reference {} is broken", name.as_bstr())),
            _ => Ok(None),
        }
    }

    /// Follows symbolic references from `name`: the last name, and its value if it exists.
    pub fn follow(&self, name: &[u8]) -> Result<(BString, Option<ObjectId>)> {
        let mut name = BString::from(name);
        for _ in 0..=MAX_SYMBOLIC_DEPTH {
            match self.read(&name)? {
                Some(Target::Symbolic(next)) => name = next,
                Some(Target::Direct(id)) => return Ok((name, Some(id))),
                None => return Ok((name, None)),
            }
        }
        Err(fatal!("too many levels of symbolic references at {name}"))
    }

    /// The object that the full name `name` leads to.
    pub fn resolve(&self, name: &[u8]) -> Result<Option<ObjectId>> {
        Ok(self.follow(name)?.1)
    }

    /// What is checked out.
    pub fn head(&self) -> Result<Head> {
        let (name, id) = self.follow(b"HEAD")?;
        Ok(Head { branch: (name != "HEAD").then_some(name), id })
    }

    /// The references that `short` may mean, best first, by their full names. More than one is an ambiguity.
    pub fn expand(&self, short: &[u8]) -> Result<Vec<(BString, ObjectId)>> {
        let mut found = Vec::new();
        for (before, after) in RULES {
            let name = BString::from([before.as_bytes(), short, after.as_bytes()].concat());
            match self.follow(&name) {
                Ok((_, Some(id))) => found.push((name, id)),
                Ok((last, None)) if last != name && name != "HEAD" => {
                    report::warning(format_args!("ignoring dangling symref {name}"));
                }
                Ok(_) => {}
                Err(error) if !self.path(&name).is_file() => return Err(error),
                Err(_) => report::warning(format_args!("ignoring broken ref {name}")),
            }
        }
        Ok(found)
    }

    /// The shortest name that means only the reference `name`.
    pub fn shorten(&self, name: &[u8]) -> Result<BString> {
        self.shorten_as(name, true)
    }

    /// Like [`Self::shorten`]. Unless it `is_strict`, the name may have other meanings that `name` outranks.
    pub fn shorten_as(&self, name: &[u8], is_strict: bool) -> Result<BString> {
        for (rank, (before, after)) in RULES.iter().enumerate().skip(1).rev() {
            let short =
                name.strip_prefix(before.as_bytes()).and_then(|rest| rest.strip_suffix(after.as_bytes()));
            let Some(short) = short else { continue };
            let rivals = RULES[..if is_strict { RULES.len() } else { rank }].iter();
            let mut rivals =
                rivals.map(|(before, after)| [before.as_bytes(), short, after.as_bytes()].concat());
            if !rivals.any(|rival| rival != name && matches!(self.resolve(&rival), Ok(Some(_)))) {
                return Ok(short.into());
            }
        }
        Ok(name.into())
    }

    /// The references under `prefix`, such as `refs/` or [`HEADS`], in order of name.
    pub fn list(&self, prefix: &str) -> Result<Vec<(BString, ObjectId)>> {
        self.list_under(prefix.as_bytes())
    }

    fn list_under(&self, prefix: &[u8]) -> Result<Vec<(BString, ObjectId)>> {
        let packed = self.packed()?;
        let within = packed.range(BString::from(prefix)..).take_while(|(name, _)| name.starts_with(prefix));
        let mut found: Packed = within.map(|(name, id)| (name.clone(), *id)).collect();
        let mut directories = vec![BString::from(prefix)];
        if prefix == b"refs/" && self.git_dir != self.common_dir {
            directories.extend(PRIVATE.map(BString::from));
        }
        while let Some(directory) = directories.pop() {
            let names = files::optional(command::list_directory(&self.path(&directory)));
            for (name, kind) in names.context(|| format!("cannot list {directory}"))?.unwrap_or_default() {
                let name = paths::join(&directory, name.as_bytes());
                if kind.is_dir() {
                    directories.push(name);
                    continue;
                }
                match self.resolve(&name) {
                    _ if name.ends_with(b".lock") || paths::split(&name).1.starts_with(b".") => {}
                    _ if !is_valid_name(&name) => {
                        self.has_skipped.set(true);
                        report::warning(format_args!("ignoring ref with broken name {name}"))
                    }
                    Ok(Some(id)) if !id.is_null() => _ = found.insert(name, id),
                    Ok(None) => {}
                    _ => {
                        report::warning(format_args!("ignoring broken ref {name}"));
                        self.has_skipped.set(true);
                        found.remove(&name);
                    }
                }
            }
        }
        Ok(found.into_iter().collect())
    }

    /// `HEAD` and the other references that are outside `refs/`, in order of name.
    pub fn list_roots(&self) -> Result<Vec<(BString, ObjectId)>> {
        let mut found = Vec::new();
        for (name, _) in command::list_directory(&self.git_dir)? {
            let name = BString::from(name.as_bytes());
            let is_root = (name.ends_with(b"HEAD") || name == "AUTO_MERGE")
                && name != "FETCH_HEAD"
                && name != "MERGE_HEAD";
            found.extend(is_root.then(|| self.resolve(&name)).transpose()?.flatten().map(|id| (name, id)));
        }
        found.sort();
        Ok(found)
    }

    /// The log of the reference with the full name `name`, oldest first.
    pub fn log(&self, name: &[u8]) -> Result<Vec<LogEntry>> {
        let text = if is_storable(name) { files::read(&self.log_path(name))? } else { None };
        Ok(text.unwrap_or_default().lines().filter_map(LogEntry::parse).collect())
    }
}

impl LogEntry {
    fn parse(line: &[u8]) -> Option<Self> {
        let (fields, message) = line.split_once_str("\t").unwrap_or((line, b""));
        let mut fields = fields.splitn_str(3, " ");
        let mut id = || ObjectId::from_hex(fields.next()?).ok();
        Some(Self {
            old: id()?,
            new: id()?,
            signature: Signature::parse(fields.next()?),
            message: message.into(),
        })
    }

    fn to_line(&self) -> Vec<u8> {
        let words = self.message.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let message = bstr::join(" ", words);
        let tab: &[u8] = if message.is_empty() { b"" } else { b"\t" };
        [format!("{} {} ", self.old, self.new).as_bytes(), &self.signature.to_bytes(), tab, &message, b"\n"]
            .concat()
    }

    /// What a checkout moved from and to, if this entry records one.
    pub fn checkout(&self) -> Option<(&BStr, &BStr)> {
        let (from, to) = self.message.strip_prefix(b"checkout: moving from ")?.split_once_str(" to ")?;
        Some((from.as_bstr(), to.as_bstr()))
    }
}
