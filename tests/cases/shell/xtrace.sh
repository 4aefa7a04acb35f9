#### simple commands and assignments
set -x; x='a b' y=; z=1 echo "$x" '' \* >/dev/null; a=(1 "$x"); a[1]+=c; declare -a b=(1 "$x") c=2; export d="$x"; : $(echo in); eval ': e'
## status: 0
## stdout:
## stderr:
+ x='a b'
+ y=
+ z=1
+ echo 'a b' '' '*'
+ a=(1 "$x")
+ a[1]+=c
+ b=('1' 'a b')
+ declare -a b c=2
+ export 'd=a b'
+ d='a b'
++ echo in
+ : in
+ eval ': e'
++ : e

#### compound commands
x=ab; set -x; for i in 1 "$x"; do :; done; case $x in *) ;; esac; ((x = $# + 1)); for ((i = 0; i < 1; i++)); do :; done
[[ -n $x && ! $x == "a"* || a < b ]]; [[ $x =~ ^a ]]; [[ '' ]]; f() { :; }; f 1
## status: 0
## stdout:
## stderr:
+ for i in 1 "$x"
+ :
+ for i in 1 "$x"
+ :
+ case $x in
+ (( x = 0 + 1 ))
+ (( i = 0 ))
+ (( i < 1 ))
+ :
+ (( i++ ))
+ (( i < 1 ))
+ [[ -n 1 ]]
+ [[ ! 1 == \a* ]]
+ [[ 1 =~ ^a ]]
+ [[ -n '' ]]
+ f 1
+ :

#### PS4 and BASH_XTRACEFD
PS4='[$LINENO $(echo sub)] '; set -x; : a
exec 5>log; BASH_XTRACEFD=5; : b; set +x; cat log
## status: 0
## stdout:
[2 sub] : b
[2 sub] set +x
## stderr:
[1 sub] : a
[2 sub] exec
[2 sub] BASH_XTRACEFD=5

#### verbose
set -v
echo a # comment
eval 'echo b'
## status: 0
## stdout:
a
b
## stderr:
echo a # comment
eval 'echo b'
echo b
