#### editing in place
printf 'one foo\ntwo foo\r\nfoo' > a; echo 'no match' > b; chmod 750 a
perl -pi -e 's/(\w+) foo/\u$1 bar/' a b && cat -A a b && stat -c %a a
perl -i.bak -ne 'print unless /Two/' a && cat a a.bak; ls
## status: 0
## stdout-escaped:
One bar$\n
Two bar^M$\n
foono match$\n
750\n
One bar\n
fooOne bar\n
Two bar\r\n
fooa\n
a.bak\n
b\n

#### a script that dies leaves the file as it was
seq 3 > f
perl -pi -e 'die "stop\n" if $. == 2; s/./x/' f; echo $?; cat f; ls -A
## status: 0
## stdout:
25
1
2
3
f
## stderr:
stop

#### whole files, paragraphs and fields
printf 'a:1\nb:2\n\nc:3\n' > f
perl -0777 -pe 's/1\nb/-/s' f
perl -00 -ne 'print "$.: ", length, "\n"' f
perl -F: -lane '$sum += $F[1]; END { print $sum }' f
perl -ne 'print if /^b/ .. /^c/' f
## status: 0
## stdout:
a:-:2

c:3
1: 9
2: 4
6
b:2

c:3

#### patterns
echo 'f(a, g(b)) née x=1' | perl -CS -Mutf8 -ne '
  print "$1\n" if /(\((?:[^()]++|(?1))*\))/;
  print uc($&), "\n" if /\p{Ll}+(?= x)/;
  print s/x=\K(?<n>\d)/$+{n} + 41/er'
## status: 0
## stdout:
(a, g(b))
NÉE
f(a, g(b)) née x=42

#### numbers have 64 bits
perl -le 'print for 2**40, 1 << 62, ~0, -7 % 3, 1e21, 0.1 + 0.2, hex "ffffffffff", sprintf("%.2f %b", 2.675, 5), int(-3.7)'
perl -le 'print unpack "H*", pack "q> n d>", -2, 258, 1.5; print scalar gmtime 2**33'
## status: 0
## stdout:
1099511627776
4611686018427387904
18446744073709551615
2
1e+21
0.3
1099511627775
2.67 101
-3
fffffffffffffffe01023ff8000000000000
Wed Mar 16 12:56:32 2242

#### exceptions and exit statuses
perl -le 'eval { eval { die { code => 3 } }; die "outer $@->{code}\n" }; print $@; exit 4'; echo $?
perl -e 'open my $f, "<", "absent" or die "cannot: $!"'; echo $?
perl -e 'use strict; $x = 1' 2>/dev/null; echo $?
## status: 0
## stdout:
outer 3

4
2
255
## stderr:
cannot: No such file or directory at -e line 1.

#### other programs
perl -le '$| = 1;
  print `echo a | tr a b`; system "echo", "x y"; system "exit 3;"; print $? >> 8;
  print system("absent-program"), " $!";
  open my $to, "|-", "sort" or die; print $to "2\n1"; close $to;
  open my $from, "-|", "sh", "-c", "echo out; exit 2" or die; print <$from>; close $from; print $? >> 8;
  $ENV{NAME} = "set"; exec "printenv NAME"'
## status: 0
## stdout:
b

x y
3
-1 No such file or directory
1
2
out

2
set

#### files and signals
mkdir -p d/e; echo x > d/e/f.txt
perl -MFile::Find -MFile::Basename -MCwd -le 'find { wanted => sub { print basename($_), " ", -s if -f }, no_chdir => 1 }, "d";
  print glob "d/*/*.txt"; print getcwd'
perl -le '$SIG{ALRM} = sub { die "rang\n" }; eval { kill ALRM => $$; sleep 5 }; print $@'
## status: 0
## stdout-escaped:
f.txt 2\n
d/e/f.txt\n
/workspace\n
rang\n
\n

#### the library
perl -MList::Util=sum,max -MPOSIX=floor,strftime -MJSON::PP -MMIME::Base64 -MDigest::SHA=sha1_hex -MDigest::MD5=md5_hex \
  -MEncode -MData::Dumper -MStorable=dclone -MTime::HiRes -MTime::Piece -MMath::BigInt -MFile::Temp -MGetopt::Long -le '
  print sum(1 .. 4), max(3, 9), floor(-1.5), strftime("%F", gmtime 86400);
  print JSON::PP->new->canonical->encode(dclone decode_json q({"b":[1,null],"a":true}));
  print encode_base64("hi", ""), sha1_hex("a"), md5_hex("a");
  print unpack "H*", encode("UTF-16LE", decode("cp1252", "\x80"));
  $Data::Dumper::Terse = 1; print Dumper [1, "a"];
  print Math::BigInt->new(2)**100, " ", Time::Piece->strptime("2020-02-29", "%F")->yday'
perl -MTest::More -e 'is_deeply [1], [1], "same"; done_testing'
## status: 0
## stdout:
109-21970-01-02
{"a":true,"b":[1,null]}
aGk=86f7e437faa5a7fce15d1ddcb9eaeaea377667b80cc175b9c0f1b6a831c399e269772661
ac20
[
  1,
  'a'
]

1267650600228229401496703205376 59
ok 1 - same
1..1

#### there is no fork
perl -e 'fork'
## differs: Wasm cannot copy a running stack
## status: 255
## stdout:
## stderr:
The fork function is unimplemented at -e line 1.
