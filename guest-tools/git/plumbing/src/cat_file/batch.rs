//! The modes of `git cat-file` that answer for many objects.

use std::rc::Rc;

use command::Output;
use git_diff::Version;
use git_history::revision::split_path;
use git_history::{Mailmap, resolve, resolve_as};
use git_repo::{BString, ByteSlice, Kind, Mode, ObjectId, Repo, Result, fatal};
use git_shared::listing::expand;
use git_shared::paths::stdin_records;
use git_shared::say;

use super::links::{self, Destination};

#[derive(Default)]
pub struct Batch {
    /// The flag that chose it.
    pub mode: String,
    pub format: Option<BString>,
    pub is_buffered: bool,
    pub reads_nul: bool,
    pub writes_nul: bool,
    pub follows_links: bool,
    /// What gives the people in commits and tags their proper names.
    pub mailmap: Option<Mailmap>,
}

impl Batch {
    /// The object `id` as it is shown.
    pub fn content(&self, repo: &Repo, id: ObjectId) -> Result<Rc<Vec<u8>>> {
        let object = repo.objects.read(id)?;
        let mailmap = self.mailmap.as_ref().filter(|_| matches!(object.kind, Kind::Commit | Kind::Tag));
        Ok(mailmap.map(|mailmap| mailmap.apply_to_object(&object.data).into()).unwrap_or(object.data))
    }

    /// Its type and its size as it is shown, if there is such an object.
    pub fn header(&self, repo: &Repo, id: ObjectId) -> Result<Option<(Kind, u64)>> {
        let shown = match (repo.objects.substitutes.object(id)?, &self.mailmap) {
            (stored, None) => return repo.objects.header(stored),
            (stored, Some(_)) => repo.objects.header(stored)?,
        };
        shown.map(|(kind, _)| Ok((kind, self.content(repo, id)?.len() as u64))).transpose()
    }
    fn end(&self) -> u8 {
        if self.writes_nul { 0 } else { b'\n' }
    }

    fn format(&self) -> &[u8] {
        self.format.as_ref().map_or(b"%(objectname) %(objecttype) %(objectsize)", |format| format)
    }

    pub fn list_all(&self, repo: &Repo) -> Result<()> {
        let mut ids = repo.objects.all_ids()?;
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().try_for_each(|id| self.show(repo, id, b"", self.mode == "--batch", None).map(drop))
    }

    /// Answers each line of the input. A `conversion` is a flag such as `--textconv`.
    pub fn serve(&self, repo: &Repo, conversion: Option<&str>) -> Result<()> {
        let mut waiting = Vec::<(BString, bool)>::new();
        let flush = |waiting: &mut Vec<_>| {
            waiting.drain(..).try_for_each(|(line, has_content): (BString, _)| {
                self.answer(repo, &line, has_content, conversion)
            })
        };
        for line in stdin_records(self.reads_nul) {
            let line = line?;
            let line = line.strip_suffix(b"\r").filter(|_| !self.reads_nul).unwrap_or(&line).as_bstr();
            match line.split_once_str(" ").unwrap_or((line, b"")) {
                _ if self.mode != "--batch-command" => waiting.push((line.into(), self.mode == "--batch")),
                _ if line.is_empty() => return Err(fatal!("empty command in input")),
                _ if line[0].is_ascii_whitespace() => {
                    return Err(fatal!("whitespace before command: '{line}'"));
                }
                (b"info" | b"contents", b"") => {
                    return Err(fatal!("{} requires arguments", line.trim_ascii().as_bstr()));
                }
                (verb @ (b"info" | b"contents"), name) => waiting.push((name.into(), verb == b"contents")),
                (b"flush", [_, ..]) => return Err(fatal!("flush takes no arguments")),
                (b"flush", _) if !self.is_buffered => return Err(fatal!("flush is only for --buffer mode")),
                (b"flush", _) => flush(&mut waiting)?,
                _ => return Err(fatal!("unknown command: '{line}'")),
            }
            if !self.is_buffered || self.mode != "--batch-command" {
                flush(&mut waiting)?;
            }
        }
        flush(&mut waiting)
    }

    fn answer(&self, repo: &Repo, line: &[u8], has_content: bool, conversion: Option<&str>) -> Result<()> {
        let splits = conversion.is_some() || self.format().contains_str("%(rest)");
        let (name, rest) = line.split_at(line.find_byteset(" \t").filter(|_| splits).unwrap_or(line.len()));
        let found = match split_path(name).filter(|(revision, _)| self.follows_links && !revision.is_empty())
        {
            None => resolve(repo, name)?,
            Some((revision, path)) => {
                let tree = resolve_as(repo, revision, Kind::Tree)?;
                let say = |word: &str, text: &[u8]| say!(word, " ", text.len(), self.end(), text, self.end());
                match tree.map_or(Ok(Destination::Missing), |tree| links::follow(repo, tree, path))? {
                    Destination::Object(id) => Some(id),
                    Destination::Missing => None,
                    Destination::Outside(target) => return say("symlink", &target),
                    Destination::Broken(why) => return say(why, name),
                }
            }
        };
        let problem = match found {
            Some(id) if self.show(repo, id, rest.trim_ascii_start(), has_content, conversion)? => {
                return Ok(());
            }
            None if repo.objects.with_prefix(name)?.len() > 1 => " ambiguous",
            _ => " missing",
        };
        say!(name, problem, self.end())
    }

    /// Returns whether there is such an object.
    fn show(
        &self,
        repo: &Repo,
        id: ObjectId,
        rest: &[u8],
        has_content: bool,
        conversion: Option<&str>,
    ) -> Result<bool> {
        let Some((kind, size)) = self.header(repo, id)? else { return Ok(false) };
        let (mut text, mut out) = (Vec::new(), Output::stdout());
        expand(&mut text, self.format(), "%x", &mut |field| match field {
            b"objectname" => Ok(id.to_string().into()),
            b"objecttype" => Ok(kind.as_bytes().into()),
            b"objectsize" => Ok(size.to_string().into()),
            b"rest" => Ok(rest.into()),
            b"objectsize:disk" => Ok(repo.objects.storage(id)?.0.to_string().into()),
            b"deltabase" => Ok(repo.objects.storage(id)?.1.to_string().into()),
            _ => Err(fatal!("bad cat-file format: %({})", field.as_bstr())),
        })?;
        out.put_record(&text, self.end())?;
        match conversion.filter(|_| kind == Kind::Blob) {
            _ if !has_content => {}
            Some(_) if rest.is_empty() => return Err(fatal!("missing path for '{id}'")),
            Some(flag) => out.put_record(
                &super::convert(repo, flag, &Version::stored(rest, (Mode::FILE, id)))?,
                self.end(),
            )?,
            None => out.put_record(&self.content(repo, id)?, self.end())?,
        }
        Ok(true)
    }
}
