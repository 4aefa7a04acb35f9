#### converting in place and in a pipe
printf '\xef\xbb\xbfa\r\nb\nc\rd\r\ne' > f; chmod 750 f; touch -d 2001-02-03 f
unix2dos < f | od -An -c; dos2unix -k f; od -An -c f; stat -c '%a %y' f; unix2dos -q f; dos2unix -n f g; od -An -c f g
## status: 0
## stdout:
 357 273 277   a  \r  \n   b  \r  \n   c  \r   d  \r  \n   e
   a  \n   b  \n   c  \r   d  \n   e
750 2001-02-03 00:00:00.000000000 +0000
   a  \r  \n   b  \r  \n   c  \r   d  \r  \n   e   a  \n   b  \n
   c  \r   d  \n   e
## stderr:
dos2unix: converting file f to Unix format...
dos2unix: converting file f to file g in Unix format...

#### binary files, links and folders are skipped
printf 'a\r\n\0' > binary; printf 'a\r\n' > text; ln -s text link; mkdir d
dos2unix binary d; echo $?; dos2unix -q link; wc -c binary text; dos2unix -q -f binary; dos2unix -q -F link; wc -c binary text; ls -F
## status: 0
## stdout:
0
4 binary
3 text
7 total
3 binary
2 text
5 total
binary
d/
link@
text
## stderr:
dos2unix: Binary symbol 0x00 found at line 2
dos2unix: Skipping binary file binary
dos2unix: Skipping d, not a regular file.

#### sponge writes after it has read
printf '%s\n' b a > f; chmod 600 f; sort f | sponge f; echo c | sponge -a f; sponge < f; stat -c %a f; echo new | sponge g; cat g
## status: 0
## stdout:
a
b
c
600
new
