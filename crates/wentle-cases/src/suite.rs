//! Choosing cases, and recording, confirming or running them in parallel.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;
use std::{fs, thread};

use crate::format::{Case, CaseFile, Malformed};
use crate::process::{self, Outcome};
use crate::reference::Reference;
use crate::report::fault;
use crate::{Error, Report};

/// Only a hung case should meet it, even on a busy machine whose module cache is empty.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// A selection of cases.
#[derive(Debug)]
pub struct Suite {
    cases: Vec<(PathBuf, Case)>,
    timeout: Duration,
}

/// `FILES` or `FILES:TEXT`, as described at [`Suite::load`].
struct Filter<'a> {
    files: &'a str,
    title: &'a str,
}

impl<'a> Filter<'a> {
    fn new(text: &'a str) -> Self {
        let (files, title) = text.split_once(':').unwrap_or((text, ""));
        Self { files: files.trim_end_matches(".sh"), title: title.trim() }
    }

    fn selects_file(&self, root: &Path, path: &Path) -> bool {
        let name = path.with_extension("");
        name.ancestors().take_while(|part| part.starts_with(root)).any(|part| part.ends_with(self.files))
    }
}

impl Suite {
    /// Reads the cases in the `.sh` files under `root` that any filter selects, or all if there is none.
    ///
    /// A filter names a file or a folder by the end of its path (`awk`, `tools/awk.sh`, `shell`), and may
    /// add `:TEXT` to keep only the cases with that text in their title.
    pub fn load(root: impl AsRef<Path>, filters: &[&str]) -> Result<Self, Error> {
        let root = root.as_ref();
        let texts = if filters.is_empty() { &[""] } else { filters };
        let filters: Vec<Filter> = texts.iter().map(|text| Filter::new(text)).collect();
        let mut used = vec![false; filters.len()];
        let mut cases = Vec::new();
        for path in case_files(root)? {
            let relevant: Vec<usize> =
                (0..filters.len()).filter(|&index| filters[index].selects_file(root, &path)).collect();
            if relevant.is_empty() {
                continue;
            }
            for case in read(&path)?.cases {
                let mut selected = false;
                for &index in relevant.iter().filter(|&&index| case.title.contains(filters[index].title)) {
                    (used[index], selected) = (true, true);
                }
                if selected {
                    cases.push((path.clone(), case));
                }
            }
        }
        match used.iter().position(|&used| !used) {
            Some(index) => Err(Error::NoMatch(texts[index].into())),
            None => Ok(Self { cases, timeout: DEFAULT_TIMEOUT }),
        }
    }

    /// Sets how long one case may take.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Runs each case as `binary -c SCRIPT`. The binary must confine the script: nothing here does.
    pub fn run(&self, binary: impl AsRef<OsStr>) -> Result<Report, Error> {
        self.run_with(|script| {
            let mut command = Command::new(&binary);
            command.args(["-c", script]);
            command
        })
    }

    /// Like [`run`](Self::run), with the command for each script made by the caller.
    pub fn run_with(&self, command: impl Fn(&str) -> Command) -> Result<Report, Error> {
        let cases: Vec<_> = self.cases.iter().collect();
        let mut report = Report::default();
        for ((path, case), outcome) in cases.iter().zip(self.execute(&cases, command)?) {
            let stderr = case.stderr_of_wentle();
            match (fault(case, stderr, &outcome), &case.known_failure) {
                _ if case.status.is_none() => report.fail(path, case, NOT_RECORDED),
                _ if case.wentle_stderr.is_some() && stderr == case.stderr => {
                    report.fail(path, case, SAME_STDERR)
                }
                (None, None) => report.passed += 1,
                (Some(_), Some(_)) => report.known_failures += 1,
                (Some(fault), None) => report.fail(path, case, &fault),
                (None, Some(_)) => report.fail(path, case, "  passes now: remove its `## known-failure:`\n"),
            }
        }
        Ok(report)
    }

