//! `git am`.
//!
//! The mails wait in `rebase-apply`, as files with the numbers from `next` to `last`.

mod apply;
mod options;

use git_mail::{Mailbox, Parts};
use git_repo::refs::Expect;
use git_repo::{
    Args, BString, ByteSlice, Context, Error, ObjectId, Repo, Result, Role, Signature, bstr, date, fatal,
    paths, report,
};
use git_shared::message::{self, Cleanup};
use git_shared::paths::read_input;
use git_shared::state::State;
use git_shared::{hooks, operation, say};

use self::options::Options;
use crate::replay::{self, Redundant};
use crate::work::{self, tree_of};

/// The help.
pub const USAGE: &str = "\
Make commits from mails with patches

usage: git am [<options>] [(<mbox> | <Maildir>)...]
   or: git am (--continue | --skip | --abort | --quit | --retry | --allow-empty | --show-current-patch[=diff])

    -3, --3way, --empty=(stop|drop|keep), --rerere-autoupdate, -n, --no-verify, -q
    -k, --keep-non-patch, -c, --scissors, -m, --message-id, --keep-cr, --patch-format=(mbox|mboxrd)
    -s, --signoff, --committer-date-is-author-date, --ignore-date, --no-gpg-sign
    -p<n>, -C<n>, --directory=<dir>, --include=<glob>, --exclude=<glob>, --whitespace=<action>, --ignore-whitespace, --reject

Also: --quiet, --utf8, --keep, --ignore-space-change, --resolvemsg, --resolved
";

struct Session<'a> {
    repo: &'a Repo,
    state: State,
    options: Options,
}

/// Runs the command.
pub fn run(mut args: Args) -> Result<u8> {
    let repo = &Repo::open_work_tree()?;
    let state = State::of(repo, "rebase-apply");
    let session = Session { repo, options: Options::parse(&repo.config, &state, &mut args)?, state };
    let (state, options, shown) = (&session.state, &session.options, session.state.directory.display());
    let is_under_way = state.has("last") && state.has("next");
    match options.action.as_deref() {
        _ if is_under_way && (options.action.is_none() || !args.operands().is_empty()) => {
            return Err(fatal!("previous rebase directory {shown} still exists but mbox given."));
        }
        Some("--abort" | "--quit") if !is_under_way && state.exists() => state.destroy()?,
        _ if !is_under_way && state.exists() && !options.is_rebasing => {
            return Err(fatal!("Stray {shown} directory found.\nUse \"git am --abort\" to remove it."));
        }
        Some(_) if !is_under_way => {
            return Err(fatal!("Resolve operation not in progress, we are not resuming."));
        }
        None => session.start(args.operands())?,
        Some("--retry") => session.work(true)?,
        Some("--skip") => {
            session.clear(repo.refs.head()?.id)?;
            session.advance(repo.refs.head()?.id)?;
            session.work(false)?;
        }
        Some("--abort") => session.abort()?,
        Some("--quit") => crate::rerere::clear(repo).and_then(|()| state.destroy())?,
        Some("--show-current-patch") => say!(
            state
                .read(options.shown.unwrap_or(&format!("{:04}", session.number("next")?)))?
                .unwrap_or_default()
        )?,
        Some(action) => session.resolve(action == "--allow-empty")?,
    }
    Ok(0)
}

