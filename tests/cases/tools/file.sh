#### encodings and line ends
echo plain > a; printf 'é\r\n' > utf8; printf '\xef\xbb\xbfab' > bom; printf 'a\xe9\n' > latin; printf '\xff\xfea\0\n\0' > wide
printf '%400s\n' x > long; printf '\0\1' > data; touch empty
file *; file -bi *
## status: 0
## stdout:
a:     ASCII text
bom:   Unicode text, UTF-8 (with BOM) text, with no line terminators
data:  data
empty: empty
latin: ISO-8859 text
long:  ASCII text, with very long lines (400)
utf8:  Unicode text, UTF-8 text, with CRLF line terminators
wide:  Unicode text, UTF-16, little-endian text
text/plain; charset=us-ascii
text/plain; charset=utf-8
application/octet-stream; charset=binary
inode/x-empty; charset=binary
text/plain; charset=iso-8859-1
text/plain; charset=us-ascii
text/plain; charset=utf-8
text/plain; charset=utf-16le

#### languages
printf '#!/bin/sh\n' > a; printf '#!/usr/bin/env bash\r\n' > b; printf '#!/usr/bin/env python3\n' > c; echo '{"a": [1]}' > d
echo '<!DOCTYPE html>' > e; printf 'a,b,c\n1,2,3\n4,5,6\n' > f; printf '#include <stdio.h>\nint main() {}\n' > g; echo '{broken' > h
file *; file -b --mime-type *
## status: 0
## stdout:
a: POSIX shell script, ASCII text executable
b: Bourne-Again shell script, ASCII text executable, with CRLF line terminators
c: Python script, ASCII text executable
d: JSON text data
e: HTML document, ASCII text
f: CSV text
g: C source, ASCII text
h: ASCII text
text/x-shellscript
text/x-shellscript
text/x-script.python
application/json
text/html
text/csv
text/x-c
text/plain

#### archives and images
seq 100 > f; touch -d @86400 f; tar cf a.tar f; zip -q a.zip f; gzip f
printf '\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0\0\0\0\2\x08\x06\0\0\0' > i.png; echo %PDF-1.7 > p
file *
## status: 0
## stdout:
a.tar: POSIX tar archive (GNU)
a.zip: Zip archive data, at least v2.0 to extract, compression method=deflate
f.gz:  gzip compressed data, was "f", last modified: Fri Jan  2 00:00:00 1970, from Unix, original size modulo 2^32 292
i.png: PNG image data, 256 x 2, 8-bit/color RGBA, non-interlaced
p:     PDF document, version 1.7

#### what is not a regular file
mkdir d; mkfifo p; echo text > f; ln -s f l; ln -s absent broken
file d p l broken /dev/null absent; file -L l; echo text | file -
## status: 0
## stdout:
d:         directory
p:         fifo (named pipe)
l:         symbolic link to f
broken:    broken symbolic link to absent
/dev/null: character special (1/3)
absent:    cannot open `absent' (No such file or directory)
l: ASCII text
/dev/stdin: ASCII text
