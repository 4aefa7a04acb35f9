//! Character encodings: those of commit messages, and those that `working-tree-encoding` names.

use crate::{BString, ByteSlice, Commit, Config, ObjectId, Repo, Result};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// How characters are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// UTF-8.
    Utf8,
    /// ISO 8859-1. The Web's tables take that name for Windows-1252.
    Latin1,
    /// UTF-16 or UTF-32.
    Wide(Wide),
    /// One of the others that the Web knows.
    Legacy(&'static encoding_rs::Encoding),
}

/// A form of UTF-16 or UTF-32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wide {
    /// 16 or 32.
    pub bits: usize,
    is_big_endian: bool,
    /// Whether a text starts with a byte order mark, which then decides the order.
    pub is_marked: bool,
}

impl Wide {
    fn named(name: &str) -> Option<Self> {
        let (bits, form) = name.strip_prefix("utf")?.trim_start_matches('-').split_at_checked(2)?;
        let bits = bits.parse().ok().filter(|bits| matches!(bits, 16 | 32))?;
        matches!(form, "" | "le" | "be" | "le-bom" | "be-bom").then(|| Self {
            bits,
            is_big_endian: form.starts_with("be"),
            is_marked: form.len() != 2,
        })
    }

    fn units(self, data: &[u8]) -> impl Iterator<Item = u32> {
        let append = |unit: u32, byte: &u8| unit << 8 | u32::from(*byte);
        data.chunks_exact(self.bits / 8).map(move |bytes| match self.is_big_endian {
            true => bytes.iter().fold(0, append),
            false => bytes.iter().rfold(0, append),
        })
    }

    /// The form that the byte order mark of `data` announces, if it has one.
    pub fn announced_by(self, data: &[u8]) -> Option<Self> {
        let forms = [true, false].map(|is_big_endian| Self { is_big_endian, ..self });
        forms.into_iter().find(|form| form.units(data).next() == Some(BYTE_ORDER_MARK.into()))
    }

    fn decode(self, data: &[u8]) -> Option<String> {
        let announced = self.announced_by(data).filter(|_| self.is_marked);
        let units = announced.unwrap_or(self).units(data).skip(announced.is_some().into());
        match self.bits {
            _ if !data.len().is_multiple_of(self.bits / 8) => None,
            16 => char::decode_utf16(units.map(|unit| unit as u16)).map(|letter| letter.ok()).collect(),
            _ => units.map(char::from_u32).collect(),
        }
    }

    fn encode(self, text: &str) -> Vec<u8> {
        let text: String =
            self.is_marked.then_some(BYTE_ORDER_MARK).into_iter().chain(text.chars()).collect();
        let units: Vec<u32> = match self.bits {
            16 => text.encode_utf16().map(u32::from).collect(),
            _ => text.chars().map(u32::from).collect(),
        };
        let length = self.bits / 8;
        let shift = move |at: usize| 8 * if self.is_big_endian { length - 1 - at } else { at };
        units.into_iter().flat_map(|unit| (0..length).map(move |at| (unit >> shift(at)) as u8)).collect()
    }
}

impl Encoding {
    /// The one that is called `name`.
    pub fn named(name: &[u8]) -> Option<Self> {
        let name = name.to_str().ok()?.to_ascii_lowercase();
        let label = match name.as_str() {
            "utf-8" | "utf8" => return Some(Self::Utf8),
            "iso-8859-1" | "iso8859-1" | "latin1" | "latin-1" => return Some(Self::Latin1),
            "eucjp" => "euc-jp",
            "euckr" => "euc-kr",
            "cp932" => "shift_jis",
            other => other,
        };
        let legacy =
            || encoding_rs::Encoding::for_label(label.as_bytes()).filter(|it| it.output_encoding() == *it);
        Wide::named(label).map(Self::Wide).or_else(|| legacy().map(Self::Legacy))
    }

    /// That of new commits. As in git, nothing is converted to one that is unknown.
    pub fn of_commits(config: &Config) -> Self {
        config.commit_encoding().and_then(|name| Self::named(name)).unwrap_or(Self::Utf8)
    }

    /// That in which commits are shown.
    pub fn of_output(config: &Config) -> Self {
        let chosen =
            config.string("i18n.logOutputEncoding").map(|name| Self::named(name).unwrap_or(Self::Utf8));
        chosen.unwrap_or_else(|| Self::of_commits(config))
    }

    /// `data` in UTF-8, if it is valid in this encoding.
    pub fn decode(self, data: &[u8]) -> Option<String> {
        match self {
            Self::Utf8 => data.to_str().ok().map(Into::into),
            Self::Latin1 => Some(data.iter().copied().map(char::from).collect()),
            Self::Wide(form) => form.decode(data),
            Self::Legacy(table) => {
                table.decode_without_bom_handling_and_without_replacement(data).map(Into::into)
            }
        }
    }

    /// `text`, which is in UTF-8, in this encoding, if that has all its characters.
    pub fn try_encode(self, text: &[u8]) -> Option<Vec<u8>> {
        let text = text.to_str().ok()?;
        match self {
            Self::Utf8 => Some(text.into()),
            Self::Latin1 => text.chars().map(|letter| letter.try_into().ok()).collect(),
            Self::Wide(form) => Some(form.encode(text)),
            Self::Legacy(table) => {
                let (data, _, is_lossy) = table.encode(text);
                (!is_lossy).then(|| data.into())
            }
        }
    }

    /// Converts `text` from UTF-8. As in git, a text that cannot be converted stays as it is.
    pub fn encode(self, text: Vec<u8>) -> Vec<u8> {
        if self == Self::Utf8 { text } else { self.try_encode(&text).unwrap_or(text) }
    }

    /// The commit `id`, with its message and names in this encoding as far as they can be.
    pub fn read_commit(self, repo: &Repo, id: ObjectId) -> Result<Commit> {
        let mut commit = repo.objects.commit(id)?;
        let own = commit.encoding.as_ref().map_or(Some(Self::Utf8), |name| Self::named(name));
        if let Some(own) = own.filter(|own| *own != self) {
            for text in [&mut commit.message, &mut commit.author.name, &mut commit.committer.name] {
                if let Some(converted) = own.decode(text).and_then(|text| self.try_encode(text.as_bytes())) {
                    *text = BString::from(converted);
                }
            }
        }
        Ok(commit)
    }
}

/// The commit `id`, in UTF-8.
pub fn read_commit(repo: &Repo, id: ObjectId) -> Result<Commit> {
    Encoding::Utf8.read_commit(repo, id)
}
