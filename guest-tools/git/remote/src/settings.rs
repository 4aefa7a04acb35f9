//! What the configuration says of remotes.

use git_repo::{BStr, BString, ByteSlice, Config, Repo, Result, refs};

use crate::refspec::{Direction, Refspec};

/// The key `SECTION.SUBJECT.NAME`.
pub fn key(section: &str, subject: &[u8], name: &str) -> Vec<u8> {
    [section.as_bytes(), b".", subject, b".", name.as_bytes()].concat()
}

/// The setting `name` of the current branch.
pub fn of_branch<'a>(repo: &'a Repo, name: &str) -> Result<Option<&'a BStr>> {
    Ok(repo.refs.head()?.short_name().and_then(|branch| repo.config.string(key("branch", branch, name))))
}

/// The references of `remote` that the current branch merges.
pub fn merged_from(repo: &Repo, remote: &[u8]) -> Result<Vec<BString>> {
    let head = repo.refs.head()?;
    let Some(branch) =
        head.short_name().filter(|_| of_branch(repo, "remote").is_ok_and(|it| it == Some(remote.as_bstr())))
    else {
        return Ok(Vec::new());
    };
    Ok(repo.config.all(key("branch", branch, "merge")).map(|setting| setting.text().into()).collect())
}

/// The remote that is meant when none is named.
pub fn default_remote(repo: &Repo, direction: Direction) -> Result<BString> {
    let pushed_to = of_branch(repo, "pushRemote")?.or(repo.config.string("remote.pushDefault"));
    let chosen = pushed_to.filter(|_| direction == Direction::Push).or(of_branch(repo, "remote")?);
    Ok(match (chosen, &repo.remotes()[..]) {
        (Some(name), _) => name.into(),
        (None, [only]) => only.clone(),
        (None, _) => "origin".into(),
    })
}

/// Whether `name` can be a remote's.
pub fn is_valid_name(name: &[u8]) -> bool {
    refs::is_valid_name(&[b"refs/remotes/", name, b"/branch"].concat())
}

/// `url` as the longest matching `url.BASE.RULE` rewrites it, if any does.
pub fn rewrite(config: &Config, url: &[u8], rule: &str) -> Option<BString> {
    let rewritten = config.settings.iter().filter_map(|setting| {
        let base = setting.key.strip_prefix(b"url.")?.strip_suffix(rule.as_bytes())?.strip_suffix(b".")?;
        Some((base, url.strip_prefix(setting.text().as_bytes())?))
    });
    rewritten.min_by_key(|(_, rest)| rest.len()).map(|(base, rest)| [base, rest].concat().into())
}

/// What the file for the remote `name` says in `.git/remotes` or `.git/branches`, where git once kept such settings.
fn old_settings(config: &Config, name: &[u8]) -> Vec<(&'static str, BString)> {
    let own_file = config
        .settings
        .iter()
        .find(|it| it.scope == git_repo::config::Scope::Local)
        .and_then(|it| it.origin.as_ref());
    let read = |folder: &str| {
        let is_plain = !name.contains(&b'/') && !name.starts_with(b".");
        std::fs::read(own_file.filter(|_| is_plain)?.with_file_name(folder).join(command::path(name))).ok()
    };
    if let Some(text) = read("remotes") {
        let setting = |line: &[u8]| {
            let (label, value) = line.split_once_str(":")?;
            let known = [("URL", "url"), ("Pull", "fetch"), ("Push", "push")]
                .into_iter()
                .find(|it| it.0.as_bytes() == label)?;
            Some((known.1, value.trim_ascii().into()))
        };
        return text.lines().filter_map(setting).collect();
    }
    let Some(text) = read("branches").filter(|text| !text.trim_ascii().is_empty()) else { return Vec::new() };
    let (line, usual) = (text.trim_ascii(), config.default_branch().unwrap_or_else(|| "master".into()));
    let (url, branch) = line.split_once_str("#").unwrap_or((line, &usual));
    let [theirs, ours] = [branch, name].map(|short| refs::qualify(refs::HEADS, short));
    vec![
        ("url", url.into()),
        ("fetch", format!("{theirs}:{ours}").into()),
        ("push", format!("HEAD:{theirs}").into()),
    ]
}

/// A configured remote, or an address that stands in for one.
#[derive(Clone)]
pub struct Remote {
    pub name: BString,
    /// Whether the settings give its address. Otherwise its name is that.
    pub has_url: bool,
    pub urls: Vec<BString>,
    pub push_urls: Vec<BString>,
    pub fetch: Vec<Refspec>,
    pub push: Vec<Refspec>,
}

impl Remote {
    pub fn named(config: &Config, name: &[u8]) -> Result<Self> {
        if let Some(helper) = config.string(key("remote", name, "vcs")) {
            let name = name.as_bstr();
            return Err(git_repo::Error::unsupported(format_args!("the setting remote.{name}.vcs={helper}")));
        }
        let old = if config.string(key("remote", name, "url")).is_none() {
            old_settings(config, name)
        } else {
            Vec::new()
        };
        let all = |what| {
            let old = old.iter().filter(move |(setting, _)| *setting == what).map(|(_, value)| &value[..]);
            Vec::from_iter(config.all(key("remote", name, what)).map(|it| it.text().as_bytes()).chain(old))
        };
        // An empty address cancels those before it.
        let addresses = |what| all(what).rsplit(|url| url.is_empty()).next().unwrap_or_default().to_vec();
        let specs = |what, direction| {
            all(what).iter().map(|text| Refspec::parse(text, direction)).collect::<Result<_>>()
        };
        let rewritten = |url: &&[u8]| rewrite(config, url, "insteadof").unwrap_or_else(|| (*url).into());
        let (mut given, mut push_urls) =
            (addresses("url"), Vec::from_iter(addresses("pushurl").iter().map(rewritten)));
        let has_url = !given.is_empty() || !push_urls.is_empty();
        given.extend(given.is_empty().then_some(name));
        if push_urls.is_empty() {
            push_urls.extend(given.iter().filter_map(|url| rewrite(config, url, "pushinsteadof")));
        }
        let urls: Vec<_> = given.iter().map(rewritten).collect();
        Ok(Self {
            name: name.into(),
            has_url,
            push_urls: if push_urls.is_empty() { urls.clone() } else { push_urls },
            urls,
            fetch: specs("fetch", Direction::Fetch)?,
            push: specs("push", Direction::Push)?,
        })
    }

    /// The key of its setting `name`.
    pub fn key(&self, name: &str) -> Vec<u8> {
        key("remote", &self.name, name)
    }

    /// Connects to it, to fetch. The user's `program` overrides the one in the settings.
    pub fn open(&self, config: &Config, program: Option<&BString>) -> Result<git_transport::Source> {
        let program = program.map(|program| program.as_bstr()).or(config.string(self.key("uploadpack")));
        git_transport::Source::open(config, &self.urls[0], program.map(|program| program.as_bytes()))
    }
}
