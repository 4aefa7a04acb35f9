#### copies files and standard input when there is no terminal
echo one > a; printf 'two\0' > b
less a b | od -An -c
seq 3 | less -RFX
seq 2 | more
## status: 0
## stdout:
   o   n   e  \n   t   w   o  \0
1
2
3
1
2
