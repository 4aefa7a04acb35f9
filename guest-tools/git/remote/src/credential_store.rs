//! `git credential-store`, the helper that keeps logins in a file.

use git_repo::files::{self, Lock};
use git_repo::{Args, ByteSlice, Result, config};
use git_shared::{misuse, paths, say};
use git_transport::credentials::Credential;

/// Its help.
pub const USAGE: &str = "\
Keep logins in a file, for credential.helper=store

usage: git credential-store [--file <path>] (get | store | erase)
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let mut places = vec![config::expand_home(b"~/.git-credentials"), config::xdg_file("credentials")];
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--file" => places = vec![config::expand_home(&args.value()?)],
            _ => return Err(args.unsupported()),
        }
    }
    let ([action], mut asked) = (args.operands(), Credential::default()) else { return Err(misuse(USAGE)) };
    asked.read(&paths::read_stdin()?)?;
    let matching = |line: &[u8]| {
        Credential::from_url(line).filter(|kept| {
            (&kept.protocol, &kept.host) == (&asked.protocol, &asked.host)
                && (asked.path.is_none() || asked.path == kept.path)
                && (asked.username.is_none() || asked.username == kept.username)
                && (action != "erase" || asked.password.is_none() || asked.password == kept.password)
                && kept.username.is_some()
                && kept.password.is_some()
        })
    };
    let home = places.iter().find(|path| path.exists()).unwrap_or(&places[0]);
    for path in &places {
        let text = match files::read(path) {
            // The next file may have the login.
            Err(_) if action == "get" => continue,
            text => text?.unwrap_or_default(),
        };
        let added = match (action.as_slice(), text.split_str("\n").find_map(matching)) {
            (b"get", Some(Credential { username: Some(username), password: Some(password), .. })) => {
                return say!("username=", username, "\npassword=", password, "\n").map(|()| 0);
            }
            (b"store", _) if path == home && asked.username.is_some() && asked.password.is_some() => {
                Some(asked.to_url())
            }
            (b"erase", Some(_)) => None,
            _ => continue,
        };
        let lines =
            added.iter().map(String::as_bytes).chain(text.lines().filter(|line| matching(line).is_none()));
        // The file keeps these permissions when it is replaced.
        std::os::unix::fs::OpenOptionsExt::mode(std::fs::File::options().append(true).create(true), 0o600)
            .open(path)?;
        Lock::take(path)?.commit(&Vec::from_iter(lines.flat_map(|line| [line, b"\n"].concat())))?;
    }
    Ok(0)
}
