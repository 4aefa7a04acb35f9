# The coreutils that have no file of their own, and what holds for all of them.

#### every command answers --help and rejects an unknown option
for command in arch b2sum base32 base64 basename basenc cat chgrp chmod chown cksum comm cp csplit cut date dd df dir \
  dircolors dirname du env expand factor fmt fold groups head hostid id install join link ln logname ls md5sum mkdir mkfifo \
  mktemp mv nice nl nohup nproc numfmt od paste pathchk pr printenv ptx pwd readlink realpath rm rmdir seq sha1sum \
  sha224sum sha256sum sha384sum sha512sum shred shuf sleep sort split stat stdbuf sum sync tac tail tee timeout touch tr \
  truncate tsort uname unexpand uniq unlink vdir wc whoami yes; do
  help=$(env $command --help) && [[ $help == *Usage:* ]] || echo "$command has no help"
  error=$(env $command --no-such-option 2>&1) && echo "$command accepts anything"
  [[ $error == *"$command: unrecognized option '--no-such-option'"* ]] || echo "$error"
done
for command in '[' echo expr false printf true; do [[ $(env $command --help) == *Usage:* ]] || echo "$command has no help"; done
## status: 0
## stdout:

#### basename and dirname
basename /a/b.c/ .c; basename -s .c a.c x/b.c; basename /; dirname /a//b/ a / /a
## status: 0
## stdout:
b
a
b
/
/a
.
/
/

#### sleep adds up its operands and refuses others
sleep 0.01 0.0001m; echo $?; sleep 1x
## status: 1
## stdout:
0
## stderr:
sleep: invalid time interval ‘1x’
Try 'sleep --help' for more information.

#### yes
yes | head -2; yes a b | head -1
## status: 0
## stdout:
y
y
a b

#### the user
id; id -u; id -gn; id -G; id user; whoami; groups; hostname
## status: 0
## stdout:
uid=1000(user) gid=1000(user) groups=1000(user)
1000
user
1000
uid=1000(user) gid=1000(user) groups=1000(user)
user
user
wentle

#### test sees modes, owners and links
touch f x; chmod 700 x; chmod 400 f; ln f h; mkfifo p
for test in '-x x' '-x f' '-w f' '-r f' '-O f' '-p p' 'f -ef h' '-s f'; do env test $test; echo -n $?; done; env [ -d . ]; echo $?
## status: 0
## stdout:
011000010

#### touch
touch -d '2001-02-03 04:05:06' a; touch -r a b; touch -t 200506070809.10 c; touch -a -d @5 a; touch -c none
touch -d '1960-01-01' old; stat -c '%n %x %y' a b c old; touch a; [ a -nt b ] && ls; touch /dev/null; touch none/x
## status: 1
## stdout:
a 1970-01-01 00:00:05.000000000 +0000 2001-02-03 04:05:06.000000000 +0000
b 2001-02-03 04:05:06.000000000 +0000 2001-02-03 04:05:06.000000000 +0000
c 2005-06-07 08:09:10.000000000 +0000 2005-06-07 08:09:10.000000000 +0000
old 1960-01-01 00:00:00.000000000 +0000 1960-01-01 00:00:00.000000000 +0000
a
b
c
old
## stderr:
touch: cannot touch 'none/x': No such file or directory

#### ln
mkdir d e; echo x > f; ln f h; ln -s f s; ln -sf h s; ln -s d l; ln -sfn e l; ln -srv f d/r; ln -s ../f e
readlink s l e/f; stat -c %h f; ln -s f s; ln -f f f; cat f
## status: 0
## stdout:
'd/r' -> '../f'
h
e
../f
2
x
## stderr:
ln: failed to create symbolic link 's': File exists
ln: 'f' and 'f' are the same file

#### readlink and realpath
mkdir -p a/b; ln -s a/b l; readlink -f l/../x; readlink -e none; realpath l; realpath -m none/../y; realpath --relative-to=l a; realpath -s l
## status: 0
## stdout:
/workspace/a/x
/workspace/a/b
/workspace/y
..
/workspace/l

