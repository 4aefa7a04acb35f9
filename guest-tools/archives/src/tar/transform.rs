//! `--transform`: renaming members with `s/PATTERN/REPLACEMENT/FLAGS`.

use command::Result;
use posix_regex::{Captures, Regex, Syntax};
use tar::EntryType;

use super::member::Member;
use super::misuse;

pub struct Transform {
    regex: Regex,
    replacement: Vec<u8>,
    /// The number of the first match to replace, from 1.
    first: usize,
    is_global: bool,
    /// The flags `R`, `S` and `H`, which exempt names, symbolic links' targets and hard links' targets.
    exempt: Vec<u8>,
}

impl Transform {
    /// Reads commands separated by semicolons.
    pub fn parse_all(mut script: &[u8]) -> Result<Vec<Self>> {
        let invalid = || misuse("Invalid transform expression");
        let mut transforms = Vec::new();
        while !script.is_empty() {
            let [b's', delimiter, rest @ ..] = script else { return Err(invalid()) };
            let (pattern, rest) = split_part(rest, *delimiter).ok_or_else(invalid)?;
            let (replacement, rest) = split_part(rest, *delimiter).ok_or_else(invalid)?;
            let flags;
            (flags, script) = split_part(rest, b';').unwrap_or((rest.into(), b""));
            if let Some(unknown) = flags.iter().find(|flag| !b"gixrshRSH0123456789".contains(flag)) {
                return Err(misuse(format!(
                    "Unknown flag in transform expression: {}",
                    char::from(*unknown)
                )));
            }
            let options = posix_regex::Options {
                syntax: if flags.contains(&b'x') { Syntax::Extended } else { Syntax::Basic },
                ignore_case: flags.contains(&b'i'),
                utf8: command::locale::is_utf8(),
                ..Default::default()
            };
            let regex =
                Regex::new(&pattern, options).map_err(|error| misuse(format!("{}: {error}", invalid())))?;
            let digits: String =
                flags.iter().filter(|flag| flag.is_ascii_digit()).map(|digit| char::from(*digit)).collect();
            let (first, is_global) = (digits.parse().unwrap_or(1), flags.contains(&b'g'));
            transforms.push(Self { regex, replacement, first, is_global, exempt: flags });
        }
        Ok(transforms)
    }

    pub fn apply(&self, member: &mut Member) {
        if !self.exempt.contains(&b'R') {
            member.name = self.substitute(&member.name);
        }
        let exemption = if member.kind == EntryType::Link { b'H' } else { b'S' };
        if !member.target.is_empty() && !self.exempt.contains(&exemption) {
            member.target = self.substitute(&member.target);
        }
    }

    fn substitute(&self, name: &[u8]) -> Vec<u8> {
        let (mut result, mut done, mut captures) = (Vec::new(), 0, Captures::default());
        let limit = if self.is_global { usize::MAX } else { 1 };
        for found in self.regex.find_iter(name).skip(self.first.saturating_sub(1)).take(limit) {
            self.regex.captures_at(name, found.start, &mut captures);
            result.extend(&name[done..found.start]);
            self.expand(|group| captures.get(group).map_or(&[], |span| &name[span]), &mut result);
            done = found.end;
        }
        [&result, &name[done..]].concat()
    }

    fn expand<'a>(&self, group: impl Fn(usize) -> &'a [u8], result: &mut Vec<u8>) {
        let mut recase: fn(&u8) -> u8 = |byte| *byte;
        let mut bytes = self.replacement.iter();
        while let Some(byte) = bytes.next() {
            match (byte, if *byte == b'\\' { bytes.next() } else { None }) {
                (b'&', _) => result.extend(group(0).iter().map(recase)),
                (_, Some(digit @ b'0'..=b'9')) => {
                    result.extend(group((digit - b'0').into()).iter().map(recase))
                }
                (_, Some(b'L')) => recase = u8::to_ascii_lowercase,
                (_, Some(b'U')) => recase = u8::to_ascii_uppercase,
                (_, Some(b'E')) => recase = |byte| *byte,
                (_, Some(literal)) | (literal, None) => result.push(recase(literal)),
            }
        }
    }
}

/// What precedes the first delimiter that has no backslash, and what follows it.
fn split_part(mut text: &[u8], delimiter: u8) -> Option<(Vec<u8>, &[u8])> {
    let mut part = Vec::new();
    loop {
        match text {
            [first, rest @ ..] if *first == delimiter => return Some((part, rest)),
            [b'\\', next, ..] if *next == delimiter => part.push(text.split_off(..2)?[1]),
            [b'\\', _, ..] => part.extend(text.split_off(..2)?),
            _ => part.push(*text.split_off_first()?),
        }
    }
}
