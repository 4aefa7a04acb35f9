//! `git archive`.

mod formats;
mod tar;

use std::io::{self, BufWriter, Write};

use command::Output;
use flate2::write::GzEncoder;
use git_history::{Format, Mailmap, Pretty, PrettyOptions, Visit};
use git_repo::{
    Args, Attribute, BString, ByteSlice, Context, Error, Kind, Mode, NULL_ID, ObjectId, Pathspec, Repo,
    Result,
};
use git_repo::{date, fatal, now, paths, process, report};
use git_shared::{misuse, revision, say};
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, DateTime, ZipWriter};

use self::tar::Tar;

/// Its help.
pub const USAGE: &str = "\
Make a tar or zip archive of a tree

usage: git archive [--format=(tar | tgz | tar.gz | zip)] [--prefix=<prefix>] [-o <file>] [-<level>] [-v]
                   [--add-file=<file>] [--add-virtual-file=<path>:<text>] [--mtime=<date>]
                   [--worktree-attributes] [--remote=<directory>] <tree> [<path>...]
   or: git archive --list

Also: --output
";

/// A file, link or directory in an archive. A directory's path ends with a slash.
struct Member {
    path: BString,
    mode: Mode,
    id: ObjectId,
    data: Vec<u8>,
}

trait Archive {
    fn add(&mut self, member: &Member) -> Result<()>;
}

struct Zip<W: Write>(ZipWriter<StreamWriter<W>>, SimpleFileOptions);

impl<W: Write> Archive for Zip<W> {
    fn add(&mut self, Member { path, mode, data, .. }: &Member) -> Result<()> {
        let (name, options) = (path.to_str().map_err(|_| fatal!("path is not valid UTF-8: {path}"))?, self.1);
        let added = match *mode {
            Mode::TREE | Mode::SUBMODULE => self.0.add_directory(name, options.compression_level(None)),
            Mode::LINK => self.0.add_symlink(name, data.to_str_lossy(), options.compression_level(None)),
            _ => self
                .0
                .start_file(name, options.unix_permissions(mode.0))
                .and_then(|()| Ok(self.0.write_all(data)?)),
        };
        Ok(added.map_err(io::Error::from)?)
    }
}

#[derive(Default)]
struct Options {
    format: Option<BString>,
    prefix: BString,
    output: Option<BString>,
    level: Option<u32>,
    time: Option<i64>,
    is_verbose: bool,
    uses_work_tree: bool,
    added: Vec<Member>,
}

impl Options {
    fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        match flag {
            "--format" => self.format = Some(args.value()?),
            "--prefix" => self.prefix = args.value()?,
            "-o" | "--output" => self.output = Some(args.value()?),
            "-v" | "--verbose" => self.is_verbose = true,
            "--worktree-attributes" => self.uses_work_tree = true,
            "--mtime" => {
                let value = args.value()?;
                self.time = Some(
                    date::parse_loose(&value.to_str_lossy(), now())
                        .ok_or_else(|| fatal!("invalid date format: {value}"))?,
                );
            }
            "--add-file" => {
                let name = args.value()?;
                let data = std::fs::read(command::path(&name)).context(|| format!("cannot read '{name}'"))?;
                let mode =
                    Mode::canonical(std::os::unix::fs::MetadataExt::mode(&command::path(&name).metadata()?));
                self.added.push(Member {
                    path: [&self.prefix, paths::split(&name).1].concat().into(),
                    mode,
                    id: NULL_ID,
                    data,
                });
            }
            "--add-virtual-file" => {
                let value = args.value()?;
                let colon = if value.starts_with(b"\"") {
                    value.find("\":").map(|at| at + 1)
                } else {
                    value.find_byte(b':')
                };
                let colon = colon.filter(|at| *at > 0).ok_or_else(|| fatal!("missing colon: '{value}'"))?;
                self.added.push(Member {
                    path: paths::unquote(&value[..colon]),
                    mode: Mode::FILE,
                    id: NULL_ID,
                    data: value[colon + 1..].into(),
                });
            }
            _ => self.level = Some(flag[1..].parse().map_err(|_| args.unsupported())?),
        }
        Ok(())
    }
}

