//! Pushing: one request with the changes to references and a pack, and a report on each change.

use std::io::Read;

use git_pack::{Packing, Reach};
use git_repo::{BString, ByteSlice, Config, NULL_ID, ObjectId, Repo, Result, fatal, report};

use crate::RemoteRef;
use crate::address::Address;
use crate::advertisement::Advertisement;
use crate::channel::Channel;
use crate::packet::{self, Bands, FLUSH, put};

/// A change to a reference of the receiver's. The null name stands for its absence.
#[derive(Clone)]
pub struct Command {
    /// Its full name.
    pub name: BString,
    /// What it must hold.
    pub old: ObjectId,
    /// What it is to hold.
    pub new: ObjectId,
}

/// What the receiver made of a [`Command`].
#[derive(Clone)]
pub enum Verdict {
    /// It has made the change.
    Done,
    /// It has not, for this reason.
    Refused(BString),
    /// It did not say.
    Unknown,
}

/// How to push.
#[derive(Default)]
pub struct Delivery {
    /// Whether the receiver is to make all the changes or none.
    pub is_atomic: bool,
    /// Whether it is to say how it is getting on.
    pub shows_progress: bool,
    /// Words for its hooks.
    pub options: Vec<BString>,
}

/// Something to push to.
pub struct Receiver {
    channel: Channel,
    offer: Advertisement,
}

impl Receiver {
    /// Connects to `url`. For a path, `program` may stand in for `git-receive-pack`.
    pub fn open(config: &Config, url: &[u8], program: Option<&[u8]>, delivery: &Delivery) -> Result<Self> {
        let mut channel = Channel::open(config, Address::parse(config, url)?, "git-receive-pack", program)?;
        let offer = Advertisement::read(&mut channel)?;
        if delivery.is_atomic && !offer.has("atomic") {
            return Err(fatal!("the receiving end does not support --atomic push"));
        }
        if !delivery.options.is_empty() && !offer.has("push-options") {
            return Err(fatal!("the receiving end does not support push options"));
        }
        Ok(Self { channel, offer })
    }

    /// Its references.
    pub fn refs(&self) -> impl Iterator<Item = &RemoteRef> {
        self.offer.refs.iter().filter(|it| it.name.starts_with(b"refs/"))
    }

    /// Whether it takes a command that deletes.
    pub fn can_delete(&self) -> bool {
        self.offer.has("delete-refs")
    }

    /// Sends `commands`, with the objects that they need, and gives a verdict for each.
    pub fn push(mut self, repo: &Repo, commands: &[Command], delivery: &Delivery) -> Result<Vec<Verdict>> {
        let wanted: Vec<_> = commands.iter().map(|command| command.new).filter(|&id| id != NULL_ID).collect();
        let mut reach = Reach::new(&repo.objects);
        reach.add(&wanted, &Vec::from_iter(self.offer.refs.iter().map(|it| it.id)))?;
        let mut packing = Packing::configured(&repo.config)?;
        packing.uses_offsets = self.offer.has("ofs-delta");

        let features = [
            (true, "report-status"),
            (true, "side-band-64k"),
            (!delivery.shows_progress, "quiet"),
            (delivery.is_atomic, "atomic"),
            (!delivery.options.is_empty(), "push-options"),
        ];
        let features = features.into_iter().filter_map(|(is_wanted, name)| is_wanted.then_some(name));
        let (mut request, mut suffix) = (Vec::new(), format!("\0 {}", self.offer.choose(features)));
        repo.objects.shallow().iter().for_each(|id| put(&mut request, format!("shallow {id}")));
        for Command { name, old, new } in commands {
            put(
                &mut request,
                [format!("{old} {new} ").as_bytes(), name, std::mem::take(&mut suffix).as_bytes()].concat(),
            );
        }
        if !delivery.options.is_empty() {
            request.extend(FLUSH);
            delivery.options.iter().for_each(|option| put(&mut request, option));
        }
        request.extend(FLUSH);
        self.channel.send_with(&mut |output| {
            output.write_all(&request)?;
            if wanted.is_empty() {
                Ok(())
            } else {
                packing.write(&repo.objects, &reach.items, output).map(drop)
            }
        })?;

        if !self.offer.has("report-status") {
            return Ok(vec![Verdict::Done; commands.len()]);
        }
        if !self.offer.has("side-band-64k") {
            return read_report(&mut self.channel, commands);
        }
        let mut bands = Bands::new(&mut self.channel);
        let verdicts = read_report(&mut bands, commands)?;
        bands.finish().map(|()| verdicts)
    }
}

fn read_report(input: &mut dyn Read, commands: &[Command]) -> Result<Vec<Verdict>> {
    let (lines, mut verdicts) = (packet::lines(input)?, std::collections::HashMap::new());
    for line in &lines {
        match packet::split(line) {
            (b"unpack", b"ok") => {}
            (b"unpack", why) => report::error(format_args!("remote unpack failed: {}", why.as_bstr())),
            (b"ok", name) => _ = verdicts.insert(name, Verdict::Done),
            (b"ng", rest) => {
                _ = verdicts.insert(packet::split(rest).0, Verdict::Refused(packet::split(rest).1.into()))
            }
            _ => report::error(format_args!("invalid status line from remote: {line}")),
        }
    }
    Ok(commands
        .iter()
        .map(|command| verdicts.remove(command.name.as_slice()).unwrap_or(Verdict::Unknown))
        .collect())
}
