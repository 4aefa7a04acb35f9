//! The subcommands that scripts build on. Each is a module with a `run` and a `USAGE`.

pub mod cat_file;
pub mod check_attr;
pub mod check_mailmap;
pub mod check_ref_format;
pub mod checkout_index;
pub mod cherry;
pub mod column;
pub mod commit_tree;
pub mod diff;
pub mod hook;
pub mod interpret_trailers;
pub mod mktag;
pub mod mktree;
pub mod name_rev;
pub mod pack_refs;
pub mod patch_id;
pub mod read_tree;
pub mod replace;
pub mod sparse_checkout;
pub mod stripspace;
pub mod update_index;
pub mod update_ref;
pub mod var;
pub mod write_tree;
