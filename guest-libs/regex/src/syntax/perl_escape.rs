//! The escapes and bracket expressions of Perl-compatible patterns.

use super::perl::{NO_SUCH_GROUP, Parser};
use crate::Error;
use crate::set::{Class, Rule, Set, span};
use crate::text::{self, Char, Look};
use crate::tree::Node;

const CATEGORIES: &str =
    "C Cc Cf Cn Co Cs L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs";

enum Item {
    Char(Char),
    Set(Set),
}

fn vertical_space() -> Set {
    let mut set = Set::of_ascii(span(b'\n', b'\r'));
    set.add_range(0x85, 0x85);
    set.add_range(0x2028, 0x2029);
    set
}

fn repeat(node: Node, max: u32) -> Node {
    Node::Repeat { node: Box::new(node), min: 0, max, greedy: true }
}

impl Parser<'_> {
    pub(super) fn escape(&mut self) -> Result<Node, Error> {
        let (fold, utf8, start) = (self.flags.ignore_case, self.cursor.utf8, self.cursor);
        let byte = |byte: u8| Node::literal(byte.into(), false);
        if let Some(number) = self.cursor.decimal().filter(|_| !start.sees("0")) {
            self.cursor = start;
            // A larger number is octal, unless there are that many groups.
            if number < 10 || number <= self.summary.groups - self.first_group {
                return Ok(Node::Backref { group: self.numbered_reference().ok_or(NO_SUCH_GROUP)??, fold });
            }
        }
        self.cursor = start;
        for (open, close) in [("k<", ">"), ("k'", "'"), ("k{", "}"), ("g{", "}")] {
            if self.cursor.eat(open) {
                return Ok(Node::Backref { group: self.reference(close)?, fold });
            }
        }
        Ok(match self.cursor.next().and_then(char::from_u32) {
            Some('g') if self.cursor.eat("<") => Node::Call(self.reference(">")?),
            Some('g') => Node::Backref { group: self.numbered_reference().ok_or(NO_SUCH_GROUP)??, fold },
            Some('b') => Node::Look(Look::Boundary),
            Some('B') => Node::Look(Look::NotBoundary),
            Some('A') => Node::Look(Look::TextStart),
            Some('z') => Node::Look(Look::TextEnd),
            Some('Z') => {
                let node = Box::new(Node::Concat(vec![repeat(byte(b'\n'), 1), Node::Look(Look::TextEnd)]));
                Node::Around { behind: false, negated: false, node }
            }
            Some('G') => Node::SearchStart,
            Some('K') => Node::Keep,
            Some('N') => Node::set(Set::of_ascii(1 << b'\n').negated(utf8)),
            Some('R') => {
                let pair = Node::Concat(vec![byte(b'\r'), byte(b'\n')]);
                Node::Atomic(Box::new(Node::Alternate(vec![pair, Node::set(vertical_space())])))
            }
            _ => {
                self.cursor = start;
                match self.escaped_item()? {
                    Item::Char(c) => Node::literal(c, fold),
                    Item::Set(set) => Node::set(set),
                }
            }
        })
    }

    fn class(&self, class: Class) -> Set {
        if self.flags.unicode { Set::of_class(class) } else { Set::of_ascii(class.ascii()) }
    }

    /// The escapes that mean the same inside and outside brackets.
    fn escaped_item(&mut self) -> Result<Item, Error> {
        if let Some(code) = self.cursor.number(8, 3) {
            return self.code_point(code);
        }
        let c = self.cursor.next().ok_or(Error("\\ at end of pattern"))?;
        let Some(letter) = char::from_u32(c).filter(char::is_ascii_alphabetic) else {
            return Ok(Item::Char(c));
        };
        if let Some(index) = "abtn\0fr".find(letter) {
            return Ok(Item::Char(7 + index as Char));
        }
        let mut negated = letter.is_ascii_uppercase();
        let set = match letter {
            'e' => return Ok(Item::Char(0x1b)),
            'c' => {
                let key =
                    self.cursor.next().filter(|key| *key < 128).ok_or(Error("\\c at end of pattern"))?;
                return Ok(Item::Char(text::cases(key)[0] ^ 0x40));
            }
            'x' | 'o' if self.cursor.eat("{") => {
                let code = self.cursor.number(if letter == 'x' { 16 } else { 8 }, usize::MAX);
                let malformed = Error("non-hex character in \\x{} (closing brace missing?)");
                let code = code.filter(|_| self.cursor.eat("}")).ok_or(malformed)?;
                return self.code_point(code);
            }
            'x' => {
                let code = self.cursor.number(16, 2).unwrap_or(0);
                return self.code_point(code);
            }
            'd' | 'D' => self.class(Class::Digit),
            'w' | 'W' => self.class(Class::Word),
            's' | 'S' => self.class(Class::Space),
            'v' | 'V' => vertical_space(),
            'h' | 'H' => {
                let mut set = Set::of_rule(Rule::Category("Zs".into()));
                set.add_ascii(1 << b'\t');
                set
            }
            'p' | 'P' => {
                let braced = self.cursor.eat("{");
                negated ^= braced && self.cursor.eat("^");
                let name = if braced { self.cursor.until("}") } else { self.cursor.rest.split_off(..1) };
                property(&String::from_utf8_lossy(name.ok_or(Error("malformed \\P or \\p sequence"))?))?
            }
            _ => return Err(Error("unrecognized character follows \\")),
        };
        Ok(Item::Set(if negated { set.negated(self.cursor.utf8) } else { set }))
    }

    fn code_point(&self, code: u32) -> Result<Item, Error> {
        let c = if self.cursor.utf8 {
            char::from_u32(code).map(Char::from)
        } else {
            u8::try_from(code).ok().map(text::from_byte)
        };
        c.map(Item::Char).ok_or(Error("character code point value in \\x{} or \\o{} is too large"))
    }

    pub(super) fn bracket(&mut self) -> Result<Node, Error> {
        let negated = self.cursor.eat("^");
        let (mut set, start) = (Set::default(), self.cursor.rest.len());
        while self.cursor.rest.len() == start || !self.cursor.eat("]") {
            if self.cursor.eat("\\Q") {
                while let Some(c) = (!self.cursor.eat("\\E")).then(|| self.cursor.next()).flatten() {
                    set.add_range(c, c);
                }
                continue;
            }
            let first = self.bracket_item()?;
            let ranged = !self.cursor.sees("-]") && self.cursor.eat("-");
            match (first, ranged.then(|| self.bracket_item()).transpose()?) {
                (Item::Char(c), None) => set.add_range(c, c),
                (Item::Set(other), None) => set.add_set(other),
                (Item::Char(low), Some(Item::Char(high))) if low <= high => set.add_range(low, high),
                (Item::Char(_), Some(Item::Char(_))) => {
                    return Err(Error("range out of order in character class"));
                }
                _ => return Err(Error("invalid range in character class")),
            }
        }
        if self.flags.ignore_case {
            set.fold();
        }
        Ok(Node::set(if negated { set.negated(self.cursor.utf8) } else { set }))
    }

    fn bracket_item(&mut self) -> Result<Item, Error> {
        let mut ahead = self.cursor;
        if ahead.eat("[:")
            && let (negated, Some(name)) = (ahead.eat("^"), ahead.until(":]"))
            && name.iter().all(u8::is_ascii_alphabetic)
        {
            self.cursor = ahead;
            let set = match name {
                b"ascii" => Set::of_ascii(u128::MAX),
                b"word" => self.class(Class::Word),
                _ => self.class(Class::named(name).ok_or(Error("unknown POSIX class name"))?),
            };
            return Ok(Item::Set(if negated { set.negated(self.cursor.utf8) } else { set }));
        }
        if self.cursor.eat("\\") {
            return self.escaped_item();
        }
        self.cursor.next().map(Item::Char).ok_or(Error("missing terminating ] for character class"))
    }
}

/// The characters of a general category or a script.
fn property(name: &str) -> Result<Set, Error> {
    let rule = match name {
        "Any" => Rule::Category(String::new()),
        _ if CATEGORIES.split(' ').any(|known| known == name) => Rule::Category(name.into()),
        _ => Rule::Script(
            unicode_script::Script::from_full_name(name).ok_or(Error("unknown property after \\P or \\p"))?,
        ),
    };
    Ok(Set::of_rule(rule))
}
