//! `git var`.

use git_repo::{Args, BString, Config, Result, Role, SYSTEM_ATTRIBUTES, Signature, config, paths, process};
use git_shared::{editor, misuse, pager, say};

/// The help.
pub const USAGE: &str = "\
Show an identity, a program or a file that git would use

usage: git var (-l | <variable>)
";

const NAMES: [&str; 11] = [
    "GIT_COMMITTER_IDENT",
    "GIT_AUTHOR_IDENT",
    "GIT_EDITOR",
    "GIT_SEQUENCE_EDITOR",
    "GIT_PAGER",
    "GIT_DEFAULT_BRANCH",
    "GIT_SHELL_PATH",
    "GIT_ATTR_SYSTEM",
    "GIT_ATTR_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_GLOBAL",
];

/// The command.
pub fn run(args: Args) -> Result<u8> {
    let config = Config::here()?;
    match &args.into_words()[..] {
        [flag] if flag == "-l" => {
            for setting in &config.settings {
                say!(setting.key, if setting.value.is_some() { "=" } else { "" }, setting.text(), "\n")?;
            }
            for name in NAMES {
                values(name, &config)
                    .unwrap_or_default()
                    .iter()
                    .try_for_each(|value| say!(name, "=", value, "\n"))?;
            }
            Ok(0)
        }
        [name] => {
            let values =
                values(NAMES.iter().find(|known| name == *known).ok_or_else(|| misuse(USAGE))?, &config)?;
            values.iter().try_for_each(|value| say!(value, "\n")).map(|()| values.is_empty().into())
        }
        _ => Err(misuse(USAGE)),
    }
}

fn values(name: &str, config: &Config) -> Result<Vec<BString>> {
    let text = |path: std::path::PathBuf| BString::from(paths::bytes(&path));
    Ok(Vec::from_iter(match name {
        "GIT_COMMITTER_IDENT" => Some(Signature::current(Role::Committer, config)?.to_bytes()),
        "GIT_AUTHOR_IDENT" => Some(Signature::current(Role::Author, config)?.to_bytes()),
        "GIT_EDITOR" => editor::name(config),
        "GIT_SEQUENCE_EDITOR" => editor::sequence_name(config),
        "GIT_PAGER" => Some(pager::name(config, None).unwrap_or_else(|| "cat".into())),
        "GIT_DEFAULT_BRANCH" => Some(config.default_branch().unwrap_or_else(|| "master".into())),
        "GIT_SHELL_PATH" => Some("/bin/sh".into()),
        "GIT_ATTR_SYSTEM" => (!process::is_on("GIT_ATTR_NOSYSTEM")).then(|| SYSTEM_ATTRIBUTES.into()),
        "GIT_ATTR_GLOBAL" => {
            Some(text(config.path("core.attributesFile").unwrap_or_else(|| config::xdg_file("attributes"))))
        }
        "GIT_CONFIG_SYSTEM" => (!process::is_on("GIT_CONFIG_NOSYSTEM")).then(|| text(config::system_file())),
        _ => return Ok(config::global_files().into_iter().map(text).collect()),
    }))
}
