//! What a patch leaves out, and the messages that say so.

use std::path::{Path, PathBuf};

use wentle::{Bundle, Bundles, ChangeKind, FileKind, LeftOut, LeftOutReason, PatchReport};

#[derive(Default)]
pub struct Outcome {
    /// Whether there is anything in the patch or beside it.
    pub(super) has_work: bool,
    pub(super) left_out: Vec<LeftOut>,
    /// For each of `left_out`, its copy or why there is none. The path is empty if there was nothing to copy.
    pub(super) copies: Vec<Result<PathBuf, String>>,
    pub(super) bundles: Vec<Bundle>,
    pub(super) bundle_files: Vec<PathBuf>,
    pub(super) bundle_failures: Vec<String>,
    /// The changes under `.git`: how many, and the first.
    git_data: Option<(usize, PathBuf)>,
    /// The virtual environments and caches that the user might look for.
    generated: Vec<PathBuf>,
    /// What the names of left-out files start at.
    top: PathBuf,
}

impl Outcome {
    pub(super) fn new(report: PatchReport, bundles: wentle::Result<Bundles>, views: &[PathBuf]) -> Self {
        let (bundles, bundle_failures) = match bundles {
            Ok(found) => (found.bundles, found.failures.iter().map(ToString::to_string).collect()),
            Err(error) => (Vec::new(), vec![format!("cannot export the commits: {error}")]),
        };
        let is_hidden = |left_out: &LeftOut| left_out.reason == LeftOutReason::Hidden;
        let in_git = &report.omitted[report.left_out.iter().filter(|it| is_hidden(it)).count()..];
        let git_data = in_git.first().map(|first| (in_git.len(), first.path.clone()));
        let mut left_out = report.left_out;
        left_out.retain(|it| !is_hidden(it) || it.change.file_kind != FileKind::Directory);
        let top = if let [view] = views { view.clone() } else { "/".into() };
        let mut generated = Vec::from_iter(report.generated.into_iter().map(|change| change.host_path));
        // Nobody misses `.pytest_cache` or `.mypy_cache`.
        generated.retain(|path| !path.to_string_lossy().ends_with("_cache"));
        Self { left_out, bundles, bundle_failures, git_data, generated, top, ..Self::default() }
    }

    /// A relative path.
    pub(super) fn name_of<'a>(&self, left_out: &'a LeftOut) -> &'a Path {
        let path = &left_out.change.path;
        path.strip_prefix(&self.top).or_else(|_| path.strip_prefix("/")).unwrap_or(path)
    }

    /// Whether the patch and the bundles have all the work, but for what the caller chose to hide.
    pub fn is_whole(&self) -> bool {
        self.bundle_failures.is_empty() && self.left_out.iter().all(|it| it.reason == LeftOutReason::Hidden)
    }

    /// A line for each thing that the user must know.
    pub fn messages(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (LeftOut { change, reason, .. }, copy) in self.left_out.iter().zip(&self.copies) {
            let detail = match copy {
                Ok(copy) if !copy.as_os_str().is_empty() => format!("; the sandbox's version is in {copy:?}"),
                Ok(_) if change.kind == ChangeKind::Deleted => "; the sandbox deleted it".into(),
                Ok(_) => String::new(),
                Err(error) => format!("; the sandbox's version cannot be saved: {error}"),
            };
            lines.push(format!("the patch leaves out {:?}, which {reason}{detail}", change.host_path));
        }
        for path in &self.generated {
            lines.push(format!("the patch leaves out {path:?}, which is a virtual environment or a cache"));
        }
        for (bundle, file) in self.bundles.iter().zip(&self.bundle_files) {
            let (repository, namespace, command) =
                (&bundle.host_path, &bundle.namespace, bundle.fetch_command(file));
            lines.push(format!(
                "the sandbox made commits in {repository:?}; to take them in as {namespace}/*, run: {command}"
            ));
        }
        lines.extend(self.bundle_failures.iter().cloned());
        if let Some((count, first)) = self.git_data.as_ref().filter(|_| self.bundles.is_empty()) {
            lines.push(format!("the patch leaves out {count} changes under .git, such as {first:?}"));
        }
        lines
    }
}
