#### months
{ cal 2 2024; cal feb 1900; cal 9 1752; cal -3 1 2000; cal -m 5 -A 1 1; } | sed 's/$/|/'
## status: 0
## stdout:
   February 2024      |
Su Mo Tu We Th Fr Sa  |
             1  2  3  |
 4  5  6  7  8  9 10  |
11 12 13 14 15 16 17  |
18 19 20 21 22 23 24  |
25 26 27 28 29        |
                      |
   February 1900      |
Su Mo Tu We Th Fr Sa  |
             1  2  3  |
 4  5  6  7  8  9 10  |
11 12 13 14 15 16 17  |
18 19 20 21 22 23 24  |
25 26 27 28           |
                      |
   September 1752     |
Su Mo Tu We Th Fr Sa  |
       1  2 14 15 16  |
17 18 19 20 21 22 23  |
24 25 26 27 28 29 30  |
                      |
                      |
                      |
   December 1999          January 2000         February 2000      |
Su Mo Tu We Th Fr Sa  Su Mo Tu We Th Fr Sa  Su Mo Tu We Th Fr Sa  |
          1  2  3  4                     1         1  2  3  4  5  |
 5  6  7  8  9 10 11   2  3  4  5  6  7  8   6  7  8  9 10 11 12  |
12 13 14 15 16 17 18   9 10 11 12 13 14 15  13 14 15 16 17 18 19  |
19 20 21 22 23 24 25  16 17 18 19 20 21 22  20 21 22 23 24 25 26  |
26 27 28 29 30 31     23 24 25 26 27 28 29  27 28 29              |
                      30 31                                       |
       May 1                 June 1         |
Su Mo Tu We Th Fr Sa  Su Mo Tu We Th Fr Sa  |
 1  2  3  4  5  6  7            1  2  3  4  |
 8  9 10 11 12 13 14   5  6  7  8  9 10 11  |
15 16 17 18 19 20 21  12 13 14 15 16 17 18  |
22 23 24 25 26 27 28  19 20 21 22 23 24 25  |
29 30 31              26 27 28 29 30        |
                                            |

#### a year
cal 2025 | sed 's/$/|/'
## status: 0
## stdout:
                            2025|
      January               February               March          |
Su Mo Tu We Th Fr Sa  Su Mo Tu We Th Fr Sa  Su Mo Tu We Th Fr Sa  |
          1  2  3  4                     1                     1  |
 5  6  7  8  9 10 11   2  3  4  5  6  7  8   2  3  4  5  6  7  8  |
12 13 14 15 16 17 18   9 10 11 12 13 14 15   9 10 11 12 13 14 15  |
19 20 21 22 23 24 25  16 17 18 19 20 21 22  16 17 18 19 20 21 22  |
26 27 28 29 30 31     23 24 25 26 27 28     23 24 25 26 27 28 29  |
                                            30 31                 |
|
       April                  May                   June          |
Su Mo Tu We Th Fr Sa  Su Mo Tu We Th Fr Sa  Su Mo Tu We Th Fr Sa  |
       1  2  3  4  5               1  2  3   1  2  3  4  5  6  7  |
 6  7  8  9 10 11 12   4  5  6  7  8  9 10   8  9 10 11 12 13 14  |
13 14 15 16 17 18 19  11 12 13 14 15 16 17  15 16 17 18 19 20 21  |
20 21 22 23 24 25 26  18 19 20 21 22 23 24  22 23 24 25 26 27 28  |
27 28 29 30           25 26 27 28 29 30 31  29 30                 |
                                                                  |
|
        July                 August              September        |
Su Mo Tu We Th Fr Sa  Su Mo Tu We Th Fr Sa  Su Mo Tu We Th Fr Sa  |
       1  2  3  4  5                  1  2      1  2  3  4  5  6  |
 6  7  8  9 10 11 12   3  4  5  6  7  8  9   7  8  9 10 11 12 13  |
13 14 15 16 17 18 19  10 11 12 13 14 15 16  14 15 16 17 18 19 20  |
20 21 22 23 24 25 26  17 18 19 20 21 22 23  21 22 23 24 25 26 27  |
27 28 29 30 31        24 25 26 27 28 29 30  28 29 30              |
                      31                                          |
|
      October               November              December        |
Su Mo Tu We Th Fr Sa  Su Mo Tu We Th Fr Sa  Su Mo Tu We Th Fr Sa  |
          1  2  3  4                     1      1  2  3  4  5  6  |
 5  6  7  8  9 10 11   2  3  4  5  6  7  8   7  8  9 10 11 12 13  |
12 13 14 15 16 17 18   9 10 11 12 13 14 15  14 15 16 17 18 19 20  |
19 20 21 22 23 24 25  16 17 18 19 20 21 22  21 22 23 24 25 26 27  |
26 27 28 29 30 31     23 24 25 26 27 28 29  28 29 30 31           |
                      30                                          |

#### bad dates
cal 13 2000; echo $?; cal 0; echo $?
## status: 0
## stdout:
64
64
## stderr:
cal: 13 is neither a month number (1..12) nor a name
cal: year `0' not in range 1..9999
