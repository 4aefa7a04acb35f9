//! `lsof`: list open files.

mod file;
mod select;

use std::collections::{BTreeMap, HashMap};

use command::sys::abi::fs::FileType;
use command::sys::socket;
use command::{Args, Error, Output, Result};
use gnu_options::Options;

use crate::columns::Column;
use crate::{Process, ids, items};
use file::OpenFile;
use select::Test;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...",
        "List the files that processes have open: all, or those that any option or FILE selects.\n\n\
         +d DIRECTORY selects what is in it, and +D all that is below it. In a list, ^ before an item excludes it.";
    And "-a" "list only what every kind of option selects";
    Commands "-c NAME" "the files of commands that begin with NAME";
    Descriptors "-d LIST" "these descriptors: N, N-M, cwd, rtd or txt";
    Fields "-F[LETTERS]" "print a field to a line, for programs: any of pcuLfatsiPnT, and 0 for NULs";
    Network "-i[ADDRESS]" "IP sockets, as [4|6][TCP|UDP][@HOST][:PORTS]";
    NumericHosts "-n" "show hosts as numbers";
    NumericPorts "-P" "show ports as numbers, which is always done";
    Ids "-p LIST" "the files of these processes";
    States "-s TCP:STATES" "of TCP sockets, only those in these states, such as LISTEN";
    Terse "-t" "print only the ids of the processes";
    Unix "-U" "Unix sockets";
    Users "-u LIST" "the files of these users' processes";
    Quiet "-w" "";
    In "--in-directory=DIRECTORY" "";
    Below "--below-directory=DIRECTORY" "";
}

const FIELDS: &str = "pcuLfatsiPnT";
const HEADINGS: [&str; 9] = ["COMMAND", "PID", "USER", "FD ", "TYPE", "DEVICE", "SIZE/OFF", "NODE", "NAME"];

#[derive(Default)]
struct Selection {
    /// By the option that gave them.
    wanted: BTreeMap<usize, Vec<Test>>,
    excluded: Vec<Test>,
    needs_all_kinds: bool,
}

type Listed<'p> = (&'p Process, OpenFile);

/// Lists open files. It fails if something that was asked for is not among them.
pub fn lsof(args: Args) -> Result<u8> {
    let (mut parser, mut selection) = (Opt::parser(respell(args)), Selection::default());
    let (mut fields, mut is_terse, mut names_hosts) = (None, false, true);
    while let Some(option) = parser.next_option()? {
        let value = parser.value();
        let text = value.to_string_lossy();
        match option {
            Opt::And => selection.needs_all_kinds = true,
            Opt::Commands | Opt::Descriptors | Opt::Ids | Opt::Users => {
                items(&text).try_for_each(|item| selection.add_item(option, item))?;
            }
            Opt::Fields => fields = Some(parse_fields(&text)?),
            Opt::Network => selection.add(option, select::network(&text)?),
            Opt::NumericHosts => names_hosts = false,
            Opt::NumericPorts | Opt::Quiet => {}
            Opt::States => selection.excluded.push(select::excluded_states(&text)?),
            Opt::Terse => is_terse = true,
            Opt::Unix => selection.add(option, Box::new(|_, file| file.kind() == "unix")),
            Opt::In => selection.add(Opt::In, select::path(&value, 1)?),
            Opt::Below => selection.add(Opt::In, select::path(&value, usize::MAX)?),
        }
    }
    for path in parser.operands() {
        selection.add(Opt::In, select::path(&path, 0)?);
    }

    let (processes, sockets): (_, HashMap<_, _>) =
        (Process::all(), socket::all().map(|it| (it.id, it)).collect());
    let all = processes
        .iter()
        .flat_map(|it| OpenFile::all_of(it.info.pid, &sockets).into_iter().map(move |file| (it, file)));
    let listed = Vec::from_iter(all.filter(|(process, file)| selection.has(process, file)));
    let mut by_process = listed.chunk_by(|a, b| a.0.info.pid == b.0.info.pid);
    match fields {
        _ if is_terse => {
            by_process.try_for_each(|files| writeln!(Output::stdout(), "{}", files[0].0.info.pid))?
        }
        Some(fields) => by_process.try_for_each(|files| print_fields(files, &fields, names_hosts))?,
        None if listed.is_empty() => {}
        None => print_table(&listed, names_hosts)?,
    }
    let is_met = |test: &Test| listed.iter().any(|(process, file)| test(process, file));
    Ok((!selection.wanted.values().flatten().all(is_met)).into())
}

/// Gives `+d` and `+D` dashes, and attaches a value to the `-i` or `-F` before it.
fn respell(args: Args) -> Args {
    let mut spelt = Args::new();
    for arg in args {
        let text = arg.to_string_lossy();
        let awaits_value = spelt.last().and_then(|it| it.to_str()).is_some_and(|it| {
            it.strip_prefix('-').is_some_and(|letters| {
                matches!(letters.trim_start_matches(['a', 'n', 'P', 't', 'U', 'w']), "i" | "F")
            })
        });
        match (&*text, spelt.last_mut()) {
            ("+d", _) => spelt.push("--in-directory".into()),
            ("+D", _) => spelt.push("--below-directory".into()),
            (_, Some(last)) if awaits_value && !text.starts_with('-') => last.push(&arg),
            _ => spelt.push(arg),
        }
    }
    spelt
}

