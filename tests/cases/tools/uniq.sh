#### runs
printf '%s\n' a a b c C c c > f; for options in '' -c -d -u -D -ic --group --all-repeated=separate; do uniq $options f | paste -sd,; done
## status: 0
## stdout:
a,b,c,C,c
      2 a,      1 b,      1 c,      1 C,      2 c
a,c
b,c,C
a,a,c,c
      2 a,      1 b,      4 c
a,a,,b,,c,,C,,c,c
a,a,,c,c

#### parts of lines
printf '%s\n' '1 ax' '2 ax' '3 ay' > f; uniq -f1 f; uniq -s2 -w1 f; uniq -f1 f out; cat out
## status: 0
## stdout:
1 ax
3 ay
1 ax
1 ax
3 ay
