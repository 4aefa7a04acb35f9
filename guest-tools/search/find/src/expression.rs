//! The expression, and its evaluation.

use std::fs;

use command::{Context, Error, Output, Result, path};

use super::entry::Entry;
use super::exec::Exec;
use super::format::Format;
use super::quoted;
use super::test::Test;

pub enum Expression {
    And(Vec<Expression>),
    Or(Vec<Expression>),
    /// `,`: all are evaluated, and the last decides.
    List(Vec<Expression>),
    Not(Box<Expression>),
    Test(Test),
    Print(Output, Format),
    Exec(Exec),
    Delete,
    Prune,
    Quit,
}

/// What evaluating tells the walk.
#[derive(Default)]
pub struct Progress {
    pub prune: bool,
    pub quit: bool,
    pub failed: bool,
}

impl Progress {
    pub fn report(&mut self, error: &Error) {
        error.report();
        self.failed = true;
    }

    /// The result's value, or `None` once its error is reported.
    pub fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.report(error)).ok()
    }
}

impl Expression {
    /// Trouble with the file is reported and counts as false. Only a failure to write ends the walk.
    pub fn evaluate(&mut self, entry: &Entry, progress: &mut Progress) -> Result<bool> {
        let stop_at = match self {
            Self::And(_) => Some(false),
            Self::Or(_) => Some(true),
            _ => None,
        };
        Ok(match self {
            _ if progress.quit => false,
            Self::And(parts) | Self::Or(parts) | Self::List(parts) => {
                let mut value = true;
                for part in parts {
                    value = part.evaluate(entry, progress)?;
                    if Some(value) == stop_at {
                        break;
                    }
                }
                value
            }
            Self::Not(inner) => !inner.evaluate(entry, progress)?,
            Self::Test(test) => progress.check(test.holds(entry)).unwrap_or(false),
            Self::Print(out, format) => {
                progress.check(format.render(entry)).map(|text| out.put(text)).transpose()?.is_some()
            }
            Self::Exec(exec) => exec.run(entry, progress)?,
            Self::Delete => progress.check(delete(entry)).is_some(),
            Self::Prune => {
                progress.prune = true;
                true
            }
            Self::Quit => {
                progress.quit = true;
                true
            }
        })
    }

    /// Runs the commands that are still gathering names, and flushes the outputs.
    pub fn finish(&mut self, progress: &mut Progress) -> Result<()> {
        match self {
            Self::And(parts) | Self::Or(parts) | Self::List(parts) => {
                parts.iter_mut().try_for_each(|part| part.finish(progress))
            }
            Self::Not(inner) => inner.finish(progress),
            Self::Print(out, _) => out.flush(),
            Self::Exec(exec) => exec.run_gathered(progress),
            _ => Ok(()),
        }
    }
}

fn delete(entry: &Entry) -> Result<()> {
    let name = path(&entry.path);
    let removed = match entry.kind()? {
        _ if entry.path == b"." => Ok(()),
        'd' if !(entry.follow && name.is_symlink()) => fs::remove_dir(name),
        _ => fs::remove_file(name),
    };
    removed.context(|| format!("cannot delete {}", quoted(&entry.path)))
}
