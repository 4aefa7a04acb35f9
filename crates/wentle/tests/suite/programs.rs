//! Modules that the user supplies. `tests/peers/test_programs.py` runs real ones.

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};
use wentle::{Limit, Sandbox, SandboxBuilder, Signal};

use crate::{builder, runtime, stdout};

fn with_program(builder: SandboxBuilder, wat: &str) -> Sandbox {
    let program = runtime().load_wasm("test", wat::parse_str(wat).unwrap()).unwrap();
    builder.wasm_command("program", &program).build().unwrap()
}

/// Makes the directory that its argument names, asking for it as a stock libc does: without a leading slash.
const MKDIR: &str = r#"(module
    (import "wasi_snapshot_preview1" "fd_prestat_get" (func (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "args_sizes_get" (func $sizes (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "path_create_directory" (func $mkdir (param i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
    (memory (export "memory") 1)
    (func (export "_start")
        (drop (call $sizes (i32.const 0) (i32.const 4)))
        (drop (call $args (i32.const 8) (i32.const 100)))
        ;; "program" and two NULs are not part of the path, which starts at 108.
        (call $exit (call $mkdir (i32.const 3) (i32.const 108) (i32.sub (i32.load (i32.const 4)) (i32.const 9))))))"#;

#[tokio::test]
async fn a_stock_libc_finds_the_working_directory() {
    let script = "mkdir -p d/tmp; cd d; program a; program ../b; program tmp/c; cd /; program tmp/e
        find tmp workspace -type d | sort | xargs";
    let made =
        "tmp tmp/e workspace workspace/b workspace/d workspace/d/a workspace/d/tmp workspace/d/tmp/c\n";
    assert_eq!(stdout(&with_program(builder(), MKDIR), script).await, made);
}

/// Makes the directory `path`, which is in its memory behind the byte `before`. It first looks at `visited`.
fn making(before: char, path: &str, visited: &str) -> String {
    format!(
        r#"(module
        (import "wasi_snapshot_preview1" "fd_prestat_get" (func (param i32 i32) (result i32)))
        (import "wasi_snapshot_preview1" "path_filestat_get" (func $stat (param i32 i32 i32 i32 i32) (result i32)))
        (import "wasi_snapshot_preview1" "path_create_directory" (func $mkdir (param i32 i32 i32) (result i32)))
        (memory (export "memory") 1) (data (i32.const 100) "{before}{path}") (data (i32.const 200) "{visited}")
        (func (export "_start")
            (drop (call $stat (i32.const 3) (i32.const 1) (i32.const 200) (i32.const {}) (i32.const 0)))
            (drop (call $mkdir (i32.const 3) (i32.const 101) (i32.const {})))))"#,
        visited.len(),
        path.len(),
    )
}

#[tokio::test]
async fn a_stock_libcs_path_is_settled_by_evidence_or_refused() {
    let refused = "program: cannot tell /tmp/out from /workspace/tmp/out, since WASI's C library passes both alike; \
        give the whole path as an argument, or run the program in /\n";
    for (before, path, visited, arguments, expected) in [
        (' ', "tmp/out", ".", "", refused),
        (' ', "tmp/out", ".", "tmp/out /tmp/out", refused),
        (' ', "tmp/out", ".", "--into=tmp", "/workspace/tmp/out\n"),
        (' ', "tmp/out", ".", "/tmp/out/file", "/tmp/out\n"),
        ('/', "tmp/out", ".", "tmp", "/tmp/out\n"),
        (' ', "tmp/out", "workspace", "", "/tmp/out\n"),
        (' ', "workspace/out", ".", "", "/workspace/out\n"),
        (' ', "home/user/out", ".", "", "/home/user/out\n"),
    ] {
        let sandbox = with_program(builder(), &making(before, path, visited));
        let script = format!("mkdir tmp; program {arguments} 2>&1; find /tmp /workspace /home -name out");
        assert_eq!(stdout(&sandbox, &script).await, expected, "{before}{path} {visited} {arguments}");
    }
}

/// Runs `body`, which has `$catch` to throw an exception of 128 bytes and get it back.
fn throwing(body: &str) -> String {
    let (types, values) = ("v128 ".repeat(8), "(v128.const i64x2 0 0) ".repeat(8));
    format!(
        r#"(module (memory (export "memory") 1) (tag $tag (param exnref {types}))
        (func $catch (param $held exnref) (result exnref)
            (block $caught (result exnref)
                (try_table (catch_all_ref $caught) (throw $tag (local.get $held) {values}))
                unreachable))
        (func (export "_start") (local $last exnref) (local $count i32) {body}))"#
    )
}

#[tokio::test]
async fn exceptions_are_collected_and_charged() {
    let run = async |body: &str| {
        let sandbox = with_program(builder().memory(8 << 20), &throwing(body));
        sandbox.command("program").output().await.unwrap().status
    };
    let many = "(loop $again (drop (call $catch (ref.null exn)))
        (br_if $again (i32.lt_u (local.tee $count (i32.add (local.get $count) (i32.const 1))) (i32.const 100000))))";
    assert!(run(many).await.success());
    let hoard = "(loop $again (local.set $last (call $catch (local.get $last))) (br $again))";
    assert_eq!(run(hoard).await.limit(), Some(Limit::Memory));
    assert_eq!(run("(throw_ref (call $catch (ref.null exn)))").await.signal(), Some(Signal::ABRT));
}

#[tokio::test]
async fn a_guest_cannot_have_a_module_compiled() {
    let sandbox =
        builder().file("/workspace/own.wasm", wat::parse_str(MKDIR).unwrap(), 0o755).build().unwrap();
    let output = sandbox.run("./own.wasm made; echo $?; ls").await.unwrap();
    assert_eq!(output.stdout_text(), "126\nown.wasm\n");
}

#[tokio::test]
async fn without_an_interpreter_python3_names_the_step_that_enables_it() {
    let (build, empty) = (python_build("python.wasm", &[]), tempfile::tempdir().unwrap());
    let sandbox = builder().python(&runtime().load_python(build.path()).unwrap());
    let sandbox =
        sandbox.mount(empty.path(), "/usr/lib/wentle", wentle::MountMode::ReadOnly).build().unwrap();
    let output = sandbox.run("echo 1 | xargs python3 -c; python3").await.unwrap();
    assert_eq!(output.status.code(), Some(127));
    assert_eq!(output.stderr_text().matches("--python PATH").count(), 2, "{}", output.stderr_text());
}

/// A folder with a reactor that exits with 42 at `module`, and these empty files.
fn python_build(module: &str, files: &[&str]) -> tempfile::TempDir {
    let reactor = r#"(module (import "host" "call" (func)) (memory (export "memory") 1)
        (func (export "_initialize") (i32.store (i32.const 0) (i32.const 42)))
        (func (export "run") (result i32) (i32.load (i32.const 0))))"#;
    let top = tempfile::tempdir().unwrap();
    for path in files.iter().chain([&module]).map(|name| top.path().join(name)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, wat::parse_str(reactor).unwrap()).unwrap();
    }
    top
}

#[tokio::test]
async fn a_python_build_shows_its_library_and_nothing_beside_it() {
    let layouts: [(&str, &[&str], &str); 3] = [
        (
            "python.wasm",
            &["lib/python3.13/os.py", "lib/python3.13/secrets.py", "lib/mine"],
            "os.py secrets.py",
        ),
        (
            "bin/python-3.11.wasm",
            &["usr/local/lib/python311.zip", "usr/local/lib/python-notes"],
            "python311.zip",
        ),
        (
            "python.wasm",
            &["python-stdlib.zip", "python-diary.zip", "python-snapshot.wasm"],
            "python-stdlib.zip",
        ),
    ];
    for (module, files, shown) in layouts {
        let build = python_build(module, files);
        for path in [build.path(), &build.path().join(module)] {
            let python = runtime().load_python(path).unwrap();
            let sandbox = builder().python(&python).hide("secret*").build().unwrap();
            let script = "python; echo $? $(find /usr/local/lib -type f -printf '%f\n' | sort)
                ls /usr/local/lib/{mine,python-notes,python-diary.zip} 2> /dev/null
                compgen -G '/usr/*/py*3.13'; type -p pip pytest; :";
            assert_eq!(stdout(&sandbox, script).await, format!("42 {shown}\n"));
        }
    }
}

/// A science build whose interpreter is `MKDIR`, and whose manifest has the checksum of `hashed`.
fn science_build(hashed: &str) -> Vec<u8> {
    let top = tempfile::tempdir().unwrap();
    let folder = top.path().join("usr/libexec");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("python.wasm"), wat::parse_str(MKDIR).unwrap()).unwrap();
    let digest = Sha256::digest(wat::parse_str(hashed).unwrap());
    fs::write(folder.join("python.manifest"), format!("{digest:x}\npython3\n")).unwrap();
    wentle_pack::write(top.path()).unwrap()
}

