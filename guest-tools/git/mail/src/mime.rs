//! The headers of a mail, and the encodings of those and of its body.

use git_repo::{BString, ByteSlice, Error, Result};

/// A mail, or one part of it.
pub struct Entity<'a> {
    /// Their names are in lower case, and their lines joined.
    headers: Vec<(Vec<u8>, Vec<u8>)>,
    body: &'a [u8],
}

/// How deep parts may lie within parts.
const MAX_DEPTH: usize = 5;

impl<'a> Entity<'a> {
    pub fn parse(text: &'a [u8]) -> Self {
        let (mut headers, mut body) = (Vec::<(Vec<u8>, Vec<u8>)>::new(), text);
        for line in text.lines_with_terminator() {
            let field = line.split_once_str(":").filter(|(name, _)| name.iter().all(u8::is_ascii_graphic));
            match (line[0], headers.last_mut(), field) {
                _ if line.trim_ascii().is_empty() => return Self { headers, body: &body[line.len()..] },
                (b' ' | b'\t', Some((_, value)), _) => git_diff::put!(value, " ", line[1..].trim_ascii_end()),
                (.., Some((name, value))) => {
                    headers.push((name.to_ascii_lowercase(), value.trim_ascii().into()))
                }
                _ if line.starts_with(b"From ") || line.starts_with(b">From ") => {}
                _ => break,
            }
            body = &body[line.len()..];
        }
        Self { headers, body }
    }

    pub fn header(&self, name: &str) -> Option<&[u8]> {
        self.headers.iter().find(|header| header.0 == name.as_bytes()).map(|header| &header.1[..])
    }

    /// A parameter of its `Content-Type`.
    fn parameter(&self, name: &str) -> Option<&[u8]> {
        let kind = self.header("content-type")?;
        let rest = &kind[kind.to_ascii_lowercase().find(format!("{name}="))? + name.len() + 1..];
        match rest.strip_prefix(b"\"") {
            Some(quoted) => quoted.split_str("\"").next(),
            None => rest.split(|byte| b"; \t".contains(byte)).next(),
        }
    }

    /// Adds the text of each of its parts to `parts`, with its character set.
    pub fn decode(&self, depth: usize, parts: &mut Vec<(Vec<u8>, BString)>) -> Result<()> {
        if let Some(boundary) = self.parameter("boundary") {
            if depth == MAX_DEPTH {
                return Err(Error::failure("Too many boundaries to handle"));
            }
            let text = [b"\n", self.body].concat();
            for part in text
                .split_str(&[b"\n--", boundary].concat())
                .skip(1)
                .take_while(|part| !part.starts_with(b"--"))
            {
                let part = [part.split_once_str("\n").unwrap_or_default().1, b"\n"].concat();
                Entity::parse(&part).decode(depth + 1, parts)?;
            }
            return Ok(());
        }
        let mut text =
            match &self.header("content-transfer-encoding").unwrap_or_default().to_ascii_lowercase()[..] {
                b"base64" => from_base64(self.body),
                b"quoted-printable" => from_quoted(self.body),
                _ => self.body.into(),
            };
        if self.parameter("format").is_some_and(|format| format.eq_ignore_ascii_case(b"flowed")) {
            git_repo::report::warning(
                "Patch sent with format=flowed; space at the end of lines might be lost.",
            );
            text = unflowed(
                &text,
                self.parameter("delsp").is_some_and(|value| value.eq_ignore_ascii_case(b"yes")),
            );
        }
        parts.push((text, self.parameter("charset").unwrap_or_default().into()));
        Ok(())
    }
}

/// RFC 3676: a line that ends with a space runs on.
fn unflowed(text: &[u8], drops_space: bool) -> Vec<u8> {
    let line = |line: &[u8]| match line.strip_prefix(b" ").unwrap_or(line) {
        line if line != b"-- " && line.ends_with(b" ") => {
            line[..line.len() - usize::from(drops_space)].to_vec()
        }
        line => [line, b"\n"].concat(),
    };
    text.lines().flat_map(line).collect()
}

fn from_base64(text: &[u8]) -> Vec<u8> {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let digits: Vec<_> = text.iter().filter_map(|&byte| DIGITS.find_byte(byte)).collect();
    let group = |digits: &[usize]| {
        let bits =
            digits.iter().fold(0u32, |bits, &digit| bits << 6 | digit as u32) << (6 * (4 - digits.len()));
        bits.to_be_bytes().into_iter().take(digits.len()).skip(1)
    };
    digits.chunks(4).flat_map(group).collect()
}

fn from_quoted(text: &[u8]) -> Vec<u8> {
    let mut pieces = text.split_str("=");
    let mut out = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let byte = piece.get(..2).and_then(|hex| u8::from_str_radix(hex.to_str().ok()?, 16).ok());
        match (byte, piece.strip_prefix(b"\n")) {
            (Some(byte), _) => git_diff::put!(&mut out, byte, piece[2..]),
            (None, Some(rest)) => out.extend(rest),
            (None, None) => git_diff::put!(&mut out, "=", piece),
        }
    }
    out
}

/// `text`, which is in `charset`, as UTF-8.
pub fn to_utf8(text: &[u8], charset: &[u8]) -> Result<Vec<u8>> {
    match &charset.to_ascii_lowercase()[..] {
        b"" | b"utf-8" | b"utf8" | b"us-ascii" => Ok(text.into()),
        _ if text.is_ascii() && !text.contains(&0x1b) => Ok(text.into()),
        name => {
            let decoded = git_repo::Encoding::named(name).and_then(|encoding| encoding.decode(text));
            decoded.map(Into::into).ok_or_else(|| {
                Error::failure(format_args!("cannot convert from {} to UTF-8", charset.as_bstr()))
            })
        }
    }
}

/// The value of a header, with RFC 2047's encoded words decoded.
pub fn decode_words(mut value: &[u8]) -> Result<Vec<u8>> {
    let (mut out, mut follows_word) = (Vec::new(), false);
    while let Some((before, rest)) = value.split_once_str("=?") {
        let fields: Vec<_> = rest.splitn_str(3, "?").collect();
        let [charset, encoding, rest] = fields[..] else { break };
        let (text, after) = rest.split_once_str("?=").unwrap_or((rest, b""));
        let text = match encoding {
            b"b" | b"B" => from_base64(text),
            b"q" | b"Q" => from_quoted(&text.replace("_", " ")),
            _ => break,
        };
        if !follows_word || !before.trim_ascii().is_empty() {
            out.extend(before);
        }
        out.extend(to_utf8(&text, charset)?);
        (value, follows_word) = (after, true);
    }
    out.extend(value);
    Ok(out)
}
