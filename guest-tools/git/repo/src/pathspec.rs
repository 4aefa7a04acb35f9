//! Pathspecs: the patterns that limit a command to some paths.

use std::rc::Rc;

use gix_glob::wildmatch;

use crate::{Attribute, BStr, BString, ByteSlice, Mode, Repo, Result, fatal, paths, process};

/// A list of patterns. The default, with none, matches everything.
#[derive(Clone, Default)]
pub struct Pathspec {
    patterns: Vec<Pattern>,
}

#[derive(Clone, Default)]
struct Pattern {
    /// Knows the attributes, if the magic asks for any. A pathspec borrows nothing, so this is opened afresh.
    repo: Option<Rc<Repo>>,
    original: BString,
    /// From the top of the work tree, with no slash at its end.
    path: BString,
    /// How much of `path` comes before its first wildcard.
    literal_length: usize,
    /// How much of `path` names the directory that the user is in, or one above it. Its case always counts.
    prefix_length: usize,
    directory_only: bool,
    magic: Magic,
}

#[derive(Clone, Default)]
struct Magic {
    attributes: Vec<(String, Attribute)>,
    top: bool,
    exclude: bool,
    literal: bool,
    glob: bool,
    ignore_case: bool,
}

impl Pathspec {
    /// Reads the user's `arguments`, which are relative to where the command was started.
    pub fn new(repo: &Repo, arguments: &[BString]) -> Result<Self> {
        Self::read(repo, arguments, repo.prefix.strip_suffix(b"/").unwrap_or_default())
    }

    /// Like [`Self::new`], but exclusions alone mean the rest of the whole work tree.
    pub fn from_anywhere(repo: &Repo, arguments: &[BString]) -> Result<Self> {
        Self::read(repo, arguments, b"")
    }

    /// If there are only exclusions, they are taken from the directory `implied`.
    fn read(repo: &Repo, arguments: &[BString], implied: &[u8]) -> Result<Self> {
        let patterns = arguments.iter().map(|argument| Pattern::parse(repo, argument));
        let mut patterns = patterns.collect::<Result<Vec<_>>>()?;
        if !patterns.is_empty() && patterns.iter().all(|pattern| pattern.magic.exclude) {
            patterns.push(Pattern::literal(implied));
        }
        Ok(Self { patterns })
    }

    /// Like [`Self::new`], but no arguments mean the directory where the command was started.
    pub fn or_current_directory(repo: &Repo, arguments: &[BString]) -> Result<Self> {
        match repo.prefix.strip_suffix(b"/") {
            Some(directory) if arguments.is_empty() => Ok(Self::literal(directory)),
            _ => Self::new(repo, arguments),
        }
    }

    /// Matches `path`, from the top of the work tree, and what is below it.
    pub fn literal(path: &[u8]) -> Self {
        Self { patterns: vec![Pattern::literal(path)] }
    }

    /// Whether there are no patterns.
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Whether the file `path` is matched.
    pub fn matches(&self, path: &[u8]) -> bool {
        self.matches_entry(path, Mode::FILE)
    }

    /// Whether `path` is matched. A pattern that ends with a slash matches a tree or submodule, but no file.
    pub fn matches_entry(&self, path: &[u8], mode: Mode) -> bool {
        let is_directory = matches!(mode, Mode::TREE | Mode::SUBMODULE);
        let any = |exclude| self.of_kind(exclude).any(|pattern| pattern.matches(path, is_directory));
        self.is_empty() || (any(false) && !any(true))
    }

    /// Whether anything below `directory` could be matched.
    pub fn may_match_within(&self, directory: &[u8]) -> bool {
        self.is_empty() || self.of_kind(false).any(|pattern| pattern.may_match_within(directory))
    }

    /// Whether a search of a commit enters the submodule at `path`. As in git, a pattern whose first wildcard comes
    /// after that path does not lead there.
    pub fn reaches_submodule(&self, path: &[u8]) -> bool {
        let reaches = |it: &Pattern| it.literal_length == it.path.len() || it.literal_length <= path.len();
        self.is_empty() || self.of_kind(false).any(reaches)
    }

