//! `id`, `groups`, `whoami` and `logname`. A user is in no group but their own.

use std::ffi::OsStr;

use accounts::{Database, GROUPS, USERS};
use command::sys::process::credentials;
use command::{Args, Error, Output, Result, quote};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[OPTION]... [USER]...", "Print the ids of each USER, or of this process.";
    Group "-g, --group" "print only the group";
    Groups "-G, --groups" "print only the list of groups";
    Name "-n, --name" "print that as a name";
    Real "-r, --real" "print the real id, which is always the effective one";
    User "-u, --user" "print only the user";
    Zero "-z, --zero" "end with NUL";
    Ignored "-a" "";
}

gnu_options::options! { enum Groups, "[USER]...", "Print the groups of each USER, or of this process."; }
gnu_options::options! { enum Whoami, "", "Print the name of this process's user."; }

/// A user's uid and gid.
fn look_up(name: &OsStr) -> Result<(u32, u32)> {
    // A plus marks a number.
    let number = name.to_str().and_then(|name| name.strip_prefix('+')).map(OsStr::new);
    let account = USERS
        .account(number.unwrap_or(name))
        .ok_or_else(|| Error::new(format!("{}: no such user", quote::text(name))))?;
    Ok((account.id, account.group.unwrap_or(account.id)))
}

/// Prints user and group ids.
pub fn id(args: Args) -> Result<u8> {
    let (mut parser, mut only, mut named, mut real, mut end) = (Opt::parser(args), None, false, false, b'\n');
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Group | Opt::Groups | Opt::User => {
                if only.replace(option).is_some_and(|earlier| earlier != option) {
                    return Err(Error::new("cannot print \"only\" of more than one choice"));
                }
            }
            Opt::Name => named = true,
            Opt::Real => real = true,
            Opt::Zero => end = 0,
            Opt::Ignored => {}
        }
    }
    if only.is_none() && (named || real) {
        return Err(Error::new("cannot print only names or real IDs in default format"));
    } else if only.is_none() && end == 0 {
        return Err(Error::new("option --zero not permitted in default format"));
    }
    let alone = |database: Database, id: u32| if named { database.label(id) } else { id.to_string() };
    let both = |database: Database, id: u32| {
        database.name(id).map_or(id.to_string(), |name| format!("{id}({name})"))
    };
    let names = parser.operands();
    let print = |(user, group)| {
        let line = match only {
            Some(Opt::User) => alone(USERS, user),
            Some(_) => alone(GROUPS, group),
            None => format!("uid={} gid={1} groups={1}", both(USERS, user), both(GROUPS, group)),
        };
        // NUL parts the groups of a list, so two end it.
        let is_list = end == 0 && only == Some(Opt::Groups) && names.len() > 1;
        Output::stdout().put_record(&[line.as_bytes(), &[0][..usize::from(is_list)]].concat(), end)
    };
    match &names {
        names if names.is_empty() => print((credentials().uid, credentials().gid)).map(|()| 0),
        names => Ok(command::each(names, |name| print(look_up(name)?))),
    }
}

/// Prints the groups of users.
pub fn groups(args: Args) -> Result<u8> {
    let (names, mut out) = (gnu_options::without_options::<Groups>(args)?, Output::stdout());
    if names.is_empty() {
        writeln!(out, "{}", GROUPS.label(credentials().gid))?;
    }
    Ok(command::each(&names, |name| writeln!(out, "{} : {}", name.display(), GROUPS.label(look_up(name)?.1))))
}

/// Prints the user's name.
pub fn whoami(args: Args) -> Result<u8> {
    crate::answer::<Whoami>(args, &USERS.label(credentials().uid))
}

pub use whoami as logname;
