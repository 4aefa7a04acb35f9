//! A commit as a mail.

use git_diff::put;
use git_diff::text::{lines, trim_end};
use git_repo::{ByteSlice, Commit, Signature};

use crate::date::{DateFormat, Style};
use crate::message::{self, Wrap};

const LONGEST_LINE: usize = 78;
/// RFC 2047's limit for a line with encoded words.
const LONGEST_ENCODED: usize = 76;

/// The headers of a mail that is not all ASCII.
pub const EIGHT_BIT: &str =
    "MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n";

pub(super) fn write(out: &mut Vec<u8>, commit: &Commit, prefix: &[u8]) {
    let (subject, body) = message::subject_and_body(&commit.message);
    write_sender(out, &commit.author, true);
    write_subject(out, prefix, &subject, true);
    put!(out, if commit.message.is_ascii() { "" } else { EIGHT_BIT }, "\n");
    write_body(out, body);
}

/// Writes the headers `From` and `Date`. If it `encodes`, they are all ASCII.
pub fn write_sender(out: &mut Vec<u8>, sender: &Signature, encodes: bool) {
    let is_encoded = encodes && needs_encoding(&sender.name);
    if is_encoded {
        put!(out, "From: ");
        encode(out, &sender.name, |byte| byte.is_ascii_alphanumeric() || b"!*+-/".contains(&byte));
    } else {
        let name = match sender.name.find_byteset(br#"()<>[]:;@,."\"#) {
            Some(_) => [b"\"", &sender.name.replace("\\", "\\\\").replace("\"", "\\\"")[..], b"\""].concat(),
            None => sender.name.to_vec(),
        };
        Wrap { width: LONGEST_LINE, first: 0, rest: 1 }.fill(out, &[b"From: ", &name[..]].concat());
    }
    if column(out) + sender.email.len() + 3 > if is_encoded { LONGEST_ENCODED } else { LONGEST_LINE } {
        out.push(b'\n');
    }
    put!(out, " <", sender.email, ">\nDate: ", DateFormat::from(Style::Rfc).show(sender.time), "\n");
}

/// Writes the header `Subject`. If it `encodes`, all after the `prefix` is ASCII.
pub fn write_subject(out: &mut Vec<u8>, prefix: &[u8], subject: &[u8], encodes: bool) {
    if encodes && needs_encoding(subject) {
        put!(out, "Subject: ", prefix);
        encode(out, subject, |byte| byte.is_ascii_graphic() && !b"=?_".contains(&byte));
    } else {
        let line = [b"Subject: ", prefix, subject].concat();
        Wrap { width: LONGEST_LINE, first: 0, rest: 1 }.fill(out, trim_end(&line));
    }
    out.push(b'\n');
}

/// Writes `body` without white space at the ends of its lines.
pub fn write_body(out: &mut Vec<u8>, body: &[u8]) {
    lines(trim_end(body)).into_iter().for_each(|line| put!(out, trim_end(line), "\n"));
}

fn needs_encoding(text: &[u8]) -> bool {
    !text.is_ascii() || text.contains_str("=?") || text.contains(&b'\n')
}

fn column(out: &[u8]) -> usize {
    out.iter().rev().take_while(|&&byte| byte != b'\n').count()
}

/// Writes `text` as RFC 2047's encoded words, never splitting a character.
fn encode(out: &mut Vec<u8>, text: &[u8], is_plain: impl Fn(u8) -> bool) {
    const OPENING: &str = "=?UTF-8?q?";
    put!(out, OPENING);
    for (start, end, _) in text.char_indices() {
        let encoded: String = match text[start..end] {
            [byte] if is_plain(byte) => char::from(byte).into(),
            ref bytes => bytes.iter().map(|byte| format!("={byte:02X}")).collect(),
        };
        if column(out) + encoded.len() + 2 > LONGEST_ENCODED {
            put!(out, "?=\n ", OPENING);
        }
        put!(out, encoded);
    }
    put!(out, "?=");
}