fn parse_fields(letters: &str) -> Result<String> {
    match letters.chars().find(|it| *it != '0' && !FIELDS.contains(*it)) {
        Some(letter) => Err(Error::usage(format!("unknown field: {letter}"))),
        None if letters.trim_matches('0').is_empty() => Ok(format!("{FIELDS}{letters}")),
        None => Ok(format!("p{letters}")),
    }
}

impl Selection {
    fn add(&mut self, kind: Opt, test: Test) {
        self.wanted.entry(kind as usize).or_default().push(test);
    }

    fn add_item(&mut self, kind: Opt, item: &str) -> Result<()> {
        let name = item.trim_start_matches('^').to_owned();
        let test: Test = match kind {
            Opt::Commands => Box::new(move |process, _| process.name.starts_with(&name)),
            Opt::Users => Box::new(move |process, _| process.belongs_to(&name)),
            Opt::Descriptors => select::descriptor(&name),
            _ => ids(&name).map(|ids| {
                Box::new(move |process: &Process, _: &OpenFile| ids.contains(&process.info.pid))
            })?,
        };
        if item.starts_with('^') {
            self.excluded.push(test)
        } else {
            self.add(kind, test)
        }
        Ok(())
    }

    fn has(&self, process: &Process, file: &OpenFile) -> bool {
        let any = |tests: &Vec<Test>| tests.iter().any(|test| test(process, file));
        let mut kinds = self.wanted.values();
        !any(&self.excluded)
            && if self.needs_all_kinds || self.wanted.is_empty() { kinds.all(any) } else { kinds.any(any) }
    }
}

fn size(file: &OpenFile) -> Option<String> {
    matches!(file.stat.file_type(), FileType::Regular | FileType::Directory)
        .then(|| file.stat.size.to_string())
}

fn print_fields(files: &[Listed], wanted: &str, names_hosts: bool) -> Result<()> {
    let (end, end_of_set) = if wanted.contains('0') { ("\0", "\n") } else { ("\n", "") };
    let print = |set: &[(char, Option<String>)]| {
        let fields = set.iter().filter(|(letter, _)| wanted.contains(*letter));
        let text = String::from_iter(
            fields.filter_map(|(letter, value)| Some(format!("{letter}{}{end}", value.as_ref()?))),
        );
        write!(Output::stdout(), "{text}{}", if text.is_empty() { "" } else { end_of_set })
    };
    let columns = [('p', "pid"), ('c', "comm"), ('u', "uid"), ('L', "user")];
    print(&columns.map(|(letter, column)| (letter, Some(Column::text(column, files[0].0)))))?;
    files.iter().try_for_each(|(_, file)| {
        print(&[
            ('f', Some(file.place.clone())),
            ('a', Some(file.access.into())),
            ('t', Some(file.kind().into())),
            ('s', size(file)),
            ('i', file.protocol().is_none().then(|| file.stat.ino.to_string())),
            ('P', file.protocol().map(String::from)),
            ('n', Some(file.name(names_hosts))),
            ('T', file.state().map(|state| format!("ST={state}"))),
        ])
    })
}

fn print_table(listed: &[Listed], names_hosts: bool) -> Result<()> {
    let row = |(process, file): &Listed| {
        let OpenFile { place, access, stat, .. } = file;
        let device = if stat.file_type() == FileType::CharDevice { stat.rdev } else { stat.dev };
        [
            format!("{:.9}", process.name),
            process.info.pid.to_string(),
            Column::text("user", process),
            format!("{place}{access}"),
            file.kind().into(),
            file.socket
                .map_or_else(|| format!("{},{}", device >> 8 & 0xfff, device & 0xff), |it| it.id.to_string()),
            size(file).unwrap_or_else(|| "0t0".into()),
            file.protocol().map_or_else(|| stat.ino.to_string(), String::from),
            file.name(names_hosts) + &file.state().map(|state| format!(" ({state})")).unwrap_or_default(),
        ]
    };
    let rows = Vec::from_iter([HEADINGS.map(String::from)].into_iter().chain(listed.iter().map(row)));
    let [a, b, c, d, e, f, g, h] =
        std::array::from_fn(|at| rows.iter().map(|it| it[at].chars().count()).max().unwrap_or(0));
    rows.iter().try_for_each(|[command, pid, user, fd, kind, device, size, node, name]| {
        let d = d.max(5);
        writeln!(
            Output::stdout(),
            "{command:a$} {pid:>b$} {user:>c$} {fd:>d$}  {kind:>e$} {device:>f$} {size:>g$} {node:>h$} {name}"
        )
    })
}
