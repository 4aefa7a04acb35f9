//! The socket calls, made as a process would make them.

mod differential;
mod resources;

use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Waker};

use wentle_abi::Credentials;
use wentle_abi::fs::OpenFlags;
use wentle_abi::socket::{Address, Family, Kind, MessageFlags};
use wentle_kernel::{
    Endpoint, Fd, Kernel, Limits, OpenFile, Program, Programs, Received, Result, Run, Scheduler, Start,
    Thread, executable,
};
use wentle_vfs::{Image, Vfs};

/// A program that does nothing, and lends its thread to the test.
struct Lender(mpsc::Sender<Arc<Thread>>);

impl Program for Lender {
    fn load(self: Arc<Self>, thread: &Arc<Thread>) -> Result<Run> {
        self.0.send(thread.clone()).unwrap();
        Ok(Box::pin(std::future::pending()))
    }
}

/// The only process of a sandbox. None of its sockets blocks.
struct Guest {
    kernel: Arc<Kernel>,
    thread: Arc<Thread>,
}

impl Guest {
    fn new(memory: u64) -> Self {
        let (sender, threads) = mpsc::channel();
        let programs = Programs::from([(b"lender".into(), Arc::new(Lender(sender)) as Arc<dyn Program>)]);
        let image = Image::builder()
            .dir("/tmp", 0o1777, Credentials::ROOT)
            .file("/lender", 0o755, Credentials::ROOT, executable("lender"))
            .build();
        let (scheduler, limits) =
            (Scheduler::new(1, || (), || ()).unwrap(), Limits { memory, processes: 1, descriptors: 64 });
        let kernel = Kernel::new(&scheduler, Vfs::new(&image, 1 << 20), limits);
        let start = Start {
            program: wentle_kernel::Executable::Paths(vec![b"/lender".into()]),
            programs: programs.into(),
            args: b"lender\0".into(),
            env: Vec::new(),
            credentials: Credentials::USER,
            cwd: b"/tmp".into(),
            stdio: [(); 3].map(|()| Endpoint::null()),
            timeout: None,
            cpu_limit: None,
            session: None,
        };
        kernel.start(start).unwrap();
        Self { kernel, thread: threads.recv().unwrap() }
    }

    fn file(&self, fd: Fd) -> Arc<OpenFile> {
        self.thread.process().file(fd).unwrap()
    }

    fn socket(&self, family: Family, kind: Kind) -> Fd {
        self.thread.process().socket(family, kind, 0, OpenFlags::NONBLOCK).unwrap()
    }

    fn pair(&self, kind: Kind) -> [Fd; 2] {
        self.thread.process().socket_pair(kind, OpenFlags::NONBLOCK).unwrap()
    }

    fn close(&self, fd: Fd) {
        self.thread.process().close(fd).unwrap();
    }

    fn bind(&self, fd: Fd, address: &Address) -> Result<()> {
        self.thread.process().bind(&self.file(fd), address)
    }

    fn listen(&self, fd: Fd, backlog: i32) -> Result<()> {
        self.thread.process().listen(&self.file(fd), backlog)
    }

    fn connect(&self, fd: Fd, address: &Address) -> Result<()> {
        now(self.thread.connect(&self.file(fd), address))
    }

    fn accept(&self, fd: Fd) -> Result<Fd> {
        now(self.thread.accept(&self.file(fd), OpenFlags::NONBLOCK))
    }

    fn send(&self, fd: Fd, bytes: &[u8], to: &Address, fds: &[Fd]) -> Result<usize> {
        now(self.thread.send(&self.file(fd), &mut bytes.to_vec(), to, fds, MessageFlags::NO_SIGNAL))
    }

    fn receive(&self, fd: Fd, len: usize, flags: MessageFlags) -> Result<(Vec<u8>, Received)> {
        let mut bytes = vec![0; len];
        let received = now(self.thread.receive(&self.file(fd), &mut bytes, 1, flags))?;
        bytes.truncate(received.copied);
        Ok((bytes, received))
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.kernel.shut_down();
    }
}

fn now<T>(call: impl Future<Output = T>) -> T {
    let Poll::Ready(outcome) = pin!(call).poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("the call blocked")
    };
    outcome
}
