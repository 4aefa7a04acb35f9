//! The `%(field)`s of a reference.

use git_history::date::DateFormat;
use git_history::message::{skip_blank_lines, slug, subject_and_body};
use git_history::revision::{push_branch, push_remote};
use git_history::{Ancestry, Mailmap};
use git_repo::refs::{HEADS, Target};
use git_repo::{BString, ByteSlice, Error, Kind, ObjectId, Repo, Result, Signature, bstr, fatal, paths};

use super::branches::{self, Divergence};

/// The fields that git has and this one lacks.
const UNSUPPORTED: [&str; 2] = ["signature", "is-base"];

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
            ("upstream" | "push", _) => self.counterpart(repo, name == "push", argument)?,
            ("flag", "") => {
                let flag = match repo.refs.read(&self.name)? {
                    Some(Target::Symbolic(_)) => "symref",
                    _ if repo.common_dir.join(command::path(&self.name)).exists() => "",
                    _ => "packed",
                };
                Some(flag.into())
            }
            ("ahead-behind", base) => {
                let base = super::revision::commit(repo, base.as_bytes())?
                    .ok_or_else(|| fatal!("failed to find '{base}'"))?;
                let tip = repo.objects.peel(self.id, Kind::Commit)?;
                let counts = tip.map(|tip| Ancestry::new(repo).ahead_behind(tip, base)).transpose()?;
                Some(counts.map(|(ahead, behind)| format!("{ahead} {behind}")).unwrap_or_default().into())
            }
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
        value.ok_or_else(|| match argument {
            _ if UNSUPPORTED.iter().any(|field| spec.trim_start_matches('*').starts_with(field)) => {
                Error::unsupported(format_args!("the field %({spec})"))
            }
            "" => fatal!("unknown field name: {spec}"),
            _ => fatal!("unrecognized %({name}) argument: {argument}"),
        })
    }

    /// A field about the reference that a branch follows, or that it `is_pushed` to.
    fn counterpart(&self, repo: &Repo, is_pushed: bool, argument: &str) -> Result<Option<Value>> {
        let Some(short) = self.name.strip_prefix(HEADS.as_bytes()) else { return Ok(Some(Value::default())) };
        let setting = |name: &[u8]| repo.config.string([b"branch.", short, name].concat()).map(BString::from);
        let remote =
            if is_pushed { push_remote(repo, short).map(BString::from) } else { setting(b".remote") };
        let other = if is_pushed { push_branch(repo, short).ok() } else { repo.upstream(short) };
        let divergence = |other| Divergence::between(repo, &self.name, other);
        Ok(Some(match (argument, &other) {
            ("remotename", _) => remote.unwrap_or_default().into(),
            ("remoteref", _) if is_pushed => {
                remote.and_then(|remote| repo.pushed_to(&remote, &self.name)).unwrap_or_default().into()
            }
            ("remoteref", _) => setting(b".merge").unwrap_or_default().into(),
            (_, None) => Value::default(),
            ("track,nobracket" | "nobracket,track", Some(other)) => divergence(other)?.brief().into(),
            ("track", Some(other)) => format!("[{}]", divergence(other)?.brief()).replace("[]", "").into(),
            ("trackshort", Some(other)) => match divergence(other)?.distance {
                None => "",
                Some((0, 0)) => "=",
                Some((_, 0)) => ">",
                Some((0, _)) => "<",
                Some(_) => "<>",
            }
            .into(),
            (_, Some(other)) => return ref_name(repo, other, argument),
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
        ("short", "") => {
            Some(repo.refs.shorten_as(name, repo.config.flag("core.warnAmbiguousRefs", true)?)?.into())
        }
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
        Some(Ok(length @ 1..)) => length,
        _ => return Ok(None),
    };
    let names = ids.iter().map(|&id| repo.objects.abbreviate(id, length)).collect::<Result<Vec<_>>>()?;
    Ok(Some(names.join(" ").into()))
}

fn object_field(repo: &Repo, id: ObjectId, name: &str, argument: &str) -> Result<Option<Value>> {
    if name == "objectname" {
        return object_name(repo, &[id], argument);
    }
    if name == "describe" {
        return describe(id, argument);
    }
    let object = repo.objects.find(id)?.ok_or_else(|| fatal!("missing object {id}"))?;
    match (name, argument) {
        ("objectsize", "disk") => {
            let (size, _) = repo.objects.storage(id)?;
            return Ok(Some(Value { text: size.to_string().into(), number: Some(size as _) }));
        }
        ("deltabase", "") => return Ok(Some(repo.objects.storage(id)?.1.to_string().into())),
        _ => {}
    }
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
        let mut options: Vec<_> = argument.split(',').collect();
        if let Some(rest) = unknown_email_option(argument).filter(|_| part == "email") {
            return Err(fatal!("unrecognized %({name}) argument: {rest}"));
        }
        let is_mapped = part != "date" && options.contains(&"mailmap");
        options.retain(|option| !is_mapped || *option != "mailmap");
        let mut seen = std::collections::HashSet::new();
        options.retain(|option| part == "date" || seen.insert(*option));
        let known = person.cloned().unwrap_or_default();
        let value = signature_field(
            &if is_mapped { Mailmap::load(repo)?.apply(&known) } else { known },
            part,
            &options.join(","),
        )?;
        return Ok(value.map(|value| if person.is_some() { value } else { Value::default() }));
    }
    let starts_signature = |at: &usize| *at == 0 || message[at - 1] == b'\n';
    let signature = ["-----BEGIN PGP ", "-----BEGIN SIGNED MESSAGE", "-----BEGIN SSH SIGNATURE"].iter();
    let signature = signature.filter_map(|start| message.rfind_iter(start).find(starts_signature)).max();
    let (unsigned, signature) = message.split_at(signature.unwrap_or(message.len()));
    let trailers = match (name, argument.strip_prefix("trailers")) {
        ("contents", Some(options)) => Some(options.trim_start_matches(':')),
        _ => (name == "trailers").then_some(argument),
    };
    if let Some(options) = trailers {
        let options = options.split(',').filter(|option| !option.is_empty()).map(str::as_bytes);
        let options = options.map(|option| {
            option.split_once_str("=").map_or((option, None), |(name, value)| (name, Some(value)))
        });
        let text = git_history::expand_trailers(unsigned, &Vec::from_iter(options));
        return text
            .map(|text| Some(text.into()))
            .ok_or_else(|| fatal!("unknown %(trailers) argument: {argument}"));
    }
    let number = |number: usize| Value { text: number.to_string().into(), number: Some(number as i64) };
    Ok(Some(match (name, argument.split_once('=').unwrap_or((argument, ""))) {
        ("objecttype", ("", _)) => object.kind.to_string().into(),
        ("objectsize", ("", _)) | ("raw", ("size", "")) => number(object.data.len()),
        ("raw", ("", _)) => object.data.to_vec().into(),
        ("numparent", ("", _)) => commit.map(|commit| number(commit.parents.len())).unwrap_or_default(),
        ("type", ("", _)) => {
            let header = tag.map_or(Ok(None), |tag| repo.objects.header(tag.target))?;
            header.map(|(kind, _)| kind.to_string()).unwrap_or_default().into()
        }
        ("subject", ("sanitize", "")) => slug(&subject_and_body(unsigned).0).into(),
        ("contents", ("signature", "")) => signature.into(),
        ("contents", ("size", "")) if commit.is_none() && tag.is_none() => Value::default(),
        ("contents", ("size", "")) => number(skip_blank_lines(&message).len()),
        ("tree", _) => return object_name(repo, commit.map(|commit| commit.tree).as_slice(), argument),
        ("parent", _) => return object_name(repo, commit.map_or(&[], |commit| &commit.parents), argument),
        ("object", ("", _)) => tag.map(|tag| tag.target.to_string()).unwrap_or_default().into(),
        ("tag", ("", _)) => tag.map(|tag| tag.name.clone()).unwrap_or_default().into(),
        ("subject", ("", _)) | ("contents", ("subject", _)) => subject_and_body(unsigned).0.into(),
        ("body", ("", _)) => subject_and_body(&message).1.into(),
        ("contents", ("body", _)) => subject_and_body(unsigned).1.into(),
        ("contents", ("", _)) => skip_blank_lines(&message).into(),
        ("contents", ("lines", count)) => {
            let count =
                count.parse().map_err(|_| fatal!("positive value expected contents:lines={count}"))?;
            bstr::join("\n    ", unsigned.lines().take(count)).into()
        }
        _ => return Ok(None),
    }))
}

/// What `git describe` says of `id`, given options such as `tags,abbrev=4`.
fn describe(id: ObjectId, options: &str) -> Result<Option<Value>> {
    let options = options.split(',').filter(|option| !option.is_empty()).map(str::as_bytes);
    let options: Vec<_> = options
        .map(|option| option.split_once_str("=").map_or((option, None), |(name, value)| (name, Some(value))))
        .collect();
    Ok(git_history::describe(id, &options)?.map(Value::from))
}

/// What is left of the `options` of an address from the first mistake on, if there is one.
fn unknown_email_option(mut options: &str) -> Option<&str> {
    while !options.is_empty() {
        let Some(rest) =
            ["trim", "localpart", "mailmap"].iter().find_map(|known| options.strip_prefix(known))
        else {
            return Some(options);
        };
        match rest.strip_prefix(',') {
            Some("") => return Some(""),
            Some(more) => options = more,
            None => return Some(rest).filter(|rest| !rest.is_empty()),
        }
    }
    None
}

fn signature_field(person: &Signature, part: &str, argument: &str) -> Result<Option<Value>> {
    Ok(Some(match (part, argument) {
        ("", "") => person.to_bytes().into(),
        ("name", "") => person.name.clone().into(),
        ("email", "") => [b"<", person.email.as_slice(), b">"].concat().into(),
        ("email", "trim") => person.email.clone().into(),
        ("email", "localpart" | "trim,localpart" | "localpart,trim") => {
            person.email.split_str("@").next().unwrap_or_default().into()
        }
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
