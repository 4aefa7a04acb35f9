//! `diff -D` and the line and group formats: both files as one text, laid out by templates.

use std::ops::Range;

use command::{Error, Output, Result};
use linediff::Change;

type Template = Option<Vec<u8>>;

#[derive(Default)]
pub struct Templates {
    pub old_line: Template,
    pub new_line: Template,
    pub same_line: Template,
    pub old_group: Template,
    pub new_group: Template,
    pub same_group: Template,
    pub changed_group: Template,
}

impl Templates {
    pub fn use_ifdef(&mut self, name: &str) {
        let name = name.replace('%', "%%");
        self.old_group = Some(format!("#ifndef {name}\n%<#endif /* ! {name} */\n").into());
        self.new_group = Some(format!("#ifdef {name}\n%>#endif /* {name} */\n").into());
        self.changed_group =
            Some(format!("#ifndef {name}\n%<#else /* {name} */\n%>#endif /* {name} */\n").into());
    }

    pub fn write(&self, old: &[&[u8]], new: &[&[u8]], changes: &[Change]) -> Result<()> {
        let removed = self.old_group.as_deref().or(self.changed_group.as_deref()).unwrap_or(b"%<");
        let added = self.new_group.as_deref().or(self.changed_group.as_deref()).unwrap_or(b"%>");
        let replaced = self.changed_group.clone().unwrap_or_else(|| [removed, added].concat());
        let same = self.same_group.as_deref().unwrap_or(b"%=");

        let end = Change { old: old.len()..old.len(), new: new.len()..new.len() };
        let (mut x, mut y) = (0, 0);
        for change in changes.iter().chain([&end]) {
            let common = Change { old: x..change.old.start, new: y..change.new.start };
            if !common.old.is_empty() || !common.new.is_empty() {
                self.group(same, old, new, &common)?;
            }
            match (change.old.is_empty(), change.new.is_empty()) {
                (true, true) => {}
                (true, false) => self.group(added, old, new, change)?,
                (false, true) => self.group(removed, old, new, change)?,
                (false, false) => self.group(&replaced, old, new, change)?,
            }
            (x, y) = (change.old.end, change.new.end);
        }
        Ok(())
    }

    fn group(&self, template: &[u8], old: &[&[u8]], new: &[&[u8]], change: &Change) -> Result<()> {
        let text = |letter| match letter {
            b'<' => Some(lines(&self.old_line, old, change.old.clone())),
            b'=' => Some(lines(&self.same_line, old, change.old.clone())),
            b'>' => Some(lines(&self.new_line, new, change.new.clone())),
            _ => None,
        };
        expand(template, &text, &|letter| {
            let range = if letter.is_ascii_lowercase() { &change.old } else { &change.new };
            let at = b"eflmn".iter().position(|known| *known == letter.to_ascii_lowercase())?;
            Some([range.start, range.start + 1, range.end, range.end + 1, range.len()][at])
        })
    }
}

fn lines(template: &Template, lines: &[&[u8]], mut range: Range<usize>) -> Result<()> {
    range.try_for_each(|index| {
        let line = lines[index];
        let text = |letter| match letter {
            b'L' => Some(Output::stdout().put(line)),
            b'l' => Some(Output::stdout().put(line.strip_suffix(b"\n").unwrap_or(line))),
            _ => None,
        };
        expand(template.as_deref().unwrap_or(b"%l\n"), &text, &|letter| (letter == b'n').then_some(index + 1))
    })
}

/// Writes a template. `text` writes what a letter such as the `L` of `%L` stands for, and `number` gives the
/// value of one such as the `n` of `%3dn`.
fn expand(
    mut template: &[u8],
    text: &dyn Fn(u8) -> Option<Result<()>>,
    number: &dyn Fn(u8) -> Option<usize>,
) -> Result<()> {
    let mut out = Output::stdout();
    while let Some(at) = memchr::memchr(b'%', template) {
        out.put(&template[..at])?;
        let directive = &template[at + 1..];
        let (flags, rest) =
            directive.split_at(directive.iter().take_while(|byte| b"-0123456789".contains(byte)).count());
        template = match (flags, rest) {
            ([], [byte @ b'%', rest @ ..] | [b'c', b'\'', byte, b'\'', rest @ ..]) => {
                out.put_byte(*byte).map(|()| rest)?
            }
            (
                [],
                [b'c', b'\'', b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', b'\'', rest @ ..],
            ) => out.put_byte((a & 3) << 6 | (b & 7) << 3 | c & 7).map(|()| rest)?,
            ([], [letter, rest @ ..]) if let Some(written) = text(*letter) => written.map(|()| rest)?,
            (_, [b'd', letter, rest @ ..]) if let Some(number) = number(*letter) => {
                let width =
                    String::from_utf8_lossy(flags).trim_start_matches('-').parse::<u16>().unwrap_or(0).into();
                match flags {
                    [b'-', ..] => write!(out, "{number:<width$}")?,
                    [b'0', ..] => write!(out, "{number:0width$}")?,
                    _ => write!(out, "{number:width$}")?,
                }
                rest
            }
            _ => return Err(Error::new(format!("unsupported format: %{}", directive.escape_ascii()))),
        };
    }
    out.put(template)
}
