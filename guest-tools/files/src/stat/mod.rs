//! `stat`.

mod format;

use std::fs::{self, Metadata};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use accounts::{GROUPS, USERS};
use command::sys::abi::fs::NAME_MAX;
use command::sys::{self, fs::StatFs};
use command::{Args, Input, Output, Result, quote};
use gnu_options::Options;
use posix_fs::mode;

use crate::df;
use crate::shared::file::{self, Failed};
use format::Value::{self, Decimal, Hex, Moment, Octal};

gnu_options::options! {
    enum Opt, "[OPTION]... FILE...",
        "Describe each FILE.\n\n\
         For a file, FORMAT may hold:\n  \
           %n name, %N quoted name and link, %F kind, %s size, %b blocks of %B bytes, %o I/O size,\n  \
           %a %A permissions in octal and letters, %f mode in hex, %u %U owner, %g %G group, %h links,\n  \
           %i inode, %d %D device, %r %t %T a device file's number, %m mount point,\n  \
           %x %y %z %w times of access, modification, change and birth, %X %Y %Z %W the same in seconds.\n\
         For a file system:\n  \
           %n name, %T type, %S %s block size, %b %f %a all, free and available blocks,\n  \
           %c %d all and free inodes, %i id, %l longest name.";
    Dereference "-L, --dereference" "follow symbolic links";
    FileSystem "-f, --file-system" "describe the file system instead";
    Format "-c, --format=FORMAT" "print FORMAT and a newline";
    Printf "--printf=FORMAT" "print FORMAT, with backslash escapes and no newline";
    Terse "-t, --terse" "print one line of numbers";
}

const FILE_HEAD: &str =
    "  File: %N\n  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\nDevice: %Hd,%Ld\tInode: %-11i Links: ";
const FILE_TAIL: &str = "\nAccess: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\n\
                         Access: %x\nModify: %y\nChange: %z\n Birth: %w\n";
const FILE_TERSE: &str = "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n";
const FILE_SYSTEM: &str = "  File: \"%n\"\n    ID: %-8i Namelen: %-7l Type: %T\n\
                           Block size: %-10s Fundamental block size: %S\n\
                           Blocks: Total: %-10b Free: %-10f Available: %a\nInodes: Total: %-10c Free: %d\n";
const FILE_SYSTEM_TERSE: &str = "%n %i %l %t %s %S %b %f %a %c %d\n";

/// Describes files.
pub fn stat(args: Args) -> Result<u8> {
    let (mut parser, mut custom) = (Opt::parser(args), None);
    let (mut follow, mut of_file_system, mut terse, mut escapes) = (false, false, false, false);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Dereference => follow = true,
            Opt::FileSystem => of_file_system = true,
            Opt::Format | Opt::Printf => (custom, escapes) = (Some(parser.bytes()), option == Opt::Printf),
            Opt::Terse => terse = true,
        }
    }
    let names = parser.operands();
    gnu_options::expect_operands(&names, 1, usize::MAX)?;
    let print = |default: &[u8], look_up: &dyn Fn(&[u8]) -> Option<Value>| {
        format::print(custom.as_deref().unwrap_or(default), escapes, look_up)?;
        Output::stdout().put(if custom.is_some() && !escapes { b"\n" } else { b"" })
    };
    Ok(command::each(names.iter().map(Path::new), |path| {
        if of_file_system {
            let room = sys::fs::statfs(file::bytes(path)).map_err(sys::io_error);
            let room = room.failed("cannot read file system information for", path)?;
            let default = if terse { FILE_SYSTEM_TERSE } else { FILE_SYSTEM }.as_bytes();
            return print(default, &|name| describe_room(path, &room, name));
        }
        let found =
            if file::bytes(path) == b"-" { Input::stdin().metadata() } else { file::metadata(path, follow) };
        let metadata = found.failed("cannot statx", path)?;
        let is_device = metadata.file_type().is_char_device() || metadata.file_type().is_block_device();
        let links = if is_device { "%-5h Device type: %Hr,%Lr" } else { "%h" };
        let default = if terse { FILE_TERSE.into() } else { [FILE_HEAD, links, FILE_TAIL].concat() };
        let look_up = |name: &[u8]| match name {
            b"N" => Some(Value::text(name_and_link(path, &metadata, custom.is_some()))),
            _ => describe(path, &metadata, name),
        };
        print(default.as_bytes(), &look_up)
    }))
}

