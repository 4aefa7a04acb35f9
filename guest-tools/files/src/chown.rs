//! `chown` and `chgrp`.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::os::unix::fs::{self as unix, MetadataExt};
use std::path::Path;

use accounts::{GROUPS, USERS};
use command::{Args, Error, OsStrExt, Result, quote};
use gnu_options::Options;

use crate::shared::file::{self, Failed};
use crate::shared::walk::{Follow, Report, Walk};

gnu_options::options! {
    enum Opt, "[OPTION]... WHO FILE...\n[OPTION]... --reference=MODEL FILE...",
        "Change whom each FILE belongs to. WHO is [OWNER][:[GROUP]] for chown, and GROUP for chgrp.";
    Changes "-c, --changes" "name the files that change";
    Quiet "-f, --silent, --quiet" "say nothing about failures";
    Verbose "-v, --verbose" "name every file";
    Dereference "--dereference" "change what a symbolic link leads to, as is the default";
    NoDereference "-h, --no-dereference" "change a symbolic link itself";
    From "--from=OWNER[:GROUP]" "change only the files that belong to these";
    NoPreserveRoot "--no-preserve-root" "allow -R on /, as is the default";
    PreserveRoot "--preserve-root" "refuse -R on /";
    Reference "--reference=MODEL" "do as MODEL has it";
    Recursive "-R, --recursive" "change all that directories hold, too";
    FollowOperands "-H" "with -R, follow the symbolic links among the FILEs";
    FollowAll "-L" "with -R, follow all symbolic links";
    FollowNone "-P" "with -R, follow none, as is the default";
}

#[derive(Clone, Copy, Default)]
pub struct Owners {
    pub user: Option<u32>,
    pub group: Option<u32>,
}

/// Changes owners.
pub fn chown(args: Args) -> Result<u8> {
    run(args, false)
}

/// Changes groups.
pub fn chgrp(args: Args) -> Result<u8> {
    run(args, true)
}

fn run(args: Args, only_group: bool) -> Result<u8> {
    let (mut parser, mut walk, mut report) = (Opt::parser(args), Walk::default(), Report::None);
    let (mut model, mut required, mut dereference) = (None, Owners::default(), true);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Changes => report = Report::Changed,
            Opt::Quiet => walk.quiet = true,
            Opt::Verbose => report = Report::All,
            Opt::Dereference | Opt::NoDereference => dereference = option == Opt::Dereference,
            Opt::From => required = Owners::parse(&parser.value())?,
            Opt::NoPreserveRoot | Opt::PreserveRoot => walk.preserve_root = option == Opt::PreserveRoot,
            Opt::Reference => model = Some(parser.value()),
            Opt::Recursive => walk.recursive = true,
            Opt::FollowOperands => walk.follow = Follow::Operands,
            Opt::FollowAll => walk.follow = Follow::Always,
            Opt::FollowNone => walk.follow = Follow::Never,
        }
    }
    if !walk.recursive {
        walk.follow = if dereference { Follow::Always } else { Follow::Never };
    }
    let mut paths = parser.operands();
    gnu_options::expect_operands(&paths, if model.is_some() { 1 } else { 2 }, usize::MAX)?;
    let wanted = match model {
        Some(model) => {
            let metadata = fs::metadata(&model).failed("failed to get attributes of", &model)?;
            Owners { user: (!only_group).then_some(metadata.uid()), group: Some(metadata.gid()) }
        }
        None if only_group => {
            let name = paths.remove(0);
            Owners { user: None, group: parse_group(&name, &name)? }
        }
        None => Owners::parse(&paths.remove(0))?,
    };
    Ok(walk.run(&paths, &|path, metadata| {
        if required.own(metadata) { wanted.take(path, metadata, report) } else { Ok(()) }
    }))
}

fn parse_group(name: &OsStr, spec: &OsStr) -> Result<Option<u32>> {
    let invalid = || Error::new(format!("invalid group: {}", quote::text(spec)));
    (!name.is_empty()).then(|| GROUPS.id(name).ok_or_else(invalid)).transpose()
}

impl Owners {
    fn parse(spec: &OsStr) -> Result<Self> {
        Self::split_at(b':', spec).or_else(|error| {
            // A dot is the older separator, but may be part of a name.
            let owners = Self::split_at(b'.', spec).map_err(|_| error)?;
            command::warn(format_args!("warning: '.' should be ':': {}", quote::text(spec)));
            Ok(owners)
        })
    }

    fn split_at(separator: u8, spec: &OsStr) -> Result<Self> {
        let mut parts = spec.as_bytes().splitn(2, |&byte| byte == separator).map(OsStr::from_bytes);
        let (name, group) = (parts.next().unwrap_or_default(), parts.next());
        // A user's own group is known only by the user's name.
        if group.is_some_and(OsStr::is_empty) && name.to_str().is_some_and(|name| name.parse::<u32>().is_ok())
        {
            return Err(Error::new(format!("invalid spec: {}", quote::text(spec))));
        }
        let invalid = || Error::new(format!("invalid user: {}", quote::text(spec)));
        let user = (!name.is_empty()).then(|| USERS.id(name).ok_or_else(invalid)).transpose()?;
        let own_group = || USERS.account(name).and_then(|account| account.group);
        Ok(Self {
            user,
            group: group
                .map(|group| parse_group(group, spec))
                .transpose()?
                .and_then(|id| id.or_else(own_group)),
        })
    }

    pub fn own(self, metadata: &Metadata) -> bool {
        self.user.is_none_or(|user| user == metadata.uid())
            && self.group.is_none_or(|group| group == metadata.gid())
    }

    /// Makes a file theirs.
    pub fn take(self, path: &Path, metadata: &Metadata, report: Report) -> Result<()> {
        let what = if self.user.is_some() { "ownership" } else { "group" };
        let change = if metadata.is_symlink() { unix::lchown } else { unix::chown };
        change(path, self.user, self.group).failed(&format!("changing {what} of"), path)?;
        if !report.includes(!self.own(metadata)) {
            return Ok(());
        }
        let before =
            Self { user: self.user.map(|_| metadata.uid()), group: self.group.map(|_| metadata.gid()) };
        match (before.label(), self.label(), quote::always(path)) {
            (old, new, name) if old == new => {
                file::announce(format_args!("{what} of {name} retained as {new}"))
            }
            (old, new, name) => file::announce(format_args!("changed {what} of {name} from {old} to {new}")),
        }
    }

    fn label(self) -> String {
        let names = [self.user.map(|id| USERS.label(id)), self.group.map(|id| GROUPS.label(id))];
        names.into_iter().flatten().collect::<Vec<_>>().join(":")
    }
}
