//! `find`, with GNU's options and messages. This file has its command line and the walk.
//!
//! The uutils `findutils` crate is not used because it needs a C library for its regular expressions.

mod entry;
mod exec;
mod expression;
mod format;
mod parse;
mod test;
mod time;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::MetadataExt;

use command::{Args, Context, Error, OsStrExt, Result, path, quote};
use gnu_options::Spec;

use self::entry::Entry;
use self::expression::{Expression, Progress};

const SPEC: Spec = Spec {
    usage: "[-H | -L | -P] [PATH]... [EXPRESSION]",
    about: "Walk each PATH (by default .) and evaluate EXPRESSION (by default -print) for every file.

Operators, tightest first: ( E )   ! E   -not E   E E   E -a E   E -o E   E , E
Settings: -maxdepth N  -mindepth N  -depth  -xdev  -follow  -daystart  -regextype TYPE  -files0-from FILE
Tests, where N may be +N for more or -N for less:
  -name GLOB  -iname  -path GLOB  -ipath  -lname GLOB  -ilname  -regex PATTERN  -iregex
  -type [bcdflps],...  -xtype  -empty  -size N[bcwkMG]  -perm [-/]MODE  -links N  -inum N  -samefile FILE
  -mtime N  -atime  -ctime  -mmin N  -amin  -cmin  -used N  -newer FILE  -anewer  -cnewer  -newerXY REFERENCE
  -user NAME  -group NAME  -uid N  -gid N  -nouser  -nogroup  -readable  -writable  -executable  -true  -false
Actions:
  -print  -print0  -printf FORMAT  -ls  -fprint FILE  -fprint0 FILE  -fprintf FILE FORMAT  -fls FILE
  -exec COMMAND ;  -exec COMMAND {} +  -execdir  -ok COMMAND ;  -okdir  -delete  -prune  -quit",
    options: &[
        ("-P", "never follow symbolic links (the default)"),
        ("-H", "follow those that are named as a PATH"),
        ("-L", "follow them all"),
    ],
};

#[derive(Clone, Copy, Default, PartialEq)]
enum Follow {
    #[default]
    Never,
    Roots,
    Always,
}

/// What shapes the walk, wherever in the expression it stands.
#[derive(Default)]
struct Settings {
    follow: Follow,
    min_depth: usize,
    max_depth: Option<usize>,
    contents_first: bool,
    one_file_system: bool,
    ignore_vanished: bool,
    /// The file that lists the roots.
    root_list: Option<OsString>,
}

/// Searches trees of files.
pub fn find(args: Args) -> Result<u8> {
    let (mut settings, mut args) = (Settings::default(), &args[..]);
    while let Some(first) = args.first() {
        match first.as_bytes() {
            b"-P" => settings.follow = Follow::Never,
            b"-H" => settings.follow = Follow::Roots,
            b"-L" => settings.follow = Follow::Always,
            // Levels of optimisation change no result.
            b"--" | [b'-', b'O', b'0'..=b'9'] => {}
            _ => break,
        }
        args = &args[1..];
    }
    let is_root = |arg: &&OsString| !matches!(arg.as_bytes(), [b'-', _, ..] | b"(" | b"!");
    let (roots, words) = args.split_at(args.iter().take_while(is_root).count());
    let expression = parse::parse(words, &mut settings)?;
    let roots = match &settings.root_list {
        Some(list) => posix_fs::names::read_list(list, roots)?,
        None if roots.is_empty() => vec![Ok(".".into())],
        None => roots.iter().cloned().map(Ok).collect(),
    };
    let mut walk =
        Walk { settings, expression, progress: Progress::default(), ancestors: Vec::new(), root_len: 0 };
    for root in roots {
        let Some(root) = walk.progress.check(root) else { continue };
        walk.root_len = root.len();
        walk.visit(&mut root.into_encoded_bytes(), 0, None)?;
    }
    walk.expression.finish(&mut walk.progress)?;
    Ok(walk.progress.failed.into())
}

fn quoted(name: &[u8]) -> String {
    quote::text(OsStr::from_bytes(name))
}

struct Ancestor {
    device: u64,
    inode: u64,
    path_len: usize,
}

struct Walk {
    settings: Settings,
    expression: Expression,
    progress: Progress,
    /// The directories being walked, if links are followed or devices matter.
    ancestors: Vec<Ancestor>,
    root_len: usize,
}

impl Walk {
    /// Visits a file and what lies below it. Its type is `listed` in its directory, unless it is a root.
    fn visit(&mut self, name: &mut Vec<u8>, depth: usize, listed: Option<fs::FileType>) -> Result<()> {
        if self.progress.quit {
            return Ok(());
        }
        let follow =
            self.settings.follow == Follow::Always || (self.settings.follow == Follow::Roots && depth == 0);
        let mut entry = Entry::new(std::mem::take(name), self.root_len, depth, listed, follow);
        let ancestors = self.ancestors.len();
        let result = match self.enter(&entry) {
            Ok(descend) => self.walk(&mut entry, descend),
            Err(error) => {
                self.progress.report(&error);
                Ok(())
            }
        };
        self.ancestors.truncate(ancestors);
        *name = entry.path;
        result
    }

    /// Checks that the file can be visited, and says whether its contents can be too.
    fn enter(&mut self, entry: &Entry) -> Result<bool> {
        if entry.kind()? != 'd' {
            return Ok(false);
        }
        let within_depth = self.settings.max_depth.is_none_or(|max| entry.depth < max);
        if self.settings.follow != Follow::Always && !self.settings.one_file_system {
            return Ok(within_depth);
        }
        let (device, inode) = entry.metadata().map(|metadata| (metadata.dev(), metadata.ino()))?;
        if let Some(same) = self.ancestors.iter().find(|other| (other.device, other.inode) == (device, inode))
        {
            let (this, that) = (quoted(&entry.path), quoted(&entry.path[..same.path_len]));
            let message =
                format!("File system loop detected; {this} is part of the same file system loop as {that}.");
            return Err(Error::new(message));
        }
        self.ancestors.push(Ancestor { device, inode, path_len: entry.path.len() });
        Ok(within_depth && (!self.settings.one_file_system || device == self.ancestors[0].device))
    }

    fn walk(&mut self, entry: &mut Entry, descend: bool) -> Result<()> {
        self.progress.prune = false;
        if !self.settings.contents_first {
            self.evaluate(entry)?;
        }
        if descend && !self.progress.prune && !self.progress.quit {
            self.visit_contents(&mut entry.path, entry.depth + 1)?;
        }
        if self.settings.contents_first { self.evaluate(entry) } else { Ok(()) }
    }

    fn evaluate(&mut self, entry: &Entry) -> Result<()> {
        if entry.depth >= self.settings.min_depth {
            self.expression.evaluate(entry, &mut self.progress)?;
        }
        Ok(())
    }

    fn visit_contents(&mut self, name: &mut Vec<u8>, depth: usize) -> Result<()> {
        let listing = match command::list_directory(path(name)) {
            Err(error) if self.settings.ignore_vanished && error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(());
            }
            listing => self.progress.check(listing.context(|| quoted(name))),
        };
        let own_len = name.len();
        for (child, kind) in listing.unwrap_or_default() {
            if !name.ends_with(b"/") {
                name.push(b'/');
            }
            name.extend_from_slice(child.as_bytes());
            self.visit(name, depth, Some(kind))?;
            name.truncate(own_len);
        }
        Ok(())
    }
}
