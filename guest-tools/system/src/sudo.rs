//! `sudo` and `su`. The kernel decides who may change user, so neither has a password or a policy.

use std::ffi::{OsStr, OsString};

use accounts::{GROUPS, USERS};
use command::sys::Errno;
use command::sys::process::{self, Actions, Credentials};
use command::{Args, Context, Error, OsStrExt, OsStringExt, Output, Result};
use gnu_options::Options;
use posix_process::exec::{self, Environment};

gnu_options::options! {
    enum Sudo, "[OPTION]... [NAME=VALUE]... [COMMAND [ARGUMENT]...]",
        "Run COMMAND as root, if the sandbox allows that. It asks for no password.";
    User "-u, --user=USER" "run it as this name or #UID";
    Group "-g, --group=GROUP" "and in this group";
    Preserve "-E, --preserve-env[=LIST]" "keep all variables, or those in LIST";
    Home "-H, --set-home" "set HOME even with -E";
    Login "-i, --login" "run it in a login shell, in the user's home";
    Shell "-s, --shell" "run it in a shell";
    Directory "-D, --chdir=DIR" "run it in DIR";
    Background "-b, --background" "do not wait for it";
    List "-l, --list" "say what is allowed";
    Validate "-v, --validate" "only check that sudo is allowed";
    Forget "-k, -K, --reset-timestamp, --remove-timestamp" "";
    Prompt "-p, --prompt=TEXT" "";
    NoEffect "-A, -n, -P, -S, --askpass, --non-interactive, --preserve-groups, --stdin" "";
    Help "-h, --help" "print this help";
    Version "-V" "";
}

gnu_options::options! {
    enum Su, "[OPTION]... [-] [USER [ARGUMENT]...]", "Run a shell as USER, or as root. Only root can do that.";
    Command "-c, --command=SCRIPT" "have it run SCRIPT";
    Login "-l, --login" "make it a login shell, in the user's home";
    Preserve "-m, -p, --preserve-environment" "change no variable";
    Shell "-s, --shell=SHELL" "use this shell";
}

const SECURE_PATH: &[u8] = b"/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// The starts of the entries that a new environment takes from the old one.
const KEPT: [&str; 8] = ["COLORTERM=", "LANG=", "LANGUAGE=", "LC_", "LS_COLORS=", "PS1=", "TERM=", "TZ="];

/// The user to become.
struct Target {
    name: String,
    credentials: Credentials,
    home: String,
    shell: OsString,
}

impl Target {
    fn find(name: &OsStr) -> Option<Self> {
        let account = USERS.account(without_hash(name))?;
        let credentials = Credentials { uid: account.id, gid: account.group? };
        let shell = account.shell.filter(|shell| !shell.is_empty()).unwrap_or("/bin/sh".into()).into();
        Some(Self { name: account.name, credentials, home: account.home?, shell })
    }

    fn set_variables(&self, environment: &mut Environment) {
        environment.set(b"HOME", self.home.as_bytes());
        environment.set(b"SHELL", self.shell.as_bytes());
        [&b"LOGNAME"[..], b"USER"].iter().for_each(|name| environment.set(name, self.name.as_bytes()));
    }

    /// A missing home is no reason to refuse a login.
    fn go_home(&self) {
        if let Err(error) = std::env::set_current_dir(&self.home) {
            command::warn(format!(
                "unable to change directory to {}: {}",
                self.home,
                command::error_text(&error)
            ));
        }
    }
}

fn without_hash(text: &OsStr) -> &OsStr {
    OsStr::from_bytes(text.as_bytes().strip_prefix(b"#").unwrap_or(text.as_bytes()))
}

fn reset(old: &Environment) -> Environment {
    let is_kept = |entry: &&Vec<u8>| KEPT.iter().any(|start| entry.starts_with(start.as_bytes()));
    let mut new = Environment(old.0.iter().filter(is_kept).cloned().collect());
    new.set(b"PATH", SECURE_PATH);
    new
}

