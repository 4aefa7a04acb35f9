"""The file and skill routes, against open-terminal's. Each `test_differs_*` is a deliberate difference."""

import io
import random
import zipfile

import pytest

PNG = b"\x89PNG\r\n\x1a\n\x00\xff"


def test_the_sessions_directory(pair):
    pair.put({"project/inner/note": "deep", "note": "top"})
    assert pair.get("/files/cwd")["root"] == {"path": "<home>", "label": "Home"}
    pair.post("/files/cwd", 404, path="note")
    pair.post("/files/cwd", path="project")
    assert pair.post("/files/cwd", path="project/inner/") == {"cwd": "<home>/project/inner"}

    assert pair.get("/files/read", path="note")["content"] == "deep"
    assert pair.get("/files/view", path="note") == b"top"
    assert pair.post("/files/write", path="../new", content="")["path"] == "<home>/project/new"
    assert pair.post("/files/mkdir", path="new")["path"] == "<home>/new"
    for route in ["list", "grep", "glob", "search", "matches"]:
        pair.get(f"/files/{route}", query="e", pattern="*")
    assert pair.run("pwd") == "<home>/project/inner\n"

    for session in ["another", None]:
        assert pair.same("GET", "/files/cwd", headers={"X-Session-Id": session})["cwd"] == "<home>"
    pair.same("POST", "/files/cwd", json={"path": "project"}, headers={"X-Session-Id": None})
    assert pair.same("GET", "/files/cwd", headers={"X-Session-Id": None})["cwd"] == "<home>"


def test_listing(pair):
    pair.put({"b.txt": "12345", "A": "", ".hidden": "x", "é ü/in": "", "z/deep/er": ""})
    pair.run("ln -s z to-z; ln -s b.txt to-b; ln -s none dangling; mkfifo pipe; touch -d @1700000000.5 b.txt")
    entries = {entry["name"]: entry for entry in pair.get("/files/list")["entries"]}
    assert list(entries) == [".hidden", "A", "b.txt", "pipe", "to-b", "to-z", "z", "é ü"]
    assert entries["to-b"]["modified"] == 1700000000.5
    for directory in ["z", "<home>/z/deep/..", "to-z", "", "NULL", "é ü"]:
        pair.get("/files/list", directory=directory)
    for directory in ["none", "b.txt", "~", "b.txt/x"]:
        pair.get("/files/list", 404, directory=directory)


TEXTS = {
    "plain": "one\ntwo\nthree\n",
    "unended": "one\ntwo",
    "empty": "",
    "blank": "\n\n\n",
    "crlf": "one\r\ntwo\r\n\r\nfour\r",
    "bom": "\ufeffone\ntwo\n",
    "rare breaks": "a\vb\fc\x1cd\x1de\x1ef\x85g\u2028h\u2029i\x1fj",
    "escapes": 'nul\0 "quote" back\\slash \x1b[0m 😀\n',
    # Reads of 64 KiB end after each of these five bytes in turn.
    "long": "€\r\n" * 70_000 + "é" * 100_000,
}


@pytest.mark.parametrize("name", TEXTS)
def test_reading_text(pair, name):
    pair.put({"file": TEXTS[name]})
    for start, end in [
        ("null", "null"),
        (2, "null"),
        ("null", 2),
        (2, 2),
        (3, 2),
        (4, 10**12),
        (10**6, "null"),
    ]:
        pair.get("/files/read", path="file", start_line=start, end_line=end)


def test_reading_what_is_not_text(pair):
    pair.put({"a.png": PNG, "b.bin": b"\xff\x00", "latin.txt": b"caf\xe9", "c.svg": "<svg/>", "d/e": ""})
    pair.put({"late": b"text\n" * 100_000 + b"\xff", "cut": "a€".encode()[:3]})
    assert pair.get("/files/read", path="a.png") == PNG
    assert pair.get("/files/read", path="c.svg")["content"] == "<svg/>"
    for path in ["b.bin", "latin.txt", "late", "cut"]:
        pair.get("/files/read", 415, path=path)
    for path in ["none", "d", ""]:
        pair.get("/files/read", 404, path=path)
    assert [pair.get("/files/display", path=path)["exists"] for path in ["b.bin", "d", "x"]] == [1, 0, 0]


def test_viewing(pair):
    files = {"a.png": PNG, "b.txt": "é\r\n", "c.html": "<p>", "d.pdf": b"%PDF", "e f#%.css": "", "g": b"\0"}
    pair.put(files)
    for name in files:
        pair.get("/files/view", path=name, preview="True")
    assert pair.get("/files/serve<home>/e%20f%23%25.css") == b""
    assert pair.same("GET", "/files/serve<home>/a.png", headers={"Range": "bytes=0-1"}) == PNG
    pair.get("/files/view", 404, path=".")
    pair.get("/files/serve<home>/none", 404)


