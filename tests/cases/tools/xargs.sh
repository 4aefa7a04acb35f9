#### blanks, quotes and backslashes
printf '%s\n' "a  'b c'" '"d e"f g\ h ""' | xargs printf '[%s]\n'
## status: 0
## stdout:
[a]
[b c]
[d ef]
[g h]
[]

#### an unmatched quote fails after what came before it
echo "a 'b" | xargs; echo $?
## status: 0
## stdout:
a
1
## stderr:
xargs: unmatched single quote; by default quotes are special to xargs unless you use the -0 option

#### other delimiters
printf 'a b\0\0"c\0' | xargs -0 printf '[%s]\n'; printf 'a b\nc\n' | xargs -d '\n' -n1; printf 'a,b' | xargs -d, -n1; printf 'a:b' | xargs -d '\x3a'
## status: 0
## stdout:
[a b]
[]
["c]
a b
c
a
b
a b

#### limits on items, lines and bytes
seq 5 | xargs -n2; printf 'a b\nc \nd\n\ne\n' | xargs -L1; seq 5 | xargs -l2; seq 9 | xargs -s 12
seq 9 | xargs -x -n5 -s 12; echo $?; echo toolong | xargs -s 8; echo $?
## status: 0
## stdout:
1 2
3 4
5
a b
c d
e
1 2
3 4
5
1 2 3
4 5 6
7 8 9
1
1
## stderr:
xargs: argument list too long
xargs: argument line too long

#### a long input is split
seq 100000 | xargs sh -c 'echo $#' sh
## status: 0
## stdout:
23693
21842
21842
21842
10781

#### replacing a marker
printf '  a b \n\nc\n' | xargs -I{} echo '<{}>' {}; echo x | xargs -i echo {}.bak; echo x | xargs -n1 -I % echo %%; xargs -I{} echo never < /dev/null
## status: 0
## stdout-escaped:
<a b > a b \n
<c> c\n
x.bak\n
xx\n
## stderr:
xargs: warning: options --max-args and --replace/-I/-i are mutually exclusive, ignoring previous --max-args value

#### empty input
xargs echo once < /dev/null; echo ' ' | xargs -r echo never; echo 'a END b' | xargs -E END
## status: 0
## stdout:
once
a

#### commands do not read the items
echo a b | xargs -n1 sh -c 'cat; echo $0'; echo a > list; echo input | xargs -a list sh -c 'cat; echo $0'
## status: 0
## stdout:
a
b
input
a

#### statuses
seq 2 | xargs -n1 sh -c 'echo $0; exit 3'; echo $?; seq 2 | xargs -n1 sh -c 'echo $0; exit 255'; echo $?
for codes in '1 255' '1 255 0'; do echo $codes | xargs -n1 sh -c 'exit $0'; echo $?; done
echo | xargs sh -c 'kill $$'; echo $?; touch plain; echo | xargs ./plain; echo $?; echo | xargs nothing-here; echo $?
## status: 0
## stdout:
1
2
123
1
124
124
123
125
126
127
## stderr:
xargs: sh: exited with status 255; aborting
xargs: sh: exited with status 255; aborting
xargs: sh: exited with status 255; aborting
xargs: sh: terminated by signal 15
xargs: ./plain: Permission denied
xargs: nothing-here: No such file or directory

#### commands are shown
echo "a 'b c'" | xargs -t echo
## status: 0
## stdout:
a b c
## stderr:
echo a 'b c'

#### commands run in parallel
mkfifo meet
printf '%s\n' 'cat meet' 'echo met > meet' | xargs -P2 -d '\n' -n1 sh -c
## status: 0
## stdout:
met

#### a free slot is refilled while another is busy
mkfifo meet
printf '%s\n' 'cat meet' true true 'echo slot $N > meet' | xargs -P2 --process-slot-var=N -d '\n' -n1 sh -c
seq 50 | xargs -P0 -n1 | sort -n | tail -1
## status: 0
## stdout:
slot 1
50

#### bad options
for option in -n0 -nx -P-1 -dab -Z; do xargs $option < /dev/null; echo $?; done
## status: 0
## stdout:
1
1
1
1
1
## stderr:
xargs: value 0 for -n option should be >= 1
Try 'xargs --help' for more information.
xargs: invalid number "x" for -n option
Try 'xargs --help' for more information.
xargs: value -1 for -P option should be >= 0
Try 'xargs --help' for more information.
xargs: Invalid input delimiter specification ab: the delimiter must be either a single character or an escape sequence starting with \.
xargs: invalid option -- 'Z'
Try 'xargs --help' for more information.

#### -x refuses a line that does not fit whole
echo aaaa bbbb cccc | xargs -x -n3 -s 16 echo
## status: 1
## stdout:
## stderr:
xargs: argument list too long
