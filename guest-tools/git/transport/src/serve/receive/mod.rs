//! `git receive-pack`.

mod quarantine;
mod rules;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};

use command::Output;
use git_repo::files::{self, Temporary};
use git_repo::refs::{Change, Expect, RefUpdate, Target};
use git_repo::{Args, BString, ByteSlice, IdSet, NULL_ID, ObjectId, Repo, Result, WorkTree};

use self::quarantine::Quarantine;
use crate::fetch::connect;
use crate::packet::{self, Band, FLUSH, put};
use crate::{Command, local_tips};

/// Its help.
pub const USAGE: &str = "\
Take in what a push sends

usage: git receive-pack <directory>
";

/// Why a command is not carried out, if it is not.
type Refusal = Option<&'static str>;

struct Session {
    repo: Repo,
    trees: Vec<WorkTree>,
    /// The capabilities that the client has chosen.
    chosen: Vec<BString>,
    /// Its words for the hooks.
    options: Vec<BString>,
    /// Where its history ends.
    shallow: Vec<ObjectId>,
    commands: Vec<(Command, Refusal)>,
}

/// The command.
pub fn run(args: Args) -> Result<u8> {
    let (repo, mut input) = (super::enter(args, USAGE)?, io::stdin().lock());
    advertise(&repo)?;
    let (chosen, options, shallow, commands) = Default::default();
    let mut session = Session { trees: repo.work_trees()?, repo, chosen, options, shallow, commands };
    packet::section(&mut input)?.0.iter().try_for_each(|line| session.take_line(line))?;
    if session.commands.is_empty() {
        return Ok(0);
    }
    if session.has("push-options") {
        session.options = packet::lines(&mut input)?;
    }
    let has_pack = session.commands.iter().any(|(command, _)| command.new != NULL_ID);
    let unpacked = match has_pack.then(|| Quarantine::receive(&mut session.repo, &mut input)).transpose() {
        Ok(quarantine) => session.execute(quarantine).map(|()| "ok")?,
        Err(error) => {
            session.say(error.text())?;
            session.refuse_rest("unpacker error");
            "unpack-objects abnormal exit"
        }
    };
    session.report(unpacked)?;
    session.commands.retain(|(command, _)| (command.old, command.new) != (NULL_ID, NULL_ID));
    let done: Vec<_> = session.accepted().map(|command| command.name.clone()).collect();
    if !done.is_empty() {
        session.run_hook("post-receive", &[], Some(&session.describe()), None)?;
        session.run_hook("post-update", &done, None, None)?;
        if session.repo.config.flag("receive.updateServerInfo", false)? {
            let mut update = git_shared::child::git(["update-server-info"]);
            git_shared::child::status(update.env("GIT_DIR", &session.repo.git_dir))?;
        }
    }
    if session.has("side-band-64k") {
        Output::stdout().put(FLUSH)?;
    }
    Ok(0)
}

fn advertise(repo: &Repo) -> Result<()> {
    let mut capabilities =
        String::from("\0report-status delete-refs side-band-64k quiet ofs-delta object-format=sha1");
    for (key, usual, name) in
        [("advertiseAtomic", true, " atomic"), ("advertisePushOptions", false, " push-options")]
    {
        capabilities.extend(repo.config.flag(format!("receive.{key}"), usual)?.then_some(name));
    }
    let (mut refs, mut packets) = (super::visible_refs(repo, "receive")?, Vec::new());
    if refs.is_empty() {
        refs.push(("capabilities^{}".into(), NULL_ID));
    }
    for (name, id) in refs {
        put(
            &mut packets,
            [format!("{id} ").as_bytes(), &name, std::mem::take(&mut capabilities).as_bytes()].concat(),
        );
    }
    let mut output = Output::stdout();
    output.put(&[&packets, FLUSH].concat())?;
    Ok(output.flush()?)
}

