//! `git check-attr`.

use git_repo::{ATTRIBUTE_SOURCE, Args, Attribute, BString, Error, Kind, Repo, Result, fatal, process};
use git_shared::paths::{inside, stdin_paths};
use git_shared::{revision, say};

/// The help.
pub const USAGE: &str = "\
Show the attributes of paths

usage: git check-attr [--cached | --source <tree-ish>] [-z] (-a | --all | <attribute>...) (--stdin | [--] <path>...)
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let [mut all, mut reads_input, mut nul] = [false; 3];
    let repo = &Repo::open()?;
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-a" | "--all" => all = true,
            "--stdin" => reads_input = true,
            "-z" => nul = true,
            "--cached" => repo.use_staged_attributes(),
            "--source" => {
                let name = args.value()?;
                let tree = revision::resolve_as(repo, &name, Kind::Tree)?;
                let tree = tree.ok_or_else(|| fatal!("{name}: not a valid tree-ish source"))?;
                process::set_variable(ATTRIBUTE_SOURCE, tree.to_string().as_bytes());
            }
            _ => return Err(args.unsupported()),
        }
    }
    let (names, paths): (&[BString], _) = match args.split_operands() {
        ([_, ..], Some(_)) if all => return Err(Error::usage("Attributes and --all both specified")),
        _ if all => (&[], args.operands()),
        ([], _) => return Err(Error::usage("No attribute specified")),
        (names, Some(paths)) => (names, paths),
        (names, None) => names.split_at(if reads_input { names.len() } else { 1 }),
    };
    if reads_input != paths.is_empty() {
        return Err(Error::usage(if reads_input {
            "Can't specify files with --stdin"
        } else {
            "No file specified"
        }));
    }
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"-._".contains(byte);
    if let Some(name) =
        names.iter().find(|name| name.is_empty() || name[0] == b'-' || !name.iter().all(is_part))
    {
        return Err(Error::failure(format_args!("{name}: not a valid attribute name")).with_status(255));
    }
    // A file of attributes that the work tree lacks is taken from the index.
    repo.index()?;
    let input = reads_input.then(|| stdin_paths(nul)).into_iter().flatten();
    for given in paths.iter().cloned().map(Ok).chain(input) {
        let given = given?;
        let mut path = inside(repo, &given)?;
        path.extend(given.last().filter(|&&last| last == b'/'));

        let named = names.iter().map(|name| (name.to_string(), repo.attribute(&path, &name.to_string())));
        for (name, state) in if all { repo.all_attributes(&path) } else { named.collect() } {
            let value = match state {
                Attribute::Set => "set".into(),
                Attribute::Unset => "unset".into(),
                Attribute::Unspecified => "unspecified".into(),
                Attribute::Value(value) => value,
            };
            if nul {
                say!(given, "\0", name, "\0", value, "\0")
            } else {
                say!(repo.quote(&given), ": ", name, ": ", value, "\n")
            }?;
        }
    }
    Ok(0)
}
