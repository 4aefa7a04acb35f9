//! An image, path-level shorthands and host folders for the tests.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use tempfile::TempDir;
use wentle_abi::Credentials;
use wentle_abi::fs::{OpenFlags, Stat};
use wentle_vfs::{Device, File, HostDir, Image, ImageBuilder, Lookup, MountMode, Node, Opened};
use wentle_vfs::{PatchReport, Result, Shown, UserVfs, Vfs};

pub const ROOT: Credentials = Credentials::ROOT;
pub const USER: Credentials = Credentials::USER;
pub const MIB: u64 = 1 << 20;
pub const CREATE: OpenFlags = OpenFlags::WRITE.union(OpenFlags::CREATE).union(OpenFlags::TRUNCATE);
pub const ALL_MODES: [MountMode; 3] = [MountMode::ReadOnly, MountMode::ReadWrite, MountMode::CopyOnWrite];

pub fn image_builder() -> ImageBuilder {
    Image::builder()
        .dir("/tmp", 0o1777, ROOT)
        .dir("/work", 0o755, USER)
        .dir("/home", 0o755, ROOT)
        .dir("/home/user", 0o755, USER)
        .file("/home/user/.profile", 0o644, USER, "from the image")
        .file("/usr/bin/tool", 0o755, ROOT, "version 1")
        .symlink("/bin", "usr/bin")
        .device("/dev/null", Device::Null)
        .descriptors("/dev/fd")
        .symlink("/dev/stdin", "fd/0")
}

pub fn sandbox(disk_limit: u64) -> Vfs {
    Vfs::new(&image_builder().build(), disk_limit)
}

/// Calls by absolute path, which a [`Vfs`] makes as `user`.
pub trait Paths {
    fn user(&self) -> UserVfs<'_>;

    fn node(&self, path: &str) -> Result<Node> {
        match self.user().lookup(&self.user().root(), path.as_bytes(), false)? {
            Lookup::Node(node) => Ok(node),
            Lookup::Descriptor(_) => panic!("{path} is a descriptor"),
        }
    }

    fn lstat(&self, path: &str) -> Result<Stat> {
        self.user().stat(&self.node(path)?)
    }

    fn file(&self, path: &str, flags: OpenFlags) -> Result<File> {
        match self.user().open(&self.user().root(), path.as_bytes(), flags, 0o644)? {
            Opened::File(file) => Ok(file),
            other => panic!("{path} opened as {other:?}"),
        }
    }

    fn read(&self, path: &str) -> Result<String> {
        Ok(contents(&self.file(path, OpenFlags::READ)?))
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let file = self.file(path, CREATE)?;
        let mut rest = bytes.as_ref();
        while !rest.is_empty() {
            rest = &rest[file.append(rest)?.0..];
        }
        Ok(())
    }

    fn ls(&self, path: &str) -> Vec<String> {
        let entries = self.user().read_dir(&self.node(path).unwrap(), None, usize::MAX).unwrap();
        entries.into_iter().map(|entry| String::from_utf8(entry.name).unwrap()).collect()
    }

    fn make_dir(&self, path: &str) -> Result<()> {
        self.user().mkdir(&self.user().root(), path.as_bytes(), 0o755)
    }

    fn ln_s(&self, target: &str, path: &str) -> Result<()> {
        self.user().symlink(target.as_bytes(), &self.user().root(), path.as_bytes())
    }

    fn ln(&self, existing: &str, path: &str) -> Result<()> {
        self.user().link(&self.node(existing)?, &self.user().root(), path.as_bytes())
    }

    fn mv(&self, from: &str, to: &str) -> Result<()> {
        let root = self.user().root();
        self.user().rename(&root, from.as_bytes(), &root, to.as_bytes())
    }

    fn rm(&self, path: &str) -> Result<()> {
        self.user().unlink(&self.user().root(), path.as_bytes())
    }

    fn rm_dir(&self, path: &str) -> Result<()> {
        self.user().rmdir(&self.user().root(), path.as_bytes())
    }

    fn set_owner(&self, path: &str, Credentials { uid, gid }: Credentials) -> Result<()> {
        self.user().chown(&self.node(path)?, uid, gid)
    }

    fn owner(&self, path: &str) -> Credentials {
        self.lstat(path).unwrap().owner()
    }

    fn set_mode(&self, path: &str, mode: u32) -> Result<()> {
        self.user().chmod(&self.node(path)?, mode)
    }
}

impl Paths for Vfs {
    fn user(&self) -> UserVfs<'_> {
        self.as_user(USER)
    }
}

