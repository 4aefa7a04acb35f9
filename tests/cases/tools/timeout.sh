#### a command that ends in time keeps its status
timeout 60 bash -c 'exit 3'; echo $?; timeout 0 echo unlimited; echo in | timeout 1m cat
## status: 0
## stdout:
3
unlimited
in

#### a command that does not is signalled, with its children
timeout 0.1 bash -c 'sleep 60 & wait' | cat; echo "${PIPESTATUS[0]}"
timeout --preserve-status -s INT 0.1 sleep 60; echo $?; timeout 0.1 bash -c 'while :; do :; done'; echo $?
## status: 0
## stdout:
124
130
124

#### -k ends a command that ignores the signal
exec 2>/dev/null; timeout -s CONT -k 0.1 0.1 sleep 60; echo $?
## status: 0
## stdout:
137

#### its own failures
timeout 1 none; echo $?; timeout x true; echo $?; timeout -s NOPE 1 true; echo $?
## status: 0
## stdout:
127
125
125
## stderr:
timeout: failed to run command ‘none’: No such file or directory
timeout: invalid time interval ‘x’
Try 'timeout --help' for more information.
timeout: ‘NOPE’: invalid signal
Try 'timeout --help' for more information.
