#### a file is replaced and restored, with its mode and time
seq 1000 > f; chmod 640 f; touch -d @1000000 f
gzip f; ls; stat -c '%a %Y' f.gz
gunzip f; stat -c '%n %a %Y %s' f
## status: 0
## stdout:
f.gz
640 1000000
f 640 1000000 3893

#### streams of any bytes pass through at every level
for level in -1 -6 -9 --fast; do { seq 50000; printf '\0\377'; } | gzip $level | zcat | cksum; done
gzip < /dev/null | gzip -d | wc -c
## status: 0
## stdout:
4010680952 288896
4010680952 288896
4010680952 288896
4010680952 288896
0

#### files can be kept, and suffixes chosen
echo x > f; gzip -k f; gzip -S .z f; cp f.gz a.tgz; gunzip a.tgz; ls; zcat f.z f.gz
## status: 0
## stdout:
a.tar
f.gz
f.z
x
x

#### data from the real gzip is read, with its name on request
echo H4sICEBCDwAAA29yaWdpbmFsAMtIzcnJ5wIAIDA6NgYAAAA= | base64 -d > x.gz
zcat x.gz; gzip -l x.gz; gzip -dN x.gz; stat -c '%n %Y' original
## status: 0
## stdout:
hello
         compressed        uncompressed  ratio uncompressed_name
                 35                   6 -33.3% x
original 1000000

#### members follow each other, and trailing garbage is a warning
{ echo a | gzip; echo b | gzip; } > two.gz; zcat two.gz
head -c 9 /dev/zero | cat two.gz - | zcat; echo $?
echo garbage | cat two.gz - | zcat; echo $?
## status: 0
## stdout:
a
b
a
b
0
a
b
2
## stderr:

gzip: stdin: decompression OK, trailing garbage ignored
## wentle-stderr: no empty line before a message
gzip: stdin: decompression OK, trailing garbage ignored

#### damage is an error, and leaves no partial file
seq 10000 | gzip | head -c 500 > cut.gz
gzip -t cut.gz; echo $?
gunzip cut.gz; echo $?; ls
echo plain | gunzip 2>&1 | grep .
echo plain | zcat -f
## status: 0
## stdout:
1
1
cut.gz
gzip: stdin: not in gzip format
plain
## stderr:

gzip: cut.gz: unexpected end of file

gzip: cut.gz: unexpected end of file
## wentle-stderr: no empty line before a message
gzip: cut.gz: unexpected end of file
gzip: cut.gz: unexpected end of file

#### what cannot be done is skipped with a reason
mkdir d; echo x | tee f > f.gz
gzip d; echo $?
gzip f; echo $?
gzip f.gz; echo $?
gunzip f; echo $?
gzip absent; echo $?
gzip -f f; zcat f.gz
## status: 0
## stdout:
2
2
0
2
1
x
## stderr:
gzip: d is a directory -- ignored
gzip: f.gz already exists;	not overwritten
gzip: f.gz already has .gz suffix -- unchanged
gzip: f: unknown suffix -- ignored
gzip: absent: No such file or directory

#### folders are gone through
mkdir -p d/e; echo 1 > d/a; echo 2 > d/e/b
gzip -r d; find d -type f | sort; gunzip -r d; cat d/a d/e/b
## status: 0
## stdout:
d/a.gz
d/e/b.gz
1
2
