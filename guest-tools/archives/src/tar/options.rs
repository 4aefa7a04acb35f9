//! The options of `tar`, and the ways of writing them.

use std::ffi::OsString;

use command::{Args, Error, OsStrExt, OsStringExt, Result};

use super::misuse;

gnu_options::options! {
    pub enum Opt, "{-c|-x|-t|-r|-u|-d|-A} [OPTION]... [FILE]...",
        "Pack files into an archive, or unpack them.\n\n\
         The first argument needs no dash: 'tar czf out.tgz folder'. Compressed archives are recognised when read.";
    Create "-c, --create" "make an archive";
    Extract "-x, --extract, --get" "unpack an archive";
    List "-t, --list" "list an archive";
    Append "-r, --append" "add files to an archive";
    Update "-u, --update" "add those that are newer than its copies";
    Compare "-d, --diff, --compare" "compare an archive with the files";
    Delete "--delete" "remove members from an archive";
    Concatenate "-A, --concatenate, --catenate" "add the members of other archives";
    TestLabel "--test-label" "print the archive's label, or check it against the names";
    File "-f, --file=ARCHIVE" "the archive; by default, standard input or output";
    Directory "-C, --directory=DIR" "change to DIR";
    Verbose "-v, --verbose" "name each member; twice, or with -t, show details";
    Gzip "-z, --gzip, --gunzip, --ungzip" "compress with gzip";
    Bzip2 "-j, --bzip2" "compress with bzip2";
    Xz "-J, --xz" "compress with xz";
    Zstd "--zstd" "compress with zstd";
    Auto "-a, --auto-compress" "compress as the archive's extension implies";
    Program "-I, --use-compress-program=COMMAND" "compress with COMMAND, and decompress with COMMAND -d";
    Label "-V, --label=TEXT" "give the archive this label, or expect one that matches";
    Listed "-g, --listed-incremental=FILE" "pack what has changed since FILE was written, and update it";
    Incremental "-G, --incremental" "pack lists of folders' contents; when unpacking, remove what they lack";
    Level "--level=0" "start the FILE of -g afresh";
    AddFile "--add-file=FILE" "take FILE as a name, even if it starts with a dash";
    FilesFrom "-T, --files-from=FILE" "take names from FILE";
    Null "--null" "names in FILE end with NUL";
    NoNull "--no-null" "they end with a newline (the default)";
    Verbatim "--verbatim-files-from" "no line of FILE is an option";
    NoVerbatim "--no-verbatim-files-from" "those that start with a dash are (the default)";
    Exclude "--exclude=PATTERN" "skip names that match PATTERN, under the FILEs that follow";
    ExcludeFrom "-X, --exclude-from=FILE" "read such patterns from FILE";
    ExcludeVcs "--exclude-vcs" "skip the files of version control";
    ExcludeBackups "--exclude-backups" "skip editors' backups";
    ExcludeCaches "--exclude-caches" "skip what a folder with a CACHEDIR.TAG holds, except that file";
    ExcludeCachesUnder "--exclude-caches-under" "skip that file too";
    ExcludeCachesAll "--exclude-caches-all" "skip the folder too";
    ExcludeTag "--exclude-tag=FILE" "likewise, for a folder that holds FILE";
    ExcludeTagUnder "--exclude-tag-under=FILE" "likewise";
    ExcludeTagAll "--exclude-tag-all=FILE" "likewise";
    OneFileSystem "--one-file-system" "do not go into other file systems";
    Occurrence "--occurrence[=NUM]" "take only the NUMth member of each name (1)";
    Wildcards "--wildcards" "members' names are patterns";
    NoWildcards "--no-wildcards" "exclusions are not";
    Anchored "--anchored" "exclusions match from the start of a name";
    NoAnchored "--no-anchored" "members' names match after any slash too";
    IgnoreCase "--ignore-case" "patterns ignore case";
    HeedCase "--no-ignore-case" "they do not (the default)";
    MatchSlash "--wildcards-match-slash" "wildcards match slashes (the default)";
    NoMatchSlash "--no-wildcards-match-slash" "they do not";
    Recursion "--recursion" "take folders with their contents (the default)";
    NoRecursion "--no-recursion" "take folders without their contents";
    Newer "-N, --newer, --after-date, --newer-mtime=DATE" "take only files changed after DATE";
    Dereference "-h, --dereference" "follow symbolic links";
    HardDereference "--hard-dereference" "store each hard link as a file";
    Absolute "-P, --absolute-names" "allow leading slashes and '..' in names";
    Strip "--strip-components=NUM" "drop NUM leading folders when unpacking";
    Transform "--transform, --xform=SCRIPT" "rename members with sed's s command";
    ShowTransformed "--show-transformed-names, --show-stored-names" "list the new names";
    TopLevel "--one-top-level[=DIR]" "unpack into DIR, or a folder named after the archive";
    Stdout "-O, --to-stdout" "unpack to standard output";
    KeepOld "-k, --keep-old-files" "fail rather than replace a file";
    SkipOld "--skip-old-files" "silently do not replace a file";
    KeepNewer "--keep-newer-files" "replace only older files";
    Unlink "-U, --unlink-first, --overwrite-dir" "replace files (the default)";
    Overwrite "--overwrite" "likewise, but with -h write where a symbolic link leads";
    KeepFolders "--no-overwrite-dir" "leave the modes and times of folders that exist";
    Backup "--backup[=HOW]" "keep what is replaced: simple, numbered, existing or none";
    Suffix "--suffix=SUFFIX" "end backups with SUFFIX rather than ~";
    KeepFolderLink "--keep-directory-symlink" "do not replace a link to a folder with a folder";
    Touch "-m, --touch" "do not restore times";
    SameModes "-p, --preserve-permissions, --same-permissions" "do not apply the umask";
    MaskedModes "--no-same-permissions" "apply it (the default, except for root)";
    SameOwners "--same-owner" "give files their stored owners";
    OwnOwners "-o, --no-same-owner" "do not (the default, except for root)";
    RemoveFiles "--remove-files" "remove files once they are packed";
    Tolerant "--ignore-failed-read" "succeed although files are unreadable";
    IgnoreZeros "-i, --ignore-zeros" "read past the end of an archive into the next";
    Owner "--owner=NAME" "store this owner: a name, a number or NAME:ID";
    Group "--group=NAME" "store this group";
    OwnerMap "--owner-map=FILE" "store other owners; each line has a name or +ID, and its replacement";
    GroupMap "--group-map=FILE" "likewise for groups";
    Mode "--mode=CHANGES" "store modes with these changes";
    Time "--mtime=DATE" "store this time: ISO 8601, @SECONDS or ./FILE";
    ClampTime "--clamp-mtime" "store it only for newer files";
    Verify "-W, --verify" "compare the archive with the files once it is written";
    CheckLinks "-l, --check-links" "warn if only some of a file's hard links are packed";
    Blocking "-b, --blocking-factor=NUM" "pad the archive to a multiple of NUM blocks (20)";
    PaxOption "--pax-option=LIST" "only delete= and exthdr.name=, for what is never written anyway";
    NumericOwner "--numeric-owner" "use numbers for owners and groups";
    FullTime "--full-time" "list times with seconds";
    Utc "--utc" "list times in UTC";
    Format "-H, --format=FORMAT" "write gnu, pax, ustar or v7 headers";
    Posix "--posix" "the same as --format=pax";
    Sort "--sort=ORDER" "no effect: folders are always packed by name";
    IndexFile "--index-file=FILE" "name the members there";
    Checkpoint "--checkpoint[=NUM]" "report progress after every NUM records (10)";
    CheckpointAction "--checkpoint-action=ACTION" "do this instead: dot, echo[=TEXT], exec=COMMAND or sleep=SECONDS";
    Warning "--warning=KEYWORD" "with no-KEYWORD, or none, leave warnings out";
    Usage "--usage" "";
    Tuning "--hole-detection=HOW" "";
    Order "-s, -B, --same-order, --preserve-order, --read-full-records" "";
    NoEffect "-S, --sparse, --no-xattrs, --no-acls, --no-selinux, --force-local, --delay-directory-restore" "";
}

