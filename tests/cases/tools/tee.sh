#### files are replaced or appended to, and a bad one is skipped
echo 1 | tee a b; echo 2 | tee -a a none/x > /dev/null; echo $?; cat a b
## status: 0
## stdout:
1
1
1
2
1
## stderr:
tee: none/x: No such file or directory

#### -p goes on after a pipe breaks
seq 100000 | tee -p all | head -1; wc -l < all
## status: 0
## stdout:
1
100000
