//! Messages of commits and tags: gathering, tidying and editing them.

use std::path::Path;

use git_history::message::trailer_block;
use git_repo::{Args, BString, ByteSlice, ByteVec, Context, Error, Repo, Result, fatal};

use super::paths::read_input;

/// After the comment character, the line from which [`Cleanup::Scissors`] drops everything.
pub const SCISSORS: &str = " ------------------------ >8 ------------------------\n";

/// `-m` and `-F`.
#[derive(Default)]
pub struct Given {
    paragraphs: Vec<BString>,
    file: Option<BString>,
}

impl Given {
    /// Acts on `flag` if it is one of the two, and returns whether it was.
    pub fn take(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        match flag {
            "-m" | "--message" => self.paragraphs.push(args.value()?),
            "-F" | "--file" => self.file = Some(args.value()?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The message, if one was given.
    pub fn read(&self, repo: &Repo) -> Result<Option<BString>> {
        match (&self.file, self.paragraphs.is_empty()) {
            (Some(_), false) => Err(super::incompatible("-m", "-F")),
            (Some(file), true) => Ok(Some(
                read_input(repo, file).context(|| format!("could not read log file '{file}'"))?.into(),
            )),
            (None, true) => Ok(None),
            (None, false) => {
                let mut text = BString::default();
                for paragraph in &self.paragraphs {
                    if !text.is_empty() {
                        text.push(b'\n');
                    }
                    text.push_str(paragraph);
                    end_line(&mut text);
                }
                Ok(Some(text))
            }
        }
    }
}

fn end_line(text: &mut BString) {
    if !text.is_empty() && !text.ends_with(b"\n") {
        text.push(b'\n');
    }
}

/// What is taken out of a message.
#[derive(Clone, Copy, PartialEq)]
pub enum Cleanup {
    /// Nothing.
    Verbatim,
    /// Blanks at the ends of lines, and extra blank lines.
    Whitespace,
    /// Those, and comments.
    Strip,
    /// White space, and everything from the [`SCISSORS`] on.
    Scissors,
}

impl Cleanup {
    /// The mode `name`, for a message that may have been `edited`.
    pub fn parse(name: &[u8], edited: bool) -> Result<Self> {
        match name {
            b"verbatim" => Ok(Self::Verbatim),
            b"strip" => Ok(Self::Strip),
            b"default" if edited => Ok(Self::Strip),
            b"scissors" if edited => Ok(Self::Scissors),
            b"whitespace" | b"default" | b"scissors" => Ok(Self::Whitespace),
            _ => Err(fatal!("Invalid cleanup mode {}", name.as_bstr())),
        }
    }

    /// `text`, cleaned up.
    pub fn apply(self, repo: &Repo, text: &[u8]) -> BString {
        let text = match self {
            Self::Verbatim => return text.into(),
            Self::Scissors => before_scissors(repo, text),
            Self::Whitespace | Self::Strip => text,
        };
        let comment = comment_start(repo);
        let (mut result, mut after_blank) = (BString::default(), false);
        for line in text.lines().filter(|line| self != Self::Strip || !line.starts_with(comment)) {
            let line = git_diff::text::trim_end(line);
            if !line.is_empty() {
                if after_blank && !result.is_empty() {
                    result.push(b'\n');
                }
                result.push_str(line);
                result.push(b'\n');
            }
            after_blank = line.is_empty();
        }
        result
    }
}

/// What starts a comment line.
pub fn comment_start(repo: &Repo) -> &[u8] {
    let configured = repo.config.string("core.commentString").or(repo.config.string("core.commentChar"));
    configured.filter(|start| *start != "auto" && !start.is_empty()).map_or(b"#", |start| start)
}

/// `text`, up to the line with the [`SCISSORS`].
pub fn before_scissors<'a>(repo: &Repo, text: &'a [u8]) -> &'a [u8] {
    let line = [comment_start(repo), SCISSORS.as_bytes()].concat();
    &text[..text.lines_with_terminator().take_while(|other| *other != line).map(<[u8]>::len).sum()]
}

/// `text`, with each line made a comment.
pub fn commented(repo: &Repo, text: &[u8]) -> Vec<u8> {
    let gap = |line: &[u8]| if matches!(line, [] | [b'\t', ..]) { "" } else { " " }.as_bytes();
    git_repo::bstr::concat(text.lines().flat_map(|line| [comment_start(repo), gap(line), line, b"\n"]))
}

/// Adds the line `trailer` to the trailers that end `message`, unless it is the last of them already.
pub fn add_trailer(message: &mut BString, trailer: &[u8]) {
    end_line(message);
    match trailer_block(message).last() {
        Some(last) if last.trim_ascii_end() == trailer => return,
        Some(_) => {}
        None => message.push(b'\n'),
    }
    message.push_str(trailer);
    message.push(b'\n');
}

/// Lets the user edit the message in the file `path`.
pub fn edit(repo: &Repo, path: &Path) -> Result<()> {
    super::editor::edit(repo, path)
        .map_err(|_| Error::plain("Please supply the message using either -m or -F option.", 1))
}
