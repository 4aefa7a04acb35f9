//! The commands `diff`, `diff3`, `sdiff`, `cmp` and `patch`. The algorithms and formats are in `linediff`.

pub mod cmp;
pub mod diff;
pub mod diff3;
pub mod patch;

/// The exit status for trouble, as 1 means that files differ or hunks failed.
const TROUBLE: u8 = 2;

/// Whether `category`, such as `LC_TIME`, has the C locale, for which POSIX prescribes some texts.
fn is_posix_locale(category: &str) -> bool {
    let mut settings = ["LC_ALL", category, "LANG"].into_iter().filter_map(std::env::var_os);
    settings.find(|value| !value.is_empty()).is_none_or(|value| value == "C" || value == "POSIX")
}
