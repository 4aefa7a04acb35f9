//! Locks on files: between processes, between sandboxes, and against the host's programs.

use std::fs::{self, File, TryLockError};

use rustix::fs::{FlockOperation, fcntl_lock};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use wentle::{Limit, MountMode, Sandbox, SandboxBuilder};
use wentle_abi::Errno::{self, *};
use wentle_abi::Signal;
use wentle_abi::fs::{AT_FDCWD, OpenFlags};
use wentle_abi::lock::*;

use crate::guest::Arg::{self, Is};
use crate::guest::{Guest, install, report};
use crate::{builder, runtime, stdout};

const READ_WRITE: OpenFlags = OpenFlags::READ.union(OpenFlags::WRITE).union(OpenFlags::CREATE);

/// A guest, with what each of its calls is to return.
#[derive(Default)]
struct Locker {
    guest: Guest,
    expected: Vec<i32>,
}

impl Locker {
    fn call(&mut self, name: &str, args: &[Arg], expected: Result<i32, Errno>) -> &mut Self {
        self.guest.call(name, args);
        self.expected.push(expected.unwrap_or_else(|errno| -(errno as i32)));
        self
    }

    fn open(&mut self, name: &str, flags: OpenFlags, fd: i32) -> &mut Self {
        let [path, len] = self.guest.constant(name);
        self.call("sys_open", &[Is(AT_FDCWD.into()), path, len, Is(flags.bits().into()), Is(0o644)], Ok(fd))
    }

    fn close(&mut self, fd: i64) -> &mut Self {
        self.call("fd_close", &[Is(fd)], Ok(0))
    }

    /// Returns the address of the lock.
    fn control(
        &mut self,
        fd: i64,
        command: u32,
        (kind, start, len): Span,
        expected: Result<(), Errno>,
    ) -> u32 {
        let words = [start, len, kind.into()].map(u64::to_le_bytes);
        let [Is(address), _] = self.guest.constant(words.as_flattened()) else { unreachable!() };
        self.call("sys_lock", &[Is(fd), Is(command.into()), Is(address)], expected.and(Ok(0)));
        address as u32
    }

    fn set(&mut self, fd: i64, command: u32, lock: Span, expected: Result<(), Errno>) -> &mut Self {
        self.control(fd, command, lock, expected);
        self
    }

    /// Asks what is in the way of writing from `start` on, as another holder than the process.
    fn finds(&mut self, fd: i64, start: u64, (kind, found_start, len): Span, pid: i32) -> &mut Self {
        let address = self.control(fd, F_OFD_GETLK, (F_WRLCK, start, 0), Ok(()));
        [0, 8, 16, 20].into_iter().for_each(|offset| self.guest.keep(address + offset));
        self.expected.extend([found_start as i32, len as i32, kind as i32, pid]);
        self
    }

    /// Writes a line, and then waits for one.
    fn pause(&mut self) -> &mut Self {
        let [line, len] = self.guest.constant("\n");
        let [iovecs, count] = self.guest.iovecs(&[[line, len]]);
        self.call("fd_write", &[Is(1), iovecs, count, Is(0)], Ok(0));
        self.call("fd_read", &[Is(0), iovecs, count, Is(0)], Ok(0))
    }

    async fn check(&self, builder: impl FnOnce(SandboxBuilder) -> SandboxBuilder) -> Sandbox {
        let sandbox = builder(install(self.guest.wasm())).build().unwrap();
        assert_eq!(report(&sandbox.command("guest").output().await.unwrap().stderr), self.expected);
        assert_eq!(sandbox.memory_used(), 0);
        sandbox
    }

    /// Runs `script`, in which the commands `a` and `b` are these two.
    async fn check_pair(lockers: [&Self; 2], builder: SandboxBuilder, script: &str) {
        let add = |builder: SandboxBuilder, (name, locker): (&str, &Self)| {
            builder.wasm_command(name, &runtime().load_wasm(name, locker.guest.wasm()).unwrap())
        };
        let sandbox = ["a", "b"].into_iter().zip(lockers).fold(builder, add).build().unwrap();
        stdout(&sandbox, script).await;
        for (name, locker) in ["/tmp/a", "/tmp/b"].into_iter().zip(lockers) {
            assert_eq!(report(&sandbox.files().read(name).await.unwrap()), locker.expected, "{name}");
        }
    }
}

/// A kind, a start and a length.
type Span = (u32, u64, u64);

/// The first process of a sandbox.
const PID: i32 = 2;

fn folder_with_file() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("f"), "text").unwrap();
    folder
}