    /// Checks that real bash does what each case expects, except where the case says it `differs`.
    pub fn confirm(&self) -> Result<Report, Error> {
        self.with_bash(|path, case, outcome, report| {
            match fault(case, &case.stderr, &outcome) {
                _ if case.status.is_none() => report.fail(path, case, NOT_RECORDED),
                Some(fault) => report.fail(path, case, &fault),
                None => report.passed += 1,
            }
            Ok(())
        })
    }

    /// Writes what real bash does into the files, except where a case says it `differs`.
    pub fn record(&self) -> Result<Report, Error> {
        self.with_bash(|path, case, outcome, report| {
            if let Some(reason) = outcome.cut_short {
                report.fail(path, case, &format!("  {reason}\n"));
                return Ok(());
            }
            report.passed += 1;
            if case.status.is_some() && fault(case, &case.stderr, &outcome).is_none() {
                return Ok(());
            }
            // Read afresh, to keep whatever was edited while bash ran.
            let mut file = read(path)?;
            let same = |other: &&mut Case| other.title == case.title && other.script == case.script;
            if let Some(case) = file.cases.iter_mut().find(same) {
                case.status = Some(outcome.status);
                case.stdout = outcome.stdout;
                case.stderr = outcome.stderr;
            }
            fs::write(path, file.to_string()).map_err(Error::io(path))
        })
    }

    fn with_bash(
        &self,
        mut visit: impl FnMut(&Path, &Case, Outcome, &mut Report) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        let reference = Reference::new(self.timeout)?;
        let cases: Vec<_> = self.cases.iter().filter(|(_, case)| case.differs.is_none()).collect();
        let mut report = Report::default();
        report.skipped = self.cases.len() - cases.len();
        let outcomes = self.execute(&cases, |script| reference.command(script))?;
        for ((path, case), outcome) in cases.iter().zip(outcomes) {
            visit(path, case, outcome, &mut report)?;
        }
        Ok(report)
    }

    fn execute(
        &self,
        cases: &[&(PathBuf, Case)],
        command: impl Fn(&str) -> Command,
    ) -> Result<Vec<Outcome>, Error> {
        let commands = cases.iter().map(|(_, case)| command(&case.script));
        let queue = Mutex::new(commands.enumerate().collect::<Vec<_>>().into_iter());
        let next = || queue.lock().expect("no worker panics").next();
        let outcomes: Vec<_> = cases.iter().map(|_| OnceLock::new()).collect();
        // Twice the cores, because many cases spend their time asleep.
        let workers = thread::available_parallelism().map_or(1, usize::from) * 2;
        thread::scope(|scope| {
            for _ in 0..workers {
                scope.spawn(|| {
                    while let Some((index, command)) = next() {
                        let failed = Error::io(command.get_program().to_owned());
                        outcomes[index]
                            .get_or_init(|| process::capture(command, self.timeout).map_err(failed));
                    }
                });
            }
        });
        outcomes.into_iter().filter_map(OnceLock::into_inner).collect()
    }
}

const NOT_RECORDED: &str = "  has no `## status:` yet: run `cargo xtask cases record`\n";
const SAME_STDERR: &str = "  expects the reference's messages: remove its `## wentle-stderr:`\n";

fn read(path: &Path) -> Result<CaseFile, Error> {
    let text = fs::read_to_string(path).map_err(Error::io(path))?;
    CaseFile::parse(&text).map_err(|Malformed(line, message)| Error::Format {
        path: path.into(),
        line,
        message,
    })
}

