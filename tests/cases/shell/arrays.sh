#### sparse arrays
a=([3]=c [10]=k z); a+=(y); unset 'a[10]'
echo "${!a[@]}" "${a[@]}" "${#a[@]}" "${a[-1]}" "${a[@]:4}" "${a[@]: -2:1}"
a[1000000000000]=far; echo "${!a[@]}"
## status: 0
## stdout:
3 11 12 c z y 3 y z y z
3 11 12 1000000000000

#### an array used as a queue
for ((i = 0; i < 500; i++)); do q+=("$i"); done
for ((i = 0; i < 497; i++)); do unset "q[$i]"; done
q+=(new); declare -p q
## status: 0
## stdout:
declare -a q=([497]="497" [498]="498" [499]="499" [500]="new")

#### bad subscripts
a=(1 2)
echo "[${a[-3]}]" $?
a[-3]=x; echo same
echo $?
unset 'a[-3]'; echo $?
a[@]=x
a[]=x
b=([-1]=x y); declare -p b
## status: 0
## stdout:
[] 0
1
1
declare -a b=([0]="y")
## stderr:
bash: line 2: a: bad array subscript
bash: line 3: a[-3]: bad array subscript
bash: line 5: unset: [-3]: bad array subscript
bash: line 6: a[@]: bad array subscript
bash: line 7: a[]: bad array subscript
bash: line 8: [-1]=x: bad array subscript

#### a scalar as an array
s=word
echo "${s[0]}|${s[1]}|${s[@]}|${#s[@]}|${!s[@]}|${s[@]:1}|${s[-1]}"
s[2]=two; declare -p s
t=x; t+=(y); declare -p t
u=x; unset 'u[0]'; declare -p u
v=x; unset 'v[1]'; echo $?
## status: 0
## stdout:
word||word|1|0|ord|
declare -a s=([0]="word" [2]="two")
declare -a t=([0]="x" [1]="y")
1
## stderr:
bash: line 2: s: bad array subscript
bash: line 5: declare: u: not found
bash: line 6: unset: v: not an array variable

#### associative arrays keep bash's order as they grow
declare -A a
for ((i = 0; i < 5000; i++)); do a[key$i]=$i; done
unset 'a[key7]'
echo "${!a[@]}" | cksum
## status: 0
## stdout:
4123741376 38885

#### associative literals
declare -A a=(k1 v1 k2) b=([x]=1 [y]=2) c=(['a b']=1 ['*']=2 [@]=3 ['~']=4 [$'\n']=5 ['é']=6)
declare -p a b c
a+=([k1]+=more); a=x; declare -p a
echo "${a[""]}"
## status: 0
## stdout-escaped:
declare -A a=([k1]="v1" [k2]="" )\n
declare -A b=([y]="2" [x]="1" )\n
declare -A c=([$'\\n']="5" ["*"]="2" ["@"]="3" ["~"]="4" ["a b"]="1" [é]="6" )\n
declare -A a=([0]="x" [k1]="v1more" [k2]="" )\n
\n
## stderr:
bash: line 4: a: bad array subscript

#### an array is expanded before it is replaced
a=(1 2); a=(0 "${a[@]}" 3); echo "${a[@]}"
f() { local a=("${a[@]}" 4); echo "${a[@]}"; }; f
declare -A m=([k]=v); m=([n]="${m[k]}"); declare -p m
## status: 0
## stdout:
0 1 2 3
0 1 2 3 4
declare -A m=([n]="v" )

#### declared but empty arrays
declare -a a; declare -A b; c=(); declare -a d[3]
declare -p a b c d
[[ -v a ]] || echo unset; a+=(); declare -p a
## status: 0
## stdout:
declare -a a
declare -A b
declare -a c=()
declare -a d
unset
declare -a a=()

#### quoted literals are parsed again only for arrays
declare -a 'a=(1 $HOME)'; declare 'b=(1 2)'; c=(); declare 'c=(3 4)'; export 'e=(1)'; readonly -a 'r=(5)'
declare -p a b c e r
## status: 0
## stdout:
declare -a a=([0]="1" [1]="/home/user")
declare -- b="(1 2)"
declare -a c=([0]="3" [1]="4")
declare -x e="(1)"
declare -ar r=([0]="5")

