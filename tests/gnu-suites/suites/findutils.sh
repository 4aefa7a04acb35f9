# The shell tests and the DejaGnu tests of find and xargs.
cd /gnu/findutils
for test in tests/*/*.sh; do
    name=${test#tests/} name=${name%.sh}
    echo "#### $name"
    echo "check $name automake findutils 'find xargs' . $test"
done
export LC_ALL=C PERL5LIB=/gnu/harness/record
for group in /gnu/findutils/{find/testsuite/find,xargs/testsuite/xargs}.*/; do
    echo "#### $(basename "$group")"
    for test in "$group"*.exp; do
        mkdir /workspace/test && cd /workspace/test
        tclsh /gnu/harness/record/dejagnu.tcl "$test" </dev/null
        cd / && chmod -R u+rwx /workspace/test && rm -rf /workspace/test
    done
done