impl Session {
    fn take_line(&mut self, line: &[u8]) -> Result<()> {
        let (line, chosen) = line.split_once_str("\0").unwrap_or((line, b""));
        self.chosen.extend(chosen.split_str(" ").map(BString::from));
        match packet::split(line) {
            (b"shallow", hex) => self.shallow.push(packet::parse_id(hex)?),
            (old, rest) => {
                let (new, name) = packet::split(rest);
                let (old, new) = (packet::parse_id(old)?, packet::parse_id(new)?);
                self.commands.push((Command { name: name.into(), old, new }, None));
            }
        }
        Ok(())
    }

    fn has(&self, capability: &str) -> bool {
        self.chosen.iter().any(|chosen| chosen == capability)
    }

    /// Where messages for the user go.
    fn messages(&self) -> Box<dyn Write> {
        if self.has("side-band-64k") {
            Box::new(Band(Output::stdout(), packet::MESSAGES))
        } else {
            Box::new(io::stderr())
        }
    }

    fn say(&self, message: impl Display) -> Result<()> {
        Ok(self.messages().write_all(format!("{message}\n").as_bytes())?)
    }

    fn accepted(&self) -> impl Iterator<Item = &Command> {
        self.commands.iter().filter(|(_, refusal)| refusal.is_none()).map(|(command, _)| command)
    }

    fn refuse_rest(&mut self, reason: &'static str) {
        self.commands.iter_mut().for_each(|(_, refusal)| _ = refusal.get_or_insert(reason));
    }

    /// The commands that stand, as hooks read them.
    fn describe(&self) -> Vec<u8> {
        let line =
            |Command { name, old, new }: &Command| [format!("{old} {new} ").as_bytes(), name, b"\n"].concat();
        self.accepted().flat_map(line).collect()
    }

    /// Returns whether the hook `name` is absent or succeeds.
    fn run_hook(
        &self,
        name: &str,
        words: &[BString],
        input: Option<&[u8]>,
        objects: Option<&Quarantine>,
    ) -> Result<bool> {
        let Some(mut hook) = self.repo.hook(name)? else { return Ok(true) };
        hook.args(words.iter().map(|word| command::path(word))).env("GIT_DIR", ".");
        if let Some(input) = input {
            // From a file, the hook can read and write in any order.
            let mut file = Temporary::create(self.repo.git_dir.join(files::unique_name("tmp_hook_")), 0o600)?;
            file.write_all(input)?;
            hook.stdin(File::open(file.path())?).env("GIT_PUSH_OPTION_COUNT", self.options.len().to_string());
            for (number, option) in self.options.iter().enumerate() {
                hook.env(format!("GIT_PUSH_OPTION_{number}"), command::path(option));
            }
        }
        if let Some(Quarantine { directory, .. }) = objects {
            hook.env("GIT_OBJECT_DIRECTORY", directory).env("GIT_QUARANTINE_PATH", directory);
            hook.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", self.repo.objects.directory());
        }
        self.relay(hook)
    }

    /// Runs `program`, passes on what it prints, and returns whether it succeeded.
    fn relay(&self, mut program: std::process::Command) -> Result<bool> {
        let (mut output, pipe) = io::pipe()?;
        let mut child = program.stdout(pipe.try_clone()?).stderr(pipe).spawn()?;
        drop(program);
        io::copy(&mut output, &mut self.messages())?;
        Ok(child.wait()?.success())
    }

    fn execute(&mut self, quarantine: Option<Quarantine>) -> Result<()> {
        let roots = self.check_history()?;
        if self.accepted().next().is_none()
            || !self.run_hook("pre-receive", &[], Some(&self.describe()), quarantine.as_ref())?
        {
            self.refuse_rest("pre-receive hook declined");
            return Ok(());
        }
        let _guard = quarantine.map(|quarantine| quarantine.admit(&self.repo)).transpose()?;
        if !roots.is_empty() {
            self.repo.objects.edit_shallow(&self.repo.common_dir, |shallow| shallow.extend(roots))?;
        }
        let is_atomic = self.has("atomic");
        for number in 0..self.commands.len() {
            let (command, mut refusal) = self.commands[number].clone();
            if refusal.is_none() {
                refusal = self.judge(&command)?;
            }
            if refusal.is_none() && !is_atomic && !self.write([&command])? {
                refusal =
                    Some(if command.new == NULL_ID { "failed to delete" } else { "failed to update ref" });
            }
            self.commands[number].1 = refusal;
            if refusal.is_some() && is_atomic {
                self.refuse_rest("atomic push failure");
            }
        }
        if is_atomic && !self.write(self.accepted())? {
            self.refuse_rest("atomic transaction failed");
        }
        Ok(())
    }

