#### addresses
for script in 2p '$p' 2,4p '4,2p' '/3/,/5/p' '2,+1p' '3,~4p' '0~3p' '2~3p' '0,/1/p' '1,/1/p' '2,5!p' '/2/,1p' '\%6%p' '2,4{/3/!p}' '4,~4p'; do
  echo "$script:" $(seq 7 | sed -n "$script")
done
## status: 0
## stdout:
2p: 2
$p: 7
2,4p: 2 3 4
4,2p: 4
/3/,/5/p: 3 4 5
2,+1p: 2 3
3,~4p: 3 4
0~3p: 3 6
2~3p: 2 5
0,/1/p: 1
1,/1/p: 1 2 3 4 5 6 7
2,5!p: 1 6 7
/2/,1p: 2
\%6%p: 6
2,4{/3/!p}: 2 4
4,~4p: 4 5 6 7

#### a range whose start was skipped
seq 5 | sed -n '1n;1,3p'; seq 5 | sed -n '2d;2,1p'; seq 6 | sed -n 'n;/2/,3p'
## status: 0
## stdout:
2
3
2

#### substitution flags
echo aAaa | sed 's/a/x/; s/a/y/2'; echo aaaa | sed 's/a/x/3g'; echo aA | sed 's/a/x/gI'; echo a | sed -n 's/a/b/p;s/z/y/p'
printf 'a\nb\n' | sed 'N; s/^/>/gM; s/$/</g'; echo 'echo hi' | sed 's/hi/there/e'; echo a | sed -n 's/a/b/w out'; cat out
## status: 0
## stdout:
xAay
aaxx
xx
b
>a
>b<
there
b

#### empty matches
echo baaac | sed 's/a*/x/g'; echo abc | sed 's/b*/-/2'; echo 'ab cd' | sed 's/\b/|/g'; echo aaa | sed 's/^a/x/g'
## status: 0
## stdout:
xbxcx
a-c
|ab| |cd|
xaa

#### replacements
echo 'john smith' | sed -E 's/(\w+) (\w+)/\u\2, \U\1\E! [&] \& \\ \/ \0/'
echo 'ÉCOLE Foo' | sed -E 's/.*/\L\u&/'; echo a,b | sed 's/,/\n\t\x41\x26/'; echo a,b | sed 's/,/\
/'; echo ab | sed -E 's/(x)?a/[\1]/'
## status: 0
## stdout:
Smith, JOHN! [john smith] & \ / john smith
École foo
a
	A&b
a
b
[]b

#### delimiters
echo /a/b | sed 's|/a|/c|; s#/b#\##; s/[/]/_/'; echo 'a,b' | sed 's,a\,b,x,'; echo a | sed 's&a&\&&'
## status: 0
## stdout:
_c#
x
&

#### the longest alternative wins
echo abcd | sed -E 's/a|ab|abc/x/'; echo abcd | sed -E 's/(a|ab)(c|bcd)(d*)/\1,\2,\3/'; echo a/b/c.tar.gz | sed 's/\(.*\)\/\([^.]*\)\.\(.*\)/\3 \2 \1/'
## status: 0
## stdout:
xd
a,bcd,
tar.gz c a/b

#### an empty pattern is the one last used
printf 'ab\ncb\n' | sed '/a/s//x/; /c/bl; /b/bl; :l; s//_/'
## status: 0
## stdout:
x_
_b

#### appending, inserting and changing
seq 3 | sed -e '1i top' -e '2a\  indented' -e '$c\' -e 'one\' -e '  two'
seq 4 | sed '2,3c gone'; seq 2 | sed '1a x\ty\nz; p'; printf a | sed '$a\'; seq 3 | sed '2!c x'; seq 2 | sed $'2i\\\n'; seq 2 | sed '1{a in
}'
## status: 0
## stdout:
top
1
2
  indented
one
  two
1
gone
4
1
x	y
z; p
2
a
x
2
x
1

2
1
in
2

#### the hold space
seq 3 | sed -n '1!G;h;$p'; seq 3 | sed -n 'H;${x;s/\n/,/g;p}'; seq 2 | sed x; seq 2 | sed '2g;1z'
## status: 0
## stdout-escaped:
3\n
2\n
1\n
,1,2,3\n
\n
1\n
\n
\n

