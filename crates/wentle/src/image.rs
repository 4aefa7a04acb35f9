//! The programs, files and variables that every sandbox starts with.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::Arc;

use wentle_abi::{Credentials, http};
use wentle_kernel::{Program, Programs, command_path, executable};
use wentle_pack::Pack;
use wentle_vfs::{Device, Image, ImageBuilder};
use wentle_wasm::Module;

use crate::reactor::Reactor;
use crate::{User, network};

pub(crate) const WORKSPACE: &str = "/workspace";
const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

pub(crate) const ROOT: Credentials = Credentials::ROOT;

const SYSTEM_DIRS: &str = "/dev /dev/pts /etc /home /mnt /opt /proc /usr/bin /usr/local/bin /var";

const ETC: [(&str, &str); 7] = [
    ("group", "root:x:0:\nuser:x:1000:\n"),
    ("hostname", "wentle\n"),
    ("hosts", "127.0.0.1\tlocalhost wentle\n"),
    (
        "os-release",
        concat!("NAME=Wentle\nID=wentle\nPRETTY_NAME=Wentle\nVERSION_ID=", env!("CARGO_PKG_VERSION"), "\n"),
    ),
    ("passwd", "root:x:0:0:root:/root:/bin/bash\nuser:x:1000:1000:user:/home/user:/bin/bash\n"),
    ("services", include_str!("services")),
    ("shells", "/bin/sh\n/bin/bash\n"),
];

const DEVICES: [(&str, Device); 7] = [
    ("full", Device::Full),
    ("null", Device::Null),
    ("ptmx", Device::Ptmx),
    ("random", Device::Random),
    ("tty", Device::Tty),
    ("urandom", Device::Random),
    ("zero", Device::Zero),
];

/// A bundled module, with what it adds to a sandbox.
pub(crate) struct Package {
    pub name: String,
    pub module: Arc<Module>,
    pub commands: Vec<String>,
    pub files: Option<Pack<'static>>,
}

/// The programs and files that a set of packages make.
#[derive(Clone)]
pub(crate) struct System {
    pub programs: Arc<Programs>,
    pub image: Image,
}

impl System {
    /// Where two packages have the same command or file, the later one's is used.
    pub fn of<'a>(packages: impl IntoIterator<Item = &'a Package>, reactor: &Arc<Reactor>) -> Self {
        let mut programs = Programs::new();
        let mut image = install(skeleton(), &mut programs, http::PROGRAM, network::program(reactor));
        for package in packages {
            for command in &package.commands {
                image = install(image, &mut programs, command, package.module.clone());
            }
            image = package.files.into_iter().fold(image, ImageBuilder::pack);
        }
        Self { programs: Arc::new(programs), image: image.build() }
    }
}

/// Adds `program`, and the file that runs it.
pub(crate) fn install(
    image: ImageBuilder,
    programs: &mut Programs,
    command: &str,
    program: Arc<dyn Program>,
) -> ImageBuilder {
    programs.insert(command.into(), program);
    image.file(command_path(command), 0o755, ROOT, executable(command))
}

/// The variables that a command has unless they are set, as `user` in a sandbox that sets `HOME` to `home`.
pub(crate) fn environment(
    user: User,
    home: Option<&OsStr>,
) -> impl Iterator<Item = (OsString, OsString)> + use<> {
    let home = home.map(Path::new).filter(|home| home.is_absolute()).unwrap_or(user.home());
    // That is where `pip install` puts commands.
    let folders = [home.join(".local/bin")].into_iter().chain(std::env::split_paths(SYSTEM_PATH));
    let path = std::env::join_paths(folders).unwrap_or_else(|_| SYSTEM_PATH.into());
    let fixed =
        [("LANG", "C.UTF-8"), ("LOGNAME", user.name()), ("SHELL", "/bin/bash"), ("USER", user.name())];
    let paths = [("HOME".into(), user.home().into()), ("PATH".into(), path)];
    fixed.into_iter().map(|(name, value)| (name.into(), value.into())).chain(paths)
}

fn skeleton() -> ImageBuilder {
    let mut image = Image::builder();
    for path in SYSTEM_DIRS.split_whitespace() {
        image = image.dir(path, 0o755, ROOT);
    }
    image = image
        .dir("/root", 0o700, ROOT)
        .dir("/tmp", 0o1777, ROOT)
        .dir("/var/tmp", 0o1777, ROOT)
        .dir("/dev/shm", 0o1777, ROOT)
        .dir("/home/user", 0o755, Credentials::USER)
        .dir(WORKSPACE, 0o755, Credentials::USER)
        .symlink("/bin", "usr/bin")
        .descriptors("/dev/fd")
        .symlink("/dev/stdin", "fd/0")
        .symlink("/dev/stdout", "fd/1")
        .symlink("/dev/stderr", "fd/2");
    for (name, text) in ETC {
        image = image.file(format!("/etc/{name}"), 0o644, ROOT, text);
    }
    for (name, device) in DEVICES {
        image = image.device(format!("/dev/{name}"), device);
    }
    image
}
