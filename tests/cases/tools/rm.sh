#### trees go, and links are not followed
mkdir -p a/b keep; touch a/b/f keep/g; ln -s ../keep a/l; ln -s keep m
rm -r a m; ls -R
## status: 0
## stdout:
.:
keep

./keep:
g

#### -v and -d
mkdir -p a/b e; touch a/b/f; rm -rv a; rm -dv e
## status: 0
## stdout:
removed 'a/b/f'
removed directory 'a/b'
removed directory 'a'
removed directory 'e'

#### -f forgives only what is missing
mkdir d; rm -f; rm -f none d/none/x; echo $?; rm -f d; echo $?
## status: 0
## stdout:
0
1
## stderr:
rm: cannot remove 'd': Is a directory

#### mistakes are named
mkdir -p d/in; rm; rm none; rm d; rm -d d; rm -r .; rm -r d/..; ls
## status: 0
## stdout:
d
## stderr:
rm: missing operand
Try 'rm --help' for more information.
rm: cannot remove 'none': No such file or directory
rm: cannot remove 'd': Is a directory
rm: cannot remove 'd': Directory not empty
rm: refusing to remove '.' or '..' directory: skipping '.'
rm: refusing to remove '.' or '..' directory: skipping 'd/..'

#### a file that cannot go keeps its folders
mkdir -p a/locked; touch a/f a/locked/g; chmod 555 a/locked; rm -rf a; echo $?; ls -R a
## status: 0
## stdout:
1
a:
locked

a/locked:
g
## stderr:
rm: cannot remove 'a/locked/g': Permission denied

#### questions
mkdir d; touch d/f g; printf 'y\nn\ny\n' | rm -ri d g; echo n | rm -rI d; ls -R
## status: 0
## stdout:
.:
d
g

./d:
f
## stderr-escaped:
rm: descend into directory 'd'? rm: remove regular empty file 'd/f'? rm: remove directory 'd'? rm: cannot remove 'd': Directory not empty\n
rm: remove regular empty file 'g'? rm: remove 1 argument recursively?\x20

#### a write-protected file goes without a question in a script
touch f; chmod 444 f; rm f; ls
## status: 0
## stdout:

#### a tree deeper than the longest path
name=$(printf '%0200d' 0); mkdir top
(cd top; for i in {1..25}; do mkdir $name; cd $name; done 2>/dev/null)
rm -r top; ls
## status: 0
## stdout:
