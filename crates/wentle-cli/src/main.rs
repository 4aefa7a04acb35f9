//! The `wentle` binary.

fn main() {
    let status = wentle_cli::main(std::env::args_os().collect());
    // Threads may be blocked reading the real input, and there is nothing to gain by unmapping memory first.
    std::process::exit(status.into());
}
