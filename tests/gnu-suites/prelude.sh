# Runs before each script, on both sides.

export LC_ALL=C TMPDIR=/tmp SHELL=/bin/bash PATH=/tmp/absent:/gnu/harness/bin:/usr/bin:/bin
unset LANG TERM

# A test that needs one of these is skipped on both sides.
mkdir /tmp/absent
for absent in cc gcc gdb getfacl getfattr perl python python3 setfacl setfattr strace strip valgrind; do
    printf '#!/bin/sh\nexit 127\n' >/tmp/absent/$absent
done
chmod +x /tmp/absent/*

# The machine may have no en_US.UTF-8, and the sandbox's is C.UTF-8.
export LOCPATH=/tmp/absent
ln -s /usr/lib/locale/C.utf8 $LOCPATH/en_US.UTF-8

# check NAME COMMAND...: reports the command's status as Automake would.
check() {
    local name=$1
    shift
    ("$@") </dev/null
    case $? in
    0) printf '\nPASS: %s\n' "$name" ;;
    77) printf '\nSKIP: %s\n' "$name" ;;
    *) printf '\nFAIL: %s\n' "$name" ;;
    esac
}

# automake PACKAGE PROGRAMS SRCDIR TEST: runs a test of a package that believes itself built in /workspace.
automake() {
    VERSION=$(env "${2%% *}" --version | sed 's/.* //; q')
    export VERSION PACKAGE_VERSION=$VERSION built_programs=$2 srcdir=/gnu/$1/$3 abs_srcdir=/gnu/$1/$3
    export top_srcdir=/gnu/$1 abs_top_srcdir=/gnu/$1 abs_top_builddir=/workspace CONFIG_HEADER=/gnu/harness/config.h
    export AWK=awk EGREP='grep -E' CC=cc PERL=perl MAKE=make host_os=linux-gnu host_triplet=unknown-linux-gnu
    export LOCALE_FR=none LOCALE_FR_UTF8=none LOCALE_JA=none PCRE_WORKS=1 fail=0
    mkdir src
    ln -s src sed
    ln -s $(printf '/usr/bin/%s ' $2) src
    mkdir -p "tests/$(dirname "${4#tests/}")"
    [[ $3 == tests ]] && cd tests
    # Some tests read their own text, by a relative name.
    mkdir -p "$(dirname "$4")"
    sed 's/ginstall/install/g; s/^use_local_patch$/:/; s/|| fail=1$/|| fail=$(echo "failed at line $LINENO" >\&9; echo 1)/' "$srcdir/$4" >"$4"
    bash "./$4" 9>&2
}

# enter: moves to a new, empty directory.
enter() {
    cd /
    if [[ -e /workspace/test ]]; then
        rm -rf /workspace/test 2>/dev/null || { chmod -R u+rwx /workspace/test && rm -rf /workspace/test; }
    fi
    mkdir /workspace/test && cd /workspace/test
}

# same FILE FORMAT: whether the file holds what printf makes of the format.
same() {
    printf -- "$2" >/tmp/expected
    diff -au /tmp/expected "$1"
}

# ended STATUS EXPECTED
ended() {
    (($1 == $2)) || { echo "status $1, not $2"; return 1; }
}
