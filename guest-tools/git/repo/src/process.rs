//! The environment, and the commands that configuration names.

use std::ffi::OsStr;
use std::io::{IsTerminal, stdout};
use std::process::Command;

use command::{OsStrExt, OsStringExt};

use crate::{BString, config, sandbox};

/// The variable that is true while standard output goes to the pager.
pub const PAGER_IN_USE: &str = "GIT_PAGER_IN_USE";

/// The variables that say where this repository is, and mean nothing in another.
pub const LOCAL_VARIABLES: [&str; 15] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_CONFIG_COUNT",
    "GIT_OBJECT_DIRECTORY",
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_REPLACE_REF_BASE",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_COMMON_DIR",
];

/// Does for this process what [`leave_repository`] does for a child.
pub fn forget_repository() {
    for name in LOCAL_VARIABLES.iter().filter(|name| !name.starts_with("GIT_CONFIG_")) {
        // SAFETY: git has one thread.
        unsafe { std::env::remove_var(name) }
    }
}

/// Readies `command` to run in another repository. It keeps the settings of `git -c`.
pub fn leave_repository(command: &mut Command) -> &mut Command {
    let dropped = LOCAL_VARIABLES.iter().filter(|name| !name.starts_with("GIT_CONFIG_"));
    dropped.fold(command, |command, name| command.env_remove(name))
}

thread_local! {
    /// The directory in which the command was started, once it has left that.
    pub(crate) static START: std::cell::RefCell<std::path::PathBuf> = Default::default();
}

/// Sends standard output from now on to the file that the user calls `path`.
pub fn write_output_to(path: &[u8]) -> crate::Result<()> {
    let file = START.with_borrow(|start| start.join(command::path(path)));
    let redirected = std::fs::File::create(file).and_then(|file| sandbox::redirect_output(&file));
    crate::Context::context(redirected, || format!("could not open '{}' for writing", crate::BStr::new(path)))
}

/// The value of an environment variable.
pub fn variable(name: &str) -> Option<BString> {
    std::env::var_os(name).map(|value| value.into_vec().into())
}

/// Whether an environment variable is set to something true.
pub fn is_on(name: &str) -> bool {
    variable(name).and_then(|value| config::parse_bool(&value)).unwrap_or(false)
}

/// Whether standard output reaches a terminal, perhaps through the pager.
pub fn writes_to_terminal() -> bool {
    stdout().is_terminal() || is_on(PAGER_IN_USE)
}

/// How wide the output may be.
pub fn columns() -> usize {
    let set = variable("COLUMNS").and_then(|text| config::parse_integer(&text)?.try_into().ok());
    [set, sandbox::terminal_width()].into_iter().flatten().find(|&width| width > 0).unwrap_or(80)
}

/// The status that a shell would report for a command that ended so.
pub fn exit_code(status: std::process::ExitStatus) -> u8 {
    let signal = || std::os::unix::process::ExitStatusExt::signal(&status).map(|number| 128 + number);
    status.code().or_else(signal).map_or(128, |code| code as u8)
}

/// Sets an environment variable, for this process and those that it starts.
pub fn set_variable(name: &str, value: &[u8]) {
    // SAFETY: git has one thread.
    unsafe { std::env::set_var(name, OsStr::from_bytes(value)) }
}

/// Runs `work` with an environment variable set.
pub fn with_variable<T>(name: &str, value: &[u8], work: impl FnOnce() -> T) -> T {
    let old = variable(name);
    set_variable(name, value);
    let result = work();
    match old {
        Some(old) => set_variable(name, &old),
        // SAFETY: git has one thread.
        None => unsafe { std::env::remove_var(name) },
    }
    result
}

/// A command that runs `script` in the shell, followed by the arguments that the caller adds.
pub fn shell(script: &[u8]) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(OsStr::from_bytes(&[script, b" \"$@\""].concat())).arg(OsStr::from_bytes(script));
    command
}

/// `word`, quoted for the shell.
pub fn shell_quote(word: &[u8]) -> BString {
    [b"'", bstr::ByteSlice::replace(word, "'", r"'\''").as_slice(), b"'"].concat().into()
}

/// Splits `text` at blanks, respecting quotes and backslashes. Gives `None` if one is left open.
pub fn split_words(text: &[u8]) -> Option<Vec<BString>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<BString>, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (_, None) if byte.is_ascii_whitespace() => words.extend(word.take()),
            (b'\'' | b'"', None) => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            _ if quote == Some(byte) => quote = None,
            (b'\\', None | Some(b'"')) => word.get_or_insert_default().push(bytes.next()?),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}
