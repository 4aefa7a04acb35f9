//! The `git` module.

module_table::main!(git);
