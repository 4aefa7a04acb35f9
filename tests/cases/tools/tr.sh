#### translating
echo 'Hello, World' | tr a-z A-Z; echo Hello | tr '[:upper:][:lower:]' '[:lower:][:upper:]'
echo abcde | tr a-e 'x[y*]z'; echo abc | tr abc X; echo abc | tr -t abc X; echo 'a b' | tr ' \141' '\n\\'
## status: 0
## stdout:
HELLO, WORLD
hELLO
xyyyz
XXX
Xbc
\
b

#### deleting and squeezing
echo 'a1  b22' | tr -d 0-9; echo 'a1  b22' | tr -s ' 2'; echo 'one, two!' | tr -cs '[:alpha:]' '\n'; echo aXbb | tr -ds X b
printf 'a\0\377\r\n' | tr -cd '[:print:]\n'
## status: 0
## stdout:
a  b
a1 b2
one
two
ab
a

#### mistakes are named
tr; tr a; tr -d a b; tr z-a x; tr '[:nope:]' x; tr a ''
## status: 1
## stdout:
## stderr:
tr: missing operand
Try 'tr --help' for more information.
tr: missing operand after ‘a’
Two strings must be given when translating.
Try 'tr --help' for more information.
tr: extra operand ‘b’
Only one string may be given when deleting without squeezing repeats.
Try 'tr --help' for more information.
tr: range-endpoints of 'z-a' are in reverse collating sequence order
tr: invalid character class ‘nope’
tr: when not truncating set1, string2 must be non-empty