    fn of_kind(&self, exclude: bool) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter().filter(move |pattern| pattern.magic.exclude == exclude)
    }

    /// Each of the user's patterns that includes paths, as a pathspec of its own, with the argument that it came from.
    pub fn parts(&self) -> impl Iterator<Item = (&BStr, Self)> {
        let given = self.of_kind(false).filter(|pattern| !pattern.original.is_empty());
        given.map(|pattern| (pattern.original.as_bstr(), Self { patterns: vec![pattern.clone()] }))
    }

    /// The text of the only pattern, from the top of the work tree.
    pub fn single_path(&self) -> Option<&BStr> {
        match self.patterns.as_slice() {
            [only] => Some(only.path.as_bstr()),
            _ => None,
        }
    }

    /// Whether any pattern has magic that makes it more than a path.
    pub fn has_magic(&self) -> bool {
        let has =
            |magic: &Magic| magic.exclude || magic.glob || magic.ignore_case || !magic.attributes.is_empty();
        self.patterns.iter().any(|pattern| has(&pattern.magic))
    }

    /// Whether any pattern has a wildcard.
    pub fn has_wildcards(&self) -> bool {
        self.patterns.iter().any(Pattern::has_wildcards)
    }

    /// The arguments that match none of `entries`.
    pub fn unmatched<'a>(&self, entries: impl IntoIterator<Item = (&'a BString, Mode)>) -> Vec<BString> {
        let mut left: Vec<_> = self.parts().collect();
        for (path, mode) in entries {
            if left.is_empty() {
                break;
            }
            left.retain(|(_, part)| !part.matches_entry(path, mode));
        }
        left.into_iter().map(|(original, _)| original.into()).collect()
    }
}

impl Pattern {
    fn literal(path: &[u8]) -> Self {
        Self { path: path.into(), literal_length: path.len(), ..Self::default() }
    }

    fn parse(repo: &Repo, argument: &BString) -> Result<Self> {
        if argument.is_empty() {
            return Err(fatal!(
                "empty string is not a valid pathspec. please use . instead if you meant to match all paths"
            ));
        }
        let (magic, text) = Magic::parse(argument)?;
        let path = if magic.top { paths::normalize(text) } else { repo.tracked_path(text) };
        let path = path.ok_or_else(|| {
            let top = repo.work_tree.as_ref().unwrap_or(&repo.git_dir).display();
            fatal!("{argument}: '{}' is outside repository at '{top}'", text.as_bstr())
        })?;
        // The name of the directory that the user is in is never a pattern.
        let given = if path.starts_with(&repo.prefix) { repo.prefix.len() } else { 0 };
        let wildcard = path[given..].find_byteset("*?[\\").filter(|_| !magic.literal);
        let literal_length = wildcard.map_or(path.len(), |at| given + at);
        let is_shared = |parent: &&[u8]| !magic.top && paths::below(&path, parent).is_some();
        let prefix_length = paths::parents(&repo.prefix).rfind(is_shared).map_or(0, <[u8]>::len);
        let reopen = || {
            let again = Repo::at(repo.layout(), repo.work_tree.clone())?;
            again.index().map(|_| Rc::new(again))
        };
        Ok(Self {
            repo: (!magic.attributes.is_empty()).then(reopen).transpose()?,
            original: argument.clone(),
            prefix_length,
            path,
            literal_length,
            directory_only: text.ends_with(b"/"),
            magic,
        })
    }

    fn has_wildcards(&self) -> bool {
        self.literal_length < self.path.len()
    }

    fn starts(&self, text: &[u8], start: &[u8]) -> bool {
        text.get(..start.len())
            .is_some_and(|head| head == start || (self.magic.ignore_case && head.eq_ignore_ascii_case(start)))
    }

    fn matches(&self, path: &[u8], is_directory: bool) -> bool {
        self.matches_name(path, is_directory)
            && self.repo.as_ref().is_none_or(|repo| {
                self.magic.attributes.iter().all(|(name, state)| repo.attribute(path, name) == *state)
            })
    }

    fn matches_name(&self, path: &[u8], is_directory: bool) -> bool {
        if self.path.is_empty() {
            return true;
        }
        if !path.starts_with(&self.path[..self.prefix_length]) {
            return false;
        }
        if self.starts(path, &self.path) {
            match path.get(self.path.len()) {
                None => return is_directory || !self.directory_only,
                Some(b'/') => return true,
                Some(_) => {}
            }
        }
        if !self.has_wildcards()
            || !self.starts(path, &self.path[..self.literal_length])
            || (self.directory_only && !is_directory)
        {
            return false;
        }
        let mut mode = wildmatch::Mode::empty();
        mode.set(wildmatch::Mode::NO_MATCH_SLASH_LITERAL, self.magic.glob);
        mode.set(wildmatch::Mode::IGNORE_CASE, self.magic.ignore_case);
        let start = self.path[..self.literal_length].rfind_byte(b'/').map_or(0, |slash| slash + 1);
        gix_glob::wildmatch(self.path[start..].as_bstr(), path[start..].as_bstr(), mode)
    }

