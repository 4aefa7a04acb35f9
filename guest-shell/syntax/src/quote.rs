//! Backslash escapes, and the ways in which bash quotes a value so that it reads back the same.

use std::io::Write;
use std::ops::ControlFlow;

/// The dialects of backslash escapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escapes {
    /// `$'...'`.
    AnsiC,
    /// `echo -e`: octal needs a leading zero, and `\c` ends the output.
    Echo,
    /// An argument of `printf %b`: like `echo -e`, but the zero is optional.
    Argument,
    /// The format of `printf`: like `$'...'`, but without `\c`.
    Format,
}

/// Decodes the inside of `$'...'`, also for `${x@E}`. The result ends at the first NUL.
pub fn decode_ansi_c(text: &[u8], utf8: bool) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    let _ = decode(&mut out, text, Escapes::AnsiC, utf8);
    out.truncate(memchr::memchr(0, &out).unwrap_or(out.len()));
    out
}

/// Appends `text` with its escapes decoded. Breaks at a `\c` that ends the output.
pub fn decode(out: &mut Vec<u8>, mut text: &[u8], dialect: Escapes, utf8: bool) -> ControlFlow<()> {
    while let Some(backslash) = memchr::memchr(b'\\', text) {
        out.extend_from_slice(&text[..backslash]);
        text = &text[backslash + 1..];
        text = &text[decode_one(out, text, dialect, utf8)?..];
    }
    out.extend_from_slice(text);
    ControlFlow::Continue(())
}

/// Decodes the escape whose backslash precedes `text`, and says how much of `text` it took. For an unknown
/// escape, it appends the backslash and takes nothing.
pub fn decode_one(out: &mut Vec<u8>, text: &[u8], dialect: Escapes, utf8: bool) -> ControlFlow<(), usize> {
    let like_echo = matches!(dialect, Escapes::Echo | Escapes::Argument);
    let (byte, length) = match *text {
        [b'a', ..] => (0x07, 1),
        [b'b', ..] => (0x08, 1),
        [b'e' | b'E', ..] => (0x1b, 1),
        [b'f', ..] => (0x0c, 1),
        [b'n', ..] => (b'\n', 1),
        [b'r', ..] => (b'\r', 1),
        [b't', ..] => (b'\t', 1),
        [b'v', ..] => (0x0b, 1),
        [b'\\', ..] => (b'\\', 1),
        [byte @ (b'\'' | b'"' | b'?'), ..] if !like_echo => (byte, 1),
        [b'c', ..] if like_echo => return ControlFlow::Break(()),
        [b'c', b'?', ..] if dialect == Escapes::AnsiC => (0x7f, 2),
        [b'c', b'\\', b'\\', ..] if dialect == Escapes::AnsiC => (0x1c, 3),
        [b'c', letter, ..] if dialect == Escapes::AnsiC => (letter & 0x1f, 2),
        [first @ b'0'..=b'7', ..] if first == b'0' || dialect != Escapes::Echo => {
            let (value, length) = digits(text, 8, if like_echo && first == b'0' { 4 } else { 3 });
            (value as u8, length)
        }
        [b'x', digit, ..] if digit.is_ascii_hexdigit() => {
            let (value, length) = digits(&text[1..], 16, 2);
            (value as u8, 1 + length)
        }
        [letter @ (b'u' | b'U'), digit, ..] if digit.is_ascii_hexdigit() => {
            let (code, length) = digits(&text[1..], 16, if letter == b'u' { 4 } else { 8 });
            push_code_point(out, code, utf8);
            return ControlFlow::Continue(1 + length);
        }
        _ => (b'\\', 0),
    };
    out.push(byte);
    ControlFlow::Continue(length)
}

/// The value and count of at most `most` leading digits.
fn digits(text: &[u8], radix: u32, most: usize) -> (u32, usize) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1))
}

/// Like bash, encodes even surrogates and values beyond Unicode, in UTF-8's original forms of up to six bytes.
fn push_code_point(out: &mut Vec<u8>, code: u32, utf8: bool) {
    let tail = match code {
        0..0x80 => return out.push(code as u8),
        0x80..0x1_0000 if !utf8 => return drop(write!(out, "\\u{code:04X}")),
        _ if !utf8 => return drop(write!(out, "\\U{code:08X}")),
        0x80..0x800 => 1,
        0x800..0x1_0000 => 2,
        0x1_0000..0x20_0000 => 3,
        0x20_0000..0x400_0000 => 4,
        0x400_0000..0x8000_0000 => 5,
        _ => return,
    };
    out.push((0xff_u8 << (7 - tail)) | (code >> (6 * tail)) as u8);
    out.extend((0..tail).rev().map(|index| 0x80 | (code >> (6 * index)) as u8 & 0x3f));
}

