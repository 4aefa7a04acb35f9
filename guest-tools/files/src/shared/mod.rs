//! What several of these commands need.

pub mod backup;
pub mod copy;
pub mod deep;
pub mod file;
pub mod resolve;
pub mod size;
pub mod targets;
pub mod walk;