fn load_pack(bytes: &[u8]) -> wentle::Result<wentle::Python> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    runtime().load_python(&file)
}

#[tokio::test]
async fn a_science_build_takes_the_place_of_the_bundled_python_and_its_files() {
    let sandbox = builder().python(&load_pack(&science_build(MKDIR)).unwrap()).build().unwrap();
    let script = "python3 made; ls; cd /usr/libexec; echo python*; type -p pip; :";
    assert_eq!(stdout(&sandbox, script).await, "made\npython.manifest python.wasm\n");
}

#[test]
fn a_damaged_science_build_is_refused() {
    let refusal = |bytes: &[u8]| load_pack(bytes).unwrap_err().to_string();
    let (whole, empty) = (science_build(MKDIR), tempfile::tempdir().unwrap());
    assert!(refusal(&whole[..whole.len() - 1]).ends_with("is damaged or cut short"));
    assert!(refusal(&science_build("(module)")).contains("does not match its checksum"));
    assert!(refusal(&wentle_pack::write(empty.path()).unwrap()).contains("is not a science build"));
}

#[test]
fn what_is_no_python_build_is_refused() {
    let refusal = |path: &Path| runtime().load_python(path).unwrap_err().to_string();
    let folder = tempfile::tempdir().unwrap();
    assert!(refusal(folder.path()).ends_with("holds no python.wasm"));
    assert!(refusal(&folder.path().join("python.wasm")).contains("No such file"));
    fs::write(folder.path().join("python.wasm"), "#!/bin/sh").unwrap();
    assert!(refusal(folder.path()).contains("not a valid WebAssembly module"));
}
