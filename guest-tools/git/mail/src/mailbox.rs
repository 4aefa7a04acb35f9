//! Files that hold several mails, each after a line that starts with `From `.

use git_repo::ByteSlice;

/// How such a file is read.
#[derive(Clone, Copy, Default)]
pub struct Mailbox {
    /// Lines keep the carriage returns that end them.
    pub keeps_returns: bool,
    /// A line that starts with `>` and then like a separator has one `>` too many.
    pub is_escaped: bool,
}

/// Whether `line` starts a mail: it has a time of day, and then a year.
pub fn is_separator(line: &[u8]) -> bool {
    let Some((before, after)) = line.strip_prefix(b"From ").and_then(|rest| rest.rsplit_once_str(":")) else {
        return false;
    };
    let is_time = matches!(before, [.., b'0'..=b'9', _, b'0'..=b'9', b'0'..=b'9'])
        && matches!(after, [b'0'..=b'9', b'0'..=b'9', ..]);
    let year = || {
        after[2..]
            .trim_ascii_start()
            .split(|byte| !byte.is_ascii_digit())
            .next()?
            .to_str()
            .ok()?
            .parse::<u32>()
            .ok()
    };
    is_time && year() > Some(90)
}

impl Mailbox {
    /// The mails in `text`. One with no separator is all of it.
    pub fn split(self, text: &[u8]) -> Vec<Vec<u8>> {
        let (text, mut mails) = (text.trim_ascii_start(), Vec::<Vec<u8>>::new());
        let is_bare = !text.lines().next().is_some_and(is_separator);
        for mut line in text.lines_with_terminator() {
            if mails.is_empty() || !is_bare && is_separator(line) {
                mails.push(Vec::new());
            }
            if self.is_escaped
                && line.starts_with(b">")
                && line.trim_start_with(|c| c == '>').starts_with(b"From ")
            {
                line = &line[1..];
            }
            let last = mails.len() - 1;
            match line.strip_suffix(b"\r\n").filter(|_| !self.keeps_returns) {
                Some(text) => git_diff::put!(&mut mails[last], text, "\n"),
                None => mails[last].extend(line),
            }
        }
        mails
    }
}
