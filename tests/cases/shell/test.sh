#### up to four arguments are read by their number
t() { test "$@"; printf '%s ' $?; }
t; t ''; t -n; t ! ''; t ! !; t -z ''; t a b; t = = =; t ! = !; t '(' '' ')'; t a -a ''; t '' -o a; t a b c
t ! a = b; t '(' -n a ')'; t ! ! ! a; echo
## status: 0
## stdout-escaped:
1 1 0 0 1 0 2 0 0 1 1 0 2 0 0 1 \n
## stderr:
environment: line 1: test: a: unary operator expected
environment: line 1: test: b: binary operator expected

#### precedence and groups
t() { [ "$@" ]; printf '%s ' $?; }
t a -o '' -a ''; t '(' a -o '' ')' -a ''; t ! '' -a ! ! a; t 1 -lt 2 -a -n = -n; t '(' a -a b; t a = a b c; t a = a -a; echo
## status: 0
## stdout-escaped:
0 1 0 0 2 2 2 \n
## stderr:
environment: line 1: [: `)' expected, found ]
environment: line 1: [: too many arguments
environment: line 1: [: argument expected

#### integers
t() { [ "$@" ] 2>&1; echo $?; }
t ' 1 ' -eq +1; t 010 -eq 10; t -2 -le -3; t 1+1 -eq 2; t '' -ne 0; t 9223372036854775808 -gt 0
## status: 0
## stdout:
0
0
1
environment: line 1: [: 1+1: integer expression expected
2
environment: line 1: [: : integer expression expected
2
environment: line 1: [: 9223372036854775808: integer expression expected
2

#### messages
[ a 2>&1; [ a b ] 2>&1; [ a b c ] 2>&1; [ a b c d e ] 2>&1; echo $?
## status: 0
## stdout:
bash: line 1: [: missing `]'
bash: line 1: [: a: unary operator expected
bash: line 1: [: b: binary operator expected
bash: line 1: [: too many arguments
2

#### files
: >empty; echo x >full; mkdir dir; ln -s absent link; mkfifo pipe; chmod 4500 full; chmod +t dir
for op in e f d L p s r w x u g k O c; do
  printf '%s:' $op; for f in empty full dir link pipe; do [ -$op $f ] && printf ' %s' $f; done; echo
done
## status: 0
## stdout:
e: empty full dir pipe
f: empty full
d: dir
L: link
p: pipe
s: full dir
r: empty full dir pipe
w: empty dir pipe
x: full dir
u: full
g:
k: dir
O: empty full dir pipe
c:

#### comparing files
touch -d 2001-01-01 old; touch new; ln new same
for e in 'new -nt old' 'new -ot old' 'old -nt absent' 'absent -ot old' 'new -ef same' 'new -ef old' 'a -ef a'; do [ $e ]; printf $?; done; echo
## status: 0
## stdout:
0100011

#### the shell's state
a=(x [2]=y); declare -n ref=a; set -f
for e in '-v a' '-v a[1]' '-v a[2]' '-v b' '-R ref' '-R a' '-o noglob' '-o errexit' '-o nope' '-t 0'; do [ $e ]; printf $?; done; echo
## status: 0
## stdout:
0101010111
