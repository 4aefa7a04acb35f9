//! Refspecs, which say what a reference of one repository is called in the other.

use git_repo::refs::{self, RULES};
use git_repo::{BString, ByteSlice, ObjectId, Result, fatal};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Fetch,
    Push,
}

#[derive(Clone, Default)]
pub struct Refspec {
    pub is_forced: bool,
    /// Whether it leaves its sources out.
    pub is_negative: bool,
    pub source: BString,
    pub destination: Option<BString>,
}

impl Refspec {
    pub fn new(source: impl Into<BString>, destination: impl Into<BString>) -> Self {
        Self { source: source.into(), destination: Some(destination.into()), ..Self::default() }
    }

    pub fn all_tags() -> Self {
        Self::new("refs/tags/*", "refs/tags/*")
    }

    pub fn parse(text: &[u8], direction: Direction) -> Result<Self> {
        let (is_forced, is_negative) = (text.starts_with(b"+"), text.starts_with(b"^"));
        let body = &text[usize::from(is_forced || is_negative)..];
        let (source, destination) = body.rsplit_once_str(":").unzip();
        let source = source.unwrap_or(body);
        let source = if source == b"@" { b"HEAD" } else { source };
        let is_name = |name: &[u8]| refs::is_valid_name(&name.replacen("*", "x", 1));
        let is_pattern = source.contains(&b'*');
        let is_valid = match (destination, direction) {
            (None, _) if is_negative => is_name(source) && ObjectId::from_hex(source).is_err(),
            (Some(name), _) if is_negative || name.contains(&b'*') != is_pattern => false,
            (None | Some(b""), Direction::Fetch) => !is_pattern && (source.is_empty() || is_name(source)),
            (Some(name), Direction::Fetch) => is_name(name) && (source.is_empty() || is_name(source)),
            (None, Direction::Push) => is_name(source),
            (Some(b""), Direction::Push) => source.is_empty(),
            (Some(name), Direction::Push) => is_name(name) && (!is_pattern || is_name(source)),
        };
        let destination = destination.filter(|name| !name.is_empty()).map(BString::from);
        let spec = Self { is_forced, is_negative, source: source.into(), destination };
        if is_valid { Ok(spec) } else { Err(fatal!("invalid refspec '{}'", text.as_bstr())) }
    }

    pub fn is_pattern(&self) -> bool {
        self.source.contains(&b'*')
    }

    /// Whether it is `:`, which pushes the branches that both sides have.
    pub fn is_matching(&self) -> bool {
        self.source.is_empty() && self.destination.is_none()
    }

    /// What it calls the source with the full name `name`.
    pub fn map(&self, name: &[u8]) -> Option<BString> {
        let destination = self.destination.as_ref().or(self.is_pattern().then_some(&self.source));
        refs::translate(name, &self.source, destination.filter(|_| !self.is_negative)?)
    }

    /// The source that it calls `name`.
    pub fn unmap(&self, name: &[u8]) -> Option<BString> {
        Self {
            is_negative: self.is_negative,
            ..Self::new(self.destination.as_ref().unwrap_or(&self.source).clone(), self.source.clone())
        }
        .map(name)
    }

    /// How the names of its sources may start.
    pub fn prefixes(&self) -> Vec<BString> {
        match self.source.split_once_str("*") {
            _ if self.is_negative => Vec::new(),
            Some((start, _)) => vec![start.into()],
            None => meanings(&self.source).collect(),
        }
    }
}

/// The full names that `short` may stand for, best first.
pub fn meanings(short: &[u8]) -> impl Iterator<Item = BString> {
    let short = if short.is_empty() { b"HEAD" } else { short };
    RULES.iter().map(move |(before, after)| [before.as_bytes(), short, after.as_bytes()].concat().into())
}

/// Whether one of `specs` leaves out the source `name`.
pub fn excludes(specs: &[Refspec], name: &[u8]) -> bool {
    specs.iter().any(|spec| spec.is_negative && refs::translate(name, &spec.source, b"").is_some())
}

/// What the first of `specs` that takes the source `name` calls it, and that spec.
pub fn map<'a>(specs: &'a [Refspec], name: &[u8]) -> Option<(BString, &'a Refspec)> {
    specs.iter().find_map(|spec| Some((spec.map(name)?, spec))).filter(|_| !excludes(specs, name))
}
