//! Reads the part of the file system that `tree` is to show.

use std::cmp::{Ordering, Reverse};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use command::OsStrExt;
use posix_glob::Flags;

use super::{Opt, Order, Settings};

/// Folders deeper than this are not opened, which bounds the recursion.
const DEEPEST: usize = 500;
pub const UNREADABLE: &str = "error opening dir";

pub struct Node {
    pub name: OsString,
    pub path: PathBuf,
    /// Of the entry itself; `None` if it is missing.
    pub metadata: Option<Metadata>,
    /// Whether it is a folder, or a link to one.
    pub is_folder: bool,
    pub size: u64,
    pub children: Vec<Node>,
    /// Why its contents are not shown.
    pub remark: Option<String>,
}

impl Node {
    fn new(name: OsString, path: PathBuf) -> Self {
        let metadata = path.symlink_metadata().ok();
        let is_folder =
            metadata.as_ref().is_some_and(|found| found.is_dir() || (found.is_symlink() && path.is_dir()));
        let size = metadata.as_ref().map_or(0, Metadata::len);
        Self { name, path, metadata, is_folder, size, children: Vec::new(), remark: None }
    }

    pub fn is_link(&self) -> bool {
        self.metadata.as_ref().is_some_and(Metadata::is_symlink)
    }
}

pub fn root(settings: &Settings, name: OsString) -> Node {
    let mut root = Node::new(name.clone(), name.into());
    Walk { settings, ancestors: Vec::new(), ignored: Vec::new() }.fill(&mut root, settings.only.is_empty());
    root
}

struct Walk<'a> {
    settings: &'a Settings,
    ancestors: Vec<(u64, u64)>,
    /// The lines of the `.gitignore` files in force, each with its folder.
    ignored: Vec<(PathBuf, Vec<u8>)>,
}

impl Walk<'_> {
    fn fill(&mut self, folder: &mut Node, shows_all: bool) {
        let settings = self.settings;
        let listed = folder
            .path
            .metadata()
            .and_then(|found| Ok(((found.dev(), found.ino()), command::list_directory(&folder.path)?)));
        let (identity, entries) = match listed {
            Ok((identity, _)) if self.ancestors.contains(&identity) => {
                return folder.remark = Some("recursive, not followed".into());
            }
            Ok(listed) if self.ancestors.len() < DEEPEST => listed,
            _ => return folder.remark = Some(UNREADABLE.into()),
        };
        let outer_rules = self.ignored.len();
        if settings.has(Opt::GitIgnore) {
            let rules = fs::read(folder.path.join(".gitignore")).unwrap_or_default();
            let rules = rules
                .split(|byte| *byte == b'\n')
                .map(<[u8]>::trim_ascii_end)
                .filter(|rule| !matches!(rule, [] | [b'#', ..]));
            self.ignored.extend(rules.map(|rule| (folder.path.clone(), rule.into())));
        }
        let visible = entries
            .into_iter()
            .filter(|(name, _)| settings.has(Opt::All) || !name.as_bytes().starts_with(b"."));
        let mut children: Vec<_> =
            visible.map(|(name, _)| Node::new(name.clone(), folder.path.join(name))).collect();
        children.retain(|child| {
            let is_wanted = child.is_folder
                || (!settings.has(Opt::FoldersOnly) && (shows_all || self.matches(&settings.only, child)));
            is_wanted && !self.matches(&settings.except, child) && !self.is_ignored(child)
        });
        if settings.file_limit.is_some_and(|limit| children.len() > limit) {
            folder.remark = Some(format!("{} entries exceeds filelimit, not opening dir", children.len()));
            children.clear();
        }

        self.ancestors.push(identity);
        let goes_deeper = settings.depth.is_none_or(|depth| self.ancestors.len() < depth);
        for child in children
            .iter_mut()
            .filter(|child| goes_deeper && child.is_folder && (!child.is_link() || settings.has(Opt::Follow)))
        {
            let shows_all =
                shows_all || (settings.has(Opt::MatchFolders) && self.matches(&settings.only, child));
            self.fill(child, shows_all);
        }
        self.ancestors.pop();
        self.ignored.truncate(outer_rules);

        children.retain(|child| !(settings.has(Opt::Prune) && child.is_folder && child.children.is_empty()));
        if settings.has(Opt::Totals) {
            folder.size += children.iter().map(|child| child.size).sum::<u64>();
        }
        sort(settings, &mut children);
        folder.children = children;
    }

    fn matches(&self, patterns: &[Vec<u8>], node: &Node) -> bool {
        let flags = Flags { ignore_case: self.settings.has(Opt::IgnoreCase), ..Flags::default() };
        let matches = |pattern: &Vec<u8>| {
            let pattern = pattern.strip_suffix(b"/").filter(|_| node.is_folder).unwrap_or(pattern);
            posix_glob::fnmatch(pattern, node.name.as_bytes(), flags)
        };
        patterns.iter().any(matches)
    }

    /// The last rule that matches decides.
    fn is_ignored(&self, node: &Node) -> bool {
        let verdict = |(folder, rule): &(PathBuf, Vec<u8>)| {
            let pattern = rule.strip_prefix(b"!").unwrap_or(rule);
            let pattern =
                pattern.strip_suffix(b"/").map_or(Some(pattern), |bare| node.is_folder.then_some(bare))?;
            let path = if pattern.contains(&b'/') {
                node.path.strip_prefix(folder).ok()?
            } else {
                Path::new(&node.name)
            };
            let [pattern, path] = [pattern, path.as_os_str().as_bytes()].map(|text| {
                text.split(|byte| *byte == b'/').filter(|part| !part.is_empty()).collect::<Vec<_>>()
            });
            matches_parts(&pattern, &path).then_some(!rule.starts_with(b"!"))
        };
        self.ignored.iter().rev().find_map(verdict).unwrap_or(false)
    }
}

/// Matches a path by its components, of which `**` stands for any number.
fn matches_parts(pattern: &[&[u8]], path: &[&[u8]]) -> bool {
    match (pattern, path) {
        ([b"**", rest @ ..], _) => (0..=path.len()).any(|skipped| matches_parts(rest, &path[skipped..])),
        ([first, rest @ ..], [name, inner @ ..]) => {
            posix_glob::matches(first, name) && matches_parts(rest, inner)
        }
        _ => pattern.is_empty() && path.is_empty(),
    }
}

fn sort(settings: &Settings, nodes: &mut [Node]) {
    nodes.sort_by(|a, b| a.name.cmp(&b.name));
    match settings.order {
        Order::Name => {}
        Order::Version => nodes.sort_by(|a, b| by_version(a.name.as_bytes(), b.name.as_bytes())),
        Order::Size => nodes.sort_by_key(|node| Reverse(node.size)),
        Order::Time => nodes.sort_by_key(|node| node.metadata.as_ref().map(Metadata::mtime)),
    }
    if settings.has(Opt::Reverse) {
        nodes.reverse();
    }
    if settings.has(Opt::FoldersFirst) || settings.has(Opt::FilesFirst) {
        nodes.sort_by_key(|node| node.is_folder == settings.has(Opt::FilesFirst));
    }
}

fn by_version(a: &[u8], b: &[u8]) -> Ordering {
    // Among numbers, the longer is the greater.
    let [a, b] = [a, b].map(|name| {
        let pieces = name.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        pieces.map(|piece| (if piece[0].is_ascii_digit() { b'0' } else { piece[0] }, piece.len(), piece))
    });
    a.cmp(b)
}
