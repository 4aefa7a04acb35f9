#### bytes, case and reverse
printf '%s\n' b A a B é 10 9 '' > f; for options in '' -f -r -fu -d; do sort $options f | paste -sd,; done
## status: 0
## stdout:
,10,9,A,B,a,b,é
,10,9,A,a,B,b,é
é,b,a,B,A,9,10,
,10,9,A,b,é
,é,10,9,A,B,a,b

#### numbers of any length
printf '%s\n' 10 -1 9.5 .5 -0 x 0010 -1.5 123456789012345678902 123456789012345678901 ' 3' 1e3 > f
for options in -n -rn -nu -ns; do sort $options f | paste -sd,; done
## status: 0
## stdout:
-1.5,-1,-0,x,.5,1e3, 3,9.5,0010,10,123456789012345678901,123456789012345678902
123456789012345678902,123456789012345678901,10,0010,9.5, 3,1e3,.5,x,-0,-1,-1.5
-1.5,-1,-0,.5,1e3, 3,9.5,10,123456789012345678901,123456789012345678902
-1.5,-1,-0,x,.5,1e3, 3,9.5,10,0010,123456789012345678901,123456789012345678902

#### sizes, floats, months and versions
printf '%s\n' 2G 10K 1.5M 900 -1K | sort -h | paste -sd,
printf '%s\n' 1e3 nan -inf 0x10 x 2.5 | sort -g | paste -sd,
printf '%s\n' mar JAN x ' Feb' | sort -M | paste -sd,
printf '%s\n' v1.10 v1.9 v1.9~rc1 v1.9.tar.gz v1.09 .hidden a | sort -V | paste -sd,
## status: 0
## stdout:
-1K,900,10K,1.5M,2G
x,nan,-inf,2.5,0x10,1e3
x,JAN, Feb,mar
.hidden,a,v1.9~rc1,v1.09,v1.9,v1.9.tar.gz,v1.10

#### keys
printf '%s\n' 'b  2 x' 'a 10 y' 'c 2 w' 'a 1' > f
for options in -k2 -k2b -k2,2n '-k2,2nr -k1,1r' '-s -k2,2n' '-u -k1,1' -k3 '-b -k2.2,2.2' '-r -k2,2n'; do
  sort $options f | paste -sd,
done
## status: 0
## stdout:
b  2 x,a 1,a 10 y,c 2 w
a 1,a 10 y,c 2 w,b  2 x
a 1,b  2 x,c 2 w,a 10 y
a 10 y,c 2 w,b  2 x,a 1
a 1,b  2 x,c 2 w,a 10 y
a 10 y,b  2 x,c 2 w
a 1,c 2 w,b  2 x,a 10 y
a 1,b  2 x,c 2 w,a 10 y
a 1,c 2 w,b  2 x,a 10 y

#### a separator keeps empty fields
printf '%s\n' a::3 b:1:2 c:0 | sort -t: -k3,3n; printf 'x\t2\ny\t1\n' | sort -t$'\t' -k2
## status: 0
## stdout:
c:0
b:1:2
a::3
y	1
x	2

#### checking
printf 'a\nb\nb\n' > f; sort -c f; echo $?; sort -cu f; echo $?; sort -Cr f; echo $?
## status: 0
## stdout:
0
1
1
## stderr:
sort: f:3: disorder: b

#### merging, and output onto an input
printf '1\n3\n' > a; printf '2\n3\n10' > b; sort -mn a b | paste -sd,; sort -mnu -o a a b; sort -r -o b b; cat a b
## status: 0
## stdout:
1,2,3,3,10
1
2
3
10
3
2
10

#### input larger than the buffer goes through temporary files
seq 60000 | awk '{ print $1 * 7919 % 1000, $1 }' > f; mkdir scratch
for options in '' '-s -k1,1n' '-u -k1,1'; do sort -S 16K --batch-size=2 -T scratch $options f | cksum; done; ls scratch
## status: 0
## stdout:
3137133656 582294
2471695403 582294
2898073485 7783

#### NUL-terminated lines and binary bytes
printf 'b\nx\0a\0\377\0' | sort -z; printf 'a\0b\na\na\0\n' | sort
## status: 0
## stdout-escaped:
a\x00b\n
x\x00\xff\x00a\n
a\x00\n
a\x00b\n

#### a shuffle keeps equal lines together
printf '%s\n' a b c a b c | sort -R | uniq | wc -l
## status: 0
## stdout:
3

#### mistakes give status 2
sort none; sort -k0; sort -t ab; sort -ng; sort -k1,x
## status: 2
## stdout:
## stderr:
sort: cannot read: none: No such file or directory
sort: field number is zero: invalid field specification ‘0’
sort: multi-character tab ‘ab’
sort: options '-gn' are incompatible
sort: invalid number after ',': invalid count at start of ‘x’

#### an input that is also the output is cut to the result
printf '%s\n' b a b a > f; ln f twin; sort -u -o f f; cat twin
## status: 0
## stdout:
a
b

#### --compress-program is used for temporary files
seq 20000 | sort -r -S 20k --compress-program=gzip | cksum
## status: 0
## stdout:
2861140514 108894

#### options that contradict each other are refused
for options in -in -k1,1dfg -cC; do sort $options; echo $?; done
## status: 0
## stdout:
2
2
2
## stderr:
sort: options '-in' are incompatible
sort: options '-dfg' are incompatible
sort: options '-cC' are incompatible