#### converting between kinds
a=(1); declare -A a; echo $?
declare -A b; declare -a b; echo $?
declare +a a; echo $?
s=x; declare -A s; declare -p s
declare -A a=([k]=v); echo same
echo $?
## status: 0
## stdout:
1
1
1
declare -A s=([0]="x" )
1
## stderr:
bash: line 1: declare: a: cannot convert indexed to associative array
bash: line 2: declare: b: cannot convert associative to indexed array
bash: line 3: declare: a: cannot destroy array variables in this way
bash: line 5: a: cannot convert indexed to associative array

#### operators apply to each element
a=(one two '' three)
printf '<%s>' "${a[@]#t}" "${a[@]/e/E}" "${a[@]^}" "${a[*]%e}" ${a[@]@Q} "x${a[@]:1:2}y"; echo
## status: 0
## stdout:
<one><wo><><hree><onE><two><><thrEe><One><Two><><Three><on two  thre><'one'><'two'><''><'three'><xtwo><y>

#### unset with @ and quoted keys
a=(1 2); unset 'a[@]'; declare -p a
declare -A m=([@]=1 ['a b']=2 ['$x']=3 [k]=4); unset 'm[@]' 'm[a b]'; key='$x'; unset 'm[$key]'; declare -p m
key="it's"; m[$key]=5; unset "m[$key]"; declare -p m
key='a]b'; m[$key]=6; unset m["$key"]; declare -p m
## status: 0
## stdout:
declare -a a=()
declare -A m=([k]="4" )
declare -A m=([k]="4" ["it's"]="5" )
declare -A m=([k]="4" ["it's"]="5" )

#### an array before a command is a string
a=(1 2) printenv a
a[0]=1 printenv a; echo $?
b=(x); export b; printenv b; echo $?
## status: 0
## stdout:
(1 2)
1
1
## stderr:
bash: line 2: `a[0]': not a valid identifier

#### attributes convert elements
declare -ai n=(1+1 [5]=2*3); n[5]+=1; n+=(4/2); declare -Au u=([k]=low); declare -p n u
## status: 0
## stdout:
declare -ai n=([0]="2" [5]="7" [6]="2")
declare -Au u=([k]="LOW" )

#### lists cannot be assigned to elements
a[0]=(1 2); echo same
echo $?
## status: 0
## stdout:
1
## stderr:
bash: line 1: a[0]: cannot assign list to array member

#### slices of the arguments
set -- a b c
printf '<%s>' "${@:0:2}" "${@: -1}" "${@:4}" "${*:2}" "${@: -4:1}" "${@: -5}" "${@:1:0}"; echo
echo "${@:1:-1}"
## status: 1
## stdout:
<bash><a><c><b c><bash>
## stderr:
bash: line 3: -1: substring expression < 0

#### element defaults
declare -A m; a=()
: "${m[k]:=v}" "${a[2]=w}"; declare -p m a
: "${e[@]:=x}"; echo same
echo $?
## status: 0
## stdout:
declare -A m=([k]="v" )
declare -a a=([2]="w")
1
## stderr:
bash: line 3: e[@]: bad array subscript

#### elements in declarations
i=1; declare a[i+1]=x "a[$i]=y" a[$i+2]+=z; declare -p a
declare -A m; k='a b'; declare m[$k]=1 m["x y"]=2; declare -p m
f() { local l[2]=q; declare -p l; }; f
export a[1]=b; readonly a[1]=c; echo $?
## status: 0
## stdout:
declare -a a=([1]="y" [2]="x" [3]="z")
declare -A m=(["x y"]="2" ["a b"]="1" )
declare -a l=([2]="q")
1
## stderr:
bash: line 4: export: `a[1]': not a valid identifier
bash: line 4: readonly: `a[1]': not a valid identifier

#### a tilde in a key is literal
declare -A m=([~]=1); m[~/a]=2; echo "${m['~']} ${m['~/a']} ${m[~]}"
## status: 0
## stdout:
1 2 1
