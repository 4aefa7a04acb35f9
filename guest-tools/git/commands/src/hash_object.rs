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
    let (mut kind, mut as_path) = (Kind::Blob, None);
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
            "-t" => {
                let name = args.value()?;
                kind = Kind::from_bytes(&name).map_err(|_| fatal!("invalid object type \"{name}\""))?;
            }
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
    let converts = kind == Kind::Blob && !raw && !is_literal;
    let hash = |mut data: Vec<u8>, name: Option<&BString>| {
        if !is_literal && !git_repo::is_well_formed(kind, &data) {
            return Err(fatal!("refusing to create malformed object"));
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
