#### a tree comes back with its modes and times
mkdir -p t/sub t/empty; seq 1000 > t/sub/f; printf '\0\377' > t/é; chmod 750 t/sub/f; touch -d @1000000001 t/sub/f t/sub
zip -qr a t; unzip -q a -d out
diff -r t out/t && stat -c '%a %Y' out/t/sub out/t/sub/f
## status: 0
## stdout:
755 1000000001
750 1000000001

#### each member is reported
mkdir d; echo hi > d/short; seq 1000 > long
zip a.zip d d/short long | sed 's/deflated [0-9]*/deflated N/'
zip -0 a.zip long
unzip a.zip -d out
## status: 0
## stdout-escaped:
  adding: d/ (stored 0%)\n
  adding: d/short (stored 0%)\n
  adding: long (deflated N%)\n
updating: long (stored 0%)\n
Archive:  a.zip\n
   creating: out/d/\n
 extracting: out/d/short             \n
 extracting: out/long                \n

#### members are listed and tested
mkdir d; echo hi > d/f; touch -d '2021-03-04 05:06:08' d/f d; zip -qr a.zip d
unzip -l a.zip; unzip -v a.zip; unzip -Z1 a.zip; unzip -t a.zip; zip -sf a.zip; zip -T a.zip
## status: 0
## stdout:
Archive:  a.zip
  Length      Date    Time    Name
---------  ---------- -----   ----
        0  2021-03-04 05:06   d/
        3  2021-03-04 05:06   d/f
---------                     -------
        3                     2 files
Archive:  a.zip
 Length   Method    Size  Cmpr    Date    Time   CRC-32   Name
--------  ------  ------- ---- ---------- ----- --------  ----
       0  Stored        0   0% 2021-03-04 05:06 00000000  d/
       3  Stored        3   0% 2021-03-04 05:06 ed6f7a7a  d/f
--------          -------  ---                            -------
       3                3   0%                            2 files
d/
d/f
Archive:  a.zip
    testing: d/                       OK
    testing: d/f                      OK
No errors detected in compressed data of a.zip.
Archive contains:
  d/
  d/f
Total 2 entries (3 bytes)
test of a.zip OK

#### patterns choose what is packed
mkdir -p p/.git p/src; touch p/.git/HEAD p/src/{a.c,a.o} p/README
zip -qr a.zip p -x '*.o' '*/.git/*'; unzip -Z1 a.zip | sort
zip -qrD b.zip . -i '*.c'; unzip -Z1 b.zip
zip -qj c.zip p/src/a.c p/README; unzip -Z1 c.zip
## status: 0
## stdout:
p/
p/README
p/src/
p/src/a.c
p/src/a.c
a.c
README

#### patterns choose what is unpacked
mkdir d; echo 1 > d/a.txt; echo 2 > d/b.txt; echo 3 > c; zip -q a.zip d/a.txt d/b.txt c
unzip -p a.zip '*.txt' -x d/b.txt
unzip -qj a.zip 'd/*' -d flat; ls flat
unzip -q a.zip absent; echo $?
## status: 0
## stdout:
1
a.txt
b.txt
11
## stderr:
caution: filename not matched:  absent

#### members are updated, deleted and moved
echo 1 > a; echo 2 > b; echo 3 > c; touch -d @1000000000 a b; zip -q x.zip a b
zip -u x.zip a b; echo $?
echo new > a; zip -u x.zip a b; zip -d x.zip b; zip -qm x.zip c; ls; unzip -p x.zip
## status: 0
## stdout:
12
updating: a (stored 0%)
deleting: b
a
b
x.zip
new
3

#### existing files are replaced only on request
echo old > f; zip -q a.zip f; echo new > f
unzip -q a.zip; echo $?
unzip -qn a.zip; cat f
echo y | unzip -q a.zip; cat f
echo new > f; unzip -qo a.zip; cat f
## status: 0
## stdout:
1
new
old
old
## stderr-escaped:
replace f? [y]es, [n]o, [A]ll, [N]one, [r]ename:  NULL\n
(EOF or read error, treating as "[N]one" ...)\n
replace f? [y]es, [n]o, [A]ll, [N]one, [r]ename:\x20
## wentle-stderr-escaped: the prompt does not offer to rename
replace f? [y]es, [n]o, [A]ll, [N]one:  NULL\n
(EOF or read error, treating as "[N]one" ...)\n
replace f? [y]es, [n]o, [A]ll, [N]one:\x20

#### symbolic links are followed unless they are to be stored
echo x > f; ln -s f l; zip -q a.zip l; zip -qy b.zip l
unzip -q a.zip -d a; unzip b.zip -d b; stat -c %F a/l b/l
## status: 0
## stdout-escaped:
Archive:  b.zip\n
    linking: b/l                     -> f \n
finishing deferred symbolic links:\n
  b/l                    -> f\n
