//! `git fsck`.

use std::collections::BTreeMap;
use std::path::Path;

use git_pack::{Checks, Finding, links};
use git_repo::refs::HEADS;
use git_repo::{
    Args, ByteSlice, EMPTY_TREE, IdSet, Kind, Object, ObjectId, Objects, Refs, Repo, Result, files, hash,
    report,
};
use git_shared::{negatable, revision, say};

use crate::roots::{self, Roots};
use crate::verify_pack;

/// Its help.
pub const USAGE: &str = "\
Check the objects, and that all that is referred to is there

usage: git fsck [--unreachable] [--no-dangling] [--lost-found] [--root] [--tags] [--cache] [--no-reflogs]
                [--no-full] [--connectivity-only] [--strict] [<object>...]

Also: --dangling, --reflogs, --full, --progress
";

/// The bits of the exit status.
const BAD_OBJECT: u8 = 1;
const UNREACHED: u8 = 2;
const BAD_PACK: u8 = 4;
const BAD_REF: u8 = 8;

#[derive(Default)]
struct Options {
    lists_unreachable: bool,
    hides_dangling: bool,
    saves_dangling: bool,
    lists_roots: bool,
    lists_tags: bool,
    reads_index: bool,
    skips_logs: bool,
    skips_packs: bool,
    only_connects: bool,
    is_strict: bool,
}

struct Check<'a> {
    repo: &'a Repo,
    options: Options,
    checks: Checks,
    /// The objects that have been read.
    sound: BTreeMap<ObjectId, Kind>,
    /// The objects that another refers to.
    used: IdSet,
    status: u8,
}

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let mut options = Options::default();
    while let Some(flag) = args.next_flag()? {
        let (name, is_on) = negatable(&flag);
        match name.as_str() {
            "--unreachable" => options.lists_unreachable = is_on,
            "--dangling" => options.hides_dangling = !is_on,
            "--lost-found" => (options.saves_dangling, options.skips_logs) = (is_on, is_on),
            "--root" => options.lists_roots = is_on,
            "--tags" => options.lists_tags = is_on,
            "--cache" => options.reads_index = is_on,
            "--reflogs" => options.skips_logs = !is_on,
            "--full" => options.skips_packs = !is_on,
            "--connectivity-only" => options.only_connects = is_on,
            "--strict" => options.is_strict = is_on,
            "--progress" => {}
            _ => return Err(args.unsupported()),
        }
    }
    let repo = &crate::open()?;
    let checks = Checks::configured(&repo.config, "fsck.", options.is_strict)?;
    let mut check =
        Check { repo, options, checks, sound: BTreeMap::new(), used: IdSet::default(), status: 0 };
    check.read_all()?;
    for id in check.checks.module_lists() {
        if let Ok(Some(object)) = repo.objects.stored(id) {
            check.report(id, object.kind, check.checks.examine_module_list(&object));
        }
    }
    for id in check.checks.attribute_lists() {
        if let Ok(Some(object)) = repo.objects.stored(id) {
            check.report(id, object.kind, check.checks.examine_attributes(&object));
        }
    }
    let starts = check.starts(&args)?;
    let reached = check.follow(starts)?;
    check.list_unreached(&reached).map(|()| check.status)
}

