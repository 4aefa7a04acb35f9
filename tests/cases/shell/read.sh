#### the last name takes the rest
for line in ' a  b  c ' a '' 'a b\ c d'; do read x y <<<"$line"; echo "[$x][$y]"; done; read <<<' a\b '; echo "[$REPLY]"
## status: 0
## stdout:
[a][b  c]
[a][]
[][]
[a][b c d]
[ ab ]

#### a single trailing separator is dropped
for line in a:b: a:b:: a::b ': a : b' 'a :'; do IFS=': ' read x y <<<"$line"; IFS=': ' read -a all <<<"$line"; echo "[$x][$y] ${#all[@]}"; done
## status: 0
## stdout:
[a][b] 2
[a][b::] 3
[a][:b] 3
[][a : b] 3
[a][] 1

#### backslashes
printf 'a\\\nb\\:c:d\ne\\\n' | { IFS=: read x y; read -r z; echo "[$x][$y][$z]"; }
## status: 0
## stdout:
[ab:c][d][e\]

#### takes nothing past its line
printf 'a\nb,c\0d\ne\n' | { read x; read -d , y; read -d '' z; echo $x $y $z; cat; }
## status: 0
## stdout:
a b c
d
e

#### the end of input still assigns
printf 'a b' | { read x y; echo $? $x $y; read x; echo "$? [$x]"; }
## status: 0
## stdout:
1 a b
1 []

#### counts are in characters
printf 'éaü\nb c\nd' | { read -n 2 x; read -n 5 y; read -N 4 z; read -n 0 none; echo "$? [$x][$y][$z][$none]"; cat; echo; }
## status: 0
## stdout:
0 [éa][ü][b c
][]
d

#### NUL bytes are dropped
printf 'a\0b\n' | { read -r x; echo $x; }
## status: 0
## stdout:
ab

#### long lines
printf '%0200000d\nnext\n' 1 | { read x; read y; echo ${#x} $y; }
## status: 0
## stdout:
200000 next

#### a multibyte separator
IFS=é read x y z <<<'aébèécé'; echo "[$x][$y][$z]"
## status: 0
## stdout:
[a][bè][c]

#### a timeout keeps what has arrived
mkfifo pipe; exec 3<>pipe; read -t 0 -u 3; echo $?; printf ab >&3; read -t 0 -u 3; echo $?; read -t .05 -u 3 x; echo $? $x
## status: 0
## stdout:
1
0
142 ab

#### elements as targets
declare -A map; read 'list[1]' 'map[k]' <<<'a b'; declare -p list map
## status: 0
## stdout:
declare -a list=([1]="a")
declare -A map=([k]="b" )

#### errors
for args in 1x '-u 9' '-n x' '-t 1x' '-a a[0]'; do read "${args% *}" ${args#"${args% *}"} 2>&1 <<<a; echo $?; done
readonly fixed=1; read fixed 2>&1 <<<a; read 2>&1 <.; echo $?
## status: 0
## stdout:
bash: line 1: read: `1x': not a valid identifier
1
bash: line 1: read: 9: invalid file descriptor: Bad file descriptor
1
bash: line 1: read: x: invalid number
1
bash: line 1: read: 1x: invalid timeout specification
1
bash: line 1: read: `a[0]': not a valid identifier
1
bash: line 2: fixed: readonly variable
bash: line 2: read: read error: 0: Is a directory
1

#### a trap does not end the wait
mkfifo pipe; exec 3<>pipe; trap 'echo from the trap >&3' USR1; { sleep 0.1; kill -USR1 $$; } & read -u 3 line; echo $? $line
## status: 0
## stdout:
0 from the trap
