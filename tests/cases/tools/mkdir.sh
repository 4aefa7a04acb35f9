#### parents and modes
mkdir -pv a/b/c; mkdir -p a/b; mkdir -m 1777 t; mkdir -pm go= x/y; (umask 277; mkdir -p u/v); stat -c '%n %a' t x x/y u u/v
## status: 0
## stdout:
mkdir: created directory 'a'
mkdir: created directory 'a/b'
mkdir: created directory 'a/b/c'
t 1777
x 755
x/y 700
u 700
u/v 500

#### mistakes are named
touch f; mkdir f; mkdir -p f; mkdir -p f/x; mkdir none/x; mkdir -m 9 y; mkdir
## status: 1
## stdout:
## stderr:
mkdir: cannot create directory ‘f’: File exists
mkdir: cannot create directory ‘f’: File exists
mkdir: cannot create directory ‘f’: Not a directory
mkdir: cannot create directory ‘none/x’: No such file or directory
mkdir: invalid mode ‘9’
mkdir: missing operand
Try 'mkdir --help' for more information.

#### a mode keeps the set-group bit of the parent
mkdir d; chmod g+s d; mkdir -m 700 d/e; stat -c %a d/e
## status: 0
## stdout:
2700
