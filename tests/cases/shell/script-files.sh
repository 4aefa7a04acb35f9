#### a byte-order mark, CRLF and a missing final newline
printf '\xef\xbb\xbf#!/usr/bin/env bash\r\ncat <<E\r\ntext\r\nE\r\necho one \\\r\n  two' >s; chmod +x s
printf '#!/usr/bin/env bash\r\necho crlf\r\n' >t; chmod +x t
bash s; . ./s; ./s; ./t
## differs: bash takes the mark and the carriage returns for parts of words
## status: 0
## stdout:
text
one two
text
one two
text
one two
crlf

#### carriage returns alone
printf '# comment\recho a\recho b' >s; bash s
## differs: bash takes the whole file for a comment
## status: 0
## stdout:
a
b

#### a payload keeps its carriage returns
printf 'cat <<E | wc -c\na\r\nE\n' >s; bash s
## status: 0
## stdout:
3

#### UTF-16 and binary files are refused by name
printf '\xff\xfee\0c\0h\0o\0\n\0' >wide; printf 'ab\0cd\n' >binary; chmod +x wide
bash wide; echo $?; ./wide; echo $?; . ./wide; echo $?; bash binary; echo $?
## differs: bash does not name the encoding
## status: 0
## stdout:
126
126
126
126
## stderr:
bash: wide: cannot execute: the file is UTF-16; save it as UTF-8
bash: line 2: ./wide: cannot execute: the file is UTF-16; save it as UTF-8
bash: line 2: .: ./wide: cannot execute: the file is UTF-16; save it as UTF-8
bash: binary: cannot execute binary file
