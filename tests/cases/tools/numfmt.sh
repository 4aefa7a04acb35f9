#### units are read and written
numfmt --to=si 999 1000 1001 9950 999999; numfmt --to=iec-i -- 1023 -1536 10239
numfmt --from=auto 1.5K 1.5Ki 2Mi; numfmt --from-unit=Ki --to-unit=K 1000
## status: 0
## stdout:
999
1.0K
1.1K
10K
1.0M
1023
-1.5Ki
10Ki
1500
1536
2097152
1024

#### each way of rounding
for how in up down from-zero towards-zero nearest; do numfmt --round=$how --to=si -- 1450 -1450 1440 | xargs; done
## status: 0
## stdout:
1.5K -1.4K 1.5K
1.4K -1.5K 1.4K
1.5K -1.5K 1.5K
1.4K -1.4K 1.4K
1.5K -1.5K 1.4K

#### long numbers keep every digit
numfmt 9007199254740993 9.300000000000000000; numfmt --from=iec 7E; numfmt --from=si --to=iec 999Y
## status: 0
## stdout:
9007199254740993
9.300000000000000000
8070450532247928832
827Y

#### what is too large to print exactly is refused
numfmt --from=si --invalid=fail 70Z 4Q 1R; numfmt --from=si --to=si 1000Y
## status: 2
## stdout:
70Z
4Q
1R
## stderr:
numfmt: value too large to be printed: '7e+22' (consider using --to)
numfmt: invalid suffix in input: ‘4Q’
numfmt: invalid suffix in input: ‘1R’
numfmt: value too large to be printed: '1e+27' (cannot handle values > 999Y)

#### fields keep their columns
printf 'name   size\na    100000 x\nbc  2000000 y' | numfmt --header --field=2 --to=si; echo
echo 1000:2000:3000 | numfmt -d: --field=1,3- --to=si --suffix=B
## status: 0
## stdout:
name   size
a      100K x
bc     2.0M y
1.0KB:2000:3.0KB

#### formats and padding
numfmt --format='[%8.2f]' --to=iec 1500; numfmt --format='[%-6f]' 12; numfmt --format=%06f -- -12; numfmt --padding=6 12
## status: 0
## stdout:
[   1.47K]
[12    ]
-00012
    12

#### bad numbers
for how in abort fail warn ignore; do numfmt --invalid=$how --to=si 1000 x 2K 2000; echo $?; done
## status: 0
## stdout:
1.0K
2
1.0K
x
2K
2.0K
2
1.0K
x
2K
2.0K
0
1.0K
x
2K
2.0K
0
## stderr:
numfmt: invalid number: ‘x’
numfmt: invalid number: ‘x’
numfmt: rejecting suffix in input: ‘2K’ (consider using --from)
numfmt: invalid number: ‘x’
numfmt: rejecting suffix in input: ‘2K’ (consider using --from)

#### bad options
numfmt --field=1 --field=2 1; numfmt --format=%d 1; numfmt --to-unit=0 1; numfmt --padding=0 1
## status: 1
## stdout:
## stderr:
numfmt: multiple field specifications
numfmt: invalid format ‘%d’, directive must be %[0]['][-][N][.][N]f
numfmt: invalid unit size: ‘0’
numfmt: invalid padding value ‘0’
