#### lines and bytes from either end
seq 5 > f; for options in -2 -n0 '-n -2' -c3 '-c -7' -n1K; do head $options f | paste -sd,; cat f | head $options | wc -c; done
## status: 0
## stdout:
1,2
4

0
1,2,3
6
1,2
3
1,2
3
1,2,3,4,5
10

#### headers
echo 1 > a; echo 2 > b; head a none - b <<< in; head -q a b; head -v a
## status: 0
## stdout:
==> a <==
1

==> standard input <==
in

==> b <==
2
1
2
==> a <==
1
## stderr:
head: cannot open 'none' for reading: No such file or directory

#### the rest of the input is left for the next reader
seq 5 > f; { head -1; echo -; head -c2; echo -; cat; } < f; seq 3 | { head -c2; echo -; cat; }
## status: 0
## stdout:
1
-
2
-
3
4
5
1
-
2
3

#### a long stream
seq 300000 | head -n -299998; head -c 3M /dev/zero | wc -c
## status: 0
## stdout:
1
2
3145728
