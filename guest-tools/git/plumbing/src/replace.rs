//! `git replace`.

use git_history::range::glob_matches;
use git_repo::refs::{self, Expect};
use git_repo::{Args, BString, ByteSlice, Error, Kind, ObjectId, Repo, Result, Substitutes, files, report};
use git_shared::{misuse, revision, say};

/// The help.
pub const USAGE: &str = "\
Make, list and delete the references that put one object in the place of another

usage: git replace [-f] <object> <replacement>
   or: git replace [-f] (--graft <commit> [<parent>...] | --convert-graft-file)
   or: git replace -d <object>...
   or: git replace [--format=(short|medium|long)] [-l [<pattern>]]

Also: --list, --delete
";

struct Replacer {
    repo: Repo,
    prefix: String,
    force: bool,
}

fn failure(message: impl std::fmt::Display) -> Error {
    Error::failure(message).with_status(255)
}

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut action, mut force, mut format) = (None, false, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-f" | "--force" => force = true,
            "--format" => format = Some(args.value()?),
            "-l" | "--list" | "-d" | "--delete" | "-g" | "--graft" | "--convert-graft-file"
                if action.is_none() =>
            {
                action = flag.trim_start_matches('-').chars().next();
            }
            _ => return Err(args.unsupported()),
        }
    }
    let mut replacer = Replacer { repo: Repo::open()?, prefix: Substitutes::prefix(), force };
    replacer.repo.objects.substitutes = Substitutes::default();
    match (action, args.operands()) {
        (None, patterns @ []) | (Some('l'), patterns @ ([] | [_])) if !force => {
            replacer.list(patterns.first(), format)?
        }
        _ if format.is_some() => return Err(misuse(USAGE)),
        (None, [old, new]) => replacer.replace_named(old, new)?,
        (Some('d'), names @ [_, ..]) if !force => {
            return Ok(names.iter().fold(0, |status, name| {
                replacer.delete(name).map_or_else(|error| error.report().min(1), |()| status)
            }));
        }
        (Some('g'), [commit, parents @ ..]) => replacer.graft(commit, parents)?,
        (Some('c'), []) => replacer.convert_grafts()?,
        _ => return Err(misuse(USAGE)),
    }
    Ok(0)
}

impl Replacer {
    fn object(&self, name: &BString) -> Result<ObjectId> {
        revision::resolve(&self.repo, name)?
            .ok_or_else(|| failure(format_args!("failed to resolve '{name}' as a valid ref")))
    }

    fn name_for(&self, id: ObjectId) -> BString {
        refs::qualify(&self.prefix, id.to_string().as_bytes())
    }

    fn list(&self, pattern: Option<&BString>, format: Option<BString>) -> Result<()> {
        let kind = |id| self.repo.objects.read(id).map(|object| object.kind.to_string());
        let format = format.unwrap_or_else(|| "short".into());
        if !["", "short", "medium", "long"].iter().any(|known| format == *known) {
            return Err(failure(format_args!(
                "invalid replace format '{format}'\nvalid formats are 'short', 'medium' and 'long'"
            )));
        }
        for (name, new) in self.repo.refs.list(&self.prefix)? {
            let old = BString::from(&name[self.prefix.len()..]);
            match format.as_slice() {
                _ if pattern.is_some_and(|pattern| !glob_matches(pattern, &old)) => {}
                b"medium" => say!(old, " -> ", new, "\n")?,
                b"long" => say!(old, " (", kind(self.object(&old)?)?, ") -> ", new, " (", kind(new)?, ")\n")?,
                _ => say!(old, "\n")?,
            }
        }
        Ok(())
    }

    fn delete(&self, given: &BString) -> Result<()> {
        let id = self.object(given)?;
        let name = self.name_for(id);
        let old = self
            .repo
            .refs
            .resolve(&name)?
            .ok_or_else(|| failure(format_args!("replace ref '{id}' not found")))?;
        self.repo.delete_ref(&name, Expect::Value(Some(old)))?;
        say!("Deleted replace ref '", id, "'\n")
    }

    fn replace_named(&self, old: &BString, new: &BString) -> Result<()> {
        let ids = [self.object(old)?, self.object(new)?];
        let (old_kind, new_kind) =
            (self.repo.objects.read(ids[0])?.kind, self.repo.objects.read(ids[1])?.kind);
        if !self.force && old_kind != new_kind {
            return Err(failure(format_args!(
                "Objects must be of the same type.\n'{old}' points to a replaced object of type '{old_kind}'\n\
                 while '{new}' points to a replacement object of type '{new_kind}'."
            )));
        }
        self.replace(ids[0], ids[1])
    }

    fn replace(&self, old: ObjectId, new: ObjectId) -> Result<()> {
        let name = self.name_for(old);
        let before = self.repo.refs.resolve(&name)?;
        if !self.force && before.is_some() {
            return Err(failure(format_args!("replace ref '{name}' already exists")));
        }
        self.repo.update_ref(&name, new, Expect::Value(before), b"")
    }

    /// Replaces `commit` by one like it that has `parents`.
    fn graft(&self, commit: &BString, parents: &[BString]) -> Result<()> {
        let (old, new) = self.with_parents(commit, parents)?;
        if old == new {
            return Err(failure(format_args!("new commit is the same as the old one: '{old}'")));
        }
        self.replace(old, new)
    }

    fn with_parents(&self, commit: &BString, parents: &[BString]) -> Result<(ObjectId, ObjectId)> {
        let find = |name: &BString| {
            revision::commit(&self.repo, name)?
                .ok_or_else(|| failure(format_args!("not a valid object name: '{name}'")))
        };
        let old = find(commit)?;
        let (object, mut data) = (self.repo.objects.read(old)?, Vec::new());
        let (headers, message) =
            object.data.split_at(object.data.find("\n\n").map_or(object.data.len(), |at| at + 1));
        let lines: Vec<_> = headers.lines_with_terminator().collect();
        for header in lines.chunk_by(|_, next| next.starts_with(b" ")) {
            match header[0].split_str(" ").next().unwrap_or_default() {
                b"parent" => {}
                b"gpgsig" | b"gpgsig-sha256" => {
                    report::warning(format_args!("the original commit '{commit}' has a gpg signature"));
                    report::warning("the signature will be removed in the replacement commit!");
                }
                name => {
                    data.extend(header.concat());
                    for parent in parents.iter().filter(|_| name == b"tree") {
                        data.extend(format!("parent {}\n", find(parent)?).bytes());
                    }
                }
            }
        }
        Ok((old, self.repo.objects.write(Kind::Commit, &[&data, message].concat())?))
    }

    fn convert_grafts(&self) -> Result<()> {
        let path = Substitutes::graft_file(&self.repo.common_dir);
        let text = files::read(&path)?
            .ok_or_else(|| Error::failure(format_args!("could not open '{}'", path.display())))?;
        for line in text.lines().filter(|line| !line.starts_with(b"#")) {
            if let [commit, parents @ ..] = &Vec::from_iter(line.fields().map(BString::from))[..] {
                match self.with_parents(commit, parents)? {
                    (old, new) if old == new => {
                        report::warning(format_args!("graft for '{old}' unnecessary"))
                    }
                    (old, new) => self.replace(old, new)?,
                }
            }
        }
        files::remove(&path)
    }
}
