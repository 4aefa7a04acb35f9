//! Reports the white space errors that a patch adds.

use git_diff::Differ;
use git_diff::patch::FilePatch;
use git_diff::text::{Kind, WhitespaceRule, chomp};
use git_repo::{BString, ByteSlice, Error, Result, report};

/// What `--whitespace` asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Ignore,
    Warn,
    Fix,
    Refuse,
    /// And list every error, not just the first few.
    RefuseAll,
}

impl Action {
    pub fn parse(name: &[u8]) -> Result<Self> {
        Ok(match name {
            b"nowarn" => Self::Ignore,
            b"warn" => Self::Warn,
            b"fix" | b"strip" => Self::Fix,
            b"error" => Self::Refuse,
            b"error-all" => Self::RefuseAll,
            _ => {
                return Err(Error::usage(format_args!(
                    "unrecognized whitespace option '{}'",
                    name.as_bstr()
                )));
            }
        })
    }
}

const LISTED: usize = 5;

pub struct Inspector<'a> {
    /// The name of the patch file.
    pub input: BString,
    differ: &'a Differ<'a>,
    action: Action,
    is_quiet: bool,
    errors: usize,
    fixable: usize,
}

/// Whether the file that `patch` was made from ends its lines with CRLF.
pub fn expects_crlf(patch: &FilePatch) -> bool {
    patch.lines(Kind::Context).chain(patch.lines(Kind::Removed)).any(|line| line.text.ends_with(b"\r\n"))
}

impl<'a> Inspector<'a> {
    pub fn new(differ: &'a Differ<'a>, action: Action, is_quiet: bool) -> Self {
        Self { input: BString::default(), differ, action, is_quiet, errors: 0, fixable: 0 }
    }

    fn rule(&self, patch: &FilePatch) -> WhitespaceRule {
        let rule = self.differ.whitespace_rule(patch.path());
        if expects_crlf(patch) { rule.allowing_return() } else { rule }
    }

    /// The rule by which the lines of `patch` are to be mended, if they are.
    pub fn fix(&self, patch: &FilePatch) -> Option<WhitespaceRule> {
        (self.action == Action::Fix).then(|| self.rule(patch))
    }

    /// Whether errors so far rule out applying anything.
    pub fn forbids(&self) -> bool {
        self.errors > 0 && matches!(self.action, Action::Refuse | Action::RefuseAll)
    }

    pub fn inspect(&mut self, patch: &FilePatch) {
        let rule = self.rule(patch);
        for line in patch.hunks.iter().flat_map(|hunk| &hunk.lines) {
            let faults = rule.check(line.text);
            if faults.any()
                && (line.kind == Kind::Added || line.kind == Kind::Context && self.action == Action::Fix)
            {
                self.fixable += usize::from(line.kind == Kind::Added);
                self.record(line.number, faults, chomp(line.text));
            }
        }
    }

    /// Notes that line `number` of `patch` is a blank one at the end of its file.
    pub fn blank_end(&mut self, patch: &FilePatch, number: usize) {
        if self.rule(patch).blank_at_end {
            self.record(number, "new blank line at EOF", b"+");
        }
    }

    fn record(&mut self, number: usize, fault: impl std::fmt::Display, text: &[u8]) {
        if self.action != Action::Ignore {
            self.errors += 1;
            if !self.is_quiet && (self.errors <= LISTED || self.action == Action::RefuseAll) {
                report::note(format_args!("{}:{number}: {fault}.\n{}", self.input, text.as_bstr()));
            }
        }
    }

    pub fn conclude(&self, has_applied: bool) -> Result<()> {
        let plural = |count| if count == 1 { "" } else { "s" };
        let warn = |message: String| {
            if !self.is_quiet {
                report::warning(message)
            }
        };
        if let Some(hidden @ 1..) =
            self.errors.checked_sub(LISTED).filter(|_| self.action != Action::RefuseAll)
        {
            warn(format!("squelched {hidden} whitespace error{}", plural(hidden)));
        }
        let total = format!(
            "{} {} whitespace errors.",
            self.errors,
            if self.errors == 1 { "line adds" } else { "lines add" }
        );
        match (self.errors, self.fixable) {
            (0, _) => {}
            _ if self.forbids() => return Err(super::trouble(total)),
            (_, fixed @ 1..) if self.action == Action::Fix && has_applied => {
                warn(format!("{fixed} line{} applied after fixing whitespace errors.", plural(fixed)));
            }
            _ => warn(total),
        }
        Ok(())
    }
}
