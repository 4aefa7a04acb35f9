cd /gnu/sed
for test in $(grep -l '^\. .*init\.sh' testsuite/*.sh); do
    name=$(basename "$test" .sh)
    echo "#### $name"
    echo "check $name automake sed sed . $test"
done
