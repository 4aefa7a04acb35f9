#### lines with and without their ends
printf 'a\n\nb' >f; mapfile <f; readarray -t lines <f; mapfile none </dev/null; declare -p MAPFILE lines none
## status: 0
## stdout:
declare -a MAPFILE=([0]=$'a\n' [1]=$'\n' [2]="b")
declare -a lines=([0]="a" [1]="" [2]="b")
declare -a none=()

#### skip, count and origin leave the rest unread
list=(x y z w); seq 6 | { mapfile -t -s 1 -n 2 -O 1 list; echo "${list[@]}"; cat; }
## status: 0
## stdout:
x 2 3 w
4
5
6

#### other delimiters
printf 'a b\0c\n\0' | { mapfile -d '' list; declare -p list; }; mapfile -td , -u 3 list 3<<<'a,b'; declare -p list
## status: 0
## stdout:
declare -a list=([0]="a b" [1]=$'c\n')
declare -a list=([0]="a" [1]=$'b\n')

#### the callback runs before the assignment
show() { echo "$1 $2 ${#list[@]}"; }; mapfile -t -C show -c 2 list < <(printf '%s\n' a "b'" c d e)
## status: 0
## stdout:
1 b' 1
3 d 3

#### many lines
mapfile -t list < <(seq 50000); echo ${#list[@]} ${list[31999]}
## status: 0
## stdout:
50000 32000

#### errors
declare -A map; for args in map 1x '-n -1' '-c 0' '-O x'; do mapfile $args 2>&1 </dev/null; echo $?; done
## status: 0
## stdout:
bash: line 1: mapfile: map: not an indexed array
1
bash: line 1: mapfile: `1x': not a valid identifier
1
bash: line 1: mapfile: -1: invalid line count
1
bash: line 1: mapfile: 0: invalid callback quantum
1
bash: line 1: mapfile: x: invalid array origin
1
