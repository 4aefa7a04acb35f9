//! What the editors have in common.

pub mod address;
pub mod buffer;
pub mod characters;
pub mod document;
pub mod file;
pub mod pattern;
pub mod screen;
pub mod shell;
pub mod view;
