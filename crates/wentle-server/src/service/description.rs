//! The description of a sandbox for a model. Every fact in it comes from the template or from a real sandbox.

use wentle::{MountMode, Sandbox, User};

use crate::settings::{Settings, Template};

/// The names that a prompt's template can use, and the script that gives each one's value.
const VARIABLES: [(&str, &str); 8] = [
    ("os", "uname -s"),
    ("kernel", "uname -r"),
    ("arch", "uname -m"),
    ("hostname", "hostname"),
    ("user", "echo \"$USER\""),
    ("shell", "echo \"$SHELL\""),
    ("home", "pwd"),
    ("python_version", "version=$(python3 --version) && echo \"${version#Python }\" || echo none"),
];

impl Template {
    /// A description for a model of `sandbox`, which was made from this template.
    pub async fn describe(&self, sandbox: &Sandbox) -> wentle::Result<String> {
        let programs = sandbox.files().read_dir("/usr/bin").await?;
        let programs: Vec<_> = programs.iter().map(|entry| entry.name.to_string_lossy()).collect();
        let mut lines = vec![
            "You have a sandbox with bash 5.2 and GNU-style utilities. It imitates Linux, but its programs are \
             WebAssembly, so native executables do not run. There is no apt, conda or compiler. \
             A server that you start can be reached from inside, at localhost."
                .into(),
            match (sandbox.user(), sandbox.allows_sudo()) {
                (User::Root, _) => "You are root.",
                (_, true) => "You are not root, but sudo works, with no password.",
                (_, false) => "You are not root, and sudo is not allowed.",
            }
            .into(),
            format!("Besides bash's builtins, the programs are: {}.", programs.join(" ")),
            format!("Commands start in {}. Use /tmp for scratch files.", output_of(sandbox, "pwd").await?),
        ];
        for mount in &self.mounts {
            let terms = match mount.mode {
                MountMode::ReadWrite => "you can change it, and your changes reach the real files",
                MountMode::CopyOnWrite => "you can change it, but your changes stay in the sandbox",
                _ => "it is read-only",
            };
            lines.push(format!("{} is a folder from outside: {terms}.", mount.guest.display()));
        }
        lines.extend(self.facts.iter().cloned());
        Ok(lines.join("\n"))
    }
}

/// The description of a server's sandboxes. `persistent` has the directories that are in the data folder.
pub async fn for_server(
    template: &Template,
    sample: &Sandbox,
    settings: &Settings,
    persistent: &[&str],
) -> wentle::Result<String> {
    let mut text = template.describe(sample).await?;
    text += "\nThe sandbox is this user's alone, and is the same in all of their chats. ";
    text += &match persistent {
        _ if settings.store.is_some() => {
            "Its files are permanent, but its processes end when the server restarts.".into()
        }
        [] => "Its files are in memory, and are lost when the server restarts.".into(),
        _ => format!(
            "Files in {} are permanent; its others are lost when the server restarts.",
            persistent.join(" and ")
        ),
    };
    for mount in &template.mounts {
        let path = mount.guest.display();
        match mount.mode {
            MountMode::ReadWrite => text += &format!(" But {path} is permanent, and all users share it."),
            MountMode::CopyOnWrite if settings.store.is_some() => {}
            MountMode::CopyOnWrite if settings.data_dir.is_some() => {
                text += &format!(" But your changes in {path} are permanent.")
            }
            MountMode::CopyOnWrite => text += &format!(" Changes in {path} are lost at a restart."),
            _ => {}
        }
    }
    Ok(text)
}

/// The operator's prompt with each `{{name}}` filled in, or else the description and the operator's notes.
pub async fn system_prompt(
    settings: &Settings,
    sample: &Sandbox,
    description: &str,
) -> wentle::Result<String> {
    let Some(template) = &settings.system_prompt else {
        return Ok(settings.info.iter().fold(description.into(), |text, info| format!("{text}\n\n{info}")));
    };
    let (mut prompt, mut rest) = (String::new(), template.as_str());
    while let Some((before, after)) = rest.split_once("{{") {
        prompt += before;
        let (name, after_name) = after.split_once("}}").unwrap_or_default();
        let (value, next) = match VARIABLES.iter().find(|(known, _)| *known == name.trim()) {
            Some((_, script)) => (output_of(sample, script).await?, after_name),
            None => ("{{".into(), after),
        };
        prompt += &value;
        rest = next;
    }
    Ok(prompt + rest)
}

/// The line that one of our own scripts prints.
pub async fn output_of(sandbox: &Sandbox, script: &str) -> wentle::Result<String> {
    let output = sandbox.script(script).env_remove("BASH_ENV").timeout(None).cpu_time(None).output().await?;
    if !output.status.success() {
        return Err(wentle::Error::Utility { status: output.status, message: "bash cannot run".into() });
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
}
