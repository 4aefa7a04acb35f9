//! `git upload-pack`, in version 2 of the protocol.

use std::io::{self, Write};

use command::Output;
use git_pack::links::{self, CommitLinks};
use git_pack::{Packing, Reach};
use git_repo::refs::TAGS;
use git_repo::{Args, BString, ByteSlice, Error, ObjectId, Repo, Result, fatal, process};

use super::shallow;
use crate::Deepen;
use crate::packet::{self, Band, DELIMITER, FLUSH, Packet, put};

/// Its help.
pub const USAGE: &str = "\
Send objects to a fetch

usage: git upload-pack <directory>
";

/// The command.
pub fn run(args: Args) -> Result<u8> {
    let repo = super::enter(args, USAGE)?;
    if !process::variable("GIT_PROTOCOL").is_some_and(|protocol| protocol.contains_str("version=2")) {
        return Err(Error::unsupported("serving a client that does not speak version 2 of the protocol"));
    }
    let (mut input, mut greeting) = (io::stdin().lock(), Vec::new());
    let agent = format!("agent={}", crate::AGENT);
    for line in ["version 2", &agent, "ls-refs=unborn", "fetch=shallow", "object-format=sha1"] {
        put(&mut greeting, line);
    }
    reply(&greeting)?;
    loop {
        let (head, end) = packet::section(&mut input)?;
        let Some(command) = head.iter().find_map(|line| line.strip_prefix(b"command=")) else { return Ok(0) };
        let arguments = if end == Packet::Delimiter { packet::lines(&mut input)? } else { Vec::new() };
        match command {
            b"ls-refs" => reply(&list_refs(&repo, &arguments)?)?,
            b"fetch" => Request::parse(&repo, &arguments)?.answer(&repo)?,
            _ => return Err(fatal!("invalid command '{}'", command.as_bstr())),
        }
    }
}

/// Sends `packets`, and ends the reply.
fn reply(packets: &[u8]) -> Result<()> {
    let mut output = Output::stdout();
    output.put(packets)?;
    output.put(FLUSH)?;
    Ok(output.flush()?)
}

fn list_refs(repo: &Repo, arguments: &[BString]) -> Result<Vec<u8>> {
    let has = |word: &str| arguments.iter().any(|argument| argument == word);
    let prefixes: Vec<_> = arguments.iter().filter_map(|line| line.strip_prefix(b"ref-prefix ")).collect();
    let head = (!repo.config.hides_ref("uploadpack", b"HEAD")).then(|| BString::from("HEAD"));
    let names =
        head.into_iter().chain(super::visible_refs(repo, "uploadpack")?.into_iter().map(|(name, _)| name));
    let mut packets = Vec::new();
    for name in names.filter(|name| prefixes.is_empty() || prefixes.iter().any(|it| name.starts_with(it))) {
        let (target, id) = repo.refs.follow(&name)?;
        let mut line = match id {
            Some(id) => format!("{id} ").into_bytes(),
            None if has("unborn") && repo.config.string("lsrefs.unborn").is_none_or(|it| it != "ignore") => {
                "unborn ".into()
            }
            None => continue,
        };
        line.extend(name.iter());
        if target != name && has("symrefs") {
            line.extend([b" symref-target:", &target[..]].concat());
        }
        if let Some(id) = id.filter(|_| has("peel"))
            && let Some((peeled, _)) =
                links::peel(&repo.objects, id, &mut drop)?.filter(|(end, _)| *end != id)
        {
            line.extend(format!(" peeled:{peeled}").bytes());
        }
        put(&mut packets, line);
    }
    Ok(packets)
}

#[derive(Default)]
struct Request {
    wants: Vec<ObjectId>,
    /// What the client has, as far as this repository has it too.
    haves: Vec<ObjectId>,
    /// Likewise, where its history ends.
    shallow: Vec<ObjectId>,
    deepen: Deepen,
    is_done: bool,
    includes_tags: bool,
    uses_offsets: bool,
}

