#### attributes and movement
for capability in bold sgr0 smul rev civis el 'cup 2 3' 'cuu 4' 'hpa 0' 'ich 2'; do
  tput -T xterm-256color $capability | od -An -c
done
## status: 0
## stdout:
 033   [   1   m
 033   (   B 033   [   m
 033   [   4   m
 033   [   7   m
 033   [   ?   2   5   l
 033   [   K
 033   [   3   ;   4   H
 033   [   4   A
 033   [   1   G
 033   [   2   @

#### colours depend on the terminal
for color in 1 9 200; do tput -T xterm-256color setaf $color setab $color | od -An -c; done
for type in xterm-256color xterm vt100 dumb; do tput -T $type colors; done
## status: 0
## stdout:
 033   [   3   1   m 033   [   4   1   m
 033   [   9   1   m 033   [   1   0   1   m
 033   [   3   8   ;   5   ;   2   0   0   m 033   [   4   8   ;
   5   ;   2   0   0   m
256
8
-1
-1

#### a dumb terminal lacks most capabilities
export TERM=dumb
tput bold; echo $?
tput setaf 1; echo $?
clear; echo $?
tput cr | od -An -c
## status: 0
## stdout:
1
1
1
  \r

#### the size comes from the environment without a terminal
export TERM=xterm
tput cols lines
COLUMNS=132 tput cols
## status: 0
## stdout:
80
24
132

#### errors have their own statuses
TERM= tput bold; echo $?
tput -T xterm nonsense; echo $?
## status: 0
## stdout:
2
4
## stderr:
tput: No value for $TERM and no -T specified
tput: unknown terminfo capability 'nonsense'

#### capabilities from standard input
printf 'bold\ncup 1 1\n' | tput -T xterm -S | od -An -c
## status: 0
## stdout:
 033   [   1   m 033   [   2   ;   2   H

#### clear
TERM=xterm clear | od -An -c
TERM=xterm clear -x | od -An -c
## status: 0
## stdout:
 033   [   H 033   [   2   J 033   [   3   J
 033   [   H 033   [   2   J