    fn may_match_within(&self, directory: &[u8]) -> bool {
        let literal = &self.path[..self.literal_length];
        directory.is_empty()
            || (self.starts(literal, directory) && literal.get(directory.len()) == Some(&b'/'))
            || if self.has_wildcards() {
                self.starts(directory, literal)
            } else {
                self.matches_name(directory, true)
            }
    }
}

impl Magic {
    /// Splits `:(word,word)` or `:symbols` from the start of `argument`.
    fn parse(argument: &BString) -> Result<(Self, &[u8])> {
        let [literal, glob, no_glob, ignore_case] = ["LITERAL", "GLOB", "NOGLOB", "ICASE"]
            .map(|name| process::is_on(&format!("GIT_{name}_PATHSPECS")));
        if glob && no_glob {
            return Err(fatal!("global 'glob' and 'noglob' pathspec settings are incompatible"));
        }
        if literal && (glob || ignore_case) {
            return Err(fatal!(
                "global 'literal' pathspec setting is incompatible with all other global pathspec settings"
            ));
        }
        if literal {
            return Ok((Self { literal, ..Self::default() }, argument));
        }
        let (mut magic, text) = Self::split(argument)?;
        if magic.literal && magic.glob {
            return Err(fatal!("{argument}: 'literal' and 'glob' are incompatible"));
        }
        magic.glob |= glob && !magic.literal;
        magic.literal |= no_glob && !magic.glob;
        magic.ignore_case |= ignore_case;
        Ok((magic, text))
    }

    fn split(argument: &BString) -> Result<(Self, &[u8])> {
        let mut magic = Self::default();
        let Some(rest) = argument.strip_prefix(b":") else { return Ok((magic, argument)) };
        let Some(long) = rest.strip_prefix(b"(") else {
            let (symbols, text) = rest.split_at(rest.find_not_byteset("/!^").unwrap_or(rest.len()));
            magic.top = symbols.contains(&b'/');
            magic.exclude = symbols.find_byteset("!^").is_some();
            return Ok((magic, text.strip_prefix(b":").unwrap_or(text)));
        };
        let (mut words, mut start, mut at) = (Vec::new(), 0, 0);
        let text = loop {
            match long.get(at) {
                None => return Err(fatal!("Missing ')' at the end of pathspec magic in '{argument}'")),
                Some(b'\\') if at + 2 < long.len() => at += 1,
                Some(&end @ (b',' | b')')) => {
                    words.push(&long[start..at]);
                    start = at + 1;
                    if end == b')' {
                        break &long[start..];
                    }
                }
                Some(_) => {}
            }
            at += 1;
        };
        for word in words {
            match word {
                b"" => {}
                b"top" => magic.top = true,
                b"exclude" => magic.exclude = true,
                b"literal" => magic.literal = true,
                b"glob" => magic.glob = true,
                b"icase" => magic.ignore_case = true,
                _ if word.starts_with(b"attr:") => {
                    if !magic.attributes.is_empty() {
                        return Err(fatal!("Only one 'attr:' specification is allowed."));
                    }
                    let wanted = word["attr:".len()..].split_str(" ").filter(|word| !word.is_empty());
                    magic.attributes = wanted.map(wanted_attribute).collect::<Result<_>>()?;
                    if magic.attributes.is_empty() {
                        return Err(fatal!("attr spec must not be empty"));
                    }
                }
                _ => return Err(fatal!("Invalid pathspec magic '{}' in '{argument}'", word.as_bstr())),
            }
        }
        Ok((magic, text))
    }
}

/// Reads `name`, `-name`, `!name` or `name=value`.
fn wanted_attribute(word: &[u8]) -> Result<(String, Attribute)> {
    let (name, state) = match (word, word.split_once_str("=")) {
        ([b'-', name @ ..], _) => (name, Attribute::Unset),
        ([b'!', name @ ..], _) => (name, Attribute::Unspecified),
        (_, None) => (word, Attribute::Set),
        (_, Some((name, escaped))) => {
            let (mut value, mut bytes) = (BString::default(), escaped.iter());
            while let Some(byte) = bytes.next() {
                let byte = if *byte == b'\\' { bytes.next() } else { Some(byte) };
                let &byte = byte.ok_or_else(|| {
                    fatal!("Escape character '\\' not allowed as last character in attr value")
                })?;
                if !byte.is_ascii_alphanumeric() && !b",-_".contains(&byte) {
                    return Err(fatal!("cannot use '{}' for value matching", char::from(byte)));
                }
                value.push(byte);
            }
            (name, Attribute::Value(value))
        }
    };
    if name.is_empty() || !name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(byte)) {
        return Err(fatal!("invalid attribute name {}", name.as_bstr()));
    }
    Ok((name.to_str_lossy().into(), state))
}
