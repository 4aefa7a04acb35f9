//! The `term` module.

toolkit::multicall! {
    "clear" => term::clear,
    "less" => term::less,
    "more" => term::more,
    "reset" => term::reset,
    "stty" => term::stty,
    "tput" => term::tput,
    "tty" => term::tty,
}