#### several lines at once
seq 5 | sed 'N;s/\n/+/'; printf 'a\na\nb\n' | sed '$!N;/^\(.*\)\n\1$/!P;D'; seq 3 | sed 'n;d'; seq 3 | sed ':a;N;$!ba;s/\n/ /g'; seq 3 | sed --posix N
## status: 0
## stdout:
1+2
3+4
5
a
b
1
3
1 2 3
1
2

#### branches
echo 1234567 | sed -E ':a;s/([0-9])([0-9]{3})\b/\1,\2/;ta'; printf 'a\nb\n' | sed 's/a/x/;T;s/x/y/'; seq 2 | sed '1{bend};s/$/!/;:end'
## status: 0
## stdout:
1,234,567
y
b
1
2!

#### quitting
seq 5 | sed 2q; seq 5 | sed '2Q 7'; echo $?; yes | sed '1{a after
q3}'; echo $?
seq 3 > f; { sed 1q; cat; } < f; seq 3 | { sed -u 1q; cat; }
## status: 0
## stdout:
1
2
1
7
y
after
3
1
2
3
1
2
3

#### reading and writing files
printf 'x\ny\n' > in
seq 2 | sed '1r in'; seq 3 | sed 'R in'; seq 1 | sed -e '0r in' -e 'r missing'; seq 3 | sed -n -e '1w out' -e 'N;W out' -e 'w /dev/stdout'; cat out; echo z | sed '1r /dev/stdin' in
## status: 0
## stdout:
1
x
y
2
1
x
2
y
3
x
y
1
1
2
1
1
x
z
y

#### numbers, names, listings and commands
seq 2 > f; sed -n '=;$F' f; printf 'a\tb\\ é\001\n' | sed -n 'l;l 5'; echo x | sed '1e echo first'; echo 'echo run' | sed e
## status: 0
## stdout:
1
2
f
a\tb\\ \303\251\001$
a\tb\
\\ \
\303\
\251\
\001$
first
x
run

#### transliteration
echo 'abc é' | sed 'y/abé/ABe/'; printf 'a\nb\n' | sed 'N;y/\n\\/,./'
## status: 0
## stdout:
ABc e
a,b

#### a missing final newline stays missing
printf 'a\nb' > f
for script in p x G '$!d' 2q '$a z' 'N;P'; do sed "$script" f | od -An -c; done; sed -n p f f | od -An -c
## status: 0
## stdout:
   a  \n   a  \n   b  \n   b
  \n   a  \n
   a  \n  \n   b  \n  \n
   b
   a  \n   b  \n
   a  \n   b  \n   z  \n
   a  \n   a  \n   b
   a  \n   b  \n   a  \n   b

#### files are one stream unless separate
seq 2 > a; seq 3 4 > b; : > empty
sed -n '$=' a b empty; sed -sn '$=' a b; sed -s '/2/,/4/d' a b; sed -s 'H;$!d;x' a b; sed -n '$!F' a b; sed -s N a empty b
## status: 0
## stdout:
4
2
2
1
3
4

1
2

3
4
a
b
b
1
2
3
4

#### editing in place
seq 3 > a; seq 3 > b; chmod 640 a
sed -i '1d;$s/$/!/' a b; cat a b; stat -c %a a
sed -i.bak -n 1p a; cat a a.bak; mkdir old; sed --in-place='old/*' 1q b; cat b old/b; ls
## status: 0
## stdout:
2
3!
2
3!
640
2
2
3!
2
2
3!
a
a.bak
b
old

#### editing in place through links
echo a > real; ln -s real link; ln -s real other
sed -i --follow-symlinks s/a/b/ link; sed -i s/b/c/ other; cat real other; test -L link && test ! -L other
## status: 0
## stdout:
b
c

#### files that cannot be read or edited
echo a > f; mkdir d
sed p missing f; echo $?; sed -i p d; echo $?; sed -i p; echo $?; sed -i s/a/b/ missing f; echo $?; cat f; sed -f none; echo $?; sed 'w d/no/f' f; echo $?
## status: 0
## stdout:
a
a
2
4
4
2
b
4
4
## stderr:
sed: can't read missing: No such file or directory
sed: couldn't edit d: not a regular file
sed: no input files
sed: can't read missing: No such file or directory
sed: couldn't open file none: No such file or directory
sed: couldn't open file d/no/f: No such file or directory

