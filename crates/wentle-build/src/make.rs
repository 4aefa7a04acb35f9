//! GNU make, which runs the recipes: the machine's, or else one built for the purpose.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::{Error, Result};
use crate::{Source, cache, files, toolchain};

const SOURCE: &str = "make 3b16b00ea1079af9f8096bbc71ff7cc00c249fc6a862003da3c42308a0adb0fe \
    https://deb.debian.org/debian/pool/main/m/make-dfsg/make-dfsg_4.4.1.orig.tar.xz \
    https://snapshot.debian.org/file/5168d9098a29e7507551203bbc30894420ec9869/make-dfsg_4.4.1.orig.tar.xz";

/// The program to run. If it has to be built, that is done in `folder`.
pub fn find(folder: &Path) -> Result<PathBuf> {
    let version = toolchain::output(Command::new("make").arg("--version"), "run make");
    if version.is_ok_and(|version| version.starts_with("GNU Make 4")) {
        Ok("make".into())
    } else {
        build(folder)
    }
}

fn build(folder: &Path) -> Result<PathBuf> {
    let (_lock, program) = (files::lock(&folder.with_extension("lock"))?, folder.join("make"));
    if !program.exists() {
        files::remove_tree(folder)?;
        let sources = Source::parse(SOURCE, "").map_err(|problem| Error::invalid(folder, problem))?;
        sources.iter().try_for_each(|source| source.unpack(folder))?;
        // Debian leaves out the manual, which `configure` looks for.
        files::write(&folder.join("doc/Makefile.in"), "")?;
        let script = "./configure --disable-dependency-tracking --disable-nls --without-guile && ./build.sh";
        toolchain::output(Command::new("sh").args(["-c", script]).current_dir(folder), "build make")?;
    }
    Ok(program)
}

/// Whether a path can stand in a makefile, which has no way to quote.
pub fn can_name(path: &Path) -> bool {
    path.to_str().is_some_and(|path| path.chars().all(|it| it.is_alphanumeric() || "/._-+@".contains(it)))
}

/// Where to run recipes: in `preferred` if make can name that, and otherwise in the user's cache.
pub fn work_folder(preferred: &Path) -> PathBuf {
    let name = files::short_hash(preferred.as_os_str().as_encoded_bytes());
    match cache::cache_folder().map(|guests| guests.with_file_name("recipes")) {
        Some(recipes) if !can_name(preferred) && cache::create_private(&recipes).is_ok() => {
            recipes.join(name)
        }
        _ => preferred.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recipes_are_run_elsewhere_only_if_make_cannot_name_the_target_folder() {
        assert_eq!(work_folder(Path::new("/home/zoë/a-1.0/target")), Path::new("/home/zoë/a-1.0/target"));
        let [spaced, other] = ["/My Projects/target", "/c#/target"].map(|it| work_folder(Path::new(it)));
        assert!(can_name(&spaced) && can_name(&other) && spaced != other);
    }
}
