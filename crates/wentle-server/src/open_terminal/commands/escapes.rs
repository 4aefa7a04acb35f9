//! Backslash escapes as in a Python string, since models often write `\n` where they mean a newline.

use std::str::Chars;

/// An unknown escape keeps its backslash. The error says what is wrong with a malformed one.
pub fn unescape(input: &str) -> Result<String, String> {
    let (mut text, mut rest) = (String::new(), input.chars());
    while let Some(next) = rest.next() {
        if next != '\\' {
            text.push(next);
            continue;
        }
        let escape = rest.as_str();
        match rest.next().ok_or(r"it ends in a lone backslash; write \\ to send one")? {
            '\n' => {}
            literal @ ('\\' | '\'' | '"') => text.push(literal),
            'a' => text.push('\x07'),
            'b' => text.push('\x08'),
            'f' => text.push('\x0c'),
            'n' => text.push('\n'),
            'r' => text.push('\r'),
            't' => text.push('\t'),
            'v' => text.push('\x0b'),
            '0'..='7' => {
                let digits = escape.chars().take(3).map_while(|digit| digit.to_digit(8));
                rest = escape[digits.clone().count()..].chars();
                text.push(character(digits.fold(0, |code, digit| code * 8 + digit))?);
            }
            'x' => text.push(character(hex(&mut rest, 'x', 2)?)?),
            'u' => text.push(utf16(&mut rest)?),
            'U' => text.push(character(hex(&mut rest, 'U', 8)?)?),
            'N' => return Err(r"\N{name} is not supported; write the character itself, or \uHHHH".into()),
            other => text.extend(['\\', other]),
        }
    }
    Ok(text)
}

fn hex(rest: &mut Chars, letter: char, digits: usize) -> Result<u32, String> {
    let code = (0..digits).try_fold(0, |code, _| Some(code * 16 + rest.next()?.to_digit(16)?));
    code.ok_or_else(|| format!(r"\{letter} needs {digits} hexadecimal digits; write \\ to send a backslash"))
}

/// Joins a surrogate pair, as JSON does.
fn utf16(rest: &mut Chars) -> Result<char, String> {
    let first = hex(rest, 'u', 4)?;
    if let (0xd800..0xdc00, Some(after)) = (first, rest.as_str().strip_prefix(r"\u")) {
        *rest = after.chars();
        if let Some(Ok(pair)) = char::decode_utf16([first as u16, hex(rest, 'u', 4)? as u16]).next() {
            return Ok(pair);
        }
    }
    character(first)
}

fn character(code: u32) -> Result<char, String> {
    char::from_u32(code).ok_or_else(|| format!("U+{code:04X} is not a character"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes() {
        let cases = [
            (r#"a\n\r\t\\\a\b\f\v\'\""#, "a\n\r\t\\\x07\x08\x0c\x0b'\""),
            (r"\0\03\1014\777\8", "\0\x03A4\u{1ff}\\8"),
            (r"\x03\xe9\u20ac\U0001F600\ud83d\ude00", "\x03é€😀😀"),
            ("é\\d\\€\\\nx", r"é\d\€x"),
        ];
        for (input, expected) in cases {
            assert_eq!(unescape(input).as_deref(), Ok(expected));
        }
        for input in
            ["\\", r"\x4", r"\x+4", r"\u12é4", r"\ud83d", r"\ud83d\u0041", r"\UFFFFFFFF", r"\N{DASH}"]
        {
            assert!(unescape(input).is_err(), "{input}");
        }
    }
}
