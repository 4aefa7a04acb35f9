# jq, with jq 1.8 as the reference.

#### output styles
doc='{"b":[1,{},[]],"a":{"é":"x\ty\u007f😀"}}'
for flags in '' -c -S --tab '--indent 1' -ac -Cc -C '-CM -c'; do jq $flags . <<< "$doc"; done
JQ_COLORS='1;31:::4' jq -Ccn '[null, 1, "s"]'
## status: 0
## stdout-escaped:
{\n
  "b": [\n
    1,\n
    {},\n
    []\n
  ],\n
  "a": {\n
    "é": "x\\ty\\u007f😀"\n
  }\n
}\n
{"b":[1,{},[]],"a":{"é":"x\\ty\\u007f😀"}}\n
{\n
  "a": {\n
    "é": "x\\ty\\u007f😀"\n
  },\n
  "b": [\n
    1,\n
    {},\n
    []\n
  ]\n
}\n
{\n
\t"b": [\n
\t\t1,\n
\t\t{},\n
\t\t[]\n
\t],\n
\t"a": {\n
\t\t"é": "x\\ty\\u007f😀"\n
\t}\n
}\n
{\n
 "b": [\n
  1,\n
  {},\n
  []\n
 ],\n
 "a": {\n
  "é": "x\\ty\\u007f😀"\n
 }\n
}\n
{"b":[1,{},[]],"a":{"\\u00e9":"x\\ty\\u007f\\ud83d\\ude00"}}\n
\x1b[1;39m{\x1b[0m\x1b[1;34m"b"\x1b[0m\x1b[1;39m:\x1b[0m\x1b[1;39m[\x1b[0m\x1b[0;39m1\x1b[0m\x1b[1;39m,\x1b[0m\x1b[1;39m{}\x1b[0m\x1b[1;39m,\x1b[0m\x1b[1;39m[]\x1b[0m\x1b[1;39m]\x1b[0m\x1b[1;39m,\x1b[0m\x1b[1;34m"a"\x1b[0m\x1b[1;39m:\x1b[0m\x1b[1;39m{\x1b[0m\x1b[1;34m"é"\x1b[0m\x1b[1;39m:\x1b[0m\x1b[0;32m"x\\ty\\u007f😀"\x1b[0m\x1b[1;39m}\x1b[0m\x1b[1;39m}\x1b[0m\n
\x1b[1;39m{\x1b[0m\n
  \x1b[1;34m"b"\x1b[0m\x1b[1;39m:\x1b[0m \x1b[1;39m[\x1b[0m\n
    \x1b[0;39m1\x1b[0m\x1b[1;39m,\x1b[0m\n
    \x1b[1;39m{}\x1b[0m\x1b[1;39m,\x1b[0m\n
    \x1b[1;39m[]\x1b[0m\n
  \x1b[1;39m]\x1b[0m\x1b[1;39m,\x1b[0m\n
  \x1b[1;34m"a"\x1b[0m\x1b[1;39m:\x1b[0m \x1b[1;39m{\x1b[0m\n
    \x1b[1;34m"é"\x1b[0m\x1b[1;39m:\x1b[0m \x1b[0;32m"x\\ty\\u007f😀"\x1b[0m\n
  \x1b[1;39m}\x1b[0m\n
\x1b[1;39m}\x1b[0m\n
{"b":[1,{},[]],"a":{"é":"x\\ty\\u007f😀"}}\n
\x1b[1;39m[\x1b[0m\x1b[1;31mnull\x1b[0m\x1b[1;39m,\x1b[0m\x1b[4m1\x1b[0m\x1b[1;39m,\x1b[0m\x1b[0;32m"s"\x1b[0m\x1b[1;39m]\x1b[0m\n

#### raw output
jq -nr '"a\nb", 1, ["c"]'; jq -nj '"a", 1, "b"'; jq -n --raw-output0 '"a", "b"'; jq -nc --seq '[1]'
## status: 0
## stdout-escaped:
a\n
b\n
1\n
[\n
  "c"\n
]\n
a1ba\x00b\x00\x1e[1]\n

#### raw input and slurping
printf 'a\n\nb\377' | jq -R .; printf 'a\nb\n' | jq -Rs .; echo '1 2 [3]' | jq -cs .; : | jq -cs .; seq 3 | jq -cnR '[inputs]'
## status: 0
## stdout:
"a"
""
"b�"
"a\nb\n"
[1,2,[3]]
[]
["1","2","3"]

#### input and inputs
seq 5 | jq -c '[., (try input catch "none")]'; seq 4 | jq -n 'reduce inputs as $n (0; . + $n)'
echo 1 > a; printf '2\n3\n' > b; jq -c '[., input_filename, input_line_number]' a b
## status: 0
## stdout:
[1,2]
[3,4]
[5,"none"]
10
[1,"a",1]
[2,"b",1]
[3,"b",2]

#### variables from the command line
echo '1 2' > n.json; echo text > t; echo '.a # note' > filter.jq
V=x jq -nc --arg s -1 --argjson j '{"k":1}' --slurpfile n n.json --rawfile t t '[$s, $j, $n, $t, $ENV.V, env.V], $ARGS' --args p -2 --jsonargs '[3]'
echo '{"a":4}' | jq -f filter.jq; jq -n -1
## status: 0
## stdout:
["-1",{"k":1},[1,2],"text\n","x","x"]
{"positional":["p","-2",[3]],"named":{"s":"-1","j":{"k":1},"n":[1,2],"t":"text\n"}}
4
-1

#### exit statuses
for filter in true false null empty '1, null' 'error("x")' '1 +' nope halt '"x" | halt_error' '{} | halt_error(7)'; do jq -ne "$filter" > /dev/null; printf '%s ' $?; done
echo '{' | jq .; echo $?; jq . absent; echo $?; jq --nope; echo $?; jq -n --argjson a '{' 1; echo $?
## status: 0
## stdout:
0 1 1 4 1 5 3 3 0 5 7 5
2
2
2
## stderr:
jq: error (at <unknown>): x
jq: error: syntax error, unexpected end of file at <top-level>, line 1, column 3:
    1 +
      ^
jq: 1 compile error
jq: error: nope/0 is not defined at <top-level>, line 1, column 1:
    nope
    ^^^^
jq: 1 compile error
x{}
jq: parse error: Unfinished JSON term at EOF at line 2, column 0
jq: error: Could not open file absent: No such file or directory
jq: Unknown option --nope
Use jq --help for help with command-line options,
or see the jq manpage, or online docs at https://jqlang.org
jq: invalid JSON text passed to --argjson
Use jq --help for help with command-line options,
or see the jq manpage, or online docs at https://jqlang.org
## wentle-stderr: usage errors have the form that all the utilities share
jq: error (at <unknown>): x
jq: error: syntax error, unexpected end of file at <top-level>, line 1, column 3:
    1 +
      ^
jq: 1 compile error
jq: error: nope/0 is not defined at <top-level>, line 1, column 1:
    nope
    ^^^^
jq: 1 compile error
x{}
jq: parse error: Unfinished JSON term at EOF at line 2, column 0
jq: error: Could not open file absent: No such file or directory
jq: unrecognized option '--nope'
Try 'jq --help' for more information.
jq: invalid JSON text passed to --argjson
Try 'jq --help' for more information.

#### numbers keep their spelling until they are computed with
echo '[1.0, 1.10, 1e3, -0, 0.00001, 1e-7, 100000000000000000001, 9007199254740993]' | jq -c '., map(. + 0), map(-.), map(tostring), (.[6] == 100000000000000000000)'
jq -nc '[1e15, 1e16, 1.5e17, 1e-5, 1 / 3, 1e308 * 10 | . * 1], nan, [nan < nan, nan == nan], ("1.50" | tonumber)'
## status: 0
## stdout:
[1.0,1.10,1E+3,-0,0.00001,1E-7,100000000000000000001,9007199254740993]
[1,1.1,1000,0,1e-05,1e-07,1e+20,9007199254740992]
[-1.0,-1.10,-1E+3,0,-0.00001,-1E-7,-100000000000000000001,-9007199254740993]
["1.0","1.10","1E+3","-0","0.00001","1E-7","100000000000000000001","9007199254740993"]
false
[1000000000000000,1e+16,1.5e+17,1e-05,0.3333333333333333,1.7976931348623157e+308]
null
[true,false]
1.50

#### operators
jq -nc '1 + 2 * 3 - 4 / 8, -5 % 3, "a" + "b", [1, 2, 1] - [1], {a: {b: 1}} * {a: {c: 2}}, {a: 1} + {b: 2} + null, "ab" * 2, "a,b" / ","
  , [(1, 2) + (10, 20)], [(true, false) and (true, false)], [null // 1, (false, 2, null) // 3, empty // 4], (1 < 2 or error("unreached"))'
## status: 0
## stdout:
6.5
-2
"ab"
[2]
{"a":{"b":1,"c":2}}
{"a":1,"b":2}
"abab"
["a","b"]
[11,12,21,22]
[true,false,false]
[1,2,4]
true

#### the order of all values
jq -nc '[{b: 1}, {a: 2}, {a: 1, b: 0}, [1], [], "b", "B", 2, -1, true, false, null] | sort, min, max, (unique | length)'
## status: 0
## stdout:
[null,false,true,-1,2,"B","b",[],[1],{"a":2},{"a":1,"b":0},{"b":1}]
null
{"b":1}
12

#### indexing and slices
jq -nc '[1, 2, 3, 4] | .[-1], .[9], .[1:3], .[:-3], .[1.2:2.5], .[[2, 3]], ("héllo" | .[1:3]), (null | .a[0].b), ({"a b": {c: 1}} | ."a b".c, .["a b"]["c"], ."a b".["c"])
  , [.a?, .[0][]?, (.[0] | .x)?], [..] '
## status: 0
## stdout:
4
null
[2,3]
[1]
[2,3]
[1]
"él"
null
1
1
1
[]
[[1,2,3,4],1,2,3,4]

#### building objects and strings
jq -nc '"k" as $x | {k: 1, if: 2} | {k, if, $x, "a\(1)": 2, ($x + "2"): (3, 4), $x: 5}, {n: .k | . + 1, m: -1}, "\(1, 2)-\("a\("b")")-\([.k])", $__loc__'
## status: 0
## stdout:
{"k":5,"if":2,"x":"k","a1":2,"k2":3}
{"k":5,"if":2,"x":"k","a1":2,"k2":4}
{"n":2,"m":-1}
"1-ab-[1]"
"2-ab-[1]"
{"file":"<top-level>","line":1}

#### assignment creates what is missing
jq -nc '(.a.b[2] = 1), (.a += 1), (.a //= 3), ([1, 2, 3] | (.[] |= . * 2), (.[1:] = ["x"]), (.[1:] |= map(-.)), (.[] | select(. > 1)) |= empty)
  , ({a: 1, b: 2} | (.a, .b) = .b, .a += (1, 2), map_values(empty), (.. | numbers) += 1, (.c // .a) = 0, getpath(["x", "y"]) = 1, first(.[]) = 9)'
## status: 0
## stdout:
{"a":{"b":[null,null,1]}}
{"a":1}
{"a":3}
[2,4,6]
[1,"x"]
[1,-2,-3]
[1]
{"a":2,"b":2}
{"a":2,"b":2}
{"a":3,"b":2}
{}
{"a":2,"b":3}
{"a":0,"b":2}
{"a":1,"b":2,"x":{"y":1}}
{"a":9,"b":2}

#### paths
jq -nc '{a: [1, {b: null}], c: 2} | [paths], [paths(numbers)], path(.a[1].b), [path(..)][:3], del(.a[0], .c), del(.a[0, 1]), del(.a[:1]), del(.x.y), pick(.a[1], .c)
  , setpath(["a", 3]; 1), delpaths([["a", 1, "b"], ["c"]]), to_entries, with_entries(.key |= ascii_upcase), try path(1) catch .'
## status: 0
## stdout:
[["a"],["a",0],["a",1],["a",1,"b"],["c"]]
[["a",0],["c"]]
["a",1,"b"]
[[],["a"],["a",0]]
{"a":[{"b":null}]}
{"a":[],"c":2}
{"a":[{"b":null}],"c":2}
{"a":[1,{"b":null}],"c":2}
{"a":[null,{"b":null}],"c":2}
{"a":[1,{"b":null},null,1],"c":2}
{"a":[1,{}]}
[{"key":"a","value":[1,{"b":null}]},{"key":"c","value":2}]
{"A":[1,{"b":null}],"C":2}
"Invalid path expression with result 1"

#### destructuring
jq -nc '([1, [2]] as [$a, [$b], $c] | [$a, $b, $c]), ({a: 1, b: {c: 2}} as {$a, $b: {$c}, ("a", "z"): $d} | [$a, $b, $c, $d])
  , ([[1], {a: 2}, 3][] as [$a] ?// {$a} ?// $a | $a), ([[3]] | .[] as [$a] ?// [$b] | if $a then error("next") else [$a, $b] end), (2 + 1 as $n | $n * 5)'
## status: 0
## stdout:
[1,2,null]
[1,{"c":2},2,1]
[1,{"c":2},2,null]
1
2
3
[null,3]
15

#### reduce, foreach and generators
jq -nc 'reduce ([1, 2], [3, 4]) as [$a, $b] (0; . + $a * $b), reduce 1 as $x (0; empty), [foreach (1, 2, 3) as $x (0; . + $x; [$x, .])], [range(5; 0; -2)], [range(0, 1; 2)]
  , [limit(2; 1, 2, error)], [limit(0; error)], [skip(1; 1, 2)], first(range(3; 9)), last(range(3)), nth(1; 4, 5), [1 | while(. < 9; . * 2)], (1 | until(. > 9; . * 2))
  , [limit(3; repeat(7))], [2 | recurse(. * .; . < 99)], isempty(empty), [label $out | 1, 2, break $out, 3], add(1, 2)'
## status: 0
## stdout:
14
null
[[1,1],[2,3],[3,6]]
[5,3,1]
[0,1,1]
[1,2]
[]
[2]
3
2
5
[1,2,4,8]
16
[7,7,7]
[2,4,16]
true
[1,2]
3

#### try catches only its own errors
jq -nc '[try (1, error({a: 1}), 2) catch .a], [(1, 2) | try error catch . + 1], (try ((try 1 catch "inner") | error("outer")) catch .), [error("x")?], try error(null) catch .'
## status: 0
## stdout:
[1,1]
[2,3]
"outer"
[]
null

#### functions and closures
jq -nc 'def twice(f): f | f; def add3($a; $b; c): $a + $b + c; def fib: if . < 2 then . else (. - 1 | fib) + (. - 2 | fib) end; def each(f): def inner: f; [inner];
  (2 | twice(. * .)), [add3(1, 2; 10, 20; 100)], (20 | fib), each(1, 2), (1 as $x | def get: $x; 2 as $x | [get, $x]), (def length: "mine"; length), [if (true, null) then 1 elif false then 2 end]'
## status: 0
## stdout:
16
[111,121,112,122]
6765
[1,2]
[1,2]
"mine"
[1,null]

#### long loops take no stack, and accumulators grow in place
jq -n 'def count: if . < 200000 then . + 1 | count end; (0 | count), (0 | until(. == 200000; . + 1))
  , (reduce range(100000) as $n ({}; .["k\($n)"] = $n) | length), (reduce range(100000) as $n ([]; . + [$n]) | length)'
## status: 0
## stdout:
200000
200000
100000
100000

#### deep recursion
jq -n 'def depth: if . == 0 then 0 else 1 + (. - 1 | depth) end; (2000 | depth), (reduce range(5000) as $n (0; [.]) | tojson | fromjson | flatten[0])'
## status: 0
## stdout:
2000
0

#### runaway recursion ends with a message
for filter in 'def f: 1 + f; f' 'def f: [f]; f' 'def f: (1, 2) | {a: f, b: (1, 2)}; f' 'def f: reduce (1, 2) as [$x] ?// $x (0; f); f'; do jq -n "$filter" 2>&1; done | uniq -c
## differs: jq recurses until memory runs out
## status: 0
## stdout:
      4 jq: error (at <unknown>): Recursion is more than 5000 filters deep

#### arrays
jq -nc '[{n: "b", v: 2}, {n: "a", v: 2}, {n: "c", v: 1}] | sort_by(.v, .n), group_by(.v), unique_by(.v), min_by(.v), max_by(.v), (map(.v) | add, any(. > 1), all(. > 1), index(2), rindex(2), reverse, (sort | bsearch(2, 0) < 0))
  , INDEX(.n), (.[0] | keys, has("v"), (.v | IN(1, 2)), contains({n: "b"}), walk(numbers += 1))
  , ([[1, [2]], [3]] | flatten, flatten(1), transpose, [combinations], inside([[3, 1, [2]]])), ([{name: "x", value: 1}, {key: "y"}] | from_entries)'
## status: 0
## stdout:
[{"n":"c","v":1},{"n":"a","v":2},{"n":"b","v":2}]
[[{"n":"c","v":1}],[{"n":"b","v":2},{"n":"a","v":2}]]
[{"n":"c","v":1},{"n":"b","v":2}]
{"n":"c","v":1}
{"n":"a","v":2}
5
true
false
0
1
[1,2,2]
false
true
{"b":{"n":"b","v":2},"a":{"n":"a","v":2},"c":{"n":"c","v":1}}
["n","v"]
true
true
true
{"n":"b","v":3}
[1,2,3]
[1,[2],3]
[[1,3],[[2],null]]
[[1,3],[[2],3]]
true
{"x":1,"y":null}

#### strings
jq -nc '" héllo, wörld " | length, utf8bytelength, trim, ltrimstr(" h"), rtrimstr("d "), ascii_upcase, split(", "), indices("l"), (explode | implode), startswith(" "), tojson
  , ([1, null, "a", true] | join("-")), ("[1, 2]" | fromjson), ("true" | toboolean), ([1, "a", null] | map(type, tostring))'
## status: 0
## stdout:
14
16
"héllo, wörld"
"éllo, wörld "
" héllo, wörl"
" HéLLO, WöRLD "
[" héllo","wörld "]
[3,4,11]
" héllo, wörld "
true
"\" héllo, wörld \""
"1--a-true"
[1,2]
true
["number","1","string","a","null","null"]

#### formats
jq -nr '[1, "a\"b\tc'\''", null] | @csv, @tsv, @sh, @json, @text, @html, @base64, (@base64 | @base64d), @uri, (@uri | @urid), @sh "echo \(.[1]) <\(1)>", ("YQ" | @base64d)'
## status: 0
## stdout-escaped:
1,"a""b\tc'",\n
1\ta"b\\tc'\t\n
1 'a"b\tc'\\''' null\n
[1,"a\\"b\\tc'",null]\n
[1,"a\\"b\\tc'",null]\n
[1,&quot;a\\&quot;b\\tc&apos;&quot;,null]\n
WzEsImFcImJcdGMnIixudWxsXQ==\n
[1,"a\\"b\\tc'",null]\n
%5B1%2C%22a%5C%22b%5Ctc%27%22%2Cnull%5D\n
[1,"a\\"b\\tc'",null]\n
echo 'a"b\tc'\\''' <1>\n
a\n

#### regular expressions
jq -nc '"Föo bar12 baz" | test("BAR"; "i"), test("b a r # note"; "x"), [match("ba(.)(?<n>\\d+)?"; "g")], capture("(?<w>\\p{L}+) (?<x>x)?"), [scan("ba.")], [scan("(b)(.)")]
  , split(" +"; null), [splits("a")], sub("(?<c>ö)"; "<\(.c)>"), gsub("\\s"; "_"), gsub("A"; "1", "2"; "i"), gsub("^"; ">"), gsub("(?<=b)a"; ""), ("ab" | gsub(""; "-")), [match("x*"; "gn")]'
## status: 0
## stdout:
true
true
[{"offset":4,"length":5,"string":"bar12","captures":[{"offset":6,"length":1,"string":"r","name":null},{"offset":7,"length":2,"string":"12","name":"n"}]},{"offset":10,"length":3,"string":"baz","captures":[{"offset":12,"length":1,"string":"z","name":null},{"offset":-1,"string":null,"length":0,"name":"n"}]}]
{"w":"Föo","x":null}
["bar","baz"]
[["b","a"],["b","a"]]
["Föo","bar12","baz"]
["Föo b","r12 b","z"]
"F<ö>o bar12 baz"
"Föo_bar12_baz"
"Föo b1r12 b1z"
"Föo b2r12 b2z"
">Föo bar12 baz"
"Föo br12 bz"
"-a-b-"
[]

#### mathematics
jq -nc '[-2.5 | floor, ceil, round, trunc, fabs, abs], [16 | sqrt, log2, exp2], pow(2; 10), (100 | log10), (1 | exp), (8 | frexp, significand, logb), (2.5 | modf), [infinite, nan, 1 | isinfinite, isnan]'
## status: 0
## stdout:
[-3,-2,-3,-2,2.5,2.5]
[4,4,65536]
1024
2
2.718281828459045
[0.5,4]
1
3
[0.5,2]
[true,false,false,true,false,false]

#### dates
jq -nc '1700000000.5 | todate, gmtime, (gmtime | mktime), strftime("%A %e %B %Y, %I:%M %p"), ("2024-02-29T12:00:00Z" | fromdate), ("03/Jan/2021:04:05:06 +0000" | strptime("%d/%b/%Y:%T %z"))
  , (try ("2024-02-29" | fromdate) catch .), (now > 1e9)'
TZ=JST-9 jq -nc '0 | localtime, strflocaltime("%H %Z")'
## status: 0
## stdout:
"2023-11-14T22:13:20Z"
[2023,10,14,22,13,20.5,2,317]
1700000000
"Tuesday 14 November 2023, 10:13 PM"
1709208000
[2021,0,3,4,5,6,0,2]
"date \"2024-02-29\" does not match format \"%Y-%m-%dT%H:%M:%SZ\""
true
[1970,0,1,9,0,0,4,0]
"09 JST"

#### streaming
echo '{"a":[1,{"b":[]}],"c":{}} 3' > f; jq -c --stream . f; jq -c '[tostream] | length' f; jq -nc --stream 'fromstream(inputs)' f; jq -nc --stream 'fromstream(1 | truncate_stream(inputs))' f
## status: 0
## stdout:
[["a",0],1]
[["a",1,"b"],[]]
[["a",1,"b"]]
[["a",1]]
[["c"],{}]
[["c"]]
[[],3]
6
1
{"a":[1,{"b":[]}],"c":{}}
3
[1,{"b":[]}]

#### modules
mkdir lib; echo 'module {v: 1}; def inc: . + 1;' > lib/m.jq; echo '{"k":5}' > lib/d.json
jq -nc -L lib 'import "m" as m; import "d" as $d; include "m"; (1 | m::inc | inc), $d'; jq -n 'include "m" {search: "./lib"}; 0 | inc'
## status: 0
## stdout:
3
[{"k":5}]
1

#### debug and stderr
jq -nc '{a: 1} | debug | debug("a is \(.a)") | "end" | stderr'
## status: 0
## stdout:
"end"
## stderr-escaped:
["DEBUG:",{"a":1}]\n
["DEBUG:","a is 1"]\n
end

#### the wording of errors at run time
jq -nr '(1, "a", [], {}, null) as $v | $v | (try .a catch .), (try .[0] catch .), (try .[] catch .), (try (. + 1) catch .), (try keys catch .), (try (1 / .) catch .), (try tonumber catch .), (try {(.): 1} catch .) | strings'
printf '1\n"%040d"\n' 0 | jq '. - 1'; jq -n 'error({a: 1})'
## status: 5
## stdout:
Cannot index number with string ("a")
Cannot index number with number (0)
Cannot iterate over number (1)
number (1) has no keys
Cannot use number (1) as object key
Cannot index string with string ("a")
Cannot index string with number (0)
Cannot iterate over string ("a")
string ("a") and number (1) cannot be added
string ("a") has no keys
number (1) and string ("a") cannot be divided
string ("a") cannot be parsed as a number
Cannot index array with string ("a")
array ([]) and number (1) cannot be added
number (1) and array ([]) cannot be divided
array ([]) cannot be parsed as a number
Cannot use array ([]) as object key
Cannot index object with number (0)
object ({}) and number (1) cannot be added
number (1) and object ({}) cannot be divided
object ({}) cannot be parsed as a number
Cannot use object ({}) as object key
Cannot iterate over null (null)
null (null) has no keys
number (1) and null (null) cannot be divided
null (null) cannot be parsed as a number
Cannot use null (null) as object key
0
## stderr:
jq: error (at <stdin>:2): string ("000000000000000000000000...") and number (1) cannot be subtracted
jq: error (at <unknown>) (not a string): {"a":1}

#### the wording of errors in the program
jq -n '1 | nope(2)'; jq -n '1,
  $nope'; jq -n '.a b'
## status: 3
## stdout:
## stderr:
jq: error: nope/1 is not defined at <top-level>, line 1, column 5:
    1 | nope(2)
        ^^^^
jq: 1 compile error
jq: error: $nope is not defined at <top-level>, line 2, column 3:
      $nope
      ^^^^^
jq: 1 compile error
jq: error: syntax error, unexpected IDENT, expecting end of file at <top-level>, line 1, column 4:
    .a b
       ^
jq: 1 compile error

#### the wording of errors in the input
for text in '{"a":1,}' '[1 2]' '{a:1}' "{'a':1}" '[1,' '"abc' '1 ]' 'tru' '[1,]' '<html>' '{"a"}' '"\x"' '{"a":1 "b":2}'; do echo "$text" | jq -c .; done; printf '[1' | jq .
## status: 5
## stdout:
1
## stderr:
jq: parse error: Expected another key-value pair at line 1, column 8
jq: parse error: Expected separator between values at line 1, column 5
jq: parse error: Invalid numeric literal at line 1, column 3
jq: parse error: Invalid string literal; expected ", but got ' at line 1, column 5
jq: parse error: Unfinished JSON term at EOF at line 2, column 0
jq: parse error: Unfinished string at EOF at line 2, column 0
jq: parse error: Unmatched ']' at line 1, column 3
jq: parse error: Invalid literal at line 2, column 0
jq: parse error: Expected another array element at line 1, column 4
jq: parse error: Invalid numeric literal at line 2, column 0
jq: parse error: Objects must consist of key:value pairs at line 1, column 5
jq: parse error: Invalid escape at line 1, column 4
jq: parse error: Expected separator between values at line 1, column 10
jq: parse error: Unfinished JSON term at EOF at line 1, column 2
