//! `read_file`, `write_file` and `edit_file`. Each acts as the sandbox's user.

use std::io;
use std::num::NonZero;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock};
use rmcp::schemars::JsonSchema;
use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use wentle::{FileKind, FileReader};

use super::shell::Shells;
use super::tool::{self, Arguments, Failure, Outcome};
use super::transcript::{Budget, Transcript};
use crate::service;
use crate::service::decoder::Decoder;
use crate::service::files::{SandboxHandle, save};
use crate::service::path::check_length;

/// The largest file that is edited, before and after. It is held in the host's memory.
const MAX_EDITED: usize = 16 << 20;

/// In Base64 this leaves a result under 1 MiB, which is the most that the official Python client takes.
pub const MAX_IMAGE: usize = 720 << 10;

/// Reads a text file in the sandbox, or some of its lines. If that is too long, the middle is cut and the result says
/// which lines are missing. A PNG, JPEG, GIF or WebP file comes back as an image that you can look at.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct ReadFile {
    /// Absolute, or relative to the directory that the bash tool's shell is in.
    path: String,
    /// The first line to read, counting from 1.
    offset: Option<NonZero<u64>>,
    /// The most lines to read.
    limit: Option<NonZero<u64>>,
    /// Longer text is cut in the middle. The default is 10000.
    #[schemars(with = "Option<usize>")]
    max_output_tokens: Option<Budget>,
}

impl Arguments for ReadFile {
    const TOOL: &str = "read_file";
}

impl ReadFile {
    pub async fn run(self, handle: &SandboxHandle, shells: &Shells, owner: &[u8]) -> Outcome {
        let (files, path) = (handle.sandbox.files(), resolve(handle, shells, owner, &self.path).await?);
        let mut reader = BufReader::with_capacity(64 << 10, files.open(&path).await?);
        match image_type(reader.fill_buf().await.map_err(unreadable(&path))?) {
            Some(media_type) => read_image(reader, &path, media_type).await,
            None => self.read_text(reader, &path).await,
        }
    }

    async fn read_text(&self, mut reader: BufReader<FileReader>, path: &str) -> Outcome {
        let first = self.offset.map_or(1, NonZero::get);
        let wanted = first..first.saturating_add(self.limit.map_or(u64::MAX, NonZero::get));
        let (mut transcript, mut decoder) = (Transcript::default(), Decoder::default());
        // The line that the next byte belongs to, and the last that has had one.
        let (mut line, mut last) = (1, 0);
        while line < wanted.end {
            let bytes = reader.fill_buf().await.map_err(unreadable(path))?;
            if bytes.is_empty() {
                break;
            }
            // This also ends the reading of a sparse file, which can be of any size.
            if bytes.contains(&0) {
                let advice = "look at it with a command such as file, xxd or iconv";
                return Err(Failure(format!("{path} is binary, or is not UTF-8 text: {advice}")));
            }
            for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
                if wanted.contains(&line) {
                    transcript.push(&decoder.feed(piece));
                }
                last = line;
                line += u64::from(piece.ends_with(b"\n"));
            }
            let count = bytes.len();
            reader.consume(count);
        }
        transcript.push(&decoder.finish());
        if last == 0 {
            return Ok(tool::text("[the file is empty]"));
        }
        if last < first {
            return Err(Failure(format!("`offset` is {first}, but the last line of {path} is {last}")));
        }

        let mut fitted = transcript.fit(self.max_output_tokens.unwrap_or_default());
        if let Some(cut) = fitted.cut {
            let (from, to) = (first + cut.lines.0, (first + cut.lines.1).min(last));
            fitted.text += &format!("\n[the cut is from line {from} to line {to}; see `offset` and `limit`]");
        }
        Ok(tool::text(fitted.text))
    }
}

/// The media type of a file that starts so, if it is one that models can look at.
fn image_type(start: &[u8]) -> Option<&'static str> {
    match start {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        // A text may start with these letters too.
        _ if !start.contains(&0) => None,
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

async fn read_image(reader: impl AsyncRead + Unpin, path: &str, media_type: &str) -> Outcome {
    let too_large = || Failure(format!("{path}: read_file returns images of up to {} KiB", MAX_IMAGE >> 10));
    let image = read_at_most(reader, path, MAX_IMAGE).await?.ok_or_else(too_large)?;
    Ok(CallToolResult::success(vec![ContentBlock::image(BASE64_STANDARD.encode(image), media_type)]))
}

/// Writes a text file in the sandbox, replacing what it held. Missing directories are made.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct WriteFile {
    /// Absolute, or relative to the directory that the bash tool's shell is in.
    path: String,
    /// The whole of the file, written exactly as it is given.
    content: String,
}

impl Arguments for WriteFile {
    const TOOL: &str = "write_file";
}

impl WriteFile {
    pub async fn run(self, handle: &SandboxHandle, shells: &Shells, owner: &[u8]) -> Outcome {
        let (path, content) = (resolve(handle, shells, owner, &self.path).await?, self.content);
        let size = plural(content.len(), "byte");
        save(handle, handle.lock_writes().await, &path, content.into()).await?;
        Ok(tool::text(format!("Wrote {size} to {path}")))
    }
}

