//! Names, walks and describes the commits of a repository.

mod ancestry;
pub mod date;
mod graph;
mod mailmap;
pub mod message;
pub mod revision;

pub use ancestry::{Ancestry, Node, Queue};
pub use graph::Graph;
pub use mailmap::Mailmap;
pub use revision::{resolve, resolve_as};
