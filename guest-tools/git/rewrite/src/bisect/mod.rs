//! `git bisect`.
//!
//! The verdicts are references under `refs/bisect`, and the rest is in the files `BISECT_*`.

pub mod choose;
mod next;

use git_history::message::subject;
use git_repo::refs::{self, Expect};
use git_repo::{
    Args, BString, ByteSlice, Context, Error, ObjectId, Repo, Result, bstr, fatal, process, report,
};
use git_shared::state::State;
use git_shared::{child, misuse, revision, say};

use crate::work;

/// The help.
pub const USAGE: &str = "\
Search the history for the commit that brought a change

usage: git bisect start [--term-(bad|new)=<term>] [--term-(good|old)=<term>] [--no-checkout] [--first-parent]
                        [<bad> [<good>...]] [--] [<path>...]
   or: git bisect (bad | new | good | old | <term> | skip) [<commit>...]
   or: git bisect (run <command>... | next | reset [<commit>])
   or: git bisect (log | replay <file> | terms [--term-good | --term-bad] | visualize [<log-options>])
";

const ACTIONS: [&str; 11] =
    ["help", "start", "skip", "next", "reset", "visualize", "view", "replay", "log", "run", "terms"];
const NO_ENDS: &str = "You need to give me at least one bad|new and good|old revision.";
/// The status with which a command says that it cannot test a commit.
const UNTESTABLE: u8 = 125;

struct Bisection<'a> {
    repo: &'a Repo,
    state: State,
    bad: String,
    good: String,
}

/// Runs the command.
pub fn run(args: Args) -> Result<u8> {
    let (repo, words) = (&Repo::open()?, args.into_words());
    let mut bisection = Bisection::load(repo)?;
    let (action, rest) = words.split_first().ok_or_else(|| misuse(USAGE))?;
    match (action.to_string().as_str(), rest) {
        ("start", _) => {
            bisection.start(rest)?;
            // A search that cannot take its first step leaves nothing behind.
            bisection.go_on().map(drop).or_else(|error| bisection.forget().and(Err(error)))
        }
        ("reset", [] | [_]) => bisection.reset(rest.first()),
        ("log", _) => {
            say!(bisection.state.read("BISECT_LOG")?.ok_or_else(|| Error::failure("We are not bisecting."))?)
        }
        ("replay", [name]) => bisection.replay(name),
        ("terms", [] | [_]) => bisection.show_terms(rest.first()),
        ("next", []) if bisection.marked(&bisection.good)?.is_empty() => {
            let bad = *bisection.marked(&bisection.bad)?.first().ok_or_else(|| Error::failure(NO_ENDS))?;
            report::warning(format_args!("bisecting only with a {} commit", bisection.bad));
            bisection.step(bad, &[]).map(drop)
        }
        ("next", []) => bisection.ends().and_then(|(bad, good)| bisection.step(bad, &good)).map(drop),
        ("visualize" | "view", _) => {
            let (bad, good) = bisection.ends()?;
            let range = [bad.to_string()]
                .into_iter()
                .chain(good.iter().map(|id| format!("^{id}")))
                .map(BString::from);
            let words =
                ["log".into()].into_iter().chain(rest.iter().cloned()).chain(range).chain(["--".into()]);
            child::run(&mut child::git(words.chain(bisection.paths()?)))
        }
        ("run", [_, ..]) => bisection.automate(rest),
        (term, _) if term == "skip" || !ACTIONS.contains(&term) => bisection.judge(term, rest).map(drop),
        _ => Err(misuse(USAGE)),
    }
    .map(|()| 0)
}

fn quoted(words: &[BString]) -> Vec<u8> {
    bstr::concat(words.iter().map(|word| [b" ", &process::shell_quote(word)[..]].concat()))
}

impl<'a> Bisection<'a> {
    fn load(repo: &'a Repo) -> Result<Self> {
        let state = State::top(repo);
        let terms = state.line("BISECT_TERMS")?.unwrap_or_default().to_string();
        let (bad, good) = terms.split_once('\n').unwrap_or(("bad", "good"));
        Ok(Self { repo, state, bad: bad.into(), good: good.into() })
    }

    fn describe(&self, id: ObjectId) -> Result<Vec<u8>> {
        Ok([format!("[{id}] ").as_bytes(), &subject(&git_history::read_commit(self.repo, id)?.message)]
            .concat())
    }

    fn log(&self, what: &str, id: ObjectId) -> Result<()> {
        self.state
            .append("BISECT_LOG", [format!("# {what}: ").into(), self.describe(id)?, b"\n".to_vec()].concat())
    }

    fn save_terms(&self) -> Result<()> {
        for (term, clashing) in [(&self.bad, ["good", "old"]), (&self.good, ["bad", "new"])] {
            let problem = match term.as_str() {
                _ if self.bad == self.good => "please use two different terms".into(),
                term if !refs::is_valid_name(term.as_bytes()) => format!("'{term}' is not a valid term"),
                term if ACTIONS.contains(&term) => {
                    format!("can't use the builtin command '{term}' as a term")
                }
                term if clashing.contains(&term) => format!("can't change the meaning of the term '{term}'"),
                _ => continue,
            };
            return Err(Error::failure(problem));
        }
        self.state.write("BISECT_TERMS", format!("{}\n{}\n", self.bad, self.good))
    }

