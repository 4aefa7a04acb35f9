#### line continuations split any token
ec\
ho a &\
& echo $\
(echo b) "c\
d" 'e\
f' # g \
echo h
## status: 0
## stdout:
a
b cd e\
f
h

#### reserved words only count in their places
for do in in do; do echo $do if }; done; case in in in) echo case;; esac; v=1 fi; echo $?; { { echo nested; } }; if (true) then echo then; fi
## status: 0
## stdout:
in if }
do if }
case
127
nested
then
## stderr:
bash: line 1: fi: command not found

#### two parentheses are arithmetic or subshells
((echo a; echo b) | tail -n 1); echo $((echo c) ) $(( (1) + (2) )) $((echo d); (echo e)); (( (v = 3) )); echo $v
## status: 0
## stdout:
b
c 3 d e
3

#### a substitution holds any syntax
echo $(case a in a) echo ')';; esac # )
cat <<E
$(echo here) )
E
) "$(echo "a $(echo "b  c")")" `echo \`echo d\``
## status: 0
## stdout:
) here ) a b  c d

#### here-documents follow their line in order
cat <<A; cat <<-'B' | tr a-z A-Z; cat <<""
$((1 + 1)) \$ \" a\
b
A
	$x \
	B
last

echo done
## status: 0
## stdout:
2 $ \" ab
$X \
last
done

