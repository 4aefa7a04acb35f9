#### each compresses in place and back
for pair in xz:xz:unxz:xzcat bzip2:bz2:bunzip2:bzcat zstd:zst:unzstd:zstdcat; do
  IFS=: read -r pack suffix unpack show <<< "$pair"
  seq 5000 > f; chmod 640 f; touch -d 2001-02-03 f
  $pack -q -1 f; ls; rm -f f; $pack -qt f.$suffix; $show f.$suffix | tail -1
  $unpack -q f.$suffix; ls; stat -c '%a %s %y' f; rm -f f*
done
## status: 0
## stdout:
f.xz
5000
f
640 23893 2001-02-03 00:00:00.000000000 +0000
f.bz2
5000
f
640 23893 2001-02-03 00:00:00.000000000 +0000
f
f.zst
5000
f
f.zst
640 23893 2001-02-03 00:00:00.000000000 +0000

#### streams may be empty, or follow each other
for pack in xz bzip2 zstd; do
  { echo one | $pack; : | $pack; echo two | $pack -9 -c; } | $pack -d; : | $pack | $pack -dc | wc -c
done
## status: 0
## stdout:
one
two
0
one
two
0
one
two
0

#### what the real programs wrote is read
base64 -d <<< '/Td6WFoAAATm1rRGAgAhARYAAAB0L+WjAQAHZnJvbSB4egoAwqmb6AtbBUAAASAIuxnZux+2830BAAAAAARZWg==' | xz -d
base64 -d <<< 'QlpoOTFBWSZTWc+D+ZUAAAJZgAAQQAAQABEi0BAgACIAD1CAaaaHvZk4A8XckU4UJDPg/mVA' | bzip2 -d
{ printf 'P*M\x18\2\0\0\0xx'; base64 -d <<< 'KLUv/QRYUQAAZnJvbSB6c3RkCi0ykYo='; printf 'P*M\x18\0\0\0\0'; base64 -d <<< 'KLUv/QRYUQAAZnJvbSB6c3RkCi0ykYo='; } | zstd -d
## status: 0
## stdout:
from xz
from bzip2
from zstd
from zstd

#### damage is noticed, and nothing is lost
for pair in xz:xz bzip2:bz2 zstd:zst; do
  pack=${pair%:*} name=f.${pair#*:}
  echo some text | $pack > whole
  head -c -5 whole > $name; $pack -d $name 2> /dev/null; echo "$pack $?" *
  { head -c -3 whole; printf xyz; } > $name; $pack -t $name 2> /dev/null; echo "$pack $?"
  echo plain > $name; $pack -d $name 2> /dev/null; echo "$pack $?" *
  echo mine > f; cp whole $name; $pack -d $name 2> /dev/null < /dev/null; echo "$pack $? $(cat f)"
  $pack -qdfk $name; cat f; rm f*
done
## status: 0
## stdout:
xz 1 f.xz whole
xz 1
xz 1 f.xz whole
xz 1 mine
some text
bzip2 2 f.bz2 whole
bzip2 2
bzip2 2 f.bz2 whole
bzip2 1 mine
some text
zstd 1 f.zst whole
zstd 1
zstd 1 f.zst whole
zstd 1 mine
some text

#### zstd names its output
echo text > f; zstd -q f -o packed; zstd -qd packed -o g; zstd -q --rm g; ls; zstdcat g.zst f
## status: 0
## stdout:
f
g.zst
packed
text
text

#### the grep forms
seq 12 > a; gzip -k a; xz -k a; bzip2 -k a; zstd -q a
zgrep -n 12 a.gz a; xzgrep -c -e 1 a.xz; bzgrep -A 1 11 a.bz2; zstdgrep 10 a.zst; zgrep -l 5 a.gz; zgrep 12 < a.gz
zgrep none a.gz; echo $?; seq 300000 | gzip | zgrep -q 1; echo $?; zgrep 1 absent 2> /dev/null; echo $?
## status: 0
## stdout:
a.gz:12:12
a:12:12
4
11
12
10
a.gz
12
1
0
2
