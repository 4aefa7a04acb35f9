# The table tests of coreutils, grep and sed, which are in Perl. Each row counts.
export LC_ALL=C built_programs="$(xargs </gnu/harness/programs) grep sed" PATH=/gnu/harness/bin:$PATH
export LOCALE_FR=none LOCALE_FR_UTF8=none
for test in /gnu/coreutils/tests/*/*.pl /gnu/grep/tests/*.pl /gnu/sed/testsuite/*.pl; do
    name=${test#/gnu/} package=${name%%/*}
    export srcdir=/gnu/$package abs_srcdir=/gnu/$package abs_top_srcdir=/gnu/$package
    echo "#### $package/$(basename "$test" .pl)"
    mkdir /workspace/test && cd /workspace/test
    perl -I/gnu/harness/record -I"$srcdir/tests" -I"$srcdir/testsuite" -MCuSkip -MTables -MCoreutils "$test" 3>&1 >&2 </dev/null
    cd / && chmod -R u+rwx /workspace/test && rm -rf /workspace/test
done
