//! `git rerere`.
//!
//! `rr-cache` has a directory for each conflict, with the file before and after it was resolved. Files that differ
//! elsewhere are variants of it. `MERGE_RR` lists the conflicts that wait for their resolution.

mod image;

use std::collections::BTreeMap;
use std::fs;

use git_repo::{
    Args, BString, ByteSlice, Context, Entry, Error, Index, Pathspec, Repo, Result, Worktree, files, report,
};
use git_shared::state::State;
use git_shared::three_way::{LABELS, merge_contents};
use git_shared::{misuse, operation, say};

use self::image::Image;

/// The help.
pub const USAGE: &str = "\
Resolve conflicts the way they were resolved before

usage: git rerere [--rerere-autoupdate] [status | remaining | clear | gc | forget <pathspec>...]
";

/// One variant of a conflict.
struct Record {
    id: String,
    variant: usize,
}

impl Record {
    fn folder(&self, repo: &Repo) -> State {
        State { directory: repo.common_dir.join("rr-cache").join(&self.id) }
    }

    /// `name`, with the number of the variant.
    fn numbered(&self, name: &str) -> String {
        if self.variant == 0 { name.into() } else { format!("{name}.{}", self.variant) }
    }

    fn has(&self, repo: &Repo, name: &str) -> bool {
        self.folder(repo).has(&self.numbered(name))
    }

    fn remove(&self, repo: &Repo) -> Result<()> {
        self.folder(repo).remove(&[&self.numbered("preimage"), &self.numbered("postimage")])
    }

    /// What the file with `image` becomes by this resolution, if that fits.
    fn replay(&self, repo: &Repo, path: &[u8], image: &[u8]) -> Result<Option<Vec<u8>>> {
        let read = |name| self.folder(repo).read(&self.numbered(name));
        let Some((before, after)) = read("preimage")?.zip(read("postimage")?) else { return Ok(None) };
        let merged = merge_contents(repo, path, [&before, image, &after], LABELS)?;
        Ok(merged.is_clean.then_some(merged.data))
    }

    /// The first variant of the conflict `id` whose resolution fits `image`, and what that makes of it.
    fn fitting(repo: &Repo, id: &str, path: &[u8], image: &[u8]) -> Result<Option<(Self, Vec<u8>)>> {
        let folder = Self { id: id.into(), variant: 0 }.folder(repo);
        let names = files::optional(command::list_directory(&folder.directory))?.unwrap_or_default();
        let number = |name: &str| {
            name.strip_prefix("postimage").map(|rest| rest.trim_start_matches('.').parse().unwrap_or(0))
        };
        let mut variants: Vec<usize> = names.iter().filter_map(|(name, _)| number(name.to_str()?)).collect();
        variants.sort_unstable();
        for record in variants.into_iter().map(|variant| Self { id: id.into(), variant }) {
            if let Some(resolved) = record.replay(repo, path, image)? {
                return Ok(Some((record, resolved)));
            }
        }
        Ok(None)
    }
}

type Pending = BTreeMap<BString, Record>;

fn read_pending(repo: &Repo) -> Result<Pending> {
    let text = State::top(repo).read("MERGE_RR")?.unwrap_or_default();
    let entries = text.split_str("\0").filter_map(|entry| {
        let (name, path) = entry.split_once_str("\t")?;
        let (id, variant) = name.to_str().ok().map(|name| name.split_once('.').unwrap_or((name, "0")))?;
        let id = git_repo::ObjectId::from_hex(id.as_bytes()).ok()?.to_string();
        Some((path.into(), Record { id, variant: variant.parse().ok()? }))
    });
    Ok(entries.collect())
}

fn write_pending(repo: &Repo, pending: &Pending) -> Result<()> {
    let mut text = Vec::new();
    pending
        .iter()
        .for_each(|(path, record)| git_diff::put!(&mut text, record.numbered(&record.id), "\t", path, "\0"));
    State::top(repo).write("MERGE_RR", text)
}

