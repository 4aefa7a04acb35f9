#### word lists
v='ab ac'; compgen -W '$v "a d" b a{1,2} *' a; compgen -W 'x y' -P '<' -S '>'; compgen -W x y; echo $?; IFS=: compgen -W 'p q:r'
## status: 0
## stdout:
ab
ac
a d
a1
a2
<x>
<y>
1
p q
r

#### filters
compgen -W 'a.c a.h ab' -X '*.h' a; compgen -W 'a.c a.h ab' -X '!&.*' a
## status: 0
## stdout:
a.c
ab
a.c
a.h

#### names
zz_f() { :; }; zz_v=1 zz_a=(1); export zz_e=; alias zz_l=x
for action in function variable arrayvar export alias command; do echo $action $(compgen -A $action zz_); done
compgen -k el; compgen -b un; compgen -A setopt pi; compgen -A signal SIGU; compgen -u roo
## status: 0
## stdout:
function zz_f
variable zz_a zz_e zz_v
arrayvar zz_a
export zz_e
alias zz_l
command zz_l zz_f
else
elif
unalias
unset
pipefail
SIGUSR1
SIGUSR2
SIGURG
root

#### files
mkdir -p dir/sub; : >dir/file; compgen -f dir/ | sort; compgen -d dir/; compgen -G 'dir/f*'; compgen -o dirnames d; compgen -G 'x*'; echo $?
## status: 0
## stdout:
dir/file
dir/sub
dir/sub
dir/file
dir
1

#### functions and commands
f() { COMPREPLY=("$1" "$2" other); }; compgen -F f word; compgen -C 'printf "%s\n"' word
## status: 0
## stdout:
compgen
word
other
compgen
word
## stderr:
bash: line 1: compgen: warning: -F option may not work as you expect
bash: line 1: compgen: warning: -C option may not work as you expect
## wentle-stderr: no warning about -F and -C

#### rules
complete -o nospace -dW 'a b' -A function -F f tool; complete -p tool; compopt +o nospace -o default tool; complete; compopt tool
complete -r tool; complete -p tool 2>&1; complete -D -f; complete -p; compgen -A nope 2>&1; echo $?
## status: 0
## stdout:
complete -o nospace -d -A function -W 'a b' -F f tool
complete -o default -d -A function -W 'a b' -F f tool
compopt +o bashdefault -o default +o dirnames +o filenames +o noquote +o nosort +o nospace +o plusdirs tool
bash: line 2: complete: tool: no completion specification
complete -f -D
bash: line 2: compgen: nope: invalid action name
2

#### jobs
sleep 5 & compgen -j; compgen -A stopped; kill $!
## status: 0
## stdout:
sleep
