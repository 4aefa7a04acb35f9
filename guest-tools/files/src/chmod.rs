//! `chmod`.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use command::{Args, Error, OsStrExt, Result, quote};
use gnu_options::Options;
use posix_fs::mode::{self, ModeChange, PERMISSIONS};

use crate::shared::file::{self, Failed};
use crate::shared::walk::{Follow, Report, Walk};

gnu_options::options! {
    enum Opt, "[OPTION]... MODE FILE...\n[OPTION]... --reference=MODEL FILE...",
        "Change the permissions of each FILE.\n\n\
         MODE is an octal number, or comma-separated clauses: any of ugoa, one of +-=, any of rwxXst.";
    Changes "-c, --changes" "name the files that change";
    Quiet "-f, --silent, --quiet" "say nothing about failures";
    Verbose "-v, --verbose" "name every file";
    NoPreserveRoot "--no-preserve-root" "allow -R on /, as is the default";
    PreserveRoot "--preserve-root" "refuse -R on /";
    Reference "--reference=MODEL" "use the permissions of MODEL";
    Recursive "-R, --recursive" "change all that directories hold, too";
}

/// Changes permissions.
pub fn chmod(mut args: Args) -> Result<u8> {
    let dashed = take_dashed_modes(&mut args);
    let (mut parser, mut report, mut model) = (Opt::parser(args), Report::None, None);
    let mut walk = Walk { follow: Follow::Operands, ..Walk::default() };
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Changes => report = Report::Changed,
            Opt::Quiet => walk.quiet = true,
            Opt::Verbose => report = Report::All,
            Opt::NoPreserveRoot | Opt::PreserveRoot => walk.preserve_root = option == Opt::PreserveRoot,
            Opt::Reference => model = Some(parser.value()),
            Opt::Recursive => walk.recursive = true,
        }
    }
    let mut paths = parser.operands();
    gnu_options::expect_operands(
        &paths,
        if model.is_some() || !dashed.is_empty() { 1 } else { 2 },
        usize::MAX,
    )?;
    let text = match model {
        Some(model) => {
            let metadata = fs::metadata(&model).failed("failed to get attributes of", &model)?;
            format!("={:o}", metadata.mode() & PERMISSIONS).into()
        }
        None if dashed.is_empty() => paths.remove(0),
        None => dashed.join(OsStr::new(",")),
    };
    let change = ModeChange::parse(text.as_bytes());
    let change = change.ok_or_else(|| Error::usage(format!("invalid mode: {}", quote::text(&text))))?;
    let changer = Changer { change, umask: mode::umask(), report, warns_of_umask: !dashed.is_empty() };
    Ok(walk.run(&paths, &|path, metadata| changer.apply(path, metadata)))
}

/// Takes out modes such as `-x`, which would pass for options.
fn take_dashed_modes(args: &mut Args) -> Vec<OsString> {
    let end = args.iter().position(|arg| arg == "--").unwrap_or(args.len());
    let is_mode = |arg: &mut OsString| match arg.as_bytes() {
        [b'-', next, ..] => b"rwxXstugoa,+=01234567".contains(next),
        _ => false,
    };
    args.extract_if(..end, is_mode).collect()
}

struct Changer {
    change: ModeChange,
    umask: u32,
    report: Report,
    /// Whoever writes `-w` expects it to apply to everyone.
    warns_of_umask: bool,
}

impl Changer {
    fn apply(&self, path: &Path, metadata: &Metadata) -> Result<()> {
        if metadata.is_symlink() {
            return match self.report {
                Report::All => file::announce(format_args!(
                    "neither symbolic link {} nor referent has been changed",
                    quote::always(path)
                )),
                _ => Ok(()),
            };
        }
        let old = metadata.mode() & PERMISSIONS;
        let [new, expected] = [self.umask, 0].map(|umask| self.change.apply(old, metadata.is_dir(), umask));
        file::set_mode(path, new).failed("changing permissions of", path)?;
        if self.report.includes(new != old) {
            let [old, new] = [old, new].map(|bits| format!("{bits:04o} ({})", mode::letters(bits)));
            let outcome = if old == new {
                format!("retained as {new}")
            } else {
                format!("changed from {old} to {new}")
            };
            file::announce(format_args!("mode of {} {outcome}", quote::always(path)))?;
        }
        if self.warns_of_umask && new & !expected != 0 {
            let (new, expected) = (mode::letters(new), mode::letters(expected));
            return Err(Error::new(format!(
                "{}: new permissions are {new}, not {expected}",
                quote::if_needed(path)
            )));
        }
        Ok(())
    }
}