    fn show_terms(&self, which: Option<&BString>) -> Result<()> {
        match which.map(|flag| flag.as_slice()) {
            _ if !self.state.has("BISECT_TERMS") => Err(Error::failure("no terms defined")),
            None => say!(
                "Your current terms are ",
                self.good,
                " for the old state\nand ",
                self.bad,
                " for the new state.\n"
            ),
            Some(b"--term-good" | b"--term-old") => say!(self.good, "\n"),
            Some(b"--term-bad" | b"--term-new") => say!(self.bad, "\n"),
            Some(other) => Err(Error::failure(format_args!(
                "invalid argument {} for 'git bisect terms'.",
                other.as_bstr()
            ))),
        }
    }

    fn start(&mut self, words: &[BString]) -> Result<()> {
        let (repo, mut args) = (self.repo, Args::new("bisect", words.to_vec()));
        let (mut checks_out, mut first_parent, mut has_terms) = (repo.work_tree.is_some(), false, false);
        (self.bad, self.good) = ("bad".into(), "good".into());
        while let Some(flag) = args.next_flag()? {
            match flag.as_str() {
                "--no-checkout" => checks_out = false,
                "--first-parent" => first_parent = true,
                "--term-good" | "--term-old" => (self.good, has_terms) = (args.value()?.to_string(), true),
                "--term-bad" | "--term-new" => (self.bad, has_terms) = (args.value()?.to_string(), true),
                _ => return Err(args.unsupported().with_status(1)),
            }
        }
        let ((names, separated), mut ends) = (args.split_operands(), Vec::new());
        for name in names {
            match revision::commit(repo, name)? {
                Some(id) => ends.push(id),
                None if separated.is_some() => {
                    return Err(fatal!("'{name}' does not appear to be a valid revision"));
                }
                None => break,
            }
        }
        let head = repo.refs.head()?;
        let origin = match (self.state.line("BISECT_START")?, head.short_name(), head.id) {
            (Some(origin), ..) if checks_out => {
                child::run(&mut child::git([b"checkout", &origin[..], b"--"])).map(|()| origin)?
            }
            (Some(origin), ..) => origin,
            (None, _, None) => return Err(Error::failure("bad HEAD - I need a HEAD")),
            (None, branch, Some(id)) => branch.map_or(id.to_string().into(), BString::from),
        };
        self.forget()?;
        if has_terms || !ends.is_empty() {
            self.save_terms()?;
        }
        self.state.write_line("BISECT_START", &origin)?;
        first_parent.then(|| self.state.write_line("BISECT_FIRST_PARENT", "")).transpose()?;
        revision::commit(repo, &origin)?
            .filter(|_| !checks_out)
            .map(|id| work::mark(repo, "BISECT_HEAD", id))
            .transpose()?;
        let paths: Vec<_> = args.operands()[ends.len()..]
            .iter()
            .map(|path| git_repo::paths::join(&repo.prefix, path))
            .collect();
        self.state.write_line("BISECT_NAMES", quoted(&paths))?;
        for (at, id) in ends.into_iter().enumerate() {
            self.mark(if at == 0 { &self.bad } else { &self.good }, id)?;
        }
        self.state.append("BISECT_LOG", [b"git bisect start", &quoted(words)[..], b"\n"].concat())
    }

    fn mark(&self, term: &str, id: ObjectId) -> Result<()> {
        let name =
            if term == self.bad { format!("refs/bisect/{term}") } else { format!("refs/bisect/{term}-{id}") };
        self.repo.update_ref(name.as_bytes(), id, Expect::Any, b"")?;
        self.log(term, id)
    }

    /// Records the verdict `term` on the commits `names`, or else on the current one.
    fn record(&mut self, term: &str, names: &[BString]) -> Result<()> {
        let (repo, has_terms) = (self.repo, self.state.has("BISECT_TERMS"));
        if !has_terms && matches!(term, "new" | "old") {
            (self.bad, self.good) = ("new".into(), "old".into());
        }
        if ![&self.bad, &self.good, "skip"].contains(&term) {
            let (bad, good) = (&self.bad, &self.good);
            has_terms.then(|| {
                report::error(format_args!("Invalid command: you're currently in a {bad}/{good} bisect"))
            });
            return Err(fatal!("unknown command: '{term}'").with_status(129));
        }
        if !self.state.has("BISECT_START") {
            return Err(Error::plain("You need to start by \"git bisect start\"\n", 1));
        }
        if term == self.bad && names.len() > 1 {
            return Err(Error::failure(format_args!("'git bisect {term}' can take only one argument.")));
        }
        let current = [if self.state.has("BISECT_HEAD") { "BISECT_HEAD" } else { "HEAD" }.into()];
        let mut ids = Vec::new();
        for name in if names.is_empty() { &current } else { names } {
            let unknown = || Error::failure(format_args!("Bad rev input: {name}"));
            if term == "skip" && name.contains_str("..") {
                let tips = git_history::range::expand(repo, name)?.ok_or_else(unknown)?;
                ids.extend(
                    work::list_commits(repo, &tips, Default::default())?.into_iter().map(|visit| visit.id),
                );
            } else {
                ids.push(revision::commit(repo, name)?.ok_or_else(unknown)?);
            }
        }
        (term != "skip").then(|| self.save_terms()).transpose()?;
        for id in ids {
            self.mark(term, id)?;
            self.state.append("BISECT_LOG", format!("git bisect {term} {id}\n"))?;
            if self.state.id("BISECT_EXPECTED_REV")? != Some(id) {
                self.state.remove(&["BISECT_ANCESTORS_OK", "BISECT_EXPECTED_REV"])?;
            }
        }
        Ok(())
    }

