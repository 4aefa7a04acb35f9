//! The `jq` module.

module_table::main!(jq);
