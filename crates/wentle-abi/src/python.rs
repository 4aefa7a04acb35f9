//! Where the host puts a user's build of CPython, for the bundled `python3` to find.

/// The interpreter. It exists only in a sandbox that was given one.
pub const INTERPRETER: &str = "/usr/lib/wentle/python";

/// The prefix whose `lib` holds the standard library. Builds that pack their library have it here too.
pub const HOME: &str = "/usr/local";

/// That `lib`.
pub const LIBRARY: &str = "/usr/local/lib";

/// Holds a `sitecustomize.py`. It is not under `/usr`, which builds that pack their library cover with their own.
pub const STARTUP: &str = "/etc/python3";

/// A script that must be run in place of the arguments. It exists only for a build whose `main` is not CPython's.
pub const PRELUDE: &str = "/etc/python3/reactor.py";
