#### the environment is changed in order
env -i B=1 A=2 B=3; A=1 B=2 env -u A bash -c 'echo "$A|$B"'; env - X='a b' printenv X
## status: 0
## stdout:
B=3
A=2
|2
a b

#### a folder, a split line and a script with no #!
mkdir d; env -C d pwd; X=y env -S 'printf "<%s>" a\_b "c d" ${X}z #rest'; echo
echo 'echo script "$@"' > s; chmod +x s; env ./s 1; env PATH=. s 2
## status: 0
## stdout:
/workspace/d
<a><b><c d><yz>
script 1
script 2

#### statuses
touch plain; env none; echo $?; env ./plain; echo $?; env -u a=b; echo $?; env false; echo $?
## status: 0
## stdout:
127
126
125
1
## stderr:
env: ‘none’: No such file or directory
env: ‘./plain’: Permission denied
env: cannot unset ‘a=b’: Invalid argument

#### ignored signals are inherited
env --ignore-signal=TERM bash -c 'kill $$; echo alive'
## status: 0
## stdout:
alive
