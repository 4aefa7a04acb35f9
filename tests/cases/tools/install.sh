#### modes, parents and times
echo x > a; touch -d 2001-01-01 a
install a b; install -v -D -m 600 -p a x/y/c; install -v -d -m 700 p/q; install -Dt bin a b
stat -c '%n %a' b x x/y/c p p/q bin/a; stat -c %y x/y/c
## status: 0
## stdout:
install: creating directory 'x'
install: creating directory 'x/y'
'a' -> 'x/y/c'
install: creating directory 'p'
install: creating directory 'p/q'
b 755
x 755
x/y/c 600
p 755
p/q 700
bin/a 755
2001-01-01 00:00:00.000000000 +0000

#### -C leaves an equal target alone
echo x > a; install a b; touch -d 2001-01-01 b; install -C a b; stat -c %y b; echo y > a; install -C a b; cat b
## status: 0
## stdout:
2001-01-01 00:00:00.000000000 +0000
y

#### a read-only target is replaced, and a folder is refused
echo new > a; echo old > b; chmod 444 b; mkdir d; install a b; cat b; install d e
## status: 1
## stdout:
new
## stderr:
install: omitting directory 'd'

#### -s runs the program that strips
printf '#!/bin/sh\necho stripped > "$1"\n' > strip; chmod +x strip; echo full > a
install -s --strip-program=./strip a b; cat a b
## status: 0
## stdout:
full
stripped
