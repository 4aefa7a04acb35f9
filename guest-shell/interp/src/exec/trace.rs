//! `set -x`.

use shell_syntax::{Arith, ArithForm, quote};
use wentle_sys::fd;

use crate::text::{char_width, parse_integer};
use crate::{Flow, Opt, Shell, Text, names};

impl Shell {
    /// Prints `line` after `PS4`, whose first character is repeated for each level of `eval` or `$( )`.
    pub(crate) fn trace(&mut self, line: &[u8]) {
        let format = self.get(names::PS4).unwrap_or_default();
        self.options.set(Opt::Xtrace, false);
        let prompt = self.expand_prompt(&format);
        self.options.set(Opt::Xtrace, true);
        let repeated = prompt[..char_width(&prompt, self.utf8())].repeat(self.calls.eval_depth);
        let target =
            self.get(names::BASH_XTRACEFD).and_then(|text| i32::try_from(parse_integer(&text)?).ok());
        let target = target.filter(|&target| fd::flags(target).is_ok()).unwrap_or(2);
        // A trace that cannot be written must not change what the script does.
        let _ = fd::write_all(target, &[&repeated, &prompt, line, b"\n"].concat());
    }

    /// `words`, quoted and separated by spaces.
    pub(crate) fn traced_words(&self, words: &[Text]) -> Vec<u8> {
        let mut line = Vec::new();
        for word in words {
            quote::traced(&mut line, word, self.utf8());
            line.push(b' ');
        }
        line.pop();
        line
    }

    /// Traces `target=value`.
    pub(crate) fn trace_assignment(&mut self, target: &[u8], append: bool, value: &[u8]) {
        let mut line = [target, if append { b"+=" } else { b"=" }].concat();
        if !value.is_empty() {
            quote::traced(&mut line, value, self.utf8());
        }
        self.trace(&line);
    }

    /// Evaluates `(( ))`, showing the expression after its expansions.
    pub(super) fn traced_arithmetic(&mut self, arith: &Arith) -> Flow<i64> {
        let text = match &arith.form {
            ArithForm::Parsed(_) => Text::new(&arith.text),
            ArithForm::Expanded { parts, .. } => self.expand_template(parts)?,
        };
        self.trace(&[b"(( ", &*text, b" ))"].concat());
        self.evaluate_text(&text, "((")
    }
}
