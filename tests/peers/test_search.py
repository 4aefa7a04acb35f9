"""The four searches, against open-terminal's. Each `test_differs_*` is a deliberate difference.

open-terminal enters sibling directories in the file system's order, so grep and glob get trees with none.
"""

import random

import pytest

TEXT = """\
def total(price, count):  # TODO: tax
    return price * count\x20

Ünïcödé straße ÉCOLE école ٣ 😀 naïve
aa abab 2024-05-17 0x1F a{,2} [[:alpha:]] x^y a-z
tab\there \\back\\ "quoted" \x0b\x08
"""

VALID = r"""
todo TODO ^def count$ count\s$ \s+$ ^$ ^\s*$ tax\n tax\Z tax\n\Z \Adef \d{4}-\d\d \d \D\d \w+é \bcole \Bcole
\bécole\b (?i)école (?i:ÉCOLE)\s+😀 (?a)\bcole (?a)^\w+\s \s(?a:\W)COLE (?a)[^\W\d]ve (?a)\s\d\s (?a)na\Bï
(ab)\1 (?P<pair>ab)(?P=pair) (?<=price\s)\* (?<!re)turn price(?=,) count(?!\)) (a)?(?(1)a|def) ^a{,2}\s
a{,}b a\{,2} x{ a{2 [[:alpha:]] [\[]: []x]\^ [^]a-z] [a\-z]{3} [\b] \v \t \x41|\x54 \u00e9c \U0001F600 \124O
[\124]O \0 \\back \"q \😀 a*+a (?>a+)b a+?b (?s)tax. tax. (?m)tax$ (?#note)def (?x)d\se|[#] | () ^.{22,26}$
"""

INVALID = r"""
( ) [ a** *a (?P<1 \ \p{L} \h \K \e \Qa\E (?<name>a) (?R) (?|a) (*FAIL) \x4 \u12 [z-a] [\d-z] a{2,1} \1 (?P=x)
\x{41} [\A] (?z) (?#
"""


def test_regular_expressions(pair):
    pair.put({"text": TEXT})
    verbose = "(?x) price \\s \\* # a comment with [ and \\p\n \\s count"
    for query in [*VALID.split(), verbose, ""]:
        for ignore_case in [False, True]:
            pair.get("/files/grep", query=query, case_insensitive=ignore_case)
    for query in INVALID.split():
        pair.both_refuse("GET", "/files/grep", 400, "Invalid regex: ", params={"query": query})
    for query in [*INVALID.split(), "PRICE *", "[[:alpha:]]", ""]:
        pair.get("/files/grep", query=query, regex="False", case_insensitive="on")


def test_random_regular_expressions(pair):
    pair.put({"text": "a\nab\nba b\n\naab-1\nÉé_\nbbb]\na.b"})
    parts = r"a b é . ^ $ \b \w \W \s \d \n \Z [ab] [^a] [a-] ] - * + ? {2} {,1} | ( ) (?: (?= (?! \1"
    chance, valid = random.Random(8), 0
    for _ in range(400):
        query = "".join(chance.choices(parts.split(), k=chance.randint(1, 5)))
        ours, theirs = pair.each("GET", "/files/grep", params={"query": query})
        if theirs.status == 200:
            assert ours == theirs, query
            valid += 1
    assert valid > 100


def test_grep(pair):
    files = {"b.py": "hit\r\nmiss\rhit 2", "a.txt": "hit\fsame line\n", ".env": "hit", "nul": "\0hit"}
    pair.put(files | {"binary": b"hit\n\0\xff", "src/c.py": "\ufeffhit\n", "src/deep/d.md": "hit\n" * 60})
    pair.run("ln -s a.txt link; ln -s src to-src; ln -s none dangling")

    assert len(pair.get("/files/grep", query="hit")["matches"]) == 50
    assert not pair.get("/files/grep", query="hit", max_results=500)["truncated"]
    for include in ["*.py", ["*.md", "?.txt"], "src/*", "[!a-b].*", "null"]:
        pair.get("/files/grep", query="hit", include=include)
    for most in [1, 7, 8]:
        pair.get("/files/grep", query="hit", match_per_line=0, max_results=most)
    for path in ["b.py", "binary", "to-src"]:
        pair.get("/files/grep", query="hit", path=path, include="*.py", max_results=2)
    pair.get("/files/grep", 404, query="(", path="none")


