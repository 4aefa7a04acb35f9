#### adding, changing and writing
printf '%s\n' a one two three . 2i before . '$c' last . 1d ,n 'w f' q | ed; cat f
## status: 0
## stdout:
1	before
2	two
3	last
16
before
two
last

#### addresses
seq 10 > f
printf '%s\n' 3 '' + -2 '.,+2p' '/7/;+1n' '?2?' // '$-1,$p' 4ka 1 "'a" = .= '8;p' ';p' 2z3 ,2p | ed -s f
## status: 0
## stdout:
3
4
5
3
3
4
5
7	7
8	8
2
2
9
10
1
4
10
4
8
8
9
10
2
3
4
1
2

#### moving, copying, joining, yanking and undoing
seq 6 > f
printf '%s\n' '1,2m$' .= 1t0 2,3j ,p u u ,p 1,2y '$x' 1d 0x ,p 2,4m3 Q | ed -s f
## status: 1
## stdout:
6
3
34
5
6
1
2
3
34
5
6
1
2
3
34
5
6
1
2
3
34
?

#### substitutions
printf '%s\n' 'a a a' 'b.b' 'c/c' > f
printf '%s\n' 1s/a/x/2p 's/\(a\) \(x\)/\2-&-\1/gn' 2s/B/y/Ip s 's,/,|,' '3s,/,\' , ,l '1s/a/%' '1s/$/\&' ',s/^/> /' w q | ed -s f; cat f
## status: 0
## stdout:
a x a
1	x-a x-a a
y.b
y.y
?
x-a x-a a$
y.y$
c$
c$
 x-a a
x-&
> x-&
>  x-a a
> y.y
> c
> c

#### global commands
seq 12 > f
printf '%s\n' 'g/1/s/1/one/\' p 'v/one/d' 'g/2/a\' added 'g/^/m0' ,n u g/one/ Q | ed -s f
## status: 0
## stdout:
one
one0
one1
one2
1	added
2	one2
3	one1
4	one0
5	one
one
one0
one1
one2

#### errors are explained on request, and set the status
seq 3 > f
printf '%s\n' 9p h H /x/ 1,2Z 1px 's/z/y/' 3,1p 1q 'r absent' 1d q q | ed -s f; echo $?
printf '%s\n' 9p 1p > script; ed -s f < script; echo $?
echo 1d | ed -s f; echo $?; ed absent < /dev/null; echo $?
## status: 0
## stdout:
?
Invalid address
Invalid address
?
No match
?
Unknown command
?
Invalid command suffix
?
No match
?
Invalid address
?
Unexpected address
?
Cannot open input file
?
Warning: buffer modified
1
?
1
?
2
0
## stderr:
absent: No such file or directory
absent: No such file or directory

#### files and the shell
seq 3 > f
printf '%s\n' '0r !echo top' '1,2w part' 'W part' 'w !wc -l' '!echo %' ,p 'f g' wq | ed f; cat part g
## status: 0
## stdout:
6
4
6
10
4
10
echo f
f
!
top
1
2
3
g
10
top
1
top
1
2
3
top
1
2
3

#### the script of diff -e
seq 9 > a; sed '2d; 5s/$/x/; 7a new' a > b
{ diff -e a b; echo w; } | ed -s a; cmp a b
## status: 0
## stdout:

#### saving keeps modes, links and bytes
printf 'a\r\n\xff\r\n' > real; chmod 750 real; ln -s real soft
printf '%s\n' 1s/a/b/ w | ed -s soft; ln real hard
printf '%s\n' 1s/b/c/ w ,l | ed -s real; stat -c '%a %F %h' real soft; od -An -c hard
## status: 0
## stdout:
c\r$
\377\r$
750 regular file 2
777 symbolic link 1
   c  \r  \n 377  \r  \n

#### a missing final newline is added
printf 'a' > f; printf '%s\n' w q | ed f; od -An -c f
## status: 0
## stdout:
Newline appended
2
2
   a  \n

#### a file that may not be written stays
echo old > f; chmod 444 f; printf '%s\n' 1d w Q | ed -s f; cat f
## status: 0
## stdout:
?
old
## stderr:
f: Permission denied
