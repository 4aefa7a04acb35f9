//! `git update-ref --stdin`: instructions that take effect together.

use git_repo::refs::{self, Change, Expect, RefUpdate, Target, Transaction};
use git_repo::{BString, ByteSlice, NULL_ID, ObjectId, Repo, Result, fatal, paths, report};
use git_shared::paths::stdin_records;
use git_shared::{revision, say};

use super::{change_to, check, expectation};

/// Each instruction that has arguments, with how many records follow its own under `-z`.
const INSTRUCTIONS: [(&str, usize); 9] = [
    ("update", 2),
    ("create", 1),
    ("delete", 1),
    ("verify", 1),
    ("symref-update", 3),
    ("symref-create", 1),
    ("symref-delete", 1),
    ("symref-verify", 1),
    ("option", 0),
];

enum State<'a> {
    /// The end of the input commits.
    Implicit,
    Started,
    Prepared(Transaction<'a>),
    Closed,
}

pub fn run(repo: &Repo, model: &RefUpdate, nul: bool) -> Result<()> {
    let (mut records, mut state, mut updates) = (stdin_records(nul), State::Implicit, Vec::new());
    let mut follows = model.follows;
    while let Some(line) = records.next().transpose()? {
        match (line.as_slice(), std::mem::replace(&mut state, State::Closed)) {
            (b"", _) => return Err(fatal!("empty command in input")),
            ([first, ..], _) if first.is_ascii_whitespace() => {
                return Err(fatal!("whitespace before command: {line}"));
            }
            (b"start", State::Implicit | State::Closed) => state = State::Started,
            (b"start", State::Started) => return Err(fatal!("cannot restart ongoing transaction")),
            (_, State::Closed) => return Err(fatal!("transaction is closed")),
            (b"abort", _) => updates.clear(),
            (b"commit", State::Prepared(transaction)) => transaction.commit()?,
            (_, State::Prepared(_)) => return Err(fatal!("prepared transactions can only be closed")),
            (b"prepare" | b"commit", _) => {
                let prepared = prepare(repo, std::mem::take(&mut updates));
                let prepared = prepared.map_err(|error| error.reworded(|why| fatal!("{line}: {why}")))?;
                if line == "commit" { prepared.commit()? } else { state = State::Prepared(prepared) }
            }
            (_, open) => {
                state = open;
                let (verb, rest) = line.split_once_str(" ").unwrap_or_default();
                let known = INSTRUCTIONS.iter().find(|(name, _)| name.as_bytes() == verb);
                let &(verb, more) = known.ok_or_else(|| fatal!("unknown command: {line}"))?;
                let words = match nul {
                    true => [Ok(rest.into())]
                        .into_iter()
                        .chain(records.by_ref().take(more))
                        .collect::<Result<_>>()?,
                    false => split(rest)?,
                };
                match (verb, rest) {
                    ("option", b"no-deref") => follows = false,
                    ("option", _) => return Err(fatal!("option unknown: {}", rest.as_bstr())),
                    _ => {
                        let model = RefUpdate {
                            follows: std::mem::replace(&mut follows, model.follows),
                            ..model.clone()
                        };
                        updates.push(
                            Instruction { repo, verb, nul, words: words.into_iter(), update: model }
                                .parse()?,
                        );
                    }
                }
                continue;
            }
        }
        say!(line, ": ok\n")?;
    }
    if matches!(state, State::Implicit) { prepare(repo, updates)?.commit() } else { Ok(()) }
}

fn prepare(repo: &Repo, updates: Vec<RefUpdate>) -> Result<Transaction<'_>> {
    updates.iter().try_for_each(|update| check(repo, update))?;
    repo.prepare_refs(updates)
}

/// The words of a line, each of which may be quoted.
fn split(mut rest: &[u8]) -> Result<Vec<BString>> {
    let mut words = Vec::new();
    loop {
        let length = if rest.starts_with(b"\"") {
            let mut is_escaped = false;
            let is_end = |&byte: &u8| {
                !std::mem::replace(&mut is_escaped, false) && {
                    is_escaped = byte == b'\\';
                    byte == b'"'
                }
            };
            let length = rest[1..].iter().position(is_end).map(|end| end + 2);
            let length = length.filter(|&length| paths::unquote(&rest[..length]) != rest[..length]);
            length.ok_or_else(|| fatal!("badly quoted argument: {}", rest.as_bstr()))?
        } else {
            rest.find_byte(b' ').unwrap_or(rest.len())
        };
        words.push(paths::unquote(&rest[..length]));
        match &rest[length..] {
            [] => return Ok(words),
            [b' ', more @ ..] => rest = more,
            _ => return Err(fatal!("unexpected character after quoted argument: {}", rest.as_bstr())),
        }
    }
}

