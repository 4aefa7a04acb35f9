#### the format is reused, and missing arguments are empty or zero
printf '%s=%d,' a 1 b; printf 'once\n' unused; printf '[%c][%b][%q][%f]\n' | od -An -c
## status: 0
## stdout:
a=1,b=0,once
   [  \0   ]   [   ]   [   '   '   ]   [   0   .   0   0   0   0
   0   0   ]  \n

#### integer flags
for f in %5d %-5d %05d %+d '% d' %.3d %08.3d %.0d %#o %#x %#010X %+u %lld; do printf "[$f]" 0 27 -27; echo; done
## status: 0
## stdout:
[    0][   27][  -27]
[0    ][27   ][-27  ]
[00000][00027][-0027]
[+0][+27][-27]
[ 0][ 27][-27]
[000][027][-027]
[     000][     027][    -027]
[][27][-27]
[0][033][01777777777777777777745]
[0][0x1b][0xffffffffffffffe5]
[0000000000][0X0000001B][0XFFFFFFFFFFFFFFE5]
[0][27][18446744073709551589]
[0][27][-27]

#### widths from arguments
printf '[%*s][%*s][%.*s][%.*s][%05s]\n' 4 a -4 b 2 cdef -1 ghi j
## status: 0
## stdout:
[   a][b   ][cd][ghi][    j]

#### forms of integers
printf '%d ' 0x1f 017 ' +5' "'é" '"A' '' -0x10; echo
## status: 0
## stdout-escaped:
31 15 5 233 65 0 -16 \n

#### bad numbers keep their valid prefix
for n in 12x 09 0xg 1.5 ' ' 99999999999999999999; do printf '%d\n' "$n" 2>&1; echo $?; done
## status: 0
## stdout:
bash: line 1: printf: 12x: invalid number
12
1
bash: line 1: printf: 09: invalid octal number
0
1
bash: line 1: printf: 0xg: invalid hex number
0
1
bash: line 1: printf: 1.5: invalid number
1
1
bash: line 1: printf:  : invalid number
0
1
bash: line 1: printf: warning: 99999999999999999999: Numerical result out of range
9223372036854775807
0

#### floats have the precision of long double
printf '%.2f ' 1.005 1.115 2.675 0.125 0.375 999.995; echo
printf '%.0f ' 0.5 1.5 2.5 9007199254740993 1e25; echo
printf '%.25f %f %f\n' 0.1 1e-400 0x1.8p1
## status: 0
## stdout-escaped:
1.00 1.12 2.67 0.12 0.38 999.99 \n
0 2 2 9007199254740993 10000000000000000000000000 \n
0.1000000000000000000013553 0.000000 3.000000\n

#### float styles
for f in %e %.0e %g %.3g %#g %.0g %G %10.2f %-+10.1f %010.2f %#.0f %a %.2A; do
  printf "[$f]" 0 -0 1 0.0001 0.00001234 99999.95 1234567.5 1e100 inf -nan; echo
done
## status: 0
## stdout:
[0.000000e+00][-0.000000e+00][1.000000e+00][1.000000e-04][1.234000e-05][9.999995e+04][1.234568e+06][1.000000e+100][inf][-nan]
[0e+00][-0e+00][1e+00][1e-04][1e-05][1e+05][1e+06][1e+100][inf][-nan]
[0][-0][1][0.0001][1.234e-05][100000][1.23457e+06][1e+100][inf][-nan]
[0][-0][1][0.0001][1.23e-05][1e+05][1.23e+06][1e+100][inf][-nan]
[0.00000][-0.00000][1.00000][0.000100000][1.23400e-05][100000.][1.23457e+06][1.00000e+100][inf][-nan]
[0][-0][1][0.0001][1e-05][1e+05][1e+06][1e+100][inf][-nan]
[0][-0][1][0.0001][1.234E-05][100000][1.23457E+06][1E+100][INF][-NAN]
[      0.00][     -0.00][      1.00][      0.00][      0.00][  99999.95][1234567.50][9999999999999999999669353532207342619498699019828496079271391541752018669482644324418977840117055488.00][       inf][      -nan]
[+0.0      ][-0.0      ][+1.0      ][+0.0      ][+0.0      ][+100000.0 ][+1234567.5][+9999999999999999999669353532207342619498699019828496079271391541752018669482644324418977840117055488.0][+inf      ][-nan      ]
[0000000.00][-000000.00][0000001.00][0000000.00][0000000.00][0099999.95][1234567.50][9999999999999999999669353532207342619498699019828496079271391541752018669482644324418977840117055488.00][       inf][      -nan]
[0.][-0.][1.][0.][0.][100000.][1234568.][9999999999999999999669353532207342619498699019828496079271391541752018669482644324418977840117055488.][inf][-nan]
[0x0p+0][-0x0p+0][0x8p-3][0xd.1b71758e219652cp-17][0xc.f07e57c9c07ddfp-20][0xc.34ff9999999999ap+13][0x9.6b43cp+17][0x9.24d692ca61be758p+329][inf][-nan]
[0X0.00P+0][-0X0.00P+0][0X8.00P-3][0XD.1BP-17][0XC.F0P-20][0XC.35P+13][0X9.6BP+17][0X9.25P+329][INF][-NAN]

