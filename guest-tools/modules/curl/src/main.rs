//! The `curl` module.

module_table::main!(curl);
