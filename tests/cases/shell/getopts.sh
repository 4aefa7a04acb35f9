#### grouped letters and values
set -- -ab -cx -c y -- -a; while getopts abc: o; do echo "$o ${OPTARG-unset} $OPTIND"; done; echo "$o $OPTIND"
## status: 0
## stdout:
a unset 1
b unset 2
c x 3
c y 5
? 6

#### bad options are reported
while getopts a: o -x -: -a 2>&1; do echo "$o ${OPTARG-unset}"; done; OPTIND=1 OPTERR=0; getopts a o -z 2>&1; echo $o
## status: 0
## stdout:
bash: illegal option -- x
? unset
bash: illegal option -- :
? unset
bash: option requires an argument -- a
? unset
?

#### a leading colon reports them in OPTARG
while getopts :a: o -x -a; do echo "$o $OPTARG"; done
## status: 0
## stdout:
? x
: a

#### assigning OPTIND starts the word again
getopts ab o -ab; OPTIND=1; getopts ab o -ab; echo $o; getopts ab o -ab; echo $o $OPTIND
## status: 0
## stdout:
a
b 2

#### operands end the options
for first in word - ''; do OPTIND=1; getopts a o "$first" -a; echo $? $OPTIND; done
## status: 0
## stdout:
1 1
1 1
1 1

#### a local OPTIND leaves the caller's place in a word alone
inner() { local OPTIND letter; getopts xy letter -xy; }; for round in 1 2 3; do getopts abc o -abc; echo $o; inner; done
## status: 0
## stdout:
a
b
c
