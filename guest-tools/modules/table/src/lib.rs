//! Which commands share a module.
//!
//! The host compiles a module when one of its commands is first run, so a module's size decides how long that takes.
//! Each module's `Cargo.toml` has its stack size and names the crates that its rows use.

/// Defines the `main` of the named module.
#[macro_export]
macro_rules! main {
    (awk) => {
        command::multicall! {
            "awk" => awk::awk,
            "bc" => bc::bc,
            "gawk" => awk::awk,
        }
    };
    (coreutils) => {
        command::multicall! {
            "[" => uutils::test,
            "arch" => system::arch,
            "b2sum" => uutils::b2sum,
            "base32" => uutils::base32,
            "base64" => uutils::base64,
            "basenc" => uutils::basenc,
            "chgrp" => files::chgrp,
            "chmod" => files::chmod,
            "chown" => files::chown,
            "cksum" => uutils::cksum,
            "comm" => uutils::comm,
            "cp" => files::cp,
            "csplit" => uutils::csplit,
            "date" => uutils::date,
            "dd" => uutils::dd,
            "df" => files::df,
            "dir" => uutils::dir,
            "dircolors" => uutils::dircolors,
            "du" => files::du,
            "echo" => uutils::echo,
            "expand" => uutils::expand,
            "expr" => uutils::expr,
            "factor" => uutils::factor,
            "fmt" => uutils::fmt,
            "fold" => uutils::fold,
            "groups" => system::groups,
            "hostid" => system::hostid,
            "hostname" => system::hostname,
            "id" => system::id,
            "install" => files::install,
            "join" => uutils::join,
            "kill" => processes::kill,
            "link" => uutils::link,
            "ln" => files::ln,
            "logname" => system::logname,
            "ls" => uutils::ls,
            "md5sum" => uutils::md5sum,
            "mkfifo" => files::mkfifo,
            "mknod" => files::mknod,
            "mktemp" => files::mktemp,
            "mv" => files::mv,
            "nice" => processes::nice,
            "nl" => uutils::nl,
            "nohup" => processes::nohup,
            "nproc" => uutils::nproc,
            "od" => uutils::od,
            "paste" => uutils::paste,
            "pathchk" => uutils::pathchk,
            "pr" => pr::main,
            "printenv" => uutils::printenv,
            "printf" => uutils::printf,
            "ptx" => uutils::ptx,
            "pwd" => uutils::pwd,
            "readlink" => files::readlink,
            "realpath" => files::realpath,
            "rm" => files::rm,
            "rmdir" => uutils::rmdir,
            "sha1sum" => uutils::sha1sum,
            "sha224sum" => uutils::sha224sum,
            "sha256sum" => uutils::sha256sum,
            "sha384sum" => uutils::sha384sum,
            "sha512sum" => uutils::sha512sum,
            "shred" => uutils::shred,
            "shuf" => uutils::shuf,
            "split" => uutils::split,
            "stat" => files::stat,
            "stdbuf" => processes::stdbuf,
            "sum" => uutils::sum,
            "sync" => files::sync,
            "test" => uutils::test,
            "timeout" => processes::timeout,
            "touch" => uutils::touch,
            "truncate" => uutils::truncate,
            "tsort" => uutils::tsort,
            "uname" => system::uname,
            "unexpand" => uutils::unexpand,
            "unlink" => uutils::unlink,
            "vdir" => uutils::vdir,
            "whoami" => system::whoami,
        }
    };
    (curl) => {
        command::multicall! {
            "curl" => curl::main,
            "nc" => network::nc,
            "netcat" => network::nc,
            "ss" => network::ss,
        }
    };
    (editors) => {
        command::multicall! {
            "dos2unix" => editors::dos2unix,
            "ed" => editors::ed,
            "ex" => editors::ex,
            "nano" => editors::nano,
            "sponge" => editors::sponge,
            "unix2dos" => editors::unix2dos,
            "vi" => editors::vi,
            "vim" => editors::vi,
        }
    };
    (extras) => {
        command::multicall! {
            "cal" => cal::main,
            "openssl" => digests::openssl,
            "rsync" => rsync::main,
            "shasum" => digests::shasum,
            "uuidgen" => digests::uuidgen,
            "wget" => wget::main,
        }
    };
    (files) => {
        command::multicall! {
            "bunzip2" => archives::compressors::main,
            "bzcat" => archives::compressors::main,
            "bzgrep" => archives::zgrep::main,
            "bzip2" => archives::compressors::main,
            "cmp" => diff::cmp::main,
            "diff" => diff::diff::main,
            "diff3" => diff::diff3::main,
            "gunzip" => archives::gzip::gunzip,
            "gzip" => archives::gzip::gzip,
            "patch" => diff::patch::main,
            "sdiff" => diff::diff::sdiff,
            "tar" => archives::tar::main,
            "unxz" => archives::compressors::main,
            "unzip" => archives::zip::unzip,
            "unzstd" => archives::compressors::main,
            "xz" => archives::compressors::main,
            "xzcat" => archives::compressors::main,
            "xzgrep" => archives::zgrep::main,
            "zcat" => archives::gzip::zcat,
            "zgrep" => archives::zgrep::main,
            "zip" => archives::zip::zip,
            "zstd" => archives::compressors::main,
            "zstdcat" => archives::compressors::main,
            "zstdgrep" => archives::zgrep::main,
        }
    };
    (git) => {
        command::multicall! {
            "git" => git_commands::git,
            "/usr/lib/wentle/git-export" => git_commands::export,
            "/usr/lib/wentle/git-survey" => git_commands::survey,
        }
    };
    (jq) => {
        command::multicall! {
            "jq" => jq::jq,
        }
    };
    (make) => {
        command::multicall! {
            "make" => make::main,
        }
    };
    (misc) => {
        command::multicall! {
            "column" => text::column::main,
            "envsubst" => text::envsubst::main,
            "file" => file::main,
            "flock" => processes::flock,
            "free" => ps::free,
            "getconf" => system::getconf,
            "getopt" => scripting::getopt::main,
            "hexdump" => binary::hexdump::main,
            "iconv" => iconv::main,
            "locale" => system::locale,
            "lsof" => ps::lsof,
            "numfmt" => text::numfmt::main,
            "pgrep" => ps::pgrep,
            "pkill" => ps::pkill,
            "ps" => ps::ps,
            "python3" => python::main,
            "rev" => text::rev::main,
            "setsid" => processes::setsid,
            "strings" => binary::strings::main,
            "su" => system::su,
            "sudo" => system::sudo,
            "time" => processes::time,
            "top" => ps::top,
            "tree" => tree::main,
            "uptime" => ps::uptime,
            "which" => scripting::which::main,
            "xxd" => binary::xxd::main,
        }
    };
    (search) => {
        command::multicall! {
            "find" => find::find,
            "rg" => rg::rg,
            "wentle-files" => wentle_files::main,
            "xargs" => processes::xargs,
        }
    };
    (term) => {
        command::multicall! {
            "clear" => terminal::clear,
            "less" => terminal::less,
            "more" => terminal::more,
            "reset" => terminal::reset,
            "script" => terminal::script,
            "stty" => terminal::stty,
            "tput" => terminal::tput,
            "tty" => terminal::tty,
            "watch" => terminal::watch,
        }
    };
    (text) => {
        command::multicall! {
            "basename" => basename::basename,
            "cat" => text::cat,
            "cut" => text::cut,
            "dirname" => dirname::dirname,
            "egrep" => gnu_grep::egrep,
            "env" => processes::env,
            "false" => scripting::fail,
            "fgrep" => gnu_grep::fgrep,
            "grep" => gnu_grep::grep,
            "head" => text::head,
            "mkdir" => mkdir::mkdir,
            "sed" => gnu_sed::sed,
            "seq" => scripting::seq,
            "sleep" => processes::sleep,
            "sort" => text::sort,
            "tac" => text::tac,
            "tail" => text::tail,
            "tee" => text::tee,
            "tr" => text::tr,
            "true" => scripting::succeed,
            "uniq" => text::uniq,
            "wc" => text::wc,
            "yes" => scripting::yes,
        }
    };
    (yq) => {
        command::multicall! {
            "yq" => yq::main,
        }
    };
}
