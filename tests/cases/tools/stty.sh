#### there is no terminal
stty 2>&1 </dev/null; echo $?
stty size 2>&1 </dev/null; echo $?
tty </dev/null; echo $?
tty -s </dev/null; echo $?
## status: 0
## stdout:
stty: 'standard input': Inappropriate ioctl for device
1
stty: 'standard input': Inappropriate ioctl for device
1
not a tty
1
1

#### mistakes are reported before the terminal is looked at
stty nonsense 2>&1 </dev/null
stty min 2>&1 </dev/null
stty -a raw 2>&1 </dev/null; echo $?
## status: 0
## stdout:
stty: invalid argument ‘nonsense’
Try 'stty --help' for more information.
stty: missing argument to ‘min’
Try 'stty --help' for more information.
stty: when specifying an output style, modes may not be set
1
