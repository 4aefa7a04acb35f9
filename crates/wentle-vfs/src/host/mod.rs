//! Host folders.
//!
//! Everything is named by a clean relative path and reached afresh from the folder's handle, following no link.
//! No handle to a subfolder is kept, so one that the host moves away or swaps for a link leads nowhere.

mod descriptor;
mod dir;
mod errno;
mod file;
mod filter;
mod folder;
mod folding;
mod growth;
mod history;
mod holes;
mod links;
mod locks;
mod mount;
mod node;
mod owners;
mod walk;

pub(crate) use descriptor::Descriptor;
pub(crate) use dir::{DEEPEST, is_on_host};
pub use dir::{HostDir, Shown};
pub(crate) use errno::HostResult;
pub(crate) use file::HostFile;
pub use filter::GlobError;
pub(crate) use filter::Rules;
pub(crate) use folder::Folder;
pub(crate) use history::Histories;
pub use history::{HiddenHistory, Reason, SurveyRequest, Surveyor, Surveys};
pub(crate) use links::{host_target, rearm, stays_inside};
pub use locks::HostLocks;
pub(crate) use mount::HostMount;
pub(crate) use node::HostNode;
pub(crate) use owners::Owners;
