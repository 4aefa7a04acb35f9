#### a tree comes back with its modes, times and links
mkdir -p t/sub t/empty out; echo data > t/sub/f; ln t/sub/f t/hard; ln -s sub/f t/soft; mkfifo t/pipe
chmod 750 t/sub/f; chmod 555 t/sub; touch -h -d @1000000 t/* t/sub/f t
tar -czf t.tgz t && tar -xzf t.tgz -C out
cd out; find t | sort | xargs stat -c '%A %Y %N'; stat -c %h t/hard; cat t/soft
## status: 0
## stdout:
drwxr-xr-x 1000000 't'
drwxr-xr-x 1000000 't/empty'
-rwxr-x--- 1000000 't/hard'
prw-r--r-- 1000000 't/pipe'
lrwxrwxrwx 1000000 't/soft' -> 'sub/f'
dr-xr-xr-x 1000000 't/sub'
-rwxr-x--- 1000000 't/sub/f'
2
data

#### a reproducible archive is the same as GNU's, byte for byte
mkdir -p t/d; seq 1000 > t/d/f; ln -s d/f t/l; ln t/d/f t/z
tar --sort=name --mtime='2020-01-02 03:04:05 UTC' --owner=0 --group=0 --numeric-owner -cf - t | cksum
## status: 0
## stdout:
371608982 10240

#### details are listed
mkdir t; echo hello > t/f; ln t/f t/h; ln -s f t/l; touch $'t/odd\nname\\'
tar cf a.tar --sort=name --mtime=@86400 t; tar tvf a.tar
## status: 0
## stdout:
drwxr-xr-x user/user         0 1970-01-02 00:00 t/
-rw-r--r-- user/user         6 1970-01-02 00:00 t/f
hrw-r--r-- user/user         0 1970-01-02 00:00 t/h link to t/f
lrwxrwxrwx user/user         0 1970-01-02 00:00 t/l -> f
-rw-r--r-- user/user         0 1970-01-02 00:00 t/odd\nname\\

#### flags need no dash, and take their values in order
mkdir d out; echo x > d/f
tar cvfC a.tar d f; tar xvfC a.tar out; cat out/f
## status: 0
## stdout:
f
f
x

#### each -C applies to the names after it
mkdir -p a/b; touch top a/one a/b/two
tar -cf - top -C a one -C b two | tar -t
## status: 0
## stdout:
top
one
two

#### components are stripped
mkdir -p p/src out; touch p/README p/src/main; ln p/README p/src/same
tar cf a.tar --sort=name p; tar xf a.tar --strip-components=1 -C out; cd out; find . | sort
## status: 0
## stdout:
.
./README
./src
./src/main
./src/same

#### exclusions match at any depth
mkdir -p p/.git p/node_modules/x p/src; touch p/.git/HEAD p/src/{a.c,a.o} p/log; echo log > skip
tar --exclude='*.o' --exclude=node_modules --exclude-vcs -X skip -cf a.tar p; tar tf a.tar | sort
tar tf a.tar --exclude=p/src
## status: 0
## stdout:
p/
p/src/
p/src/a.c
p/

#### members are chosen by name or pattern
mkdir -p p/d; echo 1 > p/a.txt; echo 2 > p/d/b.txt; echo 3 > p/c; tar cf a.tar --sort=name p
tar tf a.tar p/d/
tar xOf a.tar --wildcards '*.txt'
tar xf a.tar p/absent
## status: 2
## stdout:
p/d/
p/d/b.txt
1
2
## stderr:
tar: p/absent: Not found in archive
tar: Exiting with failure status due to previous errors

#### names come from a list
touch a 'b c' d
printf 'a\nb c\n' | tar cf - -T - | tar t
printf 'd\0' | tar --null -T - -cf - | tar t
tar cf - -T /dev/null | wc -c
## status: 0
## stdout:
a
b c
d
10240

#### long names and targets survive in each format
long=$(printf 'folder%.0s/' {1..20}); mkdir -p $long; echo x > ${long}f; ln -s ${long}f link
for format in gnu pax; do mkdir $format; tar c --format=$format folder link | tar x -C $format; cat $format/link; done
tar c --format=ustar ${long}f | tar t | wc -c
## status: 0
## stdout:
x
x
142

#### archives are added to, updated and deleted from
echo 1 > a; echo 2 > b; echo 3 > c; touch -d @100 a b c; tar cf x.tar a
tar rf x.tar b c; echo new > a; tar uvf x.tar a b
tar --delete -f x.tar b; tar tf x.tar; tar xOf x.tar; wc -c < x.tar
## status: 0
## stdout:
a
a
c
a
1
3
new
10240

#### an archive is compared with the files
echo 1 > a; echo 2 > b; touch -d @100 a b; tar cf x.tar a b; tar df x.tar; echo $?
echo 3 > a; touch -d @100 a; chmod 600 b; tar df x.tar
## status: 1
## stdout:
0
a: Contents differ
b: Mode differs

#### existing files are replaced unless they are to be kept
echo old > f; tar cf a.tar f; echo new > f
tar xkf a.tar; echo $?
tar xf a.tar --skip-old-files; cat f
tar xf a.tar; cat f
## status: 0
## stdout:
2
new
old
## stderr:
tar: f: Cannot open: File exists
tar: Exiting with failure status due to previous errors

#### the umask applies unless modes are preserved
touch f; chmod 777 f; tar cf a.tar f --remove-files; ls
tar xf a.tar; stat -c %a f; tar xpf a.tar; stat -c %a f
## status: 0
## stdout:
a.tar
755
777

#### members are renamed
mkdir src; touch src/a.c
tar c --transform 's,^src,pkg-1.0,;s/\(.\)\.c$/\U\1\E.h/' src | tar t
tar cf bundle.tar src; tar xf bundle.tar --one-top-level; ls bundle
## status: 0
## stdout:
pkg-1.0/
pkg-1.0/A.h
src

#### links can be followed
echo x > f; ln -s f l; mkdir out; tar ch l | tar x -C out; stat -c %F out/l
## status: 0
## stdout:
regular file

#### leading slashes and dots are removed
mkdir d; touch f; cd d
tar cf a.tar "$PWD/../f"; tar cf b.tar /workspace/f; tar tf a.tar; tar tf b.tar
## status: 0
## stdout:
f
workspace/f
## stderr:
tar: Removing leading `/workspace/d/../' from member names
tar: Removing leading `/' from member names

#### the archive does not contain itself
touch f; tar cf a.tar .; tar tf a.tar
## status: 0
## stdout:
./
./f
## stderr:
tar: ./a.tar: file is the archive; not dumped

#### trouble is reported with status 2
touch f; seq 1000 > text
tar cf a.tar absent f; echo $?; tar tf a.tar
tar xf absent.tar; echo $?
tar tf text; echo $?
tar tzf a.tar; echo $?
tar c text | head -c 2000 | tar xO > /dev/null; echo $?
## status: 0
## stdout:
2
f
2
2
2
2
## stderr:
tar: absent: Cannot stat: No such file or directory
tar: Exiting with failure status due to previous errors
tar: absent.tar: Cannot open: No such file or directory
tar: Error is not recoverable: exiting now
tar: This does not look like a tar archive
tar: Skipping to next header
tar: Exiting with failure status due to previous errors

gzip: stdin: not in gzip format
tar: Child returned status 1
tar: Error is not recoverable: exiting now
tar: Unexpected EOF in archive
tar: Unexpected EOF in archive
tar: Error is not recoverable: exiting now
## wentle-stderr: tar decompresses by itself, and reports each fault once
tar: absent: Cannot stat: No such file or directory
tar: Exiting with failure status due to previous errors
tar: absent.tar: Cannot open: No such file or directory
tar: Error is not recoverable: exiting now
tar: This does not look like a tar archive
tar: Exiting with failure status due to previous errors
tar: a.tar: not in gzip format
tar: Error is not recoverable: exiting now
tar: Unexpected EOF in archive
tar: Error is not recoverable: exiting now

#### every compression is written, and recognised when read
seq 20000 > f
for name in a.tgz a.tar.bz2 a.tar.xz a.tar.zst; do tar caf $name f; head -c 2 $name | od -An -tx1; tar xOf $name | cksum; done
## status: 0
## stdout:
 1f 8b
3231941463 108894
 42 5a
3231941463 108894
 fd 37
3231941463 108894
 28 b5
3231941463 108894

#### xz from the real tool is read
echo /Td6WFoAAATm1rRGAgAhARYAAAB0L+Wj4Cf/AGZdADMAM1AYaImDAdziU6QNYCCSFS0UabuL8r5qeKaN8RauRvzATOSZhEj7UsYX1V2ruYJgD2Vt3jjA/73qNGrt8mRf9awQO/5Qo0JHcLbmWOHTZ6ZW7omJqPDWILT9hmllx43f+xhgAAAAAEcyuq0aQNZtAAGCAYBQAAA10KgsscRn+wIAAAAABFla | base64 -d > a; tar tvf a; tar xOf a
## status: 0
## stdout:
-rw-r--r-- ann/staff         7 1970-01-01 00:00 f
packed

#### bzip2 from the real tool is read
echo QlpoOTFBWSZTWfGCAoQAAHT7hPGQAChAAG2AAADvCV4AAAEACCAAVDRNIDTQGmTNR6gkpqPUBoANAEvpRgyEFbgJF+WNLRZzCCSBg3Ym6Zs3SUnkJJucEhdxzegt64/LLWj1q5jVmDRIiA/F3JFOFCQ8YIChAA== | base64 -d > a; tar xjOf a
## status: 0
## stdout:
packed

#### zstd from the real tool is read
echo KLUv/QRYjQIANANmADAwMDA2NDQwMDcxMAAwMDc2MDMAIDAAdXN0YXIgIABhbm4Ac3RhZmYAcGFja2VkCgALAPUF8NwJqAKYBEBygONmAmgAYAxmrFzmJ4AF00wvnQ== | base64 -d > a; tar xOf a
## status: 0
## stdout:
packed

#### pax names and times are read
base64 -d > a.tgz <<END
H4sIAAAAAAACA+3VzwqCMACA8Z19ij2BbvNfF6ljx15hlVigGWbgK/UcvVhKUBB4iNAiv98OG7vsML7N9VxvsbLNMrXbtBKDUHd9
s1LGPNfdvlY6ioTMxAjOp9pW7fFimvRMbsqiSA91kuXl2uaOwIS4P9C/Mf5r/0YbIRv6H75/X8mjrXfJ9fKd4ehYFvW+SBPd3r1r
Qh6gMc0/8E7/URD0///q8f/rOOz6D02khFT0P7iG3AAAAAAAAAAAAADgL9wAHAqkLwAoAAA=
END
mkdir out; tar xf a.tgz -C out; stat -c '%.2Y' out/*; ls out | wc -c
## status: 0
## stdout:
1000.25
121

#### no member lands outside the folder
base64 -d > a.tgz <<END
H4sIAAAAAAACA+3VTQ6CMBCG4a49RU9QaClwHuQnNgIafozHt7IybIyaGhLeZzNNN7OYfDNKRWXrumNdiWBiL7N2qd66eubl/fzP
bWKEjMUfzONUDFKKnbofBHZsvobv8T7/63dmfZFGKfIffP5R6/pzyPX/zf5PNfuf/Y/gTsVQhe7x8f7Xsc6skFqp6ObKyXXkP5Tx
0kwbnL8xZrn/zH8X81/f/yzNE+4/9x+hNa6vt5h/q8k/+QcAAAAAAADwiweYGrZuACgAAA==
END
echo safe > victim; mkdir out; tar xf a.tgz -C out; echo $?
ls; cat victim out/soft out/fine; stat -c %h victim
## status: 0
## stdout:
2
a.tgz
out
victim
safe
x
x
1
## stderr:
tar: Removing leading `../' from member names
tar: ../climbed: Member name contains '..'
tar: up/linked: Cannot open: Not a directory
tar: Removing leading `../' from hard link targets
tar: hard: Cannot hard link to ‘victim’: No such file or directory
tar: Exiting with failure status due to previous errors
## wentle-stderr: the link that leads out and the hard link are refused by name
tar: ../climbed: Member name contains '..'
tar: up/linked: Cannot open: A symbolic link leads out of the target folder
tar: hard: Cannot hard link to ‘../victim’: It may be outside the target folder
tar: Exiting with failure status due to previous errors

#### TAR_OPTIONS comes before the arguments
mkdir d; touch d/code d/keys.env 'd/my notes'
TAR_OPTIONS="--exclude=*.env --exclude 'my notes'" tar cf a.tar d; tar tf a.tar
## status: 0
## stdout:
d/
d/code

#### each member is unpacked where the -C before it leads
mkdir one two; echo 1 > a; echo 2 > b; echo 3 > c; tar cf x.tar a b c; rm a b c
tar xf x.tar -C one a c -C ../two b; tar xf x.tar b -C one; find . -name '[abc]' | sort
## status: 0
## stdout:
./b
./one/a
./one/c
./two/b

#### --delete as a filter
touch a b c; tar cf - a b c | tar --delete -f - b | tar tf -
## status: 0
## stdout:
a
c

#### options in a list apply to the names after them
mkdir -p d/sub; touch top d/in d/sub/f d/-x; printf '%s\n' top '-C d' in --no-recursion sub --add-file=-x > list
tar cf x.tar -T list; tar tf x.tar; echo -x | tar cf - -C d --verbatim-files-from -T - | tar tf -
tar cf - --no-recursion d --recursion d/sub | tar tf -
## status: 0
## stdout:
top
in
sub/
-x
-x
d/
d/sub/
d/sub/f

#### tags keep folders out
mkdir -p d/{cache,fake,tagged}; touch d/{cache,fake,tagged}/f d/fake/CACHEDIR.TAG d/tagged/SKIP
echo 'Signature: 8a477f597d28d172789f06886806bc55' > d/cache/CACHEDIR.TAG
for o in --exclude-caches{,-under,-all} --exclude-tag{,-all}=SKIP; do tar cf - $o d | tar tf - | sort | xargs; done
## status: 0
## stdout:
d/ d/cache/ d/cache/CACHEDIR.TAG d/fake/ d/fake/CACHEDIR.TAG d/fake/f d/tagged/ d/tagged/SKIP d/tagged/f
d/ d/cache/ d/fake/ d/fake/CACHEDIR.TAG d/fake/f d/tagged/ d/tagged/SKIP d/tagged/f
d/ d/fake/ d/fake/CACHEDIR.TAG d/fake/f d/tagged/ d/tagged/SKIP d/tagged/f
d/ d/cache/ d/cache/CACHEDIR.TAG d/cache/f d/fake/ d/fake/CACHEDIR.TAG d/fake/f d/tagged/ d/tagged/SKIP
d/ d/cache/ d/cache/CACHEDIR.TAG d/cache/f d/fake/ d/fake/CACHEDIR.TAG d/fake/f

#### many exclusions, plain and with wildcards
mkdir -p d/{a,b}/c; touch d/{a,b}/{c/f,one.txt,longer-name.txt} 'd/[x]'
for list in 'a/c' 'd/b one.txt' '*er-name.t?t [ab]/c' 'c/* d/?/o*' '\[x] /d'; do
  tr ' ' '\n' <<< "$list" > list; tar cf - -X list d | tar tf - | sort | xargs
done
tar cf - --no-wildcards-match-slash --exclude='d/*.txt' d | tar tf - | grep -c txt
## status: 0
## stdout:
d/ d/[x] d/a/ d/a/longer-name.txt d/a/one.txt d/b/ d/b/c/ d/b/c/f d/b/longer-name.txt d/b/one.txt
d/ d/[x] d/a/ d/a/c/ d/a/c/f d/a/longer-name.txt
d/ d/[x] d/a/ d/a/one.txt d/b/ d/b/one.txt
d/ d/[x] d/a/ d/a/c/ d/a/longer-name.txt d/b/ d/b/c/ d/b/longer-name.txt
d/ d/a/ d/a/c/ d/a/c/f d/a/longer-name.txt d/a/one.txt d/b/ d/b/c/ d/b/c/f d/b/longer-name.txt d/b/one.txt
4

#### reproducible archives, verified
echo 1 > old; echo 2 > new; touch -d @100 old; ln new twin
tar cf x.tar -W -b1 -l --mtime=@1000 --clamp-mtime old new; wc -c < x.tar; tar tvf x.tar --full-time | cut -c30- | tr -s ' '
tar cf y.tar -Hpax --pax-option=exthdr.name=%d/PaxHeaders/%f,delete=atime,delete=ctime old; tar tf y.tar
## status: 0
## stdout:
new: Mod time differs
3072
2 1970-01-01 00:01:40 old
2 1970-01-01 00:16:40 new
old
## stderr:
tar: Missing links to ‘new’.

#### --occurrence, --backup and --keep-directory-symlink
mkdir d; for n in 1 2 3; do echo $n > d/f; tar rf x.tar d; done
tar xOf x.tar --occurrence d/f; tar xf x.tar --occurrence=2 --backup d/f; cat d/f d/f~
mv d real; ln -s real d; tar xf x.tar --keep-directory-symlink --delay-directory-restore; ls -F; cat real/f
## status: 0
## stdout:
1
2
3
d@
real/
x.tar
3

#### -I runs a compressor
echo text > f; tar -I 'xz -1' -cf x f; xz -t < x; tar -I xz -xOf x; tar -I false -tf x 2> /dev/null; echo $?
## status: 0
## stdout:
text
2

#### a damaged zstd archive is noticed
echo text > f; tar --zstd -cf x f; { head -c -2 x; printf zz; } | tar --zstd -tf - > /dev/null 2>&1; echo $?
## status: 0
## stdout:
2

#### incremental archives restore changes, renames and removals
mkdir -p d/old out; echo 1 > d/kept; echo 2 > d/gone; echo 3 > d/old/f
touch -d 2001-01-01 d/kept d/gone d/old/f; sleep 0.05
tar -g snap -cf 0.tar d
rm d/gone; mv d/old d/new; echo 4 > d/added
tar -g snap -cf 1.tar d; tar -tf 1.tar | sort
for level in 0 1; do tar -G -xf $level.tar -C out; done; diff -r d out/d
## status: 0
## stdout:
d/
d/added
d/new/

#### -A joins archives
touch a b; tar -cf a.tar a; tar -cf b.tar b; tar -Af a.tar b.tar; tar -tf a.tar
## status: 0
## stdout:
a
b

#### a label is stored and checked
touch a; tar -V first -cf t.tar a; tar --test-label -f t.tar
tar --test-label -f t.tar other; echo $?; tar -tf t.tar
## status: 0
## stdout:
first
1
first
a

#### checkpoints run their actions
head -c 40000 /dev/zero > a; tar --checkpoint=2 --checkpoint-action=echo -cf t.tar a
## status: 0
## stdout:
## stderr:
tar: Write checkpoint 2
tar: Write checkpoint 4

#### --no-overwrite-dir keeps a directory's mode
mkdir -m 755 d; tar -cf t.tar d; chmod 700 d; tar --no-overwrite-dir -xf t.tar; stat -c %a d
## status: 0
## stdout:
700

#### the v7 and ustar formats have the original's bytes
mkdir d; echo text > d/a; touch d/empty
for format in v7 ustar gnu; do tar --format=$format --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -cf - d | cksum; done
## status: 0
## stdout:
173510996 10240
1834019803 10240
3802338787 10240

#### a checkpoint's message may have its number and direction
head -c 40000 /dev/zero > a; tar --checkpoint=2 --checkpoint-action='echo=%s at %u' -cf t.tar a
## status: 0
## stdout:
## stderr:
tar: write at 2
tar: write at 4

#### an exclusion leaves the names before it whole
mkdir a b; touch {a,b}/{x.o,y.c}; tar -cf t.tar a --exclude='*.o' b; tar -tf t.tar | sort
## status: 0
## stdout:
a/
a/x.o
a/y.c
b/
b/y.c

#### a file that shrinks while it is compared differs
head -c 900000 /dev/zero > a; tar -cf t.tar a
tar --checkpoint=30 --checkpoint-action='exec=truncate -s 500000 a' -df t.tar | grep -c '^a: '; echo ${PIPESTATUS[0]}
## status: 0
## stdout:
1
1

#### an incremental archive has a folder once, by whichever path it is reached
mkdir -p top/d; touch top/d/f; tar -P -g snap -cf t.tar -C top/d . "$PWD/top"; tar -P -tf t.tar | sort
## status: 0
## stdout:
./
./f
/workspace/top/

#### a compressor that ends early is reported
head -c 900000 /dev/zero > a; tar -I false -cf t.tar a 2>&1 | tail -1; echo ${PIPESTATUS[0]}
## differs: GNU's dies of SIGPIPE or reports it, as chance has it
## status: 0
## stdout:
tar: Error is not recoverable: exiting now
2
