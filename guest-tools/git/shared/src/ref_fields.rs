//! The `%(field)`s of a reference.

use git_history::date::DateFormat;
use git_history::message::subject_and_body;
use git_repo::refs::{HEADS, Target};
use git_repo::{BString, ByteSlice, Error, Kind, ObjectId, Repo, Result, Signature, bstr, fatal, paths};

use super::branches::{self, Divergence};

/// A reference that is to be shown.
pub struct Reference {
    /// Its full name.
    pub name: BString,
    /// Its value.
    pub id: ObjectId,
}

/// A field's text, and the number that it sorts by, if it has one.
#[derive(Default)]
pub struct Value {
    /// The text.
    pub text: BString,
    /// The number.
    pub number: Option<i64>,
}

impl<T: Into<BString>> From<T> for Value {
    fn from(text: T) -> Self {
        Self { text: text.into(), number: None }
    }
}

impl Reference {
    /// The field `spec`, which is `name` or `name:argument`.
    pub fn field(&self, repo: &Repo, spec: &[u8]) -> Result<Value> {
        let spec = spec.to_str_lossy();
        let (name, argument) = spec.split_once(':').unwrap_or((&spec, ""));
        let value = match (name, argument) {
            ("refname", _) => ref_name(repo, &self.name, argument)?,
            ("HEAD", "") => Some(if repo.refs.follow(b"HEAD")?.0 == self.name { "*" } else { " " }.into()),
            ("symref", _) => match repo.refs.read(&self.name)? {
                Some(Target::Symbolic(target)) => ref_name(repo, &target, argument)?,
                _ => Some(Value::default()),
            },
            ("upstream", _) => self.upstream(repo, argument)?,
            ("worktreepath", "") => {
                let path = branches::checkout_of(repo, &self.name)?
                    .map(|checkout| checkout.path)
                    .unwrap_or_default();
                Some(paths::bytes(&path).into())
            }
            _ => match name.strip_prefix('*') {
                None => object_field(repo, self.id, name, argument)?,
                Some(name) => {
                    let (target, _) = repo.objects.peel_tags(self.id)?;
                    let value = object_field(repo, target, name, argument)?;
                    value.map(|value| if target == self.id { Value::default() } else { value })
                }
            },
        };
        value.ok_or_else(|| Error::unsupported(format_args!("the field %({spec})")))
    }

    fn upstream(&self, repo: &Repo, argument: &str) -> Result<Option<Value>> {
        let short = self.name.strip_prefix(HEADS.as_bytes());
        let Some((short, upstream)) = short.and_then(|short| Some((short, repo.upstream(short)?))) else {
            return Ok(Some(Value::default()));
        };
        let setting =
            |name: &[u8]| repo.config.string([b"branch.", short, name].concat()).unwrap_or_default().into();
        let brief = || {
            Result::Ok(Divergence::of(repo, short)?.map(|divergence| divergence.brief()).unwrap_or_default())
        };
        Ok(Some(match argument {
            "remotename" => setting(b".remote"),
            "remoteref" => setting(b".merge"),
            "track,nobracket" | "nobracket,track" => brief()?.into(),
            "track" => format!("[{}]", brief()?).replace("[]", "").into(),
            "trackshort" => match Divergence::of(repo, short)?.and_then(|divergence| divergence.distance) {
                None => "",
                Some((0, 0)) => "=",
                Some((_, 0)) => ">",
                Some((0, _)) => "<",
                Some(_) => "<>",
            }
            .into(),
            _ => return ref_name(repo, &upstream, argument),
        }))
    }
}

fn ref_name(repo: &Repo, name: &BString, argument: &str) -> Result<Option<Value>> {
    let names: Vec<_> = name.split_str("/").collect();
    // A negative number says how many names to keep.
    let dropped = |number: &str| {
        let number: isize = number.parse().ok()?;
        Some(usize::try_from(number).unwrap_or(names.len().saturating_add_signed(number)).min(names.len()))
    };
    Ok(match argument.split_once('=').unwrap_or((argument, "")) {
        ("", _) => Some(name.clone().into()),
        ("short", "") => Some(repo.refs.shorten(name)?.into()),
        ("strip" | "lstrip", number) => dropped(number).map(|count| bstr::join("/", &names[count..]).into()),
        ("rstrip", number) => {
            dropped(number).map(|count| bstr::join("/", &names[..names.len() - count]).into())
        }
        _ => None,
    })
}

