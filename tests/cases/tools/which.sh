#### the first or every executable file on PATH is printed
mkdir -p a b c d/tool; touch {a,b,c}/tool; chmod +x {b,c}/tool
PATH=a:d:b:c:$PATH
which tool; which -a tool; which ./c/tool
## status: 0
## stdout:
b/tool
b/tool
c/tool
./c/tool

#### a missing command fails silently
which no-such-command; echo $?
which cat no-such-command | grep -c /cat; which
## status: 1
## stdout:
1
1
