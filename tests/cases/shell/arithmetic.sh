#### operators, bases and overflow
echo $((7 / -2)) $((-7 % 3)) $((2 ** 63)) $((1 << 65)) $((36#zz)) $((64#@_)) $((0x1F + 010))
echo $((-9223372036854775808 / -1)) $((1 ? 2 : 3, 4)) $((!0 + ~0)) $((- -3)) $((0 && 1 / 0))
## status: 0
## stdout:
-3 -1 -9223372036854775808 2 1295 4031 39
-9223372036854775808 4 0 3 0

#### variables hold expressions
a=b b='c + 1' c=2 blank=' '
echo $((a * 2)) $(($b * 2)) $((blank)) $((unset_name))
## status: 0
## stdout:
6 4 0 0

#### assignment operators evaluate a subscript once
a=(1 2 3) i=0
((a[i++] += 10, a[i++]++, a[-1] <<= 2))
echo "${a[*]}" $i
## status: 0
## stdout:
11 3 12 2

#### an error drops the line, and the script goes on
echo $((1 / 0)); echo same line
echo next $?
((2 ** -1)); echo $?
let '1 +' x=1; echo $? "$x"
[[ 08 -eq 8 ]]; echo $?
## status: 0
## stdout-escaped:
next 1\n
1\n
1 \n
1\n
## stderr:
bash: line 1: 1 / 0: division by 0 (error token is "0")
bash: line 3: ((: 2 ** -1: exponent less than 0 (error token is "1")
bash: line 4: let: 1 +: syntax error: operand expected (error token is "+")
bash: line 5: [[: 08: value too great for base (error token is "08")

#### an error in a subscript ends a command string
a=(1)
echo ${a[1 +]}
echo never
## status: 1
## stdout:
## stderr:
bash: line 2: 1 +: syntax error: operand expected (error token is "+")

#### an error in an integer variable's value
declare -i n
n='1 +'
echo after $?
## status: 1
## stdout:
## stderr:
bash: line 2: 1 +: syntax error: operand expected (error token is "+")

#### errors name the parameter of a slice
s=abc
echo ${s:1 +}
echo ${s:1:-5}
echo $?
## status: 0
## stdout:
1
## stderr:
bash: line 2: s: 1 +: syntax error: operand expected (error token is "+")
bash: line 3: -5: substring expression < 0

#### errors in expanded expressions show the expanded text
x=100 y=0
echo $(($x / $y + 22))
## status: 1
## stdout:
## stderr:
bash: line 2: 100 / 0 + 22: division by 0 (error token is "0 + 22")

#### a variable that refers to itself
x=x
echo $((x))
echo after
## status: 0
## stdout:
after
## stderr:
bash: line 2: x: expression recursion level exceeded (error token is "x")

#### readonly variables in arithmetic
readonly r=1
((r++)); echo $?
echo $((r = 2)); echo same
echo next
## status: 0
## stdout:
1
next
## stderr:
bash: line 2: r: readonly variable
bash: line 3: r: readonly variable

#### negative values from expansions
n=-2
echo $(($n ** 2)) $((3 - $n)) $((3 -$n)) $((-$n))
## status: 0
## stdout:
4 5 5 2

#### associative keys in arithmetic
declare -A count
for key in 'a b' 'x]y' '$(echo no)' "it's"; do ((count[$key]++)); let 'count[$key]++'; done
declare -p count
## status: 0
## stdout:
declare -A count=(["\$(echo no)"]="2" ["it's"]="2" ["a b"]="2" ["x]y"]="2" )

#### nounset in arithmetic
set -u
a=(1)
echo $((a[5]))
echo $((missing + 1))
echo never
## status: 127
## stdout:
0
## stderr:
bash: line 4: missing: unbound variable

#### bad subscripts
a=(5 6)
echo $((a[-3]))
echo $((a[@]))
## status: 0
## stdout:
0
0
## stderr:
bash: line 2: a: bad array subscript
bash: line 3: a[@]: bad array subscript
