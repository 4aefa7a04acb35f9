#### runaway recursion ends with a message
try() { bash -c "$1" 2>&1 | grep -o 'maximum [a-z]* nesting level exceeded'; echo "${PIPESTATUS[0]}"; }
try 'f() { f; }; f'
try 'f() { { { { f; }; }; }; }; f'
try 'f() { for i in 1; do while :; do case x in x) ! f ;; esac; done; done; }; f'
try 'e="eval \$e"; eval $e'
try 'echo ". ./s" >s; . ./s'
## differs: bash overflows its stack
## status: 0
## stdout:
maximum function nesting level exceeded
2
maximum function nesting level exceeded
2
maximum function nesting level exceeded
2
maximum eval nesting level exceeded
2
maximum source nesting level exceeded
2

#### data that refers to itself
try() { bash -c "$1" 2>&1 | grep -o 'recursion level exceeded' | uniq; ((PIPESTATUS[0] < 128)) && echo survived; }
try 'x="a[\${!x}]"; a=(1); echo ${!x}'
try 'declare -n r="a[r]"; a=(1); echo $r'
try 'p="\${p@P}"; echo "${p@P}"'
try 'x="1+(1+(1+(1+(1+(1+(1+(1+x)))))))"; echo $((x))'
## differs: bash overflows its stack on some of these
## status: 0
## stdout:
recursion level exceeded
survived
recursion level exceeded
survived
recursion level exceeded
survived
recursion level exceeded
survived
