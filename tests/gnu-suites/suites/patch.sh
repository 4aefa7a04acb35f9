cd /gnu/patch/tests
for test in $(grep -l '^\. .*test-lib\.sh' [a-z]*); do
    echo "#### $test"
    echo "PATCH=patch check $test automake patch patch tests $test"
done
