#### regular expressions
[[ ab12 =~ ([a-z]+)(x)?([0-9]+) ]]; declare -p BASH_REMATCH; [[ a =~ b ]]; declare -p BASH_REMATCH
r='a.c'; for t in '$r' '"$r"' 'a\.c' "a'.'c" '["a"]bc' '[[:alpha:]"."]+' '"^"a' '(a| )' '\<abc' 'a{2' '*'; do eval "[[ abc =~ $t ]]"; echo -n $?; done; echo
r='('; [[ a =~ $r ]]; echo $?; shopt -s nocasematch; [[ A =~ a && A == a ]]; echo $?
## status: 0
## stdout:
declare -a BASH_REMATCH=([0]="ab12" [1]="ab" [2]="" [3]="12")
declare -a BASH_REMATCH=()
01110010122
2
0

#### operands are arithmetic and patterns
x=3 p='a*'; [[ x+1 -eq 4 && abc == $p && abc != "$p" && ab == @(ab|c) && ! '' && 2 < 10 ]]; echo $?; [[ '' -eq 0 ]]; echo $?
## status: 0
## stdout:
1
0

#### -v
a=([1]=x); declare -A m=([k]=v); set -- p; for t in a 'a[1]' 'a[@]' 'a[0+1]' 'a[-1]' 'm[k]' 'm[@]' m 1 2 ''; do [[ -v $t ]]; echo -n $?; done; echo
## status: 0
## stdout:
10000011011

#### a key is expanded once
declare -A m; for key in '$x' "a'b]"; do m[$key]=1; [[ -v m[$key] ]]; echo $?; unset m["$key"]; done; declare -p m
## status: 0
## stdout:
0
0
declare -A m=()
