#### numbering runs on across files
printf 'a\n\n\n\nb' > f; cat -n f f; echo; cat -b f; echo; cat -sn f
## status: 0
## stdout-escaped:
     1\ta\n
     2\t\n
     3\t\n
     4\t\n
     5\tba\n
     6\t\n
     7\t\n
     8\t\n
     9\tb\n
     1\ta\n
\n
\n
\n
     2\tb\n
     1\ta\n
     2\t\n
     3\tb

#### control bytes are shown
printf 'a\tb\r\n\0\177\200\351\n' > f; cat -A f; cat -v f; cat -ET f
## status: 0
## stdout-escaped:
a^Ib^M$\n
^@^?M-^@M-i$\n
a\tb^M\n
^@^?M-^@M-i\n
a^Ib^M$\n
\x00\x7f\x80\xe9$\n

#### bad inputs are reported and skipped
echo x > f; mkdir d; cat none d f; cat f >> f
## status: 1
## stdout:
x
## stderr:
cat: none: No such file or directory
cat: d: Is a directory
cat: f: input file is output file

#### -E sees a CRLF that spans files
printf 'a\r' > 1; printf '\n' > 2; cat -E 1 2 1 1 | od -An -c
## status: 0
## stdout:
   a   ^   M   $  \n   a  \r   a  \r
