//! Commits as mails: `git format-patch` writes them, and `git am` has them taken apart here.

pub mod format_patch;
mod mailbox;
pub mod mailinfo;
pub mod mailsplit;
mod mime;
mod parts;

pub use mailbox::{Mailbox, is_separator};
pub use parts::{Brackets, Parts, Reading};