def test_writing(pair):
    assert pair.post("/files/write", path="a/b/../c/é.txt", content="é\r\n", unknown=1)["size"] == 4
    assert pair.get("/files/view", path="a/c/é.txt") == "é\r\n".encode()
    pair.post("/files/write", path="<home>/a/c/é.txt", content="")
    assert pair.get("/files/view", path="a/c/é.txt") == b""
    for path, cause in [
        ("a", "Is a directory"),
        ("a/c/é.txt/x", "Not a directory"),
        ("a/c/é.txt/x/y", "Not a directory"),
    ]:
        pair.both_refuse("POST", "/files/write", 400, cause, json={"path": path, "content": ""})


def edit(target, replacement="X", **options):
    return {"target": target, "replacement": replacement, **options}


@pytest.mark.parametrize(
    "status, edits",
    [
        (200, []),
        (200, [edit("three", "é\n3")]),
        (200, [edit("one\ntwo\n", ""), edit("two", "2")]),
        (200, [edit("two", allow_multiple=True)]),
        (200, [edit("two", start_line=3)]),
        (200, [edit("two", start_line=2, end_line=2), edit("two", start_line=None)]),
        (200, [edit("", "-", allow_multiple="yes", end_line=1)]),
        (200, [edit("one\ntwo\nthree\ftwo", "")]),
        (200, [edit("two", start_line=4, end_line=99)]),
        (400, [edit("two")]),
        (400, [edit("")]),
        (400, [edit("one"), edit("one")]),
        (400, [edit("one", start_line=2)]),
        (400, [edit("two", start_line=3, end_line=1)]),
        (400, [edit("two", start_line=99)]),
        (400, [edit("it's\ta\n\\ \x00\x7f\xa0\u2028 é😀")]),
        (400, [edit("'both' \"quotes\"")]),
        (400, [edit("é" * 150)]),
    ],
)
def test_replacing(pair, status, edits):
    pair.put({"file": "one\ntwo\nthree\ftwo"})
    pair.post("/files/replace", status, path="file", replacements=edits)
    pair.get("/files/view", path="file")
    pair.post("/files/replace", 404, path="none", replacements=edits)


def test_making_moving_and_deleting(pair):
    pair.put({"tree/sub/file": "x", "file": "y", "other": "z"})
    for _ in range(2):
        pair.post("/files/mkdir", path="a/b/c")
    pair.both_refuse("POST", "/files/mkdir", 400, "exists", json={"path": "file"})

    pair.post("/files/move", 404, source="none", destination="none/x")
    pair.post("/files/move", 400, source="file", destination="none/x")
    for destination in ["other", "tree", "file"]:
        pair.post("/files/move", 409, source="file", destination=destination)
    pair.both_refuse("POST", "/files/move", 400, "itself", json={"source": "a", "destination": "a/b/d"})
    pair.post("/files/move", source="file", destination="a/renamed")
    pair.post("/files/move", source="tree", destination="<home>/a/b/tree")

    for path, kind in [("other", "file"), ("a/b", "directory")]:
        assert pair.same("DELETE", "/files/delete", params={"path": path}, json={})["type"] == kind
        pair.same("DELETE", "/files/delete", 404, params={"path": path})
    assert pair.run("find . | sort") == ".\n./a\n./a/renamed\n"


def test_uploading(pair):
    def upload(status=200, directory="new/dir", **options):
        return pair.same("POST", "/files/upload", status, params={"directory": directory}, **options)

    data = random.Random(1).randbytes(3_000_000)
    for name in ["blob", "../../blob", "/blob"]:
        assert upload(files={"file": (name, data)}, data={"note": "x"})["path"] == "<home>/new/dir/blob"
    assert pair.get("/files/view", path="new/dir/blob") == data
    for name in ["résumé 1.txt", "semi;colon", "it's"]:
        assert upload(files={"file": (name, b"")})["path"] == f"<home>/new/dir/{name}"
    assert upload(files=[("file", ("first", b"1")), ("file", ("last", b"22"))])["size"] == 2
    pair.get("/files/list", directory="new/dir")

    upload(422, files={"other": ("name", b"")})
    upload(422, json={"file": "x"})
    upload(422)
    pair.same("POST", "/files/upload", 422, files={"file": ("name", b"")})
    onto_a_directory = {"params": {"directory": "new"}, "files": {"file": ("dir", b"")}}
    pair.both_refuse("POST", "/files/upload", 400, "Is a directory", **onto_a_directory)
    no_boundary = {"params": {"directory": "."}, "headers": {"Content-Type": "multipart/form-data"}}
    pair.both_refuse("POST", "/files/upload", 400, "boundary", content=b"x", **no_boundary)


