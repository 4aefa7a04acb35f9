//! Why some well-known commands cannot exist in a sandbox, and what works instead.
//!
//! They are not installed as stubs, so that a script which looks for one learns the truth.

const NO_PACKAGES: &str =
    "system packages are native code, which cannot run in this sandbox; pip installs pure Python packages";
const NO_CONDA: &str =
    "conda's packages are native code, which cannot run in this sandbox; use python3 -m venv and pip";
const NO_COMPILER: &str = "native code cannot be built or run in this sandbox; write it in Python or bash, or build it \
                           for wasm32-wasip1 outside and add it with --command";

/// What to add to the message that the command `name` was not found. It is empty for most.
pub fn explanation(name: &[u8]) -> String {
    let name = str::from_utf8(name).unwrap_or_default();
    // As in `/usr/bin/gcc-12`.
    let name =
        name.rsplit('/').next().unwrap_or(name).trim_end_matches(|it: char| it.is_ascii_digit() || it == '-');
    let why = match name {
        "add-apt-repository" | "apk" | "apt" | "apt-cache" | "apt-get" | "aptitude" | "brew" | "dnf"
        | "dpkg" | "microdnf" | "pacman" | "rpm" | "snap" | "yum" | "zypper" => NO_PACKAGES,
        "conda" | "mamba" | "micromamba" | "pixi" => NO_CONDA,
        "c++" | "cargo" | "cc" | "clang" | "clang++" | "g++" | "gcc" | "gfortran" | "go" | "ld" | "rustc"
        | "rustup" => NO_COMPILER,
        _ => return String::new(),
    };
    format!(" ({why})")
}
