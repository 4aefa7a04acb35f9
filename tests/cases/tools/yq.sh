# The reference is mikefarah's yq 4.53.

#### reading values
cat > f.yml <<'END'
name: "app" # the name
version: 1.10
mask: 0x1f
when:
  push: [main]
app-name/x: dashed
ports:
  200: ok
text: |
  one
  two
nothing: ~
empty:
END
for e in .name .version .mask .when '.when.push[0]' .when.push.0 .app-name/x .ports.200 '.ports[200]' '."name"' '.["name"]' .text .nothing \
    .empty .absent .absent.deeper .name.x '.absent[]' '.when.*' '.ver*' '.name, .version' '.absent // "default"' keys length; do
  echo "$e: $(yq "$e" f.yml)"
done
## status: 0
## stdout-escaped:
.name: app\n
.version: 1.10\n
.mask: 0x1f\n
.when: push: [main]\n
.when.push[0]: main\n
.when.push.0: main\n
.app-name/x: dashed\n
.ports.200: ok\n
.ports[200]: ok\n
."name": app\n
.["name"]: app\n
.text: one\n
two\n
.nothing: ~\n
.empty: \n
.absent: null\n
.absent.deeper: null\n
.name.x: \n
.absent[]: \n
.when.*: [main]\n
.ver*: 1.10\n
.name, .version: app\n
1.10\n
.absent // "default": default\n
keys: - name\n
- version\n
- mask\n
- when\n
- app-name/x\n
- ports\n
- text\n
- nothing\n
- empty\n
length: 9\n

#### parts keep their comments
printf '%s\n' 'a:' '  # first' '  b: 1 # one' '  c:' "    - 'x' # ex" '    # why' '    - k: v' '      m: n' > f
yq .a f; yq .a.c f; yq '.a.c[] | select(.k == "v") | .m' f
## status: 0
## stdout:
# first
b: 1 # one
c:
  - 'x' # ex
  # why
  - k: v
    m: n
- 'x' # ex
# why
- k: v
  m: n
n

#### selecting and computing
cat > f <<'END'
users:
  - {name: bob, age: 31, tags: [b, a, b]}
  - {name: alice, age: 7}
  - plain
END
while read -r e; do echo "$e: $(yq -o json -I0 "$e" f | xargs -d '\n')"; done <<'END'
.users[] | select(.name == "al*") | .age
.users[] | select(.age > 10 and .name != "x") | .name
[.users[].name] | sort | join(",")
.users | map(select(has("age")) | .age * 2)
.users[0].tags | unique
.users[0] | to_entries | map(.key)
.users[0] | with_entries(.key |= "x_" + .) | keys
.users[0] | pick(["age", "name"])
.users[0] | omit(["tags"])
.users[0].tags | group_by(.)
.users[] | kind
.users[0][] | type
.users[1] | {"who": .name | upcase, "n": .age + 1}
.users[0].name + 1
.users[0].tags + "c"
.users[0].name | sub("(b)o", "${1}_")
.users[0].name | sub("b"; "B") | test("^B\w+$")
.. | select(. == "a") | path
.users[1][] | select(key == "age")
.users[1].age | parent | .name
.users[0].age as $a | .users[1].age + $a
.users[1] | .name, .users[2]
.users[1] * {"age": 8, "new": true}
.users[0].tags[1:]
.users[0].tags | @csv
.users[1] | @json
.users[1] | to_yaml | from_yaml
"\(.users[1].name) is \(.users[1].age)"
END
## status: 0
## stdout:
.users[] | select(.name == "al*") | .age: 7
.users[] | select(.age > 10 and .name != "x") | .name: "bob"
[.users[].name] | sort | join(","): "alice,bob"
.users | map(select(has("age")) | .age * 2): [62,14]
.users[0].tags | unique: ["b","a"]
.users[0] | to_entries | map(.key): ["name","age","tags"]
.users[0] | with_entries(.key |= "x_" + .) | keys: ["x_name","x_age","x_tags"]
.users[0] | pick(["age", "name"]): {"age":31,"name":"bob"}
.users[0] | omit(["tags"]): {"name":"bob","age":31}
.users[0].tags | group_by(.): [["b","b"],["a"]]
.users[] | kind: "map" "map" "scalar"
.users[0][] | type: "!!str" "!!int" "!!seq"
.users[1] | {"who": .name | upcase, "n": .age + 1}: {"who":"ALICE","n":8}
.users[0].name + 1: "bob1"
.users[0].tags + "c": ["b","a","b","c"]
.users[0].name | sub("(b)o", "${1}_"): "b_b"
.users[0].name | sub("b"; "B") | test("^B\w+$"): true
.. | select(. == "a") | path: ["users",0,"tags",1]
.users[1][] | select(key == "age"): 7
.users[1].age | parent | .name: "alice"
.users[0].age as $a | .users[1].age + $a: 38
.users[1] | .name, .users[2]: "alice" "plain"
.users[1] * {"age": 8, "new": true}: {"name":"alice","age":8,"new":true}
.users[0].tags[1:]: ["a","b"]
.users[0].tags | @csv: "b,a,b"
.users[1] | @json: "{\"name\":\"alice\",\"age\":7}"
.users[1] | to_yaml | from_yaml: {"name":"alice","age":7}
"\(.users[1].name) is \(.users[1].age)": "alice is 7"

