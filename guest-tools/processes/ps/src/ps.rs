//! `ps`: list processes.

use std::ffi::OsString;

use command::{Args, Error, Output, Result};
use gnu_options::Options;

use super::columns::Column;
use super::{Process, ids, items, user_ids};

gnu_options::options! {
    enum Opt, "[OPTION]... [PID]...",
        "List processes; by default, those on this terminal.\n\n\
         BSD's letters need no dash: a or x for all processes, u for their use of resources, and o, p, h and w.";
    All "-e, -A, -a, -x" "list all processes";
    Ids "-p, -q, --pid=LIST" "those with these ids";
    Parents "--ppid=LIST" "those with these parents";
    Sessions "-s, -g, --sid=LIST" "those in these sessions";
    Names "-C LIST" "those of these commands";
    Users "-u, -U, --user=LIST" "those of these users";
    Terminals "-t, --tty=LIST" "those on these terminals";
    Full "-f" "show parents, start times and arguments";
    Jobs "-j" "show process groups and sessions";
    Format "-o, --format=LIST" "show these columns: NAME, NAME:WIDTH or NAME=HEADING";
    Sort "--sort=LIST" "order by these columns; -NAME descends";
    NoHeadings "--no-headers, --no-heading, --no-headings" "print no headings";
    Wide "-w" "do not cut lines at the terminal's width";
    Bsd "--bsd-columns" "";
    BsdUser "--bsd-user-columns" "";
}

type Test = Box<dyn Fn(&Process) -> bool>;

/// Spells out BSD's dashless letters.
fn with_dashes(args: Args) -> Args {
    let (mut dashed, mut awaits_value) = (Vec::<OsString>::new(), false);
    for arg in args {
        let text = arg.to_string_lossy();
        let letters = if text == "-aux" { "aux" } else { &text };
        if awaits_value || !letters.chars().all(|letter| letter.is_ascii_alphabetic()) {
            let is_cluster = text.starts_with('-')
                && text[1..].trim_start_matches(['e', 'A', 'a', 'x', 'f', 'j', 'w']).len() == 1;
            let is_long =
                ["--pid", "--ppid", "--sid", "--user", "--tty", "--format", "--sort"].contains(&&*text);
            awaits_value = !awaits_value && (is_cluster || is_long);
            dashed.push(arg);
            continue;
        }
        dashed.push("--bsd-columns".into());
        dashed.extend(letters.chars().map(|letter| match letter {
            'u' => "--bsd-user-columns".into(),
            'h' => "--no-headers".into(),
            'k' => "--sort".into(),
            // A forest and environments are not shown, and these letters mean other things with a dash.
            'f' | 'e' => "-w".into(),
            _ => format!("-{letter}").into(),
        }));
        awaits_value = letters.ends_with(['o', 'p', 'k', 'U', 't']);
    }
    dashed
}

/// Runs `ps`.
pub fn main(args: Args) -> Result<u8> {
    let (mut parser, mut tests) = (Opt::parser(with_dashes(args)), Vec::<Test>::new());
    let (mut columns, mut order, mut flags) = (Vec::new(), String::new(), Vec::new());
    let by_id = |list: &str, field: fn(&Process) -> u32| {
        ids(list).map(|ids| Box::new(move |p: &Process| ids.contains(&field(p))) as Test)
    };
    while let Some(option) = parser.next_option()? {
        let list = parser.value().to_string_lossy().into_owned();
        match option {
            Opt::All => tests.push(Box::new(|_| true)),
            Opt::Ids => tests.push(by_id(&list, |p| p.info.pid)?),
            Opt::Parents => tests.push(by_id(&list, |p| p.info.parent)?),
            Opt::Sessions => tests.push(by_id(&list, |p| p.info.session)?),
            Opt::Names => tests.push(Box::new(move |p| items(&list).any(|name| name == p.name))),
            Opt::Terminals => tests.push(Box::new(move |p| {
                items(&list).any(|name| name.trim_start_matches("/dev/") == p.terminal())
            })),
            Opt::Users => {
                let users = user_ids(&list)?;
                tests.push(Box::new(move |process: &Process| users.contains(&process.credentials.uid)));
            }
            Opt::Format => columns.extend(parse_columns(&list)?),
            Opt::Sort => order = list,
            flag => flags.push(flag),
        }
    }
    for operand in parser.operands() {
        tests.push(by_id(&operand.to_string_lossy(), |p| p.info.pid)?);
        flags.push(Opt::Bsd);
    }
    if tests.is_empty() {
        let terminal = command::sys::process::info(0).map_or(-1, |own| own.terminal);
        tests.push(Box::new(move |p| p.info.terminal == terminal));
    }
    if columns.is_empty() {
        columns = parse_columns(match () {
            _ if flags.contains(&Opt::BsdUser) => {
                "user,pid,pcpu,pmem,vsz,rss,tname,stat,start_time,bsdtime,args"
            }
            _ if flags.contains(&Opt::Full) => "user=UID,pid,ppid,c,stime,tname,time,cmd",
            _ if flags.contains(&Opt::Jobs) => "pid,pgid,sid,tname,time,ucmd",
            _ if flags.contains(&Opt::Bsd) => "pid,tname,stat,bsdtime,args",
            _ => "pid,tname,time,ucmd",
        })?;
    }

    let mut processes = Process::all();
    processes.retain(|process| tests.iter().any(|test| test(process)));
    for key in items(&order).collect::<Vec<_>>().into_iter().rev() {
        let column = Column::named(key.trim_start_matches(['+', '-']))
            .ok_or_else(|| Error::usage("unknown sort specifier"))?;
        match key.starts_with('-') {
            true => processes.sort_by_cached_key(|process| std::cmp::Reverse((column.cell)(process))),
            false => processes.sort_by_cached_key(column.cell),
        }
    }
    let screen =
        command::sys::tty::size(1).ok().filter(|size| size.columns > 0 && !flags.contains(&Opt::Wide));
    let print = |cell: &dyn Fn(&Column) -> String| {
        let line: String =
            row(&columns, cell).chars().take(screen.map_or(usize::MAX, |size| size.columns.into())).collect();
        writeln!(Output::stdout(), "{line}")
    };
    if !flags.contains(&Opt::NoHeadings) && columns.iter().any(|column| !column.heading.is_empty()) {
        print(&|column| column.heading.clone())?;
    }
    processes.iter().try_for_each(|process| print(&|column| (column.cell)(process).1))?;
    Ok(processes.is_empty().into())
}

fn parse_columns(list: &str) -> Result<Vec<Column>> {
    let parse = |item: &str| {
        let (item, heading) =
            item.split_once('=').map_or((item, None), |(item, heading)| (item, Some(heading)));
        let (name, width) =
            item.split_once(':').map_or((item, None), |(name, width)| (name, width.parse::<u8>().ok()));
        let mut column = Column::named(name)
            .ok_or_else(|| Error::usage(format!("unknown user-defined format specifier \"{name}\"")))?;
        column.heading = heading.map_or(column.heading, String::from);
        column.width = width.map_or(column.width.max(column.heading.len()), usize::from);
        Ok(column)
    };
    items(list).map(parse).collect()
}

fn row(columns: &[Column], cell: &dyn Fn(&Column) -> String) -> String {
    let pad = |(index, column @ Column { width, .. }): (usize, &Column)| match (
        cell(column),
        column.is_left_aligned,
    ) {
        (text, true) if index + 1 == columns.len() => text,
        (text, true) => format!("{text:width$.width$}"),
        (text, false) => format!("{text:>width$}"),
    };
    columns.iter().enumerate().map(pad).collect::<Vec<_>>().join(" ")
}
