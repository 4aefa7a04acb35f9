#### formats
date -d @1700000000; date -u -d @1700000000 '+%F %T %j %a %b %e %s %z %Z %N %U %V %y %I%p %-d %_m %^B %3N %%'
date -d @0 -I; date -d @0 -Iseconds; date -d @0 -R; date -d @0 --rfc-3339=ns
## status: 0
## stdout:
Tue Nov 14 22:13:20 UTC 2023
2023-11-14 22:13:20 318 Tue Nov 14 1700000000 +0000 UTC 000000000 46 46 23 10PM 14 11 NOVEMBER 000 %
1970-01-01
1970-01-01T00:00:00+00:00
Thu, 01 Jan 1970 00:00:00 +0000
1970-01-01 00:00:00.000000000+00:00

#### absolute dates
for text in 2024-02-29 '2024-02-29 13:14:15' 2024-02-29T13:14:15Z 2024-02-29T13:14:15+02:00 'Mar 5 2021' '5 March 2021 3pm' \
  03/05/2021 20210305 'Fri, 05 Mar 2021 10:00:00 -0500' '1969-12-31 23:59:59'; do date -d "$text" '+%F %T'; done
## status: 0
## stdout:
2024-02-29 00:00:00
2024-02-29 13:14:15
2024-02-29 13:14:15
2024-02-29 11:14:15
2021-03-05 00:00:00
2021-03-05 15:00:00
2021-03-05 00:00:00
2021-03-05 00:00:00
2021-03-05 15:00:00
1969-12-31 23:59:59

#### relative dates
for text in '+1 day' '-2 weeks' '3 months ago' 'next year' '+90 minutes' yesterday tomorrow '+1 month -1 day'; do
  date -d "2024-01-31 $text" '+%F %T'
done
## status: 0
## stdout:
2024-02-01 00:00:00
2024-01-17 00:00:00
2023-10-31 00:00:00
2025-01-31 00:00:00
2024-01-31 01:30:00
2024-01-30 00:00:00
2024-02-01 00:00:00
2024-03-01 00:00:00

#### time zones
for zone in Europe/Paris Asia/Kolkata EST5EDT UTC0 XYZ-3; do TZ=$zone date -d @1720000000 '+%T %Z %z'; done
date -d 'TZ="Asia/Tokyo" 2024-01-01 09:00' +%T
## status: 0
## stdout:
11:46:40 CEST +0200
15:16:40 IST +0530
05:46:40 EDT -0400
09:46:40 UTC +0000
12:46:40 XYZ +0300
00:00:00

#### the time of a file, and dates from a file
touch -d '2010-05-06 07:08:09' f; date -r f '+%F %T'; printf '2001-01-01\n@86400\n' | date -f - +%F
## status: 0
## stdout:
2010-05-06 07:08:09
2001-01-01
1970-01-02

#### now
(( $(date +%s) - EPOCHSECONDS < 2 )) && date +%Z
## status: 0
## stdout:
UTC

#### an invalid date
date -d nonsense; echo $?; date -d 2023-02-30; echo $?
## status: 0
## stdout:
1
1
## stderr:
date: invalid date ‘nonsense’
date: invalid date ‘2023-02-30’
## wentle-stderr: ASCII quotes
date: invalid date 'nonsense'
date: invalid date '2023-02-30'

#### the clock cannot be set
date -s 2020-01-01 > /dev/null
## status: 1
## stdout:
## stderr:
date: cannot set date: Operation not permitted

#### the names of zones are fixed offsets
for zone in BST bst GST AST ADT SST HAST CET MET EET WET; do date -d "2021-07-04 12:00 $zone" +%R; done | xargs
## status: 0
## stdout:
11:00 11:00 02:00 16:00 15:00 00:00 22:00 11:00 11:00 10:00 12:00

#### a time that the clocks skip
export TZ='EST5EDT,M3.2.0,M11.1.0'
date -d '2021-03-14 02:30' 2> /dev/null; echo $?; date -d '2021-03-14 02:30 UTC' +%R; date -d '2021-03-14 02:30 PST' +%R
## status: 0
## stdout:
1
21:30
06:30

#### a weekday beside a date is ignored
date -d 'Mon, 04 Mar 2021 05:06:07 GMT' +%F; date -d '2024-03-09 next monday' +%F; date -d '2024-03-09 friday + 1 day' +%F
## status: 0
## stdout:
2021-03-04
2024-03-09
2024-03-10
