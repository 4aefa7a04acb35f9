//! The sandbox flags as a template for many sandboxes, with sentences that tell a model what they allow.

use anyhow::Result;
use wentle::{Python, Runtime, SandboxBuilder};
use wentle_server::{Mount, Template};

use crate::grants::{Grants, load_python};
use crate::units::show_size;

const NODE_FACT: &str = "node is Node.js 22 on an interpreter, with npm and npx. It has no JIT, native addons or worker \
    threads, so use TypeScript 5 or 6, Jest 29, Mocha or node --test, and not esbuild, Vite or tsx. `node FILE.ts` works. \
    npm installs from tarballs, or from a registry that the network reaches.";

impl Grants {
    pub fn template(&self, runtime: &Runtime) -> Result<Template> {
        let mounts =
            self.mounts.iter().cloned().map(|it| Mount { host: it.host, guest: it.guest, mode: it.mode });
        let python = load_python(runtime, self.python.as_deref())?;
        let builder = self.sandbox_with(runtime, python.as_ref())?;
        let mut facts = self.history_facts(&builder)?;
        facts.extend([self.python_fact(python.as_ref()), NODE_FACT.into()]);
        facts.extend([self.network_fact(), self.limits_fact()]);
        Ok(Template { builder, mounts: mounts.collect(), facts })
    }

    fn history_facts(&self, builder: &SandboxBuilder) -> Result<Vec<String>> {
        if self.hidden.is_empty() || self.mounts.is_empty() || self.show_history {
            return Ok(Vec::new());
        }
        let hidden = builder.clone().build()?.hidden_histories();
        // Which files they are is not the model's to know.
        let rule =
            "Some files are hidden from you, and so is any git repository that may hold a copy of one.";
        let cases =
            hidden.iter().map(|it| format!("That hides {}, so git does not work there.", it.path.display()));
        Ok([rule.into()].into_iter().chain(cases).collect())
    }

    fn python_fact(&self, python: Option<&Python>) -> String {
        let native = match python.map(Python::is_science_build) {
            None => "NumPy and others with native code do not.",
            Some(true) => {
                "NumPy, pandas, matplotlib and Pillow are installed. SciPy and others with native code do not work."
            }
            Some(false) => {
                return "python3 has the standard library only: no pip, threads, sockets or subprocesses."
                    .into();
            }
        };
        let sources = match self.origins[..] {
            [] => "only from files, since it can reach no index",
            _ => "from files, or from an index that is among the origins below",
        };
        format!(
            "python3 is CPython 3.13, with pip, venv and pytest. It has threads, subprocess and fork. Pure Python \
             packages work, as do pydantic and jsonschema. {native} pip installs {sources}."
        )
    }

    fn network_fact(&self) -> String {
        match &self.origins[..] {
            [] => "There is no network beyond the sandbox's own localhost.".into(),
            origins => format!("Only HTTP leaves the sandbox, and it reaches only: {}.", origins.join(", ")),
        }
    }

    fn limits_fact(&self) -> String {
        let (memory, disk, processes) = (show_size(self.memory), show_size(self.disk), self.max_processes);
        let mut fact =
            format!("The limits are {memory} of memory, {disk} of files and {processes} processes.");
        for (limit, kind) in [(self.timeout, "wall"), (self.cpu_time, "CPU")] {
            fact.extend(limit.map(|time| format!(" A command is killed after {time:?} of {kind} time.")));
        }
        fact
    }
}