impl Check<'_> {
    fn fail(&mut self, bit: u8, message: impl std::fmt::Display) {
        report::error(message);
        self.status |= bit;
    }

    fn report(&mut self, id: ObjectId, kind: Kind, findings: Vec<Finding>) {
        for Finding { is_error, message } in findings {
            report::note(format_args!(
                "{} in {kind} {id}: {message}",
                if is_error { "error" } else { "warning" }
            ));
            self.status |= if is_error { BAD_OBJECT } else { 0 };
        }
    }

    fn read_all(&mut self) -> Result<()> {
        let (repo, objects) = (self.repo, &self.repo.objects);
        let shown = |path: &Path| match path.strip_prefix(repo.work_tree.as_ref().unwrap_or(&repo.start_dir))
        {
            Ok(rest) if repo.work_tree.is_none() => format!("./{}", rest.display()),
            rest => rest.unwrap_or(path).display().to_string(),
        };
        for directory in
            [objects.directory()].into_iter().chain(objects.alternates().iter().map(|it| it.as_path()))
        {
            for (id, path) in Objects::loose_in(directory) {
                if self.options.only_connects && matches!(objects.header(id), Ok(Some((Kind::Blob, _)))) {
                    self.sound.insert(id, Kind::Blob);
                    continue;
                }
                let object = Objects::verify_loose(directory, id).inspect_err(|fault| {
                    report::error(fault);
                    report::error(format_args!("unable to unpack contents of {}", shown(&path)));
                });
                match object.ok().map(|it| (hash(it.kind, &it.data), it)) {
                    Some((Ok(actual), object)) if actual == id => self.examine(id, &object)?,
                    Some((Ok(actual), _)) => self.fail(
                        BAD_OBJECT,
                        format_args!("{actual}: hash-path mismatch, found at: {}", shown(&path)),
                    ),
                    _ => self
                        .fail(BAD_OBJECT, format_args!("{id}: object corrupt or missing: {}", shown(&path))),
                }
            }
        }
        for pack in objects.packs()?.iter() {
            if !self.options.skips_packs
                && let Err(error) =
                    verify_pack::verify(pack.path(), Some(&mut |id, object| self.examine(id, object)))
            {
                error
                    .reworded(|why| git_repo::Error::failure(format_args!("{}: {why}", shown(pack.path()))))
                    .report();
                self.status |= BAD_PACK;
            }
        }
        Ok(())
    }

    fn examine(&mut self, id: ObjectId, object: &Object) -> Result<()> {
        if self.sound.insert(id, object.kind).is_some() {
            return Ok(());
        }
        let findings = if self.options.only_connects { Vec::new() } else { self.checks.examine(id, object) };
        self.report(id, object.kind, findings);
        let named = self.links(id, object);
        self.used.extend(named.iter().map(|(id, _)| *id));
        match (object.kind, &named[..]) {
            (Kind::Commit, [_]) if self.options.lists_roots => say!("root ", id, "\n"),
            (Kind::Tag, [(target, kind)]) if self.options.lists_tags => {
                let name =
                    object.data.lines().find_map(|line| line.strip_prefix(b"tag ")).unwrap_or_default();
                say!(format!("tagged {kind} {target} ("), name, ") in ", id, "\n")
            }
            _ => Ok(()),
        }
    }

    fn links(&self, id: ObjectId, object: &Object) -> Vec<(ObjectId, Kind)> {
        let mut named = links::all(object).unwrap_or_default();
        if self.repo.objects.shallow().contains(&id) {
            named.truncate(1);
        }
        named
    }

    /// The type of `id`, if a sound copy of it is there.
    fn kind(&self, id: ObjectId) -> Result<Option<Kind>> {
        match self.sound.get(&id) {
            None if id == EMPTY_TREE || self.repo.objects.locate(id)?.is_some() => {
                Ok(self.repo.objects.header(id).unwrap_or_default().map(|(kind, _)| kind))
            }
            kind => Ok(kind.copied()),
        }
    }

    /// Checks the roots, and gives the objects that they name.
    fn starts(&mut self, args: &Args) -> Result<Vec<ObjectId>> {
        let (repo, mut starts) = (self.repo, Vec::new());
        let mut roots = Roots::of(repo)?;
        if !args.operands().is_empty() {
            (roots.refs, roots.logged) = Default::default();
            roots.staged.retain(|_| self.options.reads_index);
            for name in args.operands() {
                match revision::resolve(repo, name)? {
                    Some(id) if self.kind(id)?.is_some() => starts.push(id),
                    Some(id) => self.fail(BAD_OBJECT, format_args!("{id}: object missing")),
                    None => {
                        self.fail(BAD_OBJECT, format_args!("invalid parameter: expected sha1, got '{name}'"))
                    }
                }
            }
        } else {
            for layout in roots::layouts(repo)? {
                let (head, label) = (Refs::new(&layout).head()?, roots::head_name(repo, &layout));
                match (&head.branch, head.short_name()) {
                    (Some(name), _) if !name.starts_with_str(HEADS) => {
                        self.fail(BAD_REF, format_args!("{label} points to something strange ({name})"))
                    }
                    (_, Some(name)) if head.id.is_none() => {
                        report::note(format_args!("notice: {label} points to an unborn branch ({name})"))
                    }
                    _ => {}
                }
            }
        }
        for (name, id) in &roots.refs {
            match self.kind(*id)? {
                None if id.is_null() && name.ends_with(b"HEAD") => {
                    self.fail(BAD_REF, format_args!("{name}: detached HEAD points at nothing"))
                }
                None => self.fail(UNREACHED, format_args!("{name}: invalid sha1 pointer {id}")),
                Some(kind) => {
                    if kind != Kind::Commit && (name == "HEAD" || name.starts_with_str(HEADS)) {
                        self.fail(BAD_REF, format_args!("{name}: not a commit"));
                    }
                    starts.push(*id);
                }
            }
        }
        if starts.is_empty() && args.operands().is_empty() {
            report::note("notice: No default references");
            self.options.lists_unreachable = false;
        }
        roots.logged.retain(|_| !self.options.skips_logs);
        for (name, id) in &roots.logged {
            match self.kind(*id)? {
                None => self.fail(UNREACHED, format_args!("{name}: invalid reflog entry {id}")),
                Some(_) => starts.push(*id),
            }
        }
        Ok([starts, roots.staged].concat())
    }

    /// All that `starts` lead to. What is missing on the way is reported.
    fn follow(&mut self, starts: Vec<ObjectId>) -> Result<IdSet> {
        let (mut reached, mut missing) = (IdSet::default(), BTreeMap::new());
        let mut pending: Vec<_> =
            starts.into_iter().filter(|&id| reached.insert(id)).map(|id| (id, None)).collect();
        while let Some((id, referrer)) = pending.pop() {
            match (self.kind(id)?, referrer) {
                (None, None) => _ = missing.insert(id, Kind::Blob),
                (None, Some((from, from_kind, kind))) => {
                    if !self.repo.objects.contains(id)? {
                        let [from_kind, kind] = [from_kind, kind].map(|kind: Kind| kind.to_string());
                        say!(format!(
                            "broken link from {from_kind:>7} {from}\n              to {kind:>7} {id}\n"
                        ))?;
                    }
                    missing.insert(id, kind);
                }
                (Some(kind), Some((_, _, expected))) if kind != expected => {
                    self.fail(BAD_OBJECT, format_args!("object {id} is a {kind}, not a {expected}"));
                }
                (Some(Kind::Blob), _) => {}
                (Some(kind), _) => {
                    let named = self
                        .repo
                        .objects
                        .stored(id)
                        .unwrap_or_default()
                        .map(|object| self.links(id, &object));
                    let named = named.into_iter().flatten().filter(|(child, _)| reached.insert(*child));
                    pending.extend(named.map(|(child, child_kind)| (child, Some((id, kind, child_kind)))));
                }
            }
        }
        self.status |= if missing.is_empty() { 0 } else { UNREACHED };
        missing.iter().try_for_each(|(id, kind)| say!(format!("missing {kind} {id}\n"))).map(|()| reached)
    }

    fn list_unreached(&self, reached: &IdSet) -> Result<()> {
        for (id, kind) in self.sound.iter().filter(|(id, _)| !reached.contains(*id)) {
            if self.options.lists_unreachable {
                say!(format!("unreachable {kind} {id}\n"))?;
            } else if !self.used.contains(id) {
                if !self.options.hides_dangling {
                    say!(format!("dangling {kind} {id}\n"))?;
                }
                if self.options.saves_dangling {
                    let path = self.repo.git_dir.join(format!(
                        "lost-found/{}/{id}",
                        if *kind == Kind::Commit { "commit" } else { "other" }
                    ));
                    files::create_parents(&path)?;
                    std::fs::write(
                        &path,
                        if *kind == Kind::Blob {
                            self.repo.objects.blob(*id)?
                        } else {
                            format!("{id}\n").into()
                        },
                    )?;
                }
            }
        }
        Ok(())
    }
}
