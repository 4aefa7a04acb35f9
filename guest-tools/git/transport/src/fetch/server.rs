//! Fetching from a server, in either version of the protocol. Each request stands alone, as HTTP needs.

use git_pack::Incoming;
use git_repo::{BString, ByteSlice, IdSet, ObjectId, Repo, Result, fatal};

use super::haves::Haves;
use super::{Listing, Wish};
use crate::RemoteRef;
use crate::advertisement::Advertisement;
use crate::channel::Channel;
use crate::packet::{self, Bands, DELIMITER, FLUSH, Packet, put};

const FIRST_BATCH: usize = 16;
const LARGEST_BATCH: usize = 4096;
/// After this many offers that the server lacks, no more that is shared is expected.
const MAX_IN_VAIN: usize = 256;

pub struct Server {
    channel: Channel,
    offer: Advertisement,
    /// What its references hold.
    advertised: IdSet,
}

/// Where the history that a server sends ends.
#[derive(Default)]
pub struct Edge {
    pub shallow: Vec<ObjectId>,
    /// The commits whose parents it now sends.
    pub unshallow: Vec<ObjectId>,
}

impl Server {
    pub fn new(mut channel: Channel) -> Result<Self> {
        Ok(Self { offer: Advertisement::read(&mut channel)?, channel, advertised: IdSet::default() })
    }

    /// The start of a request in version 2.
    fn command(&self, name: &str) -> Vec<u8> {
        let mut request = Vec::new();
        put(&mut request, format!("command={name}"));
        if self.offer.has("agent") {
            put(&mut request, format!("agent={}", crate::AGENT));
        }
        [&request, DELIMITER].concat()
    }

    pub fn list(&mut self, prefixes: &[BString]) -> Result<Listing> {
        let mut listing = Listing { refs: self.offer.refs.clone(), unborn: None };
        if self.offer.is_version_2 {
            let mut request = self.command("ls-refs");
            let unborn = self.offer.has_feature("ls-refs", "unborn").then_some("unborn");
            ["peel", "symrefs"].into_iter().chain(unborn).for_each(|line| put(&mut request, line));
            prefixes.iter().for_each(|prefix| put(&mut request, [b"ref-prefix ", &prefix[..]].concat()));
            self.channel.send(&[&request, FLUSH].concat())?;
            for line in packet::lines(&mut self.channel)? {
                let (hex, rest) = packet::split(&line);
                let attribute =
                    |name: &[u8]| rest.split_str(" ").skip(1).find_map(|word| word.strip_prefix(name));
                let (name, target) =
                    (packet::split(rest).0.into(), attribute(b"symref-target:").map(BString::from));
                if hex == b"unborn" {
                    listing.unborn = target;
                } else {
                    let peeled = attribute(b"peeled:").map(packet::parse_id).transpose()?;
                    listing.refs.push(RemoteRef { name, id: packet::parse_id(hex)?, peeled, target });
                }
            }
        }
        self.advertised.extend(listing.refs.iter().map(|it| it.peeled.unwrap_or(it.id)));
        Ok(listing)
    }

    /// Settles what is to be sent, and receives it.
    pub fn fetch(
        &mut self,
        repo: &Repo,
        wish: &Wish,
        wants: &[ObjectId],
        tips: &[ObjectId],
    ) -> Result<(Incoming, Edge)> {
        let (opening, advertised) = (self.opening(repo, wish, wants)?, self.advertised.clone());
        let mut haves = Haves::new(&repo.objects, wish.offered.as_deref().unwrap_or(tips), &advertised)?;
        let (mut shared, mut size, mut in_vain, mut is_ready) = (Vec::new(), FIRST_BATCH, 0, false);
        let mut edge = Edge { shallow: self.offer.shallow.clone(), ..Edge::default() };
        loop {
            let gives_up = is_ready || !shared.is_empty() && in_vain >= MAX_IN_VAIN;
            let batch = if gives_up { Vec::new() } else { haves.take(size)? };
            let (mut request, is_last) = (opening.clone(), batch.len() < size);
            shared.iter().chain(&batch).for_each(|id| put(&mut request, format!("have {id}")));
            if is_last {
                put(&mut request, "done");
            }
            if !is_last || self.offer.is_version_2 {
                request.extend(FLUSH);
            }
            self.channel.send(&request)?;
            let (lines, pack_follows) = match self.offer.is_version_2 {
                true => self.read_reply(&mut edge)?,
                false => (self.read_old_reply(wish, &mut edge)?, is_last),
            };
            if pack_follows {
                break;
            } else if is_last {
                return Err(fatal!("protocol error: expected 'packfile'"));
            }
            (in_vain, size) = (in_vain + batch.len(), LARGEST_BATCH.min(size * 2));
            for line in lines {
                let (hex, state) = packet::split(line.strip_prefix(b"ACK ").unwrap_or_default());
                is_ready |= state == b"ready";
                if let Some(id) = ObjectId::from_hex(hex).ok().filter(|_| state != b"ready") {
                    in_vain = if haves.acknowledge(id) { 0 } else { in_vain };
                    shared.extend(batch.contains(&id).then_some(id));
                }
            }
        }
        let mut bands = Bands::new(&mut self.channel);
        let pack =
            Incoming::receive(&mut bands, &repo.objects.directory().join("pack"), Some(&repo.objects))?;
        bands.finish().map(|()| (pack, edge))
    }

