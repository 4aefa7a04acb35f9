//! A git repository, for a process with no threads and no `mmap`.
//!
//! gitoxide's crates supply the formats: objects, pack entries, the index, ignore rules and attributes. This
//! crate does the file access around them, and words its errors as git does.
//!
//! [`Repo::open`] moves to the top of the work tree, so a path from the index or a tree can be opened as it is. Such
//! paths are bytes, with `/` between their names and none at either end.

mod args;
mod attributes;
pub mod cone;
pub mod config;
mod convert;
pub mod date;
mod drafts;
mod encoding;
mod error;
pub mod files;
mod filter;
mod hook;
mod ignore;
mod index;
mod index_extensions;
mod index_file;
mod index_trees;
mod lfs;
mod linked;
mod objects;
pub mod paths;
mod pathspec;
pub mod process;
pub mod refs;
pub mod replace;
mod repo;
pub mod report;
mod resolve_undo;
mod sandbox;
pub mod sharing;
pub mod signals;
mod signature;
mod sparse;
pub mod submodule;
mod trace;
mod untracked;
mod worktree;

pub use args::Args;
pub use attributes::{ATTRIBUTE_SOURCE, Attribute, Attributes, SYSTEM_ATTRIBUTES};
pub use bstr::{self, BStr, BString, ByteSlice, ByteVec};
pub use config::Config;
pub use convert::TextStats;
pub use date::now;
pub use drafts::{Draft, Drafts};
pub use encoding::{Encoding, read_commit};
pub use error::{Context, Error, Result};
pub use gix_date::Time;
pub use gix_glob;
pub use gix_hash::ObjectId;
pub use gix_object::Kind;
pub use ignore::{Ignore, Rule};
pub use index::{Entry, Index, Occasion};
pub use index_extensions::named_by_extensions;
pub use linked::WorkTree;
pub use objects::{
    Commit, EMPTY_BLOB, EMPTY_TREE, Mode, NULL_ID, Object, Objects, Substitutes, Tag, TreeEntry, apply_delta,
    hash, hash_literally, is_well_formed,
};
pub use objects::{IdMap, IdSet, Node, Pack, Paged, Row};
pub use pathspec::Pathspec;
pub use refs::{Head, Refs};
pub use repo::{Layout, Repo};
pub use sandbox::Place;
pub use signature::{Role, Signature};
pub use sparse::Sparse;
pub use submodule::IgnoreSubmodules;
pub use untracked::{Found, Ignored, Scan};
pub use worktree::{FileState, Submodule, Worktree};
