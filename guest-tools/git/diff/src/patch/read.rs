//! Reads git's patches and plain unified diffs, skipping any text around them.

use super::{BinaryHunk, FilePatch, PatchHunk, PatchLine, Relation, names};
use crate::text::{Kind, chomp, lines, trim_end};

/// How to read a patch.
#[derive(Clone, Copy, Default)]
pub struct ReadOptions {
    /// How many leading components to drop from paths. By default one, unless a plain diff has none to drop.
    pub strip: Option<usize>,
    /// Count each hunk's lines, whatever its header says.
    pub recount: bool,
}

/// Why a patch cannot be read.
type Result<T> = std::result::Result<T, String>;

/// The patches in `text`.
pub fn read(text: &[u8], options: ReadOptions) -> Result<Vec<FilePatch<'_>>> {
    read_in(b"", text, options)
}

/// Like [`read`], for a user in `folder`, which ends in a slash. A plain diff's paths lose it if they have it.
pub fn read_in<'a>(folder: &[u8], text: &'a [u8], options: ReadOptions) -> Result<Vec<FilePatch<'a>>> {
    let mut reader = Reader { text, lines: lines(text), at: 0, uncounted: 0, options, folder: folder.into() };
    let mut patches = Vec::new();
    while let Some(mut patch) = reader.header()? {
        reader.body(&mut patch)?;
        patches.push(patch);
    }
    Ok(patches)
}

struct Reader<'a> {
    text: &'a [u8],
    lines: Vec<&'a [u8]>,
    at: usize,
    /// In its line numbers, git misses a `\ No newline` that ends a hunk.
    uncounted: usize,
    options: ReadOptions,
    folder: Vec<u8>,
}

