#### everyday directives
printf hello > f; chmod 640 f; touch -d '2020-01-02 03:04:05.123456789' f
stat -c '%n %N %s %F %a %A %f %h %u %U %g %G %B' f; stat -c '%x|%y|%X|%Y|%.3Y|%.Y' f
## status: 0
## stdout:
f 'f' 5 regular file 640 -rw-r----- 81a0 1 1000 user 1000 user 512
2020-01-02 03:04:05.123456789 +0000|2020-01-02 03:04:05.123456789 +0000|1577934245|1577934245|1577934245.123|1577934245.123456789

#### kinds of file
mkdir d; touch e; ln -s e l; mkfifo p; stat -c '%N: %F' d e l p /dev/null; stat -Lc %F l; echo | stat -c %F -
## status: 0
## stdout:
'd': directory
'e': regular empty file
'l' -> 'e': symbolic link
'p': fifo
'/dev/null': character special file
regular empty file
fifo

#### widths, flags and escapes
printf 123 > f; stat --printf '[%5s|%-5s|%05s|%#a|%04a|%.2F|%%|%q]\t\x41\101\n' f; stat -c 'a\n%' f
## status: 0
## stdout:
[    3|3    |00003|0644|0644|re|%|?]	AA
a\n%

#### the default report
printf 123 > f; touch -d 2020-01-02 f; stat f | sed -n '1p; 4,6p'; stat f | wc -l; stat -t f | wc -w
## status: 0
## stdout:
  File: f
Access: (0644/-rw-r--r--)  Uid: ( 1000/    user)   Gid: ( 1000/    user)
Access: 2020-01-02 00:00:00.000000000 +0000
Modify: 2020-01-02 00:00:00.000000000 +0000
8
16

#### times follow TZ
touch -d @1600000000 f; TZ=America/New_York stat -c %y f; TZ=XXX-5:30 stat -c %y f
## status: 0
## stdout:
2020-09-13 08:26:40.000000000 -0400
2020-09-13 17:56:40.000000000 +0530

#### a missing file
touch f; stat -c %n none f
## status: 1
## stdout:
f
## stderr:
stat: cannot statx 'none': No such file or directory
