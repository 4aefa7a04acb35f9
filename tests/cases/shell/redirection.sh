#### order, duplication and moving
{ echo out; echo err >&2; } 2>&1 >f | sed 's/^/piped /'; cat f
exec 3>g 4>&3-; echo x >&3; echo y >&4; exec 4>&-; cat g
{ echo a; echo b >&2; } &>h; echo c &>>h; echo d >&h2; cat h h2
## status: 0
## stdout:
piped err
out
y
a
b
c
d
## stderr:
bash: line 2: 3: Bad file descriptor

#### failures
echo x >/no/dir/f; echo $?; cat <absent; v='a b'; echo x >$v; echo x >$u; echo x >""; echo x >&9; echo x 2>&f; cat <&f
{ echo no; } <absent; echo $?; f() { echo no; }; f <absent; echo $?; x=set <absent; echo "$x"; echo x >.
## status: 1
## stdout:
1
1
1
set
## stderr:
bash: line 1: /no/dir/f: No such file or directory
bash: line 1: absent: No such file or directory
bash: line 1: $v: ambiguous redirect
bash: line 1: $u: ambiguous redirect
bash: line 1: : No such file or directory
bash: line 1: 9: Bad file descriptor
bash: line 1: f: ambiguous redirect
bash: line 1: f: ambiguous redirect
bash: line 2: absent: No such file or directory
bash: line 2: absent: No such file or directory
bash: line 2: absent: No such file or directory
bash: line 2: .: Is a directory

#### noclobber
echo 1 >f; set -C; echo 2 >f; echo $?; echo 3 >|f; echo 4 >>f; echo 5 >/dev/null; echo 6 &>f; cat f
## status: 0
## stdout:
1
3
4
## stderr:
bash: line 1: f: cannot overwrite existing file
bash: line 1: f: cannot overwrite existing file

#### named descriptors
exec {out}>f; echo "$out"; echo text >&$out; exec {out}>&-; echo x >&$out
: {kept}<f; read -u "$kept" line; echo "$line"; { cat <&$in; } {in}<f; exec {a[1]}<f; echo "${a[1]}"; exec {none}>&-
## status: 1
## stdout:
10
text
text
12
## stderr:
bash: line 1: $out: Bad file descriptor
bash: line 2: none: ambiguous redirect

#### high descriptors do not collide with saved ones
{ { echo a >&10; echo body; } 10>ten 11>eleven; } >f; echo after; cat ten f
## status: 0
## stdout:
after
a
body

#### exec inside a redirected group
{ exec 3>&1; } >f; echo three >&3; cat f; f() { exec >g; }; (f; echo in); cat g; eval 'exec 4>&1' 2>/dev/null; echo four >&4; echo err >&2
command exec 5>&1; echo five >&5
## status: 0
## stdout:
three
in
four
five
## stderr:
err

#### closed descriptors
echo x >&-; echo $?; (exec <&-; echo a | cat; cat <<<b; echo "$(echo c)"); (exec >&-; v=$(echo d | cat); echo "$v" >&2)
## status: 0
## stdout:
1
a
b
c
## stderr:
bash: line 1: echo: write error: Bad file descriptor
d

#### here-documents
x=1; cat <<A; cat <<'B'; cat <<-C
$x \$x "$x" $(echo 2) \
joined
A
$x
B
	tab
	C
cat 3<<E <&3
three
E
seq 30000 >big; cat <<<"$(<big)" | cmp - big
cat <<E; echo $?
$((1 / 0))
E
## status: 0
## stdout:
1 $x "1" 2 joined
$x
tab
three
1
## stderr:
bash: line 13: 1 / 0: division by 0 (error token is "0")

#### read and write
echo abcdef >f; exec 3<>f; read -n 2 v <&3; printf X >&3; cat f
## status: 0
## stdout:
abXdef

#### process substitution
cat <(echo a) <(echo b); echo <(:) <(:); while read l; do echo "$l"; done < <(seq 2)
echo up > >(tr a-z A-Z); wait $!; : <(exit 3); wait $!; echo $?; f() { cat "$1"; }; f <(echo in); source <(echo echo sourced)
echo file >f; cat <(<f)
## status: 0
## stdout:
a
b
/dev/fd/63 /dev/fd/62
1
2
UP
3
in
sourced
file

#### the line of a failed redirection
{
  :
} >/no/f
while false; do
  :
done </no/f
(
  :
) >/no/f
## status: 1
## stdout:
## stderr:
bash: line 3: /no/f: No such file or directory
bash: line 6: /no/f: No such file or directory
bash: line 9: /no/f: No such file or directory

#### a descriptor copied to itself, or moved for one command
: 3>&3; echo $?; exec 9>&1; echo a >&9-; echo b >&9
## status: 0
## stdout:
0
a
b

#### a process substitution that sleeps still delivers
seq 3 > >(sleep .1; cat)
## status: 0
## stdout:
1
2
3