#### mktemp makes private files
f=$(mktemp); d=$(mktemp -d); stat -c %a "$f" "$d"; echo "${f%.*}"; mktemp -p . --suffix=.txt aXXX | wc -c
## status: 0
## stdout:
600
700
/tmp/tmp
11

#### mkfifo, rmdir, truncate, link and unlink
mkfifo -m 600 p; stat -c %A p; mkdir -p a/b c/d; rmdir -p a/b; rmdir c; truncate -s 1K f; truncate -s -24 f; link f g; unlink f; wc -c g
## status: 0
## stdout:
prw-------
1000 g
## stderr:
rmdir: failed to remove 'c': Directory not empty

#### dd
printf abcdefghij > f; dd if=f bs=2 skip=1 count=2 status=none; printf XY | dd of=f bs=1 seek=3 conv=notrunc status=noxfer
dd conv=ucase status=none < f; dd if=/dev/zero bs=1K count=3 2>/dev/null | wc -c; { dd bs=3 count=1 status=none; echo; cat; } < f
## status: 0
## stdout-escaped:
cdefABCXYFGHIJ3072\n
abc\n
XYfghij
## stderr:
2+0 records in
2+0 records out

#### split and csplit
seq 5 > f; split -l2 f; split -b4 -d f n; split -l3 --filter='echo $FILE; wc -l' f; csplit f /3/; ls
seq 100000 | split -l 60000 --filter='head -1'
## status: 0
## stdout:
xaa
3
xab
2
4
6
f
n00
n01
n02
xaa
xab
xac
xx00
xx01
1
60001

#### checksums
echo text > f; for sum in md5sum sha1sum sha256sum b2sum cksum sum; do $sum f; done
sha256sum f > list; sha256sum -c list; echo more >> f; sha256sum -c list
## status: 1
## stdout:
e1cbb0c3879af8347246f12c559a86b5  f
aa785adca3fcdfe1884ae840e13c6d294a2414e8  f
b9e68e1bea3e5b19ca6b2f98b73a54b73daafaa250484902e09982e07a12e733  f
0ce888cc5eeae06f9e69eddce97e0f99c3f4c5ca1aeeaa9efe186d8063cf1fcbcce6e3061158423989ae7f24a6d79a9899f87a7ca3f610fef25f0dec14e1025d  f
2921489099 5 f
57461     1 f
f: OK
f: FAILED
## stderr:
sha256sum: WARNING: 1 computed checksum did NOT match

#### encodings and dumps
echo hello | base64; echo aGk= | base64 -d; echo hi | base32; echo hi | basenc --base16; printf 'a\0\n' | od -c; printf abcd | od -An -tx1 -j1
## status: 0
## stdout:
aGVsbG8K
hiNBUQU===
68690A
0000000   a  \0  \n
0000003
 62 63 64

#### comm, join and paste
printf 'a 1\nb 2\n' > x; printf 'b 2\nc 3\n' > y; comm x y; comm -12 x y; join -a1 x y; paste -d, x y; paste -s x
## status: 0
## stdout:
a 1
		b 2
	c 3
b 2
a 1
b 2 2
a 1,b 2
b 2,c 3
a 1	b 2

#### nl, fold, fmt, expand and numfmt
printf 'a\n\nb\n' | nl; printf 'a\n\n' | nl -ba -w2 -s:; echo 'one two three' | fold -sw8; printf 'a\nb\n' | fmt
printf 'a\tb\n' | expand -t4; numfmt --to=iec 1048576 1500; numfmt --from=si 2K
## status: 0
## stdout-escaped:
     1\ta\n
       \n
     2\tb\n
 1:a\n
 2:\n
one two \n
three\n
a b\n
a   b\n
1.0M\n
1.5K\n
2000\n

