//! Parsers for the pieces of syntax that a script hands to the shell as data.

use crate::lexer::{Expect, Input, Lexer, Op, RawWord};
use crate::words::Words;
use crate::{
    Arith, ArrayItem, Assignment, Options, Parameter, Parts, Reference, Subscript, Symbol, SyntaxError, Word,
};

fn words(text: &[u8], options: Options) -> Words<'_> {
    Words::new(text, 1, options, 0)
}

/// Parses arithmetic as written in a script, expansions included.
pub fn parse_arith_source(text: &[u8], options: Options) -> Arith {
    words(text, options).arith(0..text.len())
}

/// Parses text in which only `$`, backquotes and backslashes are special: a here-document or a prompt.
pub fn parse_template(text: &[u8], options: Options) -> Parts {
    words(text, options).template()
}

/// Parses all of `text` as one word without brace expansion; blanks and operators are ordinary characters.
pub fn parse_word(text: &[u8], options: Options) -> Word {
    words(text, options).unsplit()
}

/// Like [`parse_word`], but with brace expansion.
pub fn parse_argument(text: &[u8], options: Options) -> Word {
    words(text, options).argument()
}

/// Splits `text` at the separators outside quotes and expansions, and parses each piece as an argument.
pub fn parse_word_list(text: &[u8], is_separator: impl Fn(u8) -> bool, options: Options) -> Vec<Word> {
    let pieces = words(text, options).split(is_separator).into_iter().filter(|range| !range.is_empty());
    pieces.map(|range| parse_argument(&text[range], options)).collect()
}

/// Parses `name` or `name[subscript]`, as given to `unset`, `read`, `printf -v` or a nameref.
pub fn parse_reference(text: &[u8], options: Options) -> Option<Reference> {
    if crate::is_name(text) {
        return Some(Reference { name: Symbol::intern(text), subscript: None });
    }
    let (reference, end) = words(text, options).reference(0..text.len())?;
    (end == text.len() && !reference.subscript.as_ref()?.text.is_empty()).then_some(reference)
}

/// Parses the target of `${!x}`: a reference, a number or a special parameter.
pub fn parse_parameter(text: &[u8], options: Options) -> Option<Parameter> {
    let (parameter, end) = words(text, options).parameter(0..text.len())?;
    (end == text.len()).then_some(parameter)
}

/// Parses `( items )`, parentheses included, as in `declare -a 'x=(1 2)'`.
pub fn parse_array(text: &[u8], options: Options) -> Result<Box<[ArrayItem]>, SyntaxError> {
    let mut lexer = Lexer::new(Input::new(text, 1), None, options, 0);
    let mut parse = || {
        let mut word = RawWord::default();
        if !lexer.eat_op(Op::Open, Expect::Word)? {
            return Err(lexer.unexpected());
        }
        lexer.scan_array(&mut word)?;
        lexer.skip_newlines(Expect::Word)?;
        if !lexer.eat_op(Op::End, Expect::Word)? {
            return Err(lexer.unexpected());
        }
        Ok(lexer.words(&word).array(word.items.as_deref().unwrap_or_default()))
    };
    parse().map_err(|error| *error)
}

/// Parses an unexpanded word's text as a scalar assignment, for `set -k`.
pub fn parse_assignment(text: &[u8], options: Options) -> Option<Assignment> {
    words(text, options).assignment(None)
}

/// Splits an expanded `name[subscript]+=value` into its target, whether it appends, and its literal value.
pub fn split_assignment(text: &[u8], options: Options) -> Option<(Reference, bool, &[u8])> {
    let target = words(text, options).target(0)?;
    let subscript = target.subscript.map(|text| Subscript::new(text, options));
    Some((Reference { name: Symbol::intern(target.name), subscript }, target.append, &text[target.value..]))
}