#### bad floats
for n in 1.5x . 1e 0x; do printf '%f\n' "$n" 2>&1; echo $?; done
## status: 0
## stdout:
bash: line 1: printf: 1.5x: invalid number
1.500000
1
bash: line 1: printf: .: invalid number
0.000000
1
bash: line 1: printf: 1e: invalid number
1.000000
1
bash: line 1: printf: 0x: invalid hex number
0.000000
1

#### escapes of the format and of %b differ
printf '\101\0101\"\?\c|%b|%5b|%b' '\101\0101\"' '\t' 'a\cb' never; echo
## status: 0
## stdout-escaped:
A\x081"?\\c|AA\\"|    \t|a\n

#### quoting
printf '%q\n' '' 'a b' "it's" '~a' 'a~' '#a#' 'a,b=c' $'\n\033\177' é $'\xff' '*?[]{}^!'
printf '%.3q %.3Q %6q|\n' 'a b c' 'a b c' '$'
## status: 0
## stdout:
''
a\ b
it\'s
\~a
a~
\#a#
a\,b=c
$'\n\E\177'
é
$'\377'
\*\?\[\]\{\}\^\!
a\  a\ b     \$|

#### into variables
declare -A map; printf -v plain '%s-' a b; printf -v 'list[1+1]' x; printf -v 'map[k y]' %03d 7; printf -v empty ''
printf -v cut 'a\0b'; declare -p plain list map empty cut; printf -v 1x a 2>&1; echo $?
## status: 0
## stdout:
declare -- plain="a-b-"
declare -a list=([2]="x")
declare -A map=(["k y"]="007" )
declare -- empty=""
declare -- cut="a"
bash: line 2: printf: `1x': not a valid identifier
2

#### %n counts bytes
printf 'abc%n\n' count; echo $count
## status: 0
## stdout:
abc
3

#### bad formats
printf 'a%'; echo " $?"; printf 'a%yb'; echo " $?"; printf 2>&1; echo $?
## status: 0
## stdout:
a 1
a 1
printf: usage: printf [-v var] format [arguments]
2
## stderr:
bash: line 1: printf: `%': missing format character
bash: line 1: printf: `y': invalid format character

#### times
printf '%(%a %A %b %B %c|%C %d %D %e %F %g %G %H %I %j %k %l %m %M %p %P %r %R %s %S %T %u %U %V)T\n' 0 1104555845 1735603199
printf '%(%w %W %x %X %y %Y %z %Z %% %-d %_m %^a %6Y %Q (a))T [%()T] [%8.2(%Y)T]\n' 86400 61 0
(( $(printf '%(%s)T') - EPOCHSECONDS < 5 )) && echo now
## status: 0
## stdout:



5 00 01/02/70 00:00:00 70 1970 +0000 UTC % 2  1 FRI 001970 %Q (a) [00:01:01] [      19]
now

#### time zones
for zone in Europe/Paris America/St_Johns EST5EDT,M3.2.0,M11.1.0 '<+0545>-5:45'; do
  TZ=$zone printf '%(%F %R %z %Z)T\n' 1700000000 1720000000
done
## status: 0
## stdout:
2023-11-14 23:13 +0100 CET
2024-07-03 11:46 +0200 CEST
2023-11-14 18:43 -0330 NST
2024-07-03 07:16 -0230 NDT
2023-11-14 17:13 -0500 EST
2024-07-03 05:46 -0400 EDT
2023-11-15 03:58 +0545 +0545
2024-07-03 15:31 +0545 +0545

#### large output
printf '%s\n' {1..30000} | tail -n 2
## status: 0
## stdout:
29999
30000
