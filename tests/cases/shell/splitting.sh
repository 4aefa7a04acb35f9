#### white space and other separators
show() { printf '<%s>' "$@"; echo " $#"; }
IFS=': '; for v in 'a:b' ' a : b ' ':a::b:' 'a: :b' ':' ' ' 'a :'; do show $v; show x${v}y; show ""$v""; done
## status: 0
## stdout:
<a><b> 2
<xa><by> 2
<a><b> 2
<a><b> 2
<x><a><b><y> 4
<><a><b><> 4
<><a><><b> 4
<x><a><><b><y> 5
<><a><><b><> 5
<a><><b> 3
<xa><><by> 3
<a><><b> 3
<> 1
<x><y> 2
<><> 2
<> 0
<x><y> 2
<><> 2
<a> 1
<xa><y> 2
<a><> 2

#### the arguments under each IFS
show() { printf '<%s>' "$@"; echo " $#"; }
set -- 'a b' '' 'c:d' ''
for IFS in ' ' : '' ': '; do show $@; show $*; show "$*"; show x$@y; v=$@ w=$*; show "$v" "$w"; show ${u-$*} ${u-"$@"}; done
unset IFS; show "$*" $*
## status: 0
## stdout:
<a><b><c:d> 3
<a><b><c:d> 3
<a b  c:d > 1
<xa><b><c:d><y> 4
<a b  c:d ><a b  c:d > 2
<a><b><c:d><a b><><c:d><> 7
<a b><><c><d> 4
<a b><><c><d> 4
<a b::c:d:> 1
<xa b><><c><d><y> 5
<a b  c:d ><a b::c:d:> 2
<a b><><c><d><a b><><c:d><> 8
<a b><c:d> 2
<a b><c:d> 2
<a bc:d> 1
<xa b><c:d><y> 3
<a b  c:d ><a bc:d> 2
<a b><c:d><a b><><c:d><> 6
<a><b><><c><d> 5
<a><b><><c><d> 5
<a b::c:d:> 1
<xa><b><><c><d><y> 6
<a b  c:d ><a b::c:d:> 2
<a><b><><c><d><a b><><c:d><> 9
<a b  c:d ><a><b><c:d> 4

#### lists in other places
set -- a b; IFS=:; a=(1 2)
cat <<<$@; cat <<<"$*"; cat <<E
$@ ${a[@]} ${a[*]}
E
[[ $@ == 'a b' ]]; echo $?; case $* in a:b) echo joined; esac; v=${a[@]} w=${a[*]} x=${a[@]/1/3} y=${a[@]:0}; echo "$v $w $x $y"
v=${!a[@]} w=${!a[*]}; echo "$v $w"; : ${z=$@}; echo "$z"
## status: 0
## stdout:
a b
a:b
a b 1 2 1:2
0
joined
1 2 1:2 3 2 1 2
0 1 0:1
a b

#### a multibyte separator
IFS=é; v=aébèc; printf '<%s>' $v; set -- 1 2; echo "$*"
## status: 0
## stdout:
<a><bèc>1é2

#### literal text is not split
IFS=o; printf '<%s>' foo $(echo foo) ${u-foo} $((100 + 1)); IFS=0; printf '<%s>' $((101)) "$((101))"; echo
## status: 0
## stdout:
<foo><f><><f><><101><1><1><101>
