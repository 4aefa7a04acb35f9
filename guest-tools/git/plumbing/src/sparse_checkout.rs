//! `git sparse-checkout`.

use std::collections::BTreeSet;

use git_repo::config::{Editor, Key, Scope};
use git_repo::files::{self, Lock};
use git_repo::{
    Args, BString, ByteSlice, Context, Error, Repo, Result, Sparse, bstr, cone, fatal, paths, report,
};
use git_shared::paths::{inside, read_input, stdin_paths, stdin_records};
use git_shared::{misuse, negatable, say, sparse};

/// The help.
pub const USAGE: &str = "\
Keep only some of the tracked files in the work tree

usage: git sparse-checkout (set | add) [--[no-]cone] [--skip-checks] (--stdin | <directory-or-pattern>...)
   or: git sparse-checkout (init | reapply) [--[no-]cone] [--[no-]sparse-index]
   or: git sparse-checkout (list | disable)
   or: git sparse-checkout check-rules [-z] [--[no-]cone] [--rules-file <file>]
";

#[derive(Default)]
struct Options {
    is_cone: Option<bool>,
    /// What `index.sparse` is to be. It is for the host's git, since this one writes every index whole.
    folds_index: Option<bool>,
    reads_input: bool,
    skips_checks: bool,
    nul: bool,
    rules_file: Option<BString>,
}

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let mut options = Options::default();
    while let Some(flag) = args.next_flag()? {
        let (flag, is_on) = negatable(&flag);
        match flag.as_str() {
            "--cone" => options.is_cone = Some(is_on),
            "--stdin" => options.reads_input = is_on,
            "--skip-checks" => options.skips_checks = is_on,
            "--sparse-index" => options.folds_index = Some(is_on),
            "-z" => options.nul = true,
            "--rules-file" => options.rules_file = Some(args.value()?),
            _ => return Err(args.unsupported()),
        }
    }
    let (action, words) = args.operands().split_first().ok_or_else(|| misuse(USAGE))?;
    let repo = &if action == "check-rules" { Repo::open() } else { Repo::open_work_tree() }?;
    let is_on = repo.config.flag("core.sparseCheckout", false)?;
    let is_cone = options.is_cone.or(options.rules_file.as_ref().map(|_| true));
    let is_cone = is_cone.unwrap_or(repo.config.flag("core.sparseCheckoutCone", !is_on)?);
    let old = files::read(&Sparse::file(repo))?;
    let text = match (action.as_slice(), words, old) {
        (b"list", [], _) if !is_on => return Err(fatal!("this worktree is not sparse")),
        (b"add", ..) if !is_on => return Err(fatal!("no sparse-checkout to add to")),
        (b"reapply", [], _) if !is_on => {
            return Err(fatal!("must be in a sparse-checkout to reapply sparsity patterns"));
        }
        (b"list", [], old) => return list(repo, old, is_cone).map(|()| 0),
        (b"check-rules", [], old) => return options.check_rules(repo, old, is_cone).map(|()| 0),
        (b"disable", [], _) => {
            sparse::apply(repo, &Sparse::parse(b"/*"))?;
            let keys = ["core.sparseCheckout", "core.sparseCheckoutCone", "index.sparse"];
            return configure(repo, &keys.map(|key| (key, false))).map(|()| 0);
        }
        (b"init" | b"reapply", [], old) => old.unwrap_or_else(|| cone::patterns(&BTreeSet::new())),
        (b"set", ..) => options.patterns(repo, words, None, is_cone)?,
        (b"add", _, old) => options.patterns(repo, words, Some(&old.unwrap_or_default()), is_cone)?,
        _ => return Err(misuse(USAGE)),
    };
    files::create_parents(&Sparse::file(repo))?;
    let mut lock = Lock::take(&Sparse::file(repo))?;
    lock.write(&text)?;
    let mut settings = vec![("core.sparseCheckout", true), ("core.sparseCheckoutCone", is_cone)];
    settings.extend(options.folds_index.map(|folds| ("index.sparse", folds)));
    configure(repo, &settings)?;
    // Without an index, as after `clone --no-checkout`, the first checkout applies them.
    if repo.index_path().exists() {
        sparse::apply(repo, &Sparse::parse(&text))?;
    }
    lock.finish().map(|()| 0)
}

/// Sets `settings` for this work tree alone.
fn configure(repo: &Repo, settings: &[(&str, bool)]) -> Result<()> {
    if !repo.config.flag("extensions.worktreeConfig", false)? {
        // These two would otherwise apply to every work tree.
        let mut shared = repo.edit_config()?;
        for setting in repo.config.settings.iter().filter(|setting| setting.scope == Scope::Local) {
            if setting.key == "core.worktree" || setting.key == "core.bare" && setting.boolean()? {
                let mut main = Editor::open(&repo.common_dir.join("config.worktree"))?;
                main.set(&setting.key, setting.value.as_ref().unwrap_or(&"true".into()))?;
                main.save()?;
                shared.unset(&Key::parse(&setting.key)?, &|_| true)?;
            }
        }
        shared.set("extensions.worktreeConfig", "true")?;
        shared.save()?;
    }
    let mut own = Editor::open(&repo.git_dir.join("config.worktree"))?;
    settings.iter().try_for_each(|(key, value)| own.set(key, value.to_string()))?;
    own.save()
}

