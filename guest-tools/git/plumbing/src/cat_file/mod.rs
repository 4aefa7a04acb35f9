//! `git cat-file`.

mod batch;
mod links;

use command::Output;
use git_diff::{Differ, Version};
use git_history::revision::{explain_path, from_top, split_path};
use git_history::{Mailmap, resolve, resolve_as};
use git_repo::{Args, BString, ByteSlice, Error, Kind, Mode, ObjectId, Repo, Result, fatal};
use git_shared::{negatable, say};

use self::batch::Batch;

/// The help.
pub const USAGE: &str = "Show the content, type or size of objects

usage: git cat-file (-p | -t | -s | -e | <type>) <object>
   or: git cat-file (--textconv | --filters) (<revision>:<path> | --path=<path> <object>)
   or: git cat-file (--batch | --batch-check | --batch-command)[=<format>] [<options>]

    --batch-all-objects, --unordered, --buffer, --textconv, --filters, --follow-symlinks, -z, -Z
    --[no-]mailmap, --allow-unknown-type

Also: --use-mailmap";

fn misuse(problem: impl std::fmt::Display) -> Error {
    Error::plain(format!("fatal: {problem}\n\n{}", USAGE.split("\n\n").nth(1).unwrap_or(USAGE)), 129)
}

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut repo, mut batch, mut question, mut path) =
        (Repo::open()?, Batch::default(), None::<String>, None);
    let (mut for_batch, mut allows_unknown) = (None, false);
    while let Some(given) = args.next_flag()? {
        let (flag, is_on) = negatable(&given);
        if matches!(given.as_str(), "--buffer" | "--batch-all-objects" | "--follow-symlinks" | "-z" | "-Z") {
            for_batch = Some(given.clone());
        }
        match flag.as_str() {
            "--buffer" => batch.is_buffered = is_on,
            "--unordered" => {}
            "--mailmap" | "--use-mailmap" => {
                batch.mailmap = is_on.then(|| Mailmap::load(&repo)).transpose()?
            }
            "--follow-symlinks" => batch.follows_links = is_on,
            "--allow-unknown-type" => allows_unknown = is_on,
            _ if !is_on => return Err(args.unsupported()),
            "-p" | "-t" | "-s" | "-e" | "--textconv" | "--filters" | "--batch-all-objects" => {
                if let Some(other) = question.replace(flag.clone()).filter(|other| *other != flag) {
                    return Err(Error::usage(format_args!(
                        "options '{flag}' and '{other}' cannot be used together"
                    )));
                }
            }
            "--batch" | "--batch-check" | "--batch-command" if batch.mode.is_empty() => {
                (batch.format, batch.mode) = (args.optional_value(), flag);
            }
            "--batch" | "--batch-check" | "--batch-command" => {
                return Err(Error::usage("only one batch option may be specified"));
            }
            "-z" | "-Z" => (batch.reads_nul, batch.writes_nul) = (true, flag == "-Z"),
            "--path" => path = Some(args.value()?),
            _ => return Err(args.unsupported()),
        }
    }
    let converts = matches!(question.as_deref(), Some("--textconv" | "--filters"));
    match (question.as_deref(), args.operands(), for_batch) {
        _ if path.is_some() && !converts => {
            Err(misuse("'--path=<path|tree-ish>' needs '--filters' or '--textconv'"))
        }
        (_, _, Some(flag)) if batch.mode.is_empty() => {
            Err(misuse(format_args!("'{flag}' requires a batch mode")))
        }
        (Some(flag @ ("-p" | "-t" | "-s" | "-e")), ..) if !batch.mode.is_empty() => {
            Err(misuse(format_args!("'{flag}' is incompatible with batch mode")))
        }
        (_, [_, ..], _) if !batch.mode.is_empty() => Err(misuse("batch modes take no arguments")),
        (Some("--batch-all-objects"), ..) => {
            repo.objects.substitutes = Default::default();
            batch.list_all(&repo).map(|()| 0)
        }
        (conversion, ..) if !batch.mode.is_empty() => batch.serve(&repo, conversion).map(|()| 0),
        (Some(flag), [], _) => {
            Err(misuse(format_args!("<{}> required with '{flag}'", if converts { "rev" } else { "object" })))
        }
        (Some(flag), [name], _) if converts => convert_named(&repo, flag, name, path).map(|()| 0),
        (Some(flag @ ("-t" | "-s")), [name], _) if allows_unknown => {
            match repo.objects.literal_header(find(&repo, name)?) {
                Some((kind, size)) => {
                    say!(if flag == "-t" { kind } else { size.to_string().into() }, "\n").map(|()| 0)
                }
                None => answer(&repo, &batch, flag.as_bytes(), name),
            }
        }
        (Some(_), [_], _) if allows_unknown => {
            Err(fatal!("git cat-file --allow-unknown-type: use with -s or -t"))
        }
        (Some(flag), [name], _) => answer(&repo, &batch, flag.as_bytes(), name),
        (Some(_), ..) => Err(misuse("too many arguments")),
        (None, [kind, name], _) => answer(&repo, &batch, kind, name),
        (None, [], _) => Err(git_shared::misuse(USAGE)),
        (None, names, _) => Err(misuse(format_args!(
            "only two arguments allowed in <type> <object> mode, not {}",
            names.len()
        ))),
    }
}

