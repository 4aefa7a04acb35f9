#### names are shown unless there is one file
mkdir d; echo hit > d/a; printf 'x\nhit\n' > b
rg --sort path hit; rg hit b; rg -n hit d; rg --sort path hit b ./d/; rg -H hit b; rg -I hit d; rg --sort path hit .
## status: 0
## stdout:
b:hit
d/a:hit
hit
d/a:1:hit
b:hit
./d/a:hit
b:hit
hit
./b:hit
./d/a:hit

#### standard input is searched only if it is a pipe or a file
echo 'on disk' > f
echo 'on pipe' | rg on; rg on < f; rg on < /dev/null; echo 'on pipe' | rg -H on -; echo disk | rg -f -
## status: 0
## stdout:
on pipe
on disk
f:on disk
<stdin>:on pipe
f:on disk

#### statuses
echo a > f
rg a f; echo $?; rg b f; echo $?; rg a f missing; echo $?; rg -q a missing f; echo $?; rg '(' f; echo $?; rg --nope a; echo $?; rg; echo $?; rg -g '*.none' a; echo $?
## status: 0
## stdout:
a
0
1
f:a
2
0
2
2
2
2
## stderr:
rg: missing: No such file or directory (os error 2)
rg: missing: No such file or directory (os error 2)
rg: regex parse error:
    (?:()
    ^
error: unclosed group
rg: unrecognized flag --nope
rg: ripgrep requires at least one pattern to execute a search
rg: No files were searched, which means ripgrep probably applied a filter you didn't expect.
Running with --debug will show why files are being skipped.
## wentle-stderr: no error numbers, and usage errors have the form that all the utilities share
rg: missing: No such file or directory
rg: missing: No such file or directory
rg: regex parse error:
    (?:()
    ^
error: unclosed group
rg: unrecognized option '--nope'
Try 'rg --help' for more information.
rg: ripgrep requires at least one pattern to execute a search
Try 'rg --help' for more information.
rg: No files were searched; a filter may have excluded them all. See --files, -u and --hidden.

#### case, words, lines and fixed strings
printf '%s\n' Foo foo foobar a.c abc > f
rg -ic foo f; rg -S foo f; rg -S Foo f; rg -i -s foo f; rg -w foo f; rg -x 'foo|abc' f; rg -F a.c f; rg -v -e oo -e '\.' f
## status: 0
## stdout:
3
Foo
foo
foobar
Foo
foo
foobar
foo
foo
abc
a.c
abc

#### git's ignore files count inside a repository
mkdir -p build sub/deep; touch a.log keep.log build/x sub/b.log sub/c.tmp sub/deep/top top main
printf '*.log\n!keep.log\nbuild/\n/top\n' > .gitignore; echo '*.tmp' > sub/.gitignore
rg --files | wc -l; rg --files --no-require-git | wc -l
mkdir -p .git/info; echo main > .git/info/exclude
rg --files --sort path; echo; (cd sub; rg --files; rg --files --no-ignore-parent | sort); rg --files sub; rg --files --no-ignore-vcs | wc -l; rg --files a.log build | sort
## status: 0
## stdout:
8
3
keep.log
sub/deep/top

deep/top
b.log
deep/top
sub/deep/top
8
a.log
build/x

#### a nested repository has its own rules
mkdir -p .git inner/.git; echo '*.x' > .gitignore; touch a.x inner/b.x; rg --files
## status: 0
## stdout:
inner/b.x

#### ignore files have an order
mkdir .git; touch a b c d
printf 'a\nb\nc\n' > .gitignore; printf '!a\n!b\n' > .ignore; echo b > .rgignore; echo d > .extra
rg --files --sort path; rg --files --ignore-file .extra; rg --files --no-ignore-dot; rg --files -u | wc -l; rg --files -g c
## status: 0
## stdout:
a
d
a
d
4
c

#### git's global ignore file
mkdir -p .git ~/.config/git; echo '*.swp' > ~/.config/git/ignore; touch a a.swp
rg --files; rg --files --no-ignore-global | wc -l
## status: 0
## stdout:
a
2

#### hidden and binary files
mkdir .d; echo hit | tee .h .d/f plain > /dev/null; printf 'hit\0\n' > bin
rg hit; rg -l --hidden --sort path hit; rg -uu -l hit | wc -l; rg -uuu -l hit | wc -l; rg hit bin; rg -a hit bin | cat -v; rg hit .d
## status: 0
## stdout:
plain:hit
.d/f
.h
plain
3
4
binary file matches (found "\0" byte around offset 3)
hit^@
.d/f:hit

#### globs
mkdir -p src/gen test; touch src/a.rs src/gen/b.rs test/c.rs D.MD
for globs in '-g *.rs' '-g *.rs -g !gen' '-g src/**' '-g !*.rs' '--iglob *.md' '-g *.{MD,x}' '-g /test/*' '-g !**/gen/** -g !D*'; do
  set -f; echo "$globs:" $(rg --files --sort path $globs)
done; rg --files -g 'src/*.rs' "$PWD"
## status: 0
## stdout:
-g *.rs: src/a.rs src/gen/b.rs test/c.rs
-g *.rs -g !gen: src/a.rs test/c.rs
-g src/**: src/a.rs src/gen/b.rs
-g !*.rs: D.MD
--iglob *.md: D.MD
-g *.{MD,x}: D.MD
-g /test/*: test/c.rs
-g !**/gen/** -g !D*: src/a.rs test/c.rs
/workspace/src/a.rs

#### types
touch a.py b.rs c.foo
rg --files -tpy; rg --files --sort path -T rust; rg --files --type-add 'foo:*.foo' -t foo; rg --type-list | grep ^rust; rg -t nope x; echo $?
## status: 0
## stdout:
a.py
a.py
c.foo
c.foo
rust: *.rs
2
## stderr:
rg: unrecognized file type: nope

#### depth, size and links
mkdir -p d/e; echo a > d/small; seq 1000 > d/e/big; ln -s d/e link
rg --files --max-depth 2; rg --files --max-filesize 1K; rg --files -L --sort path; rg --files link; ln -s .. d/e/up; rg --files -L d | sort; echo "${PIPESTATUS[0]}"
## status: 0
## stdout:
d/small
d/small
d/e/big
d/small
link/big
link/big
d/e/big
d/small
2
## stderr:
rg: File system loop found: d/e/up points to an ancestor d

#### sorting
mkdir a; touch -d 2020-01-01 z; touch -d 2021-01-01 a.b; touch -d 2022-01-01 y a/x
rg --files --sort path; rg --files --sortr path; rg --files --sort modified --max-depth 1; rg --files --sortr modified --max-depth 1
## status: 0
## stdout:
a/x
a.b
y
z
z
y
a.b
a/x
z
a.b
y
y
a.b
z

#### counts and lists
printf 'aa\na\n' > one; echo b > two
rg -c a; rg --count-matches a; rg -co a; rg -c --include-zero --sort path a; rg -l a; rg --files-without-match a; rg -l0 a | tr '\0' '\n'; rg -m1 a; rg -cv a two
## status: 0
## stdout:
one:2
one:3
one:3
one:2
two:0
one
two
one
one:aa
1

#### context
seq 9 > a; seq 3 > b
rg -n -C1 --sort path '2|7'; rg -A1 --context-separator .. '2|7' a; rg -B1 --no-context-separator '2|7' a; rg --passthru -n 2 b
## status: 0
## stdout:
a-1-1
a:2:2
a-3-3
--
a-6-6
a:7:7
a-8-8
--
b-1-1
b:2:2
b-3-3
2
3
..
7
8
1
2
6
7
1-1
2:2
3-3

#### positions
printf 'x\n  ab ab\n' > f
rg --column ab f; rg --vimgrep ab f; rg -bo ab f; rg --trim ab f; rg -M4 ab f; rg -M4 --max-columns-preview x f; rg -n --field-match-separator '\t' ab f
## status: 0
## stdout:
2:3:  ab ab
f:2:3:  ab ab
f:2:6:  ab ab
4:ab
7:ab
ab ab
[Omitted long matching line]
x
2	  ab ab

#### replacing
echo 'k=v a=b' > f
rg -r '$2:$1' '(\w)=(\w)' f; rg -o -r '<${key}>' '(?P<key>\w)=' f; rg -r '' '=\w' f
## status: 0
## stdout:
v:k b:a
<k>
<a>
k a

#### matches that span lines
printf 'fn a() {\n  x\n}\nrest\n' > f
rg -Un '\{\n\s+x' f; rg -U --multiline-dotall -o 'x.*?\}' f; rg 'x\n' f; echo $?
## status: 0
## stdout:
1:fn a() {
2:  x
x
}
2
## stderr:
rg: the literal "\n" is not allowed in a regex

Consider enabling multiline mode with the --multiline flag (or -U for short).
When multiline mode is enabled, new line characters can be matched.
## wentle-stderr: the hint is worded differently
rg: the literal "\n" is not allowed in a regex

With --multiline (-U), a match can include newlines.

#### Perl patterns
echo 'price=$35 noon' > f
rg -Po '(?<=\$)\d+' f; rg -Po '(.)\1' -r '[$1]' f; rg --engine auto -o '\w+(?==)' f; rg '(?=a)' f; echo $?
## status: 0
## stdout:
35
[o]
price
2
## stderr:
rg: regex parse error:
    (?:(?=a))
       ^^^
error: look-around, including look-ahead and look-behind, is not supported

Consider enabling PCRE2 with the --pcre2 flag, which can handle backreferences
and look-around.
## wentle-stderr: the hint is worded differently
rg: regex parse error:
    (?:(?=a))
       ^^^
error: look-around, including look-ahead and look-behind, is not supported

With --pcre2 (-P), look-around and back-references work.

#### JSON lines
printf 'a\nxb\n' > f; rg --json -B1 b > /tmp/out
grep '"type":"\(begin\|context\|match\)"' /tmp/out; tail -2 /tmp/out | grep -o '"type":"[a-z]*"\|"matched_lines":[0-9]*'
## status: 0
## stdout:
{"type":"begin","data":{"path":{"text":"f"}}}
{"type":"context","data":{"path":{"text":"f"},"lines":{"text":"a\n"},"line_number":1,"absolute_offset":0,"submatches":[]}}
{"type":"match","data":{"path":{"text":"f"},"lines":{"text":"xb\n"},"line_number":2,"absolute_offset":2,"submatches":[{"match":{"text":"b"},"start":1,"end":2}]}}
"type":"end"
"matched_lines":1
"matched_lines":1
"type":"summary"

#### totals
printf 'aa\nb\n' > f; rg --stats a | grep -v seconds
## status: 0
## stdout:
f:aa

2 matches
1 matched lines
1 files contained matches
1 files searched
5 bytes printed
5 bytes searched

#### the layout for a terminal
echo hit > a; echo hit > b
rg --heading -n --sort path hit; TERM=xterm rg -p hit a -H | cat -v; TERM=xterm rg --color always --colors match:fg:blue --colors match:style:nobold hit a | cat -v
## status: 0
## stdout:
a
1:hit

b
1:hit
^[[0m^[[35ma^[[0m
^[[0m^[[32m1^[[0m:^[[0m^[[1m^[[31mhit^[[0m
^[[0m^[[34mhit^[[0m

#### encodings and line ends
printf '\xff\xfeh\0i\0\n\0' > wide; printf 'caf\xe9\n' > old; printf 'a\r\n' > dos
rg hi wide; rg -E latin1 café old; rg -c 'a$' dos; rg --crlf -c 'a$' dos; printf 'a\0b\0' | rg --null-data b | cat -v
## status: 0
## stdout-escaped:
hi\n
café\n
1\r\n
b^@

#### compressed files and preprocessors
echo hit | gzip > f.gz; rg -z hit
printf '#!/bin/sh\ntr a-z A-Z\n' > /tmp/up; chmod +x /tmp/up; echo low > g; rg --pre /tmp/up --pre-glob g LOW
## status: 0
## stdout:
f.gz:hit
g:LOW

#### a configuration file
printf '# note\n--smart-case\n-n\n' > /tmp/rc; echo Foo > f; export RIPGREP_CONFIG_PATH=/tmp/rc
rg foo; rg -N foo; rg --no-config foo
## status: 1
## stdout:
f:1:Foo
f:Foo

#### names that are not text
echo hit > $'a\xffb'; rg hit | cat -v; rg --files | cat -v; rg --json hit | head -1
## status: 0
## stdout:
aM-^?b:hit
aM-^?b
{"type":"begin","data":{"path":{"bytes":"Yf9i"}}}

#### a tree as deep as a path can be long
deep=$(printf 'd/%.0s' {1..2045}); mkdir -p "$deep"; echo hit > "${deep}f"; rg -I hit .
## status: 0
## stdout:
hit

#### a script that is given no input searches the working directory
echo hit > f; rg hit
## status: 0
## stdout:
f:hit

#### a linked worktree has the excludes of its repository
mkdir -p main/.git/{info,worktrees/w} w; echo '*.log' > main/.git/info/exclude
echo ../.. > main/.git/worktrees/w/commondir; echo "gitdir: $PWD/main/.git/worktrees/w" > w/.git
cd w; touch code out.log; rg --files
## status: 0
## stdout:
code
