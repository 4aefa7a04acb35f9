//! The commands that pack and unpack files: `tar`, `zip`, the compressors and their inverses.

mod compression;
pub mod compressors;
mod extraction;
pub mod gzip;
mod stream;
pub mod tar;
mod time;
pub mod zgrep;
pub mod zip;
