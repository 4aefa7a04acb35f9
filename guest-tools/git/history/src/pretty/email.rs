//! A commit as a mail.

use git_diff::put;
use git_diff::text::{lines, trim_end};
use git_repo::{ByteSlice, Commit};

use super::Pretty;
use crate::date::{DateFormat, Style};
use crate::message::{self, Wrap};

const LONGEST_LINE: usize = 78;
/// RFC 2047's limit for a line with encoded words.
const LONGEST_ENCODED: usize = 76;

impl Pretty<'_> {
    pub(super) fn email(&self, out: &mut Vec<u8>, commit: &Commit, prefix: &[u8]) {
        let (author, (subject, body)) = (&commit.author, message::subject_and_body(&commit.message));
        put!(out, "From: ");
        if needs_encoding(&author.name) {
            encode(out, &author.name, |byte| byte.is_ascii_alphanumeric() || b"!*+-/".contains(&byte));
        } else if author.name.find_byteset(br#"()<>[]:;@,."\"#).is_some() {
            put!(out, "\"", author.name.replace("\\", "\\\\").replace("\"", "\\\""), "\"");
        } else {
            put!(out, author.name);
        }
        if column(out) + author.email.len() + 3
            > if needs_encoding(&author.name) { LONGEST_ENCODED } else { LONGEST_LINE }
        {
            out.push(b'\n');
        }
        put!(out, " <", author.email, ">\nDate: ", DateFormat::from(Style::Rfc).show(author.time), "\n");
        if needs_encoding(&subject) {
            put!(out, "Subject: ", prefix);
            encode(out, &subject, |byte| byte.is_ascii_graphic() && !b"=?_".contains(&byte));
        } else {
            Wrap { width: LONGEST_LINE, first: 0, rest: 1 }
                .fill(out, &[b"Subject: ", prefix, &subject].concat());
        }
        if !commit.message.is_ascii() {
            put!(
                out,
                "\nMIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\n",
                "Content-Transfer-Encoding: 8bit"
            );
        }
        put!(out, "\n\n");
        lines(trim_end(body)).into_iter().for_each(|line| put!(out, trim_end(line), "\n"));
    }
}

fn needs_encoding(text: &[u8]) -> bool {
    !text.is_ascii() || text.contains_str("=?")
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