/// Whether these stages are a conflict between two regular files.
fn is_textual(stages: &[Entry]) -> bool {
    matches!(stages, [.., ours @ Entry { stage: 2, .. }, theirs] if ours.mode.is_file() && theirs.mode.is_file())
}

/// Runs the command.
pub fn run(mut args: Args) -> Result<u8> {
    let (repo, mut stages) = (&Repo::open_work_tree()?, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--rerere-autoupdate" | "--no-rerere-autoupdate" => stages = Some(flag == "--rerere-autoupdate"),
            _ => return Err(args.unsupported()),
        }
    }
    let (action, rest) = args.operands().split_first().unzip();
    match action.map(|action| action.as_slice()) {
        None => after_conflict(repo, stages)?,
        Some(b"clear") => clear(repo)?,
        Some(b"forget") => forget(repo, &Pathspec::new(repo, rest.unwrap_or_default())?)?,
        Some(b"status") => read_pending(repo)?.keys().try_for_each(|path| say!(path, "\n"))?,
        Some(b"remaining") if operation::reuses_resolutions(repo)? => {
            let (pending, index) = (read_pending(repo)?, repo.index()?);
            let is_left = |stages: &&[Entry]| {
                stages[0].stage != 0 && (!is_textual(stages) || pending.contains_key(&stages[0].path))
            };
            index.by_path().filter(is_left).try_for_each(|stages| say!(stages[0].path, "\n"))?;
        }
        Some(b"remaining") => {}
        Some(b"gc") => expire(repo)?,
        Some(b"diff") => return Err(Error::unsupported("git rerere diff")),
        Some(_) => return Err(misuse(USAGE)),
    }
    Ok(0)
}

/// Removes the records that have not been used for long.
fn expire(repo: &Repo) -> Result<()> {
    let expiry = |key: &str, usual: &str| {
        let text = git_repo::BString::from(repo.config.string(key).unwrap_or(usual.into()));
        let days = git_repo::config::parse_integer(&text);
        let time = days.map(|days| git_repo::now().seconds.saturating_sub(days.saturating_mul(24 * 60 * 60)));
        time.or_else(|| git_repo::date::parse_expiry(&text))
            .ok_or_else(|| git_repo::fatal!("bad {key}: {text}"))
    };
    let limits = [
        ("postimage", expiry("gc.rerereResolved", "60")?),
        ("preimage", expiry("gc.rerereUnresolved", "15")?),
    ];
    let cache = repo.common_dir.join("rr-cache");
    for (id, _) in command::list_directory(&cache).unwrap_or_default() {
        let folder = cache.join(&id);
        for (name, _) in command::list_directory(&folder).unwrap_or_default() {
            let variant = name.to_string_lossy().split_once('.').and_then(|(_, number)| number.parse().ok());
            let record = Record { id: id.to_string_lossy().into(), variant: variant.unwrap_or(0) };
            let is_old = limits.iter().find_map(|(image, limit)| {
                Some(
                    std::os::unix::fs::MetadataExt::mtime(
                        &folder.join(record.numbered(image)).metadata().ok()?,
                    ) < *limit,
                )
            });
            if is_old == Some(true) {
                record.remove(repo)?;
            }
        }
        // One that still has a record stays.
        let _ = fs::remove_dir(folder);
    }
    Ok(())
}

