//! The POSIX dialects, with GNU's extensions and its treatment of what POSIX leaves open.

use super::{Cursor, MAX_DEPTH, Summary};
use crate::set::{Class, Set};
use crate::text::{self, Char, Look};
use crate::tree::{Node, UNBOUNDED};
use crate::{Error, Options, Syntax, Warning};

const MAX_COUNT: u32 = 32767;

const NOTHING_TO_REPEAT: Error = Error("Invalid preceding regular expression");
const BAD_INTERVAL: Error = Error("Invalid content of \\{\\}");
const BAD_RANGE: Error = Error("Invalid range end");
const OPEN_BRACKET: Error = Error("Unmatched [, [^, [:, [., or [=");

/// How a dialect spells its operators.
struct Spelling {
    open: &'static str,
    close: &'static str,
    or: &'static str,
    plus: &'static str,
    question: &'static str,
    braces: Option<(&'static str, &'static str)>,
}

const BASIC: Spelling = Spelling {
    open: "\\(",
    close: "\\)",
    or: "\\|",
    plus: "\\+",
    question: "\\?",
    braces: Some(("\\{", "\\}")),
};
const EXTENDED: Spelling =
    Spelling { open: "(", close: ")", or: "|", plus: "+", question: "?", braces: Some(("{", "}")) };
const EMACS: Spelling = Spelling { plus: "+", question: "?", braces: None, ..BASIC };

struct Parser<'a> {
    cursor: Cursor<'a>,
    options: Options,
    spelling: &'static Spelling,
    extended: bool,
    tolerant: bool,
    summary: &'a mut Summary,
    /// How many groups earlier patterns have.
    first_group: u32,
    /// A bit for each of the first nine groups that a back-reference may name here.
    closed_groups: u32,
}

pub(super) fn parse(cursor: Cursor<'_>, options: Options, summary: &mut Summary) -> Result<Node, Error> {
    let (spelling, extended) = match options.syntax {
        Syntax::Basic => (&BASIC, false),
        Syntax::Emacs => (&EMACS, false),
        _ => (&EXTENDED, true),
    };
    let (tolerant, first_group) = (options.tolerant || options.syntax == Syntax::Awk, summary.groups);
    Parser { cursor, options, spelling, extended, tolerant, summary, first_group, closed_groups: 0 }
        .alternation(0)
}