impl Paths for UserVfs<'_> {
    fn user(&self) -> UserVfs<'_> {
        *self
    }
}

pub fn contents(file: &File) -> String {
    let mut bytes = vec![0; file.stat().unwrap().size as usize];
    assert_eq!(file.read_at(&mut bytes, 0), Ok(bytes.len()));
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn export(vfs: &Vfs) -> (String, PatchReport) {
    let mut patch = Vec::new();
    let report = vfs.write_patch(&mut patch).unwrap();
    (String::from_utf8(patch).unwrap(), report)
}

/// A temporary folder `inside`, to be mounted, beside one called `outside` that holds `secret`.
pub struct Host(TempDir);

impl Host {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let host = Self(TempDir::new().unwrap());
        fs::create_dir(host.path("")).unwrap();
        for (path, text) in [("../outside/secret", "secret")].iter().chain(files) {
            host.write(path, text);
        }
        host
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join("inside").join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
        self.set_mode(path, 0o644);
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn ln_s(&self, target: impl AsRef<Path>, path: &str) {
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
    }

    pub fn mode(&self, path: &str) -> u32 {
        fs::symlink_metadata(self.path(path)).unwrap().permissions().mode() & 0o7777
    }

    pub fn set_mode(&self, path: &str, mode: u32) {
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(mode)).unwrap();
    }

    /// Returns once the host's file clock, which may be a tick behind, has passed this moment.
    pub fn await_tick(&self) {
        let now = SystemTime::now();
        while {
            fs::write(self.path("../clock"), "x").unwrap();
            fs::metadata(self.path("../clock")).unwrap().modified().unwrap() <= now
        } {
            std::thread::yield_now();
        }
        fs::remove_file(self.path("../clock")).unwrap();
    }

    /// Runs the real git in the folder. An error is what it printed.
    pub fn git(&self, args: &[&str]) -> Result<(), String> {
        let output = Command::new("git")
            .args([
                "-c",
                "user.name=Owner",
                "-c",
                "user.email=owner@example.com",
                "-c",
                "maintenance.auto=false",
            ])
            .args(args)
            .current_dir(self.path(""))
            .env("GIT_CEILING_DIRECTORIES", self.path("..").canonicalize().unwrap())
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .output()
            .unwrap();
        if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
    }

    pub fn commit(&self) {
        if !self.path(".git").exists() {
            self.git(&["init", "--template="]).unwrap();
        }
        self.git(&["add", "-A"]).and_then(|()| self.git(&["commit", "--allow-empty", "-m", "work"])).unwrap();
    }

    pub fn apply(&self, patch: &str) -> Result<(), String> {
        fs::write(self.path("../patch"), patch).unwrap();
        self.git(&["apply", "--allow-empty", "../patch"])
    }

    pub fn dir(&self, path: &str) -> HostDir {
        HostDir::open(self.path(path)).unwrap()
    }

    /// A sandbox that has the folder at `/work`.
    pub fn mounted(&self, mode: MountMode) -> Vfs {
        self.mounted_with_limit(mode, 64 * MIB)
    }

    pub fn mounted_with_limit(&self, mode: MountMode, disk_limit: u64) -> Vfs {
        let mut vfs = sandbox(disk_limit);
        vfs.mount(b"/work", &self.dir(""), mode).unwrap();
        vfs
    }

    /// A sandbox that has the folder at `/work` as its own.
    pub fn as_volume(&self, disk_limit: u64) -> Vfs {
        let mut vfs = sandbox(disk_limit);
        vfs.mount(b"/work", &self.dir("").showing(Shown::All), MountMode::ReadWrite).unwrap();
        vfs.count_existing(b"/work").unwrap();
        vfs
    }

    /// The mode and the bytes or target of everything below `top`, except FIFOs.
    pub fn tree(&self, top: &str) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
        let mut tree = BTreeMap::new();
        let mut pending = vec![self.path(top)];
        while let Some(dir) = pending.pop() {
            for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
                let metadata = fs::symlink_metadata(&path).unwrap();
                let bytes = if metadata.is_dir() {
                    pending.push(path.clone());
                    Vec::new()
                } else if metadata.is_symlink() {
                    fs::read_link(&path).unwrap().as_os_str().as_bytes().to_vec()
                } else if metadata.is_file() {
                    fs::read(&path).unwrap()
                } else {
                    continue;
                };
                let path = path.strip_prefix(self.path(top)).unwrap().to_owned();
                tree.insert(path, (metadata.permissions().mode(), bytes));
            }
        }
        tree
    }
}
