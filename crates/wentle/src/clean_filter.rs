//! Running a repository's own `clean` filters for a patch, since `git apply` patches what they give.
//!
//! They run in a fork, on the host's copy of the repository, so the sandbox's changes to it have no say.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use wentle_vfs::{CleanRequest, Original, Vfs};

use crate::history::block_on;
use crate::{Runtime, Sandbox, User};

/// `$0` is the filter and `$1` the path. The objects' folder is the fork's own, since the repository is read-only.
const SCRIPT: &str = r#"set -e
    git config "filter.$0.clean" > /dev/null
    export GIT_OBJECT_DIRECTORY=$(mktemp -d)
    trap 'rm -r "$GIT_OBJECT_DIRECTORY"' EXIT
    id=$(git -c "filter.$0.required=true" hash-object -w --stdin "--path=$1")
    git cat-file blob "$id""#;

const TIME_LIMIT: Duration = Duration::from_secs(30);
const SCRATCH_BYTES: u64 = 64 << 20;

pub(crate) struct CleanFilters<'a> {
    runtime: &'a Runtime,
    vfs: &'a Vfs,
    fork: Option<(Sandbox, Vec<Original>)>,
    /// The filters that have failed, with their mounts. One that needs a native program is not tried for every file.
    failed: HashSet<[Vec<u8>; 2]>,
}

impl<'a> CleanFilters<'a> {
    pub(crate) fn new(runtime: &'a Runtime, vfs: &'a Vfs) -> Self {
        Self { runtime, vfs, fork: None, failed: HashSet::new() }
    }

    /// This blocks.
    pub(crate) fn clean(&mut self, request: CleanRequest) -> Option<Vec<u8>> {
        let key = [request.view.to_vec(), request.filter.to_vec()];
        let cleaned = if self.failed.contains(&key) { None } else { self.run(request) };
        self.failed.extend(cleaned.is_none().then_some(key));
        cleaned
    }

    fn run(&mut self, CleanRequest { view, path, filter, bytes, .. }: CleanRequest) -> Option<Vec<u8>> {
        if self.fork.is_none() {
            let (vfs, originals) =
                self.vfs.fork_beside_originals(self.vfs.disk_used() + SCRATCH_BYTES).ok()?;
            self.fork = Some((
                self.runtime.sandbox().user(User::Root).timeout(TIME_LIMIT).build_around(vfs),
                originals,
            ));
        }
        let (fork, originals) = self.fork.as_ref()?;
        let original = originals.iter().rfind(|original| original.view == view)?;
        let script = fork
            .script(SCRIPT)
            .args([filter, path].map(OsStr::from_bytes))
            .env("HOME", "/nonexistent")
            .env("PATH", "/usr/bin");
        let output =
            block_on(script.current_dir(OsStr::from_bytes(&original.path)).input(bytes).output()).ok()?;
        output.status.success().then_some(output.stdout)
    }
}
