#### options come first, quoted for the shell
getopt -o ab:c:: -l all,name:,color:: -- x -ab "it's" -c -cv --na=n --color --name 'two words' -- -a
## status: 0
## stdout:
 -a -b 'it'\''s' -c '' -c 'v' --name 'n' --color '' --name 'two words' -- 'x' '-a'

#### the result can be evaluated
eval set -- "$(getopt -o o: -- 'a b' -o '$x')"; printf '<%s>' "$@"; echo
## status: 0
## stdout:
<-o><$x><--><a b>

#### the traditional form does not quote
getopt ab: -a x -b y
## status: 0
## stdout:
 -a -b y -- x

#### the order of operands can be kept
getopt -o +a -- -a x -a; getopt -o -a -- x -a y
## status: 0
## stdout:
 -a -- 'x' '-a'
 'x' -a 'y' --

#### long options may have one dash
getopt -a -o v -l verbose,out: -- -v -verb -out f
## status: 0
## stdout:
 -v --verbose --out 'f' --

#### mistakes are reported under the script's name
getopt -n script -o a: -l one,only -- -z --on --one=1 --what -a; echo $?
getopt -q -o a -- -z; getopt -T
## status: 4
## stdout:
 --
1
 --
## stderr:
script: invalid option -- 'z'
script: option '--on' is ambiguous; possibilities: '--one' '--only'
script: option '--one' doesn't allow an argument
script: unrecognized option '--what'
script: option requires an argument -- 'a'
