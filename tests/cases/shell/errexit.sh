#### tested commands do not count
set -e; f() { false; echo went on; }
if f; then :; fi; f && :; ! f; while ! f; do :; done; false && true; { false && true; }; (f) || :; false | true; echo end; f; echo never
## status: 1
## stdout:
went on
went on
went on
went on
went on
end

#### what does count
for c in '(false)' 'true | false' '((0))' '[[ a = b ]]' 'x=$(false)' 'true && false' '{ :; } <absent' 'f() { false && :; }; f' 'local_() { local x=$(false); }; local_' 'echo $(false)' 'eval "false && :"' 'for i in 1; do false; done' 'echo $((1/0))' 'readonly r; r=1' 'if echo ${a b}; then :; fi'; do
  bash -ec "$c"$'\necho survived'; echo "$c: $?"
done
## status: 0
## stdout:
(false): 1
true | false: 1
((0)): 1
[[ a = b ]]: 1
x=$(false): 1
true && false: 1
{ :; } <absent: 1
f() { false && :; }; f: 1
survived
local_() { local x=$(false); }; local_: 0

survived
echo $(false): 0
eval "false && :": 1
for i in 1; do false; done: 1
survived
echo $((1/0)): 0
readonly r; r=1: 1
if echo ${a b}; then :; fi: 1
## stderr:
bash: line 1: absent: No such file or directory
bash: line 1: 1/0: division by 0 (error token is "0")
bash: line 1: r: readonly variable
bash: line 1: ${a b}: bad substitution

#### command substitution
set -e; echo "$(false; echo kept going)"; shopt -s inherit_errexit; echo "[$(false; echo no)]"; if x=$(false; echo tested); then echo "$x"; fi
## status: 0
## stdout:
kept going
[]
tested

#### turned on inside a tested function
f() { set -e; false; echo on; }; f || :; set +e; ! f; echo never
## status: 1
## stdout:
on

#### POSIX mode makes special builtins fatal
for c in 'set -o bad' '. ./absent' 'export 1x' 'readonly r=1; r=2' 'readonly r; unset r' ': <absent' 'eval fi' 'shift 5' 'command set -o bad' 'echo $((1/0))' 'return' 'trap x BAD' 'readonly r; export r=1' 'unset -v 1x' 'readonly r; r=1 true' 'readonly r; r=1 :'; do
  bash --posix -c "$c"$'\necho survived'; echo "$c: $?"
done
## status: 0
## stdout:
set -o bad: 2
. ./absent: 1
survived
export 1x: 0
readonly r=1; r=2: 127
survived
readonly r; unset r: 0
: <absent: 1
eval fi: 2
survived
shift 5: 0
survived
command set -o bad: 0
echo $((1/0)): 127
return: 2
survived
trap x BAD: 0
readonly r; export r=1: 1
survived
unset -v 1x: 0
survived
readonly r; r=1 true: 0
readonly r; r=1 :: 127
## stderr:
bash: line 1: set: bad: invalid option name
bash: line 1: ./absent: No such file or directory
bash: line 1: export: `1x': not a valid identifier
bash: line 1: r: readonly variable
bash: line 1: unset: r: cannot unset: readonly variable
bash: line 1: absent: No such file or directory
bash: eval: line 1: syntax error near unexpected token `fi'
bash: eval: line 1: `fi'
bash: line 1: shift: 5: shift count out of range
bash: line 1: set: bad: invalid option name
bash: line 1: 1/0: division by 0 (error token is "0")
bash: line 1: return: can only `return' from a function or sourced script
bash: line 1: trap: BAD: invalid signal specification
bash: line 1: r: readonly variable
bash: line 1: unset: `1x': not a valid identifier
bash: line 1: r: readonly variable
bash: line 1: r: readonly variable
