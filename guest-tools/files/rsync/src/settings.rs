//! The command line.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use command::{Args, Context, Error, Input, OsStrExt, Reader, Result};
use gnu_options::Options;

use crate::rules::Rules;

gnu_options::options! {
    pub enum Opt, "[OPTION]... SOURCE... TARGET",
        "Copy what is new or changed, within the sandbox.\n\nA SOURCE that ends with a slash stands for what it holds.";
    Archive "-a, --archive" "the same as -rlptog";
    Recursive "-r, --recursive" "copy folders with all that they hold";
    Folders "-d, --dirs" "copy folders without it";
    Links "-l, --links" "copy symbolic links as links";
    Follow "-L, --copy-links" "copy what they lead to";
    Modes "-p, --perms" "keep modes";
    NoModes "--no-perms, --no-p" "do not";
    Owners "-o, --owner" "keep owners, if run by root";
    NoOwners "--no-owner, --no-o" "do not";
    Groups "-g, --group" "keep groups, if run by root";
    NoGroups "--no-group, --no-g" "do not";
    Times "-t, --times" "keep times";
    NoTimes "--no-times, --no-t" "do not";
    NoFolderTimes "-O, --omit-dir-times" "do not keep those of folders";
    Relative "-R, --relative" "recreate each SOURCE's path, from any /./ in it";
    Checksum "-c, --checksum" "compare contents, not sizes and times";
    SizeOnly "--size-only" "compare only sizes";
    IgnoreTimes "-I, --ignore-times" "copy every file";
    Update "-u, --update" "leave files that are newer in TARGET";
    OnlyExisting "--existing, --ignore-non-existing" "make no new files";
    OnlyNew "--ignore-existing" "replace no files";
    Delete "--delete, --del, --delete-before, --delete-during, --delete-after" "remove what the sources lack";
    DeleteExcluded "--delete-excluded" "and what is excluded";
    RemoveSources "--remove-source-files" "remove the files that TARGET has now";
    Prune "-m, --prune-empty-dirs" "leave out folders that would be empty";
    MakePath "--mkpath" "make the folders that lead to TARGET";
    Exclude "--exclude=PATTERN" "skip names that match";
    Include "--include=PATTERN" "do not; the first pattern that matches decides";
    ExcludeFrom "--exclude-from=FILE" "read such patterns from FILE";
    IncludeFrom "--include-from=FILE" "likewise";
    Filter "-f, --filter=RULE" "'+ PATTERN' or '- PATTERN'";
    FilesFrom "--files-from=FILE" "copy the names in FILE, from within SOURCE";
    Nul "-0, --from0" "names in such files end with NUL";
    DryRun "-n, --dry-run" "change nothing";
    Verbose "-v, --verbose" "name what is copied or removed";
    Itemize "-i, --itemize-changes" "say what changes about each";
    Quiet "-q, --quiet" "report only trouble";
    NoEffect "-D, -z, -h, -P, -W, --compress, --human-readable, --progress, --partial, --whole-file" "";
}

pub struct Settings {
    options: Vec<Opt>,
    pub rules: Rules,
    pub sources: Vec<OsString>,
    pub target: PathBuf,
}

fn lines_of(file: &OsStr, delimiter: u8) -> Result<Vec<Vec<u8>>> {
    let (mut reader, mut lines) = (Reader::new(Input::open(file).on(file)?), Vec::new());
    while let Some(line) = reader.line(delimiter).on(file)? {
        lines.extend(
            (!matches!(line, [] | [b'\r'] | [b'#' | b';', ..]))
                .then(|| line.strip_suffix(b"\r").unwrap_or(line).to_vec()),
        );
    }
    Ok(lines)
}

impl Settings {
    pub fn new(args: Args) -> Result<Self> {
        let (mut parser, mut options, mut rules, mut list) =
            (Opt::parser(args).without_abbreviations(), Vec::new(), Rules::default(), None);
        while let Some(option) = parser.next_option()? {
            match option {
                Opt::Archive => {
                    options.extend([Opt::Links, Opt::Modes, Opt::Times, Opt::Owners, Opt::Groups])
                }
                Opt::NoOwners => options.retain(|earlier| *earlier != Opt::Owners),
                Opt::NoGroups => options.retain(|earlier| *earlier != Opt::Groups),
                Opt::NoModes => options.retain(|earlier| *earlier != Opt::Modes),
                Opt::NoTimes => options.retain(|earlier| *earlier != Opt::Times),
                Opt::DeleteExcluded => options.push(Opt::Delete),
                Opt::Exclude | Opt::Include => rules.add(&parser.bytes(), option == Opt::Include)?,
                Opt::ExcludeFrom | Opt::IncludeFrom => {
                    lines_of(&parser.value(), b'\n')?
                        .iter()
                        .try_for_each(|line| rules.add(line, option == Opt::IncludeFrom))?;
                }
                Opt::Filter => match parser.bytes() {
                    rule if matches!(rule[..], [b'+' | b'-', b' ' | b'_', ..]) => rules.add(&rule, false)?,
                    rule => {
                        return Err(Error::usage(format!(
                            "the rule '{}' is not supported",
                            rule.escape_ascii()
                        )));
                    }
                },
                Opt::FilesFrom => list = Some(parser.value()),
                _ => {}
            }
            options.push(option);
        }
        let mut sources = parser.operands();
        gnu_options::expect_operands(&sources, 2, if list.is_some() { 2 } else { usize::MAX })?;
        let is_remote = |name: &&OsString| {
            name.as_bytes().split(|&byte| byte == b'/').next().is_some_and(|first| first.contains(&b':'))
        };
        if let Some(remote) = sources.iter().find(is_remote) {
            return Err(Error::new(format!("{}: only local copies are supported", remote.display())));
        }
        let target = sources.pop().unwrap_or_default().into();
        if let Some(list) = list {
            let names = lines_of(&list, if options.contains(&Opt::Nul) { 0 } else { b'\n' })?;
            sources = names
                .iter()
                .map(|name| [&sources[0], OsStr::new("/./"), OsStr::from_bytes(name)].into_iter().collect())
                .collect();
            options.extend([Opt::Relative, Opt::Folders]);
        } else if options.contains(&Opt::Archive) {
            options.push(Opt::Recursive);
        }
        let settings = Self { options, rules, sources, target };
        if settings.has(Opt::Delete) && !settings.has(Opt::Recursive) {
            return Err(Error::usage("--delete does not work without --recursive (-r)"));
        }
        Ok(settings)
    }

    pub fn has(&self, option: Opt) -> bool {
        self.options.contains(&option)
    }
}
