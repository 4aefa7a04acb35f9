cd /gnu/grep/tests
for test in $(grep -l '^\. .*init\.sh' [a-z]* | grep -v '\.'); do
    echo "#### $test"
    echo "check $test automake grep 'grep egrep fgrep' tests $test"
done
