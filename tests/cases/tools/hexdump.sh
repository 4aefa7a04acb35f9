#### the built-in formats
printf 'Some text\0\377\t and more\n' > f
hexdump f; for flag in -C -b -c -d -o -x; do hexdump $flag f; done
## status: 0
## stdout-escaped:
0000000 6f53 656d 7420 7865 0074 09ff 6120 646e\n
0000010 6d20 726f 0a65                         \n
0000016\n
00000000  53 6f 6d 65 20 74 65 78  74 00 ff 09 20 61 6e 64  |Some text... and|\n
00000010  20 6d 6f 72 65 0a                                 | more.|\n
00000016\n
0000000 123 157 155 145 040 164 145 170 164 000 377 011 040 141 156 144\n
0000010 040 155 157 162 145 012                                        \n
0000016\n
0000000   S   o   m   e       t   e   x   t  \\0 377  \\t       a   n   d\n
0000010       m   o   r   e  \\n                                        \n
0000016\n
0000000   28499   25965   29728   30821   00116   02559   24864   25710\n
0000010   27936   29295   02661                                        \n
0000016\n
0000000  067523  062555  072040  074145  000164  004777  060440  062156\n
0000010  066440  071157  005145                                        \n
0000016\n
0000000    6f53    656d    7420    7865    0074    09ff    6120    646e\n
0000010    6d20    726f    0a65                                        \n
0000016\n

#### repeated lines are squeezed
head -c 70 /dev/zero > f; hexdump -C f; hexdump -v -n 32 f; hexdump -C /dev/null
## status: 0
## stdout:
00000000  00 00 00 00 00 00 00 00  00 00 00 00 00 00 00 00  |................|
*
00000040  00 00 00 00 00 00                                 |......|
00000046
0000000 0000 0000 0000 0000 0000 0000 0000 0000
0000010 0000 0000 0000 0000 0000 0000 0000 0000
0000020

#### files are joined, skipped into and cut
echo abc > a; echo defgh > b; hexdump -C -s 5 -n 0x3 a b
## status: 0
## stdout:
00000005  65 66 67                                          |efg|
00000008

#### formats of one's own
printf 'abcde\n\376\377' > f
hexdump -ve '1/1 "%02x"' f; echo
hexdump -e '"%_ad: " 3/1 "%#x " "|"' -e '3/1 "%_u " "\n"' f
hexdump -e '2/2 "%6d" "\n"' f; hexdump -n 4 -e '"%u\n"' f
## status: 0
## stdout-escaped:
61626364650afeff\n
0: 0x61 0x62 0x63|a b c\n
3: 0x64 0x65 0xa|d e lf\n
6: 0xfe 0xff |fe ff \n
 25185 25699\n
  2661    -2\n
1684234849\n

#### a byte has a sign
printf '\377\177' | hexdump -e '1/1 "%d\n"'
## status: 0
## stdout:
-1
127
