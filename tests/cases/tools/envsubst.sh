#### only plain references are replaced
echo '$A ${A}b $Ab ${A:-x} $1 $$A ${ $' | A='a b' envsubst
## status: 0
## stdout:
a b a bb  ${A:-x} $1 $a b ${ $

#### the variables can be limited and listed
echo '$A $B ${C}' | A=1 B=2 C=3 envsubst '$A,${C}'
envsubst -v '$A,${C}'
## status: 0
## stdout:
1 $B 3
A
C
