//! Comparing outcomes with expectations, and telling a reader how they differ.

use std::fmt;
use std::path::Path;

use crate::escape;
use crate::format::Case;
use crate::process::Outcome;

/// The most lines shown of one script or one side of a difference.
const SHOWN_LINES: usize = 25;
const SHOWN_COLUMNS: usize = 300;
const CONTEXT_LINES: usize = 2;

/// How a set of cases fared. Displays as each failure in full, then the totals.
#[derive(Debug, Default)]
pub struct Report {
    pub(crate) passed: usize,
    pub(crate) known_failures: usize,
    pub(crate) skipped: usize,
    failures: Vec<String>,
}

impl Report {
    /// Whether every case did what its file says.
    pub fn is_success(&self) -> bool {
        self.failures.is_empty()
    }

    pub(crate) fn fail(&mut self, path: &Path, case: &Case, fault: &str) {
        let script: Vec<String> = case.script.lines().map(String::from).collect();
        let place = format!("{}:{}", path.display(), case.line);
        self.failures.push(format!("FAIL {place}: {}\n{}{fault}\n", case.title, excerpt("|", &script)));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.failures.iter().try_for_each(|failure| f.write_str(failure))?;
        write!(f, "{} passed, {} failed", self.passed, self.failures.len())?;
        for (count, what) in [(self.known_failures, "known to fail"), (self.skipped, "differ on purpose")] {
            if count > 0 {
                write!(f, ", {count} {what}")?;
            }
        }
        Ok(())
    }
}

/// Describes how `outcome` falls short of what `case` expects, with `stderr` for its messages, if it does.
pub fn fault(case: &Case, stderr: &[u8], outcome: &Outcome) -> Option<String> {
    let mut text = String::new();
    match (outcome.cut_short, case.status) {
        (Some(reason), _) => text += &format!("  {reason}\n"),
        (None, Some(status)) if status != outcome.status => {
            text += &format!("  status: expected {status}, got {}\n", outcome.status);
        }
        _ => {}
    }
    text += &difference("stdout", &case.stdout, &outcome.stdout);
    text += &difference("stderr", stderr, &outcome.stderr);
    (!text.is_empty()).then_some(text)
}

/// Shows the lines between the start and the end that both outputs share.
fn difference(name: &str, expected: &[u8], actual: &[u8]) -> String {
    if expected == actual {
        return String::new();
    }
    let (expected, actual) = (escape::encode(expected), escape::encode(actual));
    let start = expected.iter().zip(&actual).take_while(|(a, b)| a == b).count();
    let (context, expected, actual) = (&expected[..start], &expected[start..], &actual[start..]);
    let shared_end = expected.iter().rev().zip(actual.iter().rev()).take_while(|(a, b)| a == b).count();
    format!(
        "  {name}, from line {} (- expected, + got):\n{}{}{}",
        start + 1,
        excerpt(" ", &context[start.saturating_sub(CONTEXT_LINES)..]),
        excerpt("-", &expected[..expected.len() - shared_end]),
        excerpt("+", &actual[..actual.len() - shared_end]),
    )
}

fn excerpt(mark: &str, lines: &[String]) -> String {
    let mut text = String::new();
    for line in lines.iter().take(SHOWN_LINES) {
        let shown = &line[..line.floor_char_boundary(SHOWN_COLUMNS)];
        text += &format!("  {mark} {shown}{}\n", if shown.len() < line.len() { "..." } else { "" });
    }
    if lines.len() > SHOWN_LINES {
        text += &format!("  {mark} ... and {} more lines\n", lines.len() - SHOWN_LINES);
    }
    text
}
