//! The command line of `git config`, in both its forms.

use git_repo::config::Scope;
use git_repo::{Args, BString, Error, Result, fatal};

use super::values::Type;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Get,
    GetUrlMatch,
    GetColour,
    GetColourBool,
    List,
    Set,
    Add,
    Unset,
    RenameSection,
    RemoveSection,
    Edit,
}

#[derive(PartialEq)]
pub enum Place {
    Scope(Scope),
    File(BString),
    Blob(BString),
}

#[derive(Default)]
pub struct Options {
    pub action: Option<Action>,
    pub place: Option<Place>,
    pub kind: Option<Type>,
    pub all: bool,
    pub regexp: bool,
    pub fixed_value: bool,
    pub pattern: Option<BString>,
    pub default: Option<BString>,
    pub url: Option<BString>,
    pub comment: Option<BString>,
    /// By default, includes are followed only if no file is named.
    pub includes: Option<bool>,
    pub nul: bool,
    pub name_only: bool,
    pub show_names: bool,
    pub show_origin: bool,
    pub show_scope: bool,
    /// The flag that chose the action.
    action_flag: Option<String>,
}

const SUBCOMMANDS: [(&str, Action); 7] = [
    ("get", Action::Get),
    ("list", Action::List),
    ("set", Action::Set),
    ("unset", Action::Unset),
    ("rename-section", Action::RenameSection),
    ("remove-section", Action::RemoveSection),
    ("edit", Action::Edit),
];

impl Options {
    /// Also returns the action, and its operands.
    pub fn parse(args: Args) -> Result<(Self, Action, Vec<BString>)> {
        let mut words = args.into_words();
        let named = SUBCOMMANDS.iter().find(|(name, _)| words.first().is_some_and(|word| word == name));
        let mut args = Args::new("config", words.split_off(usize::from(named.is_some())));
        let mut options = Self { action: named.map(|named| named.1), ..Self::default() };
        while let Some(flag) = args.next_leading_flag()? {
            if named.is_some() || !options.take_action(&flag)? {
                options.take(&flag, &mut args)?;
            }
        }
        let mut operands = args.operands().to_vec();
        let action = match (options.action, operands.len()) {
            (Some(Action::Get), _) if options.url.is_some() => Action::GetUrlMatch,
            (Some(action), _) => action,
            (None, 0) => return Err(Error::usage("no action specified")),
            (None, 1) => Action::Get,
            (None, _) => Action::Set,
        };
        operands.extend(options.url.take());
        let takes_pattern = matches!(action, Action::Get | Action::Set | Action::Unset) && named.is_none();
        let (least, may_add) = match action {
            Action::List | Action::Edit => (0, false),
            Action::RemoveSection | Action::Get | Action::Unset => (1, takes_pattern),
            Action::GetColour | Action::GetColourBool => (1, true),
            Action::Add | Action::RenameSection | Action::GetUrlMatch | Action::Set => (2, takes_pattern),
        };
        if !(least..=least + usize::from(may_add)).contains(&operands.len()) {
            let range = if may_add { format!("from {least} to {}", least + 1) } else { least.to_string() };
            return Err(Error::usage(format_args!("wrong number of arguments, should be {range}")));
        }
        if takes_pattern && operands.len() > least {
            options.pattern = operands.pop();
        }
        options.check(action, named.is_some()).map(|()| (options, action, operands))
    }

