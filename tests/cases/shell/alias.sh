#### listing and removal
alias b="it's" a=1; alias -- -c=x; alias; alias a absent 2>&1; echo $?; unalias a; unalias a 2>&1; unalias -a; alias; alias 'a/b=c' 2>&1
## status: 1
## stdout:
alias -- -c='x'
alias a='1'
alias b='it'\''s'
alias a='1'
bash: line 1: alias: absent: not found
1
bash: line 1: unalias: a: not found
bash: line 1: alias: `a/b': invalid alias name

#### a trailing blank expands the next word
shopt -s expand_aliases; alias say='echo ' word=expanded echo='echo +'
say word word
\echo word
## status: 0
## stdout:
+ expanded word
word

#### an alias may hold syntax
shopt -s expand_aliases; alias repeat='for i in 1 2; do' end=done lines='echo a
echo b' note='#'
repeat echo $i; end
lines c; echo $LINENO
note anything (
## status: 0
## stdout:
1
2
a
b c
4

#### aliases apply when a line is read
shopt -s expand_aliases; alias hi='echo old'
f() { hi; }
alias hi='echo new'; hi
f; hi; 2>&1 v=1 hi
## status: 0
## stdout:
old
old
new
new
