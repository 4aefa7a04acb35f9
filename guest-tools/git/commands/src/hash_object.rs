//! `git hash-object`.

use git_repo::{Args, BString, Context, Error, Kind, Repo, Result, fatal};

use crate::shared::paths::{read_stdin, stdin_paths};
use crate::shared::say;

pub const USAGE: &str = "\
Print the name of an object, and perhaps store it

usage: git hash-object [-w] [-t <type>] [--literally] [--path=<path> | --no-filters] [--stdin | --stdin-paths] [<file>...]
";

pub fn run(mut args: Args) -> Result<u8> {
    let [mut write, mut from_stdin, mut paths_from_stdin, mut raw, mut is_literal] = [false; 5];
    let (mut kind, mut as_path) = (BString::from("blob"), None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-w" => write = true,
            "--stdin" if from_stdin => {
                return Err(Error::usage("Multiple --stdin arguments are not supported"));
            }
            "--stdin" => from_stdin = true,
            "--literally" => is_literal = true,
            "--stdin-paths" => paths_from_stdin = true,
            "--no-filters" => raw = true,
            "--path" => as_path = Some(args.value()?),
            "-t" => kind = args.value()?,
            _ => return Err(args.unsupported()),
        }
    }
    if paths_from_stdin && (from_stdin || as_path.is_some() || !args.operands().is_empty()) {
        return Err(Error::usage("Can't use --stdin-paths with --stdin, --path or files"));
    }
    if raw && as_path.is_some() {
        return Err(Error::usage("Can't use --path with --no-filters"));
    }
    let repo = if write { Some(Repo::open()?) } else { Repo::find()? };
    let (type_name, known) = (kind.clone(), Kind::from_bytes(&kind).ok());
    if known.is_none() && !is_literal {
        return Err(fatal!("invalid object type \"{kind}\""));
    }
    let converts = known == Some(Kind::Blob) && !raw && !is_literal;
    let hash = |mut data: Vec<u8>, name: Option<&BString>| {
        let kind = match (known, &repo) {
            (Some(kind), _) => kind,
            (None, Some(repo)) if write => {
                return say!(repo.objects.write_literally(&type_name, &data)?, "\n");
            }
            (None, _) => return say!(git_repo::hash_literally(&type_name, &data)?, "\n"),
        };
        if !is_literal && kind != Kind::Blob {
            let object = git_repo::Object { kind, data: data.clone().into() };
            let findings = git_pack::Checks::for_new_object().examine(git_repo::NULL_ID, &object);
            findings
                .iter()
                .for_each(|it| git_repo::report::error(format_args!("object fails fsck: {}", it.message)));
            if !findings.is_empty() {
                return Err(fatal!("refusing to create malformed object"));
            }
        }
        let Some(repo) = &repo else { return say!(git_repo::hash(kind, &data)?, "\n") };
        if let Some(path) =
            as_path.as_ref().or(name).filter(|_| converts).and_then(|name| repo.tracked_path(name))
        {
            data = repo.to_blob(&path, data, None, write)?;
        }
        say!(if write { repo.objects.write(kind, &data) } else { git_repo::hash(kind, &data) }?, "\n")
    };
    if from_stdin {
        hash(read_stdin()?, None)?;
    }
    for name in args
        .operands()
        .iter()
        .cloned()
        .map(Ok)
        .chain(paths_from_stdin.then(|| stdin_paths(false)).into_iter().flatten())
    {
        let name = name?;
        let path =
            repo.as_ref().map_or_else(|| command::path(&name).to_owned(), |repo| repo.user_file(&name));
        hash(std::fs::read(path).context(|| format!("could not open '{name}' for reading"))?, Some(&name))?;
    }
    Ok(0)
}
