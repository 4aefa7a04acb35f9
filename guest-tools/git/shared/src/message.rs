//! Messages of commits and tags: gathering, tidying and editing them.

use std::path::Path;

use git_history::message::trailer_block;
use git_repo::{Args, BString, ByteSlice, ByteVec, Context, Error, Repo, Result, Signature, fatal};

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
    /// Whether the message is in a file.
    pub fn is_from_file(&self) -> bool {
        self.file.is_some()
    }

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
        strip_space(text, (self == Self::Strip).then(|| comment_start(repo)))
    }
}

/// `text` without blanks at the ends of lines, extra blank lines, and the lines that start with `comment`.
pub fn strip_space(text: &[u8], comment: Option<&[u8]>) -> BString {
    let (mut result, mut after_blank) = (BString::default(), false);
    for line in text.lines().filter(|line| comment.is_none_or(|comment| !line.starts_with(comment))) {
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

/// What starts a comment line.
pub fn comment_start(repo: &Repo) -> &[u8] {
    comment_start_in(&repo.config)
}

/// Like [`comment_start`], where there may be no repository.
pub fn comment_start_in(config: &git_repo::Config) -> &[u8] {
    let is_meant = |key: &BString| key == "core.commentstring" || key == "core.commentchar";
    let configured =
        config.settings.iter().rfind(|setting| is_meant(&setting.key)).map(|setting| setting.text());
    match configured {
        Some(start) if start == "auto" => UNUSED_MARK.get(),
        Some(start) if !start.is_empty() => start,
        _ => b"#",
    }
}

thread_local! {
    /// What `core.commentChar=auto` stands for.
    static UNUSED_MARK: std::cell::Cell<&'static [u8]> = const { std::cell::Cell::new(b"#") };
}

/// With `core.commentChar=auto`, makes comments start with a character that starts no line of `draft`.
pub fn choose_comment_start(repo: &Repo, draft: &[u8]) -> Result<()> {
    let unused = b"#;@!$%^&|:".chunks(1).find(|mark| !draft.lines().any(|line| line.starts_with(mark)));
    match unused {
        Some(mark) => UNUSED_MARK.set(mark),
        None if repo.config.string("core.commentChar").is_some_and(|it| it == "auto") => {
            return Err(git_repo::fatal!(
                "unable to select a comment character that is not used\nin the current commit message"
            ));
        }
        None => {}
    }
    Ok(())
}

/// `text`, up to the line with the [`SCISSORS`].
pub fn before_scissors<'a>(repo: &Repo, text: &'a [u8]) -> &'a [u8] {
    let line = [comment_start(repo), SCISSORS.as_bytes()].concat();
    &text[..text.lines_with_terminator().take_while(|other| *other != line).map(<[u8]>::len).sum()]
}

/// `text`, with each line made a comment.
pub fn commented(repo: &Repo, text: &[u8]) -> Vec<u8> {
    commented_with(comment_start(repo), text)
}

/// `text`, with `comment` before each line.
pub fn commented_with(comment: &[u8], text: &[u8]) -> Vec<u8> {
    let gap = |line: &[u8]| if matches!(line, [] | [b'\t', ..]) { "" } else { " " }.as_bytes();
    git_repo::bstr::concat(text.lines().flat_map(|line| [comment, gap(line), line, b"\n"]))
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

/// The line of [`SCISSORS`], and what it means.
pub fn scissors(repo: &Repo) -> Vec<u8> {
    let meaning =
        commented(repo, b"Do not modify or remove the line above.\nEverything below it will be ignored.");
    [comment_start(repo), SCISSORS.as_bytes(), &meaning].concat()
}

/// Adds `Signed-off-by` for `person` to the trailers of `message`, above any comments that end it.
pub fn sign_off(repo: &Repo, message: &mut BString, person: &Signature) {
    let trailer = [b"Signed-off-by: ", person.identity().as_slice()].concat();
    let (above, comment) = (before_scissors(repo, message), comment_start(repo));
    let tail =
        above.lines_with_terminator().rev().take_while(|line| *line == b"\n" || line.starts_with(comment));
    let end = above.len() - tail.map(<[u8]>::len).sum::<usize>();
    let is_blank = message[end..].iter().all(|&byte| byte == b'\n');
    let end = if is_blank { above.len() } else { end };
    let rest = message.split_off(end);
    end_line(message);
    match trailer_block(message).last() {
        _ if message.trim_ascii_end() == trailer => {}
        // This leaves room for a subject.
        _ if message.len() < 2 => *message = [b"\n\n", trailer.as_slice(), b"\n"].concat().into(),
        None if message.ends_with(b"\n\n") => message.extend(trailer.iter().chain(b"\n")),
        _ => add_trailer(message, &trailer),
    }
    message.extend(rest);
}

/// The comment that lists the `conflicts` below a merge's message.
pub fn list_conflicts(repo: &Repo, conflicts: &[git_repo::Entry], cleanup: Cleanup) -> Vec<u8> {
    let mut list = BString::from("Conflicts:\n");
    for stages in conflicts.chunk_by(|a, b| a.path == b.path) {
        git_diff::put!(&mut list, "\t", stages[0].path, "\n");
    }
    let cut = if cleanup == Cleanup::Scissors {
        [&scissors(repo), comment_start(repo), b"\n"].concat()
    } else {
        Vec::new()
    };
    [b"\n", cut.as_slice(), &commented(repo, &list)].concat()
}

/// Lets the user edit the message in the file `path`.
pub fn edit(repo: &Repo, path: &Path) -> Result<()> {
    super::editor::edit(repo, path)
        .map_err(|_| Error::plain("Please supply the message using either -m or -F option.", 1))
}
