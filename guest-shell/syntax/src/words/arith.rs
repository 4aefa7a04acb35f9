//! Arithmetic as written in a script: finds its expansions, and parses what can be parsed ahead.

use std::ops::Range;

use super::Words;
use super::parts::{Quoting, Tildes};
use crate::arith::{HOLE, parse_at_depth};
use crate::{Arith, ArithForm, Expr, MAX_HOLES, WordPart, is_name_byte};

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
        let parts = self.parts(range, Quoting::Arith, Tildes::None);
        match &*parts {
            [] => parsed(&[]),
            [WordPart::Quoted(unquoted)] => parsed(unquoted),
            _ => Arith {
                text: text.into(),
                form: ArithForm::Expanded { template: self.arith_template(&parts), parts },
            },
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
