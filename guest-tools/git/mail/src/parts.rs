//! Taking the author, the message and the patch out of a mail.

use git_diff::put;
use git_diff::text::is_blank;
use git_repo::{BString, ByteSlice, Result, bstr};

use crate::is_separator;
use crate::mime::{Entity, decode_words, to_utf8};

/// Which of the words in brackets that start a subject stay.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Brackets {
    /// None.
    #[default]
    Drop,
    /// Those without `PATCH`.
    KeepOthers,
    /// All, and the subject is left as it is.
    Keep,
}

/// How a mail is read.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    /// What stays of the subject.
    pub brackets: Brackets,
    /// What is above a line of scissors is dropped.
    pub cuts: bool,
    /// The message ends with the mail's `Message-ID`.
    pub adds_id: bool,
    /// Lines such as `From:` at the start of the body are part of the message.
    pub ignores_body_fields: bool,
}

/// What a mail has of a commit.
#[derive(Default)]
pub struct Parts {
    /// The author's name.
    pub name: BString,
    /// Their address.
    pub email: BString,
    /// When it was written, as the mail spells it.
    pub date: BString,
    /// The first paragraph of the message.
    pub subject: BString,
    /// The rest of it.
    pub body: BString,
    /// All that follows.
    pub patch: BString,
}

const FIELDS: [&str; 3] = ["from", "subject", "date"];

fn starts_patch(line: &[u8]) -> bool {
    match line.strip_prefix(b"---") {
        Some(rest) => {
            is_blank(rest) && !rest.is_empty()
                || matches!(rest, [b' ', next, ..] if !next.is_ascii_whitespace())
        }
        None => line.starts_with(b"diff -") || line.starts_with(b"Index: "),
    }
}

/// Whether `line` is mostly a perforation, with `>8` or `8<` in it.
fn is_scissors(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    let marked =
        [">8", "8<", ">%", "%<"].iter().fold(line.to_vec(), |line, scissors| line.replace(scissors, "--"));
    let runs =
        marked.split(|&byte| byte != b'-' && !byte.is_ascii_whitespace()).map(|run| run.trim_ascii_start());
    let perforation: usize = runs.clone().map(<[u8]>::len).sum();
    let gaps: usize = runs.map(|run| run.iter().filter(|&&byte| byte != b'-').count()).sum();
    marked != line && line.len() >= 8 && line.len() < perforation * 3 && gaps * 2 < perforation
}

fn squeezed(text: &[u8]) -> BString {
    bstr::join(" ", text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())).into()
}

fn tidy_subject(mut subject: &[u8], brackets: Brackets) -> BString {
    let mut kept = Vec::new();
    loop {
        subject = match (subject, subject.find_byte(b']')) {
            ([b' ' | b'\t' | b':', rest @ ..] | [b'r' | b'R', b'e' | b'E', b':', rest @ ..], _) => rest,
            ([b'[', ..], Some(end)) => {
                if brackets == Brackets::KeepOthers && !subject[..end].contains_str("PATCH") {
                    let is_spaced = subject.get(end + 1).is_some_and(u8::is_ascii_whitespace);
                    kept.extend(&subject[..=end + usize::from(is_spaced)]);
                }
                &subject[end + 1..]
            }
            _ => return squeezed(&[&kept, subject].concat()),
        };
    }
}

/// The name and the address in the header `From`.
fn person(from: &[u8]) -> (BString, BString) {
    let (mut text, mut bytes, mut depth, mut is_quoted) = (Vec::new(), from.iter().copied(), 0, false);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' if is_quoted || depth > 0 => text.extend(bytes.next()),
            b'"' if depth == 0 => is_quoted = !is_quoted,
            _ => {
                depth += if is_quoted { 0 } else { i32::from(byte == b'(') - i32::from(byte == b')') };
                text.push(byte);
            }
        }
    }
    let is_edge = |byte: &u8| byte.is_ascii_whitespace() || b"<>".contains(byte);
    let Some(at) = text.find_byte(b'@').or(text.find_byte(b'<').map(|at| at + 1)) else {
        return Default::default();
    };
    let start = text[..at].iter().rposition(is_edge).map_or(0, |edge| edge + 1);
    let end = text[at..].iter().position(is_edge).map_or(text.len(), |edge| at + edge);
    let before = text[..start].strip_suffix(b"<").unwrap_or(&text[..start]);
    let (name, email) =
        (squeezed(&[before, b" ", text.get(end + 1..).unwrap_or_default()].concat()), &text[start..end]);
    let name = name.strip_prefix(b"(").and_then(|name| name.strip_suffix(b")")).unwrap_or(&name);
    (if name.is_empty() || name.find_byteset("@<>").is_some() { email } else { name }.into(), email.into())
}

impl Parts {
    /// The same, with the author's name and the message in `encoding`.
    #[must_use]
    pub fn encoded(mut self, encoding: git_repo::Encoding) -> Self {
        for text in [&mut self.name, &mut self.subject, &mut self.body] {
            *text = encoding.encode(std::mem::take(text).into()).into();
        }
        self
    }

    /// Takes `mail` apart.
    pub fn of(mail: &[u8], reading: Reading) -> Result<Self> {
        let (entity, mut texts, mut parts) =
            (Entity::parse(mail.trim_ascii_start()), Vec::new(), Self::default());
        entity.decode(0, &mut texts)?;
        // The body may start with fields that overrule the headers. The last of them may go on for more lines.
        let (mut fields, mut last) = ([None, None, None::<Vec<u8>>], None::<usize>);
        let (mut is_at_start, mut is_in_patch) = (true, false);
        for (line, charset) in texts
            .iter()
            .flat_map(|(text, charset)| text.lines_with_terminator().map(move |line| (line, charset)))
        {
            is_in_patch |= starts_patch(line);
            if is_in_patch {
                parts.patch.extend(line);
                continue;
            }
            let line = to_utf8(line, charset)?;
            let field = line.split_once_str(":").and_then(|(name, value)| {
                Some((FIELDS.iter().position(|field| name.eq_ignore_ascii_case(field.as_bytes()))?, value))
            });
            let field = field
                .or(line.starts_with(b"[PATCH] ").then_some((1, &line[..])))
                .filter(|(at, _)| fields[*at].is_none() && !reading.ignores_body_fields);
            match (last.take(), field) {
                _ if reading.cuts && is_scissors(&line) => {
                    (fields, parts.body, is_at_start) = (Default::default(), BString::default(), true)
                }
                _ if !is_at_start => parts.body.extend(line),
                (previous, _) if line == b"\n" => is_at_start = previous.is_none(),
                (Some(at), _) if line.starts_with(b" ") || line.starts_with(b"\t") => {
                    fields[*last.insert(at)].get_or_insert_default().extend(line.trim_ascii_end());
                }
                (_, Some((at, value))) => fields[*last.insert(at)] = Some(value.trim_ascii().into()),
                _ if line.strip_prefix(b">").is_some_and(is_separator) => {}
                _ => (parts.body, is_at_start) = (line.into(), false),
            }
        }
        let [from, subject, date] = [0, 1, 2]
            .map(|at| decode_words(fields[at].as_deref().or(entity.header(FIELDS[at])).unwrap_or_default()));
        ((parts.name, parts.email), parts.date) = (person(&from?), squeezed(&date?));
        parts.subject = if reading.brackets == Brackets::Keep {
            subject?.into()
        } else {
            tidy_subject(&subject?, reading.brackets)
        };
        if let Some(id) = entity.header("message-id").filter(|_| reading.adds_id) {
            put!(&mut parts.body, "Message-ID: ", id, "\n");
        }
        Ok(parts)
    }
}
