#### shortest and longest ends
v=a.b.c.d; echo ${v#*.} ${v##*.} ${v%.*} ${v%%.*} ${v#*.*.} ${v%.?.*} ${v#x*} ${v##*} ${v#?}
## status: 0
## stdout:
b.c.d d a.b.c a c.d a.b a.b.c.d .b.c.d

#### search
v=abcabc; echo ${v/b*a/-} ${v//[ac]/-} ${v//?b/-} ${v/#*b/-} ${v/%b*/-} ${v//x*/-}
## status: 0
## stdout:
a-bc -b--b- -c-c -c a- abcabc

#### brackets
for p in '[]-]' '[!a-z]' '[[:punct:]]' '[a\]]' '[[=a=][.-.]]' '[' '[[:alpha:]'; do
  printf '%s:' "$p"; for c in a ] - [ é; do [[ $c == $p ]] && printf ' %s' "$c"; done; echo
done
## status: 0
## stdout:
[]-]: ] -
[!a-z]: ] - [ é
[[:punct:]]: ] - [
[a\]]: a ]
[[=a=][.-.]]: a -
[: [
[[:alpha:]:

#### groups
shopt -s extglob
v='  aab12  '; echo "[${v##+( )}][${v%%*( )}][${v//+([0-9])/N}][${v/@(a|aab)/-}]"
for p in '!(*.c)' '*.!(c)' '?(a)b.@(c|h)' '!(!(ab.c))' '*(a|b).?'; do
  printf '%s:' "$p"; for f in ab.c b.h a.c.h; do [[ $f == $p ]] && printf ' %s' $f; done; echo
done
## status: 0
## stdout:
[aab12  ][  aab12][  aabN  ][  -12  ]
!(*.c): b.h a.c.h
*.!(c): b.h a.c.h
?(a)b.@(c|h): ab.c b.h
!(!(ab.c)): ab.c
*(a|b).?: ab.c b.h

#### characters and case
v=éa; echo ${v#?}; (LC_ALL=C; echo ${v#??}); shopt -s nocasematch; [[ ÉA == $v ]] && [[ B == [a-c] ]] && echo ${v/A/b}
## status: 0
## stdout:
a
a
éb