fn list(repo: &Repo, text: Option<Vec<u8>>, is_cone: bool) -> Result<()> {
    let Some(text) = text else {
        report::warning("this worktree is not sparse (sparse-checkout file may not exist)");
        return Ok(());
    };
    match is_cone.then(|| cone::directories(&text)).flatten() {
        Some(directories) => directories.iter().try_for_each(|path| say!(repo.quote(path), "\n")),
        None => pattern_lines(&text).try_for_each(|line| say!(line, "\n")),
    }
}

fn pattern_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.lines().filter(|line| !matches!(line, [] | [b'#', ..]))
}

/// A directory as the user wrote it in a file or on standard input.
fn directory(line: &[u8]) -> Result<BString> {
    let line = paths::unquote(line.trim_ascii());
    paths::normalize(&line).ok_or_else(|| fatal!("could not normalize path {line}"))
}

impl Options {
    /// The patterns for `words`, after the `old` ones.
    fn patterns(&self, repo: &Repo, words: &[BString], old: Option<&[u8]>, is_cone: bool) -> Result<Vec<u8>> {
        self.check(repo, words, is_cone)?;
        let input = self.reads_input.then(|| stdin_records(false).collect::<Result<Vec<_>>>()).transpose()?;
        if !is_cone {
            let lines = pattern_lines(old.unwrap_or_default())
                .map(BString::from)
                .chain(input.unwrap_or_else(|| words.into()));
            let text = bstr::concat(lines.map(|line| [line.as_slice(), b"\n"].concat()));
            return Ok(if text.is_empty() && !self.reads_input {
                cone::patterns(&BTreeSet::new())
            } else {
                text
            });
        }
        let directories = cone::directories(old.unwrap_or_default());
        let mut directories =
            directories.ok_or_else(|| fatal!("existing sparse-checkout patterns do not use cone mode"))?;
        match input {
            Some(lines) => {
                lines.iter().try_for_each(|line| directory(line).map(|path| _ = directories.insert(path)))
            }
            None => words.iter().try_for_each(|word| {
                inside(repo, word.strip_prefix(b"/").unwrap_or(word)).map(|path| _ = directories.insert(path))
            }),
        }?;
        directories.remove(b"".as_bstr());
        Ok(cone::patterns(&directories))
    }

    /// Catches a pattern that is given for a directory, and the reverse.
    fn check(&self, repo: &Repo, words: &[BString], is_cone: bool) -> Result<()> {
        if !is_cone && !repo.prefix.is_empty() && !words.is_empty() {
            return Err(fatal!("please run from the toplevel directory in non-cone mode"));
        }
        let index = repo.index()?;
        for word in words.iter().filter(|_| !self.skips_checks) {
            let is_file = index.get(&paths::join(&repo.prefix, word)).is_some();
            let advice = "specify directories rather than patterns";
            return Err(Error::fatal(match word.first() {
                _ if !is_cone && is_file => {
                    report::warning(format_args!(
                        "pass a leading slash before paths such as '{word}' if you want a single file \
                         (see NON-CONE PROBLEMS in the git-sparse-checkout manual)."
                    ));
                    continue;
                }
                _ if !is_cone => continue,
                Some(b'/') => format!("{advice} (no leading slash)"),
                Some(b'!') => format!("{advice}.  If your directory starts with a '!', pass --skip-checks"),
                _ if word.find_byteset("*?[]").is_some() => {
                    format!(
                        "{advice}.  If your directory really has any of '*?[]\\' in it, pass --skip-checks"
                    )
                }
                _ if is_file => format!(
                    "'{word}' is not a directory; to treat it as a directory anyway, rerun with --skip-checks"
                ),
                _ => continue,
            }));
        }
        Ok(())
    }

    /// Copies those of the paths on standard input that the patterns include.
    fn check_rules(&self, repo: &Repo, own: Option<Vec<u8>>, is_cone: bool) -> Result<()> {
        let text = match &self.rules_file {
            None => own.ok_or_else(|| fatal!("unable to load existing sparse-checkout patterns"))?,
            Some(name) => {
                let text =
                    read_input(repo, name).context(|| format!("could not open '{name}' for reading"))?;
                let directories = || pattern_lines(&text).map(directory).collect::<Result<_>>();
                if is_cone { cone::patterns(&directories()?) } else { text }
            }
        };
        let sparse = Sparse::parse(&text);
        stdin_paths(self.nul).try_for_each(|path| match path? {
            path if sparse.excludes(&path) => Ok(()),
            path if self.nul => say!(path, "\0"),
            path => say!(repo.quote(&path), "\n"),
        })
    }
}
