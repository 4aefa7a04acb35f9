//! The structure of Perl-compatible patterns: groups, repetitions and flags.

use super::{Cursor, MAX_DEPTH, Summary};
use crate::set::Set;
use crate::text::Look;
use crate::tree::{Node, UNBOUNDED};
use crate::{Error, Options};

const OPEN_GROUP: Error = Error("missing closing parenthesis");
const BAD_GROUP: Error = Error("unrecognized character after (? or (?-");
pub(super) const NO_SUCH_GROUP: Error = Error("reference to non-existent subpattern");

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub ignore_case: bool,
    multi_line: bool,
    dot_all: bool,
    spaced: bool,
    ungreedy: bool,
    /// `\w` and its kin go beyond ASCII.
    pub unicode: bool,
}

pub(super) struct Parser<'a> {
    pub cursor: Cursor<'a>,
    pub flags: Flags,
    pub summary: &'a mut Summary,
    /// How many groups earlier patterns have.
    pub first_group: u32,
    highest_reference: u32,
    /// Between `\Q` and `\E`.
    quoting: bool,
}

pub(super) fn parse(mut cursor: Cursor<'_>, options: Options, summary: &mut Summary) -> Result<Node, Error> {
    let (ignore_case, multi_line) = (options.ignore_case, options.multi_line.is_some());
    let mut flags = Flags { ignore_case, multi_line, ..Flags::default() };
    while let Some(setting) = ["(*UTF)", "(*UTF8)", "(*UCP)"].into_iter().find(|setting| cursor.eat(setting))
    {
        flags.unicode |= setting == "(*UCP)";
    }
    let first_group = summary.groups;
    let mut parser = Parser { cursor, flags, summary, first_group, highest_reference: 0, quoting: false };
    let node = Node::alternate(parser.branches(0, false)?);
    if !parser.cursor.rest.is_empty() {
        return Err(Error("unmatched closing parenthesis"));
    }
    if parser.highest_reference > parser.summary.groups { Err(NO_SUCH_GROUP) } else { Ok(node) }
}

