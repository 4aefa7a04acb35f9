//! The commands that come from uutils, each as a [`command::Main`].

#![cfg(target_arch = "wasm32")]

mod streams;

use std::ffi::OsString;
use std::io::{self, Write};
use std::vec;

use command::sys::{self, Disposition, Signal};
use command::{Args, Context, OsStrExt, Result};

use crate::streams::LostOutput;

fn run(main: fn(vec::IntoIter<OsString>) -> i32, options: &[&str], args: Args) -> Result<u8> {
    let name = command::program_name();
    // Scripts look for "GNU" in this to choose their options. To `test` and POSIX's `echo` it is a string like any other.
    let is_plain_text = name == "test" || (name == "echo" && std::env::var_os("POSIXLY_CORRECT").is_some());
    if args == ["--version"] && !is_plain_text {
        return Err(gnu_options::print_version());
    }
    let own = [name].into_iter().chain(options.iter().copied()).map(OsString::from);
    // These write nothing, and may be given a stream as their file.
    let needs_real_streams = matches!(name, "test" | "[" | "touch");
    let guard = || streams::guard_input().and_then(|()| LostOutput::catch());
    let lost = (!needs_real_streams).then(guard).transpose().map_err(sys::io_error)?;
    let status = main(own.chain(args).collect::<Vec<_>>().into_iter());
    let flushed = io::stdout().flush().context(|| "write error");
    lost.map_or(Ok(()), LostOutput::check).map_err(sys::io_error).context(|| "write error")?;
    // A command that failed has said why.
    if status == 0 { flushed.map(|()| 0) } else { Ok(status as u8) }
}

macro_rules! commands {
    ($($name:ident => $package:ident,)*) => {
        $(#[doc = concat!("`", stringify!($name), "`.")]
        pub fn $name(args: Args) -> Result<u8> {
            run($package::uumain, &[], args)
        })*
    };
}

commands! {
    b2sum => uu_b2sum,
    base32 => uu_base32,
    base64 => uu_base64,
    basenc => uu_basenc,
    cksum => uu_cksum,
    comm => uu_comm,
    csplit => uu_csplit,
    date => uu_date,
    dd => uu_dd,
    dircolors => uu_dircolors,
    echo => uu_echo,
    expand => uu_expand,
    expr => uu_expr,
    factor => uu_factor,
    fmt => uu_fmt,
    fold => uu_fold,
    join => uu_join,
    link => uu_link,
    ls => uu_ls,
    md5sum => uu_md5sum,
    nl => uu_nl,
    nproc => uu_nproc,
    od => uu_od,
    paste => uu_paste,
    pathchk => uu_pathchk,
    printenv => uu_printenv,
    printf => uu_printf,
    ptx => uu_ptx,
    pwd => uu_pwd,
    rmdir => uu_rmdir,
    sha1sum => uu_sha1sum,
    sha224sum => uu_sha224sum,
    sha256sum => uu_sha256sum,
    sha384sum => uu_sha384sum,
    sha512sum => uu_sha512sum,
    shred => uu_shred,
    shuf => uu_shuf,
    sum => uu_sum,
    test => uu_test,
    touch => uu_touch,
    truncate => uu_truncate,
    tsort => uu_tsort,
    unexpand => uu_unexpand,
    unlink => uu_unlink,
}

/// `ls` in columns.
pub fn dir(args: Args) -> Result<u8> {
    run(uu_ls::uumain, &["-C", "-b"], args)
}

/// `ls` in the long format.
pub fn vdir(args: Args) -> Result<u8> {
    run(uu_ls::uumain, &["-l", "-b"], args)
}

/// `split`.
pub fn split(args: Args) -> Result<u8> {
    // A filter may stop reading, which must not end `split`.
    if args.iter().any(|arg| arg.as_bytes().starts_with(b"--f")) {
        sys::signal::set(Signal::PIPE, Disposition::Ignore).map_err(sys::io_error)?;
    }
    run(uu_split::uumain, &[], args)
}