#[derive(Default)]
struct Request {
    flags: Vec<Sudo>,
    user: Option<OsString>,
    group: Option<OsString>,
    directory: Option<OsString>,
    /// The variables that `--preserve-env` names.
    preserved: Vec<Vec<u8>>,
    assignments: Vec<(Vec<u8>, Vec<u8>)>,
    command: Vec<OsString>,
}

impl Request {
    fn parse(args: Args) -> Result<Self> {
        let (mut parser, mut request) = (Sudo::parser(args).stop_at_operand(), Self::default());
        while let Some(option) = parser.next_option()? {
            match (option, parser.optional_value()) {
                (Sudo::User, value) => request.user = value,
                (Sudo::Group, value) => request.group = value,
                (Sudo::Directory, value) => request.directory = value,
                (Sudo::Preserve, Some(list)) => {
                    request.preserved.extend(list.as_bytes().split(|byte| *byte == b',').map(Vec::from));
                }
                (Sudo::Help, _) => return Err(Sudo::SPEC.print_help()),
                (Sudo::Version, _) => return Err(gnu_options::print_version()),
                (flag, _) => request.flags.push(flag),
            }
        }
        request.command = parser.operands();
        request.assignments = request.command.iter().map_while(|word| assignment(word.as_bytes())).collect();
        request.command.drain(..request.assignments.len());
        Ok(request)
    }

    fn has(&self, flag: Sudo) -> bool {
        self.flags.contains(&flag)
    }

    fn target(&self, caller: Credentials) -> Result<Target> {
        let default = if self.group.is_some() { caller.uid.to_string() } else { "root".into() };
        let user = self.user.as_deref().unwrap_or(default.as_ref());
        let mut target =
            Target::find(user).ok_or_else(|| Error::new(format!("unknown user {}", user.display())))?;
        if let Some(group) = &self.group {
            let unknown = || Error::new(format!("unknown group {}", group.display()));
            target.credentials.gid = GROUPS.id(without_hash(group)).ok_or_else(unknown)?;
        }
        Ok(target)
    }

    /// What to run, which may be a shell that runs the command.
    fn program(&self, target: &Target) -> Vec<OsString> {
        let mut words = match (self.has(Sudo::Login), self.has(Sudo::Shell)) {
            (true, _) => vec![target.shell.clone(), "--login".into()],
            (_, true) => vec![std::env::var_os("SHELL").unwrap_or_else(|| target.shell.clone())],
            _ => return self.command.clone(),
        };
        if !self.command.is_empty() {
            let script =
                self.command.iter().map(|word| escape(word.as_bytes())).collect::<Vec<_>>().join(&b' ');
            words.extend(["-c".into(), OsString::from_vec(script)]);
        }
        words
    }

    fn environment(&self, caller: Credentials, target: &Target, program: &[OsString]) -> Result<Environment> {
        let (old, keeps_all) =
            (Environment::inherited()?, self.has(Sudo::Preserve) && !self.has(Sudo::Login));
        let mut new = if keeps_all { Environment(old.0.clone()) } else { reset(&old) };
        target.set_variables(&mut new);
        let home = (keeps_all && !self.has(Sudo::Home)).then_some(&b"HOME"[..]);
        for name in self.preserved.iter().map(Vec::as_slice).chain(home) {
            old.get(name).into_iter().for_each(|value| new.set(name, value));
        }
        new.set(b"PATH", SECURE_PATH);
        new.set(b"SUDO_COMMAND", program.join(OsStr::new(" ")).as_bytes());
        new.set(b"SUDO_USER", USERS.label(caller.uid).as_bytes());
        new.set(b"SUDO_UID", caller.uid.to_string().as_bytes());
        new.set(b"SUDO_GID", caller.gid.to_string().as_bytes());
        self.assignments.iter().for_each(|(name, value)| new.set(name, value));
        Ok(new)
    }
}

fn assignment(word: &[u8]) -> Option<(Vec<u8>, Vec<u8>)> {
    let (name, rest) = word.split_at(word.iter().position(|byte| *byte == b'=')?);
    (!name.is_empty() && !name.contains(&b'/')).then(|| (name.into(), rest[1..].into()))
}

