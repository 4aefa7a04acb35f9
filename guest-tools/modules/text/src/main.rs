//! The `text` module.

module_table::main!(text);
