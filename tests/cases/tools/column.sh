#### fields are lined up by their width on screen
printf 'name size\n  日本語   1 extra\n\nx\n' | column -t
## status: 0
## stdout-escaped:
name    size  \n
日本語  1     extra\n
x             \n

#### separators are chosen, and empty fields kept
printf 'a,,c\nlong,b c,\n' | column -t -s, -o ' | '
## status: 0
## stdout-escaped:
a    |     | c\n
long | b c | \n

#### columns are named, aligned, hidden and limited
printf 'a 1 x y\nbb 100 z\n' > f
column -t -N NAME,COUNT,REST -R COUNT -l 3 f; column -t -H 1,4 f
## status: 0
## stdout:
NAME  COUNT  REST
a         1  x y
bb      100  z
1    x
100  z

#### lines fill columns or rows
seq 11 | column -c 32; seq 11 | column -x -c 32; column < /dev/null
## status: 0
## stdout:
1	4	7	10
2	5	8	11
3	6	9
1	2	3	4
5	6	7	8
9	10	11
