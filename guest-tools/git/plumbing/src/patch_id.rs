//! `git patch-id`.

use git_diff::text::is_space;
use git_repo::{Args, ByteSlice, Config, NULL_ID, ObjectId, Result, fatal};
use git_shared::paths::read_stdin;
use git_shared::say;

/// The help.
pub const USAGE: &str = "\
Give each patch on standard input a name that ignores line numbers and white space

usage: git patch-id [--stable | --unstable | --verbatim]
";

/// One commit's patch, as far as it has been read.
#[derive(Default)]
struct Patch<'a> {
    /// The text that counts, for each file.
    files: Vec<Vec<u8>>,
    /// The old and new lines that the hunk still has, or none within a file's header.
    remaining: Option<(usize, usize)>,
    /// The two names on the file's `index` line.
    blobs: &'a [u8],
    is_binary: bool,
    /// Something other than a patch has followed it.
    is_over: bool,
}

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let config = Config::here()?;
    let mut is_verbatim = config.flag("patchid.verbatim", false)?;
    let mut is_stable = is_verbatim || config.flag("patchid.stable", false)?;
    while let Some(flag) = args.next_flag()? {
        (is_stable, is_verbatim) = match flag.as_str() {
            "--stable" => (true, false),
            "--unstable" => (false, false),
            "--verbatim" => (true, true),
            _ => return Err(args.unsupported()),
        };
    }
    let input = read_stdin()?;
    let (mut commit, mut patch) = (NULL_ID, Patch::default());
    for line in input.lines_with_terminator() {
        let rest = line.strip_prefix(b"commit ").or(line.strip_prefix(b"From ")).unwrap_or(line);
        let next = rest.get(..40).and_then(|hex| ObjectId::from_hex(hex).ok());
        if next.is_none() {
            patch.read(line, is_verbatim);
        }
        if next.is_some() || patch.is_over {
            std::mem::take(&mut patch).print(commit, is_stable)?;
            commit = next.unwrap_or(NULL_ID);
        }
    }
    patch.print(commit, is_stable).map(|()| 0)
}

impl<'a> Patch<'a> {
    fn read(&mut self, line: &'a [u8], is_verbatim: bool) {
        let is_between_hunks = self.is_binary || self.files.is_empty() || self.remaining == Some((0, 0));
        match self.remaining {
            _ if line.starts_with(b"\\ ") && !is_verbatim => return,
            _ if line.starts_with(b"\\ ") => {}
            _ if is_between_hunks && line.starts_with(b"diff ") => {
                self.files.push(Vec::new());
                (self.remaining, self.is_binary) = (None, false);
            }
            _ if self.is_binary || self.files.is_empty() => return,
            None | Some((0, 0)) if line.starts_with(b"@@ -") => {
                let count = |range: &[u8]| {
                    range
                        .split_once_str(",")
                        .map_or(1, |(_, count)| count.to_str_lossy().parse().unwrap_or(0))
                };
                let mut counts = line.split_str(" ").skip(1).map(count);
                self.remaining = counts.next().zip(counts.next());
                return;
            }
            None if line.starts_with(b"index ") => {
                self.blobs = line.fields().nth(1).unwrap_or_default();
                return;
            }
            None if line.starts_with(b"GIT binary patch") || line.starts_with(b"Binary files") => {
                self.is_binary = true;
                return self.add(&self.blobs.replace("..", ""), true);
            }
            None if line.starts_with(b"--- ")
                || line.starts_with(b"+++ ")
                || line[0].is_ascii_alphabetic() => {}
            None | Some((0, 0)) => {
                self.is_over = true;
                return;
            }
            Some((old, new)) => {
                let less = |count: usize, sign| {
                    count.saturating_sub(usize::from(line[0] == sign || line[0] == b' '))
                };
                self.remaining = Some((less(old, b'-'), less(new, b'+')));
            }
        }
        self.add(line, is_verbatim);
    }

    fn add(&mut self, text: &[u8], is_verbatim: bool) {
        if let Some(file) = self.files.last_mut() {
            file.extend(text.iter().filter(|byte| is_verbatim || !is_space(byte)));
        }
    }

    /// A stable name is the sum of those of the files, so that their order does not count.
    fn print(self, commit: ObjectId, is_stable: bool) -> Result<()> {
        if self.files.is_empty() {
            return Ok(());
        }
        let mut sum = [0; 20];
        for part in if is_stable { self.files } else { vec![self.files.concat()] } {
            let (mut hasher, mut carry) = (gix_hash::hasher(gix_hash::Kind::Sha1), 0);
            hasher.update(&part);
            for (total, &byte) in
                sum.iter_mut().zip(hasher.try_finalize().map_err(|error| fatal!("{error}"))?.as_slice())
            {
                [*total, carry] = (u16::from(*total) + u16::from(byte) + u16::from(carry)).to_le_bytes();
            }
        }
        say!(ObjectId::from(sum), " ", commit, "\n")
    }
}
