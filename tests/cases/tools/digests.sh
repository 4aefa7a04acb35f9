#### shasum prints and checks
echo text > f; printf x > 'a\b'
for bits in 1 224 256 384 512 512224 512256; do shasum -a $bits f; done; shasum -b 'a\b' - < f; shasum --tag -a 256 f
{ shasum f 'a\b'; shasum -a 256 f; shasum --tag -a 512 f; } > sums; shasum -c sums; echo changed > f; shasum -c -q sums; echo $?; shasum -cs sums; echo $?
## status: 0
## stdout:
aa785adca3fcdfe1884ae840e13c6d294a2414e8  f
439ec63efdfd595c38d52db82dbf0e160f0f4cad0294b5e0407fc273  f
b9e68e1bea3e5b19ca6b2f98b73a54b73daafaa250484902e09982e07a12e733  f
d5756d25f308e0b025f9fa7f22297b6d98518727e2437802ac804638218eed8d86dda3e38cf1146e4ef9410c99e293b1  f
052cf2a5a608ce906d08d0d59d85d33b4d324cf0f14822aef727e700edd9dccfe6eb3613e0e32f047e5f36cfd0a67634325253d6c626eb6d3f3f74b28fe3903d  f
62959956a4ff0a568725d006e18109b4556aad3b767c9191342e3ccb  f
52fca5085b822d966e58b484107faa629609b29debb3a84485e5116dc576f49a  f
\11f6ad8ec52a2984abaafd7c3b516503785c2072 *a\\b
aa785adca3fcdfe1884ae840e13c6d294a2414e8 *-
SHA256 (f) = b9e68e1bea3e5b19ca6b2f98b73a54b73daafaa250484902e09982e07a12e733
f: OK
a\b: OK
f: OK
f: OK
f: FAILED
f: FAILED
f: FAILED
1
1
## stderr:
shasum: WARNING: 3 computed checksums did NOT match

#### openssl's digests
echo text > f
openssl dgst -sha256 f; openssl md5 < f; openssl dgst -sha1 -r f; openssl sha512 f; openssl dgst -sha256 -binary f | openssl base64
openssl dgst -sha256 -hmac key < f; openssl sha384 -hmac "$(seq 100)" f; openssl dgst -sha256 -mac HMAC -macopt hexkey:00ff -out sum f; cat sum
## status: 0
## stdout:
SHA2-256(f)= b9e68e1bea3e5b19ca6b2f98b73a54b73daafaa250484902e09982e07a12e733
MD5(stdin)= e1cbb0c3879af8347246f12c559a86b5
aa785adca3fcdfe1884ae840e13c6d294a2414e8 *f
SHA2-512(f)= 052cf2a5a608ce906d08d0d59d85d33b4d324cf0f14822aef727e700edd9dccfe6eb3613e0e32f047e5f36cfd0a67634325253d6c626eb6d3f3f74b28fe3903d
ueaOG+o+WxnKay+YtzpUtz2q+qJQSEkC4JmC4HoS5zM=
SHA2-256(stdin)= ca283981e31711509c5c9ddff2b47c7cf45e64e6cdd5738557666160cd9282a6
HMAC-SHA2-384(f)= 0d70f13f2046f6575ecf1322995b6f56126c904d98374617b2f89806fc4980bc2eb107ba4dcdc5cd0e22a94042df4366
HMAC-SHA2-256(f)= 12000babfde33a6beb0427b9faac20c9cf70638e44944177a9bba119ab36cc95

#### openssl's Base64 and random bytes
seq 30 | openssl base64; seq 30 | openssl enc -base64 -A; echo; seq 30 | openssl base64 | openssl base64 -d | tail -1
openssl rand -hex 16 | grep -cE '^[0-9a-f]{32}$'; openssl rand -base64 60 | wc -lc; openssl rand 5 | wc -c
[[ $(openssl rand -hex 8) != "$(openssl rand -hex 8)" ]]
## status: 0
## stdout:
MQoyCjMKNAo1CjYKNwo4CjkKMTAKMTEKMTIKMTMKMTQKMTUKMTYKMTcKMTgKMTkK
MjAKMjEKMjIKMjMKMjQKMjUKMjYKMjcKMjgKMjkKMzAK
MQoyCjMKNAo1CjYKNwo4CjkKMTAKMTEKMTIKMTMKMTQKMTUKMTYKMTcKMTgKMTkKMjAKMjEKMjIKMjMKMjQKMjUKMjYKMjcKMjgKMjkKMzAK
30
1
      2      82
5

#### the rest of openssl is refused
openssl genrsa; openssl enc -aes-256-cbc -a; openssl dgst -sign key
## differs: there are no keys or ciphers
## status: 1
## stdout:
## stderr:
openssl: 'genrsa' is not supported; only rand, dgst and base64 are
Try 'openssl --help' for more information.
openssl: the option -aes-256-cbc is not supported
Try 'openssl --help' for more information.
openssl: the option -sign is not supported
Try 'openssl --help' for more information.

#### uuidgen
{ uuidgen; uuidgen -r; } | sort -u | grep -cE '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$'
uuidgen --sha1 -n @dns -N example.com; uuidgen --md5 -n @x500 -N x; uuidgen -s -n 01234567-89ab-cdef-0123-456789abcdef -N y
## status: 0
## stdout:
2
cfbff0d1-9375-5685-968c-48ce8b15ae17
770d9fd4-5a00-38de-9b81-057622273a98
58481063-f318-5504-8dfa-9228946f274b
