//! How a file's contents differ between the work tree and the repository: filters, line ends and `$Id$`.

use crate::filter::Filter;
use crate::{Attribute, Attributes, ByteSlice, Error, ObjectId, Repo, Result, fatal, report};

/// What decides whether contents are text, and how their lines end.
#[derive(Default)]
pub struct TextStats {
    /// Lines that end with CRLF.
    pub crlf: usize,
    /// Lines that end with LF alone.
    pub lf: usize,
    /// Whether there is a NUL, a CR alone, or much that is not printable.
    pub is_binary: bool,
}

impl TextStats {
    /// Examines `data`.
    pub fn of(data: &[u8]) -> Self {
        // DOS marks the end of a file with Ctrl-Z.
        let data = data.strip_suffix(b"\x1a").unwrap_or(data);
        let count = |wanted: fn(u8) -> bool| data.iter().filter(|&&byte| wanted(byte)).count();
        let (crlf, cr, lf) =
            (data.find_iter("\r\n").count(), count(|byte| byte == b'\r'), count(|byte| byte == b'\n'));
        let control = count(|byte| matches!(byte, 0..=7 | 11 | 14..=26 | 28..=31 | 127));
        let is_binary = cr > crlf || data.contains(&0) || (data.len() - cr - lf - control) / 128 < control;
        Self { crlf, lf: lf - crlf, is_binary }
    }
}

/// How the line ends of a file are converted.
#[derive(Clone, Copy)]
struct LineEnds {
    /// Whether to convert only what looks like text.
    guess: bool,
    /// Whether the work tree has CRLF.
    crlf: bool,
}

impl LineEnds {
    fn adds_cr(self, stats: &TextStats) -> bool {
        self.crlf && stats.lf > 0 && !(self.guess && (stats.is_binary || stats.crlf > 0))
    }
}

impl Repo {
    /// The contents to store for the file `path` that holds `data`. The index has `staged` for it. If they are to be
    /// `stored`, the user is warned about line ends that a checkout would not bring back.
    pub fn to_blob(
        &self,
        path: &[u8],
        data: Vec<u8>,
        staged: Option<ObjectId>,
        stored: bool,
    ) -> Result<Vec<u8>> {
        let attributes = self.convertible(path)?;
        let mut data = match attributes.get("filter").value() {
            Some(name) => {
                Filter { repo: self, name, direction: "clean", path }.clean(data, staged, stored)?
            }
            None => data,
        };
        if let Some(ends) = self.line_ends(&attributes)? {
            let stats = TextStats::of(&data);
            if !(ends.guess && stats.is_binary) {
                // A file that was committed with CRLF is left so, unless it is declared to be text.
                let strips = stats.crlf > 0 && !(ends.guess && self.has_crlf(staged)?);
                if stored {
                    self.check_round_trip(path, ends, &stats, strips)?;
                }
                if strips {
                    data = data.replace("\r\n", "\n");
                }
            }
        }
        Ok(if *attributes.get("ident") == Attribute::Set { replace_ident(&data, b"$Id$") } else { data })
    }

    /// The contents that the file `path` gets in the work tree from the blob `id`.
    pub fn to_file(&self, path: &[u8], id: ObjectId) -> Result<Vec<u8>> {
        self.smudge(path, id, self.objects.blob(id)?)
    }

    /// Like [`Self::to_file`], given the blob's `data`.
    pub fn smudge(&self, path: &[u8], id: ObjectId, data: Vec<u8>) -> Result<Vec<u8>> {
        let data = self.expand(path, id, data)?;
        match self.attributes(path).get("filter").value() {
            Some(name) => Filter { repo: self, name, direction: "smudge", path }.smudge(data),
            None => Ok(data),
        }
    }