fn is_printable(character: char, utf8: bool) -> bool {
    let is_noncharacter =
        u32::from(character) & 0xfffe == 0xfffe || ('\u{fdd0}'..='\u{fdef}').contains(&character);
    (utf8 || character.is_ascii())
        && !character.is_control()
        && !is_noncharacter
        && !matches!(character, '\u{2028}' | '\u{2029}')
}

/// Appends `$'text'` if `text` has unprintable characters, and says whether it did.
fn ansi_c_if_needed(out: &mut Vec<u8>, text: &[u8], utf8: bool) -> bool {
    if str::from_utf8(text).is_ok_and(|text| text.chars().all(|character| is_printable(character, utf8))) {
        return false;
    }
    let octal = |out: &mut Vec<u8>, bytes: &[u8]| {
        out.extend(
            bytes
                .iter()
                .flat_map(|byte| [b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
        );
    };
    out.extend_from_slice(b"$'");
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            let mut buffer = [0; 4];
            let bytes = character.encode_utf8(&mut buffer).as_bytes();
            match "\x07\x08\t\n\x0b\x0c\r\x1b\\'".find(character) {
                Some(index) => out.extend([b'\\', b"abtnvfrE\\'"[index]]),
                None if is_printable(character, utf8) => out.extend_from_slice(bytes),
                None => octal(out, bytes),
            }
        }
        octal(out, chunk.invalid());
    }
    out.push(b'\'');
    true
}

/// Whether the byte at `index` would mean something to the shell if it were not quoted.
fn is_special(text: &[u8], index: usize) -> bool {
    match text[index] {
        b'#' => index == 0,
        b'~' => index == 0 || matches!(text[index - 1], b'=' | b':'),
        byte => b" \t\n'\"\\|&;()<>!{}*[?]^$`".contains(&byte),
    }
}

/// Appends `'text'`, whatever it holds: the form of `alias` and `trap -p`.
pub fn single(out: &mut Vec<u8>, text: &[u8]) {
    if text == b"'" {
        return out.extend_from_slice(b"\\'");
    }
    out.push(b'\'');
    for &byte in text {
        match byte {
            b'\'' => out.extend_from_slice(b"'\\''"),
            _ => out.push(byte),
        }
    }
    out.push(b'\'');
}

/// Appends `'text'`, or `$'text'` if it has unprintable characters: the form of `${x@Q}`.
pub fn always(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
    if !ansi_c_if_needed(out, text, utf8) {
        single(out, text);
    }
}

/// Like [`always`], but leaves harmless text bare: the form of `set`, unless the value is empty.
pub fn if_needed(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
    if !ansi_c_if_needed(out, text, utf8) {
        traced(out, text, utf8);
    }
}

/// Like [`if_needed`], but prefers plain single quotes if anything is special: the form of `set -x`.
pub fn traced(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
    if text.is_empty() || (0..text.len()).any(|index| is_special(text, index)) {
        single(out, text);
    } else if !ansi_c_if_needed(out, text, utf8) {
        out.extend_from_slice(text);
    }
}

/// Appends `"text"`, or `$'text'` if it has unprintable characters: the form of `declare -p`.
pub fn double(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
    if !ansi_c_if_needed(out, text, utf8) {
        out.push(b'"');
        for &byte in text {
            out.extend(matches!(byte, b'"' | b'\\' | b'$' | b'`').then_some(b'\\'));
            out.push(byte);
        }
        out.push(b'"');
    }
}

/// Appends `text` with backslashes, or `$'text'` if it has unprintable characters: the form of `%q`.
pub fn backslashes(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
    if text.is_empty() {
        out.extend_from_slice(b"''");
    } else if !ansi_c_if_needed(out, text, utf8) {
        for (index, &byte) in text.iter().enumerate() {
            out.extend((byte == b',' || is_special(text, index)).then_some(b'\\'));
            out.push(byte);
        }
    }
}
