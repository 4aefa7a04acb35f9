//! The modes of `git cat-file` that answer for many objects.

use command::Output;
use git_diff::Version;
use git_history::resolve;
use git_repo::{BString, ByteSlice, Error, Kind, Mode, ObjectId, Repo, Result, fatal};
use git_shared::listing::expand;
use git_shared::paths::stdin_records;
use git_shared::say;

#[derive(Default)]
pub struct Batch {
    /// The flag that chose it.
    pub mode: String,
    pub format: Option<BString>,
    pub is_buffered: bool,
    pub reads_nul: bool,
    pub writes_nul: bool,
}

impl Batch {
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
        let problem = match resolve(repo, name)? {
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
        let Some((kind, size)) = repo.objects.header(id)? else { return Ok(false) };
        let (mut text, mut out) = (Vec::new(), Output::stdout());
        expand(&mut text, self.format(), "%x", &mut |field| match field {
            b"objectname" => Ok(id.to_string().into()),
            b"objecttype" => Ok(kind.as_bytes().into()),
            b"objectsize" => Ok(size.to_string().into()),
            b"rest" => Ok(rest.into()),
            b"objectsize:disk" | b"deltabase" => {
                Err(Error::unsupported(format_args!("%({})", field.as_bstr())))
            }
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
            None => out.put_record(&repo.objects.read(id)?.data, self.end())?,
        }
        Ok(true)
    }
}
