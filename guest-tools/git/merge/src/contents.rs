//! Merging the contents of one file, with the driver that its attributes name.

use std::io::Write;

use git_diff::text::{self, Favour, MergeRules};
use git_repo::files::{self, Temporary};
use git_repo::{Attribute, BString, ByteSlice, ByteVec, Context, Error, Kind, Repo, Result, fatal, process};

use crate::{BASE, OURS, Options, THEIRS};

/// A merged file.
pub struct Contents {
    /// Its bytes, with any conflict markers.
    pub data: Vec<u8>,
    /// Whether there is no conflict.
    pub is_clean: bool,
    /// Whether the conflict is that the file is binary. It then stays as we have it.
    pub is_binary: bool,
}

/// One file to merge.
pub(crate) struct Job<'a> {
    pub path: &'a [u8],
    pub texts: [&'a [u8]; 3],
    pub labels: [&'a [u8]; 3],
    /// The result will be the base of another merge.
    pub is_virtual: bool,
    /// Markers that may end up within others are this much longer.
    pub extra_marker_length: u16,
}

/// Merges three `texts` of the file `path`. The `labels` name them in conflict markers.
pub fn merge_contents(
    repo: &Repo,
    options: &Options,
    path: &[u8],
    texts: [&[u8]; 3],
    labels: [&[u8]; 3],
) -> Result<Contents> {
    Job { path, texts, labels, is_virtual: false, extra_marker_length: 0 }.run(repo, options)
}

/// The blob `data` as it would be after checking it out at `path` and adding it again.
pub(crate) fn renormalized(repo: &Repo, path: &[u8], data: &[u8]) -> Result<Vec<u8>> {
    let file = repo.smudge(path, git_repo::hash(Kind::Blob, data)?, data.into())?;
    repo.to_blob(path, file, None, false)
}

impl Job<'_> {
    pub fn run(self, repo: &Repo, options: &Options) -> Result<Contents> {
        if !options.renormalizes {
            return self.drive(repo, options.rules);
        }
        let [base, ours, theirs] = self.texts.map(|text| renormalized(repo, self.path, text));
        Job { texts: [&base?, &ours?, &theirs?], ..self }.drive(repo, options.rules)
    }

    fn drive(&self, repo: &Repo, mut rules: MergeRules) -> Result<Contents> {
        let attributes = repo.attributes(self.path);
        let length = attributes.get("conflict-marker-size").value();
        let length = length.and_then(|size| size.to_str().ok()?.parse().ok()).filter(|&length| length > 0);
        rules.marker_length = length.unwrap_or(rules.marker_length).saturating_add(self.extra_marker_length);
        let mut driver = match attributes.get("merge") {
            Attribute::Set => "text".into(),
            Attribute::Unset => "binary".into(),
            named => named.value().or(repo.config.string("merge.default")).unwrap_or("text".into()),
        };
        if self.is_virtual {
            rules.favour = None;
            driver = repo.config.string(format!("merge.{driver}.recursive")).unwrap_or(driver);
        }
        if let Some(script) = repo.config.string(format!("merge.{driver}.driver")) {
            return self.run_program(script, rules.marker_length);
        }
        if repo.config.string(format!("merge.{driver}.name")).is_some() {
            return Err(fatal!("custom merge driver {driver} lacks command line."));
        }
        if driver == "binary" || self.texts.into_iter().any(text::looks_binary) {
            let (side, is_clean) = match rules.favour {
                _ if self.is_virtual => (BASE, true),
                Some(Favour::Theirs) => (THEIRS, true),
                favour => (OURS, favour == Some(Favour::Ours)),
            };
            return Ok(Contents { data: self.texts[side].into(), is_clean, is_binary: !is_clean });
        }
        if driver == "union" {
            rules.favour = Some(Favour::Union);
        }
        let merged = text::merge(self.texts, self.labels, rules);
        Ok(Contents { data: merged.text, is_clean: merged.conflicts == 0, is_binary: false })
    }

    /// The program finds the three texts in files, and leaves its result in ours.
    fn run_program(&self, template: &[u8], marker_length: u16) -> Result<Contents> {
        let names = self.texts.map(|_| files::unique_name(".merge_file_"));
        let mut removed_on_kill = Vec::new();
        for (name, text) in names.iter().zip(self.texts) {
            let file = Temporary::create(name.into(), 0o600)
                .and_then(|mut file| file.write_all(text).map(|()| file));
            removed_on_kill.push(file.context(|| "unable to write temp-file")?);
        }
        let (mut script, mut bytes) = (BString::default(), template.iter().copied());
        while let Some(byte) = bytes.next() {
            let Some(letter) = (byte == b'%').then(|| bytes.next()).flatten() else {
                script.push(byte);
                continue;
            };
            match (letter, b"OAB".find_byte(letter), b"SXY".find_byte(letter)) {
                (_, Some(side), _) => script.push_str(&names[side]),
                (_, _, Some(side)) => script.push_str(process::shell_quote(self.labels[side])),
                (b'L', ..) => script.push_str(marker_length.to_string()),
                (b'P', ..) => script.push_str(process::shell_quote(self.path)),
                (b'%', ..) => script.push(b'%'),
                _ => script.extend([byte, letter]),
            }
        }
        let status = std::process::Command::new("sh").arg("-c").arg(command::path(&script)).status();
        let data = std::fs::read(&names[OURS]);
        names.iter().try_for_each(|name| files::remove(name.as_ref()))?;
        match (status.ok().and_then(|status| status.code()), data) {
            (Some(code @ ..=128), Ok(data)) => Ok(Contents { data, is_clean: code == 0, is_binary: false }),
            _ => Err(Error::failure(format_args!(
                "failed to execute internal merge for {}",
                self.path.as_bstr()
            ))),
        }
    }
}
