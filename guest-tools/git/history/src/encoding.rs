//! The encodings of commit messages that this git can convert between.

use git_repo::{ByteSlice, Commit, Config, ObjectId, Repo, Result};

/// How characters are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// UTF-8.
    Utf8,
    /// ISO 8859-1.
    Latin1,
}

impl Encoding {
    /// The one that is called `name`.
    pub fn named(name: &[u8]) -> Option<Self> {
        match &name.to_ascii_lowercase()[..] {
            b"utf-8" | b"utf8" => Some(Self::Utf8),
            b"iso-8859-1" | b"iso8859-1" | b"latin1" | b"latin-1" => Some(Self::Latin1),
            _ => None,
        }
    }

    /// That of new commits.
    pub fn of_commits(config: &Config) -> Self {
        config.commit_encoding().and_then(|name| Self::named(name)).unwrap_or(Self::Utf8)
    }

    /// That in which commits are shown.
    pub fn of_output(config: &Config) -> Self {
        let chosen = config.string("i18n.logOutputEncoding").and_then(|name| Self::named(name));
        chosen.unwrap_or_else(|| Self::of_commits(config))
    }

    /// Converts `text` from UTF-8. As in git, a text that cannot be converted stays as it is.
    pub fn encode(self, text: Vec<u8>) -> Vec<u8> {
        let latin = || -> Option<Vec<u8>> {
            text.to_str().ok()?.chars().map(|letter| letter.try_into().ok()).collect()
        };
        if self == Self::Latin1 { latin().unwrap_or(text) } else { text }
    }

    /// The commit `id`, with its message and names in this encoding.
    pub fn read_commit(self, repo: &Repo, id: ObjectId) -> Result<Commit> {
        let mut commit = read_commit(repo, id)?;
        for text in [&mut commit.message, &mut commit.author.name, &mut commit.committer.name] {
            *text = self.encode(std::mem::take(text).into()).into();
        }
        Ok(commit)
    }
}

/// The commit `id`, in UTF-8 if it was in Latin-1. Other encodings are left as they are.
pub fn read_commit(repo: &Repo, id: ObjectId) -> Result<Commit> {
    let mut commit = repo.objects.commit(id)?;
    if commit.encoding.as_ref().and_then(|name| Encoding::named(name)) == Some(Encoding::Latin1) {
        for text in [&mut commit.message, &mut commit.author.name, &mut commit.committer.name] {
            *text = text.iter().copied().map(char::from).collect::<String>().into();
        }
    }
    Ok(commit)
}
