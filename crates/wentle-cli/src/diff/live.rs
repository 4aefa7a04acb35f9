//! A `--diff` that is kept current while a model works, since its client may end the server with SIGKILL.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures::executor::block_on;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use wentle::{FileContents, LeftOut, LeftOutReason, Sandbox};
use wentle_server::CallHooks;

use super::store::Holder;
use super::{Diff, Outcome};
use crate::say;

/// Between calls, background commands and the host are looked at this often, and for a tenth of the time at most.
const WATCH_INTERVAL: Duration = Duration::from_millis(200);
const SLEEP_FACTOR: u32 = 9;

/// Where a model finds the host's side of a conflict.
const HOST_VERSIONS: &str = "/tmp/conflicts";

/// How many left-out files one result names.
const MAX_NOTES: usize = 20;

#[derive(Clone)]
pub struct LiveDiff(Arc<Mutex<State>>);

struct State {
    diff: Diff,
    sandbox: Arc<Sandbox>,
    /// The sandbox's patch stamp from before the patch was last written.
    stamp: Option<u64>,
    outcome: Result<Outcome>,
    printed: HashSet<String>,
    /// What the model knows: why each file is left out, with the host's version, and what has failed.
    reported_files: HashMap<PathBuf, (LeftOutReason, Option<FileContents>)>,
    reported_failures: Vec<String>,
}

impl LiveDiff {
    pub fn new(diff: Diff, sandbox: Arc<Sandbox>) -> Self {
        let (printed, reported_files, reported_failures) = Default::default();
        let outcome = Ok(Outcome::default());
        let state = State { diff, sandbox, stamp: None, outcome, printed, reported_files, reported_failures };
        Self(Arc::new(Mutex::new(state)))
    }

    /// `work` blocks, and runs to its end even if the future is dropped.
    async fn with_state<T: Send + 'static>(&self, work: impl FnOnce(&mut State) -> T + Send + 'static) -> T {
        let mut state = self.0.clone().lock_owned().await;
        spawn_blocking(move || work(&mut state))
            .await
            .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }

    /// Never returns.
    pub async fn watch(&self) {
        loop {
            let began = Instant::now();
            self.with_state(|state| state.refresh(false)).await;
            tokio::time::sleep(WATCH_INTERVAL.max(began.elapsed() * SLEEP_FACTOR)).await;
        }
    }

    /// Writes the patch a last time. Returns whether all the work is in it or in bundles.
    pub async fn finish(&self) -> bool {
        self.with_state(|state| {
            // The stamp would miss a host's edit that keeps a file's size and times, or a fetch of the bundle.
            state.stamp = None;
            state.refresh(true);
            state.outcome.as_ref().is_ok_and(Outcome::is_whole)
        })
        .await
    }
}

impl CallHooks for LiveDiff {
    /// The call should see the host's edits to files that it has taken from the patch.
    async fn before(&self) {
        self.with_state(|state| state.refresh(false)).await;
    }

    async fn after(&self) -> Vec<String> {
        self.with_state(|state| {
            state.refresh(true);
            state.notes()
        })
        .await
    }
}

impl State {
    /// Two servers may share one file. An unchanged patch replaces the other's only with `force`.
    fn refresh(&mut self, force: bool) {
        let stamp = block_on(self.sandbox.patch_stamp());
        let must_rewrite = match (self.diff.store.holder(), &self.outcome) {
            (_, Err(_)) => force,
            (Holder::ThisRun, _) => false,
            (holder, Ok(outcome)) => outcome.has_work && (force || holder == Holder::Nobody),
        };
        if self.stamp.replace(stamp) == Some(stamp) && !must_rewrite {
            return;
        }
        self.outcome = self.diff.write(&self.sandbox);
        let messages =
            self.outcome.as_ref().map_or_else(|error| vec![format!("{error:#}")], Outcome::messages);
        messages
            .iter()
            .filter(|line| !self.printed.contains(*line))
            .for_each(|line| say(format_args!("{line}")));
        self.printed = messages.into_iter().collect();
    }

    /// The notes that the model has not had yet.
    fn notes(&mut self) -> Vec<String> {
        let failures = match &self.outcome {
            Ok(outcome) => outcome.bundle_failures.clone(),
            Err(error) => vec![format!("{error:#}")],
        };
        let is_new = |failure: &&String| !self.reported_failures.contains(failure);
        let mut notes = Vec::from_iter(
            failures.iter().filter(is_new).map(|it| format!("your work is not reaching the user: {it}")),
        );
        self.reported_failures = failures;

        let Ok(Outcome { left_out, .. }) = &self.outcome else { return notes };
        let facts = |it: &LeftOut| (it.reason.clone(), it.host_contents.clone());
        let mut unreported =
            left_out.iter().filter(|it| self.reported_files.get(&it.change.path) != Some(&facts(it)));
        notes.extend(unreported.by_ref().take(MAX_NOTES).map(|it| self.explain(it)));
        notes.extend(
            Some(unreported.count())
                .filter(|&count| count > 0)
                .map(|count| format!("the same goes for {count} more files")),
        );
        self.reported_files = left_out.iter().map(|it| (it.change.path.clone(), facts(it))).collect();
        notes
    }

    fn explain(&self, LeftOut { change, reason, host_contents, .. }: &LeftOut) -> String {
        let path = &change.path;
        if *reason != LeftOutReason::Conflict {
            return format!("your change to {path:?} is left out of the user's patch: it {reason}");
        }
        let copy = Path::new(HOST_VERSIONS).join(path.strip_prefix("/").unwrap_or(path));
        let saved =
            host_contents.as_ref().and_then(|contents| contents.to_vec(usize::MAX)).and_then(|bytes| {
                let files = self.sandbox.files();
                block_on(files.create_dir_all(copy.parent()?))
                    .and_then(|()| block_on(files.write(&copy, bytes)))
                    .ok()
            });
        let advice = match (saved, change.kind) {
            (Some(()), _) => format!(
                "The user's version is in {copy:?}. Copy it over yours, and make your change again in a later call"
            ),
            (None, wentle::ChangeKind::Added) => {
                "The user has removed or moved it. If yours is still wanted, give it another name".into()
            }
            (None, _) => "Tell the user".into(),
        };
        format!(
            "conflict: the user has also changed {path:?}, so your change to it is left out of their patch. {advice}"
        )
    }
}
