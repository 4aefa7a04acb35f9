//! How `du` and `df` show sizes.

use std::ffi::OsStr;

use command::{Error, OsStrExt, Result, quote};
use gnu_options::number;

#[derive(Clone)]
pub enum Scale {
    /// In the largest power of this base that fits.
    Human(u64),
    /// In blocks of a size, followed by a unit if the size was given as one alone.
    Blocks(u64, String),
}

impl Scale {
    pub fn blocks(size: u64) -> Self {
        Self::Blocks(size, String::new())
    }

    /// The default, which the variable `own` or a general one may set.
    pub fn from_environment(own: &str) -> Self {
        let set = [own, "BLOCK_SIZE", "BLOCKSIZE"].into_iter().find_map(std::env::var_os);
        set.and_then(|text| Self::parse(&text).ok()).unwrap_or_else(Self::standard)
    }

    pub fn standard() -> Self {
        Self::blocks(if std::env::var_os("POSIXLY_CORRECT").is_some() { 512 } else { 1024 })
    }

    pub fn parse(text: &OsStr) -> Result<Self> {
        match (text.as_bytes(), number::parse_size(text.as_bytes())) {
            (b"human-readable", _) => Ok(Self::Human(1024)),
            (b"si", _) => Ok(Self::Human(1000)),
            ([b'0'..=b'9', ..], Ok(size @ 1..)) => Ok(Self::blocks(size)),
            ([_, rest @ ..], Ok(size @ 1..)) => {
                let base = if rest == b"B" { 1000 } else { 1024 };
                Ok(Self::Blocks(size, format!("{}{}", unit(size.ilog(base), base), rest.escape_ascii())))
            }
            _ => Err(Error::new(format!("invalid --block-size argument {}", quote::always(text)))),
        }
    }

    /// Rounds up.
    pub fn show(&self, bytes: u64) -> String {
        let base = match self {
            Self::Blocks(size, unit) => return format!("{}{unit}", bytes.div_ceil(*size)),
            Self::Human(base) if bytes < *base => return bytes.to_string(),
            Self::Human(base) => *base,
        };
        let power = bytes.ilog(base);
        let tenths = (u128::from(bytes) * 10).div_ceil(base.pow(power).into()) as u64;
        match tenths.div_ceil(10) {
            _ if tenths < 100 => format!("{}.{}{}", tenths / 10, tenths % 10, unit(power, base)),
            whole if whole < base => format!("{whole}{}", unit(power, base)),
            _ => format!("1.0{}", unit(power + 1, base)),
        }
    }
}

fn unit(power: u32, base: u64) -> &'static str {
    if (power, base) == (1, 1000) { "k" } else { ["", "K", "M", "G", "T", "P", "E", "Z"][power as usize] }
}
