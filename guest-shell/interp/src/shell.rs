//! The state of one shell process. Each part has its own type; the methods are filed by topic.

use shell_syntax::Symbol;

use crate::exec::{Calls, CommandTable, Functions, Redirections};
use crate::jobs::Jobs;
use crate::traps::Traps;
use crate::variables::{Assoc, Generators, Variables};
use crate::{Opt, Options, Status, Text};

/// Where the top level gets its commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Input {
    /// `-c STRING`.
    String,
    /// A script file.
    File,
    /// Standard input.
    #[default]
    Stdin,
    /// The host's requests.
    Session,
}

/// What kind of shell this process is.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    /// `$0`.
    pub name: Text,
    /// `$$`.
    pub pid: i32,
    /// Where commands come from.
    pub input: Input,
    /// Whether the shell was started as an interactive one. This stays true in its subshells.
    pub interactive: bool,
    /// `BASH_SUBSHELL`.
    pub subshell_level: u32,
    /// Whether this process is a forked copy of the shell.
    pub forked: bool,
}

/// A shell.
#[derive(Default)]
pub struct Shell {
    pub(crate) identity: Identity,
    pub(crate) options: Options,
    pub(crate) vars: Variables,
    pub(crate) generators: Generators,
    /// `$1` and up.
    pub(crate) arguments: crate::exec::Arguments,
    pub(crate) functions: Functions,
    pub(crate) aliases: Assoc,
    pub(crate) commands: CommandTable,
    pub(crate) calls: Calls,
    pub(crate) traps: Traps,
    pub(crate) jobs: Jobs,
    pub(crate) interaction: crate::interactive::Interaction,
    pub(crate) redirections: Redirections,
    pub(crate) regexes: crate::exec::Regexes,
    /// The working directory as `cd` reached it, symbolic links included.
    pub(crate) cwd: Vec<u8>,
    /// The directory stack below the working directory, top first.
    pub(crate) directory_stack: Vec<Vec<u8>>,
    pub(crate) completions: crate::builtins::compgen::Completions,
    /// `$?`.
    pub(crate) status: Status,
    /// `PIPESTATUS`.
    pub(crate) pipe_status: Vec<Status>,
    /// The status of the current command's last command substitution.
    pub(crate) substitution_status: Option<Status>,
    /// `LINENO`.
    pub(crate) line: u32,
    /// Whether a failure is being tested, so that `set -e` and the ERR trap ignore it.
    pub(crate) testing: bool,
    /// How deep arithmetic is nested through variables and subscripts, weighted by stack use.
    pub(crate) arith_depth: usize,
    /// How many loops are in progress in the current function.
    pub(crate) loop_depth: u32,
    /// How many loops a `break` or `continue` has yet to reach.
    pub(crate) loops_to_leave: u32,
    /// The name of the builtin in progress, for messages; empty if there is none.
    pub(crate) builtin: &'static str,
    /// What the builtin in progress has printed. It is written when the builtin ends, or by `flush`.
    pub(crate) out: Vec<u8>,
}

impl Shell {
    /// Whether `option` is on.
    #[inline(always)]
    pub(crate) fn has(&self, option: Opt) -> bool {
        self.options.has(option)
    }

    /// Whether characters are UTF-8 sequences, rather than bytes.
    #[inline]
    pub(crate) fn utf8(&self) -> bool {
        self.vars.utf8
    }

    /// Whether a person is typing at this very process.
    pub(crate) fn is_interactive(&self) -> bool {
        self.identity.interactive && !self.identity.forked
    }

    /// Whether this process goes back to its top level after errors that would end a script.
    pub(crate) fn survives_errors(&self) -> bool {
        (self.identity.interactive || self.identity.input == Input::Session) && !self.identity.forked
    }

    /// How to parse text now.
    pub(crate) fn syntax_options(&self) -> shell_syntax::Options {
        shell_syntax::Options {
            extglob: self.has(Opt::Extglob),
            posix: self.has(Opt::Posix),
            comments: self.has(Opt::InteractiveComments) || !self.is_interactive(),
            utf8: self.utf8(),
        }
    }

    /// The value of a variable that has no constant in `names`.
    pub(crate) fn get_named(&mut self, name: &str) -> Option<Text> {
        self.get(Symbol::lookup(name.as_bytes())?)
    }
}
