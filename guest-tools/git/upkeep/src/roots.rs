//! What keeps objects alive, in every work tree of a repository.

use git_pack::Reach;
use git_repo::{
    BString, ByteSlice, EMPTY_BLOB, Index, Layout, Mode, NULL_ID, ObjectId, Refs, Repo, Result, fatal, files,
    process,
};

/// The files in which an unfinished command keeps a commit that nothing else names.
const NOTES: [&str; 5] = [
    "MERGE_AUTOSTASH",
    "rebase-apply/autostash",
    "rebase-apply/orig-head",
    "rebase-merge/autostash",
    "rebase-merge/orig-head",
];

/// The objects that each kind of root names, and for references and logs, under which name.
#[derive(Default)]
pub struct Roots {
    pub refs: Vec<(BString, ObjectId)>,
    pub logged: Vec<(BString, ObjectId)>,
    pub staged: Vec<ObjectId>,
    /// Those of unfinished commands and of grafts.
    others: Vec<ObjectId>,
    /// Whether a reference could not be read.
    is_incomplete: bool,
}

/// The name by which `repo` knows the `HEAD` of the work tree at `layout`.
pub fn head_name(repo: &Repo, layout: &Layout) -> String {
    match layout.git_dir.strip_prefix(&layout.common_dir) {
        _ if layout.git_dir == repo.git_dir => "HEAD".into(),
        Ok(own) if !own.as_os_str().is_empty() => format!("{}/HEAD", own.display()),
        _ => "main-worktree/HEAD".into(),
    }
}

/// The main work tree's place and each linked one's, even if its files are out of the sandbox's view.
pub fn layouts(repo: &Repo) -> Result<Vec<Layout>> {
    let git_dirs = [repo.common_dir.clone()]
        .into_iter()
        .chain(repo.linked_git_dirs()?.into_iter().filter(|it| it.is_dir()));
    Ok(git_dirs.map(|git_dir| Layout { git_dir, common_dir: repo.common_dir.clone() }).collect())
}

impl Roots {
    pub fn of(repo: &Repo) -> Result<Self> {
        let (mut roots, mut texts) = (Self::default(), vec![repo.common_dir.join("info/grafts")]);
        let mut indexes = vec![repo.index_path()];
        for layout in layouts(repo)? {
            let refs = Refs::new(&layout);
            let head = refs.resolve(b"HEAD")?.map(|id| (head_name(repo, &layout).into(), id));
            roots.refs.extend(refs.list("refs/")?.into_iter().chain(head));
            roots.is_incomplete |= refs.has_skipped();
            for name in refs.logged_names()? {
                let ids = refs.log(&name)?.into_iter().flat_map(|entry| [entry.old, entry.new]);
                roots.logged.extend(ids.filter(|&id| id != NULL_ID).map(|id| (name.clone(), id)));
            }
            indexes.extend(Some(layout.git_dir.join("index")).filter(|path| *path != indexes[0]));
            texts.extend(NOTES.map(|name| layout.git_dir.join(name)));
        }
        for list in [&mut roots.refs, &mut roots.logged] {
            list.sort();
            list.dedup();
        }
        for path in indexes {
            let index = Index::read(&path)?;
            let entries = index
                .entries()
                .iter()
                .filter(|it| it.mode != Mode::SUBMODULE && !(it.intent_to_add && it.id == EMPTY_BLOB));
            roots.staged.extend(entries.map(|entry| entry.id).chain(git_repo::named_by_extensions(&path)?));
        }
        for path in texts {
            let text = files::read(&path)?.unwrap_or_default();
            roots
                .others
                .extend(text.fields_with(char::is_whitespace).filter_map(|hex| ObjectId::from_hex(hex).ok()));
        }
        Ok(roots)
    }

    /// Lists all that they lead to. It is an error if a reference's history is broken.
    pub fn reach<'a>(&self, repo: &'a Repo) -> Result<Reach<'a>> {
        let is_wary = process::variable("GIT_REF_PARANOIA").is_none() || process::is_on("GIT_REF_PARANOIA");
        if self.is_incomplete && is_wary {
            return Err(fatal!(
                "a reference is broken, and may be all that keeps some objects\n\
                 Mend or remove it, or set GIT_REF_PARANOIA=0 to go on without it."
            ));
        }
        let mut tips: Vec<_> = self.refs.iter().map(|(_, id)| *id).collect();
        for &id in self.logged.iter().map(|(_, id)| id).chain(&self.others).chain(&self.staged) {
            tips.extend(repo.objects.contains(id)?.then_some(id));
        }
        let mut reach = Reach::new(&repo.objects);
        reach.add(&tips, &[]).map(|()| reach)
    }
}
