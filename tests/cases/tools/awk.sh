# awk, with gawk as the reference.

#### patterns, ranges and default actions
seq 9 | awk 'NR == 1; /3/,/5/ { print "r" $0 } $1 > 7 && !/9/ { print "big", $0 } NR == 6, NR == 6'
## status: 0
## stdout:
1
r3
r4
r5
6
big 8

#### operator precedence
awk 'BEGIN { print 1 " " -1, -2^2, 2^3^2, !0 + 1, 2^-1, 7 % -3, -7 % 3, 1 - 1 - 1, 2 ** 3 * 2, 1 2 * 3
  x = y = 3; x += y *= 2; print x, y, x++ + ++x, x--, (x < y ? "a" : x == y ? "b" : "c"); 1 && z = 4; print z; z ^= 2; z %= 5; print z }'
## status: 0
## stdout:
1-1 -4 512 2 0.5 1 -1 -1 16 16
9 6 20 11 c
4
1

#### the dollar sign binds tightly
echo 3 5 7 | awk '{ i = 1; print $i++, i, $++i, $NF-1, $(NF-1), -$1, $1^2, $1 $2; print $0; $NF /= 2; print }'
## status: 0
## stdout:
3 1 5 6 5 -4 16 45
4 5 7
4 5 3.5

#### input looks like a number, constants do not
echo '10 9 1e1 +10 0x1A 10x .5' | awk '{ print ($1 > $2), ("10" > "9"), ($1 == $3), ($1 == $4), $5 + 0, ($6 == 10), $6 + 0, ($7 == 0.5), ($9 == 0), (u == 0), (u == "") }'
printf '0\n 0.0 \n\nx\n' | awk '$0 { print "true:", $0 }'
## status: 0
## stdout:
1 0 1 1 0 0 10 1 0 1 1
true: x

#### numbers become text
awk 'BEGIN { print 1e6, 1e16, 1e30, 0.1 + 0.2, 1 / 3, 100000000 * 1.5, 1234567.8, 1e-5, 011, 0x1f, 2^1024, -2^1024
  CONVFMT = "%.2f"; OFMT = "%.1f"; x = 3.14159; print x, x "", 17 ""; a[x]; for (k in a) print k }'
## status: 0
## stdout:
1000000 10000000000000000 1000000000000000019884624838656 0.3 0.333333 150000000 1.23457e+06 1e-05 9 31 +inf -inf
3.1 3.14 17
3.14

#### printf conversions
awk 'BEGIN { printf "%5d|%-5d|%05d|%+d|% d|%.3d|%i|%d\n", 42, 42, -42, 42, 42, 7, "12abc", 2^62
  printf "%x|%#X|%o|%#o|%u|%c|%c|%3c|%%|%5s|%-5s|%.2s|%*d|%-*d|%.*f\n", 255, 255, 8, 8, -1, 65, "xyz", 66, "é", "ab", "éàü", 4, 1, 3, 2, 1, 2.25
  printf "%e|%.0e|%G|%g|%g|%#g|%10.3f|%-8.1f|%08.2f|%.0f|%.0f|%#.0f|%a|%g\n", 1234.5, 15, 1e-10, 100000, 1000000, 1.5, 3.14159, 2, -1.5, 0.5, 1.5, 3, 1.5, 0
  printf "%2$s %1$s\n", "a", "b"; printf("%s-%s\n", 1, 2); print("a")("b"); print (1, 2) }'
## status: 0
## stdout:
   42|42   |-0042|+42| 42|007|12|4611686018427387904
ff|0XFF|10|010|18446744073709551615|A|x|  B|%|    é|ab   |éà|   1|2  |2.2
1.234500e+03|2e+01|1E-10|100000|1e+06|1.50000|     3.142|2.0     |-0001.50|0|2|3.|0x1.8p+0|0
b a
1-2
ab
1 2

