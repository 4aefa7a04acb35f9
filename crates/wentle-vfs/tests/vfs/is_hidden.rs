//! Asking whether a path is hidden.

use wentle_abi::Errno;

use crate::support::{ALL_MODES, Host};

#[test]
fn the_answer_comes_from_the_globs_alone() {
    let (full, empty) = (Host::with(&[("app/.env", "x"), ("keys/a/b", "x"), ("plain", "")]), Host::with(&[]));
    for (host, mode) in [&full, &empty].into_iter().flat_map(|host| ALL_MODES.map(|mode| (host, mode))) {
        let mut vfs = host.mounted(mode);
        vfs.hide(".env").unwrap();
        vfs.hide("/keys").unwrap();
        let is_hidden = |path: &str| vfs.is_hidden(&vfs.root(), path.as_bytes());
        for path in ["/work/app/.env", "work/./keys", "/work/keys/a/b", "/work/app/.env/inner"] {
            assert_eq!(is_hidden(path), Ok(true), "{path}");
        }
        for path in ["/work", "/work/plain", "/work/app/keys", "/tmp/.env", "/workshop/.env"] {
            assert_eq!(is_hidden(path), Ok(false), "{path}");
        }
        assert_eq!(is_hidden("/work/keys/../plain"), Err(Errno::EINVAL));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn another_spelling_is_hidden_only_where_the_directory_takes_it() {
    // Files under each spelling that is asked for look just like one file on a file system that ignores case.
    let names = ["exact/.env", "exact/.ENV", "folds/.env", "folds/.ENV", "folds/.ENv"];
    let host = Host::with(&names.map(|name| (name, "")));
    for (glob, mode) in [".env", "*/.env", "/work/**/.env"].into_iter().zip(ALL_MODES) {
        let mut vfs = host.mounted(mode);
        vfs.hide(glob).unwrap();
        let is_hidden = |path: &str| vfs.is_hidden(&vfs.root(), path.as_bytes());
        assert_eq!((is_hidden("/work/exact/.ENV"), is_hidden("/work/folds/.ENV")), (Ok(false), Ok(true)));
    }
}
