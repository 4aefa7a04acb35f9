//! A commit's message, from its first draft to its final form.

use std::fs;

use git_history::message::subject;
use git_repo::{
    BString, ByteSlice, ByteVec, Commit, Context, Error, Repo, Result, Signature, fatal, files, paths, report,
};

use super::contents::Contents;
use super::options::Options;
use crate::shared::message::{self, Cleanup, SCISSORS};
use crate::shared::{incompatible, revision};

pub struct Draft {
    text: BString,
    /// Where the text came from, as the hook `prepare-commit-msg` is told.
    source: Vec<BString>,
    pub is_edited: bool,
    cleanup: Cleanup,
}

impl Draft {
    /// The first draft. The message of the `model` commit serves if none is given.
    pub fn new(repo: &Repo, options: &Options, model: Option<&Commit>) -> Result<Self> {
        let given = options.given.read(repo)?;
        if given.is_some() && options.reuse.is_some() {
            return Err(incompatible("-m", "-C"));
        }
        let is_settled =
            given.is_some() || options.reuse.is_some() || matches!(options.fold, Some(("fixup", _)));
        let is_edited = options.edit.unwrap_or(!is_settled);
        let mode =
            options.cleanup.as_ref().map(|mode| mode.as_bstr()).or(repo.config.string("commit.cleanup"));
        let cleanup = Cleanup::parse(mode.unwrap_or("default".into()), is_edited)?;
        let prepared = |name| files::read(&repo.git_dir.join(name));
        let (mut text, source) = match (given, model.filter(|_| options.reuse.is_some() || options.amend)) {
            (Some(text), _) => (text, vec!["message".into()]),
            (None, Some(model)) => (
                model.message.clone(),
                vec!["commit".into(), options.reuse.clone().unwrap_or_else(|| "HEAD".into())],
            ),
            (None, None) if options.fold.is_some() => (BString::default(), vec!["message".into()]),
            (None, None) => match (prepared("SQUASH_MSG")?, prepared("MERGE_MSG")?) {
                (None, None) => Default::default(),
                (None, Some(merge)) => (merge.into(), vec!["merge".into()]),
                (Some(squash), merge) => {
                    ([squash, merge.unwrap_or_default()].concat().into(), vec!["squash".into()])
                }
            },
        };
        if let Some((kind, name)) = &options.fold {
            if name.starts_with(b"amend:") || name.starts_with(b"reword:") {
                return Err(Error::unsupported(format_args!("--fixup={name}")));
            }
            let target =
                revision::commit(repo, name)?.ok_or_else(|| fatal!("could not lookup commit '{name}'"))?;
            text.insert_str(
                0,
                [kind.as_bytes(), b"! ", &subject(&repo.objects.commit(target)?.message), b"\n\n"].concat(),
            );
        }
        if cleanup != Cleanup::Verbatim {
            text = Cleanup::Whitespace.apply(repo, &text);
        }
        Ok(Self { text, source, is_edited, cleanup })
    }

    pub fn add_trailers(&mut self, repo: &Repo, options: &Options, committer: &Signature) {
        if options.sign_off {
            message::add_trailer(
                &mut self.text,
                &[b"Signed-off-by: ", committer.identity().as_slice()].concat(),
            );
        }
        for trailer in &options.trailers {
            let (key, value) = trailer.split_at(trailer.find_byteset(":=").unwrap_or(trailer.len()));
            let value = value.get(1..).unwrap_or_default().trim_ascii();
            let key = key.trim_ascii();
            let key =
                repo.config.string([b"trailer.", key, b".key"].concat()).map_or(key, |full| full.as_bytes());
            let key = key.trim_ascii_end().strip_suffix(b":").unwrap_or(key);
            message::add_trailer(&mut self.text, &[key, b": ", value].concat());
        }
    }

    /// Passes the draft through the hooks and the editor, which shows `status` below it.
    pub fn finish(
        mut self,
        repo: &Repo,
        options: &Options,
        contents: &mut Contents,
        status: &[u8],
    ) -> Result<BString> {
        if self.is_edited {
            self.append_guidance(repo, status);
        }
        let path = repo.git_dir.join("COMMIT_EDITMSG");
        fs::write(&path, &self.text).context(|| format!("could not open '{}'", path.display()))?;
        let shown = paths::bytes(path.strip_prefix(repo.require_work_tree()?).unwrap_or(&path)).as_bytes();
        let arguments: Vec<_> =
            [shown].into_iter().chain(self.source.iter().map(|word| word.as_slice())).collect();
        contents.run_hook(repo, "prepare-commit-msg", &arguments)?;
        if self.is_edited {
            message::edit(repo, &path)?;
        }
        if !options.no_verify {
            contents.run_hook(repo, "commit-msg", &[shown])?;
        }
        let text = self.cleanup.apply(repo, &fs::read(&path).context(|| "could not read commit message")?);
        let says_nothing = |line: &[u8]| line.is_empty() || line.starts_with(b"Signed-off-by: ");
        let is_empty =
            text.is_empty() || (self.cleanup != Cleanup::Verbatim && text.lines().all(says_nothing));
        if is_empty && !options.allow_empty_message {
            return Err(Error::plain("Aborting commit due to empty commit message.", 1));
        }
        Ok(as_utf8(text))
    }

    fn append_guidance(&mut self, repo: &Repo, status: &[u8]) {
        let guidance = match self.cleanup {
            Cleanup::Strip => {
                "Write the message above. Comment lines are dropped, and an empty message cancels the commit."
            }
            Cleanup::Scissors => {
                "Write the message above. Everything from the line with the scissors on is dropped."
            }
            // Anything added would stay in the message.
            Cleanup::Verbatim | Cleanup::Whitespace => return,
        };
        self.text.push(b'\n');
        if self.cleanup == Cleanup::Scissors {
            self.text.push_str([message::comment_start(repo), SCISSORS.as_bytes()].concat());
        }
        self.text.push_str(message::commented(repo, &[guidance.as_bytes(), b"\n\n", status].concat()));
    }
}

/// Takes the bytes that are not UTF-8 for Latin-1.
fn as_utf8(text: BString) -> BString {
    if text.is_utf8() {
        return text;
    }
    report::note("Warning: commit message did not conform to UTF-8, so it was read as Latin-1.");
    let chunks = <[u8]>::utf8_chunks(&text);
    chunks
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|&byte| char::from(byte))))
        .collect()
}