#### too few arguments for printf
awk 'BEGIN { printf "%s %s\n", "a" }'
## status: 2
## stdout:
## stderr:
awk: cmd. line:1: fatal: not enough arguments to satisfy format string
	`%s %s
'
	    ^ ran out for this one

#### field separators
echo ' a  b	c ' | awk '{ print NF, $1 }'
echo 'a::b:' | awk -F: '{ print NF, $3 }'
echo 'a|b.c' | awk -F'|' '{ print $2 }'
echo 'a1b22c' | awk -F'[0-9]+' '{ print $3 }'
printf 'a b\tc\n' | awk -F'\t' '{ print $2 }'
echo ' a b' | awk -F'[ ]' '{ print NF }'
echo 'héj' | awk -v FS= '{ print NF, $2 }'
## status: 0
## stdout:
3 a
4 b
b.c
c
c
3
3 é

#### a new FS applies from the next record
printf 'a:b c\nd:e f\n' | awk '{ FS = ":"; print $1 }'
## status: 0
## stdout:
a:b
d

#### assigning fields rebuilds the record
echo 'a  b c' | awk '{ $2 = "X"; print; OFS = "-"; print; $6 = 1.5; print; print NF; NF = 2; print; $0 = "p q"; print $2; NF++; print; $1 = $1; NF--; print }'
## status: 0
## stdout:
a X c
a X c
a-X-c---1.5
6
a-X
q
p-q-
p-q

#### FIELDWIDTHS and FPAT
echo 'aabbbcdd' | awk -v FIELDWIDTHS='2 3 1:*' '{ print NF, $1, $2, $3, PROCINFO["FS"] }'
echo 'a,"b,c",,d' | awk -v FPAT='([^,]*)|("[^"]+")' '{ print NF; for (i = 1; i <= NF; i++) print i, "<" $i ">" }'
## status: 0
## stdout:
3 aa bbb dd FIELDWIDTHS
4
1 <a>
2 <"b,c">
3 <>
4 <d>

#### record separators and RT
printf '\n\na b\nc\n\n\nd:e\nf\n' | awk -v RS= -F: '{ print NR, NF, length(RT) }'
printf 'a12b3c' | awk -v RS='[0-9]+' '{ print $0 "<" RT ">" }'
printf 'a\0b\0' | awk -v RS='\0' -v ORS=';' 1
printf 'x\ny\n' | awk -v RS='^$' '{ print length() }'
## status: 0
## stdout:
1 2 3
2 3 1
a<12>
b<3>
c<>
a;b;4

#### a terminator may straddle two reads
seq 50000 | awk -v RS='0\n+' 'END { print NR }'
## status: 0
## stdout:
5000

#### bytes pass through unchanged
printf 'a\377\0b c\r\n' | awk '{ print $2, $1, length($1) }'
## status: 0
## stdout-escaped:
c\r a\xff\x00b 4\n
## stderr:
awk: cmd. line:1: (FILENAME=- FNR=1) warning: Invalid multibyte data detected. There may be a mismatch between your data and your locale

#### string functions
awk 'BEGIN { s = "héllo wörld"; print length(s), substr(s, 2, 3), substr(s, 8), substr(s, 0, 2), substr(s, 2.7, 1.9), "<" substr(s, 20) ">"
  print index(s, "wö"), index(s, "z"), toupper(s), tolower("ÀB"), length(12.50), match(s, /l+/), RSTART, RLENGTH, match(s, "q"), RLENGTH }'
LC_ALL=C awk 'BEGIN { print length("é") }'
## status: 0
## stdout:
11 éll örld hé é <>
7 0 HÉLLO WÖRLD àb 4 3 3 2 0 -1
2

#### sub and gsub
awk 'BEGIN { s = "banana"; print gsub(/an/, "[&]", s), s; print sub("a", "\\&", s), s; t = "abc"; gsub(/b*/, "-", t); print t
  t = "abc"; gsub(/b/, "\\\\&", t); print t; t = "aaa"; gsub(/^a/, "x", t); print t; t = "a.b"; gsub(//, "|", t); print t; gsub(/\./, "", t); print t }'
echo 'a b c' | awk '{ sub(/b/, "x y"); print NF; gsub(/a/, "", $1); print; print gsub(/z/, "", $2), NF }'
## status: 0
## stdout:
2 b[an][an]a
1 b[&n][an]a
-a-c-
a\bc
xaa
|a|.|b|
|a||b|
4
 x y c
0 4

#### gensub and match with groups
awk 'BEGIN { print gensub(/(a+)(b)/, "<\\2\\1&>", "g", "aab ab"), gensub(/o/, "0", 2, "foo boo"); $0 = "zz"; print gensub(/z/, "y", 1)
  if (match("key=välue", /(\w+)=(x)?(.*)/, m)) print m[0], m[1], (2 in m), m[3], m[3, "start"], m[3, "length"] }'
## status: 0
## stdout:
<baaaab> <baab> fo0 boo
yz
key=välue key 0 välue 5 5

#### split and patsplit
awk 'BEGIN { print split(" a b ", p), p[2]; print split("a.b", p, "."), split("a1b22c", p, /[0-9]+/, s), s[2]; print split("", p), length(p)
  split("10 9", p); print (p[1] > p[2]); print patsplit("x12y345", p, /[0-9]+/, s), p[2], s[0], s[1] }'
## status: 0
## stdout:
2 b
2 3 22
0 0
1
2 345 x y

#### regular expression syntax
printf '%s\n' 'a/b' 'a.c' 'aaa' 'x]y' 'one two' 'a=b' | awk '/a\/b/ || /[/]/ { print 1 } $0 ~ "a\\.c" { print 2 } /^a{3}$/ { print 3 } /[]]/ { print 4 } /\ytwo\>/ { print 5 } /=/ { print 6 } /[[:space:]]/ { print 7 }'
## status: 0
## stdout:
1
2
3
4
5
7
6

#### IGNORECASE
echo 'Hello World' | awk '{ print /hello/; IGNORECASE = 1; print /hello/, ($1 == "HELLO"), index($0, "WORLD"), gsub("O", "0") }'
## status: 0
## stdout:
0
1 1 7 2

#### arrays
awk 'BEGIN { a[1] = 1; a["1"]++; a[01]++; a["01"]; a[1, "x"] = 5; print a[1], length(a), ((1, "x") in a), (2 in a), !(2 in a); delete a[1]; print length(a)
  delete a; print length(a); b[30]; b[4]; b[100]; b[0]; for (k in b) printf "%s ", k; print "" }'
## status: 0
## stdout-escaped:
3 3 1 0 1\n
2\n
0\n
0 4 30 100 \n

#### arrays of arrays
awk 'function fill(t) { t["k"] = 1 } BEGIN { a[1][2] = 3; a[1][3]++; fill(a[2]); split("x y", a[3]); delete a[1][3]
  for (i in a) for (j in a[i]) print i, j, a[i][j]; print isarray(a[1]), isarray(a[1][2]), length(a[3]), (2 in a[1]) }'
## status: 0
## stdout:
1 2 3
2 k 1
3 1 x
3 2 y
1 0 2 1

#### sorting
awk 'function longer(i, v, j, w) { return length(w) - length(v) } BEGIN { a["x"] = 10; a["y"] = 9; a["z"] = "abc"; a[10] = -100; a[9] = "b0000"
  n = asort(a, b); for (i = 1; i <= n; i++) printf "%s ", b[i]; print ""; asorti(a, b); print b[1], b[5]
  n = split("@ind_str_asc @ind_num_desc @val_num_asc @val_str_desc @val_type_asc longer", orders)
  for (i = 1; i <= n; i++) { PROCINFO["sorted_in"] = orders[i]; for (k in a) printf "%s ", k; print "" } }'
## status: 0
## stdout-escaped:
-100 9 10 abc b0000 \n
10 z\n
10 9 x y z \n
10 9 z y x \n
10 z 9 y x \n
9 z y x 10 \n
10 y x z 9 \n
9 10 z x y \n

#### functions
awk 'function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) } function inner(t) { t[1] = "set"; print length(g) } function outer(t, local) { inner(t); local[1]; }
  func none(x) { x = 5 } BEGIN { print fib(15); outer(g); print g[1]; none(v); print "<" none() v ">"; f = "fib"; print @f(10); f = "toupper"; print @f("a") }'
## status: 0
## stdout:
610
1
set
<>
55
A

#### deep recursion
awk 'function depth(n) { if (n == 0) return 0; else return 1 + depth(n - 1) } BEGIN { print depth(1900) }'
## status: 0
## stdout:
1900

#### runaway recursion ends with a message
awk 'function f(n) { return f(n + 1) } BEGIN { f(0) }'
## differs: gawk recurses until memory runs out
## status: 2
## stdout:
## stderr:
awk: cmd. line:1: fatal: function calls are nested more than 2000 deep

#### loops and switch
awk 'BEGIN { for (;;) if (++i > 2) break; do i--; while (i > 5); while (i < 6) { if (++i == 4) continue; printf "%d", i }; print ""
  for (i = 1; i <= 4; i++) switch (i) { case 1: print "one"; case "2": print "two"; break; case /3/: continue; default: print "other" }
  if (0) print "a"; else if (0) print "b"
  else
    print "c" }'
## status: 0
## stdout:
356
one
two
two
other
c

#### next, nextfile and exit
seq 3 > a; seq 4 6 > b
awk 'function skip() { next } FNR == 1 { skip() } { print FILENAME, NR, FNR; nextfile }' a b
awk '{ exit 3 } END { print "end", $0 }' a; echo $?
awk 'BEGIN { exit } END { print NR; exit 4; print "no" }' a
## status: 4
## stdout:
a 2 2
b 4 2
end 1
3
0

#### BEGINFILE and ENDFILE
seq 2 > a; : > b
awk 'BEGINFILE { if (ERRNO) { print FILENAME ":", ERRNO; nextfile } } ENDFILE { print FILENAME, FNR, ARGIND }' a absent b
## status: 0
## stdout:
a 2 1
absent: No such file or directory
b 0 3

#### operands, ARGV and ENVIRON
echo x > a
echo y | awk -v 'p=1\t2' '{ print p, q, $0 }' q=1 a q=2 -
awk 'BEGIN { print ARGC, ARGV[1]; ARGV[1] = ""; ARGV[ARGC++] = "a" } 1' absent
V=7 awk 'BEGIN { print ENVIRON["V"] + 1; ENVIRON["W"] = "new"; system("echo $W") }'
## status: 0
## stdout:
1	2 1 x
1	2 2 y
2 absent
x
8
new

#### program files and includes
echo 'function twice(x) { return 2 * x }' > lib.awk; printf '@include "lib"\n# note\nBEGIN { print \\\n twice(2) }\n' > main.awk
awk -f main.awk; awk -f lib.awk -e 'BEGIN { print twice(3) }'; gawk -i lib -- 'BEGIN { print twice(4) }'
## status: 0
## stdout:
4
6
8

#### editing in place
seq 2 > a; chmod 640 a
gawk -i inplace -v inplace::suffix=.bak '{ print $1 * 2 } END { print "done" }' a; cat a a.bak; stat -c %a a; ls
## status: 0
## stdout:
done
2
4
1
2
640
a
a.bak

#### getline in all its forms
seq 3 > f
seq 11 14 | awk 'NR == 1 { getline; print $0, NR; getline v; print v, $0, NR; while ((getline line < "f") > 0) n++; print n, NR; close("f")
  getline < "f"; print; "echo a b" | getline; print $2, NF; while ("seq 2" | getline w > 0) print w; print (getline x < "absent"), ERRNO }'
## status: 0
## stdout:
12 2
13 12 3
3 3
1
b 2
1
2
-1 No such file or directory

#### output to files and commands
awk 'BEGIN { print "a" > "o"; print "b" > "o"; close("o"); printf "c\n" >> "o"; print "head"; print 2 | "sort"; print 1 | "sort"; print close("sort"), close("sort")
  system("cat o"); print system("exit 3"); "exit 5" | getline; print close("exit 5"); print "e" > "/dev/stderr"; print "s" > "/dev/stdout"; print "late" | "cat"; print "last" }'
## status: 0
## stdout:
head
1
2
0 -1
a
b
c
3
5
s
late
last
## stderr:
e

#### a coprocess
awk 'BEGIN { c = "sort"; print "b" |& c; print "a" |& c; close(c, "to"); while ((c |& getline line) > 0) print "got", line; print close(c) }'
## status: 0
## stdout:
got a
got b
0

#### arithmetic, bit and type functions
awk 'BEGIN { print int(-3.7), sqrt(16), exp(1), log(10), sin(1), cos(1), atan2(0, -1); print and(12, 10), or(1, 2, 4), xor(5, 1), lshift(1, 33), rshift(256, 4), compl(0), compl(5)
  print strtonum("0x1f"), strtonum("017"), strtonum("1.5"); $0 = "1 a"; r = @/a+/; print typeof(1), typeof("1"), typeof($1), typeof($2), typeof(u), typeof(r), ("caat" ~ r)
  srand(7); a = rand(); print srand(7), (a == rand()), (a >= 0 && a < 1) }'
## status: 0
## stdout:
-3 4 2.71828 2.30259 0.841471 0.540302 3.14159
8 7 4 8589934592 16 9007199254740991 18014398509481978
31 15 1.5
number string strnum string untyped regexp 1
7 1 1

#### time functions
awk 'BEGIN { t = mktime("2020 14 1 0 0 90"); print t, strftime("%F %T %j %a %b %Z", t), mktime("junk"), (systime() > t); print strftime("%c", 0) }'
TZ=EST5EDT,M3.2.0,M11.1.0 awk 'BEGIN { print strftime("%H %Z", 1600000000), strftime("%H", 1600000000, 1), mktime("2020 1 1 0 0 0") }'
## status: 0
## stdout:
1612137690 2021-02-01 00:01:30 032 Mon Feb UTC -1 1
Thu Jan  1 00:00:00 1970
08 EDT 12 1577854800

#### a growing string takes linear time
awk 'BEGIN { for (i = 0; i < 300000; i++) s = s "ab"; for (i = 1; i <= length(s); i++) n += substr(s, i, 1) == "b"; print n }'
## status: 0
## stdout:
300000

#### syntax errors point at the place
gawk 'BEGIN { print 1 +* 2 }'
## status: 1
## stdout:
## stderr:
gawk: cmd. line:1: BEGIN { print 1 +* 2 }
gawk: cmd. line:1:                  ^ syntax error

#### errors at run time name the place
echo 0 | gawk '{ print "before"; print 1 / $1 }'; echo $?
gawk 'BEGIN { a[1]; print a }'; gawk 'BEGIN { a = 1; a[1] = 2 }'; gawk 'BEGIN { f() }'; gawk 'BEGIN { print $(-1) }'; gawk 1 absent
## status: 2
## stdout:
before
2
## stderr:
gawk: cmd. line:1: (FILENAME=- FNR=1) fatal: division by zero attempted
gawk: cmd. line:1: fatal: attempt to use array `a' in a scalar context
gawk: cmd. line:1: fatal: attempt to use scalar `a' as an array
gawk: cmd. line:1: fatal: function `f' not defined
gawk: cmd. line:1: fatal: attempt to access field -1
gawk: fatal: cannot open file `absent' for reading: No such file or directory

#### bad programs and options fail
for program in '{' '/(/' 'BEGIN { "a }' 'BEGIN { break }' 'BEGIN { next }' 'BEGIN { substr(1) }' 'function f(a, a) {}' 'BEGIN'; do
  awk "$program"; printf '%s ' $?
done; awk -Z 1 2>err; echo $?; head -n 1 err >&2
## status: 0
## stdout:
1 1 1 1 1 1 1 1 1
## stderr:
awk: cmd. line:1: {
awk: cmd. line:1:  ^ unexpected newline or end of string
awk: cmd. line:1: error: Unmatched ( or \(: /(/
awk: cmd. line:1: BEGIN { "a }
awk: cmd. line:1:         ^ unterminated string
awk: cmd. line:1: error: `break' is not allowed outside a loop or switch
awk: cmd. line:1: error: `break' is not allowed outside a loop or switch
awk: cmd. line:1: error: `next' used in BEGIN action
awk: cmd. line:1: BEGIN { substr(1) }
awk: cmd. line:1:                 ^ 1 is invalid as number of arguments for substr
awk: cmd. line:1: error: function `f': parameter #2, `a', duplicates parameter #1
awk: cmd. line:1: BEGIN blocks must have an action part
Usage: awk [POSIX or GNU style options] -f progfile [--] file ...
## wentle-stderr: errors point into the program, and a bad option is named
awk: cmd. line:1: {
awk: cmd. line:1:  ^ unexpected newline or end of string
awk: cmd. line:1: error: Unmatched ( or \(: /(/
awk: cmd. line:1: BEGIN { "a }
awk: cmd. line:1:         ^ unterminated string
awk: cmd. line:1: BEGIN { break }
awk: cmd. line:1:         ^ `break' is not allowed outside a loop
awk: cmd. line:1: BEGIN { next }
awk: cmd. line:1:         ^ `next' used in BEGIN action
awk: cmd. line:1: BEGIN { substr(1) }
awk: cmd. line:1:                   ^ 1 is invalid as number of arguments for substr
awk: cmd. line:1: error: function `f': parameter #2, `a', duplicates parameter #1
awk: cmd. line:1: BEGIN
awk: cmd. line:1:      ^ BEGIN blocks must have an action part
awk: invalid option -- 'Z'

#### getline evaluates its subscript at the end of the input too
seq 3 > f
awk 'BEGIN { while ((getline row[++n] < "f") > 0); for (k = 1; k < n; k++) print row[k]; print "n", n }'
awk 'BEGIN { while (("seq 2" | getline row[n++]) > 0); print "n", n }'
## status: 0
## stdout:
1
2
3
n 4
n 3

#### ^ in RS matches only at the start of each input
printf '#a\n#b\n#c\n' > f; awk -v RS='^#.\n' '{ printf "[%s]", $0 } END { print NR }' f f
printf 'xx;;x;' | awk -v RS='^x|;' '{ printf "[%s]", $0 } END { print NR }'
awk 'BEGIN { RS = "^#"; while ((getline line < "f") > 0) n++; print n }'
## status: 0
## stdout:
[][#b
#c
][][#b
#c
]4
[][x][][x]4
2

#### a record that the program made is a string
echo 10 | awk '{ print ($0 < 9); $0 = "10"; print ($0 < 9), ($1 < 9); $0 = 10; print ($0 < 9); $0 = "0"; print ($0 ? "true" : "false") }'
echo x10 10 | awk '{ $0 = $2; print ($0 < 9); $1 = $1; print ($0 < 9) }'; echo x10 | awk '{ sub(/x/, ""); print ($0 < 9) }'
## status: 0
## stdout:
0
1 0
0
true
0
1
1

#### a string may be continued before CRLF
printf 'BEGIN { print "ab\\\r\ncd" }\r\n' > p.awk; awk -f p.awk
## status: 0
## stdout:
abcd

#### getline from a command may be concatenated
awk 'BEGIN { r = ("echo hi" | getline v "!" 1); print r, v }'
## status: 0
## stdout:
1!1 hi

#### a name is an array or a scalar
awk 'function f(v) { v[1] = 1; v = 2 } BEGIN { f(z); print "ran" }' 2>&1 | grep -c 'scalar context'
awk 'function f(v) { v[1] = 1; v++ } BEGIN { f(z); print "ran" }' 2>&1 | grep -c 'scalar context'
awk 'BEGIN { sub(/a/, "", z); print (z == 0), (z == ""); z[1]; print "ran" }' 2>&1 | grep -o '^1 1\|as an array'
## status: 0
## stdout:
1
1
1 1
as an array

#### namespaces keep names apart
awk '@namespace "lib"; function twice(x) { return 2 * x } BEGIN { n = 3; awk::n = 4 } @namespace "awk"; BEGIN { print lib::twice(lib::n), n }'
## status: 0
## stdout:
6 4

#### SYMTAB reads and sets variables by name
awk 'function f() {} BEGIN { a = 1; SYMTAB["a"] += 4; print a, ("a" in SYMTAB), ("zz" in SYMTAB), FUNCTAB["f"] }'
## status: 0
## stdout:
5 1 0 f

#### -n reads octal and hexadecimal input
echo 0x10 010 9 | awk -n '{ print $1 + 0, $2 + 0, $3 + 0 }'
## status: 0
## stdout:
16 8 9

#### NONFATAL turns a failed redirection into ERRNO
awk 'BEGIN { PROCINFO["NONFATAL"] = 1; print "x" > "/no/such/file"; print ERRNO }'
## status: 0
## stdout:
No such file or directory

#### typeof tells fields that were never given a value
echo a | awk 'BEGIN { print typeof($0) } { $3 = "c"; print typeof($1), typeof($2), typeof($3), typeof($4) }'
## status: 0
## stdout:
unassigned
string unassigned string unassigned

#### --traditional and --posix free the names of extensions
awk --traditional 'BEGIN { gensub = 1; switch = 2; print gensub + switch, 011 }'
echo aB | awk --traditional 'BEGIN { IGNORECASE = 1; FIELDWIDTHS = "1 1" } { print /b/, NF }'
awk --posix 'BEGIN { print "0x11" + 0 }'
## status: 0
## stdout:
3 11
0 1
17
## stderr:
awk: cmd. line:1: warning: `IGNORECASE' is a gawk extension

#### more files are written than can be open at once
ulimit -n 20; awk 'BEGIN { for (r = 0; r < 2; r++) for (i = 0; i < 40; i++) print r > ("f" i) }'; cat f0 f39
## status: 0
## stdout:
0
1
0
1

#### PROCINFO names the identifiers, and mkbool makes a truth value
awk 'function f() {} BEGIN { x = mkbool("a"); print x + 1, x "", typeof(x), PREC, ROUNDMODE
  for (i = split("f x NR ARGV sin", names); i; i--) print names[i], PROCINFO["identifiers"][names[i]] }'
## status: 0
## stdout:
2 1 number|bool 53 N
sin builtin
ARGV array
NR scalar
x untyped
f user
