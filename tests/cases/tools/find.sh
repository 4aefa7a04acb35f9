#### roots keep their spelling
mkdir -p d/e; touch d/e/f
find | sort; find d/ | sort; find ./d/e/f d/e// -type f; find missing d/e/f; echo $?
## status: 0
## stdout:
.
./d
./d/e
./d/e/f
d/
d/e
d/e/f
./d/e/f
d/e//f
d/e/f
1
## stderr:
find: ‘missing’: No such file or directory

#### names and paths
mkdir -p src/Lib; touch src/a.c src/.b.c src/Lib/C.C 'src/[x]'
for test in '-name *.c' '-iname *.c' '-name ?.[a-c]' '-path */Lib/*' '-ipath *lib' '-name \[x]' '-name src'; do
  set -f; echo "$test:" $(find src/ $test | sort)
done
## status: 0
## stdout:
-name *.c: src/.b.c src/a.c
-iname *.c: src/.b.c src/Lib/C.C src/a.c
-name ?.[a-c]: src/a.c
-path */Lib/*: src/Lib/C.C
-ipath *lib: src/Lib
-name \[x]: src/[x]
-name src: src/

#### regular expressions match the whole path
touch a1.txt b22.md c.txt
find . -regex '.*[0-9]+\.\(txt\|md\)' | sort; find . -regex 'c.txt'; find . -iregex './C.*'
find . -regextype posix-extended -regex '.*[0-9]{2}\.(md|x)'; find . -regextype sed -regex '.*/a[0-9]\{1\}.*'
## status: 0
## stdout:
./a1.txt
./b22.md
./c.txt
./b22.md
./a1.txt

#### operators
touch a b c
find . -name a -o -name b | sort; find . -name a -o -name b -print; find . -type f ! -name a -not -name b
find . \( -name a -o -name c \) -a -printf '%f\n' | sort; find a -false , -print; find a -print -print; find a ! ! -true
## status: 0
## stdout:
./a
./b
./b
./c
a
c
a
a
a
a

#### depth
mkdir -p a/b/c
find a -maxdepth 1; find a -mindepth 2; find a -depth; find a -maxdepth 0; find a -name c -mindepth 1 -maxdepth 1
## status: 0
## stdout:
a
a/b
a/b/c
a/b/c
a/b
a
a

#### pruning and quitting
mkdir -p src/x node_modules/y; touch src/x/a.js node_modules/y/b.js
find . -name node_modules -prune -o -name '*.js' -print; find . -name src -prune; find src -print -quit; find src -depth -prune; find src -quit
## status: 0
## stdout:
./src/x/a.js
./src
src
src/x/a.js
src/x
src

#### types and links
mkdir d; touch f; ln -s f good; ln -s none broken; ln -s d dir; mkfifo pipe; ln f hard
for test in '-type f' '-type l' '-type d,p' '-xtype l' '-xtype f' '-lname no*' '-samefile f' '-type f -links 2'; do
  set -f; echo "$test:" $(find . -mindepth 1 $test | sort) / $(find -L . -mindepth 1 $test | sort)
done; find . -inum "$(stat -c %i pipe)"
## status: 0
## stdout:
-type f: ./f ./hard / ./f ./good ./hard
-type l: ./broken ./dir ./good / ./broken
-type d,p: ./d ./pipe / ./d ./dir ./pipe
-xtype l: ./broken / ./broken ./dir ./good
-xtype f: ./f ./good ./hard / ./f ./hard
-lname no*: ./broken / ./broken
-samefile f: ./f ./hard / ./f ./good ./hard
-type f -links 2: ./f ./hard / ./f ./good ./hard
./pipe

#### following links
mkdir d; touch d/f; ln -s d link
find link; find link/; find -H link; find link -follow -type f; ln -s . d/loop; find -L d | sort; echo "${PIPESTATUS[0]}"
## status: 0
## stdout:
link
link/
link/f
link
link/f
link/f
d
d/f
1
## stderr:
find: File system loop detected; ‘d/loop’ is part of the same file system loop as ‘d’.

