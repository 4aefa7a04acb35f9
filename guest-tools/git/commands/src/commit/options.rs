//! The command line of `commit`.

use git_repo::{Args, BString, ByteSlice, Config, Result, config, fatal};

use crate::shared::message::Given;
use crate::shared::paths::PathList;
use crate::status;

/// What `--fixup` mends.
#[derive(Clone, Copy, PartialEq)]
pub enum Fixup {
    Contents,
    Message,
    Both,
}

impl Fixup {
    fn parse(value: &BString) -> Result<(Self, BString)> {
        let prefixed = value.split_once_str(":").filter(|(kind, _)| kind.iter().all(u8::is_ascii_alphabetic));
        match prefixed {
            None | Some((b"", _)) => Ok((Self::Contents, value.clone())),
            Some((b"amend", name)) => Ok((Self::Both, name.into())),
            Some((b"reword", name)) => Ok((Self::Message, name.into())),
            Some(_) => Err(fatal!("unknown option: --fixup={value}")),
        }
    }
}

#[derive(Default)]
pub struct Options {
    pub all: bool,
    pub include: bool,
    pub only: bool,
    pub list: PathList,
    pub amend: bool,
    pub allow_empty: bool,
    pub given: Given,
    /// The commit whose message and author to take.
    pub reuse: Option<BString>,
    /// What this one is later to mend of another commit, and which.
    pub fixup: Option<(Fixup, BString)>,
    /// The commit that this one is later to be folded into, with its message.
    pub squash: Option<BString>,
    pub template: Option<BString>,
    pub edit: Option<bool>,
    pub cleanup: Option<BString>,
    pub allow_empty_message: bool,
    pub sign_off: bool,
    pub trailers: Vec<BString>,
    pub author: Option<BString>,
    pub date: Option<BString>,
    pub reset_author: bool,
    pub no_verify: bool,
    pub no_post_rewrite: bool,
    pub no_sign: bool,
    pub shows_status: bool,
    has_verbosity: bool,
    pub quiet: bool,
    pub dry_run: bool,
    pub status: status::Options,
}

impl Options {
    pub fn parse(args: &mut Args, config: &Config) -> Result<Self> {
        let mut options = Self { shows_status: config.flag("commit.status", true)?, ..Self::default() };
        while let Some(flag) = args.next_flag()? {
            options.take(&flag, args)?;
        }
        if let Some(level) = config.all("commit.verbose").next_back().filter(|_| !options.has_verbosity) {
            let number = config::parse_integer(level.text());
            options.status.verbosity =
                number.map_or_else(|| level.boolean().map(u8::from), |n| Ok(n.clamp(0, 2) as u8))?;
        }
        options.dry_run |= options.status.format.is_some();
        Ok(options)
    }

    fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        self.has_verbosity |= matches!(flag, "-v" | "--verbose" | "--no-verbose");
        match flag {
            "--no-verbose" => self.status.verbosity = 0,
            "-a" | "--all" => self.all = true,
            "-i" | "--include" => self.include = true,
            "-o" | "--only" => self.only = true,
            "--amend" => self.amend = true,
            "--allow-empty" => self.allow_empty = true,
            "-C" | "--reuse-message" => self.reuse = Some(args.value()?),
            "-c" | "--reedit-message" => {
                (self.reuse, self.edit) = (Some(args.value()?), self.edit.or(Some(true)))
            }
            "--fixup" => self.fixup = Some(Fixup::parse(&args.value()?)?),
            "--squash" => self.squash = Some(args.value()?),
            "-t" | "--template" => self.template = Some(args.value()?),
            "--no-template" => self.template = Some(BString::default()),
            "-e" | "--edit" | "--no-edit" => self.edit = Some(flag != "--no-edit"),
            "--cleanup" => self.cleanup = Some(args.value()?),
            "--allow-empty-message" => self.allow_empty_message = true,
            "-s" | "--signoff" | "--no-signoff" => self.sign_off = flag != "--no-signoff",
            "--trailer" => self.trailers.push(args.value()?),
            "--author" => self.author = Some(args.value()?),
            "--date" => self.date = Some(args.value()?),
            "--reset-author" => self.reset_author = true,
            "-n" | "--no-verify" | "--verify" => self.no_verify = flag != "--verify",
            "--no-post-rewrite" => self.no_post_rewrite = true,
            "--no-gpg-sign" => self.no_sign = true,
            "--status" | "--no-status" => self.shows_status = flag == "--status",
            "-q" | "--quiet" => self.quiet = true,
            "--dry-run" => self.dry_run = true,
            _ if self.given.take(flag, args)? || self.status.take(flag, args)? => {}
            _ => self.list.take(flag, args)?,
        }
        Ok(())
    }
}
