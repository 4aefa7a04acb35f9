#### the first difference is located
printf 'one\ntwo\n' > a; printf 'one\ntWo\n' > b
cmp a a; echo $?
cmp -b a - < b
cmp -s a b
## status: 1
## stdout:
0
a - differ: byte 6, line 2 is 167 w 127 W

#### every difference can be listed
printf 'abcdefghij\377' > a; printf 'aXcdefghi\n\1' > b
cmp -l a b
cmp -lb a b
## status: 1
## stdout:
 2 142 130
10 152  12
11 377   1
 2 142 b    130 X
10 152 j     12 ^J
11 377 M-^?   1 ^A

#### a shorter file is reported on standard error
printf 'a\nb' > a; printf 'a\n' > b; printf 'a\nbc' > c; : > empty
cmp a b; cmp a c; cmp empty a
## status: 1
## stdout:
## stderr:
cmp: EOF on b after byte 2, line 1
cmp: EOF on a after byte 3, in line 2
cmp: EOF on empty which is empty

#### bytes can be skipped and limited
echo xxsame1 > a; echo ysame2 > b
cmp -i 2:1 -n 4 a b; echo $?
cmp a b 2 1 | cut -d, -f2
## status: 0
## stdout:
0
 line 1

#### a difference beyond the first buffer
seq 100000 > a; seq 100000 | sed 's/^99999$/x/' | cmp a - | sed s/char/byte/
## status: 0
## stdout:
a - differ: byte 588883, line 99999

#### a missing file has status 2
cmp absent /dev/null
## status: 2
## stdout:
## stderr:
cmp: absent: No such file or directory
