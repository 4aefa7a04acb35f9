//! Talking to another repository.
//!
//! A [`Source`] is fetched from, and a [`Receiver`] is pushed to. Both exchange requests and replies with a server: one
//! of [`serve`], as a child process, or a remote one over HTTP, through the host. Packs are streamed both ways.

pub mod address;
mod advertisement;
mod channel;
pub mod credentials;
mod fetch;
mod http;
pub mod keywords;
mod packet;
mod push;
pub mod serve;

pub use advertisement::RemoteRef;
pub use fetch::{Deepen, Fetched, Listing, Source, Wish, local_tips};
pub use push::{Command, Delivery, Receiver, Verdict};

/// How this git introduces itself.
const AGENT: &str = "git/2.47.0";
