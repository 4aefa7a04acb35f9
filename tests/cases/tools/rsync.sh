#### a folder, its contents, and one file
mkdir -p src/sub; echo a > src/a; echo b > src/sub/b; ln -s a src/link; chmod 750 src/sub src/a; touch -d 2001-02-03 src/a src/sub
rsync -a src one; rsync -a src/ two; rsync -r src/ three; rsync src/a renamed; rsync src/a src/sub/b four/; rsync src five
find one two three renamed four -printf '%p %y %m\n' | sort; stat -c %y two/a two/sub
## status: 0
## stdout:
skipping non-regular file "link"
skipping directory src
four d 755
four/a f 750
four/b f 644
one d 755
one/src d 755
one/src/a f 750
one/src/link l 777
one/src/sub d 750
one/src/sub/b f 644
renamed f 750
three d 755
three/a f 750
three/sub d 750
three/sub/b f 644
two d 755
two/a f 750
two/link l 777
two/sub d 750
two/sub/b f 644
2001-02-03 00:00:00.000000000 +0000
2001-02-03 00:00:00.000000000 +0000

#### only what differs is copied
mkdir s; echo 1 > s/same; echo 1 > s/size; echo 1 > s/hidden; echo 1 > s/mode; touch -d 2001-01-01 s/* s; rsync -ai s/ t
echo 22 > s/size; echo 2 > s/hidden; chmod 600 s/mode; touch -d 2001-01-01 s/hidden
rsync -ain s/ t; rsync -ai s/ t; cat t/hidden; rsync -aic s/ t; rsync -ai s/ t
echo newer > t/same; rsync -aiu s/ t; rsync -ai --ignore-existing s/ t; cat t/same
## status: 0
## stdout:
created directory t
cd+++++++++ ./
>f+++++++++ hidden
>f+++++++++ mode
>f+++++++++ same
>f+++++++++ size
.f...p..... mode
>f.st...... size
.f...p..... mode
>f.st...... size
1
>fc........ hidden
newer

#### --delete spares what is excluded
mkdir -p s/d t/d t/old/deep t/cache; touch s/keep t/extra t/d/x t/old/deep/f t/cache/c t/a.log
rsync -rv --delete --exclude cache/ --exclude '*.log' -n s/ t | grep -v '^sent\|^total' | sort
rsync -r --delete --exclude cache/ --exclude '*.log' s/ t; find t | sort | xargs
rsync -r --delete-excluded --exclude cache/ s/ t; find t | sort | xargs
## status: 0
## stdout:

deleting d/x
deleting extra
deleting old/
deleting old/deep/
deleting old/deep/f
keep
sending incremental file list
t t/a.log t/cache t/cache/c t/d t/keep
t t/d t/keep

#### nothing is deleted if a source is missing
mkdir s t; touch t/mine; rsync -r --delete s/ absent/ t > /dev/null 2>&1; echo $?; rsync -r --delete absent/ t > /dev/null 2>&1; ls t
## status: 0
## stdout:
23
mine

#### patterns
mkdir -p s/{a/b/c,b,build,x/build}; touch s/{top.py,a/m.py,a/m.txt,a/b/c/d.py,b/e,build/o,x/build/o}
show() { rm -rf t; rsync -r "$@" s/ t; find t -mindepth 1 | sort | cut -c3- | xargs; }
show --exclude /build --exclude 'a/b'; show --exclude 'build/*' --exclude '[!x]'; show --exclude 'a/**.py' --exclude '**/build'
show -m --include '*/' --include '*.py' --exclude '*'; show --include 'a/***' --exclude '*'
printf '%s\n' '# comment' '+ m.txt' 'm.*' > list; show --exclude-from list -f '- b'
## status: 0
## stdout:
a a/m.py a/m.txt b b/e top.py x x/build x/build/o
build top.py x x/build
a a/b a/b/c a/m.txt b b/e top.py x
a a/b a/b/c a/b/c/d.py a/m.py top.py
a a/b a/b/c a/b/c/d.py a/m.py a/m.txt
a a/m.txt build build/o top.py x x/build x/build/o

#### relative names, lists and moving
mkdir -p s/a/b; touch s/a/b/f s/a/g s/h
rsync -R s/a/b/f one; rsync -R s/./a/g two; printf '%s\n' a/b/f h | rsync -a --files-from=- s three
rsync -a --mkpath --remove-source-files s/a/ x/y/; find one two three x s -type f | sort
## status: 0
## stdout:
one/s/a/b/f
s/h
three/a/b/f
three/h
two/a/g
x/y/b/f
x/y/g

#### a link in the target is replaced, not followed
mkdir -p s/d t outside; echo new > s/d/f; echo new > s/g; echo safe > outside/g; ln -s ../outside t/d; ln -s ../outside/g t/g
rsync -a s/ t; ls -F t outside; cat outside/g
## status: 0
## stdout:
outside:
g

t:
d/
g
safe

#### a folder is not lost for a file
mkdir -p s t/x; echo file > s/x; echo mine > t/x/f; rsync -a s/ t > /dev/null 2>&1; echo $?; cat t/x/f
## status: 0
## stdout:
23
mine

#### remote copies are refused
rsync -a . host:path
## differs: there is no ssh
## status: 1
## stdout:
## stderr:
rsync: host:path: only local copies are supported

#### --delete spares a source that is inside the target
mkdir -p build/out; echo text > build/out/f; touch stale; rsync -a --delete build/out/ .; find . -type f | sort
## differs: rsync deletes the source before it is copied
## status: 0
## stdout:
./build/out/f
./f
