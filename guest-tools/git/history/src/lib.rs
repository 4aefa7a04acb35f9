//! Names, walks and describes the commits of a repository.
//!
//! [`resolve`] turns a name into an object, and [`RangeFlags`] a whole command line into [`Tip`]s. A [`Walk`]
//! lists the commits that those lead to, [`Pretty`] describes one, and a [`Log`] does both and adds the
//! changes.

mod ancestry;
pub mod blame;
pub mod date;
mod decoration;

mod graph;
mod line_range;
mod log;
mod mailmap;
pub mod message;
pub mod notes;
mod pretty;
pub mod range;
pub mod revision;
mod walk;

pub use ancestry::{Ancestry, Node, Queue};
pub use decoration::{DecorationOptions, Decorations};
pub use git_repo::{Encoding, read_commit};
use graph::Graph;
pub use line_range::LineRanges;
pub use log::{Log, LogOptions, MergeDiff};
pub use mailmap::Mailmap;
pub use pretty::template::describe;
pub use pretty::trailers::expand as expand_trailers;
pub use pretty::{Format, Pretty, PrettyOptions, date_format, email};
pub use range::{Part, RangeFlags, Selection, Tip};
pub use revision::{resolve, resolve_as};
pub use walk::{Cherries, Move, Order, Visit, Walk, WalkOptions, pattern_syntax};