    /// Refuses the commands for hidden references and for broken histories. Returns the commits at which the others'
    /// histories newly end.
    fn check_history(&mut self) -> Result<Vec<ObjectId>> {
        let (repo, mut roots) = (&self.repo, Vec::new());
        let (tips, own) = (local_tips(repo)?, IdSet::from_iter(repo.objects.shallow().iter().copied()));
        let both: IdSet = own.iter().chain(&self.shallow).copied().collect();
        let wanted: Vec<_> = self.accepted().map(|command| command.new).filter(|&id| id != NULL_ID).collect();
        let are_all_whole = connect(repo, &wanted, &tips, &own).is_ok();
        for (Command { name, new, .. }, refusal) in &mut self.commands {
            *refusal = if repo.config.hides_ref("receive", name) {
                Some(if *new == NULL_ID {
                    "deny deleting a hidden ref"
                } else {
                    "deny updating a hidden ref"
                })
            } else if are_all_whole || *new == NULL_ID || connect(repo, &[*new], &tips, &own).is_ok() {
                None
            } else if connect(repo, &[*new], &tips, &both).is_err() {
                Some("missing necessary objects")
            } else if repo.config.flag("receive.shallowUpdate", false)? {
                let is_cut = |id: &&ObjectId| connect(repo, &[**id], &tips, &own).is_err();
                roots.extend(
                    self.shallow
                        .iter()
                        .filter(|&&id| repo.objects.contains(id).unwrap_or(false))
                        .filter(is_cut),
                );
                None
            } else {
                Some("shallow update not allowed")
            };
        }
        Ok(roots)
    }

    /// Carries out all of `commands` or none, and returns which.
    fn write<'a>(&self, commands: impl IntoIterator<Item = &'a Command>) -> Result<bool> {
        let mut updates = Vec::new();
        for &Command { ref name, old, new } in commands {
            let change = if new == NULL_ID { Change::Delete } else { Change::Set(Target::Direct(new)) };
            let expect = Expect::Value((old != NULL_ID).then_some(old));
            if old == NULL_ID && new == NULL_ID {
                self.say("warning: deleting a non-existent ref")?;
            }
            updates.push(RefUpdate {
                expect,
                follows: true,
                reason: Some("push".into()),
                ..RefUpdate::new(name, change)
            });
        }
        match self.repo.update_refs(updates) {
            Ok(()) => Ok(true),
            Err(error) => {
                self.say(error.reworded(|why| git_repo::Error::failure(why)).text()).map(|()| false)
            }
        }
    }

    fn report(&self, unpacked: &str) -> Result<()> {
        let mut packets = Vec::new();
        put(&mut packets, format!("unpack {unpacked}"));
        for (Command { name, .. }, refusal) in &self.commands {
            let (word, reason) =
                refusal.map_or(("ok ", String::new()), |reason| ("ng ", format!(" {reason}")));
            put(&mut packets, [word.as_bytes(), name, reason.as_bytes()].concat());
        }
        packets.extend(FLUSH);
        match (self.has("report-status"), self.has("side-band-64k")) {
            (false, _) => {}
            (_, false) => Output::stdout().put(&packets)?,
            (_, true) => Band(Output::stdout(), packet::DATA).write_all(&packets)?,
        }
        Ok(Output::stdout().flush()?)
    }
}
