#### attributes
declare -i i=2+3; i+=4; declare -l l=ABC; declare -u u=abc; declare -c c='aB cD'; declare -rx r=1; declare -t t
declare -p i l u c r t
declare +i i; i+=1; declare -u l; l+=d; declare -p i l
declare -lu both=Ab; declare -p both
## status: 0
## stdout:
declare -i i="9"
declare -l l="abc"
declare -u u="ABC"
declare -c c="Ab cd"
declare -rx r="1"
declare -t t
declare -- i="91"
declare -u l="ABCD"
declare -- both="Ab"

#### readonly variables
readonly r=1
r=2; echo same
declare r=2; echo $?
export r=2; echo $?
unset r; echo $?
declare +r r; echo $?
f() { local r; echo $?; }; f
r=2 echo runs; for r in 1; do echo no; done; echo $?
read r <<<x; echo $?
## status: 0
## stdout:
1
1
1
1
1
runs
1
1
## stderr:
bash: line 2: r: readonly variable
bash: line 3: declare: r: readonly variable
bash: line 4: r: readonly variable
bash: line 5: unset: r: cannot unset: readonly variable
bash: line 6: declare: r: readonly variable
environment: line 7: local: r: readonly variable
bash: line 8: r: readonly variable
bash: line 8: r: readonly variable
bash: line 9: r: readonly variable

#### locals are dynamic
x=global
inner() { echo "$x"; x=changed; }
outer() { local x; echo "[${x-unset}]"; x=local; inner; echo "$x"; unset x; echo "[${x-unset}]"; }
outer; echo "$x"
## status: 0
## stdout:
[unset]
local
changed
[unset]
global

#### unsetting a caller's local uncovers the next
x=global
drop() { unset x; }
f() { local x=local; drop; echo "$x"; }; f
shopt -s localvar_unset; f
## status: 0
## stdout-escaped:
global\n
\n

#### declare -g reaches past locals
f() { local x=local; declare -g x=global; declare -ga list=(1); echo "$x"; }
f; declare -p x list
## status: 0
## stdout:
local
declare -- x="global"
declare -a list=([0]="1")

#### locals inherit export, and values on request
export e=outer; declare -i n=5
f() { local e; printenv e; e=inner; printenv e; local -I n; declare -p n; }; f
## status: 0
## stdout:
outer
inner
declare -i n="5"

#### listing locals
f() { local b=1 a; local -a c=(1); local; local -p a; local -p HOME; }; f
local x; echo $?
## status: 0
## stdout:
declare -- a
declare -- b="1"
declare -a c=([0]="1")
declare -- a
1
## stderr:
environment: line 1: local: HOME: not found
bash: line 2: local: can only be used in a function

#### local - restores options
f() { local -; set -fu; echo $-; }; f; echo $-
## status: 0
## stdout:
fhuBc
hBc

#### temporary bindings
x=0
f() { echo "$x"; x=2; printenv x; }
x=1 f; echo "$x"
x=1 eval 'x=3'; echo "$x"
x=1 y=$x printenv y
x+=5 printenv x
x=4 export x; echo "$x"
x=6 readonly x; declare -p x
z=1 declare z; echo "[$z]"
z=1 declare z=2; echo "[$z]"
## status: 0
## stdout:
1
2
0
0
1
05
4
declare -rx x="6"
[]
[]

#### a temporary binding and a local
f() { local x; echo "[$x]"; unset x; echo "[$x]"; }
x=global; x=temp f
g() { unset x; echo "[$x]"; }; x=temp g
h() { x=temp local x; echo "[$x]"; }; h
## status: 0
## stdout:
[temp]
[]
[global]
[temp]

#### POSIX mode keeps bindings before special builtins
set -o posix
x=1 :; y=2 true; f() { :; }; z=3 f; echo "$x,$y,$z"
readonly r=1; export e=2; readonly -p | grep ' r='; export -p | grep ' e='
## status: 0
## stdout:
1,,
readonly r="1"
export e="2"

#### bad names
declare 1x=2 ok=1 'a b'; echo $? $ok
export a-b=1; readonly ''; unset -v 1x; unset 1x; echo $?
## status: 0
## stdout:
1 1
0
## stderr:
bash: line 1: declare: `1x=2': not a valid identifier
bash: line 1: declare: `a b': not a valid identifier
bash: line 2: export: `a-b=1': not a valid identifier
bash: line 2: readonly: `': not a valid identifier
bash: line 2: unset: `1x': not a valid identifier

#### function attributes
f() { echo one; }; g() { :; }
export -f f; readonly -f g; declare -F; declare -fx; bash -c f
g() { echo no; }; unset -f g; declare -F f nope; echo $?
export -f nope; declare -fp nope; declare -pf g
## status: 0
## stdout-escaped:
declare -fx f\n
declare -fr g\n
f () \n
{ \n
    echo one\n
}\n
declare -fx f\n
one\n
f\n
1\n
g () \n
{ \n
    :\n
}\n
declare -fr g\n
## stderr:
bash: line 3: g: readonly function
bash: line 3: unset: g: cannot unset: readonly function
bash: line 4: export: nope: not a function
bash: line 4: declare: nope: not found

#### allexport and export -n
set -a; a=1; declare b=2; c=(3); for d in 4; do :; done; ((e = 5)); read f <<<6; set +a
export -n a; export -n absent; declare -p a b c d e f absent
## status: 1
## stdout:
declare -- a="1"
declare -x b="2"
declare -a c=([0]="3")
declare -x d="4"
declare -x e="5"
declare -x f="6"
## stderr:
bash: line 2: declare: absent: not found

#### set lists values as input
a='x y' b= c=$'\n' d=(1 '2 3') e="it's"; set | grep '^[a-e]='
## status: 0
## stdout:
a='x y'
b=
c=$'\n'
d=([0]="1" [1]="2 3")
e='it'\''s'

#### a binding before eval becomes the local
f() { v=temp eval 'local v=local; echo $v; unset v; echo ${v-unset}'; echo "$v"; }; v=global; f
## status: 0
## stdout:
local
unset
global

#### a function that exports its temporary binding keeps it
f() { export x; }; x=1 f; g() { local -x y; }; y=2 g; echo "$x [$y]"
## status: 0
## stdout:
1 [2]
