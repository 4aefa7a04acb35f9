#### headings and columns
for options in '' -h -P -i -T -BM --output=avail,target; do df $options . | head -1 | tr -s ' '; done
df -P . | tail -1 | wc -w
## status: 0
## stdout:
Filesystem 1K-blocks Used Available Use% Mounted on
Filesystem Size Used Avail Use% Mounted on
Filesystem 1024-blocks Used Available Capacity Mounted on
Filesystem Inodes IUsed IFree IUse% Mounted on
Filesystem Type 1K-blocks Used Available Use% Mounted on
Filesystem 1M-blocks Used Available Use% Mounted on
 Avail Mounted on
6

#### a missing file
df none
## status: 1
## stdout:
## stderr:
df: none: No such file or directory
