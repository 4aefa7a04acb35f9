#### reading and writing through a chain
x=1; declare -n a=x b=a; b=2; echo "$x ${!b} ${!a}"; declare -p a b
unset b; echo "[${x-unset}]"; unset -n b; declare -p b
## status: 1
## stdout:
2 x x
declare -n a="x"
declare -n b="a"
[unset]
## stderr:
bash: line 2: declare: b: not found

#### arrays by reference
fill() { local -n out=$1; out=(a b); out+=(c); out[5]=f; unset 'out[0]'; echo "${!out[@]} ${#out[@]}"; }
fill list; declare -p list
declare -A m; put() { local -n map=$1; map[k]=v; }; put m; declare -p m
## status: 0
## stdout:
1 2 5 3
declare -a list=([1]="b" [2]="c" [5]="f")
declare -A m=([k]="v" )

#### a reference to an element
a=(x y z); i=1; declare -n r='a[i]' all='a[@]'; echo "$r"; i=2; r=Z; printf '<%s>' "${all}" "${!r}"; echo
r[0]=no; echo same
## status: 1
## stdout:
y
<x y Z><a[i]>
## stderr:
bash: line 2: `a[i]': not a valid identifier

#### a reference without a target takes one
declare -n r; echo "[$r]"; r=x; r=5; echo "$x"
declare -n s; s='bad name'; echo same
declare -n t='bad name'; u=1; declare -n u; declare -n v=v; echo $?
## status: 0
## stdout:
[]
5
1
## stderr:
bash: line 2: `bad name': not a valid identifier
bash: line 3: declare: `bad name': invalid variable name for name reference
bash: line 3: declare: `1': invalid variable name for name reference
bash: line 3: declare: v: nameref variable self references not allowed

#### for points a reference at each name
a=1 b=2; declare -n r; for r in a b; do r=$((r * 10)); done; echo $a $b
## status: 0
## stdout:
10 20

#### loops of references
declare -n a=b b=a; echo "[$a]"
a=1; echo same
echo $?
## status: 0
## stdout:
[]
1
## stderr:
bash: line 1: warning: a: circular name reference
bash: line 2: warning: a: circular name reference

#### a local reference to its own name
f() { local -n x=$1; echo "$x"; x=new; }; x=old; f x; echo "$x"
## status: 0
## stdout:
old
new
## stderr:
environment: line 1: local: warning: x: circular name reference
environment: line 1: warning: x: circular name reference
environment: line 1: warning: x: circular name reference
environment: line 1: warning: x: circular name reference
## wentle-stderr: one warning fewer
environment: line 1: local: warning: x: circular name reference
environment: line 1: warning: x: circular name reference
environment: line 1: warning: x: circular name reference

#### attributes go to the target
declare -n r=x; declare -i r=1+1; export r; readonly r; declare -p x r; declare +n r; declare -p r
test -R r; echo $?
## status: 0
## stdout:
declare -irx x="2"
declare -n r="x"
declare -- r="x"
1

#### indirection
x=y y=value a=(p q) e='a[1]' all='a[@]' n=2; set -- one two
printf '<%s>' "${!x}" "${!e}" "${!all}" "${!n}" "${!#}" "${!x:1:2}" "${!x@Q}" "${!all#p}"; echo
echo "${!absent}"
x='a b'; echo "${!x}"
x=; echo "${!x-default}"
declare y2; echo "${!y2-default}" "${!9-default}" "${!a[7]-default}"
## status: 0
## stdout:
<value><q><p><q><two><two><al><'value'><><q>
default default default
## stderr:
bash: line 3: absent: invalid indirect expansion
bash: line 4: a b: invalid variable name
bash: line 5: : invalid variable name

#### local through a reference makes the target local
f() { local -n r=$1; local r=5; echo "$target"; }; f target; echo "[$target]"
## status: 0
## stdout:
5
[]

#### a reference to a whole array gives its elements
a=(x 'y z'); declare -n r='a[@]' s='a[*]'
show() { printf '<%s>' "$#" "$@"; echo; }
show "$r"; show "${r}"; show "$s"; show $r
IFS=:; v=$r w=$s; show "$s" "$v" "$w"
a=(); show "$r"
## status: 0
## stdout:
<2><x><y z>
<1><x y z>
<1><x y z>
<3><x><y><z>
<3><x:y z><x y z><x:y z>
<0>
