#### runs of four or more characters are printed
printf 'abc\0long enough\tx\n\377four\1last' > f
strings f; strings -n 5 -t x f; strings -3 -f -o f
## status: 0
## stdout:
long enough	x
four
last
      4 long enough	x
f:       0 abc
f:       4 long enough	x
f:      23 four
f:      30 last

#### wide characters
printf '\1w\0i\0d\0e\0\0\0narrow' | strings -el
## status: 0
## stdout:
wide

#### a run may span buffers
{ printf '\0'; seq -s, 30000; } | strings | cksum
## status: 0
## stdout:
2046367583 168894
