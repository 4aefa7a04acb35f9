//! The Python dialects in which the routes are specified: regular expressions, wildcards and quoted strings.

use std::fmt::Write;

use serde::Deserialize;

/// A pattern of Python's `fnmatch`: `*` crosses slashes, only `!` negates, and there are no escapes or named classes.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Wildcard(String);

impl From<String> for Wildcard {
    fn from(pattern: String) -> Self {
        Self(pattern.replace('\\', r"\\").replace('^', r"\^").replace(':', r"\:"))
    }
}

impl Wildcard {
    pub fn matches(&self, text: &str) -> bool {
        posix_glob::matches(self.0.as_bytes(), text.as_bytes())
    }
}

/// A string between quotes, as Python's `repr` writes it.
pub fn repr(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut quoted = String::from(quote);
    for c in text.chars() {
        let invisible =
            c.is_control() || c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}');
        _ = match c {
            '\t' | '\n' | '\r' | '\\' => write!(quoted, "{}", c.escape_default()),
            _ if c == quote => write!(quoted, "\\{c}"),
            _ if c == ' ' || !invisible => write!(quoted, "{c}"),
            ..='\u{ff}' => write!(quoted, "\\x{:02x}", u32::from(c)),
            _ => write!(quoted, "\\u{:04x}", u32::from(c)),
        };
    }
    quoted.push(quote);
    quoted
}

/// Rewrites a regular expression of Python's in Perl's syntax, for a text of one line that may end in a newline.
///
/// What only Perl has is refused, as Python would refuse it. Faults of structure are left to the Perl parser.
pub fn line_pattern(pattern: &str) -> Result<String, String> {
    let mut rewriter =
        Rewriter { rest: pattern, perl: "(*UCP)".into(), flags: Flags::default(), outer: Vec::new() };
    while let Some(c) = rewriter.next() {
        let position = pattern.len() - rewriter.rest.len() - c.len_utf8();
        rewriter
            .item(c)
            .map_err(|why| format!("{why} at position {}", pattern[..position].chars().count()))?;
    }
    Ok(rewriter.perl)
}

/// The flags that the rewriting itself carries out.
#[derive(Clone, Copy, Default)]
struct Flags {
    ascii: bool,
    verbose: bool,
}

struct Rewriter<'a> {
    rest: &'a str,
    perl: String,
    flags: Flags,
    /// The flags outside each open group.
    outer: Vec<Flags>,
}

type Step<T = ()> = Result<T, String>;