    /// Also goes on, and returns whether the search is over.
    fn judge(&mut self, term: &str, names: &[BString]) -> Result<bool> {
        self.record(term, names).and_then(|()| self.go_on())
    }

    fn ends(&self) -> Result<(ObjectId, Vec<ObjectId>)> {
        match (self.marked(&self.bad)?.first(), self.marked(&self.good)?) {
            (Some(&bad), good) if !good.is_empty() => Ok((bad, good)),
            _ => Err(Error::failure(NO_ENDS)),
        }
    }

    fn automate(&mut self, words: &[BString]) -> Result<()> {
        let script = BString::from(&quoted(words)[1..]);
        let test = || {
            say!("running ", script, "\n")?;
            child::status(std::process::Command::new("sh").arg("-c").arg(command::path(&script)))
        };
        let (good, mut is_first) = (self.ends()?.1[0], true);
        loop {
            let status = test()?;
            // The shell's own failures look like verdicts, unless a good commit gets the same.
            if std::mem::take(&mut is_first) && matches!(status, 126 | 127) {
                let current = self.state.id("BISECT_HEAD")?.or(self.repo.refs.head()?.id).unwrap_or(good);
                let other = self.check_out(good).and_then(|()| test())?;
                self.check_out(current)?;
                if other == status {
                    return Err(Error::failure(format_args!("bogus exit code {status} for good revision")));
                }
            }
            let term = match status {
                0 => self.good.clone(),
                UNTESTABLE => "skip".into(),
                1..128 => self.bad.clone(),
                _ => {
                    return Err(Error::failure(format_args!(
                        "bisect run failed: exit code {status} from {script} is < 0 or >= 128"
                    )));
                }
            };
            let outcome = self.judge(&term, &[]);
            command::Output::stdout().flush()?;
            match outcome.map_err(|error| error.report()) {
                Ok(false) => {}
                Ok(true) => return say!("bisect found first bad commit\n"),
                Err(next::UNDECIDED) => {
                    return Err(
                        Error::failure("bisect run cannot continue any more").with_status(next::UNDECIDED)
                    );
                }
                Err(status) => return Err(Error::silent(status)),
            }
        }
    }

    fn replay(&mut self, name: &BString) -> Result<()> {
        let text = std::fs::read(self.repo.user_file(name))
            .context(|| format!("cannot read file '{name}' for replaying"));
        let text = text.map_err(|error| error.with_status(1))?;
        self.reset(None)?;
        for line in text.lines().filter_map(|line| line.trim_ascii().strip_prefix(b"git bisect ")) {
            match process::split_words(line).unwrap_or_default().split_first() {
                Some((action, rest)) if action == "start" => {
                    self.start(rest).and_then(|()| self.go_on().map(drop))?
                }
                Some((term, rest)) => self.record(&term.to_string(), rest)?,
                None => {}
            }
        }
        self.go_on().map(drop)
    }

    fn reset(&self, name: Option<&BString>) -> Result<()> {
        if let Some(name) = name.filter(|name| matches!(revision::commit(self.repo, name), Ok(None))) {
            return Err(Error::failure(format_args!("'{name}' is not a valid commit")));
        }
        if let Some(name) =
            name.cloned().or(self.state.line("BISECT_START")?).filter(|_| !self.state.has("BISECT_HEAD"))
        {
            child::run(&mut child::git([b"checkout", &b"--ignore-other-worktrees"[..], &name, b"--"]))
                .map_err(|_| {
                    Error::failure(format_args!(
                        "could not check out original HEAD '{name}'. Try 'git bisect reset <commit>'."
                    ))
                })?;
        }
        self.forget()
    }

    fn forget(&self) -> Result<()> {
        self.repo
            .refs
            .list("refs/bisect/")?
            .iter()
            .try_for_each(|(name, _)| self.repo.delete_ref(name, Expect::Any))?;
        let names =
            ["HEAD", "EXPECTED_REV", "ANCESTORS_OK", "LOG", "NAMES", "RUN", "TERMS", "FIRST_PARENT", "START"];
        names.iter().try_for_each(|name| self.state.remove(&[&format!("BISECT_{name}")]))
    }
}
