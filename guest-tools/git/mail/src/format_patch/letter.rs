//! The text of each mail.

use std::collections::BTreeMap;

use git_diff::{Change, Differ, Formats, compare, put};
use git_history::message::{Wrap, slug, subject, subject_and_body};
use git_history::{Mailmap, email, notes, read_commit};
use git_repo::{
    BString, ByteSlice, Commit, EMPTY_TREE, NULL_ID, ObjectId, Pathspec, Repo, Result, Role, Signature,
};
use git_shared::message;

use super::options::{Options, Thread, WIDTH};

/// A longer first paragraph of a description is not taken for a subject unasked.
const LONGEST_SUBJECT: usize = 100;

/// A series of mails that is being written.
pub struct Series<'a> {
    pub repo: &'a Repo,
    pub options: &'a Options,
    pub differ: Differ<'a>,
    pub pathspec: Pathspec,
    /// The highest number, if the mails are numbered.
    pub total: Option<usize>,
    /// The mails that the next is a reply to.
    pub references: Vec<BString>,
}

impl Series<'_> {
    fn subject_prefix(&self, number: usize) -> Vec<u8> {
        let options = self.options;
        let count = self
            .total
            .map(|total| format!("{number:0width$}/{total}", width = total.to_string().len()).into());
        let version = options.version.as_ref().map(|version| [b"v", &version[..]].concat());
        let words: Vec<Vec<u8>> = [Some(options.prefix.to_vec()), version, count]
            .into_iter()
            .flatten()
            .filter(|word| !word.is_empty())
            .collect();
        if words.is_empty() || options.keeps_subject {
            Vec::new()
        } else {
            [b"[", &words.join(&b' ')[..], b"] "].concat()
        }
    }

    /// Writes a mail up to the end of its `body`. It is number 0 if it is the cover letter.
    fn start(
        &mut self,
        (id, number): (ObjectId, usize),
        sender: &Signature,
        subject: &[u8],
        body: &[u8],
    ) -> Result<Vec<u8>> {
        let (options, mut out) = (self.options, Vec::new());
        put!(&mut out, "From ", if options.hides_id { NULL_ID } else { id }, " Mon Sep 17 00:00:00 2001\n");
        let mut own = None;
        if options.thread.is_some() {
            let (stem, me) = (
                if number == 0 { "cover".into() } else { id.to_string() },
                Signature::current(Role::Committer, &self.repo.config)?,
            );
            let name =
                own.insert(BString::from(format!("{stem}.{}.git.{}", git_repo::now().seconds, me.email)));
            put!(&mut out, "Message-ID: <", name, ">\n");
        }
        if let Some(last) = self.references.last() {
            put!(
                &mut out,
                "In-Reply-To: <",
                last,
                ">\nReferences: <",
                git_repo::bstr::join(">\n\t<", &self.references),
                ">\n"
            );
        }
        if options.thread == Some(Thread::Previous) || self.references.is_empty() || number == 0 {
            self.references.extend(own);
        }
        email::write_sender(&mut out, sender, options.encodes);
        email::write_subject(&mut out, &self.subject_prefix(number), subject, options.encodes);
        let divider = options.divider().filter(|_| number != 0);
        let is_plain = divider.is_some() || subject.is_ascii() && body.is_ascii();
        put!(&mut out, if is_plain { "" } else { email::EIGHT_BIT });
        let [to, copies, others] = &options.headers;
        others.iter().for_each(|header| put!(&mut out, header, "\n"));
        for (name, people) in
            [("To: ", to), ("Cc: ", copies)].into_iter().filter(|header| !header.1.is_empty())
        {
            put!(&mut out, name, git_repo::bstr::join(",\n    ", people), "\n");
        }
        if let Some(divider) = divider {
            put!(
                &mut out,
                "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"",
                divider[2..],
                "\"\n\n"
            );
            put!(&mut out, "This is a multi-part message in MIME format.\n", divider, "\n");
            put!(
                &mut out,
                "Content-Type: text/plain; charset=UTF-8; format=fixed\nContent-Transfer-Encoding: 8bit\n"
            );
        }
        out.push(b'\n');
        for line in body.lines_with_terminator() {
            let is_escaped = options.escapes && line.trim_start_with(|c| c == '>').starts_with(b"From ");
            put!(&mut out, if is_escaped { ">" } else { "" }, line);
        }
        Ok(out)
    }

    pub fn patch(&mut self, commit: &Commit, number: usize) -> Result<Vec<u8>> {
        let (repo, options) = (self.repo, self.options);
        let (mut subject, rest) = subject_and_body(&commit.message);
        if options.keeps_subject {
            subject = git_repo::bstr::join(
                "\n",
                commit
                    .message
                    .trim_ascii()
                    .lines()
                    .map(<[u8]>::trim_ascii_end)
                    .take_while(|line| !line.is_empty()),
            );
        }
        let mut body = BString::from("subject\n\n");
        let start = body.len();
        let sender = options
            .sender
            .as_ref()
            .filter(|sender| options.repeats_author || sender.identity() != commit.author.identity());
        if sender.is_some() {
            put!(&mut body, "From: ", commit.author.identity(), "\n\n");
        }
        email::write_body(&mut body, rest);
        let me = options.sign_off.then(|| Signature::current(Role::Committer, &repo.config)).transpose()?;
        let is_signed = |me: &Signature| {
            let line = [b"Signed-off-by: ", &me.identity()[..], b"\n"].concat();
            git_history::message::trailer_block(&body).contains(&&line[..])
        };
        if let Some(me) = me.filter(|me| !is_signed(me)) {
            message::sign_off(repo, &mut body, &me);
        }
        let sender = Signature { time: commit.author.time, ..sender.unwrap_or(&commit.author).clone() };
        let mut out = self.start((commit.id, number), &sender, &subject, &body[start..])?;

        let trees = if options.notes.is_on == Some(true) { options.notes.trees(repo)? } else { Vec::new() };
        let notes = notes::describe(repo, &trees, commit.id, false)?;
        put!(&mut out, if notes.is_empty() { "" } else { "---\n" }, notes);
        let old = self.parent_tree(commit)?;
        let changes = self.differ.refine_since(
            compare::trees(repo, old, commit.tree, &self.pathspec)?,
            old,
            &self.pathspec,
        )?;
        if !changes.is_empty() {
            put!(&mut out, if self.differ.options.formats.stat && notes.is_empty() { "---\n" } else { "\n" });
            match options.divider() {
                None => _ = self.differ.write(&mut out, &changes)?,
                Some(divider) => {
                    let name = options.file_name(number, &slug(&commit.message));
                    self.write_as(
                        &mut out,
                        &changes,
                        Formats { patch: false, ..self.differ.options.formats },
                    )?;
                    put!(&mut out, "\n\n", divider, "\nContent-Type: text/x-patch; name=\"", name, "\"\n");
                    put!(&mut out, "Content-Transfer-Encoding: 8bit\nContent-Disposition: ");
                    put!(&mut out, if options.is_inline { "inline" } else { "attachment" });
                    put!(&mut out, "; filename=\"", name, "\"\n\n");
                    self.write_as(&mut out, &changes, Formats { patch: true, ..Formats::default() })?;
                }
            }
        }
        Ok(out)
    }

    fn write_as(&mut self, out: &mut Vec<u8>, changes: &[Change], formats: Formats) -> Result<()> {
        let usual = std::mem::replace(&mut self.differ.options.formats, formats);
        self.differ.write(out, changes)?;
        self.differ.options.formats = usual;
        Ok(())
    }

    fn parent_tree(&self, commit: &Commit) -> Result<ObjectId> {
        commit.parents.first().map_or(Ok(EMPTY_TREE), |&parent| Ok(self.repo.objects.commit(parent)?.tree))
    }

    /// The mail that introduces `commits`, with the `description` of their branch.
    pub fn cover(&mut self, commits: &[ObjectId], description: Option<&[u8]>) -> Result<Vec<u8>> {
        let (repo, mailmap, mut by_author) =
            (self.repo, Mailmap::load(self.repo)?, BTreeMap::<_, Vec<_>>::new());
        let commits = commits.iter().map(|&id| read_commit(repo, id)).collect::<Result<Vec<_>>>()?;
        commits.iter().for_each(|commit| {
            by_author.entry(mailmap.apply(&commit.author).name).or_default().push(subject(&commit.message))
        });
        let mut body = Vec::new();
        let (mut title, mut blurb) = (b"*** SUBJECT HERE ***".to_vec(), &b"*** BLURB HERE ***"[..]);
        match (description.map(|text| (text, subject_and_body(text))), &self.options.description_use[..]) {
            (None, _) | (_, b"none") => {}
            (Some((_, parts)), how)
                if how == b"subject" || how == b"auto" && parts.0.len() <= LONGEST_SUBJECT =>
            {
                (title, blurb) = parts
            }
            (Some((text, _)), _) => blurb = text,
        }
        email::write_body(&mut body, blurb);
        for (name, subjects) in by_author {
            put!(&mut body, "\n", name, " (", subjects.len(), "):\n");
            for subject in subjects {
                Wrap { width: WIDTH, first: 2, rest: 4 }.fill(&mut body, &subject);
                body.push(b'\n');
            }
        }
        body.push(b'\n');
        let (first, last, me) =
            (&commits[0], &commits[commits.len() - 1], Signature::current(Role::Committer, &repo.config)?);
        let sender = Signature { time: me.time, ..self.options.sender.clone().unwrap_or(me) };
        let mut out = self.start((last.id, 0), &sender, &title, &body)?;
        if !first.parents.is_empty() {
            let changes = self.differ.refine(compare::trees(
                repo,
                self.parent_tree(first)?,
                last.tree,
                &self.pathspec,
            )?)?;
            self.write_as(&mut out, &changes, Formats { stat: true, summary: true, ..Formats::default() })?;
            out.push(b'\n');
        }
        Ok(out)
    }
}