#### expr, factor, printf and shuf
expr 2 + 3 \* 4; expr abc.txt : '\(.*\)\.'; expr length abc; factor 360; env printf '%5s|%03d|%.2f\n' a 7 1.5; shuf -i 1-5 | sort | paste -s
## status: 0
## stdout:
14
abc
3
360: 2 2 2 3 3 5
    a|007|1.50
1	2	3	4	5

#### nohup, nice and kill
nohup bash -c 'kill -HUP $$; echo alive'; nice -n 5 echo ran; sleep 60 & env kill -s TERM $!; wait $!; echo $?
## status: 0
## stdout:
alive
ran
143

#### nl and csplit take basic regular expressions
printf '%s\n' 'f(a+)' aa '[x]' '*b' > f
for pattern in '(a+)' '^a\{2\}$' '\(x\|b\)' '[]\]' '^*' '[[:punct:]]$'; do nl -w1 -bp"$pattern" f | grep -c '^[0-9]'; done
csplit f '/^a\+$/'
## status: 0
## stdout:
1
1
2
1
1
2
6
10

#### realpath and readlink -f refuse what does not resolve
mkdir d; touch f; ln -s none dangling; ln -s loop loop
for options in '' -e -m -s -es; do realpath $options dangling dangling/x f/ loop none/ '' 2>&1 | paste -sd'|'; done
realpath --relative-base=d d/x f; readlink -f dangling f/x; readlink f
## status: 1
## stdout:
/workspace/none|realpath: dangling/x: No such file or directory|realpath: f/: Not a directory|realpath: loop: Too many levels of symbolic links|/workspace/none|realpath: '': No such file or directory
realpath: dangling: No such file or directory|realpath: dangling/x: No such file or directory|realpath: f/: Not a directory|realpath: loop: Too many levels of symbolic links|realpath: none/: No such file or directory|realpath: '': No such file or directory
/workspace/none|/workspace/none/x|/workspace/f|/workspace/loop|/workspace/none|realpath: '': No such file or directory
/workspace/dangling|/workspace/dangling/x|realpath: f/: Not a directory|realpath: loop: Too many levels of symbolic links|/workspace/none|realpath: '': No such file or directory
realpath: dangling: No such file or directory|realpath: dangling/x: No such file or directory|realpath: f/: Not a directory|realpath: loop: Too many levels of symbolic links|realpath: none/: No such file or directory|realpath: '': No such file or directory
x
/workspace/f
/workspace/none

#### ln names its mistakes
touch f; mkdir d; ln none x; ln f f; ln d e; ln -s f none/x; ln -sfT f d; ln -s f a b; ln -sv /etc; ln -sbTv f etc
## status: 0
## stdout:
'./etc' -> '/etc'
'etc~' ~ 'etc' -> 'f'
## stderr:
ln: failed to access 'none': No such file or directory
ln: failed to create hard link 'f': File exists
ln: d: hard link not allowed for directory
ln: failed to create symbolic link 'none/x': No such file or directory
ln: d: cannot overwrite directory
ln: target 'b': No such file or directory

#### mktemp chooses its folder
mkdir a b; TMPDIR=a mktemp -p b xXXX | cut -c1-3; TMPDIR=a mktemp -t -p b xXXX | cut -c1-3; TMPDIR= mktemp -t xXXX | cut -c1-6
mktemp xXX; mktemp none/xXXX; mktemp -q none/xXXX
## status: 1
## stdout:
b/x
a/x
/tmp/x
## stderr:
mktemp: too few X's in template ‘xXX’
mktemp: failed to create file via template ‘none/xXXX’: No such file or directory

#### an option may be repeated, and its value may start with a dash
printf 'a\n\nb\n' | nl -v -1 -s '--' -w3 -w2; date -u -u -d @0
## status: 0
## stdout-escaped:
-1--a\n
    \n
 0--b\n
Thu Jan  1 00:00:00 UTC 1970\n

#### fmt stays below its width and joins equal indents
echo 'a b c d e f' | fmt -w5; printf '\tone\n        two\n' | fmt
## status: 0
## stdout:
a b
c d
e f
	one two

