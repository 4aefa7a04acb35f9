//! `git clone`.

mod directories;
mod local;
mod options;
mod origin;
pub(crate) mod selection;

use git_pack::links;
use git_repo::config::{self, Key};
use git_repo::refs::{Expect, HEADS, REMOTES, Target};
use git_repo::{Args, BString, ByteSlice, Config, Layout, NULL_ID, Repo, Result};
use git_repo::{fatal, files, paths, report};
use git_shared::branches::Upstream;
use git_shared::transition::{self, Transition};
use git_shared::{child, misuse, switch};
use git_transport::{Source, address};

use self::directories::Directories;
use self::options::Options;
use self::origin::{Origin, shallow_rejected};
use self::selection::Selection;
use crate::fetch::mapping;
use crate::settings::{self, Remote};

/// Its help.
pub const USAGE: &str = "\
Copy a repository into a new directory

usage: git clone [<options>] [--] <repository> [<directory>]

    -q, --quiet; --progress; -o, --origin <name>; -c, --config <key>=<value>
    -b, --branch <branch>; --[no-]single-branch; --no-tags; -n, --no-checkout; --sparse
    --bare; --mirror; --template=<directory>; --separate-git-dir=<directory>
    --depth <n>; --shallow-since <date>; --shallow-exclude <ref>; --reject-shallow
    --recurse-submodules[=<pathspec>]; --shallow-submodules; --remote-submodules
    --[no-]local; --no-hardlinks; -s, --shared; --reference[-if-able] <repository>; --dissociate
    -u, --upload-pack <program>

Also: --verbose, --jobs, --reference-if-able, --ref-format, --checkout, --hardlinks, --tags
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let mut options = Options::parse(&mut args)?;
    let (name, directory) = match args.operands() {
        [name] => (name, None),
        [name, directory] => (name, Some(directory.trim_end_with(|it| it == '/').into())),
        operands => {
            report::note(if operands.is_empty() {
                "fatal: You must specify a repository to clone.\n"
            } else {
                "fatal: Too many arguments.\n"
            });
            return Err(misuse(USAGE));
        }
    };
    let place = Origin::find(name)?;
    let directory: BString =
        directory.map_or_else(|| options::directory_for(name, place.is_bundle, options.is_bare), Ok)?;
    let mut made = Directories::claim(&options, &directory)?;
    if !options.is_quiet {
        report::note(format_args!(
            "Cloning into {}'{directory}'...",
            if options.is_bare { "bare repository " } else { "" }
        ));
    }
    let config = settings_before_cloning(&options)?;
    let origin = options.origin.clone().or(config.string("clone.defaultRemoteName").map(BString::from));
    let origin = origin.unwrap_or("origin".into());
    if !settings::is_valid_name(&origin) {
        return Err(fatal!("'{origin}' is not a valid remote name"));
    }
    let rejects_shallow =
        options.rejects_shallow.map_or_else(|| config.flag("clone.rejectShallow", false), Ok)?;
    let copied = place.files_to_copy(&mut options, rejects_shallow)?;
    let mut lenders = local::referenced(&options.references)?;

    let url = settings::rewrite(&config, &place.url, "insteadof").unwrap_or(place.url.clone());
    let reached =
        place.path.as_ref().filter(|_| place.is_bundle).map_or(url.as_bstr(), |path| paths::bytes(path));
    let mut source =
        Source::open(&config, reached, options.program.as_ref().map(|program| program.as_slice()))?;
    let (more, mut prefixes) =
        (Remote::named(&config, &origin)?.fetch, vec!["HEAD".into(), HEADS.into(), "refs/tags/".into()]);
    prefixes.extend(
        more.iter().flat_map(|spec| spec.prefixes()).chain(options.is_mirror.then(|| "refs/".into())),
    );
    let listing = source.list(&prefixes)?;
    let mut selection = Selection::new(&config, &options, &origin, &listing, &more)?;

    made.create(&options)?;
    if let Some(Layout { common_dir, .. }) = copied {
        lenders.extend(if options.is_shared {
            vec![common_dir.join("objects")]
        } else {
            local::lenders_of(common_dir)?
        });
    }
    let objects = Repo::open()?.objects.directory().to_owned();
    local::borrow(&objects, &lenders)?;
    if let Some(Layout { common_dir, .. }) = copied {
        if !options.is_shared {
            local::copy(&common_dir.join("objects"), &objects, &mut !options.avoids_links)?;
        }
        if !options.is_quiet {
            report::note("done.");
        }
    }
    let mut repo = configure(&options, &origin, &place.url, &selection)?;
    let wants = selection.mappings.iter().map(|mapping| &mapping.remote).chain(&selection.start);
    let mut wants: Vec<_> = wants.map(|remote| remote.id).collect();
    // What was copied is taken to be whole, as in git, unless a `gc` of the source has moved some of it meanwhile.
    wants.retain(|&id| copied.is_none() || !repo.objects.contains(id).unwrap_or(false));
    let fetched = source.fetch(&mut repo, &wants, &options.wish).map_err(|error| error.with_status(128))?;
    if fetched.is_from_shallow && rejects_shallow {
        return Err(shallow_rejected());
    }
    if options.wish.includes_tags {
        let mut tags = mapping::followed_tags(&repo, &listing.refs, &selection.mappings)?;
        tags.retain(|tag| repo.objects.contains(tag.remote.id).unwrap_or(false));
        selection.mappings.extend(tags);
    }
    let reason = [b"clone: from ", &address::without_login(&place.url)[..]].concat();
    write_refs(&repo, &options, &origin, &selection, &reason)?;
    drop((source, fetched));
    if options.dissociates && !lenders.is_empty() {
        child::run(&mut child::git(["repack", "-a", "-d", "-q"]))?;
        files::remove(&objects.join("info/alternates"))?;
    }
    made.keep();
    if options.is_bare || options.skips_checkout { Ok(0) } else { check_out(&options, &selection) }
}

