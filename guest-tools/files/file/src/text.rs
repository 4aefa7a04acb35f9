//! Recognises text: its encoding, its line ends and its language.

use std::borrow::Cow;

use serde_json::{Deserializer, Value};

use super::FileKind;

const LONG_LINE: usize = 300;

pub struct Text<'a> {
    text: Cow<'a, str>,
    name: &'static str,
    /// As MIME calls it.
    pub encoding: &'static str,
}

pub fn decode(data: &[u8]) -> Option<Text<'_>> {
    // The sample may end within a character.
    let utf8 = str::from_utf8(data).or_else(|error| match error.error_len() {
        None if data.len() as u64 == super::SAMPLE => str::from_utf8(&data[..error.valid_up_to()]),
        _ => Err(error),
    });
    let latin = || data.iter().copied().map(char::from).collect();
    let (text, name, encoding) = match (data, utf8) {
        (_, Ok(text)) if text.is_ascii() => (text.into(), "ASCII text", "us-ascii"),
        ([0xef, 0xbb, 0xbf, ..], Ok(text)) => {
            (text[3..].into(), "Unicode text, UTF-8 (with BOM) text", "utf-8")
        }
        (_, Ok(text)) => (text.into(), "Unicode text, UTF-8 text", "utf-8"),
        ([0xff, 0xfe, ..], _) => {
            (encoding_rs::UTF_16LE.decode(data).0, "Unicode text, UTF-16, little-endian text", "utf-16le")
        }
        ([0xfe, 0xff, ..], _) => {
            (encoding_rs::UTF_16BE.decode(data).0, "Unicode text, UTF-16, big-endian text", "utf-16be")
        }
        _ if data.iter().any(|byte| matches!(byte, 0x80..0xa0)) => {
            (latin(), "Non-ISO extended-ASCII text", "unknown-8bit")
        }
        _ => (latin(), "ISO-8859 text", "iso-8859-1"),
    };
    let is_text = text.bytes().all(|byte| !byte.is_ascii_control() || matches!(byte, 7..=13 | 0x1b));
    is_text.then_some(Text { text, name, encoding })
}

/// A language's name, its MIME type, and whether it is called executable.
type Language = (String, &'static str, bool);

impl Text<'_> {
    pub fn identify(&self) -> FileKind {
        let file_kind = |description, mime_type| FileKind { description, mime_type, encoding: self.encoding };
        if let Some((description, mime_type)) = self.data_format() {
            return file_kind(description.into(), mime_type);
        }
        match self.script().or_else(|| self.language()) {
            Some((name, mime_type, is_executable)) => file_kind(
                format!(
                    "{name}, {}{}{}",
                    self.name,
                    if is_executable { " executable" } else { "" },
                    self.oddities()
                ),
                mime_type,
            ),
            None => file_kind(format!("{}{}", self.name, self.oddities()), "text/plain"),
        }
    }

    /// The formats that are named without their encoding.
    fn data_format(&self) -> Option<(&'static str, &'static str)> {
        let start = self.text.trim_start();
        if start.starts_with(['{', '[']) {
            return match Deserializer::from_str(start)
                .into_iter::<Value>()
                .take(2)
                .try_fold(0, |count, value| value.map(|_| count + 1))
            {
                Ok(1) => Some(("JSON text data", "application/json")),
                Ok(_) => Some(("New Line Delimited JSON text data", "application/x-ndjson")),
                Err(_) => None,
            };
        }
        if start.starts_with("<svg") || (start.starts_with("<?xml") && start.contains("<svg")) {
            return Some(("SVG Scalable Vector Graphics image", "image/svg+xml"));
        }
        let commas =
            |line: &str| line.split('"').step_by(2).map(|bare| bare.matches(',').count()).sum::<usize>();
        let counts: Vec<_> = self.text.lines().take(10).map(commas).collect();
        (counts.len() > 2 && counts[0] > 1 && counts.iter().all(|count| *count == counts[0]))
            .then_some(("CSV text", "text/csv"))
    }

    fn script(&self) -> Option<Language> {
        let line = self.text.strip_prefix("#!")?.lines().next()?.trim();
        let line = line.strip_prefix("/usr/bin/env ").unwrap_or(line);
        let program = line.split(' ').next()?.rsplit('/').next()?;
        let (name, mime_type) = match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "sh" => ("POSIX shell script", "text/x-shellscript"),
            "bash" => ("Bourne-Again shell script", "text/x-shellscript"),
            "python" => ("Python script", "text/x-script.python"),
            "ruby" => ("Ruby script", "text/x-ruby"),
            "perl" => ("Perl script", "text/x-perl"),
            "awk" => ("awk script", "text/x-awk"),
            "node" => return Some(("Node.js script executable".into(), "application/javascript", false)),
            _ => return Some((format!("a {line} script"), "text/plain", true)),
        };
        Some((name.into(), mime_type, true))
    }

    fn language(&self) -> Option<Language> {
        let (text, start) =
            (&*self.text, self.text.chars().take(4096).collect::<String>().to_ascii_lowercase());
        let has_line = |test: fn(&str) -> bool| text.lines().any(test);
        let is_python = |line: &str| {
            (line.starts_with("def ") && line.ends_with("):"))
                || (line.starts_with("from ") && line.contains(" import "))
        };
        let (name, mime_type) = match () {
            _ if text.starts_with("<?xml version=\"1.0\"") => ("XML 1.0 document", "text/xml"),
            _ if text.starts_with("<?php") => ("PHP script", "text/x-php"),
            _ if ["<!doctype html", "<html", "<head>", "<title>"].iter().any(|tag| start.contains(tag)) => {
                ("HTML document", "text/html")
            }
            _ if text.starts_with("diff ") => ("diff output", "text/x-diff"),
            _ if text.starts_with("--- ") && text.contains("\n+++ ") && text.contains("\n@@") => {
                ("unified diff output", "text/x-diff")
            }
            _ if has_line(|line| line.starts_with("#include")) => {
                match text.contains("std::") || text.contains("namespace ") {
                    true => ("C++ source", "text/x-c++"),
                    false => ("C source", "text/x-c"),
                }
            }
            _ if has_line(is_python) => return Some(("Python script".into(), "text/x-script.python", true)),
            _ => return None,
        };
        Some((name.into(), mime_type, false))
    }

    fn oddities(&self) -> String {
        let (text, pairs) = (&*self.text, self.text.matches("\r\n").count());
        let ends = [
            ("CRLF", pairs),
            ("CR", text.matches('\r').count() - pairs),
            ("LF", text.matches('\n').count() - pairs),
        ];
        let ends: Vec<_> = ends.into_iter().filter(|(_, count)| *count > 0).map(|(name, _)| name).collect();
        let longest = text.split(['\r', '\n']).map(|line| line.chars().count()).max().unwrap_or(0);
        let oddities = [
            (longest > LONG_LINE).then(|| format!("very long lines ({longest})")),
            ends.is_empty().then(|| "no line terminators".into()),
            (!ends.is_empty() && ends != ["LF"]).then(|| format!("{} line terminators", ends.join(", "))),
            text.contains('\x1b').then(|| "escape sequences".into()),
            text.contains('\x08').then(|| "overstriking".into()),
        ];
        oddities.into_iter().flatten().map(|oddity| format!(", with {oddity}")).collect()
    }
}