#### sizes round up
: > 0; head -c 1 /dev/zero > 1; head -c 1024 /dev/zero > 1024; head -c 1025 /dev/zero > 1025; mkdir empty
for size in 0 1 -1k 1k +1k 1024c -1025c -2M 3; do echo "$size:" $(find . -type f -size $size | sort); done; find . -empty | sort
## status: 0
## stdout:
0: ./0
1: ./1
-1k: ./0
1k: ./1 ./1024
+1k: ./1025
1024c: ./1024
-1025c: ./0 ./1 ./1024
-2M: ./0 ./1 ./1024 ./1025
3: ./1025
./0
./empty

#### permissions and owners
touch a b c; chmod 644 a; chmod 755 b; chmod 200 c
for test in '-perm 644' '-perm -u+x' '-perm /022' '-perm /a=r' '-perm u=w' -executable -readable -writable '-user user' '-uid +999' '-group root' -nouser; do
  echo "$test:" $(find . -type f $test | sort)
done
## status: 0
## stdout:
-perm 644: ./a
-perm -u+x: ./b
-perm /022:
-perm /a=r: ./a ./b
-perm u=w: ./c
-executable: ./b
-readable: ./a ./b
-writable: ./a ./b ./c
-user user: ./a ./b ./c
-uid +999: ./a ./b ./c
-group root:
-nouser:

#### ages
touch now; touch -d '90 minutes ago' hours; touch -d '36 hours ago' day; touch -d '10 days ago' old
for test in '-mtime 0' '-mtime 1' '-mtime +0' '-mtime +1' '-mtime -2' '-mmin -5' '-mmin +60' '-mmin 91' '-atime +7' '-cmin -5' '-mtime -0.5' '-daystart -mtime +5'; do
  echo "$test:" $(find . -type f $test | sort)
done
## status: 0
## stdout:
-mtime 0: ./hours ./now
-mtime 1: ./day
-mtime +0: ./day ./old
-mtime +1: ./old
-mtime -2: ./day ./hours ./now
-mmin -5: ./now
-mmin +60: ./day ./hours ./old
-mmin 91: ./hours
-atime +7: ./old
-cmin -5: ./day ./hours ./now ./old
-mtime -0.5: ./hours ./now
-daystart -mtime +5: ./old

#### newer than a file or a date
touch -d 2020-01-01 a; touch -d 2021-01-01 b; touch -d 2022-01-01 c
find . -type f -newer b; find . -newermt 2020-06-01 ! -newermt '2021-06-01 12:00'; find . -type f -anewer b; find . -newermt '1 hour ago'; find a -newercm c
## status: 0
## stdout:
./c
./b
./c
.
a

#### printf
mkdir -p d/e; echo hello > d/e/f; chmod 640 d/e/f; ln -s e/f d/l; touch -d '2020-01-02 03:04:05.5' d/e/f
find d -name f -printf '%p|%f|%h|%P|%H|%d|%s|%m|%#m|%M|%n|%u|%g|%U|%y|%%\n%t|%T@|%T+|%TY-%Tm-%Td %TH:%TM|%.2TS|%AF|%Tc\n'
find d/l -printf '%y%Y %l\t[%-5f][%5f][%.1p][%03d]\101\\\n\cunseen'; find d/ / . -maxdepth 0 -printf '%h|%f\n'
## status: 0
## stdout:
d/e/f|f|d/e|e/f|d|2|6|640|0640|-rw-r-----|1|user|user|1000|f|%
Thu Jan  2 03:04:05.5000000000 2020|1577934245.5000000000|2020-01-02+03:04:05.5000000000|2020-01-02 03:04|05|2020-01-02|Thu Jan  2 03:04:05 2020
lf e/f	[l    ][    l][d][000]A\
d|d/
|/
.|.

#### listing
echo hello > 'a b'; chmod 644 'a b'; touch -d 2020-01-02 'a b'; find 'a b' -ls | tr -s ' ' | cut -d' ' -f4-
## status: 0
## stdout:
-rw-r--r-- 1 user user 6 Jan 2 2020 a\ b

#### printing to files, and with NUL
touch $'a\nb'
find . -type f -print0 | od -An -c; find . -name 'a*' -fprint ../tmp/out -fprintf ../tmp/out '%y\n'; cat /tmp/out; printf '.\0' | find -files0-from - -type d
## status: 0
## stdout:
   .   /   a  \n   b  \0
