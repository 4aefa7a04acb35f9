# Most cases type each of their lines in normal mode, on a fresh copy of a text. `@` then marks the cursor.

#### motions
printf '%s\n' 'one two.x  three' '  four (a [b]) end' '' 'five' > text
while IFS= read -r keys; do
  cp text f; vim -u NONE -i NONE -N -n -es -c "normal gg0" -c "normal $(printf %b "$keys")" -c 'normal i@' -c wq f
  printf '%-16s%s\n' "$keys" "$(paste -sd '|' f)"
done <<'END'
3l
$h
w
3w
W
2W
5w
$b
jB
e
3e
E
$ge
j^
G
2G
Ggg
$j
$jjj
5ljjk
+
G-
7|
fe
2fe
fe;,
te;
$Fo
$To
j%
jf]%
}
}}
G{
9j
99w
/f\r
/e\rnn
?o\rN
lmajj`a
jlllmaG'a
G''
END
## status: 0
## stdout:
3l              one@ two.x  three|  four (a [b]) end||five
$h              one two.x  thr@ee|  four (a [b]) end||five
w               one @two.x  three|  four (a [b]) end||five
3w              one two.@x  three|  four (a [b]) end||five
W               one @two.x  three|  four (a [b]) end||five
2W              one two.x  @three|  four (a [b]) end||five
5w              one two.x  three|  @four (a [b]) end||five
$b              one two.x  @three|  four (a [b]) end||five
jB              one two.x  @three|  four (a [b]) end||five
e               on@e two.x  three|  four (a [b]) end||five
3e              one two@.x  three|  four (a [b]) end||five
E               on@e two.x  three|  four (a [b]) end||five
$ge             one two.@x  three|  four (a [b]) end||five
j^              one two.x  three|  @four (a [b]) end||five
G               one two.x  three|  four (a [b]) end||@five
2G              one two.x  three|  @four (a [b]) end||five
Ggg             @one two.x  three|  four (a [b]) end||five
$j              one two.x  three|  four (a [b]) en@d||five
$jjj            one two.x  three|  four (a [b]) end||fiv@e
5ljjk           one two.x  three|  fou@r (a [b]) end||five
+               one two.x  three|  @four (a [b]) end||five
G-              one two.x  three|  four (a [b]) end|@|five
7|              one tw@o.x  three|  four (a [b]) end||five
fe              on@e two.x  three|  four (a [b]) end||five
2fe             one two.x  thr@ee|  four (a [b]) end||five
fe;,            on@e two.x  three|  four (a [b]) end||five
te;             one two.x  th@ree|  four (a [b]) end||five
$Fo             one tw@o.x  three|  four (a [b]) end||five
$To             one two@.x  three|  four (a [b]) end||five
j%              one two.x  three|  four (a [b]@) end||five
jf]%            one two.x  three|  four (a @[b]) end||five
}               one two.x  three|  four (a [b]) end|@|five
}}              one two.x  three|  four (a [b]) end||fiv@e
G{              one two.x  three|  four (a [b]) end|@|five
9j              one two.x  three|  four (a [b]) end||@five
99w             one two.x  three|  four (a [b]) end||fiv@e
/f\r            one two.x  three|  @four (a [b]) end||five
/e\rnn          one two.x  thre@e|  four (a [b]) end||five
?o\rN           @one two.x  three|  four (a [b]) end||five
lmajj`a         o@ne two.x  three|  four (a [b]) end||five
jlllmaG'a       one two.x  three|  @four (a [b]) end||five
G''             @one two.x  three|  four (a [b]) end||five

#### deleting
printf '%s\n' 'one two.x  three' '  four (a [b]) end' '' 'five' > text
while IFS= read -r keys; do
  cp text f; vim -u NONE -i NONE -N -n -es -c "normal gg0" -c "normal $(printf %b "$keys")" -c 'normal i@' -c wq f
  printf '%-16s%s\n' "$keys" "$(paste -sd '|' f)"
done <<'END'
x
3x
$x
$X
dw
d3w
2dW
$bdw
de
wdb
wD
wd0
dd
2dd
Gdd
dj
jdG
jdgg
dt.
df.
jd%
d}
wd}
d/four\r
jjdw
G2dd
dG
END
## status: 0
## stdout:
x               @ne two.x  three|  four (a [b]) end||five
3x              @ two.x  three|  four (a [b]) end||five
$x              one two.x  thr@e|  four (a [b]) end||five
$X              one two.x  thr@e|  four (a [b]) end||five
dw              @two.x  three|  four (a [b]) end||five
d3w             @x  three|  four (a [b]) end||five
2dW             @three|  four (a [b]) end||five
$bdw            one two.x @ |  four (a [b]) end||five
de              @ two.x  three|  four (a [b]) end||five
wdb             @two.x  three|  four (a [b]) end||five
wD              one@ |  four (a [b]) end||five
wd0             @two.x  three|  four (a [b]) end||five
dd                @four (a [b]) end||five
2dd             @|five
Gdd             one two.x  three|  four (a [b]) end|@
dj              @|five
jdG             @one two.x  three
jdgg            @|five
dt.             @.x  three|  four (a [b]) end||five
df.             @x  three|  four (a [b]) end||five
jd%             one two.x  three|@ end||five
d}              @|five
wd}             one@ ||five
d/four\r        @four (a [b]) end||five
jjdw            one two.x  three|  four (a [b]) end|@five
G2dd            one two.x  three|  four (a [b]) end||@five
dG              @

