//! Splits what `read` has read.

use super::line::Line;
use crate::Ifs;
use crate::ifs::Separator;

/// The fields of a line.
pub struct Fields<'a> {
    line: &'a Line,
    /// `None` if nothing is to be split.
    ifs: Option<&'a Ifs>,
    at: usize,
}

impl<'a> Fields<'a> {
    pub fn new(line: &'a Line, ifs: Option<&'a Ifs>) -> Self {
        let mut fields = Self { line, ifs, at: 0 };
        fields.skip_spaces();
        fields
    }

    #[inline]
    fn separator(&self) -> Option<Separator> {
        let separator = self.ifs?.separator_at(&self.line.bytes[self.at..])?;
        self.line.escaped.binary_search(&self.at).is_err().then_some(separator)
    }

    fn skip_spaces(&mut self) {
        while self.separator() == Some(Separator::Space) {
            self.at += 1;
        }
    }

    /// The value of the last variable: the only field left, or else all the rest but trailing white space.
    pub fn rest(&mut self) -> &'a [u8] {
        let mut rest = &self.line.bytes[self.at..];
        let field = self.next().unwrap_or_default();
        if self.at == self.line.bytes.len() {
            return field;
        }
        while let [before @ .., last] = rest
            && self.ifs.and_then(|ifs| ifs.separator_at(&[*last])) == Some(Separator::Space)
        {
            rest = before;
        }
        rest
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let (bytes, start) = (&self.line.bytes, self.at);
        if start == bytes.len() {
            return None;
        }
        while self.at < bytes.len() && self.separator().is_none() {
            self.at += 1;
        }
        let field = &bytes[start..self.at];
        self.skip_spaces();
        if let Some(Separator::Other(length)) = self.separator() {
            self.at += length;
            self.skip_spaces();
        }
        Some(field)
    }
}
