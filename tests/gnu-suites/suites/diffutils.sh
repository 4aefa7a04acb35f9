cd /gnu/diffutils/tests
for test in $(grep -l '^\. .*init\.sh' [a-z]* | grep -v '\.'); do
    echo "#### $test"
    echo "check $test automake diffutils 'cmp diff diff3 sdiff' tests $test"
done
