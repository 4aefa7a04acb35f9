//! The command line of `git pull`, most of which is passed on.

use git_repo::{Args, BString, ByteSlice, Error, Repo, Result, config, fatal};
use git_shared::negatable;

use crate::settings;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Merge,
    /// With this flag.
    Rebase(Option<&'static str>),
}

impl Way {
    fn parse(value: &[u8], source: &str) -> Result<Self> {
        match (config::parse_bool(value), value) {
            (Some(false), _) => Ok(Self::Merge),
            (Some(true), _) => Ok(Self::Rebase(None)),
            (_, b"merges" | b"m") => Ok(Self::Rebase(Some("--rebase-merges"))),
            (_, b"interactive" | b"i") => Ok(Self::Rebase(Some("--interactive"))),
            _ => Err(fatal!("invalid value for '{source}': '{}'", value.as_bstr())),
        }
    }
}

#[derive(Default)]
pub struct Options {
    pub way: Option<Way>,
    pub fast_forward: Option<String>,
    pub autostashes: Option<bool>,
    pub recurses: Option<bool>,
    pub is_dry_run: bool,
    pub is_quiet: bool,
    /// The flags for each of the three commands.
    pub fetch: Vec<BString>,
    pub merge: Vec<BString>,
    pub rebase: Vec<BString>,
}

impl Options {
    pub fn parse(args: &mut Args) -> Result<Self> {
        let mut options = Self::default();
        while let Some(flag) = args.next_flag()? {
            let (name, is_on) = negatable(&flag);
            let value = match name.as_str() {
                "-s" | "--strategy" | "-X" | "--strategy-option" | "--cleanup" | "--upload-pack"
                | "--depth" | "--deepen" | "--shallow-since" | "--shallow-exclude" | "--refmap"
                | "--negotiation-tip" => Some(args.value()?),
                "-r"
                | "--rebase"
                | "--log"
                | "-S"
                | "--gpg-sign"
                | "-j"
                | "--jobs"
                | "--recurse-submodules" => args.optional_value(),
                _ => None,
            };
            let glue = if flag.starts_with("--") && value.is_some() { "=" } else { "" };
            let word = BString::from(
                [flag.as_bytes(), glue.as_bytes(), &value.clone().unwrap_or_default()].concat(),
            );
            let [fetch, merge, rebase] = match name.as_str() {
                "-r" | "--rebase" => {
                    let way = Way::parse(&value.unwrap_or_else(|| is_on.to_string().into()), "--rebase");
                    options.way = Some(way.map_err(|error| error.reworded(|why| Error::usage(why)))?);
                    continue;
                }
                "--ff" | "--ff-only" => {
                    options.fast_forward = Some(flag);
                    continue;
                }
                "--autostash" => {
                    options.autostashes = Some(is_on);
                    continue;
                }
                "--recurse-submodules" => {
                    options.recurses =
                        Some(is_on && value.is_none_or(|value| config::parse_bool(&value) != Some(false)));
                    [true, false, false]
                }
                "-q" | "--quiet" | "-v" | "--verbose" => {
                    options.is_quiet = is_on && matches!(name.as_str(), "-q" | "--quiet");
                    [true; 3]
                }
                "--dry-run" => {
                    options.is_dry_run = is_on;
                    [true, false, false]
                }
                "--progress" => [true, true, false],
                "-n" | "--stat" | "-s" | "--strategy" | "-X" | "--strategy-option" | "-S" | "--gpg-sign"
                | "--signoff" => [false, true, true],
                "--summary"
                | "--log"
                | "--squash"
                | "--commit"
                | "-e"
                | "--edit"
                | "--cleanup"
                | "--verify"
                | "--verify-signatures"
                | "--allow-unrelated-histories" => [false, true, false],
                "--all"
                | "-a"
                | "--append"
                | "--upload-pack"
                | "-f"
                | "--force"
                | "-t"
                | "--tags"
                | "-p"
                | "--prune"
                | "-j"
                | "--jobs"
                | "-k"
                | "--keep"
                | "--depth"
                | "--deepen"
                | "--shallow-since"
                | "--shallow-exclude"
                | "--unshallow"
                | "--update-shallow"
                | "--refmap"
                | "--negotiation-tip"
                | "--show-forced-updates"
                | "--set-upstream" => [true, false, false],
                _ => return Err(args.unsupported()),
            };
            for (is_for_it, words) in
                [(fetch, &mut options.fetch), (merge, &mut options.merge), (rebase, &mut options.rebase)]
            {
                words.extend(is_for_it.then(|| word.clone()));
            }
        }
        Ok(options)
    }

    /// Takes from the settings what the command line left open.
    pub fn complete(&mut self, repo: &Repo) -> Result<()> {
        if let (None, Some(value)) = (&self.fast_forward, repo.config.string("pull.ff")) {
            self.fast_forward = Some(String::from(match config::parse_bool(value) {
                Some(false) => "--no-ff",
                None if value == "only" && self.way.is_none() => "--ff-only",
                None if value != "only" => return Err(fatal!("invalid value for 'pull.ff': '{value}'")),
                _ => "--ff",
            }));
        }
        if self.way.is_none() {
            let configured = settings::of_branch(repo, "rebase")?.or(repo.config.string("pull.rebase"));
            self.way = configured.map(|value| Way::parse(value, "pull.rebase")).transpose()?;
        }
        if matches!(self.way, Some(Way::Rebase(_))) && self.autostashes.is_none() {
            self.autostashes = Some(repo.config.flag("rebase.autoStash", false)?);
        }
        let stash =
            self.autostashes.map(|is_on| BString::from(if is_on { "--autostash" } else { "--no-autostash" }));
        self.merge.extend(stash.clone());
        self.rebase.extend(stash);
        Ok(())
    }
}
