# The shell tests of coreutils.
cd /gnu/coreutils
programs=$(xargs </gnu/harness/programs)
for test in tests/*/*.sh; do
    name=${test#tests/} name=${name%.sh}
    [[ $name == factor/* ]] && continue
    echo "#### $name"
    echo "check $name automake coreutils '$programs' . $test"
done
