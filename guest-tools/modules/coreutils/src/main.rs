//! The `coreutils` module.

module_table::main!(coreutils);
