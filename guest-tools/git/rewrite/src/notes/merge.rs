//! `git notes merge`.

use git_history::{Ancestry, notes};
use git_repo::refs::{Expect, Target};
use git_repo::{BString, ByteSlice, Error, Kind, ObjectId, Repo, Result, fatal};
use git_shared::state::State;
use git_shared::{say, three_way};

use super::Options;
use super::store::{Combine, Notes};

/// Where the notes that are in conflict wait for the user.
const WORK_TREE: &str = "NOTES_MERGE_WORKTREE";

/// Reads the name of a strategy. The manual one combines nothing.
fn strategy(name: &[u8]) -> Result<Option<Combine>> {
    Ok(Some(match name {
        b"manual" => return Ok(None),
        b"ours" => Combine::Keep,
        b"theirs" => Combine::Replace,
        b"union" => Combine::Append,
        b"cat_sort_uniq" => Combine::Sort,
        _ => return Err(fatal!("unknown notes merge strategy {}", name.as_bstr())),
    }))
}

pub fn start(repo: &Repo, options: &Options, mut ours: Notes, other: &BString) -> Result<()> {
    let other = if git_shared::revision::resolve(repo, other)?.is_some() {
        other.clone()
    } else {
        notes::full_name(other)
    };
    let (theirs, name, state) = (Notes::read(repo, &other)?, ours.name.clone(), State::of(repo, WORK_TREE));
    let configured = repo.config.string([b"notes.", &name[notes::NOTES.len()..], b".mergeStrategy"].concat());
    let chosen = options
        .strategy
        .as_ref()
        .map(|name| name.as_bstr())
        .or(configured)
        .or(repo.config.string("notes.mergeStrategy"));
    let how = strategy(chosen.unwrap_or("manual".into()))?;
    let tell = |line: String| if options.quiet { Ok(()) } else { say!(line, "\n") };
    let message = format!("Merged notes from {other} into {name}");
    let conclude =
        |old, id| repo.update_ref(&name, id, Expect::Value(old), format!("notes: {message}").as_bytes());
    let (our_commit, their_commit) = match (ours.commit, theirs.commit) {
        (None, None) => {
            return Err(fatal!("Cannot merge empty notes ref ({other}) into empty notes ref ({name})"));
        }
        (None, Some(id)) => return conclude(None, id),
        (Some(_), None) => return Ok(()),
        (Some(ours), Some(theirs)) => (ours, theirs),
    };
    let base = Ancestry::new(repo).merge_bases(our_commit, &[their_commit])?.first().copied();
    if base == Some(their_commit) {
        return tell("Already up to date.".into());
    }
    if base == Some(our_commit) {
        return tell("Fast-forward".into()).and_then(|()| conclude(ours.commit, their_commit));
    }

    let (base, mut conflicts) = (Notes::at(repo, b"", base)?, String::new());
    for &object in std::collections::BTreeSet::from_iter(base.notes.keys().chain(theirs.notes.keys())) {
        let versions @ [old, our, their] = [&base, &ours, &theirs].map(|set| set.notes.get(&object).copied());
        match (if our == old { Some(Combine::Replace) } else { how }, their) {
            _ if their == old || their == our => {}
            (Some(Combine::Keep), _) => {}
            (Some(how), Some(note)) => ours.add(object, note, how)?,
            (Some(how), None) => ours.notes.retain(|other, _| *other != object || how != Combine::Replace),
            (None, _) if State::top(repo).has("NOTES_MERGE_PARTIAL") => {
                return Err(fatal!(
                    "You have not concluded your previous notes merge (.git/NOTES_MERGE_* exists)."
                ));
            }
            (None, _) => {
                let [old, our, their] =
                    versions.map(|note| note.map_or(Ok(Vec::new()), |note| repo.objects.blob(note)));
                let (old, our, their, labels) =
                    (old?, our?, their?, ["base".into(), name.to_string(), other.to_string()]);
                let text = match versions[1].and(versions[2]) {
                    Some(_) => {
                        three_way::merge_contents(
                            repo,
                            b"",
                            [&old, &our, &their],
                            labels.each_ref().map(String::as_str),
                        )?
                        .data
                    }
                    None => [our, their].concat(),
                };
                let kind = versions[1]
                    .and(versions[2])
                    .map_or("delete/modify", |_| versions[0].map_or("add/add", |_| "content"));
                tell(format!(
                    "Auto-merging notes for {object}\nCONFLICT ({kind}): Merge conflict in notes for object {object}"
                ))?;
                std::fs::create_dir_all(&state.directory)?;
                state.write(&object.to_string(), text)?;
                ours.notes.remove(&object);
                conflicts += &format!("\t{object}\n");
            }
        }
    }
    if conflicts.is_empty() {
        return conclude(ours.commit, ours.write(&[our_commit, their_commit], message.as_bytes())?);
    }
    let partial =
        ours.write(&[our_commit, their_commit], format!("{message}\n\nConflicts:\n{conflicts}").as_bytes())?;
    crate::work::mark(repo, "NOTES_MERGE_PARTIAL", partial)?;
    repo.set_ref(b"NOTES_MERGE_REF", &Target::Symbolic(name), None)?;
    let advice = format!(
        "Automatic notes merge failed. Fix conflicts in {} and commit the result with 'git notes merge --commit', \
         or abort the merge with 'git notes merge --abort'.",
        state.directory.display()
    );
    Err(Error::plain(advice, 1))
}

pub fn commit(repo: &Repo) -> Result<()> {
    let partial = repo
        .refs
        .resolve(b"NOTES_MERGE_PARTIAL")?
        .ok_or_else(|| fatal!("failed to read ref NOTES_MERGE_PARTIAL"))?;
    let (partial, name, state) =
        (repo.objects.commit(partial)?, repo.refs.follow(b"NOTES_MERGE_REF")?.0, State::of(repo, WORK_TREE));
    let mut set = Notes::at(repo, &name, Some(partial.id))?;
    for (file, _) in command::list_directory(&state.directory)? {
        if let Ok(object) = ObjectId::from_hex(file.as_encoded_bytes()) {
            set.notes
                .insert(object, repo.objects.write(Kind::Blob, &std::fs::read(state.directory.join(file))?)?);
        }
    }
    let reason = [b"notes: ", &git_history::message::subject(&partial.message)[..]].concat();
    repo.update_ref(
        &name,
        set.write(&partial.parents, &partial.message)?,
        Expect::Value(partial.parents.first().copied()),
        &reason,
    )?;
    abort(repo)
}

pub fn abort(repo: &Repo) -> Result<()> {
    State::top(repo).remove(&["NOTES_MERGE_PARTIAL", "NOTES_MERGE_REF"])?;
    State::of(repo, WORK_TREE).destroy()
}
