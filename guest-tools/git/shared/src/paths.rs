//! The paths that a command is given, on its command line or in a file.

use std::io::{self, Read};

use git_repo::{Args, BString, ByteSlice, Context, Error, Repo, Result, fatal, report};
use git_repo::{Index, Mode, Pathspec, Worktree};

/// The contents of the file that the user named, or of standard input for `-`.
pub fn read_input(repo: &Repo, name: &[u8]) -> io::Result<Vec<u8>> {
    read_input_anywhere(Some(repo), name)
}

/// Likewise, for a command that also works outside a repository.
pub fn read_input_anywhere(repo: Option<&Repo>, name: &[u8]) -> io::Result<Vec<u8>> {
    let file = repo.map_or_else(|| command::path(name).into(), |repo| repo.user_file(name));
    if name == b"-" { read_stdin() } else { std::fs::read(file) }
}

/// All of standard input.
pub fn read_stdin() -> io::Result<Vec<u8>> {
    let mut data = Vec::new();
    io::stdin().read_to_end(&mut data)?;
    Ok(data)
}

/// The paths in `text`: ended by NULs, or one to a line and perhaps quoted.
pub fn split_list(text: &[u8], nul: bool) -> Vec<BString> {
    if nul {
        return text.split_str("\0").filter(|path| !path.is_empty()).map(BString::from).collect();
    }
    text.lines().map(git_repo::paths::unquote).collect()
}

/// `--pathspec-from-file` and `--pathspec-file-nul`.
#[derive(Default)]
pub struct PathList {
    file: Option<BString>,
    nul: bool,
}

impl PathList {
    /// Takes `flag`, which the command has no other use for.
    pub fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        match flag {
            "--pathspec-from-file" => self.file = Some(args.value()?),
            "--pathspec-file-nul" => self.nul = true,
            _ => return Err(args.unsupported()),
        }
        Ok(())
    }

    /// The paths in the file, or if none was named, the `operands`.
    pub fn or(&self, repo: &Repo, operands: &[BString]) -> Result<Vec<BString>> {
        match &self.file {
            None if self.nul => {
                Err(fatal!("the option '--pathspec-file-nul' requires '--pathspec-from-file'"))
            }
            None => Ok(operands.to_vec()),
            Some(_) if !operands.is_empty() => {
                Err(fatal!("'--pathspec-from-file' and pathspec arguments cannot be used together"))
            }
            Some(file) => {
                let text =
                    read_input(repo, file).context(|| format!("could not open '{file}' for reading"))?;
                Ok(split_list(&text, self.nul))
            }
        }
    }
}

/// Fails, naming them, if there are any `unmatched` arguments.
pub fn require_known(unmatched: Vec<BString>) -> Result<()> {
    for argument in &unmatched {
        report::error(format_args!("pathspec '{argument}' did not match any file(s) known to git"));
    }
    if unmatched.is_empty() { Ok(()) } else { Err(Error::silent(1)) }
}

/// Names the arguments that match only files that are left out of the work tree, and none of the `new` paths.
/// Returns whether there are any.
pub fn report_left_out(worktree: &Worktree, index: &Index, pathspec: &Pathspec, new: &[BString]) -> bool {
    let mut found = false;
    for (argument, part) in pathspec.parts() {
        let mut matched =
            index.entries().iter().filter(|entry| part.matches_entry(&entry.path, entry.mode)).peekable();
        let Some(&first) = matched.peek() else { continue };
        if matched.all(|entry| worktree.is_left_out(entry))
            && !new.iter().any(|path| part.matches_entry(path, Mode::SUBMODULE))
        {
            let why = if first.skip_worktree { "marked skip-worktree" } else { "hidden from this sandbox" };
            report::error(format_args!("'{argument}' matches only what is {why}, which is left as it is"));
            found = true;
        }
    }
    found
}
