# Each run of make in its scripts counts.
cd /gnu/make/tests/scripts
for test in {features,functions,misc,options,targets,variables}/*; do
    echo "#### $test"
    (
        mkdir /workspace/test && cd /workspace/test
        ln -s /gnu/make/tests/scripts scripts
        perl -I/gnu/harness/record /gnu/harness/record/make.pl -srcdir /gnu/make "$test" 3>&1 >&2 </dev/null
    )
    chmod -R u+rwx /workspace/test && rm -rf /workspace/test
done
