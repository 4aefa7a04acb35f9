//! Where the bundled Python meets a sandbox's files.

use std::fs;
use std::path::Path;

use wentle::{ApplyOptions, MountMode};

use crate::{builder, sandbox, stdout};

/// Makes `/tmp/tool-1-py3-none-any.whl`, which has the command `tool`.
const MAKE_WHEEL: &str = r#"(cd "$(mktemp -d)"; mkdir tool-1.dist-info; cd tool-1.dist-info
    printf 'Metadata-Version: 2.1\nName: tool\nVersion: 1\n' > METADATA
    printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' > WHEEL
    printf '[console_scripts]\ntool = tool:main\n' > entry_points.txt; touch RECORD; cd ..
    echo 'def main(): print(__file__)' > tool.py; zip -qr /tmp/tool-1-py3-none-any.whl .)"#;

#[tokio::test]
async fn the_library_counts_against_nothing() {
    let sandbox = builder().disk(0).build().unwrap();
    let script = "for name in python python3 python3.13; do $name -c 'import json; print(json.__file__)'; done | uniq -c";
    assert_eq!(stdout(&sandbox, script).await.trim(), "3 /usr/lib/python3.13/json/__init__.py");
    assert_eq!(sandbox.disk_used(), 0);
}

#[tokio::test]
async fn extended_attributes_are_shared_with_the_host() {
    let sandbox = sandbox();
    sandbox.files().write("file", "").await.unwrap();
    sandbox.files().set_extended_attributes("file", [("user.a".into(), vec![1; 1000])].into()).await.unwrap();
    let script = r#"ln -s file link; python3 -c '
import errno, os, shutil
def attempt(function, *args, **options):
    try: print(function(*args, **options), end=" ")
    except OSError as error: print(errno.errorcode[error.errno], end=" ")
shutil.copy2("link", "copy")
print(len(os.getxattr(os.open("copy", os.O_RDONLY), "user.a")), end=" ")
attempt(os.listxattr, "link", follow_symlinks=False)
attempt(os.setxattr, "copy", "user.a", b"", os.XATTR_CREATE)
attempt(os.setxattr, "copy", "user.b", b"", os.XATTR_REPLACE)
attempt(os.removexattr, "copy", "user.a")
attempt(os.getxattr, "copy", "user.a")
os.setxattr("copy", "user.b", b"2")'"#;
    assert_eq!(stdout(&sandbox, script).await, "1000 [] EEXIST ENODATA None ENODATA ");
    let attributes = sandbox.files().extended_attributes("copy").await.unwrap();
    assert_eq!(attributes, [("user.b".into(), b"2".to_vec())].into());
}

#[tokio::test]
async fn an_environment_is_made_in_every_kind_of_place() {
    let script = "python3 -m venv --without-pip env; env/bin/python -c 'import sys; print(sys.executable, sys.prefix)'";
    let folders = [(); 3].map(|()| tempfile::tempdir().unwrap());
    for place in [
        builder(),
        builder().mount(folders[0].path(), "/workspace", MountMode::ReadWrite),
        builder().mount(folders[1].path(), "/workspace", MountMode::CopyOnWrite),
        builder().volume(folders[2].path(), "/workspace"),
    ] {
        assert_eq!(
            stdout(&place.build().unwrap(), script).await,
            "/workspace/env/bin/python /workspace/env\n"
        );
    }
    let link = fs::read_link(folders[0].path().join("env/bin/python3")).unwrap();
    assert_eq!(link, Path::new("wentle:/usr/bin/python3"));
}

#[tokio::test]
async fn what_pip_installs_for_the_user_is_on_the_path() {
    let home = tempfile::tempdir().unwrap();
    let start = || builder().volume(home.path(), "/home/user").build().unwrap();
    stdout(&start(), &format!("{MAKE_WHEEL}; pip install -qq /tmp/*.whl")).await;
    assert_eq!(stdout(&start(), "tool").await, "/home/user/.local/lib/python3.13/site-packages/tool.py\n");
}

#[tokio::test]
async fn a_test_run_leaves_only_the_work_in_a_patch() {
    let folder = tempfile::tempdir().unwrap();
    let sandbox = builder().mount(folder.path(), "/workspace", MountMode::CopyOnWrite).build().unwrap();
    let script = "echo 'def test(): pass' > test_a.py; python3 -m venv --without-pip .venv; python3 -m pytest -q; ls -A";
    assert!(stdout(&sandbox, script).await.ends_with(".pytest_cache\n.venv\n__pycache__\ntest_a.py\n"));
    let (_, report) = sandbox.write_patch(Vec::new()).await.unwrap();
    let generated = Vec::from_iter(report.generated.iter().map(|change| change.path.to_str().unwrap()));
    assert_eq!(generated, ["/workspace/.pytest_cache", "/workspace/.venv"]);
    sandbox.apply_changes(ApplyOptions::default()).await.unwrap();
    assert_eq!(
        Vec::from_iter(fs::read_dir(folder.path()).unwrap().map(|it| it.unwrap().file_name())),
        ["test_a.py"]
    );
}

#[tokio::test]
async fn a_terminal_is_opened_and_named() {
    let script = r#"python3 -c '
import os, select
master, slave = os.openpty()
os.write(slave, b"line\n")
print(os.ttyname(slave), select.select([master], [master], [])[:2] == ([master], [master]), os.read(master, 99))'"#;
    assert_eq!(stdout(&sandbox(), script).await, "/dev/pts/0 True b'line\\r\\n'\n");
}

#[tokio::test]
async fn the_extensions_that_are_linked_in_work_from_an_environment_and_from_threads() {
    let script = r#"python3 -m venv --without-pip env; env/bin/python -c '
import markupsafe._speedups, rpds, yaml
from concurrent.futures import ThreadPoolExecutor
from pydantic_core import SchemaValidator, core_schema as schema
import time
def slowly(value): time.sleep(0.001); return value + 1
numbers = SchemaValidator(schema.list_schema(schema.no_info_after_validator_function(slowly, schema.int_schema())))
print(*ThreadPoolExecutor(4).map(numbers.validate_json, [f"[{n}, 4294967296]" for n in range(4)]))
print(SchemaValidator(schema.date_schema(now_op="past")).validate_python("2001-02-03"))
print(markupsafe.escape("<"), rpds.HashTrieMap(a=1).insert("b", 2)["b"], yaml.load("a: [1]", yaml.CSafeLoader))'"#;
    let expected =
        "[1, 4294967297] [2, 4294967297] [3, 4294967297] [4, 4294967297]\n2001-02-03\n&lt; 2 {'a': [1]}\n";
    assert_eq!(stdout(&sandbox(), script).await, expected);
}
