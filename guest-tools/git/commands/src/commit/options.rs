//! The command line of `commit`.

use git_repo::{Args, BString, Result};

use crate::shared::message::Given;
use crate::shared::paths::PathList;
use crate::status;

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
    /// `fixup` or `squash`, and the commit that this one is later to be folded into.
    pub fold: Option<(&'static str, BString)>,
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
    pub no_status: bool,
    pub quiet: bool,
    pub dry_run: bool,
    pub status: status::Options,
}

impl Options {
    pub fn parse(args: &mut Args) -> Result<Self> {
        let mut options = Self::default();
        while let Some(flag) = args.next_flag()? {
            options.take(&flag, args)?;
        }
        options.dry_run |= options.status.format.is_some();
        Ok(options)
    }

    fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        match flag {
            "-a" | "--all" => self.all = true,
            "-i" | "--include" => self.include = true,
            "-o" | "--only" => self.only = true,
            "--amend" => self.amend = true,
            "--allow-empty" => self.allow_empty = true,
            "-C" | "--reuse-message" => self.reuse = Some(args.value()?),
            "-c" | "--reedit-message" => {
                (self.reuse, self.edit) = (Some(args.value()?), self.edit.or(Some(true)))
            }
            "--fixup" => self.fold = Some(("fixup", args.value()?)),
            "--squash" => self.fold = Some(("squash", args.value()?)),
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
            "--status" | "--no-status" => self.no_status = flag == "--no-status",
            "-q" | "--quiet" => self.quiet = true,
            "--dry-run" => self.dry_run = true,
            _ if self.given.take(flag, args)? || self.status.take(flag, args)? => {}
            _ => self.list.take(flag, args)?,
        }
        Ok(())
    }
}