#### inserting and changing
printf '%s\n' 'one two.x  three' '  four (a [b]) end' '' 'five' > text
while IFS= read -r keys; do
  cp text f; vim -u NONE -i NONE -N -n -es -c "normal gg0" -c "normal $(printf %b "$keys")" -c 'normal i@' -c wq f
  printf '%-16s%s\n' "$keys" "$(paste -sd '|' f)"
done <<'END'
iab\e
aab\e
jIab\e
Aab\e
oab\e
Oab\e
3i-\e
2ox\e
ia\rb\e
Aab\bc\e
A x y\x17z\e
cwx\e
c2wx\e
llcwx\e
wCx\e
jccx\e
2sx\e
Sx\e
rx
3rx
3lr\r
Rabcde\b\e
5~
gUw
gUU
J
3J
gJ
>>
>j<<
END
## status: 0
## stdout:
iab\e           a@bone two.x  three|  four (a [b]) end||five
aab\e           oa@bne two.x  three|  four (a [b]) end||five
jIab\e          one two.x  three|  a@bfour (a [b]) end||five
Aab\e           one two.x  threea@b|  four (a [b]) end||five
oab\e           one two.x  three|a@b|  four (a [b]) end||five
Oab\e           a@b|one two.x  three|  four (a [b]) end||five
3i-\e           --@-one two.x  three|  four (a [b]) end||five
2ox\e           one two.x  three|x|@x|  four (a [b]) end||five
ia\rb\e         a|@bone two.x  three|  four (a [b]) end||five
Aab\bc\e        one two.x  threea@c|  four (a [b]) end||five
A x y\x17z\e    one two.x  three x @z|  four (a [b]) end||five
cwx\e           @x two.x  three|  four (a [b]) end||five
c2wx\e          @x.x  three|  four (a [b]) end||five
llcwx\e         on@x two.x  three|  four (a [b]) end||five
wCx\e           one @x|  four (a [b]) end||five
jccx\e          one two.x  three|@x||five
2sx\e           @xe two.x  three|  four (a [b]) end||five
Sx\e            @x|  four (a [b]) end||five
rx              @xne two.x  three|  four (a [b]) end||five
3rx             xx@x two.x  three|  four (a [b]) end||five
3lr\r           one|@two.x  three|  four (a [b]) end||five
Rabcde\b\e      abc@dtwo.x  three|  four (a [b]) end||five
5~              ONE T@wo.x  three|  four (a [b]) end||five
gUw             @ONE two.x  three|  four (a [b]) end||five
gUU             @ONE TWO.X  THREE|  four (a [b]) end||five
J               one two.x  three@ four (a [b]) end||five
3J              one two.x  three four (a [b]) en@d|five
gJ              one two.x  three@  four (a [b]) end||five
>>              	@one two.x  three|  four (a [b]) end||five
>j<<            @one two.x  three|	  four (a [b]) end||five