impl<'a> Reader<'a> {
    /// A line after the next, or nothing past the end.
    fn peek(&self, ahead: usize) -> &'a [u8] {
        self.lines.get(self.at + ahead).copied().unwrap_or_default()
    }

    fn number(&self) -> usize {
        self.at + 1 - self.uncounted
    }

    fn header(&mut self) -> Result<Option<FilePatch<'a>>> {
        while self.at < self.lines.len() {
            let line = self.peek(0);
            if ranges(line).is_some() {
                let shown = String::from_utf8_lossy(chomp(line));
                return Err(format!("patch fragment without header at line {}: {shown}", self.number()));
            }
            if let Some(paths) = line.strip_prefix(b"diff --git ") {
                match self.git_header(paths)? {
                    Some(patch) => return Ok(Some(patch)),
                    None => continue,
                }
            }
            if line.starts_with(b"--- ")
                && self.peek(1).starts_with(b"+++ ")
                && self.peek(2).starts_with(b"@@ -")
            {
                return self.plain_header(&line[4..], &self.peek(1)[4..]).map(Some);
            }
            self.at += 1;
        }
        Ok(None)
    }

    fn plain_header(&mut self, first: &[u8], second: &[u8]) -> Result<FilePatch<'a>> {
        let [old, new] =
            [first, second].map(|line| Some(names::field(line)).filter(|name| name != b"/dev/null"));
        if self.options.strip.is_none() {
            self.options.strip = match [&old, &new].map(|name| self.guess_strip(name.as_ref()?)) {
                [None, guess] => guess,
                [first, second] => first.filter(|_| first == second),
            };
        }
        let (is_new, is_deleted) =
            (old.is_none() || names::has_epoch(first), new.is_none() || names::has_epoch(second));
        let path = match [old, new].map(|name| names::strip(&name?, self.options.strip.unwrap_or(1))) {
            // The longer name is a working copy, such as `file.new`.
            [Some(old), Some(new)] if new.starts_with(&old) => old,
            [_, Some(path)] | [Some(path), None] => path,
            [None, None] => {
                return Err(format!("unable to find filename in patch at line {}", self.number()));
            }
        };
        self.at += 2;
        let new_path = (is_new || !is_deleted).then(|| path.clone());
        Ok(FilePatch { old_path: (!is_new).then_some(path), new_path, ..FilePatch::default() })
    }

    /// How many components come before the part of `name` that is inside the user's folder, if it shows.
    fn guess_strip(&self, name: &[u8]) -> Option<usize> {
        let Some(slash) = name.iter().position(|&byte| byte == b'/') else { return Some(0) };
        let depth = self.folder.iter().filter(|&&byte| byte == b'/').count();
        let extra = [name, &name[slash + 1..]].iter().position(|rest| rest.starts_with(&self.folder));
        extra.filter(|_| depth > 0).map(|extra| depth + extra)
    }

    /// Nothing if no header line follows the first.
    fn git_header(&mut self, paths: &[u8]) -> Result<Option<FilePatch<'a>>> {
        let strip = self.options.strip.unwrap_or(1);
        let mut patch = FilePatch { is_from_git: true, ..FilePatch::default() };
        let (mut named, mut is_absent) = ([None, None], [false, false]);
        self.at += 1;
        let start = self.at;
        while let Some((key, value)) = header_line(self.peek(0)) {
            let side = usize::from(matches!(key, "+++ " | "rename to " | "copy to " | "deleted file mode "));
            match key {
                "--- " | "+++ " => self.name_side(&mut named[side], side, is_absent[side], value)?,
                "old mode " => patch.old_mode = Some(self.mode(value)?),
                "new mode " => patch.new_mode = Some(self.mode(value)?),
                "deleted file mode " => (patch.old_mode, is_absent[side]) = (Some(self.mode(value)?), true),
                "new file mode " => (patch.new_mode, is_absent[side]) = (Some(self.mode(value)?), true),
                "similarity index " | "dissimilarity index " => {
                    patch.score = number(value).map_or(0, |n| n.0 as u32)
                }
                "index " => {
                    let mut fields =
                        trim_end(value).split(|byte| b". ".contains(byte)).filter(|field| !field.is_empty());
                    patch.ids = [(); 2].map(|()| fields.next().unwrap_or_default());
                    patch.old_mode =
                        fields.next().map(|mode| self.mode(mode)).transpose()?.or(patch.old_mode);
                }
                _ => {
                    patch.relation =
                        Some(if key.starts_with("copy") { Relation::Copy } else { Relation::Rename });
                    named[side] = names::strip(&names::field(value), strip.saturating_sub(1));
                }
            }
            self.at += 1;
        }
        let usual = names::repeated(paths, strip);
        // A file that is made or removed has one name, and the first line gives it too.
        if let Some(side) = (0..2).find(|&side| is_absent[1 - side] && named[side].is_some())
            && usual.as_ref().is_some_and(|usual| named[side].as_ref() != Some(usual))
        {
            let (side, line) = (["old", "new"][side], self.number() - 1);
            return Err(format!("git apply: bad git-diff - inconsistent {side} filename on line {line}"));
        }
        if named == [None, None] && usual.is_none() {
            let (plural, line) = (if strip == 1 { "" } else { "s" }, self.number());
            let removing = format!("when removing {strip} leading pathname component{plural}");
            return Err(format!("git diff header lacks filename information {removing} (line {line})"));
        }
        [patch.old_path, patch.new_path] =
            [0, 1].map(|side| named[side].take().or_else(|| usual.clone()).filter(|_| !is_absent[side]));
        if [&patch.old_path, &patch.new_path].map(Option::is_none) != is_absent || is_absent == [true, true] {
            return Err(format!("git diff header lacks filename information (line {})", self.number()));
        }
        Ok((self.at > start).then_some(patch))
    }

    /// Takes in a `---` or `+++` line, which must agree with the lines before it.
    fn name_side(
        &self,
        known: &mut Option<Vec<u8>>,
        side: usize,
        is_absent: bool,
        value: &[u8],
    ) -> Result<()> {
        let (name, line) = (names::field(value), self.number());
        let path = names::strip(&name, self.options.strip.unwrap_or(1));
        if is_absent && name != b"/dev/null" {
            return Err(format!("git apply: bad git-diff - expected /dev/null on line {line}"));
        }
        if known.is_some() && *known != path {
            let side = ["old", "new"][side];
            return Err(format!("git apply: bad git-diff - inconsistent {side} filename on line {line}"));
        }
        *known = path.filter(|_| !is_absent);
        Ok(())
    }

    fn mode(&self, text: &[u8]) -> Result<u32> {
        let text = String::from_utf8_lossy(text);
        u32::from_str_radix(text.trim(), 8)
            .map_err(|_| format!("invalid mode on line {}: {text}", self.number()))
    }

    fn body(&mut self, patch: &mut FilePatch<'a>) -> Result<()> {
        while self.peek(0).starts_with(b"@@ -") {
            let hunk = self.hunk().ok_or_else(|| format!("corrupt patch at line {}", self.number()))?;
            patch.hunks.push(hunk);
        }
        let has = |kind| patch.lines(kind).chain(patch.lines(Kind::Context)).next().is_some();
        let path = String::from_utf8_lossy(patch.path());
        if patch.old_path.is_none() && has(Kind::Removed) {
            return Err(format!("new file {path} depends on old contents"));
        }
        if patch.new_path.is_none() && has(Kind::Added) {
            return Err(format!("deleted file {path} still has contents"));
        }
        if !patch.hunks.is_empty() {
            return Ok(());
        }
        let line = self.peek(0);
        if line == b"GIT binary patch\n" {
            self.at += 1;
            patch.binary = Some([self.binary_hunk()?, self.binary_hunk()?]);
        } else if line.ends_with(b" differ\n")
            && (line.starts_with(b"Binary files ") || line.starts_with(b"Files "))
        {
            self.at += 1;
            patch.binary = Some([None, None]);
        } else if patch.old_path == patch.new_path && patch.new_mode.is_none() {
            return Err(format!("patch with only garbage at line {}", self.number()));
        }
        Ok(())
    }

    /// On failure, the next line is the one at fault.
    fn hunk(&mut self) -> Option<PatchHunk<'a>> {
        let first = self.peek(0);
        let (starts, mut left) = ranges(first)?;
        self.at += 1;
        if self.options.recount {
            left = self.recount();
        }
        let mut lines = Vec::new();
        while left != [0, 0] {
            let (kind, text) = hunk_line(self.peek(0))?;
            left[0] = left[0].checked_sub(usize::from(kind != Kind::Added))?;
            left[1] = left[1].checked_sub(usize::from(kind != Kind::Removed))?;
            let is_unterminated = self.peek(1).starts_with(b"\\ ");
            lines.push(PatchLine {
                kind,
                text: if is_unterminated { chomp(text) } else { text },
                number: self.number(),
            });
            self.at += 1 + usize::from(is_unterminated);
        }
        if !self.options.recount && lines.iter().all(|line| line.kind == Kind::Context) {
            return None;
        }
        let offset = |line: &[u8]| line.as_ptr().addr() - self.text.as_ptr().addr();
        let last = self.lines[self.at - 1];
        self.uncounted += usize::from(last.starts_with(b"\\"));
        Some(PatchHunk { starts, lines, source: &self.text[offset(first)..offset(last) + last.len()] })
    }

    fn recount(&self) -> [usize; 2] {
        let body = self.lines[self.at..].iter().filter(|line| !line.starts_with(b"\\"));
        let kinds = body.map_while(|line| hunk_line(line)).map(|(kind, _)| kind);
        [Kind::Added, Kind::Removed].map(|other| kinds.clone().filter(|kind| *kind != other).count())
    }

    fn binary_hunk(&mut self) -> Result<Option<BinaryHunk>> {
        let line = self.peek(0);
        let Some(size) = line.strip_prefix(b"literal ").or(line.strip_prefix(b"delta ")).and_then(number)
        else {
            return Ok(None);
        };
        let data = &self.lines[self.at + 1..];
        let data = &data[..data.iter().position(|line| *line == b"\n").unwrap_or(data.len())];
        let hunk = BinaryHunk::decode(line.starts_with(b"delta"), size.0, data);
        let hunk = hunk.ok_or_else(|| format!("corrupt binary patch at line {}", self.number()))?;
        self.at += data.len() + 2;
        Ok(Some(hunk))
    }
}

