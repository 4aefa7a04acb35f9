#### separators
printf 'a\nb\nc' | tac; echo; printf a,b,c, | tac -s,; echo; printf ,a,b | tac -bs,; echo; printf a1b2c3 | tac -rs '[0-9]'
## status: 0
## stdout-escaped:
cb\n
a\n
\n
c,b,a,\n
,b,a\n
c3b2a1

#### more than fits in memory, from a file and a pipe
seq 1500000 > f; tac f | cksum; cat f | tac | cksum
## status: 0
## stdout:
4142203490 10888896
4142203490 10888896
