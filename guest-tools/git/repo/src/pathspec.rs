//! Pathspecs: the patterns that limit a command to some paths.

use gix_glob::wildmatch;

use crate::{BStr, BString, ByteSlice, Error, Mode, Repo, Result, fatal, paths, process};

/// A list of patterns. The default, with none, matches everything.
#[derive(Clone, Debug, Default)]
pub struct Pathspec {
    patterns: Vec<Pattern>,
}

#[derive(Clone, Debug, Default)]
struct Pattern {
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

#[derive(Clone, Copy, Debug, Default)]
struct Magic {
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
        Ok(Self {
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
                self.matches(directory, true)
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
        let (words, text) = long
            .split_once_str(")")
            .ok_or_else(|| fatal!("Missing ')' at the end of pathspec magic in '{argument}'"))?;
        for word in words.split_str(",") {
            match word {
                b"" => {}
                b"top" => magic.top = true,
                b"exclude" => magic.exclude = true,
                b"literal" => magic.literal = true,
                b"glob" => magic.glob = true,
                b"icase" => magic.ignore_case = true,
                _ if word.starts_with(b"attr:") => {
                    return Err(Error::unsupported("the pathspec magic 'attr'"));
                }
                _ => return Err(fatal!("Invalid pathspec magic '{}' in '{argument}'", word.as_bstr())),
            }
        }
        Ok((magic, text))
    }
}
