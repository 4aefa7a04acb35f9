//! Characters in bytes that are usually UTF-8. A byte that is not stands alone.

use unicode_width::UnicodeWidthChar;

/// The character that `text` starts with, if it is valid.
pub fn first_char(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

fn is_combining(character: char) -> bool {
    character.width() == Some(0)
}

/// Where the character at `start` ends, with the marks that combine with it.
pub fn next_boundary(text: &[u8], start: usize) -> usize {
    let mut end = match first_char(&text[start..]) {
        Some(base) => start + base.len_utf8(),
        None => (start + 1).min(text.len()),
    };
    while let Some(mark) = first_char(&text[end..]).filter(|mark| is_combining(*mark)) {
        end += mark.len_utf8();
    }
    end
}

/// Where the character before `end` starts, with the marks that combine with it.
pub fn previous_boundary(text: &[u8], mut end: usize) -> usize {
    while end > 0 {
        let last = (1..=end.min(4))
            .find_map(|len| first_char(&text[end - len..end]).filter(|c| c.len_utf8() == len));
        end -= last.map_or(1, char::len_utf8);
        if !last.is_some_and(is_combining) {
            break;
        }
    }
    end
}

/// Appends a form of `text` that cannot control the terminal, and returns its width.
pub fn push_visible(out: &mut Vec<u8>, mut text: &[u8]) -> usize {
    let mut width = 0;
    while let Some(&byte) = text.first() {
        let before = out.len();
        if let Some((character, columns)) = first_char(text).and_then(|c| Some((c, c.width()?))) {
            out.extend_from_slice(text.split_off(..character.len_utf8()).unwrap_or_default());
            width += columns;
            continue;
        }
        if byte.is_ascii() {
            out.extend([b'^', byte ^ 0x40]);
        } else {
            out.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]);
        }
        width += out.len() - before;
        text = &text[1..];
    }
    width
}

/// The length of the escape sequence that `text` starts with.
pub fn escape_length(text: &[u8]) -> usize {
    let through = |last: fn(&u8) -> bool| text.iter().skip(2).position(last).map_or(text.len(), |at| at + 3);
    match text.get(1) {
        Some(b'[') => through(|byte| (0x40..=0x7e).contains(byte)),
        Some(b']') => match through(|byte| matches!(byte, 0x07 | 0x1b)) {
            len if text[len - 1] == 0x1b => text.len().min(len + 1),
            len => len,
        },
        Some(b'(' | b')') => text.len().min(3),
        _ => text.len().min(2),
    }
}
