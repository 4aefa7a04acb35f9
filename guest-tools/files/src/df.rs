//! `df`.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use command::sys::{self, fs::StatFs};
use command::{Args, Context, Error, OsStrExt, Result, quote};
use gnu_options::Options;

use crate::shared::file;
use crate::shared::size::Scale;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...",
        "Print how full the file system of each FILE is, or else each file system.";
    BlockSize "-B, --block-size=SIZE" "count in units of SIZE";
    Human "-h, --human-readable" "print sizes such as 1.5K and 23M";
    Si "-H, --si" "as -h, in powers of 1000";
    Inodes "-i, --inodes" "count files rather than bytes";
    Kibibytes "-k" "the same as -B1K";
    Mebibytes "-m" "the same as -B1M";
    Fields "--output[=FIELDS]"
        "print these of source, fstype, itotal, iused, iavail, ipcent,\n\
         size, used, avail, pcent, file and target";
    Portable "-P, --portability" "use the headings of POSIX";
    Total "--total" "add a line for the total";
    Type "-t, --type=TYPE" "print only file systems of TYPE";
    PrintType "-T, --print-type" "print the types too";
    ExcludeType "-x, --exclude-type=TYPE" "leave out file systems of TYPE";
    Ignored "-a, --all, -l, --local, --sync, --no-sync, -v" "";
}

/// What every file system is called: a guest cannot tell where one is kept.
pub const FILE_SYSTEM: &str = "wentle";

/// Each field's name, heading and least width.
const FIELDS: [Field; 12] = [
    ("source", "Filesystem", 14),
    ("fstype", "Type", 4),
    ("itotal", "Inodes", 5),
    ("iused", "IUsed", 5),
    ("iavail", "IFree", 5),
    ("ipcent", "IUse%", 5),
    ("size", "Size", 5),
    ("used", "Used", 5),
    ("avail", "Avail", 5),
    ("pcent", "Use%", 4),
    ("file", "File", 0),
    ("target", "Mounted on", 0),
];

struct Row {
    source: &'static str,
    file: String,
    target: String,
    room: StatFs,
}

/// Reports on file systems.
pub fn df(args: Args) -> Result<u8> {
    let (mut parser, mut scale) = (Opt::parser(args), None);
    let (mut chosen, mut inodes, mut typed, mut portable, mut with_total) =
        (None, false, false, false, false);
    let (mut included, mut excluded) = (None, false);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::BlockSize => scale = Some(Scale::parse(&parser.value())?),
            Opt::Human => scale = Some(Scale::Human(1024)),
            Opt::Si => scale = Some(Scale::Human(1000)),
            Opt::Inodes => inodes = true,
            Opt::Kibibytes => scale = Some(Scale::blocks(1 << 10)),
            Opt::Mebibytes => scale = Some(Scale::blocks(1 << 20)),
            Opt::Fields => {
                let more =
                    parser.optional_value().unwrap_or_else(|| FIELDS.map(|field| field.0).join(",").into());
                chosen =
                    Some(chosen.into_iter().chain([more]).collect::<Vec<OsString>>().join(OsStr::new(",")));
            }
            Opt::Portable => portable = true,
            Opt::Total => with_total = true,
            Opt::Type => *included.get_or_insert(false) |= parser.value() == FILE_SYSTEM,
            Opt::PrintType => typed = true,
            Opt::ExcludeType => excluded |= parser.value() == FILE_SYSTEM,
            Opt::Ignored => {}
        }
    }
    let layouts = [(inodes, "-i"), (portable, "-P"), (typed, "-T")];
    if let Some((_, option)) = layouts.iter().find(|(is_given, _)| *is_given && chosen.is_some()) {
        return Err(Error::usage(format!("options {option} and --output are mutually exclusive")));
    }
    let scale = scale.unwrap_or_else(|| {
        if portable { Scale::standard() } else { Scale::from_environment("DF_BLOCK_SIZE") }
    });
    let usual = if inodes { "itotal,iused,iavail,ipcent" } else { "size,used,avail,pcent" };
    let default = || format!("source,{}{usual},target", if typed { "fstype," } else { "" }).into();
    let fields = parse_fields(&chosen.clone().unwrap_or_else(default))?;
    if excluded || included == Some(false) {
        return Err(Error::new("no file systems processed"));
    }
    let (names, mut rows) = (parser.operands(), Vec::new());
    let paths = if names.is_empty() { mount_points()? } else { names.iter().map(PathBuf::from).collect() };
    let status = command::each(&paths, |path| {
        let room = sys::fs::statfs(file::bytes(path)).map_err(sys::io_error).on(path)?;
        let file = if names.is_empty() { "-".into() } else { path.display().to_string() };
        rows.push(Row {
            source: FILE_SYSTEM,
            file,
            target: mount_point(path).on(path)?.display().to_string(),
            room,
        });
        Ok(())
    });
    if rows.is_empty() {
        return Ok(status);
    } else if with_total {
        let mut total = total(&rows);
        if fields.iter().all(|field| field.0 != "source") {
            total.target = "total".into();
        }
        rows.push(total);
    }
    let heading = |(name, heading, _): Field| match (name, &scale) {
        ("size", Scale::Blocks(size, _)) if portable => format!("{size}-blocks"),
        ("size", Scale::Blocks(size, _)) if *size < 1024 => format!("{size}B-blocks"),
        ("size", Scale::Blocks(size, _)) => {
            format!("{}-blocks", Scale::Human(1024).show(*size).replace(".0", ""))
        }
        ("avail", Scale::Blocks(..)) if chosen.is_none() => "Available".into(),
        ("pcent", Scale::Blocks(..)) if portable => "Capacity".into(),
        _ => heading.into(),
    };
    let mut table = vec![fields.iter().copied().map(heading).collect()];
    table.extend(rows.iter().map(|row| fields.iter().map(|field| row.cell(field.0, &scale)).collect()));
    print_table(&fields, &table).map(|()| status)
}

