//! `git show-index`.

use git_repo::files::{self, Temporary};
use git_repo::{Args, Pack, Result};
use git_shared::{misuse, say};

/// Its help.
pub const USAGE: &str = "\
List the rows of the pack index on standard input

usage: git show-index < <pack>.idx
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    if args.next_flag()?.is_some() || !args.operands().is_empty() {
        return Err(misuse(USAGE));
    }
    // An index is read by offset, which a pipe does not allow.
    let mut copy = Temporary::create(std::env::temp_dir().join(files::unique_name("git-index-")), 0o600)?;
    std::io::copy(&mut std::io::stdin(), &mut copy)?;
    let rows = Pack::read_index(copy.path())?;
    let has_checksums = rows.iter().any(|row| row.crc != 0);
    for row in rows {
        let checksum = if has_checksums { format!(" ({:08x})", row.crc) } else { String::new() };
        say!(format!("{} {}{checksum}\n", row.offset, row.id))?;
    }
    Ok(0)
}
