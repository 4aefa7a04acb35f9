//! A commit's message, from its first draft to its final form.

use std::fs;

use git_diff::put;
use git_history::Encoding;
use git_history::date::DateFormat;
use git_history::message::{skip_blank_lines, subject, subject_and_body};
use git_repo::{
    BString, ByteSlice, ByteVec, Commit, Context, Error, Repo, Result, Signature, fatal, paths, report,
};

use super::contents::Contents;
use super::options::{Fixup, Options};
use crate::shared::message::{self, Cleanup};
use crate::shared::state::State;
use crate::shared::{incompatible, revision};
use crate::status::Report;

pub struct Draft {
    text: BString,
    /// Where the text came from, as the hook `prepare-commit-msg` is told.
    source: Vec<BString>,
    /// The template that it started as.
    template: Option<BString>,
    pub is_edited: bool,
    cleanup: Cleanup,
    /// Whether a diff follows the message.
    is_verbose: bool,
}

fn look_up(repo: &Repo, name: &BString) -> Result<Commit> {
    Encoding::of_commits(&repo.config).read_commit(
        repo,
        revision::commit(repo, name)?.ok_or_else(|| fatal!("could not lookup commit '{name}'"))?,
    )
}

impl Draft {
    /// The first draft. The message of the `model` commit serves if none is given.
    pub fn new(repo: &Repo, options: &Options, model: Option<&Commit>) -> Result<Self> {
        let given = options.given.read(repo)?;
        let amends = options.fixup.as_ref().filter(|(kind, _)| *kind != Fixup::Contents);
        match (&given, &options.reuse, &options.fixup) {
            (Some(_), Some(_), _) => return Err(incompatible("-m", "-C")),
            (_, Some(_), Some(_)) => return Err(incompatible("-C", "--fixup")),
            (Some(_), _, Some(_)) if options.given.is_from_file() => {
                return Err(incompatible("-F", "--fixup"));
            }
            (Some(_), _, Some((Fixup::Both, _))) => return Err(incompatible("-m", "--fixup:amend")),
            (Some(_), _, Some((Fixup::Message, _))) => return Err(incompatible("-m", "--fixup:reword")),
            _ => {}
        }
        let is_settled =
            given.is_some() || options.reuse.is_some() || options.fixup.is_some() && amends.is_none();
        let is_edited = options.edit.unwrap_or(!is_settled);
        let mode =
            options.cleanup.as_ref().map(|mode| mode.as_bstr()).or(repo.config.string("commit.cleanup"));
        let mut draft = Self {
            text: BString::default(),
            source: vec!["message".into()],
            template: None,
            is_edited,
            cleanup: Cleanup::parse(mode.unwrap_or("default".into()), is_edited)?,
            is_verbose: options.status.verbosity > 0,
        };
        match (&options.fixup, given, model.filter(|_| options.reuse.is_some() || options.amend)) {
            (Some((kind, name)), given, _) => {
                let target = look_up(repo, name)?.message;
                let (subject, body) = subject_and_body(&target);
                let (prefix, body) = match kind {
                    Fixup::Contents => ("fixup! ", given.unwrap_or_default()),
                    _ => {
                        ("amend! ", if subject.starts_with(b"amend!") { body.into() } else { target.clone() })
                    }
                };
                put!(&mut draft.text, prefix, subject, "\n\n", body);
            }
            (None, Some(text), _) => draft.text = text,
            (None, None, Some(model)) => {
                let model = Encoding::of_commits(&repo.config).read_commit(repo, model.id)?;
                draft.text = skip_blank_lines(&model.message).into();
                draft.source = vec!["commit".into(), options.reuse.clone().unwrap_or_else(|| "HEAD".into())];
            }
            (None, None, None) => draft.start_unprompted(repo, options)?,
        }
        if let Some(name) = &options.squash {
            let title = match options.reuse.as_ref() == Some(name) {
                true => Vec::new(),
                false => [subject(&look_up(repo, name)?.message).as_slice(), b"\n\n"].concat(),
            };
            draft.text.insert_str(0, [b"squash! ", title.as_slice()].concat());
            draft.source = vec!["message".into()];
        }
        if draft.cleanup != Cleanup::Verbatim && draft.template.is_none() {
            draft.text = Cleanup::Whitespace.apply(repo, &draft.text);
        }
        message::choose_comment_start(repo, &draft.text)?;
        Ok(draft)
    }

    /// Starts from what a merge has left, or from the template.
    fn start_unprompted(&mut self, repo: &Repo, options: &Options) -> Result<()> {
        let state = State::top(repo);
        let template = match &options.template {
            Some(name) => Some(repo.user_file(name)).filter(|_| !name.is_empty()),
            None => repo.config.path("commit.template"),
        };
        let (text, source): (_, &[&str]) =
            match (state.read("SQUASH_MSG")?, state.read("MERGE_MSG")?, template) {
                (None, Some(merge), _) => (merge, &["merge"]),
                (Some(squash), merge, _) => {
                    ([squash.as_slice(), &merge.unwrap_or_default()].concat().into(), &["squash"])
                }
                (None, None, Some(path)) => {
                    let text = fs::read(&path).context(|| format!("could not read '{}'", path.display()))?;
                    (self.template.insert(text.into()).clone(), &["template"])
                }
                _ if state.has("MERGE_HEAD") => (BString::default(), &["merge"]),
                _ if state.has("CHERRY_PICK_HEAD") => (BString::default(), &["commit", "CHERRY_PICK_HEAD"]),
                _ => (BString::default(), &[]),
            };
        (self.text, self.source) = (text, source.iter().map(|&word| word.into()).collect());
        Ok(())
    }

