//! Word expansion. It reaches the shell only through [`Context`], and starts no process itself.
//!
//! Each place where a word can stand has an entry point: [`fields`], [`string`], [`template`], [`pattern`] and
//! [`regex`]. All of them walk the word's parts into a `Buffer`, which remembers what was quoted.

mod buffer;
mod context;
mod edit;
pub mod glob;
mod parameter;
mod slice;
mod transform;

use std::rc::Rc;

use shell_pattern::Pattern;
use shell_syntax::{BraceItem, PatternWord, Symbol, Word, WordKind, WordPart};

use buffer::Buffer;
pub use context::Context;

use crate::flow::escalate;
use crate::{Flow, Opt, Text, Unwind};

/// Where a part stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// Directly in a word.
    Word,
    /// In the operand of an unquoted `${x:-word}`, where even literal text is split.
    Operand,
    /// Between double quotes.
    Quoted,
}

struct Expander<'a, C> {
    context: &'a mut C,
    buffer: Buffer,
    /// Where finished fields go; `None` if the result is one string.
    fields: Option<&'a mut Vec<Text>>,
    /// Whether the current double quotes hold an empty `$@`, and so make no field by themselves.
    vanishes: bool,
}

/// Appends the fields of a command's argument, after all expansions.
#[inline]
pub fn fields(context: &mut impl Context, word: &Word, out: &mut Vec<Text>) -> Flow {
    match &word.kind {
        WordKind::Plain => out.push(Text::new(&word.text)),
        WordKind::Constant(value) => out.push(Text::new(value)),
        WordKind::Parts(parts) => split(context, word, parts, out)?,
        WordKind::Braces(_) => brace_fields(context, word, out)?,
    }
    Ok(())
}

fn brace_fields(context: &mut impl Context, word: &Word, out: &mut Vec<Text>) -> Flow {
    match &word.kind {
        WordKind::Braces(braces) if context.options().has(Opt::Braceexpand) => {
            braces.expand(|item| match item {
                BraceItem::Word(word) => fields(context, word, out),
                BraceItem::Field(field) => {
                    out.push(Text::new(field));
                    Ok(())
                }
            })
        }
        WordKind::Braces(braces) => fields(context, braces.verbatim(), out),
        _ => fields(context, word, out),
    }
}

fn split(context: &mut impl Context, word: &Word, parts: &[WordPart], out: &mut Vec<Text>) -> Flow {
    match parts {
        [WordPart::DoubleQuoted(inner)] if let [WordPart::Variable(name)] = **inner => {
            match context.referred_elements(name) {
                // In bash `"$r"` is a word for each element, and `"${r}"` is one word.
                Some(elements) if !word.text.contains(&b'{') => out.extend(elements),
                _ => out.push(variable(context, name)?),
            }
            Ok(())
        }
        _ => {
            let mut expander = Expander::new(context, Some(out));
            expander.parts(parts, Place::Word)?;
            expander.end_field()
        }
    }
}

/// A word that is neither split nor globbed, such as the value of an assignment.
#[inline]
pub fn string(context: &mut impl Context, word: &Word) -> Flow<Text> {
    match &word.kind {
        WordKind::Plain => Ok(Text::new(&word.text)),
        WordKind::Constant(value) => Ok(Text::new(value)),
        WordKind::Parts(parts) => join(context, parts, Place::Word),
        WordKind::Braces(braces) => string(context, braces.verbatim()),
    }
}

/// Text that is expanded as between double quotes: a here-document, a prompt or arithmetic.
pub fn template(context: &mut impl Context, parts: &[WordPart]) -> Flow<Text> {
    join(context, parts, Place::Quoted)
}

/// A word as a compiled pattern, in which whatever was quoted is literal.
pub fn pattern(
    context: &mut impl Context,
    word: &PatternWord,
    options: shell_pattern::Options,
) -> Flow<Rc<Pattern>> {
    match word.constant(options) {
        Some(pattern) => Ok(pattern),
        None => Ok(word.slot.get(&fragments(context, parts_of(&word.word))?.pattern(), options)),
    }
}

/// Whether `subject` matches a pattern. One without wildcards is compared, not compiled.
pub fn matches(
    context: &mut impl Context,
    word: &PatternWord,
    options: shell_pattern::Options,
    subject: &[u8],
) -> Flow<bool> {
    match &word.word.kind {
        WordKind::Plain | WordKind::Constant(_) if !options.nocase => {
            Ok(word.word.literal() == Some(subject))
        }
        WordKind::Parts(parts) if !options.nocase && matches!(**parts, [WordPart::DoubleQuoted(_)]) => {
            Ok(*join(context, parts, Place::Word)? == *subject)
        }
        _ => Ok(pattern(context, word, options)?.matches(subject)),
    }
}

/// A word as the text of a pattern, and as `set -x` shows it: with a backslash before all that was quoted.
pub fn traced_pattern(context: &mut impl Context, word: &Word) -> Flow<(Vec<u8>, Vec<u8>)> {
    let mut buffer = fragments(context, parts_of(word))?;
    match &word.kind {
        WordKind::Plain => buffer.push_unquoted(&word.text),
        WordKind::Constant(value) => buffer.push_quoted(value),
        _ => {}
    }
    let mut shown = Vec::new();
    for (piece, literal) in buffer.pieces() {
        for character in crate::text::chars(piece, context.variables().utf8) {
            shown.extend(literal.then_some(b'\\').iter().chain(character));
        }
    }
    Ok((buffer.pattern(), shown))
}

