#### text is converted to common encodings and back
for code in UTF-16 UTF-16BE UTF-32LE ISO-8859-15 CP1252 GB18030; do
    echo 'é€' | iconv -f UTF-8 -t $code | tee coded | od -An -tx1; iconv -f $code -t utf8 coded
done
printf '\xe9\x80' | iconv -f latin1 -t UTF-8 | od -An -tx1
## status: 0
## stdout:
 ff fe e9 00 ac 20 0a 00
é€
 00 e9 20 ac 00 0a
é€
 e9 00 00 00 ac 20 00 00 0a 00 00 00
é€
 e9 a4 0a
é€
 e9 80 0a
é€
 a8 a6 a2 e3 0a
é€
 c3 a9 c2 80

#### a byte order mark decides, and surrogates pair up
printf '\xfe\xff\xd8\x3d\xde\x00\x00\n' | iconv -f UTF-16 -t UTF-8
## status: 0
## stdout:
😀

#### what cannot be converted stops it
printf 'ab\xffc' | iconv -f UTF-8 -t UTF-8; echo " $?"
printf 'aé' | iconv -t ASCII; echo " $?"
printf 'a\xc3' | iconv -f UTF-8 -t UTF-16LE | wc -c
## status: 0
## stdout:
ab 1
a 1
2
## stderr:
iconv: illegal input sequence at position 2
iconv: illegal input sequence at position 1
iconv: incomplete character or shift sequence at end of buffer

#### it can be left out or approximated
printf 'caf\xffé\n' | iconv -c -f UTF-8 -t ASCII; echo $?
echo 'café “straße” – € 日' | iconv -f UTF-8 -t ASCII//TRANSLIT
## status: 0
## stdout:
caf
0
cafe "strasse" - EUR ?

#### characters may span buffers
yes 日本語 | head -50000 | iconv -t SHIFT_JIS | iconv -f SHIFT_JIS -t UTF-16 | iconv -f UTF-16 | uniq -c
## status: 0
## stdout:
  50000 日本語

#### a file is converted in place
echo é > f; iconv -t latin1 -o f f; od -An -tx1 f; ls
## status: 0
## stdout:
 e9 0a
f

#### an unknown encoding is an error
iconv -f NO-SUCH-CODE -t UTF-8 < /dev/null
## status: 1
## stdout:
## stderr:
iconv: failed to start conversion processing: No such file or directory
## wentle-stderr: the encoding is named
iconv: conversion from `NO-SUCH-CODE' is not supported
Try 'iconv --help' for more information.
