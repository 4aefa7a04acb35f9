//! `make`, with the language and the options of GNU make 4.3.
//!
//! `read` turns makefiles into `variables` and a `graph` of targets. `update` walks the graph from the goals, with
//! `implicit` supplying the recipes that targets lack, and `run` runs those that are due. Any expansion can read more
//! through `$(eval)`, so all of these work on one [`Make`].
//!
//! No crate is used: those that run makefiles know only POSIX's language, and those that know GNU's only parse it.

#![cfg(target_arch = "wasm32")]

mod database;
mod defaults;
mod expand;
mod functions;
mod graph;
mod implicit;
mod messages;
mod names;
mod options;
mod read;
mod run;
mod search;
mod special;
mod text;
mod update;
mod variables;

use std::io::Read;

use bstr::ByteSlice;
use command::sys::{self, fs};
use command::{Args, Input, Result, error_text};
use posix_process::exec::Environment;

use crate::graph::{Graph, Outcome, State, TargetId, Time};
use crate::messages::{Place, stop_at, warn_at};
use crate::options::Settings;
use crate::read::{Makefile, parse_assignment};
use crate::run::Jobs;
use crate::variables::{Modifiers, Origin, Scope, Variable, Variables};

const FAILURE: u8 = 2;
const USUAL_MAKEFILES: [&[u8]; 3] = [b"GNUmakefile", b"makefile", b"Makefile"];

/// One reading of the makefiles, and the work that follows. If a makefile is remade, a new one takes over.
#[derive(Default)]
struct Make {
    settings: Settings,
    /// As messages give it: `make`, or `make[1]` in a sub-make.
    name: String,
    level: usize,
    restarts: usize,
    directory: Vec<u8>,
    inherited: Environment,

    variables: Variables,
    graph: Graph,
    makefiles: Vec<Makefile>,
    /// The line that is being read or expanded.
    place: Option<Place>,
    /// The recursive variables that are being expanded.
    expanding: Vec<Vec<u8>>,
    depth: usize,

    /// Whether the makefiles have been read, so that no more rules can be added.
    is_building: bool,
    /// Counts the walks from the goals.
    pass: u64,
    jobs: Jobs,
    /// Whether the work is for a makefile that need not exist, so that failures go unreported.
    is_optional: bool,
    /// Whether a makefile could not be made, and `-k` goes on without it.
    lacks_makefile: bool,
    /// Of the makefile that the work is for: see [`Makefile::complaint`].
    complaint: Option<(String, String)>,
}

/// What stays the same through restarts.
struct Request {
    settings: Settings,
    /// Assignments and goals.
    operands: Vec<Vec<u8>>,
    /// The makefile on standard input.
    input: Vec<u8>,
}

/// Runs `make`.
pub fn main(args: Args) -> Result<u8> {
    command::set_failure_status(FAILURE);
    let mut make = Make::new(Settings::default(), 0)?;
    let request = make.read_command_line(args)?;
    let announces = request.settings.has('w') && !request.settings.has('q');
    if announces {
        make.say(format_args!("Entering directory '{}'", fs::getcwd().map_err(sys::io_error)?.as_bstr()))?;
    }
    let mut restarts = 0;
    let outcome = loop {
        make = Make::new(request.settings.clone(), restarts)?;
        let result = make.run(&request).inspect_err(command::Error::report);
        make.wind_down();
        make.remove_intermediates()?;
        match result {
            Ok(None) => restarts += 1,
            Ok(Some(outcome)) => break outcome,
            Err(_) => break Outcome::Failed,
        }
    };
    if make.settings.has('p') {
        make.print_database()?;
    }
    if announces {
        make.say(format_args!("Leaving directory '{}'", make.directory.as_bstr()))?;
    }
    Ok(outcome as u8)
}

impl Make {
    fn new(settings: Settings, restarts: usize) -> Result<Self> {
        let level = std::env::var("MAKELEVEL").ok().and_then(|level| level.parse().ok()).unwrap_or(0);
        let name = if level == 0 { "make".into() } else { format!("make[{level}]") };
        let (directory, inherited) = (fs::getcwd().map_err(sys::io_error)?, Environment::inherited()?);
        Ok(Self { settings, name, level, restarts, directory, inherited, ..Self::default() })
    }