impl Opt {
    /// Whether it applies to the names after it.
    pub fn is_positional(self) -> bool {
        const PARTS: [&str; 10] = [
            "--directory",
            "--files-from",
            "null",
            "--add-file",
            "--exclude",
            "recursion",
            "wildcards",
            "anchored",
            "ignore-case",
            "verbatim",
        ];
        PARTS.iter().any(|part| <Self as gnu_options::Options>::SPEC.options[self as usize].0.contains(part))
    }
}

/// The words of options that come from `origin`. They may have quotes and backslashes.
pub fn split_words(text: &[u8], origin: &str) -> Result<Args> {
    let mut text = text.iter().copied();
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    while let Some(byte) = text.next() {
        match (byte, quote) {
            (b'\'' | b'"', None) => (quote, _) = (Some(byte), word.get_or_insert_default()),
            _ if quote == Some(byte) => quote = None,
            (b' ' | b'\t' | b'\n', None) => words.extend(word.take()),
            (b'\\', None | Some(b'"')) => word.get_or_insert_default().extend(text.next()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    if quote.is_some() {
        return Err(Error::new(format!("cannot split {origin}: missing closing quote")));
    }
    Ok(words.into_iter().chain(word).map(OsString::from_vec).collect())
}

/// Turns `cfz a.tgz` into `-c -f a.tgz -z`.
pub fn with_dashes(args: Args) -> Result<Args> {
    let mut args = args.into_iter().peekable();
    let mut dashed = Vec::new();
    for letter in args.next_if(|first| !first.as_bytes().starts_with(b"-")).unwrap_or_default().into_vec() {
        dashed.push(OsString::from_vec(vec![b'-', letter]));
        if b"fCTXNHIbgV".contains(&letter) {
            let missing = || misuse(format!("Old option '{}' requires an argument.", char::from(letter)));
            dashed.push(args.next().ok_or_else(missing)?);
        }
    }
    dashed.extend(args);
    Ok(dashed)
}