#[tokio::test]
async fn record_locks_split_merge_and_go_at_any_close() {
    let mut locker = Locker::default();
    locker.open("f", READ_WRITE, 3).open("f", OpenFlags::READ, 4).open("f", OpenFlags::WRITE, 5);
    locker.set(4, F_SETLK, (F_RDLCK, 10, 10), Ok(())).set(3, F_SETLK, (F_RDLCK, 20, 0), Ok(()));
    locker.finds(3, 0, (F_RDLCK, 10, 0), PID);
    locker.set(5, F_SETLKW, (F_WRLCK, 15, 2), Ok(())).set(3, F_SETLK, (F_UNLCK, 30, 5), Ok(()));
    locker.finds(3, 0, (F_RDLCK, 10, 5), PID).finds(3, 15, (F_WRLCK, 15, 2), PID).finds(
        3,
        30,
        (F_RDLCK, 35, 0),
        PID,
    );
    locker.set(3, F_OFD_SETLK, (F_RDLCK, 16, 1), Err(EAGAIN)).set(3, F_OFD_SETLK, (F_WRLCK, 30, 5), Ok(()));
    locker.set(3, F_SETLK, (F_RDLCK, 0, 0), Err(EAGAIN)).call(
        "sys_flock",
        &[Is(4), Is(LOCK_EX.into())],
        Ok(0),
    );
    locker.call("sys_dup2", &[Is(5), Is(5), Is(0)], Ok(5)).finds(4, 0, (F_RDLCK, 10, 5), PID);
    locker.close(5).finds(4, 0, (F_WRLCK, 30, 5), -1).close(3).finds(4, 0, (F_UNLCK, 0, 0), 0);

    locker.check(|sandbox| sandbox).await;
    for mode in [MountMode::ReadWrite, MountMode::CopyOnWrite] {
        let folder = folder_with_file();
        locker.check(|sandbox| sandbox.mount(folder.path(), "/workspace", mode)).await;
    }
}

#[tokio::test]
async fn a_wrong_lock_is_refused() {
    let mut locker = Locker::default();
    locker.open("f", OpenFlags::WRITE | OpenFlags::CREATE, 3).open("f", OpenFlags::READ, 4);
    locker.set(3, F_SETLK, (F_RDLCK, 0, 0), Err(EBADF)).set(4, F_OFD_SETLKW, (F_WRLCK, 0, 0), Err(EBADF));
    locker.set(9, F_SETLK, (F_UNLCK, 0, 0), Err(EBADF)).set(3, F_GETLK, (F_UNLCK, 0, 0), Err(EINVAL));
    locker.set(3, 99, (F_WRLCK, 0, 0), Err(EINVAL)).set(3, F_SETLK, (3, 0, 0), Err(EINVAL));
    locker.set(3, F_SETLK, (F_WRLCK, 1 << 63, 1), Err(EINVAL));
    locker.set(3, F_SETLK, (F_WRLCK, i64::MAX as u64, 2), Err(EOVERFLOW));
    locker.call("sys_flock", &[Is(3), Is((LOCK_SH | LOCK_EX).into())], Err(EINVAL));
    locker.check(|sandbox| sandbox).await;
}

#[tokio::test]
async fn a_lock_outlasts_the_copying_up_of_its_file() {
    let folder = folder_with_file();
    let mount =
        |sandbox: SandboxBuilder, mode| sandbox.mount(folder.path(), "/workspace", mode).build().unwrap();
    let script =
        "exec 9< f; flock 9; echo more >> f; mv f g; flock -n g true; echo $?; exec 9<&-; flock -n g cat g";
    assert_eq!(stdout(&mount(builder(), MountMode::CopyOnWrite), script).await, "1\ntextmore\n");

    // The host is neither held up by such a mount, nor holds it up.
    let host = File::open(folder.path().join("f")).unwrap();
    host.lock().unwrap();
    for mode in [MountMode::ReadOnly, MountMode::CopyOnWrite] {
        assert_eq!(stdout(&mount(builder(), mode), "flock -n f -c 'flock -n f true; echo $?'").await, "1\n");
    }
}

#[tokio::test]
async fn one_of_two_that_wait_for_each_other_is_told() {
    let (mut a, mut b) = (Locker::default(), Locker::default());
    a.open("f", READ_WRITE, 3).set(3, F_SETLK, (F_WRLCK, 0, 1), Ok(())).pause();
    a.set(3, F_SETLKW, (F_WRLCK, 1, 1), Err(EDEADLK));
    b.open("f", READ_WRITE, 3).set(3, F_SETLK, (F_WRLCK, 1, 1), Ok(())).set(
        3,
        F_SETLKW,
        (F_WRLCK, 0, 1),
        Ok(()),
    );
    let script = "coproc a 2> /tmp/a; read <&$COPROC; b 2> /tmp/b &
        while [[ $(ps -o stat= -p $!) == R* ]]; do :; done; echo >&${COPROC[1]}; wait";
    Locker::check_pair([&a, &b], builder(), script).await;
}