    pub fn add_trailers(&mut self, repo: &Repo, options: &Options, committer: &Signature) -> Result<()> {
        if options.sign_off {
            message::sign_off(repo, &mut self.text, committer);
        }
        if !options.trailers.is_empty() {
            self.text =
                crate::shared::trailers::Trailers::new(&repo.config).amend(&self.text, &options.trailers)?;
        }
        Ok(())
    }

    /// Adds what the editor shows below the message. The commit is `concluding` an operation, and has the `author`
    /// if that is not the committer, and the `date` if that is not now.
    pub fn add_guidance(
        &mut self,
        repo: &Repo,
        options: &Options,
        report: &Report,
        concluding: Option<&str>,
        (author, date): (Option<&Signature>, Option<git_repo::Time>),
    ) -> Result<()> {
        let (out, start) = (&mut self.text, message::comment_start(repo).as_bstr());
        let comment = |text: &str| message::commented(repo, text.as_bytes());
        let cut = |out: &mut BString| {
            if message::before_scissors(repo, out).len() == out.len() {
                put!(out, message::scissors(repo));
            }
        };
        if let Some(operation) = concluding {
            if self.cleanup == Cleanup::Scissors {
                cut(out);
            }
            let name = if operation == "merge" { "MERGE_HEAD" } else { "CHERRY_PICK_HEAD" };
            let warning = format!(
                "\nIt looks like you may be committing a {operation}.\nIf this is not correct, please run\n\
                 \tgit update-ref -d {name}\nand try again.\n"
            );
            put!(out, comment(&warning), "\n");
        }
        out.push(b'\n');
        let request = format!(
            "Please enter the commit message for your changes. Lines starting\nwith '{start}' will be"
        );
        let kept = "kept; you may remove them yourself if you want to.";
        match (self.cleanup, options.allow_empty_message) {
            (Cleanup::Scissors, _) => cut(out),
            (Cleanup::Strip, true) => put!(out, comment(&format!("{request} ignored."))),
            (Cleanup::Strip, false) => {
                put!(out, comment(&format!("{request} ignored, and an empty message aborts the commit.")))
            }
            (_, true) => put!(out, comment(&format!("{request} {kept}"))),
            (_, false) => {
                put!(out, comment(&format!("{request} {kept}\nAn empty message aborts the commit.")))
            }
        }
        let mut facts = Vec::from_iter((author.is_some() || date.is_some()).then_some(b'\n'));
        author.iter().for_each(|author| put!(&mut facts, "Author:    ", author.identity(), "\n"));
        date.iter().for_each(|&date| put!(&mut facts, "Date:      ", DateFormat::default().show(date), "\n"));
        put!(&mut facts, "\n", report.long()?);
        put!(out, message::commented(repo, &facts));
        if self.is_verbose {
            cut(out);
            put!(out, report.patches(|heading| message::commented(repo, heading))?);
        }
        Ok(())
    }

    /// Writes the draft to its file, and lets the hook `prepare-commit-msg` change it there.
    pub fn prepare(&self, repo: &Repo, contents: &mut Contents) -> Result<()> {
        let path = State::top(repo).path("COMMIT_EDITMSG");
        fs::write(&path, &self.text).context(|| format!("could not open '{}'", path.display()))?;
        let sources = self.source.iter().map(|word| word.as_slice());
        let arguments: Vec<_> = [paths::bytes(&path).as_bytes()].into_iter().chain(sources).collect();
        contents.run_hook(repo, "prepare-commit-msg", &arguments)
    }

    /// Passes the file through the editor and the hook `commit-msg`.
    pub fn finish(self, repo: &Repo, options: &Options, contents: &mut Contents) -> Result<BString> {
        let path = State::top(repo).path("COMMIT_EDITMSG");
        if self.is_edited {
            message::edit(repo, &path)?;
        }
        if !options.no_verify {
            contents.run_hook(repo, "commit-msg", &[paths::bytes(&path)])?;
        }
        let text = fs::read(&path).context(|| "could not read commit message")?;
        let text = self
            .cleanup
            .apply(repo, if self.is_verbose { message::before_scissors(repo, &text) } else { &text });
        let says_nothing = |text: &[u8]| {
            let is_void = |line: &[u8]| line.is_empty() || line.starts_with(b"Signed-off-by: ");
            text.is_empty() || (self.cleanup != Cleanup::Verbatim && text.lines().all(is_void))
        };
        let template = self.template.as_ref().map(|template| self.cleanup.apply(repo, template));
        let is_amendment = options.fixup.is_some() && text.starts_with(b"amend! ");
        let problem = match template.and_then(|template| text.strip_prefix(template.as_slice())) {
            _ if options.allow_empty_message => None,
            _ if says_nothing(&text) => Some("Aborting commit due to empty commit message."),
            Some(rest) if self.cleanup != Cleanup::Verbatim && says_nothing(rest) => {
                Some("Aborting commit; you did not edit the message.")
            }
            _ if is_amendment && says_nothing(subject_and_body(&text).1) => {
                Some("Aborting commit due to empty commit message body.")
            }
            _ => None,
        };
        match problem {
            Some(problem) => Err(Error::plain(problem, 1)),
            None if repo.config.commit_encoding().is_some() => Ok(text),
            None => Ok(as_utf8(text)),
        }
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