@pytest.mark.parametrize("paths", [["tree"], ["tree/a.txt"], ["tree/sub/", "<home>/top"], ["tree/empty"]])
def test_archives(pair, paths):
    pair.put({"tree/a.txt": "a" * 100_000, "tree/sub/é.png": PNG, "tree/.hidden": "", "top": "t"})
    pair.run("cd tree; mkdir empty; ln -s a.txt link; ln -s sub to-sub; chmod 755 a.txt")

    def contents(side):
        response = side.request("POST", "/files/archive", json={"paths": paths}).raise_for_status()
        archive = zipfile.ZipFile(io.BytesIO(response.content))
        members = {
            it.filename: (archive.read(it), it.external_attr >> 16 & 0o100) for it in archive.infolist()
        }
        return response.headers["content-type"], response.headers["content-disposition"], members

    ours, theirs = map(contents, pair.sides)
    assert ours == theirs


def test_refused_archives(pair):
    pair.post("/files/archive", 400, paths=[])
    pair.post("/files/archive", 404, paths=[".", "./none"])


LINES = "".join(f"line {number}\n" for number in range(30))
COMPARISONS = {
    "equal": (LINES, LINES),
    "from nothing": ("", "a\nb\n"),
    "to nothing": ("a\nb\n", ""),
    "words": ("let total = price * 2;\n", "let sum = price * 3; // é\n"),
    "far apart": (LINES, LINES.replace("line 2\n", "line two\n").replace("line 20\n", "")),
    "six apart": (LINES, LINES.replace("line 10\n", "").replace("line 17\n", "")),
    "seven apart": (LINES, LINES.replace("line 10\n", "").replace("line 18\n", "")),
    "at the ends": (LINES, f"first\n{LINES}last"),
    "uneven": ("a\nold one\n\nz\n", "a\nnew one\nx\ny\nz\n"),
    "spacing": ("if x:\n  go( 1 )\nend\n", "if  x:\n\tgo(1)\nEnd\n"),
    "endings": ("a\r\nb\r\nc", "\ufeffa\nb\fc\n"),
    "encodings": ("é\n😀\n".encode("utf-16"), "é\n😀!\n".encode("utf-32")),
    "long lines": ("a " * 3000, "b " * 3000),
}


@pytest.mark.parametrize("name", COMPARISONS)
def test_comparing(pair, name):
    pair.put(dict(zip(["old", "dir/new"], COMPARISONS[name], strict=True)))
    pair.run("ln -s dir/new link")
    for loose in [False, True]:
        pair.post("/files/compare", original="old", revised="link", ignore_whitespace=loose)


def test_refused_comparisons(pair):
    pair.put({"text": "", "nul": "a\0", "latin": b"\xe9", "tall": "\n" * 50_001, "wide": "é" * 2_000_001})
    pair.post("/files/compare", 404, original="text", revised="dir/none")
    pair.post("/files/compare", 422, original="", revised="")
    for name, cause in [("nul", "binary"), ("latin", "binary"), ("tall", "50,000"), ("wide", "2 million")]:
        pair.both_refuse("POST", "/files/compare", 422, cause, json={"original": "text", "revised": name})


def test_skills(pair):
    assert pair.get("/skills") == []
    manifests = {
        ".agents/skills/pdf": "---\nname: 'PDF / forms é'\ndescription: \"Fills: forms\"\n---\n\n# Steps\n\n",
        ".agents/skills/folded": "---\n# note: x\ndescription: >\n  one\n\ttwo\nother: 1\n---\nbody",
        ".agents/skills/.hidden": "---\ndescription: d\n---\n",
        ".agents/skills/bare": "no front matter",
        ".cptr/skills/unclosed": "---\ndescription: d\n",
        ".cptr/skills/crlf": "---\r\ndescription: |\r\n  one\r\n  two\r\n---\r\na\r\nb\r\n",
        ".claude/skills/folded": "---\ndescription: loses to the first of its name\n---\n",
        ".claude/skills/nameless": "---\nname: n\n---\n",
        ".codex/skills/wordy": f"---\ndescription: {'é' * 2000}\n---",
    }
    pair.put({f"{folder}/SKILL.md": text for folder, text in manifests.items()})
    resources = ["a.py", ".secret", "1/SKILL.md", "1/2/3/four", "1/2/3/4/five"]
    pair.put({f".agents/skills/pdf/{path}": "" for path in resources})
    pair.run("cd .codex/skills/wordy; touch $(seq 100 160)")

    names = [skill["name"] for skill in pair.get("/skills")]
    assert names == ["folded", "PDF / forms é", "crlf", "wordy"]
    for name in names:
        pair.get("/skills/read", name=name)
    pair.get("/skills/read", 404, name="bare")


