//! The paths that a command is given, on its command line or in a file.

use std::io::{self, Read};

use git_repo::{Args, BString, ByteSlice, Context, Error, Repo, Result, fatal, report};
use git_repo::{Entry, Index, Mode, Pathspec, Worktree};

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

/// The lines of standard input, or with `nul` what NULs end. The output so far is flushed before each is awaited,
/// since the caller may be waiting for it.
pub fn stdin_records(nul: bool) -> impl Iterator<Item = Result<BString>> {
    let mut input = io::BufReader::new(io::stdin());
    let mut next = move || {
        let (end, mut record) = (if nul { 0 } else { b'\n' }, Vec::new());
        if !input.buffer().contains(&end) {
            command::Output::stdout().flush()?;
        }
        let is_read = io::BufRead::read_until(&mut input, end, &mut record)? > 0;
        record.pop_if(|last| *last == end);
        Ok(is_read.then(|| record.into()))
    };
    std::iter::from_fn(move || next().transpose())
}

/// The paths on standard input, as they arrive. On a line, one may be quoted.
pub fn stdin_paths(nul: bool) -> impl Iterator<Item = Result<BString>> {
    let unquote = |line: BString| git_repo::paths::unquote(line.strip_suffix(b"\r").unwrap_or(&line));
    stdin_records(nul).map(move |record| if nul { record } else { record.map(unquote) })
}

/// The path from the top of the work tree that the user means by `argument`.
pub fn inside(repo: &Repo, argument: &[u8]) -> Result<BString> {
    let top = repo.work_tree.as_ref().unwrap_or(&repo.git_dir).display();
    repo.tracked_path(argument)
        .ok_or_else(|| fatal!("'{}' is outside repository at '{top}'", argument.as_bstr()))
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

    /// Whether a file was named.
    pub fn is_given(&self) -> bool {
        self.file.is_some()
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
/// Hidden ones are reported here, and those that `is_outside` a sparse checkout are added to `outside`.
/// Returns whether any is hidden.
pub fn find_left_out(
    worktree: &Worktree,
    index: &Index,
    (pathspec, new): (&Pathspec, &[BString]),
    is_outside: &dyn Fn(&Entry) -> bool,
    outside: &mut Vec<BString>,
) -> bool {
    let mut is_any_hidden = false;
    for (argument, part) in pathspec.parts() {
        let mut matched =
            index.entries().iter().filter(|entry| part.matches_entry(&entry.path, entry.mode)).peekable();
        let Some(&first) = matched.peek() else { continue };
        if !matched.all(|entry| is_outside(entry) || worktree.is_hidden(&entry.path))
            || new.iter().any(|path| part.matches_entry(path, Mode::SUBMODULE))
        {
            continue;
        }
        if is_outside(first) {
            outside.push(argument.into());
        } else {
            report::error(format_args!(
                "'{argument}' matches only what is hidden from this sandbox, which is left as it is"
            ));
            is_any_hidden = true;
        }
    }
    is_any_hidden
}
