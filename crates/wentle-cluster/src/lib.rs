//! Records and chunks in an object store, and which node may write each. `docs/cluster.md` explains the protocol.
//!
//! A [`Record`] has a sandbox's files as two streams of bytes, which are cut into chunks. A [`Node`] claims a record
//! through a [`Handle`], and changes it only by conditional writes. [`collect`] deletes the chunks that no record has.
//! Whether a write is safe never depends on a clock; a Lease only decides when a record may be taken from its owner.

mod bucket;
mod chunk;
mod collect;
mod download;
mod error;
mod handle;
mod kubernetes;
mod membership;
mod metrics;
mod node;
mod peers;
mod record;
mod setup;
mod tls;
mod upload;

pub use bucket::Bucket;
pub use collect::{Collected, collect};
pub use download::Download;
pub use error::{Error, Result};
pub use handle::{Change, Handle, Location, Vacancy};
pub use kubernetes::Kubernetes;
pub use node::{Node, Role};
pub use peers::Peer;
pub use record::{Interruption, Record};
pub use upload::Source;
