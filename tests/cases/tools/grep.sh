#### the three dialects
printf '%s\n' 'a+b' aab 'a|b' '(a)' > f
grep 'a+b' f; grep -E 'a+b' f; grep -F 'a|b' f; grep 'a\+b\|(a)' f; egrep '^\(|^a{2}' f; fgrep -c . f
## status: 1
## stdout:
a+b
aab
a|b
aab
(a)
aab
(a)
0

#### the status tells a match from none and from trouble
echo a > f
grep a f; echo $?; grep b f; echo $?; grep a f missing; echo $?; grep -q a missing f; echo $?; grep -s a missing; echo $?
## status: 0
## stdout:
a
0
1
f:a
2
0
2
## stderr:
grep: missing: No such file or directory
grep: missing: No such file or directory

#### invalid patterns are named
for p in 'a\(' '[a' 'a\{2,1\}' '\1' '[[:nope:]]' '[:space:]' '[z-a]' 'a\'; do grep "$p" /dev/null; echo $?; done
## status: 0
## stdout:
2
2
2
2
2
2
2
2
## stderr:
grep: Unmatched ( or \(
grep: Unmatched [, [^, [:, [., or [=
grep: Invalid content of \{\}
grep: Invalid back reference
grep: Invalid character class name
grep: character class syntax is [[:space:]], not [:space:]
grep: Invalid range end
grep: Trailing backslash

#### stray operators are tolerated
printf '%s\n' '*a' 'a{' 'a)' b > f
grep '*a' f; grep -E '*b' f; grep -E 'a{' f; grep -E 'a)' f; grep -c '^*' f
## status: 0
## stdout:
*a
b
a{
a)
1
## stderr:
grep: warning: * at start of expression

#### several patterns
printf '%s\n' one two three > f
grep -e one -e 'hr' f; grep "$(printf 'two\nthree')" f; printf 'o$\n^o\n' | grep -f - f
grep -f /dev/null f; echo $?; grep -vf /dev/null f; grep -c -e '' -e x f
## status: 0
## stdout:
one
three
two
three
one
two
1
one
two
three
3

#### thousands of fixed patterns
seq 1 7 30000 > wanted; seq 30000 > all
grep -cxFf wanted all; grep -vxFf wanted all | tail -2; echo 'x 29996 y' | grep -owf wanted
## status: 0
## stdout:
4286
29999
30000
29996

#### whole words and whole lines
printf '%s\n' foo_bar 'foo bar' 'xfoo foo' -foo- éfoo foo > f
grep -nw foo f; grep -x foo f; grep -wo 'foo\|foo b' f; grep -c '\<foo\>' f; grep -c '\Bfoo' f
## status: 0
## stdout:
2:foo bar
3:xfoo foo
4:-foo-
6:foo
foo
foo
foo
foo
foo
4
2

#### ignoring case
printf '%s\n' Hello HÉLLO héllo > f
grep -i 'héllo' f; grep -ic 'h[a-e]L' f; grep -i --no-ignore-case hello f; grep -io 'LL\|zz' f
## status: 0
## stdout:
HÉLLO
héllo
1
ll
LL
ll

#### only the matches, which are leftmost and longest
echo 'abcd 12.5 x7' | grep -oE 'a|ab|abc|[0-9]+(\.[0-9]+)?'
echo aXbX | grep -ob 'X*'; echo abab | grep -o '^ab'; echo abc | grep -ov x
## status: 0
## stdout:
abc
12.5
7
1:X
3:X
ab

#### back-references
printf '%s\n' 'the the' noon abcabc abc | grep -E '\b(\w+) \1\b|^(.)(.)\3\2$|^(.+)\4$'
## status: 0
## stdout:
the the
noon
abcabc

#### characters and bytes follow the locale
echo é | grep -c '^.$'; echo é | LC_ALL=C grep -c '^..$'; echo 'aé1' | grep -o '[[:alpha:]]*'
printf 'é\nx\n' | LC_ALL=C grep -n '[^ -~]'
## status: 0
## stdout:
1
1
aé
1:é

#### context lines and their separators
seq 20 > f
grep -n -B1 -A2 '^[58]$\|15' f; grep -1 --group-separator=.. '^[27]$' f; grep -A0 '^[124]$' f
grep -C1 --no-group-separator '^[27]$' f; grep -A1 ^20 f f; grep -v -A1 '[1-8]' f
## status: 0
## stdout:
4-4
5:5
6-6
7-7
8:8
9-9
10-10
--
14-14
15:15
16-16
17-17
1
2
3
..
6
7
8
1
2
--
4
1
2
3
6
7
8
f:20
--
f:20
9
10

#### context survives block boundaries
seq 200000 | grep -n -B3 -A2 '0000$' | cksum
seq 200000 | grep -b -B50000 '^150000$' | sed -n '1p;$p'
## status: 0
## stdout:
2548834631 1589
588888-100000
938888:150000

#### a limit on matches
seq 9 > f
grep -m2 . f; grep -m1 -A2 '[2-3]' f; grep -c -m3 . f; grep -vm2 1 f; grep -m0 . f; echo $?
{ grep -m1 7; echo rest; cat; } < f
yes | grep -m1 y
## status: 0
## stdout:
1
2
2
3
4
3
2
3
1
7
rest
8
9
y

#### counts and lists of files
echo a > one; printf 'a\na\nb' > two; echo b > three
grep -c a one two three; grep -l a one two three; grep -L a one two three; grep -vc a two; grep -lZ a one two | tr '\0' '|'; grep -v a two
## status: 0
## stdout:
one:1
two:2
three:0
one
two
three
1
one|two|b

#### prefixes
printf 'x\nab\n' > f
grep -Hnb b f; grep -h b f f; grep -H --label=in b < f; grep b - f < f; grep -HZ b f | tr '\0' @; grep -nT b f | cat -A
## status: 0
## stdout:
f:2:2:ab
ab
ab
in:ab
(standard input):ab
f:ab
f@ab
2:^Iab$

#### binary files are summed up
printf 'a\0b\nab\n' > f
grep a f; grep -c a f; grep -a b f | cat -v; grep -I a f; echo $?; grep -l b f; grep --binary-files=text -c b f
printf 'ok\nok\xff\nok2\n' | grep ok; printf '\xff\n' | LC_ALL=C grep -c .
## status: 0
## stdout:
2
a^@b
ab
1
f
2
ok
ok2
1
## stderr:
grep: f: binary file matches
grep: (standard input): binary file matches

#### records that end with NUL
printf 'a\nb\0c\0' | grep -z 'a.b' | cat -v; printf 'x\0yx\0' | grep -zc '^x'; printf 'a\nb\n' | grep -Pzo 'a\nb' | cat -v
## status: 0
## stdout-escaped:
a\n
b^@1\n
a\n
b^@

#### recursion
mkdir -p d/sub d/.git; echo hit | tee d/a.c d/b.h d/sub/c.c d/.git/x > out; ln -s ../out d/link
grep -r hit d | sort; grep -Rl hit d/ | sort; grep -r hit d/sub//; grep -rh hit d/sub; grep -r hit out; (cd d/sub; grep -r hit; grep -rn hit .)
## status: 0
## stdout:
d/.git/x:hit
d/a.c:hit
d/b.h:hit
d/sub/c.c:hit
d/.git/x
d/a.c
d/b.h
d/link
d/sub/c.c
d/sub/c.c:hit
hit
hit
c.c:hit
./c.c:1:hit

#### recursion with filters
mkdir -p d/sub d/skip; echo hit | tee d/a.c d/b.h d/sub/c.c d/skip/d.c d/e.txt > /dev/null
grep -rl --include='*.c' --exclude-dir=skip/ hit d | sort; echo
grep -rl --exclude='*.[ch]' hit d; grep -rl --include='*.c' --include='*.h' --exclude='a*' hit d | sort
grep -l --exclude='*.h' hit d/a.c d/b.h; echo '*.c' > list; grep -rl --exclude-from=list hit d | sort
## status: 0
## stdout:
d/a.c
d/sub/c.c

d/e.txt
d/b.h
d/skip/d.c
d/sub/c.c
d/a.c
d/b.h
d/e.txt

#### directories, unreadable files and loops
mkdir -p d/locked; echo a > d/f; ln -s . d/self; chmod 0 d/locked
grep a d; echo $?; grep -d skip a d d/f; grep -R a d 2>&1 | sort; chmod 700 d/locked
## status: 0
## stdout:
2
d/f:a
d/f:a
grep: d/locked: Permission denied
grep: d/self: warning: recursive directory loop
## stderr:
grep: d: Is a directory

#### the output is not searched
echo a > f; grep a f >> f; echo $?; cat f
## status: 0
## stdout:
2
a
## stderr:
grep: f: input file is also the output

#### colours
printf 'a b a\nc\n' > f
grep --color=always -Hn -A1 a f | cat -v; grep --color=auto a f; grep --color=always -o b f | cat -v
GREP_COLORS='ms=4:sl=1:ne' grep --color=always b f | cat -v
## status: 0
## stdout:
^[[35m^[[Kf^[[m^[[K^[[36m^[[K:^[[m^[[K^[[32m^[[K1^[[m^[[K^[[36m^[[K:^[[m^[[K^[[01;31m^[[Ka^[[m^[[K b ^[[01;31m^[[Ka^[[m^[[K
^[[35m^[[Kf^[[m^[[K^[[36m^[[K-^[[m^[[K^[[32m^[[K2^[[m^[[K^[[36m^[[K-^[[m^[[Kc
a b a
^[[01;31m^[[Kb^[[m^[[K
^[[1ma ^[[4mb^[[m^[[1m a^[[m

#### Perl patterns
echo 'id=12 price=$3.50 <b>x</b> <b>y</b> f(a(b))' > f
grep -oP 'id=\K\d+' f; grep -oP '(?<=\$)[\d.]+' f; grep -oP '<(\w)>.*?</\1>' f; grep -oP '\w+(?==)' f
grep -oP '\((?:[^()]|(?R))*\)' f; grep -ciP '^(?!.*zzz)ID' f; grep -owP '\d' f; printf 'a\té\n' | grep -oP '\t|[^\x00-\x7F]'
## status: 0
## stdout-escaped:
12\n
3.50\n
<b>x</b>\n
<b>y</b>\n
id\n
price\n
(a(b))\n
1\n
3\n
\t\n
é\n

#### a line longer than any buffer
{ head -c 1000000 /dev/zero | tr '\0' a; echo b; } > f
grep -c 'a*b$' f; grep -ob 'ab' f; grep -cE '(a|aa)*c' f
## status: 1
## stdout:
1
999999:ab
0

#### lines are passed on at once when asked
mkfifo back
{ echo ping; read -r reply < back; echo "$reply"; } | grep --line-buffered g | { read -r first; echo pong > back; echo "$first"; cat; }
## status: 0
## stdout:
ping
pong

#### bad options
grep --nope a; echo $?; grep -A x a; echo $?; grep -EF a; echo $?; grep; echo $?; grep --help > /dev/null; echo $?
## status: 0
## stdout:
2
2
2
2
0
## stderr:
grep: unrecognized option '--nope'
Usage: grep [OPTION]... PATTERNS [FILE]...
Try 'grep --help' for more information.
grep: x: invalid context length argument
grep: conflicting matchers specified
Usage: grep [OPTION]... PATTERNS [FILE]...
Try 'grep --help' for more information.
## wentle-stderr: a missing pattern is named, and a bad option gets no usage line
grep: unrecognized option '--nope'
Try 'grep --help' for more information.
grep: x: invalid context length argument
grep: conflicting matchers specified
grep: no pattern given
Usage: grep [OPTION]... PATTERNS [FILE]...
Try 'grep --help' for more information.

#### a write error is reported
echo a | grep a > /dev/full; echo $?
## status: 0
## stdout:
2
## stderr:
grep: write error: No space left on device

#### a tree as deep as a path can be long
deep=$(printf 'd/%.0s' {1..2000}); mkdir -p "$deep"; echo hit > "${deep}f"; grep -rh hit
## status: 0
## stdout:
hit

#### a pattern that recurses too deep is an error, after the lines that did match
nest() { printf '(%.0s' $(seq $1); printf ')%.0s' $(seq $1); echo; }
{ nest 2; nest 1500; } > f
grep -P '^(\((?1)*\))$' f; echo $?
rg -P '^(\((?1)*\))$' f; echo $?
## differs: a guest's stack is smaller than PCRE's
## status: 0
## stdout:
(())
2
(())
2
## stderr:
grep: the pattern recursed more than 1000 deep, so matches may be missing
rg: the pattern recursed more than 1000 deep, so matches may be missing

#### standard input that is also the output is refused
seq 3 > log; grep 1 < log >> log; echo "status $?"; cat log
## status: 0
## stdout:
status 2
1
2
3
## stderr:
grep: (standard input): input file is also the output
