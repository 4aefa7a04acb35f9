//! The commands that pack and unpack files: `tar`, `gzip`, `zip` and their inverses.

mod compression;
mod extraction;
pub mod gzip;
mod stream;
pub mod tar;
mod time;
pub mod zip;