    fn check(&self, action: Action, is_subcommand: bool) -> Result<()> {
        let lists = action == Action::List || action == Action::Get && (self.regexp || is_subcommand);
        let problem = match action {
            Action::GetColour | Action::GetColourBool if self.kind.is_some() => {
                "--get-color and variable type are incoherent"
            }
            _ if self.name_only && !lists => "--name-only is only applicable to --list or --get-regexp",
            _ if self.show_origin && !matches!(action, Action::Get | Action::List) => {
                "--show-origin is only applicable to --get, --get-all, --get-regexp, and --list"
            }
            _ if self.default.is_some() && (action != Action::Get || self.all) => {
                "--default is only applicable to --get"
            }
            _ if self.comment.is_some() && !matches!(action, Action::Set | Action::Add) => {
                "--comment is only applicable to add/set/replace operations"
            }
            Action::Add if self.pattern.is_some() => "--append cannot be used with --value=<pattern>",
            _ if self.fixed_value && self.pattern.is_none() => {
                "--fixed-value only applies with 'value-pattern'"
            }
            _ => return Ok(()),
        };
        Err(if is_subcommand { Error::fatal(problem) } else { Error::usage(problem) })
    }

    /// Acts on `flag` if it chooses the action in the older form, and returns whether it does.
    fn take_action(&mut self, flag: &str) -> Result<bool> {
        self.action = Some(match flag {
            "--get" | "--get-all" | "--get-regexp" => Action::Get,
            "--get-urlmatch" => Action::GetUrlMatch,
            "--get-color" => Action::GetColour,
            "--get-colorbool" => Action::GetColourBool,
            "-l" | "--list" => Action::List,
            "--add" => Action::Add,
            "--replace-all" => Action::Set,
            "--unset" | "--unset-all" => Action::Unset,
            "--rename-section" => Action::RenameSection,
            "--remove-section" => Action::RemoveSection,
            "-e" | "--edit" => Action::Edit,
            _ => return Ok(false),
        });
        if let Some(other) = self.action_flag.replace(flag.into()).filter(|other| other != flag) {
            return Err(Error::usage(format_args!("options '{flag}' and '{other}' cannot be used together")));
        }
        self.regexp = flag == "--get-regexp";
        self.show_names |= self.regexp;
        self.all = self.regexp || flag.ends_with("-all");
        Ok(true)
    }

    fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        match flag {
            "--all" => self.all = true,
            "--append" if self.action == Some(Action::Set) => self.action = Some(Action::Add),
            "--system" => self.choose(Place::Scope(Scope::System))?,
            "--global" => self.choose(Place::Scope(Scope::Global))?,
            "--local" => self.choose(Place::Scope(Scope::Local))?,
            "--worktree" => self.choose(Place::Scope(Scope::Worktree))?,
            "-f" | "--file" => self.choose(Place::File(args.value()?))?,
            "--blob" => self.choose(Place::Blob(args.value()?))?,
            "--no-type" => self.kind = None,
            "--regexp" => self.regexp = true,
            "--fixed-value" => self.fixed_value = true,
            "--value" => self.pattern = Some(args.value()?),
            "--default" => self.default = Some(args.value()?),
            "--url" => self.url = Some(args.value()?),
            "--comment" => self.comment = Some(args.value()?),
            "--includes" | "--no-includes" => self.includes = Some(flag == "--includes"),
            "-z" | "--null" => self.nul = true,
            "--name-only" => self.name_only = true,
            "--show-names" => self.show_names = true,
            "--show-origin" => self.show_origin = true,
            "--show-scope" => self.show_scope = true,
            _ => {
                let kind = if flag == "-t" || flag == "--type" {
                    let name = args.value()?;
                    Type::parse(&name).ok_or_else(|| fatal!("unrecognized --type argument, {name}"))?
                } else {
                    Type::parse(&flag.as_bytes()[2..])
                        .filter(|kind| *kind != Type::Colour)
                        .ok_or_else(|| args.unsupported())?
                };
                if self.kind.replace(kind).is_some_and(|other| other != kind) {
                    return Err(Error::usage("only one type at a time"));
                }
            }
        }
        Ok(())
    }

    fn choose(&mut self, place: Place) -> Result<()> {
        match self.place.replace(place) {
            Some(other) if self.place.as_ref() != Some(&other) => {
                Err(Error::usage("only one config file at a time"))
            }
            _ => Ok(()),
        }
    }
}
