//! Pathname expansion.

use shell_pattern::{Pattern, has_wildcards, unescape};
use wentle_sys::fs::{self, DirEntry, FileType};

use crate::variables::Variables;
use crate::{Opt, Options, Text, names};

/// The sorted paths that match the text of a pattern.
pub fn expand(pattern: &[u8], options: &Options, variables: &Variables) -> Vec<Text> {
    let (extglob, nocase) = (options.has(Opt::Extglob), options.has(Opt::Nocaseglob));
    let walk = Walk { options, syntax: shell_pattern::Options { extglob, nocase, utf8: variables.utf8 } };
    let mut paths = walk.matches(pattern);
    if let Some(ignored) = variables.text(names::GLOBIGNORE).filter(|ignored| !ignored.is_empty()) {
        let ignored = pattern_list(&ignored, walk.syntax);
        paths.retain(|path| {
            let is_dots = matches!(path.rsplit(|&byte| byte == b'/').next(), Some(b"." | b".."));
            !is_dots && !ignored.iter().any(|pattern| pattern.matches_path(path))
        });
    }
    paths.sort_unstable();
    paths.into_iter().map(Text::from).collect()
}

/// The patterns of a list that colons separate.
pub fn pattern_list(list: &[u8], options: shell_pattern::Options) -> Vec<Pattern> {
    split(list, b':').iter().map(|text| Pattern::new(text, options)).collect()
}

/// Splits a pattern's text at each `separator` outside groups, and for `:` outside brackets.
fn split(pattern: &[u8], separator: u8) -> Vec<&[u8]> {
    let (mut pieces, mut start, mut at, mut open) = (Vec::new(), 0, 0, 0);
    while let Some(&byte) = pattern.get(at) {
        let rest = &pattern[at + 1..];
        match byte {
            b'\\' if separator == b'/' && rest.starts_with(b"/") && open == 0 => {
                pieces.push(&pattern[start..at]);
                at += 1;
                start = at + 1;
            }
            b'\\' => at += 1,
            b'(' if at > 0 && b"?*+@!".contains(&pattern[at - 1]) && rest.contains(&b')') => open += 1,
            b'[' if separator == b':' && rest.contains(&b']') => open += 1,
            b')' if open > 0 => open -= 1,
            b']' if open > 0 && separator == b':' => open -= 1,
            _ if byte == separator && open == 0 => {
                pieces.push(&pattern[std::mem::replace(&mut start, at + 1)..at])
            }
            _ => {}
        }
        at += 1;
    }
    pieces.push(&pattern[start..]);
    pieces
}

struct Walk<'a> {
    options: &'a Options,
    syntax: shell_pattern::Options,
}

impl Walk<'_> {
    /// Extends a set of paths by one component at a time. Until the last, each is empty or ends in a slash.
    fn matches(&self, pattern: &[u8]) -> Vec<Vec<u8>> {
        let globstar = self.options.has(Opt::Globstar);
        let mut components = split(pattern, b'/');
        components.dedup_by(|next, previous| globstar && *next == b"**" && *previous == b"**");
        let (mut paths, mut is_verified, mut was_wild) = (vec![Vec::new()], true, false);
        for (index, &component) in components.iter().enumerate() {
            let is_last = index + 1 == components.len();
            let is_wild = has_wildcards(component, self.syntax.extglob);
            if globstar && component == b"**" {
                let follows_links = components[index + 1..] == [b""] || index > 0;
                let descend = |path| self.descend(path, is_last, follows_links, was_wild);
                paths = paths.into_iter().flat_map(descend).collect();
            } else if is_wild {
                let pattern = Pattern::new(component, self.syntax);
                paths = paths.iter().flat_map(|path| self.children(path, &pattern, is_last)).collect();
            } else if !(component.is_empty() && was_wild && !is_last) {
                let name = [&unescape(component)[..], if is_last { b"" } else { b"/" }].concat();
                paths.iter_mut().for_each(|path| path.extend_from_slice(&name));
            }
            is_verified = is_wild;
            was_wild |= is_wild;
        }
        paths.retain(|path| !path.is_empty() && (is_verified || fs::lstat(path).is_ok()));
        paths
    }

    fn children(&self, directory: &[u8], pattern: &Pattern, is_last: bool) -> Vec<Vec<u8>> {
        let Some(mut entries) = entries(directory) else { return Vec::new() };
        if !self.options.has(Opt::Globskipdots) {
            let dots = [&b"."[..], b".."].into_iter().filter(|name| pattern.matches_file_name(name));
            entries.extend(dots.map(|name| DirEntry { name: name.to_vec(), file_type: FileType::Directory }));
        }
        let dotglob = self.options.has(Opt::Dotglob);
        entries.retain(|entry| {
            (is_last || matches!(entry.file_type, FileType::Directory | FileType::Symlink))
                && if dotglob { pattern.matches(&entry.name) } else { pattern.matches_file_name(&entry.name) }
        });
        entries
            .iter()
            .map(|entry| [directory, &entry.name, if is_last { b"" } else { b"/" }].concat())
            .collect()
    }

    /// `**`: `root` and the directories below it, or as the last component all files. Links are never entered.
    fn descend(
        &self,
        root: Vec<u8>,
        is_last: bool,
        includes_links: bool,
        after_wildcard: bool,
    ) -> Vec<Vec<u8>> {
        if entries(&root).is_none() {
            return Vec::new();
        }
        let shown = root.strip_suffix(b"/").filter(|_| is_last && after_wildcard).unwrap_or(&root);
        let (mut found, mut pending) = (vec![shown.to_vec()], vec![root]);
        while let Some(directory) = pending.pop() {
            for DirEntry { name, file_type } in entries(&directory).unwrap_or_default() {
                if name.starts_with(b".") && !self.options.has(Opt::Dotglob) {
                    continue;
                }
                let path = [&directory[..], &name, b"/"].concat();
                if is_last {
                    found.push(path[..path.len() - 1].to_vec());
                } else if file_type == FileType::Directory || file_type == FileType::Symlink && includes_links
                {
                    found.push(path.clone());
                }
                if file_type == FileType::Directory {
                    pending.push(path);
                }
            }
        }
        found
    }
}

fn entries(directory: &[u8]) -> Option<Vec<DirEntry>> {
    fs::read_dir(if directory.is_empty() { b"." } else { directory }).ok()
}