#### sync refuses a named pipe
mkfifo p; sync p; echo "status $?"
## status: 0
## stdout:
status 1
## stderr:
sync: error syncing 'p': Invalid argument

#### join takes any byte as its separator
printf 'k\2471\n' > a; printf 'k\2472\n' > b; LC_ALL=C join -t $'\247' a b | od -An -c
## status: 0
## stdout:
   k 247   1 247   2  \n

#### mknod makes a FIFO
mknod -m 600 pipe p; stat -c '%F %a' pipe
## status: 0
## stdout:
fifo 600

#### pr fills and balances columns as GNU's does
seq 11 | pr -t -3 -w 30 -n:2 | cat -A; seq 5 | pr -t -a -2 -s, ; seq 2 > a; seq 3 > b; pr -m -t -S'|' -w 20 a b
## status: 0
## stdout:
 1:1^I   5:5^I     9:9$
 2:2^I   6:6^I    10:10$
 3:3^I   7:7^I    11:11$
 4:4^I   8:8$
1,2
3,4
5
1	 |1
2	 |2
	 |3

#### pr starts a page at each form feed
printf 'a\n\fb\n' | pr -l 12 -h title -D today +2 | cat -A
## status: 0
## stdout:
$
$
today                            title                            Page 2$
$
$
b$
$
$
$
$
$
$

#### truncate counts in the file's blocks
touch f; truncate -o -s 2 f; echo $(($(stat -c '%s / %o' f)))
## status: 0
## stdout:
2

#### pr -m numbers a later page by the first file's lines
printf '1\n\f2\n' > a; seq 6 > b; pr -m -n -l 13 -D x -f +2:2 a b | cat -A | tail -4
## status: 0
## stdout-escaped:
    2^I2^I^I^I^I4$\n
    3^I^I^I^I^I5$\n
    4^I^I^I^I^I6$\n
^L

#### dd never cuts a standard output short
echo old > log; dd status=none < /dev/null >> log; echo new | dd status=none oflag=append conv=notrunc 1<> log; cat log
echo 1234567 > f; printf a | dd status=none 1<> f; cat f
## status: 0
## stdout:
old
new
a234567

#### dd gives a sparse file its whole length
printf 'a\0\0' > in; printf 12 > kept; dd if=in of=new bs=1 conv=sparse status=none
dd if=in of=kept bs=1 conv=sparse,notrunc status=none; od -An -c new kept
## status: 0
## stdout:
   a  \0  \0   a   2  \0

#### a file does not take the place of a closed stream
echo data | dd of=a 2>&-; echo data | tee b >&- 2>/dev/null; echo $?; cat a b
## status: 0
## stdout:
1
data
data

#### writing to a closed standard output fails, and so does reading a closed input
echo 1 > f
for command in 'printf x' ls 'md5sum f' date 'shuf -i 1-100000' 'expr 1' 'dd if=f'; do
  env $command >&- 2>/dev/null || env $command 1< f 2>/dev/null || echo "$command fails"
done
md5sum <&- 2>/dev/null || echo md5sum fails; touch g >&- <&- && env printf '' >&- && env test ! -e /dev/stdout >&-
## status: 0
## stdout:
printf x fails
ls fails
md5sum f fails
date fails
shuf -i 1-100000 fails
expr 1 fails
dd if=f fails
md5sum fails

#### mktemp leaves nothing if it cannot tell the name
mktemp fileXXX > /dev/full; mktemp -d folderXXX > /dev/full; ls
## status: 0
## stdout:
## stderr:
mktemp: write error: No space left on device
mktemp: write error: No space left on device

#### touch - changes the file that is its standard output, even one opened for reading
touch -d 2001-01-01 f; touch -d 2002-01-01 - 1< f; date -r f +%Y
## status: 0
## stdout:
2002

#### under POSIX, echo prints --version
POSIXLY_CORRECT=1 env echo --version
## status: 0
## stdout:
--version