fn object_name(repo: &Repo, ids: &[ObjectId], argument: &str) -> Result<Option<Value>> {
    let length = match argument.strip_prefix("short=").map(str::parse) {
        None if argument.is_empty() => usize::MAX,
        None if argument == "short" => repo.abbreviation()?,
        Some(Ok(length)) => length,
        _ => return Ok(None),
    };
    let names = ids.iter().map(|&id| repo.objects.abbreviate(id, length)).collect::<Result<Vec<_>>>()?;
    Ok(Some(names.join(" ").into()))
}

fn object_field(repo: &Repo, id: ObjectId, name: &str, argument: &str) -> Result<Option<Value>> {
    if name == "objectname" {
        return object_name(repo, &[id], argument);
    }
    let object = repo.objects.read(id)?;
    let commit = (object.kind == Kind::Commit).then(|| repo.objects.commit(id)).transpose()?;
    let tag = (object.kind == Kind::Tag).then(|| repo.objects.tag(id)).transpose()?;
    let (commit, tag) = (commit.as_ref(), tag.as_ref());
    let message =
        commit.map(|commit| &commit.message).or(tag.map(|tag| &tag.message)).cloned().unwrap_or_default();
    let (committer, tagger) =
        (commit.map(|commit| &commit.committer), tag.and_then(|tag| tag.tagger.as_ref()));
    let people = [
        ("author", commit.map(|commit| &commit.author)),
        ("committer", committer),
        ("tagger", tagger),
        ("creator", committer.or(tagger)),
    ];
    if let Some((part, person)) =
        people.iter().find_map(|(role, person)| Some((name.strip_prefix(role)?, person)))
    {
        let value = signature_field(person.unwrap_or(&Signature::default()), part, argument)?;
        return Ok(value.map(|value| if person.is_some() { value } else { Value::default() }));
    }
    let unsigned = &message[..message.rfind("-----BEGIN ").unwrap_or(message.len())];
    Ok(Some(match (name, argument.split_once('=').unwrap_or((argument, ""))) {
        ("objecttype", ("", _)) => object.kind.to_string().into(),
        ("objectsize", ("", _)) => {
            Value { text: object.data.len().to_string().into(), number: Some(object.data.len() as i64) }
        }
        ("tree", _) => return object_name(repo, commit.map(|commit| commit.tree).as_slice(), argument),
        ("parent", _) => return object_name(repo, commit.map_or(&[], |commit| &commit.parents), argument),
        ("object", ("", _)) => tag.map(|tag| tag.target.to_string()).unwrap_or_default().into(),
        ("tag", ("", _)) => tag.map(|tag| tag.name.clone()).unwrap_or_default().into(),
        ("subject", ("", _)) | ("contents", ("subject", _)) => subject_and_body(unsigned).0.into(),
        ("body", ("", _)) => git_history::message::skip_blank_lines(subject_and_body(&message).1).into(),
        ("contents", ("body", _)) => {
            git_history::message::skip_blank_lines(subject_and_body(unsigned).1).into()
        }
        ("contents", ("", _)) => message.into(),
        ("contents", ("lines", count)) => {
            let count =
                count.parse().map_err(|_| fatal!("positive value expected contents:lines={count}"))?;
            bstr::join("\n    ", unsigned.lines().take(count)).into()
        }
        _ => return Ok(None),
    }))
}

fn signature_field(person: &Signature, part: &str, argument: &str) -> Result<Option<Value>> {
    Ok(Some(match (part, argument) {
        ("", "") => person.to_bytes().into(),
        ("name", "") => person.name.clone().into(),
        ("email", "") => [b"<", person.email.as_slice(), b">"].concat().into(),
        ("email", "trim") => person.email.clone().into(),
        ("email", "localpart") => person.email.split_str("@").next().unwrap_or_default().into(),
        ("date", "") => {
            Value { text: DateFormat::default().show(person.time).into(), number: Some(person.time.seconds) }
        }
        ("date", _) => {
            let format =
                DateFormat::parse(argument).ok_or_else(|| fatal!("unknown date format {argument}"))?;
            format.show(person.time).into()
        }
        _ => return Ok(None),
    }))
}