    /// The part of a request that is the same in every round.
    fn opening(&self, repo: &Repo, wish: &Wish, wants: &[ObjectId]) -> Result<Vec<u8>> {
        let (deepen, is_new) = (&wish.deepen, self.offer.is_version_2);
        let needs = [
            (deepen.is_asked() || !repo.objects.shallow().is_empty(), "shallow", "shallow clients"),
            (deepen.since.is_some(), "deepen-since", "--shallow-since"),
            (!deepen.excluded.is_empty(), "deepen-not", "--shallow-exclude"),
            (deepen.is_relative, "deepen-relative", "--deepen"),
            (!is_new, "multi_ack_detailed", "multi_ack_detailed"),
            (!is_new, "side-band-64k", "side-band-64k"),
        ];
        let lacks =
            |name| if is_new { !self.offer.has_feature("fetch", "shallow") } else { !self.offer.has(name) };
        if let Some((_, _, what)) = needs.into_iter().find(|&(is_needed, name, _)| is_needed && lacks(name)) {
            return Err(fatal!("Server does not support {what}"));
        }
        let features = [
            (true, "thin-pack"),
            (true, "ofs-delta"),
            (!wish.shows_progress, "no-progress"),
            (wish.includes_tags, "include-tag"),
            (deepen.is_relative, "deepen-relative"),
        ];
        let features = features.into_iter().filter_map(|(is_wanted, name)| is_wanted.then_some(name));
        let (mut request, mut suffix) = (Vec::new(), String::new());
        if is_new {
            request = self.command("fetch");
            features.for_each(|name| put(&mut request, name));
        } else {
            let usual = ["multi_ack_detailed", "side-band-64k", "deepen-since", "deepen-not"];
            suffix = format!(" {}", self.offer.choose(usual.into_iter().chain(features)));
        }
        wants.iter().for_each(|id| put(&mut request, format!("want {id}{}", std::mem::take(&mut suffix))));
        repo.objects.shallow().iter().for_each(|id| put(&mut request, format!("shallow {id}")));
        deepen.depth.iter().for_each(|depth| put(&mut request, format!("deepen {depth}")));
        deepen.since.iter().for_each(|time| put(&mut request, format!("deepen-since {time}")));
        deepen.excluded.iter().for_each(|name| put(&mut request, [b"deepen-not ", &name[..]].concat()));
        Ok(if is_new { request } else { [&request, FLUSH].concat() })
    }

    /// Reads the sections of a reply in version 2. Returns the acknowledgements, and whether the pack follows.
    fn read_reply(&mut self, edge: &mut Edge) -> Result<(Vec<BString>, bool)> {
        loop {
            let title = packet::line(&mut self.channel)?;
            if title == "packfile" {
                return Ok((Vec::new(), true));
            }
            match (title.as_slice(), packet::section(&mut self.channel)?) {
                (_, (_, Packet::End)) => return Err(packet::hung_up()),
                (b"acknowledgments", (lines, Packet::Flush)) => return Ok((lines, false)),
                (b"acknowledgments", _) => {}
                (b"shallow-info", (lines, _)) => *edge = Edge::parse(&lines)?,
                _ => return Err(packet::unexpected(&title)),
            }
        }
    }

    /// Reads a reply in version 0, up to the acknowledgement that has no state, or the `NAK`.
    fn read_old_reply(&mut self, wish: &Wish, edge: &mut Edge) -> Result<Vec<BString>> {
        if wish.deepen.is_asked() {
            *edge = Edge::parse(&packet::lines(&mut self.channel)?)?;
        }
        let mut lines = Vec::new();
        loop {
            let line = packet::line(&mut self.channel)?;
            match packet::split(&line) {
                (b"ACK", rest) if rest.contains(&b' ') => lines.push(line),
                (b"ACK" | b"NAK", _) => return Ok(lines),
                _ => return Err(packet::unexpected(&line)),
            }
        }
    }
}

impl Edge {
    fn parse(lines: &[BString]) -> Result<Self> {
        let mut edge = Self::default();
        for line in lines {
            match packet::split(line) {
                (b"shallow", hex) => edge.shallow.push(packet::parse_id(hex)?),
                (b"unshallow", hex) => edge.unshallow.push(packet::parse_id(hex)?),
                _ => return Err(packet::unexpected(line)),
            }
        }
        Ok(edge)
    }
}