#### changing a document
cat > f <<'END'
# head
name: "app" # the name
image:
  # which
  tag: '1.0'
  pull: always # policy
list:
  - a # first
  - b
  # about c
  - c
flow: [1, 2]
none: []
END
while read -r e; do echo "== $e"; yq "$e" f | diff f - | grep '^[<>]'; done <<'END'
.name = "new"
.image.tag = "2.0"
.image.pull |= upcase
.image.new.deep = 1
.list += ["d"]
del(.list[1])
del(.list[] | select(. == "c"))
del(.image.pull)
.flow += 3
.none += "x"
.added = {"a": [1, {"b": 2, "c": []}], "t": "x\ny"}
.x = .absent // "fallback"
with(.image; .tag = "3" | .more = true)
. * {"image": {"pull": "never"}}
(.. | select(. == "b")) = "B"
.list[] |= select(. == "a")
END
## status: 1
## stdout:
== .name = "new"
< name: "app" # the name
> name: "new" # the name
== .image.tag = "2.0"
<   tag: '1.0'
>   tag: '2.0'
== .image.pull |= upcase
<   pull: always # policy
>   pull: ALWAYS # policy
== .image.new.deep = 1
>   new:
>     deep: 1
== .list += ["d"]
>   - d
== del(.list[1])
<   - b
== del(.list[] | select(. == "c"))
<   # about c
<   - c
== del(.image.pull)
<   pull: always # policy
== .flow += 3
< flow: [1, 2]
> flow: [1, 2, 3]
== .none += "x"
< none: []
> none:
>   - x
== .added = {"a": [1, {"b": 2, "c": []}], "t": "x\ny"}
> added:
>   a:
>     - 1
>     - b: 2
>       c: []
>   t: |-
>     x
>     y
== .x = .absent // "fallback"
> x: fallback
== with(.image; .tag = "3" | .more = true)
<   tag: '1.0'
>   tag: '3'
>   more: true
== . * {"image": {"pull": "never"}}
<   pull: always # policy
>   pull: never # policy
== (.. | select(. == "b")) = "B"
<   - b
>   - B
== .list[] |= select(. == "a")

#### new strings are quoted where they must be
yq -n '.a = "1" | .b = "" | .c = "a: b" | .d = "*x" | .e = "true" | .f = "2001-01-01" | .g = 1.50 | .h = null | .i = "a #b" | .j = "plain text"'
## status: 0
## stdout:
a: "1"
b: ""
c: 'a: b'
d: '*x'
e: "true"
f: "2001-01-01"
g: 1.50
h: null
i: 'a #b'
j: plain text

#### variables from the environment and other files
echo 'b: {c: 1}' > other.yml
N=3 S=007 yq -n '.n = env(N) | .s = strenv(S) | .e = ("${N}-$S" | envsubst) | .l = load("other.yml").b.c'
yq -n 'env(ABSENT)'
## status: 1
## stdout:
n: 3
s: "007"
e: 3-007
l: 1
## stderr:
Error: value for env variable 'ABSENT' not provided in env()
## wentle-stderr: the command's name comes first
yq: value for env variable 'ABSENT' not provided in env()

#### several documents
printf '%s\n' 'a: 1' --- 'a: 2' 'b: {x: 1}' > f; printf '%s\n' 'b:' '  y: 2' > g
yq .a f; yq -N .a f; yq 'select(.a == 2) | .a' f; yq 'select(di == 0)' f; yq '.a += 1' f; yq -N filename f g
yq ea '[.a]' f; yq ea -o json -I0 '. as $item ireduce ({}; . * $item)' f g
yq eval-all -o json -I0 'select(fi == 0 and di == 1) * select(fi == 1)' f g
## status: 0
## stdout:
1
---
2
1
2
2
a: 1
a: 2
---
a: 3
b: {x: 1}
f
f
g
- 1
- 2
{"a":2,"b":{"x":1,"y":2}}
{"a":2,"b":{"x":1,"y":2}}

