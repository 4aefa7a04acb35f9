#### octal and symbolic modes
touch f
for mode in 640 u+x go=u a-w +w =r u+s,g+s,+t 0 a+X u=rwx,g=u-w -x; do chmod $mode f; stat -c '%a %A' f; done
## status: 0
## stdout:
640 -rw-r-----
740 -rwxr-----
777 -rwxrwxrwx
555 -r-xr-xr-x
755 -rwxr-xr-x
444 -r--r--r--
7444 -r-Sr-Sr-T
0 ----------
0 ----------
750 -rwxr-x---
640 -rw-r-----

#### -R gives X to folders and skips links
mkdir -p d/e; touch d/f out; ln -s ../out d/l; chmod -R u=rwX,go= d; stat -c '%n %a' d d/e d/f out
## status: 0
## stdout:
d 700
d/e 700
d/f 600
out 644

#### -v, -c and --reference
touch a b; chmod -v 600 a; chmod -v 600 a; chmod -c 600 a; chmod -c --reference=a b
## status: 0
## stdout:
mode of 'a' changed from 0644 (rw-r--r--) to 0600 (rw-------)
mode of 'a' retained as 0600 (rw-------)
mode of 'b' changed from 0644 (rw-r--r--) to 0600 (rw-------)

#### a folder keeps its set-group bit unless five digits say otherwise
mkdir d; chmod g+s d; chmod 750 d; stat -c %a d; chmod 00750 d; stat -c %a d
## status: 0
## stdout:
2750
750

#### mistakes are named
touch f; chmod; chmod 644; chmod 9 f; chmod u+q f; chmod 644 none; chmod -f 644 none; echo $?
chmod 666 f; chmod -w f
## status: 1
## stdout:
1
## stderr:
chmod: missing operand
Try 'chmod --help' for more information.
chmod: missing operand after ‘644’
Try 'chmod --help' for more information.
chmod: invalid mode: ‘9’
Try 'chmod --help' for more information.
chmod: invalid mode: ‘u+q’
Try 'chmod --help' for more information.
chmod: cannot access 'none': No such file or directory
chmod: f: new permissions are r--rw-rw-, not r--r--r--
