# Model-written scripts for faults that users reported in similar products.

#### append and stdin redirect (was: append truncates, input redirect fails)
printf 'north\n' > route
chmod 200 route
printf 'east\n' >> route
env printf 'south\n' >> route
chmod 600 route
tr a-z A-Z < route
echo "status $?"
wc -l < route
## status: 0
## stdout:
NORTH
EAST
SOUTH
status 0
3

#### same lookup in every context (was: command lookup differs in pipelines and nested shells)
jq -n '6*7'
jq -n '6*7' | tr 4 9
sh -c 'jq -n 5+5'
echo "sub $(jq -n 2+1)"
absent_tool_zq | cat
echo "plain $? stages ${PIPESTATUS[*]}"
set -o pipefail
absent_tool_zq | cat
## status: 127
## stdout:
42
92
10
sub 3
plain 0 stages 127 0
## stderr:
bash: line 5: absent_tool_zq: command not found
bash: line 8: absent_tool_zq: command not found

#### compound output and diagnostics (was: compound output and diagnostics lost)
echo red; echo green
true && echo blue
(echo cyan) | tr c C
echo `echo pink`
{ absent_tool_zq; } 2> diag
echo "status $?"
grep -c 'command not found' diag
## status: 0
## stdout:
red
green
blue
Cyan
pink
status 127
1

#### child inherits cwd (was: child ignores working directory)
mkdir -p shelf/box
touch outer shelf/middle shelf/box/inner
cd shelf && ls
cd box && bash -c ls
cd ../.. && ls
## status: 0
## stdout:
box
middle
inner
outer
shelf

#### interrupt sleeping loop (was: interrupt hangs a loop with children)
timeout --preserve-status -s INT 0.5 bash -c 'trap "exit 42" INT; echo spinning; until false; do sleep 0.05; done'
echo "status $?"
## status: 0
## stdout:
spinning
status 42

#### exec into process substitution (was: process substitution never sees EOF)
got=$(
  exec > >(tee copy.txt) 2>&1
  echo normal
  echo problem >&2
)
printf '%s\n' "$got"
wc -l < copy.txt
## status: 0
## stdout:
normal
problem
2

#### utf8 split across writes (was: multibyte character split between reads)
printf 'cost \342\202'
sleep 0.3
printf '\254 9\n'
## status: 0
## stdout:
cost € 9

#### utf8 file through pipe (was: UTF-8 re-encoded by pipe or redirect)
printf '{"dish":"crème brûlée ☕"}\n' > menu.json
jq -r .dish menu.json > dish.txt
cat dish.txt | cut -d' ' -f2- | sort > tail.txt
cat tail.txt
wc -c < dish.txt
## status: 0
## stdout:
brûlée ☕
20

#### grep pattern file (was: missing utility option)
printf '%s\n' oak a.h > wanted
printf '%s\n' ash oak oaken elm > trees
grep -f wanted trees
echo --
grep -Fxvf wanted trees
## status: 0
## stdout:
ash
oak
oaken
--
ash
oaken
elm

#### ls classify (was: missing utility option)
mkdir folder
touch note tool
chmod +x tool
ln -s note pointer
ls -F
## status: 0
## stdout:
folder/
note
pointer@
tool*

#### head stops producer (was: pipeline buffered, producer never stopped)
count() { local n=0; while echo "tick $((++n))"; do :; done; }
count | head -n 3
echo "stages ${PIPESTATUS[*]}"
## status: 0
## stdout:
tick 1
tick 2
tick 3
stages 141 0

#### pipeline keeps loop stdin (was: inner pipeline drains shared stdin)
printf '%s\n' mercury venus earth > planets
while read -r name; do
  echo "$name" | tr a-z A-Z
done < planets
## status: 0
## stdout:
MERCURY
VENUS
EARTH

#### rg reads pipe (was: utility ignores piped input)
echo 'heron on disk' > decoy.txt
printf 'gull\nheron in pipe\n' | rg -n heron
printf 'gull\n' | rg heron
## status: 1
## stdout:
2:heron in pipe

#### jq nested string interpolation (was: jq parser mishandles nested quotes)
echo '{"parts":["x","y"],"note":null}' |
  jq -r '"path=\(.parts | join("/")) note=\(.note // "(none)")"'
## status: 0
## stdout:
path=x/y note=(none)