fn case_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(Error::io(folder))? {
        let path = entry.map_err(Error::io(folder))?.path();
        if path.is_dir() {
            files.extend(case_files(&path)?);
        } else if path.extension() == Some(OsStr::new("sh")) {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    fn folder(files: &[(&str, &str)]) -> TempDir {
        let root = TempDir::new().unwrap();
        fs::create_dir(root.path().join("tools")).unwrap();
        for (name, text) in files {
            fs::write(root.path().join(name), text).unwrap();
        }
        root
    }

    /// `echo` stands in for a shell: it prints `-c` and the script, and runs nothing.
    fn run_under_echo(text: &str) -> Report {
        Suite::load(folder(&[("a.sh", text)]).path(), &[]).unwrap().run("echo").unwrap()
    }

    #[test]
    fn filters_name_whole_files_and_parts_of_titles() {
        let root = folder(&[("tools/tr.sh", "#### one\n#### two\n"), ("tools/tree.sh", "#### three\n")]);
        let count = |filter| Suite::load(root.path(), &[filter]).map(|suite| suite.cases.len()).ok();
        let filters = ["tools/", "tr", "tools/tr.sh", "tr:tw", ":t", "t", "tr:three"];
        assert_eq!(filters.map(count), [Some(3), Some(2), Some(2), Some(1), Some(2), None, None]);
    }

    #[test]
    fn a_known_failure_must_fail() {
        let (right, wrong) = ("## status: 0\n## stdout-escaped:\n-c x\\n\\n\n", "## status: 1\n");
        let known = "## known-failure: why\n";
        for (directives, success) in
            [([right, ""], true), ([wrong, ""], false), ([known, wrong], true), ([known, right], false)]
        {
            let report = run_under_echo(&format!("#### t\nx\n{}", directives.concat()));
            assert_eq!(report.is_success(), success, "{report}");
        }
        assert!(!run_under_echo(&format!("#### t\nx\n{known}")).is_success());
    }

    /// Whether a case with these directives accepts a program that writes `stderr` and exits with `status`.
    fn accepts(directives: &str, status: u8, stderr: &str) -> bool {
        let root = folder(&[("a.sh", &format!("#### t\n## status: {status}\n{directives}"))]);
        let report = Suite::load(root.path(), &[]).unwrap().run_with(|_| {
            let mut command = Command::new("sh");
            command.args(["-c", r#"printf %s "$1" >&2; exit "$2""#, "sh", stderr, &status.to_string()]);
            command
        });
        report.unwrap().is_success()
    }

    #[test]
    fn standard_error_is_always_compared() {
        for status in [0, 1] {
            assert!(accepts("", status, ""));
            assert!(!accepts("", status, "cause\n"));
            assert!(accepts("## stderr:\ncause\n", status, "cause\n"));
            assert!(!accepts("## stderr:\ncause\n", status, "another cause\n"));
            assert!(!accepts("## stderr:\ncause\n", status, ""));
        }
    }

    #[test]
    fn wentles_messages_replace_the_references_and_must_differ_from_them() {
        let both = "## stderr:\ntheirs\n## wentle-stderr: why\nours\n";
        assert!(accepts(both, 1, "ours\n"));
        assert!(!accepts(both, 1, "theirs\n"));
        assert!(!accepts("## stderr:\nsame\n## wentle-stderr: why\nsame\n", 1, "same\n"));
    }

    #[test]
    fn a_failure_shows_the_lines_that_differ() {
        let report = run_under_echo("#### t\nx\ny\n## status: 2\n## stdout:\n-c x\nz\n").to_string();
        let expected = "a.sh:1: t\n  | x\n  | y\n  status: expected 2, got 0\n  stdout, from line 2 \
                        (- expected, + got):\n    -c x\\n\n  - z\\n\n  + y\\n\n  + \\n\n\n0 passed, 1 failed";
        assert!(report.ends_with(expected), "{report}");
    }

    #[test]
    fn runaway_programs_are_stopped() {
        let root = folder(&[("a.sh", "#### t\n## status: 0\n")]);
        let run = |program: &str, timeout| {
            let suite = Suite::load(root.path(), &[]).unwrap().timeout(timeout);
            let report = suite.run_with(|_| {
                let mut command = Command::new(program);
                command.arg("1000");
                command
            });
            report.unwrap().to_string()
        };
        assert!(run("sleep", Duration::from_millis(10)).contains("timed out"));
        assert!(run("yes", DEFAULT_TIMEOUT).contains("printed more than 1 MiB"));
    }
}