/// Moves to the repository that `--remote` names, which must be one in the sandbox.
fn enter(remote: &BString) -> Result<()> {
    let configured = git_repo::Config::here()?.string(format!("remote.{remote}.url")).map(BString::from);
    let address = configured.as_ref().unwrap_or(remote);
    process::forget_repository();
    std::env::set_current_dir(command::path(address.strip_prefix(b"file://").unwrap_or(address))).map_err(
        |_| Error::unsupported(format_args!("archive --remote with '{address}', which is no directory,")),
    )
}

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut options, mut lists, mut remote) = (Options::default(), false, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-l" | "--list" => lists = true,
            "--remote" => remote = Some(args.value()?),
            _ => options.take(&flag, &mut args)?,
        }
    }
    if let Some(remote) = &remote {
        options.output = options
            .output
            .map(|name| Result::Ok(paths::bytes(&std::path::absolute(command::path(&name))?).into()))
            .transpose()?;
        enter(remote)?;
    }
    let known = formats::available(&git_repo::Config::here()?, remote.is_some())?;
    match (lists, args.operands()) {
        (true, []) => return say!(known.join("\n"), "\n").map(|()| 0),
        (true, [extra, ..]) => return Err(fatal!("extra command line parameter '{extra}'")),
        _ => {}
    }
    let (name, patterns) = args.operands().split_first().ok_or_else(|| misuse(USAGE))?;
    let repo = Repo::open()?;
    let is_suffix = |format: &&String| {
        let stem =
            options.output.as_ref().and_then(|name| name.strip_suffix(format!(".{format}").as_bytes()));
        stem.is_some_and(|stem| !stem.is_empty())
    };
    let format = options.format.clone().unwrap_or(known.iter().find(is_suffix).map_or("tar", |it| it).into());
    let filter = formats::filter(&repo.config, &format);
    if !known.iter().any(|known| format == **known) {
        return Err(fatal!("Unknown archive format '{format}'"));
    } else if let Some(level) =
        options.level.filter(|level| filter.is_none() && (format == "tar" || *level > 9))
    {
        return Err(fatal!("Argument not supported for format '{format}': -{level}"));
    }
    if remote.is_some() && !repo.config.flag("uploadArchive.allowUnreachable", false)? {
        let reference = name.split_str(":").next().unwrap_or_default();
        if repo.refs.expand(reference)?.is_empty() {
            return Err(fatal!("no such ref: {}", reference.as_bstr()));
        }
    }
    let id = revision::resolve(&repo, name)?.ok_or_else(|| fatal!("not a valid object name: {name}"))?;
    let tree = repo.objects.peel(id, Kind::Tree)?.ok_or_else(|| fatal!("not a tree object: {id}"))?;
    let commit = repo.objects.peel(id, Kind::Commit)?.map(|id| repo.objects.commit(id)).transpose()?;
    if !options.uses_work_tree {
        process::set_variable(git_repo::ATTRIBUTE_SOURCE, tree.to_string().as_bytes());
    }
    let pathspec = Pathspec::or_current_directory(&repo, patterns)?;
    let files = repo.objects.flatten(tree, &pathspec)?;
    if let Some(pattern) = pathspec
        .unmatched(files.iter().map(|file| (&file.path, file.mode)))
        .first()
        .filter(|_| !patterns.is_empty())
    {
        return Err(fatal!("pathspec '{pattern}' did not match any files"));
    }
    if let Some(pattern) =
        patterns.first().filter(|_| files.iter().any(|it| !it.path.starts_with(&repo.prefix)))
    {
        return Err(fatal!("pathspec '{pattern}' matches files outside the current directory"));
    }
    let time =
        options.time.or(commit.as_ref().map(|commit| commit.committer.time.seconds)).unwrap_or(now().seconds);
    let create = |name: &BString| {
        std::fs::File::create(repo.user_file(name)).context(|| format!("could not open '{name}' for writing"))
    };
    let mut file = options.output.as_ref().map(create).transpose()?;
    let mut filter = filter.map(|script| formats::start(script, options.level, file.take())).transpose()?;
    let output: Box<dyn Write> = match (filter.as_mut().and_then(|child| child.stdin.take()), file) {
        (Some(input), _) => Box::new(input),
        (None, Some(file)) => Box::new(file),
        (None, None) => Box::new(Output::stdout()),
    };
    let (output, id) = (BufWriter::with_capacity(64 << 10, output), commit.as_ref().map(|commit| commit.id));
    let fill = |archive: &mut dyn Archive| {
        Contents { repo: &repo, options: &options, commit: commit.as_ref(), tree }.write(&files, archive)
    };
    let umask = match repo.config.string("tar.umask") {
        Some(mask) if mask == "user" => 0o022,
        mask => mask.map_or(Ok(0o002), |it| {
            u32::from_str_radix(&it.to_str_lossy(), 8).map_err(|_| fatal!("bad tar.umask: {it}"))
        })?,
    };
    let mut output = match if filter.is_some() { b"tar" } else { format.as_slice() } {
        b"tar" => {
            let mut tar = Tar::new(output, time, umask, id)?;
            fill(&mut tar).and_then(|()| Ok(tar.finish()?))?
        }
        b"zip" => {
            let mut zip = Zip(ZipWriter::new_stream(output), zip_options(time, options.level));
            zip.0.set_comment(id.map(|id| id.to_string()).unwrap_or_default()).map_err(io::Error::from)?;
            fill(&mut zip)?;
            zip.0.finish().map_err(io::Error::from)?.into_inner()
        }
        _ => {
            let gzip =
                GzEncoder::new(output, options.level.map(flate2::Compression::new).unwrap_or_default());
            let mut tar = Tar::new(gzip, time, umask, id)?;
            fill(&mut tar).and_then(|()| Ok(tar.finish()?.finish()?))?
        }
    };
    output.flush()?;
    drop(output);
    match filter.map(|mut child| child.wait()).transpose()? {
        Some(status) if !status.success() => {
            Err(fatal!("the filter of the format '{format}' reported an error"))
        }
        _ => Ok(0),
    }
}