    /// Reads the options from the environment and `args`, and acts on those that a restart must not repeat.
    fn read_command_line(&mut self, args: Args) -> Result<Request> {
        let (mut settings, mut operands, mut input) = (Settings::default(), Vec::new(), Vec::new());
        for name in ["GNUMAKEFLAGS", "MAKEFLAGS"] {
            let flags = self.inherited.get(name.as_bytes()).unwrap_or_default().replace("$$", "$");
            operands.extend(settings.apply_flags(&flags));
        }
        let had_jobserver = settings.jobserver.is_some();
        operands.extend(settings.apply(args)?);
        if let Some(jobs) = settings.jobs.filter(|_| had_jobserver && settings.jobserver.is_none()) {
            let jobs = if jobs == usize::MAX { 0 } else { jobs };
            warn_at(
                &self.name,
                format_args!("warning: -j{jobs} forced in submake: resetting jobserver mode."),
            );
        }
        if settings.limits_load && settings.jobs.is_some_and(|jobs| jobs > 1) {
            warn_at(&self.name, "cannot enforce load limits on this operating system");
        }
        for directory in &settings.directories {
            std::env::set_current_dir(directory).map_err(|error| {
                stop_at(&self.name, format_args!("{}: {}", directory.display(), error_text(&error)))
            })?;
        }
        if settings.hides_directory {
            settings.letters.remove(&'w');
        } else if !settings.has('s') && (self.level > 0 || !settings.directories.is_empty()) {
            settings.letters.insert('w');
        }
        if settings.makefiles.iter().any(|name| name == b"-") {
            Input::stdin().read_to_end(&mut input)?;
        }
        run::open_jobserver(&mut settings, &self.name)?;
        Ok(Request { settings, operands, input })
    }

    /// Returns `None` if a makefile has been remade, so that all must be read again.
    fn run(&mut self, request: &Request) -> Result<Option<Outcome>> {
        self.define_defaults();
        if self.restarts > 0 {
            self.set("MAKE_RESTARTS", Variable::simple(self.restarts.to_string(), Origin::Environment));
        }
        self.define_built_in_rules()?;
        let mut goals = self.take_operands(&request.operands)?;
        self.define_flags(false);
        let has_makefile = self.read_makefiles(&request.input)?;
        self.take_flags_from_makefiles()?;
        self.finish_reading(&goals)?;

        for name in self.settings.old_files.clone() {
            let id = self.graph.enter(names::without_dot_slash(&name));
            (self.graph[id].time, self.graph[id].state) = (Some(Time::Old), State::Done(Outcome::Current));
        }
        // A makefile that depends on one of these would be remade at each restart.
        if self.restarts == 0 {
            self.mark_new_files();
        }
        if self.update_makefiles(&goals)? {
            return Ok(None);
        }
        self.mark_new_files();
        if goals.is_empty() {
            goals.push(self.default_goal(has_makefile)?);
        }
        goals.iter().for_each(|&goal| self.graph[goal].is_kept = true);
        let outcome = self.update_all(&goals, true)?;
        Ok(Some(if self.lacks_makefile { Outcome::Failed } else { outcome }))
    }

    fn mark_new_files(&mut self) {
        for name in &self.settings.new_files {
            let id = self.graph.enter(names::without_dot_slash(name));
            self.graph[id].time = Some(Time::New);
        }
    }

    /// Carries out the assignments among the operands, and returns the goals.
    fn take_operands(&mut self, operands: &[Vec<u8>]) -> Result<Vec<TargetId>> {
        let (mut goals, mut assigned) = (Vec::new(), Vec::new());
        for operand in operands {
            match parse_assignment(operand, Modifiers { origin: Origin::CommandLine, ..Modifiers::default() })
            {
                Some(mut assignment) => {
                    assignment.name = self.variable_name(&assignment.name)?;
                    self.assign(Scope::Global, &assignment)?;
                    assigned.extend((!assigned.contains(&assignment.name)).then_some(assignment.name));
                }
                None => goals.push(names::without_dot_slash(operand)),
            }
        }
        let overrides = assigned.iter().rev().filter_map(|name| {
            let Variable { value, is_recursive, .. } = self.lookup(name)?;
            let operation = if *is_recursive {
                [b"=", &value[..]].concat()
            } else {
                [b":=", &value.replace("$", "$$")[..]].concat()
            };
            Some(options::escape(&[&name[..], &operation].concat()))
        });
        self.set("MAKEOVERRIDES", Variable::simple(text::join(overrides), Origin::Environment));
        self.set("MAKECMDGOALS", Variable::simple(text::join(&goals), Origin::Default));
        Ok(goals.iter().map(|name| self.graph.enter(name)).collect())
    }