/// The user's settings, with those of `--config`.
fn settings_before_cloning(options: &Options) -> Result<Config> {
    let mut config = Config::load(None)?;
    for assignment in &options.settings {
        let (key, value) = assignment.split_once_str("=").unzip();
        let key = Key::parse(key.unwrap_or(assignment)).map_err(|error| error.with_status(128))?.canonical();
        let (value, scope) = (value.map(BString::from), config::Scope::Local);
        config.settings.push(config::Setting { key, value, scope, origin: None });
    }
    Ok(config)
}

/// Writes the new repository's settings, and opens it with them.
fn configure(options: &Options, origin: &[u8], url: &[u8], selection: &Selection) -> Result<Repo> {
    let mut config = Repo::open()?.edit_config()?;
    let mut add = |key: &[u8], value: &[u8]| config.replace(&Key::parse(key)?, value, &|_| false);
    for assignment in &options.settings {
        let (key, value) = assignment.split_once_str("=").unwrap_or((assignment, b"true"));
        add(key, value)?;
    }
    options.submodules.iter().try_for_each(|pathspec| add(b"submodule.active", pathspec))?;
    let values = [
        ("url", Some(url)),
        ("tagOpt", options.skips_tags.then_some(b"--no-tags".as_slice())),
        ("fetch", selection.spec.as_ref().map(|spec| spec.as_slice())),
        ("mirror", options.is_mirror.then_some(b"true".as_slice())),
    ];
    for (name, value) in values {
        value.map(|value| add(&settings::key("remote", origin, name), value)).transpose()?;
    }
    config.save()?;
    Repo::open()
}

fn write_refs(
    repo: &Repo,
    options: &Options,
    origin: &BString,
    selection: &Selection,
    reason: &[u8],
) -> Result<()> {
    let stored =
        selection.mappings.iter().filter_map(|mapping| Some((mapping.local.clone()?, mapping.remote.id)));
    repo.add_packed_refs(stored)?;
    let theirs =
        selection.mappings.iter().rfind(|it| Some(&it.remote.name) == selection.their_branch.as_ref());
    if let Some(local) = theirs.and_then(|mapping| mapping.local.clone()).filter(|_| !options.is_bare) {
        repo.set_ref(
            &[REMOTES.as_bytes(), origin, b"/HEAD"].concat(),
            &Target::Symbolic(local),
            Some(reason),
        )?;
    }
    let branch = match &selection.start {
        Some(start) if !start.name.starts_with_str(HEADS) => {
            let commit = links::commit_of(&repo.objects, start.id)?;
            let commit = commit.ok_or_else(|| fatal!("unable to parse commit {}", start.id))?;
            return repo.set_ref(b"HEAD", &Target::Direct(commit), Some(reason));
        }
        Some(start) => start.name.clone(),
        None => selection.unborn.clone().or(repo.refs.head()?.branch).unwrap_or_default(),
    };
    repo.set_ref(b"HEAD", &Target::Symbolic(branch.clone()), None)?;
    if options.is_bare {
        return Ok(());
    }
    if let Some(start) = &selection.start {
        repo.update_ref(b"HEAD", start.id, Expect::Any, reason)?;
    }
    Upstream { remote: origin.clone(), branch: branch.clone() }.assign(repo, &branch[HEADS.len()..], true)
}

fn check_out(options: &Options, selection: &Selection) -> Result<u8> {
    if options.is_sparse {
        child::run(&mut child::git(["sparse-checkout", "set"]))?;
    }
    let repo = &Repo::open()?;
    let head = repo.refs.head()?;
    let Some(id) = head.id else {
        if !selection.mappings.is_empty() {
            report::warning("remote HEAD refers to nonexistent ref, unable to checkout");
        }
        return Ok(0);
    };
    if head.branch.is_none() && repo.config.wants_advice("detachedHead") {
        switch::advise_of_detaching(&id.to_string());
    }
    let write_files = || {
        let mut index = repo.edit_index()?;
        let updated = Transition::forced(repo, &index, transition::files_of(repo, repo.head_tree()?)?)?
            .apply(repo, &mut index)?;
        index.save(repo)?;
        updated.finish()
    };
    if let Err(error) = write_files() {
        error.report();
        report::warning(
            "Clone succeeded, but checkout failed.\nYou can inspect what was checked out with 'git status'\n\
             and retry with 'git restore --source=HEAD :/'\n",
        );
        return Ok(128);
    }
    repo.run_hook(
        "post-checkout",
        &[NULL_ID.to_string().as_bytes(), id.to_string().as_bytes(), b"1"],
        Vec::new,
    )?;
    if options.submodules.is_empty() {
        return Ok(0);
    }
    child::status(
        child::git(["submodule", "update", "--require-init", "--recursive"]).args(&options.submodule_flags),
    )
}