struct Instruction<'a> {
    repo: &'a Repo,
    verb: &'static str,
    nul: bool,
    words: std::vec::IntoIter<BString>,
    update: RefUpdate,
}

impl Instruction<'_> {
    fn problem(&self, problem: impl std::fmt::Display) -> git_repo::Error {
        fatal!("{} {}: {problem}", self.verb, self.update.name)
    }

    fn reference(&mut self) -> Result<Option<BString>> {
        match self.words.next().filter(|name| !name.is_empty()) {
            Some(name) if !refs::is_valid_name(&name) => Err(fatal!("invalid ref format: {name}")),
            name => Ok(name),
        }
    }

    /// The next value, which is called `role`. An empty one is zero on a line, and is left out under `-z`.
    fn object(&mut self, role: &str) -> Result<Option<ObjectId>> {
        match self.words.next() {
            None if self.nul => {
                Err(self.problem(format_args!("unexpected end of input when reading <{role}-oid>")))
            }
            None => Ok(None),
            Some(name) if name.is_empty() => Ok((!self.nul).then_some(NULL_ID)),
            Some(name) => match revision::resolve(self.repo, &name)? {
                None => Err(self.problem(format_args!("invalid <{role}-oid>: {name}"))),
                id => Ok(id),
            },
        }
    }

    fn parse(mut self) -> Result<RefUpdate> {
        let verb = self.verb;
        self.update.name = self.reference()?.ok_or_else(|| fatal!("{verb}: missing <ref>"))?;
        (self.update.change, self.update.expect) = match verb {
            "update" => {
                let new = match self.object("new")? {
                    None if self.nul => {
                        report::warning(format_args!(
                            "update {}: missing <new-oid>, treating as zero",
                            self.update.name
                        ));
                        NULL_ID
                    }
                    new => new.ok_or_else(|| self.problem("missing <new-oid>"))?,
                };
                (change_to(new), expectation(self.object("old")?))
            }
            "create" => match self.object("new")? {
                None => return Err(self.problem("missing <new-oid>")),
                Some(NULL_ID) => return Err(self.problem("zero <new-oid>")),
                Some(new) => (change_to(new), Expect::Value(None)),
            },
            "delete" => match self.object("old")? {
                Some(NULL_ID) => return Err(self.problem("zero <old-oid>")),
                old => (Change::Delete, expectation(old)),
            },
            "verify" => (Change::Verify, expectation(self.object("old")?.or(Some(NULL_ID)))),
            _ => self.symbolic()?,
        };
        match self.words.next() {
            Some(extra) => Err(self.problem(format_args!("extra input:  {extra}"))),
            None => Ok(self.update),
        }
    }

    fn symbolic(&mut self) -> Result<(Change, Expect)> {
        if matches!(self.verb, "symref-delete" | "symref-verify") {
            if self.update.follows {
                return Err(fatal!("{}: cannot operate with deref mode", self.verb));
            }
            self.update.expected_target = self.reference()?;
            return Ok(match (self.verb, &self.update.expected_target) {
                ("symref-delete", _) => (Change::Delete, Expect::Any),
                (_, Some(_)) => (Change::Verify, Expect::Any),
                (_, None) => (Change::Verify, Expect::Value(None)),
            });
        }
        let change = Change::Set(Target::Symbolic(
            self.reference()?.ok_or_else(|| self.problem("missing <new-target>"))?,
        ));
        if self.verb == "symref-create" {
            return Ok((change, Expect::Value(None)));
        }
        let Some(kind) = self.words.next().filter(|kind| !kind.is_empty()) else {
            self.words.next();
            return Ok((change, Expect::Any));
        };
        let old = self.words.next().ok_or_else(|| self.problem("expected old value"))?;
        match kind.as_slice() {
            b"ref" if refs::is_valid_name(&old) => self.update.expected_target = Some(old),
            b"ref" => return Err(self.problem(format_args!("invalid ref: {old}"))),
            b"oid" => {
                let id = revision::resolve(self.repo, &old)?
                    .ok_or_else(|| self.problem(format_args!("invalid oid: {old}")))?;
                return Ok((change, expectation(Some(id))));
            }
            _ => return Err(self.problem(format_args!("invalid arg '{kind}' for old value"))),
        }
        Ok((change, Expect::Any))
    }
}
