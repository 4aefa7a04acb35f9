//! The utilities that search trees of files.

toolkit::multicall! {
    "find" => findutils::find,
    "rg" => rg::rg,
    "wentle-files" => filerequests::main,
    "xargs" => findutils::xargs,
}