#### awk line continuation (was: awk parser rejects continued statement)
printf 'bolt 4\nnut 12\nwasher 30\n' | awk '
$2 > 5 &&
$2 < 20 {
  print $1,
        $2 * 2
}'
## status: 0
## stdout:
nut 24

#### tar dashless options (was: traditional option syntax rejected)
mkdir pack unpack
echo contents > pack/item
tar czf bundle.tgz pack
tar tzf bundle.tgz
cd unpack && tar xf ../bundle.tgz && cat pack/item
## status: 0
## stdout:
pack/
pack/item
contents

#### grep harness flags (was: unsupported flags look like no matches)
mkdir src
echo 'mode --fast' > src/run.cfg
echo 'mode --fast' > src/run.bak
printf 'mode --fast\0\n' > src/raw.cfg
grep -rn --binary-files=without-match --include '*.cfg' -- --fast src 2>/dev/null | head -n 5
## status: 0
## stdout:
src/run.cfg:1:mode --fast

#### find follows links (was: unsupported flag hidden by pipeline)
mkdir actual view
touch actual/guide.md
ln -s ../actual view/linked
echo "plain $(find view -type f | wc -l)"
find -L view -type f | sort
## status: 0
## stdout:
plain 0
view/linked/guide.md

#### array literal splits words (was: no word splitting in array assignment)
line='  do re   mi '
loose=($line)
tight=("$line")
echo "${#loose[@]} ${#tight[@]}"
IFS=/
path='usr//lib'
bits=($path)
printf '<%s>' "${bits[@]}"; echo
## status: 0
## stdout:
3 1
<usr><><lib>

#### exit trap in substitution (was: trap output escapes capture)
text=$(trap 'printf " closing"' EXIT; printf opening; exit 5)
echo "status $? text <$text>"
## status: 0
## stdout:
status 5 text <opening closing>

#### local ifs joins array (was: local IFS ignored)
parts=(2 14 9)
dotted() { local IFS=.; echo "${parts[*]}"; }
dotted
echo "${parts[*]}"
## status: 0
## stdout:
2.14.9
2 14 9

#### heredoc paren in substitution (was: here-document ends substitution early)
steps="$(cat <<LIST
1) mix
2) bake :)
LIST
)"
printf '%s\n' "$steps"
## status: 0
## stdout:
1) mix
2) bake :)

#### heredoc keeps quotes (was: quotes stripped from here-document)
city=Lima
cat <<CONF
a="$city" b='$city' c=\$city d=\"x\"
CONF
## status: 0
## stdout:
a="Lima" b='Lima' c=$city d=\"x\"

#### shift inside arithmetic command (was: shift operator parsed as here-document)
(( mask = 3 << 4 ))
(( mask <<= 1 ))
if (( mask & 1 << 5 )); then echo "set in $mask"; fi
## status: 0
## stdout:
set in 96

#### exit trap in subshell (was: subshell EXIT trap never fires)
touch lock
( trap 'rm lock; echo released' EXIT; exit 3 )
echo "status $?"
[ -e lock ] || echo 'lock gone'
{ trap 'echo stage done' EXIT; echo stage; } | cat
## status: 0
## stdout:
released
status 3
lock gone
stage
stage done

#### xtrace with errexit (was: tracing changes exit status)
set -eux
size=small
if [[ $size == big* ]]; then flag=-L; else flag=; fi
echo "continued <$flag>"
## status: 0
## stdout:
continued <>
## stderr:
+ size=small
+ [[ small == big* ]]
+ flag=
+ echo 'continued <>'

#### empty substitution status (was: substitution exit status lost)
$(exit 9)
echo "bare $?"
value=$(exit 4)
echo "assigned $?"
true $(exit 2)
echo "argument $?"
## status: 0
## stdout:
bare 9
assigned 4
argument 0

#### printf attached v option (was: option parsing causes endless output)
printf -vpadded '%04d' 37
blank=old
printf -vblank ''
echo "<$padded> <$blank>"
## status: 0
## stdout:
<0037> <>

#### kill numeric signals (was: numeric signals rejected)
exec 2>/dev/null
sleep 1.5 &
job=$!
kill -0 "$job"; echo "alive $?"
kill -9 "$job"
wait "$job"; echo "ended $?"
kill -0 "$job"; echo "gone $?"
## status: 0
## stdout:
alive 0
ended 137
gone 1