#### anchors and merges
printf '%s\n' 'base: &b' '  x: 1' 'same: *b' > f
yq .same.x f; yq '.base.x = 2' f; yq 'explode(.)' f; yq -o json -I0 . f
printf '%s\n' 'use:' '  <<: *b' '  y: 2' >> f; yq -o json -I0 .use f 2> /dev/null
## status: 0
## stdout:
1
base: &b
  x: 2
same: *b
base:
  x: 1
same:
  x: 1
{"base":{"x":1},"same":{"x":1}}
{"x":1,"y":2}

#### other formats
echo '{"a": [1, "x y"], "b": {"c": "s"}}' > f.json
yq .b f.json; yq .b.c f.json; yq -r .b.c f.json; yq -oy . f.json; yq -P < f.json; yq -p json -o yaml .a < f.json
yq -o props . f.json; yq -o shell . f.json; echo '[{a: 1, b: "x,y"}, {a: 2}]' | yq -o csv
## status: 0
## stdout:
{
  "c": "s"
}
"s"
s
a:
  - 1
  - x y
b:
  c: s
a:
  - 1
  - x y
b:
  c: s
- 1
- x y
a.0 = 1
a.1 = x y
b.c = s
a_0=1
a_1='x y'
b_c=s
a,b
1,"x,y"
2,

#### -e and empty input
echo 'a: false' | yq -e .a; echo $?; echo 'a: 1' | yq -e .a; : | yq .a; : | yq '.a = 1'
## status: 0
## stdout:
false
1
1
null
a: 1
## stderr:
Error: no matches found
## wentle-stderr: the command's name comes first
yq: no matches found

#### -i changes nothing but what it is asked to
printf '\xef\xbb\xbf' > real; printf '%s\r\n' --- '# head' '' 'a:    1   # one' '' 'list:' '- &x {k: v}' '-   *x' 'deep:' '    ref: !Ref "name"' '' '# section' '' 'gone: 1' 'last: >' '  folded' >> real
chmod 640 real; ln -s real link
yq -i '.a = 2 | .list += "yes" | .deep.new.key = 1 | .deep.ref = "other" | del(.gone)' link
stat -c '%a %F' real link; cat -A real
## differs: the reference rewrites the layout, and leaves yes without quotes
## status: 0
## stdout:
640 regular file
777 symbolic link
M-oM-;M-?---^M$
# head^M$
^M$
a:    2   # one^M$
^M$
list:^M$
- &x {k: v}^M$
-   *x^M$
- "yes"^M$
deep:^M$
    ref: !Ref "other"^M$
    new:^M$
        key: 1^M$
^M$
# section^M$
^M$
last: >^M$
  folded^M$

#### a failure leaves the file as it was
printf '%s\n' 'a: &x 1' 'b: *x' > f; echo 'a: [' > bad; cp f before
for e in 'del(.a)' 'select(.c)' '.a - "x"' '.a style="double"'; do yq -i "$e" f 2>&1 | head -1; done
yq -i .a=1 bad; cmp f before; cat bad
## differs: the messages are ours
## status: 0
## stdout:
yq: cannot make this change and keep the document's layout: yaml: line 1: while parsing node, found unknown anchor
yq: no matches found
yq: number (1) and string ("x") cannot be subtracted
yq: style is not supported at <top-level>, line 1, column 4:
a: [
## stderr:
yq: bad file 'bad': yaml: line 1: unclosed bracket '['

#### the Python wrapper's forms
echo 'a: [1, 2] # kept' > f
yq -y --arg v x '.b = $v | {b, n: (.a | add)}' f; yq -r '.a[0]' f; yq -c . f; yq -i -y '.c = (if .a then 1 else 2 end)' f; cat f
## differs: these are the options of the other yq
## status: 0
## stdout:
b: x
n: 3
1
{"a":[1,2]}
a: [1, 2] # kept
c: 1

#### odd layouts are edited too
printf '%s\n' 'a: {x, y: }' 'b:' '  c: 1' '      # deep' 'd:' '- - 1' '  - 2' > f
yq '.a[] = 1 | .b.t = "1\n2" | del(.d[0][0])' f
## differs: the reference rewrites the layout
## status: 0
## stdout:
a: {x: 1, y: 1 }
b:
  c: 1
  t: "1\n2"
      # deep
d:
- - 2
