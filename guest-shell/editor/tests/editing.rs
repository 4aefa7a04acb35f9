//! Types at the editor and looks at an emulated screen.

use std::collections::VecDeque;
use std::time::Duration;

use shell_editor::completion::{Candidate, Completions, Context, Ending, Expected};
use shell_editor::history::History;
use shell_editor::keymap::{Action, Binding, format_keys, parse_keys};
use shell_editor::{Editor, Event, Host, NoLine, Request, Size};

const FILES: [&str; 5] = ["alpha.txt", "alpine", "my file", "src/", "語彙"];

/// A person who types slowly, so that the editor draws after every byte, and then walks away.
struct Person {
    keys: VecDeque<u8>,
    terminal: vt100::Parser,
    output: Vec<u8>,
    history: History,
    slow: bool,
}

impl Person {
    fn new(rows: u16, columns: u16, keys: &str) -> Self {
        let mut history = History::default();
        for line in ["make test", "echo one two", "make all", "ls /tmp"] {
            history.push(line.as_bytes(), 0);
        }
        let terminal = vt100::Parser::new(rows.try_into().unwrap(), columns.try_into().unwrap(), 0);
        Self { keys: keys.bytes().collect(), terminal, output: Vec::new(), history, slow: true }
    }

    fn ask(&mut self, editor: &mut Editor, prompt: &str, dumb: bool) -> Result<String, NoLine> {
        let line =
            editor.read_line(self, Request { prompt: prompt.as_bytes(), dumb, ..Request::default() })?;
        Ok(String::from_utf8_lossy(&line).into_owned())
    }

    /// The rows, with `|` at the cursor.
    fn screen(&self) -> String {
        let screen = self.terminal.screen();
        let ((rows, columns), cursor) = (screen.size(), screen.cursor_position());
        let row = |row| {
            let cell = |column| {
                let cell = screen.cell(row, column).unwrap();
                let blank = if cell.is_wide_continuation() { "" } else { " " };
                let text = if cell.has_contents() { cell.contents() } else { blank };
                format!("{}{text}", if (row, column) == cursor { "|" } else { "" })
            };
            (0..columns.get()).map(cell).collect::<String>().trim_end().to_owned()
        };
        (0..rows.get()).map(row).collect::<Vec<_>>().join("\n").trim_end().to_owned()
    }
}

impl Host for Person {
    fn next_event(&mut self, timeout: Option<Duration>) -> Event {
        if timeout == Some(Duration::ZERO) && (self.slow || self.keys.is_empty()) {
            return Event::Timeout;
        }
        match self.keys.pop_front() {
            Some(3) => Event::Interrupted,
            Some(byte) => Event::Byte(byte),
            None => Event::Closed,
        }
    }

    fn write(&mut self, bytes: &[u8]) {
        self.output.extend(bytes);
        for &byte in bytes {
            self.terminal.process(if byte == b'\n' { b"\r\n" } else { std::slice::from_ref(&byte) });
        }
    }

    fn size(&self) -> Size {
        let (rows, columns) = self.terminal.screen().size();
        Size { rows: rows.get().into(), columns: columns.get().into() }
    }

    fn history(&self) -> &History {
        &self.history
    }

    fn complete(&mut self, context: &Context) -> Completions {
        let candidate = |name: &&str| Candidate {
            text: name.trim_end_matches('/').into(),
            ending: if name.ends_with('/') { Ending::Slash } else { Ending::Space },
        };
        let matches = FILES.iter().filter(|name| name.as_bytes().starts_with(&context.word));
        Completions { candidates: matches.map(candidate).collect(), file_names: true }
    }
}

fn screen_after(rows: u16, columns: u16, prompt: &str, keys: &str) -> String {
    let mut person = Person::new(rows, columns, keys);
    assert_eq!(person.ask(&mut Editor::default(), prompt, false), Err(NoLine::EndOfInput));
    person.screen()
}

