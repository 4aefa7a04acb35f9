#### lengths, totals and units
head -c 1500 /dev/zero > a; head -c 2000000 /dev/zero > b
du -b a b; du -bc a b; du --apparent-size -h a b; du --apparent-size --si a b; du --apparent-size -BM b; du -k a
## status: 0
## stdout:
1500	a
2000000	b
1500	a
2000000	b
2001500	total
1.5K	a
2.0M	b
1.5k	a
2.0M	b
2M	b
4	a

#### folders come after what they hold
mkdir -p t/a/b; touch t/a/b/f
du --inodes t; du --inodes -a t; du --inodes -s t; du --inodes -d1 t; du --inodes -S t; cd t; du --inodes
## status: 0
## stdout:
2	t/a/b
3	t/a
4	t
1	t/a/b/f
2	t/a/b
3	t/a
4	t
4	t
3	t/a
4	t
2	t/a/b
1	t/a
1	t
2	./a/b
3	./a
4	.

#### a file with two names counts once
mkdir t; echo x > t/a; ln t/a t/b; du --inodes t; du --inodes -l t; du --inodes -c t t
## status: 0
## stdout:
2	t
3	t
2	t
2	total

#### exclusions and thresholds
mkdir -p t/node_modules/x t/src; touch t/src/{a.o,b.c}
du --inodes -a --exclude=node_modules --exclude='*.o' t; du --inodes -t 3 t
## status: 0
## stdout:
1	t/src/b.c
2	t/src
3	t
3	t/src
6	t

#### links are followed on request
mkdir d; touch d/f; ln -s d l; du --inodes l; du --inodes -L l; du --inodes l/
## status: 0
## stdout:
1	l
2	l
2	l/

#### the latest time
touch -d '2020-01-02 03:04' f; du --time f; du --time --time-style=iso f
## status: 0
## stdout:
0	2020-01-02 03:04	f
0	2020-01-02	f

#### failures are reported and the rest is counted
mkdir -p t/locked; chmod 0 t/locked; du --inodes none t
## status: 1
## stdout:
1	t/locked
2	t
## stderr:
du: cannot access 'none': No such file or directory
du: cannot read directory 't/locked': Permission denied
