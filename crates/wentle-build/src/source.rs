//! Upstream source, pinned by its hash: downloading and unpacking it.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::bufread::{DeflateDecoder, GzDecoder};
use rawzip::{CompressionMethod, ZipArchive};
use tempfile::NamedTempFile;

use crate::error::{At, Error, Result};
use crate::{cache, files, toolchain};

/// An archive, as a line of a `sources` file pins it: `NAME SHA-256 ADDRESS...`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// What recipes call it.
    pub name: String,
    /// The archive's SHA-256, in hex.
    pub sha256: String,
    addresses: Vec<String>,
}

impl Source {
    /// Reads a `sources` file. Of the lines for `NAME@ARCH-OS`, it takes the one for this machine.
    pub fn list(path: &Path) -> Result<Vec<Self>> {
        Self::parse(&files::read_text(path)?, &format!("{ARCH}-{OS}")).map_err(|it| Error::invalid(path, it))
    }

    pub(crate) fn parse(text: &str, machine: &str) -> Result<Vec<Self>, String> {
        let (mut sources, mut for_others) = (Vec::new(), Vec::new());
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let words: Vec<_> = line.split_whitespace().collect();
            let [name, sha256, _, ..] = words[..] else {
                return Err(format!("`{line}` is not a name, a hash and an address"));
            };
            let addresses = words[2..].iter().map(|address| address.to_string()).collect();
            match name.split_once('@').unwrap_or((name, machine)) {
                (name, wanted) if wanted != machine => for_others.push(name),
                (name, _) => sources.push(Self { name: name.into(), sha256: sha256.into(), addresses }),
            }
        }
        match for_others.iter().find(|name| sources.iter().all(|source| source.name != **name)) {
            Some(name) => Err(format!("there is no {name} for {machine}")),
            None => Ok(sources),
        }
    }

    /// The archive's name, as the last of its addresses has it.
    pub fn file_name(&self) -> &str {
        self.addresses.last().and_then(|address| address.rsplit('/').next()).unwrap_or(&self.name)
    }

    /// Returns the archive, which is downloaded once for all checkouts.
    pub fn fetch(&self) -> Result<PathBuf> {
        self.fetch_into(&downloads()?)
    }

    fn fetch_into(&self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join(self.file_name());
        if path.exists() {
            return self.check(&path).map(|()| path);
        }
        cache::create_private(folder).at(folder)?;
        let draft = NamedTempFile::new_in(folder).at(folder)?;
        let mut failures = String::new();
        for address in &self.addresses {
            eprintln!("{:>12} {address}", "Downloading");
            // rustup is installed with curl, and curl knows the machine's proxies and certificates.
            let mut curl = Command::new("curl");
            curl.args(["--fail", "--silent", "--show-error", "--location", "--retry", "3", "--output"]);
            let outcome = toolchain::output(curl.arg(draft.path()).arg(address), "run curl");
            match outcome.and_then(|_| self.check(draft.path())) {
                Ok(()) => {
                    return draft.persist(&path).map(|_| path.clone()).map_err(io::Error::from).at(&path);
                }
                Err(error) => failures += &format!("\n  {address}: {error}"),
            }
        }
        Err(Error::Download { file: self.file_name().into(), failures, path, sha256: self.sha256.clone() })
    }

    fn check(&self, path: &Path) -> Result<()> {
        match files::sha256(&files::read(path)?) {
            found if found == self.sha256 => Ok(()),
            found => Err(Error::invalid(path, format!("its SHA-256 is {found}, not {}", self.sha256))),
        }
    }

    /// Makes `folder`, which must not exist, and fills it from the archive. A tar's one top directory becomes `folder`.
    pub fn unpack(&self, folder: &Path) -> Result<()> {
        let archive = self.fetch()?;
        let parent = folder.parent().unwrap_or(folder);
        fs::create_dir_all(parent).at(parent)?;
        let draft = tempfile::tempdir_in(parent).at(parent)?;
        let top = extract(&archive, draft.path()).at(&archive)?;
        fs::rename(top, folder).at(folder)
    }
}

