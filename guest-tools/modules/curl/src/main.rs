//! The `curl` module.

toolkit::multicall! {
    "curl" => curl::main,
}