/// As in sudo, the shell still expands `$NAME`.
fn escape(word: &[u8]) -> Vec<u8> {
    let escaped = word.iter().flat_map(|&byte| match byte {
        b'\n' => b"'\n'".to_vec(),
        b'_' | b'-' | b'$' | 0x80.. => vec![byte],
        _ if byte.is_ascii_alphanumeric() => vec![byte],
        _ => vec![b'\\', byte],
    });
    if word.is_empty() { b"''".into() } else { escaped.collect() }
}

/// Runs a command as another user.
pub fn sudo(args: Args) -> Result<u8> {
    let (request, caller) = (Request::parse(args)?, process::credentials());
    let target = request.target(caller)?;
    let program = request.program(&target);
    let is_query = request.has(Sudo::List) || request.has(Sudo::Validate);
    if program.is_empty() && !is_query {
        return if request.has(Sudo::Forget) { Ok(0) } else { Err(Error::usage("missing command")) };
    }
    let explanation =
        program.first().map(|name| unavailable::explanation(name.as_bytes())).unwrap_or_default();
    if process::set_credentials(target.credentials).is_err() {
        if !explanation.is_empty() {
            command::warn(format!("{}: command not found{explanation}", program[0].display()));
        }
        return Err(Error::new(
            "this sandbox does not let scripts become root; wentle's flag --allow-sudo would",
        ));
    }
    if request.has(Sudo::List) {
        let caller = USERS.label(caller.uid);
        writeln!(
            Output::stdout(),
            "User {caller} may run the following commands:\n    (ALL : ALL) NOPASSWD: ALL"
        )?;
    }
    if is_query {
        return Ok(0);
    }

    let environment = request.environment(caller, &target, &program)?;
    match &request.directory {
        Some(directory) => std::env::set_current_dir(directory).on(directory)?,
        None if request.has(Sudo::Login) => target.go_home(),
        None => {}
    }
    let started = match request.has(Sudo::Background) {
        true => environment.spawn(&program, Actions::new().set_group(0).background()),
        false => Err(environment.exec(&program)),
    };
    started.map(|_| 0).map_err(|errno| match errno {
        Errno::ENOENT => Error::new(format!("{}: command not found{explanation}", program[0].display())),
        _ => Error::new(format!("unable to execute {}: {errno}", program[0].display())),
    })
}

/// Runs a shell as another user.
pub fn su(args: Args) -> Result<u8> {
    let (mut parser, mut script, mut shell) = (Su::parser(args), None, None);
    let (mut is_login, mut preserves) = (false, false);
    while let Some(option) = parser.next_option()? {
        match option {
            Su::Command => script = Some(parser.value()),
            Su::Login => is_login = true,
            Su::Preserve => preserves = true,
            Su::Shell => shell = Some(parser.value()),
        }
    }
    let mut operands = parser.operands().into_iter().peekable();
    is_login |= operands.next_if(|word| word == "-").is_some();
    let user = operands.next().unwrap_or("root".into());
    let target =
        Target::find(&user).ok_or_else(|| Error::new(format!("user {} does not exist", user.display())))?;
    let refusal =
        "Authentication failure: nobody has a password; use sudo, which wentle's flag --allow-sudo allows";
    process::set_credentials(target.credentials).map_err(|_| Error::new(refusal))?;

    let mut environment = Environment::inherited()?;
    if is_login {
        environment = reset(&environment);
        target.go_home();
    }
    if is_login || !preserves {
        target.set_variables(&mut environment);
    }
    let mut program = vec![shell.unwrap_or(target.shell)];
    program.extend(is_login.then(|| "--login".into()));
    program.extend(script.into_iter().flat_map(|script| ["-c".into(), script]).chain(operands));
    Err(exec::failure(
        &format!("failed to execute {}", program[0].display()),
        &program[0],
        environment.exec(&program),
    ))
}