#[test]
fn keys_edit_the_line() {
    for (keys, expected) in [
        ("bc\x01a\x05d", "abcd|"),
        ("abc\x02\x02\x04\x7f", "|c"),
        ("one two\x1b[D\x1b[H\x1b[3~\x1b[1;5C", "ne| two"),
        ("one two-three\x17", "one |"),
        ("one two-three\x1b\x7f", "one two-|"),
        ("a b c\x17\x17\x01\x19", "b c|a"),
        ("one\x15two\x15\x19\x1by", "one|"),
        ("one two\x1bb\x0b\x01\x1bd\x19\x19", "oneone|"),
        ("ab\x14", "ba|"),
        ("one two\x1bt", "two one|"),
        ("éa bB cc\x01\x1bu\x1bl\x1bc", "ÉA bb Cc|"),
        ("one two\x17x\x1f\x1f", "one two|"),
        ("\x1b1\x1b2x", "xxxxxxxxxxxx|"),
        ("a   b\x02\x02\x1b\\", "a|b"),
        ("a\x16\x01\x16\tb", "a^A   b|"),
        ("語e\u{301}\x02\x02x", "x|語e\u{301}"),
        ("a\x1b[15~\x1b[1;2Pb", "ab|"),
        ("new\x1b[A\x1b[A", "make all|"),
        ("new\x10x\x0e", "new|"),
        ("\x1b<", "make test|"),
        ("ma\x1b[5~\x1b[5~", "ma|ke test"),
        ("cd \x1b.\x1b.", "cd all|"),
        ("\x12make\x12\x05", "make test|"),
        ("kept\x12make\x07", "kept|"),
        ("cat al\t", "cat alp|"),
        ("cat alph\t", "cat alpha.txt |"),
        ("cat m\t", "cat my\\ file |"),
        ("cat 'm\t", "cat 'my file' |"),
        ("cat --in=s\t", "cat --in=src/|"),
    ] {
        assert_eq!(screen_after(5, 40, "$ ", keys), format!("$ {expected}"), "{keys:?}");
    }
}

#[test]
fn a_search_shows_its_query_and_its_failure() {
    assert_eq!(screen_after(5, 60, "$ ", "\x12on"), "(reverse-i-search)`on': echo |one two");
    assert_eq!(screen_after(5, 60, "$ ", "\x12onx"), "(failed reverse-i-search)`onx': echo |one two");
}

#[test]
fn a_second_tab_lists_the_matches_under_the_whole_prompt() {
    let expected = "top\n$ ls\nalpha.txt  my file    語彙\nalpine     src/\ntop\n$ ls |";
    assert_eq!(screen_after(9, 40, "top\n$ ", "ls \t\t"), expected);
}

#[test]
fn lines_wrap_and_wide_characters_do_not_straddle_the_margin() {
    let prompt = "\x01\x1b[1m\x02$\x1b[0m ";
    assert_eq!(screen_after(5, 8, prompt, "abcdef"), "$ abcdef\n|");
    assert_eq!(screen_after(5, 8, prompt, "abcde語x\x01"), "$ |abcde\n語x");
    assert_eq!(screen_after(5, 8, prompt, "abcde語x\x01\x04"), "$ |bcde語\nx");
}

#[test]
fn a_line_taller_than_the_screen_scrolls_with_the_cursor() {
    let paste = "\x1b[200~1\r2\r3\r4\r5\x1b[201~";
    assert_eq!(screen_after(3, 8, "$ ", paste), "3\n4\n5|");
    assert_eq!(screen_after(3, 8, "$ ", &format!("{paste}\x01x")), "$ x|1\n2\n3");
    assert_eq!(screen_after(3, 8, "$ ", &format!("{paste}\x01x\x05")), "3\n4\n5|");
}

#[test]
fn a_paste_is_text_whatever_it_holds() {
    let mut person = Person::new(5, 40, "\x1b[200~a\tb\rc\x1b[201~\r");
    assert_eq!(person.ask(&mut Editor::default(), "$ ", false).unwrap(), "a\tb\nc");
}

#[test]
fn type_ahead_is_left_unread_and_typing_prints_only_itself() {
    let mut person = Person::new(5, 40, "cat\rfor cat");
    assert_eq!(person.ask(&mut Editor::default(), "$ ", false).unwrap(), "cat");
    assert_eq!(person.keys, b"for cat");
    assert_eq!(person.output, b"\x1b[?2004h$ cat\n\x1b[?2004l");
}