def test_settings(start_pair):
    pair = start_pair(FILE_BROWSER_ROOT="~/shared", BINARY_MIME_PREFIXES="audio, application/zip")
    assert pair.get("/files/cwd")["root"] == {"path": "<home>/shared", "label": "shared"}
    pair.put({"a.png": PNG, "b.zip": PNG})
    pair.get("/files/read", 415, path="a.png")
    assert pair.get("/files/read", path="b.zip") == PNG


def test_differs_replacing_keeps_line_endings(pair):
    """open-terminal rewrites every line of a CRLF file in order to edit one."""
    pair.put({"file": "one\r\ntwo\r\nthree\nfour\r\n"})
    pair.each("POST", "/files/replace", json={"path": "file", "replacements": [edit("one\ntwo", "1\n2")]})
    ours, theirs = pair.each("GET", "/files/view?path=file")
    assert (ours.body, theirs.body) == (b"1\r\n2\r\nthree\nfour\r\n", b"1\n2\nthree\nfour\n")


def test_differs_a_link_can_be_deleted(pair):
    """open-terminal cannot remove a link to a directory, and does not see one that leads nowhere."""
    pair.run("mkdir dir; touch dir/kept; ln -s dir to-dir; ln -s none dangling")
    for path, refusal in [("to-dir", 400), ("dangling", 404)]:
        assert [it.status for it in pair.each("DELETE", f"/files/delete?path={path}")] == [200, refusal]
    assert pair.run("ls dir") == "kept\n"


def test_differs_home_cannot_be_deleted(start_pair):
    """An empty path stands for home, and open-terminal then deletes everything."""
    assert [it.status for it in start_pair().each("DELETE", "/files/delete?path=")] == [400, 200]


def test_differs_an_archive_has_each_name_once(pair):
    """Unpacking open-terminal's archive would lose one of the two files."""
    pair.put({"a/file": "1", "b/file": "2"})
    ours, theirs = pair.each("POST", "/files/archive", json={"paths": ["a/file", "b/file"]})
    assert (ours.status, ours.body) == (400, {"detail": "Two files would both be stored as file"})
    assert zipfile.ZipFile(io.BytesIO(theirs.body)).namelist() == ["file", "file"]


def test_differs_documents_are_not_converted(pair):
    """Converters are large parsers of untrusted files, and Wentle has none."""
    pair.put({"letter.rtf": b"{\\rtf1\\ansi caf\xe9}"})
    assert [it.status for it in pair.each("GET", "/files/read?path=letter.rtf")] == [415, 200]


def test_differs_odd_files_break_nothing(pair):
    """open-terminal answers 500 to each of these."""
    pair.put({"binary": b"\xff", ".claude/skills/broken/SKILL.md": b"\xff", "résumé€": ""})
    pair.run("touch \"$(printf 'latin\\351')\"")
    requests = [
        (400, "POST", "/files/replace", {"path": "binary", "replacements": []}),
        (400, "POST", "/files/write", {"path": "a\0b", "content": ""}),
        (200, "POST", "/files/archive", {"paths": ["résumé€"]}),
        (200, "GET", "/files/list", None),
        (200, "GET", "/skills", None),
    ]
    for status, method, path, body in requests:
        replies = pair.each(method, path, json=body, headers={"Connection": "close"})
        assert [it.status for it in replies] == [status, 500], path


def test_differs_files_have_no_origin(pair):
    """On open-terminal, a page among a user's files runs as the server's own origin."""
    pair.put({"page.html": "<script></script>"})
    headers = [side.request("GET", "/files/serve<home>/page.html").headers for side in pair.sides]
    assert [it.get("content-security-policy") for it in headers] == [
        "sandbox allow-scripts allow-forms allow-downloads",
        None,
    ]


def test_differs_changes_are_found_as_diff_finds_them(pair):
    """Python's difflib keeps the longest run of lines, even where that makes more lines change."""
    pair.put({"old": "1\n2\na\nx\nb\ny\nc\n", "new": "a\nb\nc\n1\n2\n"})
    replies = pair.each("POST", "/files/compare", json={"original": "old", "revised": "new"})
    assert [(it.body["additions"], it.body["deletions"]) for it in replies] == [(2, 4), (3, 5)]
