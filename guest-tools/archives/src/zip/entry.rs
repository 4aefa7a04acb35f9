//! What a zip file's directory says of one member.

use std::io::{Read, Seek};

use jiff::civil;
use zip::result::ZipResult;
use zip::{CompressionMethod, DateTime, ExtraField, System, ZipArchive};

use crate::time;

pub struct Entry {
    pub index: usize,
    pub name: Vec<u8>,
    pub size: u64,
    pub packed: u64,
    pub method: CompressionMethod,
    pub crc: u32,
    pub modified: i64,
    /// With the type bits; `None` if the member was not made on Unix.
    pub mode: Option<u32>,
    pub version: (u8, u8),
    pub is_link: bool,
}

impl Entry {
    pub fn all(archive: &mut ZipArchive<impl Read + Seek>) -> ZipResult<Vec<Self>> {
        let count = archive.len();
        let read = |index| {
            let file = archive.by_index_raw(index)?;
            let exact = file.extra_data_fields().find_map(|field| match field {
                ExtraField::ExtendedTimestamp(times) => times.mod_time().map(i64::from),
                _ => None,
            });
            Ok(Self {
                index,
                name: file.name_raw().into(),
                size: file.size(),
                packed: file.compressed_size(),
                method: file.compression(),
                crc: file.crc32(),
                modified: exact.or_else(|| from_dos(file.last_modified()?)).unwrap_or(0),
                mode: file.unix_mode().filter(|mode| file.system() == System::Unix && *mode != 0),
                version: file.version_made_by(),
                is_link: file.is_symlink(),
            })
        };
        (0..count).map(read).collect()
    }

    pub fn is_folder(&self) -> bool {
        self.name.ends_with(b"/")
    }

    pub fn is_stored(&self) -> bool {
        self.method == CompressionMethod::Stored
    }

    pub fn shown(&self) -> String {
        shown(&self.name)
    }
}

/// A name with carets for its control characters.
pub fn shown(name: &[u8]) -> String {
    let visible = |c: char| if c < ' ' { vec!['^', char::from(c as u8 + b'@')] } else { vec![c] };
    String::from_utf8_lossy(name).chars().flat_map(visible).collect()
}

/// The share of `size` that packing saved.
pub fn percent_saved(size: u64, packed: u64) -> f64 {
    if size == 0 { 0.0 } else { 100.0 * (size as f64 - packed as f64) / size as f64 }
}

fn from_dos(time: DateTime) -> Option<i64> {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(u8::cast_signed);
    time::from_local(
        civil::DateTime::new(time.year().cast_signed(), month, day, hour, minute, second, 0).ok()?,
    )
}

/// MS-DOS counts local time in steps of two seconds, from 1980.
pub fn to_dos(seconds: i64) -> DateTime {
    let time = time::local(seconds.saturating_add(1) & !1);
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(i8::cast_unsigned);
    DateTime::from_date_and_time(time.year().cast_unsigned(), month, day, hour, minute, second)
        .unwrap_or_default()
}
