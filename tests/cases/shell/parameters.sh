#### defaults and alternatives
e= s=x
printf '<%s>' ${u-a b} "${u-a b}" ${e-d} ${e:-d} "${e+p}" "${e:+p}" ${s:+"a b" c} ${u-''} ${u:-} "${u-'q'}"; echo
## status: 0
## stdout:
<a><b><a b><d><p><><a b><c><><'q'>

#### lists in tests
n() { echo $#; }
set --; n "${@-}"; n "${@:+x}"; n "${@+x}"; n "${u-$@}"; n "${u-"$@"}"; n ${u-"$@"}; n "$@$u"; n "$@"""; n "${*+x}"
set -- ''; n "${@:+x}"; n ${@:-x}; n "${@:-}"; set -- '' ''; n "${@:+x}"; n ${u-"$@"}
a=(); n "${a[@]+"${a[@]}"}"; n "${a[@]:-}"; n "${a[@]/x/y}"; n "${a[@]@Q}"; n "${a[@]:0:1}"; n "${!a[@]}"
## status: 0
## stdout:
1
0
0
1
1
0
0
1
1
1
1
1
1
2
0
1
0
0
0
0

#### a required value
(echo "${u?}"); (e=; echo "${e:?}"); (echo "${1?give $HOME}"); echo $?
: "${u:?gone}"
echo never
## status: 127
## stdout:
1
## stderr:
bash: line 1: u: parameter not set
bash: line 1: e: parameter null or not set
bash: line 1: 1: give /home/user
bash: line 2: u: gone

#### nounset
set -u
(echo "$1"); (echo "${u#x}"); (echo "${#u}"); (a=(); echo "${a[0]}"); (echo "$!"); (echo ${u:1})
echo "$@" "$*" "${u-}" "${a[@]}" "${u+x}" "${!u*}" ok
(echo "${#a[@]}"; echo same); (declare -a d; echo "${#d[@]}"); (echo "${u@Q}"); (r=u; echo "${!r}")
## status: 1
## stdout:
    ok
## stderr:
bash: line 2: $1: unbound variable
bash: line 2: u: unbound variable
bash: line 2: u: unbound variable
bash: line 2: a[0]: unbound variable
bash: line 2: $!: unbound variable
bash: line 2: u: unbound variable
bash: line 4: a: unbound variable
bash: line 4: d: unbound variable
bash: line 4: u: unbound variable
bash: line 4: !r: unbound variable

#### replacement
s=banana r='<&>' p='#b'
echo "${s/a/$r}" "${s//a/"$r"}" "${s//a/\&}" "${s/#/^}" "${s/%/$}" "${s//}" "${s/$p/B}" "${s//[an]}" "${s/*}"
shopt -s extglob; echo "${s//*(x)/-}" "${s//?(a)/-}"; e=; echo "[${e/*/x}] [${e//?/x}] [${e/#/x}] [${u/#/x}]"
shopt -u patsub_replacement; echo "${s/a/$r}"; shopt -s nocasematch; echo "${s//A/o}" "${s#B}"
## status: 0
## stdout-escaped:
b<a>nana b<&>n<&>n<&> b&n&n& ^banana banana$ banana Banana b \n
-b-a-n-a-n-a -b--n--n-\n
[x] [] [x] []\n
b<&>nana\n
bonono banana\n

#### characters and bytes
s='añb✓'; echo ${#s} "${s:1:1}" "${s: -1}" "${s^^}" "${s%?}" "${s~~}"
LC_ALL=C; echo ${#s}; unset LC_ALL; t=$'a\xffb'; echo ${#t}
## status: 0
## stdout:
4 ñ ✓ AÑB✓ añb AÑB✓
7
3

#### transformations
s=$'a\tb' q="it's"; declare -ir n=3; a=(1 'x y'); declare -A m=([k]='v w'); set -- 'a b' c
echo "${s@Q} ${q@Q} ${n@A} ${n@a} ${q@A} ${q@U} ${q@u} ${u@Q}|${u@A}|"
echo "${a[@]@A} | ${m[@]@A} | ${a[@]@K} | ${m[@]@K} | ${a@A} | ${a[@]@a} | ${@@A} | ${m@a} | ${m@A}"
printf '<%s>' "${a[@]@k}" "${a[@]@A}" "${q@K}"; e='\x41\n'; echo "${e@E}"
## status: 0
## stdout-escaped:
$'a\\tb' 'it'\\''s' declare -ir n='3' ir q='it'\\''s' IT'S It's ||\n
declare -a a=([0]="1" [1]="x y") | declare -A m=([k]="v w" ) | 0 "1" 1 "x y" | k "v w"  | declare -a a='1' | a a | set -- 'a b' 'c' | A | declare -A m\n
<0><1><1><x y><declare><-a><a=([0]="1" [1]="x y")><'it'\\''s'>A\n
\n

#### prompts
cd /tmp; x=5; p='\u@\h:\w \W \$ $x \101 \[x\] \\ \q \v \s'; echo "${p@P}"
mkdir -p ~/'$x'/b/c; cd ~/'$x'/b/c; p='\w'; echo "${p@P}"; PROMPT_DIRTRIM=1; echo "${p@P}"; cd; p='\W'; echo "${p@P}"
## status: 0
## stdout:
user@wentle:/tmp tmp $ 5 A x \ \q 5.2 bash
~/$x/b/c
~/.../c
~

#### names by prefix
zz1=1 zz2=(); declare zz3; IFS=,; printf '<%s>' "${!zz*}" "${!zz@}" ${!zz*}; IFS=; printf '<%s>' ${!zz*}; echo
## status: 0
## stdout:
<zz1,zz2><zz1><zz2><zz1><zz2><zz1zz2>

#### bad substitutions
echo ${a b}; echo same
echo ${1=x}
echo $?
## status: 0
## stdout:
1
## stderr:
bash: line 1: ${a b}: bad substitution
bash: line 2: $1: cannot assign in this way

#### tildes
HOME=/h; cd /tmp; cd /; x=~:~/a:b~ ; echo ~ ~/a "~" ~+ ~- ~0 ~nobody-here a=~ $x ${u:-~} "${u:-~}" ~user
HOME='a  *'; printf '<%s>' ~; echo
## status: 0
## stdout:
/h /h/a ~ / /tmp / ~nobody-here a=/h /h:/h/a:b~ /h ~ /home/user
<a  *>

#### BASH_ARGV in a sourced file
echo 'echo "[${BASH_ARGV[*]}] [${BASH_ARGC[*]}]"' >lib.sh
bash -c '. ./lib.sh; . ./lib.sh a b'
echo '. ./lib.sh' >top.sh; bash top.sh one two
bash -c 'shopt -s extdebug; f() { . ./lib.sh; . ./lib.sh a b; }; f p q'
## status: 0
## stdout:
[./lib.sh] [1 0]
[] [0]
[./lib.sh two one] [1 2]
[./lib.sh q p] [1 2 0]
[b a q p] [2 2 0]