#[tokio::test]
async fn a_signal_interrupts_the_wait() {
    let (mut a, mut b) = (Locker::default(), Locker::default());
    a.open("f", READ_WRITE, 3).set(3, F_SETLK, (F_WRLCK, 0, 0), Ok(())).pause();
    b.call(
        "sys_signal",
        &[Is(Signal::USR1.number().into()), Is(wentle_abi::Disposition::Catch as i64)],
        Ok(0),
    );
    b.open("f", READ_WRITE, 3).set(3, F_SETLKW, (F_RDLCK, 0, 1), Err(EINTR));
    let script = "coproc a 2> /tmp/a; read <&$COPROC; b 2> /tmp/b &
        while [[ $(ps -o stat= -p $!) == R* ]]; do :; done; kill -USR1 $!; wait $!; echo >&${COPROC[1]}; wait";
    Locker::check_pair([&a, &b], builder(), script).await;
}

#[tokio::test]
async fn locks_are_charged_and_bounded() {
    let mut guest = Guest::default();
    let [path, len] = guest.constant("f");
    guest.call("sys_open", &[Is(AT_FDCWD.into()), path, len, Is(READ_WRITE.bits().into()), Is(0o644)]);
    guest.call("sys_lock", &[Is(3), Is(F_GETLK.into()), Is(32)]);
    // Every other byte, until a lock is refused.
    guest.code(&format!(
        "(i64.store (i32.const 8) (i64.const 1))
        (loop $next
            (i32.store (i32.const 0) (i32.add (i32.load (i32.const 0)) (i32.const 2)))
            (br_if $next (i32.eqz (call $sys_lock (i32.const 3) (i32.const {F_SETLK}) (i32.const 0)))))"
    ));
    guest.call("sys_lock", &[Is(3), Is(F_SETLK.into()), Is(0)]);
    guest.keep(0);
    for (memory, limit) in [(1 << 30, None), (512 << 10, Some(Limit::Memory))] {
        let sandbox = guest.install().memory(memory).build().unwrap();
        let output = sandbox.command("guest").output().await.unwrap();
        let [_, _, refusal, last] = report(&output.stderr)[..] else { panic!("{output:?}") };
        assert_eq!((refusal, output.status.limit()), (-(ENOLCK as i32), limit));
        assert_eq!((last == 2 * 4097, sandbox.memory_used()), (limit.is_none(), 0));
    }
}

#[tokio::test]
async fn flock_holds_between_the_host_and_sandboxes() {
    let folder = folder_with_file();
    let [one, other] =
        [(); 2].map(|()| builder().mount(folder.path(), "/workspace", MountMode::ReadWrite).build().unwrap());
    for name in ["f", "."] {
        let host = File::open(folder.path().join(name)).unwrap();
        let attempt = format!("flock -n {name} true; echo $?; flock -sn {name} true; echo $?");
        host.lock_shared().unwrap();
        assert_eq!(stdout(&one, &attempt).await, "1\n0\n");

        let session = one.session().await.unwrap();
        let script = format!("exec 9< {name}; flock 9 & while [[ $(ps -o stat= -p $!) == R* ]]; do :; done");
        session.run(script).await.unwrap();
        host.unlock().unwrap();
        assert!(session.run("wait $!").await.unwrap().status.success());
        assert!(matches!(host.try_lock_shared(), Err(TryLockError::WouldBlock)));
        assert_eq!(stdout(&other, &attempt).await, "1\n1\n");

        session.run("kill -9 $$").await.ok();
        host.lock().unwrap();
    }
}

#[tokio::test]
async fn record_locks_hold_between_the_host_and_a_sandbox() {
    let folder = folder_with_file();
    let host = File::options().read(true).write(true).open(folder.path().join("f")).unwrap();
    let mut locker = Locker::default();
    locker.open("f", OpenFlags::READ, 3).open("f", OpenFlags::WRITE, 4).set(
        3,
        F_SETLK,
        (F_RDLCK, 0, 9),
        Ok(()),
    );
    locker.finds(3, 9, (F_RDLCK, 0, 0), 0).set(4, F_SETLK, (F_WRLCK, 0, 1), Err(EAGAIN)).pause();
    locker.set(4, F_SETLKW, (F_WRLCK, 0, 1), Ok(())).set(3, F_OFD_SETLK, (F_RDLCK, 8, 2), Ok(())).pause();
    locker.close(4).pause().close(3).pause();
    let sandbox =
        locker.guest.install().mount(folder.path(), "/workspace", MountMode::ReadWrite).build().unwrap();

    fcntl_lock(&host, FlockOperation::NonBlockingLockShared).unwrap();
    let mut child = sandbox.command("guest").stdin(wentle::Stdio::Piped).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    for expected in [[true, false], [false, false], [true, false], [true, true]] {
        output.read_u8().await.unwrap();
        let operations = [FlockOperation::NonBlockingLockShared, FlockOperation::NonBlockingLockExclusive];
        assert_eq!(operations.map(|operation| fcntl_lock(&host, operation).is_ok()), expected);
        fcntl_lock(&host, FlockOperation::NonBlockingUnlock).unwrap();
        input.write_u8(b'\n').await.unwrap();
    }
    let mut errors = Vec::new();
    child.stderr.take().unwrap().read_to_end(&mut errors).await.unwrap();
    assert_eq!(report(&errors), locker.expected);
}
