//! Finding the git repositories that hold a copy of a hidden file. A guest reads them, in a sandbox of its own.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::ops::ControlFlow;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::Thread;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use wentle_vfs::{self as vfs, Reason, Shown, SurveyRequest, Surveyor, Surveys, Vfs};

use crate::sandbox::Settings;
use crate::{Limit, Output, Runtime, Sandbox};

const SURVEYOR: &str = "/usr/lib/wentle/git-survey";
const MOUNT_POINT: &str = "/mnt";

/// How long a survey may take. While a process waits for it, the sandbox's time limits cut that, but to no less than
/// `MIN_TIMEOUT`.
const TIMEOUT: Duration = Duration::from_secs(60);
const MIN_TIMEOUT: Duration = Duration::from_secs(5);

/// A git repository that a sandbox cannot see, lest it read a [hidden](crate::SandboxBuilder::hide) file there.
/// It displays as one line that says why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HiddenHistory {
    /// Its `.git`, or the bare repository, in the sandbox.
    pub path: PathBuf,
    /// The same on the host.
    pub host_path: PathBuf,
    /// A hidden file of which it or a submodule holds a copy, from the top of that work tree. `None` if the
    /// repository could not be read, and so might hold any.
    pub hidden_file: Option<PathBuf>,
    reason: String,
}

impl HiddenHistory {
    fn new(history: &vfs::HiddenHistory) -> Self {
        let path_of = |bytes: &[u8]| PathBuf::from(OsString::from_vec(bytes.into()));
        let (hidden_file, reason) = match &history.reason {
            Reason::Holds(file) => {
                (Some(path_of(file)), format!("it holds a copy of the hidden file {:?}", path_of(file)))
            }
            Reason::Unreadable(why) => (None, format!("it cannot be searched for hidden files ({why})")),
        };
        Self { path: path_of(&history.guest_path), host_path: history.host_path.clone(), hidden_file, reason }
    }
}

impl fmt::Display for HiddenHistory {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} is hidden because {}", self.path, self.reason)
    }
}

impl Sandbox {
    /// The repositories that are concealed because they hold a copy of a hidden file: any at the top of a mount, and
    /// those further down that this sandbox or a fork has come upon, up to 100.
    pub fn hidden_histories(&self) -> Vec<HiddenHistory> {
        self.kernel.vfs().hidden_histories().iter().map(HiddenHistory::new).collect()
    }
}

pub(crate) type Observer = Arc<dyn Fn(&HiddenHistory) + Send + Sync>;

/// Surveys repositories with the bundled git.
pub(crate) struct GuestGit {
    runtime: Runtime,
    timeout_when_awaited: Duration,
    observer: Option<Observer>,
}

impl GuestGit {
    pub(crate) fn new(settings: &Settings, observer: Option<Observer>) -> Self {
        let limit = [settings.timeout, settings.cpu_time].into_iter().flatten().fold(TIMEOUT, Duration::min);
        Self { runtime: settings.runtime.clone(), timeout_when_awaited: limit.max(MIN_TIMEOUT), observer }
    }

    /// Gives how the guest ended, unless `take` cut it short.
    async fn run(
        &self,
        request: SurveyRequest<'_>,
        take: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
    ) -> std::io::Result<Option<Output>> {
        let mut files = Vfs::new(&self.runtime.0.system.image, 0);
        let dir = request.dir.clone().showing(Shown::All);
        files
            .mount(MOUNT_POINT.as_bytes(), &dir, vfs::MountMode::ReadOnly)
            .map_err(crate::error::io_error)?;
        let sandbox = self.runtime.sandbox().build_around(files);
        let git_dir = Path::new(MOUNT_POINT).join(OsStr::from_bytes(request.git_dir));
        let timeout = if request.is_awaited { self.timeout_when_awaited } else { TIMEOUT };
        let mut child =
            sandbox.command(SURVEYOR).arg(git_dir).input(request.input).timeout(timeout).spawn()?;

        if let Some(stdout) = child.stdout.take() {
            let mut records = BufReader::new(stdout).split(0);
            while let Some(record) = records.next_segment().await? {
                if take(&record).is_break() {
                    return Ok(None);
                }
            }
        }
        Ok(Some(Output::collect(child, 1 << 20, 0).await))
    }
}

impl Surveyor for GuestGit {
    fn survey(
        &self,
        request: SurveyRequest,
        take: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<(), String> {
        match block_on(self.run(request, take)).map_err(|error| error.to_string())? {
            Some(output) if output.status.limit() == Some(Limit::Timeout) => {
                Err("that takes too long".into())
            }
            Some(output) if !output.status.success() => Err(output.failure_reason()),
            _ => Ok(()),
        }
    }

    fn surveys(&self) -> &Surveys {
        &self.runtime.0.surveys
    }

    fn report(&self, history: &vfs::HiddenHistory) {
        if let Some(observer) = &self.observer {
            observer(&HiddenHistory::new(history));
        }
    }
}

/// File system calls are synchronous. Unlike an executor's, this may be called from inside another future, and the
/// scheduler replaces a worker that waits here.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Unpark(Thread);

    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }

    let (mut future, waker) = (pin!(future), Waker::from(Arc::new(Unpark(std::thread::current()))));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => std::thread::park(),
        }
    }
}