regular file\n
symbolic link\n

#### names, data and the archive pass through pipes
echo 1 > a; echo a | zip -q x.zip -@; unzip -p x.zip
echo 2 | zip -q y.zip -; unzip -p y.zip
zip -q - a | cat > z.zip; unzip -p z.zip
## status: 0
## stdout:
1
2
1

#### trouble has Info-ZIP's statuses
zip a.zip absent; echo $?
unzip absent; echo $?
echo text > plain.zip; unzip -q plain.zip >&2; echo $?
echo payload > f; zip -q0 a.zip f; sed -i s/payload/PAYLOAD/ a.zip; unzip -tq a.zip >&2; echo $?
## status: 0
## stdout:
	zip warning: name not matched: absent

zip error: Nothing to do! (a.zip)
12
9
9
2
## stderr:
unzip:  cannot find or open absent, absent.zip or absent.ZIP.
[plain.zip]
  End-of-central-directory signature not found.  Either this file is not
  a zipfile, or it constitutes one disk of a multi-part archive.  In the
  latter case the central directory and zipfile comment will be found on
  the last disk(s) of this archive.
unzip:  cannot find zipfile directory in one of plain.zip or
        plain.zip.zip, and cannot find plain.zip.ZIP, period.
f                       bad CRC a2157296  (should be 5f48ce12)
At least one error was detected in a.zip.
## wentle-stderr: shorter wording, with no checksums
unzip:  cannot find or open absent, absent.zip or absent.ZIP.
unzip:  cannot find zipfile directory in plain.zip: invalid Zip archive: Could not find EOCD
f:  Invalid checksum
At least one error was detected in a.zip.

#### an encrypted archive from the real zip is read
base64 -d > a.zip <<END
UEsDBBQACQAIANQNKSvvtNDkSwAAAG8AAAABAAAAZguO4kxLzwN9zzfR1nKpXe/0dNdmtEAFnh4zn0+wXGgGQDAIoz1PZ312Cx2S
iLLvgw2K9p6MUCgrIUwYiOAjKMpk6vVw+9nzwJl6PVBLBwjvtNDkSwAAAG8AAABQSwECHgMUAAkACADUDSkr77TQ5EsAAABvAAAA
AQAAAAAAAAABAAAApIEAAAAAZlBLBQYAAAAAAQABAC8AAAB6AAAAAAA=
END
unzip -q -P secret a.zip; cksum f; stat -c %Y f
## status: 0
## stdout:
431895850 111 f
1000000000

#### no member lands outside the folder
base64 -d > a.zip <<END
UEsDBBQAAAAAAAAAIQCDFtyMAQAAAAEAAAAKAAAALi4vY2xpbWJlZHhQSwMEFAAAAAAAAAAhABwWCJYCAAAAAgAAAAIAAAB1cC4u
UEsDBBQAAAAAAAAAIQCDFtyMAQAAAAEAAAAJAAAAdXAvbGlua2VkeFBLAwQUAAAAAAAAACEAgxbcjAEAAAABAAAABAAAAGZpbmV4
UEsBAhQDFAAAAAAAAAAhAIMW3IwBAAAAAQAAAAoAAAAAAAAAAAAAAIABAAAAAC4uL2NsaW1iZWRQSwECFAMUAAAAAAAAACEAHBYI
lgIAAAACAAAAAgAAAAAAAAAAAAAA/6EpAAAAdXBQSwECFAMUAAAAAAAAACEAgxbcjAEAAAABAAAACQAAAAAAAAAAAAAAgAFLAAAA
dXAvbGlua2VkUEsBAhQDFAAAAAAAAAAhAIMW3IwBAAAAAQAAAAQAAAAAAAAAAAAAAIABcwAAAGZpbmVQSwUGAAAAAAQABADRAAAA
lgAAAAAA
END
unzip -q a.zip -d out >&2 || echo warned
ls; ls out/fine
## status: 0
## stdout:
warned
a.zip
out
out/fine
## stderr:
checkdir error:  out/up exists but is not directory
                 unable to process up/linked.
## wentle-stderr: each refused member is reported
warning:  skipped ../climbed, whose name contains "../"
error:  cannot create out/up
        File exists

#### the target folder may be reached through a link
mkdir real d; ln -s real link; echo x > d/f; zip -qr a.zip d
unzip -q a.zip -d link/out; cat real/out/d/f
## status: 0
## stdout:
x

#### unzip names the cause of a failure
mkdir d out; echo text > d/f; zip -q x.zip d/f; ln -s absent out/d; unzip -q x.zip -d out; echo $?
chmod 0 x.zip; unzip x.zip; echo $?
## differs: the messages are ours
## status: 0
## stdout:
50
9
## stderr:
error:  cannot create out/d/f
        A symbolic link on the way leads nowhere
unzip:  cannot open x.zip: Permission denied
