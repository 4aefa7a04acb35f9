#### columns are as wide as the total size needs
seq 100 > a; echo one two > b; wc a b; wc -l a; wc -l < a; cat a | wc; wc -cl b
## status: 0
## stdout:
100 100 292 a
  1   2   8 b
101 102 300 total
100 a
100
    100     100     292
1 8 b

#### characters and widths
printf 'naïve 日本語\n\377\ta' > f; wc -mcwL f; LC_ALL=C wc -m f; yes é | head -n 100000 | wc -mw
## status: 0
## stdout:
 3 12 20 12 f
20 f
 100000  200000

#### names from a list, and a missing one
echo x > a; printf 'a\0a\0' | wc -l --files0-from=-; wc -l none a
## status: 1
## stdout:
1 a
1 a
2 total
1 a
1 total
## stderr:
wc: none: No such file or directory
