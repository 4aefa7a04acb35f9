//! The `files` module.

module_table::main!(files);