fn downloads() -> Result<PathBuf> {
    let chosen = std::env::var_os("WENTLE_DOWNLOADS").map(PathBuf::from);
    chosen.or_else(|| Some(cache::cache_folder()?.with_file_name("downloads"))).ok_or_else(|| {
        Error::Missing {
            what: "a directory for downloads".into(),
            command: "export WENTLE_DOWNLOADS=DIRECTORY".into(),
        }
    })
}

/// Returns the directory, somewhere in `folder`, that holds the archive's contents.
fn extract(archive: &Path, folder: &Path) -> io::Result<PathBuf> {
    let file = BufReader::new(File::open(archive)?);
    let tar: Box<dyn Read> = match archive.extension().and_then(|extension| extension.to_str()) {
        Some("gz" | "tgz" | "crate") => Box::new(GzDecoder::new(file)),
        Some("xz") => Box::new(lzma_rust2::XzReader::new(file, true)),
        Some("whl" | "zip") => {
            let top = folder.join("top");
            return unzip(&fs::read(archive)?, &top).map(|()| top).map_err(io::Error::other);
        }
        _ => return Err(io::Error::other("it is no kind of archive that we know")),
    };
    tar::Archive::new(tar).unpack(folder)?;
    match &fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?[..] {
        [top] => Ok(top.path()),
        _ => Err(io::Error::other("it does not have one top directory")),
    }
}

fn unzip(bytes: &[u8], folder: &Path) -> Result<(), rawzip::Error> {
    let archive = ZipArchive::from_slice(bytes)?;
    let mut entries = archive.entries();
    while let Some(entry) = entries.next_entry()? {
        if entry.is_dir() {
            continue;
        }
        let path = folder.join(entry.file_path().try_normalize()?.as_ref() as &str);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let mode = 0o644 | entry.mode().permissions() & 0o111;
        let mut file = File::options().write(true).create_new(true).mode(mode).open(path)?;
        let mut data = archive.get_entry(entry.wayfinder())?.data();
        match entry.compression_method() {
            CompressionMethod::STORE => io::copy(&mut data, &mut file)?,
            _ => io::copy(&mut DeflateDecoder::new(data), &mut file)?,
        };
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_gets_the_lines_for_it_or_is_told_that_there_is_none() {
        let text = "# Why.\n\ntool@a 1 https://x/a.zip\ntool@b 2 https://x/b.zip\nlib 3 https://x/1.gz https://y/2.gz\n";
        let sources = Source::parse(text, "b").unwrap();
        let described: Vec<_> = sources.iter().map(|it| (&*it.name, &*it.sha256, it.file_name())).collect();
        assert_eq!(described, [("tool", "2", "b.zip"), ("lib", "3", "2.gz")]);
        assert_eq!(Source::parse(text, "c").unwrap_err(), "there is no tool for c");
    }

    #[test]
    fn only_the_pinned_bytes_are_taken_and_a_failure_says_how_to_supply_them() {
        let folder = tempfile::tempdir().unwrap();
        let (downloads, address) = (folder.path().join("downloads"), |name| {
            format!("file://{}/{name}/a.gz", folder.path().display())
        });
        files::write(&folder.path().join("wrong/a.gz"), "wrong").unwrap();
        let addresses = ["absent", "wrong", "right"].map(address).into();
        let source = Source { name: "a".into(), sha256: files::sha256(b"right"), addresses };

        let error = source.fetch_into(&downloads).unwrap_err().to_string();
        assert!(
            error.starts_with("could not download a.gz\n") && error.contains("its SHA-256 is"),
            "{error}"
        );
        assert!(error.contains(&format!("save it as {}/a.gz", downloads.display())), "{error}");

        files::write(&folder.path().join("right/a.gz"), "right").unwrap();
        assert_eq!(files::read(&source.fetch_into(&downloads).unwrap()).unwrap(), b"right");
        files::write(&downloads.join("a.gz"), "damaged").unwrap();
        assert!(source.fetch_into(&downloads).is_err());
    }
}
