//! File names and other arguments as GNU tools show them in messages.

use std::ffi::OsStr;

use crate::{OsStrExt, locale};

/// A file name in a shell's quotes, as in `cannot open 'a' for reading`.
pub fn always(name: impl AsRef<OsStr>) -> String {
    for_shell(name.as_ref().as_bytes(), true)
}

/// A file name, quoted only if a shell would need that, as in `cat: a: No such file or directory`.
pub fn if_needed(name: impl AsRef<OsStr>) -> String {
    for_shell(name.as_ref().as_bytes(), false)
}

/// Any other argument, in the locale's quotation marks, as in `invalid number ‘x’`.
pub fn text(text: impl AsRef<OsStr>) -> String {
    in_marks(text.as_ref().as_bytes())
}

fn in_marks(text: &[u8]) -> String {
    let utf8 = locale::is_utf8();
    let (open, close) = if utf8 { ('‘', '’') } else { ('\'', '\'') };
    let mut quoted = String::from(open);
    for character in locale::characters(text, utf8) {
        match printable(character) {
            Some(c) if c == '\\' || c == close => quoted.extend(['\\', c]),
            Some(c) => quoted.push(c),
            None => push_escapes(&mut quoted, character),
        }
    }
    quoted.push(close);
    quoted
}

fn printable(character: &[u8]) -> Option<char> {
    locale::first_char(character).filter(|c| !c.is_control())
}

fn push_escapes(quoted: &mut String, bytes: &[u8]) {
    for &byte in bytes {
        match byte {
            7..=13 => quoted.extend(['\\', b"abtnvfr"[usize::from(byte) - 7].into()]),
            _ => *quoted += &format!("\\{byte:03o}"),
        }
    }
}

fn for_shell(name: &[u8], always: bool) -> String {
    let utf8 = locale::is_utf8();
    let has = |set: &[u8]| name.iter().any(|byte| set.contains(byte));
    if locale::characters(name, utf8).all(|character| printable(character).is_some()) {
        let special = matches!(name, [] | [b'#' | b'~', ..] | b"{" | b"}") || has(b" !\"$&'()*:;<=>?[\\^`|");
        if !always && !special {
            return String::from_utf8_lossy(name).into_owned();
        }
        if has(b"'") && !has(b"!\"#$&()*;<=>?[\\^`{|}~") {
            return format!("\"{}\"", String::from_utf8_lossy(name));
        }
    }
    let (mut quoted, mut in_escapes) = (String::from("'"), false);
    for character in locale::characters(name, utf8) {
        let shown = printable(character);
        match shown {
            Some('\'') => quoted += "'\\''",
            Some(c) if in_escapes => quoted.extend(['\'', '\'', c]),
            Some(c) => quoted.push(c),
            None => {
                quoted += if in_escapes { "" } else { "'$'" };
                push_escapes(&mut quoted, character);
            }
        }
        in_escapes = shown.is_none();
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_can_be_pasted_into_a_shell() {
        assert_eq!(if_needed("a-b.txt"), "a-b.txt");
        assert_eq!(always("a"), "'a'");
        assert_eq!(if_needed(""), "''");
        assert_eq!(if_needed("a b"), "'a b'");
        assert_eq!(if_needed("it's"), "\"it's\"");
        assert_eq!(if_needed("it's $5"), r"'it'\''s $5'");
        assert_eq!(if_needed("a\n\x01b"), r"'a'$'\n\001''b'");
    }
}
