#### every kind of change, in every format
seq 14 > older
sed '2s/$/ mine/; 6s/$/ both/; 9s/$/ mine/; 13d' older > mine
sed '4s/$/ yours/; 6s/$/ both/; 9s/$/ yours/; 11a .dot' older > yours
diff3 mine older yours; echo $?
for mode in '' -E -e -3 -x; do diff3 -m $mode mine older yours | xargs -d '\n'; echo "${PIPESTATUS[0]}"; done
diff3 -m -L a -L b -L c mine older yours | grep '[abc]$'; diff3 -e mine older yours
{ diff3 -A mine older yours; echo ,p; echo Q; } | ed -s mine | cmp - <(diff3 -m mine older yours)
## status: 0
## stdout:
====1
1:2c
  2 mine
2:2c
3:2c
  2
====3
1:4c
2:4c
  4
3:4c
  4 yours
====2
1:6c
3:6c
  6 both
2:6c
  6
====
1:9c
  9 mine
2:9c
  9
3:9c
  9 yours
====3
1:11a
2:11a
3:12c
  .dot
====1
1:12a
2:13c
3:14c
  13
0
1 2 mine 3 4 yours 5 <<<<<<< older 6 ======= 6 both >>>>>>> yours 7 8 <<<<<<< mine 9 mine ||||||| older 9 ======= 9 yours >>>>>>> yours 10 11 .dot 12 14
1
1 2 mine 3 4 yours 5 6 both 7 8 <<<<<<< mine 9 mine ======= 9 yours >>>>>>> yours 10 11 .dot 12 14
1
1 2 mine 3 4 yours 5 6 both 7 8 9 yours 10 11 .dot 12 14
0
1 2 mine 3 4 yours 5 6 both 7 8 9 mine 10 11 .dot 12 14
0
1 2 mine 3 4 5 6 both 7 8 9 yours 10 11 12 14
0
<<<<<<< b
>>>>>>> c
<<<<<<< a
||||||| b
>>>>>>> c
11a
..dot
.
12s/^\.//
9c
9 yours
.
4c
4 yours
.

#### a clean merge, from standard input
seq 5 > older; sed 1d older > mine; sed '$a 6' older | diff3 -m mine older -; echo $?
## status: 0
## stdout:
2
3
4
5
6
0

#### trouble
touch a; diff3 a a absent 2> /dev/null; echo $?; diff3 a a 2> /dev/null; echo $?
## status: 0
## stdout:
2
2

#### sdiff
printf '%s\n' same old gone Case > a; printf '%s\n' same new case added > b
sdiff -w 30 a b; echo $?; sdiff -s -i -w30 a b; sdiff -l -t -w 20 a a; echo $?
## status: 0
## stdout:
same		same
old	      |	new
gone	      |	case
Case	      |	added
1
old	      |	new
gone	      <
	      >	added
same     (
old      (
gone     (
Case     (
0
