//! Arithmetic as written in a script: finds its expansions, and parses what can be parsed ahead.

use std::ops::Range;

use super::Words;
use super::parts::{Quoting, Tildes};
use crate::arith::{HOLE, parse_at_depth};
use crate::{Arith, ArithForm, Expr, MAX_HOLES, Symbol, WordPart, is_name_byte, name_length};

impl Words<'_> {
    pub fn arith(&mut self, range: Range<usize>) -> Arith {
        let text = &self.text[range.clone()];
        let (options, depth) = (self.options(), self.lexer.depth);
        let parsed = |text: &[u8]| Arith {
            text: text.into(),
            form: ArithForm::Parsed(parse_at_depth(text, options, depth, false).0),
        };
        if !text.iter().any(|byte| matches!(byte, b'$' | b'`' | b'"' | b'\\')) {
            return parsed(text);
        }
        let defers_subscripts = !(text.contains(&b'[') && changes_what_it_expands(text));
        let parts = self.parts(range, Quoting::Arith { defers_subscripts }, Tildes::None);
        match &*parts {
            [] => parsed(&[]),
            [WordPart::Quoted(unquoted)] => parsed(unquoted),
            _ => {
                // A hole cannot stand inside a subscript.
                let template = defers_subscripts.then(|| self.arith_template(&parts)).flatten();
                Arith { text: text.into(), form: ArithForm::Expanded { template, parts } }
            }
        }
    }

    /// The expression with a hole for each expansion, if a number there would be a token of its own.
    fn arith_template(&self, parts: &[WordPart]) -> Option<Expr> {
        let mut text = Vec::new();
        for part in parts {
            match part {
                WordPart::Quoted(quoted) if quoted.contains(&HOLE) => return None,
                WordPart::Quoted(quoted) => text.extend_from_slice(quoted),
                _ => text.push(HOLE),
            }
        }
        let joins = |byte: u8| is_name_byte(byte) || matches!(byte, b'#' | b'@' | HOLE);
        let is_glued = text.windows(2).any(|pair| pair.contains(&HOLE) && joins(pair[0]) && joins(pair[1]));
        if is_glued || text.iter().filter(|&&byte| byte == HOLE).count() > MAX_HOLES {
            return None;
        }
        let (template, is_valid) = parse_at_depth(&text, self.options(), self.lexer.depth, true);
        is_valid.then_some(template)
    }
}

/// Whether `text` may assign a variable that it also expands, as `i++, a[$i]` does. The expansion must then
/// happen first.
fn changes_what_it_expands(text: &[u8]) -> bool {
    let (mut expanded, mut changed) = (Vec::new(), Vec::new());
    let mut at = 0;
    while at < text.len() {
        let (before, rest) = text.split_at(at);
        let (name, after) = rest.split_at(name_length(rest));
        at += name.len().max(1);
        if name.is_empty() {
            continue;
        }
        let is_assigned = match after.trim_ascii_start() {
            [b'=' | b'!' | b'<' | b'>', b'=', ..] => false,
            [b'=', ..] | [_, b'=', ..] | [b'<' | b'>', _, b'=', ..] => true,
            [b'+', b'+', ..] | [b'-', b'-', ..] => true,
            _ => matches!(before.trim_ascii_end(), [.., b'+', b'+'] | [.., b'-', b'-']),
        };
        if matches!(before, [.., b'$' | b'{']) {
            expanded.push(Symbol::intern(name).index());
        } else if is_assigned {
            changed.push(Symbol::intern(name).index());
        }
    }
    changed.sort_unstable();
    expanded.iter().any(|name| changed.binary_search(name).is_ok())
}