/// A word as the text of a regular expression, in which whatever was quoted is literal.
pub fn regex(context: &mut impl Context, word: &Word) -> Flow<Vec<u8>> {
    Ok(fragments(context, parts_of(word))?.regex())
}

fn parts_of(word: &Word) -> &[WordPart] {
    if let WordKind::Parts(parts) = &word.kind { parts } else { &[] }
}

fn join(context: &mut impl Context, parts: &[WordPart], place: Place) -> Flow<Text> {
    // A lone value is passed on without being copied.
    match parts {
        [WordPart::Variable(name)] => variable(context, *name),
        [WordPart::Command(substitution)] => context.command_output(substitution),
        [WordPart::DoubleQuoted(inner)] => join(context, inner, Place::Quoted),
        _ => {
            let mut expander = Expander::new(context, None);
            expander.parts(parts, place)?;
            Ok(expander.buffer.take())
        }
    }
}

fn fragments(context: &mut impl Context, parts: &[WordPart]) -> Flow<Buffer> {
    let mut expander = Expander::new(context, None);
    expander.parts(parts, Place::Word)?;
    Ok(expander.buffer)
}

#[inline]
fn variable(context: &mut impl Context, name: Symbol) -> Flow<Text> {
    match context.scalar(name).map_err(escalate)? {
        Some(value) => Ok(value),
        None if context.options().has(Opt::Nounset) => Err(unbound(context, name.as_bytes())),
        None => Ok(Text::EMPTY),
    }
}

#[cold]
fn unbound(context: &impl Context, name: &[u8]) -> Unwind {
    context.raise(Unwind::Fatal, &[name, b": unbound variable"])
}

impl<'a, C: Context> Expander<'a, C> {
    fn new(context: &'a mut C, fields: Option<&'a mut Vec<Text>>) -> Self {
        Self { context, buffer: Buffer::new(), fields, vanishes: false }
    }

    fn parts(&mut self, parts: &[WordPart], place: Place) -> Flow {
        for part in parts {
            let value = match part {
                WordPart::Literal(text) if place == Place::Word => {
                    self.buffer.push_unquoted(text);
                    continue;
                }
                WordPart::Literal(text) => {
                    self.value(text, place)?;
                    continue;
                }
                WordPart::Quoted(text) => {
                    self.buffer.push_quoted(text);
                    continue;
                }
                WordPart::DoubleQuoted(inner) => {
                    self.double_quoted(inner)?;
                    continue;
                }
                WordPart::Tilde(prefix) => {
                    self.tilde(prefix);
                    continue;
                }
                WordPart::Parameter(expansion) => {
                    self.parameter(expansion, place).map_err(escalate)?;
                    continue;
                }
                WordPart::ProcessInput(substitution) | WordPart::ProcessOutput(substitution) => {
                    let path =
                        self.context.process_path(substitution, matches!(part, WordPart::ProcessInput(_)))?;
                    self.buffer.push_quoted(&path);
                    continue;
                }
                WordPart::Variable(name) => variable(self.context, *name)?,
                WordPart::Arith(arith) => {
                    self.context.arithmetic(arith, "").map_err(|error| self.fault(error))?.into()
                }
                WordPart::Command(substitution) => self.context.command_output(substitution)?,
                WordPart::Error(message) => {
                    return Err(self.fault(self.context.raise(crate::flow::FAILURE, &[message])));
                }
            };
            self.value(&value, place)?;
        }
        Ok(())
    }

    /// What an expansion error does: POSIX makes it fatal.
    fn fault(&self, unwind: Unwind) -> Unwind {
        let posix = self.context.options().has(Opt::Posix);
        if posix && matches!(unwind, Unwind::Fail(_)) { Unwind::Fatal } else { escalate(unwind) }
    }

    fn double_quoted(&mut self, parts: &[WordPart]) -> Flow {
        let outer = std::mem::take(&mut self.vanishes);
        self.parts(parts, Place::Quoted)?;
        if !std::mem::replace(&mut self.vanishes, outer) {
            self.buffer.push_quoted(b"");
        }
        Ok(())
    }

    fn tilde(&mut self, prefix: &[u8]) {
        match self.context.directory_of(prefix) {
            Some(directory) => self.buffer.push_quoted(&directory),
            None => self.buffer.push_unquoted(&[b"~", prefix].concat()),
        }
    }

    /// Adds the result of an expansion.
    #[inline]
    fn value(&mut self, text: &[u8], place: Place) -> Flow {
        match place {
            _ if text.is_empty() => {}
            Place::Quoted => self.buffer.push_quoted(text),
            _ if self.fields.is_some() => self.split_value(text)?,
            _ => self.buffer.push_unquoted(text),
        }
        Ok(())
    }

    /// Adds the elements of `$@`, or with `star` of `$*`.
    fn list(&mut self, elements: Vec<Text>, star: bool, place: Place) -> Flow {
        let ifs = &self.context.variables().ifs;
        let separate = if place == Place::Quoted { !star } else { ifs.is_empty() };
        if self.fields.is_none() || !separate {
            let joiner = if star || self.fields.is_some() { ifs.joiner() } else { b" " };
            return self.value(&elements.join(joiner), place);
        }
        self.vanishes |= elements.is_empty();
        let last = elements.len().wrapping_sub(1);
        for (index, element) in elements.into_iter().enumerate() {
            match (&mut self.fields, place) {
                (Some(fields), Place::Quoted) if index != 0 && index != last => {
                    fields.push(element);
                    continue;
                }
                (_, Place::Quoted) => self.buffer.push_quoted(&element),
                _ => self.value(&element, place)?,
            }
            if index != last {
                self.end_field()?;
            }
        }
        Ok(())
    }
}
