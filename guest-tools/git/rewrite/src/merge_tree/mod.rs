//! `git merge-tree`.

mod trivial;

use std::io::BufRead;

use command::Output;
use git_diff::put;
use git_history::Ancestry;
use git_merge::{Merged, Options};
use git_repo::{Args, BString, ByteSlice, Error, Kind, Repo, Result, fatal, paths};
use git_shared::{incompatible, misuse, revision};

use crate::work::tree_of;

/// The help.
pub const USAGE: &str = "\
Merge two commits without the index or the work tree

usage: git merge-tree [--write-tree] [<options>] (<ours> <theirs> | --stdin)
   or: git merge-tree [--trivial-merge] <base> <ours> <theirs>

    --merge-base=<tree-ish>, --allow-unrelated-histories, -X <option>, --name-only, --[no-]messages, -z

Also: --strategy-option
";

struct Request<'a> {
    repo: &'a Repo,
    options: Options,
    allows_unrelated: bool,
    names_only: bool,
    shows_notes: Option<bool>,
    nul: bool,
}

/// Runs the command.
pub fn run(mut args: Args) -> Result<u8> {
    let repo = &Repo::open()?;
    let options = Options::new(&repo.config)?;
    let mut request =
        Request { repo, options, allows_unrelated: false, names_only: false, shows_notes: None, nul: false };
    let (mut base, mut reads_input, mut has_options, mut is_trivial) = (None, false, false, false);
    while let Some(flag) = args.next_flag()? {
        has_options |= flag != "--trivial-merge";
        match flag.as_str() {
            "--trivial-merge" => is_trivial = true,
            "--write-tree" => {}
            "--merge-base" => base = Some(args.value()?),
            "--allow-unrelated-histories" => request.allows_unrelated = true,
            "-X" | "--strategy-option" => request.options.take(&args.value()?)?,
            "--name-only" => request.names_only = true,
            "--messages" | "--no-messages" => request.shows_notes = Some(flag == "--messages"),
            "-z" => request.nul = true,
            "--stdin" => (reads_input, request.nul) = (true, true),
            _ => return Err(args.unsupported()),
        }
    }
    match args.operands() {
        _ if is_trivial && has_options => {
            Err(git_repo::fatal!("--trivial-merge is incompatible with all other options"))
        }
        _ if reads_input && base.is_some() => Err(incompatible("--merge-base", "--stdin")),
        [] if reads_input => request.serve_lines().map(|()| 0),
        [ours, theirs] => {
            let merged = request.merge(base.as_ref().map(|base| base.as_slice()), [ours, theirs])?;
            Output::stdout().put(&request.describe(&merged))?;
            Ok((!merged.is_clean).into())
        }
        [base, ours, theirs] if !has_options => trivial::print(repo, [base, ours, theirs]).map(|()| 0),
        _ => Err(misuse(USAGE)),
    }
}

impl Request<'_> {
    fn serve_lines(&self) -> Result<()> {
        for line in std::io::stdin().lock().split(b'\n') {
            let line = BString::from(line?);
            let merged = match line.split_str(" ").collect::<Vec<_>>()[..] {
                [ours, theirs] => self.merge(None, [ours, theirs])?,
                [base, b"--", ours, theirs] => self.merge(Some(base), [ours, theirs])?,
                _ => return Err(fatal!("malformed input line: '{line}'.")),
            };
            git_shared::say!(if merged.is_clean { "1\0" } else { "0\0" }, self.describe(&merged), "\0")?;
            Output::stdout().flush()?;
        }
        Ok(())
    }

    fn merge(&self, base: Option<&[u8]>, names: [&[u8]; 2]) -> Result<Merged> {
        let repo = self.repo;
        if let Some(base) = base {
            let labels = [base, names[0], names[1]];
            let [base, ours, theirs] = labels.map(|name| {
                revision::resolve_as(repo, name, Kind::Tree)?
                    .ok_or_else(|| fatal!("could not parse as tree '{}'", name.as_bstr()))
            });
            return git_merge::merge_trees(repo, &self.options, [base?, ours?, theirs?], labels);
        }
        let [ours, theirs] = names.map(|name| {
            let unknown =
                || Error::plain(format!("merge-tree: {} - not something we can merge", name.as_bstr()), 1);
            revision::commit(repo, name)?.ok_or_else(unknown)
        });
        let (ours, theirs) = (ours?, theirs?);
        let bases = Ancestry::new(repo).merge_bases(ours, &[theirs])?;
        if bases.is_empty() && !self.allows_unrelated {
            return Err(fatal!("refusing to merge unrelated histories"));
        }
        git_merge::merge_commits(
            repo,
            &self.options,
            &bases,
            [tree_of(repo, ours)?, tree_of(repo, theirs)?],
            names,
        )
    }

    fn describe(&self, merged: &Merged) -> Vec<u8> {
        let (mut out, end) = (Vec::new(), if self.nul { 0 } else { b'\n' });
        put!(&mut out, merged.tree, end);
        for stages in merged.conflicts.chunk_by(|a, b| a.path == b.path) {
            let path = paths::relative(&stages[0].path, &self.repo.prefix);
            let path = if self.nul { path } else { self.repo.quote(&path) };
            match self.names_only {
                true => put!(&mut out, path, end),
                false => stages.iter().for_each(|entry| {
                    put!(&mut out, entry.mode, " ", entry.id, " ", usize::from(entry.stage), "\t", path, end)
                }),
            }
        }
        if self.shows_notes.unwrap_or(!merged.is_clean) {
            out.push(end);
            for note in &merged.notes {
                if self.nul {
                    put!(
                        &mut out,
                        note.paths.len(),
                        end,
                        git_repo::bstr::join("\0", &note.paths),
                        end,
                        note.kind,
                        end
                    );
                }
                put!(&mut out, note.text, if self.nul { "\n\0" } else { "\n" });
            }
        }
        out
    }
}
