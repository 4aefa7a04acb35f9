//! `git notes`.

mod merge;
mod store;

use git_diff::put;
use git_history::notes::{NOTES, default_ref, full_name};
use git_repo::{Args, BString, ByteSlice, Context, Error, Kind, ObjectId, Repo, Result, fatal, report};
use git_shared::message::{self, Cleanup};
use git_shared::paths::{read_input, read_stdin};
use git_shared::state::State;
use git_shared::{child, misuse, revision, say};

use self::store::Notes;
pub(crate) use self::store::carry_over;

/// The help.
pub const USAGE: &str = "\
Attach text to objects, without changing them

usage: git notes [--ref <ref>] [list [<object>] | show [<object>] | get-ref | prune [-n] [-v]]
   or: git notes [--ref <ref>] (add [-f] | append | edit) [<options>] [<object>]
   or: git notes [--ref <ref>] copy [-f] (<from> [<to>] | --stdin | --for-rewrite=<command>)
   or: git notes [--ref <ref>] remove [--ignore-missing] [--stdin] [<object>...]
   or: git notes [--ref <ref>] merge ([-q] [-s <strategy>] <other-ref> | --commit | --abort)

    -m <text>, -F <file>, -C <blob>, -c <blob>, --allow-empty, --[no-]separator[=<text>], --[no-]stripspace
";

#[derive(Default)]
struct Options {
    name: Option<BString>,
    /// The paragraphs, each with whether it is tidied by default.
    given: Vec<(Vec<u8>, bool)>,
    separator: Option<BString>,
    tidies: Option<bool>,
    edits: bool,
    allows_empty: bool,
    force: bool,
    ignores_missing: bool,
    reads_input: bool,
    rewriter: Option<BString>,
    dry_run: bool,
    verbose: bool,
    quiet: bool,
    strategy: Option<BString>,
    /// `--commit` or `--abort`.
    ending: Option<String>,
}

fn object(repo: &Repo, name: &[u8]) -> Result<ObjectId> {
    revision::resolve(repo, name)?
        .ok_or_else(|| fatal!("failed to resolve '{}' as a valid ref.", name.as_bstr()))
}

impl Options {
    fn parse(repo: &Repo, args: &mut Args) -> Result<Self> {
        let mut options = Self { separator: Some("\n".into()), ..Self::default() };
        while let Some(flag) = args.next_flag()? {
            match flag.as_str() {
                "--ref" => options.name = Some(full_name(&args.value()?)),
                "-m" | "--message" => options.given.push((args.value()?.into(), true)),
                "-F" | "--file" => {
                    let name = args.value()?;
                    options.given.push((
                        read_input(repo, &name).context(|| format!("could not open or read '{name}'"))?,
                        true,
                    ));
                }
                "-C" | "--reuse-message" | "-c" | "--reedit-message" => {
                    options.given.push((repo.objects.blob(object(repo, &args.value()?)?)?, false));
                    options.edits |= flag == "-c" || flag == "--reedit-message";
                }
                "--separator" => options.separator = Some(args.optional_value().unwrap_or("\n".into())),
                "--no-separator" => options.separator = None,
                "--stripspace" | "--no-stripspace" => options.tidies = Some(flag == "--stripspace"),
                "--allow-empty" => options.allows_empty = true,
                "-f" | "--force" => options.force = true,
                "--ignore-missing" => options.ignores_missing = true,
                "--stdin" => options.reads_input = true,
                "--for-rewrite" => options.rewriter = Some(args.value()?),
                "-n" | "--dry-run" => options.dry_run = true,
                "-v" | "--verbose" => options.verbose = true,
                "-q" | "--quiet" => options.quiet = true,
                "-s" | "--strategy" => options.strategy = Some(args.value()?),
                "--commit" | "--abort" => options.ending = Some(flag),
                _ => return Err(args.unsupported()),
            }
        }
        Ok(options)
    }

    /// Ends a paragraph of `text`, if it has one.
    fn separate(&self, text: &mut Vec<u8>) {
        if let Some(separator) = self.separator.as_ref().filter(|_| !text.is_empty()) {
            put!(text, git_diff::text::chomp(separator), "\n");
        }
    }

