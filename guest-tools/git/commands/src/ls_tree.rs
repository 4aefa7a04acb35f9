//! `git ls-tree`.

use command::Output;
use git_history::resolve;
use git_repo::{Args, BString, ByteSlice, Kind, Mode, Repo, Result, TreeEntry, fatal, paths};

use crate::shared::listing::expand;
use crate::shared::misuse;

pub const USAGE: &str = "List the contents of a tree

usage: git ls-tree [<options>] <tree> [<path>...]

    -r, -d, -t, -l, -z, --name-only, --object-only, --format=<format>, --abbrev[=<n>]
    --full-name, --full-tree

Also: --long, --name-status";

#[derive(Default)]
struct Options {
    recurses: bool,
    only_trees: bool,
    shows_entered: bool,
    nul: bool,
    full_name: bool,
    full_tree: bool,
    format: BString,
    abbreviation: usize,
}

pub fn run(mut args: Args) -> Result<u8> {
    let repo = Repo::open()?;
    let mut options = Options {
        format: "%(objectmode) %(objecttype) %(objectname)\t%(path)".into(),
        abbreviation: 40,
        ..Options::default()
    };
    let mut chosen: Option<String> = None;
    while let Some(flag) = args.next_flag()? {
        if let "-l" | "--long" | "--name-only" | "--name-status" | "--object-only" | "--format" =
            flag.as_str()
            && let Some(other) = chosen.replace(flag.clone()).filter(|other| *other != flag)
        {
            return Err(crate::shared::incompatible(&flag, &other).with_status(129));
        }
        match flag.as_str() {
            "-r" => options.recurses = true,
            "-d" => options.only_trees = true,
            "-t" => options.shows_entered = true,
            "-z" => options.nul = true,
            "-l" | "--long" => {
                options.format =
                    "%(objectmode) %(objecttype) %(objectname) %(objectsize:padded)\t%(path)".into()
            }
            "--name-only" | "--name-status" => options.format = "%(path)".into(),
            "--object-only" => options.format = "%(objectname)".into(),
            "--format" => options.format = args.value()?,
            "--abbrev" => {
                options.abbreviation = args.optional_number()?.unwrap_or(repo.abbreviation()?).clamp(4, 40)
            }
            "--full-name" | "--no-full-name" => options.full_name = flag == "--full-name",
            "--full-tree" => (options.full_name, options.full_tree) = (true, true),
            _ => return Err(args.unsupported()),
        }
    }
    let Some((name, operands)) = args.operands().split_first() else {
        return Err(misuse(USAGE));
    };
    let id = resolve(&repo, name)?.ok_or_else(|| fatal!("Not a valid object name {name}"))?;
    let id = repo.objects.peel(id, Kind::Tree).ok().flatten().ok_or_else(|| fatal!("not a tree object"))?;
    let current = [BString::from(".")];
    let wanted = if operands.is_empty() { &current } else { operands }
        .iter()
        .map(|operand| wanted_path(&repo, operand, &options));
    let wanted = wanted.collect::<Result<Vec<_>>>()?;

    let mut pending = Vec::from_iter(repo.objects.tree(id)?.into_iter().rev());
    while let Some(entry) = pending.pop() {
        let (is_tree, as_folder) = (entry.mode == Mode::TREE, paths::join(&entry.path, b""));
        let is_on_the_way = is_tree && wanted.iter().any(|path| path.starts_with(&as_folder));
        let is_wanted = wanted.iter().any(|path| {
            as_folder.starts_with(&paths::join(path, b""))
                && (*path != as_folder || entry.mode.kind() != Kind::Blob)
        });
        let enters = is_on_the_way || is_tree && is_wanted && options.recurses;
        let is_shown = match entry.mode.kind() {
            _ if enters => options.shows_entered || options.only_trees && options.recurses,
            Kind::Blob => is_wanted && !options.only_trees,
            _ => is_wanted,
        };
        if is_shown {
            Output::stdout()
                .put_record(&line(&repo, &entry, &options)?, if options.nul { 0 } else { b'\n' })?;
        }
        if enters && paths::parents(&entry.path).count() >= repo.objects.max_depth {
            return Err(git_repo::Error::failure("exceeded maximum allowed tree depth"));
        } else if enters {
            let children = repo.objects.tree(entry.id)?.into_iter().rev();
            pending.extend(
                children.map(|child| TreeEntry { path: paths::join(&entry.path, &child.path), ..child }),
            );
        }
    }
    Ok(0)
}

/// A path from the top. It ends with a slash if it stands for the contents of a folder.
fn wanted_path(repo: &Repo, operand: &BString, options: &Options) -> Result<BString> {
    let path = if options.full_tree { paths::normalize(operand) } else { repo.tracked_path(operand) };
    let path = path.ok_or_else(|| fatal!("{operand}: '{operand}' is outside repository"))?;
    Ok(if matches!(paths::split(operand).1, b"" | b"." | b"..") { paths::join(&path, b"") } else { path })
}

fn line(repo: &Repo, entry: &TreeEntry, options: &Options) -> Result<Vec<u8>> {
    let size = || match entry.mode.kind() {
        Kind::Blob => repo.objects.read(entry.id).map(|object| object.data.len().to_string()),
        _ => Ok("-".into()),
    };
    let mut text = Vec::new();
    expand(&mut text, &options.format, "%x", &mut |field| {
        Ok(match field {
            b"objectmode" => entry.mode.to_string().into(),
            b"objecttype" => entry.mode.kind().as_bytes().into(),
            b"objectname" => repo.objects.abbreviate(entry.id, options.abbreviation)?.into(),
            b"objectsize" => size()?.into(),
            b"objectsize:padded" => format!("{:>7}", size()?).into(),
            b"path" => {
                let path = paths::relative(&entry.path, if options.full_name { b"" } else { &repo.prefix });
                if options.nul { path } else { repo.quote(&path) }
            }
            _ => return Err(fatal!("bad ls-tree format: %({})", field.as_bstr())),
        })
    })?;
    Ok(text)
}
