//! Splitting the input into items.

use std::io::BufRead;

use command::{Context, Error, Reader, Result};

#[derive(Default)]
pub struct Splitting {
    /// Items end with this byte and nothing else is special. Without it, blanks, quotes and backslashes are.
    pub delimiter: Option<u8>,
    /// Only newlines separate, though leading blanks are still dropped.
    pub by_line: bool,
    /// The item that ends the input.
    pub end: Option<Vec<u8>>,
}

pub struct Item {
    pub text: Vec<u8>,
    /// A line that ends in a blank goes on into the next.
    pub ends_line: bool,
}

pub struct Items<'a> {
    reader: Reader,
    splitting: &'a Splitting,
    /// An item is cut off once it is this long, since it can never be used.
    longest: usize,
    warned: bool,
}

impl<'a> Items<'a> {
    pub fn new(reader: Reader, splitting: &'a Splitting, longest: usize) -> Self {
        Self { reader, splitting, longest, warned: false }
    }

    #[inline]
    fn byte(&mut self) -> Result<Option<u8>> {
        let byte = self.reader.fill_buf().context(|| "read error")?.first().copied();
        self.reader.consume(1);
        Ok(byte)
    }

    pub fn next(&mut self) -> Result<Option<Item>> {
        let item = match self.splitting.delimiter {
            Some(delimiter) => self.delimited(delimiter)?,
            None => self.word()?.filter(|item| Some(&item.text) != self.splitting.end.as_ref()),
        };
        if item.is_none() {
            self.reader.give_back();
        }
        Ok(item.map(|item| self.cut_at_nul(item)))
    }

    fn cut_at_nul(&mut self, mut item: Item) -> Item {
        if let Some(at) = command::find_byte(0, &item.text).filter(|_| item.text.len() < self.longest) {
            item.text.truncate(at);
            if !std::mem::replace(&mut self.warned, true) {
                command::warn(
                    "WARNING: a NUL character occurred in the input, and no argument can hold one; -0 splits at it",
                );
            }
        }
        item
    }

    fn delimited(&mut self, delimiter: u8) -> Result<Option<Item>> {
        let mut text = Vec::new();
        while text.len() < self.longest {
            match self.byte()? {
                None if text.is_empty() => return Ok(None),
                Some(byte) if byte != delimiter => text.push(byte),
                _ => break,
            }
        }
        Ok(Some(Item { text, ends_line: true }))
    }

    fn word(&mut self) -> Result<Option<Item>> {
        let (mut text, mut started, mut quote) = (Vec::new(), false, None);
        while text.len() < self.longest {
            match (self.byte()?, quote) {
                (None | Some(b'\n'), Some(quote)) => {
                    let kind = if quote == b'"' { "double" } else { "single" };
                    let hint = "by default quotes are special to xargs unless you use the -0 option";
                    return Err(Error::new(format!("unmatched {kind} quote; {hint}")));
                }
                (None, None) => return Ok((!text.is_empty()).then_some(Item { text, ends_line: true })),
                (closer, Some(_)) if closer == quote => quote = None,
                (Some(b' ' | b'\t'..=b'\r'), None) if !started => continue,
                (Some(b'\n'), None) => break,
                (Some(b' ' | b'\t'), None) if !self.splitting.by_line => {
                    return Ok(Some(Item { text, ends_line: false }));
                }
                (Some(b'\\'), None) => text.extend(self.byte()?),
                (opener @ Some(b'"' | b'\''), None) => quote = opener,
                (Some(byte), _) => text.push(byte),
            }
            started = true;
        }
        Ok(Some(Item { text, ends_line: true }))
    }
}