./a
b
f
.

#### running a command for each file
echo x > a; echo y > b
find . -type f -exec grep -q x {} \; -print; find a -print -exec echo {}.bak '<{}>' + \; -print; find a -exec false \; ; echo $?; find a -exec nothing-here \; -print
## status: 0
## stdout:
./a
0
## stderr:
find: Only one instance of {} is supported with -exec ... +
find: ‘nothing-here’: No such file or directory

#### running a command for many files
mkdir d; (cd d; seq -f 'a-rather-long-file-name-%05g' 6000 | xargs touch)
find d -type f -exec sh -c 'echo $#' sh {} + | awk '{ n += $1 } END { print n, NR }'; find d -maxdepth 0 -exec false {} +; echo $?; find d -name none -exec false {} +; echo $?
## status: 0
## stdout:
6000 2
1
0

#### running a command in the file's directory
mkdir -p d/e; touch d/e/f d/e/g
find d -name f -execdir sh -c 'echo "${PWD##*/} $1"' sh {} \; ; find d -type f -execdir sh -c 'echo "${PWD##*/} $#"' sh {} +
## status: 0
## stdout:
e ./f
e 2

#### asking first
touch a b; printf 'n\ny\n' | find a b -ok echo {} \;
## status: 0
## stdout:
b
## stderr-escaped:
< echo ... a > ? < echo ... b > ?\x20

#### deleting
mkdir -p d/empty/inner d/full; touch d/full/a.o d/full/b.c
find d -name '*.o' -delete; find d -type d -empty -delete; find d | sort; find d -name full -delete; echo $?; find . -delete; ls -A
## status: 0
## stdout:
d
d/full
d/full/b.c
1
## stderr:
find: cannot delete ‘d/full’: Directory not empty

#### a directory that cannot be read
mkdir -p d/locked; chmod 0 d/locked; find d; echo $?; find d -name locked -prune; echo $?; chmod 700 d/locked
## status: 0
## stdout:
d
d/locked
1
d/locked
0
## stderr:
find: ‘d/locked’: Permission denied

#### mistakes in the expression
for words in -nope -name '-name a b' '-type x' '-o' '( -print' '-print )' '( )' '!' '-size 1x' '-mtime x' '-maxdepth x' '-perm 9' '-user nobody-here' '-newer none' '-exec echo' '-exec echo {} {} +'; do
  find . $words; echo -n "$? "
done
## status: 0
## stdout-escaped:
1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1\x20
## stderr:
find: unknown predicate `-nope'
find: missing argument to `-name'
find: paths must precede expression: `b'
find: Unknown argument to -type: x
find: invalid expression; you have used a binary operator '-o' with nothing before it.
find: invalid expression; I was expecting to find a ')' somewhere but did not see one.
find: you have too many ')'
find: invalid expression; empty parentheses are not allowed.
find: expected an expression after '!'
find: invalid -size type `x'
find: invalid argument `x' to `-mtime'
find: Expected a positive decimal integer argument to -maxdepth, but got ‘x’
find: invalid mode ‘9’
find: ‘nobody-here’ is not the name of a known user
find: ‘none’: No such file or directory
find: missing argument to `-exec'
find: Only one instance of {} is supported with -exec ... +

#### a tree as deep as a path can be long
deep=$(printf 'd/%.0s' {1..2045}); mkdir -p "$deep"; echo hit > "${deep}f"; find . -name f -printf "%d\n"; find d -delete; ls
## status: 0
## stdout:
2046

#### %h and %f split a start point as written
mkdir -p a/b; find a/b/ a ./a/b -maxdepth 0 -printf '[%h] [%f]\n'
## status: 0
## stdout:
[a] [b/]
[.] [a]
[./a] [b]

#### a socket is not taken for a pipe
mkfifo pipe; python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("socket")'
find . -mindepth 1 -printf '%y %f\n' | sort
## status: 0
## stdout:
p pipe
s socket

#### a list of types must be well formed
for list in f,f f, ''; do find . -type "$list"; done
## status: 1
## stdout:
## stderr:
find: Duplicate file type 'f' in the argument list to -type.
find: Last file type in list argument to -type is missing, i.e., list is ending on: ','
find: Arguments to -type should contain at least one letter