fn header_line(line: &[u8]) -> Option<(&'static str, &[u8])> {
    const KEYS: [&str; 13] = [
        "--- ",
        "+++ ",
        "old mode ",
        "new mode ",
        "deleted file mode ",
        "new file mode ",
        "copy from ",
        "copy to ",
        "rename from ",
        "rename to ",
        "similarity index ",
        "dissimilarity index ",
        "index ",
    ];
    KEYS.into_iter().find_map(|key| Some((key, line.strip_prefix(key.as_bytes())?)))
}

fn hunk_line(line: &[u8]) -> Option<(Kind, &[u8])> {
    match line {
        // Editors strip the space from an empty line of context.
        [b'\n'] => Some((Kind::Context, line)),
        [b' ', .., b'\n'] => Some((Kind::Context, &line[1..])),
        [b'-', .., b'\n'] => Some((Kind::Removed, &line[1..])),
        [b'+', .., b'\n'] => Some((Kind::Added, &line[1..])),
        _ => None,
    }
}

/// The starts and the lengths in `@@ -1,2 +1,3 @@`.
fn ranges(line: &[u8]) -> Option<([usize; 2], [usize; 2])> {
    fn range(text: &[u8]) -> Option<(usize, usize, &[u8])> {
        let (start, rest) = number(text)?;
        let (length, rest) = rest.strip_prefix(b",").map_or(Some((1, rest)), number)?;
        Some((start, length, rest))
    }
    let (old_start, old_length, rest) = range(line.strip_prefix(b"@@ -")?)?;
    let (new_start, new_length, rest) = range(rest.strip_prefix(b" +")?)?;
    rest.starts_with(b" @@").then_some(([old_start, new_start], [old_length, new_length]))
}

fn number(text: &[u8]) -> Option<(usize, &[u8])> {
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    Some((str::from_utf8(digits).ok()?.parse().ok()?, rest))
}