type Field = (&'static str, &'static str, usize);

fn parse_fields(list: &OsString) -> Result<Vec<Field>> {
    let find = |name: &OsStr| {
        let field = FIELDS.into_iter().find(|field| name == field.0);
        field.ok_or_else(|| Error::usage(format!("option --output: field {} unknown", quote::text(name))))
    };
    let mut fields = Vec::<Field>::new();
    for name in list.as_bytes().split(|&byte| byte == b',').map(OsStr::from_bytes) {
        if fields.iter().any(|field| name == field.0) {
            return Err(Error::usage(format!(
                "option --output: field {} used more than once",
                quote::text(name)
            )));
        }
        fields.push(find(name)?);
    }
    Ok(fields)
}

/// The outermost directory that is on the same file system as `path`.
pub fn mount_point(path: &Path) -> io::Result<PathBuf> {
    let (real, device) = (fs::canonicalize(path)?, fs::metadata(path)?.dev());
    let inside =
        real.ancestors().take_while(|above| fs::metadata(above).is_ok_and(|above| above.dev() == device));
    Ok(inside.last().unwrap_or(&real).into())
}

fn mount_points() -> Result<Vec<PathBuf>> {
    const MOUNTS: &str = "/proc/mounts";
    let table = fs::read(MOUNTS).on(MOUNTS)?;
    let targets =
        table.split(|byte| *byte == b'\n').filter_map(|line| line.split(|byte| *byte == b' ').nth(1));
    Ok(targets.map(|target| command::path(&unescape(target)).into()).collect())
}

/// Blanks and backslashes are written in octal.
fn unescape(field: &[u8]) -> Vec<u8> {
    let mut pieces = field.split(|byte| *byte == b'\\');
    let mut text = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let (byte, len) = gnu_options::escape::octal(piece).unwrap_or((b'\\', 0));
        text.push(byte);
        text.extend(&piece[len..]);
    }
    text
}

fn total(rows: &[Row]) -> Row {
    let sum =
        |part: fn(&StatFs) -> u64| rows.iter().fold(0, |sum: u64, row| sum.saturating_add(part(&row.room)));
    let room = StatFs {
        total_bytes: sum(|room| room.total_bytes),
        free_bytes: sum(|room| room.free_bytes),
        total_inodes: sum(|room| room.total_inodes),
        free_inodes: sum(|room| room.free_inodes),
        read_only: 0,
    };
    Row { source: "total", file: "-".into(), target: "-".into(), room }
}

impl Row {
    fn cell(&self, field: &str, scale: &Scale) -> String {
        let (total, free, scale) = match (field.starts_with('i'), scale) {
            (false, _) => (self.room.total_bytes, self.room.free_bytes, scale),
            (true, Scale::Human(_)) => (self.room.total_inodes, self.room.free_inodes, scale),
            (true, Scale::Blocks(..)) => (self.room.total_inodes, self.room.free_inodes, &Scale::blocks(1)),
        };
        let used = total.saturating_sub(free);
        match field {
            "source" => self.source.into(),
            "fstype" => FILE_SYSTEM.into(),
            "file" => self.file.clone(),
            "target" => self.target.clone(),
            "size" | "itotal" => scale.show(total),
            "used" | "iused" => scale.show(used),
            "avail" | "iavail" => scale.show(free),
            _ if total == 0 => "-".into(),
            _ => format!("{}%", (u128::from(used) * 100).div_ceil(total.into())),
        }
    }
}

fn print_table(fields: &[Field], table: &[Vec<String>]) -> Result<()> {
    let pad = |(column, cell): (usize, &String)| {
        let width = table.iter().map(|row| row[column].chars().count()).fold(fields[column].2, usize::max);
        let is_text = matches!(fields[column].0, "source" | "fstype" | "file" | "target");
        if is_text { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
    };
    table.iter().try_for_each(|row| {
        file::announce(row.iter().enumerate().map(pad).collect::<Vec<_>>().join(" ").trim_end())
    })
}