/// Records new conflicts and new resolutions, and replays those that are known. It `stages` what that resolves.
pub(crate) fn after_conflict(repo: &Repo, stages: Option<bool>) -> Result<()> {
    if !operation::reuses_resolutions(repo)? {
        return Ok(());
    }
    fs::create_dir_all(repo.common_dir.join("rr-cache"))?;
    let stages = stages.map_or_else(|| repo.config.flag("rerere.autoUpdate", false), Ok)?;
    let (mut index, mut pending, mut resolved) = (repo.edit_index()?, read_pending(repo)?, Vec::new());
    let conflicts = index.by_path().filter(|stages| is_textual(stages)).map(|stages| stages[0].path.clone());
    let paths: std::collections::BTreeSet<_> = conflicts.chain(pending.keys().cloned()).collect();
    for path in paths {
        let Some(text) = files::read(command::path(&path))? else { continue };
        let Some(image) = Image::of(repo, &path, &text)? else {
            report::error(format_args!("could not parse conflict hunks in '{path}'"));
            continue;
        };
        match (pending.remove(&path), &image.id) {
            (None, None) => {}
            (Some(record), None) => {
                record.folder(repo).write(&record.numbered("postimage"), text)?;
                report::note(format_args!("Recorded resolution for '{path}'."));
            }
            (old, Some(id)) => {
                old.map_or(Ok(()), |old| old.remove(repo))?;
                if let Some((_, text)) = Record::fitting(repo, id, &path, &image.text)? {
                    let mode =
                        index.stages(&path).iter().find(|entry| entry.stage == 2).map(|ours| ours.mode);
                    git_repo::replace::replace(
                        command::path(&path),
                        mode.unwrap_or(git_repo::Mode::FILE),
                        &text,
                    )
                    .context(|| format!("could not write '{path}'"))?;
                    resolved.push(path);
                    continue;
                }
                let mut record = Record { id: id.clone(), variant: 0 };
                while record.has(repo, "preimage") || record.has(repo, "postimage") {
                    record.variant += 1;
                }
                fs::create_dir_all(record.folder(repo).directory)?;
                record.folder(repo).write(&record.numbered("preimage"), image.text)?;
                report::note(format_args!("Recorded preimage for '{path}'"));
                pending.insert(path, record);
            }
        }
    }
    if stages && !resolved.is_empty() {
        stage(repo, &mut index, &resolved)?;
    }
    let verb = if stages { "Staged" } else { "Resolved" };
    resolved.iter().for_each(|path| report::note(format_args!("{verb} '{path}' using previous resolution.")));
    write_pending(repo, &pending)
}

fn stage(repo: &Repo, index: &mut Index, paths: &[BString]) -> Result<()> {
    let worktree = Worktree::new(repo)?;
    let entries = paths.iter().map(|path| {
        worktree.store(path, &fs::symlink_metadata(command::path(path))?, index.stages(path).first())
    });
    index.set_all(entries.collect::<Result<_>>()?)?;
    index.save(repo)
}

/// Drops the conflicts that will now never be resolved.
pub(crate) fn clear(repo: &Repo) -> Result<()> {
    for record in read_pending(repo)?.values().filter(|record| !record.has(repo, "postimage")) {
        record.remove(repo)?;
        // Other variants keep it.
        let _ = fs::remove_dir(record.folder(repo).directory);
    }
    State::top(repo).remove(&["MERGE_RR"])
}

fn forget(repo: &Repo, pathspec: &Pathspec) -> Result<()> {
    let (mut index, mut pending) = (repo.index()?, read_pending(repo)?);
    index.unresolve(|path| pathspec.matches(path))?;
    for stages in index.by_path().filter(|stages| is_textual(stages) && pathspec.matches(&stages[0].path)) {
        let path = &stages[0].path;
        let [base, ours, theirs] = [1, 2, 3].map(|stage| {
            stages
                .iter()
                .find(|entry| entry.stage == stage)
                .map_or(Ok(Vec::new()), |entry| repo.objects.blob(entry.id))
        });
        let conflict = merge_contents(repo, path, [&base?, &ours?, &theirs?], LABELS)?.data;
        let Some(Image { text, id: Some(id) }) = Image::of(repo, path, &conflict)? else { continue };
        let Some((record, _)) = Record::fitting(repo, &id, path, &text)? else {
            report::error(format_args!("no remembered resolution for '{path}'"));
            continue;
        };
        record.remove(repo)?;
        record.folder(repo).write(&record.numbered("preimage"), text)?;
        report::note(format_args!("Updated preimage for '{path}'\nForgot resolution for '{path}'"));
        pending.insert(path.clone(), record);
    }
    write_pending(repo, &pending)
}