    /// The text that the user gives for `object`. The editor shows `old` if there is no other.
    fn compose(&self, repo: &Repo, object: ObjectId, old: &[u8]) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        for (paragraph, tidies) in &self.given {
            self.separate(&mut text);
            text.extend(paragraph);
            if self.tidies.unwrap_or(*tidies) {
                text = Cleanup::Whitespace.apply(repo, &text).into();
            }
        }
        if !self.given.is_empty() && !self.edits {
            return Ok(text);
        }
        let (state, shown) = (
            State::top(repo),
            child::output(&mut child::git(["show", "--stat", "--no-notes", &object.to_string()]))?,
        );
        let guidance = message::commented(
            repo,
            &[b"\nWrite/edit the notes for the following object:\n\n", &shown[..]].concat(),
        );
        state.write(
            "NOTES_EDITMSG",
            [if self.given.is_empty() { old } else { &text }, b"\n", &guidance].concat(),
        )?;
        git_shared::editor::edit(repo, &state.path("NOTES_EDITMSG"))
            .map_err(|_| fatal!("please supply the note contents using either -m or -F option"))?;
        let cleanup = if self.tidies == Some(false) { Cleanup::Verbatim } else { Cleanup::Strip };
        let text = cleanup.apply(repo, &state.read("NOTES_EDITMSG")?.unwrap_or_default());
        state.remove(&["NOTES_EDITMSG"]).map(|()| text.into())
    }

    /// Whether the note that `object` has may be replaced by `action`.
    fn check_free(&self, set: &Notes, object: ObjectId, action: &str) -> Result<()> {
        match (set.notes.contains_key(&object), self.force) {
            (true, false) => {
                return Err(Error::failure(format_args!(
                    "Cannot {action} notes. Found existing notes for object {object}. Use '-f' to overwrite existing notes"
                )));
            }
            (true, true) if !self.reads_input => {
                report::note(format_args!("Overwriting existing notes for object {object}"))
            }
            _ => {}
        }
        Ok(())
    }

    fn write(&self, repo: &Repo, mut set: Notes, mut action: &str, object: ObjectId) -> Result<()> {
        let old = set.notes.get(&object).map(|&note| repo.objects.blob(note)).transpose()?;
        match action {
            "add" if old.is_some() && !self.force && self.given.is_empty() => action = "edit",
            "add" => self.check_free(&set, object, action)?,
            _ => {}
        }
        let (mut old, appends) = (old.unwrap_or_default(), action == "append");
        let mut text = self.compose(repo, object, if appends { b"" } else { &old })?;
        if appends {
            if !text.is_empty() {
                self.separate(&mut old);
            }
            text = [old, text].concat();
        }
        if !text.is_empty() || self.allows_empty {
            set.notes.insert(object, repo.objects.write(Kind::Blob, &text)?);
            return set.save("added", action);
        }
        report::note(format_args!("Removing note for object {object}"));
        set.notes.remove(&object).map_or(Ok(()), |_| set.save("removed", action))
    }

    fn copy(&self, mut set: Notes, pairs: &[[ObjectId; 2]]) -> Result<()> {
        for &[from, to] in pairs {
            self.check_free(&set, to, "copy")?;
            match set.notes.get(&from) {
                Some(&note) => _ = set.notes.insert(to, note),
                None if self.reads_input => {}
                None => {
                    return Err(Error::failure(format_args!(
                        "missing notes on source object {from}. Cannot copy."
                    )));
                }
            }
        }
        set.save("added", "copy")
    }

    fn remove(&self, repo: &Repo, mut set: Notes, names: &[BString]) -> Result<()> {
        let input = if self.reads_input {
            read_stdin()?
        } else {
            Vec::from(if names.is_empty() { "HEAD" } else { "" })
        };
        let (count, mut is_complete) = (set.notes.len(), true);
        for name in names.iter().map(|name| name.as_bstr()).chain(input.lines().map(ByteSlice::as_bstr)) {
            let id = revision::resolve(repo, name)?
                .ok_or_else(|| Error::failure(format_args!("Failed to resolve '{name}' as a valid ref.")))?;
            let was_there = set.notes.remove(&id).is_some();
            report::note(if was_there {
                format!("Removing note for object {name}")
            } else {
                format!("Object {name} has no note")
            });
            is_complete &= was_there || self.ignores_missing;
        }
        match (is_complete, set.notes.len() < count) {
            (false, _) => Err(Error::silent(1)),
            (true, true) => set.save("removed", "remove"),
            (true, false) => Ok(()),
        }
    }

    fn prune(&self, repo: &Repo, mut set: Notes) -> Result<()> {
        let count = set.notes.len();
        for object in set.notes.clone().into_keys() {
            if !repo.objects.contains(object)? {
                set.notes.remove(&object);
                (self.verbose || self.dry_run).then(|| say!(object, "\n")).transpose()?;
            }
        }
        if self.dry_run || set.notes.len() == count { Ok(()) } else { set.save("removed", "prune") }
    }
}

/// Runs the command.
pub fn run(mut args: Args) -> Result<u8> {
    let repo = &Repo::open()?;
    let options = Options::parse(repo, &mut args)?;
    let name = options.name.clone().unwrap_or_else(|| default_ref(repo));
    let (action, names) = args
        .operands()
        .split_first()
        .map_or(("list".into(), &[][..]), |(first, rest)| (first.to_string(), rest));
    if action == "get-ref" && names.is_empty() {
        return say!(name, "\n").map(|()| 0);
    }
    if !name.starts_with_str(NOTES) {
        return Err(fatal!("refusing to {action} notes in {name} (outside of refs/notes/)"));
    }
    let (set, named) =
        (Notes::read(repo, &name)?, |at: usize| object(repo, names.get(at).map_or(b"HEAD", |name| name)));
    let note = |set: &Notes| {
        let id = named(0)?;
        set.notes
            .get(&id)
            .copied()
            .ok_or_else(|| Error::failure(format_args!("no note found for object {id}.")))
    };
    match (action.as_str(), names, options.ending.as_deref(), &options.rewriter) {
        ("list", [], ..) => set.notes.iter().try_for_each(|(object, note)| say!(note, " ", object, "\n")),
        ("list", [_], ..) => say!(note(&set)?, "\n"),
        ("show", [] | [_], ..) => say!(repo.objects.blob(note(&set)?)?),
        ("add" | "append" | "edit", [] | [_], ..) => options.write(repo, set, &action, named(0)?),
        ("copy", [], _, Some(command)) => carry_over(repo, &command.to_string(), &read_stdin()?),
        ("copy", [], ..) if options.reads_input => options.copy(set, &store::pairs(repo, &read_stdin()?)?),
        ("copy", [_] | [_, _], ..) => options.copy(set, &[[named(0)?, named(1)?]]),
        ("remove", ..) => options.remove(repo, set, names),
        ("prune", [], ..) => options.prune(repo, set),
        ("merge", [other], None, _) => merge::start(repo, &options, set, other),
        ("merge", [], Some("--commit"), _) => merge::commit(repo),
        ("merge", [], Some(_), _) => merge::abort(repo),
        _ => Err(misuse(USAGE)),
    }
    .map(|()| 0)
}