#### records that end with NUL
printf 'a\nb\0c\0' | sed -z 's/^/>/;s/\n/,/' | cat -v; echo; printf 'a\nb\n' | sed -z 's/a\nb/x/'
## status: 0
## stdout:
>a,b^@>c^@
x

#### script files
printf '#n\n# note\n/2/ {\n  s/2/two/ # why\n  p\n}\n' > script; seq 3 | sed -f script; seq 2 > f; echo 1d | sed -f - -e 's/2/x/' f
## status: 0
## stdout:
two
x

#### mistakes in a script are located
for script in k 'p;p x' s/a/b s/a/b/q 's/a/\1/' '{p' 'p}' 'b none' y/ab/c/ 0p 1,p a '/\(/p' '//p' 1 '1,2q' 's/a/b/0'; do
  echo a | sed "$script"; echo -n "$? "
done; sed -e p -e 's/a' < /dev/null; printf 'p\nk\n' > script; sed -f script; sed --sandbox 'w f'; sed -E '/*a/p'
## status: 1
## stdout-escaped:
1 1 1 1 1 1 1 4 1 1 1 1 1 1 1 1 1\x20
## stderr:
sed: -e expression #1, char 1: unknown command: `k'
sed: -e expression #1, char 5: extra characters after command
sed: -e expression #1, char 5: unterminated `s' command
sed: -e expression #1, char 7: unknown option to `s'
sed: -e expression #1, char 7: invalid reference \1 on `s' command's RHS
sed: -e expression #1, char 0: unmatched `{'
sed: -e expression #1, char 2: unexpected `}'
sed: can't find label for jump to `none'
sed: -e expression #1, char 7: strings for `y' command are different lengths
sed: -e expression #1, char 2: invalid usage of line address 0
sed: -e expression #1, char 3: unexpected `,'
sed: -e expression #1, char 1: expected \ after `a', `c' or `i'
sed: -e expression #1, char 4: Unmatched ( or \(
sed: -e expression #1, char 0: no previous regular expression
sed: -e expression #1, char 1: missing command
sed: -e expression #1, char 4: command only uses one address
sed: -e expression #1, char 7: number option to `s' command may not be zero
sed: -e expression #2, char 3: unterminated `s' command
sed: file script line 2: unknown command: `k'
sed: -e expression #1, char 1: e/r/w commands disabled in sandbox mode
sed: -e expression #1, char 4: Invalid preceding regular expression

#### bytes that are not text
printf 'a\xffb\0c\n' > f; sed 's/.*/[&]/' f | cat -v; LC_ALL=C sed 's/.*/[&]/' f | cat -v; sed 's/\xff/X/;s/\x00/0/' f
## status: 0
## stdout:
[a]M-^?b^@c
[aM-^?b^@c]
aXb0c

#### a long input
seq 200000 | sed -E 's/(.)(.)$/\2\1/;/^1/d' | cksum; seq 30000 | sed ':a;N;$!ba;s/\n//g' | wc -c
## status: 0
## stdout:
3078843723 523466
138895

#### F with --follow-symlinks
echo x > real; ln -s real alias; sed -n F alias; sed -n --follow-symlinks F alias
## status: 0
## stdout:
alias
real

#### --posix refuses GNU's flags
echo a | sed --posix 's/a/b/I'
## status: 1
## stdout:
## stderr:
sed: -e expression #1, char 7: unknown option to `s'

#### a carriage return is a flag of s only at the end of a line
printf 's/a/b/\r\n' > crlf; printf 's/a/b/\r' > cr
echo a | sed -f crlf; echo a | sed -f cr
## status: 1
## stdout:
b
## stderr:
sed: file cr line 1: unknown option to `s'

#### COLS sets the width of l
echo abcdefghij | COLS=6 sed -n l
## status: 0
## stdout:
abcd\
efgh\
ij$

#### --posix turns the extensions off
echo 'a+b aa w' | sed --posix 's/a\+/X/; s/\w/Y/; s/[\w]/Z/'; echo 'a+ <b' | sed --posix -E 's/a\+/X/; s/\<b/Y/'
echo a | sed --posix 's/a/b/I'
## status: 1
## stdout:
Xb aa Y
X Y
## stderr:
sed: -e expression #1, char 7: unknown option to `s'
