//! What several of these commands need.

pub mod ends;
pub mod scratch;
