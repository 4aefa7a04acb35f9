#### fields
printf 'a:b:c:d\nplain\n::x' > f
for options in -f2 -f3,1 -f2- -f-2 -sf1 '-f2 --complement' '-f1,3 --output-delimiter=++' -f9; do cut -d: $options f | paste -sd'|'; done
## status: 0
## stdout:
b|plain|
a:c|plain|:x
b:c:d|plain|:x
a:b|plain|:
a|
a:c:d|plain|:x
a++c|plain|++x
|plain|

#### bytes
echo abcdef | cut -c2-3,5-; echo abcdef | cut -b1-2,2-3,5 --output-delimiter=/; printf 'ab\0cd\0' | cut -zc1
## status: 0
## stdout-escaped:
bcef\n
abc/e\n
a\x00c\x00

#### mistakes are named
cut; cut -f0; cut -c3-1; cut -fx; cut -d ab -f1; cut -d: -c1
## status: 1
## stdout:
## stderr:
cut: you must specify a list of bytes, characters, or fields
Try 'cut --help' for more information.
cut: fields are numbered from 1
Try 'cut --help' for more information.
cut: invalid decreasing range
Try 'cut --help' for more information.
cut: invalid field value ‘x’
Try 'cut --help' for more information.
cut: the delimiter must be a single character
Try 'cut --help' for more information.
cut: an input delimiter may be specified only when operating on fields
Try 'cut --help' for more information.

#### a position that no line can have is refused
cut -f 18446744073709551616; cut -f 2-0
## status: 1
## stdout:
## stderr:
cut: field number ‘18446744073709551616’ is too large
Try 'cut --help' for more information.
cut: invalid decreasing range
Try 'cut --help' for more information.
