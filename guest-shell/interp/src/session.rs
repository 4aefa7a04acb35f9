//! `bash --session`: a shell that persists between the host's requests.

use shell_syntax::{is_name, print, quote};
use wentle_sys::{Errno, fs, session};

use crate::options::{SET_OPTIONS, SHOPT_OPTIONS};
use crate::script::Lines;
use crate::variables::{Attributes, display};
use crate::{Opt, Outcome, Shell, Unwind};

/// The variables that describe one shell process, which a new one must have its own values of.
const OWN_VARIABLES: [&str; 9] =
    ["_", "BASH", "BASH_REMATCH", "BASH_VERSION", "EUID", "PPID", "PWD", "SHLVL", "UID"];

impl Shell {
    /// Answers requests until the host closes the session or a command exits.
    pub(crate) fn serve(&mut self) -> Outcome {
        loop {
            let request = match session::receive() {
                Ok(request) => request,
                Err(Errno::EINTR) => {
                    self.between_requests()?;
                    continue;
                }
                Err(errno) => return Err(self.fail_errno(b"--session", errno)),
            };
            let replied = match request.split_first() {
                None => return Ok(self.status),
                Some((&session::SAVE, _)) => session::reply(0, &self.saved_state()),
                Some((_, script)) => {
                    self.jobs.reap();
                    let outcome = self.run_script(Lines::Text(script));
                    if let Some(status) = self.absorb(outcome) {
                        return Ok(status);
                    }
                    // `set -n` would leave the session deaf for ever.
                    self.options.set(Opt::Noexec, false);
                    session::reply(self.status, b"")
                }
            };
            replied.map_err(|errno| self.fail_errno(b"--session", errno))?;
            self.between_requests()?;
        }
    }

    /// Runs traps. An interrupt has nothing to end now, and must not be left for the next request.
    fn between_requests(&mut self) -> crate::Flow {
        match self.check_signals() {
            Err(exit @ Unwind::Exit(_)) => Err(exit),
            _ => Ok(()),
        }
    }

    /// A script that gives a new shell this one's state. Aliases and options come last, so as not to affect it.
    fn saved_state(&mut self) -> Vec<u8> {
        let mask = fs::umask(0);
        fs::umask(mask);
        let mut out = format!("umask {mask:04o}\nshopt -s extglob\n").into_bytes();
        for (index, directory) in self.directory_stack.iter().rev().chain([&self.cwd]).enumerate() {
            out.extend_from_slice(if index == 0 { b"cd -- " } else { b"pushd >/dev/null -- " });
            quote::single(&mut out, directory);
            out.push(b'\n');
        }
        self.save_variables(&mut out);
        for definition in
            self.functions.sorted_names().into_iter().filter_map(|name| self.functions.get(name))
        {
            out.extend([&print::function(&definition.function)[..], b"\n"].concat());
            for (letter, attribute) in crate::variables::ATTRIBUTE_LETTERS {
                if definition.attributes.contains(attribute) {
                    let name = definition.function.name.as_bytes();
                    out.extend([b"builtin declare -f", &[letter][..], b" -- ", name, b"\n"].concat());
                }
            }
        }
        // One line, so that it is parsed before any of it runs.
        for (name, value) in self.aliases.iter() {
            out.extend_from_slice(b"builtin alias -- ");
            quote::single(&mut out, &[name, &b"="[..], value].concat());
            out.extend_from_slice(b"; ");
        }
        for (table, command) in [(SHOPT_OPTIONS, "shopt"), (SET_OPTIONS, "shopt -o")] {
            for (on, flag) in [(false, "-u"), (true, "-s")] {
                let names: Vec<_> = table
                    .iter()
                    .filter(|(_, option)| self.has(*option) == on)
                    .map(|(name, _)| *name)
                    .collect();
                if !names.is_empty() {
                    out.extend(format!("builtin {command} {flag} {}; ", names.join(" ")).bytes());
                }
            }
        }
        out.push(b'\n');
        out
    }

    fn save_variables(&self, out: &mut Vec<u8>) {
        let is_own = |name: &[u8]| OWN_VARIABLES.iter().any(|own| own.as_bytes() == name) || !is_name(name);
        for name in self.vars.sorted_names().into_iter().filter(|name| !is_own(name.as_bytes())) {
            if let Some(variable) = self.vars.get(name).filter(|variable| !variable.is(Attributes::DYNAMIC)) {
                out.extend([b"unset -v ", name.as_bytes(), b"; "].concat());
                display::declaration(out, name, variable, self.utf8());
                out.push(b'\n');
            }
        }
        // What the environment gave and the user has unset.
        let environment = wentle_sys::process::environment().unwrap_or_default();
        for name in
            environment.split(|&byte| byte == 0).filter_map(|entry| entry.split(|&byte| byte == b'=').next())
        {
            if !is_own(name)
                && shell_syntax::Symbol::lookup(name).is_none_or(|name| self.vars.get(name).is_none())
            {
                out.extend([b"unset -v ", name, b"\n"].concat());
            }
        }
    }
}
