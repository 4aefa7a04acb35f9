//! Splits text into literal pieces, quotations and expansions.

use std::ops::Range;
use std::rc::Rc;

use super::Words;
use crate::error::{Result, TOO_DEEP};
use crate::lexer::{Input, LexMode, Lexer, count_steps};
use crate::{MAX_NESTING, Parts, Substitution, SyntaxError, WordPart, quote};

/// The rules for quotes and backslashes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    None,
    /// Between double quotes.
    Double,
    /// In a here-document, where double quotes are ordinary.
    Template,
    /// The `word` of a quoted `${x:-word}`: single quotes are ordinary, and double quotes vanish.
    Operand,
    /// In arithmetic: double quotes vanish, and subscripts may be left to be expanded when they are used.
    Arith {
        defers_subscripts: bool,
    },
}

/// Where a `~` starts a tilde expansion.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tildes {
    None,
    AtStart,
    /// At this position, where an assignment's value starts, and after each later colon.
    InValue(usize),
}

/// Collects parts, joining neighbouring text.
#[derive(Default)]
struct Builder {
    parts: Vec<WordPart>,
    text: Vec<u8>,
    /// Whether `text` is quoted; `None` if there is no text, not even an empty quotation.
    quoted: Option<bool>,
}

impl Builder {
    fn text(&mut self, text: &[u8], quoted: bool) {
        if self.quoted != Some(quoted) {
            self.flush();
            self.quoted = Some(quoted);
        }
        self.text.extend_from_slice(text);
    }

    fn part(&mut self, part: WordPart) {
        self.flush();
        self.parts.push(part);
    }

    fn flush(&mut self) {
        if let Some(quoted) = self.quoted.take() {
            let text = self.text.as_slice().into();
            self.parts.push(if quoted { WordPart::Quoted(text) } else { WordPart::Literal(text) });
            self.text.clear();
        }
    }
}

/// A run of text with one kind of quoting, and how far it has been read.
pub(super) struct Run {
    pub range: Range<usize>,
    pub at: usize,
    pub quoting: Quoting,
    pub tildes: Tildes,
    /// Inside double quotes that vanish.
    inner_quotes: bool,
    /// A `[` was never closed, so no later one is worth trying.
    unclosed_bracket: bool,
    out: Builder,
}

