#### whole numbers
for operands in 3 '98 102' '5 1' '10 -4 -3' '-w 8 10' '-w -1 1' '99999999999999999999 100000000000000000001'; do seq -s, $operands; done
seq 100000 | cksum; seq 1 inf | head -2
## status: 0
## stdout:
1,2,3
98,99,100,101,102
10,6,2,-2
08,09,10
-1,00,01
99999999999999999999,100000000000000000000,100000000000000000001
2052179976 588895
1
2

#### fractions are exact
seq -s, 0.1 0.1 0.5; seq -s, -w 0 2.5 10; seq -s, 1e2 5e1 2e2; seq -s, 1 0.5 2.25
## status: 0
## stdout:
0.1,0.2,0.3,0.4,0.5
00.0,02.5,05.0,07.5,10.0
100,150,200
1.0,1.5,2.0

#### formats
seq -f 'n%03g.txt' 2; seq -f %.2e 1000 1000; seq -f '%-5.1f|%%' 1; seq -f %g 1000000 1000000
## status: 0
## stdout:
n001.txt
n002.txt
1.00e+03
1.0  |%
1e+06

#### mistakes are named
seq; seq x; seq 1 0 2; seq -f %d 1
## status: 1
## stdout:
## stderr:
seq: missing operand
Try 'seq --help' for more information.
seq: invalid floating point argument: ‘x’
Try 'seq --help' for more information.
seq: invalid Zero increment value: ‘0’
Try 'seq --help' for more information.
seq: format ‘%d’ has unknown %d directive

#### a negative zero keeps its sign
seq -0 1; seq -w -0.0 .5 1; seq -f %g -0 1; seq 1 -1 -0
## status: 0
## stdout:
-0
1
-0.0
00.5
01.0
-0
1
1
0