    /// Sets `MAKEFLAGS` and `MFLAGS`. A makefile may add options to the first, so the assignments come only later.
    fn define_flags(&mut self, has_assignments: bool) {
        let options = self.settings.flags();
        let has_overrides =
            has_assignments && self.lookup(b"MAKEOVERRIDES").is_some_and(|all| !all.value.is_empty());
        let flags =
            [&options.replace("$", "$$")[..], if has_overrides { b" -- $(MAKEOVERRIDES)" } else { b"" }]
                .concat();
        let dashed = if self.settings.letters.is_empty() {
            options.trim_ascii().into()
        } else {
            [b"-", &options[..]].concat()
        };
        self.set("MAKEFLAGS", Variable { export: Some(true), ..Variable::recursive(flags, Origin::File) });
        self.set("MFLAGS", Variable { export: Some(true), ..Variable::simple(dashed, Origin::Environment) });
        self.variables.global.remove(&b"GNUMAKEFLAGS"[..]);
    }

    /// Returns whether there was any.
    fn read_makefiles(&mut self, input: &[u8]) -> Result<bool> {
        self.settings.evals.clone().iter().try_for_each(|text| self.eval(text))?;
        let goal = self.lookup(b".DEFAULT_GOAL").cloned().unwrap_or_default();
        let shared = self.value_of(b"MAKEFILES")?;
        text::words(&shared).try_for_each(|name| self.read_makefile(name, true, true))?;
        self.set(".DEFAULT_GOAL", goal);

        let mut names = self.settings.makefiles.clone();
        if names.is_empty() {
            names.extend(USUAL_MAKEFILES.into_iter().find(|name| fs::lstat(name).is_ok()).map(Vec::from));
        }
        for name in &names {
            match &name[..] {
                b"-" => self.read_file_text(name, input)?,
                _ => self.read_makefile(names::without_dot_slash(name), false, false)?,
            }
        }
        Ok(!names.is_empty())
    }

    fn take_flags_from_makefiles(&mut self) -> Result<()> {
        let (jobs, jobserver) = (self.settings.jobs, self.settings.jobserver);
        for name in ["GNUMAKEFLAGS", "MAKEFLAGS"] {
            let flags = self.value_of(name.as_bytes())?.replace("$$", "$");
            let modifiers = Modifiers { origin: Origin::CommandLine, ..Modifiers::default() };
            for word in self.settings.apply_flags(&flags) {
                parse_assignment(&word, modifiers)
                    .map_or(Ok(()), |each| self.assign(Scope::Global, &each))?;
            }
        }
        if jobs.is_some() {
            (self.settings.jobs, self.settings.jobserver) = (jobs, jobserver);
        }
        if self.settings.hides_directory {
            self.settings.letters.remove(&'w');
        }
        run::open_jobserver(&mut self.settings, &self.name)?;
        self.drop_unwanted_defaults();
        self.define_flags(true);
        Ok(())
    }

    fn default_goal(&mut self, has_makefile: bool) -> Result<TargetId> {
        let value = self.value_of(b".DEFAULT_GOAL")?;
        match (self.graph.find(&value), &names::parse(&value)[..]) {
            (Some(goal), _) => Ok(goal),
            (_, [name]) => Ok(self.graph.enter(name)),
            (_, []) if has_makefile => Err(self.stop("No targets")),
            (_, []) => Err(self.stop("No targets specified and no makefile found")),
            _ => Err(self.stop(".DEFAULT_GOAL contains more than one target")),
        }
    }
}
