//! `diff`: compare files and folders line by line.

mod files;
mod merged;
mod sdiff;
mod settings;
mod side_by_side;
mod walk;

use command::{Args, Result};
pub use sdiff::sdiff;

/// Runs `diff`.
pub fn main(args: Args) -> Result<u8> {
    command::set_failure_status(crate::TROUBLE);
    let (settings, pairs) = settings::parse(args)?;
    Ok(pairs.into_iter().map(|pair| walk::compare_operands(&settings, pair)).max().unwrap_or(0))
}