impl Parser<'_> {
    fn alternation(&mut self, depth: u32) -> Result<Node, Error> {
        let closed_before = self.closed_groups;
        let mut branches = vec![self.branch(depth)?];
        while self.cursor.eat(self.spelling.or) {
            let closed_elsewhere = std::mem::replace(&mut self.closed_groups, closed_before);
            branches.push(self.branch(depth)?);
            self.closed_groups |= closed_elsewhere;
        }
        Ok(Node::alternate(branches))
    }

    fn at_branch_end(&self, depth: u32) -> bool {
        let closes = depth > 0 && self.cursor.sees(self.spelling.close);
        closes || self.cursor.rest.is_empty() || self.cursor.sees(self.spelling.or)
    }

    fn branch(&mut self, depth: u32) -> Result<Node, Error> {
        let mut nodes = Vec::new();
        while !self.at_branch_end(depth) {
            if self.skip_stray_operator()? {
                continue;
            }
            let mut node = self.atom(nodes.is_empty(), depth)?;
            let mut repeats = 0;
            while !matches!(node, Node::Look(_)) {
                let doubled = repeats > 0 && (self.cursor.sees("*") || self.cursor.sees("\\{"));
                if doubled && self.options.syntax == Syntax::Basic && !self.tolerant {
                    return Err(NOTHING_TO_REPEAT);
                }
                let Some((min, max)) = self.repetition()? else { break };
                repeats += 1;
                if repeats > 8 {
                    return Err(Error::TOO_BIG);
                }
                node = Node::Repeat { node: Box::new(node), min, max, greedy: true };
            }
            nodes.push(node);
        }
        Ok(Node::concat(nodes))
    }

    /// Deals with a repetition operator that follows nothing. Where it is a literal, it is left unread.
    fn skip_stray_operator(&mut self) -> Result<bool, Error> {
        let operator = match self.cursor.peek() {
            Some(b'\\') if self.options.syntax == Syntax::Basic && self.cursor.sees("\\{") => "{...}",
            _ if !self.extended => return Ok(false),
            Some(b'*') => "*",
            Some(b'+') => "+",
            Some(b'?') => "?",
            Some(b'{') => "{...}",
            _ => return Ok(false),
        };
        if !self.tolerant {
            return Err(NOTHING_TO_REPEAT);
        }
        let skipped = self.options.syntax == Syntax::Extended && self.repetition()?.is_some();
        self.summary.warnings.extend(skipped.then_some(Warning::RepeatAtStart(operator)));
        Ok(skipped)
    }

    fn repetition(&mut self) -> Result<Option<(u32, u32)>, Error> {
        let operators =
            [("*", 0, UNBOUNDED), (self.spelling.plus, 1, UNBOUNDED), (self.spelling.question, 0, 1)];
        if let Some(&(_, min, max)) = operators.iter().find(|(operator, ..)| self.cursor.eat(operator)) {
            return Ok(Some((min, max)));
        }
        let mut cursor = self.cursor;
        let Some((_, close)) = self.spelling.braces.filter(|(open, _)| cursor.eat(open)) else {
            return Ok(None);
        };
        let min = cursor.decimal();
        let max = if cursor.eat(",") { cursor.decimal().or(Some(UNBOUNDED)) } else { min };
        if !cursor.eat(close) {
            return match cursor.until(close) {
                _ if self.extended && self.tolerant => Ok(None),
                Some(_) => Err(BAD_INTERVAL),
                None => Err(Error("Unmatched \\{")),
            };
        }
        match (min.unwrap_or(0), max) {
            (_, None) if self.options.syntax == Syntax::Awk => Ok(None),
            (min, Some(max)) if min <= max => {
                if min > MAX_COUNT || (max > MAX_COUNT && max != UNBOUNDED) {
                    return Err(Error::TOO_BIG);
                }
                self.cursor = cursor;
                Ok(Some((min, max)))
            }
            _ => Err(BAD_INTERVAL),
        }
    }

    fn atom(&mut self, first: bool, depth: u32) -> Result<Node, Error> {
        if self.cursor.eat(self.spelling.open) {
            return self.group(depth + 1);
        }
        if self.cursor.sees(self.spelling.close) && !(self.extended && self.tolerant) {
            return Err(Error("Unmatched ) or \\)"));
        }
        let multi_line = self.options.multi_line.is_some();
        let c = self.cursor.next().unwrap_or_default();
        Ok(match u8::try_from(c) {
            Ok(b'.') => self.complement(Set::default()),
            Ok(b'[') => self.bracket()?,
            Ok(b'\\') => self.escape()?,
            Ok(b'^') if self.extended || first => {
                Node::Look(if multi_line { Look::LineStart } else { Look::TextStart })
            }
            Ok(b'$') if self.extended || self.at_branch_end(depth) => {
                Node::Look(if multi_line { Look::LineEnd } else { Look::TextEnd })
            }
            _ => Node::literal(c, self.options.ignore_case),
        })
    }

    fn group(&mut self, depth: u32) -> Result<Node, Error> {
        if depth > MAX_DEPTH {
            return Err(Error::TOO_BIG);
        }
        self.summary.groups += 1;
        let index = self.summary.groups;
        let node = self.alternation(depth)?;
        if !self.cursor.eat(self.spelling.close) {
            return Err(Error("Unmatched ( or \\("));
        }
        self.closed_groups |= 1 << (index - self.first_group).min(10);
        Ok(Node::Group(index, Box::new(node)))
    }

    fn complement(&self, mut set: Set) -> Node {
        set.add_ascii(self.options.multi_line.map_or(0, |newline| 1 << newline));
        Node::set(set.negated(self.options.utf8))
    }

    fn escape(&mut self) -> Result<Node, Error> {
        let (awk, fold) = (self.options.syntax == Syntax::Awk, self.options.ignore_case);
        if awk && let Some(c) = self.string_escape() {
            return Ok(Node::literal(c, fold));
        }
        let c = self.cursor.next().ok_or(Error("Trailing backslash"))?;
        let outside = |class| Node::set(Set::of_class(class).negated(self.options.utf8));
        Ok(match u8::try_from(c) {
            Ok(digit @ b'1'..=b'9') if !awk => {
                let number = u32::from(digit - b'0');
                if self.closed_groups & 1 << number == 0 {
                    return Err(Error("Invalid back reference"));
                }
                Node::Backref { group: self.first_group + number, fold }
            }
            Ok(b'w') => Node::set(Set::of_class(Class::Word)),
            Ok(b'W') => outside(Class::Word),
            Ok(b's') => Node::set(Set::of_class(Class::Space)),
            Ok(b'S') => outside(Class::Space),
            Ok(b'b') => Node::Look(Look::Boundary),
            Ok(b'y') if awk => Node::Look(Look::Boundary),
            Ok(b'B') => Node::Look(Look::NotBoundary),
            Ok(b'<') => Node::Look(Look::WordStart),
            Ok(b'>') => Node::Look(Look::WordEnd),
            Ok(b'`') => Node::Look(Look::TextStart),
            Ok(b'\'') => Node::Look(Look::TextEnd),
            _ => Node::literal(c, fold),
        })
    }

    /// Reads what follows a backslash, if awk's strings give it a meaning.
    fn string_escape(&mut self) -> Option<Char> {
        let letter = self.cursor.peek()?;
        if let Some(index) = b"abtnvfr".iter().position(|&known| known == letter) {
            self.cursor.next();
            return Some(7 + index as Char);
        }
        // Several escaped bytes may spell one character.
        let mut ahead = self.cursor;
        let mut spelled = Vec::new();
        while spelled.len() < 4 && (spelled.is_empty() || ahead.eat("\\")) {
            let Some(value) = (if ahead.eat("x") { ahead.number(16, 2) } else { ahead.number(8, 3) }) else {
                break;
            };
            spelled.push((value as u8, ahead));
        }
        spelled.first()?;
        let bytes: Vec<u8> = spelled.iter().map(|(byte, _)| *byte).collect();
        let (c, len) = text::decode(&bytes, self.options.utf8);
        self.cursor = spelled[len - 1].1;
        Some(c)
    }

    fn bracket(&mut self) -> Result<Node, Error> {
        let negated = self.cursor.eat("^");
        let contents = self.cursor.rest;
        if contents.is_empty() {
            return Err(Error("Invalid regular expression"));
        }
        let mut set = Set::default();
        while self.cursor.rest.len() == contents.len() || !self.cursor.eat("]") {
            self.bracket_item(&mut set)?;
        }
        if let [b':', name @ .., b':', b']'] = &contents[..contents.len() - self.cursor.rest.len()]
            && !name.is_empty()
            && name.iter().all(u8::is_ascii_alphabetic)
        {
            self.summary.warnings.push(Warning::BareClass);
        }
        if self.options.ignore_case {
            set.fold();
        }
        Ok(if negated { self.complement(set) } else { Node::set(set) })
    }

    fn bracket_item(&mut self, set: &mut Set) -> Result<(), Error> {
        if self.cursor.eat("[:") {
            let name = self.cursor.until(":]").ok_or(OPEN_BRACKET)?;
            set.add_class(Class::named(name).ok_or(Error("Invalid character class name"))?);
        } else {
            let low = self.bracket_char()?;
            let high = if self.sees_range() && self.cursor.eat("-") { self.bracket_char()? } else { low };
            if low > high {
                return Err(BAD_RANGE);
            }
            set.add_range(low, high);
        }
        if self.sees_range() { Err(BAD_RANGE) } else { Ok(()) }
    }

    fn sees_range(&self) -> bool {
        matches!(self.cursor.rest, [b'-', next, ..] if *next != b']')
    }

    fn bracket_char(&mut self) -> Result<Char, Error> {
        for (open, close) in [("[.", ".]"), ("[=", "=]")] {
            if self.cursor.eat(open) {
                let mut name = Cursor { rest: self.cursor.until(close).ok_or(OPEN_BRACKET)?, ..self.cursor };
                return name
                    .next()
                    .filter(|_| name.rest.is_empty())
                    .ok_or(Error("Invalid collation character"));
            }
        }
        if self.cursor.sees("[:") {
            return Err(BAD_RANGE);
        }
        let escaped = self.options.syntax == Syntax::Awk && self.cursor.eat("\\");
        escaped.then(|| self.string_escape()).flatten().or_else(|| self.cursor.next()).ok_or(OPEN_BRACKET)
    }
}
