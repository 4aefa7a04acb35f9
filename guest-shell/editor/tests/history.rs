//! History expansion and the history file.

use shell_editor::history::{Expander, History};

fn history() -> History {
    let mut history = History::default();
    history.load(b"echo one 'two three' four\ncat a 2>&1|wc -l\nls -l /usr/lib/libc.so.6 aa\n", 0);
    history
}

fn expand(line: &str) -> String {
    let bytes = match Expander::default().expand(&history(), line.as_bytes(), None) {
        Ok(Some(expanded)) => expanded.line,
        Ok(None) => line.into(),
        Err(message) => message,
    };
    String::from_utf8(bytes).unwrap()
}

#[test]
fn references_expand() {
    for (line, expected) in [
        ("sudo !!", "sudo ls -l /usr/lib/libc.so.6 aa"),
        ("!1;!-2", "echo one 'two three' four;cat a 2>&1|wc -l"),
        ("!ec:2 !$ !^", "'two three' aa -l"),
        ("!cat:2-4", "2>&1 | wc"),
        ("!e:* !e:2* !e:1- !e:-1", "one 'two three' four 'two three' four one 'two three' echo one"),
        ("!?ou?:0 !%", "echo four"),
        ("!:2:h !:2:t !:2:r !:2:e", "/usr/lib libc.so.6 /usr/lib/libc.so .6"),
        ("!$:s/a/<&>/ !$:gs/a/b/ !$:&", "<a>a bb ba"),
        ("^aa^bb^ c", "ls -l /usr/lib/libc.so.6 bb c"),
        ("!e:2:q", r"''\''two three'\'''"),
        ("a b !#:1", "a b b"),
        ("echo \"'!$'\"", "echo \"'aa'\""),
    ] {
        assert_eq!(expand(line), expected);
    }
}

#[test]
fn the_shells_own_exclamation_marks_are_left_alone() {
    for line in
        ["! true", "[ a != b ]", "echo '!!' \\!! ", "echo ${!a} $! [!a]", "echo \"hi!\"", "a # !!", "hi!"]
    {
        assert_eq!(expand(line), line);
    }
}

#[test]
fn errors_name_the_part_at_fault() {
    for (line, expected) in [
        ("echo !nope x", "!nope: event not found"),
        ("!99", "!99: event not found"),
        ("!!:9", ":9: bad word specifier"),
        ("!!:z", "z: unrecognized history modifier"),
        ("^zz^y", ":s^zz^y: substitution failed"),
    ] {
        assert_eq!(expand(line), expected);
    }
}

#[test]
fn no_line_panics() {
    let (history, rng) = (history(), &mut fastrand::Rng::with_seed(1));
    for _ in 0..20_000 {
        let line: Vec<u8> =
            (0..rng.usize(..10)).map(|_| rng.choice(*b"!!!::^$*-%?#sg&/19l\\'\" ").unwrap()).collect();
        let outcome = Expander::default().expand(&history, &line, None);
        assert!(outcome == Ok(None) || line.contains(&b'!') || line.starts_with(b"^"));
    }
}

#[test]
fn a_stamped_file_keeps_times_and_multi_line_entries() {
    let file = b"#100\ncat <<E\nx\nE\n#200\nls\n";
    let mut history = History::default();
    history.load(file, 0);
    assert_eq!((history.len(), &history.save(9, true)[..]), (2, &file[..]));
    history.limit(1);
    assert_eq!((history.first_number(), history.last()), (2, Some(&b"ls"[..])));
}
