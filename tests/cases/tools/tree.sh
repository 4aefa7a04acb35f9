#### a tree is drawn and counted
mkdir -p a/b c; touch a/b/deep a/f .hidden Z; ln -s a link; tree; tree -a --charset=ascii --noreport a/b .hidden; tree -dL 1
## status: 0
## stdout:
.
├── Z
├── a
│   ├── b
│   │   └── deep
│   └── f
├── c
└── link -> a

5 directories, 3 files
a/b
`-- deep
.hidden  [error opening dir]
.
├── a
├── c
└── link -> a

4 directories

#### patterns choose files and prune folders
mkdir -p src/util node_modules/x empty; touch src/{a.c,a.o} src/util/b.h node_modules/x/c.c
tree -I 'node_modules|*.o'; tree -P '*.c' --prune
## status: 0
## stdout:
.
├── empty
└── src
    ├── a.c
    └── util
        └── b.h

4 directories, 2 files
.
├── node_modules
│   └── x
│       └── c.c
└── src
    └── a.c

4 directories, 2 files

#### ignore files are honoured
mkdir -p build src/gen; touch build/x src/{a.log,keep.log,main} src/gen/y; printf 'build/\n*.log\n!keep.log\n/src/gen\n' > .gitignore
tree --gitignore --noreport
## status: 0
## stdout:
.
└── src
    ├── keep.log
    └── main

#### orders, marks and whole paths
mkdir d; touch f10 f9 d/x; chmod +x f9; tree -vF --filesfirst --noreport; tree -fir --noreport
## status: 0
## stdout:
./
├── f9*
├── f10
└── d/
    └── x
.
./f9
./f10
./d
./d/x

#### details
mkdir d; seq 1000 > d/f; touch -d @86400 d/f; tree -pugsD d | sed -n 2p; tree -h d | sed -n 2p
## status: 0
## stdout:
└── [-rw-r--r-- user     user            3893 Jan  2  1970]  f
└── [3.8K]  f

#### JSON
mkdir -p d/e; touch 'd/a"b'; ln -s e d/l; tree -J d
## status: 0
## stdout:
[
  {"type":"directory","name":"d","contents":[
    {"type":"file","name":"a\"b"},
    {"type":"directory","name":"e"},
    {"type":"link","name":"l","target":"e"}
  ]}
,
  {"type":"report","directories":3,"files":1}
]

#### a missing folder is an error
tree absent
## status: 2
## stdout:
absent  [error opening dir]

0 directories, 0 files
