//! `git merge-file`.

use command::Output;
use git_diff::text::{self, Algorithm, Favour, MergeRules, Style};
use git_repo::{Args, BString, Config, Error, Kind, Mode, Repo, Result, fatal};
use git_shared::{misuse, revision, say};

/// The help.
pub const USAGE: &str = "\
Merge two versions of a file into the first

usage: git merge-file [<options>] [-L <name> [-L <name> [-L <name>]]] <ours> <base> <theirs>

    -p, --stdout, --object-id, --diff3, --zdiff3, --ours, --theirs, --union
    --marker-size=<n>, --diff-algorithm=<name>, -q

Also: --quiet
";

/// Lower statuses count the conflicts.
const FAILED: u8 = 255;
const MOST_CONFLICTS: usize = 127;

/// Runs the command.
pub fn run(mut args: Args) -> Result<u8> {
    let repo = Repo::find()?;
    let config = match &repo {
        Some(repo) => &repo.config,
        None => &Config::load(None)?,
    };
    let style = git_merge::Options::new(config)?.rules.style;
    let mut rules = MergeRules { style, joins_across_punctuation: true, ..MergeRules::default() };
    let (mut labels, mut prints, mut takes_objects, mut quiet) = (Vec::new(), false, false, false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-p" | "--stdout" => prints = true,
            "--object-id" => takes_objects = true,
            "--diff3" => rules.style = Style::WithBase,
            "--zdiff3" => rules.style = Style::TrimmedWithBase,
            "--no-diff3" | "--no-zdiff3" => rules.style = Style::Sides,
            "--ours" => rules.favour = Some(Favour::Ours),
            "--theirs" => rules.favour = Some(Favour::Theirs),
            "--union" => rules.favour = Some(Favour::Union),
            "--marker-size" => {
                rules.marker_length = Some(args.number()?).filter(|&size| size > 0).unwrap_or(7)
            }
            "--diff-algorithm" => {
                let algorithm = Algorithm::parse(&args.value()?);
                rules.comparison.algorithm =
                    algorithm.ok_or_else(|| Error::usage("unknown diff algorithm"))?;
            }
            "-q" | "--quiet" => quiet = true,
            "-L" if labels.len() == 3 => return Err(Error::usage("too many labels on the command line")),
            "-L" => labels.push(args.value()?),
            _ => return Err(args.unsupported()),
        }
    }
    let names @ [ours, ..] = <&[BString; 3]>::try_from(args.operands()).map_err(|_| misuse(USAGE))?;
    let store = repo.as_ref().filter(|_| takes_objects);
    if takes_objects && store.is_none() {
        return Err(fatal!("not a git repository"));
    }
    let fail =
        |text: String| if quiet { Error::silent(FAILED) } else { Error::failure(text).with_status(FAILED) };
    let file = |name: &BString| {
        repo.as_ref().map_or_else(|| command::path(name).into(), |repo| repo.user_file(name))
    };
    let read = |name: &BString| {
        let data = match store {
            Some(repo) => repo.objects.blob(
                revision::resolve(repo, name)?
                    .ok_or_else(|| fail(format!("object '{name}' does not exist")))?,
            )?,
            None => std::fs::read(file(name))
                .map_err(|error| fail(format!("Could not stat {name}: {}", command::error_text(&error))))?,
        };
        if text::looks_binary(&data) {
            Err(fail(format!("Cannot merge binary files: {name}")))
        } else {
            Ok(data)
        }
    };
    let texts = [read(&names[0])?, read(&names[1])?, read(&names[2])?];
    let order = [1, 0, 2];
    let labels = order.map(|at| labels.get(at).unwrap_or(&names[at]).as_slice());
    let merged = text::merge(order.map(|at| texts[at].as_slice()), labels, rules);
    match store {
        _ if prints => Output::stdout().put(&merged.text)?,
        Some(repo) => say!(repo.objects.write(Kind::Blob, &merged.text)?, "\n")?,
        None => {
            // A failed write must leave our version whole.
            let written = file(ours).canonicalize().and_then(|path| {
                let permissions = path.metadata()?.permissions();
                git_repo::replace::replace(&path, Mode::FILE, &merged.text)?;
                std::fs::set_permissions(&path, permissions)
            });
            written.map_err(|error| {
                fail(format!("Could not write to {ours}: {}", command::error_text(&error)))
            })?;
        }
    }
    Ok(merged.conflicts.min(MOST_CONFLICTS) as u8)
}
