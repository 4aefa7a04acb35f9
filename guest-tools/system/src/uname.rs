//! `uname`, `arch`, `hostname` and `hostid`.

use command::sys::abi::KERNEL_RELEASE;
use command::{Args, Error, Output, Result};
use gnu_options::Options;

const KERNEL: &str = "Linux";
const SYSTEM: &str = "Wentle";
/// Scripts such as `config.guess` know no `wasm32`. C programs here have this processor's types, and next to nothing is
/// published for it, so an installer gives up before it fetches a native program.
const MACHINE: &str = "riscv32";
const UNKNOWN: &str = "unknown";

gnu_options::options! {
    enum Uname, "[OPTION]...", "Describe the system. No OPTION means -s.";
    Kernel "-s, --kernel-name" "the kernel's name";
    Node "-n, --nodename" "the host's name";
    Release "-r, --kernel-release" "the kernel's release";
    Version "-v, --kernel-version" "the kernel's version";
    Machine "-m, --machine" "the architecture";
    Processor "-p, --processor" "the processor, which is unknown";
    Platform "-i, --hardware-platform" "the hardware, which is unknown";
    System "-o, --operating-system" "the operating system";
    All "-a, --all" "all that is known";
}

gnu_options::options! {
    enum Hostname, "[OPTION]...", "Print the host's name.";
    Short "-s, --short" "up to its first dot";
    Domain "-d, --domain" "after its first dot";
    Long "-f, --fqdn, --long" "in full";
    Address "-i, --ip-address" "print its address, which is the loopback's";
    Addresses "-I, --all-ip-addresses" "print its other addresses, of which there are none";
}

gnu_options::options! { enum Arch, "", "Print the architecture."; }
gnu_options::options! { enum Hostid, "", "Print the host's id."; }

fn host_name() -> String {
    std::fs::read_to_string("/etc/hostname").map_or_else(|_| "wentle".into(), |name| name.trim().into())
}

/// Describes the system.
pub fn uname(args: Args) -> Result<u8> {
    let values = [KERNEL, &host_name(), KERNEL_RELEASE, "#1 Wentle", MACHINE, UNKNOWN, UNKNOWN, SYSTEM];
    let (mut parser, mut shown) = (Uname::parser(args), [false; 8]);
    while let Some(option) = parser.next_option()? {
        match option {
            Uname::All => shown = values.map(|value| value != UNKNOWN),
            part => shown[part as usize] = true,
        }
    }
    gnu_options::expect_operands(&parser.operands(), 0, 0)?;
    shown[Uname::Kernel as usize] |= !shown.contains(&true);
    let parts: Vec<_> =
        values.into_iter().zip(shown).filter_map(|(value, shown)| shown.then_some(value)).collect();
    writeln!(Output::stdout(), "{}", parts.join(" ")).map(|()| 0)
}

/// Prints the architecture.
pub fn arch(args: Args) -> Result<u8> {
    crate::answer::<Arch>(args, MACHINE)
}

/// Prints the host's id, which is zero for a host that has no address.
pub fn hostid(args: Args) -> Result<u8> {
    crate::answer::<Hostid>(args, "00000000")
}

/// Prints the host's name.
pub fn hostname(args: Args) -> Result<u8> {
    let (mut parser, name) = (Hostname::parser(args), host_name());
    let ((short, domain), mut line) = (name.split_once('.').unwrap_or((&name, "")), &*name);
    while let Some(option) = parser.next_option()? {
        line = match option {
            Hostname::Short => short,
            Hostname::Domain => domain,
            Hostname::Long => &name,
            Hostname::Address => "127.0.0.1",
            Hostname::Addresses => "",
        };
    }
    if !parser.operands().is_empty() {
        return Err(Error::new("you must be root to change the host name"));
    }
    writeln!(Output::stdout(), "{line}").map(|()| 0)
}