#### the delimiter may share a line with the closing parenthesis
{ eval 'echo $(cat <<E
a
E)'; }
## status: 0
## stdout:
a
## stderr:
bash: line 5: warning: here-document at line 3 delimited by end-of-file (wanted `E')

#### a number is a descriptor only right before the operator
echo 1 2>f; echo 3 '2'>f; cat f; echo a2>f; cat f; echo {fd}>g; echo $fd
## status: 0
## stdout:
1
3 2
a2

10

#### array literals span lines
a=( 1 # one
  [3 + 1]='x y' $(echo p q)
); b=(1)x; declare -p a b; eval c=(1 "2"); echo ${c[1]}
## status: 0
## stdout:
declare -a a=([0]="1" [4]="x y" [5]="p" [6]="q")
declare -- b="(1)x"
2

#### quotes in operands
v='a}b'; echo ${u:-'}'} "${u:-'a'}" "${u:-"a  b"}" "${u:-\}}" "${v#'a'}" "${v/\}/'-'}" ${u:-{a}} "${u:-$'\x41'}"
## status: 0
## stdout:
} 'a' a  b } }b a-b {a} A

#### the hash sign in expansions
set -- a bc; echo ${#} ${##} ${#2} ${#@} ${#:-9} ${!#} ${##2}x
## status: 0
## stdout:
2 1 2 2 2 bc x

#### ANSI-C quotes
printf %s $'\x41\101\u00e9\cA\c?\e\'\"\?\z' $'a\0b' $"c" | od -An -tx1
## status: 0
## stdout:
 41 41 c3 a9 01 7f 1b 27 22 3f 5c 7a 61 63

#### brace expansion works on text
ab=1 ac=2; echo $a{b,c} {a,b{1..2},}x {1..10..4} {03..-2..2} {e..a..2} {a} {a,b "{a,b}" {a\,b,c} {{a,b}} {1..b} ${u:-{a,b}}
## status: 0
## stdout:
1 2 ax b1x b2x x 1 5 9 03 01 -1 e c a {a} {a,b {a,b} a,b c {a} {b} {1..b} {a,b}

#### braces, then tildes
HOME=/h; echo {~,a~}/x ~{,/y} v=~:~ --v=~ ~"/q" ~/"q"
## status: 0
## stdout:
/h/x a~/x /h /h/y v=/h:/h --v=~ ~/q /h/q

#### regex words
[[ 'a b|c' =~ ^(a b)\|(c|d)$ ]] && echo ${BASH_REMATCH[1]}; [[ '<x>' =~ (<.>) ]] && echo ${BASH_REMATCH[1]}; [[ ab == @(a|b)b && a<b ]] && echo yes
## status: 0
## stdout:
a b
<x>
yes

#### extglob applies from the next line
shopt -s extglob
case abab in +(ab|c d)) echo matched;; esac
## status: 0
## stdout:
matched

#### other forms of functions and loops
function f { echo f; }; function g() ( echo g ); function h (echo h); a-b.c() if :; then echo i; fi; f; g; h; a-b.c
for ((i = 0; i < 2; i++)) { echo $i; }; set -- p; for v do echo $v; done; ! ! true; echo $?
## status: 0
## stdout:
f
g
h
i
0
1
p
0

#### arithmetic takes effect up to its error
(( a = 1, b = 2 + )) 2>&1; (( 0 && (1 +) )) 2>&1; echo $a ${b-unset}
for e in '08 + 1' '1 2' '1.5' '1 ? 2' '3 = 4' '65#1' '(1' 'a[1'; do let "$e" 2>&1; done
## status: 1
## stdout:
bash: line 1: ((: a = 1, b = 2 + : syntax error: operand expected (error token is "+ ")
bash: line 1: ((: 0 && (1 +) : syntax error: operand expected (error token is ") ")
1 unset
bash: line 2: let: 08: value too great for base (error token is "08")
bash: line 2: let: 1 2: syntax error in expression (error token is "2")
bash: line 2: let: 1.5: syntax error: invalid arithmetic operator (error token is ".5")
bash: line 2: let: 1 ? 2: `:' expected for conditional expression (error token is "2")
bash: line 2: let: 3 = 4: attempted assignment to non-variable (error token is "= 4")
bash: line 2: let: 65#1: invalid arithmetic base (error token is "65#1")
bash: line 2: let: (1: missing `)' (error token is "1")
bash: line 2: let: a[1: bad array subscript (error token is "a[1")

#### functions print as bash prints them
f() { a=(1  2) b $'c\n' 2>&1 >x <<<y | d && ! e & if g; then h; elif i; then j; else k; fi
  for v in 1; do while l; do m; done; done; for ((;;)); do :; done; case $v in a|b) n;; c) ;& esac
  ( o; p ); { q; } 3<&-; [[ r && ! -f s || ( t == u ) ]]; ((1+ 2)); w() { echo $(x;y); }; cat <<E
text
E
}
declare -f f
## status: 0
## stdout-escaped:
f () \n
{ \n
    a=(1 2) b 'c\n
' 2>&1 > x <<< y | d && ! e & if g; then\n
        h;\n
    else\n
        if i; then\n
            j;\n
        else\n
            k;\n
        fi;\n
    fi;\n
    for v in 1;\n
    do\n
        while l; do\n
            m;\n
        done;\n
    done;\n
    for ((1; 1; 1))\n
    do\n
        :;\n
    done;\n
    case $v in \n
        a | b)\n
            n\n
        ;;\n
        c)\n
\n
        ;&\n
    esac;\n
    ( o;\n
    p );\n
    { \n
        q\n
    } 3>&-;\n
    [[ -n r && ! -f s || ( t == u ) ]];\n
    ((1+ 2));\n
    function w () \n
    { \n
        echo $(x; y)\n
    };\n
    cat <<E\n
text\n
E\n
\n
}\n

#### subscripts in arithmetic are expanded once, before any assignment
declare -A seen; key='a]$b'; (( seen[$key]++ )); declare -p seen
i=0 list=(5 6 7); (( i++, sum = list[$i] )); (( list[$i] = ++i )); echo $sum ${list[@]}
## status: 0
## stdout:
declare -A seen=(["a]\$b"]="1" )
5 5 2 7

#### a closing brace before the first comma is part of the first alternative
echo {a}b,c} {a}b,c {},a} x{},a} {a}{b,c} {a}{b,c},d} {{a},b} {a}} {a}b}c,d}e {1..2}b,c} {{a}b,c} {x{a,b}}y,z}
echo {a}..b} {a}b,c}{d}e,f} {a},{b} {a}{1..2} {}{a,b}
## status: 0
## stdout:
a}b c {a}b,c {},a} x} xa {a}b {a}c a}b a}c d {a} b {a}} a}b}ce de 1b,c} 2b,c} {a}b c xa}y xb}y z
{a}..b} a}bd}e a}bf cd}e cf {a},{b} {a}1 {a}2 {}a {}b
