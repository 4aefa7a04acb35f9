//! Script files as editors save them. Only the first line decides, so a payload further down cannot.

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Why a UTF-16 file is refused.
pub const UTF16: &str = "cannot execute: the file is UTF-16; save it as UTF-8";

fn first_line(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr(b'\n', text).unwrap_or(text.len())]
}

/// Whether `text` starts with UTF-16's byte-order mark, or with ASCII in 16-bit units.
pub fn is_utf16(text: &[u8]) -> bool {
    matches!(
        text,
        [0xff, 0xfe, ..]
            | [0xfe, 0xff, ..]
            | [b'\t'..=b'~', 0, b'\t'..=b'~', 0, ..]
            | [0, b'\t'..=b'~', 0, b'\t'..=b'~', ..]
    )
}

/// Whether `text` is no script: its first line has a NUL.
pub fn is_binary(text: &[u8]) -> bool {
    is_utf16(text) || text.starts_with(b"\x7fELF") || first_line(&text[..text.len().min(80)]).contains(&0)
}

/// The interpreter that a `#!` line names, and its argument if it has one.
pub fn interpreter(text: &[u8]) -> Option<Vec<&[u8]>> {
    let line = first_line(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)).strip_prefix(b"#!")?;
    let words = line.trim_ascii().splitn(2, u8::is_ascii_whitespace);
    Some(words.map(<[u8]>::trim_ascii).collect()).filter(|words: &Vec<_>| !words[0].is_empty())
}

/// The script in a file's bytes, without a byte-order mark and with plain line ends; or why there is none.
pub fn decode(mut text: Vec<u8>) -> Result<Vec<u8>, &'static str> {
    if is_binary(&text) {
        return Err(if is_utf16(&text) { UTF16 } else { "cannot execute binary file" });
    }
    if text.starts_with(BYTE_ORDER_MARK) {
        text.drain(..BYTE_ORDER_MARK.len());
    }
    if !text.contains(&b'\n') && (text.starts_with(b"#") || text.ends_with(b"\r")) {
        // Classic Mac OS line ends, with which a leading comment would swallow the script in silence.
        text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    } else if first_line(&text).ends_with(b"\r") {
        let lines = text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
        text = lines.collect::<Vec<_>>().join(&b'\n');
    }
    Ok(text)
}
