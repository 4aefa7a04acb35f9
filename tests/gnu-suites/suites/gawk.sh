# The basic, Unix and extension tests of gawk. Each is a recipe, which leaves the file `_NAME` behind if it fails.
tests=/gnu/gawk/test
sed '/^include /d; /^\$(srcdir)\/Maketests:/,/^$/d' $tests/Makefile.am | cat - $tests/Maketests >Makefile
echo 'names: ; @echo $(BASIC_TESTS) $(UNIX_TESTS) $(GAWK_EXT_TESTS)' >>Makefile
settings=(srcdir=$tests top_srcdir=/gnu/gawk abs_srcdir=$tests abs_builddir=/workspace/test top_builddir=..)
for name in $(make -s names); do
    echo "#### $name"
    echo 'ln -s /usr/bin/gawk /workspace/gawk'
    echo 'recipe() {'
    echo enter
    make -sn "${settings[@]}" AWKPROG=gawk CMP='diff -au' "$name"
    echo "[[ ! -e _$name ]]"
    echo '}'
    echo "check $name recipe"
done
