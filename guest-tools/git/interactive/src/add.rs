//! `git add -i`: a menu of ways to change the index. Each is left to the command that does it.

use std::collections::BTreeMap;

use git_repo::{BString, ByteSlice, Repo, Result};
use git_shared::{child, plural, say};

use crate::Purpose;
use crate::menu::{choose_command, choose_many};

const COMMANDS: [&str; 8] = ["status", "update", "revert", "add untracked", "patch", "diff", "quit", "help"];

const HELP: &str = "\
status        - list the paths that have changes
update        - stage some of them
revert        - unstage some of them
add untracked - stage some new files
patch         - choose hunks to stage
diff          - show what is staged
";

const STAGED: usize = 0;
const UNSTAGED: usize = 1;

struct Session<'a> {
    repo: &'a Repo,
    patterns: &'a [BString],
}

/// Offers the menu for what `patterns` match, until the user quits.
pub fn run(repo: &Repo, patterns: &[BString]) -> Result<()> {
    let (session, mut command) = (Session { repo, patterns }, "status");
    loop {
        match command {
            "status" => {
                let (_, rows) = session.changed(None)?;
                say!(heading(&rows))?;
                rows.iter()
                    .enumerate()
                    .try_for_each(|(at, row)| say!(format_args!("{:3}: ", at + 1), row, "\n"))?;
            }
            "update" => act(&["add", "-u"], session.choose(UNSTAGED, "Update")?, "updated")?,
            "revert" => act(&["reset", "-q"], session.choose(STAGED, "Revert")?, "reverted")?,
            "add untracked" => {
                let listed =
                    session.ask(&["ls-files", "-z", "--others", "--exclude-standard", "--full-name"])?;
                let chosen = choose_many(&listed, &listed, "Add untracked")?;
                act(&["add"], chosen.into_iter().map(|at| exactly(&listed[at])).collect(), "added")?;
            }
            "patch" => match session.choose(UNSTAGED, "Patch update")? {
                paths if paths.is_empty() => {}
                paths => crate::choose(repo, "add", Purpose::Stage, &paths)?,
            },
            "diff" => match session.choose(STAGED, "Review diff")? {
                paths if paths.is_empty() => {}
                paths => child::run(
                    child::git(["diff", "--cached", "--"]).args(paths.iter().map(|it| command::path(it))),
                )?,
            },
            "quit" => return say!("Bye.\n"),
            _ => say!(HELP)?,
        }
        say!("\n")?;
        command = choose_command(&COMMANDS)?;
    }
}

fn heading(rows: &[BString]) -> &'static str {
    if rows.is_empty() { "" } else { "           staged     unstaged path\n" }
}

/// The pattern that matches `path` alone, from anywhere.
fn exactly(path: &BString) -> BString {
    [b":(top,literal)", &path[..]].concat().into()
}

fn act(words: &[&str], paths: Vec<BString>, verb: &str) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    child::run(child::git(words).arg("--").args(paths.iter().map(|path| command::path(path))))?;
    say!(verb, " ", paths.len(), plural(paths.len(), " path\n", " paths\n"))
}

impl Session<'_> {
    /// The records that a git command prints for the user's patterns.
    fn ask(&self, words: &[&str]) -> Result<Vec<BString>> {
        let mut git = child::git(words);
        git.arg("--")
            .args(self.patterns.iter().map(|it| command::path(it)))
            .current_dir(&self.repo.start_dir);
        Ok(child::output(&mut git)?.split_str("\0").filter(|it| !it.is_empty()).map(BString::from).collect())
    }

    /// The paths that have changes, on one `side` if that is given, and their rows.
    fn changed(&self, side: Option<usize>) -> Result<(Vec<BString>, Vec<BString>)> {
        let mut amounts = BTreeMap::<BString, [Option<String>; 2]>::new();
        for (side, source) in [(STAGED, "--cached"), (UNSTAGED, "--ignore-submodules=dirty")] {
            for record in self.ask(&["diff", source, "--numstat", "-z", "--no-renames", "--no-relative"])? {
                if let [added, removed, path] =
                    record.splitn_str(3, "\t").map(ByteSlice::as_bstr).collect::<Vec<_>>()[..]
                {
                    let amount = if added == "-" { "binary".into() } else { format!("+{added}/-{removed}") };
                    amounts.entry(path.into()).or_default()[side] = Some(amount);
                }
            }
        }
        let wanted =
            amounts.into_iter().filter(|(_, amounts)| side.is_none_or(|side| amounts[side].is_some()));
        let row = |(path, [staged, unstaged]): (BString, [Option<String>; 2])| {
            let (staged, unstaged) =
                (staged.unwrap_or("unchanged".into()), unstaged.unwrap_or("nothing".into()));
            let row = format!("{staged:>12} {unstaged:>12} {path}").into();
            (path, row)
        };
        Ok(wanted.map(row).unzip::<_, BString, _, _>())
    }

    /// Patterns for the paths that the user chooses, among those with changes on one `side`.
    fn choose(&self, side: usize, prompt: &str) -> Result<Vec<BString>> {
        let (paths, rows) = self.changed(Some(side))?;
        if paths.is_empty() {
            return Ok(paths);
        }
        say!(heading(&rows))?;
        Ok(choose_many(&paths, &rows, prompt)?.into_iter().map(|at| exactly(&paths[at])).collect())
    }
}
