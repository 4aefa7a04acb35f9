//! `.mailmap`: the proper names and addresses of people who committed under others.

use git_repo::{ByteSlice, Kind, Repo, Result, Signature, files};

use crate::resolve_as;

#[derive(Default)]
struct Entry {
    name: Option<Vec<u8>>,
    email: Option<Vec<u8>>,
    /// If present, only commits with this name are meant.
    known_name: Option<Vec<u8>>,
    known_email: Vec<u8>,
}

/// The mappings of a repository.
#[derive(Default)]
pub struct Mailmap(Vec<Entry>);

impl Mailmap {
    /// Reads the work tree's file, and those that `mailmap.blob` and `mailmap.file` name.
    pub fn load(repo: &Repo) -> Result<Self> {
        let mut texts = Vec::new();
        if let Some(file) =
            repo.work_tree.as_ref().map(|top| top.join(".mailmap")).filter(|file| !file.is_symlink())
        {
            texts.extend(files::read(&file)?);
        }
        if let Some(name) =
            repo.config.string("mailmap.blob").or(repo.is_bare().then_some("HEAD:.mailmap".into()))
        {
            texts.extend(resolve_as(repo, name, Kind::Blob)?.map(|id| repo.objects.blob(id)).transpose()?);
        }
        if let Some(file) = repo.config.path("mailmap.file") {
            texts.extend(files::read(&file)?);
        }
        Ok(Self::parse(&texts.join(&b'\n')))
    }

    /// Reads `.mailmap` in the working directory, and the file that `mailmap.file` names.
    pub fn outside_repository(config: &git_repo::Config) -> Result<Self> {
        let places = [Some(".mailmap".into()), config.path("mailmap.file")];
        let texts = places
            .into_iter()
            .flatten()
            .filter_map(|file: std::path::PathBuf| files::read(&file).transpose());
        Ok(Self::parse(&texts.collect::<Result<Vec<_>>>()?.join(&b'\n')))
    }

    /// The commit or tag `data`, with its people under their proper names.
    pub fn apply_to_object(&self, data: &[u8]) -> Vec<u8> {
        let (headers, message) = data.split_at(data.find("\n\n").map_or(data.len(), |end| end + 1));
        let mapped = |line: &[u8]| {
            let (role, rest) = line
                .split_once_str(" ")
                .filter(|(role, _)| matches!(*role, b"author" | b"committer" | b"tagger"))?;
            Some(
                [
                    role,
                    b" ",
                    &self.apply(&Signature::parse(rest)).identity()[..],
                    rest.split_once_str(">")?.1,
                ]
                .concat(),
            )
        };
        let lines =
            headers.lines_with_terminator().flat_map(|line| mapped(line).unwrap_or_else(|| line.into()));
        lines.chain(message.iter().copied()).collect()
    }

    fn parse(text: &[u8]) -> Self {
        let entry = |line: &[u8]| {
            let (name, email, rest) = address(line)?;
            Some(match address(rest) {
                Some((known_name, known_email, _)) => {
                    Entry { name, email: Some(email), known_name, known_email }
                }
                None => Entry { name, known_email: email, ..Entry::default() },
            })
        };
        Self(
            text.split(|&byte| byte == b'\n')
                .filter(|line| !line.starts_with(b"#"))
                .filter_map(entry)
                .collect(),
        )
    }

    /// `person` under their proper name and address.
    pub fn apply(&self, person: &Signature) -> Signature {
        let (Signature { name, email, .. }, mut proper) = (person, person.clone());
        let entries = || self.0.iter().filter(|entry| entry.known_email.eq_ignore_ascii_case(email));
        let exact = entries()
            .rfind(|entry| entry.known_name.as_ref().is_some_and(|known| known.eq_ignore_ascii_case(name)));
        for entry in entries().filter(|entry| exact.is_none() && entry.known_name.is_none()).chain(exact) {
            proper.name = entry.name.clone().map_or(proper.name, Into::into);
            proper.email = entry.email.clone().map_or(proper.email, Into::into);
        }
        proper
    }
}

type Address<'a> = (Option<Vec<u8>>, Vec<u8>, &'a [u8]);

/// Reads `Name <email>`, and returns what follows as well.
fn address(text: &[u8]) -> Option<Address<'_>> {
    let open = memchr::memchr(b'<', text)?;
    let close = open + memchr::memchr(b'>', &text[open..])?;
    let name = Some(text[..open].trim_ascii().to_vec()).filter(|name| !name.is_empty());
    Some((name, text[open + 1..close].to_vec(), &text[close + 1..]))
}