    /// Like [`Self::smudge`], but without the file's filter.
    pub(crate) fn expand(&self, path: &[u8], id: ObjectId, mut data: Vec<u8>) -> Result<Vec<u8>> {
        let attributes = self.convertible(path)?;
        if *attributes.get("ident") == Attribute::Set {
            data = replace_ident(&data, format!("$Id: {id} $").as_bytes());
        }
        if self.line_ends(&attributes)?.is_some_and(|ends| ends.crlf && ends.adds_cr(&TextStats::of(&data))) {
            data = data.replace("\r\n", "\n").replace("\n", "\r\n");
        }
        Ok(data)
    }

    fn convertible(&self, path: &[u8]) -> Result<Attributes> {
        let attributes = self.attributes(path);
        match attributes
            .get("working-tree-encoding")
            .value()
            .filter(|name| !name.eq_ignore_ascii_case(b"utf-8"))
        {
            Some(name) => {
                Err(Error::unsupported(format_args!("working-tree-encoding={name}, of {},", path.as_bstr())))
            }
            None => Ok(attributes),
        }
    }

    fn line_ends(&self, attributes: &Attributes) -> Result<Option<LineEnds>> {
        let is = |key, value: &str| {
            self.config.string(key).is_some_and(|set| set.eq_ignore_ascii_case(value.as_bytes()))
        };
        let input = is("core.autocrlf", "input");
        let automatic = !input && self.config.flag("core.autocrlf", false)?;
        let eol = attributes.get("eol").value().filter(|eol| *eol == "lf" || *eol == "crlf");
        let crlf = eol.map_or(automatic || (!input && is("core.eol", "crlf")), |eol| eol == "crlf");
        let text = [attributes.get("text"), attributes.get("crlf")]
            .into_iter()
            .find(|a| **a != Attribute::Unspecified);
        Ok(match text {
            Some(Attribute::Unset) => None,
            Some(Attribute::Set) => Some(LineEnds { guess: false, crlf }),
            Some(Attribute::Value(value)) if value == "auto" => Some(LineEnds { guess: true, crlf }),
            Some(Attribute::Value(value)) if value == "input" => Some(LineEnds { guess: false, crlf: false }),
            _ if eol.is_some() => Some(LineEnds { guess: false, crlf }),
            _ => (automatic || input).then_some(LineEnds { guess: true, crlf }),
        })
    }

    fn has_crlf(&self, blob: Option<ObjectId>) -> Result<bool> {
        let stats = blob.map(|id| self.objects.blob(id)).transpose()?.map(|data| TextStats::of(&data));
        Ok(stats.is_some_and(|stats| !stats.is_binary && stats.crlf > 0))
    }

    fn check_round_trip(&self, path: &[u8], ends: LineEnds, before: &TextStats, strips: bool) -> Result<()> {
        let stripped = if strips { before.crlf } else { 0 };
        let blob = TextStats { crlf: before.crlf - stripped, lf: before.lf + stripped, ..*before };
        let (from, to) = match ends.adds_cr(&blob) {
            false if strips => ("CRLF", "LF"),
            true if before.lf > 0 => ("LF", "CRLF"),
            _ => return Ok(()),
        };
        let path = path.as_bstr();
        if self.config.string("core.safecrlf").is_none_or(|value| value == "warn") {
            report::warning(format_args!(
                "in the working copy of '{path}', {from} will be replaced by {to} the next time Git touches it"
            ));
        } else if self.config.flag("core.safecrlf", false)? {
            return Err(fatal!("{from} would be replaced by {to} in {path}"));
        }
        Ok(())
    }
}

/// Replaces each `$Id$`, and each `$Id:...$` within a line.
fn replace_ident(mut data: &[u8], replacement: &[u8]) -> Vec<u8> {
    let mut result = Vec::with_capacity(data.len());
    while let Some((before, after)) = data.split_once_str("$Id") {
        let end =
            after.find_byteset("$\n").filter(|&end| after[end] == b'$' && (end == 0 || after[0] == b':'));
        result.extend_from_slice(before);
        result.extend_from_slice(if end.is_some() { replacement } else { b"$Id" });
        data = &after[end.map_or(0, |end| end + 1)..];
    }
    result.extend_from_slice(data);
    result
}