fn name_and_link(path: &Path, metadata: &Metadata, quoted: bool) -> Vec<u8> {
    let style = std::env::var("QUOTING_STYLE").unwrap_or_default();
    let show = |path: &Path| match &*style {
        _ if !quoted => file::bytes(path).to_vec(),
        "literal" => file::bytes(path).to_vec(),
        "locale" => quote::text(path).into_bytes(),
        "shell" | "shell-escape" => quote::if_needed(path).into_bytes(),
        _ => quote::always(path).into_bytes(),
    };
    match fs::read_link(path) {
        Ok(target) if metadata.is_symlink() => [show(path), show(&target)].join(&b" -> "[..]),
        _ => show(path),
    }
}

fn describe(path: &Path, metadata: &Metadata, directive: &[u8]) -> Option<Value> {
    let major = |device: u64| device >> 8 & 0xfff;
    let minor = |device: u64| device & 0xff | device >> 12 & 0xfff00;
    let time = |seconds, nanos| Value::text(file::format_time((seconds, nanos), file::FULL_TIME));
    let named = |name: Option<String>| Value::text(name.unwrap_or_else(|| "UNKNOWN".into()));
    Some(match directive {
        b"a" => Octal((metadata.mode() & mode::PERMISSIONS).into()),
        b"A" => Value::text(format!("{}{}", file::kind(metadata).1, mode::letters(metadata.mode()))),
        b"b" => Decimal(metadata.blocks()),
        b"B" => Decimal(512),
        b"d" => Decimal(metadata.dev()),
        b"D" => Hex(metadata.dev()),
        b"Hd" => Decimal(major(metadata.dev())),
        b"Ld" => Decimal(minor(metadata.dev())),
        b"f" => Hex(metadata.mode().into()),
        b"F" => Value::text(file::kind(metadata).0),
        b"g" => Decimal(metadata.gid().into()),
        b"G" => named(GROUPS.name(metadata.gid())),
        b"h" => Decimal(metadata.nlink()),
        b"i" => Decimal(metadata.ino()),
        b"m" => Value::text(file::bytes(&df::mount_point(path).ok()?)),
        b"n" => Value::text(file::bytes(path)),
        b"o" => Decimal(metadata.blksize()),
        b"r" => Decimal(metadata.rdev()),
        b"R" => Hex(metadata.rdev()),
        b"Hr" => Decimal(major(metadata.rdev())),
        b"Lr" => Decimal(minor(metadata.rdev())),
        b"s" => Decimal(metadata.len()),
        b"t" => Hex(major(metadata.rdev())),
        b"T" => Hex(minor(metadata.rdev())),
        b"u" => Decimal(metadata.uid().into()),
        b"U" => named(USERS.name(metadata.uid())),
        // The kernel keeps no time of birth.
        b"w" => Value::text("-"),
        b"W" => Moment(0, 0),
        b"x" => time(metadata.atime(), metadata.atime_nsec()),
        b"X" => Moment(metadata.atime(), metadata.atime_nsec()),
        b"y" => time(metadata.mtime(), metadata.mtime_nsec()),
        b"Y" => Moment(metadata.mtime(), metadata.mtime_nsec()),
        b"z" => time(metadata.ctime(), metadata.ctime_nsec()),
        b"Z" => Moment(metadata.ctime(), metadata.ctime_nsec()),
        _ => return None,
    })
}

fn describe_room(path: &Path, room: &StatFs, directive: &[u8]) -> Option<Value> {
    const BLOCK: u64 = 4096;
    Some(match directive {
        b"a" | b"f" => Decimal(room.free_bytes / BLOCK),
        b"b" => Decimal(room.total_bytes / BLOCK),
        b"c" => Decimal(room.total_inodes),
        b"d" => Decimal(room.free_inodes),
        b"i" => Hex(fs::metadata(path).ok()?.dev()),
        b"l" => Decimal(NAME_MAX as u64),
        b"n" => Value::text(file::bytes(path)),
        b"s" | b"S" => Decimal(BLOCK),
        b"t" => Hex(0),
        b"T" => Value::text(df::FILE_SYSTEM),
        _ => return None,
    })
}