impl Request {
    fn parse(repo: &Repo, lines: &[BString]) -> Result<Self> {
        let mut request = Self::default();
        for line in lines {
            let (word, value) = packet::split(line);
            let known =
                || packet::parse_id(value).and_then(|id| Ok(repo.objects.contains(id)?.then_some(id)));
            let number = || value.to_str_lossy().parse::<i64>().map_err(|_| packet::unexpected(line));
            match word {
                b"want" => request.wants.push(known()?.ok_or_else(|| not_ours(value))?),
                b"have" => request.haves.extend(known()?),
                b"shallow" => request.shallow.extend(known()?),
                b"deepen" => request.deepen.depth = Some(number()?.clamp(1, Deepen::ALL.into()) as u32),
                b"deepen-relative" => request.deepen.is_relative = true,
                b"deepen-since" => request.deepen.since = Some(number()?),
                b"deepen-not" => request.deepen.excluded.push(value.into()),
                b"done" => request.is_done = true,
                b"include-tag" => request.includes_tags = true,
                b"ofs-delta" => request.uses_offsets = true,
                b"thin-pack" | b"no-progress" => {}
                _ => return Err(packet::unexpected(line)),
            }
        }
        Ok(request)
    }

    fn answer(mut self, repo: &Repo) -> Result<()> {
        let mut packets = Vec::new();
        if !self.is_done {
            put(&mut packets, "acknowledgments");
            self.haves.iter().for_each(|id| put(&mut packets, format!("ACK {id}")));
            if self.haves.is_empty() {
                put(&mut packets, "NAK");
            }
            return reply(&packets);
        }
        let (mut reach, mut edge) =
            (Reach::new(&repo.objects), Vec::from_iter(repo.objects.shallow().iter().copied()));
        put(&mut packets, "shallow-info");
        if self.deepen.is_asked() {
            let cut = shallow::cut(repo, &self.wants, &self.shallow, &self.deepen)?;
            for &id in self.shallow.iter().filter(|id| cut.inner.contains(*id)) {
                put(&mut packets, format!("unshallow {id}"));
                self.wants.extend(CommitLinks::read(&repo.objects, id)?.parents);
                self.haves.push(id);
            }
            edge = cut.edge;
        }
        edge.iter()
            .filter(|id| !self.shallow.contains(id))
            .for_each(|id| put(&mut packets, format!("shallow {id}")));
        packets.extend(DELIMITER);
        put(&mut packets, "packfile");
        Output::stdout().put(&packets)?;

        reach.shallow.extend(edge.iter().chain(&self.shallow));
        self.send_pack(repo, reach).inspect_err(|_| {
            let why = b"aborting due to possible repository corruption on the remote side.";
            // The error itself goes to standard error.
            let _ = Band(Output::stdout(), packet::FAILURE).write_all(why);
        })?;
        reply(b"")
    }

    fn send_pack(&self, repo: &Repo, mut reach: Reach) -> Result<()> {
        reach.add(&self.wants, &self.haves)?;
        if self.includes_tags {
            reach.add_tags(repo.refs.list(TAGS)?.into_iter().map(|(_, id)| id))?;
        }
        let mut packing = Packing::configured(&repo.config)?;
        packing.uses_offsets = self.uses_offsets;
        packing.write(&repo.objects, &reach.items, &mut Band(Output::stdout(), packet::DATA)).map(drop)
    }
}

/// Tells the client that it wants an object that is not here. Its message comes after this one's, as in git.
fn not_ours(hex: &[u8]) -> Error {
    let (why, mut packets) = (format!("upload-pack: not our ref {}", hex.as_bstr()), Vec::new());
    let status = fatal!("git {why}").report();
    put(&mut packets, format!("ERR {why}"));
    reply(&packets).err().unwrap_or(Error::silent(status))
}
