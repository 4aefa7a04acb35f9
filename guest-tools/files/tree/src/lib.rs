//! `tree`: draw folders and their contents.

mod draw;
mod walk;

use std::ffi::OsString;

use command::{Args, Context, Error, Output, Result};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[OPTION]... [FOLDER]...", "Draw each FOLDER and its contents as a tree.";
    All "-a" "include names that start with a dot";
    FoldersOnly "-d" "show only folders";
    Depth "-L DEPTH" "go at most this deep";
    Only "-P PATTERN" "show only files that match; | separates alternatives";
    Except "-I PATTERN" "leave out what matches";
    GitIgnore "--gitignore" "leave out what .gitignore files in the tree name";
    IgnoreCase "--ignore-case" "patterns ignore case";
    MatchFolders "--matchdirs" "show all of a folder that matches -P";
    Prune "--prune" "leave out empty folders";
    FileLimit "--filelimit=COUNT" "do not open folders with more entries";
    Follow "-l" "follow symbolic links to folders";
    FullPaths "-f" "show whole paths";
    Classify "-F" "mark folders with /, programs with * and pipes with |";
    Quote "-Q" "put names in quotes";
    Modes "-p" "show modes";
    Owners "-u" "show owners";
    Groups "-g" "show groups";
    Sizes "-s" "show sizes";
    HumanSizes "-h" "show sizes with units";
    Totals "--du" "a folder's size includes its contents";
    Dates "-D" "show times of last change";
    ByTime "-t" "sort by time";
    ByVersion "-v" "sort numbers within names by value";
    Sort "--sort=KEY" "sort by name, version, size or mtime";
    Reverse "-r" "reverse the order";
    FoldersFirst "--dirsfirst" "put folders first";
    FilesFirst "--filesfirst" "put files first";
    NoLines "-i" "draw no lines";
    Charset "--charset=NAME" "draw in UTF-8, or else ASCII";
    Json "-J" "write JSON";
    NoReport "--noreport" "leave out the counts at the end";
    Output "-o FILE" "write to FILE";
    NoEffect "-n, -N, -U" "";
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Order {
    #[default]
    Name,
    Version,
    Size,
    Time,
}

#[derive(Default)]
struct Settings {
    /// The options that take no value.
    flags: Vec<Opt>,
    depth: Option<usize>,
    file_limit: Option<usize>,
    only: Vec<Vec<u8>>,
    except: Vec<Vec<u8>>,
    order: Order,
    is_ascii: bool,
}

impl Settings {
    fn has(&self, flag: Opt) -> bool {
        self.flags.contains(&flag)
    }
}

/// Runs `tree`.
pub fn main(args: Args) -> Result<u8> {
    let (mut parser, mut out) = (Opt::parser(args), Output::stdout());
    let mut settings = Settings { is_ascii: !command::locale::is_utf8(), ..Settings::default() };
    let alternatives =
        |pattern: Vec<u8>| pattern.split(|byte| *byte == b'|').map(Vec::from).collect::<Vec<_>>();
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Depth => match gnu_options::number::c_count(&parser.bytes(), "level")? {
                0 => return Err(Error::new("Invalid level, must be greater than 0.")),
                depth => settings.depth = Some(depth),
            },
            Opt::FileLimit => {
                settings.file_limit = Some(gnu_options::number::c_count(&parser.bytes(), "limit")?)
            }
            Opt::Only => settings.only.extend(alternatives(parser.bytes())),
            Opt::Except => settings.except.extend(alternatives(parser.bytes())),
            Opt::ByTime => settings.order = Order::Time,
            Opt::ByVersion => settings.order = Order::Version,
            Opt::Sort => {
                let keys = [
                    ("name", Order::Name),
                    ("version", Order::Version),
                    ("size", Order::Size),
                    ("mtime", Order::Time),
                ];
                settings.order = gnu_options::choose("--sort", &parser.value(), &keys)?;
            }
            Opt::Charset => settings.is_ascii = !parser.bytes().to_ascii_lowercase().starts_with(b"utf"),
            Opt::Output => {
                let name = parser.value();
                out = Output::new(std::fs::File::create(&name).on(&name)?);
            }
            flag => settings.flags.push(flag),
        }
    }
    let mut names = parser.operands();
    names.extend(names.is_empty().then(|| OsString::from(".")));
    let roots: Vec<_> = names.into_iter().map(|name| walk::root(&settings, name)).collect();
    let all_read = draw::draw(&settings, &roots, &mut out)?;
    out.flush().map(|()| if all_read { 0 } else { 2 })
}
