//! The operators that edit a value by pattern: `#`, `%`, `/`, `^` and `,`.

use std::ops::Range;

use shell_pattern::Pattern;
use shell_syntax::{CaseChange, PatternWord, ReplaceMode, WordPart};

use super::buffer::Buffer;
use super::parameter::Values;
use super::{Context, Expander, fragments, parts_of, pattern};
use crate::text::{self, char_width, chars, push_in_case};
use crate::{Flow, Opt, Text};

impl<C: Context> Expander<'_, C> {
    fn pattern_options(&self, nocase: bool) -> shell_pattern::Options {
        let extglob = self.context.options().has(Opt::Extglob);
        shell_pattern::Options { extglob, nocase, utf8: self.context.variables().utf8 }
    }

    pub(super) fn strip(
        &mut self,
        values: Values,
        word: &PatternWord,
        suffix: bool,
        longest: bool,
    ) -> Flow<Values> {
        let pattern = pattern(self.context, word, self.pattern_options(false))?;
        Ok(values.map(|text| {
            let kept = if suffix {
                pattern.match_suffix(&text, longest).map(|start| &text[..start])
            } else {
                pattern.match_prefix(&text, longest).map(|end| &text[end..])
            };
            kept.map(Text::new).unwrap_or(text)
        }))
    }

    pub(super) fn replace(
        &mut self,
        values: Values,
        mut mode: ReplaceMode,
        word: &PatternWord,
        replacement: &[WordPart],
    ) -> Flow<Values> {
        let options = self.pattern_options(self.context.options().has(Opt::Nocasematch));
        let pattern = match word.constant(options) {
            Some(pattern) => pattern,
            None => {
                // An anchor counts even if it comes from an expansion.
                let mut text = fragments(self.context, parts_of(&word.word))?;
                if mode == ReplaceMode::First && text.strip_unquoted(b'#') {
                    mode = ReplaceMode::Prefix;
                } else if mode == ReplaceMode::First && text.strip_unquoted(b'%') {
                    mode = ReplaceMode::Suffix;
                }
                word.slot.get(&text.pattern(), options)
            }
        };
        let ampersands = self.context.options().has(Opt::PatsubReplacement);
        let replacement = Replacement::new(&fragments(self.context, replacement)?, ampersands);
        Ok(values.map(|text| replacement.apply(text, &pattern, mode, options.utf8)))
    }

    pub(super) fn change_case(
        &mut self,
        values: Values,
        to: CaseChange,
        all: bool,
        word: Option<&PatternWord>,
    ) -> Flow<Values> {
        let options = self.pattern_options(false);
        let pattern = word.map(|word| pattern(self.context, word, options)).transpose()?;
        Ok(values.map(|text| {
            let end = if all { text.len() } else { char_width(&text, options.utf8) };
            let mut out = Vec::with_capacity(text.len());
            for character in chars(&text[..end], options.utf8) {
                let start = out.len();
                if pattern.as_ref().is_some_and(|pattern| !pattern.matches(character)) {
                    out.extend_from_slice(character);
                    continue;
                }
                push_in_case(&mut out, character, to != CaseChange::Lower);
                if to == CaseChange::Toggle && out[start..] == *character {
                    out.truncate(start);
                    push_in_case(&mut out, character, false);
                }
            }
            out.extend_from_slice(&text[end..]);
            out.into()
        }))
    }
}

/// The replacement of `${x/pattern/replacement}`.
struct Replacement {
    text: Vec<u8>,
    /// Where in the text the match is inserted.
    ampersands: Vec<usize>,
}

impl Replacement {
    fn new(expanded: &Buffer, has_ampersands: bool) -> Self {
        let (mut text, mut ampersands) = (Vec::new(), Vec::new());
        for (mut piece, literal) in expanded.pieces() {
            if literal || !has_ampersands {
                text.extend_from_slice(piece);
                continue;
            }
            loop {
                match piece {
                    [] => break,
                    [b'\\', escaped @ (b'&' | b'\\'), ..] => {
                        text.push(*escaped);
                        piece = &piece[1..];
                    }
                    [b'&', ..] => ampersands.push(text.len()),
                    [byte, ..] => text.push(*byte),
                }
                piece = &piece[1..];
            }
        }
        Self { text, ampersands }
    }

    fn apply(&self, subject: Text, pattern: &Pattern, mode: ReplaceMode, utf8: bool) -> Text {
        let first: Option<Range<usize>> = match mode {
            ReplaceMode::Prefix => pattern.match_prefix(&subject, true).map(|end| 0..end),
            ReplaceMode::Suffix => pattern.match_suffix(&subject, true).map(|start| start..subject.len()),
            _ if pattern.literal().is_some_and(<[u8]>::is_empty) => None,
            _ => pattern.find(&subject, 0),
        };
        let Some(mut found) = first else { return subject };
        let (mut out, mut copied) = (Vec::with_capacity(subject.len() + 64), 0);
        loop {
            text::push(&mut out, &subject[copied..found.start]);
            self.insert(&mut out, &subject[found.clone()]);
            copied = found.end;
            let next = found.end + if found.is_empty() { char_width(&subject[found.end..], utf8) } else { 0 };
            let goes_on = mode == ReplaceMode::All && next < subject.len();
            match goes_on.then(|| pattern.find(&subject, next)).flatten() {
                Some(next) => found = next,
                None => break,
            }
        }
        text::push(&mut out, &subject[copied..]);
        out.into()
    }

    fn insert(&self, out: &mut Vec<u8>, matched: &[u8]) {
        let mut copied = 0;
        for &at in &self.ampersands {
            text::push(out, &self.text[std::mem::replace(&mut copied, at)..at]);
            text::push(out, matched);
        }
        text::push(out, &self.text[copied..]);
    }
}