impl Session<'_> {
    fn number(&self, name: &str) -> Result<usize> {
        let number = self.state.line(name)?.and_then(|text| text.to_str().ok()?.parse().ok());
        number.ok_or_else(|| fatal!("could not read '{}'", self.state.path(name).display()))
    }

    fn tell(&self, line: &[u8]) -> Result<()> {
        if self.options.quiet { Ok(()) } else { say!(line, "\n") }
    }

    fn read_mails(&self, names: &[BString]) -> Result<Vec<Vec<u8>>> {
        let mailbox = Mailbox {
            keeps_returns: self.options.keeps_returns || self.options.is_rebasing,
            is_escaped: self.options.is_escaped,
        };
        let (mut mails, input) = (Vec::new(), ["-".into()]);
        for name in if names.is_empty() { &input } else { names } {
            let mut files = Vec::new();
            for folder in ["cur", "new"].map(|folder| self.repo.user_file(name).join(folder)) {
                files.extend(
                    command::list_directory(&folder)
                        .unwrap_or_default()
                        .into_iter()
                        .map(|file| folder.join(file.0)),
                );
            }
            files.sort();
            if files.is_empty() {
                let text =
                    read_input(self.repo, name).context(|| format!("could not open '{name}' for reading"))?;
                let is_header = |line: &[u8]| {
                    line.starts_with(b"From ")
                        || line
                            .split_once_str(":")
                            .is_some_and(|(name, _)| name.iter().all(u8::is_ascii_graphic))
                };
                if name != "-"
                    && mails.is_empty()
                    && !text.trim_ascii_start().lines().next().is_some_and(is_header)
                {
                    return Err(Error::plain("Patch format detection failed.", 128));
                }
                // An empty file among others is a patch that has been lost.
                mails.extend((text.is_empty() && name != "-").then(Vec::new));
                mails.extend(mailbox.split(&text));
            }
            for file in files {
                mails.extend(mailbox.split(&std::fs::read(file)?));
            }
        }
        Ok(mails)
    }

    fn start(&self, names: &[BString]) -> Result<()> {
        let (repo, state, mails) = (self.repo, &self.state, self.read_mails(names)?);
        work::check_unsigned(repo, self.options.no_sign)?;
        Signature::current(Role::Committer, &repo.config)?;
        std::fs::create_dir_all(&state.directory)?;
        (1..).zip(&mails).try_for_each(|(number, mail)| state.write(&format!("{number:04}"), mail))?;
        self.options.save(state)?;
        match self.note_head()? {
            _ if self.options.is_rebasing => {}
            Some(head) => work::mark(repo, "ORIG_HEAD", head)?,
            None => State::top(repo).remove(&["ORIG_HEAD"])?,
        }
        state.write_line("next", "1")?;
        state.write_line("last", mails.len().to_string())?;
        self.work(false)
    }

    /// Notes where `HEAD` is, so that an abort can tell whether the user has moved it since.
    fn note_head(&self) -> Result<Option<ObjectId>> {
        let head = self.repo.refs.head()?.id;
        self.state
            .write_line("abort-safety", head.map(|id| id.to_string()).unwrap_or_default())
            .map(|()| head)
    }

    /// Goes on to the next mail. The current one has become the commit `made`.
    fn advance(&self, made: Option<ObjectId>) -> Result<()> {
        if let Some((old, new)) = self.state.id("original-commit")?.zip(made) {
            self.state.append("rewritten", format!("{old} {new}\n"))?;
        }
        self.state.remove(&["author-script", "final-commit", "original-commit"])?;
        State::top(self.repo).remove(&["REBASE_HEAD"])?;
        self.note_head()?;
        self.state.write_line("next", (self.number("next")? + 1).to_string())
    }

    /// If it `is_retrying`, the current mail has been taken apart already.
    fn work(&self, mut is_retrying: bool) -> Result<()> {
        let (repo, state) = (self.repo, &self.state);
        state.remove(&["dirtyindex"])?;
        let staged = work::staged_paths(repo, &repo.edit_index()?)?;
        if !staged.is_empty() {
            state.write_line("dirtyindex", "t")?;
            return Err(fatal!(
                "Dirty index: cannot apply patches (dirty: {})",
                bstr::join(" ", staged).as_bstr()
            ));
        }
        for number in self.number("next")?..=self.number("last")? {
            let is_wanted = std::mem::take(&mut is_retrying) || self.take_apart(number)?;
            let made = if is_wanted { self.follow(number)? } else { None };
            self.advance(made)?;
        }
        if let Some(pairs) = state.read("rewritten")? {
            crate::announce_rewrites(repo, "rebase", &pairs)?;
        }
        if self.options.is_rebasing { Ok(()) } else { state.destroy() }
    }

    /// Writes the author, the message and the patch of a mail to their files. Returns whether it is a real one.
    fn take_apart(&self, number: usize) -> Result<bool> {
        let (repo, state) = (self.repo, &self.state);
        let Some(mail) = state.read(&format!("{number:04}"))? else { return Ok(false) };
        let parts = Parts::of(&mail, self.options.reading)
            .map(|parts| parts.encoded(git_repo::Encoding::of_commits(&repo.config)))
            .map_err(|error| work::because(&error, fatal!("could not parse patch")))?;
        let mut text = Cleanup::Whitespace.apply(repo, &[&parts.subject[..], b"\n\n", &parts.body].concat());
        let (mut author, mut date) =
            (Signature { name: parts.name, email: parts.email, ..Signature::default() }, parts.date);
        if let Some(id) =
            mail.get(5..45).and_then(|hex| ObjectId::from_hex(hex).ok()).filter(|_| self.options.is_rebasing)
        {
            let commit = git_history::read_commit(repo, id)?;
            date = format!("@{} {}", commit.author.time.seconds, date::zone(commit.author.time)).into();
            (author, text) = (commit.author, commit.message);
            state.write_id("original-commit", id)?;
            work::mark(repo, "REBASE_HEAD", id)?;
        }
        if self.options.sign_off {
            message::sign_off(repo, &mut text, &Signature::current(Role::Committer, &repo.config)?);
        }
        state.write("msg", parts.body)?;
        state.write("patch", parts.patch)?;
        replay::save_author(state, &author, &date)?;
        state.write("final-commit", text).map(|()| author.name != "Mail System Internal Data")
    }

    fn title(&self) -> Result<BString> {
        Ok(self.state.read("final-commit")?.unwrap_or_default().lines().next().unwrap_or_default().into())
    }

    fn has_patch(&self) -> Result<bool> {
        Ok(self.state.read("patch")?.is_some_and(|patch| !patch.is_empty()))
    }

    /// Returns the commit that it makes of the current mail, if any.
    fn follow(&self, number: usize) -> Result<Option<ObjectId>> {
        let (repo, has_patch) = (self.repo, self.has_patch()?);
        match self.options.empty {
            _ if has_patch => {}
            Redundant::Drop => {
                return self.tell(&[b"Skipping: ", &self.title()?[..]].concat()).map(|()| None);
            }
            Redundant::Keep => self.tell(&[b"Creating an empty commit: ", &self.title()?[..]].concat())?,
            Redundant::Stop => return say!("Patch is empty.\n").and_then(|()| Err(self.stop()?)),
        }
        if !self.options.no_verify {
            hooks::run(repo, "applypatch-msg", &[paths::bytes(&self.state.path("final-commit"))], None)?;
        }
        if has_patch {
            let title = self.title()?;
            self.tell(&[b"Applying: ", &title[..]].concat())?;
            if !self.apply(&title)? {
                say!(format_args!("Patch failed at {number:04} "), title, "\n")?;
                if repo.config.wants_advice("amWorkDir") {
                    report::hint("Use 'git am --show-current-patch=diff' to see the failed patch");
                }
                return Err(self.stop()?);
            }
            if self.options.merges && work::staged_paths(repo, &repo.index()?)?.is_empty() {
                return self.tell(b"No changes -- Patch already applied.").map(|()| None);
            }
        }
        self.commit().map(Some)
    }

    /// Advises the user, to whom the current mail is left.
    fn stop(&self) -> Result<Error> {
        let is_empty = !self.has_patch()? && work::staged_paths(self.repo, &self.repo.index()?)?.is_empty();
        let keep = if is_empty {
            "To record the empty patch as an empty commit, run \"git am --allow-empty\".\n"
        } else {
            ""
        };
        let usual = format!(
            "When you have resolved this problem, run \"git am --continue\".\n\
             If you prefer to skip this patch, run \"git am --skip\" instead.\n\
             {keep}To restore the original branch and stop patching, run \"git am --abort\"."
        );
        self.repo.config.advise("mergeConflict", self.options.advice.clone().unwrap_or(usual.into()));
        Ok(Error::silent(128))
    }

    fn commit(&self) -> Result<ObjectId> {
        let (repo, options, head) = (self.repo, &self.options, self.repo.refs.head()?.id);
        if !options.no_verify {
            hooks::run(repo, "pre-applypatch", &[], None)?;
        }
        let [name, email, date] =
            replay::saved_author(&self.state)?.ok_or_else(|| fatal!("could not parse author script"))?;
        let time = match date.is_empty() || options.resets_author_date {
            true => git_repo::now(),
            false => date::parse_exact(&date.to_str_lossy())
                .ok_or_else(|| fatal!("invalid date format: {date}"))?,
        };
        let (author, mut committer) =
            (Signature::new(&name, &email, time)?, Signature::current(Role::Committer, &repo.config)?);
        if options.commits_at_author_date {
            committer.time = time;
        }
        if head.is_none() && !options.quiet {
            report::note("applying to an empty history");
        }
        let (tree, text) = (
            repo.objects.write_tree(&repo.index()?.files())?,
            self.state.read("final-commit")?.unwrap_or_default(),
        );
        let id = repo.objects.write_commit(tree, &Vec::from_iter(head), [&author, &committer], &text)?;
        repo.update_ref(
            b"HEAD",
            id,
            Expect::Value(head),
            &[&work::reflog_action("am")[..], b": ", &self.title()?].concat(),
        )?;
        hooks::notify(repo, "post-applypatch", &[], b"");
        Ok(id)
    }

    fn resolve(&self, allows_empty: bool) -> Result<()> {
        let (repo, index) = (self.repo, self.repo.index()?);
        self.tell(&[b"Applying: ", &self.title()?[..]].concat())?;
        let is_unchanged = work::staged_paths(repo, &index)?.is_empty();
        if is_unchanged && allows_empty && !self.has_patch()? {
            say!("No changes - recorded it as an empty commit.\n")?;
        } else if is_unchanged {
            say!(
                "No changes - did you forget to use 'git add'?\nIf there is nothing left to stage, chances are that something else\n",
                "already introduced the same changes; you might want to skip this patch.\n"
            )?;
            return Err(self.stop()?);
        } else if index.has_conflicts() {
            say!(
                "You still have unmerged paths in your index.\nYou should 'git add' each file with resolved conflicts to mark them as such.\n",
                "You might run `git rm` on a file to accept \"deleted by them\" for it.\n"
            )?;
            return Err(self.stop()?);
        }
        crate::rerere::after_conflict(repo, Some(false))?;
        self.advance(Some(self.commit()?))?;
        self.work(false)
    }

    /// Takes the index, and the files that follow it, to the commit `id`. Other local changes stay.
    fn clear(&self, id: Option<ObjectId>) -> Result<()> {
        let (repo, mut index) = (self.repo, self.repo.edit_index()?);
        crate::rerere::clear(repo)?;
        let transition = work::leave_merge(repo, &index, tree_of(repo, id)?)
            .map_err(|error| work::because(&error, fatal!("failed to clean index")))?;
        work::carry_out(repo, &mut index, transition, || operation::finish(repo))
    }

    fn abort(&self) -> Result<()> {
        let (repo, head) = (self.repo, self.repo.refs.head()?);
        if self.state.has("dirtyindex") {
            return self.state.destroy();
        }
        if self.state.id("abort-safety")? != head.id {
            report::warning(
                "You seem to have moved HEAD since the last 'am' failure.\nNot rewinding to ORIG_HEAD",
            );
            return self.state.destroy();
        }
        let start = repo.refs.resolve(b"ORIG_HEAD")?;
        self.clear(start)?;
        match (start, &head.branch) {
            (Some(start), _) => repo.update_ref(b"HEAD", start, Expect::Value(head.id), b"am --abort")?,
            (None, Some(branch)) => repo.delete_ref(branch, Expect::Any)?,
            (None, None) => {}
        }
        self.state.destroy()
    }
}