fn zip_options(seconds: i64, level: Option<u32>) -> SimpleFileOptions {
    let time = date::zoned(date::local(seconds));
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(i8::cast_unsigned);
    let time = DateTime::from_date_and_time(time.year().cast_unsigned(), month, day, hour, minute, second);
    let options =
        SimpleFileOptions::default().system(zip::System::Unix).last_modified_time(time.unwrap_or_default());
    match level {
        Some(0) => options.compression_method(CompressionMethod::Stored),
        level => {
            options.compression_method(CompressionMethod::Deflated).compression_level(level.map(i64::from))
        }
    }
}

struct Contents<'a> {
    repo: &'a Repo,
    options: &'a Options,
    commit: Option<&'a git_repo::Commit>,
    tree: ObjectId,
}

impl Contents<'_> {
    /// Adds `files`, each after the directories that lead to it, and then those of the command line.
    fn write(&self, files: &[git_repo::TreeEntry], archive: &mut dyn Archive) -> Result<()> {
        let (repo, prefix, mut last) = (self.repo, &self.options.prefix, &b""[..]);
        let mut add = |path: &[u8], mode, id, data| {
            let slash =
                if matches!(mode, Mode::TREE | Mode::SUBMODULE) && !path.is_empty() { "/" } else { "" };
            let path = BString::from([prefix, path, slash.as_bytes()].concat());
            self.options.is_verbose.then(|| report::note(&path));
            archive.add(&Member { path, mode, id, data })
        };
        if prefix.ends_with(b"/") {
            add(b"", Mode::TREE, self.tree, Vec::new())?;
        }
        let is_set = |path: &[u8], name| *repo.attributes(path).get(name) == Attribute::Set;
        'files: for file in files {
            let Some(own) = file.path.strip_prefix(&repo.prefix[..]) else { continue };
            for parent in paths::parents(&file.path)
                .filter(|parent| paths::below(last, parent).is_none() && parent.len() >= repo.prefix.len())
            {
                if is_set(&paths::join(parent, b""), "export-ignore") {
                    continue 'files;
                }
                let id = repo.objects.tree_entry(self.tree, parent)?.map_or(NULL_ID, |entry| entry.id);
                add(&parent[repo.prefix.len()..], Mode::TREE, id, Vec::new())?;
                last = &file.path[..=parent.len()];
            }
            let data = match file.mode {
                _ if is_set(&file.path, "export-ignore") => continue,
                Mode::SUBMODULE => Vec::new(),
                Mode::LINK => repo.objects.blob(file.id)?,
                _ if is_set(&file.path, "export-subst") => {
                    self.substitute(&repo.to_file(&file.path, file.id)?)?
                }
                _ => repo.to_file(&file.path, file.id)?,
            };
            add(own, file.mode, file.id, data)?;
        }
        self.options.added.iter().try_for_each(|member| archive.add(member))
    }

    /// Fills in each `$Format:...$` from the commit.
    fn substitute(&self, mut text: &[u8]) -> Result<Vec<u8>> {
        let (mut result, mailmap) = (Vec::new(), Mailmap::load(self.repo)?);
        while let Some(commit) = self.commit
            && let Some((before, rest)) = text.split_once_str("$Format:")
            && let Some((template, after)) = rest.split_once_str("$")
        {
            let mut options = PrettyOptions::default();
            options.format = Some(Format::parse(&[b"format:", template].concat(), &self.repo.config)?);
            result.extend(
                [before, &Pretty::new(self.repo, options, &mailmap)?.describe(&Visit::of(commit))?].concat(),
            );
            text = after;
        }
        Ok([&result, text].concat())
    }
}
