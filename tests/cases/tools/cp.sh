#### a new file takes the source's mode less the umask, and an old one keeps its own
echo one > a; chmod 777 a; echo old > c; chmod 600 c
cp a b; cp a c; stat -c '%n %a' b c; cat b c
## status: 0
## stdout:
b 755
c 600
one
one

#### -a keeps modes, times, symbolic links, hard links and pipes
mkdir -p src/sub; echo x > src/f; ln src/f src/sub/hard; ln -s f src/soft; mkfifo src/pipe
chmod 666 src/f; chmod 750 src/sub; touch -h -d '2001-02-03 04:05:06.5' src/{f,soft,pipe,sub} src
cp -a src dst; cd dst
stat -c '%N %A %y' . f soft pipe sub; stat -c %h f; [ f -ef sub/hard ] && echo linked
## status: 0
## stdout:
'.' drwxr-xr-x 2001-02-03 04:05:06.500000000 +0000
'f' -rw-rw-rw- 2001-02-03 04:05:06.500000000 +0000
'soft' -> 'f' lrwxrwxrwx 2001-02-03 04:05:06.500000000 +0000
'pipe' prw-r--r-- 2001-02-03 04:05:06.500000000 +0000
'sub' drwxr-x--- 2001-02-03 04:05:06.500000000 +0000
2
linked

#### a folder goes into a target that exists, unless -T or /. says otherwise
mkdir a b c d; touch a/f a/.h
cp -r a new; cp -r a b; cp -rT a c; cp -r a/. d; ls -A new b c d
## status: 0
## stdout:
b:
a

c:
.h
f

d:
.h
f

new:
.h
f

#### a read-only folder is copied whole
mkdir a; echo x > a/f; chmod 555 a; cp -r a b; stat -c %a b; cat b/f
## status: 0
## stdout:
555
x

#### symbolic links are followed, except when recursive
mkdir d; echo x > f; ln -s f l; ln -s ../f d/l
cp l 1; cp -P l 2; cp -r d 3; cp -rL d 4; cp -r l 5; cp -rH l 6
stat -c '%n %F' 1 2 3/l 4/l 5 6
## status: 0
## stdout:
1 regular file
2 symbolic link
3/l symbolic link
4/l regular file
5 symbolic link
6 regular file

#### -n, -u and -i leave a target alone
echo new > a; echo old > b; touch -d 2000-01-01 a
cp -n a b; cp -u a b; echo n | cp -i a b; cat b
echo y | cp -i a b; cat b
## status: 0
## stdout:
old
new
## stderr-escaped:
cp: overwrite 'b'? cp: overwrite 'b'?\x20

#### -f replaces a file that cannot be opened
echo new > a; echo old > b; chmod 444 b
cp a b; cp -f a b; cat b
## status: 0
## stdout:
new
## stderr:
cp: cannot create regular file 'b': Permission denied

#### backups
echo 1 > a; echo 0 > b
cp -bv a b; cp -v --backup=numbered a b; cp -bv a b; cp -vS .bak --backup=simple a b; cp -fb a a; ls
## status: 0
## stdout:
'a' -> 'b' (backup: 'b~')
'a' -> 'b' (backup: 'b.~1~')
'a' -> 'b' (backup: 'b.~2~')
'a' -> 'b' (backup: 'b.bak')
a
a~
b
b.bak
b.~1~
b.~2~
b~

#### -v, -t and --parents
mkdir -p p/q out; touch p/q/f g
cp -v -t out g; cp -rv p out/r; cp -v --parents p/q/f out
## status: 0
## stdout:
'g' -> 'out/g'
'p' -> 'out/r'
'p/q' -> 'out/r/q'
'p/q/f' -> 'out/r/q/f'
p -> out/p
p/q -> out/p/q
'p/q/f' -> 'out/p/q/f'

#### links instead of copies
echo x > a; cp -l a h; cp -s a s; stat -c %h a; readlink s
cp -l a s; cp -lf a s; stat -c %h a
## status: 0
## stdout:
2
a
3
## stderr:
cp: cannot create hard link 's' to 'a': File exists

#### a write goes through a link, unless the target is removed first
echo new > a; echo old > real; ln -s real l; ln -s none dangling
cp --remove-destination a l; cat real; ln -sf real l; cp a l; cat real; cp a dangling
## status: 1
## stdout:
old
new
## stderr:
cp: not writing through dangling symlink 'dangling'