impl Parser<'_> {
    /// With `renumber`, as in `(?|...)`, each branch's groups start from the same number.
    fn branches(&mut self, depth: u32, renumber: bool) -> Result<Vec<Node>, Error> {
        let (before, mut most) = (self.summary.groups, 0);
        let mut branches = vec![self.branch(depth)?];
        while self.cursor.eat("|") {
            if renumber {
                most = most.max(std::mem::replace(&mut self.summary.groups, before));
            }
            branches.push(self.branch(depth)?);
        }
        self.summary.groups = self.summary.groups.max(most);
        Ok(branches)
    }

    /// Skips comments and spacing, and notices `\Q` and `\E`.
    fn skip_trivia(&mut self) -> Result<(), Error> {
        loop {
            if self.cursor.eat("\\E") {
                self.quoting = false;
            } else if self.quoting {
                return Ok(());
            } else if self.cursor.eat("\\Q") {
                self.quoting = true;
            } else if self.cursor.eat("(?#") {
                self.cursor.until(")").ok_or(Error("missing ) after (?# comment"))?;
            } else if self.flags.spaced && self.cursor.peek().is_some_and(|byte| byte.is_ascii_whitespace()) {
                self.cursor.next();
            } else if self.flags.spaced && self.cursor.eat("#") {
                while self.cursor.next().is_some_and(|c| c != b'\n'.into()) {}
            } else {
                return Ok(());
            }
        }
    }

    fn branch(&mut self, depth: u32) -> Result<Node, Error> {
        let mut nodes = Vec::new();
        self.skip_trivia()?;
        while self.cursor.peek().is_some_and(|byte| self.quoting || !b"|)".contains(&byte)) {
            if self.repetition()?.is_some() {
                return Err(Error("quantifier does not follow a repeatable item"));
            }
            let mut node = self.atom(depth)?;
            self.skip_trivia()?;
            if let Some((min, max)) = self.repetition()? {
                let possessive = self.cursor.eat("+");
                let greedy = possessive || self.cursor.eat("?") == self.flags.ungreedy;
                node = Node::Repeat { node: Box::new(node), min, max, greedy };
                if possessive {
                    node = Node::Atomic(Box::new(node));
                }
                self.skip_trivia()?;
            }
            nodes.push(node);
        }
        Ok(Node::concat(nodes))
    }

    fn repetition(&mut self) -> Result<Option<(u32, u32)>, Error> {
        let mut cursor = self.cursor;
        let bounds = match cursor.next().and_then(|c| u8::try_from(c).ok()).filter(|_| !self.quoting) {
            Some(b'*') => Some((0, UNBOUNDED)),
            Some(b'+') => Some((1, UNBOUNDED)),
            Some(b'?') => Some((0, 1)),
            Some(b'{') => cursor.decimal().and_then(|min| {
                let max = if cursor.eat(",") { cursor.decimal().unwrap_or(UNBOUNDED) } else { min };
                cursor.eat("}").then_some((min, max))
            }),
            _ => None,
        };
        match bounds {
            Some((min, max)) if min > 65535 || (max > 65535 && max != UNBOUNDED) => {
                return Err(Error("number too big in {} quantifier"));
            }
            Some((min, max)) if min > max => return Err(Error("numbers out of order in {} quantifier")),
            Some(_) => self.cursor = cursor,
            None => {}
        }
        Ok(bounds)
    }

    fn atom(&mut self, depth: u32) -> Result<Node, Error> {
        let flags = self.flags;
        let c = self.cursor.next().unwrap_or_default();
        Ok(match u8::try_from(c).ok().filter(|_| !self.quoting) {
            Some(b'(') => self.group(depth + 1)?,
            Some(b'[') => self.bracket()?,
            Some(b'\\') => self.escape()?,
            Some(b'.') => {
                Node::set(Set::of_ascii(u128::from(!flags.dot_all) << b'\n').negated(self.cursor.utf8))
            }
            Some(b'^') => Node::Look(if flags.multi_line { Look::LineStart } else { Look::TextStart }),
            Some(b'$') => Node::Look(if flags.multi_line { Look::LineEnd } else { Look::TextEnd }),
            _ => Node::literal(c, flags.ignore_case),
        })
    }

    fn group(&mut self, depth: u32) -> Result<Node, Error> {
        if depth > MAX_DEPTH {
            return Err(Error("parentheses are too deeply nested"));
        }
        if self.cursor.eat("*F)") || self.cursor.eat("*FAIL)") {
            return Ok(Node::Set(Box::default()));
        }
        if self.cursor.eat("*SKIP)") {
            return Ok(Node::Skip);
        }
        if self.cursor.sees("*") {
            return Err(Error("(*VERB) not recognized or malformed"));
        }
        if !self.cursor.eat("?") {
            return self.capture(depth);
        }
        let arounds = [("=", false, false), ("!", false, true), ("<=", true, false), ("<!", true, true)];
        if let Some(&(_, behind, negated)) = arounds.iter().find(|(opener, ..)| self.cursor.eat(opener)) {
            let node = Box::new(Node::alternate(self.body(depth, false)?));
            if behind && node.width().1 > 65535 {
                return Err(Error("lookbehind assertion is not fixed length"));
            }
            return Ok(Node::Around { behind, negated, node });
        }
        let named = [("<", ">"), ("P<", ">"), ("'", "'")];
        if let Some((_, close)) = named.iter().find(|(open, _)| self.cursor.eat(open)) {
            let name = self
                .cursor
                .until(close)
                .ok_or(Error("syntax error in subpattern name (missing terminator?)"))?;
            self.summary.names.push((name.to_vec(), self.summary.groups + 1));
            return self.capture(depth);
        }
        let ahead = self.cursor.rest;
        Ok(match ahead {
            _ if self.cursor.eat(">") => Node::Atomic(Box::new(Node::alternate(self.body(depth, false)?))),
            _ if self.cursor.eat("|") => Node::alternate(self.body(depth, true)?),
            _ if self.cursor.eat("(") => self.conditional(depth)?,
            _ if self.cursor.eat("R)") => Node::Call(0),
            _ if self.cursor.eat("P=") => {
                Node::Backref { group: self.reference(")")?, fold: self.flags.ignore_case }
            }
            _ if self.cursor.eat("P>") || self.cursor.eat("&") => Node::Call(self.reference(")")?),
            [b'0'..=b'9', ..] | [b'+' | b'-', b'0'..=b'9', ..] => Node::Call(self.reference(")")?),
            _ => self.flag_group(depth)?,
        })
    }

    /// The branches up to a closing parenthesis, where changes to the flags end.
    fn body(&mut self, depth: u32, renumber: bool) -> Result<Vec<Node>, Error> {
        let flags = self.flags;
        let branches = self.branches(depth, renumber)?;
        self.flags = flags;
        if self.cursor.eat(")") { Ok(branches) } else { Err(OPEN_GROUP) }
    }

    fn capture(&mut self, depth: u32) -> Result<Node, Error> {
        self.summary.groups += 1;
        let index = self.summary.groups;
        Ok(Node::Group(index, Box::new(Node::alternate(self.body(depth, false)?))))
    }

    /// `(?flags)` or `(?flags:...)`.
    fn flag_group(&mut self, depth: u32) -> Result<Node, Error> {
        let (outer, mut on) = (self.flags, true);
        loop {
            match char::from_u32(self.cursor.next().ok_or(OPEN_GROUP)?) {
                Some('i') => self.flags.ignore_case = on,
                Some('m') => self.flags.multi_line = on,
                Some('s') => self.flags.dot_all = on,
                Some('x') => self.flags.spaced = on,
                Some('U') => self.flags.ungreedy = on,
                Some('-') if on => on = false,
                Some(')') => return Ok(Node::Concat(Vec::new())),
                Some(':') => break,
                _ => return Err(BAD_GROUP),
            }
        }
        let branches = self.body(depth, false)?;
        self.flags = outer;
        Ok(Node::alternate(branches))
    }

    /// `(?(condition)yes|no)`, as a choice between the condition and its opposite.
    fn conditional(&mut self, depth: u32) -> Result<Node, Error> {
        let condition = match self.cursor.peek() {
            Some(b'?') => self.group(depth + 1)?,
            _ if self.cursor.eat("DEFINE)") => Node::Set(Box::default()),
            _ if self.cursor.eat("<") => Node::IsSet(self.reference(">)")?),
            _ => Node::IsSet(self.reference(")")?),
        };
        let opposite = Node::Around { behind: false, negated: true, node: Box::new(condition.clone()) };
        let mut branches = self.body(depth, false)?.into_iter();
        let choices = [condition, opposite]
            .map(|test| Node::Concat([test].into_iter().chain(branches.next()).collect()));
        match branches.next() {
            Some(_) => Err(Error("conditional subpattern contains more than two branches")),
            None => Ok(Node::Alternate(choices.into())),
        }
    }

    /// Reads a group's name or number, and then `close`.
    pub(super) fn reference(&mut self, close: &str) -> Result<u32, Error> {
        if let Some(group) = self.numbered_reference() {
            return if self.cursor.eat(close) { group } else { Err(NO_SUCH_GROUP) };
        }
        let name = self.cursor.until(close).ok_or(NO_SUCH_GROUP)?;
        self.summary
            .names
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, group)| *group)
            .ok_or(NO_SUCH_GROUP)
    }

    /// Reads a group's absolute or relative number, if one follows.
    pub(super) fn numbered_reference(&mut self) -> Option<Result<u32, Error>> {
        let (back, ahead) = (self.cursor.eat("-"), self.cursor.eat("+"));
        let (number, opened) = (self.cursor.decimal()?, self.summary.groups);
        let group = match number {
            _ if back => (opened + 1).checked_sub(number).filter(|group| *group > self.first_group),
            _ if ahead => opened.checked_add(number),
            0 => Some(0),
            _ => self.first_group.checked_add(number),
        };
        self.highest_reference = self.highest_reference.max(group.unwrap_or(0));
        Some(group.ok_or(NO_SUCH_GROUP))
    }
}