fn invalid(name: &BString) -> Error {
    fatal!("Not a valid object name {name}")
}

fn find(repo: &Repo, name: &BString) -> Result<ObjectId> {
    resolve(repo, name)?.map_or_else(|| Err(explain_path(repo, name)?.unwrap_or_else(|| invalid(name))), Ok)
}

fn answer(repo: &Repo, batch: &Batch, question: &[u8], name: &BString) -> Result<u8> {
    let id = find(repo, name)?;
    let header = match batch.header(repo, id) {
        Err(_) if question == b"-e" && repo.objects.contains(id)? => return Ok(0),
        Err(_) if repo.objects.literal_header(id).is_some() => return Err(fatal!("invalid object type")),
        header => header?,
    };
    match (question, header) {
        (b"-e", header) => return Ok(header.is_none().into()),
        (b"-t" | b"-s", None) => return Err(fatal!("git cat-file: could not get object info")),
        (b"-p", None) => return Err(invalid(name)),
        (b"-t", Some((kind, _))) => say!(kind.as_bytes(), "\n")?,
        (b"-s", Some((_, size))) => say!(size.to_string(), "\n")?,
        (b"-p", Some((Kind::Tree, _))) => {
            for entry in repo.objects.tree(id)? {
                say!(
                    entry.mode,
                    " ",
                    entry.mode.kind().as_bytes(),
                    " ",
                    entry.id,
                    "\t",
                    repo.quote(&entry.path),
                    "\n"
                )?;
            }
        }
        (b"-p", _) => Output::stdout().put(&batch.content(repo, id)?)?,
        (kind, header) => {
            let kind =
                Kind::from_bytes(kind).map_err(|_| fatal!("invalid object type \"{}\"", kind.as_bstr()))?;
            let id = header.map_or(Ok(None), |_| repo.objects.peel(id, kind))?;
            Output::stdout()
                .put(&batch.content(repo, id.ok_or_else(|| fatal!("git cat-file {name}: bad file"))?)?)?;
        }
    }
    Ok(0)
}

fn convert_named(repo: &Repo, flag: &str, name: &BString, path: Option<BString>) -> Result<()> {
    let (id, mut mode) = (find(repo, name)?, Mode::FILE);
    let path = match (path, split_path(name)) {
        (Some(path), _) => path,
        (None, None) => return Err(fatal!("<object>:<path> required, only <object> '{name}' given")),
        (None, Some((b"", [b'0'..=b'3', b':', path @ ..] | path))) => {
            let path = from_top(repo, path)?;
            mode = repo.index()?.stages(&path).first().map_or(mode, |entry| entry.mode);
            path
        }
        (None, Some((revision, path))) => {
            let (tree, path) = (
                resolve_as(repo, revision, Kind::Tree)?.ok_or_else(|| invalid(name))?,
                from_top(repo, path)?,
            );
            mode = repo.objects.tree_entry(tree, &path)?.map_or(mode, |entry| entry.mode);
            path
        }
    };
    Ok(Output::stdout().put(&convert(repo, flag, &Version::stored(&path, (mode, id)))?)?)
}

/// The contents of `file`, as `--textconv` or `--filters` makes them.
fn convert(repo: &Repo, flag: &str, file: &Version) -> Result<Vec<u8>> {
    if flag == "--filters" && file.mode.is_file() {
        return repo.to_file(&file.path, file.id);
    }
    Differ::new(Some(repo), &repo.config, Default::default())?
        .read_as_text(file)
        .map(std::rc::Rc::unwrap_or_clone)
}
