//! Starts programs for `std::process::Command`, searching `PATH` as `execvp` does.

use core::ffi::c_int;
use core::ptr::{self, NonNull};
use core::slice;

use libc::{gid_t, pid_t, uid_t};
use wentle_abi::Errno;
use wentle_abi::calls::*;
use wentle_abi::fs::KEEP_ID;
use wentle_abi::process::{Action, Exec, Span};

use crate::errors::fail;
use crate::heap::{free, malloc};
use crate::paths::{Place, Text, enter};

const DEFAULT_PATH: &[u8] = b"/bin:/usr/bin";
const SHELL: &[u8] = b"/bin/sh";

type Result<T> = core::result::Result<T, Errno>;

/// A C array of strings that ends with a null pointer, valid as a [`Text`] is.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Texts<'a>(NonNull<Option<Text<'a>>>);

impl<'a> Texts<'a> {
    fn iter(self) -> impl Iterator<Item = &'a [u8]> + Clone {
        // SAFETY: only C callers make this type, and nothing past the null pointer is read.
        (0..).map_while(move |index| unsafe { self.0.add(index).read() }).map(Text::bytes)
    }
}

/// A program and its surroundings. The patched `std` has a copy of this definition.
#[repr(C)]
struct Launch<'a> {
    program: Text<'a>,
    args: Texts<'a>,
    /// By default, this process's.
    env: Option<Texts<'a>>,
    directory: Option<Text<'a>>,
    /// What descriptors 0 to 2 become; -1 leaves one as it is.
    stdio: [c_int; 3],
    /// The process group to join; 0 makes a new one, and -1 keeps this one.
    group: pid_t,
    new_session: bool,
    changes_root: bool,
    uid: uid_t,
    gid: gid_t,
}

unsafe extern "C" {
    safe fn __wasilibc_get_environ() -> Option<Texts<'static>>;
}

/// Starts a child, and returns its pid.
#[unsafe(no_mangle)]
extern "C" fn wentle_spawn(launch: &Launch) -> pid_t {
    let mut actions = [Action { kind: 0, a: 0, b: 0 }; 7];
    let mut count = 0;
    let mut add = |kind, a, b| {
        actions[count] = Action { kind, a, b };
        count += 1;
    };
    for (fd, target) in launch.redirections() {
        add(Action::DUP2, fd as u32, target as u32);
    }
    if [launch.uid, launch.gid] != [KEEP_ID; 2] {
        add(Action::CREDENTIALS, launch.uid, launch.gid);
    }
    if let Some(directory) = launch.directory.map(|directory| Span::of(directory.bytes())) {
        add(Action::CHDIR, directory.address, directory.len);
    }
    if launch.group >= 0 {
        add(Action::SET_GROUP, launch.group as u32, 0);
    }
    if launch.new_session {
        add(Action::NEW_SESSION, 0, 0);
    }
    launch.run(&actions[..count], sys_spawn).map_or_else(fail, |pid| pid as pid_t)
}

/// Replaces this program. Returns only if it fails.
#[unsafe(no_mangle)]
extern "C" fn wentle_exec(launch: &Launch) -> c_int {
    let attempt = || {
        for (fd, target) in launch.redirections() {
            check(sys_dup2(fd, target, 0))?;
        }
        if [launch.uid, launch.gid] != [KEEP_ID; 2] {
            check(sys_set_credentials(launch.uid, launch.gid))?;
        }
        if let Some(directory) = launch.directory {
            check(enter(Place::path(directory)))?;
        }
        if launch.group >= 0 {
            check(sys_setpgid(0, launch.group))?;
        }
        if launch.new_session {
            check(sys_setsid())?;
        }
        launch.run(&[], sys_exec)
    };
    fail(attempt().err().unwrap_or(Errno::EIO))
}

impl Launch<'_> {
    fn redirections(&self) -> impl Iterator<Item = (c_int, c_int)> {
        self.stdio.into_iter().zip(0..).filter(|(fd, _)| *fd >= 0)
    }

    fn run(&self, actions: &[Action], call: unsafe extern "C" fn(*const Exec) -> i32) -> Result<u32> {
        if self.changes_root {
            return Err(Errno::EPERM);
        }
        let variables =
            self.env.or_else(|| __wasilibc_get_environ()).unwrap_or(Texts(NonNull::from_ref(&None)));
        let (args, env) = (Joined::list(self.args.iter())?, Joined::list(variables.iter())?);
        let start = |path: &[u8], args: &Joined| {
            let (path, actions) = (Span::of(path), Span::of(actions));
            // SAFETY: the spans are of live slices.
            check(unsafe {
                call(&Exec { path, args: Span::of(args.bytes()), env: Span::of(env.bytes()), actions })
            })
        };
        let start_file = |path: &[u8]| match start(path, &args) {
            // A script without a `#!` line.
            Err(Errno::ENOEXEC) => {
                start(SHELL, &Joined::list([SHELL, path].into_iter().chain(self.args.iter().skip(1)))?)
            }
            result => result,
        };

        let program = self.program.bytes();
        if program.is_empty() || program.contains(&b'/') {
            return start_file(program);
        }
        let folders = variables.iter().find_map(|entry| entry.strip_prefix(b"PATH=")).unwrap_or(DEFAULT_PATH);
        let mut failure = Errno::ENOENT;
        for folder in folders.split(|byte| *byte == b':') {
            let folder = if folder.is_empty() { b"." } else { folder };
            match start_file(Joined::new([folder, b"/", program].into_iter())?.bytes()) {
                Err(Errno::ENOENT | Errno::ENOTDIR) => {}
                Err(Errno::EACCES) => failure = Errno::EACCES,
                result => return result,
            }
        }
        Err(failure)
    }
}

/// Byte strings laid end to end on the heap.
struct Joined {
    start: *mut u8,
    len: usize,
}

impl Joined {
    fn new<'a>(parts: impl Iterator<Item = &'a [u8]> + Clone) -> Result<Self> {
        let start = malloc(parts.clone().map(<[u8]>::len).sum());
        if start.is_null() {
            return Err(Errno::ENOMEM);
        }
        let mut len = 0;
        for part in parts {
            // SAFETY: the block has room for all the parts.
            unsafe { ptr::copy_nonoverlapping(part.as_ptr(), start.add(len), part.len()) };
            len += part.len();
        }
        Ok(Self { start, len })
    }

    /// Ends each item with a NUL.
    fn list<'a>(items: impl Iterator<Item = &'a [u8]> + Clone) -> Result<Self> {
        Self::new(items.flat_map(|item| [item, b"\0"]))
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: `new` wrote this many bytes.
        unsafe { slice::from_raw_parts(self.start, self.len) }
    }
}

impl Drop for Joined {
    fn drop(&mut self) {
        // SAFETY: the block came from `malloc`, and this is its one owner.
        unsafe { free(self.start) }
    }
}
