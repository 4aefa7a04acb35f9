# Goes after the suite's own functions, in the place of those that need Perl.

lf_to_nul() { tr '\n' '\000'; }
nul_to_q() { tr '\000' Q; }
q_to_nul() { tr Q '\000'; }
test_copy_bytes() { head -c "$1"; }
test_readlink() { readlink "$@"; }
hex2oct() { sed 's/../0x& /g' | xargs printf '\\%03o'; }

# The sandbox has no gpg, ssh-keygen or `unzip -a`. Marking these as tried makes both sides skip the tests that need them.
lazily_tested_prereq='GPG GPG2 GPGSM RFC1991 GPGSSH GPGSSH_VERIFYTIME UNZIP_CONVERT '

test_file_size() { stat -c %s -- "$1"; }
