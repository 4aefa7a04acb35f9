#### a user may give files to themselves
mkdir d; touch d/f; chown -R user:user d; chown 1000 d; chown -v user: d/f; chgrp -v user d; stat -c %U:%G d/f
## status: 0
## stdout:
ownership of 'd/f' retained as user:user
group of 'd' retained as user
user:user

#### mistakes are named
touch f; chown nemo f; chown user:nemo f; chgrp nemo f; chown user none; chown user
## status: 1
## stdout:
## stderr:
chown: invalid user: ‘nemo’
chown: invalid group: ‘user:nemo’
chgrp: invalid group: ‘nemo’
chown: cannot access 'none': No such file or directory
chown: missing operand after ‘user’
Try 'chown --help' for more information.

#### files cannot be given away
touch f; chown root f; echo $?; chgrp 0 f; echo $?; stat -c %u:%g f
## status: 0
## stdout:
1
1
1000:1000
## stderr:
chown: changing ownership of 'f': Invalid argument
chgrp: changing group of 'f': Invalid argument
## wentle-stderr: the reference's user namespace has no root, hence its EINVAL
chown: changing ownership of 'f': Operation not permitted
chgrp: changing group of 'f': Operation not permitted

#### a dot may part the user from the group
touch f; chown user.user f 2>/dev/null; echo $?; chown 1000: f 2>/dev/null; echo $?
## status: 0
## stdout:
0
1
