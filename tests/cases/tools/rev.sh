#### characters are reversed, and a missing final newline stays missing
printf 'héllo €\n\nab' | rev
## status: 0
## stdout-escaped:
€ olléh\n
\n
ba

#### a missing file is reported and skipped
echo abc > f; rev absent f
## status: 1
## stdout:
cba
## stderr:
rev: cannot open absent: No such file or directory
