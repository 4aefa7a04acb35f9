//! `cargo xtask`: the project's chores, one file for each.

mod build_guest;
mod cases;
mod check_guests;
mod guest;
mod patch_crate;
mod project;

use anyhow::Result;
use clap::Parser;

/// Builds and checks Wentle.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the sysroot and guest modules into target/guests
    BuildGuest(build_guest::Options),
    /// Run Cargo for one guest module, with the sysroot and the patched crates
    Guest(guest::Options),
    /// Check the guest workspaces' formatting, lints and unit tests
    CheckGuests(check_guests::Options),
    /// Edit a registry crate that guests use, and save the changes as its patch
    PatchCrate(patch_crate::Options),
    /// Record, confirm or run the cases in tests/cases
    #[command(subcommand)]
    Cases(cases::Action),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::BuildGuest(options) => build_guest::run(options),
        Task::Guest(options) => guest::run(options),
        Task::CheckGuests(options) => check_guests::run(options),
        Task::PatchCrate(options) => patch_crate::run(options),
        Task::Cases(action) => cases::run(action),
    }
}
