# What a group of tar's tests expects of Autotest's driver and of `atlocal`.

as_echo='printf %s\n' as_ln_s='ln -s' at_diff='diff -au' at_traceon=: at_check_trace=: at_check_filter=: at_times_p=false at_tee_pipe=cat
at_srcdir=/gnu/tar/tests at_myself=/gnu/tar/tests/testsuite abs_top_srcdir=/gnu/tar abs_builddir=/workspace
at_stdout=/tmp/out at_stderr=/tmp/err at_status_file=/tmp/status XFAILFILE=/tmp/never
TARTEST_SKIP_LARGE_FILES=1 PATH=$PATH:/gnu/tar/build-aux

at_fn_group_banner() { echo 0 >$at_status_file; }
at_fn_check_prepare_notrace() { : >$at_stdout; : >$at_stderr; }
at_fn_check_prepare_dynamic() { at_fn_check_prepare_notrace; }
at_fn_diff_devnull() { diff -au /dev/null "$1"; }
at_fn_log_failure() { echo 1 >$at_status_file; exit 1; }
at_fn_check_status() {
    if (($2 == 77 && $1 != 77)); then echo 77 >$at_status_file; exit 77; fi
    ended "$2" "$1" || at_failed=:
}

ckmtime() { true; }
checkseekhole() { false; }
tarball_prereq() { false; }
decho() { echo "$*"; echo "$*" >&2; }
mkexcltest() { mkdir -p "$1/subdir" && touch "$1"/{top-level-file,subdir/excludeme,subdir/subdir-file}; }
