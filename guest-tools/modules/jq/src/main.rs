//! The `jq` module.

toolkit::multicall! {
    "jq" => jq::jq,
}
