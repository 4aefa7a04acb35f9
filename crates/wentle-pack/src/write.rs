//! Packing a folder.

use std::ops::Range;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Kind, MAGIC, RECORD_LEN};

struct Source {
    path: PathBuf,
    parent: usize,
}

/// An entry, with ranges that count from the start of the records, the names or the contents.
struct Record {
    kind: Kind,
    parent: usize,
    name: Range<usize>,
    contents: Range<usize>,
}

/// Packs the directories, regular files and symbolic links below `root`. Of their metadata it keeps only whether a file
/// is executable, so the same tree always gives the same bytes.
///
/// Fails for any other kind of file, and if the pack would reach 4 GiB.
pub fn write(root: &Path) -> io::Result<Vec<u8>> {
    let mut sources = vec![Source { path: root.join("."), parent: 0 }];
    let (mut records, mut names, mut contents) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(Source { path, parent }) = sources.get(records.len()) {
        let (index, parent) = (records.len(), *parent);
        let name = path.file_name().filter(|_| index > 0).unwrap_or_default();
        let name = append(&mut names, name.to_owned().into_vec());
        let at_path = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        let (kind, bytes, children) = read(path).map_err(at_path)?;
        let contents = match kind {
            Kind::Dir => {
                append(&mut sources, children.into_iter().map(|path| Source { path, parent: index }))
            }
            _ => append(&mut contents, bytes),
        };
        records.push(Record { kind, parent, name, contents });
    }
    assemble(&records, &names, &contents)
}

/// What is at `path`, with its contents or its children.
fn read(path: &Path) -> io::Result<(Kind, Vec<u8>, Vec<PathBuf>)> {
    let metadata = fs::symlink_metadata(path)?;
    if metadata.is_dir() {
        let mut children = fs::read_dir(path)?.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>()?;
        children.sort();
        Ok((Kind::Dir, Vec::new(), children))
    } else if metadata.is_symlink() {
        Ok((Kind::Symlink, fs::read_link(path)?.into_os_string().into_vec(), Vec::new()))
    } else if metadata.is_file() {
        let kind = if metadata.permissions().mode() & 0o100 == 0 { Kind::File } else { Kind::Executable };
        Ok((kind, fs::read(path)?, Vec::new()))
    } else {
        Err(io::Error::new(io::ErrorKind::InvalidInput, "not a directory, a regular file or a link"))
    }
}

/// Returns where the items went.
fn append<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Range<usize> {
    let start = list.len();
    list.extend(items);
    start..list.len()
}

fn assemble(records: &[Record], names: &[u8], contents: &[u8]) -> io::Result<Vec<u8>> {
    let names_start = MAGIC.len() + records.len() * RECORD_LEN;
    let contents_start = names_start + names.len();
    if u32::try_from(contents_start + contents.len()).is_err() {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, "a pack must be smaller than 4 GiB"));
    }
    let mut pack = MAGIC.to_vec();
    for Record { kind, parent, name, contents } in records {
        let start = if *kind == Kind::Dir { contents.start } else { contents_start + contents.start };
        let words = [*kind as usize, *parent, names_start + name.start, name.len(), start, contents.len()];
        pack.extend(words.into_iter().flat_map(|word| (word as u32).to_le_bytes()));
    }
    pack.extend(names);
    pack.extend(contents);
    Ok(pack)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;
    use std::os::unix::net::UnixListener;

    use super::*;
    use crate::{Entry, Pack};

    const FILES: [&str; 6] = ["a.b", "a/z", "a/b/c", "B", "a-b", "é"];

    fn tree<'a>(files: impl Iterator<Item = &'a str>) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for name in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, name).unwrap();
        }
        fs::set_permissions(folder.path().join("B"), fs::Permissions::from_mode(0o700)).unwrap();
        fs::create_dir(folder.path().join("empty")).unwrap();
        symlink("/nowhere", folder.path().join("link")).unwrap();
        folder
    }

    fn names<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Vec<&'a str> {
        entries.map(|entry| str::from_utf8(entry.name()).unwrap()).collect()
    }

    #[test]
    fn a_pack_holds_the_tree() {
        let bytes = write(tree(FILES.into_iter()).path()).unwrap();
        let root = Pack::new(&bytes).unwrap().root();
        let find = |path: &str| path.split('/').try_fold(root, |dir, name| dir.child(name.as_bytes()));

        for path in FILES {
            assert_eq!(find(path).unwrap().contents(), path.as_bytes());
        }
        for missing in ["", "A", "a/c", "zz", "ÿ", "B/B", "empty/a"] {
            assert!(find(missing).is_none(), "{missing}");
        }
        assert_eq!(names(root.children()), ["B", "a", "a-b", "a.b", "empty", "link", "é"]);
        assert_eq!(names(root.children_after(b"a.b")), ["empty", "link", "é"]);
        assert_eq!(["a", "a.b", "B", "link"].map(|path| find(path).unwrap().kind()), Kind::ALL);
        assert_eq!(find("link").unwrap().contents(), b"/nowhere");
        assert_eq!(names(std::iter::successors(find("a/b/c"), |it| it.parent())), ["c", "b", "a", ""]);
    }

    #[test]
    fn a_check_refuses_every_pack_that_could_not_be_walked() {
        fn walk(entry: Entry) -> usize {
            entry.name().len() + entry.contents().len() + entry.children().map(walk).sum::<usize>()
        }
        let bytes = write(tree(FILES.into_iter()).path()).unwrap();
        assert!(Pack::checked(&bytes).is_some());
        for at in 0..bytes.len() {
            assert!(Pack::checked(&bytes[..at]).is_none(), "cut at {at}");
            for flipped in [0x01, 0x80] {
                let mut damaged = bytes.clone();
                damaged[at] ^= flipped;
                Pack::checked(&damaged).map(|pack| walk(pack.root()));
            }
        }
    }

    #[test]
    fn the_same_tree_gives_the_same_bytes() {
        let (one, other) = (tree(FILES.into_iter()), tree(FILES.into_iter().rev()));
        assert_eq!(write(one.path()).unwrap(), write(other.path()).unwrap());
    }

    #[test]
    fn what_cannot_be_packed_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let _socket = UnixListener::bind(folder.path().join("socket")).unwrap();
        assert!(write(folder.path()).unwrap_err().to_string().contains("socket: not a directory"));
        assert!(Pack::new(b"wentlpk1").is_none());
    }
}
