# tar's tests are groups in one Autotest script. Each is cut out, and runs with ../autotest.sh in place of the rest.
awk '
    /^#AT_START_/ { getline; split($0, words, /[\047:]/); sub(/\.at$/, "", words[2]); gsub(/\//, "-", words[2])
                    name = words[2] (seen[words[2]]++ ? "-" seen[words[2]] : "")
                    print "#### " name "\n. /gnu/harness/autotest.sh\ngroup() {\n" $0; inside = 1; next }
    /^#AT_STOP_/  { print "return $at_status\n}\ncheck " name " group"; inside = 0 }
    inside
' /gnu/tar/tests/testsuite
