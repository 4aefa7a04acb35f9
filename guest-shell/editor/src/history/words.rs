//! Splits a command into the words that `!$` and `!:2` count.

const OPERATORS: [&[u8]; 14] =
    [b"<<<", b"<<-", b"&>>", b"<<", b">>", b"&&", b"||", b";;", b">&", b"<&", b"&>", b">|", b"|&", b"<>"];

fn is_operator(byte: u8) -> bool {
    b"<>()&|;".contains(&byte)
}

/// The words and operators of `line`, as they were typed.
pub fn split_words(mut line: &[u8]) -> Vec<&[u8]> {
    let mut words = Vec::new();
    loop {
        line = line.trim_ascii_start();
        if line.is_empty() {
            return words;
        }
        let (word, rest) = line.split_at(operator_length(line).unwrap_or_else(|| word_length(line)));
        words.push(word);
        line = rest;
    }
}

/// The length of the operator that `text` starts with, with the descriptors of a redirection such as `2>&1`.
fn operator_length(text: &[u8]) -> Option<usize> {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let rest = &text[digits..];
    match rest {
        [b'<' | b'>', b'(', ..] => return None,
        [b'<' | b'>', ..] => {}
        [first, ..] if digits == 0 && is_operator(*first) => {}
        _ => return None,
    }
    let len =
        OPERATORS.iter().find(|operator| rest.starts_with(operator)).map_or(1, |operator| operator.len());
    let target = match rest {
        [b'<' | b'>', b'&', target @ ..] => {
            target.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'-')).count()
        }
        _ => 0,
    };
    Some(digits + len + target)
}

fn word_length(text: &[u8]) -> usize {
    let (mut index, mut quote, mut depth) = (0, None, 0);
    while let Some(&byte) = text.get(index) {
        match (quote, byte) {
            (Some(open), _) if byte == open => quote = None,
            (Some(b'\''), _) => {}
            (_, b'\\') => index += 1,
            (Some(_), _) => {}
            (None, b'\'' | b'"' | b'`') => quote = Some(byte),
            (None, b'$' | b'<' | b'>' | b'!' | b'@' | b'?' | b'+' | b'*')
                if text.get(index + 1) == Some(&b'(') =>
            {
                depth += 1;
                index += 1;
            }
            (None, b'(') if depth > 0 => depth += 1,
            (None, b')') if depth > 0 => depth -= 1,
            (None, _) if depth == 0 && (byte.is_ascii_whitespace() || is_operator(byte)) => break,
            (None, _) => {}
        }
        index += 1;
    }
    index.min(text.len())
}
