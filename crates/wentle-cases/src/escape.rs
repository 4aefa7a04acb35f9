//! Arbitrary bytes as lines of text that survive editors and version control.

use std::fmt::Write;

/// Writes one line for each line of `bytes`. Newlines become `\n`, so a missing last one shows.
pub fn encode(bytes: &[u8]) -> Vec<String> {
    bytes.split_inclusive(|&byte| byte == b'\n').map(encode_line).collect()
}

fn encode_line(line: &[u8]) -> String {
    let mut text = String::new();
    for chunk in line.utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                '\\' => text.push_str(r"\\"),
                '\n' => text.push_str(r"\n"),
                '\r' => text.push_str(r"\r"),
                '\t' => text.push_str(r"\t"),
                // At the start of a line it could be taken for a title or a directive.
                '#' if text.is_empty() => push_hex(&mut text, b"#"),
                c if c.is_control() => push_hex(&mut text, c.encode_utf8(&mut [0; 4]).as_bytes()),
                c => text.push(c),
            }
        }
        push_hex(&mut text, chunk.invalid());
    }
    if text.ends_with(' ') {
        text.pop();
        push_hex(&mut text, b" ");
    }
    text
}

fn push_hex(text: &mut String, bytes: &[u8]) {
    for byte in bytes {
        write!(text, r"\x{byte:02x}").expect("a String accepts every write");
    }
}

/// Reverses [`encode`] for one line.
pub fn decode(line: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let mut rest = line;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        let (byte, length) = match escape.as_bytes().first() {
            Some(b'\\') => (Some(b'\\'), 1),
            Some(b'n') => (Some(b'\n'), 1),
            Some(b'r') => (Some(b'\r'), 1),
            Some(b't') => (Some(b'\t'), 1),
            Some(b'x') => (escape.get(1..3).and_then(|hex| u8::from_str_radix(hex, 16).ok()), 3),
            _ => (None, 0),
        };
        bytes.push(byte.ok_or(r"the escapes are \\, \n, \r, \t and \xHH")?);
        rest = &escape[length..];
    }
    bytes.extend_from_slice(rest.as_bytes());
    Ok(bytes)
}
