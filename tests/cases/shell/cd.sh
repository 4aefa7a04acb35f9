#### logical and physical paths
top=$PWD; mkdir -p real/inner; ln -s real/inner link; here() { echo "${PWD#$top} ${OLDPWD#$top}"; }
cd link; here; p=$(pwd -P); echo ${p#$top}; cd ..; here; cd -P link/..; here; cd ../link; cd ../inner; here
## status: 0
## stdout-escaped:
/link \n
/real/inner\n
 /link\n
/real \n
/real/inner /link\n

#### dots and slashes
cd //; pwd; cd ///tmp/./; pwd; cd /../tmp//..; pwd; cd ''; echo $? $PWD
## status: 0
## stdout:
//
/tmp
/
0 /

#### a dash goes back
cd /tmp; cd /; cd -; unset OLDPWD HOME; cd - 2>&1; cd 2>&1; echo $?
## status: 0
## stdout:
/tmp
bash: line 1: cd: OLDPWD not set
bash: line 1: cd: HOME not set
1

#### CDPATH
top=$PWD; mkdir -p base/a b; CDPATH=:$top/base; (cd a >out; sed "s|$top||" $top/out); cd b; cd ./a 2>&1
## status: 1
## stdout:
/base/a
bash: line 1: cd: ./a: No such file or directory

#### cdable_vars
shopt -s cdable_vars; place=/tmp; cd place; pwd
## status: 0
## stdout:
/tmp
/tmp

#### errors
: >file; mkdir -m 0 locked; for d in absent file locked absent/.. 'a b'; do cd $d 2>&1; echo $?; done
## status: 0
## stdout:
bash: line 1: cd: absent: No such file or directory
1
bash: line 1: cd: file: Not a directory
1
bash: line 1: cd: locked: Permission denied
1
bash: line 1: cd: absent/..: No such file or directory
1
bash: line 1: cd: too many arguments
1

#### the stack
HOME=/tmp; cd /; pushd /tmp; pushd /dev; pushd; pushd +2; pushd -0; dirs -v; dirs -l +1; dirs -p -0
pushd -n /etc; popd +1; popd -n; popd; pwd; popd 2>&1; pushd 2>&1
## status: 1
## stdout:
~ /
/dev ~ /
~ /dev /
/ ~ /dev
/dev / ~
 0  /dev
 1  /
 2  ~
/
~
/dev /etc / ~
/dev / ~
/dev ~
~
/tmp
bash: line 2: popd: directory stack empty
bash: line 2: pushd: no other directory

#### stack errors
cd /; pushd /absent 2>&1; pushd /tmp; pushd +5 2>&1; popd -5 2>&1; dirs +5 2>&1; dirs -c; dirs
## status: 0
## stdout:
bash: line 1: pushd: /absent: No such file or directory
/tmp /
bash: line 1: pushd: +5: directory stack index out of range
bash: line 1: popd: -5: directory stack index out of range
bash: line 1: dirs: 5: directory stack index out of range
/tmp