#[test]
fn an_interrupt_abandons_the_line() {
    let mut person = Person::new(5, 40, "abc\x01\x03");
    assert_eq!(person.ask(&mut Editor::default(), "$ ", false), Err(NoLine::Interrupted));
    assert_eq!(person.screen(), "$ abc^C\n|");
}

#[test]
fn control_o_runs_an_entry_and_offers_the_next() {
    let (mut person, mut editor) = (Person::new(5, 40, "\x1b<\x0f\r"), Editor::default());
    assert_eq!(person.ask(&mut editor, "$ ", false).unwrap(), "make test");
    assert_eq!(person.ask(&mut editor, "$ ", false).unwrap(), "echo one two");
}

#[test]
fn keys_can_be_rebound_and_a_runaway_macro_ends() {
    let mut editor = Editor::default();
    editor.keymap.bind(parse_keys(br"\e[A"), Binding::Action(Action::HistorySearchBackward));
    editor.keymap.bind(parse_keys(br"\C-xq"), Binding::Macro(parse_keys(br"\C-e!")));
    editor.keymap.bind(b"%".into(), Binding::Macro(b"%".into()));
    assert_eq!(Person::new(5, 40, "e\x1b[A\x18q%\r").ask(&mut editor, "$ ", false).unwrap(), "echo one two!");
    let every_byte: Vec<u8> = (0..=255).collect();
    assert_eq!(parse_keys(&format_keys(&every_byte)), every_byte);
}

#[test]
fn the_word_at_the_cursor_is_found_in_unfinished_lines() {
    for (line, word, expected) in [
        ("ec", "ec", Expected::Command),
        ("a | X=1 gr", "gr", Expected::Command),
        ("if true; then ec", "ec", Expected::Command),
        ("echo \"$(ca", "ca", Expected::Command),
        ("echo $(a) b\\ c", "b c", Expected::Argument),
        ("echo \"a; b", "a; b", Expected::Argument),
        ("cat 2>&1 > ou", "ou", Expected::File),
        ("PATH=/bin:/us", "/us", Expected::File),
        ("echo a$HO", "HO", Expected::Variable { braced: false }),
        ("echo ${", "", Expected::Variable { braced: true }),
        ("echo '$HO", "$HO", Expected::Argument),
    ] {
        let context = Context::new(line.as_bytes(), line.len(), false);
        assert_eq!((&context.word[..], context.expected), (word.as_bytes(), expected), "{line}");
    }
}

/// Drawing after every byte must end in the same picture as drawing once, and no keys may panic.
#[test]
fn piecemeal_drawing_matches_drawing_at_once() {
    const KEYS: [&str; 31] = [
        "a", "bc ", "make", "/", "語", "é", "e\u{301}", "\x16\t", "\x16\n", "\x16\x1b", "\x01", "\x02",
        "\x05", "\x06", "\x7f", "\x0b", "\x14", "\x17", "\x19", "\x1f", "\x10", "\x0e", "\x12", "\x07",
        "\x1bb", "\x1bd", "\x1bt", "\x1bu", "\x1by", "\x1b.", "\x1b[5~",
    ];
    for seed in 0..600 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let keys: String = (0..rng.usize(..40)).map(|_| rng.choice(KEYS).unwrap()).collect();
        let dumb = seed % 4 == 0;
        let (rows, columns) = if dumb { (2, 900) } else { (90, rng.u16(5..20)) };
        let [slow, fast] = [true, false].map(|slow| {
            let mut person = Person { slow, ..Person::new(rows, columns, &keys) };
            person.ask(&mut Editor::default(), "$ ", dumb).unwrap_err();
            assert!(!dumb || !person.output.contains(&0x1b));
            person.screen()
        });
        assert_eq!(slow, fast, "seed {seed}: {keys:?}");
        Person::new(rng.u16(1..4), rng.u16(5..9), &keys)
            .ask(&mut Editor::default(), "$ ", false)
            .unwrap_err();
    }
}
