//! The native half of the Node package: the `wentle` crate's API, with each future wrapped as an [`Operation`].
//!
//! No thread of Wentle's ever runs JavaScript or holds one of its values. The event loop polls each future, and fetches
//! the calls of its commands from a queue. So JavaScript cannot stall a guest's thread, and a worker can end at any time.
//!
//! `js/native.ts` describes these exports. The TypeScript around it has checked the type of every argument.
//!
//! [`Operation`]: operation::Operation

#![allow(missing_docs, reason = "napi wants its exports reachable, and `js/native.ts` describes them")]

pub mod calls;
pub mod changes;
mod closable;
pub mod command;
pub mod error;
pub mod files;
pub mod grants;
pub mod job;
pub mod operation;
pub mod process;
pub mod runtime;
pub mod sandbox;
pub mod session;
pub mod stream;
pub mod values;