def test_glob(pair):
    names = [
        "a.py",
        "B.PY",
        ".b.py",
        "x^",
        "[x]",
        "back\\slash",
        "é",
        "src/m.py",
        "src/lib/n.py",
        "src/lib/:",
    ]
    for name in names:
        pair.post("/files/write", path=name, content=name)
    pair.run("ln -s src to-src; ln -s none dangling.py")

    patterns = (
        r"* *.py **/*.py src/*.py src lib ? [aé]* [!a-z]* [^x]* x[\^] [[]x] [x *\s* [[:alpha:]]* []x]* ./a.py"
    )
    for pattern in [*patterns.split(), ""]:
        pair.get("/files/glob", pattern=pattern)
    for exclude in ["src", "src/*", ["*.py", "?"]]:
        pair.get("/files/glob", pattern="*", exclude=exclude)
    for kind in ["file", "directory"]:
        pair.get("/files/glob", pattern="*", type=kind)
    assert pair.get("/files/glob", pattern="*.py", path="src", max_results=2)["truncated"]
    pair.get("/files/glob", 404, pattern="*", path="a.py")


PROJECT = {
    "report": "nothing",
    "Report.md": "a REPORT\nno\n😀é report\r\nreport\nreport",
    "reports/q1.txt": "sums",
    "reports/old/my-report": "",
    "notes/b.txt": "see the report",
    "notes/A.txt": b"caf\xe9 report",
    "notes/École.txt": "ÉCOLE",
    "binary": b"\0report",
    ".hidden/report": "report",
    ".report": "",
}


def test_search(pair):
    pair.put(PROJECT)
    found = pair.get("/files/search", query=" REPORT ")["results"]
    assert [it["name"] for it in found] == ["report", "reports", "Report.md", "my-report"]
    for options in [{}, {"limit": 2}, {"type": "file"}, {"type": "directory"}, {"show_hidden": True}]:
        for query in ["", "report", "école", "*"]:
            pair.get("/files/search", query=query, **options)
    pair.get("/files/search", path=".hidden")
    pair.get("/files/search", 404, path="report")


def test_matches(pair):
    pair.put(PROJECT)
    pair.run("ln -s notes/b.txt link")
    assert len(pair.get("/files/matches", query="report")["results"]) == 8
    for options in [{"show_hidden": True}, {"limit": 3}, {"limit": 3, "offset": 5}, {"offset": 10**12}]:
        pair.get("/files/matches", query=" Report ", **options)
    for query in ["école", "s/q", ".", "r.port", "absent"]:
        pair.get("/files/matches", query=query)
    pair.get("/files/matches", 400, query=" \t", path="none")
    pair.get("/files/matches", 404, query="a", path="none")


@pytest.fixture
def repository(pair):
    """The least that git takes for a repository, with ignore rules at three levels."""
    rules = {
        ".gitignore": "*.log\n/build/\n",
        "src/.gitignore": "!keep.log\ngen\n",
        ".git/info/exclude": "mine\n",
    }
    files = ["a.log", "build/out", "mine", "main", "src/keep.log", "src/b.log", "src/gen/x", "src/build/y"]
    contents = rules | dict.fromkeys(files, "needle") | {".git/HEAD": "ref: refs/heads/main\n"}
    pair.put({f"repo/{path}": text for path, text in contents.items()})
    pair.run("mkdir repo/.git/objects repo/.git/refs")


def test_ignore_rules(pair, repository):
    found = pair.get("/files/matches", query="needle", path="repo")["results"]
    assert [it["relative_path"] for it in found] == ["main", "src/build/y", "src/keep.log"]
    for path in ["repo", "repo/src", "."]:
        for show_hidden in [False, True]:
            pair.get("/files/search", path=path, show_hidden=show_hidden, limit=100)


def test_differs_search_finds_empty_directories(pair, repository):
    """open-terminal asks git, which knows no empty directory."""
    pair.post("/files/mkdir", path="repo/empty")
    replies = pair.each("GET", "/files/search?path=repo&query=empty")
    assert [len(it.body["results"]) for it in replies] == [1, 0]


def test_differs_grep_searches_text_that_is_not_utf_8(pair):
    """open-terminal gives up at the block with the first bad byte."""
    pair.put({"latin": b"hit\ncaf\xe9 hit\n"})
    assert [len(it.body["matches"]) for it in pair.each("GET", "/files/grep?query=hit")] == [2, 0]


def test_differs_characters_cannot_be_named(pair):
    """The table of names is larger than the regular expression engine."""
    replies = pair.each("GET", "/files/grep", params={"query": r"\N{BULLET}"})
    assert [it.status for it in replies] == [400, 200]