impl<'a> Rewriter<'a> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Takes up to `most` ASCII characters that are `wanted`.
    fn run(&mut self, most: usize, wanted: impl Fn(&u8) -> bool) -> &'a str {
        let (run, rest) = self.rest.split_at(self.rest.bytes().take(most).take_while(wanted).count());
        self.rest = rest;
        run
    }

    /// Skips to just after the next `end`, and returns what came before it.
    fn until(&mut self, end: char) -> Option<&'a str> {
        self.rest.split_once(end).map(|(before, rest)| (self.rest = rest, before).1)
    }

    fn item(&mut self, c: char) -> Step {
        match c {
            '\\' => self.escape()?,
            '[' => self.class()?,
            '(' => self.group()?,
            ')' => {
                self.flags = self.outer.pop().ok_or("unbalanced parenthesis")?;
                self.perl.push(')');
            }
            // It matches before the line's newline too.
            '$' => self.perl.push_str("(?m:$)"),
            '{' if self.rest.strip_prefix(',').is_some_and(ends_a_count) => self.perl.push_str("{0"),
            '#' if self.flags.verbose => {
                if self.until('\n').is_none() {
                    self.rest = "";
                }
            }
            ' ' | '\t'..='\r' if self.flags.verbose => {}
            _ => self.perl.push(c),
        }
        Ok(())
    }

    fn group(&mut self) -> Step {
        if self.eat("?#") {
            return self.until(')').map(drop).ok_or("unterminated comment".into());
        }
        if self.rest.starts_with('*') {
            return Err("nothing to repeat".into());
        }
        self.outer.push(self.flags);
        self.perl.push('(');
        if !self.eat("?") {
            return Ok(());
        }
        self.perl.push('?');
        let shared = [":", "=", "!", "<=", "<!", ">", "P<", "P="];
        if let Some(opener) = shared.into_iter().find(|opener| self.eat(opener)) {
            self.perl.push_str(opener);
        } else if self.eat("(") {
            let group = self.until(')').ok_or("unterminated condition")?;
            _ = write!(self.perl, "({group})");
        } else {
            self.inline_flags()?;
        }
        Ok(())
    }

    /// The rest of `(?flags)` or of `(?flags:`.
    fn inline_flags(&mut self) -> Step {
        let mut on = true;
        for letter in self.run(usize::MAX, |byte| b"aimsux-".contains(byte)).chars() {
            on &= letter != '-';
            match letter {
                'a' | 'u' => self.flags.ascii = letter == 'a',
                'x' => self.flags.verbose = on,
                _ => self.perl.push(letter),
            }
        }
        match self.next() {
            Some(':') => self.perl.push(':'),
            Some(')') => {
                self.outer.pop();
                self.perl.push(')');
            }
            _ => return Err("unknown extension or flag after (?".into()),
        }
        Ok(())
    }

    fn class(&mut self) -> Step {
        let opener = if self.eat("^") { "[^" } else { "[" };
        self.perl.push_str(opener);
        let start = self.perl.len();
        loop {
            match self.next().ok_or("unterminated character set")? {
                ']' if self.perl.len() > start => break,
                '\\' if self.eat("b") => self.perl.push_str(r"\x08"),
                '\\' => {
                    let member = self.member()?;
                    self.perl.push_str(&member);
                }
                '[' => self.perl.push_str(r"\["),
                c => self.perl.push(c),
            }
        }
        self.perl.push(']');
        Ok(())
    }

    fn escape(&mut self) -> Step {
        // Perl's own boundary knows only ASCII words.
        const BOUNDARY: &str = r"(?<!\w)(?=\w)|(?<=\w)(?!\w)";
        let perl = match self.rest.as_bytes() {
            _ if self.eat("A") => r"\A".into(),
            _ if self.eat("Z") || self.eat("z") => r"\z".into(),
            [b'b' | b'B', ..] if self.flags.ascii => format!(r"\{}", self.run(1, |_| true)),
            _ if self.eat("b") => format!("(?:{BOUNDARY})"),
            _ if self.eat("B") => format!("(?!{BOUNDARY})"),
            [b'd' | b'D' | b's' | b'S' | b'w' | b'W', ..] => format!("[{}]", self.member()?),
            [b'0'..=b'7', b'0'..=b'7', b'0'..=b'7', ..] => self.member()?,
            [b'1'..=b'9', ..] => format!(r"\g{{{}}}", self.run(2, u8::is_ascii_digit)),
            _ => self.member()?,
        };
        self.perl.push_str(&perl);
        Ok(())
    }

    /// What follows a backslash, in a form that can stand between brackets.
    fn member(&mut self) -> Step<String> {
        if let Ok(code) = u32::from_str_radix(self.run(3, |byte| matches!(byte, b'0'..=b'7')), 8) {
            return Ok(format!(r"\x{{{code:x}}}"));
        }
        let c = self.next().ok_or("bad escape (end of pattern)")?;
        let perl = match (c, self.flags.ascii) {
            ('x', _) => return self.hexadecimal(c, 2),
            ('u', _) => return self.hexadecimal(c, 4),
            ('U', _) => return self.hexadecimal(c, 8),
            ('N', _) => return Err(r"characters cannot be named with \N; use \u or \U".into()),
            ('v', _) => r"\x0b",
            ('d', false) => r"\p{Nd}",
            ('D', false) => r"\P{Nd}",
            ('d', true) => "0-9",
            ('D', true) => r"\x00-/:-\x{10ffff}",
            ('s', true) => r"\t-\r ",
            ('S', true) => r"\x00-\x08\x0e-\x1f!-\x{10ffff}",
            ('w', true) => "0-9A-Z_a-z",
            ('W', true) => r"\x00-/:-@\[-\^`{-\x{10ffff}",
            _ if c.is_ascii_alphanumeric() && !"afnrtsSwW".contains(c) => {
                return Err(format!(r"bad escape \{c}"));
            }
            _ => return Ok(format!(r"\{c}")),
        };
        Ok(perl.into())
    }

    fn hexadecimal(&mut self, letter: char, count: usize) -> Step<String> {
        match self.run(count, u8::is_ascii_hexdigit) {
            digits if digits.len() == count => Ok(format!(r"\x{{{digits}}}")),
            digits => Err(format!(r"incomplete escape \{letter}{digits}")),
        }
    }
}

/// Whether `text` goes on as the end of `{,5}` does.
fn ends_a_count(text: &str) -> bool {
    text.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('}')
}