impl Words<'_> {
    pub(super) fn parts(&mut self, range: Range<usize>, quoting: Quoting, tildes: Tildes) -> Parts {
        if self.lexer.depth > MAX_NESTING {
            return Box::new([WordPart::Error(TOO_DEEP.as_bytes().into())]);
        }
        count_steps(range.len());
        let (at, out) = (range.start, Builder::default());
        let mut run = Run { range, at, quoting, tildes, inner_quotes: false, unclosed_bracket: false, out };
        self.lexer.depth += 1;
        while run.at < run.range.end {
            if let Err(mut error) = self.next_part(&mut run) {
                run.out.part(WordPart::Error(error.messages.swap_remove(0).into()));
                break;
            }
        }
        self.lexer.depth -= 1;
        run.out.flush();
        run.out.parts.into()
    }

    fn next_part(&mut self, run: &mut Run) -> Result<()> {
        let unquoted = run.quoting == Quoting::None;
        let rest = &self.text[run.at..run.range.end];
        match *rest {
            [b'\\', b'\n', ..] => run.at += 2,
            [b'\\', escaped, ..] => {
                let start = usize::from(escapes(run, escaped));
                run.out.text(&rest[start..2], true);
                run.at += 2;
            }
            [b'\\'] => {
                run.out.text(rest, true);
                run.at += 1;
            }
            [b'\'', ..] if unquoted => {
                let inside = self.enclosed(run, 1, LexMode::SingleQuotes)?;
                run.out.text(&self.text[inside], true);
            }
            [b'$', b'\'', ..] if unquoted || run.quoting == Quoting::Operand && !run.inner_quotes => {
                let inside = self.enclosed(run, 2, LexMode::AnsiQuotes)?;
                run.out.text(&quote::decode_ansi_c(&self.text[inside], self.options().utf8), true);
            }
            [b'$', b'"', ..] if unquoted => run.at += 1,
            [b'"', ..] if unquoted => self.double_quotes(run)?,
            [b'"', ..] if matches!(run.quoting, Quoting::Operand | Quoting::Arith { .. }) => {
                run.inner_quotes = !run.inner_quotes;
                run.at += 1;
            }
            [b'[', ..]
                if run.quoting == (Quoting::Arith { defers_subscripts: true }) && !run.unclosed_bracket =>
            {
                let closer = self.closer(LexMode::Brackets, run.at + 1, run.range.end);
                let end = closer.unwrap_or(run.at) + 1;
                run.unclosed_bracket = closer.is_none();
                run.out.text(&self.text[run.at..end], true);
                run.at = end;
            }
            _ => match self.expansion(run)? {
                Some(part) => run.out.part(part),
                None => {
                    let length = 1 + rest[1..].iter().take_while(|&&byte| !may_start_part(byte)).count();
                    run.out.text(&rest[..length], !unquoted);
                    run.at += length;
                }
            },
        }
        Ok(())
    }

    /// The expansion that starts at the current position, if one does.
    fn expansion(&mut self, run: &mut Run) -> Result<Option<WordPart>> {
        Ok(Some(match self.text[run.at..run.range.end] {
            [b'$', b'(', b'(', ..] => {
                let inside = self.enclosed(run, 2, LexMode::Parentheses)?;
                self.arith_or_subshell(inside)
            }
            [b'$', b'(', ..] => WordPart::Command(self.substitution(run)?),
            [b'$', b'[', ..] => {
                let inside = self.enclosed(run, 2, LexMode::Brackets)?;
                WordPart::Arith(Box::new(self.arith(inside)))
            }
            [b'$', b'{', ..] => {
                let inside =
                    self.enclosed(run, 2, LexMode::Parameter { quoted: run.quoting != Quoting::None })?;
                self.braced_parameter(inside, run).unwrap_or_else(|| {
                    WordPart::Error([&self.text[run.range.clone()], b": bad substitution"].concat().into())
                })
            }
            [b'$', ..] => return Ok(self.bare_parameter(run)),
            [b'`', ..] => {
                let inside = self.enclosed(run, 1, LexMode::Backquotes)?;
                WordPart::Command(self.backquotes(inside, run.quoting == Quoting::Double))
            }
            [sign @ (b'<' | b'>'), b'(', ..]
                if run.quoting == Quoting::None && self.is_process_substitution(run.at) =>
            {
                let substitution = self.substitution(run)?;
                if sign == b'<' {
                    WordPart::ProcessInput(substitution)
                } else {
                    WordPart::ProcessOutput(substitution)
                }
            }
            [b'~', ..] => return Ok(self.tilde(run)),
            _ => return Ok(None),
        }))
    }

    /// Steps over an opener of `opener` bytes and everything up to its closer, and returns what is between.
    fn enclosed(&mut self, run: &mut Run, opener: usize, mode: LexMode) -> Result<Range<usize>> {
        let start = run.at + opener;
        run.at = self.lex(start, |lexer, word| lexer.scan(mode, word))?;
        self.check_inside(run)?;
        Ok(start..run.at - 1)
    }

    fn check_inside(&self, run: &Run) -> Result<()> {
        if run.at > run.range.end {
            return Err(SyntaxError::unclosed(self.line(), self.text[run.at - 1]));
        }
        Ok(())
    }

    fn double_quotes(&mut self, run: &mut Run) -> Result<()> {
        let inside = self.enclosed(run, 1, LexMode::DoubleQuotes)?;
        let parts = self.parts(inside, Quoting::Double, Tildes::None);
        match &*parts {
            [] => run.out.text(&[], true),
            [WordPart::Quoted(text)] => run.out.text(text, true),
            _ => run.out.part(WordPart::DoubleQuoted(parts)),
        }
        Ok(())
    }

    fn substitution(&mut self, run: &mut Run) -> Result<Rc<Substitution>> {
        self.lexer.input.position = run.at + 2;
        let substitution = self.lexer.substitution()?;
        run.at = self.lexer.input.position;
        self.check_inside(run)?;
        Ok(substitution)
    }

    /// The inside of a `$( )` that starts with `(`: arithmetic if that parenthesis closes last.
    fn arith_or_subshell(&mut self, inside: Range<usize>) -> WordPart {
        if self.closer(LexMode::Parentheses, inside.start + 1, inside.end) == Some(inside.end - 1) {
            return WordPart::Arith(Box::new(self.arith(inside.start + 1..inside.end - 1)));
        }
        // Left for run time, as in bash: parsing it now would parse the substitutions inside a second time.
        WordPart::Command(Rc::new(Substitution {
            body: None,
            source: self.text[inside].into(),
            line: self.line(),
        }))
    }

    fn backquotes(&mut self, inside: Range<usize>, in_double_quotes: bool) -> Rc<Substitution> {
        let mut source = Vec::with_capacity(inside.len());
        let mut bytes = self.text[inside].iter().copied().peekable();
        while let Some(byte) = bytes.next() {
            let is_escaped =
                |next: &u8| matches!(next, b'$' | b'`' | b'\\') || in_double_quotes && *next == b'"';
            source.push(bytes.next_if(|next| byte == b'\\' && is_escaped(next)).unwrap_or(byte));
        }
        let line = self.line();
        let body =
            Lexer::new(Input::new(&source, line), None, self.options(), self.lexer.depth).script().ok();
        Rc::new(Substitution { body, source: source.into(), line })
    }

    fn tilde(&self, run: &mut Run) -> Option<WordPart> {
        let after_colon = run.out.quoted == Some(false) && run.out.text.ends_with(b":");
        let allowed = match run.tildes {
            Tildes::None => false,
            Tildes::AtStart => run.at == run.range.start,
            Tildes::InValue(start) => run.at == start || run.at > start && after_colon,
        };
        let rest = self.text.get(run.at + 1..run.range.end).filter(|_| allowed)?;
        let prefix = &rest[..rest.iter().take_while(|byte| !matches!(byte, b'/' | b':')).count()];
        prefix.iter().all(|&byte| super::is_ordinary(byte) && !byte.is_ascii_whitespace()).then(|| {
            run.at += 1 + prefix.len();
            WordPart::Tilde(prefix.into())
        })
    }
}

/// Whether a backslash before `byte` is removed.
fn escapes(run: &Run, byte: u8) -> bool {
    match run.quoting {
        Quoting::None => true,
        _ if matches!(byte, b'$' | b'`' | b'\\') => true,
        Quoting::Template => false,
        Quoting::Double | Quoting::Arith { .. } => byte == b'"',
        Quoting::Operand => run.inner_quotes || matches!(byte, b'"' | b'}'),
    }
}

fn may_start_part(byte: u8) -> bool {
    matches!(byte, b'\\' | b'\'' | b'"' | b'`' | b'$' | b'~' | b'[' | b'<' | b'>')
}
