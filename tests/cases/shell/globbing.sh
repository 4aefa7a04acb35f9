#### options
touch a.c B.c .h.c; mkdir d
echo *.c; echo x*; echo .*; echo */
shopt -s dotglob; echo *; shopt -u dotglob; shopt -s nocaseglob; echo b*; shopt -s nullglob; echo x* end
shopt -u globskipdots; echo .*; set -f; echo *; set +f; shopt -s failglob; echo x*; echo same
echo $?
## status: 0
## stdout:
B.c a.c
x*
.h.c
d/
.h.c B.c a.c d
B.c
end
. .. .h.c
*
1
## stderr:
bash: line 4: no match: x*

#### globstar
mkdir -p a/b/c .hid; touch a/x a/b/y a/b/c/x x .hid/x; ln -s a link; shopt -s globstar
echo **; echo **/; echo **/x; echo a/**; echo a/**/; echo **/**/y; echo */**; echo a/**/x; echo **/b/**; echo ./**/x
## status: 0
## stdout:
a a/b a/b/c a/b/c/x a/b/y a/x link x
a/ a/b/ a/b/c/ link/
a/b/c/x a/x x
a/ a/b a/b/c a/b/c/x a/b/y a/x
a/ a/b/ a/b/c/
a/b/y
a a/b a/b/c a/b/c/x a/b/y a/x link link/b link/b/c link/b/c/x link/b/y link/x
a/b/c/x a/x
a/b a/b/c a/b/c/x a/b/y
./a/b/c/x ./a/x ./link/x ./x

#### GLOBIGNORE
touch a.o b.c .d; mkdir s; touch s/e.o
GLOBIGNORE='*.o:[[:upper:]]*'; echo * s/* .*; GLOBIGNORE='*'; echo *; unset GLOBIGNORE; echo *
## status: 0
## stdout:
.d b.c s s/e.o .d
*
a.o b.c s

#### patterns from variables
touch 'a*' ab 'a\b' '[x]' x
for v in 'a*' 'a\*' 'a\\*' '\a*' '[x]' '\[x]' 'a\b' '[' '*\'; do printf '<%s>' $v; echo; done; v='a*'; echo "$v" "a"* a"*" [x"]"
## status: 0
## stdout:
<a*><a\b><ab>
<a\*>
<a\b>
<a*><a\b><ab>
<x>
<\[x]>
<a\b>
<[>
<*\>
a* a* a\b ab a* [x]

#### slashes and dots
mkdir -p d/e; touch d/f; ln -s nowhere d/broken; echo d//* ./d/./* d/*/ */e/.. /tm[p] */broken */f/ *//e d/[e/]
## status: 0
## stdout:
d//broken d//e d//f ./d/./broken ./d/./e ./d/./f d/e/ d/e/.. /tmp d/broken */f/ d/e d/[e/]

#### extended patterns
shopt -s extglob
touch a.c b.h .e ab
echo !(*.c); echo @(a|b).?; echo +([ab]); echo @(.e); echo ?(.)e; v='@(ab|zz)'; echo $v "$v"; echo @(no|"a.c") @(no|'n o')
## status: 0
## stdout:
ab b.h
a.c b.h
ab
.e
.e
ab @(ab|zz)
a.c @(no|n o)
