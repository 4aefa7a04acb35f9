#### files and folders are renamed or moved into a folder
mkdir d e; echo 1 > a; echo 2 > b
mv -v a c; mv -v b c d; mv -v d e; mv -vt . e/d/b; ls -R
## status: 0
## stdout:
renamed 'a' -> 'c'
renamed 'b' -> 'd/b'
renamed 'c' -> 'd/c'
renamed 'd' -> 'e/d'
renamed 'e/d/b' -> './b'
.:
b
e

./e:
d

./e/d:
c

#### mode, time and inode stay
echo x > a; chmod 604 a; touch -d 2001-01-01 a; inode=$(stat -c %i a)
mv a b; stat -c '%a %y' b; [ "$(stat -c %i b)" = "$inode" ] && echo same
## status: 0
## stdout:
604 2001-01-01 00:00:00.000000000 +0000
same

#### a tree keeps its attributes on the way to another folder
mkdir t; echo x > t/f; ln t/f t/h; ln -s f t/s; chmod 710 t; touch -d 2001-01-01 t/f
mv t /tmp/; ls; stat -c '%n %a' /tmp/t; stat -c '%h %y' /tmp/t/f; readlink /tmp/t/s
## status: 0
## stdout:
/tmp/t 710
2 2001-01-01 00:00:00.000000000 +0000
f

#### -n, -u and -i leave a target alone
echo new > a; echo old > b; touch -d 2000-01-01 a
mv -n a b; mv -u a b; echo n | mv -i a b; cat b
mv -if a b; cat b; ls
## status: 0
## stdout:
old
new
b
## stderr-escaped:
mv: overwrite 'b'?\x20

#### backups
echo 1 > a; echo 2 > b; mv -bv a b; cat b b~
## status: 0
## stdout:
renamed 'a' -> 'b' (backup: 'b~')
1
2

#### -T replaces only an empty folder
mkdir a b c; touch a/f c/g; mv -T a b; ls b; mv -T b c
## status: 1
## stdout:
f
## stderr:
mv: cannot move 'b' to 'c': Directory not empty

#### a symbolic link is moved itself
mkdir d; ln -s d l; mv l m; readlink m
## status: 0
## stdout:
d

#### mistakes are named
mkdir d e e/f; touch f g; ln f h; ln -s f s
mv; mv f; mv none x; mv f f; mv f h; mv s f; mv d d/in; mv d f; mv f e; mv f g h; mv f none/x; ls
## status: 0
## stdout:
d
e
f
g
h
s
## stderr:
mv: missing file operand
Try 'mv --help' for more information.
mv: missing destination file operand after 'f'
Try 'mv --help' for more information.
mv: cannot stat 'none': No such file or directory
mv: 'f' and 'f' are the same file
mv: 'f' and 'h' are the same file
mv: 's' and 'f' are the same file
mv: cannot move 'd' to a subdirectory of itself, 'd/in'
mv: cannot overwrite non-directory 'f' with directory 'd'
mv: cannot overwrite directory 'e/f' with non-directory
mv: target 'h': Not a directory
mv: cannot move 'f' to 'none/x': No such file or directory

#### two sources of one name do not destroy each other
mkdir a b out; echo a > a/f; echo b > b/f; mv a/f b/f out; cat out/f b/f
## status: 0
## stdout:
a
b
## stderr:
mv: will not overwrite just-created 'out/f' with 'b/f'