/// Replaces text in a file in the sandbox. old_string must occur exactly once, unless replace_all is true. In a file
/// whose lines all end in CRLF, a newline in either string stands for CRLF.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct EditFile {
    /// Absolute, or relative to the directory that the bash tool's shell is in.
    path: String,
    /// The exact text to replace, with its indentation.
    old_string: String,
    /// What to put in its place.
    new_string: String,
    /// Replace every occurrence.
    #[serde(default)]
    replace_all: bool,
}

impl Arguments for EditFile {
    const TOOL: &str = "edit_file";
}

impl EditFile {
    pub async fn run(mut self, handle: &SandboxHandle, shells: &Shells, owner: &[u8]) -> Outcome {
        self.path = resolve(handle, shells, owner, &self.path).await?;
        let (path, guard) = (self.path.clone(), handle.lock_writes().await);
        let file = handle.sandbox.files().open(&path).await?;
        let contents = read_at_most(file, &path, MAX_EDITED).await?.ok_or_else(|| too_large(&path))?;
        // The guard moves to the thread, so that edits whose calls are cancelled do not pile up.
        let edit = tokio::task::spawn_blocking(move || (self.apply(&contents), guard));
        let (outcome, guard) = edit.await.map_err(service::Error::internal)?;
        let (edited, count) = outcome?;
        save(handle, guard, &path, edited).await?;
        Ok(tool::text(format!("Replaced {} in {path}", plural(count, "occurrence"))))
    }

    /// The new contents, and the number of replacements. Bytes that are not UTF-8 stay as they are.
    fn apply(&self, contents: &[u8]) -> Outcome<(Vec<u8>, usize)> {
        let (path, mut old, mut new) = (&self.path, self.old_string.clone(), self.new_string.clone());
        if old.is_empty() {
            return Err(Failure("`old_string` is empty; to write a whole file, use write_file".into()));
        }
        if uses_crlf(contents) && !old.contains('\r') {
            [old, new] = [old, new].map(|text| text.replace("\r\n", "\n").replace('\n', "\r\n"));
        }
        let count: usize = contents.utf8_chunks().map(|chunk| chunk.valid().matches(&old).count()).sum();
        if count == 0 {
            return Err(Failure(format!("`old_string` is not in {path}; it must match exactly")));
        }
        if count > 1 && !self.replace_all {
            let advice = "add some of the text around it, or set `replace_all`";
            return Err(Failure(format!("`old_string` occurs {count} times in {path}: {advice}")));
        }
        if (contents.len() - count * old.len()).saturating_add(new.len().saturating_mul(count)) > MAX_EDITED {
            return Err(too_large(path));
        }
        let mut edited = Vec::new();
        for chunk in contents.utf8_chunks() {
            edited.extend(chunk.valid().replace(&old, &new).bytes().chain(chunk.invalid().iter().copied()));
        }
        Ok((edited, count))
    }
}

fn uses_crlf(contents: &[u8]) -> bool {
    let mut lines = contents.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"));
    contents.contains(&b'\n') && lines.all(|line| line.ends_with(b"\r\n"))
}

/// Makes a path absolute, from the directory of the owner's shell, or from where that would start. Refuses the paths
/// that would otherwise give a puzzling error, or make a directory called `~`.
async fn resolve(handle: &SandboxHandle, shells: &Shells, owner: &[u8], path: &str) -> Outcome<String> {
    let refuse = |cause: &str| Failure(format!("{path}: {cause}; give an absolute path"));
    let absolute = match check_length(path)? {
        "" => return Err(Failure("`path` is empty".into())),
        _ if path.contains('\0') => return Err(Failure("`path` holds a NUL character".into())),
        _ if Path::new(path).starts_with("~") => return Err(refuse("`~` is not expanded")),
        _ if path.starts_with('/') => path.to_owned(),
        _ => {
            let directory = shells.current_dir(owner).await.map_err(refuse)?;
            let joined = directory.as_deref().unwrap_or(handle.sandbox.current_dir()).join(path);
            joined
                .to_str()
                .ok_or_else(|| refuse("the name of the shell's directory is not UTF-8"))?
                .to_owned()
        }
    };
    match handle.sandbox.files().metadata(&absolute).await {
        Ok(found) if found.kind == FileKind::Other => {
            Err(Failure(format!("{absolute} is a device or a pipe, not a regular file")))
        }
        _ => Ok(absolute),
    }
}

/// `None` if there is more than `limit`.
async fn read_at_most(reader: impl AsyncRead + Unpin, path: &str, limit: usize) -> Outcome<Option<Vec<u8>>> {
    let mut contents = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut contents).await.map_err(unreadable(path))?;
    Ok((contents.len() <= limit).then_some(contents))
}

fn unreadable(path: &str) -> impl FnOnce(io::Error) -> Failure {
    move |error| Failure(format!("{path}: {error}"))
}

fn too_large(path: &str) -> Failure {
    Failure(format!("{path}: edit_file handles files of up to {} MiB; use sed", MAX_EDITED >> 20))
}

fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
