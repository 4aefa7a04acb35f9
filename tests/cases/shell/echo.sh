#### options are words made only of n, e and E
echo -n a; echo -ne 'b\n'; echo -eE 'c\n'; echo -nx; echo -- -n; echo - a; echo a -n
## status: 0
## stdout:
ab
c\n
-nx
-- -n
- a
a -n

#### escapes
echo -e '\a\b\e\E\f\r\t\v\\' '\0101\101\08' '\x4a\x4\xg' '\u00e9\U0001F600\u' '\"\q' 'end\' | od -An -c
## status: 0
## stdout:
  \a  \b 033 033  \f  \r  \t  \v   \       A   \   1   0   1  \0
   8       J 004   \   x   g     303 251 360 237 230 200   \   u
       \   "   \   q       e   n   d   \  \n

#### backslash c ends all output
echo -e a 'b\cc' d; echo e
## status: 0
## stdout:
a be

#### xpg_echo decodes by default
shopt -s xpg_echo; echo 'a\tb'; echo -E 'a\tb'
## status: 0
## stdout:
a	b
a\tb

#### code points stay escapes in the C locale
LC_ALL=C; echo -e '\u41\u00e9\U0001F600'
## status: 0
## stdout:
A\u00E9\U0001F600

#### a failed write is an error
echo a 2>&1 >/dev/full; echo $?
## status: 0
## stdout:
bash: line 1: echo: write error: No space left on device
1
