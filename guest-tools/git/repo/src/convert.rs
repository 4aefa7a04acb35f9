//! How a file's contents differ between the work tree and the repository: filters, line ends and `$Id$`.

use crate::filter::Filter;
use crate::{Attribute, Attributes, BStr, ByteSlice, Encoding, ObjectId, Repo, Result, fatal, report};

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
        let attributes = self.attributes(path);
        let mut data = match attributes.get("filter").value() {
            Some(name) => {
                Filter { repo: self, name, direction: "clean", path }.clean(data, staged, stored)?
            }
            None => data,
        };
        if let Some(name) = work_tree_encoding(&attributes)?.filter(|_| !data.is_empty()) {
            match self.decode(path, &data, name) {
                Ok(text) => data = text.into(),
                Err(problem) if stored => return Err(fatal!("{problem}")),
                Err(problem) => report::error(problem),
            }
        }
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
        let attributes = self.attributes(path);
        if *attributes.get("ident") == Attribute::Set {
            data = replace_ident(&data, format!("$Id: {id} $").as_bytes());
        }
        if self.line_ends(&attributes)?.is_some_and(|ends| ends.crlf && ends.adds_cr(&TextStats::of(&data))) {
            data = data.replace("\r\n", "\n").replace("\n", "\r\n");
        }
        if let Some(name) = work_tree_encoding(&attributes)?.filter(|_| !data.is_empty()) {
            match Encoding::named(name).and_then(|encoding| encoding.try_encode(&data)) {
                Some(encoded) => data = encoded,
                None => {
                    report::error(format_args!("failed to encode '{}' from UTF-8 to {name}", path.as_bstr()))
                }
            }
        }
        Ok(data)
    }

    /// The text of the file `path`, which is in the encoding `name`; or else why it is not.
    fn decode(&self, path: &[u8], data: &[u8], name: &BStr) -> std::result::Result<String, String> {
        let (path, encoding) = (path.as_bstr(), Encoding::named(name));
        if let Some(Encoding::Wide(form)) = encoding
            && form.announced_by(data).is_some() != form.is_marked
            && !name.to_ascii_lowercase().ends_with(b"bom")
        {
            let utf = format!("UTF-{}", form.bits);
            let (rule, fact, fitting) = match form.is_marked {
                true => {
                    ("required", "is missing", format!("{utf}BE or {utf}LE (depending on the byte order)"))
                }
                false => ("prohibited", "contains", utf),
            };
            report::hint(format_args!(
                "The file '{path}' {fact} a byte order mark (BOM). Please use {fitting} as working-tree-encoding."
            ));
            return Err(format!("BOM is {rule} in '{path}' if encoded as {name}"));
        }
        let failed = || format!("failed to encode '{path}' from {name} to UTF-8");
        let encoding = encoding.ok_or_else(failed)?;
        let text = encoding.decode(data).ok_or_else(failed)?;
        let is_named =
            |list: &BStr| list.split(|byte| b", ".contains(byte)).any(|it| it.eq_ignore_ascii_case(name));
        let is_checked =
            is_named(self.config.string("core.checkRoundtripEncoding").unwrap_or("SHIFT-JIS".into()));
        if is_checked && encoding.try_encode(text.as_bytes()).as_deref() != Some(data) {
            return Err(format!("encoding '{path}' from {name} to UTF-8 and back is not the same"));
        }
        Ok(text)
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

/// The name of the encoding that a file with `attributes` has in the work tree, unless that is UTF-8.
fn work_tree_encoding(attributes: &Attributes) -> Result<Option<&BStr>> {
    match attributes.get("working-tree-encoding") {
        Attribute::Set | Attribute::Unset => Err(fatal!("true/false are no valid working-tree-encodings")),
        other => {
            Ok(other.value().filter(|name| !name.is_empty() && Encoding::named(name) != Some(Encoding::Utf8)))
        }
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
