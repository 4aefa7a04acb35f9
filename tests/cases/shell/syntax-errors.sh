#### unexpected tokens
for s in 'a; ; b' 'if a; fi' 'a | ! b' 'f() a' 'a >' 'case a in b c) esac' '{ { a; } >f }' 'echo a(b)'; do bash -c "$s" 2>&1; echo $?; done
## status: 0
## stdout:
bash: -c: line 1: syntax error near unexpected token `;'
bash: -c: line 1: `a; ; b'
2
bash: -c: line 1: syntax error near unexpected token `fi'
bash: -c: line 1: `if a; fi'
2
bash: -c: line 1: syntax error near unexpected token `!'
bash: -c: line 1: `a | ! b'
2
bash: -c: line 1: syntax error near unexpected token `a'
bash: -c: line 1: `f() a'
2
bash: -c: line 1: syntax error near unexpected token `newline'
bash: -c: line 1: `a >'
2
bash: -c: line 1: syntax error near unexpected token `c'
bash: -c: line 1: `case a in b c) esac'
2
bash: -c: line 1: syntax error near unexpected token `}'
bash: -c: line 1: `{ { a; } >f }'
2
bash: -c: line 1: syntax error near unexpected token `('
bash: -c: line 1: `echo a(b)'
2

#### unexpected ends
for s in 'if a' 'a "b' 'a ${b' 'a $(b' 'a `b' '((1' 'a &&'; do bash -c "$s" 2>&1; echo $?; done
## status: 0
## stdout:
bash: -c: line 2: syntax error: unexpected end of file
2
bash: -c: line 1: unexpected EOF while looking for matching `"'
2
bash: -c: line 1: unexpected EOF while looking for matching `}'
2
bash: -c: line 2: unexpected EOF while looking for matching `)'
2
bash: -c: line 1: unexpected EOF while looking for matching ``'
2
bash: -c: line 1: unexpected EOF while looking for matching `)'
2
bash: -c: line 2: syntax error: unexpected end of file
2

#### conditions
for s in 'a b' '-f' 'a ==' '( a' 'a == b c' '&& a'; do bash -c "[[ $s ]]; echo not run" 2>&1; done
## status: 0
## stdout:
bash: -c: line 1: conditional binary operator expected
bash: -c: line 1: unexpected argument `]]' to conditional unary operator
bash: -c: line 1: unexpected argument `]]' to conditional binary operator
bash: -c: line 1: unexpected token `]]', expected `)'
bash: -c: line 1: syntax error in conditional expression
bash: -c: line 1: unexpected token `&&' in conditional command

#### earlier lines have run
bash -c 'echo one
echo two; )
echo three' 2>&1; echo $?
## status: 0
## stdout:
one
bash: -c: line 2: syntax error near unexpected token `)'
bash: -c: line 2: `echo two; )'
2

#### a bad array literal drops only its line
bash -c 'a=(1 & 2); echo same line
echo next $?' 2>&1
## status: 0
## stdout:
bash: -c: line 1: syntax error near unexpected token `&'
bash: -c: line 1: `a=(1 & 2); echo same line'
next 1

#### some faults wait until they are expanded
false && echo ${a!} `if` $((1 +)); echo parsed; (echo ${a!}) 2>&1; echo "[`if`]"
## status: 0
## stdout:
parsed
bash: line 1: ${a!}: bad substitution
[]
## stderr:
bash: command substitution: line 2: syntax error: unexpected end of file

#### arithmetic for needs three clauses
bash -c 'for ((a; b)); do :; done' 2>&1; echo $?
## status: 0
## stdout:
bash: -c: line 1: syntax error: arithmetic expression required
bash: -c: line 1: syntax error: `((a; b))'
2

#### an unended here-document is a warning
bash -c 'cat <<E
text' 2>&1
## status: 0
## stdout:
bash: line 2: warning: here-document at line 1 delimited by end-of-file (wanted `E')
text

#### deep nesting parses or fails, and never crashes
try() { local text=$2 i; for ((i = 0; i < $4; i++)); do text=$1$text$3; done; bash -n <<<"$text"; (( $? < 128 )) && echo ok; }
for depth in 100 400; do try '{ ' : '; }' $depth; try 'echo "${a:-' b '}"' $depth; try 'if ' : '; then :; fi' $depth; try 'a=$(' : ')' $depth; done
## status: 0
## stdout:
ok
ok
ok
ok
ok
ok
ok
ok
## wentle-stderr: nesting has a limit
bash: line 1: syntax error: nested too deeply (the limit is 256 levels)
bash: line 1: syntax error: nested too deeply (the limit is 256 levels)
bash: line 1: syntax error: nested too deeply (the limit is 256 levels)
bash: line 1: syntax error: nested too deeply (the limit is 256 levels)
