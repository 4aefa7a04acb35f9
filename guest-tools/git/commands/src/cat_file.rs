//! `git cat-file`.

use std::io::BufRead;

use command::Output;
use git_diff::put;
use git_history::resolve;
use git_history::revision::explain_path;
use git_repo::{Args, BString, ByteSlice, Error, Kind, Repo, Result, fatal};

use crate::shared::listing::expand;
use crate::shared::misuse;

pub const USAGE: &str = "Show the content, type or size of objects

usage: git cat-file (-p | -t | -s | -e | <type>) <object>
   or: git cat-file (--batch | --batch-check)[=<format>]";

pub fn run(mut args: Args) -> Result<u8> {
    let (repo, mut question, mut batch) = (Repo::open()?, None, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-p" | "-t" | "-s" | "-e" => question = Some(BString::from(flag)),
            "--batch" | "--batch-check" => batch = Some((args.optional_value(), flag == "--batch")),
            "--buffer" => {}
            _ => return Err(args.unsupported()),
        }
    }
    match (question.as_ref(), batch, args.operands()) {
        (Some(question), None, [name]) | (None, None, [question, name]) => one(&repo, question, name),
        (None, Some((format, has_content)), []) => many(
            &repo,
            &format.unwrap_or_else(|| "%(objectname) %(objecttype) %(objectsize)".into()),
            has_content,
        ),
        _ => Err(misuse(USAGE)),
    }
}

fn one(repo: &Repo, question: &BString, name: &BString) -> Result<u8> {
    let invalid = || fatal!("Not a valid object name {name}");
    let Some(id) = resolve(repo, name)? else {
        return Err(explain_path(repo, name)?.unwrap_or_else(invalid));
    };
    let mut out = Output::stdout();
    match (question.as_slice(), repo.objects.find(id)?) {
        (b"-e", object) => return Ok(object.is_none().into()),
        (b"-t" | b"-s", None) => return Err(fatal!("git cat-file: could not get object info")),
        (_, None) => return Err(invalid()),
        (b"-t", Some(object)) => writeln!(out, "{}", object.kind)?,
        (b"-s", Some(object)) => writeln!(out, "{}", object.data.len())?,
        (b"-p", Some(object)) if object.kind == Kind::Tree => {
            for entry in repo.objects.tree(id)? {
                write!(out, "{} {} {}\t", entry.mode, crate::ls_tree::kind_of(entry.mode), entry.id)?;
                out.put_record(&repo.quote(&entry.path), b'\n')?;
            }
        }
        (b"-p", Some(object)) => out.put(&object.data)?,
        (kind, _) => {
            let kind = Kind::from_bytes(kind).map_err(|_| fatal!("invalid object type \"{question}\""))?;
            let id = repo.objects.peel(id, kind)?.ok_or_else(|| fatal!("git cat-file {name}: bad file"))?;
            out.put(&repo.objects.read(id)?.data)?;
        }
    }
    Ok(0)
}

/// Answers each line of the input at once, since the caller may be waiting for that.
fn many(repo: &Repo, format: &[u8], has_content: bool) -> Result<u8> {
    let mut out = Output::stdout();
    for line in std::io::stdin().lock().split(b'\n') {
        let (line, mut text) = (line?, Vec::new());
        let (name, rest) =
            line.split_once_str(" ").filter(|_| format.contains_str("%(rest)")).unwrap_or((&line, b""));
        let id = resolve(repo, name)?;
        match id.zip(id.map_or(Ok(None), |id| repo.objects.find(id))?) {
            None => put!(&mut text, name, " missing\n"),
            Some((id, object)) => {
                expand(&mut text, format, "%x", &mut |field| match field {
                    b"objectname" => Ok(id.to_string().into()),
                    b"objecttype" => Ok(object.kind.as_bytes().into()),
                    b"objectsize" => Ok(object.data.len().to_string().into()),
                    b"rest" => Ok(rest.trim_ascii_start().into()),
                    _ => Err(Error::unsupported(format_args!("%({})", field.as_bstr()))),
                })?;
                if has_content {
                    put!(&mut text, "\n", object.data);
                }
                text.push(b'\n');
            }
        }
        out.put(&text)?;
        out.flush()?;
    }
    Ok(0)
}
