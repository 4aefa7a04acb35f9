//! `git mktag`.

use git_pack::Checks;
use git_repo::{Args, ByteSlice, Kind, Object, ObjectId, Repo, Result, fatal, report};
use git_shared::paths::read_stdin;
use git_shared::{misuse, say};

/// The help.
pub const USAGE: &str = "\
Check the tag on standard input, and store it

usage: git mktag [--no-strict]

Also: --strict
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let mut is_strict = true;
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--strict" | "--no-strict" => is_strict = flag == "--strict",
            _ => return Err(args.unsupported()),
        }
    }
    if !args.operands().is_empty() {
        return Err(misuse(USAGE));
    }
    let (repo, tag) = (Repo::open()?, Object { kind: Kind::Tag, data: read_stdin()?.into() });
    let findings =
        Checks::configured(&repo.config, "fsck.", true)?.examine(git_repo::hash(Kind::Tag, &tag.data)?, &tag);
    let mut problems: Vec<_> =
        findings.into_iter().map(|finding| (finding.is_error, finding.message)).collect();
    let headers: Vec<_> = tag.data.lines().take_while(|line| !line.is_empty()).collect();
    let known = 3 + usize::from(headers.get(3).is_some_and(|line| line.starts_with(b"tagger ")));
    let severity = repo.config.string("fsck.extraHeaderEntry").unwrap_or_default();
    if headers.len() > known && severity != "ignore" {
        problems.push((
            severity == "error",
            "extraHeaderEntry: invalid format - extra header(s) after 'tagger'".into(),
        ));
    }
    for (is_error, problem) in problems {
        if is_error || is_strict {
            report::error(format_args!("tag input does not pass fsck: {problem}"));
            return Err(fatal!("tag on stdin did not pass our strict fsck check"));
        }
        report::warning(format_args!("tag input does not pass fsck: {problem}"));
    }
    let field =
        |line: usize| headers.get(line).and_then(|line| line.split_once_str(" ")).unwrap_or_default().1;
    let (target, claimed) =
        (ObjectId::from_hex(field(0)).map_err(|_| fatal!("the tag names no object"))?, field(1).as_bstr());
    match repo.objects.header(target)? {
        None => Err(fatal!("could not read tagged object '{target}'")),
        Some((kind, _)) if kind.as_bytes() != claimed => {
            Err(fatal!("object '{target}' tagged as '{claimed}', but is a '{kind}' type"))
        }
        Some(_) => say!(repo.objects.write(Kind::Tag, &tag.data)?, "\n").map(|()| 0),
    }
}