#### mistakes are named
mkdir d e; touch f g; ln f h; ln -s f s; mkdir e/f
cp; cp f; cp none x; cp d x; cp f f; cp f h; cp f s; cp -P s f; cp f g h; cp f g none; cp -t none f
cp -r d f; cp f e; cp f none/x; cp f none/; cp -r d d/in; chmod 0 g; cp g x
## status: 1
## stdout:
## stderr:
cp: missing file operand
Try 'cp --help' for more information.
cp: missing destination file operand after 'f'
Try 'cp --help' for more information.
cp: cannot stat 'none': No such file or directory
cp: -r not specified; omitting directory 'd'
cp: 'f' and 'f' are the same file
cp: 'f' and 'h' are the same file
cp: 'f' and 's' are the same file
cp: 's' and 'f' are the same file
cp: target 'h': Not a directory
cp: target 'none': No such file or directory
cp: target directory 'none': No such file or directory
cp: cannot overwrite non-directory 'f' with directory 'd'
cp: cannot overwrite directory 'e/f' with non-directory
cp: cannot create regular file 'none/x': No such file or directory
cp: cannot create regular file 'none/': Not a directory
cp: cannot copy a directory, 'd', into itself, 'd/in'
cp: cannot open 'g' for reading: Permission denied

#### two sources of one name do not destroy each other
mkdir a b out; echo a > a/f; echo b > b/f; cp a/f b/f out; cat out/f
## status: 0
## stdout:
a
## stderr:
cp: will not overwrite just-created 'out/f' with 'b/f'

#### a failure inside a tree does not stop the rest
mkdir a; touch a/bad a/good; chmod 0 a/bad; cp -r a b; echo $?; ls b
## status: 0
## stdout:
1
good
## stderr:
cp: cannot open 'a/bad' for reading: Permission denied

#### pipes, devices and large files are read
echo piped | cp /dev/stdin a; cp /dev/null b; seq 200000 > c; cp c d; cat a b; cksum d
## status: 0
## stdout:
piped
3581800518 1288895 d

#### holes are kept
truncate -s 5M a; echo end >> a; truncate -s 9M a; cp a b; cksum < a; cksum < b
## status: 0
## stdout:
2222662075 9437184
2222662075 9437184

#### --attributes-only does not put a link in a file's place
echo keep > dest; ln -s elsewhere link
cp -a --attributes-only link dest; echo "status $?"; cat dest
## status: 0
## stdout:
status 1
keep
## stderr:
cp: cannot create symbolic link 'dest': File exists

#### with -p the copy is private until it is whole
mkfifo -m 644 pipe; cp -p pipe copy &
{ until [ -f copy ]; do sleep 0.01; done; stat -c %a copy > seen; } > pipe
wait; cat seen; stat -c %a copy
## status: 0
## stdout:
600
644

#### the backup goes back if the copy cannot be made
echo keep > dest; echo new > source; chmod 0 source
cp -b source dest; echo "status $?"; grep . dest*
## status: 0
## stdout:
status 1
keep
## stderr:
cp: cannot open 'source' for reading: Permission denied

#### a replaced file gets the holes of its source
truncate -s 3M source; echo end >> source; truncate -s 6M source; echo old > dest
cp --remove-destination source dest; cmp source dest; (( $(stat -c %b dest) < 4096 )) && echo sparse
## status: 0
## stdout:
sparse

#### a source in two spellings is copied once
echo 1 > a; mkdir d; cp ./a a d/../a d; ls d
## status: 0
## stdout:
a
## stderr:
cp: warning: source file 'a' specified more than once
cp: warning: source file 'd/../a' specified more than once

#### --parents -p sets the mode of a folder that exists
mkdir -p a/b e/a; chmod 700 a; touch a/b/f; cp -p --parents a/b/f e; stat -c %a e/a e
## status: 0
## stdout:
700
755

#### a directory is closed to others until it is filled
umask 002; mkdir d; mkfifo d/pipe; mkdir -m 2775 shared
cp -R --copy-contents d plain & stat -c %a plain > d/pipe; wait
cp -R --copy-contents --preserve=ownership d shared/owned & stat -c %a shared/owned > d/pipe; wait
cat plain/pipe shared/owned/pipe; stat -c %a plain shared/owned
## status: 0
## stdout:
755
2700
775
2775
