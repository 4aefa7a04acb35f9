//! `cargo xtask cases`: record, confirm or run the cases in `tests/cases`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use wentle_cases::Suite;

use crate::project;

/// What to do with the cases.
#[derive(clap::Subcommand)]
pub enum Action {
    /// Write what real bash does into the case files
    Record(Selection),
    /// Check the expectations against real bash
    Confirm(Selection),
    /// Check a sandbox against the expectations
    Run {
        /// A program that runs `-c SCRIPT` in a fresh sandbox; never a bare shell
        #[arg(long)]
        binary: PathBuf,
        #[command(flatten)]
        selection: Selection,
    },
}

/// Which cases to take.
#[derive(clap::Args)]
pub struct Selection {
    /// A file or folder (`awk`, `tools/awk.sh`, `shell`), and optionally `:TEXT` from a title
    filters: Vec<String>,
    /// How long one case may take
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
}

impl Selection {
    fn load(&self) -> Result<Suite> {
        let root = project::root().join("tests/cases");
        let filters: Vec<&str> = self.filters.iter().map(String::as_str).collect();
        let suite = Suite::load(root, &filters)?;
        Ok(match self.timeout {
            Some(seconds) => suite.timeout(Duration::from_secs(seconds)),
            None => suite,
        })
    }
}

pub fn run(action: Action) -> Result<()> {
    let report = match action {
        Action::Record(selection) => selection.load()?.record()?,
        Action::Confirm(selection) => selection.load()?.confirm()?,
        Action::Run { binary, selection } => selection.load()?.run(binary)?,
    };
    println!("{report}");
    ensure!(report.is_success(), "some cases failed");
    Ok(())
}
