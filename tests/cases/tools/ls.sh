#### names are sorted by bytes and hidden ones need -a or -A
touch b a Z .dot; mkdir sub
ls; echo --; ls -a; echo --; ls -A; echo --; ls -r
## status: 0
## stdout:
Z
a
b
sub
--
.
..
.dot
Z
a
b
sub
--
.dot
Z
a
b
sub
--
sub
b
a
Z

#### the long format shows real modes, links, owners, sizes and times
printf 12345 > data; ln data twin; ln -s data link; mkfifo pipe; touch tool
chmod 640 data; chmod 4755 tool
touch -h -d '2020-03-04 05:06:07' data link pipe tool
ls -l data link pipe tool
ls -n --full-time data; ls -og --time-style=long-iso data; ls -l --time-style=+%Y data
## status: 0
## stdout:
-rw-r----- 2 user user 5 Mar  4  2020 data
lrwxrwxrwx 1 user user 4 Mar  4  2020 link -> data
prw-r--r-- 1 user user 0 Mar  4  2020 pipe
-rwsr-xr-x 1 user user 0 Mar  4  2020 tool
-rw-r----- 2 1000 1000 5 2020-03-04 05:06:07.000000000 +0000 data
-rw-r----- 2 5 2020-03-04 05:06 data
-rw-r----- 2 user user 5 2020 data

#### a long listing of a folder starts with its total
ls -l; head -c 5000 /dev/zero > f; ls -l | head -1; ls -s
## status: 0
## stdout:
total 0
total 8
total 8
8 f

#### human sizes round up
truncate -s 1025 a; truncate -s 10M b; truncate -s 999 c
ls -lh a b c | cut -d' ' -f5- | awk '{ print $1, $NF }'
## status: 0
## stdout:
1.1K a
10M b
999 c

#### sorting by time, size, extension and version
printf 1 > v10.b; printf 123 > v9.c; printf 12 > v1.a
touch -d 2001-01-01 v9.c; touch -d 2002-01-01 v10.b; touch -d 2003-01-01 v1.a
ls -t; ls -tr; ls -S; ls -X; ls -v
## status: 0
## stdout:
v1.a
v10.b
v9.c
v9.c
v10.b
v1.a
v9.c
v1.a
v10.b
v1.a
v10.b
v9.c
v1.a
v9.c
v10.b

#### recursion and several operands name each folder
mkdir -p a/b c; touch a/f a/b/g top
ls -R; echo --; ls c top a; echo --; ls -d a c */
## status: 0
## stdout:
.:
a
c
top

./a:
b
f

./a/b:
g

./c:
--
top

a:
b
f

c:
--
a
a/
c
c/

#### indicators
mkdir d; touch f x; chmod +x x; ln -s d l; mkfifo p
ls -F; ls -p; ls --file-type; ls -FL; ls --group-directories-first
## status: 0
## stdout:
d/
f
l@
p|
x*
d/
f
l
p
x
d/
f
l@
p|
x
d/
f
l/
p|
x*
d
l
f
p
x

#### columns, rows and commas
touch alpha beta gamma delta epsilon zeta eta theta
ls -C -w 30; ls -x -w 30; ls -m -w 30; dir
## status: 0
## stdout:
alpha  delta	eta    theta
beta   epsilon	gamma  zeta
alpha  beta   delta  epsilon
eta    gamma  theta  zeta
alpha, beta, delta, epsilon,
eta, gamma, theta, zeta
alpha  beta  delta  epsilon  eta  gamma  theta	zeta

#### a missing operand gives status 2 and the rest is listed
touch here; ls gone here
## status: 2
## stdout:
here
## stderr:
ls: cannot access 'gone': No such file or directory

#### an unreadable folder
mkdir locked; chmod 0 locked; ls locked
## status: 2
## stdout:
## stderr:
ls: cannot open directory 'locked': Permission denied

#### odd names are raw unless quoting is asked for
touch 'a b' $'new\nline' $'\xff' é
ls; ls -b; ls -Q; ls --quoting-style=shell-escape
## status: 0
## stdout-escaped:
a b\n
new\n
line\n
é\n
\xff\n
a\\ b\n
new\\nline\n
é\n
\\377\n
"a b"\n
"new\\nline"\n
"é"\n
"\\377"\n
'a b'\n
'new'$'\\n''line'\n
é\n
''$'\\377'\n

#### patterns hide names
touch a.o b.c c.c~; ls -I '*.o'; ls -B; ls --hide='*.c'
## status: 0
## stdout:
b.c
c.c~
a.o
b.c
a.o
c.c~

#### hard links share an inode
touch a; ln a b; touch c; ls -i a b c | awk '{ print $1 }' | uniq | wc -l
## status: 0
## stdout:
2

#### colours
mkdir d; touch f x; chmod +x x
LS_COLORS='di=01;34:ex=01;32' ls --color=always; ls --color=auto
## status: 0
## stdout-escaped:
\x1b[0m\x1b[01;34md\x1b[0m\n
f\n
\x1b[01;32mx\x1b[0m\n
d\n
f\n
x\n

#### a link to a folder is followed unless -l or -d is given
mkdir d; touch d/in; ln -s d l; ln -s none broken
ls l; ls -d l; ls -l l | cut -c1; ls -l l/ | tail -1 | cut -c1; ls broken
## status: 0
## stdout:
in
l
l
-
broken

#### a device shows its numbers
ls -l /dev/null | awk '{ print $1, $5, $6 }'
## status: 0
## stdout:
crw-rw-rw- 1, 3

#### a bad option is reported as getopt does
ls -y; ls --nope
## status: 2
## stdout:
## stderr:
ls: invalid option -- 'y'
Try 'ls --help' for more information.
ls: unrecognized option '--nope'
Try 'ls --help' for more information.

#### -RL lists a folder under each name, but not inside itself
mkdir -p real/sub; ln -s real view; ls -RL; ln -s .. real/sub/up; ls -RL real 2> /dev/null | grep -c :; echo "${PIPESTATUS[0]}"
## status: 0
## stdout:
.:
real
view

./real:
sub

./real/sub:

./view:
sub

./view/sub:
2
2

#### the built-in colours mark programs and open directories
touch program; chmod +x program; mkdir -m 777 open; TERM=xterm ls --color=always | cat -v
## status: 0
## stdout:
^[[0m^[[34;42mopen^[[0m
^[[01;32mprogram^[[0m

#### -v takes all of a hidden name of letters for a suffix
touch .0 .9 .10 .A .z .z.1 0 A; ls -vA
## status: 0
## stdout:
.A
.z
.0
.9
.10
.z.1
0
A

#### short names fit a narrow line
touch a b; ls -x -w4 -T0
## status: 0
## stdout:
a  b