#### text objects
printf '%s\n' 'say "a b" to (x, (y z)) now' 'if {' '  body' '}' '' 'next' > text
while IFS= read -r keys; do
  cp text f; vim -u NONE -i NONE -N -n -es -c "normal gg0" -c "normal $(printf %b "$keys")" -c 'normal i@' -c wq f
  printf '%-16s%s\n' "$keys" "$(paste -sd '|' f)"
done <<'END'
diw
daw
$daw
wdiW
d3iw
di"
fbda"
fbci"q\e
fydi(
fxda(
dib
jjdi{
jjda{
jjci{q\e
dip
dap
Gdap
fyyi(P
END
## status: 0
## stdout:
diw             @ "a b" to (x, (y z)) now|if {|  body|}||next
daw             @"a b" to (x, (y z)) now|if {|  body|}||next
$daw            say "a b" to (x, (y z)@)|if {|  body|}||next
wdiW            say @ b" to (x, (y z)) now|if {|  body|}||next
d3iw            @a b" to (x, (y z)) now|if {|  body|}||next
di"             say "@" to (x, (y z)) now|if {|  body|}||next
fbda"           say @to (x, (y z)) now|if {|  body|}||next
fbci"q\e        say "@q" to (x, (y z)) now|if {|  body|}||next
fydi(           say "a b" to (@) now|if {|  body|}||next
fxda(           say "a b" to @ now|if {|  body|}||next
dib             say "a b" to (@) now|if {|  body|}||next
jjdi{           say "a b" to (x, (y z)) now|if {|@}||next
jjda{           say "a b" to (x, (y z)) now|if@ ||next
jjci{q\e        say "a b" to (x, (y z)) now|if {|@q|}||next
dip             @|next
dap             @next
Gdap            say "a b" to (x, (y z)) now|if {|  body|@}
fyyi(P          say "a b" to (x, (y z@)x, (y z)) now|if {|  body|}||next

#### registers, undo and repeat
printf '%s\n' 'a1 b c' 'd e f' 'g 09 i' > text
while IFS= read -r keys; do
  cp text f; vim -u NONE -i NONE -N -n -es -c "normal gg0" -c "normal $(printf %b "$keys")" -c 'normal i@' -c wq f
  printf '%-16s%s\n' "$keys" "$(paste -sd '|' f)"
done <<'END'
yyp
yyP
y2j2p
ywP
yw$p
xp
ddp
"ayyj"Ayy"ap
yyjdd"0p
yyj"_ddp
xu
xu\x12
dw.
x2.
cwz\ej0.
A;\ej.
dd.
oq\e.
>>.
\x01
5\x18
G\x01
*
:s/ /_/\rj&
END
## status: 0
## stdout:
yyp             a1 b c|@a1 b c|d e f|g 09 i
yyP             @a1 b c|a1 b c|d e f|g 09 i
y2j2p           a1 b c|@a1 b c|d e f|g 09 i|a1 b c|d e f|g 09 i|d e f|g 09 i
ywP             a1@ a1 b c|d e f|g 09 i
yw$p            a1 b ca1@ |d e f|g 09 i
xp              1@a b c|d e f|g 09 i
ddp             d e f|@a1 b c|g 09 i
"ayyj"Ayy"ap    a1 b c|d e f|@a1 b c|d e f|g 09 i
yyjdd"0p        a1 b c|g 09 i|@a1 b c
yyj"_ddp        a1 b c|g 09 i|@a1 b c
xu              @a1 b c|d e f|g 09 i
xu\x12          @1 b c|d e f|g 09 i
dw.             @c|d e f|g 09 i
x2.             @b c|d e f|g 09 i
cwz\ej0.        z b c|@z e f|g 09 i
A;\ej.          a1 b c;|d e f@;|g 09 i
dd.             @g 09 i
oq\e.           a1 b c|q|@q|d e f|g 09 i
>>.             		@a1 b c|d e f|g 09 i
\x01            a@2 b c|d e f|g 09 i
5\x18           a-@4 b c|d e f|g 09 i
G\x01           a1 b c|d e f|g 1@0 i
*               @a1 b c|d e f|g 09 i
:s/ /_/\rj&     a1_b c|@d_e f|g 09 i

#### visual mode
printf '%s\n' 'one two.x  three' '  four (a [b]) end' '' 'five' > text
while IFS= read -r keys; do
  cp text f; vim -u NONE -i NONE -N -n -es -c "normal gg0" -c "normal $(printf %b "$keys")" -c 'normal i@' -c wq f
  printf '%-16s%s\n' "$keys" "$(paste -sd '|' f)"
done <<'END'
vld
vjd
v$d
Vd
Vjd
wvey$p
vecx\e
VjJ
Vj>
veU
Vj~
verx
viwd
jfbva[d
llvlohd
yiwwviwp
yyjVp
Vj:s/o/0/\r
vlVd
vl\ex
END
## status: 0
## stdout:
vld             @e two.x  three|  four (a [b]) end||five
vjd             @ four (a [b]) end||five
v$d             @  four (a [b]) end||five
Vd                @four (a [b]) end||five
Vjd             @|five
wvey$p          one two.x  threetw@o|  four (a [b]) end||five
vecx\e          @x two.x  three|  four (a [b]) end||five
VjJ             one two.x  three@ four (a [b]) end||five
Vj>             	@one two.x  three|	  four (a [b]) end||five
veU             @ONE two.x  three|  four (a [b]) end||five
Vj~             @ONE TWO.X  THREE|  FOUR (A [B]) END||five
verx            @xxx two.x  three|  four (a [b]) end||five
viwd            @ two.x  three|  four (a [b]) end||five
jfbva[d         one two.x  three|  four (a @) end||five
llvlohd         o@two.x  three|  four (a [b]) end||five
yiwwviwp        one on@e.x  three|  four (a [b]) end||five
yyjVp           one two.x  three|@one two.x  three||five
Vj:s/o/0/\r     0ne two.x  three|  @f0ur (a [b]) end||five
vlVd              @four (a [b]) end||five
vl\ex           o@e two.x  three|  four (a [b]) end||five

#### wide characters and combining marks
printf '%s\n' '日本語 é́x ab' 'abcdefgh' > text
while IFS= read -r keys; do
  cp text f; vim -u NONE -i NONE -N -n -es -c "normal gg0" -c "normal $(printf %b "$keys")" -c 'normal i@' -c wq f
  printf '%-16s%s\n' "$keys" "$(paste -sd '|' f)"
done <<'END'
lx
llj
j3lk
wx
wlx
wrz
$Fxhx
dw
A語\b\e
w~
END
## status: 0
## stdout:
lx              日@語 é́x ab|abcdefgh
llj             日本語 é́x ab|abcd@efgh
j3lk            日@本語 é́x ab|abcdefgh
wx              日本語 @x ab|abcdefgh
wlx             日本語 é́@ ab|abcdefgh
wrz             日本語 @zx ab|abcdefgh
$Fxhx           日本語 @x ab|abcdefgh
dw              @é́x ab|abcdefgh
A語\b\e        日本語 é́x a@b|abcdefgh
w~              日本語 É́@x ab|abcdefgh

#### ex commands
printf '%s\n' 'b 10' 'a 9' 'c 10' 'a 9' 'D x' > text
while IFS= read -r line; do
  cp text f; vim -u NONE -i NONE -N -n -es -c "$line" -c wq f
  printf '%-32s%s\n' "$line" "$(paste -sd '|' f)"
done <<'END'
2,3d
1d | $d
1m$ | 1t.
2y | 0pu
/c/,$j
2;+1>
%s/\d\+/<&>/
%s/\(.\) \(.*\)/\2 \u\1/
%s/\v(a|b) (\d)/\U\1\E-\2/g
1s/ /\r/ | %s/d/e/i
%s#0\{1}$#/#
g/10/d
v/a/s/$/!/
g/^/m0
g/a/normal A;
%normal I#
sort
sort! u
sort n
%!sort -r
1r !echo new
0r text
set sw=2 et | 1,2>>
2k a | 'a,$d
END
## status: 0
## stdout:
2,3d                            b 10|a 9|D x
1d | $d                         a 9|c 10|a 9
1m$ | 1t.                       a 9|c 10|a 9|D x|b 10|a 9
2y | 0pu                        a 9|b 10|a 9|c 10|a 9|D x
/c/,$j                          b 10|a 9|c 10 a 9 D x
2;+1>                           b 10|	a 9|	c 10|a 9|D x
%s/\d\+/<&>/                    b <10>|a <9>|c <10>|a <9>|D x
%s/\(.\) \(.*\)/\2 \u\1/        10 B|9 A|10 C|9 A|x D
%s/\v(a|b) (\d)/\U\1\E-\2/g     B-10|A-9|c 10|A-9|D x
1s/ /\r/ | %s/d/e/i             b|10|a 9|c 10|a 9|e x
%s#0\{1}$#/#                    b 1/|a 9|c 1/|a 9|D x
g/10/d                          a 9|a 9|D x
v/a/s/$/!/                      b 10!|a 9|c 10!|a 9|D x!
g/^/m0                          D x|a 9|c 10|a 9|b 10
g/a/normal A;                   b 10|a 9;|c 10|a 9;|D x
%normal I#                      #b 10|#a 9|#c 10|#a 9|#D x
sort                            D x|a 9|a 9|b 10|c 10
sort! u                         c 10|b 10|a 9|D x
sort n                          D x|a 9|a 9|b 10|c 10
%!sort -r                       c 10|b 10|a 9|a 9|D x
1r !echo new                    b 10|new|a 9|c 10|a 9|D x
0r text                         b 10|a 9|c 10|a 9|D x|b 10|a 9|c 10|a 9|D x
set sw=2 et | 1,2>>                 b 10|    a 9|c 10|a 9|D x
2k a | 'a,$d                    b 10

#### a script on standard input
printf '%s\n' a one two . 1i zero . '%p' '$c' last . wq | ex -s new; cat new
## status: 0
## stdout:
zero
one
two
zero
one
last

#### saving keeps modes, links, line endings and bytes
printf '\xef\xbb\xbfa\r\n\xff\r\nz' > real; chmod 750 real; ln -s real soft
vi -c '1s/^a/b/ | 1t1 | wq' soft; ln real hard
vi -c '$s/z/y/' -c x real; stat -c '%a %F %h' real soft; od -An -c hard; ls
## differs: Vim adds a final newline
## status: 0
## stdout:
750 regular file 2
777 symbolic link 1
 357 273 277   b  \r  \n   b  \r  \n 377  \r  \n   y
hard
real
soft

#### nothing is overwritten or dropped without a '!'
echo old > f; echo other > g; echo locked > h; chmod 444 h
printf '%s\n' s/old/new/ q 'w g' '!echo theirs >> f' w '%!echo oops >&2; false' 's/\zs//' bogus 'w! g' q! | ex -s f; echo $?
printf '%s\n' d w | ex -s h; cat f g h
## differs: the messages are ours
## status: 0
## stdout:
1
old
theirs
new
locked
## stderr:
ex: No write since last change (add ! to override)
ex: File exists (add ! to override)
ex: The file has been changed since reading it (add ! to override)
ex: oops
ex: \z is not supported in a pattern
ex: Not a supported command: bogus
ex: h: Permission denied

#### without a terminal, an editor fails at once
vi f; echo $?; nano f; echo $?; vi -c split -c q f; echo $?; ls
## differs: Vim goes on, and reads keys from standard input
## status: 0
## stdout:
1
1
1
## stderr:
vi: there is no terminal to edit in
nano: there is no terminal to edit in
vi: Not a supported command: split

#### changing the line endings is a change
printf 'a\r\n' > f; vim -u NONE -i NONE -N -n -es -c 'set ff=unix' -c x f; od -An -c f
## status: 0
## stdout:
   a  \n
