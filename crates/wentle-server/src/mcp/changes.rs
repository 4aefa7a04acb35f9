//! `show_changes`: the model's work as its user would get it.

use std::io::{self, Write};

use rmcp::schemars::JsonSchema;
use serde::Deserialize;
use wentle::{LeftOutReason, Sandbox};

use super::tool::{self, Arguments, Outcome};
use super::transcript::{Budget, Transcript};
use crate::service::changes::{self, Preview};
use crate::service::decoder::Decoder;

/// Shows what you have changed in folders from outside where changes stay in the sandbox, as far as the user has not
/// taken it yet. It lists conflicts with the user's own edits, anything else that the patch must leave out, your
/// commits and the changed files, and then gives the patch. Use it to review your work before you finish.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub struct ShowChanges {
    /// Leave out the patch.
    #[serde(default)]
    names_only: bool,
    /// Longer text is cut in the middle. The default is 10000.
    #[schemars(with = "Option<usize>")]
    max_output_tokens: Option<Budget>,
}

impl Arguments for ShowChanges {
    const TOOL: &str = "show_changes";
}

impl ShowChanges {
    pub async fn run(self, sandbox: &Sandbox) -> Outcome {
        let Preview { patch, changed, left_out, commits } =
            changes::preview(sandbox, Patch::default()).await?;
        let (conflicts, unfit): (Vec<_>, Vec<_>) =
            left_out.iter().partition(|it| it.reason == LeftOutReason::Conflict);
        let conflicts = conflicts.iter().map(|it| {
            format!("conflict {:?}: the user has changed it too, so the patch leaves it out", it.change.path)
        });
        let unfit = unfit.iter().map(|it| format!("left out {:?}: it {}", it.change.path, it.reason));
        let bundles =
            commits.bundles.iter().map(|it| format!("commits in {:?}: {}", it.path, it.refs.join(" ")));
        let failures = commits.failures.iter().map(ToString::to_string);
        let changed = changed.iter().map(|it| format!("{} {:?}", changes::verb(it.kind), it.path));

        let mut list = Transcript::default();
        for line in conflicts.chain(unfit).chain(failures).chain(bundles).chain(changed) {
            list.push(&(line + "\n"));
        }
        // The list has half of the budget at most, so that neither part crowds out the other.
        let budget = self.max_output_tokens.unwrap_or_default();
        let patch = Some(patch.text).filter(|patch| !self.names_only && !patch.is_empty());
        Ok(tool::text(match patch {
            None if list.is_empty() => "[no changes are waiting for the user]".into(),
            None => list.fit(budget).text,
            Some(patch) => {
                let list = list.fit(Budget::of_bytes(budget.bytes() / 2)).text + "\n";
                let patch = patch.fit(Budget::of_bytes(budget.bytes().saturating_sub(list.len()))).text;
                list + &patch
            }
        }))
    }
}

#[derive(Default)]
struct Patch {
    text: Transcript,
    decoder: Decoder,
}

impl Write for Patch {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.text.push(&self.decoder.feed(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
