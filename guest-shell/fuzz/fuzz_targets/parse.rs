//! Feeds arbitrary bytes to every entry point of the parser, and to the pattern matcher. From `guest-shell`:
//!
//! ```sh
//! mkdir -p fuzz/corpus/parse
//! cargo fuzz run --sanitizer none parse fuzz/corpus/parse ../tests/cases/shell -- -max_len=512 -timeout=2
//! ```

#![no_main]

use shell_pattern::Pattern;
use shell_syntax::{Options, Parser, Source, WordKind, print};

struct Script<'a>(&'a [u8]);

impl Source for Script<'_> {
    fn read_line(&mut self, buffer: &mut Vec<u8>, continuation: bool) {
        self.0.read_line(buffer, continuation);
    }

    fn alias(&self, name: &[u8]) -> Option<Vec<u8>> {
        let values: [&[u8]; 6] = [b"B A ", b"C\nA", b"", b"{ '", b"$(x) <<E\n", b"(("];
        let &[letter] = name else { return None };
        Some(values.get(usize::from(letter.checked_sub(b'A')?))?.to_vec())
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&flags, text)) = data.split_first() else { return };
    let [extglob, posix, comments, utf8] = [0, 1, 2, 3].map(|bit| flags >> bit & 1 == 1);
    let options = Options { extglob, posix, comments, utf8 };

    let (mut script, mut parser) = (Script(text), Parser::new(1));
    while let Some(result) = parser.next_command(&mut script, options).transpose() {
        drop(result.map(|command| print::command(&command)));
    }

    drop((shell_syntax::parse_arith(text, options), shell_syntax::parse_arith_source(text, options)));
    drop((shell_syntax::parse_template(text, options), shell_syntax::parse_array(text, options)));
    drop((shell_syntax::parse_parameter(text, options), shell_syntax::parse_assignment(text, options)));
    if let WordKind::Braces(braces) = shell_syntax::parse_argument(text, options).kind {
        let mut budget = 0..8;
        let _ = braces.expand(|_| budget.next().map(drop).ok_or(()));
    }

    let (pattern, subject) = text.split_at(text.len().saturating_sub(12));
    let pattern = Pattern::new(pattern, shell_pattern::Options { extglob, nocase: posix, utf8 });
    let is_whole = pattern.matches(subject);
    assert_eq!(is_whole, pattern.match_prefix(subject, true) == Some(subject.len()));
    assert_eq!(is_whole, pattern.match_suffix(subject, true) == Some(0));
    assert_eq!(is_whole, pattern.find(subject, 0) == Some(0..subject.len()));
});
