//! The command line of `git clone`.

use std::io::{IsTerminal, stderr};

use git_repo::{Args, BString, ByteSlice, Result, fatal};
use git_shared::{incompatible, negatable};
use git_transport::Wish;

#[derive(Default)]
pub struct Options {
    pub is_quiet: bool,
    pub is_bare: bool,
    pub is_mirror: bool,
    pub skips_checkout: bool,
    pub is_sparse: bool,
    pub skips_tags: bool,
    /// Whether a repository that is named by a path has its files copied, as it has by default.
    pub is_local: Option<bool>,
    pub avoids_links: bool,
    pub is_shared: bool,
    pub dissociates: bool,
    /// The repositories to borrow from, and whether each must be there.
    pub references: Vec<(BString, bool)>,
    pub rejects_shallow: Option<bool>,
    pub is_single_branch: bool,
    pub branch: Option<BString>,
    pub origin: Option<BString>,
    pub program: Option<BString>,
    pub settings: Vec<BString>,
    /// The flags for `git init`.
    pub init_flags: Vec<BString>,
    pub separate_git_dir: Option<BString>,
    /// The pathspecs of the submodules to clone too.
    pub submodules: Vec<BString>,
    /// The flags for `git submodule update`.
    pub submodule_flags: Vec<&'static str>,
    pub wish: Wish,
}

impl Options {
    pub fn parse(args: &mut Args) -> Result<Self> {
        let (mut options, mut progress, mut single) = (Self::default(), None, None);
        let (mut shallow_submodules, mut remote_submodules) = (false, false);
        while let Some(flag) = args.next_flag()? {
            let (name, is_on) = negatable(&flag);
            match name.as_str() {
                "-q" | "--quiet" => options.is_quiet = is_on,
                "-v" | "--verbose" => options.is_quiet = false,
                "--progress" => progress = Some(is_on),
                "--bare" | "--naked" => options.is_bare = is_on,
                "--mirror" => options.is_mirror = is_on,
                "-n" => options.skips_checkout = true,
                "--checkout" => options.skips_checkout = !is_on,
                "--sparse" => options.is_sparse = is_on,
                "--tags" => options.skips_tags = !is_on,
                "-l" | "--local" => options.is_local = Some(is_on),
                "--hardlinks" => options.avoids_links = !is_on,
                "-s" | "--shared" => options.is_shared = is_on,
                "--dissociate" => options.dissociates = is_on,
                "--reference" | "--reference-if-able" => {
                    options.references.push((args.value()?, name == "--reference"))
                }
                "--reject-shallow" => options.rejects_shallow = Some(is_on),
                "--single-branch" => single = Some(is_on),
                "-b" | "--branch" => options.branch = is_on.then(|| args.value()).transpose()?,
                "-o" | "--origin" => options.origin = is_on.then(|| args.value()).transpose()?,
                "-u" | "--upload-pack" => options.program = Some(args.value()?),
                "-c" | "--config" => options.settings.push(args.value()?),
                "--template" | "--ref-format" => {
                    options.init_flags.push([name.as_bytes(), b"=", &args.value()?].concat().into())
                }
                "--separate-git-dir" => options.separate_git_dir = Some(args.value()?),
                "--recurse-submodules" | "--recursive" if !is_on => options.submodules.clear(),
                "--recurse-submodules" | "--recursive" => {
                    options.submodules.push(args.optional_value().unwrap_or(".".into()))
                }
                "--shallow-submodules" => shallow_submodules = is_on,
                "--remote-submodules" => remote_submodules = is_on,
                "--filter" if is_on => args.value().map(|_| crate::warn_of_filter())?,
                // These change only how long it takes.
                "-j" | "--jobs" => _ = args.number::<u32>()?,
                "--filter" | "--also-filter-submodules" => {}
                _ if crate::take_depth_flag(&mut options.wish.deepen, &flag, args)? => {}
                _ => return Err(args.unsupported()),
            }
        }
        options.is_bare |= options.is_mirror;
        if options.is_bare && options.separate_git_dir.is_some() {
            return Err(incompatible("--bare", "--separate-git-dir"));
        }
        options.is_single_branch = single.unwrap_or(options.wish.deepen.is_asked());
        let flags = [
            (options.is_quiet, "--quiet"),
            (shallow_submodules, "--depth=1"),
            (remote_submodules, "--remote"),
            (remote_submodules, "--no-fetch"),
            (true, if options.is_single_branch { "--single-branch" } else { "--no-single-branch" }),
        ];
        options
            .submodule_flags
            .extend(flags.into_iter().filter_map(|(is_given, flag)| is_given.then_some(flag)));
        options.wish.shows_progress = progress.unwrap_or(!options.is_quiet && stderr().is_terminal());
        options.wish.includes_tags = options.is_single_branch && !options.skips_tags;
        (options.wish.keeps_pack, options.wish.accepts_shallow) = (true, true);
        Ok(options)
    }
}

/// The directory for a clone of `url`.
pub fn directory_for(url: &[u8], is_bundle: bool, is_bare: bool) -> Result<BString> {
    let url = git_transport::address::without_login(url);
    let is_padding = |character: char| character == '/' || character.is_ascii_whitespace();
    let place = url.split_once_str("://").map_or(&url[..], |(_, rest)| rest).trim_end_with(is_padding);
    let mut place = place.strip_suffix(b"/.git").unwrap_or(place).trim_end_with(is_padding);
    if let Some((host, port)) = place.rsplit_once_str(":").filter(|_| !place.contains(&b'/')) {
        place = if port.iter().all(u8::is_ascii_digit) { host } else { place };
    }
    let name = &place[place.rfind_byteset("/:").map_or(0, |at| at + 1)..];
    let name = name.strip_suffix(if is_bundle { ".bundle" } else { ".git" }.as_bytes()).unwrap_or(name);
    let words = name.split(|byte| *byte <= b' ').filter(|word| !word.is_empty());
    match git_repo::bstr::join(" ", words) {
        name if name.is_empty() => {
            Err(fatal!("No directory name could be guessed.\nPlease specify a directory on the command line"))
        }
        name => Ok([&name[..], if is_bare { ".git" } else { "" }.as_bytes()].concat().into()),
    }
}
