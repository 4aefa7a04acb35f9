//! The files that every sandbox starts with.

use wentle_abi::fs::USER_ID;
use wentle_kernel::{Programs, TERMINAL_NAMES, executable};
use wentle_vfs::{Device, Image, ImageBuilder};

pub(crate) const WORKSPACE: &str = "/workspace";

pub(crate) const ENVIRONMENT: [(&str, &str); 6] = [
    ("HOME", "/home/user"),
    ("LANG", "C.UTF-8"),
    ("LOGNAME", "user"),
    ("PATH", "/usr/bin:/bin"),
    ("SHELL", "/bin/bash"),
    ("USER", "user"),
];

pub(crate) const ROOT: u32 = 0;

const ETC: [(&str, &str); 6] = [
    ("group", "root:x:0:\nuser:x:1000:\n"),
    ("hostname", "wentle\n"),
    ("hosts", "127.0.0.1\tlocalhost wentle\n"),
    (
        "os-release",
        concat!("NAME=Wentle\nID=wentle\nPRETTY_NAME=Wentle\nVERSION_ID=", env!("CARGO_PKG_VERSION"), "\n"),
    ),
    ("passwd", "root:x:0:0:root:/root:/bin/bash\nuser:x:1000:1000:user:/home/user:/bin/bash\n"),
    ("shells", "/bin/sh\n/bin/bash\n"),
];

const DEVICES: [(&str, Device); 6] = [
    ("full", Device::Full),
    ("null", Device::Null),
    ("random", Device::Random),
    ("tty", Device::Tty),
    ("urandom", Device::Random),
    ("zero", Device::Zero),
];

pub(crate) fn with(programs: &Programs) -> ImageBuilder {
    let mut image = Image::builder();
    for path in
        ["/dev", "/dev/pts", "/etc", "/home", "/mnt", "/proc", "/proc/self", "/usr", "/usr/bin", "/var"]
    {
        image = image.dir(path, 0o755, ROOT);
    }
    image = image
        .dir("/root", 0o700, ROOT)
        .dir("/tmp", 0o1777, ROOT)
        .dir("/var/tmp", 0o1777, ROOT)
        .dir("/home/user", 0o755, USER_ID)
        .dir(WORKSPACE, 0o755, USER_ID)
        .symlink("/bin", "usr/bin")
        .descriptors("/dev/fd")
        .symlink("/proc/self/fd", "/dev/fd")
        .symlink("/dev/stdin", "fd/0")
        .symlink("/dev/stdout", "fd/1")
        .symlink("/dev/stderr", "fd/2");
    for (name, text) in ETC {
        image = image.file(format!("/etc/{name}"), 0o644, ROOT, text);
    }
    for (name, device) in DEVICES {
        image = image.device(format!("/dev/{name}"), device);
    }
    for number in 0..TERMINAL_NAMES {
        image = image.device(format!("/dev/pts/{number}"), Device::Pts(number));
    }
    let mut commands: Vec<_> = programs.keys().map(|name| String::from_utf8_lossy(name)).collect();
    commands.sort();
    for command in commands {
        // Programs that only other programs run are named by their paths.
        let path = if command.starts_with('/') { command.to_string() } else { format!("/usr/bin/{command}") };
        image = image.file(path, 0o755, ROOT, executable(&command));
    }
    image
}
